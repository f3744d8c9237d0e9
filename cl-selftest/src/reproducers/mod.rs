//! A short program for each fault in the library's table that can be provoked.
//!
//! Each makes only valid calls, through the library. So it passes on a sound driver, and on a faulty
//! one it fails just when the workaround is off. `scripts/check-selftest` holds them to both.

mod aliases;
mod buffers;
mod caches;
mod endings;
mod images;
mod order;
mod programs;
mod rig;
mod sub_devices;
mod svm;
mod table;

pub use rig::{Outcome, Process, Stop};
pub use table::{REPRODUCERS, WITHOUT_REPRODUCER};

use rig::Rig;

/// What it means when a reproducer passes without its workaround.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reach {
    /// The driver does not have the fault.
    Whole,
    /// It lacks the one sign of the fault that is tried, and may have others.
    Part,
    /// Nothing, since the fault shows only by chance.
    Race,
}

/// Environment variables, with their values.
pub type Variables = &'static [(&'static str, &'static str)];

/// A program that meets one fault.
pub struct Reproducer {
    /// The workaround's name in `CL_INFO_QUIRKS`.
    pub quirk: &'static str,
    /// How much of the fault it is sure to meet.
    pub reach: Reach,
    /// It is run in one process for each of these, in turn.
    pub processes: &'static [Variables],
    /// Another workaround that keeps it from the fault.
    pub hidden_by: Option<&'static str>,
    /// It asks more than OpenCL promises, and so is only for a driver that gets the workaround.
    pub is_only_for_its_drivers: bool,
    work: fn(&Rig) -> Outcome,
}

impl Reproducer {
    /// Whether it can run beside other work: it needs no variable, and changes nothing in its process.
    pub fn can_share_a_process(&self) -> bool {
        matches!(self.processes, [[]]) && !self.is_only_for_its_drivers
    }

    /// Runs one of its processes, on the first device that `CL_INFO_DEVICE` picks. Unless it can be
    /// shared, this process must not have used OpenCL, and its end is part of the check.
    /// `started` is called once there is a context.
    pub fn run(&self, process: Process, started: impl FnOnce()) -> Outcome {
        endings::add_exit_handler();
        let rig = Rig::new(process).map_err(Stop::Failed)?;
        started();
        (self.work)(&rig)
    }
}
