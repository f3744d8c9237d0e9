//! The arguments of one launch, the held ones too, and the checks that concern them all.

use super::arg::ArgKind;
use super::arg::sealed::{Describe, Given};
use super::args::List;
use super::instance::Instance;
use super::limits::Limits;
use crate::memory::svm::Reach;
use crate::track::TrackedEvent;
use crate::{Kernel, Queue, Result};
use smallvec::SmallVec;

/// A list with an entry for each argument. A launch with no more than a tuple holds does not allocate it.
pub(crate) type PerArgument<T> = SmallVec<[T; 16]>;

pub(super) struct Arguments<'a> {
    kernel: &'a Kernel,
    /// As long as the kernel's parameters.
    list: &'a dyn List,
    /// Those that have been checked.
    pub kinds: PerArgument<ArgKind<'a>>,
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
    pub(super) fn new(kernel: &'a Kernel, list: &'a dyn List) -> Self {
        Self { kernel, list, kinds: PerArgument::new() }
    }

    /// It is `Held` only if the kernel holds none for this parameter.
    #[inline]
    pub(super) fn get(&self, index: usize) -> Given<'a> {
        let given = self.list.get(index, self.kernel.held.len());
        match given.kind {
            ArgKind::Held => self.kernel.held[index].as_ref().map_or(given, Describe::describe),
            _ => given,
        }
    }

    /// Checks them, finds the shared memory that they point into, and replaces an `instance` that cannot
    /// take them.
    pub(super) fn prepare(
        &mut self,
        instance: &mut Instance,
        queue: &Queue,
        limits: &Limits,
    ) -> Result<(Needs, Reach)> {
        let (kernel, remedies) = (self.kernel, queue.timeline().tracker().remedies());
        let blame = |error| kernel.blame(error, None);
        let needs = self.check(instance, queue, limits)?;
        if needs.has_image {
            let count = self.kinds.iter().filter_map(|kind| kind.memory()).count();
            for (index, kind) in self.kinds.iter().enumerate() {
                if let Some(image) = kind.memory().filter(|memory| memory.raw().image.is_some()) {
                    remedies
                        .check_image_argument(image.raw(), count)
                        .map_err(|error| kernel.blame(error, Some(index)))?;
                }
            }
        }
        let views = self
            .kinds
            .iter()
            .filter_map(|kind| if let ArgKind::Svm(view, _) = *kind { Some(view) } else { None });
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

    fn check(&mut self, instance: &mut Instance, queue: &Queue, limits: &Limits) -> Result<Needs> {
        let (kernel, mut needs) = (self.kernel, Needs::default());
        self.kinds.clear();
        for (index, state) in instance.slots.iter_mut().enumerate() {
            let (mut given, blame) = (self.get(index), |error| kernel.blame(error, Some(index)));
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
            // Its address may be the end of its block, which a driver need not accept.
            if matches!(given.kind, ArgKind::Svm(view, _) if view.is_empty()) {
                given.kind = ArgKind::Null;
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
            self.kinds.push(given.kind);
        }
        Ok(needs)
    }

    /// OpenCL does not say that a launch retains them.
    pub(super) fn keep_device_queues(&self, launch: &TrackedEvent) {
        for kind in &self.kinds {
            if let ArgKind::DeviceQueue(queue) = kind {
                launch.command.keep(Box::new(queue.reference()));
            }
        }
        if let Err(error) = launch.command.send() {
            log::warn!("a launch was not flushed: {error}");
        }
    }
}
