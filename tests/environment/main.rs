//! The compute environment: its choices on recorded devices, and everything else on a live driver.

mod cache;
#[cfg(feature = "profile")]
mod choices;
#[path = "../support/device.rs"]
mod device;
mod includes;
mod logging;
mod memory;
mod old_exports;
#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
mod processes;
mod profiling;
#[cfg(feature = "profile")]
mod ranking;
#[cfg(target_os = "linux")]
mod refusals;
mod setup;
#[path = "../support/skip.rs"]
mod skip;
mod staleness;
mod tensors;
#[cfg(target_os = "linux")]
#[path = "../support/unsound/mod.rs"]
mod unsound;

use cl_info::environment::{CacheSettings, Environment};
use cl_info::{Device, Error, ErrorKind, Program, Result};
use device::device;
use skip::skip;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Adds `STEP` to each element.
const ADD: &str = "kernel void add(global int* x) { x[get_global_id(0)] += STEP; }";

fn is_oclgrind(device: &Device) -> bool {
    device.platform_info().name().unwrap() == "Oclgrind"
}

fn is_pocl(device: &Device) -> bool {
    device.platform_info().name().unwrap() == "Portable Computing Language"
}

fn with_cache(settings: CacheSettings) -> Environment {
    Environment::builder().device(&device()).cache(settings).build().unwrap()
}

fn in_memory() -> Environment {
    with_cache(CacheSettings::in_memory())
}

fn on_disk(dir: &Path) -> Environment {
    with_cache(CacheSettings::in_dir(dir))
}

/// What the program's kernel `add` makes of zero.
fn step_of(env: &Environment, program: &Program) -> i32 {
    let x = env.buffer(&[0]).unwrap();
    // SAFETY: the one work-item touches the one element.
    unsafe { program.kernel("add").unwrap().launch(env.queue(), 1, (&x,)) }.unwrap();
    x.to_vec(env.queue()).unwrap()[0]
}

/// Gets the program that adds `step` from the cache, and checks that it does.
fn run_add(env: &Environment, step: i32) -> Program {
    let program = env.program(ADD, &format!("-DSTEP={step}")).unwrap();
    assert_eq!(step_of(env, &program), step);
    program
}

/// The programs that were reused, loaded and built, and the entries that were rejected.
fn counts(env: &Environment) -> [u64; 4] {
    let stats = env.cache().stats();
    [stats.reused, stats.loaded, stats.built, stats.rejected]
}

/// The files of the cache in `dir` that have this ending.
fn files(dir: &Path, ending: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(dir.join("programs")).into_iter().flatten();
    let paths = entries.map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|found| found == ending)).collect()
}

#[track_caller]
fn fails<T: std::fmt::Debug>(outcome: Result<T>, kind: ErrorKind, words: &str) -> Error {
    let error = outcome.unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(words), "{error:?}");
    error
}

/// The part that this process plays, if a test started it.
fn role() -> Option<String> {
    std::env::var("CL_INFO_TEST_ROLE").ok()
}

/// A command that runs the test `name` in a new process, in `role`.
fn rerun(name: &str, role: &str) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", name]).env("CL_INFO_TEST_ROLE", role);
    command.stdout(std::process::Stdio::piped()).stderr(std::process::Stdio::piped());
    command
}

#[track_caller]
fn passed(output: std::io::Result<std::process::Output>) {
    let output = output.unwrap();
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    skip::pass_on(&printed);
    assert!(
        output.status.success() && printed.contains("1 passed"),
        "{}: {printed}",
        output.status
    );
}
