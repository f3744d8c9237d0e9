//! A program's signatures as bytes, to keep beside its binary. Drivers forget them there.
//!
//! The form is text: a header, a line for each kernel, and an end mark. A kernel's line is its name
//! and four fields for each parameter, separated by tabs.

use super::signature::Parameter;
use crate::spec::{AddressSpace, ArgAccess};
use crate::{Error, ErrorKind, Result};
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
    lines.and_then(|lines| lines.split_terminator('\n').map(kernel).collect()).ok_or_else(|| {
        Error::new(ErrorKind::InvalidData, "the stored kernel signatures are damaged")
    })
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
