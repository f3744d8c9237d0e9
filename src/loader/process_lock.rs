//! Locks that every copy of this library in the process shares.
//!
//! Each plug-in has its own copy of the library, with its own statics, yet all reach the same drivers.
//! So these locks go by a name that the system knows: on Linux a folder in `/proc/self`, which only
//! this process's user can open, and on Windows a named mutex. Other systems have no such name, and
//! there a lock covers one copy. Releases of the library must agree on the names.

use crate::sync::lock;
use std::sync::{Mutex, MutexGuard};

/// Held while a driver starts.
pub(crate) static DISCOVERY: ProcessLock = ProcessLock::new("/proc/self/fd", "discovery");
/// Held during a call to a driver that takes one at a time.
pub(super) static CALLS: ProcessLock = ProcessLock::new("/proc/self/fdinfo", "calls");

/// It is not re-entrant.
pub(crate) struct ProcessLock {
    name: &'static str,
    /// This copy's threads take turns here first. The system's lock is opened on first use.
    shared: Mutex<Option<system::Lock>>,
}

pub(crate) struct ProcessGuard(MutexGuard<'static, Option<system::Lock>>);

impl ProcessLock {
    const fn new(on_linux: &'static str, on_windows: &'static str) -> Self {
        Self { name: if cfg!(windows) { on_windows } else { on_linux }, shared: Mutex::new(None) }
    }

    pub(crate) fn lock(&'static self) -> ProcessGuard {
        let mut shared = lock(&self.shared);
        let opened = shared.take().map_or_else(|| system::Lock::open(self.name), Ok);
        match opened.and_then(|lock| lock.acquire().map(|()| lock)) {
            Ok(lock) => *shared = Some(lock),
            Err(error) => {
                log::debug!("the lock {} covers only this copy of cl-info: {error}", self.name)
            }
        }
        ProcessGuard(shared)
    }
}

impl Drop for ProcessGuard {
    fn drop(&mut self) {
        if let Some(lock) = &*self.0 {
            lock.release();
        }
    }
}

#[cfg(unix)]
mod system {
    use std::fs::File;
    use std::io;
    use std::os::fd::AsRawFd;

    /// `flock` excludes every other opening of the file, also within one process.
    pub struct Lock(File);

    impl Lock {
        pub fn open(path: &str) -> io::Result<Self> {
            File::open(path).map(Self)
        }

        pub fn acquire(&self) -> io::Result<()> {
            // SAFETY: the file is open.
            while unsafe { libc::flock(self.0.as_raw_fd(), libc::LOCK_EX) } != 0 {
                let error = io::Error::last_os_error();
                if error.kind() != io::ErrorKind::Interrupted {
                    return Err(error);
                }
            }
            Ok(())
        }

        pub fn release(&self) {
            // SAFETY: the file is open.
            unsafe { libc::flock(self.0.as_raw_fd(), libc::LOCK_UN) };
        }
    }
}

#[cfg(windows)]
mod system {
    use std::ffi::c_void;
    use std::io;
    use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle, RawHandle};

    const INFINITE: u32 = u32::MAX;
    const WAIT_FAILED: u32 = u32::MAX;

    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn CreateMutexW(attributes: *const c_void, is_owned: i32, name: *const u16)
        -> HandleOrNull;
        fn WaitForSingleObject(object: RawHandle, milliseconds: u32) -> u32;
        fn ReleaseMutex(mutex: RawHandle) -> i32;
    }

    pub struct Lock(OwnedHandle);

    impl Lock {
        pub fn open(name: &str) -> io::Result<Self> {
            let name = format!("Local\\cl-info-{}-{name}\0", std::process::id());
            let name = Vec::from_iter(name.encode_utf16());
            // SAFETY: the name ends with a NUL. If the mutex exists, this opens it.
            let handle = unsafe { CreateMutexW(std::ptr::null(), 0, name.as_ptr()) };
            handle.try_into().map(Self).map_err(|_| io::Error::last_os_error())
        }

        pub fn acquire(&self) -> io::Result<()> {
            // SAFETY: the handle is open.
            match unsafe { WaitForSingleObject(self.0.as_raw_handle(), INFINITE) } {
                WAIT_FAILED => Err(io::Error::last_os_error()),
                _ => Ok(()),
            }
        }

        pub fn release(&self) {
            // SAFETY: the handle is open. The guard cannot leave the thread that acquired the mutex.
            unsafe { ReleaseMutex(self.0.as_raw_handle()) };
        }
    }
}
