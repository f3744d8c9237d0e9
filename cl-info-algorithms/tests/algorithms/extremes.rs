//! The least and the greatest element.

use crate::inputs::Sample;
use crate::rig::*;

#[test]
fn extremes_are_the_hosts_at_their_first_positions() {
    fn test<T: Sample>() {
        for mut case in cases::<T>().into_iter().filter(|_| has_bits::<T>()) {
            let x = case.any::<T>();
            let (algorithms, on_x) = (case.algorithms, buffer(&x));
            let least = (0..x.len()).min_by(|&a, &b| x[a].order(&x[b]));
            let greatest = (0..x.len()).min_by(|&a, &b| x[b].order(&x[a]));

            let found = [algorithms.minimum(queue(), &on_x), algorithms.maximum(queue(), &on_x)];
            for (found, expected) in found.map(Result::unwrap).into_iter().zip([least, greatest]) {
                case.expect(
                    "the position",
                    found.map(|it| it.position).as_slice(),
                    expected.as_slice(),
                );
                case.expect(
                    "the value",
                    found.map(|it| it.value).as_slice(),
                    expected.map(|i| x[i]).as_slice(),
                );
            }

            let Some((least, greatest)) = least.zip(greatest) else { continue };
            let (value, position) = (output(1), output(1));
            algorithms.minimum_into(queue(), &on_x, &value, &position).unwrap();
            case.expect("minimum_into", &read(&position), &[least as u64]);
            algorithms.maximum_into(queue(), &on_x, &value, &position).unwrap();
            case.expect("maximum_into", &read(&position), &[greatest as u64]);
            case.expect("its value", &read(&value), &[x[greatest]]);
        }
    }
    for_types!(test: f32, i8; u8, u16, i16, u32, i32, u64, i64, f64);
}
