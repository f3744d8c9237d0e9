//! Prepares a page of the manual for rustdoc, where links between files lead nowhere.

/// The page with each link to another page turned into one to its module in `cl_info::guide`. A link to a
/// file that rustdoc does not show becomes plain text.
pub fn for_rustdoc(page: &str) -> String {
    let mut result = String::new();
    let mut is_code = false;
    for line in page.split_inclusive('\n') {
        is_code ^= line.trim_start().starts_with("```");
        let mut rest = line;
        while !is_code && let Some(link) = Link::first_in(rest) {
            result += link.before;
            result += &link.for_rustdoc();
            rest = link.after;
        }
        result += rest;
    }
    result
}

/// `before[text](target)after`
struct Link<'a> {
    before: &'a str,
    text: &'a str,
    target: &'a str,
    after: &'a str,
}

impl<'a> Link<'a> {
    fn first_in(line: &'a str) -> Option<Self> {
        let (left, right) = line.split_once("](")?;
        let (before, text) = left.rsplit_once('[')?;
        let (target, after) = right.split_once(')')?;
        Some(Self { before, text, target, after })
    }

    fn for_rustdoc(&self) -> String {
        let Self { text, target, .. } = self;
        let (path, anchor) = target.split_at(target.find('#').unwrap_or(target.len()));
        if path.is_empty() || path.contains("://") {
            return format!("[{text}]({target})");
        }
        let file = path.rsplit('/').next().unwrap_or(path);
        // Pages with names in capitals lie outside `docs/`.
        let is_shown = !path.contains("internals/") && !file.starts_with(char::is_uppercase);
        match file.strip_suffix(".md").filter(|_| is_shown) {
            Some(name) => format!("[{text}](crate::guide::{}{anchor})", name.replace('-', "_")),
            None => (*text).to_owned(),
        }
    }
}

#[test]
fn links_lead_to_modules_or_become_text() {
    let page = "`[f32; 4]` [a](../tasks/bug-reports.md#diff) [b](#here) [c](https://x.org/y.md)\n\
                [d](../../examples/split.rs) [e](../CONTRIBUTING.md) [f](internals/testing.md)\n\
                ```c\ntable[i](x);\n```\n";
    let expected = "`[f32; 4]` [a](crate::guide::bug_reports#diff) [b](#here) [c](https://x.org/y.md)\n\
                    d e f\n```c\ntable[i](x);\n```\n";
    assert_eq!(for_rustdoc(page), expected);
}
