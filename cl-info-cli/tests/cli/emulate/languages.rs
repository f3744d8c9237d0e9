//! A build without `-cl-std` gets the device's highest OpenCL C 1.x.

use super::client::*;
use super::{emulated, tiny};
use serde_json::{Value, json};

const STATIC: &str = "static uint twice(uint a) { return 2 * a; }
    kernel void k(global uint* x) { x[0] = twice(4); }";

fn with_images(version: &str) -> Value {
    tiny(
        json!({"CL_DEVICE_VERSION": format!("OpenCL {version} tiny"), "CL_DEVICE_IMAGE_SUPPORT": true}),
    )
}

fn in_kernel(statement: &str) -> String {
    format!("kernel void k(global uint* x) {{ {statement}; }}")
}

#[test]
fn a_1_1_device_refuses_what_1_2_added() {
    if let Some(run) = emulated(with_images("1.1"), &[], &[]) {
        assert_eq!(run.violations(), ["clBuildProgram CL_DEVICE_OPENCL_C_VERSION"]);
        run.assert_says("asks for more than OpenCL C 1.1 (");
        run.assert_says(
            "asks for printf (OpenCL C 1.2), but CL_DEVICE_OPENCL_C_VERSION is OpenCL C 1.1",
        );
        return run.assert_says("asks for parts of OpenCL C 1.2");
    }
    let cl = Client::new();
    let source = "uint popcount(uint a) { return a & 1; }
        kernel void k(global uint* x, global half* h) {
            x[0] = __OPENCL_C_VERSION__; x[1] = popcount(7); vstore_half(2.0f, 0, h); x[2] = vload_half(0, h);
        }";
    let out = cl.buffer(12).unwrap();
    let plain = kernel(cl.program(source, "").unwrap(), "k", &[out, cl.buffer(2).unwrap()]);
    assert_eq!((cl.launch(plain, &[1], &[1]), cl.read(out, 3)), (0, vec![110, 1, 2]));
    let image =
        "kernel void size(read_only image2d_t a, global uint* x) { x[0] = get_image_width(a); }";
    cl.program(image, "").unwrap();
    for source in [
        STATIC,
        &format!("{STATIC}\n{image}"),
        &in_kernel("x[0] = popcount(x[1])"),
        &in_kernel("printf(\"%u\", x[0])"),
        "kernel void k(read_only image1d_t a) {}",
    ] {
        assert_eq!(cl.program(source, "").unwrap_err().0, -11, "{source}");
    }
}

#[test]
fn a_1_0_device_refuses_what_1_1_added() {
    if let Some(run) = emulated(with_images("1.0"), &[], &[]) {
        run.assert_says("asks for more than OpenCL C 1.0 (");
        return run.assert_says("asks for parts of OpenCL C 1.1");
    }
    let cl = Client::new();
    cl.program(&in_kernel("x[0] = 1"), "").unwrap();
    for source in [STATIC, &in_kernel("uint3 three = 3; x[0] = three.z")] {
        assert_eq!(cl.program(source, "").unwrap_err().0, -11, "{source}");
    }
}

#[test]
fn warning_lets_a_newer_language_through() {
    if let Some(run) = emulated(with_images("1.1"), &["--warn"], &[]) {
        assert_eq!(run.status, 1);
        return run.assert_says("asks for more than OpenCL C 1.1 (");
    }
    let cl = Client::new();
    let out = cl.buffer(4).unwrap();
    let kernel = kernel(cl.program(STATIC, "").unwrap(), "k", &[out]);
    assert_eq!((cl.launch(kernel, &[1], &[1]), cl.read(out, 1)), (0, vec![8]));
}
