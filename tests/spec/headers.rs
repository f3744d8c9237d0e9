//! What the build makes of names in the headers. `scripts/check-headers` tries whole builds.

#[path = "../../build/unlisted.rs"]
#[allow(dead_code)]
mod unlisted;

const BINDINGS: &str = include_str!("../../headers/bindings.rs");
const FUNCTIONS: &str = include_str!("../../headers/functions.rs");

#[test]
#[cfg(feature = "bindgen")]
fn the_headers_have_no_name_that_the_library_lacks() {
    let unlisted = option_env!("CL_INFO_UNLISTED");
    assert!(unlisted.is_some(), "bindgen did not run: install the OpenCL headers and libclang");
    assert_eq!(unlisted, Some(""));
}

#[test]
fn a_new_parameter_flag_or_status_is_noticed() {
    let new = [
        ("CL_PLATFORM_NEW", 0x90f),
        ("CL_KERNEL_NEW", 0x4fff),
        ("CL_INVALID_NEW", -1200),
        ("CL_FP_NEW", 1 << 8),
        ("CL_MAP_WRITE_NEW", 1 << 3),
        ("CL_MEM_NEW", 1_i128 << 63),
        ("CL_FILTER_NEW", 0),
    ];
    let no_news = [("CL_SVM_TYPE_MACRO_NEW", 0x1601), ("CL_EXT_NEW_EXTENSION_VERSION", 1 << 22)];
    let mut bindings = BINDINGS.to_owned();
    for (name, number) in new.into_iter().chain(no_news) {
        bindings += &format!("pub const {name}: i64 = {number};\n");
    }
    let spec = include_str!("../../src/spec.rs");
    assert_eq!(unlisted::constants(&bindings, spec), new.map(|row| row.0));
}

#[test]
fn a_new_function_is_noticed() {
    let mut bindings = BINDINGS.to_owned();
    for name in ["clNew", "cl_new_callback", "clGetKernelSuggestedLocalWorkSize", "clNewKHR"] {
        bindings += &format!("pub type {name} = unsafe extern \"system\" fn() -> cl_int;\n");
    }
    assert_eq!(unlisted::functions(&bindings, FUNCTIONS), ["clNew", "clNewKHR"]);
}

/// The packaged headers lack it, so another crate is the witness.
#[test]
#[cfg(feature = "raw")]
fn the_function_of_opencl_3_1_has_the_signature_and_slot_that_opencl_sys_gives() {
    use cl_info::raw::Functions;
    use opencl_sys::cl_function_types::clGetKernelSuggestedLocalWorkSize_t as Theirs;
    use opencl_sys::cl_icd::cl_icd_dispatch;
    use std::any::type_name;

    type Method<A, B, C, D, E, F> = unsafe fn(&Functions, A, B, C, D, E, F) -> cl_info::Result<()>;
    fn in_c<A, B, C, D, E, F>(_: Method<A, B, C, D, E, F>) -> &'static str {
        type_name::<Option<unsafe extern "C" fn(A, B, C, D, E, F) -> i32>>()
    }
    assert_eq!(in_c(Functions::clGetKernelSuggestedLocalWorkSize), type_name::<Theirs>());

    let offset = std::mem::offset_of!(cl_icd_dispatch, clGetKernelSuggestedLocalWorkSize);
    let entry = format!("clGetKernelSuggestedLocalWorkSize={}", offset / size_of::<usize>());
    assert!(FUNCTIONS.split_whitespace().any(|word| word == entry), "{entry}");
}
