//! The command, run as a user runs it. Without a driver, the tests that need one fail.

#[cfg(target_os = "linux")]
mod broken;
#[path = "../../../tests/support/child.rs"]
mod child;
mod clinfo;
mod commands;
#[path = "../../../tests/support/device.rs"]
mod device;
#[cfg(target_os = "linux")]
mod emulate;
#[path = "../../../tests/support/raw.rs"]
mod raw;
mod replay;
mod replayed_queues;
#[path = "../../../tests/support/skip.rs"]
mod skip;
#[cfg(target_os = "linux")]
#[path = "../../../tests/support/unsound/mod.rs"]
mod unsound;

use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::Command;

const PROGRAM: &str = env!("CARGO_BIN_EXE_cl-info");

fn cl_info(arguments: &[&str]) -> Command {
    let mut command = Command::new(PROGRAM);
    // PoCL sizes its memory by what is free, unless told.
    command
        .args(arguments)
        .env("POCL_MEMORY_LIMIT", "1")
        .env_remove("CLICOLOR_FORCE")
        .env_remove("NO_COLOR");
    command
}

/// The exit status, standard output and standard error.
fn outcome(command: &mut Command) -> (i32, String, String) {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    // Under valgrind, a sound driver can be slow enough to be mentioned.
    let is_delay = |line: &&str| {
        line.starts_with("note: waiting for the drivers")
            || line.starts_with("note: waiting for") && line.contains("cl-info-replay-")
    };
    let errors = text(&output.stderr).split_inclusive('\n').filter(|it| !is_delay(it)).collect();
    (output.status.code().expect("no signal"), text(&output.stdout), errors)
}

#[track_caller]
fn printed(command: &mut Command) -> String {
    let (status, out, errors) = outcome(command);
    assert_eq!(status, 0, "{command:?}\n{out}\n{errors}");
    out
}

fn shipped(name: &str) -> String {
    format!("{}/../profiles/{name}.json", env!("CARGO_MANIFEST_DIR"))
}

fn read_json(path: impl AsRef<Path>) -> Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

/// A profile in a file that lasts as long as this does.
struct Saved(PathBuf, #[allow(dead_code)] tempfile::TempDir);

impl Saved {
    fn new(profile: impl std::fmt::Display) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("profile.json");
        std::fs::write(&path, profile.to_string()).unwrap();
        Self(path, folder)
    }

    fn path(&self) -> &str {
        self.0.to_str().unwrap()
    }
}

/// The shipped GPU, with these answers in place of its own.
fn edited_gpu(platform: Value, device: Value) -> Value {
    let mut profile = read_json(shipped("nvidia-h100"));
    for (place, edits) in [("/platforms/0/info", platform), ("/platforms/0/devices/0/info", device)]
    {
        profile
            .pointer_mut(place)
            .unwrap()
            .as_object_mut()
            .unwrap()
            .extend(edits.as_object().unwrap().clone());
    }
    profile
}

/// Runs the calling test again under `cl-info replay`, and says whether this is that run.
fn under_replay(profile: impl FnOnce() -> Value) -> bool {
    if !child::is_child() {
        let saved = Saved::new(profile());
        let mut replay = cl_info(&["replay", saved.path(), "--"]);
        // It names a device of this machine, which the profile need not have.
        replay.env_remove("CL_INFO_DEVICE");
        child::rerun(Some(replay), &[]);
    }
    child::is_child()
}
