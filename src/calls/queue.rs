//! A `cl_command_queue`.

use crate::error::Result;
use crate::loader::{Driver, Owned, call};
use crate::spec::Handle;
use std::ffi::c_void;
use std::sync::Arc;

pub(crate) struct RawQueue {
    pub handle: Arc<Owned>,
    pub context: Handle,
    pub is_out_of_order: bool,
    pub is_on_sub_device: bool,
}

impl RawQueue {
    #[inline]
    pub(crate) fn raw(&self) -> *mut c_void {
        self.handle.raw()
    }

    #[inline]
    pub(crate) fn driver(&self) -> &'static Driver {
        self.handle.driver()
    }

    pub(crate) fn flush(&self) -> Result<()> {
        // SAFETY: the queue is live.
        unsafe { call!(self.driver(), clFlush(self.raw())) }
    }
}
