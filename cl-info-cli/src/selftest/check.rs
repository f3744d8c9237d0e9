//! The checks: the reproducers, and brief runs of the model.

use cl_selftest::model::{self, Stage};
use cl_selftest::reproducers::{Outcome, Process, REPRODUCERS, Reproducer, Stop, Variables};

/// How many calls a run of the model makes, at least.
const OPERATIONS: usize = 2000;

pub struct ModelRun {
    name: &'static str,
    threads: usize,
    is_on_sub_devices: bool,
}

const MODEL_RUNS: &[ModelRun] = &[
    ModelRun { name: "model", threads: 1, is_on_sub_devices: false },
    ModelRun { name: "model-on-threads", threads: 4, is_on_sub_devices: false },
    ModelRun { name: "model-on-sub-devices", threads: 1, is_on_sub_devices: true },
];

#[derive(Clone, Copy)]
pub enum Check {
    Reproducer(&'static Reproducer),
    Model(&'static ModelRun),
}

impl Check {
    pub fn all() -> impl Iterator<Item = Self> {
        REPRODUCERS.iter().map(Self::Reproducer).chain(MODEL_RUNS.iter().map(Self::Model))
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|check| check.name() == name)
    }

    /// A reproducer has its workaround's name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Reproducer(reproducer) => reproducer.quirk,
            Self::Model(run) => run.name,
        }
    }

    pub fn reproducer(self) -> Option<&'static Reproducer> {
        match self {
            Self::Reproducer(reproducer) => Some(reproducer),
            Self::Model(_) => None,
        }
    }

    /// The variables of each process that it needs, in turn.
    pub fn processes(self) -> &'static [Variables] {
        self.reproducer().map_or(&[&[]], |reproducer| reproducer.processes)
    }

    /// Runs one of those in this process. It calls `progress` once it has a context, and after each step.
    pub fn run(self, process: Process, progress: fn()) -> Outcome {
        match self {
            Self::Reproducer(reproducer) => reproducer.run(process, progress),
            Self::Model(run) => {
                let device = cl_info::test_device().map_err(Stop::Failed)?;
                let devices = match run.is_on_sub_devices {
                    true => cl_selftest::halves(&device)?,
                    false => vec![device],
                };
                let mut stage = Stage::new(run.threads, devices, "failures")?;
                stage.watch = Box::new(move |_| {
                    progress();
                    Box::new(())
                });
                stage.run(model::operations_or(OPERATIONS));
                Ok(())
            }
        }
    }
}
