//! Buffers, images and shared memory.

use super::client::*;
use super::{emulated, tiny};
use crate::skip::skip;
use serde_json::json;

const HALF: usize = 1 << 19;
const RGBA_BYTES: [u32; 2] = [0x10B5, 0x10DA];

fn part(buffer: Raw, origin: usize) -> Result<Raw, i32> {
    let region = [origin, 64];
    make!(clCreateSubBuffer(buffer, 0_u64, CL_BUFFER_CREATE_TYPE_REGION, region.as_ptr()))
}

#[test]
fn memory_is_counted_and_can_be_used_again_at_once() {
    if let Some(run) = emulated(tiny(json!({})), &[], &[]) {
        assert_eq!(run.peak("CL_DEVICE_GLOBAL_MEM_SIZE"), 2 * HALF as u64 + 1);
        return run
            .assert_says("asks for an origin of 512 bytes, which is no multiple of 1024 bytes");
    }
    let cl = Client::new();
    assert_eq!((cl.buffer(HALF + 1), cl.buffer(usize::MAX)), (Err(-61), Err(-61)));
    let first = cl.buffer(HALF).unwrap();
    for _ in 0..200 {
        let second = cl.buffer(HALF).unwrap();
        assert_eq!(cl.buffer(1), Err(-4));
        release(second);
    }
    let second = cl.buffer(HALF).unwrap();
    assert_eq!(part(first, 512), Err(-13));
    let view = part(first, 1024).unwrap();
    assert_eq!(call!(clRetainMemObject(view)), 0);
    for holder in [first, view, view] {
        assert_eq!(cl.buffer(1), Err(-4));
        release(holder);
    }
    [cl.buffer(HALF).unwrap(), second].into_iter().for_each(release);

    // Oclgrind takes one thread at a time.
    let threads =
        if std::env::var("CL_INFO_TEST_DRIVER").as_deref() == Ok("oclgrind") { 1 } else { 8 };
    std::thread::scope(|scope| {
        for _ in 0..threads {
            let context = cl.context.expose_provenance();
            scope.spawn(move || {
                for _ in 0..200 {
                    release(
                        make!(clCreateBuffer(context, CL_MEM_READ_WRITE, HALF / 4, NONE)).unwrap(),
                    );
                }
            });
        }
    });
    assert!(cl.buffer(HALF).is_ok() && cl.buffer(HALF).is_ok());
}

#[test]
fn images_are_held_to_their_sizes_and_counts() {
    let profile = tiny(json!({
        "CL_DEVICE_IMAGE_SUPPORT": true, "CL_DEVICE_IMAGE2D_MAX_WIDTH": 512, "CL_DEVICE_IMAGE2D_MAX_HEIGHT": 300,
        "CL_DEVICE_IMAGE3D_MAX_WIDTH": 8, "CL_DEVICE_IMAGE3D_MAX_HEIGHT": 6, "CL_DEVICE_IMAGE3D_MAX_DEPTH": 4,
        "CL_DEVICE_IMAGE_MAX_ARRAY_SIZE": 3, "CL_DEVICE_MAX_READ_IMAGE_ARGS": 1,
    }));
    if let Some(run) = emulated(profile, &[], &[]) {
        return run.assert_says(
            "clCreateImage3D: asks for 5 pixels of depth, but CL_DEVICE_IMAGE3D_MAX_DEPTH is 4",
        );
    }
    let (cl, format, flags) = (Client::new(), RGBA_BYTES.as_ptr(), CL_MEM_READ_ONLY);
    let image = |kind: u32, [width, height, depth, layers]: [usize; 4]| {
        let desc = [kind as usize, width, height, depth, layers, 0, 0, 0, 0];
        make!(clCreateImage(cl.context, flags, format, desc.as_ptr(), NONE))
    };
    for (kind, sides, outcome) in [
        (CL_MEM_OBJECT_IMAGE2D, [512, 1, 0, 0], Ok(())),
        (CL_MEM_OBJECT_IMAGE2D, [513, 1, 0, 0], Err(-40)),
        (CL_MEM_OBJECT_IMAGE2D, [1, 301, 0, 0], Err(-40)),
        (CL_MEM_OBJECT_IMAGE2D, [512, 256, 0, 0], Ok(())),
        (CL_MEM_OBJECT_IMAGE2D, [512, 257, 0, 0], Err(-4)),
        (CL_MEM_OBJECT_IMAGE1D, [513, 0, 0, 0], Err(-40)),
        (CL_MEM_OBJECT_IMAGE3D, [8, 6, 4, 0], Ok(())),
        (CL_MEM_OBJECT_IMAGE3D, [8, 7, 4, 0], Err(-40)),
        (CL_MEM_OBJECT_IMAGE2D_ARRAY, [4, 4, 0, 3], Ok(())),
        (CL_MEM_OBJECT_IMAGE2D_ARRAY, [4, 4, 0, 4], Err(-40)),
    ] {
        assert_eq!(image(kind, sides).map(release), outcome, "{sides:?}");
    }
    let [zero, two, five, wide] = [0_usize, 2, 5, 513];
    assert_eq!(make!(clCreateImage2D(cl.context, flags, format, wide, two, zero, NONE)), Err(-40));
    assert_eq!(
        make!(clCreateImage3D(cl.context, flags, format, two, two, five, zero, zero, NONE)),
        Err(-40)
    );

    let source = "kernel void one(global uint* out, read_only image2d_t a) { out[0] = get_image_width(a); }
        kernel void two(global uint* out, read_only image2d_t a, read_only image2d_t b) { out[0] = 0; }";
    let (built, out) = (cl.program(source, "").unwrap(), cl.buffer(4).unwrap());
    let picture = image(CL_MEM_OBJECT_IMAGE2D, [5, 2, 0, 0]).unwrap();
    assert_eq!(cl.launch(kernel(built, "one", &[out, picture]), &[1], &[1]), 0);
    assert_eq!(cl.launch(kernel(built, "two", &[out, picture, picture]), &[1], &[1]), -5);
    assert_eq!(cl.read(out, 1), [5]);
}

/// Where the host lacks a kind of memory, so does the device, and that is what is checked.
#[test]
fn newer_kinds_of_memory_share_the_count() {
    let profile = tiny(json!({
        "CL_DEVICE_VERSION": "OpenCL 3.0 tiny", "CL_DEVICE_EXTENSIONS": ["cl_intel_unified_shared_memory"],
        "CL_DEVICE_SVM_CAPABILITIES": ["CL_DEVICE_SVM_COARSE_GRAIN_BUFFER"],
    }));
    if let Some(run) = emulated(profile, &[], &[]) {
        return assert!(
            run.violations().iter().any(|it| it.starts_with("clSVMAlloc")),
            "{}",
            run.errors
        );
    }
    let cl = Client::new();
    let _half = cl.buffer(HALF).unwrap();
    let with_list = |size: usize| {
        make!(clCreateBufferWithProperties(cl.context, NONE, CL_MEM_READ_WRITE, size, NONE))
    };
    let has_3_0 = cl.info.api_version().unwrap().major() >= 3;
    assert_eq!(with_list(HALF + 1), Err(if has_3_0 { -61 } else { -59 }));

    let shared = |flags: u64, size: usize| call_at!(address("clSVMAlloc"), (cl.context, flags, size, 0) -> Raw);
    assert!(shared(CL_MEM_READ_WRITE, HALF + 1).is_null());
    assert!(shared(CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, 64).is_null());
    let pointer = shared(CL_MEM_READ_WRITE, HALF);
    assert_eq!(pointer.is_null(), !cl.info.svm_capabilities().is_ok_and(|can| !can.is_empty()));
    if !pointer.is_null() {
        assert!(cl.buffer(1) == Err(-4) && shared(CL_MEM_READ_WRITE, 1).is_null());
        call_at!(address("clSVMFree"), (cl.context, pointer) -> ());
    } else {
        skip("the host has no shared virtual memory");
    }

    let allocate = cl.function("clDeviceMemAllocINTEL");
    assert_eq!(allocate.is_null(), !cl.info.supports("cl_intel_unified_shared_memory"));
    if !allocate.is_null() {
        let unified = |size: usize| make!(allocate, cl.context, cl.device, NONE, size, 0);
        let pointer = unified(HALF).unwrap();
        assert_eq!((unified(HALF + 1), unified(1), cl.buffer(1)), (Err(-61), Err(-4), Err(-4)));
        assert_eq!(
            call_at!(cl.function("clMemBlockingFreeINTEL"), (cl.context, pointer) -> i32),
            0
        );
    } else {
        skip("the host has no unified shared memory");
    }
    assert!(cl.buffer(HALF).is_ok());
}

#[test]
fn a_pool_gives_its_memory_back_when_the_device_runs_out() -> cl_info::Result<()> {
    if let Some(run) = emulated(tiny(json!({})), &[], &[]) {
        assert_eq!(run.violations(), ["clCreateBuffer CL_DEVICE_GLOBAL_MEM_SIZE"]);
        return Ok(());
    }
    let env = cl_info::Environment::new()?;
    let pool = cl_info::memory::Pool::new(env.context(), 1 << 20);
    let third = vec![7_u8; 384 << 10];
    drop([pool.from_slice(env.queue(), &third)?, pool.from_slice(env.queue(), &third)?]);
    assert_eq!(pool.held(), 2 * third.len());
    assert_eq!((env.buffer(&third)?.to_vec(env.queue())?, pool.held()), (third, 0));
    Ok(())
}

#[test]
fn buffers_that_nearly_fill_the_device_also_fit_from_a_pool() -> cl_info::Result<()> {
    const MEMORY: usize = (64 << 20) - 1000;
    let profile =
        json!({"CL_DEVICE_GLOBAL_MEM_SIZE": MEMORY, "CL_DEVICE_MAX_MEM_ALLOC_SIZE": MEMORY});
    if emulated(tiny(profile), &[], &[]).is_some() {
        return Ok(());
    }
    let env = cl_info::Environment::new()?;
    // The last of these fits only at its exact size.
    for sizes in [&[29 << 20, 34 << 20][..], &[5_100_000; 13], &[32 << 20, MEMORY - (32 << 20)]] {
        let pool = cl_info::memory::Pool::new(env.context(), MEMORY);
        let buffers = sizes.iter().map(|&size| pool.zeros::<u8>(env.queue(), size));
        assert_eq!(buffers.collect::<cl_info::Result<Vec<_>>>()?.len(), sizes.len());
        env.queue().finish()?;
    }
    Ok(())
}
