//! Cutting text into preprocessing tokens.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Name,
    Number,
    String,
    Character,
    /// Punctuation, or a character that starts nothing else.
    Mark,
    Comment,
    /// A comment that the text ends in.
    OpenComment,
    Newline,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Lexeme {
    pub(crate) class: Class,
    pub(crate) start: usize,
    pub(crate) end: usize,
    pub(crate) after_space: bool,
    pub(crate) starts_line: bool,
}

impl Lexeme {
    /// Its text. A digraph gives the mark that it stands for.
    pub(crate) fn text(self, bytes: &[u8]) -> &[u8] {
        match &bytes[self.start..self.end] {
            b"<:" => b"[",
            b":>" => b"]",
            b"<%" => b"{",
            b"%>" => b"}",
            b"%:" => b"#",
            b"%:%:" => b"##",
            text => text,
        }
    }

    pub(crate) fn starts_directive(self, bytes: &[u8]) -> bool {
        self.starts_line && self.class == Class::Mark && self.text(bytes) == b"#"
    }

    pub(crate) fn ends_line(self) -> bool {
        matches!(self.class, Class::Newline | Class::End | Class::OpenComment)
    }
}

/// A position in a text, which each call is given.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Lexer {
    pub(crate) at: usize,
    inside_line: bool,
}

impl Lexer {
    /// The next lexeme that is no comment.
    pub(crate) fn next(&mut self, bytes: &[u8]) -> Lexeme {
        let mut lexeme = self.next_or_comment(bytes);
        while matches!(lexeme.class, Class::Comment) {
            lexeme = Lexeme { after_space: true, ..self.next_or_comment(bytes) };
        }
        lexeme
    }

    pub(crate) fn next_or_comment(&mut self, bytes: &[u8]) -> Lexeme {
        let mut start = self.at;
        while start < bytes.len() {
            start += match bytes[start] {
                b' ' | b'\t' | 0 | 11 | 12 => 1,
                0x80.. if wide_space(&bytes[start..]) > 0 => wide_space(&bytes[start..]),
                _ => break,
            };
        }
        let (class, len) = scan(&bytes[start..]);
        let (after_space, starts_line) = (start > self.at || !self.inside_line, !self.inside_line);
        self.at = start + len;
        match class {
            Class::Newline => self.inside_line = false,
            Class::Comment => {}
            _ => self.inside_line = true,
        }
        Lexeme { class, start, end: self.at, after_space, starts_line }
    }

    /// Takes `<name>` whole, if it comes next: inside it, `//` starts no comment.
    pub(crate) fn angled<'a>(&mut self, bytes: &'a [u8]) -> Option<&'a [u8]> {
        let mut ahead = *self;
        let start = ahead.next(bytes).start;
        let rest = bytes[start..].strip_prefix(b"<")?;
        let len = rest.iter().position(|byte| matches!(byte, b'>' | b'\n'))?;
        (rest[len] == b'>').then(|| {
            self.at = start + len + 2;
            &rest[..len]
        })
    }

    /// Goes past the end of the line, and gives where that is.
    pub(crate) fn finish_line(&mut self, bytes: &[u8]) -> usize {
        loop {
            let lexeme = self.next(bytes);
            if lexeme.ends_line() {
                return lexeme.start;
            }
        }
    }
}

/// The class and length of what `bytes` starts with.
pub(crate) fn scan(bytes: &[u8]) -> (Class, usize) {
    let mark = |len| (Class::Mark, len);
    match bytes {
        [] => (Class::End, 0),
        [b'\n', ..] => (Class::Newline, 1),
        [b'L', b'"' | b'\'', ..] => {
            let (class, len) = quoted(&bytes[1..]);
            (class, len + 1)
        }
        [b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' | 0x80.., ..] => (Class::Name, name(bytes)),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Class::Number, number(bytes)),
        [b'"' | b'\'', ..] => quoted(bytes),
        [b'/', b'/', ..] => {
            (Class::Comment, bytes.iter().position(|byte| *byte == b'\n').unwrap_or(bytes.len()))
        }
        [b'/', b'*', ..] => {
            let mut at = 3;
            while at < bytes.len() && !(bytes[at] == b'/' && bytes[at - 1] == b'*') {
                at += 1;
            }
            if at < bytes.len() {
                (Class::Comment, at + 1)
            } else {
                (Class::OpenComment, bytes.len())
            }
        }
        [b'%', b':', b'%', b':', ..] => mark(4),
        [b'.', b'.', b'.', ..] | [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => mark(3),
        [b'<' | b'>' | b'=' | b'!' | b'+' | b'-' | b'*' | b'/', b'=', ..]
        | [b'%' | b'&' | b'|' | b'^', b'=', ..]
        | [b'-' | b':' | b'%', b'>', ..]
        | [b'<', b':' | b'%', ..]
        | [b'%', b':', ..] => mark(2),
        [first @ (b'<' | b'>' | b'+' | b'-' | b'&' | b'|' | b'#'), second, ..]
            if first == second =>
        {
            mark(2)
        }
        _ => mark(1),
    }
}

fn name(bytes: &[u8]) -> usize {
    let mut len = 1;
    while len < bytes.len() {
        match bytes[len] {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$' => len += 1,
            0x80.. if wide_space(&bytes[len..]) == 0 => len += 1,
            _ => break,
        }
    }
    len
}

fn number(bytes: &[u8]) -> usize {
    let mut len = 1;
    while len < bytes.len() {
        match bytes[len] {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'.' => len += 1,
            b'+' | b'-' if matches!(bytes[len - 1], b'e' | b'E' | b'p' | b'P') => len += 1,
            _ => break,
        }
    }
    len
}

/// A quote that is not closed takes the rest of its line, as in `#error don't`.
fn quoted(bytes: &[u8]) -> (Class, usize) {
    let mut len = 1;
    while len < bytes.len() && bytes[len] != b'\n' {
        if bytes[len] == bytes[0] {
            return (if bytes[0] == b'"' { Class::String } else { Class::Character }, len + 1);
        }
        let escapes = bytes[len] == b'\\' && bytes.get(len + 1).is_some_and(|next| *next != b'\n');
        len += 1 + usize::from(escapes);
    }
    (Class::Mark, len)
}

/// The length of a Unicode space in UTF-8, such as code pasted from a web page has, or else 0.
fn wide_space(bytes: &[u8]) -> usize {
    match bytes {
        [0xC2, 0x85 | 0xA0, ..] => 2,
        [0xE1, 0x9A, 0x80, ..]
        | [0xE1, 0xA0, 0x8E, ..]
        | [0xE2, 0x80, 0x80..=0x8A | 0xA8 | 0xA9 | 0xAF, ..]
        | [0xE2, 0x81, 0x9F, ..]
        | [0xE3, 0x80, 0x80, ..] => 3,
        _ => 0,
    }
}
