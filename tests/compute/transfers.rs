use crate::*;
use cl_info::Pinned;
use cl_info::event::UserEvent;

#[test]
fn pinned_memory_is_aligned_zeroed_and_reusable() -> Outcome {
    let rig = Rig::new();
    let (buffer, queue) = (rig.counting(1000), &rig.second_queue());
    let mut host = Pinned::<u32>::zeros(&rig.queue, 1000)?;
    let address = host.as_ptr();
    assert_eq!((address.addr() % 4096, &*host), (0, &[0; 1000][..]));
    for round in 1..4 {
        host.fill(round);
        host = buffer.write_async(queue, 0, host)?.wait()?;
        host.fill(0);
        host = pollster::block_on(buffer.read_async(queue, 0, host)?.into_future())?;
        assert_eq!((host.as_ptr(), &*host), (address, &[round; 1000][..]));
    }
    refused(Pinned::<()>::zeros(queue, 1), "empty");
    refused(Pinned::<u32>::zeros(queue, usize::MAX), "address space");
    Ok(())
}

#[test]
fn a_refused_transfer_gives_its_memory_back() {
    let rig = Rig::new();
    let failure = rig.counting(2).write_async(&rig.queue, 1, vec![7, 8]).unwrap_err();
    assert_eq!(failure.error().kind(), ErrorKind::InvalidArgument);
    assert_eq!(failure.into_host(), Some(vec![7, 8]));
}

#[test]
fn dropping_or_forgetting_a_transfer_leaves_its_memory_alone() -> Outcome {
    const LEN: usize = 4096;
    let rig = Rig::new();
    let (buffer, gate) = (rig.counting(2 * LEN), UserEvent::new(&rig.context)?);
    let gated = [&*gate];
    let queue = rig.queue.after(&gated);
    drop(buffer.write_async(queue, 0, vec![7; LEN])?);
    std::mem::forget(buffer.write_async(queue, LEN, vec![7; LEN])?);
    drop(buffer.read_async(queue, 0, vec![0; LEN])?.into_future());
    // These would take the place of memory that had been freed too soon.
    let bystanders = vec![vec![1_u32; LEN]; 8];
    gate.complete()?;
    assert_eq!(buffer.to_vec(&rig.queue)?, [7; 2 * LEN]);
    assert!(bystanders.iter().flatten().all(|value| *value == 1));
    Ok(())
}

#[test]
fn a_transfer_outlives_every_other_object() -> Outcome {
    let rig = Rig::new();
    let (context, queue) = rig.foreign_queue();
    let host = Pinned::zeros(&queue, 2)?;
    let reading = Buffer::from_slice(&context, &[1, 2])?.read_async(&queue, 0, host)?;
    drop((context, queue));
    let host = std::thread::spawn(|| reading.wait().map_err(Error::from)).join().unwrap()?;
    assert_eq!(*host, [1, 2]);
    Ok(())
}

#[test]
fn pinned_memory_gives_the_buffer_that_it_maps() -> Outcome {
    let rig = Rig::new();
    let pinned = cl_info::Pinned::<u64>::zeros(&rig.queue, 100)?;
    if pinned.as_raw().is_null() {
        assert!(rig.device.device_type()?.contains(cl_info::spec::DeviceType::GPU));
        skip("this GPU's host-allocated memory was measured to be of no use");
        return Ok(());
    }
    // SAFETY: the handle is live, and no command is made on it.
    let memory = unsafe { cl_info::Memory::from_raw(pinned.as_raw()) }?;
    assert!(memory.flags()?.contains(cl_info::spec::MemFlags::ALLOC_HOST_PTR));
    assert!(pinned.raw_offset() + size_of_val(&*pinned) <= memory.size()?);
    Ok(())
}
