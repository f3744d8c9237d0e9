//! Seeded choices.

use chacha20::ChaCha20Rng;
use chacha20::rand_core::{Rng, SeedableRng};
use std::ops::Range;

pub struct Random(ChaCha20Rng);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha20Rng::from_seed(bytemuck::cast([seed.to_le_bytes(); 4])))
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.0.next_u32() as usize % limit
    }

    /// From 1 to `most`, and often one of those two, where faults are.
    pub fn size(&mut self, most: usize) -> usize {
        match self.below(8) {
            0 => 1,
            1 => most,
            _ => 1 + self.below(most),
        }
    }

    pub fn one_in(&mut self, cases: usize) -> bool {
        self.below(cases) == 0
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len().max(1)))
    }

    pub fn take<T>(&mut self, items: &mut Vec<T>) -> Option<T> {
        (!items.is_empty()).then(|| items.swap_remove(self.below(items.len())))
    }

    /// Where something of `size` starts within `room`.
    pub fn start(&mut self, size: usize, room: usize) -> usize {
        self.size(room - size + 1) - 1
    }

    /// A part of `0..len`, which is now and then empty.
    pub fn range(&mut self, len: usize) -> Range<usize> {
        let size = if self.one_in(30) { 0 } else { self.size(len) };
        let start = self.start(size, len);
        start..start + size
    }

    pub fn bytes(&mut self, len: usize) -> Vec<u8> {
        let mut bytes = vec![0; len];
        self.0.fill_bytes(&mut bytes);
        bytes
    }
}
