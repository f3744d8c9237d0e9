//! The syntax of the tables of faults.

use super::drivers::Drivers;

/// A fault whose remedy can be switched on and off.
pub(super) struct Row {
    /// The name of its variant of `Quirk`.
    pub variant: &'static str,
    pub drivers: &'static [Drivers],
    /// It relies on more than OpenCL promises.
    pub is_shortcut: bool,
}

/// A fault as the manual describes it.
pub(super) struct Description {
    pub drivers: &'static [Drivers],
    pub fault: &'static str,
    pub remedy: &'static str,
}

impl Row {
    /// Its name in `CL_INFO_QUIRKS`: the variant's, in kebab case.
    pub(super) fn name(&self) -> String {
        let mut name = String::new();
        for letter in self.variant.chars() {
            if !letter.is_ascii_lowercase() && !name.is_empty() {
                name.push('-');
            }
            name.push(letter.to_ascii_lowercase());
        }
        name
    }
}

/// The table marks a shortcut by how it describes it.
pub(super) const fn is_shortcut(fault: &str) -> bool {
    matches!(fault.as_bytes().first_chunk(), Some(b"This is no fault"))
}

/// Defines `Quirk`, and `ROWS` in the same order.
macro_rules! quirks {
    ($($name:ident [$($drivers:expr),*] $fault:literal => $remedy:literal;)*) => {
        /// A fault that some drivers have.
        #[derive(Clone, Copy)]
        // A remedy's code may belong to a Cargo feature that is off.
        #[cfg_attr(not(all(feature = "kernels", feature = "svm")), allow(dead_code))]
        pub(super) enum Quirk {
            $(#[doc = $fault] $name,)*
        }

        pub(super) const ROWS: &[super::rows::Row] = &[$(
            super::rows::Row {
                variant: stringify!($name),
                drivers: &[$($drivers),*],
                is_shortcut: super::rows::is_shortcut($fault),
            },
        )*];

        pub(super) const DESCRIPTIONS: &[super::rows::Description] = &[$(
            super::rows::Description { drivers: &[$($drivers),*], fault: $fault, remedy: $remedy },
        )*];
    };
}

/// Lists faults for the manual alone.
macro_rules! on_every_driver {
    ($([$($drivers:expr),*] $fault:literal => $remedy:literal;)*) => {
        #[cfg(test)]
        pub(super) const ON_EVERY_DRIVER: &[super::rows::Description] = &[$(
            super::rows::Description { drivers: &[$($drivers),*], fault: $fault, remedy: $remedy },
        )*];
    };
}

pub(super) use {on_every_driver, quirks};
