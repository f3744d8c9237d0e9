//! A box of bytes at an address, on the device or on the host.

use crate::boundary::{Outcome, require};
use opencl_sys::CL_INVALID_VALUE;
use std::ops::Range;

/// What memory holds when the specification leaves it undefined.
pub const GARBAGE: u8 = 0xDB;

#[derive(Clone, Copy, PartialEq)]
pub struct Rows {
    pub start: usize,
    /// The bytes in a row, the rows in a slice, and the slices. None is zero.
    pub size: [usize; 3],
    pub row_pitch: usize,
    pub slice_pitch: usize,
}

impl Rows {
    pub fn line(start: usize, len: usize) -> Self {
        Self::packed(start, [len, 1, 1])
    }

    pub fn packed(start: usize, size: [usize; 3]) -> Self {
        Self { start, size, row_pitch: size[0], slice_pitch: size[0] * size[1] }
    }

    /// A rectangle as OpenCL's calls give one. A pitch of zero leaves no gap.
    pub fn new(
        base: usize,
        origin: [usize; 3],
        size: [usize; 3],
        pitches: [usize; 2],
    ) -> Outcome<Self> {
        // Far beyond any memory, and so low that no sum below overflows.
        let is_small = |number: u128| number < 1 << 56;
        let product = |a: usize, b: usize| a as u128 * b as u128;
        require(
            origin.iter().chain(&size).chain(&pitches).all(|it| is_small(*it as u128)),
            CL_INVALID_VALUE,
        )?;
        let row_pitch = if pitches[0] == 0 { size[0] } else { pitches[0] };
        require(is_small(product(origin[1] + size[1], row_pitch)), CL_INVALID_VALUE)?;
        let slice_pitch = if pitches[1] == 0 { size[1] * row_pitch } else { pitches[1] };
        require(is_small(product(origin[2] + size[2], slice_pitch)), CL_INVALID_VALUE)?;
        let fits = row_pitch >= size[0] && slice_pitch >= size[1] * row_pitch;
        require(base != 0 && !size.contains(&0) && fits, CL_INVALID_VALUE)?;
        let start = base + origin[0] + origin[1] * row_pitch + origin[2] * slice_pitch;
        Ok(Self { start, size, row_pitch, slice_pitch })
    }

    /// From its first byte to its last.
    pub fn span(&self) -> Range<usize> {
        let [width, height, depth] = self.size;
        self.start
            ..self.start + (depth - 1) * self.slice_pitch + (height - 1) * self.row_pitch + width
    }

    /// The addresses of each row, in rising order.
    pub fn each(self) -> impl Iterator<Item = Range<usize>> {
        let [width, height, depth] = self.size;
        (0..height * depth).map(move |row| {
            let start =
                self.start + row / height * self.slice_pitch + row % height * self.row_pitch;
            start..start + width
        })
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        if !intersect(&self.span(), &other.span()) {
            return false;
        }
        let mut others = other.each().peekable();
        self.each().any(|row| {
            while others.next_if(|it| it.end <= row.start).is_some() {}
            others.peek().is_some_and(|it| it.start < row.end)
        })
    }

    /// # Safety
    /// Both are live memory, and have one size.
    pub unsafe fn copy_to(self, target: Self) {
        for (from, to) in self.each().zip(target.each()) {
            // SAFETY: passed on from the caller.
            unsafe { (to.start as *mut u8).copy_from(from.start as *const u8, from.len()) }
        }
    }

    /// # Safety
    /// It is live memory, and each row holds a whole number of patterns.
    pub unsafe fn fill(self, pattern: &[u8]) {
        let run = pattern.repeat(self.size[0].min(1 << 16).div_ceil(pattern.len()));
        for row in self.each() {
            // SAFETY: passed on from the caller.
            for piece in unsafe { bytes(&row) }.chunks_mut(run.len()) {
                piece.copy_from_slice(&run[..piece.len()]);
            }
        }
    }
}

pub fn intersect(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}

/// # Safety
/// The addresses are live memory, which nothing else uses while the slice does.
pub unsafe fn bytes<'a>(addresses: &Range<usize>) -> &'a mut [u8] {
    // SAFETY: passed on from the caller.
    unsafe { std::slice::from_raw_parts_mut(addresses.start as *mut u8, addresses.len()) }
}
