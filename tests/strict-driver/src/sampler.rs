//! Samplers.

use crate::boundary::{Answer, In, Outcome, many, one};
use crate::context::Context;
use crate::handles::{self, Handle, Identity, Object};
use crate::pocl::{self, Real};
use opencl_sys::*;
use std::sync::Arc;

pub struct Sampler {
    identity: Identity,
    pub context: Arc<Context>,
    pub real: Real,
    properties: Vec<u64>,
}

impl Object for Sampler {
    const KIND: &'static str = "sampler";
    const INVALID: i32 = CL_INVALID_SAMPLER;

    fn context(self: &Arc<Self>) -> Option<Arc<Context>> {
        Some(self.context.clone())
    }
}

pub fn create(
    context: Handle<Context>,
    is_normalized: u32,
    addressing: u32,
    filter: u32,
) -> Outcome<usize> {
    let context = context.get()?;
    // SAFETY: the context is live.
    let real = unsafe {
        pocl::create!(
            clCreateSampler(pocl::get().context, is_normalized, addressing, filter),
            clReleaseSampler
        )
    }?;
    Ok(handles::create(|identity| Sampler { identity, context, real, properties: Vec::new() }))
}

pub fn create_with_properties(context: Handle<Context>, list: In<u64>) -> Outcome<usize> {
    let context = context.get()?;
    // SAFETY: the context is live, and the list is the caller's.
    let real = unsafe {
        pocl::create!(
            clCreateSamplerWithProperties(pocl::get().context, list.pointer()),
            clReleaseSampler
        )
    }?;
    Ok(handles::create(|identity| Sampler {
        identity,
        context,
        real,
        properties: list.properties(),
    }))
}

pub fn info(sampler: Handle<Sampler>, name: u32) -> Answer {
    let sampler = sampler.get()?;
    match name {
        CL_SAMPLER_REFERENCE_COUNT => one(sampler.identity.references()),
        CL_SAMPLER_CONTEXT => one(sampler.context.identity.address()),
        CL_SAMPLER_PROPERTIES => many(&sampler.properties),
        // SAFETY: the sampler is live.
        _ => unsafe { pocl::ask!(clGetSamplerInfo(sampler.real.raw(), name)) },
    }
}
