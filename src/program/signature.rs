//! A kernel's parameters, and whether an argument fits one.

use super::element::{Builtin, Element};
use super::meaning::Meaning;
use crate::kernel::ArgInfo;
use crate::kernel::arg::ArgKind;
use crate::kernel::arg::sealed::Given;
use crate::memory::Access;
use crate::spec::{AddressSpace, ArgAccess, ArgTypeQualifier, MemObjectType};
use crate::{Error, Image, Result};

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
}

const IMAGES: [(&str, MemObjectType); 6] = [
    ("image1d_t", MemObjectType::IMAGE1D),
    ("image1d_array_t", MemObjectType::IMAGE1D_ARRAY),
    ("image1d_buffer_t", MemObjectType::IMAGE1D_BUFFER),
    ("image2d_t", MemObjectType::IMAGE2D),
    ("image2d_array_t", MemObjectType::IMAGE2D_ARRAY),
    ("image3d_t", MemObjectType::IMAGE3D),
];

impl Parameter {
    pub(crate) fn read(info: &ArgInfo<'_>) -> Result<Self> {
        // Only what is known of a type's name is used, so dropping the rest raises no false alarm.
        let qualifiers = [
            "const",
            "volatile",
            "restrict",
            "global",
            "local",
            "constant",
            "read_only",
            "write_only",
            "read_write",
        ];
        let words = info.type_name()?.split_whitespace();
        let words: Vec<&str> =
            words.filter(|word| !qualifiers.contains(&word.trim_start_matches("__"))).collect();
        Ok(Self {
            space: info.address_qualifier()?,
            access: info.access_qualifier()?,
            type_name: words.join(" ").replace(" *", "*"),
            name: info.name().unwrap_or_default().split_whitespace().collect(),
            meaning: None,
            is_const: info.type_qualifier().ok().map(|it| it.contains(ArgTypeQualifier::CONST)),
        })
    }

    /// Whether the kernel may write through it, if that is known.
    pub(crate) fn writes(&self) -> Option<bool> {
        match self.space {
            AddressSpace::CONSTANT => Some(false),
            _ if self.image_kind().is_some() => Some(self.access != ArgAccess::READ_ONLY),
            AddressSpace::GLOBAL => self.is_const.map(|is_const| !is_const),
            _ => None,
        }
    }

    pub(crate) fn check_access(&self, buffer: Access) -> Result<()> {
        let (kind, conflict, remedy) = match (buffer, self.writes()) {
            (Access::ReadOnly, Some(true)) => {
                ("read-only", "may write it", "make the pointer `const`, or the buffer read-write")
            }
            (Access::WriteOnly, Some(false)) => {
                ("write-only", "can only read it", "make the buffer read-only or read-write")
            }
            _ => return Ok(()),
        };
        let declared = match self.is_const {
            Some(true) => self.declaration().replacen("global ", "global const ", 1),
            _ => self.declaration(),
        };
        Err(Error::invalid(format!("the buffer is {kind}, and `{declared}` {conflict}: {remedy}")))
    }

    /// Whether only the source can say more about its type.
    pub(crate) fn needs_meaning(&self) -> bool {
        let name = self.type_name.trim_end_matches('*');
        self.meaning.is_none()
            && !["", "void", "sampler_t", "queue_t"].contains(&name)
            && self.image_kind().is_none()
            && Builtin::parse(name).is_none()
    }

    fn image_kind(&self) -> Option<MemObjectType> {
        IMAGES.into_iter().find(|(name, _)| *name == self.type_name).map(|(_, kind)| kind)
    }

    /// An argument is refused only when it is known not to fit.
    pub(crate) fn accepts(&self, given: &Given<'_>) -> bool {
        let pointee = self.type_name.strip_suffix('*');
        let meaning = self.meaning.as_ref().unwrap_or(&Meaning::Unknown);
        let holds = |element: fn() -> Element| {
            pointee.and_then(Builtin::parse).is_none_or(|pointee| pointee.takes_array(element()))
                && meaning.takes_array(element())
        };
        let is_image = self.image_kind().is_some()
            || (pointee.is_none()
                && self.space == AddressSpace::GLOBAL
                && self.access != ArgAccess::NONE);
        let is_sampler = self.type_name == "sampler_t";
        let space = |spaces: &[AddressSpace]| {
            !is_image
                && !is_sampler
                && (spaces.contains(&self.space) || self.space.name().is_none())
        };
        let is_buffer = space(&[AddressSpace::GLOBAL, AddressSpace::CONSTANT]);
        let (is_value, builtin) =
            (space(&[AddressSpace::PRIVATE]), Builtin::parse(&self.type_name));
        let is_queue = self.type_name == "queue_t";
        // A typedef can hide a sampler or a queue.
        let may_hide_object =
            is_value && !is_queue && builtin.is_none() && *meaning == Meaning::Unknown;
        match given.kind {
            ArgKind::Value(bytes) => {
                let value = Element { id: (given.id)(), size: bytes.len(), name: (given.name)() };
                is_value
                    && builtin.is_none_or(|builtin| builtin.takes_value(value))
                    && meaning.takes_value(value)
            }
            ArgKind::Buffer(_, element) | ArgKind::Svm(_, element) => is_buffer && holds(element),
            ArgKind::Null => is_buffer,
            ArgKind::Memory(_) => is_buffer || is_image,
            ArgKind::Local(_, element) => space(&[AddressSpace::LOCAL]) && holds(element),
            ArgKind::Image(image) => is_image && self.accepts_image(image),
            ArgKind::Sampler(_) => is_sampler || may_hide_object,
            ArgKind::DeviceQueue(_) => is_queue || may_hide_object,
            ArgKind::Held => true,
        }
    }

    fn accepts_image(&self, image: &Image) -> bool {
        let (kind, access) = image.kind_and_access();
        let forbidden: &[ArgAccess] = match access {
            Access::ReadWrite => &[],
            Access::ReadOnly => &[ArgAccess::WRITE_ONLY, ArgAccess::READ_WRITE],
            Access::WriteOnly => &[ArgAccess::READ_ONLY, ArgAccess::READ_WRITE],
        };
        self.image_kind().is_none_or(|wanted| wanted == kind) && !forbidden.contains(&self.access)
    }

    /// The size of a value for it, if it is of a built-in type.
    pub(crate) fn value_size(&self) -> Option<usize> {
        match self.meaning {
            Some(Meaning::Number(number)) => Some(number.size()),
            _ => Builtin::parse(&self.type_name).map(Builtin::size),
        }
    }

    /// Why `given` was refused.
    pub(crate) fn mismatch(&self, given: &Given<'_>) -> Error {
        if self.meaning == Some(Meaning::Misread) && matches!(given.kind, ArgKind::Value(_)) {
            return Error::unsupported(format!(
                "this driver misreads the packed struct `{} {}` when it is passed by value: pass it in a buffer",
                self.type_name, self.name
            ));
        }
        let got = match given.kind {
            ArgKind::Image(image) => {
                let (kind, access) = image.kind_and_access();
                format!("a {access:?} {kind}")
            }
            _ => format!("`{}`", without_paths((given.name)())),
        };
        Error::invalid(format!(
            "expected `{}`, got {got}{}",
            self.declaration(),
            self.detail(given)
        ))
    }

    fn declaration(&self) -> String {
        let qualifier = match (self.access, self.space) {
            (ArgAccess::READ_ONLY, _) if !self.type_name.ends_with('*') => "read_only",
            (ArgAccess::WRITE_ONLY, _) => "write_only",
            (ArgAccess::READ_WRITE, _) if !self.type_name.ends_with('*') => "read_write",
            (_, AddressSpace::GLOBAL) => "global",
            (_, AddressSpace::CONSTANT) => "constant",
            (_, AddressSpace::LOCAL) => "local",
            _ if self.type_name.is_empty() => "private",
            _ => "",
        };
        let declared = [qualifier, &self.type_name, &self.name];
        let declared: Vec<&str> = declared.into_iter().filter(|part| !part.is_empty()).collect();
        declared.join(" ")
    }

    /// What the type's name does not show.
    fn detail(&self, given: &Given<'_>) -> String {
        let name = self.type_name.trim_end_matches('*');
        let size = match (given.kind, self.space == AddressSpace::PRIVATE) {
            (ArgKind::Value(bytes), true) => Some(bytes.len()),
            (
                ArgKind::Buffer(_, element) | ArgKind::Svm(_, element) | ArgKind::Local(_, element),
                false,
            ) => Some(element().size),
            _ => None,
        };
        match (&self.meaning, size) {
            (Some(Meaning::Number(number)), _)
                if self.space == AddressSpace::PRIVATE || name != self.type_name =>
            {
                format!(": `{name}` is `{number}`")
            }
            (Some(Meaning::Number(number)), _) => format!(": `{name}` is `{number}*`"),
            (Some(Meaning::Struct(theirs, _) | Meaning::Enum(theirs)), Some(ours))
                if *theirs != ours =>
            {
                format!(": it has {theirs} bytes in OpenCL C, and {ours} in Rust")
            }
            _ => String::new(),
        }
    }
}

/// `a::Buffer<b::Point>` as `Buffer<Point>`.
fn without_paths(name: &str) -> String {
    let parts = name.split_inclusive(['<', '[', ' ']);
    parts.map(|part| part.rsplit("::").next().unwrap_or(part)).collect()
}
