//! Arguments for types that only the source explains.

use crate::*;
use bytemuck::{Pod, Zeroable};
use cl_info::kernel::Arg;
use cl_info::memory::ImageDesc;
use cl_info::spec::{ChannelOrder, ChannelType, ImageFormat};
use cl_info::{Image, Local};

/// It has 20 bytes, and `BODY` 32.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Narrow {
    at: [f32; 3],
    id: u32,
    mass: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Body {
    at: [f32; 4],
    id: u32,
    mass: f32,
    padding: [u32; 2],
}

const BODY: &str = "typedef struct tag { float3 at; uint id; float mass; } body;";

fn buffer<T: Pod>(rig: &Rig) -> Buffer<T> {
    Buffer::zeros(&rig.context, 8).unwrap()
}

/// Offers each argument to each parameter, and expects just the named ones to be taken.
#[track_caller]
fn check(
    rig: &Rig,
    (source, options): (&str, &str),
    arguments: &[(&str, &dyn Arg)],
    parameters: &[(&str, &str)],
) {
    let declare = |(index, (parameter, _)): (_, &(_, _))| {
        format!("kernel void k{index}({parameter} p) {{}}\n")
    };
    let kernels: String = parameters.iter().enumerate().map(declare).collect();
    let program =
        Program::from_source(&rig.context, &format!("{source}\n{kernels}"), options).unwrap();
    for (index, (parameter, fitting)) in parameters.iter().enumerate() {
        let kernel = program.kernel(&format!("k{index}")).unwrap();
        let is_taken = |(_, argument): &&(_, &dyn Arg)| match rig.run(&kernel, 0, &[*argument][..])
        {
            Err(error) => error.kind() != ErrorKind::InvalidArgument,
            Ok(()) => true,
        };
        let taken = Vec::from_iter(arguments.iter().filter(is_taken).map(|(name, _)| *name));
        assert_eq!(taken.join(" "), *fitting, "for {parameter} in {source}");
    }
}

#[test]
fn struct_of_another_size() -> Outcome {
    let rig = Rig::new();
    let source = format!(
        "{BODY} kernel void k(global body* bodies, global uint* x) {{ x[0] = bodies[1].id; }}"
    );
    let (kernel, x) = (rig.kernel(&source, "k"), rig.counting(1));
    refused(
        rig.run(&kernel, 1, (&buffer::<Narrow>(&rig), &x)),
        "expected `global body* bodies`, got `Buffer<Narrow>`: it has 32 bytes in OpenCL C, and 20 in Rust",
    );
    let bodies = Buffer::from_slice(&rig.context, &[Body { id: 7, ..Body::zeroed() }; 2])?;
    rig.run(&kernel, 1, (&bodies, &x))?;
    assert_eq!(x.to_vec(&rig.queue)?, [7]);
    Ok(())
}

#[test]
fn typedef_behind_guard() -> Outcome {
    let rig = Rig::new();
    let source = "#ifndef REAL_H\n#define REAL_H\ntypedef float real; typedef float3 point;\n#endif
        kernel void k(global real* x, real a, point b) { x[0] *= a + b.z; }";
    let (kernel, x) = (rig.kernel(source, "k"), Buffer::from_slice(&rig.context, &[3.0_f32])?);
    let point = [0.0, 0.0, 1_f32];
    refused(rig.run(&kernel, 1, (&x, 2, point)), "expected `real a`, got `i32`: `real` is `float`");
    rig.run(&kernel, 1, (&x, 2_f32, point))?;
    assert_eq!(x.to_vec(&rig.queue)?, [9.0]);
    Ok(())
}

#[test]
fn a_struct_takes_its_own_size_or_plain_numbers() {
    let rig = Rig::new();
    let narrow = buffer::<Narrow>(&rig);
    let arguments: &[(&str, &dyn Arg)] = &[
        ("body", &Body::zeroed()),
        ("narrow", &Narrow::zeroed()),
        ("words", &[0_u32; 8]),
        ("u8", &0_u8),
        ("i32", &0),
        ("bodies", &buffer::<Body>(&rig)),
        ("pairs", &buffer::<[Body; 2]>(&rig)),
        ("narrows", &narrow),
        ("untyped", &*narrow),
        ("bytes", &buffer::<u8>(&rig)),
        ("fives", &buffer::<[[f32; 5]; 7]>(&rig)),
        ("local_bodies", &Local::<Body>::new(1)),
        ("local_narrows", &Local::<Narrow>::new(1)),
        ("local_floats", &Local::<f32>::new(8)),
    ];
    let source = format!(
        "{BODY} typedef global body* bodies; typedef struct {{ body all[4]; }} crowd;
        typedef union {{ body one; int other; }} either; enum mode {{ A, B }}; struct opaque;"
    );
    let many = "bodies pairs untyped bytes fives";
    let parameters = [
        ("body", "body words"),
        ("struct tag", "body words"),
        ("global body*", many),
        ("constant struct tag*", many),
        ("global const either*", many),
        ("global crowd*", many),
        ("bodies", many),
        ("local body*", "local_bodies local_floats"),
        ("enum mode", "body narrow words i32"),
        ("global struct opaque*", "bodies pairs narrows untyped bytes fives"),
    ];
    check(&rig, (&source, ""), arguments, &parameters);
}

#[test]
fn a_typedef_is_followed_through_conditions_headers_and_options() {
    let (rig, dir) = (Rig::new(), tempfile::tempdir().unwrap());
    std::fs::write(dir.path().join("real.h"), "#pragma once\ntypedef REAL real;").unwrap();
    let folder = format!("-I {} -DREAL=float", dir.path().display());
    let arguments: &[(&str, &dyn Arg)] = &[
        ("f32", &0_f32),
        ("f64", &0_f64),
        ("i32", &0),
        ("floats", &buffer::<f32>(&rig)),
        ("doubles", &buffer::<f64>(&rig)),
        ("ints", &buffer::<i32>(&rig)),
    ];
    let choice = "#if WIDE > 1\ntypedef long real;\n#else\ntypedef float real;\n#endif";
    for program in [
        ("#include \"real.h\"", folder.as_str()),
        ("typedef REAL real;", "-D REAL=float"),
        (choice, "-DWIDE=1"),
        (choice, ""),
        ("#define NAME(a, b) a##b\ntypedef NAME(flo, at) base; typedef base real;", ""),
    ] {
        check(&rig, program, arguments, &[("real", "f32"), ("global real*", "floats")]);
    }
}

#[test]
fn what_holds_the_right_bits_is_taken_for_a_followed_typedef() {
    let rig = Rig::new();
    let arguments: &[(&str, &dyn Arg)] = &[
        ("i32", &0),
        ("u32", &0_u32),
        ("f32", &0_f32),
        ("u64", &0_u64),
        ("bytes", &buffer::<u8>(&rig)),
        ("shorts", &buffer::<u16>(&rig)),
        ("ints", &buffer::<i32>(&rig)),
        ("floats", &buffer::<f32>(&rig)),
    ];
    let source = "typedef uint plain;\n#if 1\ntypedef uint word; typedef uchar4 pixel; typedef half small;\n#endif";
    let parameters = [
        ("plain", "u32"),
        ("word", "i32 u32"),
        ("pixel", "i32 u32"),
        ("global word*", "bytes ints"),
        ("global pixel*", "bytes ints"),
        ("global small*", "bytes shorts"),
    ];
    check(&rig, (source, ""), arguments, &parameters);
}

#[test]
fn a_type_that_the_devices_macros_choose_is_never_refused_wrongly() -> Outcome {
    let rig = Rig::new();
    for condition in [
        "defined(cl_khr_fp64)",
        "defined(cl_khr_fp16)",
        "__OPENCL_VERSION__ > 200",
        "__OPENCL_C_VERSION__ > 200",
        "defined(POCL_DEVICE_ADDRESS_BITS)",
        "defined(__SPIR__)",
        "defined(__NV_CL_C_VERSION)",
    ] {
        let source = format!(
            "// typedef long real;\n#if {condition}\ntypedef long real;\n#else\ntypedef float real;\n#endif
            typedef struct {{ real a[4]; }} four;
            kernel void size(global uint* x) {{ *x = sizeof(real); }}
            kernel void take(real a, four b) {{}}"
        );
        let (program, x) = (Program::from_source(&rig.context, &source, "")?, rig.counting(1));
        rig.run(&program.kernel("size")?, 1, (&x,))?;
        match x.to_vec(&rig.queue)?[0] {
            8 => rig.run(&program.kernel("take")?, 0, (0_i64, [0_i64; 4]))?,
            _ => rig.run(&program.kernel("take")?, 0, (0_f32, [0_f32; 4]))?,
        }
    }
    Ok(())
}

#[test]
fn a_packed_struct_by_value_is_read_rightly_or_refused() -> Outcome {
    let rig = Rig::new();
    let misreads = rig.device.platform_info().name()? == "rusticl";
    let source = "
        typedef struct __attribute__((packed)) { char a; int b; } odd;
        typedef struct __attribute__((packed)) { int b; int a; } even;
        #pragma pack(1)
        typedef struct { int b; char a; } tail;
        #pragma pack()
        typedef struct { odd inner; } outer;
        kernel void odds(global int* x, odd s) { *x = s.b; }
        kernel void nested(global int* x, outer s) { *x = s.inner.b; }
        kernel void tails(global int* x, tail s) { *x = s.b; }
        kernel void shifted(global int* x, char c, tail s) { *x = s.b; }
        kernel void evens(global int* x, char c, even s) { *x = s.b; }
        kernel void held(global int* x, global odd* s) { *x = s->b; }";
    let program = Program::from_source(&rig.context, source, "")?;
    let (odd, tail) = ([7_u8, 9, 0, 0, 0], [9_u8, 0, 0, 0, 7]);
    let held = Buffer::from_slice(&rig.context, &odd)?;
    let cases: [(_, &[&dyn Arg], _); 6] = [
        ("odds", &[&odd], true),
        ("nested", &[&odd], true),
        ("tails", &[&tail], false),
        ("shifted", &[&1_i8, &tail], true),
        ("evens", &[&1_i8, &[9, 7]], false),
        ("held", &[&held], false),
    ];
    for (name, rest, is_misaligned) in cases {
        let x = Buffer::<i32>::zeros(&rig.context, 1)?;
        let outcome = rig.run(&program.kernel(name)?, 1, &[&[&x as &dyn Arg], rest].concat()[..]);
        if misreads && is_misaligned {
            fails(outcome, ErrorKind::Unsupported, "packed struct");
        } else {
            outcome?;
            assert_eq!(x.to_vec(&rig.queue)?, [9], "{name}");
        }
    }
    Ok(())
}

#[test]
fn an_element_must_line_up_with_a_vectors_stride() -> Outcome {
    #[repr(C)]
    #[derive(Clone, Copy, Pod, Zeroable)]
    struct Vec3(f32, f32, f32);
    #[repr(C)]
    #[derive(Clone, Copy, Pod, Zeroable)]
    struct Vec4(f32, f32, f32, f32);

    let rig = Rig::new();
    let arguments: &[(&str, &dyn Arg)] = &[
        ("floats", &buffer::<f32>(&rig)),
        ("twos", &buffer::<[f32; 2]>(&rig)),
        ("fours", &buffer::<[f32; 4]>(&rig)),
        ("fives", &buffer::<[f32; 5]>(&rig)),
        ("int_fives", &buffer::<[i32; 5]>(&rig)),
        ("vec3s", &buffer::<Vec3>(&rig)),
        ("vec4s", &buffer::<Vec4>(&rig)),
        ("rows_of_3", &buffer::<[[f32; 3]; 4]>(&rig)),
        ("rows_of_4", &buffer::<[[f32; 4]; 3]>(&rig)),
        ("vec3_rows", &buffer::<[Vec3; 4]>(&rig)),
        ("local_vec3s", &Local::<Vec3>::new(4)),
        ("local_vec4s", &Local::<Vec4>::new(4)),
    ];
    let source = "typedef float3 plain;\n#if 1\ntypedef float3 point;\n#endif\nenum mode { A };";
    let of_16_bytes = "floats fours vec4s rows_of_4";
    let parameters = [
        ("global float*", "floats twos fours fives vec3s vec4s rows_of_3 rows_of_4 vec3_rows"),
        ("global float2*", "floats twos fours vec4s rows_of_4"),
        ("global float3*", of_16_bytes),
        ("constant float4*", of_16_bytes),
        ("global plain*", of_16_bytes),
        ("global point*", of_16_bytes),
        ("local float3*", "local_vec4s"),
        ("local point*", "local_vec4s"),
        ("global enum mode*", "floats twos fours fives int_fives rows_of_3 rows_of_4"),
    ];
    check(&rig, (source, ""), arguments, &parameters);

    let kernel = rig.kernel("kernel void k(global float3* p) {}", "k");
    let why = "a `float3` takes 16 bytes, and the Rust element 12";
    refused(rig.run(&kernel, 1, (&buffer::<Vec3>(&rig),)), why);
    #[cfg(feature = "svm")]
    match cl_info::Svm::<Vec3>::zeros(&rig.queue, cl_info::svm::Kind::Coarse, 4) {
        Err(error) if error.is_unsupported() => skip("the device has no shared virtual memory"),
        shared => refused(rig.run(&kernel, 1, (&shared?,)), why),
    }
    Ok(())
}

#[test]
fn an_images_format_must_suit_the_functions_that_get_it() -> Outcome {
    let rig = Rig::new();
    let source = "
        #define AT (int2)(0)
        float4 inner(int unused, read_only image2d_t from) { return read_imagef(from, AT); }
        float4 outer(read_only image2d_t from) { return inner(get_image_width(from), from); }
        kernel void floats(read_only image2d_t a, global float4* x) { *x = outer(a); }
        kernel void integers(read_only image2d_t a, global uint4* x) { *x = read_imageui(a, AT); }
        kernel void writes(write_only image2d_t a, global float4* x) { write_imagef(a, AT, *x); }
        kernel void either(read_only image2d_t a, global float4* x) {
            *x = x->x > 0 ? outer(a) : convert_float4(read_imageui(a, AT));
        }";
    let program = Program::from_source(&rig.context, source, "")?;
    let out = buffer::<[f32; 4]>(&rig);
    for (name, expected) in [
        ("floats", [true, true, false]),
        ("integers", [false, false, true]),
        ("writes", [true, true, false]),
        ("either", [true; 3]),
    ] {
        let kernel = program.kernel(name)?;
        let channels = [ChannelType::FLOAT, ChannelType::UNORM_INT8, ChannelType::UNSIGNED_INT8];
        for (channel_type, fits) in channels.into_iter().zip(expected) {
            let format = ImageFormat { order: ChannelOrder::RGBA, channel_type };
            let image = Image::zeros(&rig.context, ImageDesc::new_2d(format, 1, 1))?;
            // An empty grid runs nothing, so `either` never takes the wrong branch.
            match rig.run(&kernel, 0, (&image, &*out)) {
                outcome if fits => outcome?,
                outcome => refused(outcome, "takes the pixels of `a` for"),
            }
        }
    }
    Ok(())
}
