use crate::tracked::Tracked;
use crate::*;
use cl_info::Image;
use cl_info::event::UserEvent;
use cl_info::memory::{Access, Aligned, HostAccess, ImageDesc, Region};
use cl_info::spec::{ChannelOrder, ChannelType, ImageFormat, MemFlags};
use std::sync::Arc;

#[test]
fn the_driver_is_given_the_flags() -> Outcome {
    let rig = Rig::new();
    let builder = Buffer::<u32>::builder(&rig.context);
    for (builder, flags) in [
        (builder, MemFlags::READ_WRITE),
        (builder.access(Access::ReadOnly), MemFlags::READ_ONLY),
        (
            builder.access(Access::WriteOnly).host_allocated(),
            MemFlags::WRITE_ONLY | MemFlags::ALLOC_HOST_PTR,
        ),
        (builder.host_access(HostAccess::None), MemFlags::READ_WRITE | MemFlags::HOST_NO_ACCESS),
    ] {
        assert_eq!(builder.zeros(8)?.flags()? - MemFlags::COPY_HOST_PTR, flags);
    }
    let in_place = builder.in_place().zeros(8)?.flags()?.contains(MemFlags::ALLOC_HOST_PTR);
    let is_cpu = rig.device.device_type()?.contains(cl_info::DeviceType::CPU);
    assert_eq!(in_place, is_cpu || rig.device.host_unified_memory()?);
    Ok(())
}

#[test]
fn the_host_is_held_to_its_access() -> Outcome {
    let rig = Rig::new();
    let (queue, rect) = (&rig.queue, Region::new([0], [1]).within([1]));
    for access in [HostAccess::ReadOnly, HostAccess::WriteOnly, HostAccess::None] {
        let whole = Buffer::builder(&rig.context).host_access(access).from_slice(&[5_u32; 64])?;
        let part = whole.sub_buffer(..1)?;
        let reads = [
            part.to_vec(queue).map(drop),
            part.read_rect(queue, rect, &mut [0]),
            part.read_async(queue, 0, vec![0])
                .and_then(|it| it.wait())
                .map(drop)
                .map_err(Error::from),
            part.map(queue, ..).map(drop),
            part.read_with(queue, .., |_| ()),
        ];
        let writes = [
            part.write(queue, 0, &[1]),
            part.write_rect(queue, rect, &[1]),
            part.write_async(queue, 0, vec![1])
                .and_then(|it| it.wait())
                .map(drop)
                .map_err(Error::from),
            part.map_discard(queue, ..).map(drop),
            part.write_with(queue, .., |it| it[0] = 1).map(drop),
        ];
        for (outcomes, allowed, words) in [
            (reads, HostAccess::ReadOnly, "cannot read"),
            (writes, HostAccess::WriteOnly, "cannot write"),
        ] {
            for outcome in outcomes {
                if access == allowed { outcome? } else { refused(outcome, words) }
            }
        }
        refused(part.map_mut(queue, ..), "the host cannot");
    }
    Ok(())
}

#[test]
fn a_buffer_that_the_host_cannot_write_still_gets_its_contents() -> Outcome {
    let rig = Rig::new();
    let builder = Buffer::builder(&rig.context).host_access(HostAccess::ReadOnly);
    for len in [2, 100_001] {
        let data = Vec::from_iter((0..len).map(|at| [at as u8, 1, 2]));
        let buffer = builder.from_slice(&data)?;
        assert!(buffer.to_vec(&rig.queue)? == data);
        buffer.fill(&rig.queue, 1.., [7, 8, 9])?;
        assert_eq!(buffer.to_vec(&rig.queue)?[..2], [[0, 1, 2], [7, 8, 9]]);
        assert!(builder.zeros(len)?.to_vec(&rig.queue)?.iter().all(|it| *it == [0; 3]));
    }
    Ok(())
}

#[test]
fn an_image_has_no_more_access_than_its_buffer() -> Outcome {
    let rig = Rig::new();
    let buffer = Buffer::<u32>::builder(&rig.context).access(Access::ReadOnly).zeros(4)?;
    let format =
        ImageFormat { order: ChannelOrder::RGBA, channel_type: ChannelType::UNSIGNED_INT8 };
    let desc = ImageDesc::new_1d_buffer(format, 4);
    refused(Image::over_buffer(&buffer, desc), "Access::ReadOnly");
    Image::over_buffer(&buffer, desc.access(Access::ReadOnly)).map(drop)
}

#[test]
fn given_memory_is_dropped_only_when_the_driver_is_done() -> Outcome {
    let (rig, token) = (Rig::new(), Arc::new(()));
    let source = "kernel void copy(global const uchar* from, global uchar* to) { *to = *from; }";
    let kernel = rig.kernel(source, "copy");
    for launches in [false, true] {
        let buffer = Buffer::builder(&rig.context).over(Tracked::new(&[3; 256], &token))?;
        assert!(buffer.flags()?.contains(MemFlags::USE_HOST_PTR));
        let (copy, gate) = (Buffer::<u8>::zeros(&rig.context, 1)?, UserEvent::new(&rig.context)?);
        match launches {
            // SAFETY: each buffer has a byte.
            true => unsafe { kernel.launch(rig.queue.after(&[&gate]), 1, (&buffer, &copy)) },
            false => buffer.copy_to(rig.queue.after(&[&gate]), ..1, &copy, 0).map(drop),
        }?;
        drop(buffer);
        // A driver may keep a kernel's last arguments.
        // SAFETY: as above.
        unsafe { kernel.launch(&rig.queue, 1, (&copy, &Buffer::<u8>::zeros(&rig.context, 1)?)) }?;
        rig.let_free_commands_end()?;
        assert_eq!(Arc::strong_count(&token), 2);
        gate.complete()?;
        assert_eq!(copy.to_vec(&rig.queue)?, [3]);
        // The rig's watchdog bounds this. Drivers let go of a command's memory with a later one.
        while Arc::strong_count(&token) > 1 {
            copy.fill(&rig.queue, .., 0)?.wait()?;
        }
    }
    Ok(())
}

#[test]
fn given_memory_that_does_not_suit_is_given_back() -> Outcome {
    let rig = Rig::new();
    let page: &'static mut [u8] = &mut Box::leak(Box::new(Aligned::<u8>::zeros(64)?))[..];
    page[1] = 9;
    let error = Buffer::builder(&rig.context).over(&mut page[1..]).unwrap_err();
    assert!(error.to_string().contains("must start at a multiple of"), "{error}");
    assert_eq!(error.into_host().unwrap()[0], 9);
    refused(Aligned::<()>::zeros(1), "empty");
    fails(Aligned::<u32>::zeros(usize::MAX), ErrorKind::Driver, "out of memory");
    Ok(())
}
