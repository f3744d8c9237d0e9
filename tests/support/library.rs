//! Compiling the libraries that stand in for drivers and loaders.

use std::path::Path;
use std::process::Command;

pub fn compile(source: impl AsRef<Path>, flags: &[&str], library: &Path) {
    let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc.args(["--edition=2024", "--crate-type=cdylib"]).args(flags).arg(source.as_ref());
    assert!(rustc.arg("-o").arg(library).status().unwrap().success());
}
