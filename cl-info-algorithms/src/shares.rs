//! Dividing an input among work-groups.

use crate::programs::Built;
use cl_info::Grid;

/// The elements of a lone work-item's share. It does not depend on the cores, so neither do a float sum's
/// bits. Mesa's llvmpipe ends a work-item's loops after 65,535 turns in all, so it must stay below that.
const SERIAL_SHARE: usize = 1 << 15;
/// It keeps a work-item's chain of float additions short, and its loops too.
const MOST_TILES: usize = 64;
/// So few elements for each work-item take less time in one group than a second launch would.
const FEW: usize = 32;

/// An input cut into one share for each work-group. All but the last have the same length.
#[derive(Clone, Copy)]
pub(crate) struct Shares {
    pub count: usize,
    /// The length of a share, and that of the last: the kernels' parameter `share`.
    pub lens: [u32; 2],
}

impl Shares {
    /// Shares of whole tiles and whole vectors, about `wanted` of them if the input is long enough.
    pub(crate) fn new(len: usize, program: &Built, wanted: usize) -> Self {
        match program.group {
            group if len <= FEW * group => Self::of_len(len, FEW * group),
            _ => Self::at_least(len, program, len.div_ceil(wanted).min(MOST_TILES * program.tile)),
        }
    }

    /// The shortest shares of whole tiles and whole vectors that have `least` elements.
    pub(crate) fn at_least(len: usize, program: &Built, least: usize) -> Self {
        // A vector has at most 16 elements, and a sort's tile in a small group may be no multiple of that.
        let unit = program.tile * (16 >> program.tile.trailing_zeros().min(4));
        Self::of_len(
            len,
            if program.group == 1 { SERIAL_SHARE } else { least.next_multiple_of(unit) },
        )
    }

    /// An empty input gets one empty share.
    pub(crate) fn of_len(len: usize, share: usize) -> Self {
        let count = len.div_ceil(share).max(1);
        Self { count, lens: [share as u32, (len - (count - 1) * share) as u32] }
    }

    pub(crate) fn grid(&self, program: &Built) -> Grid {
        Grid::new([self.count * program.group]).local([program.group])
    }
}
