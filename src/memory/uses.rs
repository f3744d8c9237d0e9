//! The present uses of one allocation, by their first byte, so that a new one is compared only with
//! its neighbours.

use crate::in_flight::Touch;
use std::collections::{VecDeque, vec_deque};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// A thread is enqueueing a command, or waiting for it.
    Command,
    Mapping,
    /// Many commands stand for one, so no other may come between them. It waits for nothing.
    Staging,
}

#[derive(Clone, Copy)]
pub(super) struct Use {
    pub touch: Touch,
    pub writes: bool,
    pub purpose: Purpose,
    /// It is a mapping whose thread is not in the driver.
    pub is_resting: bool,
    pub key: Key,
}

/// The first byte of a use, and a number that no other has.
pub(super) type Key = (usize, u64);

#[derive(Default)]
pub(super) struct Uses {
    /// In the order of their keys.
    all: VecDeque<Use>,
    /// None spans more bytes.
    longest: usize,
    /// How many have each purpose.
    counts: [usize; 3],
    last_number: u64,
}

impl Use {
    /// One that is not among the [`Uses`] yet.
    pub(super) fn new(touch: Touch, writes: bool, purpose: Purpose) -> Self {
        Self { touch, writes, purpose, is_resting: false, key: (touch.bytes.start, 0) }
    }

    fn conflicts_with(&self, other: &Self) -> bool {
        let is_staged = self.purpose == Purpose::Staging || other.purpose == Purpose::Staging;
        // A staged transfer leaves its queue, whose order kept aliases apart.
        (self.writes || other.writes) && self.touch.overlaps(&other.touch)
            || is_staged && self.touch.aliases(&other.touch)
    }
}

impl Uses {
    pub(super) fn add(&mut self, mut new: Use) -> Key {
        self.last_number += 1;
        new.key.1 = self.last_number;
        self.longest = self.longest.max(new.touch.bytes.span().len());
        self.counts[new.purpose as usize] += 1;
        self.all.insert(self.place(new.key), new);
        new.key
    }

    pub(super) fn remove(&mut self, key: Key) -> Option<Use> {
        let old = self.all.remove(self.place(key))?;
        self.counts[old.purpose as usize] -= 1;
        if self.all.is_empty() {
            self.longest = 0;
        }
        Some(old)
    }

    pub(super) fn get(&self, key: Key) -> Use {
        self.all[self.place(key)]
    }

    /// Takes the place of the use that has its key.
    pub(super) fn replace(&mut self, new: Use) {
        let at = self.place(new.key);
        let old = std::mem::replace(&mut self.all[at], new);
        self.counts[old.purpose as usize] -= 1;
        self.counts[new.purpose as usize] += 1;
    }

    pub(super) fn has(&self, purpose: Purpose) -> bool {
        self.counts[purpose as usize] > 0
    }

    /// Whether `new` conflicts with another use that has this purpose.
    pub(super) fn conflict(&self, new: &Use, purpose: Purpose) -> bool {
        if !self.has(purpose) {
            return false;
        }
        let span = new.touch.bytes.span();
        let mut near = if new.purpose == Purpose::Staging || purpose == Purpose::Staging {
            0..self.all.len()
        } else {
            self.place((span.start.saturating_sub(self.longest), 0))..self.place((span.end, 0))
        };
        near.any(|at| {
            let other = &self.all[at];
            other.purpose == purpose && other.key != new.key && other.conflicts_with(new)
        })
    }

    #[inline]
    pub(super) fn iter(&self) -> vec_deque::Iter<'_, Use> {
        self.all.iter()
    }

    fn place(&self, key: Key) -> usize {
        self.all.partition_point(|other| other.key < key)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_neighbours_give_the_verdict_of_all() {
        let mapping = |start: usize, len: usize| {
            let bytes = (start..start + len).into();
            let touch = Touch {
                allocation: 1,
                bytes,
                object: 1,
                object_bytes: [0, 99],
                has_aliases: false,
            };
            Use::new(touch, true, Purpose::Mapping)
        };
        let (mut uses, mut keys) = (Uses::default(), VecDeque::new());
        for step in 0..200 {
            keys.push_back(uses.add(mapping(step * 37 % 80, 1 + step * step % 7)));
            while keys.len() > step % 9 {
                let key = keys.pop_front().unwrap();
                assert_eq!(uses.remove(key).unwrap().key, key);
            }
            for new in (0..180).map(|shape| mapping(shape / 2, 1 + shape % 2 * 4)) {
                let expected = uses.iter().any(|other| other.conflicts_with(&new));
                assert_eq!(uses.conflict(&new, Purpose::Mapping), expected);
            }
        }
    }
}
