//! What the choices claim about storages and precisions, proved on the live driver.

use crate::*;
use cl_info::environment::{Precision, Shape, Storage, Tensor};
use cl_info::spec::{ChannelOrder, ChannelType, ImageFormat};
use cl_info::{Image, memory::ImageDesc};

/// Copies `src` to the middle of `dst`, which is larger by one on each side, and doubles it. Where
/// a storage claims to read zero out of bounds, `src_read` has no test, so the border proves it.
const FRAME: &str = "
kernel void frame(src_input src, dst_output dst) {
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    for (int b = 0; b < src_BATCH; b++) {
        for (int s = 0; s < src_SLICES; s++) {
            src_sum_t value = src_convert_sum(src_read(src, x - 1, y - 1, z - 1, s, b));
            dst_write(dst, dst_convert(value + value), x, y, z, s, b);
        }
    }
}";

fn count(shape: Shape) -> usize {
    shape.width * shape.height * shape.depth * shape.channels * shape.batch
}

fn round_trip(env: &Environment, shape: Shape, from: Storage, to: Storage, precision: Precision) {
    let case = format!("{shape:?} in {precision}, from {from} to {to}");
    let Shape { width, height, depth, channels, batch, .. } = shape;
    let framed =
        Shape::new(width + 2, height + 2, channels).with_depth(depth + 2).with_batch(batch);
    let src = Tensor::zeros(env, shape, from, precision).expect(&case);
    let dst = Tensor::zeros(env, framed, to, precision).expect(&case);
    assert_eq!(src.to_vec(env.queue()).unwrap(), vec![0.0; count(shape)], "{case}");
    let numbers = Vec::from_iter((1..=count(shape)).map(|number| number as f32));
    src.write(env.queue(), &numbers).unwrap();
    assert_eq!(src.to_vec(env.queue()).unwrap(), numbers, "{case}");
    dst.write(env.queue(), &vec![-1.0; count(framed)]).unwrap();

    let source = src.source("src").unwrap() + &dst.source("dst").unwrap() + FRAME;
    let frame = env.program(&source, "").expect(&case).kernel("frame").unwrap();
    let grid = [framed.width, framed.height, framed.depth];
    // SAFETY: the grid is the size of `dst`, and reads may leave `src`.
    unsafe { frame.launch(env.queue(), grid, &[src.arg(), dst.arg()][..]) }.expect(&case);

    let mut inner = numbers.iter();
    let expected = (0..count(framed)).map(|index| {
        let place = index / channels;
        let at = [place, place / grid[0], place / grid[0] / grid[1]];
        let inside = at.iter().zip(grid).all(|(at, size)| (1..size - 1).contains(&(at % size)));
        if inside { 2.0 * inner.next().unwrap() } else { 0.0 }
    });
    assert_eq!(dst.to_vec(env.queue()).unwrap(), Vec::from_iter(expected), "{case}");
}

#[test]
fn each_supported_storage_round_trips_and_reads_zero_outside() {
    let env = in_memory();
    let choices = env.choices();
    for &storage in Storage::ALL {
        let channels = if storage == Storage::SingleTexture2d { 3 } else { 6 };
        let shape = Shape::new(5, 3, channels).with_depth(2).with_batch(2);
        for &precision in Precision::ALL {
            let verdicts =
                [choices.supports_storage(storage), choices.supports_precision(precision)];
            match verdicts.iter().find(|verdict| !verdict.value) {
                None => round_trip(&env, shape, storage, storage, precision),
                Some(no) => {
                    let refused = Tensor::zeros(&env, shape, storage, precision);
                    fails(refused, ErrorKind::Unsupported, &no.reason);
                }
            }
        }
    }
}

#[test]
fn one_layer_and_narrow_pixels_go_between_storages() {
    let env = in_memory();
    let cases = [
        (1, Storage::SingleTexture2d, Storage::Buffer),
        (2, Storage::TextureArray, Storage::SingleTexture2d),
        (4, Storage::Texture3d, Storage::Texture2d),
    ];
    for (channels, from, to) in cases {
        round_trip(&env, Shape::new(3, 2, channels), from, to, Precision::F32);
    }
}

#[test]
fn an_image_sits_on_a_sub_buffer_where_that_is_claimed() {
    // A multiple of any device's alignments.
    const WIDTH: usize = 1024;
    let env = in_memory();
    let pixels = Vec::from_iter((0..3 * WIDTH).map(|index| [index as f32; 4]));
    let format = ImageFormat { order: ChannelOrder::RGBA, channel_type: ChannelType::FLOAT };
    let start = if env.choices().image_on_sub_buffer().value { WIDTH } else { 0 };
    let whole = env.buffer(&pixels).unwrap();
    let memory = if start == 0 { whole } else { whole.sub_buffer(start..).unwrap() };
    let image = Image::over_buffer(&memory, ImageDesc::new_2d(format, WIDTH, 2));
    if !env.choices().image_on_buffer().value {
        fails(image, ErrorKind::Unsupported, "image");
        return skip("the device has no 2D images over buffers");
    }
    let source = "kernel void pick(read_only image2d_t image, global float4* out) {
        *out = read_imagef(image, (int2)(5, 1));
    }";
    let pick = env.program(source, "").unwrap().kernel("pick").unwrap();
    let out = env.buffer(&[[0.0_f32; 4]]).unwrap();
    // SAFETY: the pixel is inside the image, and `out` has room for it.
    unsafe { pick.launch(env.queue(), 1, (&image.unwrap(), &out)) }.unwrap();
    assert_eq!(out.to_vec(env.queue()).unwrap(), [pixels[start + WIDTH + 5]]);
}

#[test]
fn a_name_is_refused_only_if_it_would_redefine_a_word_of_opencl_c() {
    let env = in_memory();
    let tensor =
        Tensor::zeros(&env, Shape::new(1, 1, 1), Storage::Texture2d, Precision::F32).unwrap();
    let types =
        "size image2d sampler event ptrdiff intptr queue clk_event ndrange reserve_id atomic_size";
    let types = types.split(' ').map(|name| (name, format!("`{name}_t`")));
    let others = [("read", "`read_write`"), ("CLK", "`CLK_DEPTH`"), ("as_size", "`as_size_t`")];
    for (name, word) in types.chain(others.map(|(name, word)| (name, word.to_owned()))) {
        fails(tensor.source(name), ErrorKind::InvalidArgument, &word);
    }

    let names =
        ["sizes", "Size", "image", "IMAGE", "write", "int", "float4", "kernel", "t", "value"];
    let mut source: String = names.map(|name| tensor.source(name).unwrap()).concat();
    let reads = names.map(|name| format!("{name}_read(in, 0, 0, 0, 0, 0).x")).join(" + ");
    source += &format!("kernel void sum(t_input in, global float* out) {{ *out = {reads}; }}");
    let sum = env.program(&source, "-Werror").unwrap().kernel("sum").unwrap();
    let out = env.buffer(&[0.0_f32]).unwrap();
    tensor.write(env.queue(), &[2.0]).unwrap();
    // SAFETY: `out` has room for the one number.
    unsafe { sum.launch(env.queue(), 1, &[tensor.arg(), &out][..]) }.unwrap();
    assert_eq!(out.to_vec(env.queue()).unwrap(), [20.0]);
}

#[test]
fn bad_shapes_data_and_names_are_refused() {
    let env = in_memory();
    let make = |shape, storage| Tensor::zeros(&env, shape, storage, Precision::F32);
    let huge = [Shape::new(1 << 15, 1 << 14, 4), Shape::new(usize::MAX, 2, usize::MAX)];
    for shape in [Shape::new(0, 1, 1), Shape::new(1, 1, 0), huge[0], huge[1]] {
        fails(make(shape, Storage::Buffer), ErrorKind::InvalidArgument, "2^31");
    }
    assert!(make(Shape::new(1, 1, 5), Storage::SingleTexture2d).is_err());
    fails(
        make(Shape::new(1 << 20, 1, 1), Storage::Texture2d),
        ErrorKind::Unsupported,
        "texture_2d",
    );

    let tensor = make(Shape::new(2, 1, 3), Storage::Buffer).unwrap();
    for len in [0, 5, 8] {
        fails(tensor.write(env.queue(), &vec![0.0; len]), ErrorKind::InvalidArgument, "6 numbers");
    }
    fails(tensor.to_vec(in_memory().queue()), ErrorKind::InvalidArgument, "another context");
    for name in ["", "1a", "a b", "é"] {
        fails(tensor.source(name), ErrorKind::InvalidArgument, "C identifier");
    }
    let broken = tensor.source("a").unwrap() + "\nkernel void broken() { nonsense; }";
    fails(env.program(&broken, ""), ErrorKind::Build, ":2:");
}
