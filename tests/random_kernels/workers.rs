//! Shares the seeds among worker processes, so that a crash costs only the kernel that caused it.
//!
//! A worker is this test again. It prints what it is about to do, what it counts and what it finds.

use crate::case::Case;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::process::Command;
use std::sync::Mutex;

/// The kernels in one program, and so in one worker.
const BATCH: u64 = 50;

const SEEDS: &str = "RANDOM_KERNELS_WORKER";
const ANNOUNCEMENT: &str = "at: ";
const COUNT: &str = "count: ";

pub type Tally = BTreeMap<String, u64>;

#[derive(Clone, Copy, Debug)]
pub enum Stage {
    Original,
    Checked,
}

impl Stage {
    /// The name under which its failures are counted.
    pub fn failures(self) -> &'static str {
        match self {
            Self::Original => "kernels that the driver gets wrong",
            Self::Checked => "kernels failed",
        }
    }

    pub fn report(self, case: &Case, trial: Option<usize>, what: &str) -> String {
        format!("== {self:?} kernel of seed {}: {what}\n{}", case.seed, case.describe(trial))
    }
}

/// The seeds that this process is to judge, if it is a worker.
pub fn own_seeds() -> Option<Range<u64>> {
    let seeds = std::env::var(SEEDS).ok()?;
    let (start, end) = seeds.split_once("..").unwrap();
    Some(start.parse().unwrap()..end.parse().unwrap())
}

pub fn announce(seed: Option<u64>, trial: Option<usize>, stage: Stage) {
    let [seed, trial] =
        [seed, trial.map(|it| it as u64)].map(|it| it.map_or("-".into(), |it| it.to_string()));
    println!("\n{ANNOUNCEMENT}{seed} {trial} {stage:?}");
}

pub fn count(name: &str) {
    println!("{COUNT}{name}");
}

/// Has `jobs` workers at a time run the calling test.
pub fn supervise(seeds: Range<u64>, jobs: u64) -> Tally {
    let size = BATCH.min(seeds.clone().count().div_ceil(jobs as usize) as u64);
    let starts = seeds.clone().step_by(size as usize);
    let batches = Mutex::new(starts.map(|start| start..seeds.end.min(start + size)));
    let next = || batches.lock().unwrap().next();
    let supervisor =
        Supervisor { test: std::thread::current().name().unwrap().into(), tally: Mutex::default() };
    std::thread::scope(|scope| {
        for _ in 0..jobs {
            scope.spawn(|| std::iter::from_fn(next).for_each(|batch| supervisor.run(batch)));
        }
    });
    supervisor.tally.into_inner().unwrap()
}

struct Supervisor {
    test: String,
    tally: Mutex<Tally>,
}

impl Supervisor {
    fn count(&self, name: &str) {
        *self.tally.lock().unwrap().entry(name.into()).or_default() += 1;
    }

    fn worker(&self, seeds: &Range<u64>, scratch: &Path) -> Command {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args([&self.test, "--exact", "--nocapture"]).env(SEEDS, format!("{seeds:?}"));
        command.env("OCLGRIND_LOG", scratch.join("log")).env("OCLGRIND_MAX_ERRORS", "1000000");
        // No kernel is used again, so none belongs in the user's caches.
        command.env("POCL_CACHE_DIR", scratch).env("MESA_SHADER_CACHE_DISABLE", "true");
        command.env("CUDA_CACHE_DISABLE", "1");
        // PoCL would compile a kernel again for each size of work-group.
        let specialises = "POCL_WORK_GROUP_SPECIALIZATION";
        command.env(specialises, std::env::var_os(specialises).unwrap_or("0".into()));
        command
    }

    fn run(&self, seeds: Range<u64>) {
        if seeds.is_empty() {
            return;
        }
        let scratch = tempfile::tempdir().unwrap();
        let output = self.worker(&seeds, scratch.path()).output().unwrap();
        let (text, errors) =
            (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
        let (mut last, mut reports, mut is_in_report) = (None, String::new(), false);
        for line in text.lines() {
            is_in_report =
                line.starts_with("== ") || (is_in_report && !line.starts_with(ANNOUNCEMENT));
            if let Some(name) = line.strip_prefix(COUNT) {
                self.count(name);
            } else if let Some(announcement) = line.strip_prefix(ANNOUNCEMENT) {
                last = Some(announcement);
            } else if is_in_report {
                reports.extend([line, "\n"]);
            }
        }
        print!("{reports}");
        if !output.status.success() {
            let what = format!("the worker ends with {}\n{}", output.status, errors.trim());
            self.resume(seeds, last.unwrap_or_else(|| panic!("{what}")), &what);
        }
    }

    /// Blames a worker's end on what it last announced, and sees to the rest of its seeds.
    fn resume(&self, seeds: Range<u64>, announcement: &str, what: &str) {
        let words = Vec::from_iter(announcement.split(' '));
        let stage = if words[2] == "Original" { Stage::Original } else { Stage::Checked };
        let middle = seeds.start.midpoint(seeds.end);
        let seed = match words[0].parse() {
            Ok(seed) => seed,
            Err(_) if middle == seeds.start => seeds.start,
            // Any of the kernels may have broken the build.
            Err(_) => {
                self.run(seeds.start..middle);
                return self.run(middle..seeds.end);
            }
        };
        self.count(stage.failures());
        println!("{}", stage.report(&Case::new(seed), words[1].parse().ok(), what));
        self.run(seed + 1..seeds.end);
    }
}
