//! The table against other witnesses.

use cl_core::Shape;
use cl_info::spec::{self, Param};
use std::collections::HashMap;
use std::path::Path;
use std::process::Command;

/// The integer constants in Rust source whose values are plain literals or shifts of them.
fn constants(source: &str) -> HashMap<String, i128> {
    let literal = |text: &str| match text.trim().strip_prefix("0x") {
        Some(digits) => i128::from_str_radix(digits, 16).ok(),
        None => text.trim().parse().ok(),
    };
    let constant = |item: &str| {
        let (name, rest) = item.rsplit_once("pub const ")?.1.split_once(':')?;
        let value = rest.split_once('=')?.1.trim().trim_matches(['(', ')']);
        let (base, shift) = value.split_once("<<").unwrap_or((value, "0"));
        Some((name.to_owned(), literal(base)? << literal(shift)?))
    };
    source.split(';').filter_map(constant).collect()
}

/// Every name that the table gives a number: parameters, aliases, flags and enum values.
fn numbered() -> Vec<(&'static str, i128)> {
    fn values(shape: &Shape) -> Vec<(&'static str, i128)> {
        match *shape {
            Shape::Flags(names) | Shape::Enum(names) => names.entries.to_vec(),
            Shape::List(inner)
            | Shape::Terminated(inner)
            | Shape::Pairs(inner)
            | Shape::Partition(inner) => values(inner),
            Shape::Record(fields) => fields.iter().flat_map(|field| values(&field.shape)).collect(),
            _ => Vec::new(),
        }
    }
    let names = |param: &'static Param| {
        let own = param
            .aliases()
            .iter()
            .copied()
            .chain([param.name()])
            .map(|name| (name, param.number().into()));
        own.chain(if param.is_beta() { Vec::new() } else { values(&param.shape) })
    };
    let mut all: Vec<_> = spec::params()
        .flat_map(names)
        .chain(values(&<spec::Status as cl_core::private::Codec>::SHAPE))
        .collect();
    all.sort_unstable();
    all.dedup();
    all
}

#[track_caller]
fn assert_agrees(witness: &HashMap<String, i128>, known_wrong: &[&str], at_least: usize) {
    let shared: Vec<_> = numbered()
        .into_iter()
        .filter_map(|(name, ours)| Some((name, ours, *witness.get(name)?)))
        .collect();
    let differing: Vec<_> =
        shared.iter().filter(|row| row.1 != row.2 && !known_wrong.contains(&row.0)).collect();
    assert!(differing.is_empty(), "{differing:x?}");
    assert!(shared.len() >= at_least, "only {} names in common", shared.len());
}

#[test]
fn numbers_agree_with_opencl_sys() {
    let run = |program: &str, arguments: &[&str]| {
        let output = Command::new(program).args(arguments).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };
    let version = run(env!("CARGO"), &["-vV"]);
    let host = version.lines().find_map(|line| line.strip_prefix("host: ")).unwrap();
    let metadata =
        run(env!("CARGO"), &["metadata", "--format-version=1", "--filter-platform", host]);
    let metadata: serde_json::Value = serde_json::from_str(&metadata).unwrap();
    let package = metadata["packages"]
        .as_array()
        .unwrap()
        .iter()
        .find(|package| package["name"] == "opencl-sys")
        .unwrap();
    let folder = Path::new(package["manifest_path"].as_str().unwrap()).with_file_name("src");
    let source: String = folder
        .read_dir()
        .unwrap()
        .map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap())
        .collect();
    // The headers have 0x40BE and 0x2068 for these, as we do.
    let mistyped_there = ["CL_COMMAND_SVM_UNMAP_ARM", "CL_SEMAPHORE_HANDLE_OPAQUE_WIN32_NAME_KHR"];
    assert_agrees(&constants(&source), &mistyped_there, 700);
}

/// Aliases, and entries that give their own numbers, are not checked by the compiler.
#[test]
fn numbers_agree_with_the_checked_in_bindings() {
    assert_agrees(&constants(include_str!("../../headers/bindings.rs")), &[], 700);
}

#[test]
fn vendors_flags_keys_and_codes_have_their_names() {
    let flags = spec::MemFlags::from_bits_retain(1 << 29 | 1 << 36).to_string();
    assert!(flags.contains("CL_MEM_EXT_HOST_PTR_QCOM") && flags.contains("PROTECTED_ALLOC_ARM"));
    assert_eq!(spec::Status::from_raw(0x40D5).name(), Some("CL_INVALID_GRALLOC_OBJECT_IMG"));
    assert_eq!(spec::MemKey::from_raw(0x4219).name(), Some("CL_MEM_DEVICE_ID_INTEL"));
    type List = spec::ContextProperties;
    let low = List::new().with(List::PRIORITY_HINT_QCOM, spec::PriorityHintQcom::Low);
    assert_eq!(low.as_slice(), [0x40C9, 0x40CC, 0]);
}

#[test]
fn the_keys_of_property_lists_have_their_names() {
    let queue = [0x1093, 0x1094, 0x425F].map(|key| spec::QueueKey::from_raw(key).to_string());
    assert_eq!(
        queue,
        ["CL_QUEUE_PROPERTIES", "CL_QUEUE_SIZE", "CL_QUEUE_MDAPI_CONFIGURATION_INTEL"]
    );
    let context = [0x1084, 0x40B0].map(|key| spec::ContextKey::from_raw(key).to_string());
    assert_eq!(context, ["CL_CONTEXT_PLATFORM", "CL_PRINTF_CALLBACK_ARM"]);
}

#[test]
fn every_family_is_whole() {
    let count = |family| spec::params().filter(|param| param.family() == family).count();
    assert_eq!(["platform", "device", "context", "queue"].map(count), [17, 224, 6, 9]);
    assert_eq!(spec::params().count(), 422);
}

#[test]
fn only_intermediate_code_is_plain_bytes() {
    let bytes: Vec<_> =
        spec::params().filter(|param| param.shape == Shape::Bytes).map(Param::name).collect();
    assert_eq!(bytes, ["CL_PROGRAM_IL"]);
}
