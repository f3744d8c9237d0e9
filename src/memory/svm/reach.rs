//! The shared memory that a launch may use: its arguments, and all that they point into.

use super::allocation::Allocation;
use super::{Kind, View, lock};
use crate::loader::call;
use crate::quirks::Quirk;
use crate::{Error, Event, Queue, Result, sys};
use std::collections::BTreeSet;
use std::ffi::c_void;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// What one `cl_kernel` needs for that.
#[derive(Default)]
pub(crate) struct Reach {
    /// The arguments first. Between launches it is empty, and only keeps its room.
    allocations: Vec<Arc<Allocation>>,
    /// How many of them are arguments.
    arguments: usize,
    /// The serials of those that the driver was last told of: OpenCL's, and Intel's.
    listed: [Vec<u64>; 2],
}

/// While this lives, none of the memory can be mapped or freed. Then it notes the launch in each.
pub(crate) struct Using<'a> {
    allocations: &'a mut Vec<Arc<Allocation>>,
    /// How many of them are in use.
    begun: usize,
    queue: &'a Queue,
    event: Option<Event>,
}

impl Reach {
    /// Whether a launch need not `follow` and `begin`.
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.allocations.is_empty() && self.listed.iter().all(Vec::is_empty)
    }

    /// For a launch that will not `begin` after all.
    pub(crate) fn clear(&mut self) {
        self.allocations.clear();
    }

    #[inline]
    pub(crate) fn add(&mut self, argument: &View) {
        self.allocations.push(argument.allocation.clone());
    }

    /// Adds what the arguments point into. Gives false if this `cl_kernel` cannot be told of that,
    /// and would go on with a list of memory that may have been freed.
    pub(crate) fn follow(&mut self, queue: &Queue) -> Result<bool> {
        self.arguments = self.allocations.len();
        if self.allocations.iter().any(|it| it.has_targets.load(Relaxed)) {
            add_targets(&mut self.allocations, queue)?;
        }
        let can_replace = |(listed, is_unified): (&Vec<u64>, bool)| {
            let mut reached = targets(&self.allocations[self.arguments..], is_unified);
            match queue.driver().has(Quirk::LaunchFollowsStaleSvmList) {
                _ if listed.is_empty() => true,
                true => reached.map(|it| &it.serial).eq(listed),
                // Drivers refuse an empty list.
                false => reached.next().is_some(),
            }
        };
        Ok(self.listed.iter().zip([false, true]).all(can_replace))
    }

    /// Tells the driver what `follow` found, and keeps the host from all the memory.
    ///
    /// # Safety
    /// `kernel` is live, the caller's alone, and of the queue's context.
    pub(crate) unsafe fn begin<'a>(
        &'a mut self,
        kernel: *mut c_void,
        queue: &'a Queue,
    ) -> Result<Using<'a>> {
        let arguments = self.arguments;
        let mut using = Using { allocations: &mut self.allocations, begun: 0, queue, event: None };
        if let found @ [_, ..] = &using.allocations[arguments..] {
            for (listed, is_unified) in self.listed.iter_mut().zip([false, true]) {
                // SAFETY: passed on from the caller.
                unsafe { tell(kernel, listed, &Vec::from_iter(targets(found, is_unified))) }?;
            }
        }
        while let Some(next) = using.allocations.get(using.begun) {
            next.begin_use().map_err(|error| match using.begun < arguments {
                true => error,
                false => error.context("following a pointer"),
            })?;
            using.begun += 1;
        }
        Ok(using)
    }
}

fn add_targets(allocations: &mut Vec<Arc<Allocation>>, queue: &Queue) -> Result<()> {
    let (mut seen, mut next) = (BTreeSet::new(), 0);
    seen.extend(allocations.iter().map(|it| it.serial));
    while let Some(holder) = allocations.get(next).cloned() {
        holder.require_queue(queue).map_err(|error| error.context("following a pointer"))?;
        for (&serial, target) in &*lock(&holder.targets) {
            if seen.insert(serial) {
                allocations.push(target.upgrade().ok_or_else(dangling)?);
            }
        }
        next += 1;
    }
    Ok(())
}

#[cold]
fn dangling() -> Error {
    Error::invalid(
        "its shared memory points into some that has been dropped: keep that alive, or overwrite \
         those pointers and call `forget_dangling_pointers`",
    )
}

fn targets(found: &[Arc<Allocation>], is_unified: bool) -> impl Iterator<Item = &Allocation> {
    found.iter().map(|it| &**it).filter(move |it| it.kind.is_unified() == is_unified)
}

/// # Safety
/// `kernel` is live, the caller's alone, and of the memory's context.
unsafe fn tell(kernel: *mut c_void, listed: &mut Vec<u64>, reached: &[&Allocation]) -> Result<()> {
    let serials = Vec::from_iter(reached.iter().map(|it| it.serial));
    let Some(first) = reached.first().filter(|_| serials != *listed) else { return Ok(()) };
    let name = match first.kind.is_unified() {
        false => sys::CL_KERNEL_EXEC_INFO_SVM_PTRS,
        true => sys::CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL,
    };
    let starts = Vec::from_iter(reached.iter().map(|it| it.block.at(0)));
    let (size, list) = (size_of_val(starts.as_slice()), starts.as_ptr().cast());
    // A failure leaves it unknown what the driver has.
    *listed = vec![u64::MAX];
    // SAFETY: the list has that size, and is of live allocations.
    unsafe { call!(first.block.driver(), clSetKernelExecInfo(kernel, name, size, list)) }?;
    if first.block.driver().has(Quirk::UsmPointerListNeedsIndirectFlags) {
        // SAFETY: passed on from the caller.
        reached.iter().try_for_each(|it| unsafe { allow_indirect_access(kernel, it) })?;
    }
    *listed = serials;
    Ok(())
}

/// # Safety
/// `kernel` is live, the caller's alone, and of the memory's context.
unsafe fn allow_indirect_access(kernel: *mut c_void, to: &Allocation) -> Result<()> {
    let name = match to.kind {
        Kind::UsmHost => sys::CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL,
        Kind::UsmDevice => sys::CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL,
        Kind::UsmShared => sys::CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL,
        _ => return Ok(()),
    };
    let (size, yes) = (size_of::<u32>(), std::ptr::from_ref(&sys::CL_TRUE).cast());
    // SAFETY: the value is a `cl_bool`.
    unsafe { call!(to.block.driver(), clSetKernelExecInfo(kernel, name, size, yes)) }
}

impl Using<'_> {
    /// For a launch that has an event.
    pub(crate) fn end_with(mut self, event: &Event) {
        self.event = Some(event.clone());
    }
}

impl Drop for Using<'_> {
    fn drop(&mut self) {
        let may_have_launched = self.begun == self.allocations.len();
        for allocation in &self.allocations[..self.begun] {
            if may_have_launched {
                allocation.pending.note(self.queue, self.event.as_ref());
            }
            allocation.end_use();
        }
        self.allocations.clear();
    }
}
