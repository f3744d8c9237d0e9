//! Solves Poisson's equation on a square grid by conjugate gradients. The vectors and the step sizes stay
//! on the device, and the host waits only to see whether it is done.
//!
//! Usage: `conjugate_gradient [SIDE]`

#![forbid(unsafe_code)]

use cl_info::{Buffer, Environment};
use cl_info_algorithms::{Algorithms, Expression};
use std::error::Error;
use std::mem::swap;

/// The matrix times a vector: four times each point, less its neighbours. Beyond the edge they are zero.
const LAPLACIAN: &str = "4 * x
    - (i % side > 0 ? p[i - 1] : 0) - (i % side < side - 1 ? p[i + 1] : 0)
    - (i >= side ? p[i - side] : 0) - (i / side < side - 1 ? p[i + side] : 0)";
/// A step's size is the quotient of two dot products. Both are zero once the solution is exact.
const ADD_MULTIPLE: &str = "bottom[0] == 0 ? x : x + way * top[0] / bottom[0] * y";

const TOLERANCE: f32 = 1e-6;
const STEPS_BETWEEN_WAITS: usize = 10;

fn main() -> Result<(), Box<dyn Error>> {
    let side: u32 = match std::env::args().nth(1) {
        None => 32,
        Some(word) => word
            .parse()
            .ok()
            .filter(|side| (1..=16384).contains(side))
            .ok_or("SIDE is from 1 to 16384")?,
    };
    let len = (side * side) as usize;
    let env = Environment::new()?;
    let (algorithms, queue) = (Algorithms::new(&env)?, env.queue());
    let zeros = |len| Buffer::<f32>::zeros(env.context(), len);
    let multiply = |p: &Buffer<f32>, product: &Buffer<f32>| {
        algorithms.map(
            queue,
            Expression::new(LAPLACIAN).with("side", side).with_buffer("p", p),
            p,
            product,
        )
    };
    let add_multiple = |way: f32, top: &Buffer<f32>, bottom: &Buffer<f32>| {
        Expression::new(ADD_MULTIPLE)
            .with("way", way)
            .with_buffer("top", top)
            .with_buffer("bottom", bottom)
    };

    // The right-hand side is made from a known solution, so the answer can be checked.
    let known = env.buffer(&Vec::from_iter((0..len).map(|i| (i as f32 * 0.37).cos())))?;
    let (solution, residual, direction, product) =
        (zeros(len)?, zeros(len)?, zeros(len)?, zeros(len)?);
    multiply(&known, &residual)?;
    residual.copy_to(queue, .., &direction, 0)?;

    // The residual's squared length, before a step and after it.
    let (mut before, mut after, curvature) = (zeros(1)?, zeros(1)?, zeros(1)?);
    algorithms.dot_into(queue, &residual, &residual, &before)?;
    let (goal, mut steps) = (before.to_vec(queue)?[0] * TOLERANCE * TOLERANCE, 0);
    while before.to_vec(queue)?[0] > goal {
        for _ in 0..STEPS_BETWEEN_WAITS {
            multiply(&direction, &product)?;
            algorithms.dot_into(queue, &direction, &product, &curvature)?;
            algorithms.zip(
                queue,
                add_multiple(1.0, &before, &curvature),
                &solution,
                &direction,
                &solution,
            )?;
            algorithms.zip(
                queue,
                add_multiple(-1.0, &before, &curvature),
                &residual,
                &product,
                &residual,
            )?;
            algorithms.dot_into(queue, &residual, &residual, &after)?;
            algorithms.zip(
                queue,
                add_multiple(1.0, &after, &before),
                &residual,
                &direction,
                &direction,
            )?;
            swap(&mut before, &mut after);
        }
        steps += STEPS_BETWEEN_WAITS;
    }

    algorithms.zip(queue, "fabs(x - y)", &solution, &known, &product)?;
    let worst = algorithms.maximum(queue, &product)?.ok_or("the grid is empty")?;
    println!(
        "{len} unknowns, {steps} steps: the largest error is {:.1e}, at {}",
        worst.value, worst.position
    );
    if worst.value < 0.01 { Ok(()) } else { Err("the solution is wrong".into()) }
}
