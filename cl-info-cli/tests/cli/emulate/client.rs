//! OpenCL as C calls it. The library would refuse much of this before the layer saw it.

pub use opencl_sys::*;
pub use std::ptr::{null, null_mut};

use std::ffi::{CString, c_void};
use std::sync::LazyLock;

pub type Raw = *mut c_void;
pub const NONE: Raw = null_mut();

pub fn address(name: &str) -> Raw {
    // SAFETY: the library under test opens the same one.
    static LOADER: LazyLock<libloading::Library> =
        LazyLock::new(|| unsafe { libloading::Library::new("libOpenCL.so.1") }.unwrap());
    // SAFETY: only the address is taken.
    *unsafe { LOADER.get::<Raw>(name) }.unwrap()
}

/// Calls the function at an address. Each argument must have the size of its parameter.
macro_rules! call_at {
    ($address:expr, ($($argument:expr),*) -> $out:ty) => {{
        let function: Raw = $address;
        #[allow(clippy::macro_metavars_in_unsafe)]
        // SAFETY: each test passes what OpenCL requires.
        unsafe {
            std::mem::transmute::<Raw, extern "C" fn($($crate::emulate::client::call_at!(@any $argument)),*) -> $out>(function)($($argument),*)
        }
    }};
    (@any $argument:expr) => { _ };
}

/// Calls a function that returns a status.
macro_rules! call {
    ($name:ident($($argument:expr),*)) => {
        call_at!(address(stringify!($name)), ($($argument),*) -> i32)
    };
}

/// Calls a function that makes an object, and supplies its last argument.
macro_rules! make {
    ($name:ident($($argument:expr),*)) => { make!(address(stringify!($name)), $($argument),*) };
    ($address:expr, $($argument:expr),*) => {{
        let mut status = 0_i32;
        let made = call_at!($address, ($($argument,)* &raw mut status) -> Raw);
        if status == 0 { Ok(made) } else { Err(status) }
    }};
}

/// Calls a `clGet*Info` function, and supplies its last three arguments.
macro_rules! ask {
    ($name:ident($($argument:expr),*)) => {{
        let mut size = 0_usize;
        assert_eq!(call!($name($($argument,)* 0_usize, NONE, &raw mut size)), 0);
        let mut bytes = vec![0_u8; size];
        assert_eq!(call!($name($($argument,)* size, bytes.as_mut_ptr(), NONE)), 0);
        bytes
    }};
}

pub(crate) use {ask, call, call_at, make};

pub fn text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap().trim_end_matches('\0').to_owned()
}

pub struct Client {
    pub info: cl_info::Device,
    pub device: Raw,
    pub context: Raw,
    pub queue: Raw,
}

impl Client {
    pub fn new() -> Self {
        let info = cl_info::platforms().unwrap()[0].devices().unwrap().remove(0);
        let device = info.as_raw();
        let context = make!(clCreateContextFromType(NONE, CL_DEVICE_TYPE_GPU, NONE, NONE)).unwrap();
        let queue = make!(clCreateCommandQueue(context, device, 0_u64)).unwrap();
        Self { info, device, context, queue }
    }

    pub fn function(&self, name: &str) -> Raw {
        let (platform, name) =
            (self.info.platform().unwrap().as_raw(), CString::new(name).unwrap());
        call_at!(address("clGetExtensionFunctionAddressForPlatform"), (platform, name.as_ptr()) -> Raw)
    }

    pub fn buffer(&self, size: usize) -> Result<Raw, i32> {
        make!(clCreateBuffer(self.context, CL_MEM_READ_WRITE, size, NONE))
    }

    pub fn read(&self, buffer: Raw, count: usize) -> Vec<u32> {
        let mut values = vec![0; count];
        let (queue, out) = (self.queue, values.as_mut_ptr());
        assert_eq!(
            call!(clEnqueueReadBuffer(queue, buffer, 1, 0_usize, 4 * count, out, 0, NONE, NONE)),
            0
        );
        values
    }

    pub fn unbuilt(&self, source: &str) -> Raw {
        let (start, length) = (source.as_ptr(), source.len());
        make!(clCreateProgramWithSource(self.context, 1, &raw const start, &raw const length))
            .unwrap()
    }

    pub fn build(&self, program: Raw, options: &str) -> Result<Raw, (i32, String)> {
        let options = CString::new(options).unwrap();
        match call!(clBuildProgram(program, 0, NONE, options.as_ptr(), NONE, NONE)) {
            0 => Ok(program),
            status => Err((
                status,
                text(ask!(clGetProgramBuildInfo(program, self.device, CL_PROGRAM_BUILD_LOG))),
            )),
        }
    }

    pub fn program(&self, source: &str, options: &str) -> Result<Raw, (i32, String)> {
        self.build(self.unbuilt(source), options)
    }

    pub fn binary(&self, program: Raw) -> Vec<u8> {
        let size = ask!(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES));
        let mut binary = vec![0_u8; usize::from_ne_bytes(size.try_into().unwrap())];
        let place = binary.as_mut_ptr();
        let room = size_of::<Raw>();
        assert_eq!(
            call!(clGetProgramInfo(program, CL_PROGRAM_BINARIES, room, &raw const place, NONE)),
            0
        );
        binary
    }

    pub fn load(&self, binary: &[u8]) -> Result<Raw, i32> {
        let (start, length, devices) = (binary.as_ptr(), binary.len(), &raw const self.device);
        make!(clCreateProgramWithBinary(
            self.context,
            1,
            devices,
            &raw const length,
            &raw const start,
            NONE
        ))
    }

    /// An empty `local` leaves the size open.
    pub fn launch(&self, kernel: Raw, global: &[usize], local: &[usize]) -> i32 {
        let (count, local) =
            (global.len() as u32, if local.is_empty() { null() } else { local.as_ptr() });
        let queue = self.queue;
        let status = call!(clEnqueueNDRangeKernel(
            queue,
            kernel,
            count,
            NONE,
            global.as_ptr(),
            local,
            0,
            NONE,
            NONE
        ));
        assert_eq!(call!(clFinish(queue)), 0);
        status
    }
}

pub fn kernel(program: Raw, name: &str, objects: &[Raw]) -> Raw {
    let name = CString::new(name).unwrap();
    let kernel = make!(clCreateKernel(program, name.as_ptr())).unwrap();
    objects.iter().zip(0..).for_each(|(object, index)| set(kernel, index, object));
    kernel
}

pub fn set<T>(kernel: Raw, index: u32, value: &T) {
    assert_eq!(call!(clSetKernelArg(kernel, index, size_of::<T>(), std::ptr::from_ref(value))), 0);
}

pub fn release(object: Raw) {
    assert_eq!(call!(clReleaseMemObject(object)), 0);
}
