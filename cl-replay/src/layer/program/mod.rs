//! Programs. What the layer adds to a source or to its options is hidden when they are read back.

pub mod binary;
pub mod build;
mod features;
mod options;
mod prelude;
pub mod spirv;
mod vendor_options;

pub use prelude::HALF_STAND_IN;
pub use vendor_options::ARM_UNEVEN_EXTENSION;

use super::local_memory::LocalBytes;
use super::next::{self, call, create, query};
use super::parameters::Declared;
use super::session::{Session, session};
use super::violation::Site;
use crate::boundary::{self, Outcome, Raw, Request, lock};
use crate::registry::Registry;
use cl_info::Status;
use cl_info::spec::device;
use features::Feature;
use opencl_sys as sys;
use std::ffi::c_char;
use std::sync::Mutex;

static PROGRAMS: Registry<Program> = Registry::new(Status::INVALID_PROGRAM);

#[derive(Default)]
struct Program {
    /// As the program gave it.
    source: Option<Vec<u8>>,
    state: Mutex<State>,
}

/// What the last build left.
#[derive(Clone, Default)]
struct State {
    /// As the program gave them.
    options: Option<Vec<u8>>,
    /// The log, if the layer refused a build that the host did not.
    refusal: Option<String>,
    /// What its code needs that the device lacks.
    lacking: Vec<&'static Feature>,
    declared: Declared,
    local_bytes: LocalBytes,
    /// It was built with the option of [`ARM_UNEVEN_EXTENSION`].
    asks_for_uneven_groups: bool,
}

fn track(program: Raw, state: State) -> Raw {
    PROGRAMS.insert(program, Program { source: None, state: state.into() })
}

/// A kernel keeps its program known, since the kernel can be asked for it.
pub fn hold(program: Raw) {
    let _ = PROGRAMS.retain(program);
}

pub fn let_go(program: Raw) {
    let _ = PROGRAMS.release(program);
}

pub fn require_admitted(program: Raw) -> Outcome {
    match lock(&PROGRAMS.get(program)?.state).refusal {
        Some(_) => Err(Status::INVALID_PROGRAM_EXECUTABLE),
        None => Ok(()),
    }
}

/// The letters of a kernel's parameters, if its source has been read.
pub fn parameters(program: Raw, kernel: &str) -> Option<String> {
    lock(&PROGRAMS.get(program).ok()?.state).declared.get(kernel).cloned()
}

/// The bytes of a kernel's own local arrays, if its source shows them.
pub fn local_bytes(program: Raw, kernel: &str) -> Option<u64> {
    lock(&PROGRAMS.get(program).ok()?.state).local_bytes.get(kernel).copied()
}

pub fn asks_for_uneven_groups(program: Raw) -> bool {
    PROGRAMS.get(program).is_ok_and(|known| lock(&known.state).asks_for_uneven_groups)
}

/// # Safety
/// `program` is live.
pub unsafe fn device_of(program: Raw) -> Outcome<Raw> {
    // SAFETY: passed on from the caller.
    let devices =
        next::bytes(unsafe { query!(clGetProgramInfo(program, sys::CL_PROGRAM_DEVICES)) })?;
    let first = devices.first_chunk().ok_or(Status::INVALID_PROGRAM)?;
    Ok(std::ptr::with_exposed_provenance_mut(usize::from_ne_bytes(*first)))
}

/// # Safety
/// `program` is live.
pub unsafe fn context_of(program: Raw) -> Outcome<Raw> {
    // SAFETY: passed on from the caller.
    let context =
        next::number(unsafe { query!(clGetProgramInfo(program, sys::CL_PROGRAM_CONTEXT)) });
    context.map(std::ptr::with_exposed_provenance_mut)
}

/// The host's program for `source`.
///
/// # Safety
/// `context` is as OpenCL requires of `clCreateProgramWithSource`.
unsafe fn with_prelude(session: &Session, context: Raw, source: &[u8]) -> Outcome<Raw> {
    // A byte order mark is an error anywhere but at the start.
    let text = source.strip_prefix("\u{feff}".as_bytes()).unwrap_or(source);
    let whole = [prelude::text(session).as_bytes(), text, b"\0"].concat();
    let (mut start, length) = (whole.as_ptr().cast(), whole.len() - 1);
    // SAFETY: passed on from the caller, and there is one part, of that length.
    unsafe { create!(clCreateProgramWithSource(context, 1, &mut start, &length)) }
}

pub unsafe extern "C" fn create_with_source(
    context: Raw,
    count: u32,
    parts: *mut *const c_char,
    lengths: *const usize,
    status_out: *mut i32,
) -> Raw {
    let body = || {
        // SAFETY: OpenCL requires `count` parts of the caller, and as many lengths or none.
        let (parts, lengths) =
            unsafe { (boundary::items(parts, count), boundary::items(lengths, count)) };
        if parts.is_empty() || parts.iter().any(|part| part.is_null()) {
            return Err(Status::INVALID_VALUE);
        }
        let mut source = Vec::new();
        for (index, &part) in parts.iter().enumerate() {
            // SAFETY: a part has its length, or ends with a NUL if that is zero.
            let part = unsafe {
                match lengths.get(index) {
                    None | Some(0) => boundary::text(part),
                    Some(&length) => std::slice::from_raw_parts(part.cast(), length),
                }
            };
            source.extend_from_slice(part);
        }
        // SAFETY: the program's own context is passed on.
        let program = unsafe { with_prelude(session()?, context, &source) }?;
        Ok(PROGRAMS.insert(program, Program { source: Some(source), ..Program::default() }))
    };
    // SAFETY: OpenCL requires null or a writable status of the caller.
    unsafe { boundary::object(status_out, body) }
}

pub unsafe extern "C" fn create_with_built_in_kernels(
    context: Raw,
    count: u32,
    devices: *const Raw,
    names: *const c_char,
    status_out: *mut i32,
) -> Raw {
    let body = || {
        let (session, site) = (session()?, Site::of("clCreateProgramWithBuiltInKernels"));
        let listed = session.device.built_in_kernels().unwrap_or_default();
        // SAFETY: OpenCL requires a C string of the caller.
        let wanted = String::from_utf8_lossy(unsafe { boundary::text(names) });
        for name in wanted.split(';').map(str::trim).filter(|name| !name.is_empty()) {
            if !listed.iter().any(|it| it == name) {
                session.lacks(site, device::BUILT_IN_KERNELS, name, Status::INVALID_VALUE)?;
            }
        }
        // SAFETY: the program's own arguments are passed on.
        let program =
            unsafe { create!(clCreateProgramWithBuiltInKernels(context, count, devices, names)) }?;
        Ok(track(program, State::default()))
    };
    // SAFETY: OpenCL requires null or a writable status of the caller.
    unsafe { boundary::object(status_out, body) }
}

pub unsafe extern "C" fn retain(program: Raw) -> i32 {
    boundary::status(|| {
        hold(program);
        // SAFETY: the program's own argument is passed on.
        unsafe { call!(clRetainProgram(program)) }
    })
}

pub unsafe extern "C" fn release(program: Raw) -> i32 {
    boundary::status(|| {
        let_go(program);
        // SAFETY: the program's own argument is passed on.
        unsafe { call!(clReleaseProgram(program)) }
    })
}

pub unsafe extern "C" fn info(
    program: Raw,
    param: u32,
    size: usize,
    value: Raw,
    size_out: *mut usize,
) -> i32 {
    // SAFETY: the program's own arguments are passed on.
    boundary::status(|| unsafe {
        let (known, request) = (PROGRAMS.get(program)?, Request(param, size, value, size_out));
        match (param, &known.source) {
            (sys::CL_PROGRAM_SOURCE, Some(source)) => request.give(&[source, &b"\0"[..]].concat()),
            (sys::CL_PROGRAM_BINARY_SIZES | sys::CL_PROGRAM_BINARIES, _) => {
                let state = lock(&known.state).clone();
                binary::answer(program, &state, request)
            }
            _ => call!(clGetProgramInfo(program, param, size, value, size_out)),
        }
    })
}

pub unsafe extern "C" fn build_info(
    program: Raw,
    device: Raw,
    param: u32,
    size: usize,
    value: Raw,
    size_out: *mut usize,
) -> i32 {
    boundary::status(|| {
        let known = PROGRAMS.get(program)?;
        let ours = match (param, &*lock(&known.state)) {
            (sys::CL_PROGRAM_BUILD_OPTIONS, State { options: Some(options), .. }) => {
                Some([options, &b"\0"[..]].concat())
            }
            (sys::CL_PROGRAM_BUILD_LOG, State { refusal: Some(log), .. }) => {
                Some(format!("{log}\n\0").into_bytes())
            }
            (sys::CL_PROGRAM_BUILD_STATUS, State { refusal: Some(_), .. }) => {
                Some(sys::CL_BUILD_ERROR.to_ne_bytes().to_vec())
            }
            _ => None,
        };
        // SAFETY: the program's own arguments are passed on.
        unsafe {
            match ours {
                Some(answer) => Request(param, size, value, size_out).give(&answer),
                None => call!(clGetProgramBuildInfo(program, device, param, size, value, size_out)),
            }
        }
    })
}
