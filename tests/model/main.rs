//! Random sequences of safe calls, compared byte for byte with a model in host memory.
//!
//! `CL_INFO_MODEL_OPERATIONS` sets how many calls each test makes, and `CL_INFO_MODEL_SEED` which.
//! To narrow a failure down, `CL_INFO_MODEL_WITHOUT` leaves out the calls whose names have its words.

#![cfg(all(feature = "environment", feature = "svm"))]

mod buffers;
mod held;
mod images;
mod launches;
mod mappings;
mod objects;
mod pitches;
mod random;
mod svm;
#[path = "../support/tracked.rs"]
mod tracked;
#[path = "../support/watchdog.rs"]
mod watchdog;
mod world;

use cl_info::environment::{CacheSettings, Environment};
use cl_info::memory::{Pool, Staging};
use cl_info::{Buffer, Context, Device, Preferred, Program, Queue, Result};
use world::{Stage, World};

/// Gives false if the objects at hand did not allow it.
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
    let mut left_out = std::env::var("CL_INFO_MODEL_WITHOUT").unwrap_or_default();
    left_out = format!("{left_out} {}", stage.left_out);
    if stage.devices.len() > 1 && stage.platform_is("Portable Computing Language") {
        // It has no commands on images for a sub-device's queue.
        left_out += " image";
    }
    OPERATIONS.iter().filter(move |it| !left_out.split_whitespace().any(|word| it.0.contains(word)))
}

/// Returns the names of the calls that it made.
fn explore(stage: &Stage, thread: usize, first_seed: u64) -> Vec<&'static str> {
    let choices = Vec::from_iter(operations(stage).flat_map(|it| std::iter::repeat_n(it, it.1)));
    let mut made = Vec::new();
    for seed in (first_seed..).take(WORLDS_IN_A_ROUND) {
        let _watch = watchdog::Watchdog::new(format!("the world of seed {seed}"));
        let mut world = World::new(stage, thread, seed);
        for _ in 0..OPERATIONS_IN_A_WORLD {
            let &(name, _, operation) = *world.random.pick(&choices).unwrap();
            world.note(name.to_owned());
            made.extend(operation(&mut world).unwrap().then_some(name));
        }
        world.check_all().unwrap();
    }
    made
}

fn best_device() -> Device {
    Environment::builder().cache(CacheSettings::in_memory()).build().unwrap().device().clone()
}

fn run(threads: usize, devices: Vec<Device>, left_out: &'static str) {
    let context = Context::with_properties(&devices, Default::default()).unwrap();
    let queue = |out_of_order| {
        let device = &devices[usize::from(out_of_order) % devices.len()];
        Queue::builder(&context, device).out_of_order(Preferred(out_of_order))
    };
    let mut stage = Stage {
        queues: [false, true].map(|order| queue(order).build().unwrap()),
        program: Program::from_source(&context, launches::SOURCE, "").unwrap(),
        shared: svm::Shared::new(&context),
        common: Buffer::zeros(&context, threads * SHARE).unwrap(),
        pool: Pool::new(&context, 8000),
        left_out,
        devices,
        context,
    };
    let (count, seed) =
        (setting("CL_INFO_MODEL_OPERATIONS", 4000), setting("CL_INFO_MODEL_SEED", 1000 * threads));
    let mut made: Vec<&str> = Vec::new();
    for round in 0.. {
        if made.len() >= count && round >= 2 {
            break;
        }
        // Every other round takes a GPU's ways, with chunks that cut rows, or hold a few.
        let (threads_of_staging, chunk) = [(3, 208), (1, 48), (2, 1024)][round / 2 % 3];
        let forced = Staging::default()
            .forced()
            .threads(threads_of_staging)
            .memory(2 * threads_of_staging * chunk);
        stage.context.set_staging(if round % 2 == 1 { forced } else { Staging::default() });
        std::thread::scope(|scope| {
            let (stage, first_seed) =
                (&stage, |thread| seed + round * WORLDS_IN_A_ROUND + (thread << 20));
            let spawn =
                |thread| scope.spawn(move || explore(stage, thread, first_seed(thread) as u64));
            for running in Vec::from_iter((0..threads).map(spawn)) {
                made.extend(running.join().unwrap());
            }
        });
        stage.common = Buffer::zeros(&stage.context, threads * SHARE).unwrap();
    }
    println!("{} operations on {}", made.len(), stage.devices[0].name().unwrap());
    for (name, ..) in operations(&stage) {
        assert!(made.contains(name), "{name} was never made");
    }
}

#[test]
fn one_thread_agrees_with_the_model() {
    run(1, vec![best_device()], "");
}

#[test]
fn threads_that_share_queues_and_a_buffer_agree_with_the_model() {
    run(4, vec![best_device()], "");
}

#[test]
fn threads_that_only_cut_up_one_buffer_agree_with_the_model() {
    run(4, vec![best_device()], OTHER_MEMORY);
}

#[test]
fn queues_on_two_sub_devices_agree_with_the_model() {
    let device = best_device();
    match device.partition_by_counts(&[1, 1]) {
        Ok(parts) => run(1, parts, ""),
        Err(error) => {
            let most = device.partition_max_sub_devices().unwrap();
            assert!(error.is_unsupported() && most < 2, "{error}");
        }
    }
}
