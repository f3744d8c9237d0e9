//! Random sequences of safe calls, compared byte for byte with a model in host memory.
//!
//! A difference panics, after writing the seed and the history to standard error.
//!
//! The calls are made on one thread, on four, on four that cut up one buffer, and across two
//! sub-devices. Every other round forces staging on, with tiny chunks. Most blocking calls get no wait
//! list, so the library must order them. While part of a buffer is mapped, its other bytes are used in
//! every way. A call that is refused or has no bytes does not count as an operation.
//!
//! On the strict driver, every test ends by checking that nothing has leaked, and two more tests run.
//! One loses the context. The other makes random calls, commands and allocations fail, and checks that:
//!
//! - a read that succeeds shows what it would have shown had no command failed, except in the target of
//!   a call that gave an error;
//! - a failed command gives an error from its event, once from `finish`, and from just the bytes that it
//!   should have written or fed;
//! - no call fails once all memory has been written anew.
//!
//! | Variable | Sets |
//! |---|---|
//! | `CL_INFO_MODEL_OPERATIONS` | How many calls each test makes: 4,000 by default. After a change to memory or ordering, run 100,000 on each driver |
//! | `CL_INFO_MODEL_SEED` | The first seed |
//! | `CL_INFO_MODEL_WITHOUT` | Words in the names of calls to leave out, to narrow a failure down |
//! | `CL_INFO_MODEL_TRACE` | That each call is written at once, for a crash |
//!
//! Two things bring out drivers' rare faults: several runs at once on one GPU, and overwriting freed
//! memory with `GLIBC_TUNABLES=glibc.malloc.perturb=165:glibc.malloc.tcache_count=0`.

mod buffers;
mod bytes;
mod failures;
mod held;
mod images;
mod launches;
mod mappings;
mod objects;
mod pitches;
mod random;
mod stage;
mod svm;
mod world;

pub use stage::{Control, Omission, Stage, Watch};

use cl_info::{Buffer, Result};
use world::World;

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
pub const OPERATIONS_IN_A_WORLD: usize = 250;
/// Each round has a new common buffer, and its own staging.
const WORLDS_IN_A_ROUND: usize = 2;
/// The bytes of the common buffer that each thread has.
const SHARE: usize = 4096;

fn setting(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |text| {
        text.parse().unwrap_or_else(|_| panic!("{name} must be a whole number, not {text:?}"))
    })
}

/// How many calls a run is to make: `CL_INFO_MODEL_OPERATIONS`, or else `default`.
pub fn operations_or(default: usize) -> usize {
    setting("CL_INFO_MODEL_OPERATIONS", default)
}

/// Without these, every call is on the common buffer.
pub const OTHER_MEMORY: &str = "new_buffer new_pooled svm image launch";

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
    let _watch = (stage.watch)(seed);
    let mut world = World::new(stage, thread, seed as u64);
    let made = world.play();
    failures::recover(&mut world).unwrap();
    world.check_all();
    made
}

impl Stage {
    /// The names of the calls that a run chooses from.
    pub fn operation_names(&self) -> impl Iterator<Item = &'static str> {
        operations(self).map(|it| it.0)
    }

    /// Makes at least `count` calls, with and without staging, and returns their names.
    pub fn run(&mut self, count: usize) -> Vec<&'static str> {
        let threads = self.threads;
        let first_seed = setting("CL_INFO_MODEL_SEED", 1000 * threads);
        let mut made = Vec::new();
        for round in 0.. {
            if made.len() >= count && round >= 2 {
                break;
            }
            self.set_staging(round);
            let play = |thread: usize| {
                let first = first_seed + round * WORLDS_IN_A_ROUND + (thread << 20);
                let seeds = first..first + WORLDS_IN_A_ROUND;
                Vec::from_iter(seeds.flat_map(|seed| explore(self, thread, seed)))
            };
            std::thread::scope(|scope| {
                let started = (0..threads).map(|thread| scope.spawn(move || play(thread)));
                for running in Vec::from_iter(started) {
                    made.extend(running.join().unwrap());
                }
            });
            self.common = Buffer::zeros(&self.context, threads * SHARE).unwrap();
        }
        made
    }

    /// Plays one world, in which a command fails and takes the context with it. It needs a `control`.
    pub fn lose_context(&self, round: usize) {
        self.set_staging(round);
        let seed = setting("CL_INFO_MODEL_SEED", 1000) + round;
        let _watch = (self.watch)(seed);
        let mut world = World::new(self, 0, seed as u64);
        failures::doom_context(&mut world);
        world.play();
        failures::assert_lost(&mut world);
    }
}
