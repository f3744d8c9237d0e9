//! Arguments that a kernel holds from one launch to the next.

use super::arg::sealed::{Describe, Given};
use super::arg::{ArgKind, small_value};
use super::{Arg, NameOrPosition};
use crate::context::same_context;
use crate::memory::svm::View;
use crate::program::element::Element;
use crate::spec::Handle;
use crate::{DeviceQueue, Error, Image, Kernel, Memory, Result, Sampler};
use std::any::TypeId;
use std::ptr::{from_ref, slice_from_raw_parts};

/// In a launch, stands for what [`Kernel::set_arg`] gave: for all the arguments, or in a tuple for one.
#[derive(Clone, Copy, Debug)]
pub struct Held;

/// A [`Given`] that owns what it refers to.
#[derive(Clone)]
pub(super) struct HeldArg {
    id: fn() -> TypeId,
    name: fn() -> &'static str,
    kept: Kept,
    /// Counts the changes.
    version: u64,
    /// Tells a value from the one before: its bits, or the version if it is too large.
    pub(super) value_identity: u64,
}

#[derive(Clone)]
enum Kept {
    Value(Vec<u8>),
    Buffer(Memory, fn() -> Element),
    Image(Image),
    Memory(Memory),
    Svm(View, fn() -> Element),
    Sampler(Sampler),
    DeviceQueue(DeviceQueue),
    Local(usize, fn() -> Element),
    Null,
}

impl HeldArg {
    /// As `describe`, for the kinds that most launches have, and without a jump through a table.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn describe_if_common(&self) -> Option<Given<'_>> {
        let kind = match &self.kept {
            Kept::Buffer(memory, element) => ArgKind::Buffer(memory, *element),
            Kept::Value(bytes) => ArgKind::Value(bytes),
            _ => return None,
        };
        Some(Given { id: self.id, name: self.name, kind })
    }
}

impl Describe for HeldArg {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn describe(&self) -> Given<'_> {
        let kind = match &self.kept {
            Kept::Value(bytes) => ArgKind::Value(bytes),
            Kept::Buffer(memory, element) => ArgKind::Buffer(memory, *element),
            Kept::Image(image) => ArgKind::Image(image),
            Kept::Memory(memory) => ArgKind::Memory(memory),
            Kept::Svm(view, element) => ArgKind::Svm(view, *element),
            Kept::Sampler(sampler) => ArgKind::Sampler(sampler),
            Kept::DeviceQueue(queue) => ArgKind::DeviceQueue(queue),
            Kept::Local(bytes, element) => ArgKind::Local(*bytes, *element),
            Kept::Null => ArgKind::Null,
        };
        Given { id: self.id, name: self.name, kind }
    }
}

impl Kernel {
    /// Holds `arg` for a parameter, until it is set again or the kernel is dropped. A launch that is
    /// given [`Held`] passes it. The kernel keeps it alive, and checks its type now.
    ///
    /// ```
    /// # use cl_info::*;
    /// # let device = platforms()?[0].devices()?.remove(0);
    /// # let context = Context::new(&device)?;
    /// # let queue = Queue::builder(&context, &device).build()?;
    /// let source = "kernel void scale(float a, global float* x) { x[get_global_id(0)] *= a; }";
    /// let mut scale = Program::from_source(&context, source, "")?.kernel("scale")?;
    /// let x = Buffer::from_slice(&context, &[1.0_f32, 2.0])?;
    /// scale.set_arg("x", &x)?;
    /// for factor in [2.0_f32, 5.0] {
    ///     scale.set_arg(0, factor)?;
    ///     // SAFETY: each work-item touches one element of `x`.
    ///     unsafe { scale.launch(&queue, x.len(), kernel::Held) }?;
    /// }
    /// assert_eq!(x.to_vec(&queue)?, [10.0, 20.0]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// If the argument does not fit, and then the earlier one stays. A name gives
    /// [`Unsupported`](crate::ErrorKind::Unsupported) where the driver tells none.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn set_arg<Form>(
        &mut self,
        parameter: impl NameOrPosition,
        arg: impl Arg<Form>,
    ) -> Result<&mut Self> {
        let index = self.position_of(&parameter)?;
        if !self.replace(index, arg.describe()) {
            self.hold(index, &arg.describe()).map_err(|error| self.blame(error, Some(index)))?;
        }
        Ok(self)
    }

    /// What changes at each launch, a value or a buffer of the type that is held, needs no more
    /// checks than these and no allocation. Gives false for all else.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn replace(&mut self, index: usize, given: Given<'_>) -> bool {
        let Some(held) =
            self.held[index].as_mut().filter(|held| held.id as usize == given.type_mark())
        else {
            return false;
        };
        let (identity, class, bytes) = match (&mut held.kept, given.kind) {
            (Kept::Value(room), ArgKind::Value(bytes)) => {
                room.copy_from_slice(bytes);
                held.version += 1;
                held.value_identity = small_value(bytes).unwrap_or(held.version);
                (held.value_identity, bytes.len(), from_ref(bytes))
            }
            (Kept::Buffer(kept, _), ArgKind::Buffer(new, _))
                if new.class() == kept.class() && !new.may_be_clearing() =>
            {
                *kept = new.clone();
                let handle = from_ref(new.handle()).cast();
                (new.serial(), new.class(), slice_from_raw_parts(handle, size_of::<Handle>()))
            }
            _ => return false,
        };
        let first = self.instances.first();
        if first.has_held
            && let Some(last) = first.last_given.get_mut(index)
            && std::mem::replace(&mut last.identity, identity) != identity
            // SAFETY: one of its type and class was fit for the parameter, and this driver needs no turn.
            && (last.class != class || unsafe { first.raw.set(index, bytes.len(), bytes.cast()) } != 0)
        {
            (last.type_mark, first.has_held) = (0, false);
        }
        true
    }

    /// The driver is not called: the next launch passes what has changed.
    fn hold(&mut self, index: usize, given: &Given<'_>) -> Result<()> {
        let same_type = self.held[index].as_ref().is_some_and(|held| (held.id)() == (given.id)());
        if !same_type || matches!(given.kind, ArgKind::Image(_)) {
            self.check_argument(index, given)?;
        }
        if let ArgKind::Buffer(memory, _) = given.kind {
            self.check_access(index, memory)?;
        }
        let ours = |theirs| same_context(self.program.own_context(), theirs, "it");
        match given.kind {
            ArgKind::Buffer(memory, _) | ArgKind::Memory(memory) => ours(memory.own_context())?,
            ArgKind::Image(image) => ours(image.own_context())?,
            ArgKind::Svm(view, _) => ours(view.context())?,
            ArgKind::Sampler(sampler) => ours(sampler.own_context())?,
            ArgKind::DeviceQueue(queue) => ours(&queue.context()?)?,
            _ => {}
        }
        self.instances.first().has_held = false;
        let slot = &mut self.held[index];
        let version = slot.as_ref().map_or(0, |held| held.version + 1);
        let kept = match given.kind {
            ArgKind::Value(bytes) => Kept::Value(bytes.to_vec()),
            ArgKind::Buffer(memory, element) => Kept::Buffer(memory.clone(), element),
            ArgKind::Image(image) => Kept::Image(image.clone()),
            ArgKind::Memory(memory) => Kept::Memory(memory.clone()),
            ArgKind::Svm(view, element) => Kept::Svm(view.clone(), element),
            ArgKind::Sampler(sampler) => Kept::Sampler(sampler.clone()),
            ArgKind::DeviceQueue(queue) => Kept::DeviceQueue(queue.clone()),
            ArgKind::Local(bytes, element) => Kept::Local(bytes, element),
            ArgKind::Null => Kept::Null,
            ArgKind::Held => return Ok(()),
        };
        let value_identity = match &kept {
            Kept::Value(bytes) => small_value(bytes).unwrap_or(version),
            _ => version,
        };
        *slot = Some(HeldArg { id: given.id, name: given.name, kept, version, value_identity });
        Ok(())
    }

    #[inline]
    pub(super) fn held_at(&self, index: usize) -> Result<&HeldArg> {
        self.held.get(index).and_then(Option::as_ref).ok_or_else(|| self.unset(index))
    }

    #[cold]
    fn unset(&self, index: usize) -> Error {
        let name = self.parameter_name(index).map_or("it".into(), |name| format!("`{name}`"));
        Error::invalid(format!("{name} has not been set"))
    }
}
