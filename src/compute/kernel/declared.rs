//! What `kernels!` asks and tells of a kernel's parameters.

use super::meaning::Meaning;
use super::signature::Parameter;
use crate::Kernel;
use crate::spec::{AddressSpace, ArgAccess};

impl Kernel {
    /// `None` if the driver gave none.
    pub(crate) fn parameter_names(&self) -> Option<Vec<&str>> {
        let names = self.parameters.iter().flatten().map(|parameter| parameter.name.as_str());
        Some(Vec::from_iter(names)).filter(|names| names.iter().any(|name| !name.is_empty()))
    }

    /// Stands in for a driver that describes no parameters, so that an image's kind is still
    /// checked. Each is a name, and a type as `cl-source` spells it.
    pub(crate) fn declare(&mut self, declared: &[(&str, &str)]) {
        if self.parameters.is_none() && declared.len() == self.last_given.len() {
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
    Parameter { space, access, type_name, name, meaning: Some(Meaning::Unknown) }
}
