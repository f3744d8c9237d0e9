//! Shared memory as slices.

use super::allocation::{Allocation, mapped};
use super::{Kind, View, lock};
use crate::event::Submit;
use crate::event::submit::enqueue;
use crate::queue::RetainedQueue;
use crate::{Error, Result, Svm, sys};
use bytemuck::Pod;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

/// A whole allocation, while the host has it. Readers share one.
pub(super) struct Window {
    /// Where it is to be unmapped. Only coarse memory is.
    queue: Option<RetainedQueue>,
    guards: usize,
    writes: bool,
}

impl Allocation {
    /// Waits for all that may use the memory. The caller has the sole right to it.
    fn open(&self, on: Submit<'_>, writes: bool) -> Result<Window> {
        let (earlier, mark) = self.pending.unfinished()?;
        for event in earlier {
            // That a command failed is its own event's news.
            event
                .wait()
                .or_else(|error| if event.command().has_ended() { Ok(()) } else { Err(error) })?;
        }
        self.pending.forget(mark);
        let mut window = Window { queue: None, guards: 1, writes };
        if self.kind == Kind::Coarse {
            let flags = u64::from(sys::CL_MAP_READ | if writes { sys::CL_MAP_WRITE } else { 0 });
            let start = self.block.at(0).cast();
            on.to_the_end(&mut |on, blocks| {
                window.queue = Some(on.queue.retained());
                // SAFETY: the range is the whole allocation, which is of the queue's context.
                unsafe { enqueue!(on, clEnqueueSVMMap(blocks.into(), flags, start, self.bytes)) }
            })
            .inspect_err(|_| self.pending.note(on.queue, None))?;
        }
        Ok(window)
    }

    fn close(&self, window: Window) -> Result<()> {
        let Some(queue) = window.queue.map(|queue| queue.to_queue()) else { return Ok(()) };
        // SAFETY: the allocation is mapped, and the host has let go of it.
        let unmapped =
            unsafe { enqueue!(Submit::from(&queue), clEnqueueSVMUnmap(self.block.at(0).cast())) };
        unmapped.and_then(|event| event.wait()).inspect_err(|_| self.pending.note(&queue, None))
    }
}

/// One share of a window.
struct Guard {
    view: View,
    is_open: bool,
}

impl Guard {
    fn new(view: &View, on: Submit<'_>, writes: bool) -> Result<Self> {
        let allocation = &view.allocation;
        if allocation.kind == Kind::UsmDevice {
            return Err(Error::invalid(
                "a device's own memory cannot be mapped: use `read` and `write`",
            ));
        }
        allocation.require_queue(on.queue)?;
        on.wait_for_list()?;
        match &mut *lock(&allocation.window) {
            Some(window) if writes || window.writes => return Err(mapped()),
            Some(window) => window.guards += 1,
            closed => {
                allocation.begin_mapping()?;
                let opened = allocation.open(on.queue.into(), writes);
                *closed = Some(opened.inspect_err(|_| allocation.end_mapping())?);
            }
        }
        Ok(Self { view: view.clone(), is_open: true })
    }

    fn unmap(&mut self) -> Result<()> {
        if !std::mem::take(&mut self.is_open) {
            return Ok(());
        }
        let allocation = &self.view.allocation;
        let mut window = lock(&allocation.window);
        let is_last = |window: &mut Window| {
            window.guards -= 1;
            window.guards == 0
        };
        let Some(last) = window.take_if(is_last) else { return Ok(()) };
        let closed = allocation.close(last);
        allocation.end_mapping();
        closed
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        // `unmap` is there for those who want the error.
        let _ = self.unmap();
    }
}

/// Shared memory as a slice to read: see [`Svm::map`]. Dropping it ends the mapping.
///
/// ```compile_fail,E0594
/// fn change(mapped: &mut cl_info::svm::Mapped<u8>) {
///     mapped[0] = 1;
/// }
/// ```
pub struct Mapped<T>(Guard, PhantomData<T>);

/// Shared memory as a slice to change: see [`Svm::map_mut`]. Dropping it ends the mapping.
///
/// The slice cannot outlive it:
///
/// ```compile_fail,E0505
/// fn first(mapped: cl_info::svm::MappedMut<u8>) -> u8 {
///     let slice: &[u8] = &mapped;
///     drop(mapped);
///     slice[0]
/// }
/// ```
pub struct MappedMut<T>(Guard, PhantomData<T>);

impl<T: Pod> Svm<T> {
    /// Shows it as a slice, once every command that may use it has ended, on any queue.
    ///
    /// Until the mapping is dropped, any use of the allocation but another `map` is an error, through
    /// whichever clone, part or pointer. A forgotten mapping leaves it so for good.
    pub fn map<'a>(&self, queue: impl Into<Submit<'a>>) -> Result<Mapped<T>> {
        Ok(Mapped(Guard::new(self.view(), queue.into(), false)?, PhantomData))
    }

    /// As [`map`](Self::map), for reading and writing. It excludes every other mapping too.
    pub fn map_mut<'a>(&self, queue: impl Into<Submit<'a>>) -> Result<MappedMut<T>> {
        Ok(MappedMut(Guard::new(self.view(), queue.into(), true)?, PhantomData))
    }
}

macro_rules! mapping {
    ($($type:ident)*) => {$(
        impl<T> $type<T> {
            /// Ends the mapping as dropping does, and reports a failure.
            pub fn unmap(mut self) -> Result<()> {
                self.0.unmap()
            }
        }

        impl<T> Deref for $type<T> {
            type Target = [T];

            fn deref(&self) -> &[T] {
                let view = &self.0.view;
                // SAFETY: the view is `len` aligned `Pod` elements, which no command and no other guard writes.
                unsafe { std::slice::from_raw_parts(view.start().cast(), view.len) }
            }
        }

        impl<T: fmt::Debug> fmt::Debug for $type<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_list().entries(self.iter()).finish()
            }
        }
    )*};
}

mapping!(Mapped MappedMut);

impl<T> DerefMut for MappedMut<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        let view = &self.0.view;
        // SAFETY: as for `deref`, and this is the window's only guard.
        unsafe { std::slice::from_raw_parts_mut(view.start().cast(), view.len) }
    }
}
