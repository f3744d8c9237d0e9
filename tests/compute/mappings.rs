use crate::*;
use cl_info::memory::Region;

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
    refused(buffer.map(queue, 2..2), "empty");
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

    let mapped = part.map(&rig.queue, ..1)?;
    for alias in [&whole, &part, &part.clone(), &whole.sub_buffer(..2)?] {
        refused(alias.map_mut(queue, ..), MAPPED);
        refused(alias.write(queue, 0, &[1]), MAPPED);
        refused(alias.write_async(queue, 0, vec![1]), MAPPED);
        refused(alias.write_rect(queue, Region::new([0], [1]).within([1]), &[1]), MAPPED);
        refused(alias.fill(queue, .., 1), MAPPED);
        refused(alias.to_vec(queue), MAPPED);
        refused(other.copy_to(queue, .., alias, 0), MAPPED);
    }
    refused(launch(), MAPPED);
    assert_eq!(*mapped, [rig.step() as u32]);
    drop(mapped);
    launch()?;
    rig.queue.marker()?.wait()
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
