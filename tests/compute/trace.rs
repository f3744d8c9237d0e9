//! `CL_INFO_TRACE`. The variable is read once, so the work is done in a child process.

use crate::*;
use cl_info::Grid;
use cl_info::memory::Staging;
use serde_json::{Value, json};
use std::path::Path;
use std::process::{Command, Output};

const SOURCE: &str = "kernel void add(global uint* x) { x[get_global_id(0)] += 1; }";
const OPTIONS: &str = "-DTEXT=a\\b";

fn work(rig: &Rig) -> Outcome {
    let queue = &rig.second_queue();
    let program = Program::from_source(&rig.context, SOURCE, OPTIONS)?;
    assert!(Program::from_source(&rig.context, "not C", "").is_err());
    let (add, x, y) = (program.kernel("add")?, rig.counting(64), rig.counting(32));
    x.write(queue, 0, &[7; 3])?;
    x.fill(queue, 8..10, 1)?;
    for _ in 0..300 {
        // SAFETY: each work-item touches one element.
        unsafe { add.launch(queue, Grid::new([64]).local([1]), (&x,)) }?;
    }
    x.copy_to(queue, ..5, &y, 0)?;
    assert_eq!(y.map(&rig.queue, ..6)?[0], 307);
    rig.context.set_staging(Staging::default().forced());
    assert_eq!(x.to_vec(queue)?[0], 307);
    Ok(())
}

/// Runs the calling test again, with a trace at `path`.
fn rerun(path: &Path) -> Output {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args([std::thread::current().name().unwrap(), "--exact", "--nocapture"]);
    command.env(child::MARK, "1").env("CL_INFO_TRACE", path).output().unwrap()
}

fn read(path: &Path) -> Vec<Value> {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

fn named<'a>(trace: &'a [Value], name: &str) -> Vec<&'a Value> {
    trace.iter().filter(|entry| entry["name"] == name).collect()
}

#[test]
fn builds_transfers_and_launches_are_shown() -> Outcome {
    if child::is_child() {
        return work(&Rig::new());
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("trace.json");
    child::rerun(None, &[("CL_INFO_TRACE", path.as_ref())]);
    let trace = read(&path);

    let [built, failed] = named(&trace, "build")[..] else { panic!("{trace:?}") };
    assert_eq!(
        built["args"],
        json!({ "bytes": SOURCE.len(), "options": OPTIONS, "kernels": "add" })
    );
    assert_eq!(failed["args"]["error"], "the program did not build");
    for (name, bytes, queue) in
        [("write", 12, 2), ("fill", 8, 2), ("copy", 20, 2), ("map", 24, 1), ("read", 256, 2)]
    {
        let details = |slice: &&Value| {
            slice["args"]["bytes"] == bytes && slice["args"]["queue"] == format!("queue {queue}")
        };
        assert_eq!(named(&trace, name).into_iter().filter(details).count(), 1, "{name}");
    }

    let (calls, launches) = (named(&trace, "enqueue add"), named(&trace, "add"));
    assert_eq!((calls.len(), launches.len()), (300, 300));
    for (call, launch) in calls.iter().zip(&launches) {
        let expected = json!({ "grid": [64], "group": [1], "queue": "queue 2", "clock": "device" });
        assert_eq!((&launch["args"], &launch["bind_id"]), (&expected, &call["bind_id"]));
        assert!(call["ts"].as_f64() <= launch["ts"].as_f64());
    }
    let row = named(&trace, "thread_name").into_iter().find(|it| it["tid"] == launches[0]["tid"]);
    let device = device::device();
    assert_eq!(row.unwrap()["args"]["name"], format!("queue 2 on {}", device.name()?));
    Ok(())
}

#[test]
fn a_process_that_is_killed_leaves_a_whole_file() -> Outcome {
    if child::is_child() {
        let rig = Rig::new();
        rig.counting(4).fill(&rig.queue, .., 1)?;
        // Unlike an abort, this leaves no core file.
        #[cfg(unix)]
        // SAFETY: it only ends the process.
        unsafe {
            libc::raise(libc::SIGKILL)
        };
        std::process::abort();
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("trace.json");
    assert!(!rerun(&path).status.success());
    assert_eq!(named(&read(&path), "enqueue fill")[0]["args"]["bytes"], 16);
    Ok(())
}

#[test]
fn a_path_that_cannot_be_written_is_reported_once() -> Outcome {
    if child::is_child() {
        let rig = Rig::new();
        assert_eq!(rig.counting(2).to_vec(&rig.queue)?, [0, 1]);
        return Ok(());
    }
    let folder = tempfile::tempdir().unwrap();
    for path in [folder.path(), &folder.path().join("missing/trace.json")] {
        let output = rerun(path);
        let errors = String::from_utf8_lossy(&output.stderr);
        let report = format!("cl-info: CL_INFO_TRACE: cannot write {}: ", path.display());
        assert!(output.status.success() && errors.matches(&report).count() == 1, "{errors}");
    }
    Ok(())
}
