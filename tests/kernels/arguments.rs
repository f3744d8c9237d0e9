//! Every kind of parameter, variants of a file, and the ways to launch.

use crate::{Outcome, environment};
use cl_info::environment::CacheSettings;
use cl_info::kernel::Null;
use cl_info::memory::ImageDesc;
use cl_info::spec::{AddressingMode, ChannelOrder, ChannelType, FilterMode, ImageFormat};
use cl_info::{Environment, Image, Local, Sampler};

const FLOATS: ImageFormat =
    ImageFormat { order: ChannelOrder::RGBA, channel_type: ChannelType::FLOAT };

macro_rules! variants {
    ($($name:ident: $real:ty),*) => {$(
        cl_info::kernels!(
            /// A variant.
            pub mod $name = "tests/kernels/cl/arguments.cl",
            REAL = $real,
            TILE = 4,
            options = "-I tests/kernels/cl/include -Werror",
        );
    )*};
}

variants!(single: float, double: double, whole: uint);
cl_info::kernels!(mod blas = "examples/saxpy.cl", REAL = float);
cl_info::kernels!(mod names = "tests/kernels/cl/names.cl");

#[test]
fn variants_of_one_file_have_their_own_types() -> Outcome {
    let env = environment();
    let (floats, integers) = (env.buffer(&[1.5, 2.0])?, env.buffer::<whole::real>(&[1, 2])?);
    single::Kernels::new(&env)?.scale(env.queue(), 2, &floats, 2.0)?;
    whole::Kernels::new(env.context())?.scale(env.queue(), 2, &integers, 3)?;
    assert_eq!(
        (floats.to_vec(env.queue())?, integers.to_vec(env.queue())?),
        (vec![3_f32, 4.0], vec![3_u32, 6])
    );

    let built = double::Kernels::new(env.cache());
    if env.device().extensions()?.contains("cl_khr_fp64") {
        let doubles = env.buffer(&[1e300])?;
        built?.scale(env.queue(), 1, &doubles, 2.0)?;
        assert_eq!(doubles.to_vec(env.queue())?, [2e300]);
    } else {
        let log = built.unwrap_err().to_string();
        assert!(log.contains("tests/kernels/cl/include/real.h:6:"), "{log}");
    }
    Ok(())
}

#[test]
fn every_kind_of_parameter_arrives() -> Outcome {
    let env = environment();
    let (kernels, queue) = (single::Kernels::new(&env)?, env.queue());
    let (out, vectors) = (env.buffer(&[0; 5])?, env.buffer(&[[0.0; 4]; 2])?);
    let (from, to) = (env.buffer(&[1, 2, 3])?, env.buffer(&[0_u32; 3])?);
    kernels.many(
        queue, 1, &out, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20,
        21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39,
    )?;
    kernels.vectors(queue, 1, &vectors, [1.0, 2.0, 3.0], [0, 0, 0, 4], -5, 6 << 40)?;
    kernels.reverse(queue, cl_info::Grid::new([3]).local([3]), &from, &to, Local::new(3), Null)?;
    assert_eq!(out.to_vec(queue)?, [0, 15, 19, 20, 39]);
    let vectors = vectors.to_vec(queue)?;
    assert_eq!([&vectors[0][..3], &vectors[1][..3]], [[1.0, 2.0, 3.0], [4.0, -5.0, 6.0]]);
    assert_eq!(to.to_vec(queue)?, [3, 2, 1]);

    let desc = ImageDesc::new_2d(FLOATS, 1, 1);
    let from = Image::from_slice(env.context(), desc, &[[7_f32; 4]])?;
    let to = Image::zeros(env.context(), desc)?;
    let how = Sampler::new(env.context(), AddressingMode::CLAMP_TO_EDGE, FilterMode::NEAREST)?;
    kernels.copy_with_event(queue, 1, &from, &how, &to)?.wait()?;
    assert_eq!(to.to_vec::<[f32; 4]>(queue)?, [[7.0; 4]]);
    Ok(())
}

#[test]
fn an_option_at_run_time_replaces_a_definition() -> Outcome {
    let env = environment();
    let out = env.buffer(&[0])?;
    for (options, tile) in [("", 4), ("-DTILE=16", 16)] {
        single::Kernels::with_options(&env, options)?.tiled(env.queue(), 1, &out)?;
        assert_eq!(out.to_vec(env.queue())?, [tile]);
    }
    Ok(())
}

#[test]
fn a_file_with_headers_is_a_cache_hit_and_keeps_its_tuning() -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    for is_hit in [false, true] {
        let env = Environment::builder().cache(CacheSettings::in_dir(folder.path())).build()?;
        let (kernels, timer) = (whole::Kernels::new(&env)?, env.profiling_queue());
        let stats = env.cache().stats();
        assert_eq!((stats.built, stats.loaded), (u64::from(!is_hit), u64::from(is_hit)));

        let x = env.buffer(&[1; 64])?;
        let candidates = [8, 16].map(|size| cl_info::Grid::new([64]).local([size]));
        let (kernel, same) = kernels.scale_bound(&x, 1)?;
        // SAFETY: there is one work-item for each element.
        let tuned = unsafe { env.tune(kernel, &candidates, same) }?;
        assert_eq!(tuned.times.is_empty(), is_hit);
        let (kernel, twice) = kernels.scale_bound(&x, 2)?;
        // SAFETY: as above.
        unsafe { timer.repeat("scale", 3, kernel, tuned.best, twice) }?;
        assert_eq!((timer.report()?.by_label()[0].runs, x.to_vec(timer.queue())?[63]), (3, 8));
        env.cache().flush()?;
    }
    Ok(())
}

#[test]
fn an_image_of_another_kind_is_refused() -> Outcome {
    let env = environment();
    let flat = Image::zeros(env.context(), ImageDesc::new_2d(FLOATS, 1, 1))?;
    let error = names::Kernels::new(&env)?.volume(env.queue(), 1, &flat).unwrap_err();
    assert!(error.to_string().contains("expected `read_only image3d_t image`"), "{error}");
    Ok(())
}

#[test]
fn any_name_works() -> Outcome {
    let env = environment();
    let (kernels, queue) = (names::Kernels::new(&env)?, env.queue());
    let (all, out) = (env.buffer(&[names::Kernels_::default()])?, env.buffer(&[0])?);
    kernels.r#fn(queue, 1, &all, 1, 2, 3, names::n, names::Result::new(names::None_))?;
    kernels.nothing(queue, 1)?;
    kernels.new_(queue, 1, &out)?;
    assert_eq!(out.to_vec(queue)?, [1]);
    kernels.new_with_event(queue, 1, &out)?;
    assert_eq!(out.to_vec(queue)?, [2]);
    kernels.mix(queue, 1, &out, 2, 9)?;
    assert_eq!(out.to_vec(queue)?, [7]);
    let expected = names::Kernels_ { r#type: 1, self_: 2, length: 3, n: 7, ..Default::default() };
    assert_eq!(all.to_vec(queue)?, [expected]);
    Ok(())
}

#[test]
fn a_buffers_access_is_checked_on_a_cache_hit_too() -> Outcome {
    use cl_info::memory::Access;
    let folder = tempfile::tempdir().unwrap();
    for is_hit in [false, true] {
        let env = Environment::builder().cache(CacheSettings::in_dir(folder.path())).build()?;
        let (kernels, queue) = (blas::Kernels::new(&env)?, env.queue());
        assert_eq!(env.cache().stats().loaded, u64::from(is_hit));
        let with =
            |access| cl_info::Buffer::builder(env.context()).access(access).from_slice(&[2.0]);
        let (input, output, both) =
            (with(Access::ReadOnly)?, with(Access::WriteOnly)?, with(Access::ReadWrite)?);
        let saxpy = |x, y| kernels.saxpy(queue, 1, 10.0, x, y).map_err(|it| it.to_string());
        assert_eq!(saxpy(&input, &both), Ok(()));
        assert!(saxpy(&both, &input).unwrap_err().contains("argument 2: the buffer is read-only"));
        assert!(
            saxpy(&output, &both).unwrap_err().contains("argument 1: the buffer is write-only")
        );
        assert_eq!(both.to_vec(queue)?, [22.0]);
        env.cache().flush()?;
    }
    Ok(())
}
