//! Keeping the flagged elements.

use crate::rig::*;
use bytemuck::Pod;
use cl_info_algorithms::Algorithms;
use std::fmt::Debug;

fn selects<T: Pod + Debug>(change: fn(Algorithms) -> Algorithms) {
    for mut case in cases::<T>() {
        let (algorithms, random) = (change(case.algorithms.clone()), &mut case.random);
        let percent = [0, 2, 50, 50, 98, 100][random.below(6)];
        let x = Vec::from_iter((0..case.len).map(|_| random.bits::<T>()));
        let mut flag = |_| if random.below(100) < percent { 1 << random.below(8) } else { 0 };
        let flags: Vec<u8> = x.iter().map(&mut flag).collect();
        let expected = Vec::from_iter(x.iter().zip(&flags).filter(|it| *it.1 != 0).map(|it| *it.0));

        let (x, flags) = (buffer(&x), buffer(&flags));
        let selected = algorithms.select_flagged(queue(), &x, &flags).unwrap();
        case.expect("select_flagged", &read(&selected), &expected);

        for capacity in [expected.len() / 2, expected.len() + 5] {
            let (selected, count) = (output::<T>(capacity), output(1));
            let untouched = read(&selected).into_iter().skip(expected.len());
            let filled = Vec::from_iter(expected.iter().copied().take(capacity).chain(untouched));
            algorithms.select_flagged_into(queue(), &x, &flags, &selected, &count).unwrap();
            case.expect("select_flagged_into", &read(&selected), &filled);
            case.expect("its count", &read(&count), &[expected.len() as u64]);
        }
    }
}

#[test]
fn flagged_elements_are_kept_in_order() {
    fn test<T: Pod + Debug>() {
        selects::<T>(|it| it);
    }
    for_types!(test: u32; u8, [u16; 3], u64);
    if is_long_mode() && has_bits::<u64>() {
        selects::<u32>(Algorithms::with_wide_positions);
    }
}
