//! The loader layer behind `cl-info emulate`. It keeps the driver's own handles, answers for the
//! platform and the device from the profile, and checks each call before passing it on.
//!
//! `cl-emulation` has the files and records through which it and the command talk.

mod context;
mod extensions;
mod gate;
mod image;
mod kernel;
mod launch;
mod ledger;
mod limits;
mod local_memory;
mod memory;
mod next;
mod parameters;
mod partition;
mod platform;
mod program;
mod queue;
mod session;
mod svm;
mod table;
mod violation;

use crate::boundary::{self, Raw, Request};
use crate::dispatch;
use cl_emulation::{LAYERS_WORK_FILE, PLAN_FILE, UNCHECKED_EXTENSION};
use cl_info::Status;
use opencl_sys::cl_icd::cl_icd_dispatch;
use std::fs;
use std::path::{Path, PathBuf};

const API_VERSION: u32 = 0x4240;
const NAME: u32 = 0x4241;

fn folder() -> Option<PathBuf> {
    std::env::var_os(cl_emulation::VARIABLE).map(PathBuf::from)
}

fn unchecked_mark(folder: &Path) -> PathBuf {
    folder.join(format!("{}.{UNCHECKED_EXTENSION}", std::process::id()))
}

/// The command also lists this library as a driver. A loader that starts the driver and never the
/// layer leaves the mark behind. Says whether there is an emulation.
pub fn note_loader() -> bool {
    let Some(folder) = folder() else { return false };
    let program = std::env::current_exe().unwrap_or_default();
    if !next::is_set() {
        let _ = fs::write(unchecked_mark(&folder), program.as_os_str().as_encoded_bytes());
    }
    true
}

/// Describes the layer to a loader.
///
/// # Safety
/// The pointers are as for any `clGet*Info` call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetLayerInfo(
    param: u32,
    size: usize,
    value: Raw,
    size_out: *mut usize,
) -> i32 {
    boundary::status(|| {
        let answer: &[u8] = match param {
            API_VERSION => &100_u32.to_ne_bytes(),
            NAME => b"cl-info emulate\0",
            _ => return Err(Status::INVALID_VALUE),
        };
        // SAFETY: passed on from the caller.
        unsafe { Request(param, size, value, size_out).give(answer) }
    })
}

/// Takes the table to pass calls on to, and gives the layer's own.
///
/// # Safety
/// `next` is null or has `count` slots, and the other two are null or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clInitLayer(
    count: u32,
    next: *const cl_icd_dispatch,
    count_out: *mut u32,
    table_out: *mut *const cl_icd_dispatch,
) -> i32 {
    // SAFETY: passed on from the caller.
    unsafe { start(count, next, count_out, table_out) }
}

/// As [`clInitLayer`], for newer Khronos loaders. No properties are defined.
///
/// # Safety
/// As for [`clInitLayer`].
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clInitLayerWithProperties(
    count: u32,
    next: *const cl_icd_dispatch,
    count_out: *mut u32,
    table_out: *mut *const cl_icd_dispatch,
    _properties: *const u64,
) -> i32 {
    // SAFETY: passed on from the caller.
    unsafe { start(count, next, count_out, table_out) }
}

/// Private, since another layer's export could take the place of ours.
///
/// # Safety
/// As for [`clInitLayer`].
unsafe fn start(
    count: u32,
    next: *const cl_icd_dispatch,
    count_out: *mut u32,
    table_out: *mut *const cl_icd_dispatch,
) -> i32 {
    boundary::status(|| {
        if next.is_null() || count_out.is_null() || table_out.is_null() {
            return Err(Status::INVALID_VALUE);
        }
        let (slots, table) = match folder() {
            // SAFETY: passed on from the caller.
            Some(folder) => (unsafe { next::set(next, count) }?, emulation_table(&folder)),
            // Windows' loader always starts the installed drivers. To hide them from a replay, the
            // replay driver takes every call.
            None if cfg!(windows) && crate::machine::is_named() => (
                count.min((size_of::<cl_icd_dispatch>() / size_of::<Raw>()) as u32),
                &dispatch::TABLE,
            ),
            None => return Err(Status::INVALID_OPERATION),
        };
        // SAFETY: passed on from the caller, and neither is null.
        unsafe {
            count_out.write(slots);
            table_out.write(table);
        }
        Ok(())
    })
}

/// While there is no plan, the command is only trying the loader, and calls pass untouched.
fn emulation_table(folder: &Path) -> &'static cl_icd_dispatch {
    let _ = fs::remove_file(unchecked_mark(folder));
    if folder.join(PLAN_FILE).exists() {
        return table::outer();
    }
    let _ = fs::write(folder.join(LAYERS_WORK_FILE), "");
    next::table()
}
