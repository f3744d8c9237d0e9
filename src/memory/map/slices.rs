//! Buffers as slices.

use super::{Guard, Intent, Wanted, Way};
use crate::calls::Area;
use crate::event::Submit;
use crate::memory::Mapping;
use crate::memory::buffer::{Bounds, Untyped, bounds};
use crate::{Buffer, Event, Result};
use bytemuck::Pod;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Range, RangeBounds};

/// Part of a buffer as a slice to read: see [`Buffer::map`]. Dropping it ends the mapping.
///
/// ```compile_fail,E0594
/// fn change(mapped: &mut cl_info::memory::Mapped<u8>) {
///     mapped[0] = 1;
/// }
/// ```
///
/// The slice cannot outlive it:
///
/// ```compile_fail,E0505
/// fn first(mapped: cl_info::memory::Mapped<u8>) -> u8 {
///     let slice: &[u8] = &mapped;
///     drop(mapped);
///     slice[0]
/// }
/// ```
pub struct Mapped<T>(Guard, usize, PhantomData<T>);

/// Part of a buffer as a slice to change: see [`Buffer::map_mut`]. Dropping it ends the mapping,
/// and the changes are then in the buffer.
pub struct MappedMut<T>(Guard, usize, PhantomData<T>);

impl Untyped {
    /// Maps these `bytes`, which it has, as elements of this `alignment`.
    pub(super) fn map(
        &self,
        on: Submit<'_>,
        bytes: Range<usize>,
        alignment: usize,
        intent: Intent,
        way: Way,
    ) -> Result<Guard> {
        let area = Area::Bytes { start: bytes.start, len: bytes.len() };
        let wanted = Wanted { area, bytes: bytes.into(), alignment, intent, way };
        // SAFETY: the buffer has the bytes.
        let guard = unsafe { Guard::new(on, &self.memory, wanted) }?;
        guard.require_aligned(&[]).map(|()| guard)
    }
}

impl<T: Pod> Buffer<T> {
    fn mapped<M>(
        &self,
        on: Submit<'_>,
        range: Bounds,
        (intent, way): (Intent, Way),
        wrap: fn(Guard, usize, PhantomData<T>) -> M,
    ) -> Result<M> {
        let bytes = self.raw.range(range)?;
        let len = bytes.len() / self.raw.element;
        Ok(wrap(self.raw.map(on, bytes, align_of::<T>(), intent, way)?, len, PhantomData))
    }

    /// Shows `range` as a slice, without a copy where the device shares the host's memory. On a driver
    /// that the library does not know, that takes the whole buffer: a part is copied.
    ///
    /// It first waits for every earlier command that writes `range`, on any queue. Until the mapping is dropped, whatever would write those
    /// bytes is an error, through whichever clone, sub-buffer, parent or image. A forgotten mapping
    /// leaves it so for good.
    #[doc(alias = "clEnqueueMapBuffer")]
    pub fn map<'a>(
        &self,
        queue: impl Into<Submit<'a>>,
        range: impl RangeBounds<usize>,
    ) -> Result<Mapped<T>> {
        self.mapped(queue.into(), bounds(range), (Intent::Read, Way::Blocking), Mapped)
    }

    /// As [`map`](Self::map), for reading and writing. Any other use of those bytes is an error.
    ///
    /// ```
    /// # use cl_info::*;
    /// # let device = cl_info::test_device()?;
    /// # let context = Context::new(&device)?;
    /// # let queue = Queue::builder(&context, &device).build()?;
    /// let buffer = Buffer::from_slice(&context, &[3, 1, 2])?;
    /// buffer.map_mut(&queue, ..)?.sort();
    /// assert_eq!(buffer.to_vec(&queue)?, [1, 2, 3]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn map_mut<'a>(
        &self,
        queue: impl Into<Submit<'a>>,
        range: impl RangeBounds<usize>,
    ) -> Result<MappedMut<T>> {
        self.mapped(queue.into(), bounds(range), (Intent::Change, Way::Blocking), MappedMut)
    }

    /// As [`map_mut`](Self::map_mut), without fetching the old contents. Write every element: the
    /// slice starts with zeros or with any bytes that the allocation has held. If a panic drops the mapping, each
    /// element keeps its old value or the one that was written to it.
    pub fn map_discard<'a>(
        &self,
        queue: impl Into<Submit<'a>>,
        range: impl RangeBounds<usize>,
    ) -> Result<MappedMut<T>> {
        self.mapped(queue.into(), bounds(range), (Intent::Replace, Way::Fastest), MappedMut)
    }

    /// Starts a [`map`](Self::map), without blocking.
    pub fn map_async<'a>(
        &self,
        queue: impl Into<Submit<'a>>,
        range: impl RangeBounds<usize>,
    ) -> Result<Mapping<Mapped<T>>> {
        let mapped =
            self.mapped(queue.into(), bounds(range), (Intent::Read, Way::Later), Mapped)?;
        Mapping::new(mapped, |it| &mut it.0)
    }

    /// Starts a [`map_mut`](Self::map_mut), without blocking.
    pub fn map_mut_async<'a>(
        &self,
        queue: impl Into<Submit<'a>>,
        range: impl RangeBounds<usize>,
    ) -> Result<Mapping<MappedMut<T>>> {
        let mapped =
            self.mapped(queue.into(), bounds(range), (Intent::Change, Way::Later), MappedMut)?;
        Mapping::new(mapped, |it| &mut it.0)
    }

    /// Has `produce` write all of `range`, by the fastest way that the device has: in the buffer itself
    /// where memory is shared, and else in pinned memory that the buffer keeps for the next time.
    ///
    /// The slice starts as [`map_discard`](Self::map_discard)'s does. The elements reach the buffer
    /// by a command, as a [`fill`](Self::fill)'s do, and this gives its event.
    ///
    /// ```
    /// # use cl_info::*;
    /// # let device = cl_info::test_device()?;
    /// # let context = Context::new(&device)?;
    /// # let queue = Queue::builder(&context, &device).build()?;
    /// let frame = Buffer::<u8>::builder(&context).in_place().zeros(640 * 480)?;
    /// frame.write_with(&queue, .., |pixels| pixels.fill(2))?;
    /// let brightest = frame.read_with(&queue, .., |pixels| pixels.iter().copied().max())?;
    /// assert_eq!(brightest, Some(2));
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// If `produce` panics, each element keeps its value or gets what was written to it.
    pub fn write_with<'a>(
        &self,
        queue: impl Into<Submit<'a>>,
        range: impl RangeBounds<usize>,
        produce: impl FnOnce(&mut [T]),
    ) -> Result<Event> {
        let mut mapped = self.mapped(
            queue.into(),
            bounds(range),
            (Intent::Replace, Way::Overlapping),
            MappedMut,
        )?;
        produce(&mut mapped);
        mapped.unmap_async()
    }

    /// Has `consume` read `range`, by the way that [`write_with`](Self::write_with) takes.
    pub fn read_with<'a, R>(
        &self,
        queue: impl Into<Submit<'a>>,
        range: impl RangeBounds<usize>,
        consume: impl FnOnce(&[T]) -> R,
    ) -> Result<R> {
        let mut mapped =
            self.mapped(queue.into(), bounds(range), (Intent::Read, Way::Fastest), Mapped)?;
        let result = consume(&mapped);
        mapped.0.release().map(|_| result)
    }
}

/// The two ways to end a mapping, for a type whose guard is this field.
macro_rules! unmapping {
    ($type:ident, $guard:tt) => {
        impl<T> $type<T> {
            /// Ends the mapping as dropping does, and reports a failure.
            #[doc(alias = "clEnqueueUnmapMemObject")]
            pub fn unmap(mut self) -> Result<()> {
                self.$guard.unmap()
            }

            /// Enqueues the end of the mapping, which is then a command like any other.
            pub fn unmap_async(self) -> Result<Event> {
                self.$guard.unmap_async()
            }
        }
    };
}

pub(crate) use unmapping;

macro_rules! slices {
    ($($type:ident)*) => {$(
        unmapping!($type, 0);

        impl<T> Deref for $type<T> {
            type Target = [T];

            fn deref(&self) -> &[T] {
                // SAFETY: the guard has that many aligned `Pod` elements, and nothing else writes them.
                unsafe { std::slice::from_raw_parts(self.0.start().cast(), self.1) }
            }
        }

        impl<T: fmt::Debug> fmt::Debug for $type<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.deref().fmt(f)
            }
        }
    )*};
}

slices!(Mapped MappedMut);

impl<T> DerefMut for MappedMut<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as for `deref`, and nothing else reads them.
        unsafe { std::slice::from_raw_parts_mut(self.0.start().cast(), self.1) }
    }
}
