//! A command as data, and the one place that calls `clEnqueue*` for it.

use super::{EventKind, Footprint, HostCopy, RawEvent, RawMemory, RawQueue};
use crate::error::{Error, Result};
use crate::loader::{self, Driver, Owned, call, create};
use std::cell::Cell;
use std::ffi::c_void;
use std::ops::Range;
use std::ptr::{null, null_mut};

/// One `clEnqueue*` call, but for its queue, wait list and event. None blocks.
#[derive(Clone, Copy)]
pub(crate) enum Operation<'a> {
    Marker,
    Barrier,
    Transfer(&'a RawMemory, HostCopy),
    /// The bytes are one row.
    FillBuffer {
        target: BufferBox<'a>,
        pattern: &'a [u8],
    },
    /// `pixel` is the colour as the image stores it, if that is known.
    FillImage {
        target: ImageBox<'a>,
        color: [u32; 4],
        pixel: Option<&'a [u8]>,
    },
    CopyBuffer {
        source: BufferBox<'a>,
        target: BufferBox<'a>,
    },
    CopyImage {
        source: ImageBox<'a>,
        target: ImageBox<'a>,
    },
    /// The buffer's bytes are one row.
    CopyImageToBuffer {
        source: ImageBox<'a>,
        target: BufferBox<'a>,
    },
    CopyBufferToImage {
        source: BufferBox<'a>,
        target: ImageBox<'a>,
    },
    Map {
        memory: &'a RawMemory,
        area: Area,
        flags: u64,
        mapped: &'a Cell<DriverMapping>,
    },
    Unmap(&'a RawMemory, DriverMapping),
    Migrate {
        memory: &'a RawMemory,
        flags: u64,
    },
    /// `fill` takes a part of the `bytes`, which is whole patterns.
    FillShared {
        bytes: usize,
        pattern_size: usize,
        fill: &'a dyn Fn(Enqueue, Range<usize>) -> Result<()>,
    },
    /// A call that no workaround rewrites: a launch, or another command on shared memory.
    Other(&'a dyn Fn(Enqueue) -> Result<()>),
}

/// The arguments that every `clEnqueue*` call takes.
#[derive(Clone, Copy)]
pub(crate) struct Enqueue {
    pub driver: &'static Driver,
    pub queue: *mut c_void,
    pub count: u32,
    pub list: *const *mut c_void,
    pub event: *mut *mut c_void,
}

#[derive(Clone, Copy)]
pub(crate) struct BufferBox<'a> {
    pub buffer: &'a RawMemory,
    pub bytes: Footprint,
}

#[derive(Clone, Copy)]
pub(crate) struct ImageBox<'a> {
    pub image: &'a RawMemory,
    pub origin: [usize; 3],
    pub size: [usize; 3],
}

/// The part of an object to map.
#[derive(Clone, Copy)]
pub(crate) enum Area {
    Bytes { start: usize, len: usize },
    Pixels { origin: [usize; 3], size: [usize; 3] },
}

/// Where the driver has mapped it.
#[derive(Clone, Copy)]
pub(crate) struct DriverMapping {
    pub start: *mut u8,
    /// An image's bytes from row to row and from slice to slice.
    pub pitch: [usize; 2],
}

// SAFETY: it only holds an address, and each use of that is `unsafe`.
unsafe impl Send for DriverMapping {}
// SAFETY: as above.
unsafe impl Sync for DriverMapping {}

impl DriverMapping {
    pub(crate) const NONE: Self = Self { start: null_mut(), pitch: [0; 2] };
}

impl RawQueue {
    /// Enqueues `operation` behind the events `after`, and gives its event if it `needs_event`.
    /// After an error the command is not running.
    ///
    /// # Safety
    /// The objects and events are of the queue's context, and each box is inside its object. Host
    /// memory that the operation names stays valid, and is left alone, until the command has ended.
    pub(crate) unsafe fn enqueue(
        &self,
        operation: Operation<'_>,
        after: &[*mut c_void],
        needs_event: bool,
    ) -> Result<Option<RawEvent>> {
        let (driver, mut event) = (self.driver(), null_mut());
        let release = needs_event.then(|| driver.clReleaseEvent()).transpose()?;
        let to = Enqueue {
            driver,
            queue: self.raw(),
            count: u32::try_from(after.len())
                .map_err(|_| Error::invalid("the wait list is too long"))?,
            list: if after.is_empty() { null() } else { after.as_ptr() },
            event: if needs_event { &raw mut event } else { null_mut() },
        };
        // SAFETY: passed on from the caller.
        unsafe { operation.call(to) }?;
        let Some(release) = release else { return Ok(None) };
        if event.is_null() {
            // The driver took the command, so a marker's event can stand for the one that it left out.
            let to = Enqueue {
                driver,
                queue: self.raw(),
                count: 0,
                list: null(),
                event: &raw mut event,
            };
            // SAFETY: a marker names no memory.
            let _ = unsafe { Operation::Marker.call(to) };
        }
        match loader::created("the command's event", event, 0) {
            Ok(event) => {
                // SAFETY: the call has left a new event.
                let handle = unsafe { Owned::new(event, driver, release) };
                Ok(Some(RawEvent { handle, kind: EventKind::Command }))
            }
            // This is then the only way to see its end.
            // SAFETY: the queue is live.
            Err(error) => unsafe { call!(driver, clFinish(self.raw())) }.and(Err(error)),
        }
    }
}

impl Operation<'_> {
    /// Whether it is a marker or a barrier.
    pub(crate) fn is_fence(&self) -> bool {
        matches!(self, Self::Marker | Self::Barrier)
    }

    /// # Safety
    /// As for [`RawQueue::enqueue`].
    unsafe fn call(self, to: Enqueue) -> Result<()> {
        let Enqueue { driver, queue, count, list, event } = to;
        macro_rules! enqueue {
            ($function:ident($($argument:expr),* $(,)?)) => {
                // SAFETY: the caller vouches for the objects, each array has three numbers, and the
                // driver copies patterns and colours at once.
                unsafe { call!(driver, $function(queue, $($argument,)* count, list, event)) }
            };
        }
        match self {
            // The tracker needs markers before OpenCL 1.2 too.
            Self::Marker if count == 0 && driver.clEnqueueMarkerWithWaitList().is_err() => {
                // SAFETY: the queue is live.
                unsafe { call!(driver, clEnqueueMarker(queue, event)) }
            }
            Self::Marker => enqueue!(clEnqueueMarkerWithWaitList()),
            Self::Barrier => enqueue!(clEnqueueBarrierWithWaitList()),
            // SAFETY: passed on from the caller.
            Self::Transfer(memory, copy) => unsafe { copy.enqueue(memory, to) },
            Self::FillBuffer { target: BufferBox { buffer, bytes }, pattern } => {
                let (width, pattern) = (pattern.len(), pattern.as_ptr().cast());
                enqueue!(clEnqueueFillBuffer(
                    buffer.raw(),
                    pattern,
                    width,
                    bytes.start,
                    bytes.len()
                ))
            }
            Self::FillImage { target: ImageBox { image, origin, size }, color, .. } => {
                let color = color.as_ptr().cast();
                enqueue!(clEnqueueFillImage(image.raw(), color, origin.as_ptr(), size.as_ptr()))
            }
            Self::CopyBuffer { source, target } if source.bytes.size[1..] == [1, 1] => {
                let (from, to, len) = (source.bytes.start, target.bytes.start, source.bytes.len());
                enqueue!(clEnqueueCopyBuffer(
                    source.buffer.raw(),
                    target.buffer.raw(),
                    from,
                    to,
                    len
                ))
            }
            Self::CopyBuffer { source, target } => enqueue!(clEnqueueCopyBufferRect(
                source.buffer.raw(),
                target.buffer.raw(),
                source.bytes.origin().as_ptr(),
                target.bytes.origin().as_ptr(),
                source.bytes.size.as_ptr(),
                source.bytes.row_pitch,
                source.bytes.slice_pitch,
                target.bytes.row_pitch,
                target.bytes.slice_pitch,
            )),
            Self::CopyImage { source, target } => enqueue!(clEnqueueCopyImage(
                source.image.raw(),
                target.image.raw(),
                source.origin.as_ptr(),
                target.origin.as_ptr(),
                source.size.as_ptr(),
            )),
            Self::CopyImageToBuffer { source, target } => enqueue!(clEnqueueCopyImageToBuffer(
                source.image.raw(),
                target.buffer.raw(),
                source.origin.as_ptr(),
                source.size.as_ptr(),
                target.bytes.start,
            )),
            Self::CopyBufferToImage { source, target } => enqueue!(clEnqueueCopyBufferToImage(
                source.buffer.raw(),
                target.image.raw(),
                source.bytes.start,
                target.origin.as_ptr(),
                target.size.as_ptr(),
            )),
            Self::Map { memory, area, flags, mapped } => {
                // SAFETY: passed on from the caller.
                unsafe { map(to, memory, area, flags) }.map(|mapping| mapped.set(mapping))
            }
            Self::Unmap(memory, mapping) => {
                enqueue!(clEnqueueUnmapMemObject(memory.raw(), mapping.start.cast()))
            }
            Self::Migrate { memory, flags } => {
                enqueue!(clEnqueueMigrateMemObjects(1, &memory.raw(), flags))
            }
            Self::FillShared { bytes, fill, .. } => fill(to, 0..bytes),
            Self::Other(enqueue) => enqueue(to),
        }
    }
}

/// # Safety
/// `memory` has the area, and is of the queue's context.
unsafe fn map(to: Enqueue, memory: &RawMemory, area: Area, flags: u64) -> Result<DriverMapping> {
    let Enqueue { driver, queue, count, list, event } = to;
    // The mapping must be ended through the same `cl_mem`.
    let raw = memory.handle.fix();
    let (mut row, mut slice) = (0, 0);
    // SAFETY: the caller vouches for the area, and each array has three numbers.
    let start = unsafe {
        match area {
            Area::Bytes { start, len } => create!(
                driver,
                clEnqueueMapBuffer(queue, raw, 0, flags, start, len, count, list, event)
            ),
            Area::Pixels { origin, size } => {
                let (origin, size) = (origin.as_ptr(), size.as_ptr());
                create!(
                    driver,
                    clEnqueueMapImage(
                        queue, raw, 0, flags, origin, size, &mut row, &mut slice, count, list,
                        event
                    )
                )
            }
        }
    }?;
    Ok(DriverMapping { start: start.as_ptr().cast(), pitch: [row, slice] })
}
