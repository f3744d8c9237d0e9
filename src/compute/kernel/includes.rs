//! Whether a build may read files or the clock, which no hash of its source and options then covers.

pub(crate) fn reads_files(source: &str, options: &str) -> bool {
    source_reads_files(source) || options_read_files(options)
}

/// Whether source or options name a macro that gives the time of the build.
pub(crate) fn reads_clock(text: &str) -> bool {
    let names =
        |text: &str| ["__TIME__", "__DATE__", "__TIMESTAMP__"].iter().any(|it| text.contains(it));
    names(text) || (text.contains('\\') || text.contains("??/")) && names(&without_splices(text))
}

fn options_read_files(options: &str) -> bool {
    options.split_whitespace().map(|word| word.trim_start_matches(['"', '\''])).any(|word| {
        let named = ["include", "imacros", "fmodule", "mlink-", "vfsoverlay"]
            .iter()
            .any(|flag| word.contains(flag));
        word.starts_with('@') || named && word.starts_with('-') && !word.starts_with("-I")
    })
}

/// Errs towards yes: a directive inside a comment or a dead branch counts.
fn source_reads_files(source: &str) -> bool {
    let spliced;
    let mut source = source;
    if source.contains('\\') || source.contains("??/") {
        spliced = without_splices(source);
        source = &spliced;
    }
    ["include", "import", "embed"].iter().flat_map(|word| source.match_indices(word)).any(
        |(at, _)| {
            let before = source.get(..at).unwrap_or_default();
            let before = before.trim_end_matches(|it: char| it.is_whitespace() || it == '\0');
            // `#` has two other spellings, and a comment may follow it.
            ["#", "%:", "??=", "*/", "__has_"].iter().any(|lead| before.ends_with(lead))
        },
    )
}

/// Joins the lines that end in a backslash, as the preprocessor does before anything else.
fn without_splices(source: &str) -> String {
    source.replace("??/", "\\").split('\\').map(str::trim_start).collect()
}
