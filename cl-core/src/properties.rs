//! Zero-terminated property lists, built without the heap.

use crate::private::Codec;
use crate::{Handle, Info, Shape, Symbol, Value};
use std::fmt;
use std::marker::PhantomData;

/// One key of a property list: a row of the spec table.
#[derive(Debug, PartialEq, Eq)]
pub struct Row {
    /// Its C name.
    pub name: &'static str,
    /// The value of its C constant.
    pub number: u64,
    /// The type of its value.
    pub shape: Shape,
    /// The extensions that bring it; one of them is enough.
    pub extensions: &'static [&'static str],
}

impl Row {
    /// `word` as this key's type.
    pub fn value(&self, word: u64) -> Value {
        let number = word.into();
        match self.shape {
            Shape::Bool => Value::Bool(word != 0),
            Shape::Flags(names) => Value::Flags(Symbol { number, names }),
            Shape::Enum(names) => Value::Enum(Symbol { number, names }),
            Shape::Handle => Value::Object(crate::Object::Address(word as usize)),
            _ => Value::Integer(number),
        }
    }
}

/// A key that takes a `T` in the property list `L`.
pub struct Property<L, T> {
    pub(crate) row: &'static Row,
    pub(crate) types: PhantomData<fn() -> (L, T)>,
}

impl<L, T> Clone for Property<L, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<L, T> Copy for Property<L, T> {}

impl<L, T> fmt::Debug for Property<L, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.row.name)
    }
}

/// A scalar as it stands in a list.
pub fn to_word<T: Info>(value: &T) -> u64 {
    match value.to_value() {
        Value::Bool(flag) => flag.into(),
        Value::Integer(number)
        | Value::Flags(Symbol { number, .. })
        | Value::Enum(Symbol { number, .. }) => number as u64,
        other => Handle::from_value(other).map_or(0, |handle| handle.0 as u64),
    }
}

/// An element of a list: `cl_ulong` for queues, `intptr_t` for contexts.
pub trait Word: Copy + Eq {
    /// The terminator.
    const ZERO: Self;
    /// The low bits of `bits`.
    fn from_bits(bits: u64) -> Self;
    /// The bits, zero-extended.
    fn bits(self) -> u64;
}

impl Word for u64 {
    const ZERO: Self = 0;

    fn from_bits(bits: u64) -> Self {
        bits
    }

    fn bits(self) -> u64 {
        self
    }
}

impl Word for isize {
    const ZERO: Self = 0;

    fn from_bits(bits: u64) -> Self {
        bits as Self
    }

    fn bits(self) -> u64 {
        self as usize as u64
    }
}

/// Room for each key of a list once: `N` is twice the number of keys, and one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Array<W, const N: usize> {
    words: [W; N],
    used: usize,
}

impl<W: Word, const N: usize> Array<W, N> {
    /// Only the terminator.
    pub const EMPTY: Self = Self { words: [W::ZERO; N], used: 0 };

    /// Adds a key, or replaces its value: drivers disagree on what a repeated key means.
    pub fn set(&mut self, key: u64, value: u64) {
        let at = 2 * self.pairs().take_while(|pair| pair.0 != key).count();
        if let Some([key_slot, value_slot, _terminator]) = self.words.get_mut(at..at + 3) {
            (*key_slot, *value_slot) = (W::from_bits(key), W::from_bits(value));
            self.used = self.used.max(at + 2);
        }
    }

    /// The value of `row`'s key, as its type.
    pub fn get<T: Info>(&self, row: &Row) -> Option<T> {
        T::from_value(row.value(self.pairs().find(|pair| pair.0 == row.number)?.1))
    }

    /// Keys with their values.
    pub fn pairs(&self) -> impl Iterator<Item = (u64, u64)> {
        self.words[..self.used].chunks_exact(2).map(|pair| (pair[0].bits(), pair[1].bits()))
    }

    /// The list with its terminator.
    pub fn as_slice(&self) -> &[W] {
        &self.words[..=self.used]
    }

    /// Writes the list as C source would.
    pub fn write(&self, rows: &[Row], f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[")?;
        for (key, word) in self.pairs() {
            let Some(row) = rows.iter().find(|row| row.number == key) else { continue };
            match row.value(word) {
                Value::Flags(flags) if word != 0 => {
                    write!(f, "{}, {}, ", row.name, flags.flag_names().join(" | "))?;
                }
                Value::Enum(symbol) => write!(f, "{}, {}, ", row.name, symbol.name())?,
                Value::Object(_) => write!(f, "{}, {word:#x}, ", row.name)?,
                _ => write!(f, "{}, {word}, ", row.name)?,
            }
        }
        f.write_str("0]")
    }
}
