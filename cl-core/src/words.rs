//! Text on its way to people.

use std::borrow::Cow;

/// `text` with everything escaped that could steer a terminal or reorder a line.
pub fn escape(text: &str) -> Cow<'_, str> {
    let steers = |c: char| {
        c.is_control()
            || matches!(c, '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(steers) {
        return Cow::Borrowed(text);
    }
    let mut escaped = String::new();
    for letter in text.chars() {
        match steers(letter) {
            true => escaped.extend(letter.escape_default()),
            false => escaped.push(letter),
        }
    }
    Cow::Owned(escaped)
}

/// The candidate that `word` is most likely a misspelling of, whatever its case.
#[cfg(feature = "spelling")]
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_ascii_lowercase();
    let allowed = (word.len() / 4).clamp(1, 3);
    let close_in_length =
        candidates.into_iter().filter(|name| name.len().abs_diff(word.len()) <= allowed);
    let scored =
        close_in_length.map(|name| (strsim::osa_distance(&word, &name.to_ascii_lowercase()), name));
    scored
        .filter(|&(distance, _)| distance <= allowed)
        .min_by_key(|scored| scored.0)
        .map(|scored| scored.1)
}
