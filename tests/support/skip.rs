//! Saying what a test left out. `scripts/test` ends by listing it all.

// Each test program uses only some of these.
#![allow(dead_code)]

use std::collections::BTreeSet;
use std::io::Write;
use std::sync::Mutex;

const PREFIX: &str = "skipped: ";

/// Reports that the calling test leaves something out. `why` says what, and the reason.
pub fn skip(why: impl std::fmt::Display) {
    static REPORTED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let thread = std::thread::current();
    let test = thread.name().unwrap_or("(a test's own thread)");
    let line = format!("{} {test}: {why}\n", env!("CARGO_CRATE_NAME"));
    if !REPORTED.lock().unwrap().insert(line.clone()) {
        return;
    }
    match std::env::var_os("CL_INFO_TEST_SKIPS") {
        Some(list) => {
            let mut list = std::fs::File::options().create(true).append(true).open(list).unwrap();
            list.write_all(line.as_bytes()).unwrap();
        }
        None => show(&format!("{PREFIX}{line}")),
    }
}

/// Shows the skips in the standard error of a test that ran in a child process.
pub fn pass_on(errors: &str) {
    errors.split_inclusive('\n').filter(|line| line.starts_with(PREFIX)).for_each(show);
}

/// The test harness hides what `eprint!` writes in a test that passes.
fn show(line: &str) {
    std::io::stderr().write_all(line.as_bytes()).unwrap();
}
