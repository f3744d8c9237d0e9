//! Seeing that a user's text stays one expression when it is put between parentheses in a source.
//! Whether it is valid is for the compiler to say.

use crate::call::invalid;
use cl_info::Result;

/// C's other spellings of braces, brackets and `#`, and the operator that makes a directive.
const DISGUISES: [&str; 7] = ["<%", "%>", "<:", ":>", "%:", "??", "_Pragma"];

/// The text without its comments.
pub(crate) fn single_expression(text: &str) -> Result<String> {
    let refuse =
        |why: String| Err(invalid(format!("`{}` is not one expression: {why}", text.trim())));
    let (mut rest, mut clean, mut open) =
        (text.trim_start_matches('\u{feff}'), String::new(), Vec::new());
    while let Some(first) = rest.chars().next() {
        if let Some(disguise) = DISGUISES.iter().find(|it| rest.starts_with(**it)) {
            return refuse(format!("it has `{disguise}`"));
        }
        let (kept, len) = match first {
            '/' if rest.starts_with("//") => (" ", rest.find(['\n', '\r']).unwrap_or(rest.len())),
            '/' if rest.starts_with("/*") => match rest[2..].find("*/") {
                Some(end) => (" ", end + 4),
                None => return refuse("a comment is not closed".into()),
            },
            '\'' => match rest.as_bytes() {
                [_, b'\\', b' '..=b'~', b'\'', ..] => (&rest[..4], 4),
                [_, inner @ b' '..=b'~', b'\'', ..] if !b"\\'".contains(inner) => (&rest[..3], 3),
                _ => return refuse("a `'` starts no constant such as 'a' or '\\n'".into()),
            },
            '(' | '[' => {
                open.push(first);
                (&rest[..1], 1)
            }
            ')' | ']' if open.pop() == Some(if first == ')' { '(' } else { '[' }) => {
                (&rest[..1], 1)
            }
            ')' | ']' => return refuse(format!("a `{first}` closes nothing")),
            ',' if open.is_empty() => return refuse("it has a `,` outside parentheses".into()),
            '\n' => ("\n", 1),
            // Text from a web page may have other spaces than ASCII's.
            _ if first.is_whitespace() => (" ", first.len_utf8()),
            _ if first.is_ascii_alphanumeric() || "_.,+-*/%<>=!&|^~?:".contains(first) => {
                (&rest[..1], 1)
            }
            _ if first.is_ascii_graphic() => return refuse(format!("it has a `{first}`")),
            _ => {
                return refuse(format!(
                    "it has the character {first:?}, U+{:04X}",
                    u32::from(first)
                ));
            }
        };
        clean += kept;
        rest = &rest[len..];
    }
    match open.pop() {
        Some(bracket) => refuse(format!("a `{bracket}` is not closed")),
        None if clean.trim().is_empty() => refuse("it is empty".into()),
        None => Ok(clean),
    }
}

pub(crate) fn check_name(name: &str) -> Result<()> {
    let is_identifier = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
    match is_identifier {
        true => Ok(()),
        false => Err(invalid(format!(
            "`{name}` is not a name: that is a letter, and then letters, digits and `_`"
        ))),
    }
}
