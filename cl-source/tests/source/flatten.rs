//! A flattened source reads as the files do, whichever branches are taken.

use crate::{listed, memory, read_with};
use cl_source::{Flat, Options};
use std::path::Path;

fn flat(text: impl AsRef<[u8]>, options: &str, headers: &[(&str, &str)]) -> Flat {
    let source = read_with(text, options, headers);
    source.flatten(&Options::parse(options).unwrap(), Path::new(""), &mut memory(headers)).unwrap()
}

#[test]
fn any_later_options_give_the_same_kernels() {
    let headers = [
        (
            "once.h",
            "#pragma once\n#include \"guarded.h\"\nkernel void once(int a[__LINE__][__LINE__]) {} // \\",
        ),
        (
            "guarded.h",
            "#ifndef G\n#define G\n#include \"once.h\"\nkernel void guarded(REAL a) {}\n#endif",
        ),
        ("template.h", "kernel void NAME() {}\n#undef NAME"),
        ("again.h", "#ifndef AGAIN\n#define AGAIN\nkernel void NAME() {}\n#undef NAME\n#endif"),
        (
            "self.h",
            "#ifndef DEEP\n#define DEEP\n#include \"self.h\"\n#else\nkernel void deep() {}\n#endif",
        ),
    ];
    let text = "#ifdef EARLY\n#include \"once.h\"\n#elif OTHER\n#include \"guarded.h\"\n#endif
        kernel void main(int a[1][__LINE__]) {}\n/* a\nb */ #include \\\n\"once.h\"
        #define NAME first\n#include \"template.h\"\n#define NAME second\n#define FILE \"template.h\"\n#include FILE
        #define NAME third\n#include \"again.h\"\n#undef AGAIN\n#define NAME fourth\n#include \"again.h\"
        #if __has_include(\"self.h\") && !__has_include(<no/such.h>)\n#include \"self.h\"\n#endif\nkernel void last(int a[1][__LINE__]) {}";
    let flat = flat(text, "-DREAL=float", &headers);
    for later in ["", "-DEARLY", "-DOTHER", "-DREAL=int"] {
        let expected = listed(&read_with(text, &format!("-DREAL=float {later}"), &headers));
        assert!(expected.contains("guarded(") && expected.contains("fourth()"), "{expected}");
        assert_eq!(listed(&read_with(&flat.text, later, &[])), expected, "{}", flat.text);
    }
    for stretch in &flat.stretches {
        let before = flat.text.lines().nth(stretch.start as usize - 2).unwrap();
        assert_eq!(
            before.trim(),
            format!("#line {} \"{}\"", stretch.line, flat.files[stretch.file].0)
        );
    }
}

#[test]
fn a_guarded_header_is_put_in_once() {
    let header = |n: usize| {
        let includes: String =
            (0..n).map(|earlier| format!("#include \"{earlier}.h\"\n")).collect();
        (format!("{n}.h"), format!("#ifndef H{n}\n#define H{n}\n{includes}int body;\n#endif"))
    };
    let headers: Vec<(String, String)> = (0..40).map(header).collect();
    let headers: Vec<(&str, &str)> =
        headers.iter().map(|(path, text)| (&**path, &**text)).collect();
    for text in ["#include \"39.h\"", "#if LATER\n#include \"39.h\"\n#endif"] {
        assert_eq!(flat(text, "", &headers).text.matches("int body").count(), 40);
    }
}

#[test]
fn latin_1_keeps_its_bytes_in_a_string() {
    let flat = flat(b"constant char s[] = \"\xe9\"; // \xe9", "", &[]);
    assert!(flat.text.contains(r#"s[] = "\351";"#), "{}", flat.text);
}

#[test]
fn a_filled_text_knows_where_each_line_comes_from() {
    struct AllDeferred;
    impl cl_source::Files for AllDeferred {
        fn read(&mut self, _: &Path) -> std::io::Result<Option<Vec<u8>>> {
            Ok(None)
        }
        fn is_deferred(&self, _: &str) -> bool {
            true
        }
    }
    let text = b"main_1\n  #include \"a\"\n#if X\n#include <b>\n#endif\nmain_6\n#include \"a\"";
    let options = Options::default();
    let source =
        cl_source::Reader::new(&options).read(Some("main".as_ref()), text, &mut AllDeferred);
    let template = source.flatten(&options, Path::new(""), &mut AllDeferred).unwrap();
    let flat = template.fill(&[("a", "a_1\n#include \"b\"\na_3"), ("b", "\nb_2\n")]).unwrap();
    let mut names = Vec::new();
    for (number, name) in (1..).zip(flat.text.lines()).filter(|(_, line)| line.contains('_')) {
        let stretch = flat.stretches.iter().rfind(|stretch| stretch.start <= number).unwrap();
        let (file, line) = (&flat.files[stretch.file].0, stretch.line + number - stretch.start);
        assert_eq!(format!("{file}_{line}"), format!("./{name}"));
        names.push(name);
    }
    assert_eq!(names.join(" "), "main_1 a_1 b_2 a_3 b_2 main_6 a_1 b_2 a_3");
}
