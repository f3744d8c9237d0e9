//! Arguments that a kernel holds from one launch to the next.

use super::arg::ArgKind;
use super::arg::sealed::{Describe, Given};
use super::{Arg, NameOrPosition};
use crate::element::Element;
use crate::memory::svm::View;
use crate::{DeviceQueue, Error, Image, Kernel, Memory, Result, Sampler};
use std::any::TypeId;

/// In a launch, stands for what [`Kernel::set_arg`] gave: for all the arguments, or in a tuple for one.
#[derive(Clone, Copy, Debug)]
pub struct Held;

/// A [`Given`] that owns what it refers to.
#[derive(Clone)]
pub(super) struct HeldArg {
    id: TypeId,
    name: fn() -> &'static str,
    kind: OwnedArg,
}

#[derive(Clone)]
enum OwnedArg {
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

impl Describe for HeldArg {
    #[inline]
    fn describe(&self) -> Given<'_> {
        let kind = match &self.kind {
            OwnedArg::Value(bytes) => ArgKind::Value(bytes),
            OwnedArg::Buffer(memory, element) => ArgKind::Buffer(memory, *element),
            OwnedArg::Image(image) => ArgKind::Image(image),
            OwnedArg::Memory(memory) => ArgKind::Memory(memory),
            OwnedArg::Svm(view, element) => ArgKind::Svm(view, *element),
            OwnedArg::Sampler(sampler) => ArgKind::Sampler(sampler),
            OwnedArg::DeviceQueue(queue) => ArgKind::DeviceQueue(queue),
            OwnedArg::Local(bytes, element) => ArgKind::Local(*bytes, *element),
            OwnedArg::Null => ArgKind::Null,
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
    /// # let device = cl_info::test_device()?;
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
    #[inline]
    pub fn set_arg<Form>(
        &mut self,
        parameter: impl NameOrPosition,
        arg: impl Arg<Form>,
    ) -> Result<&mut Self> {
        let index = self.position_of(&parameter)?;
        self.hold(index, &arg.describe()).map_err(|error| self.blame(error, Some(index)))?;
        Ok(self)
    }

    /// The driver is not called: the next launch passes what has changed.
    fn hold(&mut self, index: usize, given: &Given<'_>) -> Result<()> {
        let is_same_type = self.held[index].as_ref().is_some_and(|held| held.id == given.id);
        self.check_argument(index, given, is_same_type)?;
        let kind = match (given.kind, self.held[index].as_mut().map(|held| &mut held.kind)) {
            // What changes at each launch takes no allocation.
            (ArgKind::Value(bytes), Some(OwnedArg::Value(room))) if is_same_type => {
                room.copy_from_slice(bytes);
                return Ok(());
            }
            (ArgKind::Value(bytes), _) => OwnedArg::Value(bytes.to_vec()),
            (ArgKind::Buffer(memory, element), _) => OwnedArg::Buffer(memory.clone(), element),
            (ArgKind::Image(image), _) => OwnedArg::Image(image.clone()),
            (ArgKind::Memory(memory), _) => OwnedArg::Memory(memory.clone()),
            (ArgKind::Svm(view, element), _) => OwnedArg::Svm(view.clone(), element),
            (ArgKind::Sampler(sampler), _) => OwnedArg::Sampler(sampler.clone()),
            (ArgKind::DeviceQueue(queue), _) => OwnedArg::DeviceQueue(queue.clone()),
            (ArgKind::Local(bytes, element), _) => OwnedArg::Local(bytes, element),
            (ArgKind::Null, _) => OwnedArg::Null,
            (ArgKind::Held, _) => return Ok(()),
        };
        self.held[index] = Some(HeldArg { id: given.id, name: given.name, kind });
        Ok(())
    }

    #[cold]
    pub(super) fn unset(&self, index: usize) -> Error {
        let name = self.parameter_name(index).map_or("it".into(), |name| format!("`{name}`"));
        Error::invalid(format!("{name} has not been set"))
    }
}
