//! What launches name of shared memory, where the `svm` feature is off and there is none.

use crate::quirks::Remedies;
use crate::track::{Effect, Touch};
use crate::{Context, Queue, Result};
use std::convert::Infallible;
use std::ffi::c_void;

#[derive(Clone)]
pub(crate) struct View(Infallible);

#[derive(Default)]
pub(crate) struct Reach(());

#[derive(Default)]
pub(crate) struct SvmLists(());

impl View {
    pub(crate) fn bytes(&self) -> usize {
        match self.0 {}
    }

    pub(crate) fn is_empty(&self) -> bool {
        match self.0 {}
    }

    pub(crate) fn address(&self) -> usize {
        match self.0 {}
    }

    pub(crate) fn context(&self) -> &Context {
        match self.0 {}
    }

    pub(crate) fn serial(&self) -> u64 {
        match self.0 {}
    }

    pub(crate) fn require_queue(&self, _: &Queue) -> Result<()> {
        match self.0 {}
    }

    pub(crate) fn touch(&self, _: Effect) -> Touch<'_> {
        match self.0 {}
    }

    pub(crate) unsafe fn pass(&self, _: *mut c_void, _: u32) -> Result<()> {
        match self.0 {}
    }
}

impl Reach {
    pub(crate) fn of<'a>(_: impl Iterator<Item = &'a View> + Clone, _: &Queue) -> Result<Self> {
        Ok(Self(()))
    }

    pub(crate) fn touches(&self) -> impl Iterator<Item = Touch<'_>> {
        std::iter::empty()
    }
}

impl SvmLists {
    pub(crate) fn can_become(&self, _: &Reach, _: &Remedies) -> bool {
        true
    }

    pub(crate) unsafe fn set(&mut self, _: *mut c_void, _: &Reach) -> Result<()> {
        Ok(())
    }
}
