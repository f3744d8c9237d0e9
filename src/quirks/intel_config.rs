//! The file `cl.cfg` beside Intel's CPU runtime, whose lines act as `CL_CONFIG_*` variables do.

use std::io;
use std::path::PathBuf;
use std::sync::OnceLock;

/// The settings that Intel ships. They are left out, so an unedited file adds nothing to a key.
const SHIPPED: [(&str, &str); 6] = [
    ("CL_CONFIG_CPU_STREAMING_ALWAYS", "False"),
    ("CL_CONFIG_CPU_TARGET_ARCH", "auto"),
    ("CL_CONFIG_USE_FAST_RELAXED_MATH", "False"),
    ("CL_CONFIG_USE_TRAPPING", "False"),
    ("CL_CONFIG_USE_VECTORIZER", "True"),
    ("CL_CONFIG_USE_VTUNE", "False"),
];

/// The file's text, which is empty if there is none. It is read at each call.
pub(super) fn read() -> io::Result<String> {
    static PATH: OnceLock<Option<PathBuf>> = OnceLock::new();
    let path = PATH.get_or_init(|| Some(runtime_path()?.with_file_name("cl.cfg")));
    match path.as_ref().map(std::fs::read) {
        None => Ok(String::new()),
        Some(Err(error)) if error.kind() == io::ErrorKind::NotFound => Ok(String::new()),
        Some(bytes) => Ok(String::from_utf8_lossy(&bytes?).into_owned()),
    }
}

/// The names and values in `text`, apart from those that are as shipped and set only once.
pub(super) fn edited_settings(text: &str) -> Vec<(&str, &str)> {
    let mut settings = Vec::new();
    for line in text.lines() {
        let code = line.split_once('#').map_or(line, |(code, _)| code);
        settings.extend(code.split_once('=').map(|(name, value)| (name.trim(), value.trim())));
    }
    let count = |name: &str| settings.iter().filter(|it| it.0 == name).count();
    let is_edited = |setting: &&(&str, &str)| {
        let is_about_threads = setting.0.starts_with("CL_CONFIG_TBB_");
        !is_about_threads && (!SHIPPED.contains(setting) || count(setting.0) > 1)
    };
    settings.iter().filter(is_edited).copied().collect()
}

#[cfg(target_os = "linux")]
fn runtime_path() -> Option<PathBuf> {
    use std::ffi::{CStr, OsStr, c_int, c_void};
    use std::os::unix::ffi::OsStrExt;

    unsafe extern "C" fn visit(
        info: *mut libc::dl_phdr_info,
        _: usize,
        found: *mut c_void,
    ) -> c_int {
        // SAFETY: the C library passes a valid record, and `found` is the variable below.
        let (name, found) = unsafe { ((*info).dlpi_name, &mut *found.cast::<Option<PathBuf>>()) };
        if !name.is_null() {
            // SAFETY: it is a C string, valid during this call.
            let path = PathBuf::from(OsStr::from_bytes(unsafe { CStr::from_ptr(name) }.to_bytes()));
            if path.file_name().is_some_and(|name| name.as_bytes().starts_with(b"libintelocl.so")) {
                *found = Some(path);
            }
        }
        found.is_some().into()
    }

    let mut found: Option<PathBuf> = None;
    // SAFETY: `visit` takes its last argument for this type, and does not unwind.
    unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut found).cast()) };
    // The runtime looks beside its real file, not beside a link to it.
    found?.canonicalize().ok()
}

#[cfg(windows)]
fn runtime_path() -> Option<PathBuf> {
    use std::ffi::{OsString, c_void};
    use std::os::windows::ffi::OsStringExt;

    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetModuleHandleA(name: *const std::ffi::c_char) -> *mut c_void;
        fn GetModuleFileNameW(module: *mut c_void, path: *mut u16, len: u32) -> u32;
    }

    let name =
        if cfg!(target_pointer_width = "64") { c"intelocl64.dll" } else { c"intelocl32.dll" };
    // SAFETY: the name ends with a NUL.
    let module = unsafe { GetModuleHandleA(name.as_ptr()) };
    if module.is_null() {
        return None;
    }
    let mut path = vec![0_u16; 1 << 15];
    // SAFETY: drivers are never unloaded, and the buffer has the length that is passed.
    let len = unsafe { GetModuleFileNameW(module, path.as_mut_ptr(), path.len() as u32) };
    (len > 0).then(|| OsString::from_wide(&path[..len as usize]).into())
}

/// Intel's runtime exists only for Linux and Windows.
#[cfg(not(any(target_os = "linux", windows)))]
fn runtime_path() -> Option<PathBuf> {
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_edits_count() {
        let shipped = "# A = B\nCL_CONFIG_USE_VECTORIZER = True\r\nCL_CONFIG_TBB_DLL_PATH =\n";
        assert_eq!(edited_settings(shipped), []);
        let edited = shipped.replace("True", "False # slow");
        assert_eq!(edited_settings(&edited), [("CL_CONFIG_USE_VECTORIZER", "False")]);
        assert_eq!(edited_settings(&(edited + shipped)).len(), 2);
    }
}
