//! Tokens, and the table that makes their texts numbers.

use crate::lexer::Class;
use std::collections::HashMap;
use std::rc::Rc;

/// A point in one of the files of a [`Source`](crate::Source).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
    pub(crate) file: u32,
    pub(crate) offset: u32,
}

/// A token's text. That of one ASCII character is its code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Symbol(pub(crate) u32);

/// White space comes before it.
pub(crate) const SPACE: u8 = 1;
/// It named a macro inside that macro's own expansion, and is never expanded.
pub(crate) const PAINTED: u8 = 2;
/// A device's own macros could make it something else.
pub(crate) const DOUBT: u8 = 4;
/// A device's own macros could put whole declarations or statements before it.
pub(crate) const GAP: u8 = 8;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub(crate) symbol: Symbol,
    /// For a token of a macro's body, where the outermost macro was called.
    pub(crate) place: Place,
    pub(crate) class: Class,
    pub(crate) flags: u8,
    /// The `#pragma pack` in force, or 0.
    pub(crate) pack: u8,
}

impl Token {
    pub(crate) fn end(place: Place) -> Self {
        Self { symbol: Symbol(0), place, class: Class::End, flags: 0, pack: 0 }
    }

    #[inline(always)]
    pub(crate) fn is(self, mark: u8) -> bool {
        self.symbol.0 == mark as u32
    }

    #[inline(always)]
    pub(crate) fn is_name(self) -> bool {
        matches!(self.class, Class::Name)
    }

    #[inline(always)]
    pub(crate) fn is_end(self) -> bool {
        matches!(self.class, Class::End)
    }
}

pub(crate) struct Symbols {
    texts: Vec<Rc<str>>,
    known: HashMap<Rc<[u8]>, Symbol>,
}

impl Symbols {
    pub(crate) fn new() -> Self {
        let ascii = (0..128).map(|code| char::from(code).encode_utf8(&mut [0]).into()).collect();
        Self { texts: ascii, known: HashMap::with_capacity(512) }
    }

    pub(crate) fn intern(&mut self, bytes: &[u8]) -> Symbol {
        if let [code @ 0..128] = bytes {
            return Symbol(*code as u32);
        }
        if let Some(symbol) = self.known.get(bytes) {
            return *symbol;
        }
        let symbol = Symbol(self.texts.len() as u32);
        let text: Rc<str> = String::from_utf8_lossy(bytes).into();
        let key = if text.as_bytes() == bytes { text.clone().into() } else { bytes.into() };
        self.texts.push(text);
        self.known.insert(key, symbol);
        symbol
    }

    pub(crate) fn text(&self, symbol: Symbol) -> &Rc<str> {
        &self.texts[symbol.0 as usize]
    }

    /// A token for a message.
    pub(crate) fn describe(&self, token: Token) -> String {
        if token.is_end() { "the end".into() } else { quote(self.text(token.symbol)) }
    }
}

/// `text` in backticks, cut if it is long.
pub(crate) fn quote(text: &str) -> String {
    match text.char_indices().nth(200) {
        Some((end, _)) => format!("`{}…`", &text[..end]),
        None => format!("`{text}`"),
    }
}
