//! The driver's calls for one block of shared memory. OpenCL's and Intel's differ only in name.

use super::Kind;
use crate::event::Submit;
use crate::in_flight::Fence;
use crate::loader::{self, Driver};
use crate::quirks::Quirk;
use crate::spec::{MemFlags, Status};
use crate::sync::lock;
use crate::{Context, Error, ErrorKind, Event, Queue, Result, sys};
use std::ffi::c_void;
use std::ptr::{NonNull, null};
use std::sync::{Mutex, MutexGuard};

/// That of `long16`, which kernels may assume. Drivers need not give more.
const ALIGNMENT: usize = 128;

/// The bytes themselves. Dropping it frees them at once, so commands keep it until they end.
pub(super) struct Block {
    start: NonNull<u8>,
    pub(super) context: Context,
    free: Free,
    set_arg: (&'static str, sys::clSetKernelArgSVMPointer),
    copy: (&'static str, sys::clEnqueueSVMMemcpy),
    fill: (&'static str, sys::clEnqueueSVMMemFill),
}

enum Free {
    Svm(sys::clSVMFree),
    Usm(sys::clMemFreeINTEL),
}

// SAFETY: the memory belongs to no thread, and `Allocation` says who may touch it.
unsafe impl Send for Block {}
// SAFETY: as above.
unsafe impl Sync for Block {}

impl Block {
    /// Uninitialised memory for the queue's device.
    pub(super) fn new(queue: &Queue, kind: Kind, bytes: usize, alignment: usize) -> Result<Self> {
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
        let start = context.with_room(&mut || allocate(queue, kind, bytes, alignment));
        let start = start.map_err(|error| match device.max_mem_alloc_size() {
            Ok(most) if bytes as u64 > most => Error::unsupported(format!(
                "{bytes} bytes exceed the device's largest allocation of {most} bytes"
            )),
            _ if alignment > ALIGNMENT => unaligned(alignment),
            _ => error.context(format_args!("allocating {bytes} bytes")),
        })?;
        let block =
            Self { start: start.cast(), context: context.clone(), free, set_arg, copy, fill };
        if start.addr().get().is_multiple_of(alignment) {
            Ok(block)
        } else {
            Err(unaligned(alignment))
        }
    }

    #[inline]
    pub(super) fn at(&self, offset: usize) -> *mut u8 {
        self.start.as_ptr().wrapping_add(offset)
    }

    pub(super) fn driver(&self) -> &'static Driver {
        self.context.driver()
    }

    /// # Safety
    /// `kernel` is live, of this context and the caller's alone, who has the driver's turn.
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
        on: Submit<'_>,
        blocks: bool,
        (from, to): (*const u8, *mut u8),
        bytes: usize,
    ) -> Result<Event> {
        let ((name, copy), blocks) = (self.copy, blocks.into());
        // SAFETY: the caller vouches for the memory, and the call gives an event.
        unsafe {
            on.command(Fence::NONE, &mut |queue, count, list, event| {
                let status = copy(queue, blocks, to.cast(), from.cast(), bytes, count, list, event);
                loader::check(name, status)
            })
        }
    }

    /// # Safety
    /// `to` starts `bytes` bytes of this block, which outlives the command. Both are multiples of
    /// the pattern's size, which is a power of two up to 128.
    pub(super) unsafe fn fill(
        &self,
        on: Submit<'_>,
        to: *mut u8,
        bytes: usize,
        pattern: &[u8],
    ) -> Result<Event> {
        let ((name, fill), size, pattern) = (self.fill, pattern.len(), pattern.as_ptr().cast());
        // SAFETY: the caller vouches for the memory, the driver copies the pattern, and the call gives an event.
        unsafe {
            on.command(Fence::NONE, &mut |queue, count, list, event| {
                loader::check(
                    name,
                    fill(queue, to.cast(), pattern, size, bytes, count, list, event),
                )
            })
        }
    }
}

fn allocation_turn(driver: &Driver) -> Option<MutexGuard<'static, ()>> {
    static TURN: Mutex<()> = Mutex::new(());
    driver.has(Quirk::SvmAllocationRacesWithFreeing).then(|| lock(&TURN))
}

fn allocate(queue: &Queue, kind: Kind, bytes: usize, alignment: usize) -> Result<NonNull<c_void>> {
    let (driver, device) = (queue.driver(), queue.own_device());
    let (context, lists) = (queue.own_context().as_raw(), &|name: &str| device.supports(name));
    let (alignment, mut status) = (alignment.max(ALIGNMENT) as u32, 0);
    let _turns = (driver.lock(), allocation_turn(driver));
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

impl Drop for Block {
    fn drop(&mut self) {
        let (context, start) = (self.context.as_raw(), self.start.as_ptr().cast());
        let _turns = (self.driver().lock(), allocation_turn(self.driver()));
        // SAFETY: the block came from this context, and no command uses it. A failure leaves nothing to do.
        unsafe {
            match self.free {
                Free::Svm(free) => free(context, start),
                Free::Usm(free) => _ = free(context, start),
            }
        }
    }
}
