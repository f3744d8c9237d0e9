//! The algorithms that take a user's OpenCL C.

use crate::refusals::{invalid, refused};
use crate::rig::*;
use cl_info::{ErrorKind, Queue};
use cl_info_algorithms::{Element, Expression};
use std::fmt::Debug;

#[test]
fn map_and_zip_give_each_element_its_value() {
    for mut case in cases::<i32>() {
        let (x, y, a) = (case.any::<i32>(), case.any::<u8>(), case.random.bits::<i32>());
        let (on_x, on_y, out) = (buffer(&x), buffer(&y), output::<[f32; 2]>(case.len));

        let mirrored = Expression::new("(float2)(x, whole[last - i])").with_buffer("whole", &on_y);
        let mirrored = mirrored.with("last", (case.len as u32).wrapping_sub(1));
        case.algorithms.map(queue(), mirrored, &on_y, &out).unwrap();
        let expected =
            y.iter().zip(y.iter().rev()).map(|(y, other)| [f32::from(*y), f32::from(*other)]);
        case.expect("map", &read(&out), &Vec::from_iter(expected));

        // A user's name may be one that our own kernels have.
        case.algorithms
            .zip(queue(), Expression::new("X * x + y").with("X", a), &on_x, &on_y, &on_x)
            .unwrap();
        let expected = x.iter().zip(&y).map(|(x, y)| a.wrapping_mul(*x).wrapping_add((*y).into()));
        case.expect("zip in place", &read(&on_x), &Vec::from_iter(expected));
    }
}

#[test]
fn select_keeps_the_elements_whose_predicate_is_not_zero() {
    // As a byte, its value would always be zero.
    let predicate = "(x + i) & 0x300";
    for mut case in cases::<u32>() {
        let x = case.any::<u32>();
        let kept = x.iter().zip(0..).filter(|(x, i)| x.wrapping_add(*i) & 0x300 != 0);
        let (expected, x) = (Vec::from_iter(kept.map(|(x, _)| *x)), buffer(&x));
        case.expect(
            "select",
            &read(&case.algorithms.select(queue(), predicate, &x).unwrap()),
            &expected,
        );

        let (selected, count) = (output(expected.len()), output(1));
        case.algorithms.select_into(queue(), predicate, &x, &selected, &count).unwrap();
        case.expect("select_into", &read(&selected), &expected);
        case.expect("its count", &read(&count), &[expected.len() as u64]);
    }
}

fn folds<T: Element + Debug>(operator: &str, adjust: fn(T) -> T, combine: fn(T, T) -> T) {
    for mut case in cases::<T>() {
        let (algorithms, initial) = (case.algorithms, adjust(case.random.bits()));
        let x = Vec::from_iter((0..case.len).map(|_| adjust(case.random.bits())));
        let (mut inclusive, mut exclusive) = (x.clone(), vec![initial]);
        (1..x.len()).for_each(|i| inclusive[i] = combine(inclusive[i - 1], x[i]));
        (0..x.len()).for_each(|i| exclusive.push(combine(exclusive[i], x[i])));
        let (exclusive, total) = exclusive.split_at(case.len);

        let (x, out, one) = (buffer(&x), output(case.len), output(1));
        case.expect("reduce", &[algorithms.reduce(queue(), operator, initial, &x).unwrap()], total);
        algorithms.reduce_into(queue(), operator, initial, &x, &one).unwrap();
        case.expect("reduce_into", &read(&one), total);
        algorithms.inclusive_scan_with(queue(), operator, &x, &out).unwrap();
        case.expect("inclusive_scan_with", &read(&out), &inclusive);
        algorithms.exclusive_scan_with(queue(), operator, initial, &x, &x).unwrap();
        case.expect("exclusive_scan_with in place", &read(&x), exclusive);
    }
}

#[test]
fn an_operator_need_not_commute_nor_start_from_an_identity() {
    // One affine function after another. With odd factors, every element shows in the result.
    folds::<[u32; 2]>(
        "(uint2)(a.x * b.x, a.y * b.x + b.y)",
        |[factor, term]| [factor | 1, term],
        |a, b| [a[0].wrapping_mul(b[0]), a[1].wrapping_mul(b[0]).wrapping_add(b[1])],
    );
    if is_long_mode() {
        // It would divide by zero if it were given anything but real elements.
        folds::<u8>("b / b * a", |it| it | 1, |a, _| a);
        folds::<[i32; 16]>("a ^ b", |it| it, |a, b| std::array::from_fn(|i| a[i] ^ b[i]));
        if has::<f64>() {
            folds::<f64>("fmax(a, b)", |it| (it.to_bits() >> 12) as f64, f64::max);
        }
    }
}

#[test]
fn a_fault_is_an_error_and_the_next_call_is_sound() {
    // A queue of its own, since a fault fails the queue's `finish`.
    let (all, queue) =
        (algorithms(), Queue::builder(env().context(), env().device()).build().unwrap());
    let lookup = Expression::new("60 / table[x]").with_buffer("table", &buffer(&[2, 0, 3]));
    for place in [1, 3, -1, i32::MAX] {
        refused(
            all.select(&queue, &lookup, &buffer(&[0, place])),
            ErrorKind::KernelFault,
            "expression:1",
        );
        queue.finish().ok();
    }
    let selected = all.select(&queue, &lookup, &buffer(&[0, 2])).unwrap();
    assert_eq!(selected.to_vec(&queue).unwrap(), [0, 2]);
}

#[test]
fn text_that_is_not_one_expression_is_refused() {
    let x = output::<i32>(0);
    let cases = [
        ("x); } kernel void k() { (0", "a `)` closes nothing"),
        ("x;", "it has a `;`"),
        ("({ x })", "it has a `{`"),
        ("(<% x %>)", "it has `<%`"),
        ("x\n#define a b\n", "it has a `#`"),
        ("x\n%:define a b\n", "it has `%:`"),
        ("x\n??=define a b\n", "it has `??`"),
        ("_Pragma(x) x", "it has `_Pragma`"),
        ("x \\", "it has a `\\`"),
        ("x /* )", "a comment is not closed"),
        ("x + \")\"", "it has a `\"`"),
        ("x + '\\')'", "starts no constant"),
        ("(x]", "a `]` closes nothing"),
        ("min(x, 1", "a `(` is not closed"),
        ("1,5 * x", "a `,` outside parentheses"),
        ("x \u{2212} 1", "U+2212"),
        (" // x", "it is empty"),
    ];
    for (text, words) in cases {
        invalid(algorithms().map(queue(), text, &x, &x), words);
        invalid(algorithms().reduce(queue(), text, 0, &x), words);
    }
    let named = |name| Expression::new("x").with("a", 1).with(name, 1);
    for (name, words) in
        [("b) { }", "is not a name"), ("", "is not a name"), ("i", "is taken"), ("a", "twice")]
    {
        invalid(algorithms().map(queue(), named(name), &x, &x), words);
    }
    refused(algorithms().map(queue(), "x + missing", &x, &x), ErrorKind::Build, "missing");
}

#[test]
fn pasted_text_means_what_clean_text_does() {
    let x = buffer(b"a)\n");
    let text = "\u{feff}x == ')' /* ; */ ?\u{a0}'\\''\r\n\t: x // { \\";
    algorithms().map(queue(), text, &x, &x).unwrap();
    assert_eq!(read(&x), b"a'\n");
}

#[test]
fn an_expression_must_not_read_its_output() {
    let x = output::<i32>(3);
    let shifted = Expression::new("old[0]").with_buffer("old", &x);
    invalid(algorithms().map(queue(), &shifted, &x, &x), "`out` must not share memory with `old`");
    invalid(algorithms().inclusive_scan_with(queue(), &shifted, &x, &x), "with `old`");
    invalid(algorithms().map(queue(), "x", &x, &x.cast::<u8>().unwrap()), "`out` has 12 elements");
}
