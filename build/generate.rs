//! Finds the headers and turns them into `$OUT_DIR/bindings.rs`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs, io, panic};

const VARIABLE: &str = "OPENCL_HEADERS_DIR";
const SYSTEM_FOLDERS: [&str; 3] = ["/usr/include", "/usr/local/include", "/opt/homebrew/include"];
const SDK_HEADERS: [&str; 4] = ["d3d9.h", "d3d10.h", "d3d11.h", "va/va.h"];
const OPAQUE_HANDLES: &str =
    "_cl_(platform_id|device_id|context|command_queue|mem|program|kernel|event|sampler)";

/// The bindings written, or `None` where the checked-in ones must do.
/// Only headers that the user asked for can fail the build.
pub fn fresh_bindings() -> Result<Option<String>, String> {
    println!("cargo::rerun-if-env-changed={VARIABLE}");
    println!("cargo::rerun-if-env-changed=LIBCLANG_PATH");
    println!("cargo::rerun-if-changed=headers/wrapper.h");
    if let Some(folder) = env::var_os(VARIABLE).filter(|folder| !folder.is_empty()) {
        let folder = PathBuf::from(folder);
        return generate(&folder)
            .map(Some)
            .map_err(|cause| format!("{VARIABLE} is {}, but {cause}", folder.display()));
    }
    let mut folders = SYSTEM_FOLDERS.iter().map(Path::new);
    let found = folders.find(|folder| folder.join("CL/cl.h").is_file());
    Ok(found.and_then(|folder| generate(folder).ok()))
}

fn generate(folder: &Path) -> Result<String, String> {
    let headers = [folder.join("CL"), folder.join("include/CL"), folder.to_owned()]
        .into_iter()
        .find(|candidate| candidate.join("cl.h").is_file())
        .ok_or("it does not hold CL/cl.h")?;
    println!("cargo::rerun-if-changed={}", headers.display());
    if !has_libclang() {
        return Err("libclang was not found: install it (Debian: libclang-dev)".into());
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
    let include = out.join("include");
    isolate(&headers, &include).map_err(|error| format!("its headers cannot be read: {error}"))?;

    let bindings = bindgen::builder()
        .header("headers/wrapper.h")
        // One fixed target keeps the output the same everywhere, and x86 intrinsics out of it.
        .clang_args(["--target=aarch64-unknown-linux-gnu", "-ffreestanding", "-nostdlibinc", "-w"])
        .clang_arg(format!("-I{}", include.display()))
        .detect_include_paths(false)
        .clang_macro_fallback()
        .clang_macro_fallback_build_dir(&out)
        .allowlist_var("CL_.*")
        .allowlist_type("cl_.*")
        .allowlist_function("cl[A-Z].*")
        // Vector unions and floating-point limits belong to kernels, not to the host API.
        .blocklist_type(r"_*cl_(u?(char|short|int|long)|half|float|double)\d+.*")
        .blocklist_item("CL_(FLT|DBL|HALF)_(DIG|MANT_DIG|M(AX|IN).*|RADIX|EPSILON)")
        .blocklist_item("CL_(M_.*|NAN|HUGE_VALF?|MAXFLOAT|INFINITY)")
        .blocklist_type(OPAQUE_HANDLES)
        .raw_line(handle_aliases())
        .override_abi(bindgen::Abi::System, ".*")
        .use_core()
        .generate_comments(false)
        .layout_tests(false)
        .derive_debug(false)
        .disable_header_comment()
        .formatter(bindgen::Formatter::Prettyplease)
        .generate()
        .map_err(|error| format!("bindgen cannot read its headers: {error}"))?;

    let text = functions_as_pointer_types(&bindings.to_string());
    fs::write(out.join("bindings.rs"), &text).map_err(|error| error.to_string())?;
    Ok(text)
}

/// bindgen panics when libclang is missing.
fn has_libclang() -> bool {
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let found = panic::catch_unwind(bindgen::clang_version).is_ok();
    panic::set_hook(hook);
    found
}

/// Copies `CL` to a folder of its own, so that no other header on the system can be picked up.
fn isolate(headers: &Path, include: &Path) -> io::Result<()> {
    if include.exists() {
        fs::remove_dir_all(include)?;
    }
    fs::create_dir_all(include.join("CL"))?;
    fs::create_dir_all(include.join("va"))?;
    let mut versions = BTreeSet::new();
    for entry in fs::read_dir(headers)? {
        let entry = entry?;
        if entry.path().extension().is_some_and(|extension| extension == "h") {
            let text = fs::read(entry.path())?;
            versions.extend(versions_in(&String::from_utf8_lossy(&text)));
            fs::write(include.join("CL").join(entry.file_name()), text)?;
        }
    }
    fs::write(include.join("every_version.h"), turning_on(&versions))?;
    SDK_HEADERS.iter().try_for_each(|name| fs::write(include.join(name), ""))
}

/// The major and minor number of each `CL_VERSION_3_1` and its like.
fn versions_in(header: &str) -> impl Iterator<Item = (u16, u16)> {
    header.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter_map(|word| {
        let (major, minor) = word.strip_prefix("CL_VERSION_")?.split_once('_')?;
        Some((major.parse().ok()?, minor.parse().ok()?))
    })
}

/// A header that turns on each of `versions`. The headers' default target would not do: it leaves
/// out a version that is still provisional.
fn turning_on(versions: &BTreeSet<(u16, u16)>) -> String {
    let mut header = String::new();
    if let Some((major, minor)) = versions.last() {
        header += &format!("#define CL_TARGET_OPENCL_VERSION {major}{minor}0\n");
    }
    for (major, minor) in versions.iter().rev() {
        header += &format!("#define CL_VERSION_{major}_{minor} 1\n");
    }
    header
}

/// Makes every handle a `*mut c_void`, as other OpenCL crates have them.
fn handle_aliases() -> String {
    let names = OPAQUE_HANDLES.trim_start_matches("_cl_(").trim_end_matches(')');
    let aliases =
        names.split('|').map(|name| format!("pub type _cl_{name} = ::core::ffi::c_void;\n"));
    format!(
        "// Generated by scripts/update-bindings. Do not edit.\n{}",
        aliases.collect::<String>()
    )
}

/// The library is opened at run time, so we need each function's type and no symbol to link.
fn functions_as_pointer_types(bindings: &str) -> String {
    let mut output = String::new();
    let mut in_extern_block = false;
    for line in bindings.replace("extern \"C\"", "extern \"system\"").lines() {
        if line.ends_with("extern \"system\" {") {
            in_extern_block = true;
        } else if in_extern_block && line == "}" {
            in_extern_block = false;
        } else if in_extern_block {
            let line = line.strip_prefix("    ").unwrap_or(line);
            output += &match line.strip_prefix("pub fn ").and_then(|rest| rest.split_once('(')) {
                Some((name, rest)) => {
                    format!("pub type {name} = unsafe extern \"system\" fn({rest}\n")
                }
                None => format!("{line}\n"),
            };
        } else {
            output += line;
            output.push('\n');
        }
    }
    output
}
