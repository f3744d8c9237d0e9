//! A search of the docs for a C function finds the safe item that calls it.

use std::collections::BTreeSet;
use std::path::Path;

const RAW_METHODS: &str = include_str!("../../headers/raw_methods.rs");

/// The library calls these for its own needs, and no item stands for them.
const INTERNAL: [&str; 2] =
    ["clGetExtensionFunctionAddress", "clGetExtensionFunctionAddressForPlatform"];

/// The library's lines without its comments. `raw` can call any function, and is left out.
fn code(folder: &Path) -> Vec<String> {
    let mut lines = Vec::new();
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_file() {
            let text = std::fs::read_to_string(path).unwrap();
            let own = text.lines().map(str::trim).filter(|line| !line.starts_with("//"));
            lines.extend(own.map(str::to_owned));
        } else if !path.ends_with("raw") {
            lines.extend(code(&path));
        }
    }
    lines
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_')
}

fn functions(methods: &str) -> BTreeSet<&str> {
    methods.lines().filter_map(|line| line.split_once('(')?.0.rsplit(' ').next()).collect()
}

/// The C functions that the library's aliases name, and those that the rest of its code does.
fn aliased_and_called() -> [BTreeSet<&'static str>; 2] {
    let (all, code) =
        (functions(RAW_METHODS), code(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src")));
    let (aliases, others): (Vec<_>, Vec<_>) =
        code.iter().partition(|it| it.starts_with("#[doc(alias"));
    // Every other piece between quotes is a string, such as a label of clinfo.
    let unquoted = others.iter().flat_map(|line| line.split('"').step_by(2));
    let known = |word: &str| all.get(word).copied();
    [
        aliases.iter().flat_map(|line| words(line)).filter_map(known).collect(),
        unquoted.flat_map(words).filter_map(known).collect(),
    ]
}

#[test]
fn every_function_that_the_library_calls_is_the_alias_of_a_safe_item() {
    let [aliased, called] = aliased_and_called();
    assert!(called.contains("clEnqueueNDRangeKernel") && called.len() > 70, "{called:?}");
    let without = Vec::from_iter(called.difference(&aliased).filter(|it| !INTERNAL.contains(it)));
    assert!(without.is_empty(), "give the safe items a `#[doc(alias)]` for {without:?}");
}

#[test]
fn no_raw_method_comes_before_a_safe_item() {
    let [aliased, _] = aliased_and_called();
    let listed = functions(RAW_METHODS.split_once("listed_methods!").unwrap().1);
    let stale = Vec::from_iter(listed.symmetric_difference(&aliased));
    assert!(stale.is_empty(), "run scripts/update-bindings, for {stale:?}");
}
