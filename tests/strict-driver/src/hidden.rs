//! Results in the host's memory, which show garbage until a synchronization point.

use crate::boundary::breach_by;
use crate::rows::{GARBAGE, bytes, intersect};
use std::ops::Range;

struct Run {
    command: u64,
    call: &'static str,
    addresses: Range<usize>,
    result: Vec<u8>,
}

#[derive(Default)]
pub struct Hidden(Vec<Run>);

impl Hidden {
    /// # Safety
    /// The command has just written these bytes.
    pub unsafe fn hide(&mut self, command: u64, call: &'static str, addresses: Range<usize>) {
        // SAFETY: passed on from the caller.
        let shown = unsafe { bytes(&addresses) };
        self.0.push(Run { command, call, addresses, result: shown.to_vec() });
        // SAFETY: as above.
        unsafe { shown.as_mut_ptr().write_bytes(GARBAGE, shown.len()) };
    }

    /// Shows the results of the commands that `is_waited_for` picks.
    pub fn reveal_commands(&mut self, is_waited_for: impl Fn(u64) -> bool) {
        self.0.extract_if(.., |run| is_waited_for(run.command)).for_each(Run::reveal);
    }

    /// Shows what a command is about to use.
    pub fn reveal_bytes(&mut self, addresses: &Range<usize>) {
        self.0.extract_if(.., |run| intersect(&run.addresses, addresses)).for_each(Run::reveal);
    }

    /// For memory that is being freed.
    pub fn forget_bytes(&mut self, addresses: &Range<usize>) {
        self.0.retain(|run| !intersect(&run.addresses, addresses));
    }

    pub fn forget_command(&mut self, command: u64) {
        self.0.retain(|run| run.command != command);
    }
}

impl Run {
    fn reveal(self) {
        static SPOILED: [u8; 4096] = [GARBAGE; 4096];
        // SAFETY: the program must keep the memory until now. If it has not, the pages are at least there.
        let shown = is_paged(&self.addresses).then(|| unsafe { bytes(&self.addresses) });
        match shown.filter(|all| all.chunks(SPOILED.len()).all(|it| *it == SPOILED[..it.len()])) {
            Some(shown) => shown.copy_from_slice(&self.result),
            None => breach_by(
                self.call,
                "Synchronization Points",
                "the host changed or freed the memory of its result before it had waited for it",
            ),
        }
    }
}

/// Whether the process still has these addresses.
fn is_paged(addresses: &Range<usize>) -> bool {
    // SAFETY: neither call touches memory, and `msync` fails on a page that is not mapped.
    unsafe {
        let start = addresses.start & !(libc::sysconf(libc::_SC_PAGESIZE) as usize - 1);
        libc::msync(start as *mut _, addresses.end - start, libc::MS_ASYNC) == 0
    }
}
