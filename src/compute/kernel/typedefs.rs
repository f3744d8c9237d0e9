//! Seeing through `typedef float real;`. Drivers report only `real`, and PoCL then takes any size.
//!
//! This is no preprocessor. It answers only where no macro, condition or header can change the
//! answer, so it can miss a wrong argument but not refuse a right one.

use super::element::Builtin;
use std::collections::BTreeMap;

/// The built-in type behind each name.
pub(super) type Typedefs = BTreeMap<String, String>;

pub(super) fn scan(source: &str, options: &str) -> Typedefs {
    let mut found = Typedefs::new();
    if !source.contains("typedef") || source.contains("??") || options.contains("include") {
        return found;
    }
    let code = without_comments(&source.replace("\\\r\n", "").replace("\\\n", ""));
    let (mut macros, mut certain, mut conditions) = (Vec::new(), String::new(), 0_isize);
    for line in code.lines() {
        let Some(directive) = line.trim_start().strip_prefix('#') else {
            match conditions {
                0 => certain += line,
                // Of a conditional line, only its braces and a mark of doubt are kept.
                _ => certain.extend(line.chars().filter(|c| "{}".contains(*c)).chain(['?'])),
            }
            certain.push(' ');
            continue;
        };
        let mut words = directive.split(|c| !is_word(c)).filter(|word| !word.is_empty());
        match words.next() {
            Some("if" | "ifdef" | "ifndef") => conditions += 1,
            Some("endif") => conditions -= 1,
            Some("define") => macros.extend(words.next()),
            Some("include" | "import") => return found,
            _ => {}
        }
    }
    let defined = |word: &str| {
        let mut flags = options.split(|c| !is_word(c));
        macros.contains(&word)
            || flags.any(|flag| flag == word || flag.strip_prefix('D') == Some(word))
    };
    let mut depth = 0_isize;
    for statement in certain.split_inclusive([';', '{', '}']) {
        let words: Vec<&str> = statement
            .trim_end_matches(';')
            .split_whitespace()
            .filter(|word| *word != "?")
            .collect();
        if let (0, ["typedef", meaning @ .., name]) = (depth, words.as_slice())
            && statement.split_once("typedef").is_some_and(|(_, rest)| !rest.contains('?'))
            && name.chars().all(is_word)
            && !words.iter().any(|word| defined(word))
        {
            let meaning = meaning.join(" ");
            let meaning = found.get(&meaning).cloned().unwrap_or(meaning);
            if Builtin::parse(&meaning).is_some() {
                found.insert((*name).to_owned(), meaning);
            }
        }
        depth += isize::from(statement.ends_with('{')) - isize::from(statement.ends_with('}'));
    }
    // A name that is declared twice has a scope that was misjudged.
    found.retain(|name, _| {
        code.split(';').filter(|statement| declares(statement, name)).count() == 1
    });
    found
}

fn declares(statement: &str, name: &str) -> bool {
    statement.trim_end().rsplit(|c| !is_word(c)).next() == Some(name)
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// `source` with a space for each comment, string and character.
fn without_comments(source: &str) -> String {
    let (mut code, mut rest) = (String::new(), source);
    while let Some(first) = rest.chars().next() {
        let skipped = if let Some(comment) = rest.strip_prefix("/*") {
            comment.split_once("*/").map_or("", |(_, after)| after)
        } else if rest.starts_with("//") {
            rest.trim_start_matches(|c| c != '\n')
        } else if let Some(text) = rest.strip_prefix(['"', '\'']) {
            let mut escaped = false;
            let end = text.trim_start_matches(|c| {
                let inside = c != '\n' && (escaped || c != first);
                escaped = !escaped && c == '\\';
                inside
            });
            end.strip_prefix(first).unwrap_or(end)
        } else {
            code.push(first);
            rest = &rest[first.len_utf8()..];
            continue;
        };
        code.push(' ');
        rest = skipped;
    }
    code
}

#[cfg(test)]
mod tests {
    fn real(source: &str, options: &str) -> Option<String> {
        super::scan(source, options).remove("real")
    }

    #[test]
    fn a_plain_typedef_is_seen_through() {
        for source in [
            "typedef float real;",
            "#define N 4\ntypedef /* double */ float\n  real ; // typedef int real;",
            "#if A\nint f() { return '}'; }\n#endif\ntypedef float base; typedef base real;",
            "constant char s[] = \"\\\" { /* é\"; typedef float real;",
        ] {
            assert_eq!(real(source, "-DN=1").as_deref(), Some("float"), "{source}");
        }
    }

    #[test]
    fn any_doubt_leaves_it_unknown() {
        for source in [
            "#ifdef WIDE\ntypedef double real;\n#else\ntypedef float real;\n#endif",
            "typedef\n#if A\nunsigned\n#endif\nint real;",
            "#define float double\ntypedef float real;",
            "#include \"types.h\"\ntypedef float real;",
            "void f() { typedef float real; }",
            "#define OPEN {\nvoid f() OPEN; typedef float real; } typedef int real;",
            "// \\\ntypedef float real;",
            "typedef float real __attribute__((ext_vector_type(4)));",
            "typedef float *real;",
            "typedef struct { float a; } real;",
        ] {
            assert_eq!(real(source, ""), None, "{source}");
        }
        for options in ["-Dfloat=double", "-D float=double", "-include types.h"] {
            assert_eq!(real("typedef float real;", options), None, "{options}");
        }
    }
}
