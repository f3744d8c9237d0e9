//! The pragmas that bear on declarations: `once`, `pack`, `push_macro` and `pop_macro`.

use super::{Certainty, Name, Preprocessor, Remark};
use crate::lexer::Class;
use crate::literal;
use crate::token::{DOUBT, Symbol, Token};

#[derive(Default)]
pub(super) struct Packing {
    /// The most alignment that a field gets, or 0.
    pub(super) now: u8,
    pub(super) is_doubtful: bool,
    /// Each with its label.
    pushed: Vec<(Option<Symbol>, u8)>,
}

impl Preprocessor<'_> {
    /// `_Pragma("…")`.
    pub(super) fn pragma_operator(&mut self, name: Token) {
        let [open, text, close] = [(); 3].map(|()| self.expanded());
        if !open.is(b'(') || text.class != Class::String || !close.is(b')') {
            return self.error(name.place, "_Pragma needs a string in brackets");
        }
        let quoted = self.text(text);
        self.spend(quoted.len());
        let inside = &quoted.trim_start_matches('L')[1..];
        let plain = inside[..inside.len() - 1].replace("\\\"", "\"").replace("\\\\", "\\");
        let mut tokens = self.tokens_of(&plain, name.place);
        tokens.iter_mut().for_each(|token| token.flags |= (name.flags | text.flags) & DOUBT);
        self.pragma(&tokens);
        self.pending |= name.flags & DOUBT;
    }

    pub(super) fn pragma(&mut self, tokens: &[Token]) {
        let Some((first, rest)) = tokens.split_first() else { return };
        let is_in_doubt = self.is_in_doubt() || first.flags & DOUBT != 0;
        match (&*self.text(*first), rest) {
            ("once", _) => {
                let identity = self.frame().file.identity.clone();
                self.entered.insert(identity, Some(is_in_doubt));
            }
            ("pack", _) => {
                let (tokens, is_doubtful) = self.expand_all(rest.to_vec());
                self.packing.is_doubtful |= is_in_doubt || is_doubtful;
                self.pack(&tokens);
            }
            (action @ ("push_macro" | "pop_macro"), [_, name, ..]) => {
                let symbol = self.symbols.intern(self.text(*name).trim_matches('"').as_bytes());
                let now = self.name(symbol).clone();
                if action == "push_macro" {
                    self.pushed_macros.push((symbol, now));
                } else if let Some(mut before) = self.pop_macro(symbol) {
                    before.is_expanding = now.is_expanding;
                    *self.name(symbol) = before;
                }
                if is_in_doubt {
                    self.name(symbol).certainty = Certainty::Unsure;
                }
            }
            // `#pragma options align=packed` and `#pragma ms_struct` change layouts too.
            ("options" | "align" | "ms_struct", _) => self.packing.is_doubtful = true,
            (word, _) if self.remarks.is_some() => {
                let rest = match word {
                    "unroll" => self.expand_all(rest.to_vec()).0,
                    _ => rest.to_vec(),
                };
                let remark = Remark::Pragma([&[*first], &rest[..]].concat());
                self.remarks.get_or_insert_default().push(remark);
            }
            _ => {}
        }
    }

    fn pop_macro(&mut self, symbol: Symbol) -> Option<Name> {
        let found = self.pushed_macros.iter().rposition(|(own, _)| *own == symbol);
        self.spend(self.pushed_macros.len() - found.unwrap_or(0));
        Some(self.pushed_macros.remove(found?).1)
    }

    /// As in Clang, a form that makes no sense does nothing.
    fn pack(&mut self, tokens: &[Token]) -> Option<()> {
        let [open, inside @ .., close] = tokens else { return None };
        if !open.is(b'(') || !close.is(b')') {
            return None;
        }
        let (mut action, mut label, mut size) = (None, None, None);
        for part in inside.split(|token| token.is(b',')).filter(|_| !inside.is_empty()) {
            match part {
                _ if size.is_some() => return None,
                [word] if word.is_name() && action.is_none() => action = Some(self.text(*word)),
                [word] if word.is_name() && label.is_none() => label = Some(word.symbol),
                [number] => {
                    let value = literal::number(&self.text(*number))?.as_integer()?;
                    size = Some([0, 1, 2, 4, 8, 16].into_iter().find(|n| i128::from(*n) == value)?);
                }
                _ => return None,
            }
        }
        match action.as_deref() {
            None => self.packing.now = 0,
            Some("push") => self.packing.pushed.push((label, self.packing.now)),
            Some("pop") => {
                let pushed = &self.packing.pushed;
                let found = pushed.iter().rposition(|(own, _)| label.is_none() || *own == label);
                self.spend(pushed.len() - found.unwrap_or(0));
                if let Some(index) = found {
                    self.packing.now = self.packing.pushed[index].1;
                    self.packing.pushed.truncate(index);
                }
            }
            Some(_) => return None,
        }
        self.packing.now = size.unwrap_or(self.packing.now);
        Some(())
    }
}
