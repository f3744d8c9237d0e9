//! Twenty programs, each with its kernel, ready in a new process that already has its context.

use crate::Result;
use crate::measure::{Sample, compare};
use crate::peers::{Shared, ocl_device};
use cl_info::environment::{CacheSettings, Environment, ProgramCache};
use cl_info::{Device, Program};
use ocl::ffi;
use std::path::Path;
use std::process::Command;
use std::ptr::null_mut;
use std::time::Instant;

pub const CHILD: &str = "--load-programs";

fn sources() -> impl Iterator<Item = String> {
    (0..20).map(|index| {
        format!(
            "kernel void work(global float* x, int rounds) {{
                float value = x[get_global_id(0)];
                for (int round = 0; round < rounds; round++) value = sin(value) * {index}.5f + 1.0f;
                x[get_global_id(0)] = value;
            }}"
        )
    })
}

pub fn run(device: &Device) -> Result {
    let folder = tempfile::tempdir()?;
    let context = cl_info::Context::new(device)?;
    for (index, source) in sources().enumerate() {
        std::fs::write(
            folder.path().join(index.to_string()),
            Program::from_source(&context, &source, "")?.binary(device)?,
        )?;
    }
    let program = std::env::current_exe()?;
    let child = |way: &str| {
        let output = Command::new(&program).args([CHILD, way]).arg(folder.path()).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        Sample::of(String::from_utf8_lossy(&output.stdout).trim().parse().unwrap())
    };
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
        "The same, against source with the driver's cache warm",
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
    let sources: Vec<String> = sources().collect();
    let mut kept: Vec<Box<dyn std::any::Any>> = Vec::new();
    let start = Instant::now();
    match way {
        "cache" => {
            let cache = ProgramCache::new(
                &shared.context,
                &device,
                CacheSettings::in_dir(folder.join("cache")),
            )?;
            for source in &sources {
                kept.push(Box::new(cache.program(source, "")?.kernel("work")?));
            }
            kept.push(Box::new(cache));
        }
        "binaries" => {
            for index in 0..sources.len() {
                from_binary(&shared, &device, &std::fs::read(folder.join(index.to_string()))?);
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
    Ok(())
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
