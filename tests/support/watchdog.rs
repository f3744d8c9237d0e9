//! Turns a hang into a failure that says where it was.

use std::io::Write;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::Duration;

/// Ends the process unless it is dropped within two minutes.
pub struct Watchdog {
    _alive: Sender<()>,
}

impl Watchdog {
    pub fn new(what: String) -> Self {
        let (_alive, dropped) = channel();
        std::thread::spawn(move || {
            if dropped.recv_timeout(Duration::from_secs(120)) == Err(RecvTimeoutError::Timeout) {
                // The test harness would keep what `eprintln!` writes.
                let _ = writeln!(std::io::stderr(), "{what} hangs");
                std::process::abort();
            }
        });
        Self { _alive }
    }
}
