//! Where each system keeps a user's caches.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// Each of a phone's users has this many user ids, one for each app.
const ANDROID_IDS_PER_USER: u32 = 100_000;

/// `CL_INFO_CACHE_DIR`, or else `cl-info` in the user's cache folder, if the user has one.
pub(super) fn default_dir() -> Option<PathBuf> {
    let variable = &|name: &str| std::env::var_os(name);
    let dir =
        Process { os: std::env::consts::OS, variable, root: Path::new("/"), user: user() }.dir();
    if dir.is_none() {
        log::info!(
            "this user has no cache folder: set CL_INFO_CACHE_DIR to keep programs between runs"
        );
    }
    dir
}

#[cfg(unix)]
fn user() -> u32 {
    // SAFETY: the function has no precondition.
    unsafe { libc::geteuid() }
}

#[cfg(not(unix))]
fn user() -> u32 {
    0
}

/// What the folder depends on.
struct Process<'a> {
    os: &'a str,
    variable: &'a dyn Fn(&str) -> Option<OsString>,
    /// The root of the file system.
    root: &'a Path,
    user: u32,
}

impl Process<'_> {
    fn dir(&self) -> Option<PathBuf> {
        self.path_in("CL_INFO_CACHE_DIR").or_else(|| Some(self.users_caches()?.join("cl-info")))
    }

    fn path_in(&self, variable: &str) -> Option<PathBuf> {
        (self.variable)(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
    }

    fn users_caches(&self) -> Option<PathBuf> {
        let absolute = |variable| self.path_in(variable).filter(|path| path.is_absolute());
        let home = absolute("HOME");
        match self.os {
            "windows" => absolute("LOCALAPPDATA"),
            "macos" | "ios" => Some(home?.join("Library/Caches")),
            "android" => {
                // An app has no home, and `adb shell` has one that it cannot write.
                let home = home.filter(|home| home != Path::new("/") && home != Path::new("/data"));
                let usual = absolute("XDG_CACHE_HOME").or(home.map(|home| home.join(".cache")));
                usual.or_else(|| self.android_apps_caches()).or_else(|| absolute("TMPDIR"))
            }
            _ => absolute("XDG_CACHE_HOME").or(home.map(|home| home.join(".cache"))),
        }
    }

    /// What `Context.getCacheDir` gives. An app's process is named `PACKAGE` or `PACKAGE:PART`.
    fn android_apps_caches(&self) -> Option<PathBuf> {
        let command_line = std::fs::read_to_string(self.root.join("proc/self/cmdline")).ok()?;
        let package = command_line.split(['\0', ':']).next()?;
        let is_package = package.contains('.') && !package.contains('/');
        let user = self.user / ANDROID_IDS_PER_USER;
        let caches = self.root.join(format!("data/user/{user}/{package}/cache"));
        (is_package && caches.is_dir()).then_some(caches)
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use std::fs;

    /// The folder of a process with this command line, for the second user of a phone with one app.
    fn dir(os: &str, command_line: &str, variables: &[(&str, &str)]) -> Option<String> {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path();
        for made in ["proc/self", "data/user/10/org.example.app/cache"] {
            fs::create_dir_all(root.join(made)).unwrap();
        }
        fs::write(root.join("proc/self/cmdline"), command_line).unwrap();
        let variable = &|name: &str| variables.iter().find(|it| it.0 == name).map(|it| it.1.into());
        let dir = Process { os, variable, root, user: 1_010_123 }.dir()?;
        Some(dir.to_str()?.replace(root.to_str()?, ""))
    }

    #[test]
    fn an_android_app_uses_its_own_cache_folder() {
        for command_line in ["org.example.app\0\0\0", "org.example.app:worker\0"] {
            let found = dir("android", command_line, &[("TMPDIR", "/data/local/tmp")]);
            assert_eq!(found.unwrap(), "/data/user/10/org.example.app/cache/cl-info");
        }
        assert_eq!(dir("android", "org.example.other\0", &[]), None);
        assert_eq!(dir("linux", "org.example.app\0", &[("TMPDIR", "/tmp")]), None);
    }

    #[test]
    fn an_android_shell_uses_a_home_that_it_can_write_or_else_its_temporary_folder() {
        let with_home = |home| {
            dir("android", "./app\0", &[("HOME", home), ("TMPDIR", "/data/local/tmp")]).unwrap()
        };
        assert_eq!(with_home("/"), "/data/local/tmp/cl-info");
        assert_eq!(
            with_home("/data/data/terminal/home"),
            "/data/data/terminal/home/.cache/cl-info"
        );
    }

    #[test]
    fn a_mac_uses_its_library_folder_and_the_variable_comes_first_everywhere() {
        let home = ("HOME", "/Users/me");
        assert_eq!(dir("macos", "", &[home]).unwrap(), "/Users/me/Library/Caches/cl-info");
        for os in ["android", "linux", "macos", "windows"] {
            assert_eq!(dir(os, "", &[home, ("CL_INFO_CACHE_DIR", "here")]).unwrap(), "here");
        }
    }
}
