//! What each parameter of a kernel is, as far as limits care: from the driver, or from the source.

use super::next::{self, query};
use crate::boundary::Raw;
use cl_source::{Access, Kind, Source, Space, Type};
use opencl_sys as sys;
use std::collections::BTreeMap;

/// Each has a letter, which stands for it in a stored binary.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub enum Role {
    Value = b'v',
    Global = b'g',
    Constant = b'c',
    Local = b'l',
    ReadImage = b'r',
    WrittenImage = b'w',
    WrittenVolume = b'3',
    ReadWriteImage = b'b',
    Sampler = b's',
    Pipe = b'p',
    /// It is judged by the argument that it gets.
    Unknown = b'?',
}

/// By kernel, the letters of its parameters.
pub type Declared = BTreeMap<String, String>;

impl Role {
    pub fn from_letter(letter: u8) -> Self {
        use Role::*;
        [
            Value,
            Global,
            Constant,
            Local,
            ReadImage,
            WrittenImage,
            WrittenVolume,
            ReadWriteImage,
            Sampler,
            Pipe,
        ]
        .into_iter()
        .find(|&role| role as u8 == letter)
        .unwrap_or(Unknown)
    }

    fn of_image(name: &str, access: Access) -> Self {
        match access {
            Access::ReadOnly => Self::ReadImage,
            Access::WriteOnly if name.contains("image3d_t") => Self::WrittenVolume,
            Access::WriteOnly => Self::WrittenImage,
            Access::ReadWrite => Self::ReadWriteImage,
        }
    }

    fn of_type(ty: &Type) -> Self {
        match &ty.kind {
            Kind::Pointer(target) => match target.innermost().space.or(target.space) {
                Some(Space::Constant) => Self::Constant,
                Some(Space::Local) => Self::Local,
                _ => Self::Global,
            },
            Kind::Image(name, access) => Self::of_image(name, *access),
            Kind::Sampler => Self::Sampler,
            Kind::Pipe(..) => Self::Pipe,
            Kind::Unknown(_) => Self::Unknown,
            _ => Self::Value,
        }
    }

    /// `None` where the driver does not describe parameters, as many do not for a binary.
    ///
    /// # Safety
    /// `kernel` is live, and its driver has OpenCL 1.2.
    pub unsafe fn described(kernel: Raw, index: u32) -> Option<Self> {
        let ask = |param| {
            // SAFETY: passed on from the caller.
            next::number::<u32>(unsafe { query!(clGetKernelArgInfo(kernel, index, param)) })
        };
        let space = ask(sys::CL_KERNEL_ARG_ADDRESS_QUALIFIER).ok()?;
        // SAFETY: as above.
        let (name, qualifiers) = unsafe {
            (
                next::text(query!(clGetKernelArgInfo(kernel, index, sys::CL_KERNEL_ARG_TYPE_NAME))),
                next::number::<u64>(query!(clGetKernelArgInfo(
                    kernel,
                    index,
                    sys::CL_KERNEL_ARG_TYPE_QUALIFIER
                ))),
            )
        };
        let access = match ask(sys::CL_KERNEL_ARG_ACCESS_QUALIFIER) {
            _ if name.ends_with('*') => None,
            Ok(sys::CL_KERNEL_ARG_ACCESS_READ_ONLY) => Some(Access::ReadOnly),
            Ok(sys::CL_KERNEL_ARG_ACCESS_WRITE_ONLY) => Some(Access::WriteOnly),
            Ok(sys::CL_KERNEL_ARG_ACCESS_READ_WRITE) => Some(Access::ReadWrite),
            _ => None,
        };
        Some(match (space, access) {
            _ if qualifiers.unwrap_or(0) & u64::from(sys::CL_KERNEL_ARG_TYPE_PIPE) != 0 => {
                Self::Pipe
            }
            _ if name == "sampler_t" => Self::Sampler,
            (_, Some(access)) => Self::of_image(&name, access),
            (sys::CL_KERNEL_ARG_ADDRESS_GLOBAL, _) => Self::Global,
            (sys::CL_KERNEL_ARG_ADDRESS_CONSTANT, _) => Self::Constant,
            (sys::CL_KERNEL_ARG_ADDRESS_LOCAL, _) => Self::Local,
            _ => Self::Value,
        })
    }
}

pub fn declared_in(source: &Source) -> Declared {
    let letters = |kernel: &cl_source::Kernel| {
        kernel.parameters.iter().map(|it| char::from(Role::of_type(&it.ty) as u8)).collect()
    };
    source.kernels.iter().map(|kernel| (kernel.name.clone(), letters(kernel))).collect()
}
