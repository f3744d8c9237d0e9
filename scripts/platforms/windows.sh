# shellcheck shell=bash
# Windows on x86-64: built for Microsoft's ABI, and run under Wine on Intel's CPU runtime for Windows.

# shellcheck source=scripts/platforms/wheels.sh
source scripts/platforms/wheels.sh

target=x86_64-pc-windows-msvc
helpers=${repo:?}/scripts/platforms/windows
built=$CARGO_TARGET_DIR/$target/debug
command=$built/cl-info.exe
export wine_root=${tools:?}/wine mingw=$tools/mingw/x86_64-w64-mingw32/sysroot/usr/lib
export import_libraries=$CARGO_TARGET_DIR/windows-libraries
export CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_LINKER=$helpers/link CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUNNER=$helpers/wine

wine() { "$helpers/wine" "$@"; }
windows_path() { echo "Z:${1//\//\\}"; }

install() {
    need_conda mingw --no-deps mingw-w64-ucrt-x86_64-crt-git=12.0.0.r4.gg4f2fc60ca
    mkdir -p "$import_libraries"
    local name
    for name in kernel32 ntdll userenv ws2_32 dbghelp advapi32 bcrypt shell32 user32 ole32; do
        ln -sf "$mingw/lib$name.a" "$import_libraries/$name.lib"
    done
    ln -sf "$mingw/libucrt.a" "$import_libraries/msvcrt.lib"
    printf '!<arch>\n' >"$import_libraries/legacy_stdio_definitions.lib"
    "${llvm:?}/llc" -filetype=obj "$helpers/stubs.ll" -o "$import_libraries/stubs.obj"

    # The first has Khronos's loader too.
    need_wheel_files intel-windows win_amd64 '*/Library/bin/*' intel-opencl-rt==2026.2.1 tbb==2023.2.0
    need_debian_root wine trixie amd64 wine64 wine
    # Wine's install script would mark this library as Wine's own. Nothing starts without it.
    local zlib=$wine_root/usr/x86_64-w64-mingw32/lib/zlib1.dll
    local marked=$wine_root/usr/lib/x86_64-linux-gnu/wine/x86_64-windows/zlib1.dll
    [ -f "$marked" ] ||
        { head -c 64 "$zlib" && printf 'Wine builtin DLL' && head -c 16 /dev/zero && tail -c +97 "$zlib"; } >"$marked"
}

# A new Windows with the loader, and no driver.
start_wine() {
    scratch=$(mktemp -d)
    export WINEPREFIX=$scratch/prefix XDG_RUNTIME_DIR=$scratch WINEDEBUG=-all WINESERVER=/usr/lib/wine/wineserver64
    export WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe,winedbg.exe=;opencl=n'
    WINEPATH=$(windows_path "$tools/intel-windows")
    export WINEPATH
    unset "${!OCL_ICD_@}" OPENCL_LAYERS CL_INFO_{CACHE_DIR,DEVICE,LIBRARY} DISPLAY WAYLAND_DISPLAY
    mkdir "$WINEPREFIX"
    trap 'wine --server --kill; wine --server --wait; rm -rf "$scratch"' EXIT
    wine --server --persistent
    wine wineboot --init >"$scratch/log" 2>&1 || fail "Wine does not start: $(cat "$scratch/log")"
    cp --remove-destination "$tools/intel-windows/OpenCL.dll" "$WINEPREFIX/drive_c/windows/system32/opencl.dll"
}

# Every process under Wine is elevated, so the loader takes drivers and layers only from the registry.
# Usage: register Vendors|Layers FILE
register() { wine reg add "HKLM\\SOFTWARE\\Khronos\\OpenCL\\$1" /v "$(windows_path "$2")" /t REG_DWORD /d 0 /f >/dev/null; }
unregister() { wine reg delete "HKLM\\SOFTWARE\\Khronos\\OpenCL\\$1" /v "$(windows_path "$2")" /f >/dev/null; }

# Runs a Windows program, which must exit with STATUS and print TEXT. Usage: expect STATUS TEXT PROGRAM...
expect() {
    local status=0
    echo "windows: ${*:3}" | sed "s|$built/||g"
    timeout 600 "$helpers/wine" "${@:3}" </dev/null >"$scratch/log" 2>&1 || status=$?
    { [ "$status" -eq "$1" ] && grep -qF -- "$2" "$scratch/log"; } ||
        fail "expected status $1 and \"$2\", got status $status and: $(cat "$scratch/log")"
}

# The program of the last `expect` must not have printed TEXT.
expect_no() { ! grep -qF -- "$1" "$scratch/log" || fail "did not expect \"$1\" in: $(cat "$scratch/log")"; }

build() {
    echo "windows: building"
    unset CL_REPLAY_LIBRARY CL_REPLAY_EMBED
    cross_cargo build $target --lib
    # The command's build script would build the driver, and all that it depends on, a second time.
    [ "${extent:?}" = all ] || export CL_REPLAY_EMBED=$built/cl_replay.dll
    cross_cargo build $target --bin cl-info
    # Cargo would first build every test's dependencies.
    local example
    for example in "${examples[@]}"; do
        CARGO_MANIFEST_DIR=$repo rustc --edition 2024 --target $target -C "linker=$helpers/link" --out-dir "$built" \
            -L "dependency=$built/deps" -L "dependency=$CARGO_TARGET_DIR/debug/deps" \
            --extern "cl_info=$built/libcl_info.rlib" "examples/$example.rs"
    done
}

check_drivers() {
    expect 1 "Intel's CPU Runtime" "$command" --list
    expect_no Debian
    register Vendors "$tools/intel-windows/intelocl64.dll"
    expect 0 "Intel(R) OpenCL" "$command" --list
}

check_examples() {
    local example
    for example in "${examples[@]}"; do
        expect 0 "" "$built/$example.exe"
    done
    compgen -G "$WINEPREFIX/drive_c/users/*/AppData/Local/cl-info/programs/*.bin" >/dev/null ||
        fail "no program was stored in %LOCALAPPDATA%"
}

check_replay_and_emulate() {
    local gpu=profiles/nvidia-h100.json phone=profiles/mali-g610.json
    # Each unpacks and loads the embedded driver before it finds that the loader will not.
    expect 1 "this process is elevated" "$command" replay $gpu -- "$command" --list
    expect_no "Intel(R)"
    expect 1 "this process is elevated" "$command" emulate $phone -- "$command" --list

    # As a driver alone, the library cannot hide the others.
    register Vendors "$built/cl_replay.dll"
    expect 1 "ignores OPENCL_LAYERS" "$command" replay $gpu -- "$command" --list

    # Now the registry says what the variables say to a process that is not elevated.
    register Layers "$built/cl_replay.dll"
    expect 0 "no violations" "$command" emulate $phone -- "$built/saxpy.exe"
    expect 0 "NVIDIA H100" "$command" replay $gpu -- "$command" --list
    expect_no "Intel(R)"

    # The layer is enough.
    unregister Vendors "$built/cl_replay.dll"
    expect 0 "clCreateCommandQueue" "$command" replay $gpu -- "$command" queue
    # A status on Linux has 8 bits, so Windows' own shell prints these.
    local code
    for code in 1000 -1073741819; do
        printf '"%s" replay %s -- cmd /c exit %s\r\necho status %%errorlevel%%\r\nexit 0\r\n' \
            "$(windows_path "$command")" $gpu "$code" >"$scratch/status.bat"
        expect 0 "status $code" cmd /q /c "$(windows_path "$scratch/status.bat")"
    done
    unregister Layers "$built/cl_replay.dll"
}

# Those that are left out run Rust's compiler.
check_tests() {
    echo "windows: the tests"
    CL_INFO_TEST_DRIVER=intel cross_cargo test $target --no-fail-fast --lib --test={compute,environment,hostile,kernels,live,spec} \
        -- --test-threads 1 --skip={compiling::,libraries::,an_adreno_goes_before_a_cpu,numbers_agree_with_opencl_sys}
}

examples=(saxpy nbody)
[ "$extent" = short ] || examples+=(matmul split convolution)
install
build
start_wine
check_drivers
check_examples
check_replay_and_emulate
[ "$extent" = short ] || check_tests
echo "windows: all checks passed"
