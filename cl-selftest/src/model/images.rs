//! Commands on images.

use super::bytes::{Block, ModelImage};
use super::world::World;
use cl_info::Result;

/// A block of `image` that is no larger than `most`.
fn block(world: &mut World, image: &ModelImage, most: [usize; 3]) -> Block {
    let size = [0, 1, 2].map(|axis| world.random.size(image.extent[axis].min(most[axis])));
    let block = Block::random(&mut world.random, size, image.extent);
    world.note(format!("  {block:?}"));
    block
}

pub fn part(world: &mut World) -> Option<(Block, ModelImage)> {
    let image = world.image(|_| true)?;
    Some((block(world, &image, image.extent), image))
}

pub fn read(world: &mut World) -> Result<bool> {
    let Some((block, image)) = part(world) else { return Ok(false) };
    world.read(&image.place(block), |on, to| image.real.read(on, block.region(), to))
}

pub fn write(world: &mut World) -> Result<bool> {
    let Some((block, image)) = part(world) else { return Ok(false) };
    let place = image.place(block);
    if world.random.one_in(2) {
        return world.write(&place, |on, data| image.real.write(on, block.region(), data));
    }
    let data = world.random.bytes(place.addresses.len());
    world.fill(&place, &data.clone(), |on| {
        Ok(image.real.write_async(on, block.region(), data)?.event().clone())
    })
}

pub fn pitched(world: &mut World) -> Result<bool> {
    let Some((block, image)) = part(world) else { return Ok(false) };
    super::pitches::transfer(
        world,
        (block, image.pixel, &image.place(block)),
        |on, region, to| image.real.read(on, region, to),
        |on, region, data| image.real.write(on, region, data),
    )
}

pub fn fill(world: &mut World) -> Result<bool> {
    let Some((block, image)) = part(world) else { return Ok(false) };
    let (place, pixel) = (image.place(block), world.random.bytes(image.pixel));
    let color: [u32; 4] = match image.pixel {
        16 => bytemuck::pod_read_unaligned(&pixel),
        _ => std::array::from_fn(|lane| pixel.get(lane).map_or(0, |byte| (*byte).into())),
    };
    world.fill(&place, &pixel, |on| image.real.fill(on, block.region(), color))
}

pub fn copy(world: &mut World) -> Result<bool> {
    let Some(source) = world.image(|_| true) else { return Ok(false) };
    let target = world.image(|image| image.pixel == source.pixel).unwrap();
    let from = block(world, &source, target.extent);
    let to = Block::random(&mut world.random, from.size, target.extent);
    world.note(format!("  to {to:?}"));
    world.copy(&source.place(from), &target.place(to), |on| {
        source.real.copy_to(on, from.region(), &target.real, to.origin)
    })
}

pub fn exchange(world: &mut World) -> Result<bool> {
    let Some((block, image)) = part(world) else { return Ok(false) };
    let (pixels, buffer) = (image.place(block), world.buffer_near(&image.of));
    let size = pixels.addresses.len();
    if size > buffer.real.len() {
        return Ok(false);
    }
    let (offset, to_buffer) = (world.random.start(size, buffer.real.len()), world.random.one_in(2));
    let offset = if world.random.one_in(4) { offset } else { offset / image.pixel * image.pixel };
    world.note(format!("  at {offset}, to the buffer: {to_buffer}"));
    let (bytes, region) = (buffer.place(offset..offset + size), block.region());
    match to_buffer {
        true => world.copy(&pixels, &bytes, |on| {
            image.real.copy_to_buffer(on, region, &buffer.real, offset)
        }),
        false => world.copy(&bytes, &pixels, |on| {
            image.real.copy_from_buffer(on, region, &buffer.real, offset)
        }),
    }
}
