use crate::*;
use cl_info::event::UserEvent;
use cl_info::memory::{Region, Staging};

const MAPPED: &str = "the memory is mapped";

#[test]
fn a_mapping_reads_and_writes_its_range() -> Outcome {
    let rig = Rig::new();
    let (buffer, queue) = (rig.counting(4), &rig.queue);
    let mut mapped = buffer.map_mut(queue, 1..3)?;
    assert_eq!(*mapped, [1, 2]);
    mapped[1] = 20;
    mapped.unmap()?;
    assert_eq!(*buffer.map(queue, ..)?, [0, 1, 20, 3]);
    refused(buffer.map(queue, 2..5), "outside");
    assert_eq!(buffer.to_vec(&rig.second_queue())?, [0, 1, 20, 3]);
    Ok(())
}

#[test]
fn nothing_else_reaches_mapped_memory() -> Outcome {
    let rig = Rig::new();
    let (whole, other, queue) =
        (rig.counting(2 * rig.step()), rig.counting(2), &rig.second_queue());
    let (part, floats) = (whole.sub_buffer(rig.step()..)?, whole.cast::<f32>()?);
    let saxpy = rig.kernel(SAXPY, "saxpy");
    // SAFETY: no work-item passes the kernel's test.
    let launch = || unsafe { saxpy.launch(&rig.queue, 1, (0_u32, 1_f32, &floats, &floats)) };
    launch()?;

    let mapped = part.map_mut(&rig.queue, ..1)?;
    for (alias, at) in [(&whole, rig.step()), (&part, 0), (&whole.sub_buffer(rig.step()..)?, 0)] {
        refused(alias.map(queue, ..), MAPPED);
        refused(alias.map_async(queue, at..=at), MAPPED);
        refused(alias.write(queue, at, &[1]), MAPPED);
        refused(alias.write_async(queue, at, vec![1]), MAPPED);
        refused(alias.write_rect(queue, Region::new([at], [1]).within([at + 1]), &[1]), MAPPED);
        refused(alias.fill(queue, .., 1), MAPPED);
        refused(alias.to_vec(queue), MAPPED);
        refused(alias.migrate(queue), MAPPED);
        refused(other.copy_to(queue, .., alias, at), MAPPED);
    }
    refused(launch(), MAPPED);
    assert_eq!(*mapped, [rig.step() as u32]);
    drop(mapped);
    launch()?;
    rig.queue.marker()?.wait()
}

#[test]
fn mappings_conflict_only_where_bytes_and_access_do() -> Outcome {
    let rig = Rig::new();
    let (queue, step) = (&rig.queue, rig.step());
    let (whole, copy) = (rig.counting(3 * step), rig.counting(1));
    let [_, second, third] =
        [0, 1, 2].map(|at| whole.sub_buffer(at * step..(at + 1) * step).unwrap());
    let (reading, also_reading) = (whole.map(queue, ..2)?, whole.map(queue, 1..3)?);
    let (mut left, mut right) = (whole.map_mut(queue, 3..4)?, second.map_mut(queue, ..1)?);
    (left[0], right[0]) = (30, 40);
    whole.copy_to(queue, 1..2, &copy, 0)?;
    whole.fill(queue, 4..5, 50)?;
    refused(whole.fill(queue, 2..3, 0), MAPPED);
    refused(whole.map_mut(queue, ..1), MAPPED);
    let set = rig.kernel("kernel void set(global uint* x) { *x = 60; }", "set");
    rig.run(&set, 1, (&third,))?;
    assert_eq!((&*reading, &*also_reading), (&[0, 1][..], &[1, 2][..]));
    drop((reading, left, also_reading, right));
    let all = whole.to_vec(queue)?;
    assert_eq!([all[2], all[3], all[4], all[step], all[2 * step]], [2, 30, 50, 40, 60]);
    assert_eq!(copy.to_vec(queue)?, [1]);
    Ok(())
}

#[test]
fn an_awaited_mapping_follows_other_queues_without_blocking() -> Outcome {
    let rig = Rig::new();
    let (buffer, gate) = (rig.counting(4), cl_info::event::UserEvent::new(&rig.context)?);
    buffer.fill(rig.second_queue().after(&[&gate]), .., 9)?;
    drop(buffer.map_async(&rig.queue, ..)?);
    let mapping = buffer.map_mut_async(&rig.queue, 1..3)?;
    refused(buffer.fill(&rig.queue, .., 0), MAPPED);
    gate.complete()?;
    let mut mapped = pollster::block_on(mapping.into_future())?;
    mapped[0] += 1;
    pollster::block_on(mapped.unmap_async()?.into_future())?;
    assert_eq!(buffer.to_vec(&rig.queue)?, [9, 10, 9, 9]);
    Ok(())
}

#[test]
fn a_discarding_mapping_shows_no_other_buffers_bytes() -> Outcome {
    let rig = Rig::new();
    for staging in [Staging::default(), Staging::default().forced()] {
        rig.context.set_staging(staging);
        for value in 1..4_u8 {
            let buffer = Buffer::<u8>::builder(&rig.context).zeros(5000)?;
            let mut mapped = buffer.map_discard(&rig.queue, 1..)?;
            assert!(mapped.iter().all(|it| *it == 0));
            mapped.fill(value);
            drop(mapped);
            buffer.write_with(&rig.queue, 2..3, |it| it[0] = 9)?;
            assert_eq!(buffer.read_with(&rig.queue, ..4, <[u8]>::to_vec)?, [0, value, 9, value]);
        }
    }
    Ok(())
}

#[test]
fn a_forgotten_mapping_keeps_the_memory_locked() -> Outcome {
    let rig = Rig::new();
    let buffer = rig.counting(2);
    let leaked: &'static [u32] = Box::leak(Box::new(buffer.map(&rig.queue, ..)?));
    refused(buffer.write(&rig.queue, 0, &[9]), MAPPED);
    drop(buffer);
    assert_eq!(leaked, [0, 1]);
    Ok(())
}

#[test]
fn a_mapping_outlives_every_other_object() -> Outcome {
    let rig = Rig::new();
    let (context, queue) = rig.foreign_queue();
    let mut mapped = Buffer::from_slice(&context, &[1, 2])?.map_mut(&queue, ..)?;
    drop((context, queue));
    std::thread::scope(|scope| drop(scope.spawn(|| mapped.reverse())));
    assert_eq!(*mapped, [2, 1]);
    mapped.unmap()
}

#[test]
fn a_mapping_waits_for_commands_on_other_queues() -> Outcome {
    let rig = Rig::new();
    let (buffer, other) = (rig.counting(1 << 16), rig.second_queue());
    let mut last = None;
    for value in 1..=20 {
        last = Some(buffer.fill(&other, .., value)?);
    }
    let mapped = buffer.map(&rig.queue, ..)?;
    assert_eq!(last.unwrap().command_execution_status()?, cl_info::spec::ExecutionStatus::COMPLETE);
    assert!(mapped.iter().all(|value| *value == 20));
    Ok(())
}

#[test]
fn a_mapping_is_aligned_for_its_element_or_an_error() -> Outcome {
    #[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(C, align(16384))]
    struct Wide([u8; 16384]);

    let rig = Rig::new();
    for buffer in [(); 4].map(|()| Buffer::<Wide>::zeros(&rig.context, 1).unwrap()) {
        match buffer.map(&rig.queue, ..) {
            Ok(mapped) => assert!(mapped.as_ptr().is_aligned()),
            failed => fails(failed, ErrorKind::Unsupported, "not aligned"),
        }
        assert_eq!(buffer.to_vec(&rig.queue)?.len(), 1);
    }
    Ok(())
}

#[test]
fn a_dropped_mapping_and_a_shorter_one_behind_it_change_nothing() -> Outcome {
    let rig = Rig::new();
    for staging in [Staging::default(), Staging::default().forced()] {
        rig.context.set_staging(staging);
        let (buffer, gate) = (rig.counting(1000), UserEvent::new(&rig.context)?);
        drop(buffer.map_mut_async(rig.queue.after(&[&gate]), 100..600)?);
        drop(buffer.map_mut_async(&rig.queue, 100..300)?);
        let shorter = buffer.map_mut_async(&rig.queue, 100..102)?;
        gate.complete()?;
        let mut shorter = shorter.wait()?;
        assert_eq!(*shorter, [100, 101]);
        shorter[1] = 7;
        shorter.unmap()?;
        let expected = Vec::from_iter((0..1000).map(|at| if at == 101 { 7 } else { at }));
        assert_eq!(buffer.to_vec(&rig.queue)?, expected);
    }
    Ok(())
}
