//! Rust names for C names.

use std::collections::HashSet;

const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum \
    extern false final fn for gen if impl in let loop macro match mod move mut override priv pub ref \
    return static struct trait true try type typeof unsafe unsized use virtual where while yield";

/// Not even `r#` makes names of these.
const NEVER: [&str; 5] = ["_", "self", "Self", "super", "crate"];

/// The names of one scope.
#[derive(Clone, Default)]
pub(crate) struct Names(HashSet<String>);

impl Names {
    pub(crate) fn without(reserved: &str) -> Self {
        Self(reserved.split_ascii_whitespace().map(str::to_owned).collect())
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.0.contains(name)
    }

    /// `wanted` as an identifier, with `_` behind it until it is free.
    pub(crate) fn take(&mut self, wanted: &str) -> String {
        self.take_avoiding(wanted, &Self::default())
    }

    /// As `take`, for a variable, which cannot have the name of a constant.
    pub(crate) fn take_avoiding(&mut self, wanted: &str, constants: &Self) -> String {
        let is_foreign = |letter: char| !letter.is_ascii_alphanumeric() && !letter.is_alphabetic();
        let mut name = bare(wanted).replace(is_foreign, "_");
        while NEVER.contains(&name.as_str()) || constants.has(&name) || !self.0.insert(name.clone())
        {
            name.push('_');
        }
        if KEYWORDS.split(' ').any(|keyword| keyword == name) { format!("r#{name}") } else { name }
    }
}

/// Without `r#`.
pub(crate) fn bare(name: &str) -> &str {
    name.strip_prefix("r#").unwrap_or(name)
}
