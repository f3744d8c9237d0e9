//! Launches of a kernel that holds its arguments, and of one that all threads share.

use crate::world::{Call, ModelBuffer, World};
use cl_info::kernel::Held;
use cl_info::{Grid, Kernel, Program, Result};
use std::rc::Rc;

/// The kernel `add`, and the buffers that it holds.
pub struct Holder {
    kernel: Kernel,
    buffers: [Option<ModelBuffer>; 2],
}

impl Holder {
    pub fn new(program: &Program) -> Self {
        Self { kernel: program.kernel("add").unwrap(), buffers: [None, None] }
    }
}

/// Changes the model as `add` will, and launches it with the numbers that `launch` is given.
fn add(
    world: &mut World,
    [source, target]: [&ModelBuffer; 2],
    launch: impl FnOnce(&World, cl_info::event::Submit<'_>, Grid, [u32; 3]) -> Result<()>,
) -> Result<bool> {
    if Rc::ptr_eq(&source.of, &target.of) {
        return Ok(false);
    }
    let count = world.random.size(source.real.len().min(target.real.len()).min(64));
    let [first, at] = [source, target].map(|it| world.random.start(count, it.real.len()));
    let (from, to) = (source.place(first..first + count), target.place(at..at + count));
    to.set(&Vec::from_iter(from.get().into_iter().zip(to.get()).map(|(a, b)| a.wrapping_add(b))));
    let (grid, numbers) = (Grid::new([4]).local([2]), [first, at, count].map(|it| it as u32));
    world.submit(Call::Launch, &[&from, &to], |world, on| {
        launch(world, on, grid, numbers).map(|()| None)
    })?;
    Ok(true)
}

/// The buffers outlast the world's own, when it has dropped those.
pub fn launch(world: &mut World) -> Result<bool> {
    for (slot, name) in ["from", "to"].into_iter().enumerate() {
        if world.holder.buffers[slot].is_none() || world.random.one_in(3) {
            let buffer = world.buffer();
            world.holder.kernel.set_arg(name, &buffer.real)?;
            world.holder.buffers[slot] = Some(buffer);
        }
    }
    if world.random.one_in(8) {
        world.holder.kernel = world.holder.kernel.try_clone()?;
    }
    let buffers = world.holder.buffers.clone().map(Option::unwrap);
    // SAFETY: the numbers keep the kernel inside its buffers.
    add(world, buffers.each_ref(), |world, on, grid, [first, at, count]| unsafe {
        world.holder.kernel.launch(on, grid, (Held, Held, first, at, count))
    })
}

pub fn launch_shared(world: &mut World) -> Result<bool> {
    let (from, to) = (world.buffer(), world.buffer());
    // SAFETY: the numbers keep the kernel inside its buffers.
    add(world, [&from, &to], |world, on, grid, [first, at, count]| unsafe {
        world.stage.shared.add.launch(on, grid, (Some(&from.real), &to.real, first, at, count))
    })
}
