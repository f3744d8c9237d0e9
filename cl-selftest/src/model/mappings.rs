//! Mappings, with other calls made while they last.

use super::buffers::part;
use super::bytes::{ModelBuffer, Place};
use super::world::{Call, World, refused};
use super::{images, launches};
use cl_info::Result;
use cl_info::event::Submit;
use cl_info::spec::MemFlags;
use std::ops::Range;
use std::rc::Rc;

/// Opens a mapping, and gives it out of the call.
fn open<M>(
    world: &mut World,
    place: &Place,
    writes: bool,
    map: impl FnOnce(Submit<'_>) -> Result<M>,
) -> Result<M> {
    let mut mapped = None;
    world.submit(Call::Blocking, Some(place), writes.then_some(place), |_, on| {
        map(on).map(|it| mapped.replace(it)).map(|_| None)
    })?;
    Ok(mapped.unwrap())
}

/// A mapping that is open while other calls are made.
struct Open<'a> {
    buffer: &'a ModelBuffer,
    place: &'a Place,
    writes: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Use {
    Read,
    Map,
    CopyFrom,
    LaunchFrom,
    Write,
    MapMut,
    Fill,
    CopyTo,
    LaunchTo,
}

const READS: [Use; 4] = [Use::Read, Use::Map, Use::CopyFrom, Use::LaunchFrom];
const WRITES: [Use; 5] = [Use::Write, Use::MapMut, Use::Fill, Use::CopyTo, Use::LaunchTo];

/// Calls on the mapping's allocation, each of which must be refused if it conflicts. A workaround may
/// refuse more.
fn meanwhile(world: &mut World, mapping: Open) -> Result<()> {
    let root = mapping.buffer.real.associated_memobject()?;
    let flags = root.as_ref().unwrap_or(&mapping.buffer.real).flags()?;
    let is_mapped_whole =
        world.stage.maps_given_memory_whole && flags.contains(MemFlags::USE_HOST_PTR);
    for _ in 0..world.random.size(3) {
        let mut buffer = world.buffer_near(&mapping.place.of);
        if !Rc::ptr_eq(&buffer.of, &mapping.place.of)
            || buffer.is_adopted
            || mapping.buffer.is_adopted
        {
            buffer = mapping.buffer.clone();
        }
        let writes = world.random.one_in(2);
        let way = *world.random.pick(if writes { &WRITES } else { &READS }).unwrap();
        let start = world.random.below(buffer.real.len());
        let mut range = start..start + world.random.size((buffer.real.len() - start).min(200));
        let is_launch = [Use::LaunchFrom, Use::LaunchTo].contains(&way);
        if is_launch {
            // A launch claims all of each argument.
            range = 0..buffer.real.len();
        }
        let other = world
            .buffers
            .iter()
            .find(|it| !Rc::ptr_eq(&it.of, &buffer.of) && it.real.len() >= range.len().min(200));
        let other = other.cloned();
        if other.is_none() && (is_launch || [Use::CopyFrom, Use::CopyTo].contains(&way)) {
            continue;
        }
        world.note(format!("  meanwhile, {way:?} on {range:?} of {}", buffer.describe()));
        let shares_bytes = buffer.place(range.clone()).overlaps(mapping.place);
        let outcome = use_bytes(world, way, &buffer, range, other.as_ref());
        let either_writes = writes || mapping.writes;
        let may_be_refused = world.stage.maps_alone || is_mapped_whole && either_writes;
        if shares_bytes && either_writes || may_be_refused && outcome.is_err() {
            refused(outcome, "is mapped")?;
        } else {
            outcome?;
        }
    }
    Ok(())
}

/// `other` is the second buffer of a copy or a launch.
fn use_bytes(
    world: &mut World,
    way: Use,
    buffer: &ModelBuffer,
    range: Range<usize>,
    other: Option<&ModelBuffer>,
) -> Result<bool> {
    let place = buffer.place(range.clone());
    let real = &buffer.real;
    let len = range.len();
    let other = || other.unwrap();
    match way {
        Use::Read => world.read(&place, |on, to| real.read(on, range.start, to)),
        Use::Map => {
            world.read(&place, |on, to| real.map(on, range).map(|it| to.copy_from_slice(&it)))
        }
        Use::Write => world.write(&place, |on, data| real.write(on, range.start, data)),
        Use::MapMut => world.write(&place, |on, data| {
            real.map_mut(on, range).map(|mut it| it.copy_from_slice(data))
        }),
        Use::Fill => {
            let value = world.random.below(256) as u8;
            world.fill(&place, &[value], |on| real.fill(on, range, value))
        }
        Use::CopyFrom => world
            .copy(&place, &other().place(0..len), |on| real.copy_to(on, range, &other().real, 0)),
        Use::CopyTo => world.copy(&other().place(0..len), &place, |on| {
            other().real.copy_to(on, 0..len, real, range.start)
        }),
        Use::LaunchFrom => launches::add(world, buffer, other()),
        Use::LaunchTo => launches::add(world, other(), buffer),
    }
}

pub fn to_read(world: &mut World) -> Result<bool> {
    let (buffer, range, place) = part(world);
    if range.is_empty() {
        return Ok(false);
    }
    let mapped = match world.random.below(4) {
        0 => {
            return world.read(&place, |on, to| {
                buffer.real.read_with(on, range, |it| to.copy_from_slice(it))
            });
        }
        1 => open(world, &place, false, |on| {
            pollster::block_on(buffer.real.map_async(on, range)?.into_future())
        }),
        _ => open(world, &place, false, |on| buffer.real.map(on, range)),
    }?;
    meanwhile(world, Open { buffer: &buffer, place: &place, writes: false })?;
    place.check(&mapped);
    Ok(true)
}

pub fn to_write(world: &mut World) -> Result<bool> {
    let (buffer, range, place) = part(world);
    if range.is_empty() {
        return Ok(false);
    }
    let (data, kind) = (world.random.bytes(range.len()), world.random.below(4));
    world.note(format!("  kind {kind}"));
    let mut mapped = open(world, &place, true, |on| match kind {
        0 => buffer.real.map_discard(on, range),
        1 => buffer.real.map_mut_async(on, range)?.wait(),
        _ => buffer.real.map_mut(on, range),
    })?;
    if kind > 0 {
        place.check(&mapped);
    }
    mapped.copy_from_slice(&data);
    meanwhile(world, Open { buffer: &buffer, place: &place, writes: true })?;
    place.set(&data);
    world.gates.clear();
    mapped.unmap().map(|()| true)
}

pub fn in_place(world: &mut World) -> Result<bool> {
    let (buffer, range, place) = part(world);
    if range.is_empty() {
        return Ok(false);
    }
    let data = world.random.bytes(range.len());
    world.gates.clear();
    world
        .fill(&place, &data, |on| buffer.real.write_with(on, range, |to| to.copy_from_slice(&data)))
}

/// One that is dropped before it has begun, perhaps behind a gate, changes nothing.
pub fn abandoned(world: &mut World) -> Result<bool> {
    let (buffer, range, place) = part(world);
    if range.is_empty() {
        return Ok(false);
    }
    let mut queue = None;
    world.submit(Call::Command, Some(&place), None, |_, on| {
        let mapping = buffer.real.map_mut_async(on, range)?;
        let queue = queue.insert(mapping.event().command_queue()?.unwrap());
        drop(mapping);
        queue.marker().map(Some)
    })?;
    Ok(true)
}

pub fn of_image(world: &mut World) -> Result<bool> {
    let Some((block, image)) = images::part(world) else { return Ok(false) };
    let (place, region, kind) = (image.place(block), block.region(), world.random.below(4));
    world.note(format!("  kind {kind}"));
    if kind < 2 {
        let mapped = open(world, &place, false, |on| match kind {
            0 => image.real.map::<u8>(on, region),
            _ => image.real.map_async(on, region)?.wait(),
        })?;
        place.check(&Vec::from_iter(mapped.rows().flatten().copied()));
        return Ok(true);
    }
    let mut mapped = open(world, &place, true, |on| match kind {
        2 => image.real.map_mut::<u8>(on, region),
        _ => image.real.map_mut_async(on, region)?.wait(),
    })?;
    place.check(&Vec::from_iter(mapped.rows().flatten().copied()));
    let data = world.random.bytes(place.addresses.len());
    mapped.rows_mut().flatten().zip(&data).for_each(|(to, from)| *to = *from);
    place.set(&data);
    mapped.unmap().map(|()| true)
}
