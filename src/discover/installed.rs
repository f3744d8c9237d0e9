//! Drivers that are installed, and why one gives no device. Loaders skip those without a word.

use super::loader::{Kind, Loader};
use crate::{Error, ErrorKind};
use std::error::Error as _;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::mem::ManuallyDrop;
use std::path::Path;

/// No system takes a longer path.
const NAME_LIMIT: u64 = 4096;

/// One driver that a loader is told of.
#[derive(Debug)]
pub struct Installed {
    /// The `.icd` file or the variable that names it.
    origin: String,
    /// Or why there is none.
    library: Result<OsString, String>,
}

impl Installed {
    pub(super) fn named_by(variable: &str, library: OsString) -> Self {
        Self { origin: variable.to_owned(), library: Ok(library) }
    }

    /// As loaders do, it takes all but the line feed for the name.
    pub(super) fn in_file(path: &Path) -> Self {
        let mut line = Vec::new();
        let read = File::open(path)
            .and_then(|file| BufReader::new(file.take(NAME_LIMIT)).read_until(b'\n', &mut line));
        let library = match (read, line.strip_suffix(b"\n").unwrap_or(&line)) {
            (Err(error), _) => Err(format!("it cannot be read: {error}")),
            (_, []) => Err("its first line is empty, and should name the driver's library".into()),
            #[cfg(unix)]
            (_, name) => Ok(<OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(name).to_owned()),
            #[cfg(not(unix))]
            (_, name) => Ok(String::from_utf8_lossy(name).into_owned().into()),
        };
        Self { origin: path.display().to_string(), library }
    }

    /// The name by which the loader opens it.
    pub fn library(&self) -> Option<&OsStr> {
        self.library.as_deref().ok()
    }
}

/// Such as `/etc/OpenCL/vendors/pocl.icd (libpocl.so.2)`.
impl std::fmt::Display for Installed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&cl_core::escape(&self.origin))?;
        let name = self.library().map(OsStr::to_string_lossy);
        name.into_iter().try_for_each(|name| write!(f, " ({})", cl_core::escape(&name)))
    }
}

impl Loader {
    /// Loads `driver` as this loader does, for good. The error names it, and has the system's reason.
    pub fn load(&self, driver: &Installed) -> Result<(), String> {
        let failed = |why: &str| format!("{driver} does not load: {}", cl_core::escape(why));
        let name = driver.library.as_ref().map_err(|why| failed(why))?;
        let library = ManuallyDrop::new(self.open_library(name).map_err(|error| {
            let why = error.source().map_or(error.to_string(), ToString::to_string);
            let text = name.to_string_lossy();
            match text.trim().trim_start_matches('\u{feff}') == text {
                true => failed(&why),
                false => failed(&format!(
                    "{why}. A space, carriage return or byte order mark around the name counts as part of it"
                )),
            }
        })?);
        // SAFETY: only the address is taken.
        let exports = |name: &str| unsafe { library.get::<*const ()>(name) }.is_ok();
        match exports("clGetExtensionFunctionAddress") || exports("clIcdGetPlatformIDsKHR") {
            true => Ok(()),
            false => {
                Err(failed("it is no OpenCL driver: clGetExtensionFunctionAddress is missing"))
            }
        }
    }

    fn open_library(&self, name: &OsStr) -> Result<libloading::Library, libloading::Error> {
        #[cfg(unix)]
        if self.kind == Kind::Khronos {
            use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};
            // SAFETY: the loader runs the same initialisers.
            return unsafe { Library::open(Some(name), RTLD_NOW | RTLD_LOCAL) }.map(Into::into);
        }
        // SAFETY: the loader runs the same initialisers.
        unsafe { libloading::Library::new(name) }
    }

    fn no_platform(&self) -> String {
        let file = self.file.display();
        let mut message = match self.kind {
            Kind::Other => return format!("the OpenCL library, {file}, lists no platform."),
            _ if self.drivers.is_empty() => "the OpenCL library found no driver.".to_owned(),
            _ => "the OpenCL library found no driver that works.".to_owned(),
        };
        if !self.places.is_empty() {
            message += &format!(" It looked in {}.", self.places.join(" and "));
        }
        if !self.ignored.is_empty() {
            let when = if Self::is_elevated() { " in an elevated process" } else { "" };
            message += &format!(" This loader does not read {}{when}.", self.ignored.join(" or "));
        }
        for driver in &self.drivers {
            let idle = "loads, but offers no platform: its device or kernel driver may be missing";
            let why = self.load(driver).err().unwrap_or_else(|| format!("{driver} {idle}"));
            message += &format!("\n  {why}");
        }
        if self.drivers.is_empty() {
            message += &format!("\n{}", driver_advice(std::env::consts::OS));
        }
        message
    }
}

fn driver_advice(os: &str) -> &'static str {
    match os {
        "windows" => {
            "Install your GPU's driver from its maker, or Intel's CPU Runtime for OpenCL to run on the CPU."
        }
        "macos" | "ios" => {
            "Install PoCL to run on the CPU, or unset CL_INFO_LIBRARY to use Apple's framework."
        }
        "android" => "A phone's OpenCL driver comes with its system, and this one may have none.",
        _ => {
            "Install your GPU's OpenCL driver, or PoCL to run on the CPU \
             (Debian, Ubuntu: pocl-opencl-icd; Fedora, Arch: pocl)."
        }
    }
}

pub(super) fn no_platform() -> Error {
    Loader::open()
        .map_or_else(|error| error, |it| Error::new(ErrorKind::NoPlatform, it.no_platform()))
}

/// A line for each driver that does not load, to end an error that lists this machine's devices.
pub(crate) fn unloadable_drivers() -> String {
    let Ok(loader) = Loader::open() else { return String::new() };
    let faults = loader.drivers.iter().filter_map(|driver| loader.load(driver).err());
    faults.map(|why| format!("\n  {why}")).collect()
}
