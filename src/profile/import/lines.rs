//! A report's lines, with those that a terminal broke joined again.

use super::answer::Style;
use super::{labels, paste};
use std::borrow::Cow;

/// What was done to the report as a whole.
pub(super) struct Look {
    /// Runs of spaces have become one, as on a web page.
    pub is_squeezed: bool,
    /// The width of the terminal that broke its lines.
    wrap: Option<usize>,
}

impl Look {
    pub(super) fn lines<'a>(&self, text: &'a str) -> Lines<'a> {
        Lines { rest: text, number: 0, wrap: self.wrap }
    }

    pub(super) fn of(text: &str) -> Self {
        let (mut apart, mut close, mut widest) = (0, 0, 0);
        for line in text.lines() {
            let Some(found) = labels::find(paste::body(line)) else { continue };
            widest = line.len().max(widest);
            if found.style == Style::Text && !found.value.is_empty() {
                *(if found.stands_apart { &mut apart } else { &mut close }) += 1;
            }
        }
        let pairs = text.lines().zip(text.lines().skip(1));
        let broken = pairs.filter(|(line, next)| line.len() == widest && goes_on(next)).count();
        Self { is_squeezed: close > apart, wrap: (broken >= 3 && widest >= 60).then_some(widest) }
    }
}

/// Whether `next` can be the rest of a broken line.
fn goes_on(next: &str) -> bool {
    let body = paste::body(next);
    !body.is_empty() && labels::find(body).is_none_or(|found| !found.stands_apart)
}

pub(super) struct Line<'a> {
    pub number: usize,
    pub text: Cow<'a, str>,
    /// Whether anything follows it, to show that it was not cut.
    pub is_whole: bool,
}

pub(super) struct Lines<'a> {
    pub rest: &'a str,
    number: usize,
    wrap: Option<usize>,
}

impl<'a> Iterator for Lines<'a> {
    type Item = Line<'a>;

    fn next(&mut self) -> Option<Line<'a>> {
        let mut line = Line { number: self.number + 1, text: Cow::Borrowed(""), is_whole: true };
        while !self.rest.is_empty() {
            let ended = self.rest.split_once('\n');
            let piece;
            (piece, self.rest) = ended.unwrap_or((self.rest, ""));
            self.number += 1;
            line.text += piece;
            line.is_whole = ended.is_some() || piece.ends_with('`') || piece.ends_with("</pre>");
            if Some(piece.len()) != self.wrap || !self.rest.lines().next().is_some_and(goes_on) {
                if line.text.contains("\\_") {
                    line.text = Cow::Owned(line.text.replace("\\_", "_"));
                }
                return Some(line);
            }
        }
        None
    }
}
