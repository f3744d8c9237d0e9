//! The driver's calls for one block of shared memory. OpenCL's and Intel's differ only in name.

use super::Kind;
use crate::calls::Enqueue;
use crate::loader::{self, Owned};
use crate::quirks::lock_svm_allocation;
use crate::spec::{MemFlags, Status};
use crate::{Error, ErrorKind, Queue, Result, sys};
use std::ffi::c_void;
use std::ptr::{NonNull, null};
use std::sync::Arc;

/// That of `long16`, which kernels may assume. Drivers need not give more.
const ALIGNMENT: usize = 128;

/// The address of the bytes, and the functions for their kind.
pub(super) struct Block {
    start: Start,
    set_arg: (&'static str, sys::clSetKernelArgSVMPointer),
    copy: (&'static str, sys::clEnqueueSVMMemcpy),
    fill: (&'static str, sys::clEnqueueSVMMemFill),
}

/// Dropping it frees the bytes at once, so commands keep it until they end.
pub(super) struct BlockOwner {
    start: Start,
    context: Arc<Owned>,
    free: Free,
}

enum Free {
    Svm(sys::clSVMFree),
    Usm(sys::clMemFreeINTEL),
}

#[derive(Clone, Copy)]
struct Start(NonNull<c_void>);

// SAFETY: the memory belongs to no thread, and the tracker says who may touch it.
unsafe impl Send for Start {}
// SAFETY: as above.
unsafe impl Sync for Start {}

impl Block {
    /// Uninitialised memory for the queue's device.
    pub(super) fn new(
        queue: &Queue,
        kind: Kind,
        bytes: usize,
        alignment: usize,
    ) -> Result<(Self, BlockOwner)> {
        let (driver, context, device) = (queue.driver(), queue.own_context(), queue.own_device());
        kind.require(device)?;
        let lists = &|extension: &str| device.supports(extension);
        macro_rules! either {
            ($svm:ident, $usm:ident) => {
                match kind.is_unified() {
                    false => (stringify!($svm), driver.$svm()?),
                    true => (stringify!($usm), driver.$usm(lists)?),
                }
            };
        }
        let set_arg = either!(clSetKernelArgSVMPointer, clSetKernelArgMemPointerINTEL);
        let copy = either!(clEnqueueSVMMemcpy, clEnqueueMemcpyINTEL);
        let fill = either!(clEnqueueSVMMemFill, clEnqueueMemFillINTEL);
        let free = match kind.is_unified() {
            false => Free::Svm(driver.clSVMFree()?),
            true => Free::Usm(driver.clMemFreeINTEL(lists)?),
        };
        let start = context.tracker().with_room(|| allocate(queue, kind, bytes, alignment));
        let start = start.map_err(|error| match device.max_mem_alloc_size() {
            Ok(most) if bytes as u64 > most => Error::unsupported(format!(
                "{bytes} bytes exceed the device's largest allocation of {most} bytes"
            )),
            _ if alignment > ALIGNMENT => unaligned(alignment),
            _ => error.context(format_args!("allocating {bytes} bytes")),
        })?;
        let owner =
            BlockOwner { start: Start(start), context: context.tracker().context().clone(), free };
        if !start.addr().get().is_multiple_of(alignment) {
            return Err(unaligned(alignment));
        }
        Ok((Self { start: Start(start), set_arg, copy, fill }, owner))
    }

    #[inline]
    pub(super) fn at(&self, offset: usize) -> *mut u8 {
        self.start.0.as_ptr().cast::<u8>().wrapping_add(offset)
    }

    /// # Safety
    /// `kernel` is live, of this context and the caller's alone, who has the driver's lock for commands.
    #[inline]
    pub(super) unsafe fn pass(&self, offset: usize, kernel: *mut c_void, index: u32) -> Result<()> {
        let (name, set_arg) = self.set_arg;
        // SAFETY: passed on from the caller.
        loader::check(name, unsafe { set_arg(kernel, index, self.at(offset).cast()) })
    }

    /// # Safety
    /// Each end is host memory or this kind's, has `bytes` bytes, and outlives the command.
    pub(super) unsafe fn copy(
        &self,
        call: Enqueue,
        from: *const u8,
        to: *mut u8,
        bytes: usize,
    ) -> Result<()> {
        let ((name, copy), Enqueue { queue, count, list, event, .. }) = (self.copy, call);
        // SAFETY: passed on from the caller.
        loader::check(name, unsafe {
            copy(queue, 0, to.cast(), from.cast(), bytes, count, list, event)
        })
    }

    /// # Safety
    /// `to` starts `bytes` bytes of this block, which outlives the command. Both are multiples of
    /// the pattern's size, which is a power of two up to 128.
    pub(super) unsafe fn fill(
        &self,
        call: Enqueue,
        to: *mut u8,
        bytes: usize,
        pattern: &[u8],
    ) -> Result<()> {
        let ((name, fill), Enqueue { queue, count, list, event, .. }) = (self.fill, call);
        let (size, pattern) = (pattern.len(), pattern.as_ptr().cast());
        // SAFETY: the caller vouches for the memory, and the driver copies the pattern.
        loader::check(name, unsafe {
            fill(queue, to.cast(), pattern, size, bytes, count, list, event)
        })
    }
}

fn allocate(queue: &Queue, kind: Kind, bytes: usize, alignment: usize) -> Result<NonNull<c_void>> {
    let (driver, device) = (queue.driver(), queue.own_device());
    let (context, lists) = (queue.own_context().as_raw(), &|name: &str| device.supports(name));
    let (alignment, mut status) = (alignment.max(ALIGNMENT) as u32, 0);
    let _locks = (driver.lock(), lock_svm_allocation(driver));
    // SAFETY: the context and the device are live.
    let (name, start) = unsafe {
        let svm = |flags: MemFlags| {
            let flags = (flags | MemFlags::READ_WRITE).bits();
            Ok::<_, Error>(("clSVMAlloc", driver.clSVMAlloc()?(context, flags, bytes, alignment)))
        };
        let mut on_device = |allocate: sys::clDeviceMemAllocINTEL| {
            allocate(context, device.as_raw(), null(), bytes, alignment, &mut status)
        };
        match kind {
            Kind::Coarse => svm(MemFlags::empty())?,
            Kind::Fine => svm(MemFlags::SVM_FINE_GRAIN_BUFFER)?,
            Kind::FineWithAtomics => svm(MemFlags::SVM_FINE_GRAIN_BUFFER | MemFlags::SVM_ATOMICS)?,
            Kind::UsmDevice => {
                ("clDeviceMemAllocINTEL", on_device(driver.clDeviceMemAllocINTEL(lists)?))
            }
            Kind::UsmShared => {
                ("clSharedMemAllocINTEL", on_device(driver.clSharedMemAllocINTEL(lists)?))
            }
            Kind::UsmHost => {
                let allocate = driver.clHostMemAllocINTEL(lists)?;
                ("clHostMemAllocINTEL", allocate(context, null(), bytes, alignment, &mut status))
            }
        }
    };
    loader::check(name, status)?;
    // `clSVMAlloc` has no other way to fail.
    NonNull::new(start).ok_or_else(|| {
        Error::new(ErrorKind::Driver, format!("{name} gave no memory"))
            .with_status(Status::MEM_OBJECT_ALLOCATION_FAILURE)
    })
}

fn unaligned(alignment: usize) -> Error {
    Error::unsupported(format!("the driver cannot align shared memory to {alignment} bytes"))
}

impl Drop for BlockOwner {
    fn drop(&mut self) {
        let (driver, context, start) =
            (self.context.driver(), self.context.raw(), self.start.0.as_ptr());
        let _locks = (driver.lock(), lock_svm_allocation(driver));
        // SAFETY: the block came from this context, and no command uses it.
        let status = unsafe {
            match self.free {
                Free::Svm(free) => return free(context, start),
                Free::Usm(free) => free(context, start),
            }
        };
        if let Err(error) = loader::check("clMemFreeINTEL", status) {
            log::warn!("shared memory was not freed: {error}");
        }
    }
}
