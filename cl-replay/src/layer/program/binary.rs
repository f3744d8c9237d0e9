//! Stored binaries. The host's own could hold anything that the host can do, so the layer puts a
//! label on those that it gives out, and takes back only those.
//!
//! A label is [`MAGIC`] and a line of JSON. The host's binary follows it.

use super::features::FEATURES;
use super::{State, prelude, track};
use crate::boundary::{self, Outcome, Raw, Request};
use crate::layer::ledger::tell;
use crate::layer::next::{self, call, create, query};
use crate::layer::session::{Session, session};
use crate::layer::violation::{Site, Violation};
use cl_info::Status;
use cl_info::spec::device;
use opencl_sys::{CL_PROGRAM_BINARIES, CL_PROGRAM_BINARY_SIZES};
use serde_json::{Value, json};
use std::hash::{DefaultHasher, Hash, Hasher};

const MAGIC: &[u8] = b"cl-info emulate binary\n";
const SITE: Site<'static> = Site::of("clCreateProgramWithBinary");

/// All that decides what a source compiles to.
fn compiler(session: &Session) -> String {
    let (device, host, mut hasher) = (session.device, session.host, DefaultHasher::new());
    let languages = [device::OPENCL_C_VERSION.param(), device::OPENCL_C_ALL_VERSIONS.param()];
    languages.map(|param| device.value(param).ok().map(|it| it.to_string())).hash(&mut hasher);
    [device.name(), host.name(), host.driver_version()].map(Result::ok).hash(&mut hasher);
    prelude::text(session).hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

fn label(session: &Session, state: &State) -> Vec<u8> {
    let lacking = Vec::from_iter(state.lacking.iter().map(|feature| feature.name));
    let label = json!({
        "compiler": compiler(session),
        "lacking": lacking,
        "kernels": state.declared,
        "local": state.local_bytes,
        "uneven": state.asks_for_uneven_groups,
    });
    [MAGIC, label.to_string().as_bytes(), b"\n"].concat()
}

/// The label and the host's binary.
fn open(binary: &[u8]) -> Option<(Value, &[u8])> {
    let rest = binary.strip_prefix(MAGIC)?;
    let end = rest.iter().position(|&byte| byte == b'\n')?;
    Some((serde_json::from_slice(&rest[..end]).ok()?, &rest[end + 1..]))
}

/// Answers `CL_PROGRAM_BINARY_SIZES` or `CL_PROGRAM_BINARIES`.
///
/// # Safety
/// `program` is live, and `request` is as OpenCL requires.
pub(super) unsafe fn answer(program: Raw, state: &State, request: Request) -> Outcome {
    let label = label(session()?, state);
    // SAFETY: passed on from the caller.
    let sizes = next::bytes(unsafe { query!(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES)) })?;
    let size = |bytes: &[u8; size_of::<usize>()]| match state.refusal {
        Some(_) => 0,
        None => usize::from_ne_bytes(*bytes),
    };
    let sizes: Vec<usize> = sizes.as_chunks().0.iter().map(size).collect();
    let Request(param, room, out, size_out) = request;
    if param == CL_PROGRAM_BINARY_SIZES {
        let labelled = sizes.iter().map(|&size| if size == 0 { 0 } else { label.len() + size });
        // SAFETY: passed on from the caller.
        return unsafe { request.give(&Vec::from_iter(labelled.flat_map(usize::to_ne_bytes))) };
    }
    // SAFETY: the caller gives `room` bytes of pointers, each null or with room for its size.
    let places =
        unsafe { boundary::items(out.cast::<*mut u8>(), (room / size_of::<Raw>()) as u32) };
    let mut past_labels = places.to_vec();
    for (index, place) in past_labels.iter_mut().enumerate() {
        if place.is_null() || sizes.get(index).is_none_or(|&size| size == 0) {
            continue;
        }
        // SAFETY: as above, and the size counts the label.
        unsafe {
            place.copy_from_nonoverlapping(label.as_ptr(), label.len());
            *place = place.add(label.len());
        }
    }
    if state.refusal.is_some() {
        // SAFETY: passed on from the caller.
        unsafe { boundary::write(size_out, sizes.len() * size_of::<Raw>()) };
        return Ok(());
    }
    let (room, out) = match out.is_null() {
        true => (room, out),
        false => (size_of_val(places), past_labels.as_mut_ptr().cast()),
    };
    // SAFETY: each pointer has room for the host's binary.
    unsafe { call!(clGetProgramInfo(program, CL_PROGRAM_BINARIES, room, out, size_out)) }
}

/// The host's binary, if the program may have it. What its label says goes into `state`.
fn admit<'a>(session: &Session, binary: &'a [u8], state: &mut State) -> Outcome<&'a [u8]> {
    let Some((label, inner)) = open(binary) else {
        let asked = "a binary that was not built under this emulation";
        let violation =
            session.violation(SITE, device::NAME.param(), asked, Status::INVALID_BINARY);
        let text = format!("asks for {asked}, so not for {}", violation.allowed);
        return session.report(Violation { text, ..violation }).map(|()| binary);
    };
    if label["compiler"] != compiler(session) {
        // A program's cache cannot know the host, so this is not the program's fault.
        tell(
            "clCreateProgramWithBinary: this binary is for another profile or another host. Refused with CL_INVALID_BINARY (-42)",
        );
        return Err(Status::INVALID_BINARY);
    }
    let lacking = label["lacking"].as_array().map(Vec::as_slice).unwrap_or_default();
    for feature in FEATURES.iter().filter(|feature| lacking.iter().any(|it| it == feature.name)) {
        feature.report(session, SITE, Status::INVALID_BINARY)?;
        state.lacking.push(feature);
    }
    state.declared = serde_json::from_value(label["kernels"].clone()).unwrap_or_default();
    state.local_bytes = serde_json::from_value(label["local"].clone()).unwrap_or_default();
    state.asks_for_uneven_groups = label["uneven"] == true;
    Ok(inner)
}

pub unsafe extern "C" fn create(
    context: Raw,
    count: u32,
    devices: *const Raw,
    lengths: *const usize,
    binaries: *mut *const u8,
    each_out: *mut i32,
    status_out: *mut i32,
) -> Raw {
    let body = || {
        // SAFETY: OpenCL requires `count` of each of the caller.
        let (lengths, binaries) =
            unsafe { (boundary::items(lengths, count), boundary::items(binaries, count)) };
        if lengths.is_empty() || binaries.is_empty() {
            return Err(Status::INVALID_VALUE);
        }
        let (session, mut state, mut inner) = (session()?, State::default(), Vec::new());
        for (index, (&length, &binary)) in lengths.iter().zip(binaries).enumerate() {
            let admitted = match length == 0 || binary.is_null() {
                true => Err(Status::INVALID_VALUE),
                // SAFETY: a binary has its length.
                false => admit(
                    session,
                    unsafe { std::slice::from_raw_parts(binary, length) },
                    &mut state,
                ),
            };
            if !each_out.is_null() {
                // SAFETY: OpenCL requires null or a status for each device of the caller.
                unsafe { each_out.add(index).write(admitted.err().map_or(0, Status::raw)) };
            }
            // A copy, since a driver may count on an allocation's alignment.
            inner.push(admitted.map(<[u8]>::to_vec));
        }
        let inner = inner.into_iter().collect::<Outcome<Vec<_>>>()?;
        if inner.iter().any(Vec::is_empty) {
            return Err(Status::INVALID_BINARY);
        }
        let lengths = Vec::from_iter(inner.iter().map(Vec::len));
        let mut starts = Vec::from_iter(inner.iter().map(|binary| binary.as_ptr()));
        let (lengths, starts) = (lengths.as_ptr(), starts.as_mut_ptr());
        // SAFETY: there is a binary with its length for each device.
        let program = unsafe {
            create!(clCreateProgramWithBinary(context, count, devices, lengths, starts, each_out))
        }?;
        Ok(track(program, state))
    };
    // SAFETY: OpenCL requires null or a writable status of the caller.
    unsafe { boundary::object(status_out, body) }
}
