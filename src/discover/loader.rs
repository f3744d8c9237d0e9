//! Which ICD loader is open, and where it looks for drivers.
//!
//! No call tells without starting every driver, and distributions build in folders of their own. So
//! the names of the variables and of the folder are looked up in the loader's file.

use super::{Installed, elevation};
use crate::loader::Driver;
use std::env;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

const VENDORS: &str = "OCL_ICD_VENDORS";
const VENDOR_PATH: &str = "OPENCL_VENDOR_PATH";
const FILENAMES: &str = "OCL_ICD_FILENAMES";

/// Loaders are far smaller. A larger file is a driver that was opened directly.
const FILE_LIMIT: u64 = 4 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    OclIcd,
    Khronos,
    /// Khronos's, which there reads the registry.
    Windows,
    /// A driver that needs no loader, or a loader that we do not know.
    Other,
}

/// The OpenCL library, and the drivers that it will try.
#[derive(Debug)]
pub struct Loader {
    /// The library's own file.
    pub file: PathBuf,
    /// Where it looks, in words. Empty if that is not known.
    pub places: Vec<String>,
    /// The drivers named there, in the order that it tries them.
    pub drivers: Vec<Installed>,
    /// Variables that are set, and that this loader does not read.
    pub ignored: Vec<&'static str>,
    /// `OCL_ICD_FILENAMES` as it was before the loader started, for child processes.
    pub icd_filenames: Option<OsString>,
    pub(super) kind: Kind,
}

impl Loader {
    /// Opens the OpenCL library, but starts no driver.
    pub fn open() -> crate::Result<Self> {
        let library = Driver::library()?;
        let variable = |name: &str| match name {
            FILENAMES => library.icd_filenames.clone(),
            _ => env::var_os(name),
        };
        let (file, mut bytes) = (library.path(), Vec::new());
        // Apple's is in no file, and is no loader.
        let _ = File::open(&file).and_then(|file| file.take(FILE_LIMIT).read_to_end(&mut bytes));
        Ok(Self::new(file, &bytes, &|name| variable(name).filter(|value| !value.is_empty())))
    }

    /// Whether this process has an administrator's rights on Windows, where the loader then takes
    /// drivers and layers only from the registry.
    pub fn is_elevated() -> bool {
        elevation::is_elevated()
    }

    fn new(file: PathBuf, bytes: &[u8], variable: &dyn Fn(&str) -> Option<OsString>) -> Self {
        let strings = || bytes.split(|&byte| byte == 0);
        let reads = |name: &str| strings().any(|string| string.ends_with(name.as_bytes()));
        let kind = match () {
            () if cfg!(windows) && file.ends_with("OpenCL.dll") => Kind::Windows,
            () if reads(VENDOR_PATH) => Kind::OclIcd,
            () if reads(FILENAMES) => Kind::Khronos,
            () => Kind::Other,
        };
        let is_folder =
            |it: &&[u8]| it.starts_with(b"/") && it.windows(8).any(|part| part == b"/vendors");
        let built_in = strings().find(is_folder).and_then(|string| str::from_utf8(string).ok());
        let read: &[&str] = match kind {
            Kind::OclIcd => &[VENDORS, VENDOR_PATH],
            Kind::Khronos => &[VENDORS, FILENAMES],
            Kind::Windows if !Self::is_elevated() => &[FILENAMES],
            Kind::Windows | Kind::Other => &[],
        };
        let (places, drivers, mut ignored) =
            (Vec::new(), Vec::new(), vec![VENDORS, VENDOR_PATH, FILENAMES]);
        ignored.retain(|name| variable(name).is_some() && !read.contains(name));
        let mut loader =
            Self { file, places, drivers, ignored, icd_filenames: variable(FILENAMES), kind };
        let set = |name| Some((name, variable(name).filter(|_| read.contains(&name))?));
        if let Some((name, list)) = set(FILENAMES) {
            loader.places.push(format!("{name}={}", list.display()));
            let libraries = env::split_paths(&list).filter(|path| !path.as_os_str().is_empty());
            loader.drivers.extend(libraries.map(|path| Installed::named_by(name, path.into())));
        }
        match (kind, set(VENDORS).or(set(VENDOR_PATH))) {
            (Kind::Windows, _) => loader.places.push(
                r"HKLM\SOFTWARE\Khronos\OpenCL\Vendors and the display adapters' keys".to_owned(),
            ),
            (Kind::OclIcd, Some((VENDORS, one))) if !Path::new(&one).is_dir() => {
                let folder = variable(VENDOR_PATH).or(built_in.map(OsString::from));
                loader.add_one(one, Path::new(&folder.unwrap_or_default()));
            }
            (_, Some((name, folder))) => loader.add_folder(&format!("{name}="), Path::new(&folder)),
            (Kind::Other, None) => {}
            (_, None) => built_in.into_iter().for_each(|it| loader.add_folder("", Path::new(it))),
        }
        loader
    }

    fn add_folder(&mut self, variable: &str, folder: &Path) {
        let entries = fs::read_dir(folder);
        let fault = entries.as_ref().err().map(|error| format!(" ({error})")).unwrap_or_default();
        self.places.push(format!("{variable}{}{fault}", folder.display()));
        // Both loaders take the files in the order that the system lists them.
        let files = entries.into_iter().flatten().flatten().map(|entry| entry.path());
        self.drivers
            .extend(files.filter(|file| is_icd(file)).map(|file| Installed::in_file(&file)));
    }

    /// ocl-icd also takes one `.icd` file, which may be in `folder`, or one library.
    fn add_one(&mut self, one: OsString, folder: &Path) {
        let path = Path::new(&one);
        if one.as_encoded_bytes().ends_with(b"/") {
            return self.add_folder(&format!("{VENDORS}="), path);
        }
        self.places.push(format!("{VENDORS}={}", one.display()));
        let in_folder =
            Some(folder.join(path)).filter(|it| path.iter().count() == 1 && it.exists());
        self.drivers.push(match is_icd(path) {
            true => Installed::in_file(in_folder.as_deref().unwrap_or(path)),
            false => Installed::named_by(VENDORS, one.clone()),
        });
    }

    /// The variables under which this loader finds `library` and no other driver, if there are any.
    pub fn only(&self, library: &OsStr) -> Option<Vec<(&'static str, OsString)>> {
        match self.kind {
            Kind::OclIcd => Some(vec![(VENDORS, library.into())]),
            // Nothing can be under this name.
            Kind::Khronos => {
                Some(vec![(VENDORS, "/dev/null/".into()), (FILENAMES, library.into())])
            }
            Kind::Windows | Kind::Other => None,
        }
    }

    /// Whether it lists first the platforms with the most GPUs, then CPUs, then devices.
    pub fn sorts_platforms(&self) -> bool {
        self.kind == Kind::OclIcd
            && env::var_os("OCL_ICD_PLATFORM_SORT").is_none_or(|it| it != "none")
    }
}

fn is_icd(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "icd")
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    const OCL_ICD: &[u8] =
        b"\x7fELF\0OCL_ICD_VENDORS\0OPENCL_VENDOR_PATH\0/opt/none/OpenCL/vendors\0";
    const KHRONOS: &[u8] =
        b"\x7fELF\0OCL_ICD_VENDORS\0OCL_ICD_FILENAMES\0/opt/none/OpenCL/vendors/\0";

    fn with(file: &[u8], variables: &[(&str, &str)]) -> Loader {
        let find = |name: &str| variables.iter().find(|it| it.0 == name).map(|it| it.1.into());
        Loader::new(PathBuf::new(), file, &find)
    }

    fn libraries(loader: &Loader) -> Vec<&str> {
        loader.drivers.iter().map(|it| it.library().unwrap().to_str().unwrap()).collect()
    }

    #[test]
    fn drivers_stand_in_the_order_of_their_folder() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["m", "c", "x", "a", "q", "f", "z", "b", "k", "e"] {
            fs::write(folder.path().join(format!("{name}.icd")), format!("{name}.icd")).unwrap();
        }
        let listed = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().file_name());
        let listed = Vec::from_iter(listed.map(|name| name.into_string().unwrap()));
        for file in [OCL_ICD, KHRONOS] {
            let loader = with(file, &[(VENDORS, folder.path().to_str().unwrap())]);
            assert_eq!(libraries(&loader), listed);
        }
    }

    #[test]
    fn each_loader_looks_only_where_it_looks() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("one.icd"), "libone.so\n").unwrap();
        fs::write(folder.path().join("two.icd.off"), "libtwo.so\n").unwrap();
        let folder = folder.path().to_str().unwrap();
        let both = [(VENDOR_PATH, folder), (FILENAMES, "liba.so:libb.so")];

        let ocl_icd = with(OCL_ICD, &both);
        assert_eq!(ocl_icd.places, [format!("{VENDOR_PATH}={folder}")]);
        assert_eq!((libraries(&ocl_icd), &ocl_icd.ignored), (vec!["libone.so"], &vec![FILENAMES]));
        let one_file = with(OCL_ICD, &[(VENDOR_PATH, folder), (VENDORS, "one.icd")]);
        assert_eq!(libraries(&one_file), ["libone.so"]);
        assert_eq!(libraries(&with(OCL_ICD, &[(VENDORS, "libc.so")])), ["libc.so"]);

        let khronos = with(KHRONOS, &both);
        assert!(khronos.places[1].starts_with("/opt/none/OpenCL/vendors/ (No such file"));
        assert_eq!(
            (libraries(&khronos), &khronos.ignored),
            (vec!["liba.so", "libb.so"], &vec![VENDOR_PATH])
        );
        assert!(with(KHRONOS, &[(VENDORS, &format!("{folder}/one.icd"))]).drivers.is_empty());

        let driver = with(b"\x7fELF\0clGetPlatformIDs\0", &[(VENDORS, folder)]);
        assert!(driver.places.is_empty() && driver.drivers.is_empty());
    }
}
