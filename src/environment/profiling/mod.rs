//! Timing commands on the device.

mod report;
mod tuning;

pub use report::{LabelTotal, Report, Timing};
pub use tuning::Tuned;

use crate::kernel::Args;
use crate::spec::{QueueFlags, Status};
use crate::sync::lock;
use crate::{Error, Event, Grid, Kernel, Queue, Result};
use std::sync::Mutex;

/// Some mobile drivers stall or run out of memory when thousands of launches wait unsent.
const RUNS_PER_FLUSH: u32 = 64;

/// An in-order queue that times labelled commands.
///
/// An environment has one even where the device [cannot time commands](Self::can_time).
///
/// ```
/// # use cl_info::environment::*;
/// # let env = Environment::builder().cache(CacheSettings::in_memory()).build()?;
/// let source = "kernel void add(global int* x) { x[get_global_id(0)] += 1; }";
/// let add = env.program(source, "")?.kernel("add")?;
/// let x = env.buffer(&[0; 64])?;
/// let timer = env.profiling_queue();
/// // SAFETY: each work-item touches one element of `x`.
/// unsafe { timer.repeat("add", 10, &add, x.len(), (&x,)) }?;
/// let report = timer.report()?;
/// println!("{report}");
/// assert_eq!(report.by_label()[0].runs, 10);
/// # Ok::<(), cl_info::Error>(())
/// ```
#[derive(Debug)]
pub struct ProfilingQueue {
    queue: Queue,
    /// Why the queue has no profiling, if it has none.
    refusal: Option<Error>,
    dispatches: Mutex<Vec<Dispatch>>,
}

#[derive(Debug)]
struct Dispatch {
    label: String,
    runs: u32,
    first: Event,
    last: Event,
}

impl ProfilingQueue {
    /// Times commands on `queue`, which is in order and has profiling on.
    pub fn new(queue: Queue) -> Result<Self> {
        let flags = queue.properties()?;
        let out_of_order = flags.contains(QueueFlags::OUT_OF_ORDER_EXEC_MODE_ENABLE);
        if out_of_order || !flags.contains(QueueFlags::PROFILING_ENABLE) {
            return Err(Error::invalid(
                "a profiling queue must be in order, and have profiling on",
            ));
        }
        Ok(Self::with_refusal(queue, None))
    }

    pub(super) fn with_refusal(queue: Queue, refusal: Option<Error>) -> Self {
        Self { queue, refusal, dispatches: Mutex::default() }
    }

    /// Whether the device gives time stamps. If not, [`launch`](Self::launch),
    /// [`repeat`](Self::repeat), [`record`](Self::record) and [`report`](Self::report) run nothing
    /// and say why, and [`tune`](Self::tune) goes by the host's clock.
    ///
    /// On a device without profiling, such as PoCL-Remote's, timing a command or asking for a report
    /// gives `Unsupported`. The rest of the environment works, tuning included.
    pub fn can_time(&self) -> bool {
        self.refusal.is_none()
    }

    fn need_time_stamps(&self) -> Result<()> {
        let refused = |why: &Error| Err(why.clone().context("the device cannot time commands"));
        self.refusal.as_ref().map_or(Ok(()), refused)
    }

    /// The queue itself, for the transfers that go with timed launches.
    pub fn queue(&self) -> &Queue {
        &self.queue
    }

    /// Goes on with the queue of `other`, and keeps the commands not yet reported.
    pub(super) fn replace_queue(&mut self, other: Self) {
        (self.queue, self.refusal) = (other.queue, other.refusal);
    }

    /// Launches `kernel`, and keeps its time under `label`.
    ///
    /// # Safety
    /// As for [`Kernel::launch`].
    pub unsafe fn launch<Form>(
        &self,
        label: &str,
        kernel: &Kernel,
        grid: impl Into<Grid>,
        args: impl Args<Form>,
    ) -> Result<()> {
        // SAFETY: passed on from the caller.
        unsafe { self.repeat(label, 1, kernel, grid, args) }
    }

    /// Launches `kernel` `runs` times, and keeps the time from the first start to the last end.
    /// Only those two launches make events, so short kernels are not slowed by the timing.
    ///
    /// # Safety
    /// As for [`Kernel::launch`], each time.
    pub unsafe fn repeat<Form>(
        &self,
        label: &str,
        runs: u32,
        kernel: &Kernel,
        grid: impl Into<Grid>,
        args: impl Args<Form>,
    ) -> Result<()> {
        let grid = grid.into();
        // SAFETY: passed on from the caller.
        let timed = || unsafe { kernel.launch_with_event(&self.queue, grid, &args) };
        // SAFETY: passed on from the caller.
        self.dispatch(label, runs, &timed, &|| unsafe { kernel.launch(&self.queue, grid, &args) })
    }

    fn dispatch(
        &self,
        label: &str,
        runs: u32,
        timed: &dyn Fn() -> Result<Event>,
        untimed: &dyn Fn() -> Result<()>,
    ) -> Result<()> {
        self.need_time_stamps()?;
        if runs == 0 {
            return Err(Error::invalid(format!("{label:?} must run at least once")));
        }
        let first = timed()?;
        for run in 2..runs {
            untimed()?;
            if run % RUNS_PER_FLUSH == 0 {
                self.queue.flush()?;
            }
        }
        let last = if runs == 1 { first.clone() } else { timed()? };
        lock(&self.dispatches).push(Dispatch { label: label.to_owned(), runs, first, last });
        Ok(())
    }

    /// Keeps the time of another command on [`queue`](Self::queue), such as a copy, under `label`.
    pub fn record(&self, label: &str, event: &Event) -> Result<()> {
        if event.command_queue()?.as_ref() != Some(&self.queue) {
            return Err(Error::invalid(format!(
                "the event for {label:?} is not of the profiling queue"
            )));
        }
        self.dispatch(label, 1, &|| Ok(event.clone()), &|| Ok(()))
    }

    /// Waits for the commands kept since the last report, and takes their times.
    ///
    /// # Errors
    /// If a command failed, the error has its label. The others are kept for the next report.
    pub fn report(&self) -> Result<Report> {
        self.need_time_stamps()?;
        let mut dispatches = std::mem::take(&mut *lock(&self.dispatches));
        let mut timings = Vec::new();
        for (index, dispatch) in dispatches.iter().enumerate() {
            match dispatch.timing() {
                Ok(timing) => timings.push(timing),
                Err(error) => {
                    let failed = dispatches.remove(index);
                    lock(&self.dispatches).splice(..0, dispatches);
                    return Err(error.context(failed.label));
                }
            }
        }
        Ok(timings.into_iter().collect())
    }
}

impl Dispatch {
    fn timing(&self) -> Result<Timing> {
        self.first.wait().and_then(|()| self.last.wait())?;
        let stamp = |answer: Result<u64>| match answer {
            Err(error) if error.status() == Some(Status::PROFILING_INFO_NOT_AVAILABLE) => Ok(0),
            other => other,
        };
        let (start, end) = (stamp(self.first.command_start())?, stamp(self.last.command_end())?);
        Ok(Timing::new(&self.label, start, end, self.runs))
    }
}
