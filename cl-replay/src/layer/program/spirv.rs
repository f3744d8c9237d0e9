//! Programs in SPIR-V, which names its version and the capabilities that it needs.

use super::{State, track};
use crate::boundary::{self, Outcome, Raw};
use crate::layer::extensions::host_function;
use crate::layer::next::{self, create};
use crate::layer::session::{Session, session};
use crate::layer::violation::Site;
use cl_info::spec::device;
use cl_info::{Status, Version};
use std::ffi::c_void;

const MAGIC: u32 = 0x0723_0203;
const HEADER_WORDS: usize = 5;
/// The first word of an `OpCapability`: two words long, opcode 17. They all come first.
const CAPABILITY: u32 = 2 << 16 | 17;

pub unsafe extern "C" fn create(
    context: Raw,
    il: *const c_void,
    length: usize,
    status_out: *mut i32,
) -> Raw {
    // SAFETY: OpenCL requires valid pointers of the caller.
    unsafe { boundary::object(status_out, || new("clCreateProgramWithIL", context, il, length)) }
}

pub unsafe extern "C" fn create_khr(
    context: Raw,
    il: *const c_void,
    length: usize,
    status_out: *mut i32,
) -> Raw {
    // SAFETY: OpenCL requires valid pointers of the caller.
    unsafe { boundary::object(status_out, || new("clCreateProgramWithILKHR", context, il, length)) }
}

/// # Safety
/// The arguments are as OpenCL requires of `clCreateProgramWithIL`.
unsafe fn new(call: &'static str, context: Raw, il: *const c_void, length: usize) -> Outcome<Raw> {
    if il.is_null() {
        return Err(Status::INVALID_VALUE);
    }
    let session = session()?;
    // SAFETY: passed on from the caller.
    let state =
        read(session, Site::of(call), unsafe { std::slice::from_raw_parts(il.cast(), length) })?;
    // SAFETY: the program's own arguments are passed on, and the extension gives its function this type.
    let program = unsafe {
        if session.host_version >= Version::new(2, 1, 0) {
            create!(clCreateProgramWithIL(context, il, length))?
        } else {
            let mut status = 0;
            let make = host_function!(
                clCreateProgramWithILKHR(Raw, *const c_void, usize, *mut i32) -> Raw
            );
            let program = make(context, il, length, &mut status);
            next::checked(status).map(|()| program)?
        }
    };
    Ok(track(program, state))
}

fn read(session: &Session, site: Site<'_>, module: &[u8]) -> Outcome<State> {
    let chunks = module.as_chunks().0;
    let order = [u32::from_le_bytes, u32::from_be_bytes].into_iter();
    let order =
        order.into_iter().find(|read| chunks.first().is_some_and(|&first| read(first) == MAGIC));
    let (read, Some((header, body))) =
        (order.ok_or(Status::INVALID_VALUE)?, chunks.split_at_checked(HEADER_WORDS))
    else {
        return Err(Status::INVALID_VALUE);
    };
    let [_, major, minor, _] = read(header[1]).to_be_bytes();
    // A device that takes one version takes the earlier ones.
    let takes = |name: &String| {
        let version =
            name.strip_prefix("SPIR-V_").and_then(|number| number.parse::<Version>().ok());
        version >= Some(Version::new(major.into(), minor.into(), 0))
    };
    let listed = session.device.il_version().unwrap_or_default();
    if !listed.is_empty() && !listed.iter().any(takes) {
        let asked = format!("SPIR-V_{major}.{minor}");
        session.lacks(site, device::IL_VERSION, &asked, Status::INVALID_VALUE)?;
    }
    let instructions =
        body.as_chunks().0.iter().map(|&[first, second]| (read(first), read(second)));
    let needed = Vec::from_iter(instructions.take_while(|it| it.0 == CAPABILITY).map(|it| it.1));
    let is_needed =
        |feature: &&super::Feature| feature.capabilities.iter().any(|it| needed.contains(it));
    Ok(State {
        lacking: session.lacking_features().filter(is_needed).collect(),
        ..State::default()
    })
}
