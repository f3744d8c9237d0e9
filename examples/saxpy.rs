//! y = a·x + y on the best device. From the second run on, the program comes from the disk cache.

use cl_info::Environment;

const SOURCE: &str = "kernel void saxpy(float a, global const float* x, global float* y) {
    size_t i = get_global_id(0);
    y[i] += a * x[i];
}";

fn main() -> cl_info::Result<()> {
    let env = Environment::new()?;
    let saxpy = env.program(SOURCE, "")?.kernel("saxpy")?;
    let input: Vec<f32> = (0..4096_u16).map(f32::from).collect();
    let (x, y) = (env.buffer(&input)?, env.buffer(&[1.0_f32; 4096])?);
    let timer = env.profiling_queue();
    // SAFETY: there is one work-item for each element of `x` and `y`.
    unsafe { timer.launch("saxpy", &saxpy, x.len(), (2.0_f32, &x, &y)) }?;
    let result = y.to_vec(timer.queue())?;
    assert!(result.iter().zip(&input).all(|(y, x)| *y == 2.0 * x + 1.0), "the result is wrong");
    println!("right on {}\n{:?}\n{}", env.device().name()?, env.cache().stats(), timer.report()?);
    Ok(())
}
