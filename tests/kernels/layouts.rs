//! Generated structs have the device's layout.

use crate::{Outcome, environment};
use generated::*;

cl_info::kernels!(mod generated = "tests/kernels/cl/layouts.cl", options = "-Werror");
cl_info::kernels!(mod corners = "cl-source/tests/corners.cl", ALL_DEFINED);

#[test]
fn sizes_and_alignments_are_the_devices() {
    fn layout<T: bytemuck::Pod>() -> (usize, usize) {
        (size_of::<T>(), align_of::<T>())
    }
    assert_eq!(
        [layout::<spaced>(), layout::<packed>(), layout::<both>()],
        [(48, 16), (5, 1), (56, 4)]
    );
    assert_eq!([layout::<either>(), layout::<everything>()], [(8, 4), (512, 128)]);
    assert_eq!([layout::<corners::grown>(), layout::<corners::capped>()], [(32, 32), (10, 2)]);
    assert_eq!((BLUE, MINUS, corners::LARGER), (5_u32, -1_i32, 0x1_0000_0001_u64));
    assert_eq!(format!("{:?}", packed::new(1, 2)), "packed { a: 1, b: 2 }");
    assert_eq!(bytemuck::bytes_of(&spaced::new(1, [0.0; 3], 0.0))[1..], [0; 47]);
}

#[test]
fn a_kernel_writes_the_fields_that_rust_reads() -> Outcome {
    check_fields(&environment(), "")
}

pub fn check_fields(env: &cl_info::Environment, options: &str) -> Outcome {
    let (kernels, queue) = (Kernels::with_options(env, options)?, env.queue());
    let all = env.buffer(&[everything::default(); 2])?;
    let packed = env.buffer(&[packed::new(1, 100); 2])?;
    let both = env.buffer(&[both::new(1, 200, spaced::new(0, [0.0; 3], 300.0)); 2])?;
    // SAFETY: it writes the second element of each.
    unsafe { kernels.fill(queue, 1, &all, &packed, &both) }?;

    let got = all.to_vec(queue)?[1];
    assert_eq!((got.flag, got.inner[1].c, got.pair.y, got.unnamed_3.real()), (1, 1.0, 2, 3.0));
    assert_eq!((got.either.bytes()[4], got.colour, got.sign, got.wide[15]), (4, BLUE, MINUS, 8));
    assert_eq!(got.corners[1][0][..3], [5.0, 6.0, 7.0]);
    assert_eq!(packed.to_vec(queue)?[1], packed::new(1, 109));
    assert_eq!(both.to_vec(queue)?[1], both::new(1, 210, spaced::new(0, [0.0; 3], 311.0)));
    Ok(())
}

#[test]
fn a_struct_by_value_arrives_or_is_refused() -> Outcome {
    let env = environment();
    let (kernels, queue, out) = (Kernels::new(&env)?, env.queue(), env.buffer(&[0; 6])?);
    let (spaced, harmless) = (spaced::new(1, [0.0, 0.0, 2.0], 3.0), harmless::new(0, 4));
    kernels.by_value(queue, 1, &out, spaced, harmless, either::from_word(-5), BLUE)?;
    assert_eq!(out.to_vec(queue)?, [1, 2, 3, 4, -5, 5]);

    let launched = kernels.packed_by_value(queue, 1, &out, packed::new(7, 9));
    if env.device().platform()?.name()? == "rusticl" {
        let error = launched.unwrap_err();
        assert!(
            error.is_unsupported() && error.to_string().contains("pass it in a buffer"),
            "{error}"
        );
    } else {
        launched?;
        assert_eq!(out.to_vec(queue)?[..2], [7, 9]);
    }
    Ok(())
}
