//! The arguments of one launch, the held ones too, and the checks that concern them all.

use super::arg::ArgKind;
use super::arg::sealed::{Describe, Given};
use super::args::List;
use super::instance::Instance;
use super::limits::Limits;
use crate::memory::svm::Reach;
use crate::track::TrackedEvent;
use crate::{Kernel, Queue, Result};

/// There are as many as the kernel has parameters.
#[derive(Clone, Copy)]
pub(super) struct Arguments<'a> {
    pub kernel: &'a Kernel,
    pub list: &'a dyn List,
}

/// What is unusual among them.
#[derive(Default)]
pub(super) struct Needs {
    pub has_device_queue: bool,
    has_svm: bool,
    has_image: bool,
    /// A parameter that has had shared memory gets something else.
    replaces_svm: bool,
    local_bytes: usize,
}

impl<'a> Arguments<'a> {
    /// It is `Held` only if the kernel holds none for this parameter.
    #[inline]
    pub(super) fn get(&self, index: usize) -> Given<'a> {
        let given = self.list.get(index, self.kernel.held.len());
        match (given.kind, &self.kernel.held[index]) {
            (ArgKind::Held, Some(held)) => held.describe(),
            _ => given,
        }
    }

    fn kinds(self) -> impl Iterator<Item = ArgKind<'a>> + Clone {
        (0..self.kernel.held.len()).map(move |index| self.get(index).kind)
    }

    /// Checks them, finds the shared memory that they point into, and replaces an `instance` that cannot
    /// take them.
    pub(super) fn prepare(
        self,
        instance: &mut Instance,
        queue: &Queue,
        limits: &Limits,
    ) -> Result<(Needs, Reach)> {
        let (kernel, remedies) = (self.kernel, queue.timeline().tracker().remedies());
        let blame = |error| kernel.blame(error, None);
        let needs = self.check(instance, queue, limits)?;
        if needs.has_image {
            let count = self.kinds().filter_map(ArgKind::memory).count();
            for (index, kind) in self.kinds().enumerate() {
                if let Some(image) = kind.memory().filter(|memory| memory.raw().image.is_some()) {
                    remedies
                        .check_image_argument(image.raw(), count)
                        .map_err(|error| kernel.blame(error, Some(index)))?;
                }
            }
        }
        let views = self
            .kinds()
            .filter_map(|kind| if let ArgKind::Svm(view, _) = kind { Some(view) } else { None });
        let reach =
            if needs.has_svm { Reach::of(views, queue).map_err(blame)? } else { Reach::default() };
        if needs.replaces_svm && !remedies.parameter_forgets_svm()
            || !instance.svm_lists.can_become(&reach, remedies)
        {
            kernel.renew(instance).map_err(blame)?;
            self.check(instance, queue, limits)?;
        }
        Ok((needs, reach))
    }

    fn check(self, instance: &mut Instance, queue: &Queue, limits: &Limits) -> Result<Needs> {
        let (kernel, mut needs) = (self.kernel, Needs::default());
        for (index, state) in instance.slots.iter_mut().enumerate() {
            let (given, blame) = (self.get(index), |error| kernel.blame(error, Some(index)));
            if let ArgKind::Held = given.kind {
                return Err(blame(kernel.unset(index)));
            }
            let is_type_checked = state.checked == Some(given.id);
            kernel.check_argument(index, &given, is_type_checked).map_err(blame)?;
            if !is_type_checked {
                let parameter = kernel.parameter_at(index);
                state.checked = Some(given.id);
                state.value_size = parameter.and_then(|it| it.value_size()).unwrap_or(0);
                state.only_reads = parameter.is_some_and(|it| it.writes() == Some(false));
            }
            needs.replaces_svm |= state.has_had_svm && !matches!(given.kind, ArgKind::Svm(..));
            needs.has_image |=
                given.kind.memory().is_some_and(|memory| memory.raw().image.is_some());
            match given.kind {
                ArgKind::Svm(view, _) => {
                    view.require_queue(queue).map_err(blame)?;
                    needs.has_svm = true;
                }
                ArgKind::DeviceQueue(_) => needs.has_device_queue = true,
                ArgKind::Local(bytes, _) => {
                    needs.local_bytes = needs.local_bytes.saturating_add(bytes);
                    limits.check_local(needs.local_bytes).map_err(blame)?;
                }
                _ => {}
            }
        }
        Ok(needs)
    }

    /// OpenCL does not say that a launch retains them.
    pub(super) fn keep_device_queues(self, launch: &TrackedEvent) {
        for kind in self.kinds() {
            if let ArgKind::DeviceQueue(queue) = kind {
                launch.command.keep(Box::new(queue.reference()));
            }
        }
        if let Err(error) = launch.command.send() {
            log::warn!("a launch was not flushed: {error}");
        }
    }
}
