//! Mappings, with other calls made while they last.

use crate::buffers::part;
use crate::images;
use crate::world::{Call, ModelBuffer, Place, World};
use cl_info::Result;
use cl_info::event::Submit;
use cl_info::spec::MemFlags;

/// Opens a mapping, and gives it out of the call.
fn open<M>(
    world: &mut World,
    place: &Place,
    map: impl FnOnce(Submit<'_>) -> Result<M>,
) -> Result<M> {
    let mut mapped = None;
    world.submit(Call::Mapping, &[place], |_, on| {
        map(on).map(|it| mapped.replace(it)).map(|_| None)
    })?;
    Ok(mapped.unwrap())
}

/// A call on some bytes of `buffer`, which must be refused just if it conflicts with the mapping.
fn meanwhile(
    world: &mut World,
    buffer: &ModelBuffer,
    mapped: &Place,
    is_written: bool,
) -> Result<()> {
    let (start, kind) = (world.random.below(buffer.real.len()), world.random.below(4));
    let range = start..start + world.random.size((buffer.real.len() - start).min(200));
    let place = buffer.place(range.clone());
    world.note(format!("  meanwhile, call {kind} on {range:?}"));
    let outcome = match kind {
        0 => world.read(&place, |on, to| buffer.real.read(on, start, to)),
        1 => world
            .read(&place, |on, to| buffer.real.map(on, range).map(|it| to.copy_from_slice(&it))),
        2 => world.write(&place, |on, data| buffer.real.write(on, start, data)),
        _ => world.write(&place, |on, data| {
            buffer.real.map_mut(on, range).map(|mut it| it.copy_from_slice(data))
        }),
    };
    let root = buffer.real.associated_memobject()?.unwrap_or_else(|| (*buffer.real).clone());
    let is_mapped_whole =
        world.stage.platform_is("rusticl") && root.flags()?.contains(MemFlags::USE_HOST_PTR);
    let is_alone = world.stage.platform_is("Intel") && world.stage.devices.len() > 1;
    if is_alone || (is_mapped_whole || place.overlaps(mapped)) && (is_written || kind >= 2) {
        assert!(outcome.unwrap_err().to_string().contains("is mapped"));
        return Ok(());
    }
    outcome.map(drop)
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
        1 => open(world, &place, |on| {
            pollster::block_on(buffer.real.map_async(on, range)?.into_future())
        }),
        _ => open(world, &place, |on| buffer.real.map(on, range)),
    }?;
    meanwhile(world, &buffer, &place, false)?;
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
    let mut mapped = open(world, &place, |on| match kind {
        0 => buffer.real.map_discard(on, range),
        1 => buffer.real.map_mut_async(on, range)?.wait(),
        _ => buffer.real.map_mut(on, range),
    })?;
    if kind > 0 {
        place.check(&mapped);
    }
    mapped.copy_from_slice(&data);
    meanwhile(world, &buffer, &place, true)?;
    place.set(&data);
    mapped.unmap().map(|()| true)
}

pub fn in_place(world: &mut World) -> Result<bool> {
    let (buffer, range, place) = part(world);
    if range.is_empty() {
        return Ok(false);
    }
    let data = world.random.bytes(range.len());
    place.set(&data);
    world.gates.clear();
    let produce = |to: &mut [u8]| to.copy_from_slice(&data);
    world.submit(Call::Command, &[&place], |_, on| {
        buffer.real.write_with(on, range, produce).map(Some)
    })?;
    Ok(true)
}

/// One that is dropped before it has begun, perhaps behind a gate, changes nothing.
pub fn abandoned(world: &mut World) -> Result<bool> {
    let (buffer, range, place) = part(world);
    if range.is_empty() {
        return Ok(false);
    }
    let mut queue = None;
    world.submit(Call::Command, &[&place], |_, on| {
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
        let mapped = open(world, &place, |on| match kind {
            0 => image.real.map::<u8>(on, region),
            _ => image.real.map_async(on, region)?.wait(),
        })?;
        place.check(&Vec::from_iter(mapped.rows().flatten().copied()));
        return Ok(true);
    }
    let mut mapped = open(world, &place, |on| match kind {
        2 => image.real.map_mut::<u8>(on, region),
        _ => image.real.map_mut_async(on, region)?.wait(),
    })?;
    place.check(&Vec::from_iter(mapped.rows().flatten().copied()));
    let data = world.random.bytes(place.addresses.len());
    mapped.rows_mut().flatten().zip(&data).for_each(|(to, from)| *to = *from);
    place.set(&data);
    mapped.unmap().map(|()| true)
}
