//! Proving that checks cannot fail.
//!
//! A walk through a kernel gives each check an *obligation*: one range must be inside another. Both are
//! formulas over the grid, the lengths and the integer arguments. Some hold for every launch, and their
//! checks are never printed. Those that hold for a typical launch make up the kernel's [`Proof`], which
//! the host evaluates.

mod loops;
mod proof;
pub(crate) mod range;
mod statements;
pub(crate) mod terms;
mod values;
mod walk;

pub use proof::{Arguments, Grid, Memo, Proof};

use crate::subset::{Budget, Checkable, Findings};
use crate::tree::Unit;
use crate::{Target, limits};
use range::Range;
use std::collections::HashMap;
use terms::{Combination, Input, Term, TermId, Terms};

/// A 64-bit index is clamped to this before it is added to a pointer, so that scaling it does not wrap.
pub(crate) const FARTHEST_INDEX: i128 = 1 << 44;

/// When a check can be left out.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Proven {
    #[default]
    Never,
    AtLaunch,
    Always,
}

struct Obligation {
    /// The id of the node that would be checked.
    site: u32,
    value: TermId,
    bounds: TermId,
    /// It is empty in a launch that cannot get there.
    reach: TermId,
}

/// The launches by which an obligation is judged worth testing: work-items along each axis, their
/// work-group, and every integer argument. Memory is plentiful in them, but an index from data exceeds it.
const TYPICAL: [(u64, u64, i128); 3] = [(64, 4, 64), (16, 16, 256), (256, 2, 2)];
const PLENTY: i128 = 1 << 28;

/// Gives each kernel's proof, and says for each node's id when its check can be left out.
pub(crate) fn prove(
    unit: &Unit,
    kernels: &[Checkable<'_>],
    findings: &Findings,
    target: &Target,
) -> (Vec<Proof>, HashMap<u32, Proven>) {
    if !target.allows_proofs {
        return (vec![Proof::default(); kernels.len()], HashMap::new());
    }
    let [for_each, mut left] = limits::PROOF_STEPS;
    let (mut sites, mut walked) = (HashMap::<u32, Proven>::new(), Vec::new());
    for kernel in kernels {
        let budget = Budget::new(for_each.min(left));
        let found = walk::kernel(unit, kernel, findings, target.offset_type(), &budget);
        left -= for_each.min(left) - budget.left();
        let (terms, mut obligations) = found.unwrap_or_else(|_| {
            // Other kernels share its functions, and must not have their checks dropped.
            kernel.walk(&mut |expr| _ = sites.insert(expr.id, Proven::Never));
            Default::default()
        });
        let mut verdicts = judge(&terms, &obligations).into_iter();
        obligations.retain(|obligation| {
            let own = verdicts.next().unwrap_or_default();
            sites
                .entry(obligation.site)
                .and_modify(|known| *known = own.min(*known))
                .or_insert(own);
            own == Proven::AtLaunch
        });
        walked.push((terms, obligations));
    }
    let proofs = walked.into_iter().map(|(mut terms, obligations)| {
        let needed = obligations.iter().filter(|it| sites[&it.site] == Proven::AtLaunch);
        let goals =
            needed.map(|it| (terms.combine(Combination::Given, it.reach, it.value), it.bounds));
        Proof::new(goals.collect(), &terms.all)
    });
    (proofs.collect(), sites)
}

fn evaluate(terms: &[Term], input: impl Fn(Input) -> Range, ranges: &mut Vec<Range>) {
    ranges.clear();
    for term in terms {
        ranges.push(term.evaluate(|id| ranges[id as usize], &input));
    }
}

fn judge(terms: &Terms, obligations: &[Obligation]) -> Vec<Proven> {
    let (mut verdicts, mut ranges) = (vec![Proven::Never; obligations.len()], Vec::new());
    for (global, local, number) in TYPICAL {
        let grid = Grid {
            global: [global; 3],
            local: Some([local; 3]),
            offset: [0; 3],
            largest_group: local,
        };
        let input = |input| match input {
            Input::Grid(query, axis) => grid.range(query, axis),
            Input::Number(.., scalar) => Range::point(number.min(Range::of(scalar).most)),
            Input::Length(_) | Input::Extent(..) => Range::point(PLENTY),
        };
        evaluate(&terms.all, input, &mut ranges);
        for (verdict, obligation) in verdicts.iter_mut().zip(obligations) {
            let [value, bounds] =
                [obligation.value, obligation.bounds].map(|id| ranges[id as usize]);
            // A value that is empty only shows that this launch does not get there, unless it has to be.
            if value.is_inside(bounds) && value.is_empty() == bounds.is_empty() {
                *verdict = Proven::AtLaunch;
            }
        }
    }
    let any_input = |input| match input {
        Input::Number(.., scalar) => Range::of(scalar),
        Input::Extent(..) => Range::new(0, i32::MAX.into(), 1),
        Input::Grid(..) | Input::Length(_) => Range::new(0, u64::MAX.into(), 1),
    };
    evaluate(&terms.all, any_input, &mut ranges);
    for (verdict, obligation) in verdicts.iter_mut().zip(obligations) {
        if ranges[obligation.value as usize].is_inside(ranges[obligation.bounds as usize]) {
            *verdict = Proven::Always;
        }
    }
    verdicts
}
