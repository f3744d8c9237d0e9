//! The shared memory that a launch reaches through pointers.

use super::storage::SvmStorage;
use super::{Kind, View};
use crate::loader::call;
use crate::quirks::Remedies;
use crate::track::{Effect, Touch};
use crate::{Error, Queue, Result, sys};
use std::collections::BTreeSet;
use std::ffi::c_void;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// All that a launch's arguments point into, through any chain, but for the arguments themselves.
#[derive(Default)]
pub(crate) struct Reach(Vec<Arc<SvmStorage>>);

/// The serials of the memory that one `cl_kernel` was last told that it reaches.
#[derive(Default)]
pub(crate) struct SvmLists {
    opencl: Vec<u64>,
    intel: Vec<u64>,
}

impl Reach {
    pub(crate) fn of<'a>(
        arguments: impl Iterator<Item = &'a View> + Clone,
        queue: &Queue,
    ) -> Result<Self> {
        if !arguments.clone().any(|view| view.storage.has_targets.load(Relaxed)) {
            return Ok(Self::default());
        }
        let mut all = Vec::from_iter(arguments.map(|view| view.storage.clone()));
        let mut seen = BTreeSet::from_iter(all.iter().map(|storage| storage.serial()));
        let (arguments, mut next) = (all.len(), 0);
        while let Some(holder) = all.get(next).cloned() {
            holder.require_queue(queue).map_err(|error| error.context("following a pointer"))?;
            for (&serial, target) in &*holder.targets.lock() {
                if seen.insert(serial) {
                    all.push(target.upgrade().ok_or_else(dangling)?);
                }
            }
            next += 1;
        }
        Ok(Self(all.split_off(arguments)))
    }

    pub(crate) fn touches(&self) -> impl Iterator<Item = Touch<'_>> {
        self.0.iter().map(|storage| storage.touch(&storage.whole, Effect::Modify))
    }

    fn of_family(&self, is_unified: bool) -> impl Iterator<Item = &SvmStorage> + Clone {
        self.0.iter().map(|it| &**it).filter(move |it| it.kind.is_unified() == is_unified)
    }
}

#[cold]
fn dangling() -> Error {
    Error::invalid(
        "its shared memory points into some that has been dropped: keep that alive, or overwrite \
         those pointers and call `forget_dangling_pointers`",
    )
}

impl SvmLists {
    /// Gives false if the `cl_kernel` cannot be told of `reach`, and would go on with a list of memory
    /// that may have been freed.
    pub(crate) fn can_become(&self, reach: &Reach, remedies: &Remedies) -> bool {
        [(&self.opencl, false), (&self.intel, true)].into_iter().all(|(listed, is_unified)| {
            let mut reached = reach.of_family(is_unified).map(SvmStorage::serial);
            match remedies.can_replace_svm_list() {
                _ if listed.is_empty() => true,
                // Drivers refuse an empty list.
                true => reached.next().is_some(),
                false => reached.eq(listed.iter().copied()),
            }
        })
    }

    /// # Safety
    /// `kernel` is live, the caller's alone, and of the memory's context.
    pub(crate) unsafe fn set(&mut self, kernel: *mut c_void, reach: &Reach) -> Result<()> {
        for (listed, is_unified) in [(&mut self.opencl, false), (&mut self.intel, true)] {
            let reached = reach.of_family(is_unified);
            if reached.clone().next().is_some()
                && !reached.clone().map(SvmStorage::serial).eq(listed.iter().copied())
            {
                // A failure leaves it unknown what the driver has.
                *listed = vec![u64::MAX];
                // SAFETY: passed on from the caller.
                unsafe { tell(kernel, &Vec::from_iter(reached.clone())) }?;
                *listed = reached.map(SvmStorage::serial).collect();
            }
        }
        Ok(())
    }
}

/// # Safety
/// `kernel` is live, the caller's alone, and of the memory's context.
unsafe fn tell(kernel: *mut c_void, reached: &[&SvmStorage]) -> Result<()> {
    let Some(first) = reached.first() else { return Ok(()) };
    let name = match first.kind.is_unified() {
        false => sys::CL_KERNEL_EXEC_INFO_SVM_PTRS,
        true => sys::CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL,
    };
    let starts = Vec::from_iter(reached.iter().map(|it| it.block.at(0)));
    let (size, list) = (size_of_val(starts.as_slice()), starts.as_ptr().cast());
    // SAFETY: the list has that size, and is of live allocations.
    unsafe { call!(first.context.driver(), clSetKernelExecInfo(kernel, name, size, list)) }?;
    if first.context.tracker().remedies().usm_list_needs_indirect_access() {
        // SAFETY: passed on from the caller.
        reached.iter().try_for_each(|it| unsafe { allow_indirect_access(kernel, it) })?;
    }
    Ok(())
}

/// # Safety
/// `kernel` is live, the caller's alone, and of the memory's context.
unsafe fn allow_indirect_access(kernel: *mut c_void, to: &SvmStorage) -> Result<()> {
    let name = match to.kind {
        Kind::UsmHost => sys::CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL,
        Kind::UsmDevice => sys::CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL,
        Kind::UsmShared => sys::CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL,
        _ => return Ok(()),
    };
    let (size, yes) = (size_of::<u32>(), std::ptr::from_ref(&sys::CL_TRUE).cast());
    // SAFETY: the value is a `cl_bool`.
    unsafe { call!(to.context.driver(), clSetKernelExecInfo(kernel, name, size, yes)) }
}
