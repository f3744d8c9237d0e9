#[path = "access.rs"]
mod access;
#[path = "declarations.rs"]
mod declarations;
#[path = "fences.rs"]
mod fences;
#[path = "held.rs"]
mod held;
#[cfg(feature = "svm")]
#[path = "svm.rs"]
mod svm;

use crate::images::FLOATS;
use crate::*;
use cl_info::kernel::{Arg, Args, Null};
use cl_info::memory::{Access, ImageDesc};
use cl_info::spec::{AddressingMode, FilterMode};
use cl_info::{Grid, Half, Image, Local, Sampler};

impl Rig {
    /// Launches one of the tests' kernels, and waits for it.
    pub fn run<F>(&self, kernel: &Kernel, grid: impl Into<Grid>, args: impl Args<F>) -> Outcome {
        // SAFETY: each test gives its kernel room for its grid, or expects a refusal.
        unsafe { kernel.launch_with_event(&self.queue, grid, args) }?.wait()
    }
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Pair {
    count: i32,
    weight: f32,
}

#[test]
fn typedefs_structs_enums_and_vectors_raise_no_alarm() -> Outcome {
    let rig = Rig::new();
    let source = "
        typedef float real;
        typedef struct { int count; float weight; } Pair;
        struct Tagged { int count; float weight; };
        enum Mode { FIRST, SECOND };
        kernel void sum(global real* out, real a, Pair b, struct Tagged c, enum Mode d, float3 e, float3 f,
                        unsigned char g, constant Pair* h, global const float4* restrict i, global const float2* j,
                        global void* k, global const half* l, global int* none, local real* scratch, int16 m) {
            scratch[0] = a;
            out[0] = scratch[0] + b.weight + c.count + d + e.z + f.y + g + h->count + i->w + j->y
                + vload_half(0, l) + (none == 0) + m.sf;
        }";
    let (sum, context, pair) =
        (rig.kernel(source, "sum"), &rig.context, Pair { count: 3, weight: 2.0 });
    let (out, pairs) = (Buffer::<f32>::zeros(context, 1)?, Buffer::from_slice(context, &[pair])?);
    let floats = Buffer::from_slice(context, &[0.0, 0.0, 0.0, 10_f32])?;
    let halves = Buffer::from_slice(context, &[Half::from_f32(0.5)])?;
    let (e, f, scratch) = ([0.0, 0.0, 5_f32], [0.0, 6_f32, 0.0, 0.0], Local::<f32>::new(1));
    let args = (
        &out, 1_f32, pair, pair, 1_u32, e, f, 7_u8, &pairs, &floats, &pairs, &halves, &halves,
        Null, scratch, [100; 16],
    );
    assert!(sum.checks_arguments());
    rig.run(&sum, 1, args)?;
    assert_eq!(out.to_vec(&rig.queue)?, [141.5]);
    Ok(())
}

#[test]
fn each_argument_fits_only_its_own_parameters() -> Outcome {
    let rig = Rig::new();
    let context = &rig.context;
    let (floats, ints) = (Buffer::<f32>::zeros(context, 12)?, Buffer::<i32>::zeros(context, 12)?);
    let (triples, quads) = (floats.cast::<[f32; 3]>()?, floats.cast::<[f32; 4]>()?);
    let plane = ImageDesc::new_2d(FLOATS, 2, 2);
    let (any, input) =
        (Image::zeros(context, plane)?, Image::zeros(context, plane.access(Access::ReadOnly))?);
    let output = Image::zeros(context, plane.access(Access::WriteOnly))?;
    let volume = Image::zeros(context, ImageDesc::new_3d(FLOATS, 2, 2, 2))?;
    let sampler = Sampler::new(context, AddressingMode::CLAMP, FilterMode::NEAREST)?;
    let arguments: &[(&str, &dyn Arg)] = &[
        ("f32", &1_f32),
        ("f64", &1_f64),
        ("i32", &1_i32),
        ("u32", &1_u32),
        ("u64", &1_u64),
        ("f32x2", &[1_f32; 2]),
        ("f32x3", &[1_f32; 3]),
        ("f32x4", &[1_f32; 4]),
        ("unit", &()),
        ("floats", &floats),
        ("ints", &ints),
        ("triples", &triples),
        ("quads", &quads),
        ("null", &Null),
        ("local_floats", &Local::<f32>::new(4)),
        ("local_ints", &Local::<i32>::new(4)),
        ("any", &any),
        ("input", &input),
        ("output", &output),
        ("volume", &volume),
        ("sampler", &sampler),
    ];
    let parameters = [
        ("float", "f32"),
        ("unsigned int", "u32"),
        ("real", "f32"),
        ("global real*", "floats triples quads null"),
        ("ulong", "u64"),
        ("float2", "f32x2"),
        ("float3", "f32x3 f32x4"),
        ("float4", "f32x4"),
        ("global float*", "floats triples quads null"),
        ("global float3*", "floats quads null"),
        ("constant int*", "ints null"),
        ("global void*", "floats ints triples quads null"),
        ("local float*", "local_floats"),
        ("read_only image2d_t", "any input"),
        ("write_only image2d_t", "any output"),
        ("read_only image3d_t", "volume"),
        ("sampler_t", "sampler"),
    ];
    let declare = |(index, (parameter, _))| format!("kernel void k{index}({parameter} p) {{}}\n");
    let kernels: String = parameters.into_iter().enumerate().map(declare).collect();
    let program = Program::from_source(context, &format!("typedef float real;\n{kernels}"), "")?;
    for (index, (parameter, fitting)) in parameters.into_iter().enumerate() {
        let kernel = program.kernel(&format!("k{index}"))?;
        // The second round meets what the kernel remembers of the first.
        for (name, argument) in arguments.iter().chain(arguments) {
            let outcome = rig.run(&kernel, 0, &[*argument][..]);
            match fitting.split(' ').any(|fits| fits == *name) {
                true => outcome.unwrap_or_else(|error| panic!("{name} for {parameter}: {error}")),
                false => refused(outcome, "argument 0: expected `"),
            }
        }
    }
    Ok(())
}

#[test]
fn a_refusal_names_the_kernel_the_parameter_and_the_argument() -> Outcome {
    let rig = Rig::new();
    let (saxpy, ints, x) =
        (rig.kernel(SAXPY, "saxpy"), rig.counting(1), Buffer::<f32>::zeros(&rig.context, 1)?);
    let message = "kernel `saxpy`, argument 3: expected `global float* y`, got `Buffer<u32>`";
    refused(rig.run(&saxpy, 1, (1_u32, 1_f32, &x, &ints)), message);
    refused(rig.run(&saxpy, 1, (1_u32, 1.0, &x, &x)), "argument 1: expected `float a`, got `f64`");
    refused(rig.run(&saxpy, 1, (1_u32, 1_f32, &x)), "expected 4 arguments, got 3");
    refused(rig.run(&saxpy, 1, &[&1_u32 as &dyn Arg; 40][..]), "expected 4 arguments, got 40");
    rig.run(&saxpy, 1, (1_u32, 1_f32, &x, &*ints))?;

    let (context, queue) = rig.foreign_queue();
    let theirs = Buffer::<f32>::zeros(&context, 1)?;
    refused(
        rig.run(&saxpy, 1, (1_u32, 1_f32, &theirs, &x)),
        "argument 2: it belongs to another context",
    );
    // SAFETY: it is refused.
    refused(
        unsafe { saxpy.launch(&queue, 1, (1_u32, 1_f32, &x, &x)) },
        "the queue belongs to another context",
    );
    Ok(())
}

#[test]
fn a_changed_argument_always_reaches_the_driver() -> Outcome {
    let rig = Rig::new();
    let (saxpy, y) = (rig.kernel(SAXPY, "saxpy"), Buffer::<f32>::zeros(&rig.context, 1)?);
    let mut expected = 0.0;
    for round in 0..20_u8 {
        // It is dropped with the launch pending, and the next may get its handle.
        let (a, x) = (f32::from(round / 3), Buffer::from_slice(&rig.context, &[f32::from(round)])?);
        // SAFETY: both buffers have the one element.
        unsafe { saxpy.launch(&rig.queue, 1, (1_u32, a, &x, &y)) }?;
        drop(x);
        expected += a * f32::from(round);
        assert_eq!(y.to_vec(&rig.queue)?, [expected]);
    }
    Ok(())
}

#[test]
fn a_grid_reaches_the_kernel_as_given() -> Outcome {
    let rig = Rig::new();
    let source = "kernel void shape(global uint* out) {
        if (get_global_id(0) != get_global_offset(0) || get_global_id(1) != get_global_offset(1)) return;
        out[0] = get_work_dim();
        for (int axis = 0; axis < 2; axis++) {
            out[1 + axis] = get_global_size(axis);
            out[3 + axis] = get_local_size(axis);
            out[5 + axis] = get_global_offset(axis);
        }
    }";
    let (shape, out) = (rig.kernel(source, "shape"), rig.counting(7));
    rig.run(&shape, [4, 0], (&out,))?;
    assert_eq!(out.to_vec(&rig.queue)?, [0, 1, 2, 3, 4, 5, 6]);
    rig.run(&shape, Grid::new([4, 6]).local([2, 3, 1]).offset([10]), (&out,))?;
    assert_eq!(out.to_vec(&rig.queue)?, [2, 4, 6, 2, 3, 10, 0]);
    Ok(())
}

#[test]
fn impossible_grids_and_local_sizes_name_their_fault() -> Outcome {
    let rig = Rig::new();
    let source = "kernel void free_size(local int* a, local int* b) {}
        kernel __attribute__((reqd_work_group_size(2, 1, 1))) void pairs() {}";
    let (any, pairs) = (rig.kernel(source, "free_size"), rig.kernel(source, "pairs"));
    let (one, grid) = (Local::<i32>::new(1), Grid::new([4]));
    refused(rig.run(&any, grid.local([0]), (one, one)), "a work-group of [0, 1, 1] does not fit");
    refused(rig.run(&any, grid.local([2, 2]), (one, one)), "does not fit a grid of [4]");
    refused(rig.run(&any, grid.offset([usize::MAX]), (one, one)), "an offset of");
    refused(rig.run(&any, [usize::MAX, 2], (one, one)), "too many work-items");
    let most = rig.device.local_mem_size()? as usize / 4;
    refused(rig.run(&any, 1, (one, Local::<i32>::new(most))), "local memory exceed");
    refused(rig.run(&any, 1, (one, Local::<i32>::new(usize::MAX))), "local memory exceed");

    let large = 2 * rig.device.max_work_group_size()?;
    fails(
        rig.run(&any, Grid::new([large]).local([large]), (one, one)),
        ErrorKind::Driver,
        "exceeds the kernel's limit",
    );
    fails(rig.run(&pairs, grid.local([4]), ()), ErrorKind::Driver, "that the source requires");
    fails(rig.run(&any, grid.local([3]), (one, one)), ErrorKind::Driver, "does not divide");
    rig.run(&pairs, grid.local([2]), ())
}

#[cfg(feature = "half")]
#[test]
fn the_half_crates_type_is_a_half() -> Outcome {
    let rig = Rig::new();
    let source = "kernel void put(global half* h, global ushort* u) { vstore_half(1.5f, 0, h); }";
    let (put, halves) = (rig.kernel(source, "put"), Buffer::<half::f16>::zeros(&rig.context, 1)?);
    refused(rig.run(&put, 1, (&halves, &halves)), "expected `global ushort* u`, got `Buffer<f16>`");
    rig.run(&put, 1, (&halves, Null))?;
    assert_eq!(halves.to_vec(&rig.queue)?[0].to_f32(), 1.5);
    Ok(())
}
