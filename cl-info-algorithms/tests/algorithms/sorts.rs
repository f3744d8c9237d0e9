//! Sorting keys, and keys with values.

use crate::inputs::Sample;
use crate::rig::*;
use bytemuck::Pod;
use cl_info_algorithms::Algorithms;
use std::fmt::Debug;

#[test]
fn keys_are_sorted_as_on_the_host() {
    fn test<K: Sample>() {
        for mut case in cases::<K>().into_iter().filter(|_| has_bits::<K>()) {
            let mut keys = case.any::<K>();
            let on_keys = buffer(&keys);
            case.algorithms.sort(queue(), &on_keys).unwrap();
            keys.sort_unstable_by(K::order);
            case.expect("sort", &read(&on_keys), &keys);
        }
    }
    for_types!(test: f32; u8, i8, u16, i16, u32, i32, u64, i64, f64);
}

fn sorts_pairs<K: Sample, V: Pod + Debug>(change: fn(Algorithms) -> Algorithms) {
    for mut case in cases::<K>().into_iter().filter(|_| has_bits::<K>()) {
        let keys = case.any::<K>();
        let values = Vec::from_iter(keys.iter().map(|_| case.random.bits::<V>()));
        let (on_keys, on_values) = (buffer(&keys), buffer(&values));
        change(case.algorithms.clone()).sort_by_key(queue(), &on_keys, &on_values).unwrap();

        let mut pairs = Vec::from_iter(keys.into_iter().zip(values));
        pairs.sort_by(|a, b| a.0.order(&b.0));
        let (keys, values): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
        case.expect("the keys", &read(&on_keys), &keys);
        case.expect("the values", &read(&on_values), &values);
    }
}

#[test]
fn values_follow_their_keys_and_ties_keep_their_order() {
    sorts_pairs::<i8, [u32; 3]>(|it| it);
    if is_long_mode() {
        sorts_pairs::<u32, u32>(|it| it);
        sorts_pairs::<f32, u64>(|it| it);
        sorts_pairs::<i16, [u8; 67]>(|it| it);
        sorts_pairs::<f64, [u64; 2]>(|it| it);
    }
}

#[test]
fn the_kernels_for_the_longest_inputs_sort_too() {
    if has_bits::<u64>() {
        sorts_pairs::<i64, u16>(Algorithms::with_wide_positions);
    }
}
