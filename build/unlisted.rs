//! Warns of parameters, keys and status codes that the headers have and the spec file lacks.

use std::collections::HashSet;
use std::fs;
use std::ops::RangeInclusive;

const SPEC: &str = "src/spec.rs";

/// Every family's parameters are numbered in here, as are keys and a few status codes. Most flags
/// and sizes are not.
const ENUMERANTS: RangeInclusive<i64> = 0x900..=0x1_ffff;
const STATUS_CODES: RangeInclusive<i64> = -9999..=-1;

/// The starts of names that are numbered like those, but are limits, or arguments of calls that no
/// answer or list holds.
const LOOK_ALIKES: &str = "CL_CHAR_ CL_SCHAR_ CL_SHRT_ CL_USHRT_ CL_ULONG_ CL_VERSION_ CL_AVC_ME_ CL_ME_ \
    CL_PARTITION_BY_NAMES_LIST_END_ CL_BUFFER_CREATE_TYPE_ CL_KHRONOS_VENDOR_ID_ CL_GL_OBJECT_ \
    CL_IMPORT_MEMORY_WHOLE_ CL_MEM_HOST_UNCACHED_ CL_MEM_HOST_WRITE CL_MEM_HOST_IOCOHERENT_ \
    CL_MEM_ION_HOST_PTR_ CL_MEM_ANDROID_NATIVE_BUFFER_ CL_PREFERRED_DEVICES_FOR_ CL_ALL_DEVICES_FOR_ \
    CL_D3D9_DEVICE_ CL_D3D9EX_DEVICE_ CL_DXVA_DEVICE_ CL_VA_API_DISPLAY_ CL_D3D10_DEVICE_ \
    CL_D3D11_DEVICE_ CL_D3D10_DXGI_ CL_D3D11_DXGI_";

pub fn warn(bindings: &str) {
    println!("cargo::rerun-if-changed={SPEC}");
    let unlisted = unlisted(bindings, &fs::read_to_string(SPEC).unwrap_or_default());
    for name in &unlisted {
        println!("cargo::warning=the OpenCL headers define {name}, which {SPEC} lacks");
    }
    // A test fails on this, which users' builds never run.
    println!("cargo::rustc-env=CL_INFO_UNLISTED={}", unlisted.join(" "));
}

pub fn unlisted<'a>(bindings: &'a str, spec: &str) -> Vec<&'a str> {
    let code = spec.lines().filter(|line| !line.trim_start().starts_with("//"));
    let listed: HashSet<&str> = code
        .flat_map(|line| line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_'))
        .collect();
    bindings.split(';').filter_map(numbered).filter(|name| !listed.contains(name)).collect()
}

fn numbered(item: &str) -> Option<&str> {
    let (name, rest) = item.split_once("pub const ")?.1.split_once(':')?;
    let number: i64 = rest.split_once('=')?.1.trim().parse().ok()?;
    let is_look_alike = name.ends_with("_EXTENSION_VERSION")
        || LOOK_ALIKES.split_whitespace().any(|start| name.starts_with(start));
    ((ENUMERANTS.contains(&number) || STATUS_CODES.contains(&number)) && !is_look_alike)
        .then_some(name)
}
