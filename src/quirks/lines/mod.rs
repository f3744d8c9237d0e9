//! Remedies for drivers that count a source's lines without regard to `#line`.

pub(crate) mod log;
pub(crate) mod quotations;

/// One line of a text.
#[derive(Clone, Copy)]
struct Line<'a> {
    /// The name that `#line` last gave.
    file: Option<&'a str>,
    /// As `#line` has it.
    number: u32,
    kind: Kind<'a>,
}

#[derive(Clone, Copy)]
enum Kind<'a> {
    /// Without the parts of any comment that starts or ends on another line.
    Code {
        text: &'a str,
        is_in_function: bool,
    },
    /// A `#line`, which may be inside an `#if`.
    Renumbering {
        is_conditional: bool,
    },
    Include,
    /// Another directive, or no more than comments.
    Other,
}

/// What one line leaves open for the next.
#[derive(Default)]
struct Scanner {
    is_in_comment: bool,
    /// A directive or a `//` comment has ended in a backslash.
    is_continued: bool,
    braces: usize,
    /// The outermost open brace came after a parenthesis.
    is_in_function: bool,
    is_after_parenthesis: bool,
}

/// The lines of `text`, as Clang splits them. A `#line` counts even in a branch that is skipped.
fn lines(text: &str) -> Vec<Line<'_>> {
    let (mut scanner, mut lines) = (Scanner::default(), Vec::new());
    let (mut file, mut number, mut conditions) = (None, 1_u32, 0_usize);
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    for line in text.lines().flat_map(|line| line.split('\r')) {
        let (kind, directive) = scanner.scan(line);
        let renumbering = directive.and_then(renumbering);
        let is = |start| usize::from(directive.is_some_and(|name| name.starts_with(start)));
        conditions = (conditions + is("if")).saturating_sub(is("endif"));
        let kind =
            renumbering.map_or(kind, |_| Kind::Renumbering { is_conditional: conditions > 0 });
        lines.push(Line { file, number, kind });
        (number, file) = match renumbering {
            Some((next, name)) => (next, name.or(file)),
            None => (number.saturating_add(1), file),
        };
    }
    lines
}

/// Reads `line 7 "a.cl"`, or the `7 "a.cl"` that a preprocessor leaves.
fn renumbering(directive: &str) -> Option<(u32, Option<&str>)> {
    let rest = directive.strip_prefix("line").unwrap_or(directive).trim_start();
    let (digits, rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    let name = rest.trim_start().strip_prefix('"').and_then(|rest| rest.split('"').next());
    Some((digits.parse().ok()?, name))
}

impl Scanner {
    /// For a directive, it also gives what follows the `#`.
    fn scan<'a>(&mut self, line: &'a str) -> (Kind<'a>, Option<&'a str>) {
        let was_continued = std::mem::take(&mut self.is_continued);
        let mut is_in_function = self.is_in_function;
        let (mut start, mut end, mut at) = (0, line.len(), 0);
        let (mut has_code, mut has_line_comment, mut directive) = (false, false, None);
        while at < line.len() {
            let rest = &line.as_bytes()[at..];
            if self.is_in_comment {
                let Some(close) = line[at..].find("*/") else { break };
                start = if at == 0 { close + 2 } else { start };
                (self.is_in_comment, end, at) = (false, line.len(), at + close + 2);
                continue;
            }
            match rest {
                [b'/', b'/', ..] => (has_line_comment, at) = (true, line.len()),
                [b'/', b'*', ..] => (self.is_in_comment, end, at) = (true, at, at + 2),
                [b' ' | b'\t' | b'\x0b' | b'\x0c', ..] => at += 1,
                _ => {
                    if !std::mem::replace(&mut has_code, true) {
                        let signs = ["#", "%:", "??="].iter();
                        directive = signs.filter_map(|sign| line[at..].strip_prefix(sign)).next();
                    }
                    if directive.is_none() && !was_continued {
                        self.count(rest[0]);
                        is_in_function |= self.is_in_function;
                    }
                    at += literal_len(rest).unwrap_or(1);
                }
            }
        }
        let directive = directive.filter(|_| !was_continued).map(str::trim_start);
        let is_code = !was_continued && directive.is_none();
        self.is_continued = (!is_code || has_line_comment) && line.trim_end().ends_with('\\');
        let kind = match directive {
            Some(name) if name.starts_with("include") || name.starts_with("import") => {
                Kind::Include
            }
            _ if is_code && has_code => {
                Kind::Code { text: line[start..end].trim_ascii(), is_in_function }
            }
            _ => Kind::Other,
        };
        (kind, directive)
    }

    fn count(&mut self, byte: u8) {
        match byte {
            b'{' => {
                self.is_in_function |= self.braces == 0 && self.is_after_parenthesis;
                self.braces += 1;
            }
            b'}' => {
                self.braces = self.braces.saturating_sub(1);
                self.is_in_function &= self.braces > 0;
            }
            _ => {}
        }
        self.is_after_parenthesis = byte == b')';
    }
}

/// The length of the string or character literal that `text` starts with. An open one takes the line.
fn literal_len(text: &[u8]) -> Option<usize> {
    let quote = *text.first().filter(|quote| matches!(quote, b'"' | b'\''))?;
    let mut at = 1;
    while at < text.len() && text[at] != quote {
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    Some(text.len().min(at + 1))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn only_directives_renumber() {
        let text = "a\r\n/*\n#line 50\n*/ b \"/*\" // \\\n#line 60\n  # line 7 \"x.h\" // so\nc\r\
                    #define M \\\n#line 70\n# 20\nd /* e */ f /* g\n*/";
        let code = lines(text).into_iter().filter_map(|line| match line.kind {
            Kind::Code { text, .. } => Some((line.file, line.number, text)),
            _ => None,
        });
        let x = Some("x.h");
        assert_eq!(
            Vec::from_iter(code),
            [(None, 1, "a"), (None, 4, "b \"/*\" // \\"), (x, 7, "c"), (x, 20, "d /* e */ f")]
        );
    }

    #[test]
    fn any_text_can_be_scanned_and_is_given_back() {
        use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
        let config = Config { cases: 500, failure_persistence: None, ..Config::default() };
        let words = ["/*", "*/", "//", "\"", "'", "\\", "\n", "\r", "#line 2", "é", "){", "}", " "];
        let text = prop::collection::vec(prop::sample::select(words.to_vec()), 0..30);
        let property = |words: Vec<&str>| {
            let text = words.concat();
            let given = quotations::table(&text) + &text;
            prop_assert_eq!(quotations::without_table(&given), &text);
            Ok(())
        };
        let random = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
        TestRunner::new_with_rng(config, random).run(&text, property).unwrap();
    }
}
