//! The way to the driver. Every call goes through [`call!`] or [`create!`], or a function pointer
//! from a [`Driver`].

#[cfg(unix)]
mod android;
mod driver;
pub(crate) mod exit;
mod functions;
mod lock;
mod open;
mod pin;
pub(crate) mod presence;
pub(crate) mod process_lock;
pub(crate) mod threads;

pub(crate) use driver::{Driver, Settings};
#[cfg(feature = "raw")]
pub(crate) use functions::{Address, Function, Origin};
#[cfg(feature = "compute")]
pub(crate) use lock::DriverLock;
pub(crate) use presence::Presence;

use crate::spec::Status;
use crate::{Error, ErrorKind, Result};
use std::ffi::c_void;
use std::ptr::NonNull;

/// Calls a driver's function that returns a status, as a `Result<()>`. Needs an `unsafe` block.
macro_rules! call {
    ($driver:expr, $function:ident($($argument:expr),* $(,)?)) => {{
        let driver: &$crate::loader::Driver = $driver;
        match driver.$function() {
            Ok(function) => {
                let _lock = driver.lock();
                $crate::loader::check(stringify!($function), function($($argument),*))
            }
            Err(error) => Err(error),
        }
    }};
}

/// Calls a driver's function that returns an object or pointer, as a `Result<NonNull<c_void>>`.
/// It supplies the last argument, `errcode_ret`. Needs an `unsafe` block.
macro_rules! create {
    ($driver:expr, $function:ident($($argument:expr),* $(,)?)) => {{
        let driver: &$crate::loader::Driver = $driver;
        match driver.$function() {
            Ok(function) => {
                let (_lock, mut status) = (driver.lock(), 0);
                let raw = function($($argument,)* &mut status);
                $crate::loader::created(stringify!($function), raw, status)
            }
            Err(error) => Err(error),
        }
    }};
}

/// Makes an object and owns the reference, as a `Result<Owned>`. Needs an `unsafe` block.
macro_rules! own {
    ($driver:expr, $function:ident($($argument:expr),* $(,)?), $release:ident) => {{
        let driver: &'static $crate::loader::Driver = $driver;
        driver.$release().and_then(|release| {
            let raw = $crate::loader::create!(driver, $function($($argument),*))?;
            Ok($crate::loader::Owned::new(raw, driver, release))
        })
    }};
}

/// A new reference to another's object, as a `Result<Owned>`. Needs an `unsafe` block.
macro_rules! retain {
    ($driver:expr, $retain:ident($handle:expr), $release:ident) => {{
        let driver: &'static $crate::loader::Driver = $driver;
        driver.$release().and_then(|release| {
            $crate::loader::call!(driver, $retain($handle.as_ptr()))?;
            Ok($crate::loader::Owned::new($handle, driver, release))
        })
    }};
}

pub(crate) use {call, create, own, retain};

#[inline]
pub(crate) fn check(function: &str, status: i32) -> Result<()> {
    if status == 0 { Ok(()) } else { Err(Error::driver(function, Status::from_raw(status))) }
}

pub(crate) fn created(
    function: &'static str,
    raw: *mut c_void,
    status: i32,
) -> Result<NonNull<c_void>> {
    check(function, status)?;
    NonNull::new(raw).ok_or_else(|| {
        Error::new(
            ErrorKind::BadAnswer,
            format!("{function}: expected an object, got success and null"),
        )
    })
}

/// A handle that a caller wants adopted.
pub(crate) fn non_null(raw: *mut c_void, what: &str) -> Result<NonNull<c_void>> {
    NonNull::new(raw).ok_or_else(|| Error::invalid(format!("the {what} handle is null")))
}

/// `clRelease*` for one kind of object.
type Release = unsafe extern "system" fn(*mut c_void) -> i32;

/// One reference to an OpenCL object, given back on drop.
pub(crate) struct Owned {
    raw: NonNull<c_void>,
    driver: &'static Driver,
    release: Release,
}

// SAFETY: every OpenCL call may come from any thread, except those that change a kernel's arguments.
// The wrapper of a kernel must opt out of `Sync` itself.
unsafe impl Send for Owned {}
// SAFETY: as above.
unsafe impl Sync for Owned {}

impl Owned {
    /// # Safety
    /// The caller holds a reference to `raw` and gives it up, and `release` is `driver`'s for its kind of object.
    #[inline]
    pub(crate) unsafe fn new(
        raw: NonNull<c_void>,
        driver: &'static Driver,
        release: Release,
    ) -> Self {
        Self { raw, driver, release }
    }

    #[inline]
    pub(crate) fn driver(&self) -> &'static Driver {
        self.driver
    }

    #[inline]
    pub(crate) fn raw(&self) -> *mut c_void {
        self.raw.as_ptr()
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        let released = self.driver.require_thread().and_then(|()| {
            let _lock = self.driver.lock();
            // SAFETY: this is the reference that `new` was given.
            check("clRelease*", unsafe { (self.release)(self.raw.as_ptr()) })
        });
        if let Err(error) = released {
            log::warn!(
                "the object {:p} of {} was not released: {error}",
                self.raw,
                self.driver.name()
            );
        }
    }
}

/// Equality, hashing and `Debug` by handle, for a type with `as_raw` or the method that is named.
macro_rules! identified_by_handle {
    ($type:ident) => {
        identified_by_handle!($type, as_raw);
    };
    ($type:ident, $handle:ident) => {
        impl PartialEq for $type {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                self.$handle() == other.$handle()
            }
        }

        impl Eq for $type {}

        impl std::hash::Hash for $type {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                self.$handle().hash(state);
            }
        }

        impl std::fmt::Debug for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{}({:p})", stringify!($type), self.$handle())
            }
        }
    };
}

pub(crate) use identified_by_handle;
