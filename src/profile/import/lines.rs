//! A report's lines as clinfo wrote them: broken ones are joined, and joined ones are parted.

use super::answer::Style;
use super::{joined, labels, paste};
use std::borrow::Cow;
use std::collections::VecDeque;
use std::ops::Range;

/// What was done to the report as a whole.
#[derive(Clone, Copy)]
pub(super) struct Look {
    /// Runs of spaces have become one, as on a web page.
    pub is_squeezed: bool,
    /// The width of the terminal that broke its lines.
    wrap: Option<usize>,
}

impl Look {
    pub(super) fn lines<'a>(&self, text: &'a str) -> Lines<'a> {
        Lines { rest: text, number: 0, look: *self, joined: None }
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
    /// It shared its line with other rows, so its label counts even with one space after it.
    pub was_joined: bool,
}

pub(super) struct Lines<'a> {
    rest: &'a str,
    number: usize,
    look: Look,
    joined: Option<JoinedRows<'a>>,
}

/// A line of several rows.
struct JoinedRows<'a> {
    line: Line<'a>,
    /// The places in `line` of the rows that are still to come.
    rows: VecDeque<Range<usize>>,
}

impl<'a> Lines<'a> {
    /// The text of the lines to come. Of those, only the current one is parted into its rows.
    pub(super) fn ahead(&self) -> impl Iterator<Item = &str> {
        let rows =
            self.joined.iter().flat_map(|it| it.rows.iter().map(|at| &it.line.text[at.clone()]));
        rows.chain(self.rest.lines())
    }

    fn next_joined_row(&mut self) -> Option<Line<'a>> {
        let JoinedRows { line, rows } = self.joined.as_mut()?;
        let text = Cow::Owned(line.text[rows.pop_front()?].to_owned());
        let is_whole = line.is_whole || !rows.is_empty();
        Some(Line { number: line.number, text, is_whole, was_joined: true })
    }

    fn next_unbroken(&mut self) -> Option<Line<'a>> {
        let mut line = Line {
            number: self.number + 1,
            text: Cow::Borrowed(""),
            is_whole: true,
            was_joined: false,
        };
        while !self.rest.is_empty() {
            let ended = self.rest.split_once('\n');
            let piece;
            (piece, self.rest) = ended.unwrap_or((self.rest, ""));
            self.number += 1;
            line.text += piece;
            line.is_whole = ended.is_some() || piece.ends_with('`') || piece.ends_with("</pre>");
            if Some(piece.len()) != self.look.wrap || !self.rest.lines().next().is_some_and(goes_on)
            {
                if line.text.contains("\\_") {
                    line.text = Cow::Owned(line.text.replace("\\_", "_"));
                }
                return Some(line);
            }
        }
        None
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = Line<'a>;

    fn next(&mut self) -> Option<Line<'a>> {
        if let Some(row) = self.next_joined_row() {
            return Some(row);
        }
        let line = self.next_unbroken()?;
        let body = paste::body(&line.text);
        let rows = joined::rows(body, self.look.is_squeezed);
        if rows.len() < 2 {
            return Some(line);
        }
        let line = Line { text: Cow::Owned(body.to_owned()), ..line };
        self.joined = Some(JoinedRows { line, rows: rows.into() });
        self.next_joined_row()
    }
}
