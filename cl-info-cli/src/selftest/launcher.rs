//! Starts children on the device under test, with some workarounds switched.

use super::attempt::{self, Attempt, Ending, Limits};
use super::check::Check;
use super::child::{DESCRIBE, FLAG};
use crate::drivers::Variables;
use crate::output::Failure;
use std::io;
use std::process::Command;
use std::sync::{PoisonError, RwLock};
use std::time::Duration;

pub const VARIABLE: &str = "CL_INFO_QUIRKS";

/// A row of the library's table, for the device under test.
pub struct Workaround {
    pub name: String,
    pub drivers: Vec<String>,
    pub fault: String,
    pub remedy: String,
    pub is_on: bool,
    /// Whether it would be on without `CL_INFO_QUIRKS`.
    pub is_default: bool,
}

pub struct Launcher {
    /// The device's selector, where the drivers are those that `variables` leave.
    place: String,
    variables: Variables,
    limit: Duration,
    /// The user's own `CL_INFO_QUIRKS`.
    pub given: String,
    /// Each running check holds it for reading.
    device: RwLock<()>,
}

fn cannot_start(error: io::Error) -> Failure {
    Failure::Failed(format!("cannot run a check in a process of its own: {error}"))
}

impl Launcher {
    pub fn new(place: String, variables: Variables, limit: Duration) -> Self {
        let given = std::env::var(VARIABLE).unwrap_or_default();
        Self { place, variables, limit, given, device: RwLock::new(()) }
    }

    /// The value of `CL_INFO_QUIRKS` that has these items after the user's own, less those they undo.
    pub fn quirks_with(&self, switches: &[String]) -> String {
        let given = self.given.replace(char::is_whitespace, "");
        let is_undone = |item: &str| switches.iter().any(|it| it.get(1..) == item.get(1..));
        let kept = given.split(',').filter(|item| !item.is_empty() && !is_undone(item));
        Vec::from_iter(kept.chain(switches.iter().map(String::as_str))).join(",")
    }

    fn command(&self, quirks: &str) -> io::Result<Command> {
        let mut command = Command::new(std::env::current_exe()?);
        command.arg(FLAG).envs(self.variables.iter().cloned());
        command.env("CL_INFO_DEVICE", &self.place).env(VARIABLE, quirks);
        Ok(command)
    }

    fn describe(&self, quirks: &str) -> Result<Vec<Workaround>, Failure> {
        let mut command = self.command(quirks).map_err(cannot_start)?;
        command.arg(DESCRIBE);
        let limits = Limits { start: self.limit, step: self.limit };
        let Attempt { ending, detail, workarounds, .. } =
            attempt::watch(command, limits).map_err(cannot_start)?;
        let rows = workarounds.into_iter().filter_map(|row| {
            let (name, drivers, fault, remedy, is_on) = serde_json::from_value(row).ok()?;
            Some(Workaround { name, drivers, fault, remedy, is_on, is_default: is_on })
        });
        // A crash at the exit, after the last row, is for the checks to report.
        let rows = Vec::from_iter(rows);
        if !rows.is_empty() {
            return Ok(rows);
        }
        let why = match ending {
            Ending::Skipped => detail,
            _ => format!("making a context {}: {detail}", ending.word()),
        };
        Err(Failure::Failed(format!("the device cannot be tested: {why}")))
    }

    /// Every workaround. It fails if no check can run on the device.
    pub fn workarounds(&self) -> Result<Vec<Workaround>, Failure> {
        let mut rows = self.describe(&self.given)?;
        if !self.given.is_empty() {
            for (row, plain) in rows.iter_mut().zip(self.describe("")?) {
                row.is_default = plain.is_on;
            }
        }
        Ok(rows)
    }

    /// Runs `check` with these items added to `CL_INFO_QUIRKS`. `patience` shortens the time limit.
    pub fn run(
        &self,
        check: Check,
        switches: &[String],
        patience: Option<Duration>,
    ) -> Result<Attempt, Failure> {
        let limits =
            Limits { start: self.limit, step: self.limit.min(patience.unwrap_or(self.limit)) };
        let run = || self.run_processes(check, switches, limits).map_err(cannot_start);
        let shared = self.device.read().unwrap_or_else(PoisonError::into_inner);
        let attempt = run()?;
        drop(shared);
        if attempt.has_started || attempt.ending != Ending::Failed {
            return Ok(attempt);
        }
        // Some GPUs are set to serve one process at a time.
        let _alone = self.device.write().unwrap_or_else(PoisonError::into_inner);
        run()
    }

    fn run_processes(
        &self,
        check: Check,
        switches: &[String],
        limits: Limits,
    ) -> io::Result<Attempt> {
        let folder = tempfile::Builder::new().prefix("cl-info-selftest-").tempdir()?;
        let mut whole = Attempt::new(Ending::Passed, "");
        for (index, variables) in check.processes().iter().enumerate() {
            let mut command = self.command(&self.quirks_with(switches))?;
            command.args([check.name(), &index.to_string()]).arg(folder.path());
            command.envs(variables.iter().copied());
            let latest = attempt::watch(command, limits)?;
            whole = Attempt { time: whole.time + latest.time, ..latest };
            if whole.ending != Ending::Passed {
                break;
            }
        }
        Ok(whole)
    }
}
