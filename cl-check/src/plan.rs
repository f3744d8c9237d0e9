//! What checking a source gives: the source to build, and all that the host needs for a launch.

use crate::Proof;
use crate::parse::quote;
use crate::tree::{Result, Unit, stop};
use crate::types::Kind;
use crate::typing::{Addressing, Sampling};
use cl_source::{Access, Space};

/// One of the two programs that a source becomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Build {
    /// It lacks the checks that [`Proof::holds`] stands in for.
    Proven = 0,
    /// It is right for any launch.
    Complete = 1,
}

/// A source, checked for one device and one set of options.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plan {
    /// By [`Build`]. Each has all the kernels that can be checked.
    pub sources: [String; 2],
    /// To build them with.
    pub options: String,
    /// The names of the user's files.
    pub files: Vec<String>,
    /// In the order of their definitions.
    pub kernels: Vec<Kernel>,
    /// The name of each kernel that cannot be checked, and why: `file:line: reason`.
    pub refused: Vec<(String, String)>,
    /// Why no kernel can be checked, if the whole source is the cause.
    pub failure: Option<String>,
    /// A driver should judge the source too: something was not understood, or warnings count as errors.
    pub may_be_invalid: bool,
    /// Hidden lengths have 64 bits, and else 32.
    pub has_long: bool,
    /// The bytes at the start of a [record](crate::record), which faulting accesses may use.
    pub scratch_bytes: u64,
}

/// A kernel that can be checked.
#[derive(Clone, Debug, PartialEq)]
pub struct Kernel {
    /// As the user has it.
    pub name: String,
    /// As the builds have it, which is nearly always the same.
    pub symbol: String,
    /// The user's. They stay the first.
    pub parameters: Vec<Parameter>,
    /// By [`Build`], the parameters that follow those.
    pub hidden: [Vec<Hidden>; 2],
    /// When the proven build may run, as far as the grid and the arguments' values go.
    pub proof: Proof,
    /// That one work-item may keep in memory.
    pub private_bytes: u64,
    pub(crate) sites: Vec<Site>,
}

/// A parameter that the rewrite adds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hidden {
    /// The bytes of the argument at this position. It is 0 for a null pointer.
    Length(usize),
    /// A buffer for the [record](crate::record).
    Record,
    /// A `uint` that is not 0, and tells this launch from the others that have the same record.
    Tag,
}

/// What a parameter takes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Class {
    /// A number, a vector or a struct.
    Value,
    /// A pointer to this memory.
    Pointer(Space),
    /// An image, by the name of its type.
    Image(String, Access),
    /// A sampler.
    Sampler,
}

/// A parameter, and what the kernel does with it.
#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    /// It may be empty.
    pub name: String,
    /// What it takes.
    pub class: Class,
    /// The name of the value's type, or of what is pointed to.
    pub type_name: String,
    /// The size of that type.
    pub size: u64,
    /// Its alignment, which an argument's address must have.
    pub align: u64,
    /// It is a struct in which something lies off its natural alignment.
    pub is_packed: bool,
    /// The memory that an argument must have, even if its hidden length is less.
    pub least_bytes: u64,
    /// The alignment that the proven build takes an argument's address to have.
    pub access_align: u64,
    /// The kernel may read its memory, or use the sampler.
    pub is_read: bool,
    /// The kernel may write its memory.
    pub is_written: bool,
    /// The proven build needs it to share no memory with another argument, if either is written.
    pub is_restrict: bool,
    /// Values in it reach checks. Unless this kernel writes it, the proven build needs nothing to.
    pub gives_indices: bool,
    /// An image's pixels are taken for floats.
    pub takes_floats: bool,
    /// An image's pixels, or those that a sampler reads, are taken for integers.
    pub takes_integers: bool,
    pub(crate) takes_integer_coordinates: bool,
    /// What it points to is declared `const` or `constant`.
    pub is_const: bool,
}

/// A place in a kernel that can fault.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Site {
    pub id: u32,
    pub file: u32,
    pub line: u32,
    pub check: Check,
}

/// What a site checks, and so what the index and the length in its record mean.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Check {
    /// They count elements.
    Index { name: String },
    /// They count bytes. `element_bytes` is 0 unless the memory has the type that is accessed.
    Bytes { name: String, size: u64, align: u64, element_bytes: u64 },
    /// They are a coordinate and the image's size along its axis.
    Pixel { name: String },
    /// The index is the divisor.
    Division,
}

impl Plan {
    /// The index of the kernel `name`, or why it cannot be checked. It is `None` if there is no such kernel.
    pub fn find(&self, name: &str) -> Option<std::result::Result<usize, &str>> {
        let refusal = || {
            self.refused
                .iter()
                .find(|(own, _)| own == name)
                .map(|(_, why)| why)
                .or(self.failure.as_ref())
        };
        let found = self.kernels.iter().position(|kernel| kernel.name == name);
        found.map(Ok).or_else(|| refusal().map(|why| Err(why.as_str())))
    }

    /// As [`find`](Self::find), for a kernel that the source is known to define.
    pub fn verdict(&self, name: &str) -> std::result::Result<usize, &str> {
        self.find(name).unwrap_or(Err("its definition is not understood"))
    }
}

impl Parameter {
    pub(crate) fn new(unit: &Unit, kernel: usize, variable: usize) -> Result<Self> {
        let (own, line) = (&unit.variables[variable], unit.functions[kernel].line);
        let name = quote(&own.name);
        let (class, data) = match &own.ty.kind {
            Kind::Pointer(to) if to.space() == Space::Private => {
                return stop(
                    line,
                    format!("{name} must point to `global`, `constant` or `local` memory"),
                );
            }
            Kind::Pointer(to) => (Class::Pointer(to.space()), &**to),
            Kind::Image(image, access) => (Class::Image((*image).into(), *access), &own.ty),
            Kind::Sampler => (Class::Sampler, &own.ty),
            _ => (Class::Value, &own.ty),
        };
        if data.kind.has_bool() {
            return stop(
                line,
                format!("{name} has a `bool`, which the host may make neither true nor false"),
            );
        }
        Ok(Self {
            name: own.name.chars().take(100).collect(),
            class,
            type_name: data.kind.spell(),
            size: data.kind.size(),
            align: data.kind.align(),
            is_packed: data.kind.unpacked_align().is_none(),
            least_bytes: data.kind.size(),
            access_align: data.kind.align(),
            is_read: false,
            is_written: false,
            is_restrict: own.is_restrict,
            gives_indices: false,
            takes_floats: false,
            takes_integers: false,
            takes_integer_coordinates: false,
            is_const: data.is_const || data.space == Some(Space::Constant),
        })
    }

    /// Why the kernel cannot be given such a sampler, if it cannot.
    pub fn refuses(&self, sampler: Sampling) -> Option<&'static str> {
        match sampler.addressing {
            _ if !self.is_read => None,
            Addressing::None => {
                Some("a sampler must say what is outside the image: clamp it to the edge")
            }
            _ => sampler.misfit(self.takes_integer_coordinates, self.takes_integers),
        }
    }
}
