//! Runs the current test again in a process of its own, for what happens only once in a process.

use std::io::Write;
use std::process::Command;

pub const MARK: &str = "CL_INFO_TEST_CHILD";

/// Whether this process was started by [`rerun`].
pub fn is_child() -> bool {
    std::env::var_os(MARK).is_some()
}

/// Runs the calling test as the last arguments of `launcher`, or alone, and returns its output.
pub fn rerun(launcher: Option<Command>, environment: &[(&str, &std::ffi::OsStr)]) -> String {
    let program = std::env::current_exe().unwrap();
    let mut command = match launcher {
        Some(mut launcher) => {
            launcher.arg(program);
            launcher
        }
        None => Command::new(program),
    };
    // CUDA's loader has cut this process's list, and the child would lose drivers.
    if std::env::var_os("OCL_ICD_FILENAMES").is_some() {
        let whole = cl_info::TestLoader::open().unwrap().icd_filenames;
        command.envs(whole.map(|list| ("OCL_ICD_FILENAMES", list)));
    }
    let test = std::thread::current().name().unwrap().to_owned();
    command
        .args([&test, "--exact", "--nocapture"])
        .env(MARK, "1")
        .envs(environment.iter().copied());
    let output = command.output().unwrap();
    let (out, errors) =
        (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(
        output.status.success() && out.contains("1 passed"),
        "{}\n{out}\n{errors}",
        output.status
    );
    // The child's reports of what it skipped. The harness would hide what `eprint!` writes.
    for line in errors.split_inclusive('\n').filter(|line| line.starts_with("skipped: ")) {
        std::io::stderr().write_all(line.as_bytes()).unwrap();
    }
    out.into_owned()
}
