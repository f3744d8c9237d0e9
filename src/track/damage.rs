//! The bytes of an allocation that a failed command should have written.

use crate::calls::Footprint;
use crate::error::Error;
use std::collections::BTreeMap;
use std::ops::Range;

#[derive(Default)]
pub(super) struct Damage {
    /// Ranges that do not overlap, by their start, each with its end and its cause.
    ranges: BTreeMap<usize, (usize, Error)>,
}

impl Damage {
    /// Why one of these bytes is damaged, if any is.
    pub(super) fn cause(&self, bytes: Footprint) -> Option<&Error> {
        let mut near = self.meeting(bytes.span());
        near.find(|(range, _)| bytes.overlaps(&range.clone().into())).map(|(_, cause)| cause)
    }

    pub(super) fn add(&mut self, bytes: Footprint, cause: &Error) {
        runs(bytes).for_each(|run| self.insert(run, cause.clone()));
    }

    pub(super) fn merge(&mut self, other: Self) {
        other.ranges.into_iter().for_each(|(start, (end, cause))| self.insert(start..end, cause));
    }

    pub(super) fn remove(&mut self, bytes: Footprint) {
        if !self.ranges.is_empty() {
            runs(bytes).for_each(|run| self.cut(run));
        }
    }

    fn meeting(&self, bytes: Range<usize>) -> impl Iterator<Item = (Range<usize>, &Error)> {
        let earlier = self.ranges.range(..bytes.end).rev();
        let earlier = earlier.map(|(start, (end, cause))| (*start..*end, cause));
        earlier.take_while(move |(range, _)| range.end > bytes.start)
    }

    fn insert(&mut self, bytes: Range<usize>, cause: Error) {
        self.cut(bytes.clone());
        self.ranges.insert(bytes.start, (bytes.end, cause));
    }

    fn cut(&mut self, bytes: Range<usize>) {
        let met = self.meeting(bytes.clone()).map(|(range, cause)| (range, cause.clone()));
        for (range, cause) in Vec::from_iter(met) {
            self.ranges.remove(&range.start);
            for rest in [range.start..bytes.start, bytes.end..range.end] {
                if !rest.is_empty() {
                    self.ranges.insert(rest.start, (rest.end, cause.clone()));
                }
            }
        }
    }
}

/// Its rows, or all its bytes at once if there are no gaps.
fn runs(bytes: Footprint) -> impl Iterator<Item = Range<usize>> {
    let bytes = if bytes.span().len() == bytes.len() { bytes.span().into() } else { bytes };
    bytes.rows().filter(|row| !row.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_a_bit_for_each_byte() {
        let (mut damage, mut bits, cause) = (Damage::default(), 0_u128, Error::invalid("a cause"));
        for step in 0..500_usize {
            let size = [step % 7 + 1, step * step % 5 + 1, 1];
            let bytes = Footprint { start: step * 37 % 80, size, row_pitch: 7, slice_pitch: 70 };
            let mask = bytes.rows().flatten().fold(0, |mask, byte| mask | 1 << byte);
            assert_eq!(damage.cause(bytes).is_some(), bits & mask != 0);
            if step % 3 == 0 {
                damage.add(bytes, &cause);
                bits |= mask;
            } else {
                damage.remove(bytes);
                bits &= !mask;
            }
            for byte in 0..128 {
                assert_eq!(damage.cause((byte..byte + 1).into()).is_some(), bits >> byte & 1 == 1);
            }
        }
    }
}
