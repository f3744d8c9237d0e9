//! A compiler's log, with the files and lines that `#line` gives.

use super::{Kind, lines};
use crate::loader::Driver;
use crate::quirks::table::Quirk;
use std::collections::HashSet;

/// What NVIDIA's driver and Oclgrind call the text that they are given.
const NAMES_OF_THE_TEXT: [&str; 2] = ["<kernel>", "input.cl"];

/// A line of a log, cut around its `file:line`.
pub(crate) struct Message<'a> {
    before: &'a str,
    pub file: &'a str,
    pub line: u32,
    /// From the colon after the line on.
    after: &'a str,
}

impl<'a> Message<'a> {
    pub(crate) fn parse(text: &'a str) -> Option<Self> {
        // PoCL puts the level first. Lines that quote the source are indented, or have no level.
        let starts = ["error: ", "warning: ", "note: ", "In file included from "];
        let start = starts.iter().find(|start| text.starts_with(**start)).map(|start| start.len());
        if start.is_none() && !starts[..3].iter().any(|level| text.contains(&format!(" {level}"))) {
            return None;
        }
        let (before, rest) = text.split_at(start.unwrap_or(0));
        rest.match_indices(':').find_map(|(colon, _)| {
            let (line, column) = rest[colon + 1..].split_once(':')?;
            let is_position =
                column.starts_with(|it: char| it.is_ascii_digit()) || column.trim().is_empty();
            let line = line.parse().ok().filter(|_| is_position)?;
            let after = &rest[rest.len() - column.len() - 1..];
            Some(Self { before, file: &rest[..colon], line, after })
        })
    }

    #[cfg(feature = "kernels")]
    pub(crate) fn is_error(&self) -> bool {
        self.before == "error: " || self.after.contains(" error: ")
    }

    /// The message with another position.
    pub(crate) fn at(&self, file: &str, line: u32) -> String {
        format!("{}{file}:{line}{}", self.before, self.after)
    }
}

/// `log` as it would be if `driver` had followed the `#line`s of the text that it was given.
pub(crate) fn relocated(
    driver: &Driver,
    log: String,
    text: impl FnOnce() -> Option<String>,
) -> String {
    match log.lines().find_map(Message::parse).and_then(|_| text()) {
        Some(text) => relocate(&log, &text, driver.has(Quirk::LogIgnoresLineDirectives)),
        None => log,
    }
}

fn relocate(log: &str, text: &str, is_known_to_ignore: bool) -> String {
    let lines = lines(text);
    // If the first `#line` surely gives a name, a later message under another shows that it was ignored.
    let first = lines.windows(2).find(|pair| matches!(pair[0].kind, Kind::Renumbering { .. }));
    let is_evident = first.is_some_and(|pair| {
        matches!(pair[0].kind, Kind::Renumbering { is_conditional: false })
            && pair[1].file.is_some()
    });
    if !is_known_to_ignore && !is_evident {
        return log.to_owned();
    }
    let unescaped = |file: &str| file.replace("\\\\", "\\");
    let named = HashSet::<&str>::from_iter(lines.iter().filter_map(|line| line.file));
    let named = HashSet::<String>::from_iter(named.into_iter().map(unescaped));
    let has_headers = lines.iter().any(|line| matches!(line.kind, Kind::Include));
    let is_the_text = |file: &str| {
        // The driver has headers of its own, and `<built-in>` and its like.
        let may_be_another = has_headers || file.ends_with(".h") || file.starts_with('<');
        !named.contains(file)
            && (NAMES_OF_THE_TEXT.contains(&file) || is_evident && !may_be_another)
    };
    let moved = |original: &str| {
        let message = Message::parse(original).filter(|message| is_the_text(message.file))?;
        let line = lines.get((message.line as usize).checked_sub(1)?)?;
        Some(message.at(&line.file.map_or(message.file.to_owned(), unescaped), line.number))
    };
    log.split_inclusive('\n').map(|line| moved(line).unwrap_or_else(|| line.to_owned())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_become_those_of_the_directives() {
        let text = "first\n#line 1 \"src/a.cl\"\na\n#line 7 \"src/b.h\"\nb\n#line 30\nc\n";
        for is_known in [true, false] {
            for (logged, expected) in [
                (
                    "<kernel>:3:5: warning: so\n  a ? b :3:2;",
                    "src/a.cl:1:5: warning: so\n  a ? b :3:2;",
                ),
                ("C:\\Temp\\1.cl:5:9: error: no\n", "src/b.h:7:9: error: no\n"),
                ("warning: input.cl:7:1: so", "warning: src/b.h:30:1: so"),
                ("In file included from <kernel>:3:\n", "In file included from src/a.cl:1:\n"),
            ] {
                assert_eq!(relocate(logged, text, is_known), expected);
            }
            for right in [
                "<kernel>:1:1: error: no",
                "<kernel>:99:1: error: no",
                "src/a.cl:3:1: error: no",
                "cl_kernel.h:3:3: note: here",
                "<built-in>:3:9: note: here",
            ] {
                assert_eq!(relocate(right, text, is_known), right);
            }
        }
    }

    #[test]
    fn what_may_be_right_is_left_alone() {
        let (log, unnamed) = ("input.cl:2:1: error: no", "#line 40\na\n");
        assert_eq!(relocate(log, unnamed, true), "input.cl:40:1: error: no");
        assert_eq!(relocate(log, unnamed, false), log);
        assert_eq!(relocate("1.cl:2:1: error: no", unnamed, true), "1.cl:2:1: error: no");
        let (log, skipped) = ("input.cl:4:1: error: no", "#if 0\n#line 9 \"a.cl\"\n#endif\na");
        assert_eq!(relocate(log, skipped, false), log);
        let (log, including) =
            ("other.cl:2:1: error: no", "#line 9 \"a.cl\"\n#include \"other.cl\"");
        assert_eq!(relocate(log, including, true), log);
    }
}
