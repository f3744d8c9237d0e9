//! The work-items of a launch.

use crate::axes::three_axes;
use crate::{Error, Result};

/// How many work-items a launch has, and how they are grouped.
///
/// A `usize`, or an array of up to three, converts to a grid whose groups the driver chooses.
///
/// ```
/// let grid = cl_info::Grid::new([640, 480]).local([16, 8]);
/// assert_eq!(grid.global_size(), [640, 480]);
/// assert_eq!(grid.local_size(), Some(&[16, 8][..]));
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
        Self { global: Axes::new(global, 1), local: None, offset: None }
    }

    /// In work-groups of this size. Axes that the grid lacks must be 1, and those left out are.
    #[inline]
    #[must_use]
    pub fn local<const N: usize>(self, local: [usize; N]) -> Self {
        Self { local: Some(Axes { count: self.global.count, ..Axes::new(local, 1) }), ..self }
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
    pub(super) fn is_empty(&self) -> bool {
        let [x, y, z] = self.global.values;
        x == 0 || y == 0 || z == 0
    }

    /// Refuses what makes drivers divide by zero or wrap.
    #[inline]
    pub(super) fn check(&self) -> Result<()> {
        let [x, y, z] = self.global.values;
        if x.checked_mul(y).and_then(|plane| plane.checked_mul(z)).is_none() {
            return Err(Error::invalid(format!(
                "a grid of {:?} has too many work-items",
                self.global_size()
            )));
        }
        let beyond =
            |axes: &Axes, rest| axes.values[axes.count..].iter().any(|value| *value != rest);
        if let Some(local) =
            self.local.filter(|local| local.values.contains(&0) || beyond(local, 1))
        {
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

impl From<usize> for Grid {
    #[inline]
    fn from(global: usize) -> Self {
        Self::new([global])
    }
}

impl<const N: usize> From<[usize; N]> for Grid {
    #[inline]
    fn from(global: [usize; N]) -> Self {
        Self::new(global)
    }
}
