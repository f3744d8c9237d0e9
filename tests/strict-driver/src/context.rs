//! Contexts. Each has failures and counts of its own.

use crate::boundary::{Answer, In, Outcome, lock, many, one, require};
use crate::callbacks::{self, Destructor, Destructors};
use crate::device::{self, Device};
use crate::faults::Faults;
use crate::handles::{self, Handle, Identity, Object};
use crate::platform;
use opencl_sys::*;
use std::sync::{Arc, Mutex, MutexGuard};

pub struct Context {
    pub identity: Identity,
    pub devices: Vec<Arc<Device>>,
    properties: Vec<u64>,
    faults: Mutex<Faults>,
    destructors: Destructors,
}

impl Object for Context {
    const KIND: &'static str = "context";
    const INVALID: i32 = CL_INVALID_CONTEXT;

    fn context(self: &Arc<Self>) -> Option<Arc<Context>> {
        Some(self.clone())
    }

    fn is_kept_by_others(&self) -> bool {
        true
    }
}

impl Context {
    pub fn faults(&self) -> MutexGuard<'_, Faults> {
        lock(&self.faults)
    }

    pub fn require_same(&self, other: &Self) -> Outcome {
        require(std::ptr::eq(self, other), CL_INVALID_CONTEXT)
    }

    pub fn device(&self, device: Handle<Device>) -> Outcome<Arc<Device>> {
        let device = device.get()?;
        require(self.devices.iter().any(|it| Arc::ptr_eq(it, &device)), CL_INVALID_DEVICE)?;
        Ok(device)
    }
}

fn create_for(properties: In<u64>, listed: Vec<Handle<Device>>) -> Outcome<usize> {
    callbacks::forbid_inside();
    require(!listed.is_empty(), CL_INVALID_VALUE)?;
    let properties = properties.properties();
    for pair in properties.chunks_exact(2) {
        match pair[0] as cl_context_properties {
            CL_CONTEXT_PLATFORM => {
                require(pair[1] == platform::handle() as u64, CL_INVALID_PLATFORM)?
            }
            CL_CONTEXT_INTEROP_USER_SYNC => {}
            _ => return Err(CL_INVALID_PROPERTY),
        }
    }
    let mut devices: Vec<Arc<Device>> = Vec::new();
    for device in listed {
        let device = device.get()?;
        if !devices.iter().any(|it| Arc::ptr_eq(it, &device)) {
            devices.push(device);
        }
    }
    let faults = Mutex::new(Faults::from_environment());
    let destructors = Destructors::default();
    Ok(handles::create(|identity| Context { identity, devices, properties, faults, destructors }))
}

pub fn create(
    properties: In<u64>,
    count: u32,
    devices: In<Handle<Device>>,
    _notify: usize,
    _data: usize,
) -> Outcome<usize> {
    create_for(properties, devices.list(count as usize))
}

pub fn create_from_type(
    properties: In<u64>,
    kind: u64,
    _notify: usize,
    _data: usize,
) -> Outcome<usize> {
    create_for(properties, vec![device::of_type(kind)?])
}

pub fn on_destruction(
    context: Handle<Context>,
    function: Option<Destructor>,
    data: usize,
) -> Outcome {
    context.get()?.destructors.add(context.address(), function, data)
}

pub fn info(context: Handle<Context>, name: u32) -> Answer {
    let context = context.get()?;
    match name {
        CL_CONTEXT_REFERENCE_COUNT => one(context.identity.references()),
        CL_CONTEXT_NUM_DEVICES => one(context.devices.len() as u32),
        CL_CONTEXT_DEVICES => many(&device::addresses(&context.devices)),
        CL_CONTEXT_PROPERTIES => many(&context.properties),
        _ => Err(CL_INVALID_VALUE),
    }
}
