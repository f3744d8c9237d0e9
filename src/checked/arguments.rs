//! What the host checks of a checked launch's arguments. It relies on the plan, and on no word of the driver's.

use crate::element::Builtin;
use crate::kernel::arg::ArgKind;
use crate::kernel::arg::sealed::Given;
use crate::loader::Driver;
use crate::memory::Access;
use crate::program::meaning::Meaning;
use crate::program::signature::Parameter as Described;
use crate::quirks::packed::misreads_packed_structs;
use crate::spec::{AddressSpace, AddressingMode, ArgAccess, FilterMode};
use crate::{Error, Kernel, Memory, Result, Sampler};
use cl_check::{Addressing, Class, Parameter, Sampling};
use cl_source::{Pixels, Space};

pub(super) struct Launched<'a> {
    pub kernel: &'a Kernel,
    pub parameters: &'a [Parameter],
    /// As many as the parameters.
    pub arguments: &'a [Given<'a>],
}

/// The parameter as every launch checks it. It counts as `const` if the kernel only reads it.
pub(super) fn described(parameter: &Parameter, driver: &Driver) -> Described {
    let Parameter { name, class, type_name, is_read, is_written, .. } = parameter;
    let (space, access, star) = match class {
        Class::Value | Class::Sampler => (AddressSpace::PRIVATE, ArgAccess::NONE, ""),
        Class::Pointer(Space::Local) => (AddressSpace::LOCAL, ArgAccess::NONE, "*"),
        Class::Pointer(Space::Constant) => (AddressSpace::CONSTANT, ArgAccess::NONE, "*"),
        Class::Pointer(_) => (AddressSpace::GLOBAL, ArgAccess::NONE, "*"),
        Class::Image(_, cl_source::Access::ReadOnly) => {
            (AddressSpace::GLOBAL, ArgAccess::READ_ONLY, "")
        }
        Class::Image(_, cl_source::Access::WriteOnly) => {
            (AddressSpace::GLOBAL, ArgAccess::WRITE_ONLY, "")
        }
        Class::Image(_, cl_source::Access::ReadWrite) => {
            (AddressSpace::GLOBAL, ArgAccess::READ_WRITE, "")
        }
    };
    let has_layout = matches!(class, Class::Value | Class::Pointer(_))
        && type_name != "void"
        && !type_name.ends_with(']');
    let meaning = match Builtin::parse(type_name) {
        None if *class == Class::Value
            && parameter.is_packed
            && misreads_packed_structs(driver) =>
        {
            Meaning::Misread
        }
        None if has_layout => Meaning::Struct(parameter.size as usize, None),
        _ => Meaning::Unknown,
    };
    let pixels = match (class, parameter.takes_floats, parameter.takes_integers) {
        (Class::Image(..), true, false) => Some(Pixels::Floats),
        (Class::Image(..), false, true) => Some(Pixels::Integers),
        _ => None,
    };
    let is_const = (*is_read || *is_written || parameter.is_const).then_some(!is_written);
    Described {
        space,
        access,
        type_name: format!("{type_name}{star}"),
        name: name.clone(),
        meaning: Some(meaning),
        is_const,
        pixels,
    }
}

impl Launched<'_> {
    /// Fails unless each argument is of its parameter's kind. Gives whether the proven build can take them.
    #[inline]
    pub(super) fn check(&self) -> Result<bool> {
        let mut is_aligned = true;
        for (position, (parameter, argument)) in
            self.parameters.iter().zip(self.arguments).enumerate()
        {
            let alignment =
                check(parameter, argument.kind).map_err(|error| self.explain(position, error))?;
            is_aligned &= alignment >= parameter.access_align;
        }
        Ok(is_aligned)
    }

    /// The usual check of types has the better words, where it finds the fault too.
    #[cold]
    fn explain(&self, position: usize, error: Error) -> Error {
        let error = self
            .kernel
            .check_argument(position, &self.arguments[position], false)
            .err()
            .unwrap_or(error);
        self.kernel.blame(error, Some(position))
    }

    /// Fails if an image is both read and written. Gives whether the proven build allows what they share.
    pub(super) fn check_overlap(&self) -> Result<bool> {
        let all = || {
            let each = self.parameters.iter().zip(self.arguments).enumerate();
            each.filter_map(|(position, (parameter, argument))| {
                Some((position, parameter, argument.kind.allocation()?))
            })
        };
        let mut is_allowed = true;
        for (position, written, (allocation, part)) in all().filter(|it| it.1.is_written) {
            for (other_position, other, (other_allocation, other_part)) in all() {
                if position == other_position
                    || !std::ptr::eq(allocation, other_allocation)
                    || !part.bytes.overlaps(&other_part.bytes)
                {
                    continue;
                }
                if other.is_read
                    && [written, other].iter().any(|it| matches!(it.class, Class::Image(..)))
                {
                    let message = format!(
                        "it is written, and has the same memory as `{}`, which is read: an image cannot be both",
                        other.name
                    );
                    return Err(self.kernel.blame(Error::invalid(message), Some(position)));
                }
                is_allowed &= !(written.is_restrict
                    || other.is_restrict
                    || other.gives_indices && !other.is_written);
            }
        }
        Ok(is_allowed)
    }
}

/// Gives an alignment that the argument's address is sure to have.
#[inline]
fn check(parameter: &Parameter, argument: ArgKind<'_>) -> Result<u64> {
    let is_global = matches!(parameter.class, Class::Pointer(Space::Global | Space::Constant));
    let address = match (&parameter.class, argument) {
        (Class::Value, ArgKind::Value(bytes))
            if bytes.len() as u64 == parameter.size || is_three_lanes(parameter, bytes.len()) =>
        {
            0
        }
        (Class::Pointer(Space::Local), ArgKind::Local(..))
        | (Class::Image(..), ArgKind::Image(_)) => 0,
        (Class::Sampler, ArgKind::Sampler(sampler)) => {
            parameter.refuses(sampling(sampler)?).map_or(Ok(0), |why| Err(Error::invalid(why)))?
        }
        (_, ArgKind::Null) if is_global => 0,
        (_, ArgKind::Svm(view, _)) if is_global => view.address(),
        (_, ArgKind::Buffer(memory, _) | ArgKind::Memory(memory))
            if is_global && memory.raw().image.is_none() =>
        {
            check_access(parameter, memory)?;
            memory.given_address()
        }
        _ => return Err(Error::invalid(format!("this is no argument for `{}`", parameter.name))),
    };
    // An access that faults goes to the first element.
    if is_global && (1..parameter.least_bytes).contains(&(argument.bytes() as u64)) {
        return Err(Error::invalid(format!("it is smaller than one `{}`", parameter.type_name)));
    }
    let alignment = 1 << (address as u64 | cl_check::limits::ALIGNMENT).trailing_zeros();
    match alignment >= parameter.align {
        true => Ok(alignment),
        false => Err(Error::invalid(format!(
            "its address is not aligned to the {} bytes of a `{}`",
            parameter.align, parameter.type_name
        ))),
    }
}

/// A vector of three may be given without its spare lane.
#[cold]
fn is_three_lanes(parameter: &Parameter, bytes: usize) -> bool {
    4 * bytes as u64 == 3 * parameter.size
        && parameter.type_name.ends_with('3')
        && Builtin::parse(&parameter.type_name).is_some()
}

#[inline]
fn check_access(parameter: &Parameter, buffer: &Memory) -> Result<()> {
    match buffer.kernel_access() {
        Access::ReadOnly if parameter.is_written => {
            Err(Error::invalid("the buffer is read-only, and the kernel may write it"))
        }
        Access::WriteOnly if parameter.is_read => {
            Err(Error::invalid("the buffer is write-only, and the kernel may read it"))
        }
        _ => Ok(()),
    }
}

fn sampling(sampler: &Sampler) -> Result<Sampling> {
    let addressing = match sampler.addressing_mode()? {
        AddressingMode::CLAMP | AddressingMode::CLAMP_TO_EDGE => Addressing::Clamp,
        AddressingMode::REPEAT | AddressingMode::MIRRORED_REPEAT => Addressing::Repeat,
        _ => Addressing::None,
    };
    Ok(Sampling {
        is_normalized: sampler.normalized_coords()?,
        addressing,
        is_linear: sampler.filter_mode()? != FilterMode::NEAREST,
    })
}

impl cl_check::Arguments for Launched<'_> {
    #[inline]
    fn bytes(&self, position: usize) -> u64 {
        self.arguments[position].kind.bytes() as u64
    }

    #[inline]
    fn value(&self, position: usize) -> &[u8] {
        if let ArgKind::Value(bytes) = self.arguments[position].kind { bytes } else { &[] }
    }

    fn extent(&self, position: usize) -> [u64; 3] {
        let image = self.arguments[position].kind.memory().and_then(|memory| memory.raw().image);
        image.map_or([0; 3], |image| image.extent.map(|size| size as u64))
    }
}
