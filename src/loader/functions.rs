//! A driver's function tables, generated from the bindings. Each entry has the type that they give
//! its name.
//!
//! A loader exports a function whatever the driver's version, and crashes on an older driver's
//! empty slot. So what the platform lacks is `None`, and asking for it is an `Unsupported` error.

use super::Driver;
use super::open::Library;
use crate::spec::Version;
use crate::{Error, ErrorKind, Result, sys};
use std::ffi::{CString, c_void};
use std::mem::transmute;
use std::sync::OnceLock;

/// A function whose type has been forgotten.
pub(crate) type Address = unsafe extern "system" fn();

/// What brings a function.
#[derive(Clone, Copy)]
pub(crate) enum Origin {
    /// `slot` is its place in the dispatch table of an installable driver.
    Core {
        major: u16,
        minor: u16,
        slot: usize,
    },
    Extension(&'static str),
}

macro_rules! extension_getter {
    ($name:ident) => {
        /// `lists` says whether the device at hand has an extension.
        #[inline]
        pub(crate) fn $name(&self, lists: &dyn Fn(&str) -> bool) -> Result<sys::$name> {
            // SAFETY: the bindings give this name's type.
            Ok(unsafe { transmute::<Address, sys::$name>(self.function(Function::$name, lists)?) })
        }
    };
}

macro_rules! functions {
    (
        $(($major:literal, $minor:literal) { $($core:ident = $slot:literal)* })*;
        $($extension:literal { $($added:ident)* })*
    ) => {
        /// Every function of the core, and then of the stable extensions.
        #[derive(Clone, Copy)]
        #[allow(non_camel_case_types)]
        pub(crate) enum Function {
            $($($core,)*)*
            $($($added,)*)*
        }

        const CORE_COUNT: usize = [$($($slot,)*)*].len();

        static ROWS: [(&str, Origin); Function::COUNT] = [
            $($((stringify!($core), Origin::Core { major: $major, minor: $minor, slot: $slot }),)*)*
            $($((stringify!($added), Origin::Extension($extension)),)*)*
        ];

        impl Function {
            pub(crate) const ALL: &[Self] = &[$($(Self::$core,)*)* $($(Self::$added,)*)*];
            pub(crate) const COUNT: usize = Self::ALL.len();
        }

        #[allow(non_snake_case, dead_code)]
        impl Driver {
            $($(
                #[inline]
                pub(crate) fn $core(&self) -> Result<sys::$core> {
                    // SAFETY: the bindings give this name's type.
                    Ok(unsafe { transmute::<Address, sys::$core>(self.core(Function::$core)?) })
                }
            )*)*
        }

        // Queries and queues call only one of these, and compile faster without the rest.
        #[cfg(not(feature = "compute"))]
        #[allow(non_snake_case)]
        impl Driver {
            extension_getter!(clCreateCommandQueueWithPropertiesKHR);
        }

        #[cfg(feature = "compute")]
        #[allow(non_snake_case, dead_code)]
        impl Driver {
            $($(extension_getter!($added);)*)*
        }
    };
}

include!("../../headers/functions.rs");

const ADDED_COUNT: usize = Function::COUNT - CORE_COUNT;

impl Function {
    pub(crate) fn name(self) -> &'static str {
        ROWS[self as usize].0
    }

    pub(crate) fn origin(self) -> Origin {
        ROWS[self as usize].1
    }
}

pub(super) struct Functions([Option<Address>; CORE_COUNT]);

/// Each is asked of the platform when it is first wanted.
pub(super) struct ExtensionFunctions([OnceLock<Option<Address>>; ADDED_COUNT]);

impl Functions {
    pub(super) fn new(library: &Library, version: Version) -> Self {
        let mut table = [None; CORE_COUNT];
        for (index, &(name, origin)) in ROWS.iter().enumerate() {
            if let Origin::Core { major, minor, .. } = origin
                && version >= Version::new(major, minor, 0)
            {
                table[index] = address(library.address(name));
            }
        }
        Self(table)
    }
}

fn address(raw: *mut c_void) -> Option<Address> {
    // SAFETY: null becomes `None`, and calling the others is unsafe.
    unsafe { transmute::<*mut c_void, Option<Address>>(raw) }
}

impl Driver {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn core(&self, function: Function) -> Result<Address> {
        self.require_thread()?;
        self.require_intact(function.name())?;
        match self.functions.0[function as usize] {
            Some(address) => Ok(address),
            None => Err(self.lacks(function)),
        }
    }

    /// `lists` says whether the device at hand has an extension.
    pub(crate) fn function(
        &self,
        function: Function,
        lists: &dyn Fn(&str) -> bool,
    ) -> Result<Address> {
        let Origin::Extension(extension) = function.origin() else { return self.core(function) };
        if !lists(extension) {
            return Err(self.lacks(function));
        }
        let (name, index) = (function.name(), function as usize - CORE_COUNT);
        let table = self
            .extensions
            .get_or_init(|| ExtensionFunctions([const { OnceLock::new() }; ADDED_COUNT]));
        table.0[index].get_or_init(|| self.extension_address(name)).ok_or_else(|| {
            let message = format!("the driver lists {extension}, but does not give {name}");
            Error::new(ErrorKind::BadAnswer, message)
        })
    }

    /// Loaders do not export an extension's functions: the platform gives them. Before OpenCL 1.2
    /// there is no way to say which platform.
    pub(crate) fn extension_address(&self, name: &str) -> Option<Address> {
        let (name, _lock) = (CString::new(name).ok()?, self.lock());
        // SAFETY: the platform is live, and the name ends with a NUL.
        address(unsafe {
            match self.clGetExtensionFunctionAddressForPlatform() {
                Ok(find) => find(self.platform.as_raw(), name.as_ptr()),
                Err(_) => self.clGetExtensionFunctionAddress().ok()?(name.as_ptr()),
            }
        })
    }

    /// A function that the OpenCL library itself exports.
    pub(crate) fn exported(name: &str) -> Option<Address> {
        address(Library::get().ok()?.address(name))
    }

    #[cold]
    fn lacks(&self, function: Function) -> Error {
        let (name, has) = (function.name(), self.version);
        Error::unsupported(match function.origin() {
            Origin::Extension(extension) => {
                format!("{name} needs {extension}, which the device does not list")
            }
            Origin::Core { major, minor, .. } if has < Version::new(major, minor, 0) => format!(
                "{name} needs OpenCL {major}.{minor}, and the driver has OpenCL {}.{}",
                has.major(),
                has.minor()
            ),
            Origin::Core { .. } => format!("the OpenCL library is too old to have {name}"),
        })
    }
}
