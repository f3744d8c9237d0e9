//! Timing contenders in turn, so that a change in the machine's load falls on all alike.

use crate::allocations::allocations_in;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::hint::black_box;
use std::time::Instant;

/// One batch: seconds and Rust allocations, each for one operation.
pub struct Sample {
    pub seconds: f64,
    pub allocations: Option<f64>,
}

impl Sample {
    /// For work in another process, whose allocations cannot be counted.
    pub fn of(seconds: f64) -> Self {
        Self { seconds, allocations: None }
    }
}

pub type Timer<'a> = Box<dyn FnMut() -> Sample + 'a>;
pub type Contender<'a> = (&'a str, &'a mut dyn FnMut() -> Sample);

/// Times `count` operations, each given its number.
pub fn batch<T>(count: usize, mut operation: impl FnMut(usize) -> T) -> Sample {
    let start = Instant::now();
    let allocations =
        allocations_in(|| (0..count).for_each(|index| drop(black_box(operation(index)))));
    let seconds = start.elapsed().as_secs_f64() / count as f64;
    Sample { seconds, allocations: Some(allocations as f64 / count as f64) }
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Each contender's samples over `rounds`, after one to warm up.
fn samples(rounds: usize, contenders: &mut [Contender<'_>]) -> Vec<Vec<Sample>> {
    let mut samples: Vec<Vec<Sample>> = contenders.iter().map(|_| Vec::new()).collect();
    for round in 0..=rounds {
        // A new order each round, since each contender leaves the driver warm or busy for the next.
        let mut order: Vec<usize> = (0..contenders.len()).collect();
        order.sort_by_key(|index| {
            BuildHasherDefault::<DefaultHasher>::default().hash_one((round, index.to_owned()))
        });
        for index in order {
            let sample = contenders[index].1();
            samples[index].extend((round > 0).then_some(sample));
        }
    }
    samples
}

fn time(samples: &[Sample]) -> String {
    let seconds = median(samples.iter().map(|sample| sample.seconds).collect());
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
    let (scale, unit) = units.into_iter().find(|unit| seconds >= unit.0).unwrap_or((1e-9, "ns"));
    format!("{:>8.2} {unit:2}", seconds / scale)
}

/// The median of the ratios within each round.
fn ratio(own: &[Sample], first: &[Sample]) -> f64 {
    median(own.iter().zip(first).map(|(own, first)| own.seconds / first.seconds).collect())
}

/// Prints one line: the first contender's time, and the others' ratios to it.
pub fn row(title: &str, rounds: usize, mut timers: Vec<(&str, Timer<'_>)>) {
    let mut contenders = Vec::from_iter(
        timers.iter_mut().map(|(name, timer)| -> Contender<'_> { (name, &mut **timer) }),
    );
    let samples = samples(rounds, &mut contenders);
    print!("  {title:14}{}{}", contenders[0].0, time(&samples[0]));
    for ((name, _), own) in contenders.iter().zip(&samples).skip(1) {
        print!("  {name} {:.3}×", ratio(own, &samples[0]));
    }
    println!();
}

/// Prints a line for each contender: its time, its ratio to the first, and its allocations.
pub fn compare(title: &str, rounds: usize, contenders: &mut [Contender<'_>]) {
    let samples = samples(rounds, contenders);
    println!("\n{title}");
    for ((name, _), own) in contenders.iter().zip(&samples) {
        let counts: Option<Vec<f64>> = own.iter().map(|sample| sample.allocations).collect();
        let allocations =
            counts.map(|counts| format!("{:>6.1} allocations", median(counts))).unwrap_or_default();
        println!("  {name:34}{}{:>9.3}×{allocations}", time(own), ratio(own, &samples[0]));
    }
}

/// Runs this program again, and takes the seconds that it prints.
pub fn child(arguments: &[&str]) -> Sample {
    let mut command = std::process::Command::new(std::env::current_exe().unwrap());
    // CUDA's loader has cut this process's list, and the child would lose drivers.
    let whole = cl_info::profile::Loader::open().ok().and_then(|loader| loader.icd_filenames);
    command.envs(whole.map(|list| ("OCL_ICD_FILENAMES", list)));
    let output = command.args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Sample::of(String::from_utf8_lossy(&output.stdout).trim().parse().unwrap())
}
