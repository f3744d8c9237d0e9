//! `clFinish`.

use super::table::Quirk;
use crate::error::Result;
use crate::loader::{Owned, call};
use std::ptr::{NonNull, null, null_mut};

/// Waits for every command of `queue`.
pub(crate) fn finish(queue: &Owned) -> Result<()> {
    if queue.driver().has(Quirk::FinishReturnsEarly) && wait_for_marker(queue)? {
        // Rusticl brings the earlier events' statuses up to date before it starts on another.
        return wait_for_marker(queue).map(drop);
    }
    // SAFETY: the queue is live.
    unsafe { call!(queue.driver(), clFinish(queue.raw())) }
}

/// Gives false if the driver takes no marker.
fn wait_for_marker(queue: &Owned) -> Result<bool> {
    let (driver, mut marker) = (queue.driver(), null_mut());
    // SAFETY: the queue is live, and the marker is a new event that goes to `Owned`.
    unsafe {
        let enqueued =
            call!(driver, clEnqueueMarkerWithWaitList(queue.raw(), 0, null(), &mut marker));
        let Some(marker) = enqueued.ok().and(NonNull::new(marker)) else { return Ok(false) };
        let marker = Owned::new(marker, driver, driver.clReleaseEvent()?);
        call!(driver, clWaitForEvents(1, &marker.raw())).map(|()| true)
    }
}
