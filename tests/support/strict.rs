//! Makes the strict driver fail, and reads its counts. `docs/testing.md` lists the words.

// Each test program uses only some of these.
#![allow(dead_code)]

use cl_info::Context;
use std::ffi::{CString, c_char, c_void};
use std::sync::LazyLock;

type Control = unsafe extern "system" fn(*mut c_void, *const c_char, *mut u64) -> i32;
type Find = unsafe extern "system" fn(*mut c_void, *const c_char) -> Option<Control>;

/// The strict driver's controls for one context. They do not keep it alive.
#[derive(Clone, Copy)]
pub struct Strict {
    control: Control,
    context: usize,
}

impl Strict {
    /// None on any other driver.
    pub fn of(context: &Context) -> Option<Self> {
        static LOADER: LazyLock<libloading::Library> = LazyLock::new(|| {
            // SAFETY: the library under test has opened the same one.
            unsafe { libloading::Library::new("libOpenCL.so.1") }.unwrap()
        });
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
}
