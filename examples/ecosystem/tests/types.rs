//! Other crates' types, and the user's own, as arguments and elements.

#[path = "../../../tests/support/skip.rs"]
mod skip;

use cl_info::environment::CacheSettings;
use cl_info::kernel::Held;
use cl_info::{Environment, ErrorKind, Local, Result, Svm, svm};
use glam::{IVec2, IVec3, Mat4, U8Vec4, Vec2, Vec3, Vec3A, Vec4};
use num_complex::Complex;

cl_info::kernels!(mod types = "tests/types.cl");

#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Marker {
    at: Vec2,
    id: i32,
    spare: i32,
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
struct Metres(f32);

cl_info::same_layout!(Marker = types::marker, Metres = f32);

fn kernels() -> Result<(Environment, types::Kernels)> {
    let env = Environment::builder().cache(CacheSettings::in_memory()).build()?;
    types::Kernels::new(&env).map(|kernels| (env, kernels))
}

#[test]
fn typed_kernels_take_vectors_and_complex_numbers() -> Result<()> {
    let (env, kernels) = kernels()?;
    let (queue, i) = (env.queue(), Complex::new(0.0_f32, 1.0));
    let z = env.buffer(&[Complex::new(2.0_f32, 3.0)])?;
    kernels.turn(queue, 1, i, &z)?;
    kernels.turn(queue, 1, Vec2::new(2.0, 0.0), Some(&z))?;
    let mut held = kernels.turn_held()?;
    held.set_by(i)?.set_z(&z)?.launch(queue, 1, Held)?;
    assert_eq!(z.to_vec(queue)?, [Complex::new(-4.0, -6.0)]);

    let points = env.buffer(&[Vec3A::ZERO, Vec3A::ONE])?;
    kernels.shift(queue, 2, Vec3::new(1.0, 2.0, 3.0), &points)?;
    kernels.shift(queue, 2, Vec3A::Z, &points)?;
    assert_eq!(points.to_vec(queue)?, [Vec3A::new(1.0, 2.0, 4.0), Vec3A::new(2.0, 3.0, 5.0)]);

    let (matrix, point) = (Mat4::from_translation(Vec3::X), Vec4::new(1.0, 2.0, 3.0, 1.0));
    let points = env.buffer(&[point])?;
    kernels.transform(queue, 1, matrix, &points, Local::<Vec4>::new(1))?;
    assert_eq!(points.to_vec(queue)?, [matrix * point]);
    Ok(())
}

#[test]
fn shared_memory_holds_them_too() -> Result<()> {
    let (env, kernels) = kernels()?;
    if !svm::Kind::Coarse.is_supported_by(env.device()) {
        skip::skip("the device has no shared virtual memory");
        return Ok(());
    }
    let z = Svm::from_slice(env.queue(), svm::Kind::Coarse, &[Vec2::X])?;
    kernels.turn(env.queue(), 1, Vec2::Y, &z)?;
    assert_eq!(z.to_vec(env.queue())?, [Vec2::Y]);
    Ok(())
}

#[test]
fn a_declared_type_serves_for_the_parameters() -> Result<()> {
    let (env, kernels) = kernels()?;
    let given = Marker { at: Vec2::ONE, id: 7, spare: 0 };
    let (color, out) = (env.buffer(&[U8Vec4::ONE])?, env.buffer(&[Marker { id: 0, ..given }])?);
    kernels.mark(env.queue(), 1, given, Metres(3.0), &color, &out)?;
    assert_eq!(out.to_vec(env.queue())?, [Marker { at: Vec2::splat(3.0), ..given }]);
    assert_eq!(color.to_vec(env.queue())?, [U8Vec4::new(1, 1, 1, 7)]);
    kernels.mark_held()?.set_given(given).map(drop)
}

#[test]
fn an_untyped_launch_knows_their_lanes() -> Result<()> {
    let env = kernels()?.0;
    let program = env.program(include_str!("types.cl"), "")?;
    let (mut shift, mut turn) = (program.kernel("shift")?, program.kernel("turn")?);
    let points = env.buffer(&[Vec3A::ONE])?;
    // SAFETY: the one work-item touches the one element.
    unsafe { shift.launch(env.queue(), 1, (Vec3::new(1.0, 2.0, 3.0), &points)) }?;
    assert_eq!(points.to_vec(env.queue())?, [Vec3A::new(2.0, 3.0, 4.0)]);
    turn.set_arg("by", Complex::new(0.0_f32, 1.0))?.set_arg("z", env.buffer(&[Vec2::X])?)?;

    for (refusal, words) in [
        (shift.set_arg("by", IVec3::X).err(), "expected `float3 by`, got `IVec3`"),
        (shift.set_arg("points", env.buffer(&[Vec3::X; 4])?).err(), "Use elements of four lanes"),
        (turn.set_arg("by", Complex::new(0, 1)).err(), "got `Complex<i32>`"),
        (turn.set_arg("z", env.buffer(&[IVec2::X])?).err(), "got `Buffer<IVec2>`"),
    ] {
        let error = refusal.expect(words);
        assert!(
            error.kind() == ErrorKind::InvalidArgument && error.to_string().contains(words),
            "{error}"
        );
    }
    Ok(())
}
