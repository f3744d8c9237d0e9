//! All of an [`Svm`](crate::Svm)'s logic, compiled once for every element type.

use super::Kind;
use super::allocation::Allocation;
use crate::event::Submit;
use crate::handle::serial;
use crate::memory::buffer::Bounds;
use crate::zeroed::zeroed;
use crate::{Context, Error, Event, Queue, Result};
use std::ffi::c_void;
use std::ops::Bound;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// The largest pattern that OpenCL fills with.
const LONGEST_PATTERN: usize = 128;

/// Some elements of an allocation.
#[derive(Clone)]
pub(crate) struct View {
    pub(super) allocation: Arc<Allocation>,
    /// In bytes.
    pub(super) offset: usize,
    pub(super) len: usize,
    /// The size of an element, which is not zero.
    element: usize,
    serial: u64,
}

impl View {
    /// # Safety
    /// Its bytes are written before they are read.
    pub(super) unsafe fn uninit(
        queue: &Queue,
        kind: Kind,
        len: usize,
        (element, alignment): (usize, usize),
    ) -> Result<Self> {
        let bytes = len.checked_mul(element).filter(|bytes| isize::try_from(*bytes).is_ok());
        let bytes = bytes.ok_or_else(|| {
            Error::invalid(format!("{len} elements of {element} bytes exceed the address space"))
        })?;
        if bytes == 0 {
            return Err(Error::invalid("OpenCL has no empty shared memory"));
        }
        let allocation = Allocation::new(queue, kind, bytes, alignment)?;
        Ok(Self { allocation, offset: 0, len, element, serial: serial() })
    }

    #[inline]
    pub(super) fn start(&self) -> *mut u8 {
        self.allocation.block.at(self.offset)
    }

    fn bytes(&self) -> usize {
        self.len * self.element
    }

    pub(crate) fn context(&self) -> &Context {
        &self.allocation.block.context
    }

    /// The number that tells it from every other view, if a kernel on `queue` may be given it.
    #[inline]
    pub(crate) fn serial_for_launch(&self, queue: &Queue) -> Result<u64> {
        self.allocation.require_queue(queue)?;
        self.allocation.require_unmapped().map(|()| self.serial)
    }

    /// The same number, if it was made for the queue's device and points nowhere. Whether it is
    /// mapped is left for the launch to find.
    #[inline]
    pub(crate) fn serial_if_plain(&self, queue: &Queue) -> Option<u64> {
        (self.allocation.place == queue.place() && !self.has_targets()).then_some(self.serial)
    }

    /// Whether it may point into other shared memory.
    #[inline]
    pub(crate) fn has_targets(&self) -> bool {
        self.allocation.has_targets.load(Relaxed)
    }

    /// Until `end_launch`, no mapping can begin.
    #[inline]
    pub(crate) fn begin_launch(&self) -> Result<()> {
        self.allocation.begin_use()
    }

    /// Follows a launch that was enqueued without an event, or may have been.
    #[inline]
    pub(crate) fn end_launch(&self, queue: &Queue) {
        self.allocation.pending.note(queue, None);
        self.allocation.end_use();
    }

    /// # Safety
    /// `kernel` is live, of this context and the caller's alone, who has the driver's turn.
    #[inline]
    pub(crate) unsafe fn pass(&self, kernel: *mut c_void, index: u32) -> Result<()> {
        // SAFETY: passed on from the caller.
        unsafe { self.allocation.block.pass(self.offset, kernel, index) }
    }

    /// A range of its elements, which may be empty.
    pub(super) fn part(&self, bounds: Bounds) -> Result<Self> {
        let elements = &[(); usize::MAX][..self.len];
        let [before, within] = [(bounds.0, Bound::Unbounded), bounds].map(|it| elements.get(it));
        let (Some(rest), Some(within)) = (before, within) else {
            let number = |bound, step, open| match bound {
                Bound::Included(at) => usize::saturating_add(at, step),
                Bound::Excluded(at) => usize::saturating_add(at, 1 - step),
                Bound::Unbounded => open,
            };
            let (start, end, len) =
                (number(bounds.0, 0, 0), number(bounds.1, 1, self.len), self.len);
            return Err(Error::invalid(format!(
                "elements {start}..{end} are outside a slice of {len}"
            )));
        };
        let offset = self.offset + (self.len - rest.len()) * self.element;
        Ok(Self { offset, len: within.len(), serial: serial(), ..self.clone() })
    }

    pub(super) fn span(&self, offset: usize, len: usize) -> Result<Self> {
        self.part((Bound::Included(offset), Bound::Excluded(offset.saturating_add(len))))
    }

    /// # Safety
    /// One end is this view's start. The other is host memory of its size, which is borrowed for the call.
    unsafe fn transfer(&self, on: Submit<'_>, ends: (*const u8, *mut u8)) -> Result<Event> {
        self.allocation.command(on, &mut |on| {
            on.to_the_end(&mut |on, blocks| match self.bytes() {
                0 => on.marker(),
                // SAFETY: the command is over before the borrow is.
                bytes => unsafe { self.allocation.block.copy(on, blocks, ends, bytes) },
            })
        })
    }

    pub(super) fn read(&self, on: Submit<'_>, data: &mut [u8]) -> Result<Event> {
        assert_eq!(data.len(), self.bytes());
        // SAFETY: the sizes agree.
        unsafe { self.transfer(on, (self.start(), data.as_mut_ptr())) }
    }

    pub(super) fn write(&self, on: Submit<'_>, data: &[u8]) -> Result<Event> {
        assert_eq!(data.len(), self.bytes());
        // SAFETY: the sizes agree.
        unsafe { self.transfer(on, (data.as_ptr(), self.start())) }
    }

    /// `pattern` is one element, or one byte.
    pub(super) fn fill(&self, on: Submit<'_>, pattern: &[u8]) -> Result<Event> {
        if self.len == 0 || !pattern.len().is_power_of_two() || pattern.len() > LONGEST_PATTERN {
            let mut data = zeroed(self.bytes())?;
            data.chunks_exact_mut(pattern.len()).for_each(|one| one.copy_from_slice(pattern));
            return self.write(on, &data);
        }
        // SAFETY: the view is whole elements of an aligned block, which `command` keeps until the end.
        self.allocation.command(on, &mut |on| unsafe {
            self.allocation.block.fill(on, self.start(), self.bytes(), pattern)
        })
    }

    pub(super) fn copy_to(&self, on: Submit<'_>, target: &Self, offset: usize) -> Result<Event> {
        let (target, bytes) = (target.span(offset, self.len)?, self.bytes());
        let (from, to) = (&self.allocation, &target.allocation);
        if Arc::ptr_eq(from, to) && self.offset.abs_diff(target.offset) < bytes {
            return Err(Error::invalid("the source and the target of the copy overlap"));
        }
        // Each family's call takes the other's memory for the host's.
        if from.kind.is_unified() != to.kind.is_unified() {
            return Err(Error::invalid(
                "shared virtual memory and unified shared memory cannot be copied to each other",
            ));
        }
        from.command(on, &mut |on| {
            to.command(on, &mut |on| match bytes {
                0 => on.marker(),
                // SAFETY: both views have that many bytes, and `command` keeps them until the end.
                _ => unsafe { from.block.copy(on, false, (self.start(), target.start()), bytes) },
            })
        })
    }
}
