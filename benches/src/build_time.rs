//! A user's clean debug build, in CPU seconds.

use crate::Result;
use crate::measure::{Sample, compare};
use std::path::Path;
use std::process::Command;

const README: &str = include_str!("../../README.md");
const SAXPY: &str = include_str!("../../examples/saxpy.cl");
const OURS: &str = r#"fn main() { println!("{}", cl_info::platforms().unwrap()[0].devices().unwrap()[0].name().unwrap()); }"#;
const OPENCL3: &str = r#"use opencl3::device::*;
    fn main() { println!("{}", Device::new(get_all_devices(CL_DEVICE_TYPE_ALL).unwrap()[0]).name().unwrap()); }"#;
const OCL: &str = r#"fn main() { println!("{}", ocl::Device::first(ocl::Platform::default()).unwrap().name().unwrap()); }"#;

fn children_cpu_seconds() -> f64 {
    // SAFETY: zeros are a valid `rusage`, which the call fills in.
    let usage = unsafe {
        let mut usage = std::mem::zeroed();
        assert_eq!(libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage), 0);
        usage
    };
    [usage.ru_utime, usage.ru_stime]
        .iter()
        .map(|time| time.tv_sec as f64 + time.tv_usec as f64 / 1e6)
        .sum()
}

pub fn ours(features: &str) -> String {
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    format!("cl-info = {{ path = {checkout:?}, {features} }}")
}

pub fn project(dependency: &str, main: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let manifest =
        format!("[package]\nname = \"hello\"\nedition = \"2024\"\n[dependencies]\n{dependency}\n");
    std::fs::create_dir(folder.path().join("src")).unwrap();
    std::fs::write(folder.path().join("Cargo.toml"), manifest).unwrap();
    std::fs::write(folder.path().join("src/main.rs"), main).unwrap();
    folder
}

fn build(dependency: &str, main: &str) -> Sample {
    let folder = project(dependency, main);
    std::fs::create_dir(folder.path().join("examples")).unwrap();
    std::fs::write(folder.path().join("examples/saxpy.cl"), SAXPY).unwrap();
    let cargo = |action| {
        let mut command = Command::new("cargo");
        // Cargo builds a path dependency incrementally, but no dependency from a registry or git.
        command
            .args([action, "--quiet"])
            .current_dir(&folder)
            .env("CARGO_INCREMENTAL", "0")
            .env_remove("CARGO_TARGET_DIR");
        assert!(command.status().unwrap().success());
    };
    cargo("fetch");
    let before = children_cpu_seconds();
    cargo("build");
    Sample::of(children_cpu_seconds() - before)
}

pub fn run(_: &cl_info::Device) -> Result {
    let example = README.split_once("```rust\n").and_then(|(_, rest)| rest.split_once("```"));
    let (example, _) = example.ok_or("the README has no example")?;
    compare(
        "Clean debug build of a hello-world, CPU time",
        3,
        &mut [
            ("opencl3", &mut || build("opencl3 = \"0.12\"", OPENCL3)),
            ("cl-info, no default features", &mut || {
                build(&ours("default-features = false"), OURS)
            }),
            ("cl-info, with compute", &mut || {
                build(&ours(r#"default-features = false, features = ["compute"]"#), OURS)
            }),
            ("cl-info, with environment", &mut || {
                build(&ours(r#"default-features = false, features = ["environment"]"#), OURS)
            }),
            ("cl-info, the README's example", &mut || {
                build(&ours(r#"default-features = false, features = ["kernels"]"#), example)
            }),
            ("cl-info, default features", &mut || build(&ours("default-features = true"), OURS)),
            ("ocl", &mut || build("ocl = \"0.19\"", OCL)),
        ],
    );
    Ok(())
}
