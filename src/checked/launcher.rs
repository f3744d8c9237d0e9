//! One checked launch: which build runs, and its hidden arguments.

use super::arguments::{self, Launched};
use super::program::Shared;
use super::record::Reporter;
use super::stack;
use crate::event::Submit;
use crate::kernel::arg::sealed::{Describe, Given};
use crate::kernel::arg::{ArgKind, Null};
use crate::kernel::arguments::PerArgument;
use crate::kernel::checks::{Checks, Extras};
use crate::track::{self, TrackedEvent};
use crate::{Error, Grid, Kernel, Result};
use cl_check::{Build, Class, Hidden, Memo};
use cl_source::Space;
use std::sync::{Arc, Mutex, OnceLock};

pub(super) struct Launcher {
    program: Arc<Shared>,
    index: usize,
    /// The kernel that has these checks is the proven build's.
    complete: OnceLock<Kernel>,
    memo: Mutex<Memo>,
    /// For each parameter, whether the proven build needs that nothing writes it.
    is_stable: Vec<bool>,
    /// Some arguments must not share memory.
    minds_overlap: bool,
    /// The most work-items in a group on any of the program's devices.
    largest_group: u64,
    uses_proofs: bool,
}

impl Launcher {
    pub(super) fn new(program: &Arc<Shared>, index: usize) -> Self {
        let cl_check::Kernel { parameters, private_bytes, .. } = &program.plan.kernels[index];
        program.builder.context().tracker().remedies().kernel_needs_stack(*private_bytes);
        let is_stable =
            Vec::from_iter(parameters.iter().map(|it| it.gives_indices && !it.is_written));
        let groups = program
            .builder
            .devices()
            .iter()
            .map(|it| it.max_work_group_size().map_or(u64::MAX, |most| most as u64));
        Self {
            program: program.clone(),
            index,
            complete: OnceLock::new(),
            memo: Mutex::default(),
            minds_overlap: is_stable.contains(&true)
                || parameters
                    .iter()
                    .any(|it| it.is_restrict || matches!(it.class, Class::Image(..))),
            is_stable: if is_stable.contains(&true) { is_stable } else { Vec::new() },
            largest_group: groups.max().unwrap_or(u64::MAX).max(1),
            uses_proofs: true,
        }
    }

    pub(super) fn without_proofs(&self) -> Result<Self> {
        self.program.build(Build::Complete)?;
        Ok(Self { uses_proofs: false, ..Self::new(&self.program, self.index) })
    }

    fn plan(&self) -> &cl_check::Kernel {
        &self.program.plan.kernels[self.index]
    }

    /// A new kernel of `build`. It must only be launched through these checks.
    pub(super) fn kernel(&self, build: Build) -> Result<Kernel> {
        let (plan, program) = (self.plan(), self.program.build(build)?);
        let parameters =
            plan.parameters.iter().map(|it| arguments::described(it, program.driver()));
        Kernel::described(
            program,
            &plan.symbol,
            parameters.collect(),
            plan.hidden[build as usize].len(),
        )
    }

    /// Fails if neither build may run. It may give the grid a work-group.
    pub(super) fn build_for(
        &self,
        kernel: &Kernel,
        on: Submit<'_>,
        grid: &mut Grid,
        arguments: &[Given<'_>],
    ) -> Result<Build> {
        let (plan, launched) =
            (self.plan(), Launched { kernel, parameters: &self.plan().parameters, arguments });
        let mut is_proven = launched.check()? & self.uses_proofs;
        if self.minds_overlap {
            is_proven &= launched.check_overlap()?;
        }
        if !stack::always_fits(plan.private_bytes, self.largest_group) {
            stack::fit(plan.private_bytes, on.queue.own_device(), grid)
                .map_err(|error| kernel.blame(error, None))?;
        }
        if !self.is_stable.is_empty() && track::has_closed_user_event() {
            // Keeping writers away would make one of the two wait for the other, and so for the program.
            let mut stable =
                arguments.iter().zip(&self.is_stable).filter(|(_, is_stable)| **is_stable);
            is_proven &= !on.may_be_gated()
                && !stable
                    .any(|(it, _)| it.kind.allocation().is_some_and(|it| it.0.may_be_gated()));
        }
        if is_proven && !grid.is_empty() {
            let (grid, proof) = (self.proof_grid(grid), &plan.proof);
            is_proven = match self.memo.try_lock() {
                Ok(mut memo) => proof.holds(&grid, &launched, &mut memo),
                Err(_) => proof.holds(&grid, &launched, &mut Memo::default()),
            };
        }
        Ok(if is_proven { Build::Proven } else { Build::Complete })
    }

    #[inline]
    fn proof_grid(&self, grid: &Grid) -> cl_check::Grid {
        let (global, local, offset) = grid.all_axes();
        let wide = |sizes: [usize; 3]| sizes.map(|size| size as u64);
        cl_check::Grid {
            global: wide(global),
            local: local.map(wide),
            offset: wide(offset),
            largest_group: self.largest_group,
        }
    }

    fn complete(&self) -> Result<&Kernel> {
        match self.complete.get() {
            Some(kernel) => Ok(kernel),
            None => {
                log::debug!(
                    "a launch of `{}` is not proven, so it runs with every check",
                    self.plan().name
                );
                self.kernel(Build::Complete).map(|kernel| self.complete.get_or_init(|| kernel))
            }
        }
    }

    /// Makes a pointer's argument large enough for an access that faults, which goes to its start. Gives the
    /// length that the kernel is told, and whether the record must stand in for the argument.
    fn pad(
        &self,
        position: usize,
        argument: &mut Given<'_>,
        can_fault: bool,
    ) -> Result<(u64, bool)> {
        let (parameter, bytes) = (&self.plan().parameters[position], argument.kind.bytes() as u64);
        match (&parameter.class, &mut argument.kind) {
            (Class::Pointer(Space::Local), ArgKind::Local(room, _)) => {
                // Its parameter may have become a vector, for the alignment.
                let needed = bytes
                    .max(parameter.least_bytes)
                    .checked_next_multiple_of(parameter.access_align);
                *room =
                    needed.and_then(|needed| usize::try_from(needed).ok()).unwrap_or(usize::MAX);
                Ok((bytes, false))
            }
            (Class::Pointer(_), _) if bytes == 0 && can_fault => {
                match parameter.least_bytes <= self.program.plan.scratch_bytes {
                    true => Ok((0, true)),
                    false => Err(Error::invalid(format!(
                        "a checked kernel takes no null or empty argument for a type as large as `{}`",
                        parameter.type_name
                    ))),
                }
            }
            _ => Ok((bytes, false)),
        }
    }
}

impl Checks for Launcher {
    fn launch(
        &self,
        kernel: &Kernel,
        on: Submit<'_>,
        mut grid: Grid,
        arguments: &mut PerArgument<Given<'_>>,
        needs_event: bool,
    ) -> Result<Option<TrackedEvent>> {
        let build = self.build_for(kernel, on, &mut grid, arguments)?;
        let (kernel, is_stable) = match build {
            Build::Proven => (kernel, &self.is_stable[..]),
            Build::Complete => (self.complete()?, &[][..]),
        };
        let (hidden, mut extras) =
            (&self.plan().hidden[build as usize], Extras { is_stable, ..Extras::default() });
        if hidden.is_empty() {
            // SAFETY: the proof holds for this grid and these arguments, which fit their parameters.
            return unsafe { kernel.launch_as_given(on, grid, arguments, extras, needs_event) };
        }

        let can_fault = hidden.contains(&Hidden::Record);
        let (mut lengths, mut nulls) = (PerArgument::new(), PerArgument::new());
        for (position, argument) in arguments.iter_mut().enumerate() {
            let (bytes, is_null) = self
                .pad(position, argument, can_fault)
                .map_err(|error| kernel.blame(error, Some(position)))?;
            lengths.push((bytes, u32::try_from(bytes).unwrap_or(u32::MAX)));
            if is_null {
                *argument = Null.describe();
                nulls.push(position);
            }
        }
        let hidden = hidden.iter().map(|hidden| match hidden {
            Hidden::Length(position) if self.program.plan.has_long => {
                lengths[*position].0.describe()
            }
            Hidden::Length(position) => lengths[*position].1.describe(),
            Hidden::Record | Hidden::Tag => Null.describe(),
        });
        let all = PerArgument::from_iter(arguments.iter().copied().chain(hidden));
        let axes = grid.global_size().len();
        let reporter = can_fault
            .then(|| Reporter::new(&self.program, self.index, axes, on.queue))
            .transpose()?;
        (extras.report, extras.replaced_by_record) = (reporter.as_ref().map(|it| it as _), &nulls);
        // SAFETY: the arguments fit their parameters, and the kernel is told their true lengths. It checks each
        // access that the proof, if it was used, does not cover.
        let launched = unsafe { kernel.launch_as_given(on, grid, &all, extras, needs_event) };
        launched.map_err(|error| match build == Build::Complete && error.status().is_some() {
            true => error
                .context("with every check, which may take more registers than `unchecked()` does"),
            false => error,
        })
    }
}
