//! What goes into a build besides its source and options: files, the clock and variables.
//!
//! These tests are quick, and err towards yes. They let a cache hit do without the preprocessor.

use crate::quirks::compiler::OPTION_VARIABLES;
use std::borrow::Cow;
use std::sync::OnceLock;

/// Those of [`OPTION_VARIABLES`] that are set, with their values.
pub(crate) type OptionVariables = Vec<(&'static str, String)>;

pub(crate) fn option_variables() -> OptionVariables {
    let set = |name| Some((name, std::env::var_os(name)?.display().to_string()));
    OPTION_VARIABLES.into_iter().filter_map(set).collect()
}

/// Whether the process had other values earlier. PoCL 3.1 keeps the ones that it first read.
pub(crate) fn have_changed(variables: &OptionVariables) -> bool {
    static FIRST: OnceLock<OptionVariables> = OnceLock::new();
    FIRST.get_or_init(option_variables) != variables
}

/// Whether one word of the options may make a compiler read a file.
pub(crate) fn names_a_file(word: &str) -> bool {
    let word = word.trim_start_matches(['"', '\'']);
    let flags = ["include", "imacros", "fmodule", "mlink-", "vfsoverlay"];
    let is_flag = word.starts_with('-') && !word.starts_with("-I");
    word.starts_with('@') || is_flag && flags.iter().any(|flag| word.contains(flag))
}

/// A directive inside a comment or a dead branch counts.
pub(crate) fn may_include(source: &str) -> bool {
    let source = spliced(source);
    let is_directive = |(at, _): (usize, &str)| {
        let before = source[..at].trim_end_matches(|it: char| it.is_whitespace() || it == '\0');
        // `#` has two other spellings, and a comment may follow it.
        ["#", "%:", "??=", "*/", "__has_"].iter().any(|lead| before.ends_with(lead))
    };
    // `contains` is several times faster than the search for each match.
    let is_in_use =
        |word: &&str| source.contains(word) && source.match_indices(word).any(is_directive);
    ["include", "import", "embed"].iter().any(is_in_use)
}

/// Whether source or options name a macro that gives the time of the build.
pub(crate) fn names_the_clock(text: &str) -> bool {
    let text = spliced(text);
    ["__TIME__", "__DATE__", "__TIMESTAMP__"].iter().any(|name| text.contains(name))
}

/// Joins the lines that end in a backslash, as the preprocessor does before anything else.
fn spliced(text: &str) -> Cow<'_, str> {
    match text.contains('\\') || text.contains("??/") {
        true => text.replace("??/", "\\").split('\\').map(str::trim_start).collect(),
        false => text.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_an_include_is_seen() {
        let sources = [
            "#include \"a.h\"",
            "  #  \tinclude <a.h>",
            "#/* why */include \"a.h\"",
            "#inc\\\nlude \"a.h\"",
            "#inc\\ \r\nlude \"a.h\"",
            "#inc??/\nlude \"a.h\"",
            "%:include \"a.h\"",
            "??=include \"a.h\"",
            "#include_next <a.h>",
            "#import \"a.h\"",
            "#embed \"a.bin\"",
            "#if __has_include(\"a.h\")",
        ];
        for source in sources {
            assert!(may_include(source), "{source}");
        }
        for word in ["-include", "--include=a.h", "-imacros", "@flags", "-Wp,-include,a"] {
            assert!(names_a_file(word), "{word}");
        }
        assert!(!may_include("// sums include the edge\nint important;"));
        assert!(!names_a_file("-I/usr/include"));
    }
}
