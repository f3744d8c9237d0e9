//! The hooks for a launch's arguments.

use super::{Quirk, Remedies};
use crate::calls::RawMemory;
use crate::error::{Error, Result};
use crate::loader::Owned;
use std::ffi::c_void;

impl Remedies {
    /// Fails if the driver cannot give a kernel this image, among `memory_objects` in all.
    pub(crate) fn check_image_argument(
        &self,
        image: &RawMemory,
        memory_objects: usize,
    ) -> Result<()> {
        let (driver, start) = (self.driver.name(), image.bytes.start);
        if self.has(Quirk::KernelsTakeNoImageOverSubBuffer) && start > 0 {
            return Err(Error::unsupported(format!(
                "{driver} gives kernels no image over a sub-buffer that starts at byte {start} of its parent"
            )));
        }
        if self.has(Quirk::LoneBufferImageCrashes) && image.parent.is_some() && memory_objects == 1
        {
            return Err(Error::unsupported(format!(
                "{driver} crashes when a launch's only memory object is an image over a buffer: give \
                 the kernel a buffer too"
            )));
        }
        Ok(())
    }

    /// Another object to give one launch in place of `memory`, if that needs one. NVIDIA's image over a
    /// sub-buffer keeps to the place where a kernel first used it, even after the bytes have moved.
    ///
    /// # Safety
    /// `context` is the memory's.
    #[inline]
    pub(crate) unsafe fn stand_in_for_launch(
        &self,
        memory: &RawMemory,
        context: *mut c_void,
    ) -> Result<Option<Owned>> {
        let (Some(layout), Some(buffer)) = (&memory.image, &memory.parent) else { return Ok(None) };
        let is_over_sub_buffer = buffer.image.is_none() && buffer.parent.is_some();
        if !is_over_sub_buffer || !self.has(Quirk::ImagesLoseTheirSubBuffer) {
            return Ok(None);
        }
        let buffer = self.buffer_for_image(buffer, false)?;
        // SAFETY: the buffer holds an image of this layout already.
        unsafe { layout.create(self.driver, context, buffer.raw(), std::ptr::null_mut()) }.map(Some)
    }

    /// Whether a later command of an in-order queue is sure to show that a launch has failed.
    #[inline]
    pub(crate) fn launch_needs_no_event(&self) -> bool {
        self.has(Quirk::FailedLaunchFailsLaterCommands)
    }

    /// The largest global offset that work-items are told rightly.
    pub(crate) fn largest_offset(&self) -> usize {
        if self.has(Quirk::GlobalOffsetIsAnInt) { i32::MAX as usize } else { usize::MAX }
    }

    /// Whether a launch keeps its samplers, and its images over buffers, until it has run. PoCL's does not.
    pub(crate) fn launch_retains_all_arguments(&self) -> bool {
        !self.has(Quirk::LaunchDoesNotRetainAllArguments)
    }

    /// Whether a parameter that has been given shared memory takes a buffer or null afterwards.
    pub(crate) fn parameter_forgets_svm(&self) -> bool {
        !self.has(Quirk::SvmParametersStaySvm)
    }
}
