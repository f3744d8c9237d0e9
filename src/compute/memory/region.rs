//! Boxes of pixels or elements.

use crate::compute::three_axes;
use crate::in_flight::Footprint;
use crate::{Error, Result};

/// A box in one, two or three dimensions. In a 2D image array, the third is the layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    pub(super) origin: [usize; 3],
    pub(super) size: [usize; 3],
}

impl Region {
    /// The box of `size` whose first corner is `origin`.
    pub fn new<const N: usize>(origin: [usize; N], size: [usize; N]) -> Self {
        Self { origin: three_axes(origin, 0), size: three_axes(size, 1) }
    }

    /// Its bytes when packed, if it is not empty and lies inside `extent`.
    pub(super) fn bytes_within(&self, extent: [usize; 3], element: usize) -> Result<usize> {
        let Self { origin, size } = self;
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

    /// As `bytes_within`, for host memory that must be exactly that long.
    pub(super) fn match_host(&self, extent: [usize; 3], element: usize, host: usize) -> Result<()> {
        match self.bytes_within(extent, element)? {
            bytes if bytes == host => Ok(()),
            bytes => Err(Error::invalid(format!(
                "the region of {:?} takes {bytes} bytes, and the host memory has {host}",
                self.size
            ))),
        }
    }

    /// Its bytes in memory that has these pitches, if it has been checked against that.
    pub(super) fn footprint(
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

pub(super) fn product(size: [usize; 3], element: usize) -> Option<usize> {
    size.into_iter().try_fold(element, usize::checked_mul)
}
