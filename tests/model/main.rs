//! Random sequences of safe calls, compared byte for byte with a model in host memory.
//!
//! `CL_INFO_MODEL_OPERATIONS` sets how many calls each test makes, and `CL_INFO_MODEL_SEED` which.
//! To narrow a failure down, `CL_INFO_MODEL_WITHOUT` leaves out the calls whose names have its words.

#![cfg(all(feature = "environment", feature = "svm"))]

mod buffers;
mod bytes;
#[path = "../support/device.rs"]
mod device;
mod failures;
mod held;
mod images;
mod launches;
mod mappings;
mod objects;
mod pitches;
mod random;
#[path = "../support/skip.rs"]
mod skip;
#[path = "../support/strict.rs"]
mod strict;
mod svm;
#[path = "../support/tracked.rs"]
mod tracked;
#[path = "../support/watchdog.rs"]
mod watchdog;
mod world;

use cl_info::memory::{Pool, Staging};
use cl_info::spec::QueueFlags;
use cl_info::{Buffer, Context, Device, Program, Queue, Result};
use device::{device, driver_is};
use skip::skip;
use strict::Strict;
use world::{Stage, World, has_quirks_of};

/// Gives false if it did nothing: the objects at hand did not allow it, or it was rightly refused.
type Operation = fn(&mut World) -> Result<bool>;

macro_rules! weighted {
    ($($weight:literal $operation:path,)*) => { &[$((stringify!($operation), $weight, $operation)),*] };
}

const OPERATIONS: &[(&str, usize, Operation)] = weighted![
    4 objects::new_buffer,
    3 objects::new_pooled_buffer,
    5 objects::new_sub_buffer,
    2 objects::new_image,
    4 objects::new_image_over_buffer,
    1 objects::adopt,
    2 objects::replace_queue,
    9 objects::drop_something,
    2 objects::close_gate,
    3 objects::fence,
    6 buffers::read,
    4 buffers::write,
    4 buffers::fill,
    6 buffers::copy,
    4 buffers::read_rect,
    4 buffers::write_rect,
    9 buffers::copy_rect,
    3 buffers::pitched_rect,
    1 buffers::migrate,
    3 mappings::to_read,
    3 mappings::to_write,
    2 mappings::in_place,
    1 mappings::abandoned,
    4 mappings::of_image,
    4 buffers::start_transfer,
    3 buffers::end_transfer,
    5 images::read,
    4 images::write,
    3 images::pitched,
    3 images::fill,
    8 images::copy,
    8 images::exchange,
    6 launches::on_buffers,
    6 launches::on_image,
    3 held::launch,
    3 held::launch_shared,
    4 svm::from_the_host,
    3 svm::fill_or_copy,
    3 svm::launch,
    8 failures::arm,
    2 failures::recover,
    2 failures::trace_one,
];

/// A new world after so many, which keeps a failure's history short.
const OPERATIONS_IN_A_WORLD: usize = 250;
/// Each round has a new common buffer, and its own staging.
const WORLDS_IN_A_ROUND: usize = 2;
/// The bytes of the common buffer that each thread has.
const SHARE: usize = 4096;

fn setting(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |text| text.parse().unwrap())
}

/// Without these, every call is on the common buffer.
const OTHER_MEMORY: &str = "new_buffer new_pooled svm image launch";

fn operations(stage: &Stage) -> impl Iterator<Item = &'static (&'static str, usize, Operation)> {
    OPERATIONS
        .iter()
        .filter(|it| !stage.left_out.split_whitespace().any(|word| it.0.contains(word)))
}

impl World<'_> {
    /// Returns the names of the operations that it made.
    fn play(&mut self) -> Vec<&'static str> {
        let choices =
            Vec::from_iter(operations(self.stage).flat_map(|it| std::iter::repeat_n(it, it.1)));
        let mut made = Vec::new();
        for _ in 0..OPERATIONS_IN_A_WORLD {
            let &(name, _, operation) = *self.random.pick(&choices).unwrap();
            made.extend(self.attempt(name, operation).then_some(name));
        }
        made
    }
}

fn explore(stage: &Stage, thread: usize, seed: usize) -> Vec<&'static str> {
    let _watch = watchdog::Watchdog::new(format!("the world of seed {seed}"));
    let mut world = World::new(stage, thread, seed as u64);
    let made = world.play();
    failures::recover(&mut world).unwrap();
    world.check_all();
    made
}

impl Stage {
    fn new(threads: usize, devices: Vec<Device>, left_out: &str) -> Self {
        let context = Context::with_properties(&devices, Default::default()).unwrap();
        let offered = devices[0].queue_properties().unwrap();
        let mut has_out_of_order_queues =
            offered.contains(QueueFlags::OUT_OF_ORDER_EXEC_MODE_ENABLE);
        if !has_out_of_order_queues {
            assert!(!driver_is(&["pocl", "pocl7", "intel", "oclgrind", "strict"]));
            skip("the device has no out-of-order queues");
        } else if has_quirks_of(&devices[0], "pocl") && has_quirks_of(&devices[0], "oclgrind") {
            // PoCL's marker follows every earlier command, whatever its wait list. The remedy for Oclgrind
            // then waits for one that a closed user event holds up, and lets no thread in to open that.
            skip("Oclgrind's workarounds cannot drive PoCL's out-of-order queues");
            has_out_of_order_queues = false;
        }
        let queue = |is_second: bool| {
            let device = &devices[usize::from(is_second) % devices.len()];
            Queue::builder(&context, device)
                .out_of_order(is_second && has_out_of_order_queues)
                .build()
        };
        let unwanted = std::env::var("CL_INFO_MODEL_WITHOUT").unwrap_or_default();
        let mut stage = Self {
            queues: [false, true].map(|is_second| queue(is_second).unwrap()),
            program: Program::from_source(&context, launches::SOURCE, "").unwrap(),
            shared: svm::Shared::new(&context),
            common: Buffer::zeros(&context, threads * SHARE).unwrap(),
            pool: Pool::new(&context, 8000),
            has_out_of_order_queues,
            strict: None,
            left_out: format!("{left_out} {unwanted}"),
            devices,
            context,
        };
        if !svm::KINDS.iter().any(|kind| kind.is_supported_by(&stage.devices[0])) {
            assert!(!driver_is(&["pocl", "pocl7", "intel", "strict"]));
            skip("the device has no shared virtual memory");
            stage.left_out += " svm";
        }
        if stage.devices.len() > 1 && has_quirks_of(&stage.devices[0], "pocl") {
            skip("PoCL has no commands on images for a sub-device's queue");
            stage.left_out += " image";
        }
        stage
    }

    /// Every other round takes a GPU's ways, with chunks that cut rows, or hold a few.
    fn set_staging(&self, round: usize) {
        let (threads, chunk) = [(3, 208), (1, 48), (2, 1024)][round / 2 % 3];
        let forced = Staging::default().forced().threads(threads).memory(2 * threads * chunk);
        self.context.set_staging(if round % 2 == 1 { forced } else { Staging::default() });
    }

    /// On the strict driver, nothing may be left of the context.
    fn end(self) {
        if let Some(strict) = Strict::of(&self.context) {
            strict.assert_no_leak(self);
        }
    }
}

fn run(threads: usize, mut stage: Stage) {
    let count = setting("CL_INFO_MODEL_OPERATIONS", 4000);
    let first_seed = setting("CL_INFO_MODEL_SEED", 1000 * threads);
    let mut made: Vec<&str> = Vec::new();
    for round in 0.. {
        if made.len() >= count && round >= 2 {
            break;
        }
        stage.set_staging(round);
        let play = |thread: usize| {
            let seeds =
                (first_seed + round * WORLDS_IN_A_ROUND + (thread << 20)..).take(WORLDS_IN_A_ROUND);
            Vec::from_iter(seeds.flat_map(|seed| explore(&stage, thread, seed)))
        };
        std::thread::scope(|scope| {
            for running in
                Vec::from_iter((0..threads).map(|thread| scope.spawn(move || play(thread))))
            {
                made.extend(running.join().unwrap());
            }
        });
        stage.common = Buffer::zeros(&stage.context, threads * SHARE).unwrap();
    }
    println!("{} operations on {}", made.len(), stage.devices[0].name().unwrap());
    for (name, ..) in operations(&stage) {
        assert!(made.contains(name), "{name} was never made");
    }
    stage.end();
}

fn run_without_failures(threads: usize, devices: Vec<Device>, left_out: &str) {
    run(threads, Stage::new(threads, devices, &format!("failures {left_out}")));
}

/// None on any driver but the strict one.
fn failing_stage(left_out: &str) -> Option<Stage> {
    let mut stage = Stage::new(1, vec![device()], left_out);
    stage.strict = Strict::of(&stage.context);
    if stage.strict.is_none() {
        skip("only the strict driver fails on request");
    }
    stage.strict.and(Some(stage))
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
        run(1, stage);
    }
}

#[test]
fn a_lost_context_gives_errors_and_leaves_nothing_behind() {
    let rounds = setting("CL_INFO_MODEL_OPERATIONS", 4000).div_ceil(2 * OPERATIONS_IN_A_WORLD);
    for round in 0..rounds {
        let Some(stage) = failing_stage("failures") else { return };
        stage.set_staging(round);
        let seed = setting("CL_INFO_MODEL_SEED", 1000) + round;
        let _watch = watchdog::Watchdog::new(format!("the world of seed {seed}"));
        let mut world = World::new(&stage, 0, seed as u64);
        failures::doom_context(&mut world);
        world.play();
        failures::assert_lost(&mut world);
        drop(world);
        stage.end();
    }
}
