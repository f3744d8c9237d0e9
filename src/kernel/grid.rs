//! The work-items of a launch.

use crate::axes::three_axes;
use crate::trace::{Details, Object};
use crate::{Error, Result};

/// How many work-items a launch has, and how they are grouped.
///
/// A [number](GridSize), or an array or a tuple of up to three, converts to a grid whose groups the
/// driver chooses.
///
/// ```
/// let grid = cl_info::Grid::new([640, 480]).local([16, 8]);
/// assert_eq!(grid.global_size(), [640, 480]);
/// assert_eq!(grid.local_size(), Some(&[16, 8][..]));
///
/// let (width, height): (u32, u32) = (640, 480);
/// assert_eq!(cl_info::Grid::from((width, height)).local([16, 8]), grid);
/// ```
///
/// ```compile_fail,E0080
/// cl_info::Grid::new([2, 2, 2, 2]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Grid {
    global: Axes,
    local: Option<Axes>,
    offset: Option<Axes>,
    /// The size that was asked for, if `global` is that rounded up.
    unrounded: Option<[usize; 3]>,
    /// A conversion cannot fail, so the launch reports this.
    has_negative_size: bool,
}

/// A number of work-items along one axis of a [`Grid`]: a `usize`, a `u32` or an `i32`.
///
/// Rust takes a literal without a suffix for an `i32` here, so write a size of 2³¹ or more as a
/// `usize`. A launch refuses a negative size.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the size of a grid",
    note = "a size is a `usize`, a `u32` or an `i32`"
)]
pub trait GridSize: sealed::Size {}

mod sealed {
    pub trait Size {
        /// `None` if it is negative.
        fn size(self) -> Option<usize>;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Axes {
    values: [usize; 3],
    count: usize,
}

impl Axes {
    #[inline]
    fn new<const N: usize>(values: [usize; N], rest: usize) -> Self {
        Self { values: three_axes(values, rest), count: N }
    }

    #[inline]
    fn as_slice(&self) -> &[usize] {
        &self.values[..self.count]
    }
}

impl Grid {
    /// This many work-items along each of one to three axes.
    #[inline]
    pub fn new<const N: usize>(global: [usize; N]) -> Self {
        let global = Axes::new(global, 1);
        Self { global, local: None, offset: None, unrounded: None, has_negative_size: false }
    }

    #[inline]
    fn converted<const N: usize>(global: [Option<usize>; N]) -> Self {
        let has_negative_size = global.contains(&None);
        Self { has_negative_size, ..Self::new(global.map(Option::unwrap_or_default)) }
    }

    /// In work-groups of this size. Axes that the grid lacks must be 1, and those left out are.
    #[inline]
    #[must_use]
    pub fn local<const N: usize>(self, local: [usize; N]) -> Self {
        let local = Some(Axes { count: self.global.count, ..Axes::new(local, 1) });
        Self { local, ..self }.rounded()
    }

    /// With each axis rounded up to whole work-groups, as most devices require. The kernel must
    /// then skip the work-items that lie beyond its data.
    ///
    /// The work-group is the one that [`local`](Self::local) gives, before or after this call, or else
    /// the one that the kernel requires. With neither, the driver chooses one that fits.
    ///
    /// ```
    /// let grid = cl_info::Grid::new([1000, 30]).local([64, 4]).round_up();
    /// assert_eq!(grid.global_size(), [1024, 32]);
    /// ```
    #[inline]
    #[must_use]
    pub fn round_up(self) -> Self {
        Self { unrounded: self.unrounded.or(Some(self.global.values)), ..self }.rounded()
    }

    /// An axis that cannot be rounded stays as it is, and `check` refuses it.
    #[inline]
    fn rounded(mut self) -> Self {
        if let (Some(sizes), Some(local)) = (self.unrounded, self.local) {
            for (axis, size) in sizes.into_iter().enumerate() {
                self.global.values[axis] =
                    size.checked_next_multiple_of(local.values[axis]).unwrap_or(size);
            }
        }
        self
    }

    /// With global ids that start here. Axes that the grid lacks must be 0, and those left out are.
    #[inline]
    #[must_use]
    pub fn offset<const N: usize>(self, offset: [usize; N]) -> Self {
        Self { offset: Some(Axes { count: self.global.count, ..Axes::new(offset, 0) }), ..self }
    }

    /// The work-items along each axis.
    #[inline]
    pub fn global_size(&self) -> &[usize] {
        self.global.as_slice()
    }

    /// The work-group's size along each axis, unless the driver is to choose.
    #[inline]
    pub fn local_size(&self) -> Option<&[usize]> {
        self.local.as_ref().map(Axes::as_slice)
    }

    /// The first global id along each axis, if one was given.
    #[inline]
    pub fn global_offset(&self) -> Option<&[usize]> {
        self.offset.as_ref().map(Axes::as_slice)
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        let [x, y, z] = self.global.values;
        x == 0 || y == 0 || z == 0
    }

    /// The global size, the local size and the offset, along all three axes.
    #[inline]
    pub(crate) fn all_axes(&self) -> ([usize; 3], Option<[usize; 3]>, [usize; 3]) {
        (
            self.global.values,
            self.local.map(|it| it.values),
            self.offset.map_or([0; 3], |it| it.values),
        )
    }

    /// Refuses what makes drivers divide by zero or wrap.
    #[inline]
    pub(super) fn check(&self) -> Result<()> {
        if self.has_negative_size {
            return Err(Error::invalid(
                "a grid's size cannot be negative: write one of 2^31 or more as a `usize`",
            ));
        }
        let [x, y, z] = self.global.values;
        if x.checked_mul(y).and_then(|plane| plane.checked_mul(z)).is_none() {
            return Err(Error::invalid(format!(
                "a grid of {:?} has too many work-items",
                self.global_size()
            )));
        }
        let beyond =
            |axes: &Axes, rest| axes.values[axes.count..].iter().any(|value| *value != rest);
        let is_too_large_to_round = |local: &Axes| {
            let mut axes = self.global.values.iter().zip(local.values);
            self.unrounded.is_some() && axes.any(|(size, group)| !size.is_multiple_of(group))
        };
        if let Some(local) = self.local.filter(|local| {
            local.values.contains(&0) || beyond(local, 1) || is_too_large_to_round(local)
        }) {
            return Err(self.misfit("a work-group", local));
        }
        let wraps = |offset: &Axes| {
            offset
                .values
                .iter()
                .zip(self.global.values)
                .any(|(start, size)| start.checked_add(size).is_none())
        };
        match self.offset.filter(|offset| wraps(offset) || beyond(offset, 0)) {
            Some(offset) => Err(self.misfit("an offset", offset)),
            None => Ok(()),
        }
    }

    #[cold]
    fn misfit(&self, what: &str, axes: Axes) -> crate::Error {
        Error::invalid(format!(
            "{what} of {:?} does not fit a grid of {:?}",
            axes.values,
            self.global_size()
        ))
    }
}

impl Details for Grid {
    fn add_to(&self, mut details: Object) -> Object {
        let parts = [("grid", Some(self.global)), ("group", self.local), ("offset", self.offset)];
        for (name, axes) in parts {
            if let Some(axes) = axes {
                details = details.sizes(name, axes.as_slice());
            }
        }
        details
    }
}

macro_rules! sizes {
    ($($type:ty)*) => {$(
        impl GridSize for $type {}

        impl sealed::Size for $type {
            #[inline]
            fn size(self) -> Option<usize> {
                self.try_into().ok()
            }
        }

        impl From<$type> for Grid {
            #[inline]
            fn from(global: $type) -> Self {
                [global].into()
            }
        }
    )*};
}

sizes!(usize u32 i32);

impl<T: GridSize, const N: usize> From<[T; N]> for Grid {
    #[inline]
    fn from(global: [T; N]) -> Self {
        Self::converted(global.map(T::size))
    }
}

impl<X: GridSize> From<(X,)> for Grid {
    #[inline]
    fn from((x,): (X,)) -> Self {
        Self::converted([x.size()])
    }
}

impl<X: GridSize, Y: GridSize> From<(X, Y)> for Grid {
    #[inline]
    fn from((x, y): (X, Y)) -> Self {
        Self::converted([x.size(), y.size()])
    }
}

impl<X: GridSize, Y: GridSize, Z: GridSize> From<(X, Y, Z)> for Grid {
    #[inline]
    fn from((x, y, z): (X, Y, Z)) -> Self {
        Self::converted([x.size(), y.size(), z.size()])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grid(sizes: impl Into<Grid>) -> Grid {
        sizes.into()
    }

    #[test]
    fn every_spelling_gives_the_same_grid() {
        for line in [grid(64), grid(1 << 6), grid(64_u32), grid(64_usize), grid([64]), grid((64,))]
        {
            assert_eq!(line, Grid::new([64]));
        }
        for plane in [grid([3, 2]), grid([3_u32, 2]), grid([3, 2_usize]), grid((3_u32, 2))] {
            assert_eq!(plane, Grid::new([3, 2]));
        }
        assert_eq!(grid((4_usize, 3_u32, 2)), Grid::new([4, 3, 2]));
        assert_eq!(grid(2_147_483_647).global_size(), [2_147_483_647]);
        assert_eq!(grid(u32::MAX), Grid::new([4_294_967_295]));
    }

    #[test]
    fn a_negative_size_is_refused() {
        for negative in [grid(-1), grid(1 << 31), grid([0, -2]), grid((1, 1, -1)).round_up()] {
            assert!(negative.check().unwrap_err().to_string().contains("negative"));
        }
    }

    #[test]
    fn rounding_follows_the_latest_work_group() {
        let rounded = grid((33, 8)).round_up();
        assert_eq!(rounded.global_size(), [33, 8]);
        assert_eq!(rounded.local([32, 8]), grid((33, 8)).local([32, 8]).round_up());
        assert_eq!(rounded.local([32, 8]).global_size(), [64, 8]);
        assert_eq!(rounded.local([32, 8]).round_up().local([5, 3]).global_size(), [35, 9]);
        assert_eq!(grid(0).local([8]).round_up().global_size(), [0]);
    }

    #[test]
    fn what_cannot_be_rounded_is_refused() {
        for bad in [grid(5).local([0]), grid(5).local([1, 2]), grid(usize::MAX).local([2])] {
            assert!(bad.round_up().check().unwrap_err().to_string().contains("does not fit"));
        }
    }
}
