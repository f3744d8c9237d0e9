//! The model on the live driver, and with the strict driver's failures.
//!
//! `CL_INFO_MODEL_OPERATIONS` sets how many calls each test makes, and `CL_INFO_MODEL_SEED` which.
//! To narrow a failure down, `CL_INFO_MODEL_WITHOUT` leaves out the calls whose names have its words.

#[path = "../../tests/support/device.rs"]
mod device;
#[path = "../../tests/support/skip.rs"]
mod skip;
#[path = "../../tests/support/strict.rs"]
mod strict;
#[path = "../../tests/support/watchdog.rs"]
mod watchdog;

use cl_info::Device;
use cl_selftest::model::{self, OPERATIONS_IN_A_WORLD, OTHER_MEMORY, Omission, Stage};
use device::{device, driver_is};
use skip::skip;
use strict::Strict;
use watchdog::Watchdog;

const OPERATIONS: usize = 4000;

fn stage(threads: usize, devices: Vec<Device>, left_out: &str) -> Stage {
    let mut stage = Stage::new(threads, devices, left_out).unwrap();
    stage.watch = Box::new(|seed| Box::new(Watchdog::new(format!("the world of seed {seed}"))));
    for omission in &stage.omissions {
        let known_to_have: &[&str] = match omission {
            Omission::OutOfOrderQueues => &["pocl", "pocl7", "intel", "oclgrind", "strict"],
            Omission::SharedMemory => &["pocl", "pocl7", "intel", "strict"],
            Omission::Images => &["pocl", "pocl7", "intel", "oclgrind", "rusticl", "strict"],
            Omission::PoclsOutOfOrderQueues | Omission::ImagesOnSubDevices => &[],
        };
        assert!(!driver_is(known_to_have), "{omission}");
        skip(omission);
    }
    stage
}

/// None on any driver but the strict one.
fn failing_stage(left_out: &str) -> Option<Stage> {
    let mut stage = stage(1, vec![device()], left_out);
    let Some(strict) = Strict::of(&stage.context) else {
        skip("only the strict driver fails on request");
        return None;
    };
    stage.control = Some(Box::new(move |words| strict.count(words)));
    Some(stage)
}

/// On the strict driver, nothing may be left of the context.
fn end(stage: Stage) {
    if let Some(strict) = Strict::of(&stage.context) {
        strict.assert_no_leak(stage);
    }
}

fn run(mut stage: Stage) {
    let made = stage.run(model::operations_or(OPERATIONS));
    println!("{} operations on {}", made.len(), device().name().unwrap());
    for name in stage.operation_names() {
        assert!(made.contains(&name), "{name} was never made");
    }
    end(stage);
}

fn run_without_failures(threads: usize, devices: Vec<Device>, left_out: &str) {
    run(stage(threads, devices, &format!("failures {left_out}")));
}

#[test]
fn one_thread_agrees_with_the_model() {
    run_without_failures(1, vec![device()], "");
}

#[test]
fn threads_that_share_queues_and_a_buffer_agree_with_the_model() {
    run_without_failures(4, vec![device()], "");
}

#[test]
fn threads_that_only_cut_up_one_buffer_agree_with_the_model() {
    run_without_failures(4, vec![device()], OTHER_MEMORY);
}

#[test]
fn queues_on_two_sub_devices_agree_with_the_model() {
    let device = device();
    match device.partition_by_counts(&[1, 1]) {
        Ok(parts) => run_without_failures(1, parts, ""),
        Err(error) => {
            let most = device.partition_max_sub_devices().unwrap();
            assert!(error.is_unsupported() && most < 2, "{error}");
            skip("the device cannot be cut in two");
        }
    }
}

#[test]
fn no_failure_is_hidden() {
    if let Some(stage) = failing_stage("") {
        run(stage);
    }
}

#[test]
fn a_lost_context_gives_errors_and_leaves_nothing_behind() {
    for round in 0..model::operations_or(OPERATIONS).div_ceil(2 * OPERATIONS_IN_A_WORLD) {
        let Some(stage) = failing_stage("failures") else { return };
        stage.lose_context(round);
        end(stage);
    }
}
