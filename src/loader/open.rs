//! Finding the OpenCL library, and saying what to install when there is none.

use crate::{Error, ErrorKind, Result};
use libloading::Library;
use std::env;
use std::error::Error as _;
use std::ffi::OsString;
use std::mem::ManuallyDrop;

const VARIABLE: &str = "CL_INFO_LIBRARY";

/// The names to try on the system `os`, in order.
fn candidates(os: &str) -> Vec<String> {
    let lib = if cfg!(target_pointer_width = "64") { "lib64" } else { "lib" };
    let names: &[&str] = match os {
        "windows" => &["OpenCL.dll"],
        "macos" | "ios" => &[
            "/System/Library/Frameworks/OpenCL.framework/OpenCL",
            "libOpenCL.dylib",
            "libOpenCL.so",
        ],
        "android" => &[
            "libOpenCL.so",
            "libOpenCL-pixel.so",
            "libOpenCL-car.so",
            "libGLES_mali.so",
            "libmali.so",
            "/system/vendor/{lib}/libOpenCL.so",
            "/system/{lib}/libOpenCL.so",
            "/system/vendor/{lib}/egl/libGLES_mali.so",
            "/system/{lib}/egl/libGLES_mali.so",
            "/system/vendor/{lib}/libPVROCL.so",
        ],
        // Without its development package, Debian has only the first.
        _ => &[
            "libOpenCL.so.1",
            "libOpenCL.so",
            "/usr/local/lib/libOpenCL.so",
            "/usr/{lib}/libOpenCL.so",
        ],
    };
    names.iter().map(|name| name.replace("{lib}", lib)).collect()
}

fn loader_advice(os: &str) -> &'static str {
    match os {
        "windows" => "Install your GPU's driver, which brings OpenCL.dll.",
        "macos" | "ios" => "OpenCL is part of macOS, and absent from iOS.",
        "android" => {
            "The phone must have OpenCL, and from Android 12 the app's manifest must name it in <uses-native-library>."
        }
        _ => {
            "Install an ICD loader (Debian, Ubuntu: ocl-icd-libopencl1; Fedora, Arch: ocl-icd) and a driver."
        }
    }
}

/// Opens the library with local scope, for the rest of the process: drivers do not survive unloading.
pub(super) fn library() -> Result<ManuallyDrop<Library>> {
    let chosen = env::var_os(VARIABLE).filter(|name| !name.is_empty());
    let advice = match chosen {
        Some(_) => &format!("{VARIABLE} chose that file: correct it, or unset it."),
        None => loader_advice(env::consts::OS),
    };
    let usual = || candidates(env::consts::OS).into_iter().map(OsString::from).collect();
    first_usable(&chosen.map_or_else(usual, |name| vec![name]), advice)
}

fn first_usable(names: &[OsString], advice: &str) -> Result<ManuallyDrop<Library>> {
    let mut tried = String::new();
    for name in names {
        // SAFETY: an OpenCL library's initialisers are as trusted as its functions.
        let cause = match unsafe { Library::new(name) } {
            Ok(library) => {
                let library = ManuallyDrop::new(library);
                // SAFETY: the symbol is only looked for.
                if unsafe { library.get::<*const ()>("clGetPlatformIDs") }.is_ok() {
                    return Ok(library);
                }
                "it is no OpenCL library: clGetPlatformIDs is missing".to_owned()
            }
            Err(error) => error.source().map_or(error.to_string(), ToString::to_string),
        };
        let name = name.to_string_lossy();
        let cause = cause.strip_prefix(&format!("{name}: ")).unwrap_or(&cause);
        tried += &format!("\n  {name}: {cause}");
    }
    Err(Error::new(
        ErrorKind::NoLoader,
        format!("no OpenCL library could be opened. Tried:{tried}\n{advice}"),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_system_tries_its_own_name_first() {
        let first = |os| candidates(os).remove(0);
        assert_eq!(first("linux"), "libOpenCL.so.1");
        assert_eq!(first("windows"), "OpenCL.dll");
        assert_eq!(first("macos"), "/System/Library/Frameworks/OpenCL.framework/OpenCL");
        assert_eq!(first("android"), "libOpenCL.so");
        assert!(candidates("android").iter().all(|name| !name.contains('{')));
    }

    #[test]
    fn failure_lists_every_name_and_what_to_install() {
        let names = ["absent-one.so".into(), "absent-two.so".into()];
        let error = first_usable(&names, loader_advice("linux")).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::NoLoader);
        for part in ["absent-one.so: ", "absent-two.so: ", "ocl-icd-libopencl1"] {
            assert!(error.to_string().contains(part), "{error}");
        }
    }
}
