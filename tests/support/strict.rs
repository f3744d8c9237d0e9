//! Makes the strict driver fail, and reads its counts. `tests/strict-driver/src/lib.rs` lists the words.

// Each test program uses only some of these.
#![allow(dead_code)]

use cl_info::Context;
use std::ffi::{CString, c_char, c_void};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

type Control = unsafe extern "system" fn(*mut c_void, *const c_char, *mut u64) -> i32;
type Find = unsafe extern "system" fn(*mut c_void, *const c_char) -> Option<Control>;

static LOADER: LazyLock<libloading::Library> = LazyLock::new(|| {
    // SAFETY: the library under test has opened the same one.
    unsafe { libloading::Library::new("libOpenCL.so.1") }.unwrap()
});

/// The strict driver's controls for one context. They do not keep it alive.
#[derive(Clone, Copy)]
pub struct Strict {
    control: Control,
    context: usize,
}

impl Strict {
    /// None on any other driver.
    pub fn of(context: &Context) -> Option<Self> {
        let platform = context.devices().unwrap()[0].platform().unwrap();
        if platform.name().unwrap() != "Strict" {
            let chosen = std::env::var("CL_INFO_TEST_DRIVER");
            assert_ne!(chosen.as_deref(), Ok("strict"), "the context is another driver's");
            return None;
        }
        // SAFETY: that is the function's type, and the platform is live.
        let control = unsafe {
            let find = LOADER.get::<Find>("clGetExtensionFunctionAddressForPlatform").unwrap();
            find(platform.as_raw(), c"clControlSTRICT".as_ptr())
        };
        Some(Self { control: control.unwrap(), context: context.as_raw() as usize })
    }

    /// Such as `later=fail fail-command=clEnqueueFillBuffer`.
    #[track_caller]
    pub fn set(&self, words: &str) {
        self.count(words);
    }

    /// Such as `calls=clEnqueue*`, `live=event` or `injected`.
    #[track_caller]
    pub fn count(&self, word: &str) -> u64 {
        let text = CString::new(word).unwrap();
        let mut answer = 0;
        // SAFETY: the driver checks the handle, and the text ends with a NUL.
        let status = unsafe { (self.control)(self.context as _, text.as_ptr(), &mut answer) };
        assert_eq!(status, 0, "the strict driver does not know `{word}`");
        answer
    }

    /// Drops `everything`, which is all that the test has of the context, and asserts that no object
    /// and no memory is left.
    #[track_caller]
    pub fn assert_no_leak<T>(self, everything: T) {
        let call = |name: &str| {
            type Count = unsafe extern "system" fn(*mut c_void) -> i32;
            // SAFETY: that is the type of both functions, and the driver checks the handle.
            assert_eq!(unsafe { LOADER.get::<Count>(name).unwrap()(self.context as _) }, 0);
        };
        call("clRetainContext");
        drop(everything);
        let left = || {
            let kinds = ["queue", "memory", "sampler", "program", "kernel", "event"];
            let words = kinds.iter().map(|kind| format!("live={kind}")).chain(["bytes".to_owned()]);
            Vec::from_iter(words.map(|word| (self.count(&word), word)).filter(|it| it.0 > 0))
        };
        // Commands may still be running, and the library's threads ending.
        let deadline = Instant::now() + Duration::from_secs(20);
        while !left().is_empty() {
            assert!(Instant::now() < deadline, "these have leaked: {:?}", left());
            std::thread::sleep(Duration::from_millis(5));
        }
        call("clReleaseContext");
    }
}
