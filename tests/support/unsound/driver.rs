//! A small ICD that does what its file's name says: `libcrash-describe.so` crashes in a device query.
//! It has one GPU of that name, which makes contexts and queues but no time stamps.

#![allow(non_snake_case)]

use std::ffi::{CStr, c_char, c_void};
use std::sync::LazyLock;
use std::time::Duration;

const INVALID_VALUE: i32 = -30;
const OUT_OF_RESOURCES: i32 = -5;

unsafe extern "C" {
    fn dladdr(address: *const c_void, info: *mut [*const c_char; 4]) -> i32;
    fn atexit(handler: extern "C" fn()) -> i32;
}

static NAME: LazyLock<String> = LazyLock::new(|| {
    let mut info = [std::ptr::null(); 4];
    // SAFETY: the address is in this file, so the first field is its name.
    let path = unsafe {
        dladdr(load as *const c_void, &mut info);
        CStr::from_ptr(info[0])
    };
    path.to_str().unwrap().rsplit_once("/lib").unwrap().1.replace(".so", "")
});

fn reach(step: &str) {
    match NAME.strip_suffix(step) {
        // SAFETY: none. This is the fault under test.
        Some("crash-") => unsafe { (8 as *mut u8).write_volatile(0) },
        Some("exit-") => std::process::exit(0),
        Some("hang-") => {
            std::thread::sleep(Duration::from_secs(60));
            eprintln!("woke");
        }
        Some("slow-") => std::thread::sleep(Duration::from_millis(1500)),
        Some("noisy-") => println!("a driver's banner"),
        // Like two copies of one compiler library.
        Some("clash-" | "clash-too-") if std::env::var_os("CLASH").is_some() => {
            std::process::abort()
        }
        // SAFETY: no other thread reads variables.
        Some("clash-" | "clash-too-") => unsafe { std::env::set_var("CLASH", "1") },
        _ => {}
    }
}

#[used]
#[unsafe(link_section = ".init_array")]
static LOAD: extern "C" fn() = load;

extern "C" fn load() {
    extern "C" fn end() {
        reach("end");
    }
    reach("load");
    // SAFETY: the handler takes nothing.
    unsafe { atexit(end) };
}

/// The platform, the device, and every context and queue.
fn object() -> usize {
    static OBJECT: LazyLock<Box<usize>> = LazyLock::new(|| {
        let mut table = vec![succeed as *const () as usize; 200];
        table[1] = platform_info as *const () as usize;
        table[2] = devices as *const () as usize;
        table[3] = device_info as *const () as usize;
        table[4] = context as *const () as usize;
        table[9] = queue as *const () as usize;
        Box::new(table.leak().as_ptr() as usize)
    });
    &raw const **OBJECT as usize
}

fn answer(bytes: &[u8], room: usize, to: *mut u8, size: Option<&mut usize>) -> i32 {
    size.into_iter().for_each(|size| *size = bytes.len());
    if !to.is_null() {
        // SAFETY: the caller has that much room.
        unsafe { to.copy_from(bytes.as_ptr(), bytes.len().min(room)) };
    }
    0
}

fn list(to: Option<&mut usize>, count: Option<&mut u32>) -> i32 {
    to.into_iter().for_each(|to| *to = object());
    count.into_iter().for_each(|count| *count = 1);
    0
}

extern "C" fn platforms(_: u32, to: Option<&mut usize>, count: Option<&mut u32>) -> i32 {
    reach("start");
    if *NAME == "idle" { -1001 } else { list(to, count) }
}

extern "C" fn platform_info(
    _: usize,
    name: u32,
    room: usize,
    to: *mut u8,
    size: Option<&mut usize>,
) -> i32 {
    let text = match name {
        0x901 => "OpenCL 1.2 x",
        0x902 | 0x920 => &NAME,
        0x904 => "cl_khr_icd",
        _ => return INVALID_VALUE,
    };
    answer(format!("{text}\0").as_bytes(), room, to, size)
}

extern "C" fn devices(
    _: usize,
    kinds: u64,
    _: u32,
    to: Option<&mut usize>,
    count: Option<&mut u32>,
) -> i32 {
    reach("list");
    if kinds & 4 == 0 || *NAME == "rusticl" { -1 } else { list(to, count) }
}

extern "C" fn device_info(
    _: usize,
    name: u32,
    room: usize,
    to: *mut u8,
    size: Option<&mut usize>,
) -> i32 {
    let bytes = match name {
        0x1000 => 4_u64.to_ne_bytes().to_vec(),
        // The longer its name, the faster it is.
        0x1002 => (NAME.len() as u32).to_ne_bytes().to_vec(),
        0x102A => 0_u64.to_ne_bytes().to_vec(),
        0x102B => format!("{} GPU\0", *NAME).into_bytes(),
        0x102F => b"OpenCL 1.2 x\0".to_vec(),
        0x1030 => vec![0],
        0x1023 => {
            reach("describe");
            return INVALID_VALUE;
        }
        _ => return INVALID_VALUE,
    };
    answer(&bytes, room, to, size)
}

fn create(step: &str, status: Option<&mut i32>) -> usize {
    reach(step);
    let refuses = NAME.strip_prefix("refuse-") == Some(step);
    status.into_iter().for_each(|status| *status = if refuses { OUT_OF_RESOURCES } else { 0 });
    if refuses { 0 } else { object() }
}

extern "C" fn context(
    _: usize,
    _: u32,
    _: usize,
    _: usize,
    _: usize,
    status: Option<&mut i32>,
) -> usize {
    create("context", status)
}

extern "C" fn queue(_: usize, _: usize, _: u64, status: Option<&mut i32>) -> usize {
    create("queue", status)
}

/// Enough for retaining, releasing, flushing and finishing.
extern "C" fn succeed(_: usize) -> i32 {
    0
}

#[unsafe(no_mangle)]
extern "C" fn clGetExtensionFunctionAddress(name: *const c_char) -> *const () {
    // SAFETY: the name ends with a NUL.
    match unsafe { CStr::from_ptr(name) }.to_bytes() {
        b"clIcdGetPlatformIDsKHR" => platforms as *const (),
        b"clGetPlatformInfo" => platform_info as *const (),
        _ => std::ptr::null(),
    }
}
