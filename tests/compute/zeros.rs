//! New objects, whose fill may still be running when they are first used.

use crate::*;
use cl_info::Image;
use cl_info::event::UserEvent;
use cl_info::kernel::Held;
use cl_info::memory::{ImageDesc, Pool};
use cl_info::spec::{ChannelOrder, ChannelType, ImageFormat};

/// Too many to be passed at creation, and with an odd end.
const LEN: usize = (20 << 10) + 3;
const MARK: &str = "kernel void mark(global uint* x) { x[get_global_id(0)] += 5; }";
const PIXEL: ImageFormat =
    ImageFormat { order: ChannelOrder::RGBA, channel_type: ChannelType::UNSIGNED_INT8 };

/// Leaves other bytes where the next object may go, and a fill that its own must wait behind.
fn spoil_the_next(rig: &Rig) -> Outcome {
    drop(Buffer::from_slice(&rig.context, &[u32::MAX; LEN])?);
    Buffer::<u8>::zeros(&rig.context, 8 << 20).map(drop)
}

#[test]
fn every_first_use_comes_after_the_fill() -> Outcome {
    let rig = Rig::new();
    let (mut mark, fives) = (rig.kernel(MARK, "mark"), Buffer::from_slice(&rig.context, &[5_u32])?);
    let mut expected = vec![0; LEN];
    expected[0] = 5;
    for (way, queue) in
        (0..8).flat_map(|way| rig.queue_of_each_order().into_iter().map(move |queue| (way, queue)))
    {
        // Two launches, after which one with held arguments compares none.
        mark.set_arg(0, rig.counting(1))?;
        // SAFETY: the buffer has the one element.
        (0..2).try_for_each(|_| unsafe { mark.launch(&queue, 1, Held) })?;
        queue.finish()?;
        spoil_the_next(&rig)?;
        let new = Buffer::<u32>::zeros(&rig.context, LEN)?;
        // SAFETY: each buffer has the one element, and the adopted one is not mapped.
        unsafe {
            match way {
                0 => mark.launch(&queue, 1, (&new,)),
                1 => mark.set_arg(0, &new)?.launch(&queue, 1, Held),
                2 => mark.launch(&queue, 1, (&new.sub_buffer(..1)?,)),
                3 => mark.launch(&queue, 1, (&Buffer::<u32>::from_raw(new.as_raw())?,)),
                4 => new.write(&queue, 0, &[5]),
                5 => new.map_mut(&queue, ..1).map(|mut first| first[0] += 5),
                6 => fives.copy_to(&queue, .., &new, 0).map(drop),
                _ => new.fill(&queue, ..1, 5).map(drop),
            }
        }?;
        queue.finish()?;
        assert!(new.to_vec(&rig.queue)? == expected, "way {way} on {queue:?}");
    }
    Ok(())
}

#[test]
fn an_images_first_use_comes_after_the_fill() -> Outcome {
    let rig = Rig::new();
    spoil_the_next(&rig)?;
    let image = Image::zeros(&rig.context, ImageDesc::new_2d(PIXEL, 256, 80))?;
    image.write(&rig.queue, cl_info::memory::Region::new([0, 0], [1, 1]), &[5_u32])?;
    let pixels = image.to_vec::<u32>(&rig.queue)?;
    assert!(pixels[0] == 5 && pixels[1..].iter().all(|pixel| *pixel == 0));
    Ok(())
}

#[test]
fn the_fill_ties_no_queue_to_another() -> Outcome {
    let rig = Rig::new();
    let (mark, gate) = (rig.kernel(MARK, "mark"), UserEvent::new(&rig.context)?);
    let new = Buffer::<u32>::zeros(&rig.context, LEN)?;
    // SAFETY: the buffer has the one element.
    unsafe { mark.launch(rig.queue.after(&[&gate]), 1, (&new,)) }?;
    let (other, last) = (rig.second_queue(), Buffer::from_slice(&rig.context, &[1])?);
    new.copy_to(&other, LEN - 1.., &last, 0)?;
    let last = last.to_vec(&other)?;
    gate.complete()?;
    assert_eq!((last[0], new.to_vec(&rig.queue)?[0]), (0, 5));
    Ok(())
}

#[test]
fn a_held_argument_follows_a_pools_clearing() -> Outcome {
    let rig = Rig::new();
    let (pool, other) = (Pool::new(&rig.context, 1 << 20), rig.second_queue());
    let mut mark = rig.kernel(MARK, "mark");
    mark.set_arg(0, rig.counting(1))?;
    // SAFETY: each buffer has the one element.
    let launch = |mark: &Kernel| unsafe { mark.launch(&other, 1, Held) };
    launch(&mark).and(launch(&mark)).and(other.finish())?;
    drop(pool.from_slice(&rig.queue, &[7_u32; 64])?);

    let gate = UserEvent::new(&rig.context)?;
    rig.queue.after(&[&gate]).barrier()?;
    let new = pool.zeros::<u32>(&rig.queue, 64)?;
    launch(mark.set_arg(0, &new)?)?;
    let launched = other.marker()?;
    other.flush()?;
    rig.assert_held_back(&launched);
    gate.complete()?;
    assert_eq!(new.to_vec(&other)?[..2], [5, 0]);
    Ok(())
}

/// On a CPU driver, those after the first may be mapped for huge pages.
#[test]
fn a_loop_of_large_buffers_gets_the_right_contents() -> Outcome {
    let rig = Rig::new();
    let data = vec![7_u8; (32 << 20) + 1];
    for byte in [7, 0, 7, 0] {
        let new = match byte {
            0 => Buffer::zeros(&rig.context, data.len()),
            _ => Buffer::from_slice(&rig.context, &data),
        }?;
        assert!(new.to_vec(&rig.queue)? == vec![byte; data.len()]);
    }
    Ok(())
}
