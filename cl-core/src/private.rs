//! What generated code and `cl-info` itself need of the types that it re-exports, and programs do not.
//! None of it is part of the public API.

use crate::properties::{Property, Row};
use crate::{Info, Key, Names, Param, Shape, Symbol, Unit, Value, Version};
use std::marker::PhantomData;
use std::ops::Deref;

/// The fields of a [`Param`], which derefs to them.
#[derive(Clone, Copy)]
pub struct ParamRow {
    pub family: &'static str,
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    pub number: u32,
    /// Its place among its family's parameters.
    pub index: usize,
    pub getter: &'static str,
    pub c_type: &'static str,
    pub rust_type: &'static str,
    pub shape: Shape,
    pub doc: &'static str,
    pub group: &'static str,
    pub since: Option<Version>,
    pub extensions: &'static [&'static str],
    pub unit: Option<Unit>,
    pub changes: bool,
    pub beta: bool,
    /// Listing its extension does not oblige a driver to answer it.
    pub optional: bool,
    /// It belongs in the summary.
    pub summary: bool,
    /// It tells one machine from another of the same model.
    pub identifies: bool,
    /// A driver answers 0 on a device without image support.
    pub image_limit: bool,
    /// Its answer is no plain value, so it has no key and no generated getter.
    pub manual: bool,
    /// The least that a device may answer, oldest version first.
    pub minimums: &'static [Minimum],
}

/// The least that a device may answer: a number, flags that it must have, or 1 for true.
#[derive(Clone, Copy)]
pub struct Minimum {
    /// It holds from this version until the next row's.
    pub since: Version,
    /// For the full profile.
    pub full: u64,
    /// For the embedded profile.
    pub embedded: u64,
    /// It holds only if the answer to the parameter with this number is not zero.
    pub given: Option<u32>,
}

impl ParamRow {
    pub const BLANK: Self = Self {
        family: "",
        name: "",
        aliases: &[],
        number: 0,
        index: 0,
        getter: "",
        c_type: "",
        rust_type: "",
        shape: Shape::Bytes,
        doc: "",
        group: "",
        since: None,
        extensions: &[],
        unit: None,
        changes: false,
        beta: false,
        optional: false,
        summary: false,
        identifies: false,
        image_limit: false,
        manual: false,
        minimums: &[],
    };

    pub const fn into_param(self) -> Param {
        Param(self)
    }
}

#[doc(hidden)]
impl Deref for Param {
    type Target = ParamRow;

    #[inline]
    fn deref(&self) -> &ParamRow {
        &self.0
    }
}

#[doc(hidden)]
impl<F, T> Key<F, T> {
    pub const fn new(params: &'static [Param], index: usize) -> Self {
        Self { param: &params[index], index, types: PhantomData }
    }

    /// The same as the row's, but known to the compiler.
    #[inline]
    pub const fn index(self) -> usize {
        self.index
    }
}

#[doc(hidden)]
impl<L, T> Property<L, T> {
    pub const fn new(row: &'static Row) -> Self {
        Self { row, types: PhantomData }
    }

    #[inline]
    pub const fn row(self) -> &'static Row {
        self.row
    }
}

#[doc(hidden)]
impl Symbol {
    #[inline]
    pub const fn new(number: i128, names: &'static Names) -> Self {
        Self { number, names }
    }

    /// Another number with the same names.
    pub const fn with_number(self, number: i128) -> Self {
        Self { number, ..self }
    }
}

/// How an [`Info`] type comes from a [`Value`], and goes back to one.
pub trait Codec: Sized {
    const SHAPE: Shape;
    /// The C types that this stands for; for an array, those of its elements.
    const C_TYPES: &'static [&'static str];
    fn from_value(value: Value) -> Option<Self>;
    fn to_value(&self) -> Value;
}

/// Whether a Rust type with these `c_types` and this `shape` stands for the C type `name`.
///
/// Names are compared, not aliases: to the compiler `cl_bool` is `cl_uint`, and all bitfields are one.
pub const fn represents(c_types: &[&str], shape: &Shape, name: &str, is_array: bool) -> bool {
    let mut index = 0;
    while index < c_types.len() {
        if same(c_types[index].as_bytes(), name.as_bytes()) {
            return shape.is_array() == is_array;
        }
        index += 1;
    }
    false
}

const fn same(left: &[u8], right: &[u8]) -> bool {
    if left.len() != right.len() {
        return false;
    }
    let mut index = 0;
    while index < left.len() && left[index] == right[index] {
        index += 1;
    }
    index == left.len()
}

/// Fails the build with `message`, at the caller's span. Called only in constants.
#[track_caller]
pub const fn require(condition: bool, message: &str) {
    assert!(condition, "{}", message);
}

/// The next field of a struct.
pub fn field<T: Info>(fields: &mut std::vec::IntoIter<(&'static str, Value)>) -> Option<T> {
    T::from_value(fields.next()?.1)
}
