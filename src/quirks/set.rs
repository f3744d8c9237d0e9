//! A set of faults, and asking whether a driver has one.

use super::drivers::{Identity, Likeness};
use super::rows::Row;
use super::switches::Switches;
use super::table::{Quirk, ROWS};
use crate::loader::Driver;

/// A bit for each row of the table.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Quirks(pub u128);

impl Quirks {
    pub(super) fn of_rows(is_included: &dyn Fn(&Row) -> bool) -> Self {
        const { assert!(ROWS.len() <= u128::BITS as usize) };
        let mut bits = 0;
        for (index, row) in ROWS.iter().enumerate() {
            bits |= u128::from(is_included(row)) << index;
        }
        Self(bits)
    }

    pub(super) fn listed_for(driver: &Identity) -> Self {
        Self::of_rows(&|row| {
            let needed = if row.is_shortcut { Likeness::Sure } else { Likeness::NameOnly };
            row.drivers.iter().any(|some| some.likeness(driver) >= needed)
        })
    }

    /// What the table says of `driver`, as changed by `CL_INFO_QUIRKS`.
    pub(super) fn of(driver: &Identity) -> Self {
        Switches::of_process().apply(Self::listed_for(driver))
    }

    #[inline]
    pub(super) fn contains(self, quirk: Quirk) -> bool {
        self.0 >> quirk as u32 & 1 == 1
    }

    pub(super) fn names(self) -> Vec<String> {
        let rows = ROWS.iter().enumerate().filter(|(index, _)| self.0 >> index & 1 == 1);
        rows.map(|(_, row)| row.name()).collect()
    }
}

impl Identity {
    pub(super) fn has(&self, quirk: Quirk) -> bool {
        Quirks::of(self).contains(quirk)
    }
}

impl Driver {
    #[inline]
    pub(super) fn has(&self, quirk: Quirk) -> bool {
        Quirks(self.quirk_bits()).contains(quirk)
    }

    pub(super) fn has_any<const N: usize>(&self, quirks: [Quirk; N]) -> bool {
        quirks.into_iter().any(|quirk| self.has(quirk))
    }
}
