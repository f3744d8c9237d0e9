//! Handing a checked list to the right one of three functions.

use super::Core;
use super::support::CORE_FLAGS;
use crate::loader::{self, Owned, create, functions};
use crate::query::{Cache, Query};
use crate::spec::{self, QueueFlags, QueueKey, Version};
use crate::{Context, Device, DeviceInfo, Error, ErrorKind, Result, sys};
use std::ffi::c_void;
use std::ptr::NonNull;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum EntryPoint {
    FlagsOnly,
    Khr,
    WithProperties,
}

impl EntryPoint {
    /// Goes by version: loaders export the 2.0 function whatever the driver, and an empty slot crashes.
    pub(super) fn of(device: &DeviceInfo) -> Result<Self> {
        Ok(if device.api_version()? >= Version::new(2, 0, 0) {
            Self::WithProperties
        } else if device.supports("cl_khr_create_command_queue") {
            Self::Khr
        } else {
            Self::FlagsOnly
        })
    }
}

pub(super) fn require_member(context: &Context, device: &Device) -> Result<()> {
    if context.members().contains(device) {
        return Ok(());
    }
    let message = format!("the device {:?} is not in this context", device.name().unwrap_or("?"));
    Err(Error::new(ErrorKind::InvalidArgument, message))
}

/// Creates a queue from a zero-terminated `list` that has passed `check_list`, for a device of `context`.
pub(super) fn queue(context: &Context, device: &Device, list: &[u64]) -> Result<Core> {
    let flags =
        list.chunks_exact(2).find(|pair| pair[0] == QueueKey::PROPERTIES.raw()).map(|pair| pair[1]);
    let release = functions::clReleaseCommandQueue()?;
    let (function, raw) = call_driver(context, device, list, flags)?;
    let core = Core {
        // SAFETY: the queue is new, and this is its one reference.
        handle: unsafe { Owned::new(raw, release) },
        context: context.clone(),
        device: device.clone(),
        created_by: Some(function),
        cache: Cache::default(),
    };
    let asked = QueueFlags::from_bits_retain(flags.unwrap_or(0)) & CORE_FLAGS;
    match core.copied(spec::queue::PROPERTIES) {
        Ok(given) if !given.contains(asked) => {
            let message = format!("{function} succeeded, but left out {}", asked.difference(given));
            Err(Error::new(ErrorKind::BadAnswer, message))
        }
        _ => Ok(core),
    }
}

fn call_driver(
    context: &Context,
    device: &Device,
    list: &[u64],
    flags: Option<u64>,
) -> Result<(&'static str, NonNull<c_void>)> {
    const KHR: &str = "clCreateCommandQueueWithPropertiesKHR";
    let (raw_context, raw_device) = (context.as_raw(), device.as_raw());
    match EntryPoint::of(device)? {
        EntryPoint::WithProperties => {
            // SAFETY: both objects are live, and the list ends with a zero.
            let raw = unsafe {
                create!(clCreateCommandQueueWithProperties(raw_context, raw_device, list.as_ptr()))
            }?;
            return Ok(("clCreateCommandQueueWithProperties", raw));
        }
        EntryPoint::Khr => {
            // SAFETY: the type is the bindings' for this name.
            let function: Option<sys::clCreateCommandQueueWithPropertiesKHR> =
                unsafe { device.extension(c"clCreateCommandQueueWithPropertiesKHR") };
            if let Some(function) = function {
                let mut status = 0;
                // SAFETY: both objects are live, and the list ends with a zero.
                let raw = unsafe { function(raw_context, raw_device, list.as_ptr(), &mut status) };
                return Ok((KHR, loader::created(KHR, raw, status)?));
            }
            let has_keys = list.len() > if flags.is_some() { 3 } else { 1 };
            if has_keys {
                let message = format!(
                    "the driver lists cl_khr_create_command_queue, but does not give {KHR}"
                );
                return Err(Error::new(ErrorKind::BadAnswer, message));
            }
        }
        EntryPoint::FlagsOnly => {}
    }
    // SAFETY: both objects are live.
    let raw =
        unsafe { create!(clCreateCommandQueue(raw_context, raw_device, flags.unwrap_or(0))) }?;
    Ok(("clCreateCommandQueue", raw))
}
