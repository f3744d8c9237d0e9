//! Running a function early in the process's exit, before the exit takes the drivers apart.
//!
//! Exit handlers run newest first, and a compiler adds its own as it works, so `atexit` alone can come
//! too late. With the GNU C library, the exiting thread's destructors run before all handlers, so the
//! main thread gets one.
//!
//! On Windows nothing runs. The system ends all other threads before it unloads a driver, and a DLL's
//! handler would wait for threads that are gone.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::SeqCst};

static ACTION: OnceLock<fn()> = OnceLock::new();

/// The process in which the action has yet to run, or zero. It does not run in a forked child.
static DUE_IN_PROCESS: AtomicU32 = AtomicU32::new(0);

static DRIVERS_HAVE_ENDED: AtomicBool = AtomicBool::new(false);

/// Whether the exit has run every handler that was added since [`set_action`], the drivers' among them.
#[inline]
pub(super) fn drivers_have_ended() -> bool {
    DRIVERS_HAVE_ENDED.load(SeqCst)
}

/// Runs `action` once: when the main thread exits, or in the newest handler from [`add_handler`].
/// Only the first call counts.
pub(crate) fn set_action(action: fn()) {
    ACTION.get_or_init(|| {
        super::pin::this_module();
        DUE_IN_PROCESS.store(std::process::id(), SeqCst);
        at_exit(note_end_of_drivers);
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        main_thread::run_at_its_exit();
        action
    });
}

/// For an exit from another thread than the main one. It fails once all handlers have run.
pub(crate) fn add_handler() -> bool {
    at_exit(run_if_due)
}

fn at_exit(handler: extern "C" fn()) -> bool {
    // SAFETY: the function stays loaded, since every use of OpenCL begins with `set_action`.
    cfg!(unix) && unsafe { libc::atexit(handler) } == 0
}

extern "C" fn note_end_of_drivers() {
    DRIVERS_HAVE_ENDED.store(true, SeqCst);
}

/// During the exit, runs the action again as soon as the handler that is running now returns.
pub(super) fn run_again() -> bool {
    DUE_IN_PROCESS.store(std::process::id(), SeqCst);
    add_handler()
}

extern "C" fn run_if_due() {
    if DUE_IN_PROCESS.swap(0, SeqCst) == std::process::id()
        && let Some(action) = ACTION.get()
    {
        action();
    }
}

/// The main thread may never call the library, so it gets its destructor as the library loads.
///
/// A destructor of ours would keep a plug-in loaded even if it never used OpenCL. So the destructor is
/// the C library's own `__cxa_finalize`, which runs the exit handlers that have a given tag. Ours is
/// added only when OpenCL is first used.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod main_thread {
    use std::ffi::{c_int, c_void};
    use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

    type Handler = unsafe extern "C" fn(*mut c_void);
    type AddDestructor = unsafe extern "C" fn(Handler, *mut c_void, *mut c_void) -> c_int;

    // These belong to the C++ ABI, and the `libc` crate lacks them.
    unsafe extern "C" {
        fn __cxa_atexit(handler: Handler, argument: *mut c_void, tag: *mut c_void) -> c_int;
        fn __cxa_finalize(tag: *mut c_void);
    }

    static HAS_DESTRUCTOR: AtomicBool = AtomicBool::new(false);

    // SAFETY: the section is a list of such functions, and this one needs only the C library.
    #[unsafe(link_section = ".init_array")]
    #[used]
    static ON_LOAD: extern "C" fn() = add_destructor;

    /// Modules use aligned addresses as their tags, so this odd one is never another's.
    fn tag() -> *mut c_void {
        std::ptr::without_provenance_mut((&raw const ON_LOAD).addr() + 1)
    }

    fn is_this_thread() -> bool {
        crate::loader::threads::current() == std::process::id()
    }

    extern "C" fn add_destructor() {
        if !is_this_thread() || HAS_DESTRUCTOR.load(SeqCst) {
            return;
        }
        // SAFETY: the name ends with a NUL. It is looked up because glibc 2.17 lacks it.
        let add = unsafe { libc::dlsym(libc::RTLD_DEFAULT, c"__cxa_thread_atexit_impl".as_ptr()) };
        if add.is_null() {
            return;
        }
        // SAFETY: that is the function's type. Its last argument is an address in the module that must
        // stay loaded for the destructor, which is the C library.
        unsafe {
            std::mem::transmute::<*mut c_void, AddDestructor>(add)(__cxa_finalize, tag(), add)
        };
        HAS_DESTRUCTOR.store(true, SeqCst);
    }

    pub(super) fn run_at_its_exit() {
        /// An exit from another thread gets here only after the drivers' own handlers.
        extern "C" fn run(_: *mut c_void) {
            if is_this_thread() {
                super::run_if_due();
            }
        }
        // Another thread may have loaded the library.
        add_destructor();
        if HAS_DESTRUCTOR.load(SeqCst) {
            // SAFETY: the function stays loaded, and ignores its argument.
            unsafe { __cxa_atexit(run, std::ptr::null_mut(), tag()) };
        }
    }
}
