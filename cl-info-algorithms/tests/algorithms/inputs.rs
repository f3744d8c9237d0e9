//! Random inputs, and the host's arithmetic.

use bytemuck::{Pod, bytes_of_mut};
use cl_info_algorithms::Number;
use std::cmp::Ordering;
use std::fmt::Debug;
use std::hash::{DefaultHasher, Hash, Hasher};

/// The hashes of a counter.
pub struct Random(pub u64);

impl Random {
    pub fn next(&mut self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.0.hash(&mut hasher);
        self.0 = self.0.wrapping_add(1 << 20 | 1);
        hasher.finish()
    }

    pub fn below(&mut self, bound: usize) -> usize {
        (self.next() % bound as u64) as usize
    }

    /// Any bits at all.
    pub fn bits<T: Pod>(&mut self) -> T {
        let mut value = T::zeroed();
        for part in bytes_of_mut(&mut value).chunks_mut(8) {
            part.copy_from_slice(&self.next().to_le_bytes()[..part.len()]);
        }
        value
    }

    /// Spread evenly, or with many ties, or all the same, or in falling order.
    pub fn pattern<T: Sample>(&mut self, len: usize) -> Vec<T> {
        let few = [T::SPECIAL, &[self.bits(), self.bits()]].concat();
        let (pattern, one) = (self.below(8), few[self.below(few.len())]);
        let mut values: Vec<T> = match pattern {
            0 => vec![one; len],
            1..=3 => (0..len).map(|_| few[self.below(few.len())]).collect(),
            _ => (0..len).map(|_| self.bits()).collect(),
        };
        if (3..=4).contains(&pattern) {
            values.sort_unstable_by(|a, b| b.order(a));
        }
        values
    }
}

pub trait Sample: Number + Debug + PartialOrd + 'static {
    /// The ends of its range, and the values near zero.
    const SPECIAL: &[Self];

    fn order(&self, other: &Self) -> Ordering;
    fn plus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
    /// For a float, a whole number so small that no sum or dot product is rounded.
    fn summand(random: &mut Random) -> Self;
}

macro_rules! samples {
    ($($integer:ty)*; $($float:ty)*) => {
        $(impl Sample for $integer {
            const SPECIAL: &[Self] = &[Self::MIN, Self::MAX, 0, 1, !0];

            fn order(&self, other: &Self) -> Ordering {
                self.cmp(other)
            }

            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }

            fn times(self, other: Self) -> Self {
                self.wrapping_mul(other)
            }

            fn summand(random: &mut Random) -> Self {
                random.next() as Self
            }
        })*

        $(impl Sample for $float {
            const SPECIAL: &[Self] = &[
                0.0, -0.0, 1.0, -1.0, Self::INFINITY, Self::NEG_INFINITY, Self::NAN, -Self::NAN,
                Self::from_bits(1), Self::from_bits(!0), Self::from_bits(!0 >> 1),
            ];

            fn order(&self, other: &Self) -> Ordering {
                self.total_cmp(other)
            }

            fn plus(self, other: Self) -> Self {
                self + other
            }

            fn times(self, other: Self) -> Self {
                self * other
            }

            fn summand(random: &mut Random) -> Self {
                random.below(6) as Self - 2.0
            }
        })*
    };
}

samples!(u8 u16 u32 u64 i8 i16 i32 i64; f32 f64);
