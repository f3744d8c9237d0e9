//! Whether an argument fits its parameter.

use super::arg::ArgKind;
use super::arg::sealed::Given;
use crate::element::{Builtin, Element};
use crate::memory::Access;
use crate::program::meaning::Meaning;
use crate::program::signature::Parameter;
use crate::spec::{AddressSpace, ArgAccess, ChannelType};
use crate::{Error, Image, Kernel, Memory, Result};
use cl_source::Pixels;

impl Kernel {
    /// Fails if `given` is known not to fit the parameter at `index`. The verdict depends only on
    /// the argument's Rust type, except for an image: there its kind, access and format count too.
    pub(super) fn check_type(&self, index: usize, given: &Given<'_>) -> Result<()> {
        if let Some(parameter) = self.parameter_at(index).filter(|it| !it.accepts(given)) {
            let is_narrow = self.program.has_narrow_addresses(&self.name, index);
            return Err(parameter.mismatch(given, is_narrow));
        }
        match given.kind {
            ArgKind::Value([]) => Err(Error::invalid("a value cannot have a size of zero")),
            _ => Ok(()),
        }
    }

    /// Drivers let a kernel use a buffer against its flags, and the result is undefined.
    pub(super) fn check_access(&self, index: usize, buffer: &Memory) -> Result<()> {
        match buffer.kernel_access() {
            Access::ReadWrite => Ok(()),
            access => self.parameter_at(index).map_or(Ok(()), |it| it.check_access(access)),
        }
    }
}

impl Parameter {
    fn check_access(&self, buffer: Access) -> Result<()> {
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

    /// An argument is refused only when it is known not to fit.
    fn accepts(&self, given: &Given<'_>) -> bool {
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
                let value = Element { size: bytes.len(), name: (given.name)() };
                is_value
                    && builtin.is_none_or(|builtin| builtin.takes_value(value))
                    && meaning.takes_value(value)
            }
            ArgKind::Buffer(_, element) | ArgKind::Svm(_, element) => is_buffer && holds(element),
            ArgKind::Null => is_buffer,
            ArgKind::Memory(_) => is_buffer || is_image,
            ArgKind::Local(_, element) => space(&[AddressSpace::LOCAL]) && holds(element),
            ArgKind::Image(image) => {
                is_image && self.accepts_image(image) && self.accepts_format(image)
            }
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

    /// OpenCL leaves `read_imagef` undefined on integers, and `read_imageui` on any other format.
    fn accepts_format(&self, image: &Image) -> bool {
        let integers = [
            ChannelType::SIGNED_INT8,
            ChannelType::SIGNED_INT16,
            ChannelType::SIGNED_INT32,
            ChannelType::UNSIGNED_INT8,
            ChannelType::UNSIGNED_INT16,
            ChannelType::UNSIGNED_INT32,
        ];
        let has_integers = integers.contains(&image.own_format().channel_type);
        self.pixels.is_none_or(|pixels| has_integers == (pixels == Pixels::Integers))
    }

    /// Why `given` was refused. `is_narrow` says that the type has 32-bit pointers or a 32-bit `size_t`.
    fn mismatch(&self, given: &Given<'_>, is_narrow: bool) -> Error {
        if self.meaning == Some(Meaning::Misread) && matches!(given.kind, ArgKind::Value(_)) {
            return Error::unsupported(format!(
                "this driver misreads the packed struct `{} {}` when it is passed by value: pass it in a buffer",
                self.type_name, self.name
            ));
        }
        if let ArgKind::Image(image) = given.kind
            && !self.accepts_format(image)
        {
            let (pixels, functions) = match self.pixels {
                Some(Pixels::Integers) => ("integers", "`read_imagef` and `write_imagef`"),
                _ => ("floats", "`read_imagei`, `read_imageui` and their `write_` forms"),
            };
            return Error::invalid(format!(
                "the kernel takes the pixels of `{}` for {pixels}, and the image is of {}, which needs {functions}",
                self.name,
                image.own_format().channel_type
            ));
        }
        let got = match given.kind {
            ArgKind::Image(image) => {
                let (kind, access) = image.kind_and_access();
                format!("a {access:?} {kind}")
            }
            _ => format!("`{}`", without_paths((given.name)())),
        };
        let width = match is_narrow {
            true => ". The device has 32 bits, so a pointer or a `size_t` takes 4 bytes",
            false => "",
        };
        Error::invalid(format!(
            "expected `{}`, got {got}{}{width}",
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
        let number = match self.meaning {
            Some(Meaning::Number(number)) => Some(number),
            _ => Builtin::parse(name),
        };
        if let (Some(number), Some(ours)) = (number, size)
            && self.space != AddressSpace::PRIVATE
            && number.is_vector()
            && ours != number.size()
        {
            let remedy = match 4 * ours == 3 * number.size() {
                true => ". Use elements of four lanes, or a pointer to single numbers and `vload3`",
                false => "",
            };
            return format!(
                ": a `{number}` takes {} bytes, and the Rust element {ours}{remedy}",
                number.size()
            );
        }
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
