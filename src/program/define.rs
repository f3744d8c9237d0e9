//! Rust values as the text of macros.

use crate::{Error, Result};

/// What [`ProgramBuilder::define`](super::builder::ProgramBuilder::define) takes.
///
/// | Value | Becomes |
/// |---|---|
/// | an integer | its digits |
/// | `f32`, `f64` | a literal of that type and exactly that value: `2.0f`, `2.0`, `INFINITY` |
/// | `bool` | `1` or `0` |
/// | `&str`, `String` | that OpenCL C, such as `float4` or `((a) * (b))` |
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the value of a macro",
    note = "pass a number, a `bool`, or OpenCL C as a string"
)]
pub trait MacroValue: sealed::Spell {}

impl<T: sealed::Spell + ?Sized> MacroValue for T {}

pub(crate) mod sealed {
    pub trait Spell {
        fn spell(&self) -> String;
    }
}

macro_rules! spell {
    ($($($type:ty),* => |$value:ident| $text:expr;)*) => {$($(
        impl sealed::Spell for $type {
            fn spell(&self) -> String {
                let $value = self;
                $text
            }
        }
    )*)*};
}

spell! {
    i8, i16, i32, i64, isize, u8, u16, u32, u64, usize => |value| integer(*value as i128);
    f32 => |value| real(f64::from(*value), format!("{value:?}f"));
    f64 => |value| real(*value, format!("{value:?}"));
    bool => |value| u8::from(*value).to_string();
    str, String => |value| value.to_owned();
}

impl<T: sealed::Spell + ?Sized> sealed::Spell for &T {
    fn spell(&self) -> String {
        T::spell(self)
    }
}

fn integer(value: i128) -> String {
    match i64::try_from(value) {
        // Its digits alone are too large for a `long`.
        Ok(i64::MIN) => format!("({}-1)", i64::MIN + 1),
        Ok(_) => value.to_string(),
        Err(_) => format!("{value}UL"),
    }
}

fn real(value: f64, literal: String) -> String {
    match value {
        f64::INFINITY => "INFINITY".to_owned(),
        f64::NEG_INFINITY => "-INFINITY".to_owned(),
        _ if value.is_nan() => "NAN".to_owned(),
        _ => literal,
    }
}

/// How a definition reaches the compiler.
pub(crate) enum Definition {
    /// As `-D`, which leaves the source's lines where they are.
    Option(String),
    /// As a line ahead of the source, since drivers differ on spaces and quotes in options.
    Line(String),
}

impl Definition {
    /// Refuses what would reach past the end of the definition.
    pub(crate) fn new(name: &str, value: &str) -> Result<Self> {
        if !is_macro_name(name) {
            return Err(Error::invalid(format!("{name:?} is not the name of a macro")));
        }
        if let Some(fault) = fault(value) {
            return Err(Error::invalid(format!("the value of the macro {name} {fault}")));
        }
        let rest =
            value.strip_prefix('-').filter(|it| it.starts_with(|it: char| it.is_ascii_digit()));
        let is_plain = rest.unwrap_or(value).chars().all(|it| is_word(it) || it == '.');
        Ok(match is_plain && !value.is_empty() && !name.contains('(') {
            true => Self::Option(format!(" -D{name}={value}")),
            false => Self::Line(format!("#define {name} {value}\n")),
        })
    }
}

fn is_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// `NAME`, or `NAME(a, b)`.
fn is_macro_name(text: &str) -> bool {
    let (name, list) = text.split_once('(').unwrap_or((text, ")"));
    let is_list = |list: &str| list.chars().all(|it| is_word(it) || ", .".contains(it));
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(is_word)
        && list.strip_suffix(')').is_some_and(is_list)
}

fn fault(value: &str) -> Option<&'static str> {
    if value.contains(['\n', '\r', '\0']) {
        return Some("has a line break or a NUL character");
    }
    if value.trim_end().ends_with('\\') || value.trim_end().ends_with("??/") {
        return Some("ends with a backslash");
    }
    let mut rest = value;
    while let Some(at) = rest.find(['/', '"', '\'']) {
        let (first, after) = rest[at..].split_at(1);
        let mut escaped = false;
        let closes = |it: char| {
            let closes = !escaped && first.starts_with(it);
            escaped = !escaped && it == '\\';
            closes
        };
        let next = match (first, after.strip_prefix('*')) {
            ("/", Some(comment)) => comment.split_once("*/").map(|(_, after)| after),
            ("/", None) => Some(if after.starts_with('/') { "" } else { after }),
            _ => after.split_once(closes).map(|(_, after)| after),
        };
        let Some(next) = next else { return Some("has a comment or a quote that is not closed") };
        rest = next;
    }
    None
}
