//! Buffers of no elements.

use crate::*;
use cl_info::Pinned;
use cl_info::kernel::Held;
use cl_info::memory::{Access, Aligned, HostAccess, Pool, Region};
use cl_info::spec::{MemFlags, MemObjectType};

const IS_NULL: &str =
    "kernel void is_null(global const uint* x, global uint* answer) { *answer = x == 0; }";

/// One from each way to make a buffer.
fn empty_buffers(rig: &Rig) -> Result<Vec<Buffer<u32>>, Error> {
    let (Rig { context, queue, .. }, pool) = (rig, Pool::new(&rig.context, 1 << 20));
    Ok(vec![
        Buffer::zeros(context, 0)?,
        Buffer::from_slice(context, &[])?,
        // SAFETY: it has no element to read.
        unsafe { Buffer::uninit(context, 0) }?,
        Buffer::builder(context).in_place().zeros(0)?,
        Buffer::builder(context).over(Vec::new())?,
        Buffer::builder(context).over(Aligned::zeros(0)?)?,
        Buffer::<[u8; 3]>::zeros(context, 0)?.cast()?,
        Buffer::zeros(context, 0)?.sub_buffer(..)?,
        rig.counting(4).sub_buffer(1..1)?,
        rig.counting(4).sub_buffer(4..)?,
        pool.zeros(queue, 0)?,
        pool.from_slice(queue, &[])?,
    ])
}

#[test]
fn every_command_on_an_empty_buffer_does_nothing() -> Outcome {
    let rig = Rig::new();
    let (queue, full) = (&rig.queue, rig.counting(2));
    for empty in empty_buffers(&rig)? {
        assert!(empty.is_empty() && empty.to_vec(queue)?.is_empty());
        empty.write(queue, 0, &[])?;
        empty.read(queue, 0, &mut [])?;
        empty.write_async(queue, 0, Vec::new())?.wait()?;
        assert!(empty.read_async(queue, 0, Pinned::zeros(queue, 0)?)?.wait()?.is_empty());
        empty.fill(queue, .., 7)?.wait()?;
        empty.copy_to(queue, .., &full, 2)?.wait()?;
        empty.copy_to(queue, .., &empty, 0)?.wait()?;
        full.copy_to(queue, 1..1, &empty, 0)?.wait()?;
        empty.migrate(queue)?.wait()?;
        assert!(empty.map(queue, ..)?.is_empty() && empty.map_discard(queue, ..)?.is_empty());
        empty.map_mut(queue, ..)?.unmap_async()?.wait()?;
        empty.map_mut_async(queue, ..)?.wait()?.unmap()?;
        drop(empty.map_async(queue, ..)?);
        empty.write_with(queue, .., |elements| assert!(elements.is_empty()))?.wait()?;
        assert_eq!(empty.read_with(queue, .., <[u32]>::len)?, 0);
    }
    let nothing = full.map_mut(queue, 1..1)?;
    assert_eq!((full.to_vec(queue)?, nothing.len()), (vec![0, 1], 0));
    queue.finish()
}

#[test]
fn an_empty_buffer_is_checked_like_any_other() -> Outcome {
    let rig = Rig::new();
    let (queue, empty) = (&rig.queue, rig.counting(0));
    refused(empty.write(queue, 0, &[1]), "outside a buffer of 0");
    refused(empty.map(queue, ..1), "outside a buffer of 0");
    refused(empty.sub_buffer(1..1), "outside a buffer of 0");
    refused(rig.counting(1).copy_to(queue, .., &empty, 0), "outside a buffer of 0");
    refused(empty.read_rect(queue, Region::new([0], [1]).within([1]), &mut [0]), "outside");
    refused(empty.to_vec(&rig.foreign_queue().1), "context");
    let hidden = Buffer::<u32>::builder(&rig.context).host_access(HostAccess::None).zeros(0)?;
    refused(hidden.to_vec(queue), "HostAccess::None");
    let floats = empty.cast::<f32>()?;
    let mut kernel = rig.kernel(IS_NULL, "is_null");
    refused(kernel.set_arg(0, &floats), "Buffer<f32>");
    Ok(())
}

#[test]
fn an_empty_buffer_answers_its_getters() -> Outcome {
    let rig = Rig::new();
    let empty = Buffer::<u32>::builder(&rig.context).access(Access::ReadOnly).zeros(0)?;
    assert_eq!((empty.size()?, empty.offset()?, empty.map_count()?), (0, 0, 0));
    assert_eq!((empty.mem_type()?, empty.flags()?), (MemObjectType::BUFFER, MemFlags::READ_ONLY));
    assert_eq!((&empty.context()?, empty.associated_memobject()?), (&rig.context, None));
    assert!(empty.as_raw().is_null() && empty.host_ptr()?.is_none() && !empty.uses_svm_pointer()?);
    fails(empty.reference_count(), ErrorKind::Unsupported, "an empty buffer");
    assert!(*empty == *empty.clone() && *empty != *rig.counting(0) && *empty != *rig.counting(1));
    Ok(())
}

#[test]
fn a_kernel_gets_a_null_pointer_for_an_empty_buffer() -> Outcome {
    let rig = Rig::new();
    let (mut kernel, answer) = (rig.kernel(IS_NULL, "is_null"), rig.counting(1));
    for buffer in empty_buffers(&rig)?.into_iter().flat_map(|empty| [rig.counting(1), empty]) {
        // SAFETY: the kernel writes one element of `answer`, and reads nothing.
        unsafe { kernel.launch(&rig.queue, 1, (&buffer, &answer)) }?;
        assert_eq!(answer.to_vec(&rig.queue)?, [u32::from(buffer.is_empty())]);
    }
    kernel.set_arg(0, rig.counting(0))?;
    answer.fill(&rig.queue, .., 9)?;
    // SAFETY: as above.
    unsafe { kernel.launch(&rig.queue, 1, (Held, &answer)) }?;
    assert_eq!(answer.to_vec(&rig.queue)?, [1]);
    Ok(())
}
