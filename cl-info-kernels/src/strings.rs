//! Strings in the macro's input: literals, `concat!` and `env!`.
//!
//! A macro gets its input unexpanded, so it has to carry out those two itself.

use crate::tokens::{Fault, call, fault, items};
use proc_macro::TokenTree;

const EXPECTED: &str = "expected a string in quotes, `concat!(…)` or `env!(…)`";

/// A string's value.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Value {
    pub(crate) text: String,
    /// Each of its lines starts on the next line of the Rust file.
    pub(crate) keeps_lines: bool,
}

/// Works out strings, and notes what they depend on.
#[derive(Default)]
pub(crate) struct Strings {
    /// The names of the environment variables that were read.
    pub(crate) variables: Vec<String>,
}

impl Strings {
    pub(crate) fn value(&mut self, tokens: &[TokenTree]) -> Result<Value, Fault> {
        let text = match (tokens, call(tokens)) {
            ([TokenTree::Literal(written)], _) => {
                return literal(&written.to_string()).ok_or_else(|| fault(tokens, EXPECTED));
            }
            ([TokenTree::Ident(name)], _) => {
                let why = format!("a macro cannot see the value of `{name}`");
                return Err(fault(tokens, format!("{EXPECTED}: {why}")));
            }
            (_, Some((name, inside))) => match (name.as_str(), &items(&inside)[..]) {
                ("concat!", pieces) => {
                    pieces.iter().map(|piece| self.piece(piece)).collect::<Result<_, _>>()?
                }
                ("env!", [name] | [name, _]) => self.variable(name)?,
                ("include_str!", _) => {
                    return Err(fault(tokens, "to join files, list them: `[\"a.cl\", \"b.cl\"]`"));
                }
                _ => return Err(fault(tokens, EXPECTED)),
            },
            _ => return Err(fault(tokens, EXPECTED)),
        };
        Ok(Value { text, keeps_lines: false })
    }

    /// An argument of `concat!`, which may also be a whole number.
    fn piece(&mut self, tokens: &[TokenTree]) -> Result<String, Fault> {
        if let [only] = tokens
            && let Ok(number) = only.to_string().parse::<u64>()
        {
            return Ok(number.to_string());
        }
        Ok(self.value(tokens)?.text)
    }

    fn variable(&mut self, tokens: &[TokenTree]) -> Result<String, Fault> {
        let name = self.value(tokens)?.text;
        let value = std::env::var(&name).map_err(|error| match name.as_str() {
            "OUT_DIR" => {
                format!("`OUT_DIR`: {error}: Cargo sets it for a crate with a build script")
            }
            _ => format!("`{name}`: {error}"),
        });
        self.variables.push(name);
        value.map_err(|message| fault(tokens, message))
    }
}

/// `None` unless `written` is a string literal.
fn literal(written: &str) -> Option<Value> {
    let inside = written.trim_start_matches('r').trim_matches('#');
    let mut rest = inside.strip_prefix('"')?.strip_suffix('"')?;
    if written.starts_with('r') {
        return Some(Value { text: rest.into(), keeps_lines: true });
    }
    let mut value = Value { text: String::new(), keeps_lines: true };
    // How many more lines the value has than the literal, so far.
    let mut surplus = 0;
    while let Some(first) = rest.chars().next() {
        if let Some(next_line) = rest.strip_prefix("\\\n") {
            let after = next_line.trim_start_matches([' ', '\t', '\n', '\r']);
            surplus -= rest[..rest.len() - after.len()].matches('\n').count() as i64;
            rest = after;
            continue;
        }
        value.keeps_lines &= surplus == 0 || !value.text.ends_with('\n');
        let (character, after) = match rest.strip_prefix('\\') {
            Some(escaped) => escape(escaped)?,
            None => (first, &rest[first.len_utf8()..]),
        };
        surplus += i64::from(character == '\n' && first != '\n');
        value.text.push(character);
        rest = after;
    }
    Some(value)
}

/// The character that `text` stands for behind a backslash, and the rest.
fn escape(text: &str) -> Option<(char, &str)> {
    let (first, rest) = text.split_at_checked(1)?;
    let (digits, rest) = match first {
        "x" => rest.split_at_checked(2)?,
        "u" => rest.strip_prefix('{')?.split_once('}')?,
        "n" => return Some(('\n', rest)),
        "r" => return Some(('\r', rest)),
        "t" => return Some(('\t', rest)),
        "0" => return Some(('\0', rest)),
        _ => return Some((first.chars().next()?, rest)),
    };
    Some((char::from_u32(u32::from_str_radix(&digits.replace('_', ""), 16).ok()?)?, rest))
}

#[cfg(test)]
mod tests {
    use super::{Value, literal};

    #[test]
    fn a_literal_has_the_value_that_rust_gives_it() {
        macro_rules! check {
            ($($written:literal => $keeps_lines:literal,)*) => {$(
                let expected = Value { text: $written.into(), keeps_lines: $keeps_lines };
                assert_eq!(literal(stringify!($written)), Some(expected));
            )*};
        }
        check! {
            "\x41\u{e_9}é\t\r\0\\\"\'\n" => true,
            r##"#"a\n"#"## => true,
            "a\n\
             b
             c" => true,
            "a\nb" => false,
            "a \
             b
             c" => false,
        }
        assert_eq!([literal("b\"a\""), literal("1")], [None, None]);
    }
}
