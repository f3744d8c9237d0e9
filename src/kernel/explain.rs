//! Saying why a launch failed.

use crate::spec::Status;
use crate::{Device, Error, Grid, Kernel, Result};

impl Kernel {
    #[cold]
    pub(super) fn miscounted(&self, given: usize) -> Error {
        let message = format!("expected {} arguments, got {given}", self.held.len());
        self.blame(Error::invalid(message), None)
    }

    #[cold]
    pub(crate) fn blame(&self, error: Error, argument: Option<usize>) -> Error {
        match argument {
            Some(index) => error.context(format_args!("kernel `{}`, argument {index}", self.name)),
            None => error.context(format_args!("kernel `{}`", self.name)),
        }
    }

    /// Adds the limits that a refused work-group may have broken.
    #[cold]
    pub(super) fn explain(&self, mut error: Error, device: &Device, grid: &Grid) -> Error {
        let sizes = [Status::INVALID_WORK_GROUP_SIZE, Status::INVALID_WORK_ITEM_SIZE];
        if error.status().is_some_and(|status| sizes.contains(&status))
            && let Ok(Some(reason)) = self.group_fault(device, grid)
        {
            error = error.context(reason);
        }
        self.blame(error, None)
    }

    fn group_fault(&self, device: &Device, grid: &Grid) -> Result<Option<String>> {
        let (info, global) = (self.work_group_info(device)?, grid.global_size());
        let (most, required) = (info.work_group_size()?, info.compile_work_group_size()?);
        let local = grid.local_size().unwrap_or_default();
        let per_axis = device.max_work_item_sizes()?;
        let fault = if !required.contains(&0) && !required.starts_with(local) {
            format!("is not the {required:?} that the source requires")
        } else if local.iter().fold(1_usize, |items, size| items.saturating_mul(*size)) > most {
            format!("exceeds the kernel's limit of {most} work-items")
        } else if local.iter().zip(per_axis).any(|(size, most)| size > most) {
            format!("exceeds the device's {per_axis:?}")
        } else if global.iter().zip(local).any(|(global, local)| global % local != 0) {
            format!("does not divide the grid of {global:?}")
        } else {
            return Ok(None);
        };
        Ok(Some(format!("the work-group of {local:?} {fault}")))
    }
}
