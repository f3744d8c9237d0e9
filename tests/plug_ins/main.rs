//! The library inside plug-ins, on a live driver. `plug_in.rs` is the plug-in, and `host.rs` a program
//! that loads it. Cargo builds both as examples.

#![cfg(all(target_os = "linux", target_env = "gnu"))]

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

/// The folder that holds the two. Cargo builds examples for some ways of running tests only.
static BUILT: LazyLock<PathBuf> = LazyLock::new(|| {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(env!("CARGO_MANIFEST_DIR"));
    cargo.args(["build", "--quiet", "--example", "plug_in", "--example", "plug_in_host"]);
    let output = cargo.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    PathBuf::from(env!("CARGO_TARGET_TMPDIR")).with_file_name("debug/examples")
});

fn plug_in() -> PathBuf {
    BUILT.join("libplug_in.so")
}

/// What the host prints. It must end well.
fn host(thread: &str, function: &str, plug_ins: &[PathBuf]) -> String {
    let mut host = Command::new(BUILT.join("plug_in_host"));
    let output = host.args([thread, function]).args(plug_ins).output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{function} on {thread}: {}\n{errors}", output.status);
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn a_copy_that_never_used_opencl_is_unloaded() {
    for thread in ["main", "worker"] {
        assert_eq!(host(thread, "idle", &[plug_in()]), "1 unloaded\n");
    }
}

#[test]
fn a_copy_that_has_used_opencl_survives_unloading() {
    for (function, result) in [("await_fill", 7), ("give_memory", 9), ("launch", 200)] {
        for thread in ["main", "worker"] {
            assert_eq!(host(thread, function, &[plug_in()]), format!("{result} loaded\n"));
        }
    }
}

#[test]
fn two_copies_start_and_work_at_once() {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let copies = [plug_in(), folder.path().join("libsecond.so")];
    std::fs::copy(&copies[0], &copies[1]).unwrap();
    for _ in 0..5 {
        assert_eq!(host("worker", "launch", &copies), "200 loaded\n200 loaded\n");
    }
}

#[test]
fn the_host_may_end_while_a_plug_in_builds() {
    for thread in ["main", "loaded by main"] {
        for _ in 0..2 {
            assert_eq!(host(thread, "keep_building", &[plug_in()]), "1 loaded\n");
        }
    }
}
