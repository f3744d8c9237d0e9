//! An OpenCL library over the machine's own, which has NVIDIA's name and its faults with shared memory.

#![allow(non_snake_case)]

use std::ffi::{c_char, c_void};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

type Raw = *mut c_void;

const CL_PLATFORM_NAME: u32 = 0x0902;
const CL_INVALID_KERNEL_ARGS: i32 = -52;
const RTLD_NEXT: isize = -1;

/// Kernels, and their parameters that have been given shared memory.
static GIVEN_SVM: Mutex<Vec<(usize, u32)>> = Mutex::new(Vec::new());

static FREEING: AtomicUsize = AtomicUsize::new(0);

unsafe extern "C" {
    fn dlsym(library: isize, name: *const c_char) -> Raw;
}

/// Exports each function. It gives what the block gives, or on `None` what the real one does.
macro_rules! faulty {
    ($($name:ident($($argument:ident: $type:ty),*) -> $output:ty $fault:block)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "system" fn $name($($argument: $type),*) -> $output {
            // SAFETY: the loader has a function of this name and type.
            $fault.unwrap_or_else(|| unsafe {
                let real = dlsym(RTLD_NEXT, concat!(stringify!($name), "\0").as_ptr().cast());
                std::mem::transmute::<Raw, extern "system" fn($($type),*) -> $output>(real)($($argument),*)
            })
        }
    )*};
}

faulty! {
    clGetPlatformInfo(platform: Raw, name: u32, room: usize, value: *mut u8, size: *mut usize) -> i32 {
        let text = b"NVIDIA CUDA\0";
        // SAFETY: each pointer is null or has room.
        (name == CL_PLATFORM_NAME).then(|| unsafe {
            size.as_mut().map(|size| *size = text.len());
            if !value.is_null() {
                value.copy_from(text.as_ptr(), room.min(text.len()));
            }
            0
        })
    }
    clSVMAlloc(context: Raw, flags: u64, size: usize, alignment: u32) -> Raw {
        (FREEING.load(Relaxed) > 0).then(std::ptr::null_mut)
    }
    clSVMFree(context: Raw, start: Raw) -> () {
        FREEING.fetch_add(1, Relaxed);
        std::thread::sleep(std::time::Duration::from_millis(1));
        FREEING.fetch_sub(1, Relaxed);
        None
    }
    clSetKernelArgSVMPointer(kernel: Raw, index: u32, value: Raw) -> i32 {
        GIVEN_SVM.lock().unwrap().push((kernel.addr(), index));
        None
    }
    clSetKernelArg(kernel: Raw, index: u32, size: usize, value: Raw) -> i32 {
        GIVEN_SVM.lock().unwrap().contains(&(kernel.addr(), index)).then_some(CL_INVALID_KERNEL_ARGS)
    }
    clReleaseKernel(kernel: Raw) -> i32 {
        GIVEN_SVM.lock().unwrap().retain(|it| it.0 != kernel.addr());
        None
    }
}
