//! Handing a checked list to the right one of three functions.

use super::Core;
use super::entry_point::EntryPoint;
use super::support::CORE_FLAGS;
use crate::loader::{self, Owned, create};
use crate::query::{Cache, Query};
use crate::spec::{self, QueueFlags, QueueKey};
use crate::{Context, Device, Error, ErrorKind, Result};
use std::ffi::c_void;
use std::ptr::NonNull;
use std::sync::Arc;

pub(super) fn require_member(context: &Context, device: &Device) -> Result<()> {
    if context.members().contains(device) {
        return Ok(());
    }
    let message = format!("the device {:?} is not in this context", device.name().unwrap_or("?"));
    Err(Error::invalid(message))
}

/// Creates a queue from a zero-terminated `list` that has passed `check_list`, for a device of `context`.
pub(super) fn queue(context: &Context, device: &Device, list: &[u64]) -> Result<Core> {
    let flags =
        list.chunks_exact(2).find(|pair| pair[0] == QueueKey::PROPERTIES.raw()).map(|pair| pair[1]);
    let release = device.driver().clReleaseCommandQueue()?;
    let (function, raw) = call_driver(context, device, list, flags)?;
    let core = Core {
        // SAFETY: the queue is new, and this is its one reference.
        handle: Arc::new(unsafe { Owned::new(raw, device.driver(), release) }),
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
    let (driver, raw_context, raw_device) = (device.driver(), context.as_raw(), device.as_raw());
    match EntryPoint::of(device)? {
        EntryPoint::WithProperties => {
            // SAFETY: both objects are live, and the list ends with a zero.
            let raw = unsafe {
                create!(
                    driver,
                    clCreateCommandQueueWithProperties(raw_context, raw_device, list.as_ptr())
                )
            }?;
            return Ok(("clCreateCommandQueueWithProperties", raw));
        }
        EntryPoint::Khr => {
            let has_keys = list.len() > if flags.is_some() { 3 } else { 1 };
            match driver.clCreateCommandQueueWithPropertiesKHR(&|name| device.supports(name)) {
                Ok(function) => {
                    let (_lock, mut status) = (driver.lock(), 0);
                    // SAFETY: both objects are live, and the list ends with a zero.
                    let raw =
                        unsafe { function(raw_context, raw_device, list.as_ptr(), &mut status) };
                    return Ok((KHR, loader::created(KHR, raw, status)?));
                }
                Err(error) if has_keys => return Err(error),
                Err(_) => {}
            }
        }
        EntryPoint::FlagsOnly => {}
    }
    // SAFETY: both objects are live.
    let raw = unsafe {
        create!(driver, clCreateCommandQueue(raw_context, raw_device, flags.unwrap_or(0)))
    }?;
    Ok(("clCreateCommandQueue", raw))
}
