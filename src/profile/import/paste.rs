//! What terminals, mail, logs and web pages do to text, undone.

use std::borrow::Cow;

/// `text` with plain line ends and spaces, and no colours or `> ` quoting. Lines keep their numbers,
/// unless a `<br>` inside one breaks it.
pub(super) fn cleaned(text: &str) -> String {
    let mut cleaned = String::with_capacity(text.len());
    let lines = text.split('\n').flat_map(|line| line.trim_end_matches('\r').split('\r'));
    let mut lines = lines.enumerate().peekable();
    while let Some((index, line)) = lines.next() {
        cleaned.extend((index > 0).then_some('\n'));
        let line = plain(line);
        let mut rest = &*line;
        while let Some(quoted) = rest.trim_start().strip_prefix('>') {
            rest = quoted.strip_prefix(' ').unwrap_or(quoted);
        }
        // Quoted lines that were joined have their marks inside.
        let unmarked;
        if rest.len() < line.len() && rest.matches(" > ").count() > 1 {
            unmarked = Vec::from_iter(rest.split(' ').filter(|word| *word != ">")).join(" ");
            rest = &unmarked;
        }
        while let Some((before, after)) = split_at_break(rest) {
            cleaned.push_str(before);
            rest = after;
            // At the end of a line, the tag and the line's own end are one break.
            cleaned
                .extend((!after.trim_start().is_empty() || lines.peek().is_none()).then_some('\n'));
        }
        cleaned.push_str(rest);
    }
    // The last line is whole if any kind of line end follows it.
    cleaned.extend(text.ends_with('\r').then_some('\n'));
    cleaned
}

/// What stands before and after the first `<br>`, however that is spelt.
fn split_at_break(line: &str) -> Option<(&str, &str)> {
    const LONGEST_TAG: usize = 80;
    line.match_indices('<').find_map(|(at, _)| {
        let rest = &line[at + 1..];
        let (tag, after) = rest.split_at(rest.bytes().take(LONGEST_TAG).position(|it| it == b'>')?);
        let name = tag.split([' ', '/', '\\']).find(|word| !word.is_empty())?;
        name.eq_ignore_ascii_case("br").then(|| (&line[..at], &after[1..]))
    })
}

fn plain(line: &str) -> Cow<'_, str> {
    if line.bytes().all(|byte| (b' '..=b'~').contains(&byte) && byte != b'&') {
        return Cow::Borrowed(line);
    }
    let (mut plain, mut letters) = (String::new(), line.chars().peekable());
    while let Some(letter) = letters.next() {
        match letter {
            '\x1b' if letters.next_if_eq(&'[').is_some() => {
                letters.find(|letter| ('@'..='~').contains(letter));
            }
            '\u{feff}' | '\u{200b}' | '\0' | '\x1a' => {}
            '\u{a0}' | '\u{2007}' | '\u{202f}' => plain.push(' '),
            _ => plain.push(letter),
        }
    }
    const ENTITIES: [(&str, &str); 5] =
        [("&nbsp;", " "), ("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&amp;", "&")];
    Cow::Owned(ENTITIES.iter().fold(plain, |line, (entity, letter)| line.replace(entity, letter)))
}

/// `line` less its margins, its markup, and prefixes such as `[POCL/0]` or a log's time.
pub(super) fn body(line: &str) -> &str {
    let mut line = line.trim();
    let fence = line.trim_start_matches(['`', '~']);
    if line.len() - fence.len() >= 3 && !fence.trim_start().contains(char::is_whitespace) {
        return "";
    }
    loop {
        let rest = without_prefix(line).trim_start();
        if rest.len() == line.len() {
            break;
        }
        line = rest;
    }
    let tags = ["</details>", "</pre>", "</code>"];
    tags.iter().fold(line, |line, tag| line.trim_end_matches(tag)).trim_end_matches('`').trim_end()
}

fn without_prefix(line: &str) -> &str {
    let markup =
        ["`", "<pre>", "<code>", "<details>"].iter().find_map(|tag| line.strip_prefix(tag));
    let bracketed = || {
        let (inside, rest) = line.strip_prefix('[')?.split_once(']')?;
        (!rest.is_empty() && !marks_a_gap(inside)).then_some(rest)
    };
    let timed = || {
        let (time, rest) = line.split_once(' ')?;
        let is_time = time.len() >= 8
            && time.contains(':')
            && time.bytes().all(|byte| byte.is_ascii_digit() || b"-:.TZ+".contains(&byte));
        is_time.then_some(rest)
    };
    markup.or_else(bracketed).or_else(timed).unwrap_or(line)
}

/// Whether someone wrote this in place of what they left out.
pub(super) fn marks_a_gap(text: &str) -> bool {
    ["...", "…", "snip", "truncated", "omitted"].iter().any(|mark| text.contains(mark))
}

/// The first code block, if it holds a JSON object, alone on the lines where it stood.
pub(super) fn fenced_json(text: &str) -> Option<String> {
    let (before, rest) = text.split_once("```")?;
    let block = rest.split_once('\n')?.1.split("```").next()?;
    let lines_before = before.matches('\n').count() + 1;
    block.trim_start().starts_with('{').then(|| "\n".repeat(lines_before) + block)
}
