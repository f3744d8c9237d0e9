//! An image pipeline with the `image` crate: gray, blur, and edges.
//!
//! `edges IN.png OUT.png` finds the edges of a picture. With no arguments, it draws one and checks them.

use cl_info::{Buffer, Environment, Grid};
use image::{ImageBuffer, Luma, Rgba, RgbaImage};
use std::error::Error;

cl_info::kernels!(mod filters = "examples/edges.cl");

/// A gray picture that borrows its pixels.
type Gray<'a> = ImageBuffer<Luma<u8>, &'a [u8]>;

const RADIUS: f32 = 20.0;

fn main() -> Result<(), Box<dyn Error>> {
    let env = Environment::new()?;
    match &Vec::from_iter(std::env::args_os().skip(1))[..] {
        [from, to] => find_edges(&env, &image::open(from)?.into_rgba8(), |edges| edges.save(to))??,
        [] => {
            find_edges(&env, &disc(), check)?;
            println!("the edges of a disc are right on {}", env.device().name()?);
        }
        _ => return Err("usage: edges [IN.png OUT.png]".into()),
    }
    Ok(())
}

/// The pixels go to the device once, and stay there between the steps. `consume` sees the result in
/// the buffer itself where memory is shared, and else in the memory that it was read into.
fn find_edges<R>(
    env: &Environment,
    picture: &RgbaImage,
    consume: impl FnOnce(Gray<'_>) -> R,
) -> Result<R, Box<dyn Error>> {
    let (filters, queue) = (filters::Kernels::new(env)?, env.queue());
    let (width, height) = picture.dimensions();
    let grid = Grid::from((width, height)).local([8, 8]).round_up();
    let size = [i32::try_from(width)?, i32::try_from(height)?];

    let colors = env.buffer(picture.as_raw())?.cast::<[u8; 4]>()?;
    let plane = Buffer::<u8>::builder(env.context()).in_place().zeros(colors.len())?;
    let between = Buffer::<u8>::zeros(env.context(), colors.len())?;
    filters.gray(queue, grid, size, &colors, &between)?;
    filters.blur(queue, grid, size, [1, 0], &between, &plane)?;
    filters.blur(queue, grid, size, [0, 1], &plane, &between)?;
    filters.sobel(queue, grid, size, &between, &plane)?;

    let seen =
        plane.read_with(queue, .., |pixels| Gray::from_raw(width, height, pixels).map(consume))?;
    Ok(seen.ok_or("the buffer is smaller than the picture")?)
}

fn distance_from_centre(x: u32, y: u32) -> f32 {
    (x as f32 - 37.0).hypot(y as f32 - 30.0)
}

fn disc() -> RgbaImage {
    RgbaImage::from_fn(75, 61, |x, y| match distance_from_centre(x, y) < RADIUS {
        true => Rgba([250, 200, 40, 255]),
        false => Rgba([10, 20, 90, 255]),
    })
}

/// The rim is bright, and all that is away from it is black.
fn check(edges: Gray<'_>) {
    for (x, y, &Luma([strength])) in edges.enumerate_pixels() {
        let from_rim = (distance_from_centre(x, y) - RADIUS).abs();
        assert!(from_rim > 0.5 || strength > 200, "the rim is faint at {x}, {y}");
        assert!(from_rim < 5.0 || strength == 0, "there is a false edge at {x}, {y}");
    }
}
