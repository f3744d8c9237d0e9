use cl_info::{Buffer, Environment};
use std::error::Error;

cl_info::kernels!(mod filters = "src/filters.cl");

fn smooth(env: &Environment, samples: &[f32]) -> Result<Vec<f32>, Box<dyn Error>> {
    let kernels = filters::Kernels::new(env)?;
    let len = i32::try_from(samples.len())?;
    let input = env.buffer(samples)?;
    let output = Buffer::zeros(env.context(), samples.len())?;
    kernels.smooth(env.queue(), samples.len(), &input, &output, len)?;
    Ok(output.to_vec(env.queue())?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let env = Environment::new()?;
    println!("{:?}", smooth(&env, &[0.0, 0.0, 8.0, 0.0, 0.0])?);
    println!("on {}", env.device().name()?);
    Ok(())
}

#[test]
fn the_edges_repeat_their_own_sample() -> Result<(), Box<dyn Error>> {
    let env = Environment::new()?;
    assert_eq!(smooth(&env, &[4.0, 0.0, 8.0])?, [3.0, 3.0, 6.0]);
    assert_eq!(smooth(&env, &[5.0])?, [5.0]);
    Ok(())
}
