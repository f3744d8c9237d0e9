//! y = a·x + y on the best device. From the second run on, the program comes from the disk cache.

#![forbid(unsafe_code)]

use cl_info::Environment;

cl_info::kernels!(mod blas = "examples/saxpy.cl", REAL = float);

fn main() -> cl_info::Result<()> {
    let env = Environment::new()?;
    let blas = blas::Kernels::new(&env)?;
    let input: Vec<f32> = (0..4096_u16).map(f32::from).collect();
    let (x, y) = (env.buffer(&input)?, env.buffer(&[1.0; 4096])?);
    blas.saxpy(env.queue(), x.len(), 2.0, &x, &y)?;
    let result = y.to_vec(env.queue())?;
    assert!(result.iter().zip(&input).all(|(y, x)| *y == 2.0 * x + 1.0), "the result is wrong");
    println!("right on {}\n{:?}", env.device().name()?, env.cache().stats());
    Ok(())
}
