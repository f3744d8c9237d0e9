//! Boxes of pixels or elements.

use crate::axes::three_axes;
use crate::calls::Footprint;
use crate::{Error, Result};

/// A box in one, two or three dimensions. In an image array, the last is the layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    pub(crate) origin: [usize; 3],
    pub(crate) size: [usize; 3],
    /// The width and height of the host's memory, where they are not the box's.
    host: [Option<usize>; 2],
}

impl Region {
    /// The box of `size` whose first corner is `origin`.
    pub fn new<const N: usize>(origin: [usize; N], size: [usize; N]) -> Self {
        Self { origin: three_axes(origin, 0), size: three_axes(size, 1), host: [None; 2] }
    }

    /// For a read or a write whose rows on the host start `pixels` apart, or so many of a buffer's
    /// elements. The bytes between them are left alone, and the host's memory may go on after the last.
    ///
    /// ```
    /// # use cl_info::{*, memory::*, spec::*};
    /// # let device = cl_info::test_device()?;
    /// # let context = Context::new(&device)?;
    /// # let queue = Queue::builder(&context, &device).build()?;
    /// let format = ImageFormat { order: ChannelOrder::RGBA, channel_type: ChannelType::UNSIGNED_INT8 };
    /// let image = Image::zeros(&context, ImageDesc::new_2d(format, 2, 2))?;
    /// image.write(&queue, image.region().host_row_pitch(3), &[1_u32, 2, 0, 3, 4, 0])?;
    /// assert_eq!(image.to_vec::<u32>(&queue)?, [1, 2, 3, 4]);
    /// # Ok::<(), Error>(())
    /// ```
    #[must_use]
    pub fn host_row_pitch(mut self, pixels: usize) -> Self {
        self.host[0] = Some(pixels);
        self
    }

    /// As [`host_row_pitch`](Self::host_row_pitch), for slices or layers that start so many `rows` apart.
    #[must_use]
    pub fn host_slice_pitch(mut self, rows: usize) -> Self {
        self.host[1] = Some(rows);
        self
    }

    /// Its bytes when packed, if it is not empty and lies inside `extent`.
    pub(crate) fn bytes_within(&self, extent: [usize; 3], element: usize) -> Result<usize> {
        let Self { origin, size, .. } = self;
        if size.contains(&0) {
            return Err(Error::invalid(format!("the region of {size:?} is empty")));
        }
        let fits = |axis: usize| {
            origin[axis].checked_add(size[axis]).is_some_and(|end| end <= extent[axis])
        };
        product(*size, element).filter(|_| (0..3).all(fits)).ok_or_else(|| {
            Error::invalid(format!("the region of {size:?} at {origin:?} is outside {extent:?}"))
        })
    }

    /// As `bytes_within`, with `host` bytes of host memory. It gives their row and slice pitches.
    pub(crate) fn match_host(
        &self,
        extent: [usize; 3],
        element: usize,
        host: usize,
    ) -> Result<[usize; 2]> {
        let (size @ [x, y, z], packed) = (self.size, self.bytes_within(extent, element)?);
        let (width, height) = (self.host[0].unwrap_or(x), self.host[1].unwrap_or(y));
        if width < x || height < y {
            return Err(Error::invalid(format!(
                "the host's pitches of {:?} are too small for the region of {size:?}",
                [width, height]
            )));
        }
        let too_large = || {
            Error::invalid(format!(
                "the host's pitches of {:?} exceed the address space",
                [width, height]
            ))
        };
        let slice = product([width, height, z], element).ok_or_else(too_large)? / z;
        let pitch @ [row, _] = [width * element, slice];
        let bytes = (z - 1) * slice + (y - 1) * row + x * element;
        if host < bytes || self.host == [None; 2] && host != packed {
            return Err(Error::invalid(format!(
                "the region of {size:?} takes {bytes} bytes, and the host memory has {host}"
            )));
        }
        Ok(pitch)
    }

    /// Its bytes in memory that has these pitches, if it has been checked against that.
    pub(crate) fn footprint(
        &self,
        element: usize,
        row_pitch: usize,
        slice_pitch: usize,
    ) -> Footprint {
        let ([x, y, z], [width, rows, slices]) = (self.origin, self.size);
        let start = x * element + y * row_pitch + z * slice_pitch;
        Footprint { start, size: [width * element, rows, slices], row_pitch, slice_pitch }
    }
}

pub(crate) fn product(size: [usize; 3], element: usize) -> Option<usize> {
    size.into_iter().try_fold(element, usize::checked_mul)
}
