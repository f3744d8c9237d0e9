//! An OpenCL driver for tests. It is as awkward as the specification allows, ends the process at any
//! breach of the rules for hosts, and fails on request.
//!
//! Every object, all memory and every transfer is the driver's own. PoCL only compiles programs and
//! runs kernels, one at a time and in place on that memory, so its faults do not show.
//!
//! A call passes `boundary`, where `faults` counts it and may refuse it. A command then waits in
//! `schedule` until it is flushed and ready, and `worker` checks it and runs it. Results for the host
//! stay in `hidden` until a synchronization point.
//!
//! Locks are taken in this order: the schedule, a storage, a context's faults, an event, the table of handles.
//!
//! Its platform is called `Strict`, so the library counts it as untested. It has out-of-order queues,
//! images, sub-buffers, sub-devices, and coarse- and fine-grained SVM.
//!
//! # How it is awkward
//! | Subject | What it does |
//! |---|---|
//! | Flushing | A command starts only after its own queue is flushed, and 2 ms later unless a thread waits for it |
//! | Order | Of the commands that are ready, on any queue, the newest runs first |
//! | Mappings | Each is a copy, with padded rows for an image. One for writing is written back whole. `USE_HOST_PTR` memory changes only when it is mapped |
//! | Undefined bytes | New memory, a discarding mapping and unmapped coarse-grained SVM hold `0xDB` |
//! | Writes | The host's memory is read when the command runs |
//! | Results | Reads, mappings and fine-grained SVM show `0xDB` until a wait, `clFinish`, a blocking call or a callback covers the command or a later one that follows it |
//!
//! # The rules
//! A breach prints the call and the rule, and aborts. `RUST_BACKTRACE=1` adds the stack. Commands are
//! judged in the order in which they run.
//!
//! | Rule | Breach |
//! |---|---|
//! | Accessing Mapped Regions | A command uses an object while it, its parent, a sub-buffer or an image over it is mapped, and either writes. Two mappings overlap, and either writes |
//! | Unmapping Mapped Memory Objects | The pointer is wrong, or the unmap runs before its map |
//! | Flush and Finish | A wait depends on an unflushed queue for 5 s. The process ends with an unflushed unmap |
//! | Event Objects | A wait depends on a user event that was released before it was set |
//! | Synchronization Points | Only a polled `CL_COMPLETE`, or the return of a blocking write, orders two conflicting commands. The host reuses a result's memory before waiting |
//! | Reference Counts | A released handle is used, also as a kernel's argument |
//! | Shared Virtual Memory | Memory is freed while a command needs it, or used afterwards |
//! | Callbacks | A callback blocks, builds, or creates a context or a queue |
//!
//! # Failures on request
//! `STRICT_DRIVER` holds words that every new context starts with. A test gives the same words to one
//! context with `Strict::set`, and reads counts with `Strict::count`. Both are in
//! `tests/support/strict.rs`.
//!
//! `NAME` is a function's name, and may end with `*`. Unless they are given, `N` is 1 and `STATUS` is
//! `CL_OUT_OF_RESOURCES`. Of several choices, the first is the default.
//!
//! | Word | Does |
//! |---|---|
//! | `fail-call=NAME:N:STATUS` | Refuses the Nth next such call |
//! | `fail-command=NAME:N:STATUS` | Accepts the Nth next such command, which then fails and writes nothing. Commands with it in their wait lists fail too |
//! | `fail-allocation=N` | Fails the Nth next allocation of a memory object or SVM |
//! | `disarm` | Cancels those three |
//! | `budget=none\|BYTES` | Fails allocations past this total |
//! | `allocate=creation\|enqueue\|run` | Says when an object is allocated: at once, or as its first command is enqueued or runs |
//! | `later=run\|fail` | Says what the commands behind a failed one in its queue do, until a wait has covered it |
//! | `finish=silent\|reports` | Says whether `clFinish` gives an error after a failed command |
//! | `callbacks=always\|success` | `success` drops a failed event's callbacks, which the specification does not allow |
//! | `context=kept\|lost` | `lost`: a failed command fails all others, and every later call but queries and releases. The first gives its status, and the rest -9999, as on NVIDIA |
//! | `patience=MILLISECONDS` | Replaces the 5 s above |
//! | `mapped=plain\|pinned\|card\|slow` | `pinned`: a transfer from 1 MiB takes 100 ms longer, unless its host memory is a mapping. `card`: only then. `slow`: the host is slow to touch a mapping, as it is to read write-combined memory |
//! | `gpu`, `integrated` | Claims to be a GPU with memory of its own, or one that shares the host's. Only in the variable |
//!
//! | Count | Is |
//! |---|---|
//! | `calls=NAME` | Calls so far |
//! | `live=KIND` | Objects that the program has references to: `context`, `queue`, `memory`, `sampler`, `program`, `kernel`, `event` or `*` |
//! | `bytes` | Allocated memory |
//! | `injected`, `failed-commands` | Failures made on request, and commands that have failed for any reason |
//!
//! # Limits
//! - Commands run one at a time, so a kernel cannot wait for another. A race with no polled status shows
//!   only as wrong bytes.
//! - A launch counts as writing all of each argument that is not `const`. If the host writes
//!   fine-grained SVM without atomics during a launch on that allocation, the bytes are taken for the
//!   kernel's.
//! - OpenCL 3.1 says that a blocking write has completed when it returns. The driver keeps to the weaker
//!   promise that NVIDIA's and Intel's keep.
//! - The specification forbids releasing any object but an event while a command waits for an unset user
//!   event. That is not checked.

#![cfg(unix)]
// The specification sets the parameters of most functions here.
#![allow(clippy::too_many_arguments)]

mod boundary;
mod callbacks;
mod context;
mod device;
mod dispatch;
mod event;
mod faults;
mod handles;
mod hidden;
mod image;
mod kernel;
mod launch;
mod mappings;
mod memory;
mod platform;
mod pocl;
mod program;
mod queue;
mod rows;
mod sampler;
mod schedule;
mod slow;
mod storage;
mod svm;
mod transfer;
mod wait;
mod work;
mod worker;

pub use platform::{clGetExtensionFunctionAddress, clIcdGetPlatformIDsKHR};
