//! What is known of a kernel's parameter.

use super::meaning::Meaning;
use crate::element::Builtin;
use crate::spec::{AddressSpace, ArgAccess, MemObjectType};
use cl_source::Pixels;

/// What the driver and the source say of one parameter. Verdicts come from these fields alone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Parameter {
    pub(crate) space: AddressSpace,
    pub(crate) access: ArgAccess,
    /// Empty where the driver's word cannot be trusted.
    pub(crate) type_name: String,
    pub(crate) name: String,
    /// What is behind the type's name, once that has been looked up.
    pub(crate) meaning: Option<Meaning>,
    /// Whether what it points to is `const`, if that is known.
    pub(crate) is_const: Option<bool>,
    /// What the kernel takes an image's pixels for, if the source shows that.
    pub(crate) pixels: Option<Pixels>,
}

/// The name and the parameters of each kernel that the driver has described.
pub(crate) type Signatures = Vec<(String, Vec<Parameter>)>;

const IMAGES: [(&str, MemObjectType); 6] = [
    ("image1d_t", MemObjectType::IMAGE1D),
    ("image1d_array_t", MemObjectType::IMAGE1D_ARRAY),
    ("image1d_buffer_t", MemObjectType::IMAGE1D_BUFFER),
    ("image2d_t", MemObjectType::IMAGE2D),
    ("image2d_array_t", MemObjectType::IMAGE2D_ARRAY),
    ("image3d_t", MemObjectType::IMAGE3D),
];

impl Parameter {
    /// Whether the kernel may write through it, if that is known.
    pub(crate) fn writes(&self) -> Option<bool> {
        match self.space {
            AddressSpace::CONSTANT => Some(false),
            _ if self.image_kind().is_some() => Some(self.access != ArgAccess::READ_ONLY),
            AddressSpace::GLOBAL => self.is_const.map(|is_const| !is_const),
            _ => None,
        }
    }

    /// Whether the source can add to what the driver said.
    pub(super) fn needs_source(&self) -> bool {
        self.needs_meaning() || self.image_kind().is_some() || self.lacks_constness()
    }

    pub(super) fn lacks_constness(&self) -> bool {
        self.is_const.is_none() && self.space == AddressSpace::GLOBAL
    }

    /// Whether only the source can say more about its type.
    pub(crate) fn needs_meaning(&self) -> bool {
        let name = self.type_name.trim_end_matches('*');
        self.meaning.is_none()
            && !["", "void", "sampler_t", "queue_t"].contains(&name)
            && self.image_kind().is_none()
            && Builtin::parse(name).is_none()
    }

    pub(crate) fn image_kind(&self) -> Option<MemObjectType> {
        IMAGES.into_iter().find(|(name, _)| *name == self.type_name).map(|(_, kind)| kind)
    }

    /// The size of a value for it, if it is of a built-in type.
    pub(crate) fn value_size(&self) -> Option<usize> {
        match self.meaning {
            Some(Meaning::Number(number)) => Some(number.size()),
            _ => Builtin::parse(&self.type_name).map(Builtin::size),
        }
    }
}
