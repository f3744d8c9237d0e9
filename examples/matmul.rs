//! A matrix product, tuned once and then profiled: `matmul [SIZE [TRACE.json]]`.

use cl_info::Environment;
use cl_info::{Buffer, Grid};
use std::error::Error;

cl_info::kernels!(mod product = "examples/matmul.cl");

/// CPU drivers compile anew for each work-group size.
const MOST_CANDIDATES_ON_A_CPU: usize = 4;

fn main() -> Result<(), Box<dyn Error>> {
    let env = Environment::new()?;
    let is_gpu = env.choices().vendor().value.is_some();
    let mut arguments = std::env::args_os().skip(1);
    let n = match arguments.next().map(|size| size.to_string_lossy().parse()) {
        None if is_gpu => 512,
        None => 24,
        Some(Ok(n @ 1..=8192)) => n,
        Some(_) => return Err("usage: matmul [SIZE [TRACE.json]], with a size of 1 to 8192".into()),
    };

    // Small whole numbers, so that every sum is exact in any order.
    let matrix = |period| Vec::from_iter((0..n * n).map(|i: usize| (i % period) as f32 - 3.0));
    let (left, right) = (matrix(7), matrix(11));
    let (a, b) = (env.buffer(&left)?, env.buffer(&right)?);
    let c = Buffer::<f32>::zeros(env.context(), n * n)?;
    let product = product::Kernels::with_options(&env, &format!("-DN={n}"))?;
    let (matmul, matrices) = product.matmul_bound(&a, &b, &c)?;

    let timer = env.profiling_queue();
    let mut candidates = timer.work_groups(matmul, [n, n])?;
    if !is_gpu {
        let step = candidates.len().div_ceil(MOST_CANDIDATES_ON_A_CPU);
        candidates = candidates.into_iter().step_by(step).collect();
    }
    let tuned = matmul.tune(&env, &candidates, &matrices)?;
    for (grid, time) in &tuned.times {
        println!("{time:>12.3?} with work-groups of {:?}", grid.local_size().unwrap_or_default());
    }
    let origin = if tuned.times.is_empty() { "known without a run" } else { "measured" };
    println!("best: {:?} ({origin})", tuned.best.local_size().unwrap_or_default());

    for (label, grid) in [("driver's work-groups", Grid::new([n, n])), ("tuned", tuned.best)] {
        // The first launch of a size may compile, so it is not timed.
        product.matmul(timer.queue(), grid, &a, &b, &c)?;
        timer.record("clear", &c.fill(timer.queue(), .., f32::NAN)?)?;
        matmul.profile(timer, label, 4, grid, &matrices)?;
    }
    let report = timer.report()?;
    println!("{report}");
    if let Some(path) = arguments.next() {
        std::fs::write(path, report.chrome_trace())?;
    }

    for (index, got) in c.to_vec(timer.queue())?.into_iter().enumerate() {
        let (row, column) = (index / n, index % n);
        let expected: f32 = (0..n).map(|k| left[row * n + k] * right[k * n + column]).sum();
        if got != expected {
            return Err(format!("row {row}, column {column} is {got}, not {expected}").into());
        }
    }
    println!("{n} by {n} is right on {}", env.device().name()?);
    Ok(())
}
