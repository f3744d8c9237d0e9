//! What `kernels!` asks and tells of a kernel's parameters.

use crate::Kernel;
use crate::program::meaning::Meaning;
use crate::program::signature::Parameter;
use crate::spec::{AddressSpace, ArgAccess};

impl Kernel {
    /// `None` if the driver gave none.
    pub(crate) fn parameter_names(&self) -> Option<Vec<&str>> {
        let names = (0..self.held.len()).map(|index| self.parameter_name(index).unwrap_or(""));
        Some(Vec::from_iter(names)).filter(|names| names.iter().any(|name| !name.is_empty()))
    }

    /// Stands in for a driver that describes no parameters, so that an image's kind is still
    /// checked. Each is a name, and a type as `cl-source` spells it.
    pub(crate) fn declare(&mut self, declared: &[(&str, &str)]) {
        if self.parameters.is_none() && declared.len() == self.held.len() {
            self.parameters = Some(declared.iter().map(|(name, ty)| parameter(name, ty)).collect());
        }
    }
}

/// Rust's types have settled all else, so only an image keeps its type's name.
fn parameter(name: &str, ty: &str) -> Parameter {
    let (space, access, type_name) = match ty.split_once(' ') {
        Some(("read_only", image)) => (AddressSpace::GLOBAL, ArgAccess::READ_ONLY, image),
        Some(("write_only", image)) => (AddressSpace::GLOBAL, ArgAccess::WRITE_ONLY, image),
        Some(("read_write", image)) => (AddressSpace::GLOBAL, ArgAccess::READ_WRITE, image),
        Some(("global", _)) => (AddressSpace::GLOBAL, ArgAccess::NONE, "void*"),
        Some(("constant", _)) => (AddressSpace::CONSTANT, ArgAccess::NONE, "void*"),
        Some(("local", _)) => (AddressSpace::LOCAL, ArgAccess::NONE, "void*"),
        _ => (AddressSpace::PRIVATE, ArgAccess::NONE, ""),
    };
    let (type_name, name) = (type_name.to_owned(), name.to_owned());
    // The qualifiers of a pointer that is pointed to follow its own star.
    let pointee = ty.strip_suffix('*').and_then(|pointee| pointee.rsplit('*').next());
    let is_const = pointee.map(|pointee| pointee.split(' ').any(|word| word == "const"));
    Parameter {
        space,
        access,
        type_name,
        name,
        meaning: Some(Meaning::Unknown),
        is_const,
        pixels: None,
    }
}
