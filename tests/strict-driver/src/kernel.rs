//! Kernels and their arguments. As the specification says, an argument retains nothing.

use crate::boundary::{Answer, In, Out, Outcome, lock, one, require};
use crate::context::Context;
use crate::device::Device;
use crate::handles::{self, Handle, Identity, Object};
use crate::memory::Memory;
use crate::pocl::{self, Real};
use crate::program::Program;
use crate::sampler::Sampler;
use opencl_sys::*;
use std::ffi::{CString, c_char};
use std::sync::{Arc, Mutex};

#[derive(Clone)]
pub enum Argument {
    Value(Vec<u8>),
    Local(usize),
    Null,
    Memory(Handle<Memory>),
    Sampler(Handle<Sampler>),
    Svm(usize),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Parameter {
    Value,
    Local,
    Sampler,
    Pointer {
        writes: bool,
    },
    Image {
        writes: bool,
    },
    /// PoCL does not describe it, so the argument must tell.
    Unknown,
}

#[derive(Clone)]
pub struct Bindings {
    pub arguments: Vec<Option<Argument>>,
    /// `CL_KERNEL_EXEC_INFO_SVM_PTRS`.
    pub reachable: Vec<usize>,
}

pub struct Kernel {
    identity: Identity,
    /// Locked from the setting of its arguments until PoCL has taken the launch.
    pub real: Mutex<Real>,
    pub program: Arc<Program>,
    name: CString,
    pub parameters: Vec<Parameter>,
    pub bindings: Mutex<Bindings>,
    pub required_size: [usize; 3],
    pub largest_group: usize,
    /// Without that of its arguments.
    own_local_memory: usize,
}

impl Object for Kernel {
    const KIND: &'static str = "kernel";
    const INVALID: i32 = CL_INVALID_KERNEL;

    fn context(self: &Arc<Self>) -> Option<Arc<Context>> {
        Some(self.program.context.clone())
    }
}

impl Kernel {
    pub fn local_memory(&self) -> usize {
        lock(&self.bindings).arguments.iter().fold(self.own_local_memory, |total, argument| {
            match argument {
                Some(Argument::Local(size)) => total.saturating_add(*size),
                _ => total,
            }
        })
    }
}

fn ask_argument(real: &Real, index: u32, name: u32) -> Answer {
    // SAFETY: the kernel is live.
    unsafe { pocl::ask!(clGetKernelArgInfo(real.raw(), index, name)) }
}

fn ask_work_group(real: &Real, name: u32) -> Answer {
    // SAFETY: the kernel and the device are live.
    unsafe { pocl::ask!(clGetKernelWorkGroupInfo(real.raw(), pocl::get().device, name)) }
}

fn ask(real: &Real, name: u32) -> Answer {
    // SAFETY: the kernel is live.
    unsafe { pocl::ask!(clGetKernelInfo(real.raw(), name)) }
}

fn parameter(real: &Real, index: u32) -> Outcome<Parameter> {
    let number = |name| pocl::number(ask_argument(real, index, name));
    let access = number(CL_KERNEL_ARG_ACCESS_QUALIFIER)? as u32;
    let is_const =
        number(CL_KERNEL_ARG_TYPE_QUALIFIER)? as u64 & u64::from(CL_KERNEL_ARG_TYPE_CONST) != 0;
    Ok(match number(CL_KERNEL_ARG_ADDRESS_QUALIFIER)? as u32 {
        _ if access != CL_KERNEL_ARG_ACCESS_NONE => {
            Parameter::Image { writes: access != CL_KERNEL_ARG_ACCESS_READ_ONLY }
        }
        CL_KERNEL_ARG_ADDRESS_GLOBAL => Parameter::Pointer { writes: !is_const },
        CL_KERNEL_ARG_ADDRESS_CONSTANT => Parameter::Pointer { writes: false },
        CL_KERNEL_ARG_ADDRESS_LOCAL => Parameter::Local,
        _ if pocl::string(ask_argument(real, index, CL_KERNEL_ARG_TYPE_NAME))? == "sampler_t" => {
            Parameter::Sampler
        }
        _ => Parameter::Value,
    })
}

fn new_kernel(program: Arc<Program>, name: CString, bindings: Option<Bindings>) -> Outcome<usize> {
    // SAFETY: the program is live, and the name ends with a NUL.
    let real = unsafe {
        pocl::create!(clCreateKernel(program.real.raw(), name.as_ptr()), clReleaseKernel)
    }?;
    let count = pocl::number(ask(&real, CL_KERNEL_NUM_ARGS))?;
    let parameters = (0..count as u32)
        .map(|index| parameter(&real, index).unwrap_or(Parameter::Unknown))
        .collect();
    let sizes = ask_work_group(&real, CL_KERNEL_COMPILE_WORK_GROUP_SIZE)?;
    let mut sizes =
        sizes.chunks(size_of::<usize>()).flat_map(|size| pocl::number(Ok(size.to_vec())));
    let required_size = [(); 3].map(|()| sizes.next().unwrap_or(0));
    let largest_group = pocl::number(ask_work_group(&real, CL_KERNEL_WORK_GROUP_SIZE))?;
    let own_local_memory = pocl::number(ask_work_group(&real, CL_KERNEL_LOCAL_MEM_SIZE))?;
    let bindings =
        bindings.unwrap_or(Bindings { arguments: vec![None; count], reachable: Vec::new() });
    Ok(handles::create(|identity| Kernel {
        identity,
        real: Mutex::new(real),
        program,
        name,
        parameters,
        bindings: Mutex::new(bindings),
        required_size,
        largest_group,
        own_local_memory,
    }))
}

fn named(program: Arc<Program>, name: &str) -> Outcome<usize> {
    new_kernel(program, CString::new(name).map_err(|_| CL_INVALID_VALUE)?, None)
}

pub fn create(program: Handle<Program>, name: In<c_char>) -> Outcome<usize> {
    named(program.get()?, &name.text().ok_or(CL_INVALID_VALUE)?)
}

pub fn create_all(
    program: Handle<Program>,
    room: u32,
    list: Out<usize>,
    count: Out<u32>,
) -> Outcome {
    let program = program.get()?;
    // SAFETY: the program is live.
    let names = pocl::string(unsafe {
        pocl::ask!(clGetProgramInfo(program.real.raw(), CL_PROGRAM_KERNEL_NAMES))
    })?;
    let names = Vec::from_iter(names.split(';').filter(|name| !name.is_empty()));
    count.set(names.len() as u32);
    if !list.is_null() {
        require(room as usize >= names.len(), CL_INVALID_VALUE)?;
        list.set_all(
            &names.iter().map(|name| named(program.clone(), name)).collect::<Outcome<Vec<_>>>()?,
        );
    }
    Ok(())
}

pub fn clone(kernel: Handle<Kernel>) -> Outcome<usize> {
    let kernel = kernel.get()?;
    let bindings = lock(&kernel.bindings).clone();
    new_kernel(kernel.program.clone(), kernel.name.clone(), Some(bindings))
}

pub fn set_argument(kernel: Handle<Kernel>, index: u32, size: usize, value: In<u8>) -> Outcome {
    let kernel = kernel.get()?;
    let context = &kernel.program.context;
    let parameter = *kernel.parameters.get(index as usize).ok_or(CL_INVALID_ARG_INDEX)?;
    let is_handle_sized = size == size_of::<usize>();
    let handle =
        value.list(size.min(size_of::<usize>())).try_into().map_or(0, usize::from_ne_bytes);
    let given = if is_handle_sized { handles::kind_of(handle) } else { None };
    let memory = |is_image: Option<bool>| {
        let memory = Handle::<Memory>::new(handle).get()?;
        let fits = is_image.is_none_or(|it| it == memory.image.is_some());
        require(
            fits && context.require_same(&memory.storage.context).is_ok(),
            CL_INVALID_MEM_OBJECT,
        )?;
        Outcome::Ok(Argument::Memory(Handle::new(handle)))
    };
    let argument = match parameter {
        Parameter::Pointer { .. } | Parameter::Image { .. } | Parameter::Sampler
            if !is_handle_sized =>
        {
            return Err(CL_INVALID_ARG_SIZE);
        }
        Parameter::Pointer { .. } if handle == 0 => Argument::Null,
        Parameter::Pointer { .. } => memory(Some(false))?,
        Parameter::Image { .. } => memory(Some(true))?,
        Parameter::Unknown if given == Some(Memory::KIND) => memory(None)?,
        // A typedef can hide that a parameter is a sampler.
        _ if parameter == Parameter::Sampler || given == Some(Sampler::KIND) => {
            context
                .require_same(&Handle::<Sampler>::new(handle).get()?.context)
                .map_err(|_| CL_INVALID_SAMPLER)?;
            Argument::Sampler(Handle::new(handle))
        }
        _ => {
            // SAFETY: the value is the caller's. PoCL checks it against the parameter.
            unsafe {
                pocl::call!(clSetKernelArg(
                    lock(&kernel.real).raw(),
                    index,
                    size,
                    value.pointer().cast()
                ))
            }?;
            if value.is_null() { Argument::Local(size) } else { Argument::Value(value.list(size)) }
        }
    };
    lock(&kernel.bindings).arguments[index as usize] = Some(argument);
    Ok(())
}

pub fn set_svm_argument(kernel: Handle<Kernel>, index: u32, pointer: usize) -> Outcome {
    let kernel = kernel.get()?;
    let parameter = kernel.parameters.get(index as usize).ok_or(CL_INVALID_ARG_INDEX)?;
    require(
        matches!(parameter, Parameter::Pointer { .. } | Parameter::Unknown),
        CL_INVALID_ARG_VALUE,
    )?;
    lock(&kernel.bindings).arguments[index as usize] =
        Some(if pointer == 0 { Argument::Null } else { Argument::Svm(pointer) });
    Ok(())
}

pub fn set_exec_info(kernel: Handle<Kernel>, name: u32, size: usize, value: In<usize>) -> Outcome {
    let kernel = kernel.get()?;
    require(name != CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, CL_INVALID_OPERATION)?;
    require(
        name == CL_KERNEL_EXEC_INFO_SVM_PTRS && size.is_multiple_of(size_of::<usize>()),
        CL_INVALID_VALUE,
    )?;
    lock(&kernel.bindings).reachable = value.list(size / size_of::<usize>());
    Ok(())
}

pub fn info(kernel: Handle<Kernel>, name: u32) -> Answer {
    let kernel = kernel.get()?;
    match name {
        CL_KERNEL_REFERENCE_COUNT => one(kernel.identity.references()),
        CL_KERNEL_CONTEXT => one(kernel.program.context.identity.address()),
        CL_KERNEL_PROGRAM => one(kernel.program.identity.address()),
        _ => ask(&lock(&kernel.real), name),
    }
}

pub fn argument_info(kernel: Handle<Kernel>, index: u32, name: u32) -> Answer {
    ask_argument(&lock(&kernel.get()?.real), index, name)
}

pub fn work_group_info(kernel: Handle<Kernel>, device: Handle<Device>, name: u32) -> Answer {
    let kernel = kernel.get()?;
    if device.address() != 0 || kernel.program.context.devices.len() > 1 {
        kernel.program.context.device(device)?;
    }
    match name {
        CL_KERNEL_LOCAL_MEM_SIZE => one(kernel.local_memory() as u64),
        _ => ask_work_group(&lock(&kernel.real), name),
    }
}
