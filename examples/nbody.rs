//! Bodies under gravity. The structs and the enum are declared once, in `nbody.h`.

use cl_info::Environment;
use gravity::{BOUNCE, body, world};
use std::array::from_fn;

cl_info::kernels!(mod gravity = "examples/nbody.cl");

const BODIES: u16 = 64;
const STEPS: usize = 10;

fn main() -> cl_info::Result<()> {
    let env = Environment::new()?;
    let gravity = gravity::Kernels::new(&env)?;
    let rules = world::new(0.01, 0.05, 1.0, BOUNCE);
    let on_a_spiral = |index: u16| {
        let (turn, radius) = (f32::from(index), 0.2 + f32::from(index) / f32::from(BODIES));
        let (sin, cos) = turn.sin_cos();
        body::new([radius * cos, radius * sin, 0.1 * sin], [-sin, cos, 0.0], 0.02)
    };
    let mut expected: Vec<body> = (0..BODIES).map(on_a_spiral).collect();

    let (mut before, mut after) = (env.buffer(&expected)?, env.buffer(&expected)?);
    for _ in 0..STEPS {
        gravity.advance(env.queue(), before.len(), &before, &after, rules)?;
        std::mem::swap(&mut before, &mut after);
        expected = expected.iter().map(|own| advance(*own, &expected, rules)).collect();
    }

    let bodies = before.to_vec(env.queue())?;
    for (got, expected) in bodies.iter().zip(&expected) {
        let is_close = (0..3).all(|axis| (got.at[axis] - expected.at[axis]).abs() < 1e-3);
        assert!(is_close, "got {got:?}, expected {expected:?}");
    }
    println!("{BODIES} bodies are right after {STEPS} steps on {}", env.device().name()?);
    println!("the first is {:.3?}", bodies[0]);
    Ok(())
}

/// The kernel's step, on the host.
fn advance(mut own: body, all: &[body], rules: world) -> body {
    for other in all {
        let towards: [f32; 3] = from_fn(|axis| other.at[axis] - own.at[axis]);
        let squared = towards.iter().map(|part| part * part).sum::<f32>() + rules.softening;
        let change = other.mass * squared.powf(-1.5) * rules.dt;
        own.velocity = from_fn(|axis| own.velocity[axis] + towards[axis] * change);
    }
    for (at, velocity) in own.at.iter_mut().zip(&mut own.velocity) {
        *at += *velocity * rules.dt;
        if rules.walls == BOUNCE && at.abs() > rules.reach {
            *velocity = velocity.copysign(-*at);
        }
    }
    own
}
