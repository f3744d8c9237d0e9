//! Samplers.

use crate::calls::serial;
use crate::handle::{adopt, answers};
use crate::loader::{Owned, identified_by_handle, own};
use crate::query::{Cache, Query, among};
use crate::spec::{self, *};
use crate::{Context, Error, Result};
use std::ffi::c_void;
use std::sync::Arc;

/// How a kernel reads an image: a `sampler_t` argument. Clones refer to the same sampler.
#[derive(Clone)]
pub struct Sampler(Arc<Inner>);

struct Inner {
    handle: Arc<Owned>,
    context: Context,
    serial: u64,
    cache: Cache,
}

impl Drop for Inner {
    fn drop(&mut self) {
        let tracker = self.context.tracker();
        if !tracker.remedies().launch_retains_all_arguments() {
            tracker.keep_for_all(self.handle.clone());
        }
    }
}

identified_by_handle!(Sampler);
answers!(Sampler, sampler, |this| this.0.handle.driver(), this.0.cache, clGetSamplerInfo(this.as_raw()), parent: among(&[&this.0.context]));

impl Sampler {
    /// A sampler whose coordinates count pixels.
    #[doc(alias("clCreateSampler", "clCreateSamplerWithProperties"))]
    pub fn new(context: &Context, addressing: AddressingMode, filter: FilterMode) -> Result<Self> {
        if [AddressingMode::REPEAT, AddressingMode::MIRRORED_REPEAT].contains(&addressing) {
            return Err(Error::invalid(format!("{addressing} needs Sampler::normalized")));
        }
        Self::create(context, false, addressing, filter)
    }

    /// A sampler whose coordinates run from 0 to 1.
    pub fn normalized(
        context: &Context,
        addressing: AddressingMode,
        filter: FilterMode,
    ) -> Result<Self> {
        Self::create(context, true, addressing, filter)
    }

    fn create(
        context: &Context,
        normalized: bool,
        addressing: AddressingMode,
        filter: FilterMode,
    ) -> Result<Self> {
        super::image::desc::require_images(context)?;
        if addressing.name().is_none() || filter.name().is_none() {
            return Err(Error::invalid(format!("{addressing} with {filter} is no sampler mode")));
        }
        let (raw, addressing, filter) = (context.as_raw(), addressing.raw(), filter.raw());
        // SAFETY: the context is live.
        let handle = unsafe {
            own!(
                context.driver(),
                clCreateSampler(raw, normalized.into(), addressing, filter),
                clReleaseSampler
            )
        }?;
        Ok(Self::wrap(handle, context.clone()))
    }

    fn wrap(handle: Owned, context: Context) -> Self {
        Self(Arc::new(Inner {
            handle: Arc::new(handle),
            context,
            serial: serial(),
            cache: Cache::default(),
        }))
    }

    pub(crate) fn own_context(&self) -> &Context {
        &self.0.context
    }

    /// The number that tells it from every other object.
    #[inline]
    pub(crate) fn serial(&self) -> u64 {
        self.0.serial
    }

    /// The `cl_sampler`, valid while `self` lives.
    #[inline]
    #[doc(alias = "cl_sampler")]
    pub fn as_raw(&self) -> *mut c_void {
        self.0.handle.raw()
    }

    /// Adopts a sampler from other code. It takes a reference of its own.
    ///
    /// # Safety
    /// `raw` is null or a valid `cl_sampler`.
    #[doc(alias("clRetainSampler", "clReleaseSampler"))]
    pub unsafe fn from_raw(raw: *mut c_void) -> Result<Self> {
        // SAFETY: the caller vouches for the handle, which keeps its context valid.
        let (handle, context) = unsafe {
            adopt!(raw, "sampler", sampler, clGetSamplerInfo, clRetainSampler, clReleaseSampler)
        }?;
        Ok(Self::wrap(handle, context))
    }

    /// The answer to a key of [`spec::sampler`].
    #[doc(alias = "clGetSamplerInfo")]
    pub fn get<T: Info>(&self, key: Key<spec::sampler::Family, T>) -> Result<T> {
        self.owned(key)
    }

    sampler_getters!();
    sampler_object_getters!();
}
