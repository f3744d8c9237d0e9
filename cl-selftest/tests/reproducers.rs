//! The reproducers that are no races and can share a process, on the live driver with its workarounds.
//! The command's tests run all of them.

#[path = "../../tests/support/device.rs"]
mod device;
#[path = "../../tests/support/skip.rs"]
mod skip;
#[path = "../../tests/support/watchdog.rs"]
mod watchdog;

use cl_selftest::reproducers::{Process, REPRODUCERS, Reach, Stop};
use device::driver_is;
use watchdog::Watchdog;

/// Whether this driver is known to have all that the reproducer needs.
fn must_run(quirk: &str) -> bool {
    match quirk {
        "images-lose-their-sub-buffer" => driver_is(&["intel", "oclgrind", "strict"]),
        "image-copies-mistake-layers"
        | "image-to-buffer-offset-counts-pixels"
        | "argument-info-breaks-empty-kernels" => {
            driver_is(&["pocl", "pocl7", "intel", "oclgrind", "rusticl", "strict"])
        }
        _ => false,
    }
}

#[test]
fn each_passes() {
    let chosen =
        REPRODUCERS.iter().filter(|it| it.can_share_a_process() && it.reach != Reach::Race);
    for reproducer in chosen {
        let (quirk, folder) = (reproducer.quirk, tempfile::tempdir().unwrap());
        if quirk == "aligned-struct-by-value-is-misplaced" && driver_is(&["strict"]) {
            skip::skip(format!(
                "{quirk}: the strict driver runs kernels on PoCL, which may have it"
            ));
            continue;
        }
        println!("{quirk}");
        let _watchdog = Watchdog::new(format!("the reproducer of {quirk}"));
        match reproducer.run(Process { index: 0, folder: folder.path().into() }, || {}) {
            Ok(()) => {}
            Err(Stop::Skipped(why)) if !must_run(quirk) => skip::skip(format!("{quirk}: {why}")),
            Err(stop) => panic!("{quirk}: {stop:?}"),
        }
    }
}
