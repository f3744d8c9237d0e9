//! Ranges that are not known until the launch: formulas over the grid and the arguments.

use super::range::Range;
use crate::tree::{Operator, Query};
use cl_source::Scalar;
use std::collections::HashMap;

/// The index of a term. Its operands come before it.
pub(crate) type TermId = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Input {
    Grid(Query, u8),
    /// The bytes of the argument at this position.
    Length(u32),
    /// The integer at this offset in an argument that is passed by value.
    Number(u32, u64, Scalar),
    /// An image's size along this axis.
    Extent(u32, u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Term {
    Constant(Range),
    Input(Input),
    Apply(Operator, TermId, TermId),
    Compared(Operator, TermId),
    Combine(Combination, TermId, TermId),
    /// The last, if the first is inside the second. Else all integers.
    When(TermId, TermId, TermId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Combination {
    Hull,
    Meet,
    Except,
    Wrapped,
    /// The second, unless the first is empty.
    Given,
    /// For a length, the offsets at which an access fits. The second has its size and alignment.
    Offsets,
    /// The values from the first up, in steps that are multiples of the second.
    Upwards,
    Downwards,
    /// From 0 to the number of steps of the second that fit in the first.
    Steps,
}

impl Combination {
    pub(crate) const ALL: [Self; 9] = [
        Self::Hull,
        Self::Meet,
        Self::Except,
        Self::Wrapped,
        Self::Given,
        Self::Offsets,
        Self::Upwards,
        Self::Downwards,
        Self::Steps,
    ];

    #[inline]
    fn of(self, a: Range, b: Range) -> Range {
        /// Beyond every type.
        const REACH: i128 = 1 << 66;
        let stride = || a.apply(Operator::Add, b.hull(Range::point(0))).stride.max(1);
        let reach = || (REACH as u128).next_multiple_of(stride().into()) as i128;
        match self {
            Self::Hull => a.hull(b),
            _ if a.is_empty() => a,
            Self::Meet => a.meet(b),
            Self::Except => a.except(b),
            Self::Wrapped => a.wrapped(b),
            Self::Given => b,
            Self::Offsets => Range::new(0, a.least - b.least, b.stride),
            Self::Upwards => Range::new(a.least, a.least + reach(), stride()),
            Self::Downwards => Range::new(a.most - reach(), a.most, stride()),
            Self::Steps if b.least > 0 && !b.is_empty() => {
                Range::new(0, (a.most - a.least) / b.least, 1)
            }
            Self::Steps => Range::ALL,
        }
    }
}

impl Term {
    #[inline]
    pub(crate) fn evaluate(
        self,
        earlier: impl Fn(TermId) -> Range,
        input: impl Fn(Input) -> Range,
    ) -> Range {
        match self {
            Self::Constant(range) => range,
            Self::Input(own) => input(own),
            Self::Apply(operator, a, b) => earlier(a).apply(operator, earlier(b)),
            Self::Compared(operator, a) => earlier(a).compared(operator),
            Self::Combine(combination, a, b) => combination.of(earlier(a), earlier(b)),
            Self::When(inner, outer, then) if earlier(inner).is_inside(earlier(outer)) => {
                earlier(then)
            }
            Self::When(..) => Range::ALL,
        }
    }

    pub(crate) fn operands(&mut self) -> impl Iterator<Item = &mut TermId> {
        let operands = match self {
            Self::Constant(_) | Self::Input(_) => [None, None, None],
            Self::Compared(_, a) => [Some(a), None, None],
            Self::Apply(_, a, b) | Self::Combine(_, a, b) => [Some(a), Some(b), None],
            Self::When(a, b, c) => [Some(a), Some(b), Some(c)],
        };
        operands.into_iter().flatten()
    }
}

/// One kernel's terms. Equal ones are shared, and those without inputs are evaluated at once.
#[derive(Default)]
pub(super) struct Terms {
    pub all: Vec<Term>,
    known: HashMap<Term, TermId>,
}

impl Terms {
    pub(super) fn add(&mut self, mut term: Term) -> TermId {
        if !matches!(term, Term::Input(_)) && term.operands().all(|id| self.range(*id).is_some()) {
            let earlier = |id| self.range(id).unwrap_or(Range::ALL);
            term = Term::Constant(term.evaluate(earlier, |_| Range::ALL));
        }
        *self.known.entry(term).or_insert_with(|| {
            self.all.push(term);
            self.all.len() as TermId - 1
        })
    }

    fn range(&self, id: TermId) -> Option<Range> {
        if let Term::Constant(range) = self.all[id as usize] { Some(range) } else { None }
    }

    pub(super) fn constant(&mut self, range: Range) -> TermId {
        self.add(Term::Constant(range))
    }

    pub(super) fn point(&mut self, value: i128) -> TermId {
        self.constant(Range::point(value))
    }

    pub(super) fn of_type(&mut self, scalar: Scalar) -> TermId {
        self.constant(Range::of(scalar))
    }

    pub(super) fn apply(&mut self, operator: Operator, a: TermId, b: TermId) -> TermId {
        match operator {
            Operator::Add if self.range(a) == Some(Range::point(0)) => b,
            _ => self.add(Term::Apply(operator, a, b)),
        }
    }

    pub(super) fn combine(&mut self, combination: Combination, a: TermId, b: TermId) -> TermId {
        match combination {
            Combination::Hull | Combination::Meet if a == b => a,
            Combination::Given if self.range(a).is_some_and(|range| !range.is_empty()) => b,
            _ => self.add(Term::Combine(combination, a, b)),
        }
    }

    pub(super) fn wrapped(&mut self, term: TermId, scalar: Scalar) -> TermId {
        let bounds = self.of_type(scalar);
        self.combine(Combination::Wrapped, term, bounds)
    }

    /// `then`, if `term` fits the type.
    pub(super) fn when_fits(&mut self, term: TermId, scalar: Scalar, then: TermId) -> TermId {
        let bounds = self.of_type(scalar);
        self.add(Term::When(term, bounds, then))
    }
}
