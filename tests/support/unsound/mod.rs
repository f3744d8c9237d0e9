//! Folders of drivers that misbehave, for `OCL_ICD_VENDORS`.

#[path = "../library.rs"]
pub mod library;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

const SOURCE: &str = include_str!("driver.rs");

/// Compiled once for each version of its source.
static LIBRARY: LazyLock<PathBuf> = LazyLock::new(|| {
    let (folder, mut hasher) = (Path::new(env!("CARGO_TARGET_TMPDIR")), DefaultHasher::new());
    SOURCE.hash(&mut hasher);
    let library = folder.join(format!("unsound-{:x}.so", hasher.finish()));
    if !library.exists() {
        let work = tempfile::tempdir_in(folder).unwrap();
        std::fs::write(work.path().join("driver.rs"), SOURCE).unwrap();
        let [source, made] = ["driver.rs", "made.so"].map(|name| work.path().join(name));
        library::compile(source, &["-Cstrip=symbols"], &made);
        std::fs::rename(made, &library).unwrap();
    }
    library
});

pub struct Vendors(pub tempfile::TempDir);

impl Vendors {
    /// `NAME.icd` for each of these behaviours.
    pub fn of(names: &[&str]) -> Self {
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        for name in names {
            let library = folder.path().join(format!("lib{name}.so"));
            std::fs::copy(&*LIBRARY, &library).unwrap();
            let line = format!("{}\n", library.display());
            std::fs::write(folder.path().join(format!("{name}.icd")), line).unwrap();
        }
        Self(folder)
    }

    pub fn with_file(self, name: &str, text: &str) -> Self {
        std::fs::write(self.0.path().join(name), text).unwrap();
        self
    }

    /// Makes these the only drivers of `command`.
    pub fn serve<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.env("OCL_ICD_VENDORS", self.0.path().join("")).env_remove("OCL_ICD_FILENAMES")
    }
}
