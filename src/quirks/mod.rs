//! What is wrong with which driver, and what we do about it.

mod table;

pub(crate) use table::{Identity, Quirk, Quirks};
