//! Telling standard error how far the run has come.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::Mutex;

/// On a terminal it is one line, which each message overwrites.
pub struct Progress {
    total: usize,
    done: Mutex<usize>,
}

impl Progress {
    pub fn new(total: usize) -> Self {
        Self { total, done: Mutex::new(0) }
    }

    /// Counts one more check as done.
    pub fn advance(&self, message: impl Display) {
        if let Ok(mut done) = self.done.lock() {
            *done += 1;
            self.show(format_args!("[{done}/{}] {message}", self.total));
        }
    }

    pub fn show(&self, message: impl Display) {
        let line = match io::stderr().is_terminal() {
            true => format!("\r{:79.79}\r", message.to_string()),
            false => format!("{message}\n"),
        };
        // With standard error closed there is no one to tell.
        let _ = io::stderr().write_all(line.as_bytes());
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if io::stderr().is_terminal() {
            self.show("");
        }
    }
}
