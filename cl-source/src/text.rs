//! A file as the lexer sees it: one kind of line end, no trigraphs, and continued lines joined.

use crate::outline::Outline;
use std::ops::Range;
use std::sync::OnceLock;

#[derive(Debug)]
pub(crate) struct Text {
    pub(crate) bytes: Vec<u8>,
    /// Of the lines as they were written.
    line_starts: Vec<u32>,
    /// Where a backslash and a line end were removed.
    splices: Vec<u32>,
    outline: OnceLock<Outline>,
}

impl Text {
    pub(crate) fn new(raw: &[u8]) -> Self {
        let mut rest = raw.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(raw);
        let mut bytes = Vec::with_capacity(rest.len());
        let (mut line_starts, mut splices) = (vec![0], Vec::new());
        loop {
            let mut plain = 0;
            while plain < rest.len() && !matches!(rest[plain], b'\n' | b'\r' | b'\\' | b'?') {
                plain += 1;
            }
            bytes.extend_from_slice(&rest[..plain]);
            let Some((byte, after)) = first_character(&rest[plain..]) else { break };
            rest = after;
            if byte == b'\\'
                && let Some(after) = after_blank_line_end(rest)
            {
                rest = after;
                splices.push(bytes.len() as u32);
                line_starts.push(bytes.len() as u32);
                continue;
            }
            bytes.push(byte);
            if byte == b'\n' {
                line_starts.push(bytes.len() as u32);
            }
        }
        Self { bytes, line_starts, splices, outline: OnceLock::new() }
    }

    /// Counted from 1, as an editor shows it.
    pub(crate) fn line(&self, offset: usize) -> u32 {
        self.line_starts.partition_point(|start| *start as usize <= offset) as u32
    }

    pub(crate) fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| Outline::new(&self.bytes))
    }

    /// The bytes of `range`, on as many lines as they were written.
    pub(crate) fn unjoined(&self, range: Range<usize>) -> Vec<u8> {
        let first = self.splices.partition_point(|at| (*at as usize) < range.start);
        let splices = self.splices[first..].iter().map(|at| *at as usize);
        let (mut bytes, mut from) = (Vec::new(), range.start);
        for at in splices.take_while(|at| *at < range.end) {
            bytes.extend_from_slice(&self.bytes[from..at]);
            bytes.extend_from_slice(b"\\\n");
            from = at;
        }
        bytes.extend_from_slice(&self.bytes[from..range.end]);
        bytes
    }
}

fn first_character(bytes: &[u8]) -> Option<(u8, &[u8])> {
    if let [b'?', b'?', third, rest @ ..] = bytes
        && let Some(index) = b"=/'()!<>-".iter().position(|known| known == third)
    {
        return Some((b"#\\^[]|{}~"[index], rest));
    }
    match bytes {
        [b'\r', b'\n', rest @ ..] | [b'\r', rest @ ..] => Some((b'\n', rest)),
        [byte, rest @ ..] => Some((*byte, rest)),
        [] => None,
    }
}

/// Clang lets blanks stand between a backslash and the line's end.
fn after_blank_line_end(bytes: &[u8]) -> Option<&[u8]> {
    let blanks = bytes.iter().take_while(|byte| matches!(byte, b' ' | b'\t' | 11 | 12)).count();
    first_character(&bytes[blanks..]).filter(|(byte, _)| *byte == b'\n').map(|(_, rest)| rest)
}
