//! Launches whose effect the model knows.

use super::bytes::{Block, ModelBuffer, Place};
use super::world::{Call, World};
use super::{Omission, Stage};
use cl_info::kernel::Args;
use cl_info::spec::MemObjectType;
use cl_info::{Grid, Kernel, Result};
use std::rc::Rc;

pub const SOURCE: &str = "
#define EACH(i, n) for (uint i = get_global_id(0); i < n; i += get_global_size(0))
kernel void add(global const uchar* from, global uchar* to, uint first, uint at, uint n) {
    EACH(i, n) to[at + i] += from[first + i];
}
#ifdef __IMAGE_SUPPORT__
kernel void read_row(read_only image2d_t image, global uchar* to, int x, int y, uint n) {
    const sampler_t plain = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
    EACH(i, n) vstore4(convert_uchar4(read_imageui(image, plain, (int2)(x + i, y))), i, to);
}
kernel void write_row(write_only image2d_t image, global uchar* from, int x, int y, uint n) {
    EACH(i, n) write_imageui(image, (int2)(x + i, y), convert_uint4(vload4(i, from)));
}
kernel void read_line(read_only image1d_buffer_t image, global uchar* to, int x, int y, uint n) {
    EACH(i, n) vstore4(convert_uchar4(read_imageui(image, (int)(x + i))), i, to);
}
kernel void write_line(write_only image1d_buffer_t image, global uchar* from, int x, int y, uint n) {
    EACH(i, n) write_imageui(image, (int)(x + i), convert_uint4(vload4(i, from)));
}
#endif
";

const NAMES: [&str; 5] = ["add", "read_row", "write_row", "read_line", "write_line"];

/// Those of `NAMES` that the device can have.
pub struct Kernels(Vec<Kernel>);

impl Kernels {
    pub fn new(stage: &Stage) -> Self {
        let names = if stage.omissions.contains(&Omission::Images) { &NAMES[..1] } else { &NAMES };
        Self(names.iter().map(|name| stage.program.kernel(name).unwrap()).collect())
    }
}

fn launch(
    world: &mut World,
    name: &str,
    from: &Place,
    to: &Place,
    args: impl Args,
) -> Result<bool> {
    // One shape, since PoCL compiles anew for each.
    let (grid, has_event) = (Grid::new([4]).local([2]), world.random.one_in(2));
    let index = NAMES.iter().position(|it| *it == name).unwrap();
    world.note(format!("  {name}, with an event: {has_event}"));
    // SAFETY: the callers keep each kernel inside its memory.
    let launched = world.submit(Call::Command, Some(from), Some(to), |world, on| unsafe {
        match has_event {
            true => world.kernels.0[index].launch_with_event(on, grid, args).map(Some),
            false => world.kernels.0[index].launch(on, grid, args).map(|()| None),
        }
    });
    launched.map(|()| true)
}

pub fn on_buffers(world: &mut World) -> Result<bool> {
    let (source, target) = (world.buffer(), world.buffer());
    if Rc::ptr_eq(&source.of, &target.of) {
        return Ok(false);
    }
    add(world, &source, &target)
}

/// Adds some bytes of `source` to some of `target`.
pub fn add(world: &mut World, source: &ModelBuffer, target: &ModelBuffer) -> Result<bool> {
    let count = world.random.size(source.real.len().min(target.real.len()).min(64));
    let [first, at] = [source, target].map(|it| world.random.start(count, it.real.len()));
    world.note(format!("  {count} from {first} to {at}"));
    let (from, to) = (source.place(first..first + count), target.place(at..at + count));
    let arguments = (&source.real, &target.real, first as u32, at as u32, count as u32);
    launch(world, "add", &from, &to, arguments)?;
    to.add(from.get());
    Ok(true)
}

pub fn on_image(world: &mut World) -> Result<bool> {
    let kinds = [MemObjectType::IMAGE2D, MemObjectType::IMAGE1D_BUFFER];
    let Some(image) = world.image(|it| it.pixel == 4 && kinds.contains(&it.kind)) else {
        return Ok(false);
    };
    let buffer = world.buffer();
    if Rc::ptr_eq(&image.of, &buffer.of) || buffer.real.len() < 4 {
        return Ok(false);
    }
    let count = world.random.size(image.extent[0].min(buffer.real.len() / 4).min(16));
    let block = Block::random(&mut world.random, [count, 1, 1], image.extent);
    let (pixels, bytes, writes) =
        (image.place(block), buffer.place(0..4 * count), world.random.one_in(2));
    let name = NAMES[1 + 2 * usize::from(image.kind == kinds[1]) + usize::from(writes)];
    let [x, y, _] = block.origin.map(|at| at as i32);
    let [from, to] = if writes { [&bytes, &pixels] } else { [&pixels, &bytes] };
    match launch(world, name, from, to, (&image.real, &buffer.real, x, y, count as u32)) {
        Err(error) if error.is_unsupported() && error.to_string().contains("over a sub-buffer") => {
            return Ok(false);
        }
        Err(error) => return Err(error),
        Ok(_) => to.copy_from(from),
    }
    Ok(true)
}
