//! Comments as documentation. They stay text: none becomes a link, a tag or a test.

/// An attribute with the comment, if there is one, and then `ours`, which is Markdown.
pub(crate) fn attribute(comment: Option<String>, ours: &str) -> String {
    let comment = comment.map(|comment| text(&comment) + "\n\n").unwrap_or_default();
    format!("#[doc = {:?}]", comment + ours)
}

/// Markdown that shows `plain`. Only `code` keeps its meaning.
pub(crate) fn text(plain: &str) -> String {
    let mut markdown = String::new();
    for line in plain.lines() {
        // Four spaces can start a block of code.
        let line = line.split_whitespace().collect::<Vec<_>>().join(" ");
        let has_code = !line.contains("``") && line.matches('`').count() % 2 == 0;
        let mut is_code = false;
        for letter in line.chars() {
            if letter == '`' && has_code {
                is_code = !is_code;
            } else if !is_code && "\\`[]<>*~#&|".contains(letter) {
                markdown.push('\\');
            }
            markdown.push(letter);
        }
        markdown.push('\n');
    }
    markdown.pop();
    markdown
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_comment_stays_text() {
        let comment = "y[i] = a*x <b> `x[0]`\n```\n-     code\n~~~";
        assert_eq!(
            super::text(comment),
            "y\\[i\\] = a\\*x \\<b\\> `x[0]`\n\\`\\`\\`\n- code\n\\~\\~\\~"
        );
    }
}
