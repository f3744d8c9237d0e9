//! What the spec file says about each parameter.

use crate::Version;
use crate::private::ParamRow;
use std::fmt;
use std::marker::PhantomData;

/// One info parameter: a row of the spec table.
#[derive(Clone, Copy)]
pub struct Param(pub(crate) ParamRow);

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
    /// The kind of object that answers it, such as `device`.
    pub const fn family(&self) -> &'static str {
        self.0.family
    }

    /// Its C name.
    pub const fn name(&self) -> &'static str {
        self.0.name
    }

    /// Other C names for the same number.
    pub const fn aliases(&self) -> &'static [&'static str] {
        self.0.aliases
    }

    /// The value of its C constant.
    pub const fn number(&self) -> u32 {
        self.0.number
    }

    /// The name of its getter.
    pub const fn getter(&self) -> &'static str {
        self.0.getter
    }

    /// The C type of its answer.
    pub const fn c_type(&self) -> &'static str {
        self.0.c_type
    }

    /// The Rust type of its answer.
    pub const fn rust_type(&self) -> &'static str {
        self.0.rust_type
    }

    /// What it means.
    pub const fn doc(&self) -> &'static str {
        self.0.doc
    }

    /// The heading that it stands under in a report.
    pub const fn group(&self) -> &'static str {
        self.0.group
    }

    /// The OpenCL version that made it core, if one did.
    pub const fn since(&self) -> Option<Version> {
        self.0.since
    }

    /// The extensions that bring it; one of them is enough.
    pub const fn extensions(&self) -> &'static [&'static str] {
        self.0.extensions
    }

    /// What its number counts.
    pub const fn unit(&self) -> Option<Unit> {
        self.0.unit
    }

    /// Whether its answer can change while a program runs.
    pub const fn changes(&self) -> bool {
        self.0.changes
    }

    /// Whether it belongs to a beta extension, which may yet be renumbered.
    pub const fn is_beta(&self) -> bool {
        self.0.beta
    }

    /// Whether `name` is its C name or an alias.
    pub fn is_named(&self, name: &str) -> bool {
        self.0.name == name || self.0.aliases.contains(&name)
    }
}

impl PartialEq for Param {
    fn eq(&self, other: &Self) -> bool {
        self.0.number == other.0.number && self.0.family == other.0.family
    }
}

impl Eq for Param {}

impl fmt::Debug for Param {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.name)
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
    pub(crate) param: &'static Param,
    pub(crate) index: usize,
    pub(crate) types: PhantomData<fn() -> (F, T)>,
}

impl<F, T> Key<F, T> {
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
