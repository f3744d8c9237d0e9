//! Sets of integers: an interval, and a stride inside it. Each operation gives at least the true set.

use crate::tree::Operator;
use crate::types::extremes;
use cl_source::Scalar;

/// Stands for infinity. It is far beyond every type, and sums of it still fit an `i128`.
const FAR: i128 = 1 << 100;

/// `least`, `least + stride`, and so on up to `most`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Range {
    pub least: i128,
    pub most: i128,
    /// It is 0 for one value.
    pub stride: u64,
}

fn gcd(mut a: u64, mut b: u64) -> u64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

/// The largest stride that goes with both this one and `distance`.
fn common_stride(stride: u64, distance: i128) -> u64 {
    u64::try_from(distance.unsigned_abs()).map_or(1, |distance| gcd(stride, distance))
}

impl Range {
    pub(crate) const EMPTY: Self = Self { least: 1, most: 0, stride: 0 };
    pub(crate) const ALL: Self = Self { least: -FAR, most: FAR, stride: 1 };

    #[inline]
    pub(crate) fn new(least: i128, most: i128, stride: u64) -> Self {
        match stride {
            _ if least > most => Self::EMPTY,
            _ if least < -FAR || most > FAR => Self::ALL,
            _ if least == most => Self { least, most, stride: 0 },
            0 | 1 => Self { least, most, stride: 1 },
            _ => {
                let most = most - (most - least) % i128::from(stride);
                Self { least, most, stride: if least == most { 0 } else { stride } }
            }
        }
    }

    pub(crate) fn point(value: i128) -> Self {
        Self { least: value, most: value, stride: 0 }
    }

    pub(crate) fn of(scalar: Scalar) -> Self {
        let (least, most) = extremes(scalar);
        Self::new(least, most, 1)
    }

    #[inline]
    pub(crate) fn is_empty(self) -> bool {
        self.least > self.most
    }

    pub(crate) fn value(self) -> Option<i128> {
        (self.least == self.most).then_some(self.least)
    }

    #[inline]
    pub(crate) fn is_inside(self, outer: Self) -> bool {
        let is_in_step =
            || common_stride(self.stride, self.least - outer.least).is_multiple_of(outer.stride);
        self.is_empty()
            || self.least >= outer.least
                && self.most <= outer.most
                && (outer.stride <= 1 || is_in_step())
    }

    pub(crate) fn hull(self, other: Self) -> Self {
        if self.is_empty() || other.is_empty() {
            return if self.is_empty() { other } else { self };
        }
        let stride = common_stride(gcd(self.stride, other.stride), self.least - other.least);
        Self::new(self.least.min(other.least), self.most.max(other.most), stride)
    }

    /// Those of its values that lie between the ends of `other`.
    pub(crate) fn meet(self, other: Self) -> Self {
        let skipped = (other.least - self.least).max(0);
        let skipped = match self.stride {
            0 | 1 => skipped,
            stride => (skipped as u128).next_multiple_of(stride.into()) as i128,
        };
        match other.is_empty() {
            true => other,
            false => Self::new(self.least + skipped, self.most.min(other.most), self.stride),
        }
    }

    /// The values that compare so with some value of it.
    pub(crate) fn compared(self, operator: Operator) -> Self {
        match operator {
            _ if self.is_empty() => self,
            Operator::Less => Self::new(-FAR, self.most - 1, 1),
            Operator::LessOrEqual => Self::new(-FAR, self.most, 1),
            Operator::Greater => Self::new(self.least + 1, FAR, 1),
            Operator::GreaterOrEqual => Self::new(self.least, FAR, 1),
            Operator::Equal => self,
            _ => Self::ALL,
        }
    }

    /// Without the one value of `other`, if that is at an end.
    pub(crate) fn except(self, other: Self) -> Self {
        match other.value() {
            Some(value) if value == self.least => self.meet(other.compared(Operator::Greater)),
            Some(value) if value == self.most => self.meet(other.compared(Operator::Less)),
            _ => self,
        }
    }

    /// Its values converted to the integer type whose values are `bounds`.
    #[inline]
    pub(crate) fn wrapped(self, bounds: Self) -> Self {
        if self.is_inside(bounds) {
            return self;
        }
        let period = bounds.most - bounds.least + 1;
        let shift = (self.least - bounds.least).div_euclid(period) * period;
        let shifted = Self::new(self.least - shift, self.most - shift, self.stride);
        if shifted.is_inside(bounds) { shifted } else { bounds }
    }

    /// The exact results, before they are wrapped. A shift's count is already reduced to its type's bits.
    pub(crate) fn apply(self, operator: Operator, other: Self) -> Self {
        let (a, b) = (self, other);
        if a.is_empty() || b.is_empty() {
            return Self::EMPTY;
        }
        let is_natural = a.least >= 0 && b.least >= 0;
        match operator {
            Operator::Add => Self::new(a.least + b.least, a.most + b.most, gcd(a.stride, b.stride)),
            Operator::Subtract => {
                Self::new(a.least - b.most, a.most - b.least, gcd(a.stride, b.stride))
            }
            Operator::Multiply => a.product(b),
            Operator::Divide => a.quotient(b),
            Operator::Remainder => a.remainder(b),
            Operator::ShiftLeft | Operator::ShiftRight if b.least < 0 || b.most > 63 => Self::ALL,
            Operator::ShiftLeft => a.product(Self::new(1 << b.least, 1 << b.most, 1 << b.least)),
            Operator::ShiftRight => a.corners(b, 1, |value, count| Some(value >> count)),
            Operator::BitAnd => a.masked(b),
            Operator::BitOr | Operator::BitXor if is_natural => {
                let all_bits = (a.most.max(b.most) as u128 + 1).next_power_of_two() as i128 - 1;
                Self::new(0, all_bits.min(a.most + b.most), 1)
            }
            Operator::Min => Self::new(a.least.min(b.least), a.most.min(b.most), 1),
            Operator::Max => Self::new(a.least.max(b.least), a.most.max(b.most), 1),
            Operator::BitOr | Operator::BitXor => Self::ALL,
            _ => Self::new(0, 1, 1),
        }
    }

    /// For a function whose extremes are at the ends of its arguments.
    fn corners(self, other: Self, stride: u64, function: fn(i128, i128) -> Option<i128>) -> Self {
        let (mut least, mut most) = (i128::MAX, i128::MIN);
        for (a, b) in [
            (self.least, other.least),
            (self.least, other.most),
            (self.most, other.least),
            (self.most, other.most),
        ] {
            let Some(value) = function(a, b) else { return Self::ALL };
            (least, most) = (least.min(value), most.max(value));
        }
        Self::new(least, most, stride)
    }

    fn product(self, other: Self) -> Self {
        // (a + i s)(b + j t) differs from a b by multiples of a t, b s and s t.
        let (s, t) = (i128::from(self.stride), i128::from(other.stride));
        let steps =
            [self.least.saturating_mul(t), other.least.saturating_mul(s), s.saturating_mul(t)];
        self.corners(other, steps.into_iter().fold(0, common_stride), i128::checked_mul)
    }

    /// A division that faults divides by 1 instead.
    fn quotient(self, divisor: Self) -> Self {
        if divisor.least > 0 {
            return self.corners(divisor, 1, i128::checked_div);
        }
        let largest = self.least.abs().max(self.most.abs());
        Self::new(if self.least >= 0 && divisor.least == 0 { 0 } else { -largest }, largest, 1)
    }

    fn remainder(self, divisor: Self) -> Self {
        if self.least >= 0 && self.most < divisor.least {
            return self;
        }
        let largest = (divisor.least.abs().max(divisor.most.abs()) - 1).max(0);
        Self::new(self.least.clamp(-largest, 0), self.most.clamp(0, largest), 1)
    }

    fn masked(self, other: Self) -> Self {
        // The lowest bits that are 0 in either are 0 in the result.
        let zeros = |range: Self| (range.least as u64 | range.stride).trailing_zeros().min(32);
        let stride = 1 << zeros(self).max(zeros(other));
        match (self.least >= 0, other.least >= 0) {
            (true, true) => Self::new(0, self.most.min(other.most), stride),
            (true, false) => Self::new(0, self.most, stride),
            (false, true) => Self::new(0, other.most, stride),
            (false, false) => Self::ALL,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn small_ranges() -> Vec<Range> {
        let ends = [-9, -4, -1, 0, 1, 2, 6, 8];
        let all = ends.into_iter().flat_map(|least| {
            ends.map(|most| [1, 2, 3, 4].map(|stride| Range::new(least, most, stride)))
        });
        Vec::from_iter(std::collections::HashSet::<Range>::from_iter(all.flatten()))
    }

    fn values(range: Range) -> impl Iterator<Item = i128> + Clone {
        (range.least..=range.most).step_by(range.stride.max(1) as usize)
    }

    fn has(range: Range, value: i128) -> bool {
        (range.least..=range.most).contains(&value)
            && (value - range.least) % i128::from(range.stride.max(1)) == 0
    }

    #[test]
    fn each_operation_has_every_true_result() {
        let ranges = small_ranges();
        for (&a, &b) in ranges.iter().flat_map(|a| ranges.iter().map(move |b| (a, b))) {
            assert_eq!(a.is_inside(b), values(a).all(|value| has(b, value)), "{a:?} in {b:?}");
            assert!(values(a).chain(values(b)).all(|value| has(a.hull(b), value)));
            assert!(values(a).all(|value| !has(b, value) || has(a.meet(b), value)));
            assert!(values(a).all(|value| b.value() == Some(value) || has(a.except(b), value)));
            assert!(
                values(a).all(|value| has(
                    a.wrapped(Range::new(-4, 3, 1)),
                    (value + 4).rem_euclid(8) - 4
                ))
            );
            for (operator, _) in Operator::ALL {
                let results = a.apply(operator, b);
                for (x, y) in values(a).flat_map(|x| values(b).map(move |y| (x, y))) {
                    let y = if operator.divides() && y == 0 { 1 } else { y };
                    let result =
                        crate::typing::fold::integers(operator, x, y, Scalar::Long).unwrap();
                    assert!(has(results, result), "{a:?} {operator:?} {b:?} lacks {result}");
                    assert!(!operator.compares() || result == 0 || has(b.compared(operator), x));
                }
            }
        }
    }
}
