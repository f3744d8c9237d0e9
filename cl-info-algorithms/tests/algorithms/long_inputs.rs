//! Inputs that take every level of the algorithms: on a GPU with the memory, more than 2^32 elements.
//! They are made and checked on the device.

use crate::device::driver_is;
use crate::rig::*;
use crate::skip::skip;
use cl_info::{Buffer, DeviceType};
use cl_info_algorithms::{Algorithms, Expression, Extreme};

fn longest() -> usize {
    let device = env().device();
    let is_gpu = !device.device_type().unwrap().contains(DeviceType::CPU) && !is_emulated();
    let bytes = device.max_mem_alloc_size().unwrap().min(device.global_mem_size().unwrap() / 6);
    (bytes / 4).min(if is_gpu { 1 << 32 } else { 1 << 21 } + 12_345) as usize
}

fn at(buffer: &Buffer<u32>, position: usize) -> u32 {
    let mut element = [0];
    buffer.read(queue(), position, &mut element).unwrap();
    element[0]
}

fn check(all: &Algorithms, x: &Buffer<u32>, y: &Buffer<u32>) {
    let (queue, len) = (queue(), x.len());
    let set_x = |to: u32| all.map(queue, Expression::new("to").with("to", to), x, x).unwrap();
    // The first position where `y` fails a test, in which `x` is its element and `w` the whole of it.
    let first_wrong = |test: &str| {
        all.map(queue, Expression::new(format!("!({test})")).with_buffer("w", y), y, x).unwrap();
        all.maximum(queue, x).unwrap().filter(|it| it.value != 0).map(|it| it.position)
    };

    set_x(3);
    assert_eq!(all.sum(queue, x).unwrap(), (len as u32).wrapping_mul(3));
    assert_eq!(all.reduce(queue, "a + b", 0, x).unwrap(), (len as u32).wrapping_mul(3));
    all.exclusive_scan(queue, x, y).unwrap();
    assert_eq!(at(y, len - 1), ((len - 1) as u32).wrapping_mul(3));
    assert_eq!(first_wrong("x == (uint)i * 3"), None);
    set_x(5);
    all.exclusive_scan_with(queue, "a + b", 0, x, y).unwrap();
    assert_eq!(first_wrong("x == (uint)i * 5"), None);

    set_x(3);
    x.write(queue, len - 2, &[1, 1]).unwrap();
    assert_eq!(all.minimum(queue, x).unwrap(), Some(Extreme { value: 1, position: len - 2 }));
    let (counts, count) = (output(4), output(1));
    all.histogram(queue, x, 0..4, &counts).unwrap();
    assert_eq!(read(&counts), [0, 2, 0, (len - 2) as u32]);
    all.select_into(queue, "i != 7", x, y, &count).unwrap();
    assert_eq!((read(&count)[0], at(y, len - 4), at(y, len - 3)), (len as u64 - 1, 3, 1));

    all.map(queue, "rotate((uint)i * 2654435761u, 13u) * 40503u", y, y).unwrap();
    let sums = || (all.sum(queue, y).unwrap(), all.dot(queue, y, y).unwrap());
    let before = sums();
    all.sort(queue, y).unwrap();
    assert_eq!((first_wrong("i == 0 || w[i - 1] <= x"), sums()), (None, before));
}

#[test]
fn the_longest_inputs_are_right() {
    if !is_long_mode() || driver_is(&["oclgrind"]) {
        return skip("it runs in the long mode, and not on Oclgrind");
    }
    let zeros = || Buffer::zeros(env().context(), longest()).unwrap();
    let (x, y) = (zeros(), zeros());
    for algorithms in strategies() {
        println!("{} elements, {algorithms:?}", x.len());
        check(algorithms, &x, &y);
        algorithms.pool().clear();
    }
}
