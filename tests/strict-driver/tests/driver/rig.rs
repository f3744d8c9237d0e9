//! Thin wrappers of OpenCL's calls. They add no flush and no wait.

use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::*;
use std::ffi::{CStr, CString, c_char, c_void};
use std::ptr::{null, null_mut};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

pub type Raw = *mut c_void;
/// The size of every buffer and allocation.
pub const LEN: usize = 512;
pub const GARBAGE: u8 = 0xDB;

pub fn platform() -> Raw {
    static PLATFORM: LazyLock<usize> = LazyLock::new(|| {
        type List = extern "C" fn(u32, *mut usize, *mut u32) -> i32;
        let mut platform = 0;
        // SAFETY: that is the function's type in C.
        let list = unsafe {
            std::mem::transmute::<*const (), List>(strict_driver::clIcdGetPlatformIDsKHR as _)
        };
        assert_eq!(list(1, &mut platform, null_mut()), 0);
        platform
    });
    *PLATFORM as Raw
}

pub fn table() -> &'static cl_icd_dispatch {
    // SAFETY: a handle starts with the address of its driver's table.
    unsafe { &**platform().cast::<*const cl_icd_dispatch>() }
}

/// Calls the driver, and gives what it returns.
macro_rules! cl {
    ($name:ident($($argument:expr),*)) => {{
        let function = $crate::rig::table().$name.unwrap();
        // SAFETY: the tests give live memory, and the driver checks handles.
        unsafe { function($($argument),*) }
    }};
}

/// Calls a function that must succeed, and whose last parameter takes the status.
macro_rules! make {
    ($name:ident($($argument:expr),*)) => {{
        let mut status = 1;
        let made = cl!($name($($argument,)* &mut status));
        assert_eq!(status, 0, stringify!($name));
        made
    }};
}

/// Enqueues a command after the events in `$after`, and gives its event.
macro_rules! enqueue {
    ($name:ident($($argument:expr),*), $after:expr) => {{
        let after: &[Raw] = $after;
        let list = if after.is_empty() { std::ptr::null() } else { after.as_ptr() };
        let mut event = std::ptr::null_mut();
        assert_eq!(cl!($name($($argument,)* after.len() as u32, list, &mut event)), 0, stringify!($name));
        event
    }};
}

pub(crate) use {cl, enqueue, make};

/// A context with two in-order queues, and a buffer of ones.
pub struct Rig {
    pub device: Raw,
    pub context: Raw,
    pub queue: Raw,
    pub other: Raw,
    pub buffer: Raw,
}

impl Rig {
    pub fn new() -> Self {
        let mut device = null_mut();
        assert_eq!(
            cl!(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_ALL, 1, &mut device, null_mut())),
            0
        );
        let context = make!(clCreateContext(null(), 1, &device, None, null_mut()));
        let [queue, other] = [(); 2].map(|()| make!(clCreateCommandQueue(context, device, 0)));
        let buffer = make!(clCreateBuffer(
            context,
            CL_MEM_COPY_HOST_PTR,
            LEN,
            [1_u8; LEN].as_mut_ptr().cast()
        ));
        Self { device, context, queue, other, buffer }
    }

    pub fn out_of_order_queue(&self) -> Raw {
        make!(clCreateCommandQueue(
            self.context,
            self.device,
            CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE
        ))
    }

    pub fn gate(&self) -> Raw {
        make!(clCreateUserEvent(self.context))
    }

    /// The first or the second half of the buffer.
    pub fn half(&self, which: usize) -> Raw {
        let region = [which * LEN / 2, LEN / 2];
        make!(clCreateSubBuffer(
            self.buffer,
            0,
            CL_BUFFER_CREATE_TYPE_REGION,
            region.as_ptr().cast()
        ))
    }

    /// Of four by two pixels of four bytes, or a line of four over `buffer` if that is not null.
    pub fn image(&self, buffer: Raw) -> Raw {
        let format = cl_image_format {
            image_channel_order: CL_RGBA,
            image_channel_data_type: CL_UNSIGNED_INT8,
        };
        let image_type =
            if buffer.is_null() { CL_MEM_OBJECT_IMAGE2D } else { CL_MEM_OBJECT_IMAGE1D_BUFFER };
        // SAFETY: it has only numbers and a pointer.
        let zeros = unsafe { std::mem::zeroed() };
        let description =
            cl_image_desc { image_type, image_width: 4, image_height: 2, buffer, ..zeros };
        make!(clCreateImage(self.context, 0, &format, &description, null_mut()))
    }

    pub fn svm(&self, flags: u64) -> Raw {
        cl!(clSVMAlloc(self.context, flags, LEN, 0))
    }

    /// `set` writes 7 to its argument's first byte, and `look` only reads.
    pub fn kernel(&self, name: &CStr) -> Raw {
        let source = c"kernel void set(global uchar* to) { *to = 7; } kernel void look(global const uchar* from) {}";
        let program =
            make!(clCreateProgramWithSource(self.context, 1, &mut source.as_ptr(), null()));
        assert_eq!(
            cl!(clBuildProgram(
                program,
                0,
                null(),
                c"-cl-kernel-arg-info".as_ptr(),
                None,
                null_mut()
            )),
            0
        );
        make!(clCreateKernel(program, name.as_ptr()))
    }

    pub fn try_control(&self, words: &str) -> Result<u64, i32> {
        type Control = extern "C" fn(Raw, *const c_char, *mut u64) -> i32;
        let address =
            cl!(clGetExtensionFunctionAddressForPlatform(platform(), c"clControlSTRICT".as_ptr()));
        // SAFETY: that is the function's type in C.
        let control = unsafe { std::mem::transmute::<Raw, Control>(address) };
        let mut answer = 0;
        match control(self.context, CString::new(words).unwrap().as_ptr(), &mut answer) {
            0 => Ok(answer),
            status => Err(status),
        }
    }

    pub fn control(&self, words: &str) -> u64 {
        self.try_control(words).unwrap()
    }
}

/// Sets the first byte.
pub fn fill(queue: Raw, buffer: Raw, value: u8, after: &[Raw]) -> Raw {
    enqueue!(clEnqueueFillBuffer(queue, buffer, (&raw const value).cast(), 1, 0, 1), after)
}

pub fn fill_svm(queue: Raw, svm: Raw, value: u8) -> Raw {
    enqueue!(clEnqueueSVMMemFill(queue, svm, (&raw const value).cast(), 1, LEN), &[])
}

/// Reads the first byte, and blocks.
pub fn read(queue: Raw, buffer: Raw) -> u8 {
    let mut byte = 0_u8;
    enqueue!(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 1, (&raw mut byte).cast()), &[]);
    byte
}

/// Starts to read the first byte, and gives the event and the place.
pub fn start_read(queue: Raw, buffer: Raw) -> (Raw, Raw) {
    let place = Box::into_raw(Box::new(0_u8)).cast();
    (enqueue!(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, 1, place), &[]), place)
}

/// Maps 16 bytes, and blocks.
pub fn map(queue: Raw, buffer: Raw, flags: u64, offset: usize) -> Raw {
    make!(clEnqueueMapBuffer(queue, buffer, CL_TRUE, flags, offset, 16, 0, null(), null_mut()))
}

pub fn unmap(queue: Raw, memory: Raw, pointer: Raw) -> Raw {
    enqueue!(clEnqueueUnmapMemObject(queue, memory, pointer), &[])
}

pub fn marker(queue: Raw, after: &[Raw]) -> Raw {
    enqueue!(clEnqueueMarkerWithWaitList(queue), after)
}

pub fn set_buffer(kernel: Raw, buffer: Raw) {
    assert_eq!(cl!(clSetKernelArg(kernel, 0, size_of::<Raw>(), (&raw const buffer).cast())), 0);
}

pub fn launch(queue: Raw, kernel: Raw) -> Raw {
    enqueue!(clEnqueueNDRangeKernel(queue, kernel, 1, null(), &1, null()), &[])
}

pub fn wait(event: Raw) -> i32 {
    cl!(clWaitForEvents(1, &event))
}

pub fn finish(queue: Raw) -> i32 {
    cl!(clFinish(queue))
}

pub fn status(event: Raw) -> i32 {
    let mut status = 9;
    let place = (&raw mut status).cast();
    assert_eq!(
        cl!(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, 4, place, null_mut())),
        0
    );
    status
}

/// Flushes, and asks for the event's status until it is complete.
pub fn poll(queue: Raw, event: Raw) {
    assert_eq!(cl!(clFlush(queue)), 0);
    let deadline = Instant::now() + Duration::from_secs(60);
    while status(event) != CL_COMPLETE {
        assert!(Instant::now() < deadline, "the command never completes");
        std::thread::yield_now();
    }
}

pub fn peek(pointer: Raw) -> u8 {
    // SAFETY: the tests give live memory.
    unsafe { pointer.cast::<u8>().read_volatile() }
}

pub fn poke(pointer: Raw, value: u8) {
    // SAFETY: the tests give live memory.
    unsafe { pointer.cast::<u8>().write_volatile(value) }
}

/// Has `job` run with the event's last status, in its callback.
pub fn on_end(event: Raw, job: impl FnOnce(i32) + 'static) {
    unsafe extern "C" fn call(_: Raw, status: i32, job: Raw) {
        // SAFETY: it is the box from below, and a callback is called once.
        let job = unsafe { Box::from_raw(job.cast::<Box<dyn FnOnce(i32)>>()) };
        job(status);
    }
    let job: Box<Box<dyn FnOnce(i32)>> = Box::new(Box::new(job));
    assert_eq!(
        cl!(clSetEventCallback(event, CL_COMPLETE, Some(call), Box::into_raw(job).cast())),
        0
    );
}
