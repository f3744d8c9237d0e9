//! JSON as clinfo prints it and people paste it.
//!
//! A strict parser will not do: clinfo repeats keys and leaves some values unquoted, drivers print
//! into the middle, and the end may be missing.

use std::borrow::Cow;

const DEPTH_LIMIT: usize = 32;

pub(super) enum Node<'a> {
    /// A string, or anything unquoted.
    Text(Cow<'a, str>),
    Array(Vec<Node<'a>>),
    Object(Vec<Member<'a>>),
    /// Cut short, or broken into by other output.
    Broken,
}

pub(super) struct Member<'a> {
    pub key: Cow<'a, str>,
    pub value: Node<'a>,
    /// Where it stands in the text.
    pub span: std::ops::Range<usize>,
    /// Whether the text goes on after it.
    pub is_whole: bool,
}

impl<'a> Node<'a> {
    pub(super) fn members(&self) -> &[Member<'a>] {
        if let Self::Object(members) = self { members } else { &[] }
    }

    /// clinfo pads some keys with spaces.
    pub(super) fn get(&self, key: &str) -> Option<&Self> {
        self.members().iter().find(|member| member.key.trim() == key).map(|member| &member.value)
    }

    /// The objects in the array called `key`.
    pub(super) fn objects(&self, key: &str) -> impl Iterator<Item = &Self> {
        let items = if let Some(Self::Array(items)) = self.get(key) { &items[..] } else { &[] };
        items.iter().filter(|item| matches!(item, Self::Object(_)))
    }

    pub(super) fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

/// The first key of the object that `text` starts with, if it is a short one.
pub(super) fn first_key(text: &str) -> Option<&str> {
    let key = text.strip_prefix('{')?.trim_start().strip_prefix('"')?;
    key.get(..key.bytes().take(32).position(|byte| byte == b'"')?)
}

/// The value that starts at `start`, and where it ends, or `None` for that if the text ends first.
pub(super) fn parse(text: &str, start: usize) -> (Node<'_>, Option<usize>) {
    let mut parser = Parser { text, at: start, is_cut: false };
    let node = parser.value(0);
    (node, (!parser.is_cut).then_some(parser.at))
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    is_cut: bool,
}

impl<'a> Parser<'a> {
    /// Moves to the next byte that `wanted` accepts, which must be one that starts a character.
    fn seek(&mut self, wanted: fn(u8) -> bool) -> Option<u8> {
        let rest = self.text.as_bytes().get(self.at..).unwrap_or_default();
        self.at += rest.iter().position(|&byte| wanted(byte)).unwrap_or(rest.len());
        let found = self.text.as_bytes().get(self.at).copied();
        self.is_cut |= found.is_none();
        found
    }

    fn next_visible(&mut self) -> Option<u8> {
        self.seek(|byte| !byte.is_ascii_whitespace())
    }

    fn value(&mut self, depth: usize) -> Node<'a> {
        match self.next_visible() {
            Some(b'"') => self.string().map_or(Node::Broken, Node::Text),
            Some(b'{') if depth < DEPTH_LIMIT => self.object(depth + 1),
            Some(b'[') if depth < DEPTH_LIMIT => self.array(depth + 1),
            Some(_) => {
                let start = self.at;
                self.seek(|byte| b",}]\"".contains(&byte));
                let bare = self.text.get(start..self.at).map(str::trim);
                bare.filter(|bare| !bare.is_empty() && !bare.contains('\n'))
                    .map_or(Node::Broken, |bare| Node::Text(bare.into()))
            }
            None => Node::Broken,
        }
    }

    fn string(&mut self) -> Option<Cow<'a, str>> {
        let start = self.at;
        self.at += 1;
        while self.seek(|byte| byte == b'"' || byte == b'\\')? == b'\\' {
            self.at = (self.at + 2).min(self.text.len());
        }
        self.at += 1;
        let inside =
            self.text.get(start + 1..self.at - 1).filter(|inside| !inside.contains('\n'))?;
        match inside.contains('\\') {
            true => serde_json::from_str(self.text.get(start..self.at)?).ok().map(Cow::Owned),
            false => Some(Cow::Borrowed(inside)),
        }
    }

    fn array(&mut self, depth: usize) -> Node<'a> {
        let mut items = Vec::new();
        self.at += 1;
        while let Some(byte) = self.next_visible().filter(|&byte| byte != b'}') {
            self.at += usize::from(byte == b',' || byte == b']');
            match byte {
                b']' => break,
                b',' => {}
                _ => items.push(self.item(depth)),
            }
        }
        Node::Array(items)
    }

    /// A driver's message before an object ends at its line, and must not swallow the object.
    fn item(&mut self, depth: usize) -> Node<'a> {
        let start = self.at;
        if self.text.as_bytes().get(start).is_some_and(|byte| !b"{[\"".contains(byte)) {
            if self.seek(|byte| b",}]\"{".contains(&byte)) == Some(b'{') {
                return Node::Broken;
            }
            self.at = start;
        }
        self.value(depth)
    }

    fn object(&mut self, depth: usize) -> Node<'a> {
        let mut members = Vec::new();
        self.at += 1;
        while self.seek(|byte| byte == b'"' || byte == b'}') == Some(b'"') {
            let start = self.at;
            let key = self.string().unwrap_or_default();
            if self.next_visible() == Some(b':') {
                self.at += 1;
                let value = self.value(depth);
                members.push(Member { key, value, span: start..self.at, is_whole: !self.is_cut });
            }
        }
        self.at = (self.at + 1).min(self.text.len());
        Node::Object(members)
    }
}
