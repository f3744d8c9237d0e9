//! A plan as bytes, so that a cache hit parses nothing.
//!
//! The cache keeps the bytes under a checksum, and under a key that has [`REVISION`](crate::REVISION).

use crate::Proof;
use crate::intervals::range::Range;
use crate::intervals::terms::{Combination, Input, Term};
use crate::plan::{Check, Class, Hidden, Kernel, Parameter, Plan, Site};
use crate::tree::{Operator, Query};
use cl_source::{Access, Scalar, Space};

trait Stored: Sized {
    fn write(&self, to: &mut Vec<u8>);

    fn read(from: &mut &[u8]) -> Option<Self>;
}

impl Plan {
    /// Its stored form.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.write(&mut bytes);
        bytes
    }

    /// Undoes [`to_bytes`](Self::to_bytes).
    pub fn from_bytes(mut bytes: &[u8]) -> Option<Self> {
        Self::read(&mut bytes).filter(|_| bytes.is_empty())
    }
}

macro_rules! numbers {
    ($($type:ty),*) => {$(
        impl Stored for $type {
            fn write(&self, to: &mut Vec<u8>) {
                to.extend_from_slice(&self.to_le_bytes());
            }

            fn read(from: &mut &[u8]) -> Option<Self> {
                from.split_off(..size_of::<Self>())?.try_into().ok().map(Self::from_le_bytes)
            }
        }
    )*};
}

numbers!(u8, u32, u64, i128);

impl Stored for usize {
    fn write(&self, to: &mut Vec<u8>) {
        (*self as u64).write(to);
    }

    fn read(from: &mut &[u8]) -> Option<Self> {
        u64::read(from)?.try_into().ok()
    }
}

/// Types with few values, which are stored by their position in a list of all.
macro_rules! choices {
    ($($type:ty: $all:expr;)*) => {$(
        impl Stored for $type {
            fn write(&self, to: &mut Vec<u8>) {
                to.push($all.iter().position(|own| own == self).map_or(u8::MAX, |at| at as u8));
            }

            fn read(from: &mut &[u8]) -> Option<Self> {
                $all.get(usize::from(u8::read(from)?)).copied()
            }
        }
    )*};
}

choices! {
    bool: [false, true];
    Scalar: Scalar::WITH_VECTORS;
    Space: [Space::Global, Space::Constant, Space::Local];
    Access: [Access::ReadOnly, Access::WriteOnly, Access::ReadWrite];
    Operator: Operator::ALL.map(|(operator, _)| operator);
    Query: Query::ALL.map(|(query, _)| query);
    Combination: Combination::ALL;
}

macro_rules! structs {
    ($($type:ident { $($field:ident)* })*) => {$(
        impl Stored for $type {
            fn write(&self, to: &mut Vec<u8>) {
                $(self.$field.write(to);)*
            }

            fn read(from: &mut &[u8]) -> Option<Self> {
                Some(Self { $($field: Stored::read(from)?),* })
            }
        }
    )*};
}

structs! {
    Plan { sources options files kernels refused failure may_be_invalid has_long scratch_bytes }
    Kernel { name symbol parameters hidden proof private_bytes sites }
    Parameter {
        name class type_name size align is_packed least_bytes access_align is_read is_written is_restrict
        gives_indices takes_floats takes_integers takes_integer_coordinates is_const
    }
    Site { id file line check }
    Range { least most stride }
}

/// Each variant has its number, and each of its fields a name for its value.
macro_rules! enums {
    ($($type:ident { $($number:literal $variant:ident { $($field:tt: $value:ident),* })* })*) => {$(
        impl Stored for $type {
            fn write(&self, to: &mut Vec<u8>) {
                match self {
                    $(Self::$variant { $($field: $value),* } => {
                        to.push($number);
                        $($value.write(to);)*
                    })*
                }
            }

            fn read(from: &mut &[u8]) -> Option<Self> {
                match u8::read(from)? {
                    $($number => Some(Self::$variant { $($field: Stored::read(from)?),* }),)*
                    _ => None,
                }
            }
        }
    )*};
}

enums! {
    Hidden { 0 Length { 0: a } 1 Record {} 2 Tag {} }
    Class { 0 Value {} 1 Pointer { 0: a } 2 Image { 0: a, 1: b } 3 Sampler {} }
    Check { 0 Index { name: a } 1 Bytes { name: a, size: b, align: c, element_bytes: d } 2 Pixel { name: a } 3 Division {} }
    Input { 0 Grid { 0: a, 1: b } 1 Length { 0: a } 2 Number { 0: a, 1: b, 2: c } 3 Extent { 0: a, 1: b } }
    Term {
        0 Constant { 0: a } 1 Input { 0: a } 2 Apply { 0: a, 1: b, 2: c } 3 Compared { 0: a, 1: b }
        4 Combine { 0: a, 1: b, 2: c } 5 When { 0: a, 1: b, 2: c }
    }
}

impl Stored for Proof {
    fn write(&self, to: &mut Vec<u8>) {
        self.terms.write(to);
        self.goals.write(to);
    }

    fn read(from: &mut &[u8]) -> Option<Self> {
        Some(Self::of(Stored::read(from)?, Stored::read(from)?))
    }
}

impl Stored for String {
    fn write(&self, to: &mut Vec<u8>) {
        self.len().write(to);
        to.extend_from_slice(self.as_bytes());
    }

    fn read(from: &mut &[u8]) -> Option<Self> {
        let len = usize::read(from)?;
        str::from_utf8(from.split_off(..len)?).ok().map(str::to_owned)
    }
}

impl<T: Stored> Stored for Vec<T> {
    fn write(&self, to: &mut Vec<u8>) {
        self.len().write(to);
        self.iter().for_each(|item| item.write(to));
    }

    fn read(from: &mut &[u8]) -> Option<Self> {
        let mut all = Vec::new();
        for _ in 0..usize::read(from)? {
            all.push(T::read(from)?);
        }
        Some(all)
    }
}

impl<T: Stored> Stored for Option<T> {
    fn write(&self, to: &mut Vec<u8>) {
        self.is_some().write(to);
        self.iter().for_each(|item| item.write(to));
    }

    fn read(from: &mut &[u8]) -> Option<Self> {
        if bool::read(from)? { T::read(from).map(Some) } else { Some(None) }
    }
}

impl<T: Stored> Stored for (T, T) {
    fn write(&self, to: &mut Vec<u8>) {
        self.0.write(to);
        self.1.write(to);
    }

    fn read(from: &mut &[u8]) -> Option<Self> {
        Some((T::read(from)?, T::read(from)?))
    }
}

impl<T: Stored> Stored for [T; 2] {
    fn write(&self, to: &mut Vec<u8>) {
        self.iter().for_each(|item| item.write(to));
    }

    fn read(from: &mut &[u8]) -> Option<Self> {
        <(T, T)>::read(from).map(Into::into)
    }
}
