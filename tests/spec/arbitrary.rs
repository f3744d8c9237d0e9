//! Any value of a shape.

use cl_core::{Layout, Shape, Width};
use cl_info::spec::{Object, Symbol, Uuid, Value, Version};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

/// The same cases on every run.
pub fn runner(cases: u32) -> TestRunner {
    let config = Config { cases, failure_persistence: None, ..Config::default() };
    TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha))
}

fn number(width: Width, layout: Layout) -> BoxedStrategy<i128> {
    let range = width.range(layout);
    prop_oneof![0..64_i128, Just(*range.start()), Just(*range.end()), range].boxed()
}

/// Letters, and at `inner` places other characters too.
fn text(longest: usize, inner: &'static [char]) -> impl Strategy<Value = Value> + Clone {
    let letter =
        prop_oneof![3 => proptest::char::range('a', 'z'), 1 => proptest::sample::select(inner)];
    vec(letter, 0..longest)
        .prop_map(|letters| Value::Text(format!("x{}", String::from_iter(letters).trim_end())))
}

fn non_zero(shape: &Shape, layout: Layout) -> BoxedStrategy<Value> {
    value(shape, layout)
        .prop_filter(
            "a zero ends the list",
            |value| !matches!(value, Value::Enum(symbol) if symbol.number() == 0),
        )
        .boxed()
}

fn list(element: impl Strategy<Value = Value> + 'static) -> BoxedStrategy<Value> {
    vec(element, 0..4).prop_map(Value::List).boxed()
}

pub fn value(shape: &Shape, layout: Layout) -> BoxedStrategy<Value> {
    match *shape {
        Shape::Bool => any::<bool>().prop_map(Value::Bool).boxed(),
        Shape::Integer(width) => number(width, layout).prop_map(Value::Integer).boxed(),
        Shape::Version => {
            any::<u32>().prop_map(|packed| Value::Version(Version::from_packed(packed))).boxed()
        }
        Shape::Flags(names) => number(names.width, layout)
            .prop_map(move |number| Value::Flags(Symbol::new(number, names)))
            .boxed(),
        Shape::Enum(names) => {
            let named: Vec<i128> = names.entries.iter().map(|entry| entry.1).chain([1]).collect();
            prop_oneof![proptest::sample::select(named), number(names.width, layout)]
                .prop_map(move |number| Value::Enum(Symbol::new(number, names)))
                .boxed()
        }
        Shape::Handle => (1..u32::MAX)
            .prop_map(|address| Value::Object(Object::Address(address as usize)))
            .boxed(),
        Shape::Text | Shape::Verbatim => {
            text(40, &[' ', '"', '\\', '\n', '\u{7f}', 'é', '🦀']).boxed()
        }
        Shape::Name => text(31, &[' ', 'é']).boxed(),
        // Numbered, since a set of extensions holds no name twice.
        Shape::Words(_) => vec(text(12, &['_', 'é']), 0..4)
            .prop_map(|words| {
                Value::List(
                    words
                        .iter()
                        .zip(0..)
                        .map(|(word, index)| Value::Text(format!("{word}{index}")))
                        .collect(),
                )
            })
            .boxed(),
        Shape::Strings => list(text(12, &[' ', '.'])),
        Shape::Bytes => vec(any::<u8>(), 0..20).prop_map(Value::Bytes).boxed(),
        Shape::Luid => vec(any::<u8>(), 8).prop_map(Value::Bytes).boxed(),
        Shape::Uuid => {
            any::<[u8; 16]>().prop_map(|bytes| Value::Uuid(Uuid::from_bytes(bytes))).boxed()
        }
        Shape::List(element) => list(value(element, layout)),
        Shape::Terminated(element) => list(non_zero(element, layout)),
        Shape::Pairs(key) => list((non_zero(key, layout), any::<u32>()).prop_map(|(key, word)| {
            Value::Record(vec![("key", key), ("value", Value::Integer(word.into()))])
        })),
        Shape::Partition(scheme) => {
            let cut = (non_zero(scheme, layout), list((-1..9_i128).prop_map(Value::Integer)))
                .prop_map(|(scheme, arguments)| {
                    Value::Record(vec![("scheme", scheme), ("arguments", arguments)])
                });
            prop_oneof![Just(Value::None), cut].boxed()
        }
        Shape::Record(fields) => {
            let members: Vec<_> = fields
                .iter()
                .map(|field| (Just(field.name), value(&field.shape, layout)))
                .collect();
            members.prop_map(Value::Record).boxed()
        }
    }
}
