//! The full report, as whole processes.

use crate::Result;
use crate::measure::{Sample, compare};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

pub fn timed(program: &Path, arguments: &[&str]) -> Sample {
    let start = Instant::now();
    let status =
        Command::new(program).args(arguments).stdout(Stdio::null()).stderr(Stdio::null()).status();
    assert!(status.is_ok_and(|status| status.success()), "{} did not run", program.display());
    Sample::of(start.elapsed().as_secs_f64())
}

pub fn run(_: &cl_info::Device) -> Result {
    let (ours, clinfo) =
        (std::env::current_exe()?.with_file_name("../cl-info"), Path::new("clinfo"));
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
