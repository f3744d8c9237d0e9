//! OpenCL C's scalar and vector types, and the Rust types that stand for them.

use crate::Half;
use std::any::{TypeId, type_name};
use std::fmt;

/// A built-in type, such as `float4`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Builtin {
    scalar: &'static str,
    scalar_size: usize,
    lanes: usize,
}

/// A Rust type that a kernel is given, or whose memory it is given.
#[derive(Clone, Copy)]
pub(crate) struct Element {
    pub(crate) id: TypeId,
    pub(crate) size: usize,
    pub(crate) name: &'static str,
}

const SCALARS: [(&str, usize); 11] = [
    ("char", 1),
    ("uchar", 1),
    ("short", 2),
    ("ushort", 2),
    ("int", 4),
    ("uint", 4),
    ("long", 8),
    ("ulong", 8),
    ("half", 2),
    ("float", 4),
    ("double", 8),
];

const LANES: [(&str, usize); 6] = [("", 1), ("2", 2), ("3", 3), ("4", 4), ("8", 8), ("16", 16)];

impl Builtin {
    /// The type with this name. A typedef, struct or enum is none.
    pub(crate) fn parse(name: &str) -> Option<Self> {
        if let Some(signed) = name.strip_prefix("unsigned ") {
            return Self::parse(&format!("u{signed}"));
        }
        SCALARS.iter().find_map(|&(scalar, scalar_size)| {
            let suffix = name.strip_prefix(scalar)?;
            let &(_, lanes) = LANES.iter().find(|(text, _)| *text == suffix)?;
            Some(Self { scalar, scalar_size, lanes })
        })
    }

    /// A vector of three takes the room of four.
    pub(crate) fn size(self) -> usize {
        self.scalar_size * self.lanes.next_power_of_two()
    }

    /// Whether a parameter of this type can be given `value`.
    pub(crate) fn takes_value(self, value: Element) -> bool {
        match value.builtin() {
            Some(given) => {
                given == self || (given.scalar == self.scalar && value.size == self.size())
            }
            None => value.size == self.size(),
        }
    }

    /// Whether a pointer to this type can be given an array of `element`. Reading scalars as
    /// vectors or the reverse is common, but a packed three never lines up with a vector.
    pub(crate) fn takes_array(self, element: Element) -> bool {
        match element.builtin() {
            Some(given) => given.scalar == self.scalar && (given.lanes != 3 || self.lanes == 1),
            None => element.size.is_multiple_of(self.scalar_size),
        }
    }

    /// As [`takes_value`](Self::takes_value), for a typedef that the preprocessor has a hand in. The
    /// caller may not know its sign, so any integers of its size will do for integers.
    pub(crate) fn takes_value_behind_typedef(self, value: Element) -> bool {
        self.takes_value(value)
            || value
                .builtin()
                .is_some_and(|given| self.has_bits_of(given) && given.size() == self.size())
    }

    /// Likewise. Bytes stand for anything.
    pub(crate) fn takes_array_behind_typedef(self, element: Element) -> bool {
        let lines_up = |given: Self| {
            let same_lanes =
                given.scalar_size == self.scalar_size && (given.lanes != 3 || self.lanes == 1);
            given.size() == 1
                || self.has_bits_of(given) && (same_lanes || element.size == self.size())
        };
        self.takes_array(element) || element.builtin().is_some_and(lines_up)
    }

    /// Whether `given` is how hosts commonly hold such numbers. Few have a type for `half`.
    fn has_bits_of(self, given: Self) -> bool {
        let is_integer = |it: Self| !["half", "float", "double"].contains(&it.scalar);
        is_integer(given) && (is_integer(self) || self.scalar == "half" && given.scalar_size == 2)
    }
}

impl fmt::Display for Builtin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.lanes == 1 {
            f.write_str(self.scalar)
        } else {
            write!(f, "{}{}", self.scalar, self.lanes)
        }
    }
}

impl Element {
    #[inline]
    pub(crate) fn of<T: 'static>() -> Self {
        Self { id: TypeId::of::<T>(), size: size_of::<T>(), name: type_name::<T>() }
    }

    /// Whether it is a number, or arrays of numbers. Only its name tells that for every length.
    pub(crate) fn is_numbers(self) -> bool {
        let innermost = self.name.trim_start_matches('[').split(';').next().unwrap_or_default();
        let primitives = "u8 i8 u16 i16 u32 i32 u64 i64 u128 i128 usize isize f32 f64";
        let halves = [
            type_name::<Half>(),
            #[cfg(feature = "half")]
            type_name::<half::f16>(),
            #[cfg(feature = "half")]
            type_name::<half::bf16>(),
        ];
        primitives.split(' ').chain(halves).any(|number| number == innermost)
    }

    /// Its size, then that of its element if it is an array, and so on inwards.
    pub(crate) fn sizes(self) -> impl Iterator<Item = usize> {
        let inner = |&(name, size): &(&'static str, usize)| {
            let (inner, len) = name.strip_prefix('[')?.strip_suffix(']')?.rsplit_once("; ")?;
            Some((inner, size.checked_div(len.parse().ok()?)?))
        };
        std::iter::successors(Some((self.name, self.size)), inner).map(|(_, size)| size)
    }

    /// What it stands for, if it is a number or an array as long as a vector.
    fn builtin(self) -> Option<Builtin> {
        let wide = size_of::<usize>() == 8;
        let scalars = [
            ("char", ids::<i8>()),
            ("uchar", ids::<u8>()),
            ("short", ids::<i16>()),
            ("ushort", ids::<u16>()),
            ("int", ids::<i32>()),
            ("uint", ids::<u32>()),
            ("long", ids::<i64>()),
            ("ulong", ids::<u64>()),
            (if wide { "long" } else { "int" }, ids::<isize>()),
            (if wide { "ulong" } else { "uint" }, ids::<usize>()),
            ("half", ids::<Half>()),
            #[cfg(feature = "half")]
            ("half", ids::<half::f16>()),
            ("float", ids::<f32>()),
            ("double", ids::<f64>()),
        ];
        let (scalar, ids) = scalars.iter().find(|(_, ids)| ids.contains(&self.id))?;
        let (_, lanes) = LANES[ids.iter().position(|id| *id == self.id)?];
        Some(Builtin { scalar, scalar_size: self.size / lanes, lanes })
    }
}

/// `T` and its vectors, in the order of `LANES`.
fn ids<T: 'static>() -> [TypeId; 6] {
    [
        TypeId::of::<T>(),
        TypeId::of::<[T; 2]>(),
        TypeId::of::<[T; 3]>(),
        TypeId::of::<[T; 4]>(),
        TypeId::of::<[T; 8]>(),
        TypeId::of::<[T; 16]>(),
    ]
}
