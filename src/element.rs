//! OpenCL C's scalar and vector types, and the Rust types that stand for them.

use crate::same_layout::plain_name;
use crate::spec::ChannelType;
use crate::{Error, Half, Result};
use std::any::type_name;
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

    pub(crate) fn is_vector(self) -> bool {
        self.lanes > 1
    }

    /// A vector of three takes the room of four.
    pub(crate) fn size(self) -> usize {
        self.scalar_size * self.lanes.next_power_of_two()
    }

    /// Whether a parameter of this type can be given `value`.
    pub(crate) fn takes_value(self, value: Element) -> bool {
        match value.plain().builtin() {
            Some(given) => {
                given == self || (given.scalar == self.scalar && value.size == self.size())
            }
            None => value.size == self.size(),
        }
    }

    /// Whether a pointer to this type can be given an array of `element`.
    pub(crate) fn takes_array(self, element: Element) -> bool {
        let element = element.plain();
        match element.number() {
            Some(number) => number.scalar == self.scalar && self.lines_up_with_numbers(element),
            None => self.lines_up_with_structs(element),
        }
    }

    /// Single numbers can be read as any vector. An array of them must hold whole vectors: `[f32; 3]`
    /// has 12 bytes, and a `float3` takes 16.
    fn lines_up_with_numbers(self, element: Element) -> bool {
        let row = element.sizes().filter(|size| *size > self.scalar_size).last();
        match row {
            Some(row) if !row.is_multiple_of(self.size()) => self.is_split_evenly(element, row),
            _ => true,
        }
    }

    fn lines_up_with_structs(self, element: Element) -> bool {
        let one = element.sizes().last().unwrap_or(element.size);
        one.is_multiple_of(self.size()) || self.is_split_evenly(element, one)
    }

    /// Whether `element` is whole vectors, each made of several parts, as `[[f32; 2]; 2]` is a `float4`.
    fn is_split_evenly(self, element: Element, part: usize) -> bool {
        self.size().is_multiple_of(part) && element.size.is_multiple_of(self.size())
    }

    /// As [`takes_value`](Self::takes_value), for a typedef that depends on a macro. The caller may
    /// not know its sign, so any integers of its size will do for integers.
    pub(crate) fn takes_value_behind_typedef(self, value: Element) -> bool {
        self.takes_value(value)
            || value
                .plain()
                .builtin()
                .is_some_and(|given| self.has_bits_of(given) && given.size() == self.size())
    }

    /// As [`takes_array`](Self::takes_array), for such a typedef. Bytes are accepted for any type.
    pub(crate) fn takes_array_behind_typedef(self, element: Element) -> bool {
        let element = element.plain();
        let stands_in = |given: Self| {
            let has_lanes =
                given.scalar_size == self.scalar_size && self.lines_up_with_numbers(element);
            given.size() == 1
                || self.has_bits_of(given) && (has_lanes || element.size == self.size())
        };
        self.takes_array(element) || element.builtin().is_some_and(stands_in)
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
        Self { size: size_of::<T>(), name: type_name::<T>() }
    }

    /// The array that it stands for, if it is another crate's vector.
    fn plain(self) -> Self {
        Self { name: plain_name(self.name), ..self }
    }

    /// Whether it is a number, or arrays of numbers.
    pub(crate) fn is_numbers(self) -> bool {
        let others = [
            "u128",
            "i128",
            #[cfg(feature = "half")]
            type_name::<half::bf16>(),
        ];
        self.number().is_some() || others.contains(&self.innermost_name())
    }

    /// Its size, then that of its element if it is an array, and so on inwards.
    pub(crate) fn sizes(self) -> impl Iterator<Item = usize> {
        let inner = |&(name, size): &(&'static str, usize)| {
            let (inner, len) = name.strip_prefix('[')?.strip_suffix(']')?.rsplit_once("; ")?;
            Some((inner, size.checked_div(len.parse().ok()?)?))
        };
        std::iter::successors(Some((self.name, self.size)), inner).map(|(_, size)| size)
    }

    /// The number that it is, or is arrays of, if OpenCL C has that number.
    fn number(self) -> Option<Builtin> {
        let wide = size_of::<usize>() == 8;
        let name = match self.innermost_name() {
            "i8" => "char",
            "u8" => "uchar",
            "i16" => "short",
            "u16" => "ushort",
            "i32" => "int",
            "u32" => "uint",
            "i64" => "long",
            "u64" => "ulong",
            "isize" => {
                if wide {
                    "long"
                } else {
                    "int"
                }
            }
            "usize" => {
                if wide {
                    "ulong"
                } else {
                    "uint"
                }
            }
            "f32" => "float",
            "f64" => "double",
            name if name == type_name::<Half>() => "half",
            #[cfg(feature = "half")]
            name if name == type_name::<half::f16>() => "half",
            _ => return None,
        };
        Builtin::parse(name)
    }

    /// `f32` for `[[f32; 3]; 2]`. Only the name tells what an array of any length holds.
    fn innermost_name(self) -> &'static str {
        self.name.trim_start_matches('[').split(';').next().unwrap_or_default()
    }

    /// Fails if the host would take an image's bytes for floats that they are not. Transfers and
    /// mappings convert nothing, so a normalised channel is an integer there.
    pub(crate) fn check_pixels(self, channel: ChannelType) -> Result<()> {
        let fits = match self.plain().number().map(|number| number.scalar) {
            Some("float") => channel == ChannelType::FLOAT,
            Some("half") => channel == ChannelType::HALF_FLOAT,
            Some("double") => false,
            _ => true,
        };
        if fits {
            return Ok(());
        }
        Err(Error::invalid(format!(
            "the pixels of an image of {channel} are not `{}`: transfers and mappings convert nothing",
            self.name
        )))
    }

    /// What it stands for, if it is a number or an array as long as a vector.
    fn builtin(self) -> Option<Builtin> {
        let number = self.number()?;
        let lanes = self.size / number.scalar_size;
        let is_vector =
            self.sizes().count() == 2 && lanes > 1 && LANES.iter().any(|it| it.1 == lanes);
        (is_vector || !self.name.starts_with('[')).then_some(Builtin { lanes, ..number })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_host_takes_only_float_pixels_for_floats() {
        let fits = |element: Element| {
            let channels = [
                ChannelType::FLOAT,
                ChannelType::HALF_FLOAT,
                ChannelType::UNORM_INT8,
                ChannelType::SIGNED_INT32,
            ];
            channels.map(|channel| element.check_pixels(channel).is_ok())
        };
        assert_eq!(fits(Element::of::<f32>()), [true, false, false, false]);
        assert_eq!(fits(Element::of::<[f32; 4]>()), [true, false, false, false]);
        assert_eq!(fits(Element::of::<Half>()), [false, true, false, false]);
        assert_eq!(fits(Element::of::<u8>()), [true; 4]);
    }
}
