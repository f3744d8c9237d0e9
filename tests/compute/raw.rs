//! Handles that pass to and from other code.

use crate::images::FLOATS;
use crate::*;
use cl_info::memory::ImageDesc;
use cl_info::spec::{self, AddressingMode, FilterMode};
use cl_info::{Event, Image, Memory, Sampler, query_raw};
use opencl3::memory::{CL_MEM_READ_WRITE, ClMem};
use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::ptr::null_mut;

#[test]
fn a_buffer_is_shared_with_opencl3_both_ways() -> Outcome {
    let rig = Rig::new();
    let context =
        opencl3::context::Context::from_device(&opencl3::device::Device::new(rig.device.as_raw()))
            .unwrap();
    let their_queue = opencl3::command_queue::CommandQueue::create_default(&context, 0).unwrap();
    // SAFETY: the handles are live, the transfers block, and nothing is mapped.
    unsafe {
        let mut theirs =
            opencl3::memory::Buffer::<u32>::create(&context, CL_MEM_READ_WRITE, 3, null_mut())
                .unwrap();
        their_queue.enqueue_write_buffer(&mut theirs, 1, 0, &[1, 2, 3], &[]).unwrap();
        let (ours, queue) =
            (Buffer::<u32>::from_raw(theirs.get())?, Queue::from_raw(their_queue.get())?);
        drop(theirs);
        assert_eq!(ours.to_vec(&queue)?, [1, 2, 3]);

        let ours = Buffer::from_slice(&queue.context()?, &[4_u32, 5])?;
        let (lent, mut seen) =
            (ManuallyDrop::new(opencl3::memory::Buffer::<u32>::new(ours.as_raw())), [0; 2]);
        their_queue.enqueue_read_buffer(&lent, 1, 0, &mut seen, &[]).unwrap();
        assert_eq!(seen, [4, 5]);
    }
    Ok(())
}

#[test]
fn adopting_twice_takes_two_references_and_gives_them_back() -> Outcome {
    macro_rules! check {
        ($type:ty, $object:expr) => {
            let object = $object;
            let before = object.reference_count()?;
            // SAFETY: the object is live, on this thread, and not mapped.
            let twins = unsafe {
                [<$type>::from_raw(object.as_raw())?, <$type>::from_raw(object.as_raw())?]
            };
            assert_eq!(
                (twins[0].as_raw(), twins[1].reference_count()?),
                (object.as_raw(), before + 2)
            );
            drop(twins);
            assert_eq!(object.reference_count()?, before);
            // SAFETY: null is allowed.
            refused(unsafe { <$type>::from_raw(null_mut()) }, "null");
        };
    }
    let rig = Rig::new();
    let program = Program::from_source(&rig.context, SAXPY, "")?;
    check!(Buffer<u32>, rig.counting(1));
    check!(Memory, rig.counting(1));
    check!(Image, Image::zeros(&rig.context, ImageDesc::new_2d(FLOATS, 1, 1))?);
    check!(Sampler, Sampler::new(&rig.context, AddressingMode::NONE, FilterMode::NEAREST)?);
    check!(Program, &program);
    check!(Kernel, program.kernel("saxpy")?);
    check!(Event, cl_info::event::UserEvent::new(&rig.context)?);
    Ok(())
}

#[test]
fn a_memory_object_is_adopted_only_as_what_it_is() -> Outcome {
    let rig = Rig::new();
    let (buffer, image) =
        (rig.counting(3), Image::zeros(&rig.context, ImageDesc::new_2d(FLOATS, 1, 1))?);
    // SAFETY: both are live memory objects.
    unsafe {
        refused(Buffer::<u8>::from_raw(image.as_raw()), "expected a buffer");
        refused(Image::from_raw(buffer.as_raw()), "expected an image");
        refused(Buffer::<u64>::from_raw(buffer.as_raw()), "do not divide");
    }
    Ok(())
}

#[test]
fn an_argument_that_other_code_changed_is_set_again() -> Outcome {
    let rig = Rig::new();
    let (ours, x) = (rig.kernel(SAXPY, "saxpy"), Buffer::from_slice(&rig.context, &[1_f32])?);
    let y = Buffer::<f32>::zeros(&rig.context, 1)?;
    rig.run(&ours, 1, (1_u32, 1_f32, &x, &y))?;
    // SAFETY: the kernel is live, and only this thread uses it.
    let theirs = unsafe { Kernel::from_raw(ours.as_raw()) }?;
    for _ in 0..2 {
        rig.run(&theirs, 1, (1_u32, 10_f32, &x, &y))?;
        rig.run(&ours, 1, (1_u32, 1_f32, &x, &y))?;
    }
    assert_eq!(y.to_vec(&rig.queue)?, [23.0]);
    refused(rig.run(&theirs, 1, (1_u32, 1_i32, &x, &y)), "expected `float a`");
    Ok(())
}

/// A function of the OpenCL library, found as a user would find one.
fn function<F: Copy>(name: &str) -> F {
    let files =
        ["libOpenCL.so.1", "OpenCL.dll", "/System/Library/Frameworks/OpenCL.framework/OpenCL"];
    // SAFETY: the library is already open and stays so, and each caller names the function's type.
    unsafe {
        let library =
            files.into_iter().find_map(|file| libloading::Library::new(file).ok()).unwrap();
        *ManuallyDrop::new(library).get::<F>(name).unwrap()
    }
}

type Raw = *mut c_void;

#[test]
fn a_typed_key_reads_any_raw_handle() -> Outcome {
    let rig = Rig::new();
    let (buffer, kernel) = (rig.counting(3), rig.kernel(SAXPY, "saxpy"));
    let mem: unsafe extern "system" fn(Raw, u32, usize, Raw, *mut usize) -> i32 =
        function("clGetMemObjectInfo");
    let arg: unsafe extern "system" fn(Raw, u32, u32, usize, Raw, *mut usize) -> i32 =
        function("clGetKernelArgInfo");
    // SAFETY: each key goes to its own family's function, with a live handle.
    unsafe {
        assert_eq!(query_raw(spec::mem::SIZE, |a, b, c, d| mem(buffer.as_raw(), a, b, c, d))?, 12);
        let name = |index| {
            query_raw(spec::kernel_arg::NAME, |a, b, c, d| arg(kernel.as_raw(), index, a, b, c, d))
        };
        assert_eq!(name(3)?, "y");
        assert!(name(4).unwrap_err().status().is_some());
    }
    Ok(())
}

#[cfg(target_os = "linux")]
#[test]
fn a_typed_key_reads_a_family_without_objects() -> Outcome {
    type GetInfo = unsafe extern "system" fn(u32, usize, Raw, *mut usize) -> i32;
    let _rig = Rig::new();
    let find: unsafe extern "system" fn(*const std::ffi::c_char) -> Option<GetInfo> =
        function("clGetExtensionFunctionAddress");
    // SAFETY: this is the function for the key's family.
    let version = unsafe {
        let get_info =
            find(c"clGetICDLoaderInfoOCLICD".as_ptr()).expect("a loader with cl_loader_info");
        query_raw(spec::icd_loader::OCL_VERSION, |a, b, c, d| get_info(a, b, c, d))?
    };
    assert!(version.number() >= Some(spec::Version::new(1, 2, 0)), "{version:?}");
    Ok(())
}
