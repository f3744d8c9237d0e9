//! A program's signatures as bytes, to keep beside its binary. Drivers forget them there.
//!
//! The form is text: a header, a line for each kernel, and an end mark. A kernel's line is its name
//! and four fields for each parameter, separated by tabs. What else is known of its types
//! follows in a line of the same shape, which earlier versions take for a kernel that nobody asks for.

use super::meaning::Meaning;
use super::signature::Parameter;
use crate::spec::{AddressSpace, ArgAccess};
use crate::{Error, Result};

const HEADER: &str = "signatures 1\n";
const END: &str = "end of signatures\n";
/// Follows the name in a kernel's second line. No kernel's name has a space.
const TYPES: &str = " types";
const CONSTNESS: [&str; 2] = ["mutable", "const"];

/// The name and the parameters of each kernel that the driver described.
pub(crate) type Signatures = Vec<(String, Vec<Parameter>)>;

pub(crate) fn encode(signatures: &Signatures) -> Vec<u8> {
    let mut text = HEADER.to_owned();
    for (kernel, parameters) in signatures {
        text += kernel;
        for Parameter { space, access, type_name, name, .. } in parameters {
            text += &format!("\t{}\t{}\t{type_name}\t{name}", space.raw(), access.raw());
        }
        text.push('\n');
        if parameters.iter().any(|it| it.meaning.is_some() || it.is_const.is_some()) {
            text += &format!("{kernel}{TYPES}");
            for Parameter { meaning, is_const, .. } in parameters {
                let meaning = meaning.as_ref().map(Meaning::to_string).unwrap_or_default();
                let constness = is_const.map_or("", |is_const| CONSTNESS[usize::from(is_const)]);
                text += &format!("\t0\t0\t{meaning}\t{constness}");
            }
            text.push('\n');
        }
    }
    (text + END).into_bytes()
}

pub(crate) fn decode(bytes: &[u8]) -> Result<Signatures> {
    let text = str::from_utf8(bytes).ok();
    let lines = text.and_then(|text| text.strip_prefix(HEADER)?.strip_suffix(END));
    lines
        .and_then(|lines| lines.split_terminator('\n').try_fold(Signatures::new(), with_line))
        .ok_or_else(|| Error::invalid_data("the stored kernel signatures are damaged"))
}

fn with_line(mut signatures: Signatures, line: &str) -> Option<Signatures> {
    let (name, fields) = kernel(line)?;
    let Some(name) = name.strip_suffix(TYPES) else {
        signatures.push((name, fields));
        return Some(signatures);
    };
    let (_, parameters) = signatures.last_mut().filter(|last| last.0 == name)?;
    for (parameter, Parameter { type_name: text, name: constness, .. }) in
        parameters.iter_mut().zip(fields)
    {
        parameter.meaning = (!text.is_empty()).then(|| Meaning::parse(&text));
        parameter.is_const = CONSTNESS.iter().position(|it| *it == constness).map(|at| at == 1);
    }
    Some(signatures)
}

fn kernel(line: &str) -> Option<(String, Vec<Parameter>)> {
    let mut fields = line.split(['\t']);
    let (name, mut parameters) = (fields.next()?, Vec::new());
    while let Some(space) = fields.next() {
        let (access, type_name, name) = (fields.next()?, fields.next()?, fields.next()?);
        parameters.push(Parameter {
            space: AddressSpace::from_raw(space.parse().ok()?),
            access: ArgAccess::from_raw(access.parse().ok()?),
            type_name: type_name.to_owned(),
            name: name.to_owned(),
            meaning: None,
            is_const: None,
        });
    }
    Some((name.to_owned(), parameters))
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
            meaning: None,
            is_const: None,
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
    fn meanings_round_trip_in_lines_that_earlier_versions_read() {
        for text in ["?", "float3", "enum 4", "struct 32", "struct 64 16", "misread"] {
            let mut signatures = sample();
            signatures[1].1[0].meaning = Some(Meaning::parse(text));
            signatures[1].1[1].is_const = Some(text == "?");
            let bytes = encode(&signatures);
            assert_eq!(decode(&bytes).unwrap(), signatures);
            let lines = str::from_utf8(&bytes)
                .unwrap()
                .strip_prefix(HEADER)
                .unwrap()
                .strip_suffix(END)
                .unwrap();
            let mut earlier: Signatures = lines.lines().map(|line| kernel(line).unwrap()).collect();
            let (name, types) = earlier.pop().unwrap();
            assert_eq!((name.as_str(), types[0].type_name.as_str()), ("two types", text));
            assert_eq!(earlier, sample());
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
            |signatures| unsafe { Program::restore(&context, &device, &binary, signatures, &[]) };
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
