//! A program's signatures as bytes, to keep beside its binary. Drivers forget them there.
//!
//! The form is text: a header, a line for each kernel, and an end mark. A kernel's line is its name
//! and four fields for each parameter, separated by tabs.

use super::signature::Parameter;
use crate::spec::{AddressSpace, ArgAccess};
use crate::{Error, Result};
use std::collections::BTreeMap;

const HEADER: &str = "signatures 1\n";
const END: &str = "end of signatures\n";

/// The parameters of each kernel that the driver described.
pub(super) type Signatures = BTreeMap<String, Vec<Parameter>>;

pub(super) fn encode(signatures: &Signatures) -> Vec<u8> {
    let mut text = HEADER.to_owned();
    for (kernel, parameters) in signatures {
        text += kernel;
        for Parameter { space, access, type_name, name } in parameters {
            text += &format!("\t{}\t{}\t{type_name}\t{name}", space.raw(), access.raw());
        }
        text.push('\n');
    }
    (text + END).into_bytes()
}

pub(super) fn decode(bytes: &[u8]) -> Result<Signatures> {
    let text = str::from_utf8(bytes).ok();
    let lines = text.and_then(|text| text.strip_prefix(HEADER)?.strip_suffix(END));
    lines
        .and_then(|lines| lines.split_terminator('\n').map(kernel).collect())
        .ok_or_else(|| Error::invalid_data("the stored kernel signatures are damaged"))
}

fn kernel(line: &str) -> Option<(String, Vec<Parameter>)> {
    let fields: Vec<&str> = line.split('\t').collect();
    let (name, fields) = fields.split_first()?;
    let parameter = |fields: &[&str]| {
        let [space, access, type_name, name] = *fields else { return None };
        Some(Parameter {
            space: AddressSpace::from_raw(space.parse().ok()?),
            access: ArgAccess::from_raw(access.parse().ok()?),
            type_name: type_name.to_owned(),
            name: name.to_owned(),
        })
    };
    Some(((*name).to_owned(), fields.chunks(4).map(parameter).collect::<Option<_>>()?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Buffer, Context, ErrorKind, Program, Queue};

    fn sample() -> Signatures {
        let parameter = |type_name: &str, name: &str| Parameter {
            space: AddressSpace::GLOBAL,
            access: ArgAccess::NONE,
            type_name: type_name.to_owned(),
            name: name.to_owned(),
        };
        let parameters = vec![parameter("struct Größe*", "x"), parameter("", "")];
        Signatures::from([("none".to_owned(), Vec::new()), ("two".to_owned(), parameters)])
    }

    #[test]
    fn signatures_round_trip() {
        for signatures in [sample(), Signatures::new()] {
            assert_eq!(decode(&encode(&signatures)).unwrap(), signatures);
        }
    }

    #[test]
    fn damage_is_an_error_or_other_signatures() {
        let bytes = encode(&sample());
        for at in 0..bytes.len() {
            assert_eq!(decode(&bytes[..at]).unwrap_err().kind(), ErrorKind::InvalidData);
            for byte in [0, b'\t', b'\n', b'9', 0xFF].into_iter().filter(|byte| *byte != bytes[at])
            {
                let mut damaged = bytes.clone();
                damaged[at] = byte;
                assert_ne!(decode(&damaged).ok(), Some(sample()));
            }
        }
    }

    #[test]
    fn a_restored_program_gives_the_same_verdicts() -> Result<()> {
        let device = crate::platforms()?[0].devices()?.remove(0);
        let context = Context::new(&device)?;
        let queue = Queue::builder(&context, &device).build()?;
        let source =
            "typedef uint word; kernel void put(global word* out, word value) { *out = value; }";
        let built = Program::from_source(&context, source, "")?;
        let (binary, signatures) = built.export(&device)?.unwrap();
        // SAFETY: the binary is this driver's.
        let restore =
            |signatures| unsafe { Program::restore(&context, &device, &binary, signatures, "") };
        let verdicts = |program: Program| {
            let (put, out) = (
                program.kernel("put")?.program()?.kernel("put")?,
                Buffer::<u32>::zeros(&context, 1)?,
            );
            // SAFETY: the kernel writes the one element.
            let outcomes = unsafe {
                [
                    put.launch(&queue, 1, (&out, 7_u32)),
                    put.launch(&queue, 1, (&out, 7_f32)),
                    put.launch(&queue, 1, (&out.cast::<f32>()?, 7_u32)),
                ]
            };
            assert_eq!(out.to_vec(&queue)?, [7]);
            Ok::<_, Error>(outcomes.map(|outcome| outcome.err().map(|error| error.to_string())))
        };
        let expected = verdicts(built)?;
        assert_eq!(expected.each_ref().map(Option::is_some), [false, true, true]);
        assert_eq!(verdicts(restore(&signatures)?)?, expected);

        let foreign = encode(&Signatures::from([("put".to_owned(), Vec::new())]));
        assert_eq!(restore(&foreign)?.kernel("put").unwrap_err().kind(), ErrorKind::InvalidData);
        Ok(())
    }
}
