//! `CL_INFO_QUIRKS`, which turns workarounds on and off.

use super::set::Quirks;
use crate::error::{Error, Result};
use std::sync::OnceLock;

const VARIABLE: &str = "CL_INFO_QUIRKS";

/// What the variable changes. A quirk that is in both sets is on.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Switches {
    on: Quirks,
    off: Quirks,
}

/// Fails if the variable cannot be read. No platform is listed until this has passed.
pub(crate) fn check_switches() -> Result<()> {
    read_once().clone().map(drop)
}

fn read_once() -> &'static Result<Switches> {
    static SWITCHES: OnceLock<Result<Switches>> = OnceLock::new();
    SWITCHES.get_or_init(|| {
        let list = std::env::var_os(VARIABLE).unwrap_or_default();
        Switches::parse(&list.to_string_lossy()).map_err(|error| error.context(VARIABLE))
    })
}

impl Switches {
    pub(super) fn of_process() -> Self {
        read_once().clone().unwrap_or_default()
    }

    pub(super) fn apply(self, listed: Quirks) -> Quirks {
        Quirks(listed.0 & !self.off.0 | self.on.0)
    }

    /// A later item overrides an earlier one.
    fn parse(list: &str) -> Result<Self> {
        let mut switches = Self::default();
        for item in list.split(',').map(str::trim).filter(|item| !item.is_empty()) {
            if item == "none" {
                switches.turn_off(Quirks::of_rows(&|_| true));
            } else if let Some(name) = item.strip_prefix('-') {
                switches.turn_off(named(name.trim())?);
            } else if let Some(name) = item.strip_prefix('+') {
                switches.on.0 |= named(name.trim())?.0;
            } else {
                return Err(Error::invalid(format!("expected none, +NAME or -NAME, got {item:?}")));
            }
        }
        Ok(switches)
    }

    fn turn_off(&mut self, quirks: Quirks) {
        self.on.0 &= !quirks.0;
        self.off.0 |= quirks.0;
    }
}

/// The quirk of this name, or those of every release of the driver of this name.
fn named(name: &str) -> Result<Quirks> {
    let quirks = Quirks::of_rows(&|row| {
        row.name() == name || row.drivers.iter().any(|some| some.name.eq_ignore_ascii_case(name))
    });
    if quirks == Quirks::default() {
        return Err(Error::invalid(format!(
            "no workaround or driver is named {name:?}. The manual's workarounds.md lists the names"
        )));
    }
    Ok(quirks)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What `list` makes of Oclgrind's quirks.
    fn on_oclgrind(list: &str) -> Vec<String> {
        Switches::parse(list).unwrap().apply(named("oclgrind").unwrap()).names()
    }

    #[test]
    fn items_apply_in_order() {
        let mut usual = on_oclgrind("");
        assert!(usual.contains(&"is-not-thread-safe".to_owned()));
        assert_eq!(on_oclgrind("-is-not-thread-safe,+is-not-thread-safe"), usual);
        usual.retain(|name| name != "is-not-thread-safe");
        assert_eq!(on_oclgrind("+is-not-thread-safe,-is-not-thread-safe"), usual);
        assert!(on_oclgrind("none").is_empty());
        assert_eq!(on_oclgrind(" none , + is-not-thread-safe, "), ["is-not-thread-safe"]);
    }

    #[test]
    fn a_driver_stands_for_the_quirks_of_all_its_releases() {
        assert!(on_oclgrind("-oclgrind").is_empty());
        for driver in ["nvidia", "intel", "rusticl", "pocl", "pocl-remote"] {
            assert!(!on_oclgrind(&format!("none,+{driver}")).is_empty());
        }
        let pocl = on_oclgrind("none,+pocl");
        for of_some_releases in ["lone-buffer-image-crashes", "sub-buffer-list-is-unguarded"] {
            assert!(pocl.contains(&of_some_releases.to_owned()));
        }
        assert!(!pocl.contains(&"is-not-thread-safe".to_owned()));
    }

    #[test]
    fn a_wrong_item_is_named() {
        for (list, part) in [("+pocl,-amdd", "\"amdd\""), ("pocl", "+NAME"), ("+", "named \"\"")] {
            let error = Switches::parse(list).unwrap_err();
            assert!(error.to_string().contains(part), "{error}");
        }
    }
}
