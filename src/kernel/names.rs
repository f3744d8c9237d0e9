//! Finding a parameter by its name or its position.

use crate::{Error, Kernel, Result};
use sealed::{ParameterRef, ToParameterRef};

/// What PoCL puts before a name that a built-in function has too.
pub(crate) const RENAMED: &str = "_cl_";

/// A parameter's name, or its position from zero.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is neither a parameter's name nor its position",
    label = "expected a `&str` or a `usize`"
)]
pub trait NameOrPosition: ToParameterRef {}

mod sealed {
    pub enum ParameterRef<'a> {
        Name(&'a str),
        Position(usize),
    }

    pub trait ToParameterRef {
        fn parameter_ref(&self) -> ParameterRef<'_>;
    }
}

impl NameOrPosition for usize {}

impl ToParameterRef for usize {
    #[inline]
    fn parameter_ref(&self) -> ParameterRef<'_> {
        ParameterRef::Position(*self)
    }
}

impl<S: AsRef<str> + ?Sized> NameOrPosition for &S {}

impl<S: AsRef<str> + ?Sized> ToParameterRef for &S {
    #[inline]
    fn parameter_ref(&self) -> ParameterRef<'_> {
        ParameterRef::Name((*self).as_ref())
    }
}

/// A name's length and as much of its end as fits, where names differ most. It is all of a short one.
#[inline]
fn name_tag(name: &str) -> u64 {
    let end = &name.as_bytes()[name.len().saturating_sub(7)..];
    end.iter().fold(0, |tag, byte| tag << 8 | u64::from(*byte)) << 8 | name.len().min(255) as u64
}

impl Kernel {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn position_of(&mut self, parameter: &impl NameOrPosition) -> Result<usize> {
        match parameter.parameter_ref() {
            ParameterRef::Position(index) if index < self.held.len() => Ok(index),
            ParameterRef::Position(index) => Err(self.no_position(index)),
            ParameterRef::Name(name) => match self.position_by_tag(name) {
                Some(index) => Ok(index),
                None => self.position_by_name(name),
            },
        }
    }

    #[cold]
    fn no_position(&self, index: usize) -> Error {
        let count = self.held.len();
        self.blame(Error::invalid(format!("it has {count} parameters, and none at {index}")), None)
    }

    /// Finds most names without reading them.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn position_by_tag(&self, wanted: &str) -> Option<usize> {
        let tag = name_tag(wanted);
        let index = self.name_tags.iter().position(|it| *it == tag)?;
        (wanted.len() < size_of_val(&tag) || self.reported_name(index) == Some(wanted))
            .then_some(index)
    }

    fn position_by_name(&mut self, wanted: &str) -> Result<usize> {
        let all = 0..self.held.len();
        if self.name_tags.is_empty() {
            let tag = |index| self.reported_name(index).map_or(u64::MAX, name_tag);
            self.name_tags = all.clone().map(tag).collect();
        }
        let find = |name: fn(&Self, usize) -> Option<&str>| {
            all.clone().find(|index| name(self, *index) == Some(wanted))
        };
        let found = find(Self::reported_name).or_else(|| find(Self::parameter_name));
        found.ok_or_else(|| self.blame(self.no_parameter(wanted), None))
    }

    #[cold]
    fn no_parameter(&self, wanted: &str) -> Error {
        let names = (0..self.held.len()).filter_map(|index| self.parameter_name(index));
        match Vec::from_iter(names).join(", ") {
            _ if self.held.is_empty() => Error::invalid("it has no parameters"),
            known if known.is_empty() => Error::unsupported(format!(
                "the driver does not name its parameters: give the position of `{wanted}`"
            )),
            known => Error::invalid(format!("it has no parameter `{wanted}`, but {known}")),
        }
    }

    fn reported_name(&self, index: usize) -> Option<&str> {
        Some(self.parameter_at(index)?.name.as_str()).filter(|name| !name.is_empty())
    }

    /// As the source has it, if the driver gave one.
    pub(super) fn parameter_name(&self, index: usize) -> Option<&str> {
        let name = self.reported_name(index)?;
        Some(name.strip_prefix(RENAMED).unwrap_or(name)).filter(|name| !name.is_empty())
    }
}
