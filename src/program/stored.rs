//! A program as the cache stores it: its binary, and its kernels' signatures, which drivers forget.
//!
//! The signatures are text: a header with the version, a line for each kernel, and an end mark. A
//! kernel's line has its name and then its parameters' fields, all separated by tabs. Before the end
//! mark comes a line for each [`Remedy`] that the build had.

use super::compile::refuse_startup_code;
use super::meaning::Meaning;
use super::object::Origin;
use super::signature::{Parameter, Signatures};
use super::unit::{self, Units};
use crate::element::Builtin;
use crate::loader::Driver;
use crate::quirks::cache::creating_kernel_compiles;
use crate::quirks::{by_value, images, vectors};
use crate::spec::{AddressSpace, ArgAccess};
use crate::{Context, Device, Error, Program, Result};
use cl_source::{Pixels, Source};

const HEADER: &str = "signatures 2\n";
/// Version 1 has only the four fields that the driver gives. Exports with it are still in use.
const HEADER_1: &str = "signatures 1\n";
const END: &str = "end of signatures\n";
const CONSTNESS: [(&str, bool); 2] = [("mutable", false), ("const", true)];
const PIXELS: [(&str, Pixels); 2] = [("floats", Pixels::Floats), ("integers", Pixels::Integers)];

/// What [`Program::restore`] needs.
pub(crate) struct Exported {
    pub(crate) binary: Vec<u8>,
    pub(crate) signatures: Vec<u8>,
}

/// Whether the entry with these signatures was stored without today's checks of its source.
pub(crate) fn is_version_1(signatures: &[u8]) -> bool {
    signatures.starts_with(HEADER_1.as_bytes())
}

/// A workaround that changes what a binary does. Entries from before it are still in use.
#[derive(Clone, Copy)]
enum Remedy {
    AlignedVectors,
    InlinedKernels,
    InlinedFunctions,
}

impl Remedy {
    const ALL: [Self; 3] = [Self::AlignedVectors, Self::InlinedKernels, Self::InlinedFunctions];

    /// No kernel has such a name, so a reader that does not know the line takes no harm.
    fn line(self) -> &'static str {
        match self {
            Self::AlignedVectors => "vectors are aligned",
            Self::InlinedKernels => "kernels are inlined",
            Self::InlinedFunctions => "functions are inlined",
        }
    }

    /// Whether it may concern a program with these kernels. This spares most the reading of their source.
    fn may_apply(self, driver: &Driver, signatures: &Signatures) -> bool {
        let may_be_struct = |it: &Parameter| {
            it.space == AddressSpace::PRIVATE && Builtin::parse(&it.type_name).is_none()
        };
        match self {
            Self::AlignedVectors => vectors::alignment_limit(driver).is_some(),
            Self::InlinedKernels => {
                by_value::misplaces_structs(driver)
                    && signatures.iter().flat_map(|(_, all)| all).any(may_be_struct)
            }
            Self::InlinedFunctions => {
                images::are_lost_in_functions(driver)
                    && signatures
                        .iter()
                        .flat_map(|(_, all)| all)
                        .any(|it| it.image_kind().is_some())
            }
        }
    }

    /// `sources` are empty if they are not known.
    fn may_be_needed(self, driver: &Driver, sources: &[Source]) -> bool {
        match self {
            Self::AlignedVectors => vectors::alignment_limit(driver).is_some_and(|limit| {
                sources.is_empty()
                    || sources.iter().any(|it| it.may_depend_on_vector_alignment(limit))
            }),
            Self::InlinedKernels => by_value::may_be_misplaced(sources),
            Self::InlinedFunctions => {
                sources.is_empty()
                    || sources.iter().any(|it| it.has_function_with_image || !it.is_wholly_known())
            }
        }
    }
}

/// Whether the entry with the signatures `text` was built without a remedy that its source needs.
pub(crate) fn lacks_remedy(text: &[u8], context: &Context, device: &Device, units: &Units) -> bool {
    let (driver, devices) = (context.driver(), std::slice::from_ref(device));
    let is_concerned = vectors::alignment_limit(driver).is_some()
        || by_value::misplaces_structs(driver)
        || images::are_lost_in_functions(driver);
    let Some(Ok(lines)) = is_concerned.then(|| decode(text)) else { return false };
    Remedy::ALL.into_iter().any(|remedy| {
        let mut readings = units.iter().map(|unit| unit.reading(context, devices));
        remedy.may_apply(driver, &lines)
            && lines.iter().all(|(name, _)| name != remedy.line())
            && readings.any(|reading| remedy.may_be_needed(driver, reading.sources()))
    })
}

impl Program {
    /// `None` if the driver has no binary for it. It is as slow as [`binary`](Self::binary).
    pub(crate) fn export(&self, device: &Device) -> Result<Option<Exported>> {
        if self.lacks_binary() {
            return Ok(None);
        }
        if !creating_kernel_compiles(self.driver()) {
            self.code_size().may_compile(|| self.read_all_signatures())?;
        }
        let mut lines = self.known_signatures().clone();
        // An entry that lacked a remedy's line was loaded only because its source does not need that.
        for remedy in Remedy::ALL {
            if remedy.may_apply(self.driver(), &lines) {
                lines.push((remedy.line().to_owned(), Vec::new()));
            }
        }
        Ok(Some(Exported { binary: self.binary(device)?, signatures: encode(&lines) }))
    }

    fn read_all_signatures(&self) -> Result<()> {
        for name in self.kernel_names()? {
            self.signature(&self.kernel_handle(&name)?, &name)?;
        }
        Ok(())
    }

    /// Undoes [`export`](Self::export). Launches get the verdicts that a build of `units` would give.
    ///
    /// # Safety
    /// As for [`from_binary`](Self::from_binary). `text` may be anything.
    pub(crate) unsafe fn restore(
        context: &Context,
        device: &Device,
        binary: &[u8],
        text: &[u8],
        units: &Units,
    ) -> Result<Self> {
        let mut signatures = decode(text)?;
        signatures.retain(|(name, _)| Remedy::ALL.iter().all(|remedy| name != remedy.line()));
        if is_version_1(text) {
            refuse_startup_code(context, std::slice::from_ref(device), units)?;
        }
        let options = unit::single(units).map(|unit| &unit.options);
        // SAFETY: passed on from the caller.
        let program =
            unsafe { Self::load(context, device, binary, options, Origin::Source(units.into())) }?;
        if is_version_1(text) {
            for (kernel, parameters) in &mut signatures {
                program.explain_parameters(kernel, parameters);
            }
        }
        *program.known_signatures() = signatures;
        Ok(program)
    }
}

fn encode(signatures: &Signatures) -> Vec<u8> {
    let mut text = HEADER.to_owned();
    for (kernel, parameters) in signatures {
        text += kernel;
        for Parameter { space, access, type_name, name, meaning, is_const, pixels } in parameters {
            text += &format!("\t{}\t{}\t{type_name}\t{name}", space.raw(), access.raw());
            let meaning = meaning.as_ref().map(Meaning::to_string).unwrap_or_default();
            text +=
                &format!("\t{meaning}\t{}\t{}", word(CONSTNESS, *is_const), word(PIXELS, *pixels));
        }
        text.push('\n');
    }
    (text + END).into_bytes()
}

fn decode(bytes: &[u8]) -> Result<Signatures> {
    let is_complete = !is_version_1(bytes);
    let header = if is_complete { HEADER } else { HEADER_1 };
    let lines =
        str::from_utf8(bytes).ok().and_then(|it| it.strip_prefix(header)?.strip_suffix(END));
    lines
        .and_then(|lines| lines.split_terminator('\n').map(|it| kernel(it, is_complete)).collect())
        .ok_or_else(|| Error::invalid_data("the stored kernel signatures are damaged"))
}

fn kernel(line: &str, is_complete: bool) -> Option<(String, Vec<Parameter>)> {
    let mut fields = line.split(['\t']);
    let name = fields.next()?;
    let mut parameters = Vec::new();
    while let Some(space) = fields.next() {
        let mut parameter = Parameter {
            space: AddressSpace::from_raw(space.parse().ok()?),
            access: ArgAccess::from_raw(fields.next()?.parse().ok()?),
            type_name: fields.next()?.to_owned(),
            name: fields.next()?.to_owned(),
            meaning: None,
            is_const: None,
            pixels: None,
        };
        if is_complete {
            parameter.meaning =
                Some(fields.next()?).filter(|it| !it.is_empty()).map(Meaning::parse);
            parameter.is_const = value(CONSTNESS, fields.next()?);
            parameter.pixels = value(PIXELS, fields.next()?);
        }
        parameters.push(parameter);
    }
    Some((name.to_owned(), parameters))
}

fn word<T: PartialEq + Copy>(table: [(&'static str, T); 2], value: Option<T>) -> &'static str {
    table.into_iter().find(|it| Some(it.1) == value).map_or("", |it| it.0)
}

fn value<T>(table: [(&str, T); 2], word: &str) -> Option<T> {
    table.into_iter().find(|it| it.0 == word).map(|it| it.1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorKind;

    fn sample(meaning: &str) -> Signatures {
        let plain = Parameter {
            space: AddressSpace::GLOBAL,
            access: ArgAccess::NONE,
            type_name: String::new(),
            name: String::new(),
            meaning: None,
            is_const: None,
            pixels: None,
        };
        let full = Parameter {
            type_name: "struct Größe*".to_owned(),
            name: "x".to_owned(),
            meaning: Some(Meaning::parse(meaning)),
            is_const: Some(true),
            pixels: Some(Pixels::Integers),
            ..plain.clone()
        };
        vec![("none".to_owned(), Vec::new()), ("two".to_owned(), vec![full, plain])]
    }

    #[test]
    fn signatures_round_trip() {
        assert_eq!(decode(&encode(&Vec::new())).unwrap(), []);
        for meaning in ["?", "float3", "enum 4", "struct 32", "struct 64 16", "misread"] {
            assert_eq!(Meaning::parse(meaning).to_string(), meaning);
            assert_eq!(decode(&encode(&sample(meaning))).unwrap(), sample(meaning));
        }
    }

    #[test]
    fn every_cut_is_an_error() {
        let bytes = encode(&sample("float3"));
        for at in 0..bytes.len() {
            assert_eq!(decode(&bytes[..at]).unwrap_err().kind(), ErrorKind::InvalidData);
        }
    }
}
