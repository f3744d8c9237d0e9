//! The macros that compilers bring: those that all have, and those that one may have.

/// What every compiler defines alike, as `NAME=VALUE`.
pub(crate) const EVERYWHERE: &str = "\
    __STDC__=1 CL_VERSION_1_0=100 CL_VERSION_1_1=110 CL_VERSION_1_2=120 \
    CHAR_BIT=8 CHAR_MAX=127 CHAR_MIN=(-128) SCHAR_MAX=127 SCHAR_MIN=(-128) UCHAR_MAX=255 \
    SHRT_MAX=32767 SHRT_MIN=(-32768) USHRT_MAX=65535 \
    INT_MAX=2147483647 INT_MIN=(-2147483647-1) UINT_MAX=4294967295u \
    LONG_MAX=9223372036854775807L LONG_MIN=(-9223372036854775807L-1) \
    ULONG_MAX=18446744073709551615uL \
    FLT_DIG=6 FLT_MANT_DIG=24 FLT_MAX_10_EXP=38 FLT_MAX_EXP=128 FLT_MIN_10_EXP=(-37) \
    FLT_MIN_EXP=(-125) FLT_RADIX=2 FLT_MAX=3.4028235e38f FLT_MIN=1.1754944e-38f \
    FLT_EPSILON=1.1920929e-7f MAXFLOAT=FLT_MAX HUGE_VALF=1e39f INFINITY=1e39f NAN=(0.f/0.f) \
    M_E_F=2.7182817f M_LOG2E_F=1.442695f M_LOG10E_F=0.4342945f M_LN2_F=0.6931472f \
    M_LN10_F=2.3025851f M_PI_F=3.1415927f M_PI_2_F=1.5707964f M_PI_4_F=0.7853982f \
    M_1_PI_F=0.31830987f M_2_PI_F=0.63661975f M_2_SQRTPI_F=1.1283792f M_SQRT2_F=1.4142135f \
    M_SQRT1_2_F=0.70710677f \
    __kernel_exec(n,type)=__kernel kernel_exec(n,type)=__kernel";

/// What every compiler defines, with a value of its own.
pub(crate) const VALUE_VARIES: &str = "\
    __OPENCL_VERSION__=300 __STDC_VERSION__=199901L FP_ILOGB0=INT_MIN FP_ILOGBNAN=INT_MAX";

/// What most compilers define.
pub(crate) const LIKELY: &str = "\
    CL_VERSION_2_0=200 CL_VERSION_3_0=300 __ENDIAN_LITTLE__=1 __IMAGE_SUPPORT__=1 NULL=((void*)0) \
    __clang__=1 __opencl_c_int64=1 cl_khr_fp64=1 cl_khr_byte_addressable_store=1 \
    cl_khr_global_int32_base_atomics=1 cl_khr_global_int32_extended_atomics=1 \
    cl_khr_local_int32_base_atomics=1 cl_khr_local_int32_extended_atomics=1 \
    cl_khr_int64_base_atomics=1 cl_khr_int64_extended_atomics=1 \
    DBL_DIG=15 DBL_MANT_DIG=53 DBL_MAX_10_EXP=308 DBL_MAX_EXP=1024 DBL_MIN_10_EXP=(-307) \
    DBL_MIN_EXP=(-1021) DBL_MAX=1.7976931348623157e308 DBL_MIN=2.2250738585072014e-308 \
    DBL_EPSILON=2.220446049250313e-16 HUGE_VAL=1e309 M_E=2.718281828459045 \
    M_LOG2E=1.4426950408889634 M_LOG10E=0.4342944819032518 M_LN2=0.6931471805599453 \
    M_LN10=2.302585092994046 M_PI=3.141592653589793 M_PI_2=1.5707963267948966 \
    M_PI_4=0.7853981633974483 M_1_PI=0.3183098861837907 M_2_PI=0.6366197723675814 \
    M_2_SQRTPI=1.1283791670955126 M_SQRT2=1.4142135623730951 M_SQRT1_2=0.7071067811865476 \
    CLK_LOCAL_MEM_FENCE=1 CLK_GLOBAL_MEM_FENCE=2 CLK_NORMALIZED_COORDS_FALSE=0 \
    CLK_NORMALIZED_COORDS_TRUE=1 CLK_ADDRESS_NONE=0 CLK_ADDRESS_CLAMP_TO_EDGE=2 \
    CLK_ADDRESS_CLAMP=4 CLK_ADDRESS_REPEAT=6 CLK_ADDRESS_MIRRORED_REPEAT=8 CLK_FILTER_NEAREST=16 \
    CLK_FILTER_LINEAR=32";

/// The marks of other languages, for which shared sources test.
const NOWHERE: [&str; 7] =
    ["__cplusplus", "__CUDACC", "__CUDA_ARCH__", "__HIP", "__METAL", "__OBJC__", "__NVCC__"];

/// How the names start that drivers define outside those that C reserves.
const DRIVERS_PREFIXES: [&str; 20] = [
    "CL_",
    "CLK_",
    "FP_",
    "FLT_",
    "DBL_",
    "HALF_",
    "M_",
    "ATOMIC_",
    "MAX_WORK_DIM",
    "POCL",
    "LLVM",
    "CLANG",
    "AMD",
    "ATI_",
    "NV_",
    "INTEL",
    "MESA",
    "QCOM",
    "WIN32",
    "IMG_",
];

pub(crate) fn is_extension(name: &str) -> bool {
    ["cl_", "cles_", "__opencl_c_"].iter().any(|start| name.starts_with(start))
}

/// Whether some device's compiler could define a name that is in none of the lists above.
pub(crate) fn may_be_predefined(name: &str) -> bool {
    let bare = name.trim_matches('_');
    let is_guard = ["_H", "_CL", "_CLH", "_HPP", "_INCLUDED"].iter().any(|end| bare.ends_with(end))
        && !["OPENCL_", "M_"].iter().any(|start| bare.starts_with(start));
    // PoCL makes a macro of each built-in function.
    let is_lower_case = !name.contains(|letter: char| letter.is_ascii_uppercase());
    !is_guard
        && !NOWHERE.iter().any(|start| name.starts_with(start))
        && (name.starts_with('_')
            || is_lower_case
            || is_extension(name)
            || DRIVERS_PREFIXES.iter().any(|start| name.starts_with(start)))
}
