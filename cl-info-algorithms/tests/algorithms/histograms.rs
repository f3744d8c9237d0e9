//! Counting in bins.

use crate::inputs::Sample;
use crate::rig::*;
use std::ops::{Add, Div, Mul, Sub};

/// In the short mode they all take the same kernel.
fn bins(case: &mut Case) -> usize {
    let choices = [1, 2, 7, 49, 256, 1024, 1025, 8192, 8193, 70_001];
    choices[case.random.below(if is_long_mode() { choices.len() } else { 6 })]
}

#[test]
fn every_integer_is_in_its_exact_bin() {
    fn test<T: Sample + Into<i128> + TryFrom<i128>>() {
        for mut case in cases::<T>().into_iter().filter(|_| has::<T>()) {
            let (bins, ends) = (bins(&mut case), case.random.pattern::<T>(2));
            let first = ends[0].into().min(ends[1].into());
            let mut last = ends[0].into().max(ends[1].into());
            if case.random.below(3) == 0 {
                last = last.min(first + case.random.below(3000) as i128);
            }
            // Half of the elements are at an edge or just below one.
            let (mut x, values) = (case.any::<T>(), last - first + 1);
            for it in x.iter_mut().step_by(2) {
                let edge =
                    (case.random.below(bins + 1) as u128 * values as u128).div_ceil(bins as u128);
                *it =
                    T::try_from(first + edge as i128 - case.random.below(2) as i128).unwrap_or(*it);
            }

            let mut expected = vec![0; bins];
            for it in x.iter().map(|it| (*it).into()).filter(|it| (first..=last).contains(it)) {
                expected[((it - first) * bins as i128 / values) as usize] += 1;
            }
            let [first, last] = [first, last].map(|end| T::try_from(end).ok().unwrap());
            let counts = output(bins);
            case.algorithms.histogram(queue(), &buffer(&x), first..=last, &counts).unwrap();
            case.expect(&format!("{bins} bins of {first:?}..={last:?}"), &read(&counts), &expected);
        }
    }
    for_types!(test: i32; u8, i8, u16, i16, u32, u64, i64);
}

#[test]
fn every_float_is_between_its_bins_edges() {
    fn test<T>()
    where
        T: Sample
            + From<f32>
            + Add<Output = T>
            + Sub<Output = T>
            + Mul<Output = T>
            + Div<Output = T>,
    {
        for mut case in cases::<T>().into_iter().filter(|_| has::<T>()) {
            let (bins, is_closed) = (bins(&mut case), case.random.below(2) == 0);
            let low = T::from(case.random.below(200) as f32 * 0.7 - 80.1);
            let high = low + T::from(case.random.below(500) as f32 + 49.0);
            let width = (high - low) / T::from(bins as f32);
            let edge = |bin: f32| low + T::from(bin) * width;
            let mut x = case.any::<T>();
            for it in x.iter_mut().step_by(2) {
                let bin = case.random.below(bins + 1) as f32;
                *it = [edge(bin), edge(bin), edge(bin - 0.01), high][case.random.below(4)];
            }

            let (mut expected, edges) =
                (vec![0; bins], Vec::from_iter((1..bins).map(|bin| edge(bin as f32))));
            for it in x.iter().filter(|&&it| it >= low && (it < high || is_closed && it == high)) {
                expected[edges.partition_point(|edge| edge <= it)] += 1;
            }
            let (x, counts) = (buffer(&x), output(bins));
            match is_closed {
                true => case.algorithms.histogram(queue(), &x, low..=high, &counts).unwrap(),
                false => case.algorithms.histogram(queue(), &x, low..high, &counts).unwrap(),
            }
            case.expect(
                &format!("{bins} bins from {low:?} to {high:?}"),
                &read(&counts),
                &expected,
            );
        }
    }
    for_types!(test: f32; f64);
}

#[test]
fn open_ranges_reach_the_ends_of_the_type() {
    let (x, counts) = (buffer(&[i32::MIN, -1, 0, 9, 10, i32::MAX]), output(2));
    algorithms().histogram(queue(), &x, .., &counts).unwrap();
    assert_eq!(read(&counts), [2, 4]);
    algorithms().histogram(queue(), &x, 0.., &counts).unwrap();
    assert_eq!(read(&counts), [3, 1]);
    algorithms().histogram(queue(), &x, ..10, &counts).unwrap();
    assert_eq!(read(&counts), [1, 3]);
}
