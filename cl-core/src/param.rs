//! What the spec file says about each parameter.

use crate::{Shape, Version};
use std::fmt;
use std::marker::PhantomData;

/// One info parameter: a row of the spec table.
#[derive(Clone, Copy)]
pub struct Param {
    #[doc(hidden)]
    pub family: &'static str,
    #[doc(hidden)]
    pub name: &'static str,
    #[doc(hidden)]
    pub aliases: &'static [&'static str],
    #[doc(hidden)]
    pub number: u32,
    /// Its place among its family's parameters.
    #[doc(hidden)]
    pub index: usize,
    #[doc(hidden)]
    pub getter: &'static str,
    #[doc(hidden)]
    pub c_type: &'static str,
    #[doc(hidden)]
    pub rust_type: &'static str,
    #[doc(hidden)]
    pub shape: Shape,
    #[doc(hidden)]
    pub doc: &'static str,
    #[doc(hidden)]
    pub group: &'static str,
    #[doc(hidden)]
    pub since: Option<Version>,
    #[doc(hidden)]
    pub extensions: &'static [&'static str],
    #[doc(hidden)]
    pub unit: Option<Unit>,
    #[doc(hidden)]
    pub changes: bool,
    #[doc(hidden)]
    pub beta: bool,
    /// Listing its extension does not oblige a driver to answer it.
    #[doc(hidden)]
    pub optional: bool,
    /// It belongs in the summary.
    #[doc(hidden)]
    pub summary: bool,
    /// It tells one machine from another of the same model.
    #[doc(hidden)]
    pub identifies: bool,
    /// A driver answers 0 on a device without image support.
    #[doc(hidden)]
    pub image_limit: bool,
    /// Its answer is no plain value, so it has no key and no generated getter.
    #[doc(hidden)]
    pub manual: bool,
    /// The least that a device may answer, oldest version first.
    #[doc(hidden)]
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

/// What a number counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Unit {
    Bytes,
    Kibibytes,
    Bits,
    Megahertz,
    Nanoseconds,
    Pixels,
    Celsius,
    /// An identifier or mask, best read in hexadecimal.
    Hex,
}

impl Param {
    #[doc(hidden)]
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

    #[doc(hidden)]
    pub const fn minimum(
        major: u16,
        minor: u16,
        full: u64,
        embedded: u64,
        given: Option<u32>,
    ) -> Minimum {
        Minimum { since: Version::new(major, minor, 0), full, embedded, given }
    }

    /// The kind of object that answers it, such as `device`.
    pub const fn family(&self) -> &'static str {
        self.family
    }

    /// Its C name.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// Other C names for the same number.
    pub const fn aliases(&self) -> &'static [&'static str] {
        self.aliases
    }

    /// The value of its C constant.
    pub const fn number(&self) -> u32 {
        self.number
    }

    /// The name of its getter.
    pub const fn getter(&self) -> &'static str {
        self.getter
    }

    /// The C type of its answer.
    pub const fn c_type(&self) -> &'static str {
        self.c_type
    }

    /// The Rust type of its answer.
    pub const fn rust_type(&self) -> &'static str {
        self.rust_type
    }

    /// What it means.
    pub const fn doc(&self) -> &'static str {
        self.doc
    }

    /// The heading that it stands under in a report.
    pub const fn group(&self) -> &'static str {
        self.group
    }

    /// The OpenCL version that made it core, if one did.
    pub const fn since(&self) -> Option<Version> {
        self.since
    }

    /// The extensions that bring it; one of them is enough.
    pub const fn extensions(&self) -> &'static [&'static str] {
        self.extensions
    }

    /// What its number counts.
    pub const fn unit(&self) -> Option<Unit> {
        self.unit
    }

    /// Whether its answer can change while a program runs.
    pub const fn changes(&self) -> bool {
        self.changes
    }

    /// Whether it belongs to a beta extension, which may yet be renumbered.
    pub const fn is_beta(&self) -> bool {
        self.beta
    }

    /// Whether `name` is its C name or an alias.
    pub fn is_named(&self, name: &str) -> bool {
        self.name == name || self.aliases.contains(&name)
    }
}

impl PartialEq for Param {
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number && self.family == other.family
    }
}

impl Eq for Param {}

impl fmt::Debug for Param {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

/// The parameters that one `clGet*Info` function takes. Only `cl-info` implements it.
pub trait Family: 'static {
    /// Every parameter, in the order of the spec file.
    const PARAMS: &'static [Param];

    /// Where the parameter numbered `number` stands in [`PARAMS`](Self::PARAMS).
    fn index_of(number: u32) -> Option<usize>;
}

/// Names a parameter of the family `F` whose answer is a `T`.
pub struct Key<F, T> {
    param: &'static Param,
    index: usize,
    types: PhantomData<fn() -> (F, T)>,
}

impl<F, T> Key<F, T> {
    #[doc(hidden)]
    pub const fn new(params: &'static [Param], index: usize) -> Self {
        Self { param: &params[index], index, types: PhantomData }
    }

    /// The same as the row's, but known to the compiler.
    #[doc(hidden)]
    #[inline]
    pub const fn index(self) -> usize {
        self.index
    }

    /// Its row of the spec table.
    #[inline]
    pub const fn param(self) -> &'static Param {
        self.param
    }
}

impl<F, T> Clone for Key<F, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<F, T> Copy for Key<F, T> {}

impl<F, T> fmt::Debug for Key<F, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.param.fmt(f)
    }
}
