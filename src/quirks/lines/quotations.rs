//! Making Oclgrind quote the line that it names.
//!
//! Its reports take a line's number from `#line`, and then quote the line at that place in the text
//! that it was given. So that text starts with a table that the compiler skips, whose nth line is the
//! source's line number n. Where several lines have one number in one file, the first is quoted.

use super::{Kind, Line, lines};

/// A carriage return ends a line for the compiler, but not for the code that quotes.
const START: &str = "#if 0\r";
/// The comment closes any that the compiler has seen open where we have not.
const END: &str = "\n// */\n#endif\n#line 1\n";
/// `#line` can name any number, and the table needs a byte for each line before it.
const HIGHEST_LINE: u32 = 1 << 20;
/// What `#line` calls the text that we add to a source. It has no code that runs.
const OUR_FILES: &str = "cl-info/";

/// What goes ahead of `text`. It is empty if that has no `#line`, or has a table already.
pub(crate) fn table(text: &str) -> String {
    let lines = lines(text);
    let is_renumbered = lines.iter().any(|line| matches!(line.kind, Kind::Renumbering { .. }));
    if is_renumbered && !text.starts_with(START) { table_of(lines) } else { String::new() }
}

/// Has `driver` quote `original` for the `generated` texts, whose `#line`s refer to that.
#[cfg(feature = "environment")]
pub(crate) fn quote_original(
    driver: &crate::loader::Driver,
    original: &str,
    generated: &mut [String],
) {
    if driver.has(crate::quirks::table::Quirk::ReportsQuoteWrongLines) {
        let table = table_of(lines(original));
        generated.iter_mut().for_each(|text| text.insert_str(0, &table));
    }
}

/// None of its lines starts a directive or is joined to the next, so no text can end it early.
fn table_of(mut lines: Vec<Line<'_>>) -> String {
    lines.retain(|line| {
        matches!(line.kind, Kind::Code { .. })
            && (1..=HIGHEST_LINE).contains(&line.number)
            && !line.file.is_some_and(|file| file.starts_with(OUR_FILES))
    });
    lines.sort_by_key(|line| (line.number, line.file));
    lines.dedup_by_key(|line| (line.number, line.file));
    let (mut table, mut number) = (START.to_owned(), 1);
    for same in lines.chunk_by(|a, b| a.number == b.number) {
        table += &"\n".repeat((same[0].number - number) as usize);
        let without_trigraph = quotation(same).replace("??/", "\\");
        table += without_trigraph.trim_end_matches(|it: char| it == '\\' || it.is_whitespace());
        number = same[0].number;
    }
    table + END
}

/// One line for those of one number in several files. Oclgrind can mean only one that is in a function.
fn quotation(same: &[Line<'_>]) -> String {
    let code = |only_in_functions: bool| {
        Vec::from_iter(same.iter().filter_map(|line| match line.kind {
            Kind::Code { text, is_in_function } if is_in_function || !only_in_functions => {
                Some((line.file.unwrap_or("input.cl"), text))
            }
            _ => None,
        }))
    };
    match &Some(code(true)).filter(|all| !all.is_empty()).unwrap_or_else(|| code(false))[..] {
        [(_, only)] => (*only).to_owned(),
        several => {
            // In quotes, no file's name can start a directive or a comment.
            let named = several.iter().map(|(file, text)| format!("in {file:?}: {text}"));
            Vec::from_iter(named).join("  |  ")
        }
    }
}

/// Undoes [`table`].
pub(crate) fn without_table(text: &str) -> &str {
    text.strip_prefix(START).and_then(|rest| rest.split_once(END)).map_or(text, |(_, rest)| rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_line_stands_at_its_number() {
        assert_eq!(table("int a;\n/*\n#line 7\n*/"), "");
        let text = "#line 1 \"a.cl\"\nint a; /* one\n*/\n#line 3 \"b.h\"\nint b;\nint f() { b; } \\\n\
                    #line 3 \"a.cl\"\nvoid k() {\n  f();\n#line 4\n  again();\n}\n\
                    #line 1 \"cl-info/guard\"\ncheck;\n#line 4000000000 \"c.h\"\nfar;";
        let rows = "int a;\n\nvoid k() {\nin \"a.cl\": f();  |  in \"b.h\": int f() { b; }\n}";
        assert_eq!(table(text), [START, rows, END].concat());
    }

    #[test]
    fn no_line_ends_the_table() {
        let text =
            "\x0b#endif\n/**/ %:endif\n??=endif\n/*\n*/#else\n%??/\n:endif\n%\\\x0c\\\n:endif";
        assert_eq!(table_of(lines(text)), [START, "\n\n\n\n\n%\n:endif\n%\n:endif", END].concat());
    }
}
