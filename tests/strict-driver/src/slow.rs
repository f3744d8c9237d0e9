//! Memory that is slow to touch, as write-combined memory is to read.
//!
//! Only the last few pages that were touched are open. Touching another faults, and the handler opens it.

use std::ffi::{c_int, c_void};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Addresses are never used again, and cost nothing until they are touched.
const ARENA: usize = 1 << 40;
const PAGE: usize = 4096;

struct Arena {
    start: usize,
    earlier_handler: libc::sigaction,
}

static THE_ARENA: OnceLock<Arena> = OnceLock::new();

/// The address of `size` new bytes.
pub fn allocate(size: usize) -> usize {
    static USED: AtomicUsize = AtomicUsize::new(0);
    let offset = USED.fetch_add(size.next_multiple_of(PAGE), Relaxed);
    assert!(offset + size <= ARENA, "the slow memory is used up");
    THE_ARENA.get_or_init(Arena::new).start + offset
}

/// # Safety
/// The bytes are from [`allocate`], and are not used again.
pub unsafe fn free(start: usize, size: usize) {
    // SAFETY: passed on from the caller.
    unsafe { libc::madvise(start as *mut _, size, libc::MADV_DONTNEED) };
}

impl Arena {
    fn new() -> Self {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: the mapping is a new one.
        let start =
            unsafe { libc::mmap(std::ptr::null_mut(), ARENA, libc::PROT_NONE, flags, -1, 0) };
        assert_ne!(start, libc::MAP_FAILED);
        // SAFETY: zeros are an empty `sigaction`.
        let [mut ours, mut earlier_handler]: [libc::sigaction; 2] = unsafe { std::mem::zeroed() };
        ours.sa_sigaction = open_page as *const () as usize;
        ours.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
        // SAFETY: the handler uses only atomics and system calls.
        unsafe { libc::sigaction(libc::SIGSEGV, &ours, &mut earlier_handler) };
        Self { start: start as usize, earlier_handler }
    }
}

extern "C" fn open_page(signal: c_int, info: *mut libc::siginfo_t, _: *mut c_void) {
    static OPEN: [AtomicUsize; 8] = [const { AtomicUsize::new(0) }; 8];
    static FAULTS: AtomicUsize = AtomicUsize::new(0);
    let Some(arena) = THE_ARENA.get() else { return };
    // SAFETY: the kernel describes the fault.
    let page = unsafe { (*info).si_addr() } as usize & !(PAGE - 1);
    if !(arena.start..arena.start + ARENA).contains(&page) {
        // SAFETY: it was the handler before. The fault comes again, and is then its own.
        unsafe { libc::sigaction(signal, &arena.earlier_handler, std::ptr::null_mut()) };
        return;
    }
    let oldest = OPEN[FAULTS.fetch_add(1, Relaxed) % OPEN.len()].swap(page, Relaxed);
    for (page, access) in [(oldest, libc::PROT_NONE), (page, libc::PROT_READ | libc::PROT_WRITE)] {
        if page != 0 {
            // SAFETY: the page is the arena's, and opens again when it is touched.
            unsafe { libc::mprotect(page as *mut _, PAGE, access) };
        }
    }
}
