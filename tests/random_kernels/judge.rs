//! A worker's job: it builds one program of kernels, launches them, and holds them to the model.

use crate::case::{Case, Trial};
use crate::launch::Argument;
use crate::model::Outcome;
use crate::print::preamble;
use crate::rig::{Observed, Rig};
use crate::watchdog::Watchdog;
use crate::workers::{Stage, announce, count};
use cl_info::kernel::Arg;
use cl_info::{CheckedKernel, Error, ErrorKind, Grid, Kernel};
use std::ops::Range;

/// Generated code gives compilers much to warn of.
const OPTIONS: &str = "-w";

pub fn judge(rig: &Rig, seeds: Range<u64>) {
    let cases = Vec::from_iter(seeds.map(Case::new));
    let source = cases.iter().fold(preamble(), |text, case| text + &case.source);
    let build = Watchdog::new("a build".into());
    announce(None, None, Stage::Original);
    let originals = rig.env.program(&source, OPTIONS).unwrap();
    announce(None, None, Stage::Checked);
    let program = rig.env.checked_program(&source, OPTIONS).unwrap();
    drop(build);
    let mut lines_before = preamble().lines().count();
    for case in &cases {
        let _watchdog = Watchdog::new(format!("seed {}", case.seed));
        let (judge, name) = (Judge { rig, case, lines_before }, &case.unit.kernel.name);
        lines_before += case.source.lines().count();
        announce(Some(case.seed), None, Stage::Original);
        let original = match originals.kernel(name) {
            Ok(kernel) => judge.original(&kernel),
            Err(error) => Err((0, error.to_string())),
        };
        announce(Some(case.seed), None, Stage::Checked);
        let checked = match program.kernel(name) {
            Ok(_) if case.diverges() => Err((0, "its barrier is accepted".into())),
            Ok(kernel) => judge.checked(&kernel).map(|()| "kernels passed"),
            Err(error) if case.unit.may_diverge && blames_a_barrier(&error) => {
                Ok("kernels refused for a barrier")
            }
            Err(error) => Err((0, judge.renumber(&error.to_string()).1)),
        };
        match (original, checked) {
            (Ok(()), Ok(verdict)) => count(verdict),
            (Ok(()), Err((trial, what))) => judge.report(Stage::Checked, trial, &what),
            (Err((trial, what)), checked) => {
                let checked = checked.map_or_else(|(_, what)| what, |_| "it is right".into());
                judge.report(Stage::Original, trial, &format!("{what}. With checks, {checked}"));
            }
        }
    }
}

fn blames_a_barrier(error: &Error) -> bool {
    error.kind() == ErrorKind::Unsupported && error.to_string().contains("barrier")
}

struct Judge<'a> {
    rig: &'a Rig,
    case: &'a Case,
    /// The lines of the program ahead of this kernel's.
    lines_before: usize,
}

/// The number of the launch that went wrong, and how.
type Verdict = Result<(), (usize, String)>;

impl Judge<'_> {
    fn report(&self, stage: Stage, trial: usize, what: &str) {
        // Oclgrind's optimiser now and then calls an intrinsic that its simulator lacks.
        let is_the_drivers = self.rig.is_oclgrind() && what.contains("cannot create it");
        let stage = if is_the_drivers { Stage::Original } else { stage };
        count(stage.failures());
        println!("{}", stage.report(self.case, Some(trial), what));
    }

    fn each_trial(&self, stage: Stage, judge: impl Fn(&Trial) -> Result<(), String>) -> Verdict {
        self.case.trials.iter().enumerate().try_for_each(|(index, trial)| {
            let is_far = trial.launch.offset.iter().flatten().any(|it| *it > i32::MAX as usize);
            if is_far && self.rig.refuses_far_offsets() {
                count("launches left out for their offset");
                return Ok(());
            }
            announce(Some(self.case.seed), Some(index), stage);
            judge(trial).map_err(|what| (index, what))
        })
    }

    /// Runs the clean launches unchecked. A difference is the driver's fault, or the model's.
    fn original(&self, kernel: &Kernel) -> Verdict {
        let enqueue = |grid: Grid, arguments: &[&dyn Arg]| {
            // SAFETY: the model has found that the launch is clean, but for an overrun of one
            // element, which lands in a guard zone or is stopped by Oclgrind.
            unsafe { kernel.launch(self.rig.env.queue(), grid, arguments) }
        };
        let run = |launch: &_| self.rig.run(&self.case.unit, launch, enqueue).unwrap();
        self.each_trial(Stage::Original, |trial| {
            if !trial.is_clean() {
                return Ok(());
            }
            self.compare(trial, &run(&trial.launch))?;
            count("launches of originals");
            // Now and then, show that an access outside a buffer would be noticed.
            let written = trial.outcomes[0].extents[0];
            if self.case.seed.is_multiple_of(8) && trial.outcomes.len() == 1 && written > 4 {
                let mut launch = trial.launch.clone();
                launch.shorten(0, written - 4);
                if run(&launch).trespasses.is_empty() {
                    return Err("an overrun of the output is not noticed".into());
                }
                count("overruns by originals noticed");
            }
            Ok(())
        })
    }

    fn checked(&self, kernel: &CheckedKernel) -> Verdict {
        let queue = self.rig.env.queue();
        let with_every_check = kernel.with_every_check().map_err(|error| (0, error.to_string()))?;
        self.each_trial(Stage::Checked, |trial| {
            let mut is_proven = false;
            let mut run = |chosen: &CheckedKernel| {
                let enqueue = |grid: Grid, arguments: &[&dyn Arg]| {
                    is_proven |= chosen.is_proven(queue, grid, arguments)?;
                    chosen.launch(queue, grid, arguments)
                };
                let seen = self.rig.run(&self.case.unit, &trial.launch, enqueue);
                let seen = seen.map_err(|error| error.to_string())?;
                let build = if is_proven { "proven" } else { "not proven" };
                self.compare(trial, &seen).map_err(|what| format!("{what} ({build})"))?;
                Ok::<_, String>((seen.result.is_err(), std::mem::take(&mut is_proven)))
            };
            let (has_faulted, is_proven) = run(kernel)?;
            // Where the model is certain, both builds have agreed with it, and so with each other.
            let is_repeatable = matches!(&trial.outcomes[..], [only] if !only.is_unspecified);
            if is_proven && run(&with_every_check)?.0 != has_faulted && is_repeatable {
                return Err("only one of the two builds faults".into());
            }
            let facts = [
                ("launches", true),
                ("launches proven", is_proven),
                ("launches clean", trial.is_clean()),
                ("launches clean and proven", trial.is_clean() && is_proven),
                ("launches with a sure fault", trial.surely_faults()),
                ("launches left open", !trial.outcomes.iter().all(Outcome::is_certain)),
            ];
            facts.iter().filter(|(_, holds)| *holds).for_each(|(name, _)| count(name));
            Ok(())
        })
    }

    fn compare(&self, trial: &Trial, seen: &Observed) -> Result<(), String> {
        // LLVM folds an offset in bytes into the subscript of a 2D array's first row, and Oclgrind
        // remarks on that. An access outside the whole array gets a report of its own.
        let reports = seen.trespasses.split("\n\n").map(str::trim).filter(|it| !it.is_empty());
        let (remarks, faults): (Vec<_>, Vec<_>) =
            reports.partition(|it| it.contains("exceeds static array size"));
        if let Some(first) = faults.first() {
            return Err(format!("memory is misused: {first}"));
        } else if !remarks.is_empty() {
            count("launches with Oclgrind's remark on a subscript");
        }
        if let Err(error) = &seen.result {
            // The context may be lost, so the next kernels get a new process.
            assert_eq!(error.kind(), ErrorKind::KernelFault, "{error}");
        }
        let verdicts = trial.outcomes.iter().map(|outcome| self.agrees(trial, outcome, seen));
        verdicts.reduce(|first, other| other.or(first)).unwrap()
    }

    fn agrees(&self, trial: &Trial, outcome: &Outcome, seen: &Observed) -> Result<(), String> {
        let lines = &outcome.fault_lines;
        match &seen.result {
            _ if !outcome.is_certain() => Ok(()),
            Ok(contents) if lines.is_empty() => self.has_the_bytes(trial, outcome, contents),
            Ok(_) => Err(format!("the fault on one of the lines {lines:?} is missed")),
            Err(error) => match self.renumber(&error.to_string()) {
                (_, text) if lines.is_empty() => Err(format!("a fault is invented: {text}")),
                (Some(line), _) if lines.contains(&line) || outcome.reads_contested => Ok(()),
                (_, text) => {
                    Err(format!("the fault is on one of the lines {lines:?}, not: {text}"))
                }
            },
        }
    }

    /// The line that a message names, and the message, with the line counted within this kernel.
    fn renumber(&self, message: &str) -> (Option<usize>, String) {
        let named = message.split(':').find_map(|it| it.parse::<usize>().ok());
        match named.and_then(|named| Some((named, named.checked_sub(self.lines_before)?))) {
            Some((named, line)) => {
                (Some(line), message.replacen(&format!(":{named}:"), &format!(":{line}:"), 1))
            }
            None => (None, message.into()),
        }
    }

    fn has_the_bytes(
        &self,
        trial: &Trial,
        outcome: &Outcome,
        contents: &[Vec<u8>],
    ) -> Result<(), String> {
        for (index, argument) in trial.launch.arguments.iter().enumerate() {
            let (Argument::Buffer(before) | Argument::Image { bytes: before, .. }) = argument
            else {
                continue;
            };
            let name = &self.case.unit.kernel.parameters[index].name;
            let (expected, after) = (&outcome.contents[index], &contents[index]);
            if expected.is_empty() && after != before {
                return Err(format!("{name} has been written"));
            }
            for (at, (expected, got)) in expected.iter().zip(after).enumerate() {
                if let Some(expected) = expected.filter(|it| it != got) {
                    return Err(format!("byte {at} of {name} is {got}, not {expected}"));
                }
            }
        }
        Ok(())
    }
}
