//! Finding the OpenCL library, and saying what to install when there is none.

use crate::{Error, ErrorKind, Result};
use std::env;
use std::error::Error as _;
use std::ffi::{CString, OsStr, OsString, c_char, c_void};
use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::sync::OnceLock;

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

/// Another way to open a library, for when the usual one fails.
type Fallback<'a> = &'a dyn Fn(&OsStr) -> Option<libloading::Library>;

#[cfg(unix)]
fn system_fallback(name: &OsStr) -> Option<libloading::Library> {
    use super::android::{SUPPORT_LIBRARY, open_in_vendor_namespace};
    let support = cfg!(target_os = "android").then_some(SUPPORT_LIBRARY)?;
    open_in_vendor_namespace(support.as_ref(), name)
}

#[cfg(not(unix))]
fn system_fallback(_: &OsStr) -> Option<libloading::Library> {
    None
}

/// The OpenCL library, open with local scope for the rest of the process: drivers do not survive unloading.
#[derive(Debug)]
pub(crate) struct Library {
    name: OsString,
    /// `OCL_ICD_FILENAMES` as it was: CUDA's loader cuts it at its first separator when it starts.
    pub icd_filenames: Option<OsString>,
    file: ManuallyDrop<libloading::Library>,
    /// A Pixel phone's library gives its functions through this one.
    load_pointer: Option<unsafe extern "C" fn(*const c_char) -> *mut c_void>,
}

impl super::Driver {
    /// The library that all drivers are reached through.
    pub(crate) fn library() -> Result<&'static Library> {
        Library::get()
    }
}

impl Library {
    pub(super) fn get() -> Result<&'static Self> {
        static LIBRARY: OnceLock<Result<Library>> = OnceLock::new();
        LIBRARY.get_or_init(find).as_ref().map_err(Error::clone)
    }

    fn open(name: &OsString, fallback: Fallback<'_>) -> Result<Self, libloading::Error> {
        let icd_filenames = env::var_os("OCL_ICD_FILENAMES");
        // SAFETY: an OpenCL library's initialisers are as trusted as its functions.
        let opened = unsafe { libloading::Library::new(name) };
        let file = ManuallyDrop::new(opened.or_else(|error| fallback(name).ok_or(error))?);
        // SAFETY: these are the types that Pixel phones give the two names, and the file stays open.
        let load_pointer = unsafe {
            file.get::<unsafe extern "C" fn()>("enableOpenCL").ok().and_then(|enable| {
                enable();
                file.get("loadOpenCLPointer").ok().map(|symbol| *symbol)
            })
        };
        Ok(Self { name: name.clone(), icd_filenames, file, load_pointer })
    }

    /// The file that the system found for its name.
    pub(crate) fn path(&self) -> PathBuf {
        #[cfg(unix)]
        if let Some(file) = file_at(self.address("clGetPlatformIDs")) {
            return <OsString as std::os::unix::ffi::OsStringExt>::from_vec(file.into_bytes())
                .into();
        }
        self.name.clone().into()
    }

    /// A function's address, or null.
    pub(super) fn address(&self, name: &str) -> *mut c_void {
        let address = match self.load_pointer {
            // SAFETY: the name ends with a NUL.
            Some(load) => CString::new(name).ok().map(|name| unsafe { load(name.as_ptr()) }),
            // SAFETY: only the address is taken.
            None => unsafe { self.file.get::<*mut c_void>(name) }.ok().map(|symbol| *symbol),
        };
        address.unwrap_or(std::ptr::null_mut())
    }
}

/// The name of the loaded file that holds `address`.
#[cfg(unix)]
pub(super) fn file_at(address: *const c_void) -> Option<CString> {
    let mut info = std::mem::MaybeUninit::<libc::Dl_info>::uninit();
    // SAFETY: `dladdr` fills `info` when it succeeds, and the name is null or a C string.
    unsafe {
        let is_found = libc::dladdr(address, info.as_mut_ptr()) != 0;
        let name = is_found.then(|| info.assume_init().dli_fname).filter(|name| !name.is_null())?;
        Some(std::ffi::CStr::from_ptr(name).to_owned())
    }
}

fn find() -> Result<Library> {
    let chosen = env::var_os(VARIABLE).filter(|name| !name.is_empty());
    let advice = match chosen {
        Some(_) => &format!("{VARIABLE} chose that file: correct it, or unset it."),
        None => loader_advice(env::consts::OS),
    };
    let usual = || candidates(env::consts::OS).into_iter().map(OsString::from).collect();
    first_usable(&chosen.map_or_else(usual, |name| vec![name]), &system_fallback, advice)
}

fn first_usable(names: &[OsString], fallback: Fallback<'_>, advice: &str) -> Result<Library> {
    let (mut tried, mut first_failure) = (String::new(), None);
    for name in names {
        let cause = match Library::open(name, fallback) {
            Ok(library) if !library.address("clGetPlatformIDs").is_null() => return Ok(library),
            Ok(_) => "it is no OpenCL library: clGetPlatformIDs is missing".to_owned(),
            Err(error) => {
                let cause = error.source().map_or(error.to_string(), ToString::to_string);
                first_failure.get_or_insert(error);
                cause
            }
        };
        let name = name.to_string_lossy();
        let cause = cause.strip_prefix(&format!("{name}: ")).unwrap_or(&cause);
        tried += &format!("\n  {name}: {cause}");
    }
    let message = format!("no OpenCL library could be opened. Tried:{tried}\n{advice}");
    Err(first_failure
        .into_iter()
        .fold(Error::new(ErrorKind::NoLoader, message), Error::with_source))
}

#[cfg(all(test, target_os = "linux"))]
#[path = "../../tests/support/library.rs"]
mod mock_library;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg(target_os = "linux")]
    fn a_library_in_androids_vendor_namespace_is_found() {
        use crate::loader::android::{SUPPORT_LIBRARY, open_in_vendor_namespace};
        let folder = tempfile::tempdir().unwrap();
        let support = folder.path().join(SUPPORT_LIBRARY);
        let hidden = folder.path().join("vendor/libOpenCL-phone.so");
        let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/vendor_namespace.rs");
        mock_library::compile(source, &[], &support);
        std::fs::create_dir(folder.path().join("vendor")).unwrap();
        std::fs::copy(&support, &hidden).unwrap();

        let names = ["libOpenCL-absent.so".into(), "libOpenCL-phone.so".into()];
        let through = |support: &OsStr| {
            first_usable(&names, &|name| open_in_vendor_namespace(support, name), "")
        };
        assert_eq!(through("absent.so".as_ref()).unwrap_err().kind(), ErrorKind::NoLoader);
        assert_eq!(through(support.as_ref()).unwrap().path(), hidden);
    }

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
        let error = first_usable(&names, &system_fallback, loader_advice("linux")).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::NoLoader);
        assert!(error.source().unwrap().is::<libloading::Error>());
        for part in ["absent-one.so: ", "absent-two.so: ", "ocl-icd-libopencl1"] {
            assert!(error.to_string().contains(part), "{error}");
        }
    }
}
