//! Boxes of pixels or elements.

use crate::compute::three_axes;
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

    pub(super) fn overlaps(&self, other: &Self) -> bool {
        let before_end = |a: &Self, b: &Self, axis: usize| {
            a.origin[axis] < b.origin[axis].saturating_add(b.size[axis])
        };
        (0..3).all(|axis| before_end(self, other, axis) && before_end(other, self, axis))
    }
}

pub(super) fn product(size: [usize; 3], element: usize) -> Option<usize> {
    size.into_iter().try_fold(element, usize::checked_mul)
}
