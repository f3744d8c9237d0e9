//! Random sequences of safe calls, compared byte for byte with a model in host memory.
//!
//! `CL_INFO_MODEL_OPERATIONS` sets how many calls each test makes, and `CL_INFO_MODEL_SEED` which.

#![cfg(feature = "environment")]

mod buffers;
mod images;
mod launches;
mod objects;
mod random;
#[path = "../support/watchdog.rs"]
mod watchdog;
mod world;

use cl_info::environment::{CacheSettings, Environment};
use cl_info::{Buffer, Context, Preferred, Program, Queue, Result};
use std::collections::BTreeMap;
use world::{Stage, World};

/// Gives false if the objects at hand did not allow it.
type Operation = fn(&mut World) -> Result<bool>;

macro_rules! weighted {
    ($($weight:literal $operation:path,)*) => { &[$((stringify!($operation), $weight, $operation)),*] };
}

const OPERATIONS: &[(&str, usize, Operation)] = weighted![
    3 objects::new_buffer,
    5 objects::new_sub_buffer,
    2 objects::new_image,
    4 objects::new_image_over_buffer,
    1 objects::adopt,
    2 objects::replace_queue,
    6 objects::drop_something,
    2 objects::close_gate,
    3 objects::fence,
    6 buffers::read,
    4 buffers::write,
    4 buffers::fill,
    6 buffers::copy,
    4 buffers::read_rect,
    4 buffers::write_rect,
    9 buffers::copy_rect,
    4 buffers::map,
    4 buffers::start_transfer,
    3 buffers::end_transfer,
    5 images::read,
    4 images::write,
    3 images::fill,
    8 images::copy,
    8 images::exchange,
    6 launches::on_buffers,
    6 launches::on_image,
];

/// A new world after so many, which keeps a failure's history short.
const OPERATIONS_IN_A_WORLD: usize = 250;
/// The bytes of the common buffer that each thread has.
const SHARE: usize = 4096;

fn setting(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |text| text.parse().unwrap())
}

/// Makes at least `count` calls, and returns how many of each kind.
fn explore(
    stage: &Stage,
    thread: usize,
    first_seed: u64,
    count: usize,
) -> BTreeMap<&'static str, usize> {
    let choices = Vec::from_iter(OPERATIONS.iter().flat_map(|it| std::iter::repeat_n(it, it.1)));
    let mut made = BTreeMap::new();
    for seed in first_seed.. {
        if made.values().sum::<usize>() >= count {
            break;
        }
        let _watch = watchdog::Watchdog::new(format!("the world of seed {seed}"));
        let mut world = World::new(stage, thread, seed);
        for _ in 0..OPERATIONS_IN_A_WORLD {
            let &(name, _, operation) = *world.random.pick(&choices).unwrap();
            world.note(name.to_owned());
            *made.entry(name).or_default() += usize::from(operation(&mut world).unwrap());
        }
        world.check_all().unwrap();
    }
    made
}

fn run(threads: usize) {
    let env = Environment::builder().cache(CacheSettings::in_memory()).build().unwrap();
    let (device, context) = (env.device().clone(), Context::new(env.device()).unwrap());
    let queue =
        |out_of_order| Queue::builder(&context, &device).out_of_order(Preferred(out_of_order));
    let stage = Stage {
        queues: [false, true].map(|order| queue(order).build().unwrap()),
        program: Program::from_source(&context, launches::SOURCE, "").unwrap(),
        common: Buffer::zeros(&context, threads * SHARE).unwrap(),
        device,
        context,
    };
    let count = setting("CL_INFO_MODEL_OPERATIONS", 4000).div_ceil(threads);
    let seed = setting("CL_INFO_MODEL_SEED", 1000 * threads);
    let made: Vec<_> = std::thread::scope(|scope| {
        let (stage, first_seed) = (&stage, |thread| (seed + (thread << 20)) as u64);
        let spawn = |thread| scope.spawn(move || explore(stage, thread, first_seed(thread), count));
        Vec::from_iter((0..threads).map(spawn)).into_iter().map(|it| it.join().unwrap()).collect()
    });
    let total: usize = made.iter().flat_map(BTreeMap::values).sum();
    println!("{total} operations on {}", stage.device.name().unwrap());
    for (name, ..) in OPERATIONS {
        assert!(made.iter().any(|counts| counts.get(name) > Some(&0)), "{name} was never made");
    }
}

#[test]
fn one_thread_agrees_with_the_model() {
    run(1);
}

#[test]
fn threads_that_share_queues_and_a_buffer_agree_with_the_model() {
    run(4);
}
