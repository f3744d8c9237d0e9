//! The driver behind `mock-library`. Each test makes devices of its own, and tells them how to answer.

use cl_info::Device;
use cl_info::spec::{Key, device, platform, queue};
use std::collections::HashMap;
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::ffi::{CStr, c_char, c_void};
use std::sync::atomic::{AtomicIsize, AtomicUsize, Ordering::SeqCst};
use std::sync::{LazyLock, Mutex, Once};

pub type Raw = *mut c_void;

/// Gets the caller's buffer, if any, and the place for the size. Returns the status.
type Answer = Box<dyn FnMut(Option<&mut [u8]>, &mut usize) -> i32 + Send>;
type Verdict = Box<dyn Fn(&[u64]) -> i32 + Send>;

/// A platform, device, context or queue.
#[derive(Default)]
pub struct Object {
    answers: Mutex<HashMap<u32, Answer>>,
    pub calls: AtomicUsize,
    /// The function and the list of each queue and partition asked of this device.
    /// A context has its own list.
    pub requests: Mutex<Vec<(&'static str, Vec<u64>)>>,
    pub live_queues: AtomicIsize,
    /// Decides a queue's fate: a status, or `DROP_FLAGS`.
    pub verdict: Mutex<Option<Verdict>>,
    /// The handles that cutting this device gives.
    pub parts: Mutex<Vec<usize>>,
    /// How often this device was released.
    pub releases: AtomicUsize,
    /// A platform's devices, or a queue's one device.
    devices: Vec<&'static Object>,
    listing: Option<(i32, u32)>,
}

/// As a verdict: succeed, but give a queue with no flags.
pub const DROP_FLAGS: i32 = 1;

pub const GOOD: usize = 0;
pub const EMPTY: usize = 1;
pub const BROKEN: usize = 2;
pub const ABSURD: usize = 3;
pub const OLD: usize = 4;

static PLATFORMS: LazyLock<[&'static Object; 5]> = LazyLock::new(|| {
    let root = Object::default().leak().text(device::NAME, "Root");
    let platform = |name, version, object: Object| {
        object
            .leak()
            .text(platform::NAME, name)
            .text(platform::VERSION, version)
            .text(platform::EXTENSIONS, "")
    };
    [
        platform("Good", "OpenCL 3.0 ", Object { devices: vec![root], ..Object::default() }),
        platform("Empty", "OpenCL 3.0 ", Object { listing: Some((-1, 0)), ..Object::default() }),
        Object { listing: Some((-6, 0)), ..Object::default() }.leak(),
        platform(
            "Absurd",
            "OpenCL 3.0 ",
            Object { listing: Some((0, u32::MAX)), ..Object::default() },
        ),
        platform("Old", "OpenCL 1.2 ", Object::default()),
    ]
});

/// The variable that names another build of `mock-library` to use.
pub const OTHER_LIBRARY: &str = "CL_INFO_TEST_MOCK_LIBRARY";

/// Makes the mock this process's OpenCL library.
pub fn start() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let usual = format!("{DLL_PREFIX}mock_library{DLL_SUFFIX}");
        let usual = std::env::current_exe().unwrap().with_file_name(usual);
        let path = std::env::var_os(OTHER_LIBRARY).map_or(usual, Into::into);
        // SAFETY: this is our own library, and no test reads the environment before calling `start`.
        unsafe {
            let library = Box::leak(Box::new(libloading::Library::new(&path).unwrap()));
            library.get::<fn(fn(&str) -> *const ())>("install").unwrap()(lookup);
            std::env::set_var("CL_INFO_LIBRARY", path);
        }
    });
}

/// A new object that answers nothing.
pub fn blank() -> &'static Object {
    start();
    Object::default().leak()
}

pub fn platform(index: usize) -> &'static Object {
    PLATFORMS[index]
}

/// A new OpenCL 3.0 device with no extensions.
pub fn device() -> &'static Object {
    device_on(GOOD)
}

pub fn device_on(platform: usize) -> &'static Object {
    blank()
        .bytes(device::PLATFORM, self::platform(platform).raw().addr().to_ne_bytes())
        .bytes(device::PARENT_DEVICE, 0_usize.to_ne_bytes())
        .text(device::VERSION, "OpenCL 3.0 Mock")
        .text(device::EXTENSIONS, "")
        .bytes(device::QUEUE_ON_HOST_PROPERTIES, 3_u64.to_ne_bytes())
}

/// What a well-behaved driver does with `bytes`.
pub fn give(bytes: &[u8], buffer: Option<&mut [u8]>, size: &mut usize) -> i32 {
    if let Some(buffer) = buffer {
        let Some(target) = buffer.get_mut(..bytes.len()) else { return -30 };
        target.copy_from_slice(bytes);
    }
    *size = bytes.len();
    0
}

impl Object {
    fn leak(self) -> &'static Self {
        Box::leak(Box::new(self))
    }

    pub fn raw(&self) -> Raw {
        std::ptr::from_ref(self).cast_mut().cast()
    }

    pub fn answer<F, T>(
        &self,
        key: Key<F, T>,
        answer: impl FnMut(Option<&mut [u8]>, &mut usize) -> i32 + Send + 'static,
    ) -> &Self {
        self.answers.lock().unwrap().insert(key.param().number(), Box::new(answer));
        self
    }

    pub fn bytes<F, T>(&self, key: Key<F, T>, bytes: impl Into<Vec<u8>>) -> &Self {
        let bytes = bytes.into();
        self.answer(key, move |buffer, size| give(&bytes, buffer, size))
    }

    pub fn text<F, T>(&self, key: Key<F, T>, text: &str) -> &Self {
        self.bytes(key, format!("{text}\0"))
    }

    pub fn open(&'static self) -> Device {
        // SAFETY: to the mock this is a valid device, and it is never freed.
        unsafe { Device::from_raw(self.raw()) }.unwrap()
    }
}

fn object(raw: Raw) -> &'static Object {
    // SAFETY: the library passes only handles that the mock gave it, and those are never freed.
    unsafe { &*raw.cast() }
}

fn lookup(name: &str) -> *const () {
    match name {
        "clGetPlatformIDs" => platform_ids as *const (),
        "clGetDeviceIDs" => device_ids as *const (),
        "clGetExtensionFunctionAddressForPlatform" => extension as *const (),
        "clCreateContext" => create_context as *const (),
        "clCreateCommandQueue" => create_with_flags as *const (),
        "clCreateCommandQueueWithProperties" => create_with_list as *const (),
        "clReleaseCommandQueue" => release_queue as *const (),
        "clCreateSubDevices" => create_sub_devices as *const (),
        "clReleaseDevice" => release_device as *const (),
        _ if name.ends_with("Info") => get_info as *const (),
        _ => succeed as *const (),
    }
}

fn succeed(_: Raw) -> i32 {
    0
}

unsafe fn list(objects: &[&Object], out: *mut Raw, count: *mut u32) -> i32 {
    let handles: Vec<Raw> = objects.iter().map(|object| object.raw()).collect();
    // SAFETY: the library always asks for the count, and passes room for all that it was told of.
    unsafe {
        count.write(handles.len() as u32);
        if !out.is_null() {
            out.copy_from(handles.as_ptr(), handles.len());
        }
    }
    0
}

unsafe fn platform_ids(_room: u32, out: *mut Raw, count: *mut u32) -> i32 {
    // SAFETY: passed on from the caller.
    unsafe { list(&*PLATFORMS, out, count) }
}

unsafe fn device_ids(
    platform: Raw,
    _kinds: u64,
    _room: u32,
    out: *mut Raw,
    count: *mut u32,
) -> i32 {
    let Some((status, claimed)) = object(platform).listing else {
        // SAFETY: passed on from the caller.
        return unsafe { list(&object(platform).devices, out, count) };
    };
    // SAFETY: the library always asks for the count.
    unsafe { count.write(claimed) };
    status
}

unsafe fn get_info(raw: Raw, name: u32, size: usize, value: Raw, out: *mut usize) -> i32 {
    object(raw).calls.fetch_add(1, SeqCst);
    assert!(value.addr().is_multiple_of(8), "drivers write whole words");
    // SAFETY: the library passes an initialised buffer of `size` bytes or null, and always a size.
    let (buffer, out) = unsafe {
        ((!value.is_null()).then(|| std::slice::from_raw_parts_mut(value.cast(), size)), &mut *out)
    };
    object(raw).answers.lock().unwrap().get_mut(&name).map_or(-30, |answer| answer(buffer, out))
}

unsafe fn extension(platform: Raw, name: *const c_char) -> Raw {
    let is_old = platform == PLATFORMS[OLD].raw();
    // SAFETY: the library passes a C string.
    match unsafe { CStr::from_ptr(name) }.to_str().unwrap() {
        "clCreateCommandQueueWithPropertiesKHR" => create_khr as Raw,
        "clCreateFromGLBuffer" => share as Raw,
        "clCreateFromD3D11BufferKHR" => share_resource as Raw,
        "clReleaseSemaphoreKHR" if is_old => refuse::<-5> as Raw,
        "clReleaseSemaphoreKHR" => refuse::<-6> as Raw,
        _ => std::ptr::null_mut(),
    }
}

extern "system" fn refuse<const STATUS: i32>(_: Raw) -> i32 {
    STATUS
}

/// The memory object's handle is the other API's name for it, of which 0 is refused.
unsafe extern "system" fn share(_context: Raw, _flags: u64, name: u32, status: *mut i32) -> Raw {
    // SAFETY: the library always passes a status.
    unsafe { status.write(if name == 0 { -60 } else { 0 }) };
    std::ptr::without_provenance_mut(name as usize)
}

extern "system" fn share_resource(_context: Raw, _flags: u64, resource: Raw, _: *mut i32) -> Raw {
    resource
}

/// The list of a context that was made here.
#[cfg(feature = "raw")]
pub fn list_of(context: &cl_info::Context) -> Vec<u64> {
    object(context.as_raw()).requests.lock().unwrap()[0].1.clone()
}

unsafe fn create_context(
    list: *const isize,
    _: u32,
    _: *const Raw,
    _: Raw,
    _: Raw,
    _: *mut i32,
) -> Raw {
    // SAFETY: the library passes a list that ends with a zero key.
    let word = |index| unsafe { list.add(index).read() } as u64;
    let pairs = (0..).take_while(|pair| word(2 * pair) != 0).count();
    let requests = vec![("context", (0..=2 * pairs).map(word).collect())].into();
    Object { requests, ..Object::default() }.leak().raw()
}

unsafe fn create_sub_devices(
    parent: Raw,
    list: *const isize,
    room: u32,
    out: *mut Raw,
    count: *mut u32,
) -> i32 {
    let parts = object(parent).parts.lock().unwrap();
    // SAFETY: the library always asks for the count, and passes `room` handles. Its lists end with
    // a zero, which only a list of names has earlier.
    unsafe {
        count.write(parts.len() as u32);
        if !out.is_null() {
            out.cast::<usize>().copy_from(parts.as_ptr(), parts.len().min(room as usize));
            let last = if list.read() == 0x4052 { -1 } else { 0 };
            let words = (0..).map(|index| list.add(index).read());
            let words = words.take_while(|word| *word != last).map(|word| word as u64);
            object(parent).requests.lock().unwrap().push(("partition", words.collect()));
        }
    }
    0
}

fn release_device(device: Raw) -> i32 {
    object(device).releases.fetch_add(1, SeqCst);
    0
}

unsafe fn create_with_flags(_context: Raw, device: Raw, flags: u64, status: *mut i32) -> Raw {
    // SAFETY: passed on from the caller.
    unsafe { create_queue("flags", device, [0x1093, flags, 0].as_ptr(), status) }
}

unsafe fn create_with_list(_context: Raw, device: Raw, list: *const u64, status: *mut i32) -> Raw {
    // SAFETY: passed on from the caller.
    unsafe { create_queue("core", device, list, status) }
}

unsafe extern "system" fn create_khr(
    _context: Raw,
    device: Raw,
    list: *const u64,
    status: *mut i32,
) -> Raw {
    // SAFETY: passed on from the caller.
    unsafe { create_queue("khr", device, list, status) }
}

unsafe fn create_queue(
    function: &'static str,
    device: Raw,
    list: *const u64,
    status: *mut i32,
) -> Raw {
    // SAFETY: the library passes a list that ends with a zero key.
    let list = unsafe {
        let pairs = (0..).take_while(|pair| list.add(2 * pair).read() != 0).count();
        std::slice::from_raw_parts(list, 2 * pairs + 1).to_vec()
    };
    let device = object(device);
    let verdict = device.verdict.lock().unwrap().as_ref().map_or(0, |verdict| verdict(&list));
    let flags = if list[0] == 0x1093 && verdict != DROP_FLAGS { list[1] } else { 0 };
    device.requests.lock().unwrap().push((function, list));
    if verdict < 0 {
        // SAFETY: the library always passes a status.
        unsafe { status.write(verdict) };
        return std::ptr::null_mut();
    }
    device.live_queues.fetch_add(1, SeqCst);
    Object { devices: vec![device], ..Object::default() }
        .leak()
        .bytes(queue::PROPERTIES, flags.to_ne_bytes())
        .raw()
}

fn release_queue(queue: Raw) -> i32 {
    object(queue).devices[0].live_queues.fetch_sub(1, SeqCst);
    0
}
