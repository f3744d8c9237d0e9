//! Programs. PoCL builds each once, for all the devices that it is asked for.

use crate::boundary::{self, Answer, In, Out, Outcome, lock, many, one, require};
use crate::callbacks;
use crate::context::Context;
use crate::device::{self, Device};
use crate::handles::{self, Handle, Identity, Object};
use crate::pocl::{self, Real};
use opencl_sys::*;
use std::ffi::c_char;
use std::ptr::{null, null_mut};
use std::sync::{Arc, Mutex};

type Notify = Option<extern "C" fn(usize, usize)>;
type Devices = In<Handle<Device>>;

pub struct Program {
    pub identity: Identity,
    pub context: Arc<Context>,
    pub real: Real,
    devices: Vec<Arc<Device>>,
    /// The handles of the devices that it has a binary or a build for.
    built_for: Mutex<Vec<usize>>,
}

impl Object for Program {
    const KIND: &'static str = "program";
    const INVALID: i32 = CL_INVALID_PROGRAM;

    fn context(self: &Arc<Self>) -> Option<Arc<Context>> {
        Some(self.context.clone())
    }

    fn is_kept_by_others(&self) -> bool {
        true
    }
}

impl Program {
    fn create(
        context: Arc<Context>,
        real: Real,
        devices: Vec<Arc<Device>>,
        is_built: bool,
    ) -> usize {
        let built_for = Mutex::new(if is_built { device::addresses(&devices) } else { Vec::new() });
        handles::create(|identity| Self { identity, context, real, devices, built_for })
    }

    pub fn is_built_for(&self, device: &Device) -> bool {
        lock(&self.built_for).contains(&device.identity.address())
    }

    fn binary(&self) -> Answer {
        // SAFETY: the program is live and has one device, and the binary has the room that PoCL asks for.
        unsafe {
            let size = pocl::number(pocl::ask!(clGetProgramInfo(
                self.real.raw(),
                CL_PROGRAM_BINARY_SIZES
            )))?;
            let mut binary = vec![0_u8; size];
            let mut start = binary.as_mut_ptr();
            if size > 0 {
                pocl::call!(clGetProgramInfo(
                    self.real.raw(),
                    CL_PROGRAM_BINARIES,
                    size_of::<usize>(),
                    (&raw mut start).cast(),
                    null_mut()
                ))?;
            }
            Ok(binary)
        }
    }

    /// One for each of its devices.
    fn binaries(&self) -> Outcome<Vec<Vec<u8>>> {
        let binary = |device: &Arc<Device>| {
            if self.is_built_for(device) { self.binary() } else { Ok(Vec::new()) }
        };
        let binaries = self.devices.iter().map(binary).collect();
        pocl::watch_exit();
        binaries
    }
}

/// The devices that a call lists, which must be among `all`. No list means all.
fn chosen(all: &[Arc<Device>], count: u32, list: Devices) -> Outcome<Vec<Arc<Device>>> {
    require((count == 0) == list.is_null(), CL_INVALID_VALUE)?;
    let find = |handle: Handle<Device>| {
        all.iter()
            .find(|it| it.identity.address() == handle.address())
            .cloned()
            .ok_or(CL_INVALID_DEVICE)
    };
    if count == 0 {
        Ok(all.to_vec())
    } else {
        list.list(count as usize).into_iter().map(find).collect()
    }
}

pub fn create_with_source(
    context: Handle<Context>,
    count: u32,
    strings: In<*const c_char>,
    lengths: In<usize>,
) -> Outcome<usize> {
    let context = context.get()?;
    // SAFETY: the arrays are the caller's.
    let real = unsafe {
        pocl::create!(
            clCreateProgramWithSource(
                pocl::get().context,
                count,
                strings.pointer().cast_mut(),
                lengths.pointer()
            ),
            clReleaseProgram
        )
    }?;
    let devices = context.devices.clone();
    Ok(Program::create(context, real, devices, false))
}

pub fn create_with_binary(
    context: Handle<Context>,
    count: u32,
    list: Devices,
    lengths: In<usize>,
    binaries: In<*const u8>,
    statuses: Out<cl_int>,
) -> Outcome<usize> {
    let context = context.get()?;
    require(count > 0, CL_INVALID_VALUE)?;
    let devices = chosen(&context.devices, count, list)?;
    let pocl = pocl::get();
    // SAFETY: the arrays are the caller's, and have at least one entry.
    let real = unsafe {
        pocl::create!(
            clCreateProgramWithBinary(
                pocl.context,
                1,
                &pocl.device,
                lengths.pointer(),
                binaries.pointer().cast_mut(),
                null_mut()
            ),
            clReleaseProgram
        )
    };
    statuses.set_all(&vec![real.as_ref().err().copied().unwrap_or(CL_SUCCESS); devices.len()]);
    Ok(Program::create(context, real?, devices, true))
}

pub fn create_with_il(_: Handle<Context>, _il: usize, _length: usize) -> Outcome<usize> {
    Err(CL_INVALID_OPERATION)
}

pub fn create_with_built_in_kernels(
    _: Handle<Context>,
    _count: u32,
    _list: Devices,
    _names: usize,
) -> Outcome<usize> {
    Err(CL_INVALID_VALUE)
}

fn run_compiler(
    handle: Handle<Program>,
    count: u32,
    list: Devices,
    notify: Notify,
    data: usize,
    compile: impl FnOnce(&Real) -> Outcome,
) -> Outcome {
    if notify.is_none() {
        callbacks::forbid_inside();
    }
    let program = handle.get()?;
    let devices = chosen(&program.devices, count, list)?;
    let outcome = compile(&program.real);
    pocl::watch_exit();
    lock(&program.built_for).extend(device::addresses(&devices));
    notify.inspect(|notify| notify(handle.address(), data));
    outcome
}

pub fn build(
    program: Handle<Program>,
    count: u32,
    list: Devices,
    options: In<c_char>,
    notify: Notify,
    data: usize,
) -> Outcome {
    // SAFETY: the program is live, and the options are the caller's.
    run_compiler(program, count, list, notify, data, |real| unsafe {
        pocl::call!(clBuildProgram(real.raw(), 0, null(), options.pointer(), None, null_mut()))
    })
}

fn programs(count: u32, list: In<Handle<Program>>) -> Outcome<Vec<Arc<Program>>> {
    list.list(count as usize).into_iter().map(Handle::get).collect()
}

pub fn compile(
    program: Handle<Program>,
    count: u32,
    list: Devices,
    options: In<c_char>,
    header_count: u32,
    headers: In<Handle<Program>>,
    names: In<*const c_char>,
    notify: Notify,
    data: usize,
) -> Outcome {
    let headers = programs(header_count, headers)?;
    let reals = Vec::from_iter(headers.iter().map(|it| it.real.raw()));
    let reals = if reals.is_empty() { null() } else { reals.as_ptr() };
    // SAFETY: the programs are live, and the options and the names are the caller's.
    run_compiler(program, count, list, notify, data, |real| unsafe {
        pocl::call!(clCompileProgram(
            real.raw(),
            0,
            null(),
            options.pointer(),
            header_count,
            reals,
            names.pointer().cast_mut(),
            None,
            null_mut()
        ))
    })
}

pub fn link(
    context: Handle<Context>,
    count: u32,
    list: Devices,
    options: In<c_char>,
    part_count: u32,
    parts: In<Handle<Program>>,
    notify: Notify,
    data: usize,
) -> Outcome<usize> {
    if notify.is_none() {
        callbacks::forbid_inside();
    }
    let context = context.get()?;
    let devices = chosen(&context.devices, count, list)?;
    let parts = programs(part_count, parts)?;
    let reals = Vec::from_iter(parts.iter().map(|it| it.real.raw()));
    // SAFETY: the programs are live, and the options are the caller's.
    let real = unsafe {
        pocl::create!(
            clLinkProgram(
                pocl::get().context,
                0,
                null(),
                options.pointer(),
                reals.len() as u32,
                reals.as_ptr(),
                None,
                null_mut()
            ),
            clReleaseProgram
        )
    };
    pocl::watch_exit();
    let handle = Program::create(context, real?, devices, true);
    notify.inspect(|notify| notify(handle, data));
    Ok(handle)
}

fn answer(program: &Program, name: u32) -> Answer {
    match name {
        CL_PROGRAM_REFERENCE_COUNT => one(program.identity.references()),
        CL_PROGRAM_CONTEXT => one(program.context.identity.address()),
        CL_PROGRAM_NUM_DEVICES => one(program.devices.len() as u32),
        CL_PROGRAM_DEVICES => many(&device::addresses(&program.devices)),
        CL_PROGRAM_BINARY_SIZES => many(&Vec::from_iter(program.binaries()?.iter().map(Vec::len))),
        // SAFETY: the program is live.
        _ => unsafe { pocl::ask!(clGetProgramInfo(program.real.raw(), name)) },
    }
}

/// Unlike all other queries, that for the binaries reads the caller's buffer.
pub extern "C" fn info(
    program: Handle<Program>,
    name: u32,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    boundary::status(boundary::enter("clGetProgramInfo", program.address(), || {
        let program = program.get()?;
        if name != CL_PROGRAM_BINARIES {
            return boundary::give(answer(&program, name), room, value, size);
        }
        let needed = program.devices.len() * size_of::<usize>();
        size.set(needed);
        if !value.is_null() {
            require(room >= needed, CL_INVALID_VALUE)?;
            // SAFETY: for this query, the buffer is an array of places for the binaries.
            let places = unsafe { std::mem::transmute::<Out<u8>, In<Out<u8>>>(value) };
            for (place, binary) in
                places.list(program.devices.len()).into_iter().zip(program.binaries()?)
            {
                place.set_all(&binary);
            }
        }
        Ok(())
    }))
}

pub fn build_info(program: Handle<Program>, device: Handle<Device>, name: u32) -> Answer {
    let program = program.get()?;
    let is_built = program.is_built_for(&*program.context.device(device)?);
    match name {
        CL_PROGRAM_BUILD_STATUS if !is_built => one(CL_BUILD_NONE),
        CL_PROGRAM_BINARY_TYPE if !is_built => one(CL_PROGRAM_BINARY_TYPE_NONE),
        CL_PROGRAM_BUILD_LOG | CL_PROGRAM_BUILD_OPTIONS if !is_built => boundary::text(""),
        // SAFETY: the program and the device are live.
        _ => unsafe {
            pocl::ask!(clGetProgramBuildInfo(program.real.raw(), pocl::get().device, name))
        },
    }
}
