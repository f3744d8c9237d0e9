//! Launches of a kernel that holds its arguments, and of one that all threads share.

use super::bytes::{ModelBuffer, Place};
use super::world::{Call, World};
use cl_info::event::Submit;
use cl_info::kernel::Held;
use cl_info::{Grid, Kernel, Program, Result};
use std::rc::Rc;

/// The kernel `add`, and the buffers that it holds.
pub struct Holder {
    kernel: Kernel,
    pub buffers: [Option<ModelBuffer>; 2],
}

impl Holder {
    pub fn new(program: &Program) -> Self {
        Self { kernel: program.kernel("add").unwrap(), buffers: [None, None] }
    }
}

/// One launch of `add`.
struct Addition {
    from: Place,
    to: Place,
    numbers: [u32; 3],
}

impl Addition {
    fn new(world: &mut World, [source, target]: [&ModelBuffer; 2]) -> Option<Self> {
        if Rc::ptr_eq(&source.of, &target.of) {
            return None;
        }
        let count = world.random.size(source.real.len().min(target.real.len()).min(64));
        let [first, at] = [source, target].map(|it| world.random.start(count, it.real.len()));
        let (from, to) = (source.place(first..first + count), target.place(at..at + count));
        Some(Self { from, to, numbers: [first, at, count].map(|it| it as u32) })
    }

    /// Changes the model as `launch` will change the buffer.
    fn submit(
        self,
        world: &mut World,
        launch: impl FnOnce(&World, Submit<'_>, Grid) -> Result<()>,
    ) -> Result<bool> {
        let Self { from, to, .. } = self;
        world.submit(Call::Command, Some(&from), Some(&to), |world, on| {
            launch(world, on, Grid::new([4]).local([2])).map(|()| None)
        })?;
        to.add(from.get());
        Ok(true)
    }
}

/// The buffers outlast the world's own, when it has dropped those.
pub fn launch(world: &mut World) -> Result<bool> {
    for (slot, name) in ["from", "to"].into_iter().enumerate() {
        if world.holder.buffers[slot].is_none() || world.random.one_in(3) {
            let buffer = world.buffer();
            // If this is refused, the kernel may hold either.
            world.holder.buffers[slot] = None;
            world.holder.kernel.set_arg(name, &buffer.real)?;
            world.holder.buffers[slot] = Some(buffer);
        }
    }
    if world.random.one_in(8) {
        world.holder.kernel = world.holder.kernel.try_clone()?;
    }
    let buffers = world.holder.buffers.clone().map(Option::unwrap);
    let Some(addition) = Addition::new(world, buffers.each_ref()) else { return Ok(false) };
    let ([first, at, count], holds_all) = (addition.numbers, !world.random.one_in(4));
    if holds_all {
        world.holder.kernel.set_arg("first", first)?.set_arg("at", at)?.set_arg(4, count)?;
    }
    // SAFETY: the numbers keep the kernel inside its buffers.
    addition.submit(world, |world, on, grid| unsafe {
        match holds_all {
            true => world.holder.kernel.launch(on, grid, Held),
            false => world.holder.kernel.launch(on, grid, (Held, Held, first, at, count)),
        }
    })
}

pub fn launch_shared(world: &mut World) -> Result<bool> {
    let (from, to) = (world.buffer(), world.buffer());
    let Some(addition) = Addition::new(world, [&from, &to]) else { return Ok(false) };
    let [first, at, count] = addition.numbers;
    // SAFETY: the numbers keep the kernel inside its buffers.
    addition.submit(world, |world, on, grid| unsafe {
        world.stage.shared.add.launch(on, grid, (Some(&from.real), &to.real, first, at, count))
    })
}
