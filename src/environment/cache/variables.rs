//! The environment variables that go into every key.

use crate::loader::Driver;
use crate::program::outside::{self, OptionVariables};
use crate::quirks::variables::DriverVariables;

/// Those that were set when the cache was made.
#[derive(Clone, Default)]
pub(super) struct Variables {
    /// Those that hold compiler options. Every key has them, whatever the driver.
    options: OptionVariables,
    others: DriverVariables,
}

impl Variables {
    pub fn read(driver: &Driver) -> Self {
        Self { options: outside::option_variables(), others: DriverVariables::read(driver) }
    }

    /// What the device's key takes from them. Exports depend on this exact text.
    pub fn spelling(&self) -> String {
        let mut lines = Vec::new();
        for (name, value) in &self.options {
            lines.push(format!("{name}={value}"));
        }
        for (name, value) in self.others.settings() {
            lines.push(format!("{name}={value:?}"));
        }
        lines.join("\n")
    }

    /// Why a key with these values would not describe a build with the option variables `now`.
    pub fn obstacle(&self, now: &OptionVariables) -> Option<&'static str> {
        let options = self.options.iter().map(|(_, value)| value);
        let mut values = options.chain(self.others.settings().iter().map(|(_, value)| value));
        let reaches_outside = |value: &String| {
            value.split_whitespace().any(outside::names_a_file) || outside::names_the_clock(value)
        };
        if self.options != *now || outside::have_changed(now) {
            Some("a variable with compiler options has changed")
        } else if values.any(reaches_outside) {
            Some("a variable makes the compiler read a file or the clock")
        } else {
            self.others.obstacle()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_are_spelt_as_in_format_1() {
        let options = [("A", "-x y"), ("B", "")].map(|(a, b)| (a, b.to_owned())).into();
        assert_eq!(Variables { options, ..Variables::default() }.spelling(), "A=-x y\nB=");
    }
}
