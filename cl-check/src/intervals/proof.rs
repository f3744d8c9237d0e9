//! The test that the host makes at each launch.

use super::range::Range;
use super::terms::{Input, Term, TermId};
use crate::tree::Query;

/// A launch's work-items. Axes that it lacks have a size of 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Grid {
    /// None is 0.
    pub global: [u64; 3],
    /// `None` if the driver chooses. None is 0.
    pub local: Option<[u64; 3]>,
    /// The first global ids.
    pub offset: [u64; 3],
    /// The most work-items in a group that the driver may choose.
    pub largest_group: u64,
}

/// What a proof asks about a launch's arguments, by position.
pub trait Arguments {
    /// The size of a buffer or of local memory.
    fn bytes(&self, position: usize) -> u64;

    /// A value. It has its parameter's size, or lacks only the fourth lane of a vector of three.
    fn value(&self, position: usize) -> &[u8];

    /// An image's size along the axes of its coordinates.
    fn extent(&self, position: usize) -> [u64; 3];
}

/// Whether a launch can do without the checks that the proven build lacks.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Proof {
    pub(crate) terms: Vec<Term>,
    /// Each first must be inside its second.
    pub(crate) goals: Vec<(TermId, TermId)>,
    /// Those of the terms that are about arguments.
    inputs: Vec<Input>,
}

/// One proof's latest verdict, and room to reach the next.
#[derive(Debug, Default)]
pub struct Memo {
    grid: Grid,
    inputs: Vec<i128>,
    holds: bool,
    ranges: Vec<Range>,
}

impl Grid {
    pub(super) fn range(&self, query: Query, axis: u8) -> Range {
        let axis = usize::from(axis);
        let (global, offset) = (self.global[axis], i128::from(self.offset[axis]));
        let local = self.local.map(|local| local[axis]);
        let largest = i128::from(local.unwrap_or(self.largest_group).min(global));
        let groups = || local.map_or(global, |local| global.div_ceil(local)).into();
        match (query, local) {
            (Query::GlobalId, _) => Range::new(offset, offset + i128::from(global) - 1, 1),
            (Query::LocalId, _) => Range::new(0, largest - 1, 1),
            (Query::GroupId, _) => Range::new(0, groups() - 1, 1),
            (Query::GlobalSize, _) => Range::point(global.into()),
            (Query::GlobalOffset, _) => Range::point(offset),
            (Query::GroupCount, Some(_)) => Range::point(groups()),
            (Query::GroupCount, None) => Range::new(1, groups(), 1),
            // From OpenCL C 2.0 on, the last group may be smaller.
            (Query::LocalSize, Some(local)) => {
                Range::new(((global - 1) % local + 1).into(), largest, 1)
            }
            (Query::LocalSize, None) => Range::new(1, largest, 1),
        }
    }
}

fn read(input: Input, arguments: &impl Arguments) -> i128 {
    match input {
        Input::Length(position) => arguments.bytes(position as usize).into(),
        Input::Extent(position, axis) => {
            arguments.extent(position as usize)[usize::from(axis)].into()
        }
        Input::Number(position, offset, scalar) => {
            let bytes =
                arguments.value(position as usize).get(offset as usize..).unwrap_or_default();
            let mut wide = [0; 8];
            wide.iter_mut().zip(bytes).for_each(|(to, from)| *to = *from);
            let unused_bits = if cfg!(target_endian = "big") { 64 - 8 * scalar.size() } else { 0 };
            scalar.wrap((u64::from_ne_bytes(wide) >> unused_bits).into())
        }
        Input::Grid(..) => 0,
    }
}

impl Proof {
    /// It keeps only the terms that `goals` need.
    pub(crate) fn new(mut goals: Vec<(TermId, TermId)>, all: &[Term]) -> Self {
        goals.sort_unstable();
        goals.dedup();
        let mut is_needed = vec![false; all.len()];
        goals.iter().flat_map(|goal| [goal.0, goal.1]).for_each(|id| is_needed[id as usize] = true);
        for (id, mut term) in all.iter().copied().enumerate().rev() {
            if is_needed[id] {
                term.operands().for_each(|operand| is_needed[*operand as usize] = true);
            }
        }
        let (mut terms, mut new_ids) = (Vec::new(), vec![0; all.len()]);
        for (id, mut term) in all.iter().copied().enumerate().filter(|(id, _)| is_needed[*id]) {
            term.operands().for_each(|operand| *operand = new_ids[*operand as usize]);
            new_ids[id] = terms.len() as TermId;
            terms.push(term);
        }
        goals
            .iter_mut()
            .for_each(|goal| *goal = (new_ids[goal.0 as usize], new_ids[goal.1 as usize]));
        Self::of(terms, goals)
    }

    pub(crate) fn of(terms: Vec<Term>, goals: Vec<(TermId, TermId)>) -> Self {
        let inputs = terms.iter().filter_map(|term| match term {
            Term::Input(Input::Grid(..)) => None,
            Term::Input(input) => Some(*input),
            _ => None,
        });
        Self { inputs: inputs.collect(), terms, goals }
    }

    /// With the same `memo`, only the first call allocates, and a launch like the last costs a comparison.
    pub fn holds(&self, grid: &Grid, arguments: &impl Arguments, memo: &mut Memo) -> bool {
        let inputs = || self.inputs.iter().map(|input| read(*input, arguments));
        if memo.grid != *grid || !inputs().eq(memo.inputs.iter().copied()) {
            let input = |input| match input {
                Input::Grid(query, axis) => grid.range(query, axis),
                _ => Range::point(read(input, arguments)),
            };
            super::evaluate(&self.terms, input, &mut memo.ranges);
            let range = |id: TermId| memo.ranges[id as usize];
            memo.holds =
                self.goals.iter().all(|(value, bounds)| range(*value).is_inside(range(*bounds)));
            // A GPU may compute ids in 32 bits.
            memo.holds &=
                (0..3).all(|axis| grid.offset[axis].saturating_add(grid.global[axis]) <= 1 << 31);
            memo.grid = *grid;
            memo.inputs.clear();
            memo.inputs.extend(inputs());
        }
        memo.holds
    }
}
