//! A method for each function. Their types are the checked-in bindings', whichever headers the
//! build found.

use super::Functions;
use super::sys::*;
use crate::Result;
use crate::loader::{self, Address, Function};
use std::ffi::{c_char, c_int, c_uchar, c_void};

/// What a function's return value and `errcode_ret` come to.
macro_rules! outcome {
    (status $name:ident, $function:ident($($argument:ident),*)) => {
        loader::check(stringify!($name), $function($($argument),*))
    };
    (object $name:ident, $function:ident($($argument:ident),*)) => {{
        let mut status = CL_SUCCESS;
        let raw = $function($($argument,)* &mut status);
        loader::created(stringify!($name), raw.cast(), status).map(|_| raw)
    }};
    (value $name:ident, $function:ident($($argument:ident),*)) => {
        Ok($function($($argument),*))
    };
}

macro_rules! methods {
    ($(#[$attribute:meta])? $($origin:literal $kind:ident $name:ident($($argument:ident: $type:ty),*) -> $output:ty;)*) => {
        $(#[$attribute])?
        #[allow(non_snake_case, clippy::too_many_arguments)]
        impl Functions {$(
            #[doc = concat!("From `", $origin, "`.")]
            ///
            /// # Safety
            /// As for [the module](super#safety).
            #[inline]
            pub unsafe fn $name(&self, $($argument: $type),*) -> Result<$output> {
                type Type = crate::sys::checked_in::$name;
                let address = self.address(Function::$name)?;
                let _lock = self.device.driver().lock();
                // SAFETY: the bindings give this name's type, and the caller vouches for the rest.
                unsafe {
                    let function = std::mem::transmute::<Address, Type>(address);
                    outcome!($kind $name, function($($argument),*))
                }
            }
        )*}
    };
}

/// A search ranks an item's own name before any alias. So the methods for which there is a safe item
/// get no entries in the docs, only a list.
macro_rules! listed_methods {
    ($($origin:literal $kind:ident $name:ident($($argument:ident: $type:ty),*) -> $output:ty;)*) => {
        /// # Functions that have a safe form
        /// A search for one of these names finds the safe item. They are `unsafe` methods here too,
        /// with the same [rules](super#safety) as the others.
        ///
        /// ```text
        $(#[doc = concat!(" ", stringify!($name), "(", stringify!($($argument),*), ")")])*
        /// ```
        impl Functions {}

        methods! {
            #[cfg_attr(doc, doc(hidden))]
            $($origin $kind $name($($argument: $type),*) -> $output;)*
        }
    };
}

include!("../../headers/raw_methods.rs");
