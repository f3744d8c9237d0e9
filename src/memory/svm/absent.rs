//! What launches name of shared memory, where the `svm` feature is off and there is none.

use crate::{Context, Event, Queue, Result};
use std::convert::Infallible;
use std::ffi::c_void;
use std::marker::PhantomData;

#[derive(Clone)]
pub(crate) struct View(Infallible);

#[derive(Default)]
pub(crate) struct Reach(());

pub(crate) struct Using<'a>(PhantomData<&'a ()>);

impl View {
    pub(crate) fn context(&self) -> &Context {
        match self.0 {}
    }

    pub(crate) fn serial_for_launch(&self, _: &Queue) -> Result<u64> {
        match self.0 {}
    }

    pub(crate) fn serial_if_plain(&self, _: &Queue) -> Option<u64> {
        match self.0 {}
    }

    pub(crate) fn has_targets(&self) -> bool {
        match self.0 {}
    }

    pub(crate) fn begin_launch(&self) -> Result<()> {
        match self.0 {}
    }

    pub(crate) fn end_launch(&self, _: &Queue) {
        match self.0 {}
    }

    pub(crate) unsafe fn pass(&self, _: *mut c_void, _: u32) -> Result<()> {
        match self.0 {}
    }
}

impl Reach {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        true
    }

    pub(crate) fn clear(&mut self) {}

    pub(crate) fn add(&mut self, argument: &View) {
        match argument.0 {}
    }

    pub(crate) fn follow(&mut self, _: &Queue) -> Result<bool> {
        Ok(true)
    }

    pub(crate) unsafe fn begin<'a>(&mut self, _: *mut c_void, _: &'a Queue) -> Result<Using<'a>> {
        Ok(Using(PhantomData))
    }
}

impl Using<'_> {
    pub(crate) fn end_with(self, _: &Event) {}
}
