//! What a log or a page puts before and after each line of a report, taken off.
//!
//! No format is known by name. A few labels are looked for anywhere in each line, and whatever
//! stands around them on all those lines is the frame. Its numbers, and words that differ, may vary.

use super::{joined, labels};
use crate::{Error, Result};
use std::collections::BTreeSet;

/// Starts of labels that every form has, and that even a short excerpt is likely to.
const LANDMARKS: [&str; 13] = [
    "Number of ",
    "Platform ",
    "Device ",
    "Driver Version",
    "Max ",
    "Global memory ",
    "Local memory ",
    "Image support",
    "#PLATFORMS",
    "#DEVICES",
    "CL_PLATFORM_",
    "CL_DEVICE_",
    "CL_DRIVER_",
];

/// No frame is looked for that is wider on one side.
const WIDTH_LIMIT: usize = 256;
/// A prefix may hold a landmark or two of its own.
const TRIES: usize = 3;
const FRAME_LIMIT: usize = 16;
/// More lines of one frame teach nothing new.
const SAMPLE_LIMIT: usize = 2000;

/// Markup can start with these, and no value does end with one on every line.
const MARKUP: &str = "<\\`|$^*\"';,~¶↵⏎␊␍";
const JSON: &str = "\",";

/// A line with a label, cut where that starts.
struct Anchor<'a> {
    before: &'a str,
    rest: &'a str,
    label: &'a str,
    is_json: bool,
}

fn anchor(line: &str) -> Option<Anchor<'_>> {
    let starts = line.bytes().take(WIDTH_LIMIT).enumerate();
    let cuts =
        starts.filter(|(_, byte)| b"NPDMGLI#C".contains(byte)).map(|(at, _)| line.split_at(at));
    let marked =
        cuts.filter(|(_, rest)| LANDMARKS.iter().any(|landmark| rest.starts_with(landmark)));
    marked.take(TRIES).find_map(|(before, rest)| {
        if let Some(before) = before.strip_suffix('"').filter(|_| rest.starts_with("CL_")) {
            let label = rest.split_once("\":")?.0;
            let is_indented = !before.contains('{');
            return is_indented.then_some(Anchor { before, rest, label, is_json: true });
        }
        let label = rest.get(..labels::find(rest)?.column)?;
        // `--raw` names the platform and the device in brackets, which is no part of the frame.
        let raw = before.trim_end().strip_suffix(']').and_then(|it| it.rsplit_once('['));
        let raw = raw.filter(|it| it.1.contains('/') && rest.starts_with(['C', '#']));
        Some(Anchor { before: raw.map_or(before, |it| it.0), rest, label, is_json: false })
    })
}

/// Whether `line` holds a label after other text.
pub(super) fn hides_a_label(line: &str) -> bool {
    anchor(line).is_some_and(|found| !found.before.trim().is_empty())
}

/// Cuts the first token off: a run of letters and digits, or one other character.
fn first_token(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_start();
    let run = text.find(|letter: char| !letter.is_alphanumeric()).unwrap_or(text.len());
    Some(text.split_at(run.max(text.chars().next()?.len_utf8())))
}

fn last_token(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_end();
    let before = text.trim_end_matches(char::is_alphanumeric).len();
    let (rest, token) =
        text.split_at(before.min(text.len() - text.chars().next_back()?.len_utf8()));
    Some((token, rest))
}

type Cut = fn(&str) -> Option<(&str, &str)>;

fn tokens(mut text: &str, cut: Cut) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let token;
        (token, text) = cut(text)?;
        Some(token)
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Piece<'a> {
    Exact(&'a str),
    /// A word with a digit in it.
    Number,
    Word,
}

impl<'a> Piece<'a> {
    fn of(token: &'a str) -> Self {
        if token.contains(|it: char| it.is_ascii_digit()) {
            Self::Number
        } else {
            Self::Exact(token)
        }
    }

    fn takes(self, token: &str) -> bool {
        self == Piece::of(token) || self == Self::Word && token.starts_with(char::is_alphanumeric)
    }

    /// The narrowest piece that takes `token` too.
    fn widened(self, token: &str) -> Option<Self> {
        let is_word = !matches!(self, Self::Exact(own) if !Self::Word.takes(own));
        [self, Self::Word].into_iter().take(1 + usize::from(is_word)).find(|it| it.takes(token))
    }
}

struct Frame<'a> {
    prefix: Vec<Piece<'a>>,
    /// From the end of the line inwards.
    suffix: Vec<Piece<'a>>,
    anchors: Vec<Anchor<'a>>,
}

impl<'a> Frame<'a> {
    /// The prefix that also fits `before`, if that differs only in its words.
    fn widened(&self, before: &str) -> Option<Vec<Piece<'a>>> {
        let mut tokens = tokens(before, first_token);
        let widened: Option<_> = self.prefix.iter().map(|it| it.widened(tokens.next()?)).collect();
        widened.filter(|_| tokens.next().is_none())
    }

    fn label_count(&self) -> usize {
        BTreeSet::from_iter(self.anchors.iter().map(|anchor| anchor.label.trim_end())).len()
    }

    fn learn_suffix(&mut self) {
        // The last line may have no break to mark.
        let lines = &self.anchors[..self.anchors.len() - usize::from(self.anchors.len() > 3)];
        let Some(first) = lines.first() else { return };
        let mut shared: Vec<_> =
            tokens(first.rest, last_token).take(WIDTH_LIMIT).map(Piece::of).collect();
        for line in lines {
            let pairs = shared.iter().zip(tokens(line.rest, last_token));
            shared.truncate(pairs.take_while(|(piece, token)| piece.takes(token)).count());
        }
        let opens = |piece: &Piece<'_>| matches!(piece, Piece::Exact(mark) if MARKUP.contains(mark) && !(first.is_json && JSON.contains(mark)));
        shared.truncate(shared.iter().rposition(opens).map_or(0, |at| at + 1));
        self.suffix = shared;
    }

    /// Lines of two sources, such as containers, that take turns would make one false device.
    fn check_sources(&self) -> Result<()> {
        let source = |anchor: &Anchor<'a>| -> Vec<&str> {
            let is_name = |word: &&str| {
                word.len() > 3 && word.trim_start_matches('[').starts_with(char::is_alphabetic)
            };
            anchor.before.split_whitespace().filter(is_name).collect()
        };
        let runs: Vec<_> = self.anchors.chunk_by(|a, b| source(a) == source(b)).collect();
        let mut seen = BTreeSet::new();
        for (at, run) in runs.iter().enumerate() {
            let (ours, labels) = (source(&run[0]), || run.iter().map(|anchor| anchor.label));
            // A log's level may come and go too, but only a second source repeats the first's labels.
            if !seen.insert(ours.clone())
                && let Some(other) = runs.get(at.wrapping_sub(1))
                && other.iter().any(|line| labels().any(|label| label == line.label))
            {
                return Err(Error::invalid_data(format!(
                    "it mixes the lines of two reports, from {:?} and {:?}: keep those of one",
                    ours.join(" "),
                    source(&other[0]).join(" ")
                )));
            }
        }
        Ok(())
    }

    fn inside<'line>(&self, line: &'line str) -> Option<&'line str> {
        let strip = |line: &'line str, pieces: &[Piece<'_>], cut: Cut| {
            pieces.iter().try_fold(line, |rest, piece| match cut(rest) {
                // An empty line may lack part of its frame.
                None => Some(""),
                Some((token, rest)) => piece.takes(token).then_some(rest),
            })
        };
        match strip(line, &self.prefix, first_token) {
            Some(rest) => Some(strip(rest, &self.suffix, last_token).unwrap_or(rest)),
            None => strip(line, &self.suffix, last_token).filter(|rest| rest.trim().is_empty()),
        }
    }

    /// `line` without the prefixes that rows brought along when they were joined to it.
    fn without_inner_prefixes(&self, line: &str) -> String {
        // Numbers and words alone could as well be the end of a value.
        if !self.prefix.iter().any(|piece| matches!(piece, Piece::Exact(_))) {
            return line.to_owned();
        }
        let (mut bare, mut rest) = (String::new(), line);
        while let Some(gap) = rest.find(' ') {
            let word = rest[gap..].trim_start();
            bare += &rest[..rest.len() - word.len()];
            let row = self.prefix.iter().try_fold(word, |text, piece| {
                first_token(text).filter(|(token, _)| piece.takes(token)).map(|(_, rest)| rest)
            });
            rest = row.filter(|row| labels::find(row.trim_start()).is_some()).unwrap_or(word);
        }
        bare + rest
    }
}

fn frames(text: &str) -> Vec<Frame<'_>> {
    let mut frames: Vec<Frame<'_>> = Vec::new();
    // What stands before a label may be the row before it, whose line break was lost.
    let follows_a_row = |anchor: &Anchor<'_>| {
        let before = anchor.before.trim();
        labels::find(before).is_some_and(|found| !found.value.is_empty() || before.contains(' '))
            || joined::continues_a_list(before)
    };
    for anchor in text.lines().filter_map(anchor).filter(|anchor| !follows_a_row(anchor)) {
        let known =
            frames.iter_mut().find_map(|frame| Some((frame.widened(anchor.before)?, frame)));
        if let Some((prefix, frame)) = known {
            frame.prefix = prefix;
            frame.anchors.extend((frame.anchors.len() < SAMPLE_LIMIT).then_some(anchor));
            continue;
        }
        if frames.len() == FRAME_LIMIT {
            frames.retain(|frame| frame.anchors.len() > 1);
        }
        let prefix = tokens(anchor.before, first_token).map(Piece::of).collect();
        let frame = Frame { prefix, suffix: Vec::new(), anchors: vec![anchor] };
        frames.extend((frames.len() < FRAME_LIMIT).then_some(frame));
    }
    // Beside a report, another program's output must look much like one to count.
    let most = frames.iter().map(Frame::label_count).max().unwrap_or(0);
    frames.retain(|frame| frame.label_count() >= most.clamp(2, 5));
    frames.iter_mut().for_each(Frame::learn_suffix);
    frames.sort_by_key(|frame| std::cmp::Reverse(frame.prefix.len()));
    frames
}

/// `text` without its frames. Lines keep their numbers.
pub(super) fn removed(text: String) -> Result<String> {
    let mut frames = frames(&text);
    frames.retain(|frame| !frame.prefix.is_empty() || !frame.suffix.is_empty());
    if frames.is_empty() {
        return Ok(text);
    }
    frames.iter().try_for_each(Frame::check_sources)?;
    let mut bare = String::with_capacity(text.len());
    for ended in text.split_inclusive('\n') {
        let line = ended.trim_end_matches('\n');
        // A line outside the frame keeps its label, whatever word that starts with.
        let is_bare = || labels::find(line.trim_start()).is_some_and(|found| found.stands_apart);
        let fits = |frame: &Frame<'_>| {
            frame.inside(line).filter(|_| frame.prefix.is_empty() || !is_bare())
        };
        let found = frames.iter().find_map(|frame| Some((frame, fits(frame)?)));
        let inside = found.map_or(line, |(_, inside)| inside);
        match found {
            Some((frame, _)) => bare += &frame.without_inner_prefixes(inside),
            None => bare += line,
        }
        // A mark at its end shows that the last line is whole.
        let is_marked = !line.trim_end().ends_with(inside.trim_end());
        bare.extend((line.len() < ended.len() || is_marked).then_some('\n'));
    }
    Ok(bare)
}
