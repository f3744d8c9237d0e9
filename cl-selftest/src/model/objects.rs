//! Making and dropping objects.

use super::bytes::{Allocation, ModelBuffer, ModelImage};
use super::world::World;
use crate::tracked::Tracked;
use cl_info::event::UserEvent;
use cl_info::memory::{Access, ImageDesc};
use cl_info::spec::{ChannelOrder, ChannelType, ImageFormat, MemObjectType as Kind};
use cl_info::{Buffer, Image, Queue, Result};

/// Each with the bytes of a pixel, which tell them apart.
const FORMATS: [(ChannelOrder, ChannelType, usize); 4] = [
    (ChannelOrder::RGBA, ChannelType::UNSIGNED_INT8, 4),
    (ChannelOrder::RGBA, ChannelType::UNSIGNED_INT8, 4),
    (ChannelOrder::RGBA, ChannelType::UNSIGNED_INT32, 16),
    (ChannelOrder::R, ChannelType::UNSIGNED_INT8, 1),
];

pub fn new_buffer(world: &mut World) -> Result<bool> {
    let (len, context) = (world.random.size(500) * 12, &world.stage.context);
    let (bytes, builder, kind) =
        (world.random.bytes(len), Buffer::builder(context), world.random.below(8));
    let (real, bytes) = match kind {
        0 => (builder.over(Tracked::new(&bytes, &Default::default()))?, bytes),
        1 => (builder.host_allocated().from_slice(&bytes)?, bytes),
        2 => (builder.in_place().zeros(len)?, vec![0; len]),
        3 | 4 => (Buffer::zeros(context, len)?, vec![0; len]),
        _ => (Buffer::from_slice(context, &bytes)?, bytes),
    };
    world.buffers.push(ModelBuffer::new(real, Allocation::new(bytes, false)));
    world.note(format!("  kind {kind}: {}", world.buffers.last().unwrap().describe()));
    Ok(true)
}

pub fn new_pooled_buffer(world: &mut World) -> Result<bool> {
    // Few sizes of block, so that they are reused.
    let (len, pool) = (960 * world.random.size(2) - 12 * world.random.below(3), &world.stage.pool);
    let queue = world.random.pick(&world.queues).unwrap().clone();
    let (real, bytes) = match world.random.bytes(len) {
        _ if world.random.one_in(2) => (pool.zeros(&queue, len)?, vec![0; len]),
        bytes => {
            world.gates.clear();
            (pool.from_slice(&queue, &bytes)?, bytes)
        }
    };
    world.buffers.push(ModelBuffer::new(real, Allocation::new(bytes, true)));
    world.note(format!("  on {queue:?}: {}", world.buffers.last().unwrap().describe()));
    Ok(true)
}

pub fn new_sub_buffer(world: &mut World) -> Result<bool> {
    let (parent, step) =
        (world.buffer(), world.stage.devices[0].mem_base_addr_align()? as usize / 8);
    let offset = world.random.below(parent.real.len()) / step * step;
    let real = match parent
        .real
        .sub_buffer(offset..offset + world.random.size(parent.real.len() - offset))
    {
        Err(error) if error.is_unsupported() && error.to_string().contains("closed user event") => {
            return Ok(false);
        }
        outcome => outcome?,
    };
    world.buffers.push(ModelBuffer { real, start: parent.start + offset, ..parent });
    Ok(true)
}

fn format(world: &mut World, kind: Kind) -> Result<Option<(ImageFormat, usize)>> {
    let &(order, channel_type, pixel) = world.random.pick(&FORMATS).unwrap();
    let (format, all) = (
        ImageFormat { order, channel_type },
        world.stage.context.image_formats(kind, Access::ReadWrite)?,
    );
    Ok(all.contains(&format).then_some((format, pixel)))
}

pub fn new_image(world: &mut World) -> Result<bool> {
    let kinds = [
        Kind::IMAGE1D,
        Kind::IMAGE1D_ARRAY,
        Kind::IMAGE1D_BUFFER,
        Kind::IMAGE2D,
        Kind::IMAGE2D,
        Kind::IMAGE2D_ARRAY,
        Kind::IMAGE3D,
    ];
    let kind = *world.random.pick(&kinds).unwrap();
    let Some((format, pixel)) = format(world, kind)? else { return Ok(false) };
    let [x, y, z] = [17, 9, 4].map(|most| world.random.size(most));
    let (desc, extent) = match kind {
        Kind::IMAGE1D_BUFFER => (ImageDesc::new_1d_buffer(format, x), [x, 1, 1]),
        Kind::IMAGE1D => (ImageDesc::new_1d(format, x), [x, 1, 1]),
        Kind::IMAGE1D_ARRAY => (ImageDesc::new_1d_array(format, x, y), [x, y, 1]),
        Kind::IMAGE2D => (ImageDesc::new_2d(format, x, y), [x, y, 1]),
        Kind::IMAGE2D_ARRAY => (ImageDesc::new_2d_array(format, x, y, z), [x, y, z]),
        _ => (ImageDesc::new_3d(format, x, y, z), [x, y, z]),
    };
    world.note(format!("  {desc:?}"));
    let (len, context) = (extent.iter().product::<usize>() * pixel, &world.stage.context);
    let (real, bytes) = match world.random.bytes(len) {
        _ if world.random.one_in(3) => (Image::zeros(context, desc), vec![0; len]),
        bytes => (Image::from_slice(context, desc, &bytes), bytes),
    };
    let real = match real {
        Err(error) if error.is_unsupported() && error.to_string().contains("loses the layers") => {
            return Ok(false);
        }
        outcome => outcome?,
    };
    let of = Allocation::new(bytes, false);
    world.images.push(ModelImage { real, of, start: 0, kind, extent, pixel, pitch: x });
    Ok(true)
}

pub fn new_image_over_buffer(world: &mut World) -> Result<bool> {
    let (ModelBuffer { real: buffer, of, start, .. }, device) =
        (world.buffer(), &world.stage.devices[0]);
    let is_2d = device.supports("cl_khr_image2d_from_buffer") && world.random.one_in(2);
    let kind = if is_2d { Kind::IMAGE2D } else { Kind::IMAGE1D_BUFFER };
    let Some((format, pixel)) = format(world, kind)? else { return Ok(false) };
    let pixels = buffer.len() / pixel;
    let pitch = if is_2d { device.image_pitch_alignment()?.max(4) as usize } else { pixels };
    if pixels == 0 || pixels < pitch {
        return Ok(false);
    }
    let extent @ [x, y, _] = [world.random.size(pitch), world.random.size(pixels / pitch), 1];
    let desc = match is_2d {
        true => ImageDesc::new_2d(format, x, y).row_pitch(pitch),
        false => ImageDesc::new_1d_buffer(format, x),
    };
    world.note(format!("  {desc:?}"));
    match Image::over_buffer(&buffer, desc) {
        Ok(real) => world.images.push(ModelImage { real, of, start, kind, extent, pixel, pitch }),
        // Whatever a device cannot do with a sub-buffer is said in our words.
        Err(error) => {
            let is_explained =
                ["start", "own memory"].iter().any(|it| error.to_string().contains(it));
            return if error.status().is_none() && is_explained { Ok(false) } else { Err(error) };
        }
    }
    Ok(true)
}

/// Swaps an object for another wrapper of its handle.
pub fn adopt(world: &mut World) -> Result<bool> {
    let (queue, image) = (world.random.below(world.queues.len()), world.random.below(8));
    // SAFETY: the handles are live, and nothing else is used while a mapping lasts.
    unsafe {
        world.queues[queue] = Queue::from_raw(world.queues[queue].as_raw())?;
        if let Some(image) = world.images.get_mut(image).filter(|it| !it.of.is_pooled) {
            image.real = Image::from_raw(image.real.as_raw())?;
        }
        if let Some(buffer) = Some(world.buffer()).filter(|it| !it.of.is_pooled) {
            world.buffers.push(ModelBuffer {
                real: Buffer::from_raw(buffer.real.as_raw())?,
                is_adopted: true,
                ..buffer
            });
        }
    }
    Ok(true)
}

pub fn replace_queue(world: &mut World) -> Result<bool> {
    let device = world.random.pick(&world.stage.devices).unwrap();
    let builder = Queue::builder(&world.stage.context, device);
    let is_out_of_order = world.stage.has_out_of_order_queues && world.random.one_in(2);
    let queue = builder.out_of_order(is_out_of_order).build()?;
    if world.queues.len() > 3 {
        world.random.take(&mut world.queues);
    }
    world.queues.push(queue);
    Ok(true)
}

pub fn drop_something(world: &mut World) -> Result<bool> {
    let World { random, buffers, images, transfers, gates, .. } = world;
    Ok(match random.below(5) {
        // The first is the thread's share of the common buffer, which the end waits for.
        0 | 1 if buffers.len() > 3 => {
            buffers.swap_remove(random.size(buffers.len() - 1));
            true
        }
        2 => random.take(images).is_some(),
        3 => random.take(transfers).is_some(),
        _ => random.take(gates).is_some(),
    })
}

pub fn close_gate(world: &mut World) -> Result<bool> {
    world.gates.push(UserEvent::new(&world.stage.context)?);
    Ok(true)
}

pub fn fence(world: &mut World) -> Result<bool> {
    let queue = world.random.pick(&world.queues).unwrap().clone();
    match world.random.below(4) {
        0 => queue.flush(),
        1 => queue.marker().map(drop),
        2 => queue.barrier().map(drop),
        _ => world.finish(&queue),
    }
    .map(|()| true)
}
