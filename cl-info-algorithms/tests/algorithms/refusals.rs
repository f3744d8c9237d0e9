//! Bad arguments get errors that name the cause.

use crate::rig::*;
use cl_info::{Buffer, Context, ErrorKind, Queue, Result};
use cl_info_algorithms::{Algorithms, Strategy};
use std::fmt::Debug;

#[track_caller]
pub fn refused<T: Debug>(result: Result<T>, kind: ErrorKind, words: &str) {
    let error = result.unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(words), "{error:?}");
}

#[track_caller]
pub fn invalid<T: Debug>(result: Result<T>, words: &str) {
    refused(result, ErrorKind::InvalidArgument, words);
}

#[test]
fn lengths_must_agree() {
    let (all, queue) = (algorithms(), queue());
    let (none, one, three, four) = (output::<u32>(0), output(1), output(3), output::<u32>(4));
    invalid(all.dot(queue, &three, &four), "`y` has 4 elements and `x` has 3");
    invalid(all.inclusive_scan(queue, &four, &three), "`sums` has 3 elements");
    invalid(all.sort_by_key(queue, &four, &three), "`values` has 3 elements");
    invalid(all.select_flagged(queue, &four, &output(3)), "`flags` has 3 elements");
    invalid(all.sum_into(queue, &four, &none), "`total` must have one element, and has 0");
    invalid(all.minimum_into(queue, &four, &one, &output(0)), "`position` must have one");
    invalid(all.minimum_into(queue, &none, &one, &output(1)), "`x` is empty");
    invalid(
        all.select_flagged_into(queue, &four, &output(4), &three, &output(0)),
        "`count` must have one",
    );
}

#[test]
fn outputs_must_not_overlap_inputs() {
    let (all, queue) = (algorithms(), queue());
    let step = env().device().mem_base_addr_align().unwrap() as usize / 32;
    let whole = buffer(&vec![1_u32; 4 * step]);
    let part = |start: usize| whole.sub_buffer(start * step..(start + 2) * step).unwrap();
    let (front, middle, back) = (part(0), part(1), part(2));
    invalid(all.inclusive_scan(queue, &front, &middle), "`sums` partly overlaps `x`");
    invalid(all.sort_by_key(queue, &front, &front), "`values` must not share memory with `keys`");
    invalid(all.histogram(queue, &whole, .., &back), "`counts` must not share memory with `x`");
    invalid(
        all.select_flagged_into(queue, &front, &output(2 * step), &whole, &output(1)),
        "`selected` must not",
    );

    all.inclusive_scan(queue, &front, &back).unwrap();
    let expected = std::iter::repeat_n(1, 2 * step).chain(1..=2 * step as u32);
    assert_eq!(read(&whole), Vec::from_iter(expected));
}

#[test]
fn a_histogram_needs_bins_that_have_a_width() {
    let (all, queue, counts) = (algorithms(), queue(), output(4));
    let (integers, floats) = (output::<i32>(3), output::<f32>(3));
    invalid(all.histogram(queue, &integers, 5..5, &counts), "5..5 is empty");
    invalid(all.histogram(queue, &integers, .., &output(0)), "bins, not 0");
    invalid(all.histogram(queue, &floats, 0.0.., &counts), "`low..high`");
    for range in [1.0..1.0, 2.0..1.0, 0.0..f32::NAN, 0.0..f32::INFINITY, f32::MIN..f32::MAX] {
        invalid(all.histogram(queue, &floats, range, &counts), "cannot be cut into 4 bins");
    }
}

#[test]
fn another_contexts_objects_are_refused() {
    let context = Context::new(env().device()).unwrap();
    let foreign_queue = Queue::builder(&context, env().device()).build().unwrap();
    let foreign = Buffer::<u32>::zeros(&context, 3).unwrap();
    invalid(algorithms().sum(queue(), &foreign), "context");
    invalid(algorithms().sum(&foreign_queue, &output::<u32>(3)), "context");
}

#[test]
fn what_the_device_lacks_is_unsupported() {
    let is_nvidia = env().device().name().unwrap().starts_with("NVIDIA") && !is_emulated();
    if !is_nvidia {
        refused(
            Algorithms::with_strategy(env(), Strategy::Nvidia),
            ErrorKind::Unsupported,
            "NVIDIA's driver",
        );
    }
    if !env().device().supports("cl_khr_fp64") {
        refused(algorithms().sum(queue(), &output::<f64>(3)), ErrorKind::Unsupported, "`double`");
    }
    if !has_long() {
        refused(
            algorithms().sort(queue(), &output::<u64>(3)),
            ErrorKind::Unsupported,
            "64-bit integers",
        );
    }
}
