//! Calls that must return although a user event is closed, and waits with a time limit.

use crate::*;
use cl_info::event::UserEvent;
use cl_info::memory::{ImageDesc, Staging};
use cl_info::{Image, Pinned};

#[test]
fn a_mapping_ends_although_its_queue_is_held_up() -> Outcome {
    let rig = Rig::new();
    for staging in [Staging::default(), Staging::default().forced()] {
        rig.context.set_staging(staging);
        for queue in &rig.queue_of_each_order() {
            let (whole, part, other) = (rig.counting(2), rig.counting(2), rig.counting(1));
            let image = Image::zeros(&rig.context, ImageDesc::new_2d(images::FLOATS, 1, 1))?;
            let mut slices = [whole.map_mut(queue, ..)?, part.map_discard(queue, ..1)?];
            let rest = (
                other.map(queue, ..)?,
                image.map_mut::<f32>(queue, image.region())?,
                Pinned::<u8>::zeros(queue, 1)?,
            );
            slices.iter_mut().for_each(|slice| slice[0] = 7);

            let gate = UserEvent::new(&rig.context)?;
            queue.after(&[&gate]).barrier()?;
            drop((slices, rest));
            assert_eq!([whole.to_vec(&rig.queue)?, part.to_vec(&rig.queue)?], [[7, 1]; 2]);
        }
    }
    Ok(())
}

#[test]
#[cfg(feature = "svm")]
fn a_mapping_of_shared_memory_ends_although_its_queue_is_held_up() -> Outcome {
    let (rig, kind) = (Rig::new(), cl_info::svm::Kind::Coarse);
    if !kind.is_supported_by(&rig.device) {
        skip("the device has no coarse-grained shared memory");
        return Ok(());
    }
    let (x, gate) =
        (cl_info::Svm::from_slice(&rig.queue, kind, &[1_u32])?, UserEvent::new(&rig.context)?);
    let mut mapped = x.map_mut(&rig.queue)?;
    mapped[0] = 7;
    rig.queue.after(&[&gate]).marker()?;
    drop(mapped);
    assert_eq!(x.to_vec(&rig.second_queue())?, [7]);
    Ok(())
}

#[test]
fn a_read_waits_for_a_launch_and_not_for_what_is_behind_that() -> Outcome {
    let rig = Rig::new();
    let set = rig.kernel("kernel void set(global uint* x) { *x = 7; }", "set");
    let (x, y, gate) = (rig.counting(1), rig.counting(1), UserEvent::new(&rig.context)?);
    // SAFETY: the buffer has the one element.
    unsafe { set.launch(&rig.queue, 1, (&x,)) }?;
    y.fill(rig.queue.after(&[&gate]), .., 1)?;
    assert_eq!(x.to_vec(&rig.second_queue())?, [7]);
    Ok(())
}

#[test]
fn a_command_can_be_awaited_ahead_of_one_that_is_held_up() -> Outcome {
    let rig = Rig::new();
    let (x, gate) = (rig.counting(1), UserEvent::new(&rig.context)?);
    let filled = x.fill(&rig.queue, .., 7)?;
    rig.queue.after(&[&gate]).marker()?;
    pollster::block_on(filled.into_future())
}

#[test]
fn a_wait_ends_at_its_time_limit_and_the_work_goes_on() -> Outcome {
    let rig = Rig::new();
    let (short, long) = (Duration::from_millis(5), Duration::from_secs(100));
    for queue in &rig.queue_of_each_order() {
        let (x, gate) = (rig.counting(1), UserEvent::new(&rig.context)?);
        let filled = x.fill(queue.after(&[&gate]), .., 7)?;
        fails(filled.wait_timeout(short), ErrorKind::TimedOut, "5ms");
        fails(queue.finish_timeout(short), ErrorKind::TimedOut, "5ms");
        gate.complete()?;
        queue.finish_timeout(long)?;
        filled.wait_timeout(Duration::ZERO)?;
        // Nothing else flushes this one.
        x.fill(queue, .., 8)?.wait_timeout(Duration::MAX)?;
        assert_eq!(x.to_vec(queue)?, [8]);
    }
    Ok(())
}

#[test]
fn futures_may_be_polled_once_and_dropped() -> Outcome {
    let rig = Rig::new();
    let x = rig.counting(64);
    for _ in 0..100 {
        for _ in 0..16 {
            let future = std::pin::pin!(x.read_async(&rig.queue, 0, vec![1; 64])?.into_future());
            let _ = future.poll(&mut std::task::Context::from_waker(std::task::Waker::noop()));
        }
        assert_eq!(x.to_vec(&rig.queue)?[63], 63);
    }
    Ok(())
}
