//! What drivers need of a launch that is given an image over a buffer.

use super::arg::ArgKind;
use super::instance::Instance;
use super::walk::Named;
use crate::loader;
use crate::quirks::Quirk;
use crate::{Error, Kernel, Memory, Queue, Result};
use std::ptr::from_ref;

impl<'a> ArgKind<'a> {
    pub(super) fn memory(self) -> Option<&'a Memory> {
        match self {
            Self::Buffer(memory, _) | Self::Memory(memory) => Some(memory),
            Self::Image(image) => Some(image),
            _ => None,
        }
    }
}

impl Kernel {
    pub(super) fn refuse_lone_image(&self, queue: &Queue, args: Named<'_>) -> Result<()> {
        if !queue.driver().has(Quirk::LoneBufferImageCrashes) {
            return Ok(());
        }
        let (mut objects, mut needs_company) = (0, false);
        self.each_argument(args, &mut |kind| {
            objects += usize::from(kind.memory().is_some());
            needs_company |= kind.memory().is_some_and(Memory::needs_company);
        })?;
        if objects > 1 || !needs_company {
            return Ok(());
        }
        let error = Error::unsupported(format!(
            "{} crashes when a launch's only memory object is an image over a buffer: give the \
             kernel a buffer too",
            queue.driver().name()
        ));
        Err(self.blame(error, None))
    }

    /// Sets a new image in place of each that may be stale. They must outlive the enqueueing.
    ///
    /// # Safety
    /// `args` have been bound to the instance, and the caller has the driver's turn.
    pub(super) unsafe fn renew_images(
        &self,
        instance: &mut Instance,
        args: Named<'_>,
    ) -> Result<Vec<Memory>> {
        let (mut renewals, mut index) = (Vec::new(), 0);
        self.each_argument(args, &mut |kind| {
            if let Some(image) = kind.memory().filter(|it| it.goes_stale()) {
                renewals.push((index, image.renewed()));
            }
            index += 1;
        })?;
        let mut renewed = Vec::new();
        for (index, image) in renewals {
            let blame = |error| self.blame(error, Some(index));
            let image = image.map_err(blame)?;
            let handle = image.handle();
            instance.last_given[index].type_mark = 0;
            // SAFETY: it is like the image that the parameter has taken.
            let status =
                unsafe { instance.raw.set(index, size_of_val(handle), from_ref(handle).cast()) };
            loader::check("clSetKernelArg", status).map_err(blame)?;
            renewed.push(image);
        }
        Ok(renewed)
    }
}
