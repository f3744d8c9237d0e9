//! No input makes the reader panic, and what it reports holds together.

use crate::{listed, memory, read_with};
use cl_source::Options;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use std::path::Path;

const CORNERS: &str = include_str!("../corners.cl");
const WORDS: &str = "\n#define \n#if \n#ifdef \n#elif \n#else\n \n#endif\n \n#undef \n#include \n#pragma \n#line \n \
    \"a.h\" <a.h> once pack push pop push_macro defined __has_include _Pragma __VA_ARGS__ __VA_OPT__ __LINE__ \
    A B F F( F(a) a ( ( ) ) [ ] { } , ; # ## ... . -> * & - ! << / % ? : = \\ \\\n ??/ /* */ // \" ' L'\\x \
    0 1 -1 0x7fffffffffffffff 99999999999999999999999999999999999999 1e999 0x1p-2147483648 '\\777' é \
    struct union enum typedef kernel void int long float3 image2d_t pipe global const sizeof __typeof__ \
    __attribute__(( aligned( packed vector_size( _Alignas( __builtin_offsetof( cl_khr_fp16 \n#error";

fn soup() -> impl Strategy<Value = String> {
    let words = select(WORDS.split(' ').collect::<Vec<_>>());
    proptest::collection::vec(words, 0..60).prop_map(|words| words.join(" "))
}

fn exercise(text: &[u8], header: &str) {
    let headers = [("a.h", header), ("corners.cl", "")];
    let source = read_with(text, "", &headers);
    listed(&source);
    for kernel in &source.kernels {
        source.comment_above(kernel.place);
    }
    for record in source.records.iter().filter(|record| record.layout.is_some()) {
        let whole = record.layout.unwrap();
        assert!(whole.size.is_multiple_of(whole.align));
        for field in &record.fields {
            source.comment_beside(field.place);
            assert!(field.offset + source.layout(&field.ty).unwrap().size <= whole.size);
        }
    }
    let flat = source.flatten(&Options::default(), Path::new(""), &mut memory(&headers));
    if source.problems.is_empty() && text.is_ascii() && source.first_error().is_none() {
        assert_eq!(listed(&read_with(flat.unwrap().text, "", &headers)), listed(&source));
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(10),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_bytes(text: Vec<u8>) {
        exercise(&text, "");
    }

    #[test]
    fn any_words(text in soup(), header in soup()) {
        exercise(text.as_bytes(), &header);
        exercise(format!("#define F(a, ...) {}\n{header}", text.replace('\n', " ")).as_bytes(), "");
        exercise(format!("struct s {{ int a[{text}]; }}; kernel void k({header}) {{}}").as_bytes(), "");
    }

    #[test]
    fn damage_to_a_real_source(edits in proptest::collection::vec((any::<Index>(), 0..20_usize, select(WORDS.split(' ').collect::<Vec<_>>())), 1..4)) {
        let mut text = CORNERS.as_bytes().to_vec();
        for (at, len, word) in edits {
            let at = at.index(text.len());
            text.splice(at..text.len().min(at + len), word.bytes());
        }
        exercise(&text, "");
    }
}
