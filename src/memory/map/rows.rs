//! Images as rows of slices.

use super::slices::unmapping;
use super::{Backing, Guard, Intent, Wanted, Way};
use crate::calls::Area;
use crate::event::Submit;
use crate::memory::image::format::require_element;
use crate::memory::{Mapping, Region};
use crate::spec::MemObjectType;
use crate::{Error, ErrorKind, Event, Image, Result};
use bytemuck::Pod;
use std::fmt;
use std::marker::PhantomData;

/// Part of an image to read, a row at a time: see [`Image::map`]. Dropping it ends the mapping.
pub struct MappedImage<T>(Guard, Rows, PhantomData<T>);

/// Part of an image to change, a row at a time: see [`Image::map_mut`]. Dropping it ends the mapping,
/// and the changes are then in the image.
pub struct MappedImageMut<T>(Guard, Rows, PhantomData<T>);

/// Where the rows are. They do not overlap, and the bytes between them are not ours.
#[derive(Clone, Copy, Debug)]
struct Rows {
    /// The elements of a row, the rows of a slice, and the slices.
    size: [usize; 3],
    pitch: [usize; 2],
}

impl Rows {
    fn count(self) -> usize {
        self.size[1] * self.size[2]
    }

    fn at<T>(self, start: *mut u8, index: usize) -> *mut [T] {
        let Self { size: [len, rows, _], pitch: [row, slice] } = self;
        let first = start.wrapping_add(index % rows * row + index / rows * slice);
        std::ptr::slice_from_raw_parts_mut(first.cast(), len)
    }

    fn nth<T>(self, start: *mut u8, index: usize) -> Option<*mut [T]> {
        (index < self.count()).then(|| self.at(start, index))
    }

    fn all<T>(self, start: *mut u8) -> impl ExactSizeIterator<Item = *mut [T]> {
        (0..self.count()).map(move |index| self.at(start, index))
    }
}

impl Image {
    fn mapped<T: Pod, M>(
        &self,
        on: Submit<'_>,
        region: Region,
        how: (Intent, Way),
        wrap: fn(Guard, Rows, PhantomData<T>) -> M,
    ) -> Result<M> {
        require_element::<T>(self.desc().format)?;
        let (guard, rows) = self.map_rows(on, region, std::alloc::Layout::new::<T>(), how)?;
        Ok(wrap(guard, rows, PhantomData))
    }

    fn map_rows(
        &self,
        on: Submit<'_>,
        region: Region,
        element: std::alloc::Layout,
        (intent, way): (Intent, Way),
    ) -> Result<(Guard, Rows)> {
        let [_, rows, slices] = region.size;
        let row = self.bytes(region)? / rows / slices;
        if row.checked_rem(element.size()) != Some(0) {
            let size = element.size();
            return Err(Error::invalid(format!(
                "a row of {row} bytes does not divide into elements of {size}"
            )));
        }
        let size = [row / element.size(), rows, slices];
        if let Some((buffer, bytes)) = self.linear(region) {
            let guard = buffer.map(on, bytes, element.align(), intent, way)?;
            return Ok((guard, Rows { size, pitch: [row; 2] }));
        }
        let area = Area::Pixels { origin: region.origin, size: region.size };
        let wanted =
            Wanted { area, bytes: self.footprint(region), alignment: element.align(), intent, way };
        // SAFETY: the region is inside the image, and is not empty.
        let guard = unsafe { Guard::new(on, self, wanted) }?;
        let mut pitch = guard.view.pitch;
        // Each row of a 1D array is a layer, and drivers differ in which pitch they give for that.
        let is_by_driver = matches!(guard.backing, Some(Backing::Driver { .. }));
        if is_by_driver && self.desc().kind == MemObjectType::IMAGE1D_ARRAY && pitch[1] > 0 {
            pitch[0] = pitch[1];
        }
        // A pitch that is never stepped by may be anything.
        let pitch = [if rows > 1 { pitch[0] } else { row }, if slices > 1 { pitch[1] } else { 0 }];
        let slice = pitch[0].saturating_mul(rows - 1).saturating_add(row);
        let span = pitch[1].saturating_mul(slices - 1).saturating_add(slice);
        if pitch[0] < row || slices > 1 && pitch[1] < slice || span > isize::MAX as usize {
            let message =
                format!("clEnqueueMapImage: pitches of {pitch:?} bytes cannot hold rows of {row}");
            return Err(Error::new(ErrorKind::BadAnswer, message));
        }
        guard.require_aligned(&pitch)?;
        Ok((guard, Rows { size, pitch }))
    }

    /// Shows `region` as rows of `T`, by the rules of [`Buffer::map`](crate::Buffer::map).
    #[doc(alias = "clEnqueueMapImage")]
    pub fn map<'a, T: Pod>(
        &self,
        queue: impl Into<Submit<'a>>,
        region: Region,
    ) -> Result<MappedImage<T>> {
        self.mapped(queue.into(), region, (Intent::Read, Way::Blocking), MappedImage)
    }

    /// As [`map`](Self::map), for reading and writing.
    ///
    /// ```
    /// # use cl_info::{*, memory::*, spec::*};
    /// # let device = cl_info::test_device()?;
    /// # let context = Context::new(&device)?;
    /// # let queue = Queue::builder(&context, &device).build()?;
    /// let format = ImageFormat { order: ChannelOrder::RGBA, channel_type: ChannelType::UNSIGNED_INT8 };
    /// let image = Image::zeros(&context, ImageDesc::new_2d(format, 3, 2))?;
    /// for (y, row) in image.map_mut::<[u8; 4]>(&queue, image.region())?.rows_mut().enumerate() {
    ///     row.fill([y as u8; 4]);
    /// }
    /// assert_eq!(image.to_vec::<[u8; 4]>(&queue)?[3], [1; 4]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn map_mut<'a, T: Pod>(
        &self,
        queue: impl Into<Submit<'a>>,
        region: Region,
    ) -> Result<MappedImageMut<T>> {
        self.mapped(queue.into(), region, (Intent::Change, Way::Blocking), MappedImageMut)
    }

    /// Starts a [`map`](Self::map), without blocking.
    pub fn map_async<'a, T: Pod>(
        &self,
        queue: impl Into<Submit<'a>>,
        region: Region,
    ) -> Result<Mapping<MappedImage<T>>> {
        Mapping::new(
            self.mapped(queue.into(), region, (Intent::Read, Way::Later), MappedImage)?,
            |it| &mut it.0,
        )
    }

    /// Starts a [`map_mut`](Self::map_mut), without blocking.
    pub fn map_mut_async<'a, T: Pod>(
        &self,
        queue: impl Into<Submit<'a>>,
        region: Region,
    ) -> Result<Mapping<MappedImageMut<T>>> {
        Mapping::new(
            self.mapped(queue.into(), region, (Intent::Change, Way::Later), MappedImageMut)?,
            |it| &mut it.0,
        )
    }
}

macro_rules! rows {
    ($($type:ident)*) => {$(
        unmapping!($type, 0);

        impl<T> $type<T> {
            /// Every row of the region, slice after slice.
            pub fn rows(&self) -> impl ExactSizeIterator<Item = &[T]> {
                // SAFETY: each row has that many aligned `Pod` elements, and nothing else writes them.
                self.1.all(self.0.start()).map(|row| unsafe { &*row })
            }

            /// The row at `index` among the [`rows`](Self::rows).
            pub fn row(&self, index: usize) -> Option<&[T]> {
                // SAFETY: as for `rows`.
                self.1.nth(self.0.start(), index).map(|row| unsafe { &*row })
            }
        }

        impl<T: fmt::Debug> fmt::Debug for $type<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_list().entries(self.rows()).finish()
            }
        }
    )*};
}

rows!(MappedImage MappedImageMut);

impl<T> MappedImageMut<T> {
    /// As [`rows`](Self::rows), to change.
    pub fn rows_mut(&mut self) -> impl ExactSizeIterator<Item = &mut [T]> {
        // SAFETY: as for `rows`; they do not overlap, and nothing else reads them.
        self.1.all(self.0.start()).map(|row| unsafe { &mut *row })
    }

    /// As [`row`](Self::row), to change.
    pub fn row_mut(&mut self, index: usize) -> Option<&mut [T]> {
        // SAFETY: as for `rows_mut`.
        self.1.nth(self.0.start(), index).map(|row| unsafe { &mut *row })
    }
}
