//! Running a compiler on a stack that is large enough for its input.
//!
//! Drivers compile on the calling thread, and Clang recurses once for each `else if` and each unary
//! operator, at up to 5 KiB a token. Valid, generated source overflows a Rust thread's 2 MiB that way.

use crate::loader::DriverLock;
use std::thread;

const MIB: usize = 1 << 20;
/// Only address space is taken, until the compiler touches it.
const LARGEST_STACK: usize = if usize::BITS == 64 { 1024 * MIB } else { 256 * MIB };
/// A main thread's usual stack.
const SMALLEST_STACK: usize = 8 * MIB;

/// How much code a program has, in tokens of source. It is an estimate.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) struct CodeSize(pub(crate) usize);

impl CodeSize {
    /// For a program that we have not seen all of.
    pub(crate) const UNKNOWN: Self = Self(1 << 15);
    /// Up to here, the steps after a build need a few hundred KiB of stack at most.
    const SMALL: Self = Self(2048);

    pub(crate) fn of_binary(binary: &[u8]) -> Self {
        Self(binary.len() / 64)
    }

    /// Runs a build, a compile or a link. It takes milliseconds, so the thread costs little.
    pub(crate) fn compile<T: Send>(self, work: impl FnOnce() -> T + Send) -> T {
        let bytes = self.0.saturating_mul(8 << 10).saturating_add(64 * MIB);
        on_stack(bytes.min(LARGEST_STACK), work)
    }

    /// Runs a call that compiles on some drivers: loading or giving a binary, or creating a kernel.
    /// A small program stays on the caller's thread, which keeps cache hits cheap.
    pub(crate) fn may_compile<T: Send>(self, work: impl FnOnce() -> T + Send) -> T {
        if self <= Self::SMALL { work() } else { self.compile(work) }
    }
}

/// Runs `cl-source`, whose limits bound its recursion.
pub(crate) fn for_reader<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    on_stack(SMALLEST_STACK, work)
}

fn on_stack<T: Send>(bytes: usize, work: impl FnOnce() -> T + Send) -> T {
    let mut work = Some(work);
    let mut result = None;
    run(bytes, &mut || result = work.take().map(|work| work()));
    result.expect("`run` calls the work once")
}

fn run(mut bytes: usize, work: &mut (dyn FnMut() + Send)) {
    // Another thread would wait for the lock that this one holds.
    if DriverLock::is_held() {
        return work();
    }
    loop {
        let builder = thread::Builder::new().name("cl-info compiler".to_owned()).stack_size(bytes);
        match thread::scope(|scope| builder.spawn_scoped(scope, &mut *work).map(|it| it.join())) {
            Ok(Ok(())) => return,
            Ok(Err(panic)) => std::panic::resume_unwind(panic),
            Err(_) if bytes > SMALLEST_STACK => bytes = SMALLEST_STACK.max(bytes / 4),
            Err(error) => {
                log::warn!("compiling on the caller's stack, since no thread can start: {error}");
                return work();
            }
        }
    }
}
