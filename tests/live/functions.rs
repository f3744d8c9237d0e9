//! The `raw` module. A driver that lacks a feature must say so.

use crate::device::{device, driver_is};
use crate::skip::skip;
use cl_info::raw::{self, Functions, sys::*};
use cl_info::{Buffer, Context, Memory, Program, Queue, Result, Status, spec};
use std::ffi::c_void;
use std::ptr::{null, null_mut};

type Raw = *mut c_void;

fn setup() -> Result<(Functions, Context, Queue)> {
    let device = device();
    let context = Context::new(&device)?;
    let queue = Queue::builder(&context, &device).build()?;
    Ok((Functions::new(&device), context, queue))
}

#[track_caller]
fn assert_unsupported<T>(outcome: Result<T>, function: &str) {
    let error = outcome.err().expect("an error");
    assert!(error.is_unsupported() && error.to_string().starts_with(function), "{error:?}");
}

#[test]
fn a_raw_buffer_is_filled_and_adopted() -> Result<()> {
    let (cl, context, queue) = setup()?;
    // SAFETY: the objects are live, the write blocks, and the reference released is this test's.
    let buffer = unsafe {
        let create =
            |size| cl.clCreateBuffer(context.as_raw(), CL_MEM_READ_WRITE, size, null_mut());
        assert_eq!(create(0).unwrap_err().status(), Some(Status::INVALID_BUFFER_SIZE));
        let (raw, data) = (create(12)?, [1_u32, 2, 3]);
        let data = data.as_ptr().cast();
        cl.clEnqueueWriteBuffer(queue.as_raw(), raw, CL_TRUE, 0, 12, data, 0, null(), null_mut())?;
        assert_eq!(
            raw::query(spec::mem::SIZE, |a, b, c, d| cl.clGetMemObjectInfo(raw, a, b, c, d))?,
            12
        );
        let buffer = Buffer::<u32>::from_raw(raw)?;
        cl.clReleaseMemObject(raw)?;
        buffer
    };
    assert_eq!(buffer.to_vec(&queue)?, [1, 2, 3]);
    Ok(())
}

#[test]
fn a_pipe_joins_two_kernels() -> Result<()> {
    const SOURCE: &str = "
        kernel void produce(write_only pipe uint out) {
            for (uint i = 0; i < 16; i++) { uint square = i * i; write_pipe(out, &square); }
        }
        kernel void consume(read_only pipe uint in, global uint* seen) {
            for (uint i = 0, value; read_pipe(in, &value) == 0; i++) seen[i] = value;
        }";
    let (cl, context, queue) = setup()?;
    // SAFETY: the context is live.
    let pipe = unsafe { cl.clCreatePipe(context.as_raw(), CL_MEM_READ_WRITE, 4, 16, null()) };
    let packet_size = |pipe| {
        // SAFETY: the pipe is live, or the driver is not called.
        unsafe {
            raw::query(spec::pipe::PACKET_SIZE, |a, b, c, d| cl.clGetPipeInfo(pipe, a, b, c, d))
        }
    };
    if !driver_is(&["intel"]) && !device().pipe_support().unwrap_or(false) {
        assert_unsupported(pipe, "clCreatePipe");
        assert_unsupported(packet_size(null_mut()), "clGetPipeInfo");
        skip("the device has no pipes");
        return Ok(());
    }
    let (pipe, seen) = (pipe?, Buffer::<u32>::zeros(&context, 16)?);
    assert_eq!(packet_size(pipe)?, 4);
    let program = Program::from_source(&context, SOURCE, "-cl-std=CL2.0")?;
    // SAFETY: the reference released is this test's, and no more than 16 values pass the pipe.
    unsafe {
        let adopted = Memory::from_raw(pipe)?;
        cl.clReleaseMemObject(pipe)?;
        program.kernel("produce")?.launch(&queue, 1, (&adopted,))?;
        program.kernel("consume")?.launch(&queue, 1, (&adopted, &seen))?;
    }
    assert_eq!(seen.to_vec(&queue)?, Vec::from_iter((0..16).map(|i| i * i)));
    Ok(())
}

#[test]
fn a_command_buffer_is_recorded_once_and_run_three_times() -> Result<()> {
    const EXTENSION: &str = "cl_khr_command_buffer";
    type Sizes = *const usize;
    type Create = unsafe extern "system" fn(u32, *const Raw, *const u64, *mut i32) -> Raw;
    #[rustfmt::skip]
    type Record = unsafe extern "system" fn(Raw, Raw, *const u64, Raw, u32, Sizes, Sizes, Sizes, u32, *const u32, *mut u32, *mut Raw) -> i32;
    type Enqueue = unsafe extern "system" fn(u32, *mut Raw, Raw, u32, *const Raw, *mut Raw) -> i32;
    type Simple = unsafe extern "system" fn(Raw) -> i32;

    let (cl, context, queue) = setup()?;
    // SAFETY: each function has had this type in every revision.
    let create = unsafe { cl.find::<Create>(EXTENSION, "clCreateCommandBufferKHR") };
    if !driver_is(&["pocl", "pocl7", "intel"]) && !device().supports(EXTENSION) {
        assert_unsupported(create, "clCreateCommandBufferKHR needs cl_khr_command_buffer");
        skip("the device has no command buffers");
        return Ok(());
    }
    let source = "kernel void twice(global uint* x) { x[get_global_id(0)] *= 2; }";
    let kernel = Program::from_source(&context, source, "")?.kernel("twice")?;
    let x = Buffer::from_slice(&context, &[1_u32, 2, 3])?;
    // SAFETY: the types are as above, the objects are live, and each run is waited for.
    unsafe {
        assert_unsupported(cl.find::<Simple>(EXTENSION, "clNoSuchFunction"), "the driver's");
        let simple = |name, buffer| raw::check(name, cl.find::<Simple>(EXTENSION, name)?(buffer));
        let record: Record = cl.find(EXTENSION, "clCommandNDRangeKernelKHR")?;
        let enqueue: Enqueue = cl.find(EXTENSION, "clEnqueueCommandBufferKHR")?;

        let mut status = CL_SUCCESS;
        let commands = create?(1, &queue.as_raw(), null(), &mut status);
        raw::check("clCreateCommandBufferKHR", status)?;
        let (kernel, argument) = (kernel.as_raw(), x.as_raw());
        cl.clSetKernelArg(kernel, 0, size_of::<cl_mem>(), (&raw const argument).cast())?;
        #[rustfmt::skip]
        let status = record(commands, null_mut(), null(), kernel, 1, null(), &3, null(), 0, null(), null_mut(), null_mut());
        raw::check("clCommandNDRangeKernelKHR", status)?;
        simple("clFinalizeCommandBufferKHR", commands)?;
        for _ in 0..3 {
            let status = enqueue(0, null_mut(), commands, 0, null(), null_mut());
            raw::check("clEnqueueCommandBufferKHR", status)?;
            queue.finish()?;
        }
        simple("clReleaseCommandBufferKHR", commands)?;
    }
    assert_eq!(x.to_vec(&queue)?, [8, 16, 24]);
    Ok(())
}

#[test]
fn a_function_is_there_just_when_its_extension_is() {
    let (device, cl) = (device(), Functions::new(&device()));
    let functions = [
        ("cl_khr_gl_sharing", "clCreateFromGLTexture"),
        ("cl_khr_egl_image", "clCreateFromEGLImageKHR"),
        ("cl_khr_d3d11_sharing", "clCreateFromD3D11Texture2DKHR"),
        ("cl_khr_semaphore", "clEnqueueSignalSemaphoresKHR"),
        ("cl_intel_unified_shared_memory", "clSharedMemAllocINTEL"),
        ("cl_khr_il_program", "clCreateProgramWithILKHR"),
        ("cl_pocl_content_size", "clSetContentSizeBufferPoCL"),
    ];
    for (extension, function) in functions {
        assert_eq!(cl.has(function), device.supports(extension), "{function}");
    }
    assert!(cl.has("clFinish") && !cl.has("clFinis") && !cl.has("clCreateCommandBufferKHR"));
}

/// Called through the loader, it would jump to address 0.
#[test]
fn a_gap_in_the_drivers_table_is_unsupported() {
    let cl = Functions::new(&device());
    assert_eq!(cl.has("clEnqueueWaitForEvents"), !driver_is(&["rusticl"]));
}

#[test]
#[cfg(target_os = "linux")]
fn the_loaders_own_function_is_found() -> Result<()> {
    let cl = Functions::new(&device());
    // SAFETY: this is the function for the key's family.
    let version = unsafe {
        raw::query(spec::icd_loader::OCL_VERSION, |a, b, c, d| {
            cl.clGetICDLoaderInfoOCLICD(a, b, c, d)
        })
    }?;
    assert!(version.number() >= Some(cl_info::Version::new(1, 2, 0)), "{version:?}");
    Ok(())
}
