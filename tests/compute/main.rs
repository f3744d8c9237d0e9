//! Buffers, images, programs, kernels and events, on a live driver.

mod aliases;
mod arguments;
mod buffers;
#[path = "../support/child.rs"]
mod child;
mod copies;
#[path = "../support/device.rs"]
mod device;
mod drop_order;
mod empty;
mod endings;
mod events;
mod failures;
mod flags;
mod gates;
mod getters;
mod grids;
mod growth;
mod host_allocated;
mod images;
mod leaks;
#[cfg(target_os = "linux")]
#[path = "../support/library.rs"]
mod library;
mod lifetimes;
mod limits;
mod mappings;
mod opencl_3_1;
mod order;
mod pools;
mod programs;
mod raw;
#[path = "../support/skip.rs"]
mod skip;
mod staging;
#[path = "../support/strict.rs"]
mod strict;
mod trace;
#[path = "../../cl-selftest/src/tracked.rs"]
mod tracked;
mod transfers;
mod waits;
#[path = "../support/watchdog.rs"]
mod watchdog;
mod zeros;

use cl_info::{Buffer, Context, Device, Error, ErrorKind, Kernel, Program, Queue};
use skip::skip;
use std::fmt::Debug;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// What a test returns.
type Outcome = Result<(), Error>;

const SAXPY: &str = "
kernel void saxpy(uint n, float a, global const float* x, global float* y) {
    size_t i = get_global_id(0);
    if (i < n) y[i] += a * x[i];
}";

/// The device under test, with a context and a queue.
struct Rig {
    queue: Queue,
    context: Context,
    device: Device,
    _watch: watchdog::Watchdog,
    /// One test's calls would free what another's left, and spoil its counts.
    _turn: MutexGuard<'static, ()>,
}

impl Rig {
    fn new() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let device = device::device();
        let context = Context::new(&device).unwrap();
        let queue = Queue::builder(&context, &device).profiling(true).build().unwrap();
        let _watch = watchdog::Watchdog::new(format!("{:?}", std::thread::current().name()));
        Self { queue, context, device, _watch, _turn }
    }

    fn second_queue(&self) -> Queue {
        Queue::builder(&self.context, &self.device).build().unwrap()
    }

    /// An out-of-order queue. Where the device has none, it reports a skip.
    fn unordered_queue(&self) -> Option<Queue> {
        match Queue::builder(&self.context, &self.device).out_of_order(true).build() {
            Err(error) if error.is_unsupported() => {
                assert!(!device::driver_is(&["pocl", "pocl7", "intel"]), "{error}");
                skip("the device has no out-of-order queues");
                None
            }
            queue => Some(queue.unwrap()),
        }
    }

    /// A new in-order queue, and then what [`unordered_queue`](Self::unordered_queue) gives.
    fn queue_of_each_order(&self) -> Vec<Queue> {
        [self.second_queue()].into_iter().chain(self.unordered_queue()).collect()
    }

    fn foreign_queue(&self) -> (Context, Queue) {
        let context = Context::new(&self.device).unwrap();
        let queue = Queue::builder(&context, &self.device).build().unwrap();
        (context, queue)
    }

    fn kernel(&self, source: &str, name: &str) -> Kernel {
        Program::from_source(&self.context, source, "").unwrap().kernel(name).unwrap()
    }

    /// A buffer of 0, 1, 2, …
    fn counting(&self, len: usize) -> Buffer<u32> {
        Buffer::from_slice(&self.context, &(0..len as u32).collect::<Vec<_>>()).unwrap()
    }

    /// Sub-buffers of `u32` start at multiples of this.
    fn step(&self) -> usize {
        self.device.mem_base_addr_align().unwrap() as usize / 32
    }
}

#[track_caller]
fn fails<T: Debug>(outcome: Result<T, impl Into<Error> + Debug>, kind: ErrorKind, words: &str) {
    let error: Error = outcome.unwrap_err().into();
    assert!(error.kind() == kind && error.to_string().contains(words), "{error:?}");
}

/// Asserts that the library, and not the driver, turned a call down.
#[track_caller]
fn refused<T: Debug>(outcome: Result<T, impl Into<Error> + Debug>, words: &str) {
    fails(outcome, ErrorKind::InvalidArgument, words);
}

/// For what another thread does in its own time. It fails if that has not happened in a minute.
#[track_caller]
fn eventually(what: &str, mut has_happened: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !has_happened() {
        assert!(Instant::now() < deadline, "this never happened: {what}");
        std::thread::park_timeout(Duration::from_millis(1));
    }
}

#[cfg(target_os = "linux")]
fn threads_named(name: &str) -> usize {
    let tasks = std::fs::read_dir("/proc/self/task").unwrap().flatten();
    let names = tasks.filter_map(|task| std::fs::read_to_string(task.path().join("comm")).ok());
    names.filter(|it| it.trim() == name).count()
}

fn seeded(cases: u32) -> proptest::test_runner::TestRunner {
    use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
    let config = Config { cases, failure_persistence: None, ..Config::default() };
    TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha))
}
