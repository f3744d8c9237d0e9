//! Sums, dot products and scans.

use crate::inputs::{Random, Sample};
use crate::rig::*;

#[test]
fn sums_and_dot_products_are_the_hosts() {
    fn test<T: Sample>() {
        for mut case in cases::<T>().into_iter().filter(|_| has::<T>()) {
            let (algorithms, x, y) = (case.algorithms, case.summands::<T>(), case.summands::<T>());
            let (on_x, on_y, total) = (buffer(&x), buffer(&y), output(1));

            let sum = x.iter().fold(T::zeroed(), |sum, it| sum.plus(*it));
            case.expect("sum", &[algorithms.sum(queue(), &on_x).unwrap()], &[sum]);
            algorithms.sum_into(queue(), &on_x, &total).unwrap();
            case.expect("sum_into", &read(&total), &[sum]);

            let dot = x.iter().zip(&y).fold(T::zeroed(), |sum, (x, y)| sum.plus(x.times(*y)));
            case.expect("dot", &[algorithms.dot(queue(), &on_x, &on_y).unwrap()], &[dot]);
            algorithms.dot_into(queue(), &on_x, &on_y, &total).unwrap();
            case.expect("dot_into", &read(&total), &[dot]);
        }
    }
    for_types!(test: i32, f32; u8, i8, u16, i16, u32, u64, i64, f64);
}

#[test]
fn scans_are_the_hosts() {
    fn test<T: Sample>() {
        for mut case in cases::<T>().into_iter().filter(|_| has::<T>()) {
            let x = case.summands::<T>();
            let mut expected = vec![T::zeroed()];
            x.iter().enumerate().for_each(|(i, it)| expected.push(expected[i].plus(*it)));

            let (x, sums) = (buffer(&x), output(case.len));
            case.algorithms.inclusive_scan(queue(), &x, &sums).unwrap();
            case.expect("inclusive_scan", &read(&sums), &expected[1..]);
            case.algorithms.exclusive_scan(queue(), &x, &x).unwrap();
            case.expect("exclusive_scan in place", &read(&x), &expected[..case.len]);
        }
    }
    for_types!(test: i32, f32; u8, i8, u16, i16, u32, u64, i64, f64);
}

#[test]
fn float_sums_are_accurate_and_have_the_same_bits_each_time() {
    let mut random = Random(1);
    let x = Vec::from_iter((0..most_len()).map(|_| random.below(1 << 20) as f32 / 77_777.0));
    let (on_x, sums) = (buffer(&x), output(x.len()));
    for algorithms in strategies() {
        let run = || {
            algorithms.inclusive_scan(queue(), &on_x, &sums).unwrap();
            (algorithms.sum(queue(), &on_x).unwrap(), read(&sums))
        };
        let first = run();
        assert!((0..3).all(|_| run() == first), "{algorithms:?}");

        let mut exact = 0.0;
        let is_near = |got: f32, exact: f64| (f64::from(got) - exact).abs() <= 4e-6 * exact;
        for (got, it) in first.1.iter().zip(&x) {
            exact += f64::from(*it);
            assert!(is_near(*got, exact), "{algorithms:?}: {got} for {exact}");
        }
        assert!(is_near(first.0, exact), "{algorithms:?}: {} for {exact}", first.0);
    }
}

#[test]
fn an_infinity_spoils_only_the_later_sums() {
    let (len, at) = (most_len(), most_len() / 2 + 3);
    let x = buffer(&Vec::from_iter((0..len).map(|i| if i == at { f32::INFINITY } else { 1.0 })));
    let expected = Vec::from_iter((0..len).map(|i| if i > at { f32::INFINITY } else { i as f32 }));
    for algorithms in strategies() {
        let sums = output(len);
        algorithms.exclusive_scan(queue(), &x, &sums).unwrap();
        assert!(read(&sums) == expected, "{algorithms:?}");
    }
}
