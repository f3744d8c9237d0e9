//! A compiler's log, with the user's own files and lines. Some drivers ignore `#line`.

use super::text::Text;
use crate::quirks::lines::log::Message;

/// What `#line` calls the guard.
const GUARD: &str = "cl-info/guard";

impl Text {
    fn has_file(&self, name: &str) -> bool {
        self.files.iter().any(|own| own == name)
    }

    /// The user's file and line, or the guard's.
    fn origin<'a>(&'a self, message: &Message<'a>) -> (&'a str, u32) {
        let (file, line) = (message.file, message.line);
        // Any other header is the driver's own.
        if file == GUARD || self.has_file(file) || file.ends_with(".h") {
            return (file, line);
        } else if line >= self.guard_line {
            return (GUARD, line - self.guard_line + 1);
        }
        let stretch = self.stretches.iter().rfind(|stretch| stretch.start <= line);
        stretch.map_or((file, line), |it| (&self.files[it.file], it.line + (line - it.start)))
    }

    /// `log` with every position as the user's editor has it.
    pub(super) fn relocated(&self, log: &str) -> String {
        let lines = log.split_inclusive('\n').map(|text| match Message::parse(text) {
            Some(message) => {
                let (file, line) = self.origin(&message);
                message.at(file, line)
            }
            None => text.to_owned(),
        });
        lines.collect()
    }

    /// Whether `log` has an error in one of the user's files.
    pub(super) fn blames_source(&self, log: &str) -> bool {
        let mut errors = log.lines().filter_map(Message::parse).filter(Message::is_error);
        errors.any(|error| self.has_file(self.origin(&error).0))
    }

    /// What the guard at the end of `text` found, in its own words. Nothing, if the source itself has
    /// an error.
    pub(super) fn differences<'a>(&self, log: &str, text: &'a str) -> Vec<&'a str> {
        let guard: Vec<&str> = text[self.guard_start..].lines().collect();
        let mut found = Vec::new();
        for error in log.lines().filter_map(Message::parse).filter(Message::is_error) {
            let (GUARD, line) = self.origin(&error) else { return Vec::new() };
            let words = guard.get(line as usize).and_then(|check| check.split_once(" // "));
            found.extend(words.map(|(_, words)| words).filter(|words| !found.contains(words)));
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::typed::embedded::Embedded;

    static FILE: Embedded = Embedded {
        path: "src/a.cl",
        text: "#line 1 \"cl-info/guard\"\n#undef int\ncheck; // it differs\n",
        guard_start: 0,
        guard_line: 30,
        plain_guard: "",
        options: "",
        files: &["src/a.cl", "src/b.h"],
        stretches: &[(2, 0, 1), (5, 1, 1), (20, 0, 4)],
        gaps: &[],
        header_macros: &[],
        kernels: &[],
    };

    #[test]
    fn positions_become_the_users() {
        let text = Text::new(&FILE, &[]).unwrap();
        for (logged, expected) in [
            ("<kernel>:7:3: error: no\n  a ? b :1:2;", "src/b.h:3:3: error: no\n  a ? b :1:2;"),
            ("C:\\Temp\\1.cl:21:9: warning: so", "src/a.cl:5:9: warning: so"),
            ("error: src/b.h:7:3: no", "error: src/b.h:7:3: no"),
            ("cl_kernel.h:7:3: note: here", "cl_kernel.h:7:3: note: here"),
        ] {
            assert_eq!(text.relocated(logged), expected);
        }
    }

    #[test]
    fn the_guard_speaks_only_if_the_source_is_sound() {
        let text = Text::new(&FILE, &[]).unwrap();
        let guard = "<kernel>:31:1: error: conflict\n<kernel>:3:1: note: previous\n";
        assert_eq!(text.differences(guard, FILE.text), ["it differs"]);
        assert_eq!(
            text.differences("error: cl-info/guard:2:1: conflict", FILE.text),
            ["it differs"]
        );
        let both = format!("<kernel>:3:1: error: no\n{guard}");
        assert!(text.differences(&both, FILE.text).is_empty());
        assert!(text.blames_source(&both) && !text.blames_source(guard));
    }
}
