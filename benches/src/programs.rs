//! Twenty programs, each with its kernel, ready in a new process that already has its context.

use crate::Result;
use crate::measure::compare;
use crate::peers::{Shared, ocl_device};
use cl_info::environment::{CacheSettings, Environment, ProgramCache};
use cl_info::{Device, Program};
use ocl::ffi;
use std::path::Path;
use std::ptr::null_mut;
use std::time::Instant;

pub const CHILD: &str = "--load-programs";

/// The start of the sources that have includes. The first header includes the second.
const INCLUDE: &str = "#include \"common.h\"\n";

/// With `INCLUDE`, the types come from headers.
fn sources(start: &str) -> impl Iterator<Item = String> {
    let real = if start.is_empty() { "float" } else { "real" };
    (0..20).map(move |index| {
        format!(
            "{start}kernel void work(global {real}* x, int rounds) {{
                float value = x[get_global_id(0)];
                for (int round = 0; round < rounds; round++) value = sin(value) * {index}.5f + 1.0f;
                x[get_global_id(0)] = value;
            }}"
        )
    })
}

/// Writes two headers, of 8 KB together.
fn write_headers(folder: &Path) -> Result {
    let constants: String =
        (0..400).map(|index| format!("#define VALUE_{index} {index}\n")).collect();
    std::fs::write(folder.join("common.h"), format!("#include \"real.h\"\n{constants}"))?;
    Ok(std::fs::write(folder.join("real.h"), "#pragma once\ntypedef float real;\n")?)
}

fn options(folder: &Path) -> String {
    format!("-I{}", folder.display())
}

pub fn run(device: &Device) -> Result {
    let folder = tempfile::tempdir()?;
    let context = cl_info::Context::new(device)?;
    write_headers(folder.path())?;
    for (way, start, options) in
        [("binaries", "", String::new()), ("included-binaries", INCLUDE, options(folder.path()))]
    {
        for (index, source) in sources(start).enumerate() {
            let binary = Program::from_source(&context, &source, &options)?.binary(device)?;
            std::fs::write(folder.path().join(format!("{way}-{index}")), binary)?;
        }
    }
    let child = |way: &str| crate::measure::child(&[CHILD, way, &folder.path().to_string_lossy()]);
    // The first, untimed round fills our cache and the driver's.
    compare(
        "20 programs ready in a new process",
        21,
        &mut [
            ("C, from binaries", &mut || child("binaries")),
            ("cl-info, from its cache", &mut || child("cache")),
        ],
    );
    compare(
        "The same, with includes",
        21,
        &mut [
            ("C, from binaries", &mut || child("included-binaries")),
            ("cl-info, from its cache", &mut || child("included-cache")),
        ],
    );
    compare(
        "Without includes, against source with the driver's cache warm",
        7,
        &mut [
            ("cl-info, from its cache", &mut || child("cache")),
            ("opencl3, from source", &mut || child("opencl3")),
            ("ocl, from source", &mut || child("ocl")),
        ],
    );
    Ok(())
}

/// Prints the seconds that one way takes. Nothing is released before the clock stops.
pub fn child(way: &str, folder: &Path) -> Result {
    let device = Environment::new()?.device().clone();
    let shared = Shared::new(&device)?;
    let (start, options) =
        if way.starts_with("included") { (INCLUDE, options(folder)) } else { Default::default() };
    let sources: Vec<String> = sources(start).collect();
    let mut kept: Vec<Box<dyn std::any::Any>> = Vec::new();
    let mut cache = None;
    let start = Instant::now();
    match way {
        "cache" | "included-cache" => {
            let settings = CacheSettings::in_dir(folder.join("cache"));
            let cache = cache.insert(ProgramCache::new(&shared.context, &device, settings)?);
            for source in &sources {
                kept.push(Box::new(cache.program(source, &options)?.kernel("work")?));
            }
        }
        "binaries" | "included-binaries" => {
            for index in 0..sources.len() {
                from_binary(
                    &shared,
                    &device,
                    &std::fs::read(folder.join(format!("{way}-{index}")))?,
                );
            }
        }
        "opencl3" => {
            for source in &sources {
                let program = opencl3::program::Program::create_and_build_from_source(
                    &shared.opencl3_context,
                    source,
                    "",
                )?;
                kept.push(Box::new((opencl3::kernel::Kernel::create(&program, "work")?, program)));
            }
        }
        _ => {
            for source in &sources {
                let program = ocl::Program::builder()
                    .src(source)
                    .devices(ocl_device(&device))
                    .build(&shared.ocl_context)?;
                kept.push(Box::new((ocl::core::create_kernel(&program, "work")?, program)));
            }
        }
    }
    println!("{}", start.elapsed().as_secs_f64());
    // On PoCL, dropping the cache would not store kernels that were never launched.
    Ok(cache.map_or(Ok(()), |cache| cache.flush())?)
}

fn from_binary(shared: &Shared, device: &Device, binary: &[u8]) {
    let (mut statuses, raw) = ([0; 3], device.as_raw());
    // SAFETY: each list has one entry, and the binary is the driver's own.
    unsafe {
        let program = ffi::clCreateProgramWithBinary(
            shared.context.as_raw(),
            1,
            &raw,
            &binary.len(),
            &binary.as_ptr(),
            null_mut(),
            &mut statuses[0],
        );
        statuses[1] = ffi::clBuildProgram(program, 1, &raw, c"".as_ptr(), None, null_mut());
        ffi::clCreateKernel(program, c"work".as_ptr(), &mut statuses[2]);
    }
    assert_eq!(statuses, [0; 3]);
}
