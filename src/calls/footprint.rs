//! Which bytes a command touches.

use std::ops::Range;

/// A box of bytes: `size[2]` slices of `size[1]` rows of `size[0]` bytes. A row fits in its pitch,
/// and so does a slice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Footprint {
    pub start: usize,
    pub size: [usize; 3],
    pub row_pitch: usize,
    pub slice_pitch: usize,
}

impl From<Range<usize>> for Footprint {
    fn from(bytes: Range<usize>) -> Self {
        let pitch = bytes.len().max(1);
        Self { start: bytes.start, size: [bytes.len(), 1, 1], row_pitch: pitch, slice_pitch: pitch }
    }
}

impl Footprint {
    /// A box of this size with no gaps, from byte zero.
    pub(crate) fn packed(size: [usize; 3]) -> Self {
        Self { start: 0, size, row_pitch: size[0], slice_pitch: size[0] * size[1] }
    }

    pub(crate) fn len(&self) -> usize {
        self.size.iter().product()
    }

    pub(crate) fn rows(self) -> impl Iterator<Item = Range<usize>> {
        let [width, rows, slices] = self.size;
        let starts = (0..rows * slices).map(move |row| self.row_start(row % rows, row / rows));
        starts.map(move |start| start..start + width)
    }

    pub(crate) fn shifted(self, offset: usize) -> Self {
        Self { start: self.start + offset, ..self }
    }

    /// Its first byte as a column, a row and a slice.
    pub(crate) fn origin(&self) -> [usize; 3] {
        let (slice, rest) = (self.start / self.slice_pitch, self.start % self.slice_pitch);
        [rest % self.row_pitch, rest / self.row_pitch, slice]
    }

    /// From its first byte to its last.
    pub(crate) fn span(&self) -> Range<usize> {
        let [width, rows, slices] = self.size;
        self.start..self.row_start(rows - 1, slices - 1) + width
    }

    fn row_start(&self, row: usize, slice: usize) -> usize {
        self.start + row * self.row_pitch + slice * self.slice_pitch
    }

    /// Whether they share a byte. It takes constant time if their pitches agree, and else a step
    /// for each row of the one with fewer.
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.span(), other.span());
        if ours.start.max(theirs.start) >= ours.end.min(theirs.end) {
            return false;
        }
        if (self.row_pitch, self.slice_pitch) == (other.row_pitch, other.slice_pitch) {
            return self.overlaps_at_one_pitch(other);
        }
        let count = |it: &Self| it.size[1] * it.size[2];
        let (few, many) = if count(self) <= count(other) { (self, other) } else { (other, self) };
        few.rows().any(|row| many.last_row_end_before(row.end).is_some_and(|end| end > row.start))
    }

    /// Where the last row that starts before `limit` ends.
    fn last_row_end_before(&self, limit: usize) -> Option<usize> {
        let distance = limit.checked_sub(self.start + 1)?;
        let slice = (distance / self.slice_pitch).min(self.size[2] - 1);
        let row = ((distance - slice * self.slice_pitch) / self.row_pitch).min(self.size[1] - 1);
        Some(self.row_start(row, slice) + self.size[0])
    }

    /// The distance between the starts is so many slices, rows and bytes, in at most four ways.
    fn overlaps_at_one_pitch(&self, other: &Self) -> bool {
        let reaches = |axis: usize, steps: i128| {
            -(other.size[axis] as i128) < steps && steps < self.size[axis] as i128
        };
        let splits = |distance: i128, pitch: usize| {
            let (steps, rest) =
                (distance.div_euclid(pitch as i128), distance.rem_euclid(pitch as i128));
            [(steps, rest), (steps + 1, rest - pitch as i128)].into_iter()
        };
        splits(other.start as i128 - self.start as i128, self.slice_pitch).any(|(slices, rest)| {
            reaches(2, slices)
                && splits(rest, self.row_pitch)
                    .any(|(rows, bytes)| reaches(1, rows) && reaches(0, bytes))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bytes(it: &Footprint) -> u128 {
        let [width, rows, slices] = it.size;
        let row = |index| ((1 << width) - 1) << it.row_start(index % rows, index / rows);
        (0..rows * slices).map(row).fold(0, |all, row: u128| all | row)
    }

    #[test]
    fn overlap_is_exact_for_every_small_box() {
        let mut boxes = vec![Footprint::from(5..5), Footprint::from(3..9)];
        for (row_pitch, rows_in_slice) in [(3, 2), (3, 3), (4, 2)] {
            for start in 0..14 {
                for shape in 0..row_pitch * rows_in_slice * 2 {
                    let (width, rest) = (shape % row_pitch, shape / row_pitch);
                    let size = [width + 1, rest % rows_in_slice + 1, rest / rows_in_slice + 1];
                    boxes.push(Footprint {
                        start,
                        size,
                        row_pitch,
                        slice_pitch: row_pitch * rows_in_slice,
                    });
                }
            }
        }
        let masks = Vec::from_iter(boxes.iter().map(bytes));
        for (a, a_bytes) in boxes.iter().zip(&masks) {
            for (b, b_bytes) in boxes.iter().zip(&masks) {
                assert_eq!(a.overlaps(b), a_bytes & b_bytes != 0, "{a:?} {b:?}");
            }
        }
    }
}
