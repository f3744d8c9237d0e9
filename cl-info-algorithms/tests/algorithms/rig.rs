//! The device, the strategies and the lengths under test.

use crate::device::{device, driver_is};
use crate::inputs::{Random, Sample};
use crate::skip::skip;
use bytemuck::{Pod, bytes_of};
use cl_info::{Buffer, Environment, Queue};
use cl_info_algorithms::{Algorithms, Strategy};
use std::any::type_name;
use std::fmt::Debug;
use std::sync::LazyLock;

/// Calls a generic function for some types, and in the long mode for more.
macro_rules! for_types {
    ($test:ident: $($always:ty),*; $($more:ty),*) => {
        $($test::<$always>();)*
        if crate::rig::is_long_mode() {
            $($test::<$more>();)*
        }
    };
}

pub fn is_long_mode() -> bool {
    std::env::var("CL_INFO_TEST_ALGORITHMS").is_ok_and(|mode| mode == "all")
}

pub fn env() -> &'static Environment {
    static ENV: LazyLock<Environment> =
        LazyLock::new(|| Environment::builder().device(&device()).build().unwrap());
    &ENV
}

pub fn queue() -> &'static Queue {
    env().queue()
}

/// With the device's own strategy.
pub fn algorithms() -> &'static Algorithms {
    &strategies()[0]
}

pub fn strategies() -> &'static [Algorithms] {
    static ALL: LazyLock<Vec<Algorithms>> = LazyLock::new(|| {
        let mut all = vec![Algorithms::new(env()).unwrap()];
        for strategy in [Strategy::Groups, Strategy::Serial] {
            // Under emulation the point is the strategy that the profile gets.
            if is_long_mode() && !is_emulated() && strategy != all[0].strategy() {
                all.push(Algorithms::with_strategy(env(), strategy).unwrap());
            }
        }
        all
    });
    &ALL
}

pub fn is_emulated() -> bool {
    env().device().platform().unwrap().is_emulated()
}

pub fn has_long() -> bool {
    let device = env().device();
    device.profile().unwrap() == "FULL_PROFILE" || device.supports("cles_khr_int64")
}

/// Whether the device can move and compare a `T`. If not, that is reported.
pub fn has_bits<T>() -> bool {
    let has = size_of::<T>() < 8 || has_long();
    if !has {
        skip(format_args!("{}: the device has no 64-bit integers", type_name::<T>()));
    }
    has
}

/// Whether it can also compute with one.
pub fn has<T>() -> bool {
    if type_name::<T>() == "f64" && !env().device().supports("cl_khr_fp64") {
        skip("f64: the device has no `double`");
        return false;
    }
    has_bits::<T>()
}

/// The longest input. Oclgrind interprets every instruction.
pub fn most_len() -> usize {
    match (driver_is(&["oclgrind"]), is_long_mode()) {
        (true, _) => 17_000,
        (false, false) => 140_000,
        (false, true) => 300_000,
    }
}

/// The shortest, some beside the sizes of vectors, tiles and shares, and some at random.
fn lengths(random: &mut Random) -> Vec<usize> {
    let mut lengths = vec![0, 1, 2, 17, 1000, most_len() - random.below(1000)];
    if driver_is(&["oclgrind"]) {
        return lengths;
    }
    let step = if is_long_mode() { 1 } else { 3 };
    for edge in (3..=16).step_by(step).map(|bits| 1 << bits).chain([2816, 4608, 9216]) {
        lengths.extend([edge - 1, edge, edge + 1]);
    }
    for _ in 0..if is_long_mode() { 12 } else { 6 } {
        let bound = most_len() >> random.below(12);
        lengths.push(random.below(bound));
    }
    lengths.retain(|len| *len <= most_len());
    lengths
}

/// One strategy and one length, with its own random numbers.
pub struct Case {
    pub algorithms: &'static Algorithms,
    pub len: usize,
    pub random: Random,
    name: String,
}

pub fn cases<T>() -> Vec<Case> {
    let mut cases = Vec::new();
    for algorithms in strategies() {
        for (seed, len) in lengths(&mut Random(size_of::<T>() as u64)).into_iter().enumerate() {
            let name =
                format!("{len} of {}, {:?}, seed {seed}", type_name::<T>(), algorithms.strategy());
            cases.push(Case { algorithms, len, random: Random(seed as u64), name });
        }
    }
    cases
}

impl Case {
    /// Any values, in one of several patterns.
    pub fn any<T: Sample>(&mut self) -> Vec<T> {
        self.random.pattern(self.len)
    }

    /// Values whose sums are the same in any order.
    pub fn summands<T: Sample>(&mut self) -> Vec<T> {
        (0..self.len).map(|_| T::summand(&mut self.random)).collect()
    }

    /// Compares bits, so that the sign of a zero and a NaN's payload count.
    #[track_caller]
    pub fn expect<T: Pod + Debug>(&self, what: &str, got: &[T], expected: &[T]) {
        assert_eq!(got.len(), expected.len(), "the length of {what} for {}", self.name);
        if bytemuck::cast_slice::<T, u8>(got) != bytemuck::cast_slice::<T, u8>(expected) {
            let at = (0..).find(|&i| bytes_of(&got[i]) != bytes_of(&expected[i])).unwrap();
            panic!(
                "{what} for {}: element {at} is {:?}, not {:?}",
                self.name, got[at], expected[at]
            );
        }
    }
}

pub fn buffer<T: Pod>(data: &[T]) -> Buffer<T> {
    env().buffer(data).unwrap()
}

/// A buffer for results. No element is zero, so one that stays unwritten shows.
pub fn output<T: Pod>(len: usize) -> Buffer<T> {
    buffer(&vec![0x5a_u8; len * size_of::<T>()]).cast().unwrap()
}

pub fn read<T: Pod>(buffer: &Buffer<T>) -> Vec<T> {
    buffer.to_vec(queue()).unwrap()
}
