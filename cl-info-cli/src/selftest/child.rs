//! The child process that runs one check, and tells its parent how that goes.
//!
//! Drivers print to the same pipe, so each of our lines starts with [`MARK`]. A word and JSON follow.

use super::check::Check;
use cl_selftest::reproducers::{Process, Stop};
use serde_json::{Value, json};
use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::process::ExitCode;
use std::sync::Barrier;

/// The first argument of a child. Then comes [`DESCRIBE`], or a check's name, its process's index and
/// its folder.
pub const FLAG: &str = "--run-a-check";
pub const DESCRIBE: &str = "describe";
pub const MARK: &str = "cl-info-selftest: ";

fn tell(what: &str, value: impl Into<Value>) {
    // A driver may have left its last line open. If the write fails, the parent is gone.
    let _ = io::stdout().write_all(format!("\n{MARK}{what} {}\n", value.into()).as_bytes());
}

/// The parent holds standard input open, so a check that hangs does not outlive it.
fn end_with_parent() -> io::Result<()> {
    // A driver that hangs as it loads would keep the thread from starting.
    static HAS_STARTED: Barrier = Barrier::new(2);
    std::thread::Builder::new().spawn(|| {
        HAS_STARTED.wait();
        let _ = io::stdin().read_to_end(&mut Vec::new());
        // SAFETY: the call has no precondition. It runs no handler, so no hung driver can stop it.
        unsafe { libc::_exit(1) }
    })?;
    HAS_STARTED.wait();
    Ok(())
}

/// Crashes are expected here, so they leave no core file and open no dialog.
fn crash_quietly() {
    #[cfg(unix)]
    // SAFETY: the call only reads the limit.
    unsafe {
        libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
    }
    #[cfg(windows)]
    {
        const SEM_FAILCRITICALERRORS: u32 = 1;
        const SEM_NOGPFAULTERRORBOX: u32 = 2;
        #[link(name = "kernel32")]
        unsafe extern "system" {
            safe fn SetErrorMode(mode: u32) -> u32;
        }
        SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
    }
}

fn describe() -> Result<(), Stop> {
    let device = cl_info::test_device().map_err(Stop::Failed)?;
    if device.platform()?.is_replayed() {
        return Err(Stop::Skipped("it is a recording, which runs no commands".to_owned()));
    }
    if !device.compiler_available()? {
        return Err(Stop::Skipped("it has no compiler".to_owned()));
    }
    cl_info::Context::new(&device)?;
    for row in device.workarounds() {
        tell("workaround", json!([row.name, row.drivers, row.fault, row.remedy, row.is_on]));
    }
    Ok(())
}

fn run_check(name: &OsString, index: &OsString, folder: &OsString) -> Option<Result<(), Stop>> {
    let process = Process { index: index.to_str()?.parse().ok()?, folder: folder.into() };
    Some(Check::named(name.to_str()?)?.run(process, || tell("progress", Value::Null)))
}

/// `arguments` are those after [`FLAG`].
pub fn run(arguments: &[OsString]) -> ExitCode {
    crash_quietly();
    std::panic::set_hook(Box::new(|panic| {
        let payload = panic.payload();
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("a panic");
        let place = panic.location().map(|place| format!(" ({place})")).unwrap_or_default();
        tell("failed", Vec::from_iter(text.lines().map(str::trim)).join("; ") + &place);
    }));
    let outcome = end_with_parent().ok().and_then(|()| match arguments {
        [word] if word == DESCRIBE => Some(describe()),
        [name, index, folder] => run_check(name, index, folder),
        _ => None,
    });
    match outcome {
        None => return ExitCode::from(2),
        Some(Ok(())) => tell("passed", Value::Null),
        Some(Err(Stop::Skipped(why))) => tell("skipped", why),
        Some(Err(Stop::Failed(error))) => tell("failed", error.to_string()),
    }
    ExitCode::SUCCESS
}
