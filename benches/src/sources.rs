//! Reading large real sources: the macro in a debug build, and the command beside Clang.

use crate::Result;
use crate::build_time::{ours, project};
use crate::measure::{Sample, compare};
use crate::report::timed;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

/// What hashcat's host defines.
const HASHCAT: &str = "-DKERNEL_STATIC -DXM2S(x)=#x -DM2S(x)=XM2S(x) -DINCLUDE_PATH=. -DVENDOR_ID=64 \
    -DDEVICE_TYPE=2 -DLOCAL_MEM_TYPE=2 -DVECT_SIZE=1 -DDGST_R0=0 -DDGST_R1=1 -DDGST_R2=2 -DDGST_R3=3 \
    -DDGST_ELEM=4 -DKERN_TYPE=0 -DATTACK_EXEC=11 -DATTACK_KERN=0 -DATTACK_MODE=0";
/// With its headers it has 3 MB.
const HASHCAT_FILE: &str = "hashcat/m22000-pure.cl";

pub fn run(_: &cl_info::Device) -> Result {
    let folder =
        std::env::var_os("CL_INFO_REAL_KERNELS").ok_or("run this through scripts/bench")?;
    let folder = PathBuf::from(folder);
    expansion(&folder.join("darktable/basic.cl"));

    let (ours, file) =
        (std::env::current_exe()?.with_file_name("../cl-info"), folder.join(HASHCAT_FILE));
    let shared: Vec<&str> = HASHCAT.split(' ').chain(file.to_str()).collect();
    let for_clang = [&["-fsyntax-only", "-w", "-cl-std=CL1.2"], &shared[..]].concat();
    let for_ours = [&["kernels"], &shared[..]].concat();
    compare(
        "Read a 3 MB hashcat source",
        11,
        &mut [
            ("clang -fsyntax-only", &mut || timed(Path::new("clang-15"), &for_clang)),
            ("cl-info kernels", &mut || timed(&ours, &for_ours)),
        ],
    );
    Ok(())
}

/// The difference between the rows is the expansion, and the compiler's work on what it gives.
fn expansion(file: &Path) {
    let folder = project(&ours(r#"default-features = false, features = ["kernels"]"#), "");
    let build = |items: &str| {
        std::fs::write(folder.path().join("src/main.rs"), format!("{items} fn main() {{}}"))
            .unwrap();
        let mut cargo = Command::new("cargo");
        cargo.args(["build", "--quiet"]).current_dir(&folder);
        let start = Instant::now();
        assert!(
            cargo
                .env("CARGO_INCREMENTAL", "0")
                .env_remove("CARGO_TARGET_DIR")
                .status()
                .unwrap()
                .success()
        );
        Sample::of(start.elapsed().as_secs_f64())
    };
    compare(
        "Debug build of a crate whose dependencies are built",
        5,
        &mut [
            ("empty", &mut || build("use cl_info as _;")),
            ("with darktable's largest file", &mut || {
                build(&format!("cl_info::kernels!(mod basic = {file:?});"))
            }),
        ],
    );
}
