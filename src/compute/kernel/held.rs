//! Arguments that a kernel holds from one launch to the next.

use super::Arg;
use super::arg::sealed::{Describe, Given};
use super::arg::{ArgKind, small_value};
use super::element::Element;
use crate::compute::same_context;
use crate::compute::svm::View;
use crate::{DeviceQueue, Error, Image, Kernel, Memory, Result, Sampler};
use cl_info_derive::on_demand;
use sealed::{Key, ToKey};
use std::any::TypeId;

/// What PoCL puts before a name that a built-in function has too.
pub(crate) const RENAMED: &str = "_cl_";

/// In a launch, stands for what [`Kernel::set_arg`] gave: for all the arguments, or in a tuple for one.
#[derive(Clone, Copy, Debug)]
pub struct Held;

/// A parameter's name, or its position from zero.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is neither a parameter's name nor its position",
    label = "expected a `&str` or a `usize`"
)]
pub trait NameOrPosition: ToKey {}

mod sealed {
    pub enum Key<'a> {
        Name(&'a str),
        Position(usize),
    }

    pub trait ToKey {
        fn key(&self) -> Key<'_>;
    }
}

impl NameOrPosition for usize {}

impl ToKey for usize {
    #[inline]
    fn key(&self) -> Key<'_> {
        Key::Position(*self)
    }
}

impl<S: AsRef<str> + ?Sized> NameOrPosition for &S {}

impl<S: AsRef<str> + ?Sized> ToKey for &S {
    #[inline]
    fn key(&self) -> Key<'_> {
        Key::Name((*self).as_ref())
    }
}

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
        let index = match parameter.key() {
            Key::Position(index) if index < self.held.len() => index,
            Key::Position(index) => return Err(self.no_position(index)),
            Key::Name(name) => match self.position_as_reported(name) {
                Some(index) => index,
                None => self.position_in_source(name)?,
            },
        };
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
        match (&mut held.kept, given.kind) {
            (Kept::Value(room), ArgKind::Value(bytes)) => {
                room.copy_from_slice(bytes);
                held.value_identity = small_value(bytes).unwrap_or(held.version + 1);
            }
            (Kept::Buffer(kept, _), ArgKind::Buffer(new, _)) if new.class() == kept.class() => {
                *kept = new.clone()
            }
            _ => return false,
        }
        held.version += 1;
        true
    }

    #[cold]
    #[on_demand]
    fn no_position(&self, index: usize) -> Error {
        let count = self.held.len();
        self.blame(Error::invalid(format!("it has {count} parameters, and none at {index}")), None)
    }

    #[inline]
    fn position_as_reported(&self, wanted: &str) -> Option<usize> {
        // The first byte tells most names apart, and without a call.
        let first = wanted.as_bytes().first()?;
        let is_it = |name: &str| name.as_bytes().first() == Some(first) && name == wanted;
        self.parameters.as_ref()?.iter().position(|parameter| is_it(&parameter.name))
    }

    #[on_demand]
    fn position_in_source(&self, wanted: &str) -> Result<usize> {
        let found = (0..self.held.len()).find(|index| self.parameter_name(*index) == Some(wanted));
        found.ok_or_else(|| self.blame(self.no_parameter(wanted), None))
    }

    #[cold]
    #[on_demand]
    fn no_parameter(&self, wanted: &str) -> Error {
        let names = (0..self.held.len()).filter_map(|index| self.parameter_name(index));
        match Vec::from_iter(names).join(", ") {
            _ if self.held.is_empty() => Error::invalid("it has no parameters"),
            known if known.is_empty() => Error::unsupported(format!(
                "the driver does not name its parameters: give the position of `{wanted}`"
            )),
            known => Error::invalid(format!("it has no parameter `{wanted}`, but {known}")),
        }
    }

    /// As the source has it, if the driver gave one.
    pub(super) fn parameter_name(&self, index: usize) -> Option<&str> {
        let name = &self.parameter_at(index)?.name;
        Some(name.strip_prefix(RENAMED).unwrap_or(name)).filter(|name| !name.is_empty())
    }

    /// The driver is not called: the next launch passes what has changed.
    #[on_demand]
    fn hold(&mut self, index: usize, given: &Given<'_>) -> Result<()> {
        let same_type = self.held[index].as_ref().is_some_and(|held| (held.id)() == (given.id)());
        if !same_type || matches!(given.kind, ArgKind::Image(_)) {
            self.check_type(index, given)?;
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
