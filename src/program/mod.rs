//! Building programs, reading their sources, and their kernels' signatures.

pub(crate) mod build;
pub(crate) mod builder;
pub(crate) mod compile;
pub(crate) mod define;
pub(crate) mod info;
pub(crate) mod kernels;
pub(crate) mod meaning;
pub(crate) mod object;
pub(crate) mod options;
pub(crate) mod outside;
pub(crate) mod reading;
pub(crate) mod signature;
pub(crate) mod snapshot;
pub(crate) mod stack;
mod startup;
#[cfg(feature = "environment")]
pub(crate) mod stored;
mod traced;
pub(crate) mod unit;
