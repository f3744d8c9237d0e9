//! Warns of constants and functions that the headers have and the library lacks.

use std::collections::HashSet;
use std::fs;

const SPEC: &str = "src/spec.rs";
const FUNCTIONS: &str = "headers/functions.rs";
const LEFT_OUT: &str = include_str!("left_out.txt");

pub fn warn(bindings: &str) {
    let read = |path| {
        println!("cargo::rerun-if-changed={path}");
        fs::read_to_string(path).unwrap_or_default()
    };
    let constants = constants(bindings, &read(SPEC));
    let functions = functions(bindings, &read(FUNCTIONS));
    for name in &constants {
        println!("cargo::warning=the OpenCL headers define {name}, which {SPEC} lacks");
    }
    for name in &functions {
        println!("cargo::warning=the OpenCL headers declare {name}, which {FUNCTIONS} lacks");
    }
    // A test fails on this, which users' builds never run.
    println!("cargo::rustc-env=CL_INFO_UNLISTED={}", [constants, functions].concat().join(" "));
}

/// The integer constants in `bindings` that the spec file lacks.
pub fn constants<'a>(bindings: &'a str, spec: &str) -> Vec<&'a str> {
    let integer = |item: &'a str| {
        let (name, rest) = item.split_once("pub const ")?.1.split_once(':')?;
        rest.split_once('=')?.1.trim().parse::<i128>().is_ok().then_some(name)
    };
    absent_from(spec, bindings.split(';').filter_map(integer))
}

/// The functions in `bindings` that the function table lacks.
pub fn functions<'a>(bindings: &'a str, table: &str) -> Vec<&'a str> {
    let function = |line: &'a str| {
        let name = line.strip_prefix("pub type ")?.split(' ').next()?;
        name.strip_prefix("cl")?.starts_with(char::is_uppercase).then_some(name)
    };
    absent_from(table, bindings.lines().filter_map(function))
}

fn absent_from<'a>(source: &str, names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let code = source.lines().filter(|line| !line.trim_start().starts_with("//"));
    let listed: HashSet<&str> = code
        .flat_map(|line| line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_'))
        .collect();
    names.filter(|name| !listed.contains(name) && !is_left_out(name)).collect()
}

fn is_left_out(name: &str) -> bool {
    let lines = LEFT_OUT.lines().filter(|line| !line.starts_with('#'));
    lines.flat_map(str::split_whitespace).any(|pattern| match pattern.split_once('*') {
        Some((start, end)) => name.starts_with(start) && name.ends_with(end),
        None => name == pattern,
    })
}
