use crate::*;
use cl_info::event::UserEvent;
use cl_info::memory::Pool;

const LEN: usize = 1024;

#[test]
fn memory_is_reused_and_shows_no_earlier_bytes() -> Outcome {
    let rig = Rig::new();
    let (pool, other) = (Pool::new(&rig.context, 1 << 20), rig.second_queue());
    let first = pool.from_slice(&rig.queue, &[7_u32; LEN])?;
    let raw = first.as_raw();
    drop(first);
    assert_eq!(pool.held(), 4 * LEN);

    // The clearing is held back, and a read on another queue must not pass it.
    let gate = UserEvent::new(&rig.context)?;
    rig.queue.after(&[&gate]).barrier()?;
    let second = pool.zeros::<u32>(&rig.queue, LEN - 3)?;
    assert_eq!((second.as_raw(), second.len(), pool.held()), (raw, LEN - 3, 0));
    let reading = second.read_async(&other, 0, vec![1; LEN - 3])?;
    other.flush()?;
    rig.assert_held_back(reading.event());
    gate.complete()?;
    assert_eq!(reading.wait()?, [0; LEN - 3]);
    Ok(())
}

#[test]
fn memory_that_a_pending_command_uses_is_not_handed_out() -> Outcome {
    let rig = Rig::new();
    let saxpy = rig.kernel(SAXPY, "saxpy");
    let cases = [(false, false), (false, true), (true, false), (true, true)];
    let on_each_queue =
        |case| rig.queue_of_each_order().into_iter().map(move |queue| (case, queue));
    for ((launches, drops_queue), queue) in cases.into_iter().flat_map(on_each_queue) {
        let (pool, gate) = (Pool::new(&rig.context, 1 << 20), UserEvent::new(&rig.context)?);
        let (x, y) =
            (pool.from_slice(&rig.queue, &[2_f32; LEN])?, Buffer::<f32>::zeros(&rig.context, LEN)?);
        let raw = x.as_raw();
        let (part, after) = (x.sub_buffer(..1)?, [&*gate]);
        match launches {
            // SAFETY: both buffers have the one element.
            true => unsafe { saxpy.launch(queue.after(&after), 1, (1_u32, 1_f32, &part, &y)) },
            false => part.copy_to(queue.after(&after), .., &y, 0).map(drop),
        }?;
        let done = queue.marker()?;
        let _kept = Some(queue).filter(|_| !drops_queue);
        drop((x, part));
        let next = pool.from_slice(&rig.queue, &[9_f32; LEN])?;
        assert_ne!(next.as_raw(), raw);
        gate.complete()?;
        done.wait()?;
        assert_eq!(y.to_vec(&rig.queue)?[0], 2.0);
        let mut taken = vec![next];
        eventually("the pool hands the memory out again", || {
            taken.push(pool.from_slice(&rig.queue, &[0_f32; LEN]).unwrap());
            taken.last().unwrap().as_raw() == raw
        });
    }
    Ok(())
}

#[test]
fn after_a_burst_one_block_serves_a_loop_that_waits() -> Outcome {
    let rig = Rig::new();
    let (pool, saxpy) = (Pool::new(&rig.context, 1 << 20), rig.kernel(SAXPY, "saxpy"));
    let take = || pool.zeros::<f32>(&rig.queue, LEN);
    let y = Buffer::<f32>::zeros(&rig.context, 1)?;
    let burst = [take()?, take()?, take()?];
    let newest = burst[2].as_raw();
    drop(burst);
    for _ in 0..4 {
        rig.queue.finish()?;
        let x = take()?;
        assert_eq!(x.as_raw(), newest);
        // SAFETY: both buffers have the one element.
        unsafe { saxpy.launch(&rig.queue, 1, (1_u32, 1_f32, &x, &y)) }?;
    }
    Ok(())
}

#[test]
fn a_pool_keeps_to_its_limit_and_frees_the_oldest() -> Outcome {
    let rig = Rig::new();
    let pool = Pool::new(&rig.context, 3 * LEN);
    let take = |len| pool.from_slice(&rig.queue, &vec![1_u8; len]);
    let (small, large, too_large) =
        (take(LEN)?, [take(2 * LEN)?, take(2 * LEN)?], take(3 * LEN + 1)?);
    let newest = large[1].as_raw();
    drop((small, large, too_large));
    assert_eq!(pool.held(), 2 * LEN);
    assert_eq!(take(2 * LEN)?.as_raw(), newest);
    pool.clear();
    assert_eq!(pool.held(), 0);

    refused(pool.zeros::<u8>(&rig.foreign_queue().1, 1), "another context");
    let survivor = take(LEN)?;
    drop(pool);
    assert_eq!(survivor.to_vec(&rig.queue)?, [1; LEN]);
    Ok(())
}

#[test]
fn a_mapping_keeps_its_memory_out_of_the_pool() -> Outcome {
    let rig = Rig::new();
    let pool = Pool::new(&rig.context, 1 << 20);
    let mapped = pool.from_slice(&rig.queue, &[4_u8; LEN])?.map(&rig.queue, ..)?;
    pool.from_slice(&rig.queue, &[5_u8; LEN])?;
    assert_eq!(*mapped, [4; LEN]);
    Ok(())
}

#[test]
fn busy_scratch_memory_goes_only_to_scratch_of_its_own_queue() -> Outcome {
    let rig = Rig::new();
    let (pool, gate) = (Pool::new(&rig.context, 1 << 20), UserEvent::new(&rig.context)?);
    // SAFETY: the queues are in order, each buffer is used only on its own, and none is read.
    let scratch = |queue| unsafe { pool.scratch::<u32>(queue, LEN) };
    let first = scratch(&rig.queue)?;
    let raw = first.as_raw();
    first.fill(rig.queue.after(&[&gate]), .., 7)?;
    drop(first);
    // This one is dropped unused, and the memory is still busy afterwards.
    assert_eq!(scratch(&rig.queue)?.as_raw(), raw);

    let other = rig.second_queue();
    let (elsewhere, ordinary) = (scratch(&other)?, pool.zeros::<u32>(&rig.queue, LEN)?);
    assert!(elsewhere.as_raw() != raw && ordinary.as_raw() != raw);
    gate.complete()?;
    rig.queue.finish()?;
    assert_eq!(scratch(&other)?.as_raw(), raw);
    Ok(())
}
