//! PoCL, which compiles programs and runs kernels.

use crate::boundary::{Answer, Outcome, Raw, lock};
use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::*;
use std::cell::Cell;
use std::ffi::{CString, c_char};
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Condvar, LazyLock, Mutex};

pub struct Pocl {
    pub functions: &'static cl_icd_dispatch,
    pub device: Raw,
    pub context: Raw,
    /// Only the worker uses it.
    pub queue: Raw,
}

// SAFETY: OpenCL's handles may be used on any thread.
unsafe impl Send for Pocl {}
// SAFETY: as above.
unsafe impl Sync for Pocl {}

pub fn get() -> &'static Pocl {
    static POCL: LazyLock<Pocl> = LazyLock::new(open);
    let _inside = Inside::enter();
    &POCL
}

fn open() -> Pocl {
    type Find = unsafe extern "C" fn(*const c_char) -> Option<List>;
    type List = unsafe extern "C" fn(u32, *mut Raw, *mut u32) -> i32;
    let name = std::env::var("STRICT_DRIVER_POCL").unwrap_or("libpocl.so.2".to_owned());
    let path = CString::new(name.as_str()).expect("a variable has no NUL");
    let mut platform: Raw = null_mut();
    let mut device = null_mut();
    // SAFETY: these are the steps by which a loader opens a driver, and then valid calls.
    let pocl = unsafe {
        let library = libc::dlopen(path.as_ptr(), libc::RTLD_NOW);
        assert!(!library.is_null(), "the strict driver needs PoCL, and cannot open {name}");
        let find = libc::dlsym(library, c"clGetExtensionFunctionAddress".as_ptr());
        let find = std::mem::transmute::<Raw, Option<Find>>(find).expect("PoCL is a driver");
        find(c"clIcdGetPlatformIDsKHR".as_ptr()).unwrap()(1, &mut platform, null_mut());
        let functions = &**platform.cast::<*const cl_icd_dispatch>();
        watch_exit();
        functions.clGetDeviceIDs.unwrap()(platform, CL_DEVICE_TYPE_CPU, 1, &mut device, null_mut());
        let context =
            functions.clCreateContext.unwrap()(null(), 1, &device, None, null_mut(), null_mut());
        let queue = functions.clCreateCommandQueue.unwrap()(context, device, 0, null_mut());
        Pocl { functions, device, context, queue }
    };
    assert!(!pocl.queue.is_null(), "the strict driver finds no CPU device in {name}");
    watch_exit();
    pocl
}

struct Callers {
    inside: usize,
    is_exiting: bool,
}

static CALLERS: Mutex<Callers> = Mutex::new(Callers { inside: 0, is_exiting: false });
static LEFT: Condvar = Condvar::new();

thread_local! {
    /// How many [`Inside`] values this thread has. The exiting thread keeps one for good.
    static DEPTH: Cell<usize> = const { Cell::new(0) };
}

/// Holds up the process's exit, which would crash a thread that is in PoCL.
pub struct Inside(());

impl Inside {
    /// Once the exit has begun, this never returns.
    pub fn enter() -> Self {
        if DEPTH.replace(DEPTH.get() + 1) == 0 {
            LEFT.wait_while(lock(&CALLERS), |it| it.is_exiting).unwrap().inside += 1;
        }
        Self(())
    }
}

impl Drop for Inside {
    fn drop(&mut self) {
        if DEPTH.replace(DEPTH.get() - 1) == 1 {
            lock(&CALLERS).inside -= 1;
            LEFT.notify_all();
        }
    }
}

/// Exit handlers run newest first, and LLVM adds its own as it compiles. So ours is added again
/// after each of the first compilations.
pub fn watch_exit() {
    extern "C" fn at_exit() {
        if DEPTH.replace(DEPTH.get() + 1) == 0 {
            crate::wait::check_unmaps_at_exit();
            let mut callers = lock(&CALLERS);
            callers.is_exiting = true;
            drop(LEFT.wait_while(callers, |it| it.inside > 0));
        }
    }
    static ADDED: AtomicUsize = AtomicUsize::new(0);
    if ADDED.fetch_add(1, Relaxed) < 1000 {
        // SAFETY: loaders never unload a driver that has a platform.
        unsafe { libc::atexit(at_exit) };
    }
}

/// Calls PoCL's function, and gives what it returns. Needs an `unsafe` block.
macro_rules! raw_call {
    ($name:ident($($argument:expr),*)) => {{
        let _inside = $crate::pocl::Inside::enter();
        $crate::pocl::get().functions.$name.expect("PoCL has OpenCL 3.0")($($argument),*)
    }};
}

/// Calls a function that returns a status, as an `Outcome`.
macro_rules! call {
    ($name:ident($($argument:expr),* $(,)?)) => {{
        let status = $crate::pocl::raw_call!($name($($argument),*));
        $crate::boundary::require(status == 0, status)
    }};
}

/// Calls a function that makes an object, without its last argument. `$release` releases that.
macro_rules! create {
    ($name:ident($($argument:expr),* $(,)?), $release:ident) => {{
        let mut status = 0;
        let made = $crate::pocl::raw_call!($name($($argument,)* &mut status));
        let release = $crate::pocl::get().functions.$release.expect("PoCL has OpenCL 3.0");
        $crate::boundary::require(status == 0, status).map(|()| $crate::pocl::Real::new(made, release))
    }};
}

/// Calls a `clGet*Info` function without its last three arguments, as an `Answer`.
macro_rules! ask {
    ($name:ident($($argument:expr),*)) => {
        $crate::pocl::answer(|room, value, size| $crate::pocl::call!($name($($argument,)* room, value, size)))
    };
}

pub(crate) use {ask, call, create, raw_call};

pub fn answer(query: impl Fn(usize, Raw, *mut usize) -> Outcome) -> Answer {
    let mut size = 0;
    query(0, null_mut(), &mut size)?;
    let mut bytes = vec![0_u8; size];
    if size > 0 {
        query(size, bytes.as_mut_ptr().cast(), null_mut())?;
    }
    Ok(bytes)
}

/// An answer that is one unsigned number of any width.
pub fn number(answer: Answer) -> Outcome<usize> {
    answer.map(|bytes| match bytes[..] {
        [a, b, c, d] => u32::from_ne_bytes([a, b, c, d]) as usize,
        _ => u64::from_ne_bytes(bytes.try_into().expect("a number has 4 or 8 bytes")) as usize,
    })
}

pub fn string(answer: Answer) -> Outcome<String> {
    answer.map(|bytes| String::from_utf8_lossy(&bytes).trim_end_matches('\0').to_owned())
}

pub fn device_info(name: u32) -> Answer {
    // SAFETY: the device is live.
    unsafe { ask!(clGetDeviceInfo(get().device, name)) }
}

pub fn device_limit(name: u32) -> usize {
    number(device_info(name)).expect("PoCL answers the core queries")
}

/// A reference to one of PoCL's objects.
pub struct Real {
    handle: usize,
    release: unsafe extern "C" fn(Raw) -> i32,
}

impl Real {
    /// # Safety
    /// `release` gives back a reference to `handle`, which this takes over.
    pub unsafe fn new(handle: Raw, release: unsafe extern "C" fn(Raw) -> i32) -> Self {
        Self { handle: handle as usize, release }
    }

    pub fn raw(&self) -> Raw {
        self.handle as Raw
    }
}

impl Drop for Real {
    fn drop(&mut self) {
        let _inside = Inside::enter();
        // SAFETY: the reference is ours.
        unsafe { (self.release)(self.raw()) };
    }
}
