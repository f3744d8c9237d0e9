//! What launches name of shared memory, where the `svm` feature is off and there is none.

use crate::{Context, Event, Queue, Result};
use std::convert::Infallible;
use std::ffi::c_void;
use std::marker::PhantomData;

#[derive(Clone)]
pub(super) struct View(Infallible);

#[derive(Default)]
pub(super) struct Reach(());

pub(super) struct Using<'a>(PhantomData<&'a ()>);

impl View {
    pub(super) fn context(&self) -> &Context {
        match self.0 {}
    }

    pub(super) fn serial_for_launch(&self, _: &Queue) -> Result<u64> {
        match self.0 {}
    }

    pub(super) fn serial_if_plain(&self, _: &Queue) -> Option<u64> {
        match self.0 {}
    }

    pub(super) fn has_targets(&self) -> bool {
        match self.0 {}
    }

    pub(super) fn begin_launch(&self) -> Result<()> {
        match self.0 {}
    }

    pub(super) fn end_launch(&self, _: &Queue) {
        match self.0 {}
    }

    pub(super) unsafe fn pass(&self, _: *mut c_void, _: u32) -> Result<()> {
        match self.0 {}
    }
}

impl Reach {
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        true
    }

    pub(super) fn clear(&mut self) {}

    pub(super) fn add(&mut self, argument: &View) {
        match argument.0 {}
    }

    pub(super) fn follow(&mut self, _: &Queue) -> Result<bool> {
        Ok(true)
    }

    pub(super) unsafe fn begin<'a>(&mut self, _: *mut c_void, _: &'a Queue) -> Result<Using<'a>> {
        Ok(Using(PhantomData))
    }
}

impl Using<'_> {
    pub(super) fn end_with(self, _: &Event) {}
}
