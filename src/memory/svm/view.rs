//! All of an [`Svm`](crate::Svm)'s logic, compiled once for every element type.

use super::Kind;
use super::storage::SvmStorage;
use crate::calls::{HostBytes, Operation, serial};
use crate::event::{Submit, Target};
use crate::memory::buffer::Bounds;
use crate::memory::buffer::fill::WIDEST_PATTERN;
use crate::memory::host::{array_size, repeated};
use crate::track::{Effect, Part, Role, Touch, TrackedEvent};
use crate::{Context, Error, Event, Queue, Result};
use std::ffi::c_void;
use std::ops::{Bound, Range};
use std::sync::Arc;

/// Some elements of an allocation.
#[derive(Clone)]
pub(crate) struct View {
    pub(super) storage: Arc<SvmStorage>,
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
        // OpenCL has no empty shared memory.
        let bytes = array_size(len, element)?.max(1);
        let storage = SvmStorage::new(queue, kind, bytes, alignment)?;
        Ok(Self { storage, offset: 0, len, element, serial: serial() })
    }

    #[inline]
    pub(super) fn start(&self) -> *mut u8 {
        self.storage.block.at(self.offset)
    }

    pub(crate) fn address(&self) -> usize {
        if self.is_empty() { 0 } else { self.start().addr() }
    }

    #[inline]
    pub(crate) fn bytes(&self) -> usize {
        self.len * self.element
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub(crate) fn context(&self) -> &Context {
        &self.storage.context
    }

    /// The number that tells it from every other view.
    #[inline]
    pub(crate) fn serial(&self) -> u64 {
        self.serial
    }

    #[inline]
    pub(crate) fn require_queue(&self, queue: &Queue) -> Result<()> {
        self.storage.require_queue(queue)
    }

    /// What a launch does to it. A kernel can follow pointers to any of the storage.
    #[inline]
    pub(crate) fn touch(&self, effect: Effect) -> Touch<'_> {
        self.storage.touch(&self.storage.whole, effect)
    }

    pub(super) fn own_part(&self) -> Part {
        Part { bytes: (self.offset..self.offset + self.bytes()).into(), ..self.storage.whole }
    }

    /// # Safety
    /// `kernel` is live, of this context and the caller's alone, who has the driver's lock for commands.
    #[inline]
    pub(crate) unsafe fn pass(&self, kernel: *mut c_void, index: u32) -> Result<()> {
        // SAFETY: passed on from the caller.
        unsafe { self.storage.block.pass(self.offset, kernel, index) }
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

    /// Copies it to or from `host`, and blocks until that is done.
    ///
    /// # Safety
    /// `host` has its size, and is borrowed for the call.
    pub(super) unsafe fn transfer(&self, on: Submit<'_>, host: HostBytes) -> Result<()> {
        self.require_queue(on.queue)?;
        let (part, mut target) = (self.own_part(), on.target()?);
        let is_read = !matches!(host, HostBytes::Source(_));
        let touch =
            self.storage.touch(&part, if is_read { Effect::Read } else { Effect::Overwrite });
        touch.allocation.require_unmapped(&touch)?;
        if self.len == 0 {
            return target.wait_for_turn();
        }
        target.blocking(&touch, |target| {
            // SAFETY: the command is over before the borrow is.
            unsafe { self.start_transfer(&target, touch, host) }?.command.wait_alone()
        })?;
        if is_read { touch.allocation.require_intact(&part, on.queue.timeline()) } else { Ok(()) }
    }

    /// # Safety
    /// `host` has its size, and is left alone until the command has ended.
    unsafe fn start_transfer(
        &self,
        target: &Target<'_>,
        touch: Touch<'_>,
        host: HostBytes,
    ) -> Result<TrackedEvent> {
        let (from, to, role) = match host {
            HostBytes::Source(_) => (host.start(), self.start(), Role::HostWrite),
            _ => (self.start(), host.start(), Role::HostRead),
        };
        // SAFETY: the caller vouches for the host's end, and the storage outlives its commands.
        let copy = |call| unsafe { self.storage.block.copy(call, from, to, self.bytes()) };
        // SAFETY: as above.
        unsafe { target.submit(Operation::Other(&copy), role, &[touch]) }
    }

    /// `pattern` is one element, or one byte.
    pub(super) fn fill(&self, on: Submit<'_>, pattern: &[u8]) -> Result<Event> {
        self.require_queue(on.queue)?;
        let part = self.own_part();
        let touch = self.storage.touch(&part, Effect::Overwrite);
        on.event(|mut target| {
            target.follow_conflicts(&touch)?;
            if self.len == 0 {
                return target.marker();
            }
            if !pattern.len().is_power_of_two() || pattern.len() > WIDEST_PATTERN {
                let data = repeated(pattern, self.bytes())?;
                // SAFETY: the command is over before `data` is dropped.
                let written =
                    unsafe { self.start_transfer(&target, touch, HostBytes::source(&data)) }?;
                return written.command.wait().map(|()| written);
            }
            // SAFETY: the view is whole elements of an aligned block, which outlives its commands.
            let fill = &|call, part: Range<usize>| unsafe {
                self.storage.block.fill(call, self.start().add(part.start), part.len(), pattern)
            };
            let (bytes, pattern_size) = (self.bytes(), pattern.len());
            let fill = Operation::FillShared { bytes, pattern_size, fill };
            // SAFETY: as above.
            unsafe { target.submit(fill, Role::Plain, &[touch]) }
        })
    }

    pub(super) fn copy_to(&self, on: Submit<'_>, sink: &Self, offset: usize) -> Result<Event> {
        let (sink, bytes) = (sink.span(offset, self.len)?, self.bytes());
        if Arc::ptr_eq(&self.storage, &sink.storage) && self.offset.abs_diff(sink.offset) < bytes {
            return Err(Error::invalid("the source and the target of the copy overlap"));
        }
        // Each family's call takes the other's memory for the host's.
        if self.storage.kind.is_unified() != sink.storage.kind.is_unified() {
            return Err(Error::invalid(
                "shared virtual memory and unified shared memory cannot be copied to each other",
            ));
        }
        self.require_queue(on.queue).and(sink.require_queue(on.queue))?;
        let (from, to) = (self.own_part(), sink.own_part());
        let touches =
            [self.storage.touch(&from, Effect::Read), sink.storage.touch(&to, Effect::Overwrite)];
        on.event(|mut target| {
            touches.iter().try_for_each(|touch| target.follow_conflicts(touch))?;
            if bytes == 0 {
                return target.marker();
            }
            // SAFETY: both views have that many bytes, and each storage outlives its commands.
            let copy =
                |call| unsafe { self.storage.block.copy(call, self.start(), sink.start(), bytes) };
            // SAFETY: as above.
            unsafe { target.submit(Operation::Other(&copy), Role::Plain, &touches) }
        })
    }
}
