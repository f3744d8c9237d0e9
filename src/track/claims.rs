//! The mapped bytes of one allocation, by their first byte, so that a new use is compared only with
//! its neighbours.

use crate::calls::{Footprint, serial};
use std::collections::BTreeMap;

/// The first byte of a claim, and a number that no other has.
pub(super) type ClaimId = (usize, u64);

#[derive(Default)]
pub(super) struct Claims {
    /// Each with whether it is for writing.
    all: BTreeMap<ClaimId, (Footprint, bool)>,
    /// None spans more bytes.
    longest: usize,
}

impl Claims {
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub(super) fn add(&mut self, bytes: Footprint, writes: bool) -> ClaimId {
        let id = (bytes.start, serial());
        self.longest = self.longest.max(bytes.span().len());
        self.all.insert(id, (bytes, writes));
        id
    }

    pub(super) fn remove(&mut self, id: ClaimId) {
        self.all.remove(&id);
        if self.all.is_empty() {
            self.longest = 0;
        }
    }

    /// Whether one forbids reading these bytes, or writing them if it `writes`.
    pub(super) fn forbid(&self, bytes: Footprint, writes: bool) -> bool {
        let span = bytes.span();
        let mut near = self.all.range((span.start.saturating_sub(self.longest), 0)..(span.end, 0));
        near.any(|(_, (claimed, is_written))| (writes || *is_written) && claimed.overlaps(&bytes))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::VecDeque;

    #[test]
    fn the_neighbours_give_the_verdict_of_all() {
        let bytes = |start: usize, len: usize| Footprint::from(start..start + len);
        let (mut claims, mut ids) = (Claims::default(), VecDeque::new());
        for step in 0..200 {
            ids.push_back(claims.add(bytes(step * 37 % 80, 1 + step * step % 7), true));
            while ids.len() > step % 9 {
                claims.remove(ids.pop_front().unwrap());
            }
            for new in (0..180).map(|shape| bytes(shape / 2, 1 + shape % 2 * 4)) {
                let expected = claims.all.values().any(|(other, _)| other.overlaps(&new));
                assert_eq!(claims.forbid(new, false), expected);
            }
        }
    }
}
