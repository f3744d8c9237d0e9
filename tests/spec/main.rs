//! The spec table, and all that is generated from it. These tests need no driver.

#[cfg(feature = "driver")]
#[path = "../support/allocations.rs"]
mod allocations;
mod arbitrary;
mod codecs;
#[cfg(feature = "driver")]
mod driver;
mod generated;
mod headers;
mod manual;
#[cfg(feature = "profile")]
mod profiles;
mod search;
mod table;
