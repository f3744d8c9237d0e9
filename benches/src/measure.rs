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

/// Prints each contender's median over `rounds`, after one to warm up, and the median of its ratios
/// to the first contender in the same round.
pub fn compare(title: &str, rounds: usize, contenders: &mut [Contender<'_>]) {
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
    println!("\n{title}");
    for ((name, _), own) in contenders.iter().zip(&samples) {
        let seconds = median(own.iter().map(|sample| sample.seconds).collect());
        let ratio = median(
            own.iter().zip(&samples[0]).map(|(own, first)| own.seconds / first.seconds).collect(),
        );
        let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
        let (scale, unit) =
            units.into_iter().find(|unit| seconds >= unit.0).unwrap_or((1e-9, "ns"));
        let counts: Option<Vec<f64>> = own.iter().map(|sample| sample.allocations).collect();
        let allocations =
            counts.map(|counts| format!("{:>6.1} allocations", median(counts))).unwrap_or_default();
        println!("  {name:34}{:>8.2} {unit:2}{ratio:>9.3}×{allocations}", seconds / scale);
    }
}
