//! The full report, as whole processes.

use crate::Result;
use crate::measure::{Sample, compare};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

pub fn timed(program: &Path, arguments: &[&str]) -> Sample {
    let mut command = Command::new(program);
    command.args(arguments).stdout(Stdio::null()).stderr(Stdio::null());
    // CUDA's loader has cut this process's list, and the child would lose drivers.
    let whole = cl_info::profile::Loader::open().ok().and_then(|loader| loader.icd_filenames);
    command.envs(whole.map(|list| ("OCL_ICD_FILENAMES", list)));
    let start = Instant::now();
    let status = command.status();
    assert!(status.is_ok_and(|status| status.success()), "{} did not run", program.display());
    Sample::of(start.elapsed().as_secs_f64())
}

pub fn run(_: &cl_info::Device) -> Result {
    let exe = std::env::current_exe()?;
    let beside = Some(exe.with_file_name("cl-info")).filter(|path| path.is_file());
    let (ours, clinfo) =
        (beside.unwrap_or_else(|| exe.with_file_name("../cl-info")), Path::new("clinfo"));
    compare(
        "Full report",
        101,
        &mut [
            ("clinfo -l", &mut || timed(clinfo, &["-l"])),
            ("cl-info", &mut || timed(&ours, &[])),
            ("clinfo", &mut || timed(clinfo, &[])),
        ],
    );
    Ok(())
}
