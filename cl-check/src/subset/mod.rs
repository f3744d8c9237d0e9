//! Whether a kernel keeps to what can be checked, and what each of its checks needs.

mod accesses;
mod calls;
mod order;
mod origins;
mod races;
mod returns;

use crate::plan::{Parameter, Site};
use crate::tree::{Definition, Expr, Result, Unit, stop};
use crate::{barriers, limits};
use cl_source::Line;
use std::cell::Cell;
use std::collections::HashMap;

pub(crate) use accesses::direct_access;

/// What the printer must know about one node. Kernels share functions, so it holds for them all.
#[derive(Clone, Copy, Default)]
pub(crate) struct Facts {
    /// The start of the pointer's memory may not do for this access, so one that faults goes to a sink.
    pub needs_sink: bool,
    pub may_be_misaligned: bool,
    /// Even an offset that is aligned may give an address that is not.
    pub has_unaligned_base: bool,
    pub load: Load,
    /// Its samplers leave coordinates outside the image undefined. It says whether they are normalized.
    pub unclamped: Option<bool>,
    /// Some sampler of it gives them a meaning.
    pub is_clamped: bool,
    /// It is the condition of a loop that all work-items must leave together.
    pub is_uniform_loop: bool,
}

/// Whether a compiler may repeat a load, and so use another value than the one that was checked.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd, Eq, Ord)]
pub(crate) enum Load {
    #[default]
    Plain,
    /// It may if nothing writes its memory during the launch.
    PlainIfStable,
    Volatile,
}

/// What all kernels' analyses have found.
#[derive(Default)]
pub(crate) struct Findings {
    /// By a node's id.
    pub facts: HashMap<u32, Facts>,
    /// For variables that are cast to a type with more alignment than their own.
    pub alignments: HashMap<usize, u64>,
}

impl Findings {
    pub(crate) fn of(&self, expr: &Expr) -> Facts {
        self.facts.get(&expr.id).copied().unwrap_or_default()
    }

    pub(crate) fn at(&mut self, expr: &Expr) -> &mut Facts {
        self.facts.entry(expr.id).or_default()
    }
}

/// A kernel that can be checked.
pub(crate) struct Checkable<'a> {
    /// It and all that it calls, each after its own callees.
    pub functions: Vec<(usize, &'a Definition)>,
    pub index: usize,
    pub definition: &'a Definition,
    pub parameters: Vec<Parameter>,
    pub sites: Vec<Site>,
    pub private_bytes: u64,
}

impl<'a> Checkable<'a> {
    pub(crate) fn walk(&self, visit: &mut dyn FnMut(&'a Expr)) {
        self.functions.iter().for_each(|(_, definition)| definition.walk(visit));
    }
}

/// The steps that are left for a source's analyses.
pub(crate) struct Budget(Cell<usize>);

impl Budget {
    pub(crate) fn new(steps: usize) -> Self {
        Self(Cell::new(steps))
    }

    pub(crate) fn left(&self) -> usize {
        self.0.get()
    }

    pub(crate) fn spend(&self, steps: usize, line: Line) -> Result<()> {
        self.0.set(self.0.get().saturating_sub(steps));
        match self.0.get() {
            0 => stop(
                line,
                format!("checking the source takes more than the limit of {} steps", limits::STEPS),
            ),
            _ => Ok(()),
        }
    }
}

/// Applies the rules that concern one function alone.
pub(crate) fn check_functions(unit: &mut Unit, budget: &Budget) {
    for index in 0..unit.functions.len() {
        let function = &unit.functions[index];
        let Ok(definition) = &function.definition else { continue };
        let verdict = returns::check(function, definition)
            .and_then(|()| order::check(unit, definition, budget));
        if let Err(why) = verdict {
            unit.functions[index].definition = Err(why);
        }
    }
}

pub(crate) fn check_kernel<'a>(
    unit: &'a Unit,
    index: usize,
    findings: &mut Findings,
    budget: &Budget,
) -> Result<Checkable<'a>> {
    let definition = unit.functions[index].definition.as_ref().map_err(Clone::clone)?;
    let functions = calls::reached(unit, index, budget)?;
    let parameters = definition.parameters.clone().map(|it| Parameter::new(unit, index, it));
    let parameters = parameters.collect::<Result<_>>()?;
    let mut kernel =
        Checkable { functions, index, definition, parameters, sites: Vec::new(), private_bytes: 0 };
    let origins = origins::Origins::find(unit, &kernel, budget)?;
    accesses::check(unit, &mut kernel, &origins, findings, budget)?;
    races::find(unit, &mut kernel, &origins, findings, budget)?;
    barriers::check(unit, &kernel, findings, budget)?;
    kernel.private_bytes = calls::private_bytes(unit, &kernel, findings);
    Ok(kernel)
}
