//! The private bindings. Names from the headers found at build time win; the checked-in ones fill
//! the gaps, so the library is the same whichever headers were there.

#![allow(non_camel_case_types, non_snake_case, non_upper_case_globals)]
#![allow(dead_code, unused_imports, missing_docs, clippy::all)]

pub(crate) mod checked_in {
    include!("../headers/bindings.rs");
    // The types of core functions that are newer than the packaged headers.
    include!("../headers/promoted.rs");
}

pub use checked_in::*;

#[cfg(fresh_bindings)]
include!(concat!(env!("OUT_DIR"), "/bindings.rs"));
