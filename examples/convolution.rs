//! A 3 by 3 convolution in the precision and storage that suit the device.
//! `convolution all` runs it in every one that the device supports.

use cl_info::environment::{Environment, Precision, Shape, Storage, Tensor};
use cl_info::kernel::Arg;
use std::error::Error;

/// Nothing here depends on the storage or the precision, and no edge needs a test.
const SOURCE: &str = "
kernel void convolve(src_input src, constant float* weights, dst_output dst) {
    int x = get_global_id(0), y = get_global_id(1), slice = get_global_id(2);
    dst_sum_t sum = (dst_sum_t)(0);
    for (int dy = -1; dy <= 1; dy++) {
        for (int dx = -1; dx <= 1; dx++) {
            src_t weight = src_convert((float4)(weights[4 + 3 * dy + dx]));
            sum += dst_convert_sum(weight * src_read(src, x + dx, y + dy, 0, slice, 0));
        }
    }
    dst_write(dst, dst_convert(sum), x, y, 0, slice, 0);
}";

/// Lopsided, so that a flipped or transposed image shows.
const WEIGHTS: [f32; 9] = [0.05, 0.1, 0.0, 0.2, 0.3, 0.1, -0.05, 0.15, 0.15];

fn main() -> Result<(), Box<dyn Error>> {
    let env = Environment::new()?;
    let choices = env.choices();
    let is_gpu = choices.vendor().value.is_some();
    let shape = if is_gpu { Shape::new(256, 192, 3) } else { Shape::new(24, 16, 3) };
    match std::env::args_os().nth(1) {
        None => {
            let (storage, half) =
                (choices.fastest_storage(), choices.supports_precision(Precision::F32F16));
            let precision = if half.value { Precision::F32F16 } else { Precision::F32 };
            println!("{}: {}\n{precision}: {}", storage.value, storage.reason, half.reason);
            run(&env, shape, storage.value, precision)
        }
        Some(word) if word == "all" => choices.storages().into_iter().try_for_each(|storage| {
            choices
                .precisions()
                .into_iter()
                .try_for_each(|precision| run(&env, shape, storage, precision))
        }),
        Some(_) => Err("usage: convolution [all]".into()),
    }
}

fn run(
    env: &Environment,
    shape: Shape,
    storage: Storage,
    precision: Precision,
) -> Result<(), Box<dyn Error>> {
    let count = shape.width * shape.height * shape.channels;
    let image = Vec::from_iter((0..count).map(|i| (i * 37 % 101) as f32 / 100.0));
    let src = Tensor::zeros(env, shape, storage, precision)?;
    let dst = Tensor::zeros(env, shape, storage, precision)?;
    src.write(env.queue(), &image)?;

    let source = src.source("src")? + &dst.source("dst")? + SOURCE;
    let convolve = env.checked_program(&source, "")?.kernel("convolve")?;
    let args: &[&dyn Arg] = &[src.arg(), &env.buffer(&WEIGHTS)?, dst.arg()];
    convolve.launch(env.queue(), [shape.width, shape.height, shape.slices()], args)?;

    let tolerance = if precision == Precision::F32 { 1e-5 } else { 1e-2 };
    for (index, got) in dst.to_vec(env.queue())?.into_iter().enumerate() {
        let expected = on_host(&image, shape, index);
        if got.is_nan() || (got - expected).abs() > tolerance {
            return Err(format!(
                "{precision} in {storage}: number {index} is {got}, not {expected}"
            )
            .into());
        }
    }
    println!("{precision} in {storage} is right on {}", env.device().name()?);
    Ok(())
}

fn on_host(image: &[f32], shape: Shape, index: usize) -> f32 {
    let (channel, pixel) = (index % shape.channels, index / shape.channels);
    let near = |at: usize, step: usize, size| (at + step).checked_sub(1).filter(|at| *at < size);
    let tap = |(tap, weight): (usize, f32)| {
        let x = near(pixel % shape.width, tap % 3, shape.width)?;
        let y = near(pixel / shape.width, tap / 3, shape.height)?;
        Some(weight * image[(y * shape.width + x) * shape.channels + channel])
    };
    WEIGHTS.into_iter().enumerate().filter_map(tap).sum()
}
