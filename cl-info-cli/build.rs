//! Builds the replay driver and embeds it, since `cargo install` installs nothing but the binary.
//!
//! Where its crate is absent, or `CL_REPLAY_LIBRARY` is set, nothing is embedded, and that variable
//! names the library at run time. `CL_REPLAY_EMBED` names one that is already built, to embed instead.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-env-changed=CL_REPLAY_LIBRARY");
    println!("cargo::rerun-if-env-changed=CL_REPLAY_EMBED");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let embedded = out.join("replay-library");
    if let Some(built) = env::var_os("CL_REPLAY_EMBED").filter(|path| !path.is_empty()) {
        return embed(Path::new(&built), &embedded);
    }
    let manifest = Path::new("../cl-replay/Cargo.toml");
    if env::var_os("CL_REPLAY_LIBRARY").is_some() || !manifest.is_file() {
        return Ok(fs::write(embedded, "")?);
    }
    for source in [
        "cl-replay",
        "cl-core",
        "cl-emulation",
        "cl-source/src",
        "cl-info-derive/src",
        "src",
        "headers",
        "Cargo.toml",
    ] {
        println!("cargo::rerun-if-changed=../{source}");
    }

    let (target, profile) = (env::var("TARGET")?, env::var("PROFILE")?);
    let status = Command::new(env::var("CARGO")?)
        .args(["build", "--quiet", "--target", &target, "--manifest-path"])
        .arg(manifest)
        // A folder of its own, as the outer build holds the lock on the usual one.
        .arg("--target-dir")
        .arg(out.join("target"))
        .args((profile == "release").then_some("--release"))
        .env("CARGO_BUILD_BUILD_DIR", out.join("target"))
        .envs(["DEV", "RELEASE"].map(|name| (format!("CARGO_PROFILE_{name}_STRIP"), "symbols")))
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .status()?;
    if !status.success() {
        return Err("cl-replay did not build. Set CL_REPLAY_LIBRARY to build without it".into());
    }
    let name = match (
        env::var("CARGO_CFG_TARGET_OS")?.as_str(),
        env::var("CARGO_CFG_TARGET_VENDOR")?.as_str(),
    ) {
        ("windows", _) => "cl_replay.dll",
        (_, "apple") => "libcl_replay.dylib",
        _ => "libcl_replay.so",
    };
    fs::copy(out.join("target").join(target).join(profile).join(name), embedded)?;
    Ok(())
}

fn embed(built: &Path, embedded: &Path) -> Result<(), Box<dyn std::error::Error>> {
    let problem = |cause: &str| format!("CL_REPLAY_EMBED={}: {cause}", built.display());
    // A build script does not run in the folder where the user is.
    if !built.is_absolute() {
        return Err(problem("the path must be absolute").into());
    }
    println!("cargo::rerun-if-changed={}", built.display());
    let library = fs::read(built).map_err(|error| problem(&error.to_string()))?;
    Ok(fs::write(embedded, library)?)
}
