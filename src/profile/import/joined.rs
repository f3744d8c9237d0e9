//! Finding the rows in a line whose line breaks became spaces.
//!
//! A narrow terminal's copy loses some breaks and keeps clinfo's columns. A quote without a code
//! fence loses all the breaks of a paragraph, and the columns too, so only the labels tell.

use super::answer::{self, Style};
use super::labels::{self, Label, Labelled};
use super::paste;
use cl_core::Shape;
use std::ops::Range;

/// How far clinfo puts a value from the start of its label, at each depth of indentation.
const VALUE_COLUMNS: [usize; 3] = [46, 48, 50];
/// Processors' names hold runs of spaces, but none so long as this.
const PADDING: usize = 20;
/// Prose may mention a label or two. With single spaces, it takes this many to make a report.
const CONVINCING_ROWS: usize = 3;
/// More lines than this teach nothing new about how a text was wrapped.
const SAMPLE_LINES: usize = 10_000;

/// A row's start, and its label if we know that.
#[derive(Clone, Copy)]
struct Row<'a> {
    start: usize,
    found: Option<Labelled<'a>>,
    /// More than one space follows its label.
    is_aligned: bool,
}

impl<'a> Row<'a> {
    fn at(line: &'a str, start: usize) -> Self {
        let text = &line[start..];
        let found = labels::find(text);
        let is_aligned = found.is_some_and(|found| {
            let label = &text[..found.column];
            label.ends_with("  ") || label.trim_end_matches(' ').ends_with('\t')
        });
        Self { start, found, is_aligned }
    }

    fn value_start(&self) -> usize {
        self.start + self.found.map_or(0, |found| found.column)
    }

    /// The form of the report, unless rows with this label look the same in several.
    fn style(&self) -> Option<Style> {
        let found = self.found?;
        // One of AMD's headings has no colon.
        let is_heading = matches!(found.label, Label::Block(_) | Label::Trailer | Label::Loader);
        (!is_heading && found.label != Label::PlatformCount).then_some(found.style)
    }

    fn shape(&self) -> Option<Shape> {
        let Label::One(param) = self.found?.label else { return None };
        Some(param.shape)
    }

    /// Whether its value can hold any words, even those of a label.
    fn takes_any_text(&self) -> bool {
        matches!(self.shape(), Some(Shape::Text | Shape::Words(_)))
    }

    fn lists_extensions(&self) -> bool {
        let label = self.found.map(|found| found.label);
        matches!(label, Some(Label::One(param)) if answer::is_extension_list(param))
    }
}

/// A word of a line, and how many spaces stand before it.
struct Word<'a> {
    start: usize,
    text: &'a str,
    gap: usize,
}

fn words(line: &str) -> impl Iterator<Item = Word<'_>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let rest = line[end..].trim_start();
        let (start, text) = (line.len() - rest.len(), rest.split_whitespace().next()?);
        let gap = start - end;
        end = start + text.len();
        Some(Word { start, text, gap })
    })
}

/// Where the rows of `line` lie. Text before or after them counts as a row too.
pub(super) fn rows(line: &str, is_squeezed: bool) -> Vec<Range<usize>> {
    let mut rows = find_rows(line);
    let is_report = is_convincing(line, &rows, is_squeezed);
    if !is_report {
        rows.truncate(1);
    }
    let ends = rows.iter().skip(1).map(|row| row.start).chain([line.len()]);
    let mut ranges = Vec::new();
    for (row, end) in rows.iter().zip(ends) {
        let text = line[..end].trim_end();
        let end = text.len().max(row.start);
        let own_end = end_of_value(text, row, is_report).unwrap_or(end);
        ranges.extend([row.start..own_end, own_end..end].into_iter().filter(|it| !it.is_empty()));
    }
    ranges
}

fn find_rows(line: &str) -> Vec<Row<'_>> {
    let mut current = Row::at(line, 0);
    let (mut rows, mut style) = (vec![current], current.style());
    let mut placeholder_end = 0;
    for word in words(line).skip(1) {
        if word.start < current.value_start().max(placeholder_end) {
            continue;
        }
        // clinfo's note of a failed query names the parameter.
        if word.text.starts_with('<') && word.start == current.value_start() {
            let note = line[word.start..].bytes().take(256).position(|byte| byte == b'>');
            placeholder_end = word.start + note.unwrap_or(0);
            continue;
        }
        let known = known_row(line, &word, &current, style);
        let Some(next) = known.or_else(|| unknown_row(line, &word, &current)) else { continue };
        style = next.style().or(style);
        current = next;
        rows.push(next);
    }
    rows
}

/// The row that starts at `word`, if a label that we know does.
fn known_row<'a>(
    line: &'a str,
    word: &Word<'_>,
    current: &Row<'_>,
    style: Option<Style>,
) -> Option<Row<'a>> {
    // These rows have no margin, so a terminal's copy may have no space before them.
    let glued = word.text.strip_suffix("Number").filter(|before| !before.is_empty());
    if !labels::is_first_word(word.text) && glued.is_none() {
        return None;
    }
    let next = Row::at(line, word.start + glued.map_or(0, str::len));
    let found = next.found?;
    let is_in_column = next.is_aligned && VALUE_COLUMNS.contains(&found.column);
    let label = line[next.start..next.value_start()].trim_end();
    let is_ruled_out = match current.found {
        _ if glued.is_some() => !is_in_column,
        _ if style.zip(next.style()).is_some_and(|(ours, theirs)| ours != theirs) => true,
        // The end of a longer label that we do not know.
        None if next.is_aligned && found.style == Style::Text => word.gap < 2 && !is_in_column,
        None => false,
        // For a type that it does not know, AMD's program prints nothing, not even a line end.
        Some(_) if line[current.start..word.start].trim_end() == "Device Type:" => true,
        Some(_) if current.takes_any_text() && current.is_aligned => {
            !next.is_aligned && word.gap < 2 && found.label != Label::Trailer
        }
        Some(_) => false,
    };
    // Labels such as `Global` and `half` are also values, and words in names.
    let is_common_word =
        found.style == Style::Text && !label.contains(' ') && found.label != Label::Trailer;
    let is_label = !is_common_word
        || starts_like_a_figure(found.value) && (is_in_column || !current.takes_any_text());
    (is_label && !is_ruled_out).then_some(next)
}

/// A row of which only the form is known, such as one that a newer clinfo has added.
fn unknown_row<'a>(line: &'a str, word: &Word<'_>, current: &Row<'_>) -> Option<Row<'a>> {
    let rest = &line[word.start..];
    let is_raw = current.found.is_none_or(|found| found.style == Style::Raw);
    // `--raw` starts a device's rows with its place, such as `[POCL/0]`.
    let is_place = word.text.starts_with('[')
        && word.text.ends_with(']')
        && word.text.contains('/')
        && rest[word.text.len()..].trim_start().starts_with(['C', '#']);
    let is_parameter = current.takes_any_text()
        && ["CL_DEVICE_", "CL_PLATFORM_"].iter().any(|start| word.text.starts_with(start));
    let is_in_column = || {
        let has_value_at = |&column: &usize| {
            let Some([label @ .., b' ', b' ', first]) = rest.as_bytes().get(..=column) else {
                return false;
            };
            *first != b' ' && !label.trim_ascii_end().windows(2).any(|pair| pair == b"  ")
        };
        current.is_aligned
            && word.start > current.value_start()
            && word.gap >= 2
            && word.text.starts_with(|first: char| first.is_ascii_uppercase())
            && VALUE_COLUMNS.iter().any(has_value_at)
    };
    (is_raw && (is_place || is_parameter) || is_in_column()).then_some(Row {
        start: word.start,
        found: None,
        is_aligned: true,
    })
}

fn starts_like_a_figure(value: &str) -> bool {
    value.starts_with(|first: char| first.is_ascii_digit())
        || ["Yes", "No", "<", "(n/a)"].iter().any(|start| value.starts_with(start))
}

/// Whether `text` is the rest of a list whose label is on an earlier line.
pub(super) fn continues_a_list(text: &str) -> bool {
    text.starts_with("cl_") && text.split_whitespace().all(|word| word.contains('_'))
        || text.contains(" 0x") && text.trim_end().ends_with(')')
}

/// Whether `rows` are a report's, and not prose that mentions some labels.
fn is_convincing(line: &str, rows: &[Row<'_>], is_squeezed: bool) -> bool {
    let [first, second, ..] = rows else { return false };
    let labelled = || rows.iter().filter_map(|row| row.found);
    // Prose has no label of `--raw`, nor one with a colon.
    let has_own_labels = rows.iter().filter_map(Row::style).any(|style| style != Style::Text);
    rows[1..].iter().any(|row| row.is_aligned)
        || continues_a_list(&line[..second.start])
        || first.found.is_some() && (is_squeezed || first.is_aligned || has_own_labels)
        || labelled().count() >= CONVINCING_ROWS
            && labelled()
                .any(|it| starts_like_a_figure(it.value) || it.value.starts_with("OpenCL "))
}

/// Where a text value ends, if something else follows it in `text`, such as a prompt or prose.
fn end_of_value(text: &str, row: &Row<'_>, was_joined: bool) -> Option<usize> {
    let value = text.get(row.value_start()..).filter(|_| row.takes_any_text())?;
    let stray = if row.lists_extensions() {
        let word = words(value).find(|word| !word.text.contains('_'))?;
        // A list with a gap is left as it is, to be refused.
        let is_gap = word.text.starts_with(['<', '(', '[']) || paste::marks_a_gap(word.text);
        let is_cut_name = "cles".starts_with(word.text);
        (!is_gap && !is_cut_name && (was_joined || word.gap >= PADDING)).then_some(word)
    } else {
        words(value).find(|word| word.gap >= PADDING)
    };
    Some(row.value_start() + stray?.start)
}

/// `text` with each paragraph on one line, if its rows were joined and then wrapped at any word, as
/// mail does. Empty lines take the place of the others, so that later lines keep their numbers.
pub(super) fn unwrapped(text: String) -> String {
    if !is_wrapped(&text) {
        return text;
    }
    let (mut joined, mut taken_breaks) = (String::with_capacity(text.len()), 0);
    let mut lines = text.split_inclusive('\n').peekable();
    while let Some(line) = lines.next() {
        let is_blank = |line: &str| paste::body(line).is_empty();
        joined += line.trim();
        if !is_blank(line) && lines.peek().is_some_and(|next| !is_blank(next)) {
            joined.push(' ');
            taken_breaks += 1;
        } else if line.ends_with('\n') {
            joined += &"\n".repeat(1 + std::mem::take(&mut taken_breaks));
        }
    }
    joined
}

/// Whether many lines start with the end of one row, and go on with others.
fn is_wrapped(text: &str) -> bool {
    let (mut with_rows, mut aligned, mut with_several) = (0, 0, 0);
    // The lines that start inside a row, by the number of words before their first label.
    let mut by_lead = [0_usize; 16];
    for line in text.lines().take(SAMPLE_LINES).map(paste::body) {
        let rows = find_rows(line);
        let Some(first) = rows.iter().find(|row| row.found.is_some()) else { continue };
        let lead = &line[..first.start];
        with_rows += 1;
        if first.is_aligned {
            aligned += 1;
        } else if !lead.is_empty() && !continues_a_list(lead) {
            by_lead[words(lead).take(by_lead.len() - 1).count()] += 1;
            with_several += usize::from(rows.len() > 2);
        }
    }
    let is_many = |count: usize| count >= 2 && count * 20 >= with_rows;
    let (inside, most_alike) = (by_lead.iter().sum(), by_lead.into_iter().max().unwrap_or(0));
    // A log's prefix stands before labels too, but always has the same number of words.
    let leads_vary = is_many(inside) && (inside - most_alike) * 3 > inside;
    aligned * 2 < with_rows && (is_many(with_several) || leads_vary)
}
