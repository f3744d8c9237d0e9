//! The comment that belongs to a declaration.

use crate::{Place, Source};
use std::ops::Range;

impl Source {
    /// The comments just above `place`, without their marks. A blank line ends them.
    pub fn comment_above(&self, place: Place) -> Option<String> {
        let text = &self.file(place).text;
        let (bytes, comments) = (&text.bytes, &text.outline().comments);
        let mut start = place.offset as usize;
        let before = comments.partition_point(|comment| comment.end <= start);
        let mut found: Vec<&Range<usize>> = Vec::new();
        for comment in comments[..before].iter().rev() {
            // Macros that expand to nothing may start the declaration's own line.
            let own_line = bytes[comment.end..start].iter().rev();
            let skipped = own_line.take_while(|byte| is_word_or_blank(**byte)).count();
            let between = &bytes[comment.end..start - if found.is_empty() { skipped } else { 0 }];
            let mut line_ends = between.iter().rev().filter(|byte| !matches!(byte, b' ' | b'\t'));
            let adjoins = line_ends.next().is_none_or(|end| *end == b'\n');
            let mut ahead = bytes[..comment.start].iter().rev();
            let starts_line =
                ahead.find(|byte| !matches!(byte, b' ' | b'\t')).is_none_or(|end| *end == b'\n');
            if !(adjoins && line_ends.next().is_none() && starts_line) {
                break;
            }
            found.push(comment);
            start = comment.start;
        }
        prose(found.into_iter().rev().map(|range| &bytes[range.clone()]))
    }

    /// The comment that follows a field or an enumerator on its line, or else those above it.
    pub fn comment_beside(&self, place: Place) -> Option<String> {
        let text = &self.file(place).text;
        let (comments, start) = (&text.outline().comments, place.offset as usize);
        let next = comments.get(comments.partition_point(|comment| comment.start < start));
        let beside = next.filter(|comment| {
            let mut between = text.bytes[start..comment.start].iter();
            // It is about the last declaration before it.
            between.find(|byte| matches!(byte, b';' | b'}' | b'\n')).is_none_or(|end| *end == b';')
                && between.all(|byte| matches!(byte, b' ' | b'\t'))
                && text.line(start) == text.line(comment.start)
        });
        match beside {
            Some(comment) => prose([&text.bytes[comment.clone()]].into_iter()),
            None => self.comment_above(place),
        }
    }
}

fn is_word_or_blank(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b' ' | b'\t')
}

fn prose<'a>(comments: impl Iterator<Item = &'a [u8]>) -> Option<String> {
    let mut lines: Vec<String> = Vec::new();
    for comment in comments.map(String::from_utf8_lossy) {
        let inside = match comment.strip_prefix("/*") {
            Some(block) => block.trim_end_matches('/').trim_matches('*'),
            None => comment.trim_start_matches('/'),
        };
        let inside = inside.trim_start_matches('!').trim_start_matches('<');
        lines.extend(inside.lines().map(|line| line.trim().trim_start_matches('*').trim().into()));
    }
    let prose = lines.join("\n").trim().to_owned();
    (!prose.is_empty()).then_some(prose)
}
