//! Buffers, sub-buffers and their mappings.

use super::rig::{Outcome, Rig, counting, on_threads, repeat, require};
use cl_info::event::UserEvent;
use cl_info::memory::Region;
use cl_info::spec::MemObjectType;
use cl_info::svm::Kind;
use cl_info::{Buffer, Svm};

pub fn shaped_copies_on_sub_buffer(rig: &Rig) -> Outcome {
    let (queue, step) = (&rig.queue, rig.step()?);
    let (whole, other) = (rig.counting(3 * step)?, rig.counting(4)?);
    let (part, own) = (whole.sub_buffer(step..step + 4)?, counting(step..step + 4));
    let (square, mut seen) = (Region::new([0, 0], [2, 2]).within([2, 2]), [0; 4]);
    part.read_rect(queue, square, &mut seen)?;
    assert_eq!(seen[..], own, "reading a rectangle");
    other.copy_rect_to(queue, square, &part, square)?;
    assert_eq!(part.to_vec(queue)?, [0, 1, 2, 3], "copying a rectangle in");
    part.write_rect(queue, square, &own)?;
    part.copy_rect_to(queue, square, &other, square)?;
    assert_eq!(other.to_vec(queue)?, own, "writing a rectangle, and copying it out");
    if rig.device.image_support()? {
        let image = rig.image(MemObjectType::IMAGE2D, [2, 2, 1])?;
        image.copy_from_buffer(queue, image.region(), &part, 0)?;
        assert_eq!(image.to_vec::<u32>(queue)?, own, "copying to an image");
        part.fill(queue, .., 0)?;
        image.copy_to_buffer(queue, image.region(), &part, 0)?;
    }
    assert!(whole.to_vec(queue)? == counting(0..3 * step), "the parent has wrong bytes");
    Ok(())
}

pub fn drop_sub_buffers_beside_commands(rig: &Rig) -> Outcome {
    let step = rig.step()?;
    let whole = rig.counting(4 * step)?;
    on_threads(|thread| {
        let (queue, start) = (rig.second_queue()?, thread * step);
        repeat(|round| {
            whole.sub_buffer(start..start + step)?.fill(&queue, .., round)?;
            let mut seen = [0];
            whole.read(&queue, start, &mut seen)?;
            assert_eq!(seen, [round]);
            Ok(())
        })
    })
}

pub fn command_outlives_sub_buffer(rig: &Rig) -> Outcome {
    let step = rig.step()?;
    repeat(|_| {
        let whole = rig.counting(4 * step)?;
        let (part, gate) = (whole.sub_buffer(step..2 * step)?, UserEvent::new(&rig.context)?);
        let reading = whole.read_async(rig.queue.after(&[&gate]), 1, vec![0; 2])?;
        drop((part, whole));
        gate.complete()?;
        rig.queue.finish()?;
        assert_eq!(reading.wait()?, [1, 2]);
        Ok(())
    })
}

pub fn overlap_sub_buffers(rig: &Rig) -> Outcome {
    let (add, step) = (rig.kernel("add")?, rig.step()?);
    let whole = rig.counting(8 * step)?;
    for round in 0..20 {
        let older = whole.sub_buffer(3 * step..7 * step + round)?;
        older.write(&rig.queue, 0, &[0])?;
        for _ in 0..50 {
            // SAFETY: the kernel touches the first element.
            unsafe { rig.launch(&add, (&older, 1_u32)) }?;
        }
        let newer = whole.sub_buffer(2 * step..4 * step)?;
        assert_eq!(newer.to_vec(&rig.queue)?[step], 50);
        newer.fill(&rig.queue, .., 7)?;
        drop(older);
        assert_eq!(newer.to_vec(&rig.queue)?[0], 7);
    }
    Ok(())
}

/// A fill of a sub-buffer is under way while other bytes of its parent are used on another queue.
pub fn use_aliases_on_two_queues(rig: &Rig) -> Outcome {
    let (other, step) = (rig.second_queue()?, rig.step()?);
    let whole = rig.counting(64 * step)?;
    let part = whole.sub_buffer(step..)?;
    repeat(|round| {
        let mut seen = [0];
        whole.write(&rig.queue, 0, &[round])?;
        part.fill(&rig.queue, 1.., round)?;
        rig.queue.flush()?;
        part.write(&other, 0, &[round])?;
        whole.read(&other, 0, &mut seen)?;
        assert_eq!(seen, [round], "the parent's own bytes");
        let is_right = whole.to_vec(&other)?[step..].iter().all(|it| *it == round);
        assert!(is_right, "the sub-buffer has wrong bytes");
        Ok(())
    })
}

pub fn migrate_beside_commands(rig: &Rig) -> Outcome {
    let buffer = rig.counting(4)?;
    on_threads(|thread| {
        let queue = rig.second_queue()?;
        repeat(|_| {
            let mut seen = [0];
            if thread % 2 == 0 {
                buffer.migrate(&queue)?;
            }
            buffer.read(&queue, 3, &mut seen)?;
            assert_eq!(seen, [3]);
            Ok(queue.finish()?)
        })
    })
}

pub fn migrate_sub_buffers(rig: &Rig) -> Outcome {
    let (queue, step) = (&rig.queue, rig.step()?);
    repeat(|round| {
        let whole = rig.counting(4 * step)?;
        let (part, gate) = (whole.sub_buffer(step..3 * step)?, UserEvent::new(&rig.context)?);
        let objects = [&whole, &part];
        // The round's bits choose the objects and the directions.
        let bit = |place: u32| round >> place & 1 == 1;
        objects[usize::from(bit(0))].migrate(queue)?;
        part.fill(queue.after(&[&gate]), .., round)?;
        objects[usize::from(bit(1))].migrate_to_host(queue)?;
        objects[usize::from(bit(2))].migrate(queue)?;
        gate.complete()?;
        assert_eq!(whole.to_vec(queue)?[step - 1..=step], [step as u32 - 1, round]);
        Ok(())
    })
}

pub fn abandon_mapping(rig: &Rig) -> Outcome {
    let (buffer, gate) = (rig.counting(1000)?, UserEvent::new(&rig.context)?);
    drop(buffer.map_mut_async(rig.queue.after(&[&gate]), 100..600)?);
    drop(buffer.map_mut_async(&rig.queue, 100..300)?);
    let shorter = buffer.map_mut_async(&rig.queue, 100..102)?;
    gate.complete()?;
    let shorter = shorter.wait()?;
    assert_eq!(*shorter, [100, 101]);
    shorter.unmap()?;
    assert!(buffer.to_vec(&rig.queue)? == counting(0..1000), "the buffer has lost bytes");
    Ok(())
}

#[cfg(target_os = "linux")]
pub fn run_out_of_memory(rig: &Rig) -> Outcome {
    const SIZE: usize = 256 << 20;
    let is_cpu = rig.device.device_type()?.contains(cl_info::DeviceType::CPU);
    require(is_cpu, "only a CPU's memory can be limited")?;
    require(rig.device.max_mem_alloc_size()? >= SIZE as u64, "the device's buffers are too small")?;
    // The driver's threads and ours take their stacks now.
    Buffer::<u8>::zeros(&rig.context, 1 << 20)?.to_vec(&rig.queue)?;

    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let used = status.lines().find_map(|line| line.strip_prefix("VmSize:"));
    let kib = used.and_then(|text| text.split_whitespace().next()?.parse::<libc::rlim_t>().ok());
    let is_limited = kib.is_some_and(|kib| {
        let bytes = (kib << 10) + SIZE as libc::rlim_t / 2;
        let limit = libc::rlimit { rlim_cur: bytes, rlim_max: bytes };
        // SAFETY: the call only reads `limit`.
        unsafe { libc::setrlimit(libc::RLIMIT_AS, &limit) == 0 }
    });
    require(is_limited, "the process's memory cannot be limited")?;
    // An error is right, and so is success where the system ignores the limit.
    let _ = Buffer::<u8>::zeros(&rig.context, SIZE).and_then(|it| it.read(&rig.queue, 0, &mut [0]));
    Ok(())
}

#[cfg(not(target_os = "linux"))]
pub fn run_out_of_memory(_: &Rig) -> Outcome {
    require(false, "the process's memory can be limited only on Linux")
}

pub fn fill_over_four_gibibytes(rig: &Rig) -> Outcome {
    // With an odd length, the pattern stays one byte wide.
    let len = usize::try_from((1_u64 << 32) + 4097).unwrap_or(usize::MAX);
    require(rig.device.max_mem_alloc_size()? >= len as u64, "the device's buffers are too small")?;
    let places = [0, (1 << 30) - 1, 1 << 30, len / 2, len - 1];
    let (buffer, mut seen) = (Buffer::<u8>::zeros(&rig.context, len)?, [0]);
    buffer.fill(&rig.queue, .., 3)?;
    for place in places {
        buffer.read(&rig.queue, place, &mut seen)?;
        assert_eq!(seen, [3], "at {place} of a buffer");
    }
    drop(buffer);
    if Kind::Coarse.is_supported_by(&rig.device) {
        let shared = Svm::<u8>::zeros(&rig.queue, Kind::Coarse, len)?;
        shared.fill(&rig.queue, .., 5)?;
        for place in places {
            shared.read(&rig.queue, place, &mut seen)?;
            assert_eq!(seen, [5], "at {place} of shared memory");
        }
    }
    Ok(())
}

pub fn copy_columns_of_square(rig: &Rig) -> Outcome {
    let source = Buffer::from_slice(&rig.context, &[1_u8, 2, 3, 4, 5, 6, 7, 8, 9])?;
    let target = Buffer::<u8>::zeros(&rig.context, 9)?;
    let columns = Region::new([0, 0], [2, 3]).within([3, 3]);
    source.copy_rect_to(&rig.queue, columns, &target, columns)?;
    assert_eq!(target.to_vec(&rig.queue)?, [1, 2, 0, 4, 5, 0, 7, 8, 0]);
    Ok(())
}
