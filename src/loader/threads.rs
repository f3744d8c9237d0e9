//! What this process's threads are doing, as Linux tells in `/proc`. Elsewhere nothing is known.

/// What a thread is blocked on.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub(super) enum Wait {
    /// The end of the thread with this number.
    Join(u32),
    /// A lock, a condition variable or the like, which only another thread can release.
    Signal,
    /// A child process.
    Child,
    /// Anything else, or nothing, or it is not known.
    Other,
}

pub(crate) use system::others_are_idle;
pub(super) use system::{current, wait_of};

#[cfg(target_os = "linux")]
mod system {
    use super::Wait;
    use std::fs;

    /// The calling thread's number.
    pub fn current() -> u32 {
        // SAFETY: the call takes no arguments, and cannot fail.
        unsafe { libc::syscall(libc::SYS_gettid) as u32 }
    }

    fn read(thread: u32, file: &str) -> Option<String> {
        fs::read_to_string(format!("/proc/self/task/{thread}/{file}")).ok()
    }

    pub(in crate::loader) fn wait_of(thread: u32) -> Wait {
        // The number of the system call that it is blocked in, and then the arguments.
        let line = read(thread, "syscall").unwrap_or_default();
        let mut fields = line.split(' ');
        match fields.next().and_then(|number| number.parse().ok()) {
            Some(libc::SYS_wait4 | libc::SYS_waitid) => Wait::Child,
            Some(libc::SYS_futex) => {
                // A join waits while a word still holds the other thread's number.
                let word = fields.nth(2).and_then(|hex| hex.strip_prefix("0x"));
                let joined = word.and_then(|hex| u32::from_str_radix(hex, 16).ok());
                joined.filter(|it| read(*it, "stat").is_some()).map_or(Wait::Signal, Wait::Join)
            }
            _ => Wait::Other,
        }
    }

    /// Whether every other thread is asleep, and none waits for a child process such as a linker.
    pub fn others_are_idle() -> bool {
        let Ok(entries) = fs::read_dir("/proc/self/task") else { return false };
        let threads = entries.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
        let this = current();
        threads.filter(|thread| *thread != this).all(|thread| {
            let stat = read(thread, "stat").unwrap_or_default();
            // The state follows the thread's name, which is in parentheses.
            let is_asleep = stat.rsplit_once(") ").is_some_and(|(_, rest)| rest.starts_with('S'));
            is_asleep && wait_of(thread) != Wait::Child
        })
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use super::Wait;

    pub fn current() -> u32 {
        0
    }

    pub(in crate::loader) fn wait_of(_: u32) -> Wait {
        Wait::Other
    }

    pub fn others_are_idle() -> bool {
        false
    }
}
