//! Commands on buffers.

use super::bytes::{Block, ModelBuffer, Place, faults};
use super::random::Random;
use super::world::{Call, World};
use bytemuck::Pod;
use cl_info::memory::Rect;
use cl_info::{Pinned, Result};
use std::ops::Range;

pub fn part(world: &mut World) -> (ModelBuffer, Range<usize>, Place) {
    let buffer = world.buffer();
    let range = world.random.range(buffer.real.len());
    world.note(format!("  {range:?}"));
    let place = buffer.place(range.clone());
    (buffer, range, place)
}

pub fn read(world: &mut World) -> Result<bool> {
    let (buffer, range, place) = part(world);
    if range.is_empty() || !world.random.one_in(5) {
        return world.read(&place, |on, to| buffer.real.read(on, range.start, to));
    }
    world.gates.clear();
    let mut pinned = Pinned::zeros(world.random.pick(&world.queues).unwrap(), range.len())?;
    world.read(&place, |on, to| {
        buffer.real.read(on, range.start, &mut pinned).map(|()| to.copy_from_slice(&pinned))
    })
}

pub fn write(world: &mut World) -> Result<bool> {
    let (buffer, range, place) = part(world);
    world.write(&place, |on, data| buffer.real.write(on, range.start, data))
}

pub fn fill(world: &mut World) -> Result<bool> {
    let kinds = [fill_with::<u8>, fill_with::<u32>, fill_with::<[u32; 4]>, fill_with::<[u8; 3]>];
    world.random.pick(&kinds).unwrap()(world)
}

fn fill_with<T: Pod>(world: &mut World) -> Result<bool> {
    let (buffer, width) = (world.buffer(), size_of::<T>());
    let Ok(typed) = buffer.real.cast::<T>() else { return Ok(false) };
    let (range, pattern) = (world.random.range(typed.len()), world.random.bytes(width));
    world.note(format!("  {range:?} × {width}"));
    let place = buffer.place(range.start * width..range.end * width);
    if !width.is_power_of_two() {
        // The library writes such a pattern from the host, and blocks.
        world.gates.clear();
    }
    let value = bytemuck::pod_read_unaligned(&pattern);
    world.fill(&place, &pattern, |on| typed.fill(on, range, value))
}

pub fn copy(world: &mut World) -> Result<bool> {
    let source = world.buffer();
    let target = world.buffer_near(&source.of);
    let size = world.random.range(source.real.len().min(target.real.len()).div_ceil(2)).len();
    let [from, to] = [&source, &target].map(|it| world.random.start(size, it.real.len()));
    world.note(format!("  {size} from {from} to {to}"));
    let (from, to) = (from..from + size, to..to + size);
    world.copy(&source.place(from.clone()), &target.place(to.clone()), |on| {
        source.real.copy_to(on, from, &target.real, to.start)
    })
}

/// The width, height and depth of a volume that fits in `len` bytes.
fn extent(random: &mut Random, len: usize) -> [usize; 3] {
    let width = random.size(len.min(96));
    let height = random.size((len / width).min(24));
    [width, height, random.size((len / width / height).min(4))]
}

fn rect(
    world: &mut World,
    buffer: &ModelBuffer,
    size: [usize; 3],
    extent: [usize; 3],
) -> (Rect, Place) {
    let block = Block::random(&mut world.random, size, extent);
    world.note(format!("  {block:?} within {extent:?}"));
    (block.region().within(extent), buffer.block(block, extent))
}

fn any_rect(world: &mut World) -> (ModelBuffer, (Rect, Place)) {
    let buffer = world.buffer();
    let extent = extent(&mut world.random, buffer.real.len());
    let size = extent.map(|most| world.random.size(most));
    let rect = rect(world, &buffer, size, extent);
    (buffer, rect)
}

pub fn read_rect(world: &mut World) -> Result<bool> {
    let (buffer, (rect, place)) = any_rect(world);
    world.read(&place, |on, to| buffer.real.read_rect(on, rect, to))
}

pub fn write_rect(world: &mut World) -> Result<bool> {
    let (buffer, (rect, place)) = any_rect(world);
    world.write(&place, |on, data| buffer.real.write_rect(on, rect, data))
}

pub fn copy_rect(world: &mut World) -> Result<bool> {
    let source = world.buffer();
    let target = world.buffer_near(&source.of);
    let [mut first, mut second] =
        [&source, &target].map(|it| extent(&mut world.random, it.real.len()));
    if world.random.one_in(2) {
        first = extent(&mut world.random, source.real.len().min(target.real.len()));
        second = first;
    }
    let size = [0, 1, 2].map(|axis| world.random.size(first[axis].min(second[axis]).div_ceil(2)));
    let ((from, read), (to, written)) =
        (rect(world, &source, size, first), rect(world, &target, size, second));
    let outcome =
        world.copy(&read, &written, |on| source.real.copy_rect_to(on, from, &target.real, to));
    let is_forbidden = *source.real == *target.real && first[0] != second[0] && size[1] > 1;
    outcome.or_else(|error| {
        if is_forbidden && error.to_string().contains("pitch") { Ok(false) } else { Err(error) }
    })
}

pub fn pitched_rect(world: &mut World) -> Result<bool> {
    let buffer = world.buffer();
    let extent = extent(&mut world.random, buffer.real.len());
    let size = extent.map(|most| world.random.size(most));
    let block = Block::random(&mut world.random, size, extent);
    world.note(format!("  within {extent:?}"));
    super::pitches::transfer(
        world,
        (block, 1, &buffer.block(block, extent)),
        |on, region, to| buffer.real.read_rect(on, region.within(extent), to),
        |on, region, data| buffer.real.write_rect(on, region.within(extent), data),
    )
}

pub fn migrate(world: &mut World) -> Result<bool> {
    let (buffer, to_host) = (world.buffer(), world.random.one_in(2));
    world.submit(Call::Command, Some(&buffer.whole()), None, |_, on| {
        if to_host { buffer.real.migrate_to_host(on) } else { buffer.real.migrate(on) }.map(Some)
    })?;
    Ok(true)
}

pub fn start_transfer(world: &mut World) -> Result<bool> {
    let (buffer, range, place) = part(world);
    let (data, writes, mut started) =
        (world.random.bytes(range.len()), world.random.one_in(2), None);
    let written = data.clone();
    world.submit(Call::Command, Some(&place), writes.then_some(&place), |_, on| {
        let transfer = match writes {
            true => buffer.real.write_async(on, range.start, data),
            false => buffer.real.read_async(on, range.start, data),
        };
        Ok(Some(started.insert(transfer?).event().clone()))
    })?;
    if writes {
        place.set(&written);
    }
    world.note(format!("  {started:?}, which writes: {writes}"));
    world.transfers.extend(started.map(|transfer| (transfer, place.get())));
    Ok(!place.is_empty())
}

pub fn end_transfer(world: &mut World) -> Result<bool> {
    let Some((transfer, expected)) = world.random.take(&mut world.transfers) else {
        return Ok(false);
    };
    world.note(format!("  {transfer:?}"));
    world.gates.clear();
    let seen = match world.random.one_in(2) {
        true => transfer.wait(),
        false => pollster::block_on(transfer.into_future()),
    };
    assert_eq!(faults(&seen?, &expected), None);
    Ok(!expected.is_empty())
}
