//! Writing JSON objects. The library's core has no `serde`.

use std::fmt::{self, Write};

/// The members of an object, as text. Keys are ours, and need no escapes.
#[derive(Clone)]
pub(crate) struct Object(String);

impl Object {
    pub(crate) fn new() -> Self {
        Self(String::new())
    }

    fn with(mut self, key: &str, value: impl fmt::Display) -> Self {
        let comma = if self.0.is_empty() { "" } else { "," };
        // A `String` takes any text.
        let _ = write!(self.0, "{comma}\"{key}\":{value}");
        self
    }

    pub(crate) fn text(self, key: &str, text: &str) -> Self {
        self.with(key, Quoted(text))
    }

    pub(crate) fn number(self, key: &str, number: u64) -> Self {
        self.with(key, number)
    }

    pub(crate) fn sizes(self, key: &str, sizes: &[usize]) -> Self {
        self.with(key, format_args!("{sizes:?}"))
    }

    pub(super) fn flag(self, key: &str) -> Self {
        self.with(key, true)
    }

    pub(super) fn microseconds(self, key: &str, nanoseconds: u64) -> Self {
        self.with(key, format_args!("{}.{:03}", nanoseconds / 1000, nanoseconds % 1000))
    }

    pub(super) fn object(self, key: &str, object: &Self) -> Self {
        self.with(key, object)
    }
}

impl fmt::Display for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{{{}}}", self.0)
    }
}

struct Quoted<'a>(&'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        for character in self.0.chars() {
            match character {
                '"' | '\\' => write!(f, "\\{character}"),
                ..' ' => write!(f, "\\u{:04x}", u32::from(character)),
                _ => f.write_char(character),
            }?;
        }
        f.write_char('"')
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_stays_text() {
        let text = String::from_iter(('\0'..='\u{100}').chain(['\u{2028}', '🦀']));
        let inner = Object::new().sizes("sizes", &[1, 2]).microseconds("time", 1_002);
        let written = Object::new().text("text", &text).object("inner", &inner).to_string();
        assert_eq!(
            serde_json::from_str::<serde_json::Value>(&written).unwrap(),
            serde_json::json!({ "text": text, "inner": { "sizes": [1, 2], "time": 1.002 } })
        );
    }
}
