//! `CL_INFO_TRACE=FILE`: the process's builds, transfers and launches, in Chrome's trace format.
//!
//! Each of the program's threads has a row with the calls that it made, and each queue has one with its
//! commands. A slice is written as soon as it is known, so nothing gathers in memory, and a crash loses
//! only the device times of unfinished commands.

mod file;
mod json;
mod queue;

pub(crate) use json::Object;
pub(crate) use queue::QueueTrace;

use crate::sync::lock;
use file::TraceFile;
use std::cell::Cell;
use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{LazyLock, Mutex};
use std::time::Instant;

const VARIABLE: &str = "CL_INFO_TRACE";

static TRACE: LazyLock<Option<Trace>> = LazyLock::new(Trace::from_environment);

pub(crate) struct Trace {
    /// It is closed after an error. Nothing else of ours is called while it is locked.
    file: Mutex<Option<TraceFile>>,
    began: Instant,
    process: u32,
    rows: AtomicU64,
    queues: AtomicU64,
    commands: AtomicU64,
}

/// What a slice stands for.
pub(crate) struct Work {
    pub category: &'static str,
    pub name: String,
    pub details: Object,
}

/// Something that has more to show in a slice.
pub(crate) trait Details {
    fn add_to(&self, details: Object) -> Object;
}

/// The process's trace, if it writes one. The first call opens the file.
#[inline]
pub(crate) fn current() -> Option<&'static Trace> {
    TRACE.as_ref()
}

/// Calls `run`, and shows that in this thread's row as `describe` says.
#[inline]
pub(crate) fn call<T>(run: impl FnOnce() -> T, describe: impl FnOnce(&T) -> Work) -> T {
    let began = current().map(|trace| (trace, trace.now()));
    let outcome = run();
    if let Some((trace, began)) = began {
        let ended = trace.now();
        trace.write(describe(&outcome).slice(trace.thread_row(), began, ended));
    }
    outcome
}

impl Work {
    pub(crate) fn transfer(name: &str, bytes: usize) -> Self {
        let details = Object::new().number("bytes", bytes as u64);
        Self { category: "transfer", name: name.to_owned(), details }
    }

    /// Times are in nanoseconds since the trace began.
    fn slice(&self, row: u64, start: u64, end: u64) -> Object {
        (Object::new().text("name", &self.name).text("cat", self.category).text("ph", "X"))
            .microseconds("ts", start)
            .microseconds("dur", end.saturating_sub(start))
            .number("tid", row)
            .object("args", &self.details)
    }
}

impl Trace {
    fn from_environment() -> Option<Self> {
        let path = std::env::var_os(VARIABLE).filter(|path| !path.is_empty())?;
        let program = std::env::args_os().next().unwrap_or_default();
        let program = Path::new(&program).file_name().unwrap_or_default().to_string_lossy();
        let process = std::process::id();
        let first = naming("process_name", &program).number("pid", process.into());
        let file = TraceFile::create(path.as_ref(), &first.to_string())
            .inspect_err(|error| report(format_args!("cannot write {}: {error}", path.display())))
            .ok()?;
        Some(Self {
            file: Mutex::new(Some(file)),
            began: Instant::now(),
            process,
            rows: AtomicU64::new(0),
            queues: AtomicU64::new(0),
            commands: AtomicU64::new(0),
        })
    }

    fn now(&self) -> u64 {
        self.began.elapsed().as_nanos() as u64
    }

    fn write(&self, entry: Object) {
        // A forked child would write over its parent's entries.
        if std::process::id() != self.process {
            return;
        }
        let entry = entry.number("pid", self.process.into()).to_string();
        let mut file = lock(&self.file);
        if let Some(Err(error)) = file.as_mut().map(|file| file.append(&entry)) {
            *file = None;
            drop(file);
            report(format_args!("the trace ends early: {error}"));
        }
    }

    /// The format calls every row a thread.
    fn new_row(&self, name: &str) -> u64 {
        let row = self.rows.fetch_add(1, Relaxed) + 1;
        self.write(naming("thread_name", name).number("tid", row));
        row
    }

    fn thread_row(&self) -> u64 {
        thread_local!(static ROW: Cell<Option<u64>> = const { Cell::new(None) });
        ROW.get().unwrap_or_else(|| {
            let row = self.new_row(std::thread::current().name().unwrap_or("thread"));
            ROW.set(Some(row));
            row
        })
    }
}

fn naming(what: &str, name: &str) -> Object {
    let details = Object::new().text("name", name);
    Object::new().text("name", what).text("ph", "M").object("args", &details)
}

/// Whoever set the variable may have no logger, and no way to add one.
fn report(problem: std::fmt::Arguments<'_>) {
    // With standard error closed there is no one to tell.
    let _ = writeln!(io::stderr(), "cl-info: {VARIABLE}: {problem}");
}
