//! Every OpenCL info parameter, property key, flag and status code that the library knows.
//!
//! Each family of parameters is a module of typed keys, such as [`device::NAME`]. The getters on
//! objects, the table behind [`params()`] and the driver side all come from here.
//!
//! ```
//! use cl_info::spec::{Priority, QueueFlags, QueueProperties};
//!
//! let list = QueueProperties::new()
//!     .with(QueueProperties::PROPERTIES, QueueFlags::PROFILING_ENABLE)
//!     .with(QueueProperties::PRIORITY_KHR, Priority::High);
//! assert_eq!(list.as_slice(), [0x1093, 2, 0x1096, 1, 0]);
//! ```

// The syntax of this file is described in docs/internals/spec-file.md.

pub(crate) use cl_core::private::Codec;
pub use cl_core::properties::Property;
pub use cl_core::{
    Extensions, Family, Handle, Info, Key, Luid, NameVersion, Object, Pairs, Param,
    ParseVersionError, Partition, Symbol, Unit, Uuid, Value, Version, VersionText,
};
use cl_info_derive::{choice, codes, flags, params, properties, record};

/// The bindings, and the C types that the newest packaged headers lack.
#[allow(non_camel_case_types, dead_code)]
mod c {
    pub use crate::sys::*;

    pub type char = u8;
    pub type size_t = usize;
    pub type GLenum = cl_GLenum;
    pub type GLint = cl_GLint;
    pub type GLsizei = cl_GLint;
    pub type D3DCUBEMAP_FACES = cl_uint;
    pub type cl_layer_api_version = cl_uint;
    pub type cl_mem_alloc_flags_img = cl_bitfield;
    pub type cl_context_safety_properties_img = cl_bitfield;
    pub type cl_command_termination_reason_arm = cl_uint;
    pub type cl_svm_capabilities_khr = cl_bitfield;
    pub type cl_svm_alloc_access_flags_khr = cl_bitfield;
    pub type cl_svm_alloc_properties_khr = cl_properties;
    pub type cl_device_scheduling_controls_capabilities_img = cl_bitfield;
    pub type cl_device_integer_dot_product_capabilities =
        cl_device_integer_dot_product_capabilities_khr;
    pub type cl_device_integer_dot_product_acceleration_properties =
        cl_device_integer_dot_product_acceleration_properties_khr;
    pub type cl_device_topology_amd = [cl_uint; 6];
    pub type cl_dx9_surface_info_khr = [usize; 2];
    pub type cl_kernel_allocation_info_intel = ([usize; 2], [cl_uint; 2]);
}

/// Every parameter of every family.
pub fn params() -> impl Iterator<Item = &'static Param> {
    FAMILIES.iter().copied().flatten()
}

pub(crate) const FAMILIES: &[&[Param]] = &[
    platform::Family::PARAMS,
    device::Family::PARAMS,
    context::Family::PARAMS,
    queue::Family::PARAMS,
    mem::Family::PARAMS,
    image::Family::PARAMS,
    pipe::Family::PARAMS,
    sampler::Family::PARAMS,
    program::Family::PARAMS,
    program_build::Family::PARAMS,
    kernel::Family::PARAMS,
    kernel_arg::Family::PARAMS,
    kernel_work_group::Family::PARAMS,
    kernel_sub_group::Family::PARAMS,
    event::Family::PARAMS,
    profiling::Family::PARAMS,
    command_buffer::Family::PARAMS,
    mutable_command::Family::PARAMS,
    semaphore::Family::PARAMS,
    gl_context::Family::PARAMS,
    gl_texture::Family::PARAMS,
    image_requirements::Family::PARAMS,
    mem_alloc_intel::Family::PARAMS,
    svm_pointer::Family::PARAMS,
    accelerator_intel::Family::PARAMS,
    device_image_qcom::Family::PARAMS,
    icd_loader::Family::PARAMS,
    layer::Family::PARAMS,
];

/// What a platform answers: `clGetPlatformInfo`.
#[params(prefix = "CL_PLATFORM_", getters)]
struct Platform {
    #[group("Platform")]
    /// The platform's name.
    #[cl(CL_PLATFORM_NAME: char[], summary)]
    name: String,
    /// Who made the platform.
    #[cl(CL_PLATFORM_VENDOR: char[], summary)]
    vendor: String,
    /// The OpenCL version that the platform implements, with the vendor's own remarks.
    #[cl(CL_PLATFORM_VERSION: char[], summary)]
    version: VersionText,
    /// The platform's OpenCL version as a number.
    #[cl(
        CL_PLATFORM_NUMERIC_VERSION: cl_version, alias = CL_PLATFORM_NUMERIC_VERSION_KHR,
        since = "3.0", needs = "cl_khr_extended_versioning",
    )]
    numeric_version: Version,
    /// `FULL_PROFILE` or `EMBEDDED_PROFILE`.
    #[cl(CL_PLATFORM_PROFILE: char[], summary)]
    profile: String,
    /// Tick of the host timer, or 0 if host and device timers cannot be related.
    #[cl(CL_PLATFORM_HOST_TIMER_RESOLUTION: cl_ulong, since = "2.1", unit = Nanoseconds)]
    host_timer_resolution: u64,
    /// The suffix by which the loader routes this vendor's extension functions.
    #[cl(CL_PLATFORM_ICD_SUFFIX_KHR: char[], needs = "cl_khr_icd")]
    icd_suffix_khr: String,
    /// Whether the loader may unload the driver.
    #[cl(CL_PLATFORM_UNLOADABLE_KHR = 0x0921: cl_bool, needs = "cl_khr_icd_unloadable")]
    unloadable_khr: bool,

    #[group("Platform extensions")]
    /// Extensions that hold for the platform and all its devices.
    #[cl(CL_PLATFORM_EXTENSIONS: char[], summary)]
    extensions: Extensions,
    /// The platform's extensions, each with its revision.
    #[cl(
        CL_PLATFORM_EXTENSIONS_WITH_VERSION: cl_name_version[],
        alias = CL_PLATFORM_EXTENSIONS_WITH_VERSION_KHR, since = "3.0",
        needs = "cl_khr_extended_versioning",
    )]
    extensions_with_version: Vec<NameVersion>,
    /// What command buffers can do across the platform's devices.
    #[cl(
        CL_PLATFORM_COMMAND_BUFFER_CAPABILITIES_KHR = 0x0908: cl_platform_command_buffer_capabilities_khr,
        needs = "cl_khr_command_buffer_multi_device", beta,
    )]
    command_buffer_capabilities_khr: PlatformCommandBufferCapabilities,
    /// Each kind of shared virtual memory on the platform, by what it can do.
    #[cl(
        CL_PLATFORM_SVM_TYPE_CAPABILITIES_KHR = 0x0909: cl_svm_capabilities_khr[],
        needs = "cl_khr_unified_svm", beta,
    )]
    svm_type_capabilities_khr: Vec<SvmTypeCapabilities>,
    /// Kinds of semaphore that every device has.
    #[cl(CL_PLATFORM_SEMAPHORE_TYPES_KHR: cl_semaphore_type_khr[], needs = "cl_khr_semaphore")]
    semaphore_types_khr: Vec<SemaphoreType>,
    /// Handles from which every device can make a semaphore.
    #[cl(
        CL_PLATFORM_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR: cl_external_semaphore_handle_type_khr[],
        needs = "cl_khr_external_semaphore",
    )]
    semaphore_import_handle_types_khr: Vec<SemaphoreHandleType>,
    /// Handles as which every device can share a semaphore.
    #[cl(
        CL_PLATFORM_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR: cl_external_semaphore_handle_type_khr[],
        needs = "cl_khr_external_semaphore",
    )]
    semaphore_export_handle_types_khr: Vec<SemaphoreHandleType>,
    /// Handles from which every device can make a memory object.
    #[cl(
        CL_PLATFORM_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR: cl_external_memory_handle_type_khr[],
        needs = "cl_khr_external_memory",
    )]
    external_memory_import_handle_types_khr: Vec<MemoryHandleType>,
    /// How many metadata keys can be attached to objects.
    #[cl(CL_PLATFORM_MAX_KEYS_AMD = 0x403C: size_t, needs = "cl_amd_object_metadata", optional)]
    max_keys_amd: usize,
}

/// What a device answers: `clGetDeviceInfo`.
#[params(prefix = "CL_DEVICE_", getters)]
struct Device {
    #[group("Identity")]
    /// The device's name.
    #[cl(CL_DEVICE_NAME: char[])]
    name: String,
    /// Whether this is a GPU, a CPU or something else.
    #[cl(CL_DEVICE_TYPE: cl_device_type, summary)]
    device_type: DeviceType,
    /// Who made the device.
    #[cl(CL_DEVICE_VENDOR: char[])]
    vendor: String,
    /// The maker's PCI or Khronos number.
    #[cl(CL_DEVICE_VENDOR_ID: cl_uint, unit = Hex)]
    vendor_id: u32,
    /// The OpenCL version that the device implements, with the vendor's own remarks.
    #[cl(CL_DEVICE_VERSION: char[])]
    version: VersionText,
    /// The device's OpenCL version as a number.
    #[cl(
        CL_DEVICE_NUMERIC_VERSION: cl_version, alias = CL_DEVICE_NUMERIC_VERSION_KHR,
        since = "3.0", needs = "cl_khr_extended_versioning",
    )]
    numeric_version: Version,
    /// The driver's own version, in no fixed form.
    #[cl(CL_DRIVER_VERSION: char[])]
    driver_version: String,
    /// `FULL_PROFILE` or `EMBEDDED_PROFILE`.
    #[cl(CL_DEVICE_PROFILE: char[])]
    profile: String,
    /// The newest conformance suite that the device passed.
    #[cl(CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED: char[], since = "3.0")]
    latest_conformance_version_passed: String,
    /// Whether the device can take work now.
    #[cl(CL_DEVICE_AVAILABLE: cl_bool, changes)]
    available: bool,
    /// The platform that the device belongs to.
    #[cl(CL_DEVICE_PLATFORM: cl_platform_id)]
    platform: Platform,
    /// Identifies this device across APIs, processes and restarts.
    #[cl(
        CL_DEVICE_UUID = 0x106A: cl_uchar[CL_UUID_SIZE], alias = CL_DEVICE_UUID_KHR,
        since = "3.1", needs = "cl_khr_device_uuid", identifies,
    )]
    uuid: Uuid,
    /// Identifies this build of the driver.
    #[cl(
        CL_DRIVER_UUID = 0x106B: cl_uchar[CL_UUID_SIZE], alias = CL_DRIVER_UUID_KHR,
        since = "3.1", needs = "cl_khr_device_uuid", identifies,
    )]
    driver_uuid: Uuid,
    /// Whether the LUID and node mask mean anything.
    #[cl(
        CL_DEVICE_LUID_VALID = 0x106C: cl_bool, alias = CL_DEVICE_LUID_VALID_KHR, since = "3.1",
        needs = "cl_khr_device_uuid",
    )]
    luid_valid: bool,
    /// Identifies the Windows adapter behind the device; zeros if there is none.
    #[cl(
        CL_DEVICE_LUID = 0x106D: cl_uchar[CL_LUID_SIZE], alias = CL_DEVICE_LUID_KHR,
        since = "3.1", needs = "cl_khr_device_uuid", identifies,
    )]
    luid: Luid,
    /// Which node of a linked adapter the device is.
    #[cl(
        CL_DEVICE_NODE_MASK = 0x106E: cl_uint, alias = CL_DEVICE_NODE_MASK_KHR, since = "3.1",
        needs = "cl_khr_device_uuid", unit = Hex,
    )]
    node_mask: u32,
    /// Where the device sits on the PCI bus.
    #[cl(
        CL_DEVICE_PCI_BUS_INFO_KHR: cl_device_pci_bus_info_khr, needs = "cl_khr_pci_bus_info",
        identifies,
    )]
    pci_bus_info_khr: PciAddress,

    #[group("Compute")]
    /// How many work-groups can run side by side, at the least.
    #[cl(CL_DEVICE_MAX_COMPUTE_UNITS: cl_uint, summary, min(1))]
    max_compute_units: u32,
    /// The top clock speed.
    #[cl(CL_DEVICE_MAX_CLOCK_FREQUENCY: cl_uint, summary, unit = Megahertz)]
    max_clock_frequency: u32,
    /// The most work-items in a work-group; a kernel may allow fewer.
    #[cl(CL_DEVICE_MAX_WORK_GROUP_SIZE: size_t, summary, min(1))]
    max_work_group_size: usize,
    /// How many dimensions a launch can have.
    #[cl(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS: cl_uint, summary, min(3))]
    max_work_item_dimensions: u32,
    /// The most work-items along each dimension of a work-group.
    #[cl(
        CL_DEVICE_MAX_WORK_ITEM_SIZES: size_t[], alias = CL_DEVICE_MAX_WORK_GROUP_SIZES, summary,
        min(1),
    )]
    max_work_item_sizes: Vec<usize>,
    /// Work-groups run best at a multiple of this size.
    #[cl(CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: size_t, since = "3.0")]
    preferred_work_group_size_multiple: usize,
    /// Whether the work-group size need not divide the global size.
    #[cl(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT: cl_bool, since = "3.0")]
    non_uniform_work_group_support: bool,
    /// Whether kernels can broadcast, reduce and scan across a work-group.
    #[cl(CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT: cl_bool, since = "3.0")]
    work_group_collective_functions_support: bool,
    /// The most sub-groups in a work-group, or 0 without sub-groups.
    #[cl(
        CL_DEVICE_MAX_NUM_SUB_GROUPS: cl_uint, since = "2.1",
        min(1),
        min(0, since = "3.0"),
        min(1, since = "3.1"),
    )]
    max_num_sub_groups: u32,
    /// Whether one sub-group advances while another waits.
    #[cl(CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS: cl_bool, since = "2.1")]
    sub_group_independent_forward_progress: bool,
    /// How many named barriers a work-group can have.
    #[cl(
        CL_DEVICE_MAX_NAMED_BARRIER_COUNT_KHR: cl_uint, needs = "cl_khr_subgroup_named_barrier",
        min(8),
    )]
    max_named_barrier_count_khr: u32,
    /// Whether the device runs kernels, and host functions too.
    #[cl(
        CL_DEVICE_EXECUTION_CAPABILITIES: cl_device_exec_capabilities, summary,
        min(CL_EXEC_KERNEL),
    )]
    execution_capabilities: ExecCapabilities,
    /// The room for all of a kernel's arguments together.
    #[cl(
        CL_DEVICE_MAX_PARAMETER_SIZE: size_t, unit = Bytes,
        min(256),
        min(1024, embedded = 256, since = "1.1"),
    )]
    max_parameter_size: usize,
    /// The room for what a kernel prints.
    #[cl(
        CL_DEVICE_PRINTF_BUFFER_SIZE: size_t, since = "1.2", unit = Bytes,
        min(1 MiB, embedded = 1 KiB),
    )]
    printf_buffer_size: usize,
    /// The scopes at which a kernel can read a clock.
    #[cl(
        CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR: cl_device_kernel_clock_capabilities_khr,
        needs = "cl_khr_kernel_clock",
    )]
    kernel_clock_capabilities_khr: KernelClockCapabilities,

    #[group("Memory")]
    /// The size of global memory.
    #[cl(CL_DEVICE_GLOBAL_MEM_SIZE: cl_ulong, summary, unit = Bytes)]
    global_mem_size: u64,
    /// The largest single memory object.
    #[cl(
        CL_DEVICE_MAX_MEM_ALLOC_SIZE: cl_ulong, summary, unit = Bytes,
        min(128 MiB, embedded = 1 MiB),
        min(32 MiB, embedded = 1 MiB, since = "2.0"),
        min(32 MiB, since = "3.0"),
    )]
    max_mem_alloc_size: u64,
    /// The local memory that one work-group can use.
    #[cl(
        CL_DEVICE_LOCAL_MEM_SIZE: cl_ulong, summary, unit = Bytes,
        min(16 KiB, embedded = 1 KiB),
        min(32 KiB, embedded = 1 KiB, since = "1.1"),
    )]
    local_mem_size: u64,
    /// Whether local memory is its own hardware or part of global memory.
    #[cl(CL_DEVICE_LOCAL_MEM_TYPE: cl_device_local_mem_type)]
    local_mem_type: LocalMemType,
    /// Whether the device and the host use the same memory.
    #[cl(CL_DEVICE_HOST_UNIFIED_MEMORY: cl_bool, since = "1.1", summary)]
    host_unified_memory: bool,
    /// Whether all of the device's memory corrects errors (ECC).
    #[cl(CL_DEVICE_ERROR_CORRECTION_SUPPORT: cl_bool, summary)]
    error_correction_support: bool,
    /// Whether the device stores the least significant byte first.
    #[cl(CL_DEVICE_ENDIAN_LITTLE: cl_bool, summary)]
    endian_little: bool,
    /// The width of a pointer to global memory.
    #[cl(CL_DEVICE_ADDRESS_BITS: cl_uint, unit = Bits)]
    address_bits: u32,
    /// Which accesses to global memory are cached.
    #[cl(CL_DEVICE_GLOBAL_MEM_CACHE_TYPE: cl_device_mem_cache_type)]
    global_mem_cache_type: CacheType,
    /// The size of the global memory cache.
    #[cl(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE: cl_ulong, unit = Bytes)]
    global_mem_cache_size: u64,
    /// The size of one line of that cache.
    #[cl(CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE: cl_uint, unit = Bytes)]
    global_mem_cacheline_size: u32,
    /// The largest buffer in the constant address space.
    #[cl(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE: cl_ulong, unit = Bytes, min(64 KiB, embedded = 1 KiB))]
    max_constant_buffer_size: u64,
    /// The most `constant` pointers among a kernel's arguments.
    #[cl(CL_DEVICE_MAX_CONSTANT_ARGS: cl_uint, min(8, embedded = 4))]
    max_constant_args: u32,
    /// The alignment that a sub-buffer's start must have.
    #[cl(
        CL_DEVICE_MEM_BASE_ADDR_ALIGN: cl_uint, unit = Bits,
        min(1024, embedded = 512, since = "1.1"),
    )]
    mem_base_addr_align: u32,
    /// An alignment that suits every type. Deprecated by OpenCL 1.2.
    #[cl(
        CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE: cl_uint, unit = Bytes,
        min(128, embedded = 64, since = "1.1"),
        min(0, since = "1.2"),
        min(128, embedded = 64, since = "3.0"),
    )]
    min_data_type_align_size: u32,
    /// The largest program-scope variable, or 0 without such variables.
    #[cl(
        CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE: size_t, since = "2.0", unit = Bytes,
        min(64 KiB),
        min(64 KiB, since = "3.0", given = CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE),
    )]
    max_global_variable_size: usize,
    /// Program-scope variables stay fast up to this total.
    #[cl(CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE: size_t, since = "2.0", unit = Bytes)]
    global_variable_preferred_total_size: usize,
    /// Whether kernels can use pointers with no named address space.
    #[cl(CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT: cl_bool, since = "3.0")]
    generic_address_space_support: bool,
    /// The kinds of shared virtual memory on offer.
    #[cl(
        CL_DEVICE_SVM_CAPABILITIES: cl_device_svm_capabilities, since = "2.0",
        min(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER),
        min(0, since = "3.0"),
    )]
    svm_capabilities: SvmCapabilities,
    /// What the device can do with each of its platform's kinds of shared virtual memory.
    #[cl(
        CL_DEVICE_SVM_TYPE_CAPABILITIES_KHR = 0x1077: cl_svm_capabilities_khr[],
        needs = "cl_khr_unified_svm", beta,
    )]
    svm_type_capabilities_khr: Vec<SvmTypeCapabilities>,

    #[group("Numbers")]
    /// Floating-point features at half precision.
    #[cl(CL_DEVICE_HALF_FP_CONFIG: cl_device_fp_config, needs = "cl_khr_fp16")]
    half_fp_config: FpConfig,
    /// Floating-point features at single precision.
    #[cl(
        CL_DEVICE_SINGLE_FP_CONFIG: cl_device_fp_config,
        min(CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN, embedded = 0),
    )]
    single_fp_config: FpConfig,
    /// Floating-point features at double precision; empty without it.
    #[cl(
        CL_DEVICE_DOUBLE_FP_CONFIG: cl_device_fp_config, since = "1.2", needs = "cl_khr_fp64",
        min(
            CL_FP_FMA | CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN | CL_FP_DENORM
                | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF,
            given = CL_DEVICE_DOUBLE_FP_CONFIG,
        ),
        min(
            CL_FP_FMA | CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN | CL_FP_DENORM,
            since = "2.0", given = CL_DEVICE_DOUBLE_FP_CONFIG,
        ),
    )]
    double_fp_config: FpConfig,
    /// The vector length that suits `char` best.
    #[cl(CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR: cl_uint)]
    preferred_vector_width_char: u32,
    /// The vector length that suits `short` best.
    #[cl(CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT: cl_uint)]
    preferred_vector_width_short: u32,
    /// The vector length that suits `int` best.
    #[cl(CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT: cl_uint)]
    preferred_vector_width_int: u32,
    /// The vector length that suits `long` best.
    #[cl(CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG: cl_uint)]
    preferred_vector_width_long: u32,
    /// The vector length that suits `half` best; 0 without that type.
    #[cl(CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF: cl_uint, since = "1.1")]
    preferred_vector_width_half: u32,
    /// The vector length that suits `float` best.
    #[cl(CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT: cl_uint)]
    preferred_vector_width_float: u32,
    /// The vector length that suits `double` best; 0 without that type.
    #[cl(CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE: cl_uint)]
    preferred_vector_width_double: u32,
    /// How many `char` values one instruction handles.
    #[cl(CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR: cl_uint, since = "1.1")]
    native_vector_width_char: u32,
    /// How many `short` values one instruction handles.
    #[cl(CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT: cl_uint, since = "1.1")]
    native_vector_width_short: u32,
    /// How many `int` values one instruction handles.
    #[cl(CL_DEVICE_NATIVE_VECTOR_WIDTH_INT: cl_uint, since = "1.1")]
    native_vector_width_int: u32,
    /// How many `long` values one instruction handles.
    #[cl(CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG: cl_uint, since = "1.1")]
    native_vector_width_long: u32,
    /// How many `half` values one instruction handles; 0 without that type.
    #[cl(CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF: cl_uint, since = "1.1")]
    native_vector_width_half: u32,
    /// How many `float` values one instruction handles.
    #[cl(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT: cl_uint, since = "1.1")]
    native_vector_width_float: u32,
    /// How many `double` values one instruction handles; 0 without that type.
    #[cl(CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE: cl_uint, since = "1.1")]
    native_vector_width_double: u32,
    /// The inputs that integer dot products take.
    #[cl(
        CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES = 0x1073: cl_device_integer_dot_product_capabilities,
        alias = CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR, since = "3.1",
        needs = "cl_khr_integer_dot_product",
        min(CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR),
    )]
    integer_dot_product_capabilities: DotProductCapabilities,
    /// Which dot products of 8-bit vectors have hardware behind them.
    #[cl(
        CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT = 0x1074: cl_device_integer_dot_product_acceleration_properties,
        alias = CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR, since = "3.1",
        needs = "cl_khr_integer_dot_product", optional,
    )]
    integer_dot_product_acceleration_properties_8bit: DotProductAcceleration,
    /// Which dot products of packed bytes have hardware behind them.
    #[cl(
        CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED = 0x1075: cl_device_integer_dot_product_acceleration_properties,
        alias = CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR,
        since = "3.1", needs = "cl_khr_integer_dot_product", optional,
    )]
    integer_dot_product_acceleration_properties_4x8bit_packed: DotProductAcceleration,

    #[group("Atomics")]
    /// The orders and scopes that atomic operations can have.
    #[cl(
        CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES: cl_device_atomic_capabilities, since = "3.0",
        min(CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP),
    )]
    atomic_memory_capabilities: AtomicCapabilities,
    /// The orders and scopes that fences can have.
    #[cl(
        CL_DEVICE_ATOMIC_FENCE_CAPABILITIES: cl_device_atomic_capabilities, since = "3.0",
        min(
            CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL
                | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP
        ),
    )]
    atomic_fence_capabilities: AtomicCapabilities,
    /// The best alignment for atomics shared with the host; 0 means their natural one.
    #[cl(CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT: cl_uint, since = "2.0", unit = Bytes)]
    preferred_platform_atomic_alignment: u32,
    /// The best alignment for atomics in global memory; 0 means their natural one.
    #[cl(CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT: cl_uint, since = "2.0", unit = Bytes)]
    preferred_global_atomic_alignment: u32,
    /// The best alignment for atomics in local memory; 0 means their natural one.
    #[cl(CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT: cl_uint, since = "2.0", unit = Bytes)]
    preferred_local_atomic_alignment: u32,
    /// Atomic operations on `half`.
    #[cl(
        CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT: cl_device_fp_atomic_capabilities_ext,
        needs = "cl_ext_float_atomics",
    )]
    half_fp_atomic_capabilities_ext: FpAtomicCapabilities,
    /// Atomic operations on `float`.
    #[cl(
        CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT: cl_device_fp_atomic_capabilities_ext,
        needs = "cl_ext_float_atomics",
    )]
    single_fp_atomic_capabilities_ext: FpAtomicCapabilities,
    /// Atomic operations on `double`.
    #[cl(
        CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT: cl_device_fp_atomic_capabilities_ext,
        needs = "cl_ext_float_atomics",
    )]
    double_fp_atomic_capabilities_ext: FpAtomicCapabilities,
    /// The most atomic counters among a kernel's arguments.
    #[cl(
        CL_DEVICE_MAX_ATOMIC_COUNTERS_EXT = 0x4032: cl_uint, needs = "cl_ext_atomic_counters_32",
        needs = "cl_ext_atomic_counters_64",
    )]
    max_atomic_counters_ext: u32,

    #[group("Images")]
    /// Whether the device has images at all.
    #[cl(CL_DEVICE_IMAGE_SUPPORT: cl_bool)]
    image_support: bool,
    /// The widest 1D or 2D image.
    #[cl(
        CL_DEVICE_IMAGE2D_MAX_WIDTH: size_t, unit = Pixels, image_limit,
        min(8192, embedded = 2048, given = CL_DEVICE_IMAGE_SUPPORT),
        min(16384, embedded = 2048, since = "2.0", given = CL_DEVICE_IMAGE_SUPPORT),
    )]
    image2d_max_width: usize,
    /// The tallest 2D image.
    #[cl(
        CL_DEVICE_IMAGE2D_MAX_HEIGHT: size_t, unit = Pixels, image_limit,
        min(8192, embedded = 2048, given = CL_DEVICE_IMAGE_SUPPORT),
        min(16384, embedded = 2048, since = "2.0", given = CL_DEVICE_IMAGE_SUPPORT),
    )]
    image2d_max_height: usize,
    /// The widest 3D image.
    #[cl(
        CL_DEVICE_IMAGE3D_MAX_WIDTH: size_t, unit = Pixels, image_limit,
        min(2048, embedded = 0, given = CL_DEVICE_IMAGE_SUPPORT),
        min(2048, since = "2.0", given = CL_DEVICE_IMAGE_SUPPORT),
    )]
    image3d_max_width: usize,
    /// The tallest 3D image.
    #[cl(
        CL_DEVICE_IMAGE3D_MAX_HEIGHT: size_t, unit = Pixels, image_limit,
        min(2048, embedded = 0, given = CL_DEVICE_IMAGE_SUPPORT),
        min(2048, since = "2.0", given = CL_DEVICE_IMAGE_SUPPORT),
    )]
    image3d_max_height: usize,
    /// The deepest 3D image.
    #[cl(
        CL_DEVICE_IMAGE3D_MAX_DEPTH: size_t, unit = Pixels, image_limit,
        min(2048, embedded = 0, given = CL_DEVICE_IMAGE_SUPPORT),
        min(2048, since = "2.0", given = CL_DEVICE_IMAGE_SUPPORT),
    )]
    image3d_max_depth: usize,
    /// The longest 1D image over a buffer.
    #[cl(
        CL_DEVICE_IMAGE_MAX_BUFFER_SIZE: size_t, since = "1.2", unit = Pixels, image_limit,
        min(65536, embedded = 2048, given = CL_DEVICE_IMAGE_SUPPORT),
    )]
    image_max_buffer_size: usize,
    /// The most layers in an image array.
    #[cl(
        CL_DEVICE_IMAGE_MAX_ARRAY_SIZE: size_t, since = "1.2", image_limit,
        min(2048, embedded = 256, given = CL_DEVICE_IMAGE_SUPPORT),
    )]
    image_max_array_size: usize,
    /// Rows of a 2D image over a buffer are a multiple of this; 0 without such images.
    #[cl(
        CL_DEVICE_IMAGE_PITCH_ALIGNMENT: cl_uint, alias = CL_DEVICE_IMAGE_PITCH_ALIGNMENT_KHR,
        since = "2.0", needs = "cl_khr_image2d_from_buffer", unit = Pixels, image_limit,
    )]
    image_pitch_alignment: u32,
    /// The alignment of host memory under a 2D image over a buffer; 0 without such images.
    #[cl(
        CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT: cl_uint,
        alias = CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT_KHR, since = "2.0",
        needs = "cl_khr_image2d_from_buffer", unit = Pixels, image_limit,
    )]
    image_base_address_alignment: u32,
    /// The most read-only images among a kernel's arguments.
    #[cl(
        CL_DEVICE_MAX_READ_IMAGE_ARGS: cl_uint, image_limit,
        min(128, embedded = 8, given = CL_DEVICE_IMAGE_SUPPORT),
    )]
    max_read_image_args: u32,
    /// The most write-only images among a kernel's arguments.
    #[cl(
        CL_DEVICE_MAX_WRITE_IMAGE_ARGS: cl_uint, image_limit,
        min(8, embedded = 1, given = CL_DEVICE_IMAGE_SUPPORT),
        min(64, embedded = 8, since = "2.0", given = CL_DEVICE_IMAGE_SUPPORT),
    )]
    max_write_image_args: u32,
    /// The most writable images among a kernel's arguments; 0 without read-write images.
    #[cl(
        CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS: cl_uint, since = "2.0", image_limit,
        min(64, embedded = 8, given = CL_DEVICE_IMAGE_SUPPORT),
        min(64, embedded = 8, since = "3.0", given = CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS),
    )]
    max_read_write_image_args: u32,
    /// The most samplers in one kernel.
    #[cl(CL_DEVICE_MAX_SAMPLERS: cl_uint, min(16, embedded = 8, given = CL_DEVICE_IMAGE_SUPPORT))]
    max_samplers: u32,

    #[group("Queues")]
    /// The flags that a host queue can have.
    #[cl(
        CL_DEVICE_QUEUE_ON_HOST_PROPERTIES: cl_command_queue_properties,
        alias = CL_DEVICE_QUEUE_PROPERTIES, summary,
        min(CL_QUEUE_PROFILING_ENABLE),
    )]
    queue_on_host_properties: QueueFlags,
    /// Tick of the timer that stamps events.
    #[cl(CL_DEVICE_PROFILING_TIMER_RESOLUTION: size_t, unit = Nanoseconds)]
    profiling_timer_resolution: usize,
    /// Whether kernels can enqueue kernels.
    #[cl(
        CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES: cl_device_device_enqueue_capabilities,
        since = "3.0",
    )]
    device_enqueue_capabilities: DeviceEnqueueCapabilities,
    /// The flags that an on-device queue can have.
    #[cl(
        CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES: cl_command_queue_properties, since = "2.0",
        min(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE),
        min(
            CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE,
            since = "3.0", given = CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES,
        ),
    )]
    queue_on_device_properties: QueueFlags,
    /// The size that an on-device queue gets by default.
    #[cl(
        CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE: cl_uint, since = "2.0", unit = Bytes,
        min(16 KiB),
        min(16 KiB, since = "3.0", given = CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES),
    )]
    queue_on_device_preferred_size: u32,
    /// The largest on-device queue.
    #[cl(
        CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE: cl_uint, since = "2.0", unit = Bytes,
        min(256 KiB, embedded = 64 KiB),
        min(256 KiB, embedded = 64 KiB, since = "3.0", given = CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES),
    )]
    queue_on_device_max_size: u32,
    /// The most on-device queues in a context.
    #[cl(
        CL_DEVICE_MAX_ON_DEVICE_QUEUES: cl_uint, since = "2.0",
        min(1),
        min(1, since = "3.0", given = CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES),
    )]
    max_on_device_queues: u32,
    /// The most live events on an on-device queue.
    #[cl(
        CL_DEVICE_MAX_ON_DEVICE_EVENTS: cl_uint, since = "2.0",
        min(1024),
        min(1024, since = "3.0", given = CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES),
    )]
    max_on_device_events: u32,
    /// What can be stopped while work is in flight.
    #[cl(
        CL_DEVICE_TERMINATE_CAPABILITY_KHR: cl_device_terminate_capability_khr,
        needs = "cl_khr_terminate_context",
    )]
    terminate_capability_khr: TerminateCapabilities,
    /// The same under the number that OpenCL 1.x headers gave it.
    #[cl(
        CL_DEVICE_TERMINATE_CAPABILITY_KHR_1x = 0x200F: cl_device_terminate_capability_khr,
        needs = "cl_khr_terminate_context", optional,
    )]
    terminate_capability_khr_1x: TerminateCapabilities,

    #[group("Command buffers")]
    /// What recorded commands can do.
    #[cl(
        CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR = 0x12A9: cl_device_command_buffer_capabilities_khr,
        needs = "cl_khr_command_buffer", beta,
    )]
    command_buffer_capabilities_khr: CommandBufferCapabilities,
    /// The flags that a command buffer's queue may have.
    #[cl(
        CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR = 0x129A: cl_command_queue_properties,
        needs = "cl_khr_command_buffer", beta, optional,
        min(CL_QUEUE_PROFILING_ENABLE),
    )]
    command_buffer_supported_queue_properties_khr: QueueFlags,
    /// The flags that a command buffer's queue must have.
    #[cl(
        CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR = 0x12AA: cl_command_queue_properties,
        needs = "cl_khr_command_buffer", beta,
    )]
    command_buffer_required_queue_properties_khr: QueueFlags,
    /// How many devices this one can wait for without the host.
    #[cl(
        CL_DEVICE_COMMAND_BUFFER_NUM_SYNC_DEVICES_KHR = 0x12AB: cl_uint,
        needs = "cl_khr_command_buffer_multi_device", beta,
    )]
    command_buffer_num_sync_devices_khr: u32,
    /// The devices that this one can wait for without the host.
    #[cl(
        CL_DEVICE_COMMAND_BUFFER_SYNC_DEVICES_KHR = 0x12AC: cl_device_id[],
        needs = "cl_khr_command_buffer_multi_device", beta,
    )]
    command_buffer_sync_devices_khr: Vec<Device>,
    /// What can be altered in a launch after it is recorded.
    #[cl(
        CL_DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR = 0x12B0: cl_mutable_dispatch_fields_khr,
        needs = "cl_khr_command_buffer_mutable_dispatch", beta,
    )]
    mutable_dispatch_capabilities_khr: MutableDispatchFields,

    #[group("Pipes")]
    /// Whether the device has pipes.
    #[cl(CL_DEVICE_PIPE_SUPPORT: cl_bool, since = "3.0")]
    pipe_support: bool,
    /// The most pipes among a kernel's arguments.
    #[cl(
        CL_DEVICE_MAX_PIPE_ARGS: cl_uint, since = "2.0",
        min(16),
        min(16, since = "3.0", given = CL_DEVICE_PIPE_SUPPORT),
    )]
    max_pipe_args: u32,
    /// The most reservations that a work-item can hold on one pipe.
    #[cl(
        CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS: cl_uint, since = "2.0",
        min(1),
        min(1, since = "3.0", given = CL_DEVICE_PIPE_SUPPORT),
    )]
    pipe_max_active_reservations: u32,
    /// The largest pipe packet.
    #[cl(
        CL_DEVICE_PIPE_MAX_PACKET_SIZE: cl_uint, since = "2.0", unit = Bytes,
        min(1024),
        min(1024, since = "3.0", given = CL_DEVICE_PIPE_SUPPORT),
    )]
    pipe_max_packet_size: u32,

    #[group("Compiler")]
    /// Whether the driver can compile source.
    #[cl(CL_DEVICE_COMPILER_AVAILABLE: cl_bool, min(CL_TRUE, embedded = CL_FALSE))]
    compiler_available: bool,
    /// Whether the driver can link compiled programs.
    #[cl(CL_DEVICE_LINKER_AVAILABLE: cl_bool, since = "1.2", min(CL_TRUE, embedded = CL_FALSE))]
    linker_available: bool,
    /// The newest OpenCL C that the compiler has in full; often 1.2 on a 3.0 device.
    #[cl(CL_DEVICE_OPENCL_C_VERSION: char[], since = "1.1")]
    opencl_c_version: VersionText,
    /// That OpenCL C version as a number.
    #[cl(
        CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR: cl_version_khr,
        needs = "cl_khr_extended_versioning", optional,
    )]
    opencl_c_numeric_version_khr: Version,
    /// Every OpenCL C version that `-cl-std` accepts.
    #[cl(CL_DEVICE_OPENCL_C_ALL_VERSIONS: cl_name_version[], since = "3.0")]
    opencl_c_all_versions: Vec<NameVersion>,
    /// The optional OpenCL C features present.
    #[cl(CL_DEVICE_OPENCL_C_FEATURES: cl_name_version[], since = "3.0")]
    opencl_c_features: Vec<NameVersion>,
    /// The version of C++ for OpenCL that the compiler accepts.
    #[cl(CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT: cl_version, needs = "cl_ext_cxx_for_opencl")]
    cxx_for_opencl_numeric_version_ext: Version,
    /// The intermediate languages accepted, such as `SPIR-V_1.2`.
    #[cl(
        CL_DEVICE_IL_VERSION: char[], alias = CL_DEVICE_IL_VERSION_KHR, since = "2.1",
        needs = "cl_khr_il_program", split = ' ',
    )]
    il_version: Vec<String>,
    /// The intermediate languages accepted, with numeric versions.
    #[cl(
        CL_DEVICE_ILS_WITH_VERSION: cl_name_version[], alias = CL_DEVICE_ILS_WITH_VERSION_KHR,
        since = "3.0", needs = "cl_khr_extended_versioning",
    )]
    ils_with_version: Vec<NameVersion>,
    /// The versions accepted of SPIR, the forerunner of SPIR-V.
    #[cl(CL_DEVICE_SPIR_VERSIONS: char[], needs = "cl_khr_spir", split = ' ')]
    spir_versions: Vec<String>,
    /// The instruction sets that a SPIR-V module can import.
    #[cl(
        CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS = 0x12B9: const char*[],
        alias = CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS_KHR, since = "3.1",
        needs = "cl_khr_spirv_queries",
    )]
    spirv_extended_instruction_sets: Vec<String>,
    /// The extensions that a SPIR-V module can declare.
    #[cl(
        CL_DEVICE_SPIRV_EXTENSIONS = 0x12BA: const char*[],
        alias = CL_DEVICE_SPIRV_EXTENSIONS_KHR, since = "3.1", needs = "cl_khr_spirv_queries",
    )]
    spirv_extensions: Vec<String>,
    /// The capabilities that a SPIR-V module can declare, by their SPIR-V numbers.
    #[cl(
        CL_DEVICE_SPIRV_CAPABILITIES = 0x12BB: cl_uint[],
        alias = CL_DEVICE_SPIRV_CAPABILITIES_KHR, since = "3.1", needs = "cl_khr_spirv_queries",
    )]
    spirv_capabilities: Vec<u32>,
    /// The kernels that come with the device.
    #[cl(CL_DEVICE_BUILT_IN_KERNELS: char[], since = "1.2", split = ';')]
    built_in_kernels: Vec<String>,
    /// The kernels that come with the device, each with its revision.
    #[cl(
        CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION: cl_name_version[],
        alias = CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION_KHR, since = "3.0",
        needs = "cl_khr_extended_versioning",
    )]
    built_in_kernels_with_version: Vec<NameVersion>,

    #[group("Partitioning")]
    /// The most sub-devices that this one can be cut into.
    #[cl(CL_DEVICE_PARTITION_MAX_SUB_DEVICES: cl_uint, since = "1.2")]
    partition_max_sub_devices: u32,
    /// The ways in which the device can be cut.
    #[cl(CL_DEVICE_PARTITION_PROPERTIES: cl_device_partition_property[], since = "1.2", terminated)]
    partition_properties: Vec<PartitionScheme>,
    /// The caches and memory nodes along which it can be cut.
    #[cl(CL_DEVICE_PARTITION_AFFINITY_DOMAIN: cl_device_affinity_domain, since = "1.2")]
    partition_affinity_domain: AffinityDomain,
    /// How this sub-device was cut; nothing for a root device.
    #[cl(CL_DEVICE_PARTITION_TYPE: cl_device_partition_property[], since = "1.2")]
    partition_type: Option<Partition<PartitionScheme>>,
    /// The device that this one was cut from.
    #[cl(CL_DEVICE_PARENT_DEVICE: cl_device_id, since = "1.2")]
    parent_device: Option<Device>,
    /// How many references a sub-device has; 1 for a root device.
    #[cl(CL_DEVICE_REFERENCE_COUNT: cl_uint, since = "1.2", changes)]
    reference_count: u32,
    /// The ways in which device fission can cut the device.
    #[cl(
        CL_DEVICE_PARTITION_TYPES_EXT: cl_device_partition_property_ext[],
        needs = "cl_ext_device_fission", terminated,
    )]
    partition_types_ext: Vec<PartitionSchemeExt>,
    /// The caches and memory nodes along which fission can cut it.
    #[cl(
        CL_DEVICE_AFFINITY_DOMAINS_EXT: cl_device_partition_property_ext[],
        needs = "cl_ext_device_fission", terminated,
    )]
    affinity_domains_ext: Vec<AffinityDomainExt>,
    /// How fission made this sub-device; nothing for a root device.
    #[cl(
        CL_DEVICE_PARTITION_STYLE_EXT: cl_device_partition_property_ext[],
        needs = "cl_ext_device_fission",
    )]
    partition_style_ext: Option<Partition<PartitionSchemeExt>>,
    /// The device from which fission made this one.
    #[cl(CL_DEVICE_PARENT_DEVICE_EXT: cl_device_id, needs = "cl_ext_device_fission")]
    parent_device_ext: Option<Device>,
    /// How many references a device made by fission has.
    #[cl(CL_DEVICE_REFERENCE_COUNT_EXT: cl_uint, needs = "cl_ext_device_fission", changes)]
    reference_count_ext: u32,

    #[group("Sharing")]
    /// Whether the driver would have the program order the use of objects shared with other APIs.
    #[cl(CL_DEVICE_PREFERRED_INTEROP_USER_SYNC: cl_bool, since = "1.2")]
    preferred_interop_user_sync: bool,
    /// The kinds of semaphore on offer.
    #[cl(CL_DEVICE_SEMAPHORE_TYPES_KHR: cl_semaphore_type_khr[], needs = "cl_khr_semaphore")]
    semaphore_types_khr: Vec<SemaphoreType>,
    /// Handles from which a semaphore can be made.
    #[cl(
        CL_DEVICE_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR: cl_external_semaphore_handle_type_khr[],
        needs = "cl_khr_external_semaphore",
    )]
    semaphore_import_handle_types_khr: Vec<SemaphoreHandleType>,
    /// Handles as which a semaphore can be shared.
    #[cl(
        CL_DEVICE_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR: cl_external_semaphore_handle_type_khr[],
        needs = "cl_khr_external_semaphore",
    )]
    semaphore_export_handle_types_khr: Vec<SemaphoreHandleType>,
    /// Handles from which a memory object can be made.
    #[cl(
        CL_DEVICE_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR: cl_external_memory_handle_type_khr[],
        needs = "cl_khr_external_memory",
    )]
    external_memory_import_handle_types_khr: Vec<MemoryHandleType>,
    /// Handles whose images are taken to lie row after row.
    #[cl(
        CL_DEVICE_EXTERNAL_MEMORY_IMPORT_ASSUME_LINEAR_IMAGES_HANDLE_TYPES_KHR: cl_external_memory_handle_type_khr[],
        needs = "cl_khr_external_memory", optional,
    )]
    external_memory_import_assume_linear_images_handle_types_khr: Vec<MemoryHandleType>,

    #[group("Extensions")]
    /// The extensions that the device lists.
    #[cl(CL_DEVICE_EXTENSIONS: char[])]
    extensions: Extensions,
    /// The device's extensions, each with its revision.
    #[cl(
        CL_DEVICE_EXTENSIONS_WITH_VERSION: cl_name_version[],
        alias = CL_DEVICE_EXTENSIONS_WITH_VERSION_KHR, since = "3.0",
        needs = "cl_khr_extended_versioning",
    )]
    extensions_with_version: Vec<NameVersion>,

    #[group("NVIDIA")]
    /// The first number of the CUDA compute capability.
    #[cl(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV: cl_uint, needs = "cl_nv_device_attribute_query")]
    compute_capability_major_nv: u32,
    /// The second number of the CUDA compute capability.
    #[cl(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV: cl_uint, needs = "cl_nv_device_attribute_query")]
    compute_capability_minor_nv: u32,
    /// The 32-bit registers that one work-group can use.
    #[cl(CL_DEVICE_REGISTERS_PER_BLOCK_NV: cl_uint, needs = "cl_nv_device_attribute_query")]
    registers_per_block_nv: u32,
    /// The work-items in a warp.
    #[cl(CL_DEVICE_WARP_SIZE_NV: cl_uint, needs = "cl_nv_device_attribute_query")]
    warp_size_nv: u32,
    /// Whether transfers can run while a kernel does.
    #[cl(CL_DEVICE_GPU_OVERLAP_NV: cl_bool, needs = "cl_nv_device_attribute_query")]
    gpu_overlap_nv: bool,
    /// Whether a watchdog ends long kernels.
    #[cl(CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV: cl_bool, needs = "cl_nv_device_attribute_query")]
    kernel_exec_timeout_nv: bool,
    /// Whether the GPU uses the host's memory.
    #[cl(CL_DEVICE_INTEGRATED_MEMORY_NV: cl_bool, needs = "cl_nv_device_attribute_query")]
    integrated_memory_nv: bool,
    /// How many copy engines there are.
    #[cl(
        CL_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT_NV = 0x4007: cl_uint,
        needs = "cl_nv_device_attribute_query", optional,
    )]
    attribute_async_engine_count_nv: u32,
    /// The PCI domain.
    #[cl(
        CL_DEVICE_PCI_DOMAIN_ID_NV = 0x400A: cl_uint, needs = "cl_nv_device_attribute_query",
        optional, identifies,
    )]
    pci_domain_id_nv: u32,
    /// The PCI bus.
    #[cl(
        CL_DEVICE_PCI_BUS_ID_NV = 0x4008: cl_uint, needs = "cl_nv_device_attribute_query",
        optional, identifies,
    )]
    pci_bus_id_nv: u32,
    /// The PCI device and function, in one number.
    #[cl(
        CL_DEVICE_PCI_SLOT_ID_NV = 0x4009: cl_uint, needs = "cl_nv_device_attribute_query",
        optional, identifies,
    )]
    pci_slot_id_nv: u32,

    #[group("AMD")]
    /// The name that the card is sold under.
    #[cl(CL_DEVICE_BOARD_NAME_AMD: char[], needs = "cl_amd_device_attribute_query", optional)]
    board_name_amd: String,
    /// The model's PCI number.
    #[cl(
        CL_DEVICE_PCIE_ID_AMD: cl_uint, needs = "cl_amd_device_attribute_query", optional,
        unit = Hex,
    )]
    pcie_id_amd: u32,
    /// Where the device sits on the PCI bus.
    #[cl(
        CL_DEVICE_TOPOLOGY_AMD: cl_device_topology_amd, needs = "cl_amd_device_attribute_query",
        optional, identifies,
    )]
    topology_amd: TopologyAmd,
    /// The first number of the graphics architecture.
    #[cl(CL_DEVICE_GFXIP_MAJOR_AMD: cl_uint, needs = "cl_amd_device_attribute_query", optional)]
    gfxip_major_amd: u32,
    /// The second number of the graphics architecture.
    #[cl(CL_DEVICE_GFXIP_MINOR_AMD: cl_uint, needs = "cl_amd_device_attribute_query", optional)]
    gfxip_minor_amd: u32,
    /// The work-group size that runs best.
    #[cl(
        CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_AMD: size_t, needs = "cl_amd_device_attribute_query",
        optional,
    )]
    preferred_work_group_size_amd: usize,
    /// The largest work-group for a kernel that declares its size.
    #[cl(
        CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD: size_t, needs = "cl_amd_device_attribute_query",
        optional,
    )]
    max_work_group_size_amd: usize,
    /// Constant buffers stay fast up to this size.
    #[cl(
        CL_DEVICE_PREFERRED_CONSTANT_BUFFER_SIZE_AMD: size_t,
        needs = "cl_amd_device_attribute_query", optional, unit = Bytes,
    )]
    preferred_constant_buffer_size_amd: usize,
    /// The time from the Unix epoch to the zero of the event timer.
    #[cl(
        CL_DEVICE_PROFILING_TIMER_OFFSET_AMD: cl_ulong, needs = "cl_amd_device_attribute_query",
        optional, changes, unit = Nanoseconds,
    )]
    profiling_timer_offset_amd: u64,
    /// The free global memory, then its largest free block.
    #[cl(
        CL_DEVICE_GLOBAL_FREE_MEMORY_AMD: size_t[], needs = "cl_amd_device_attribute_query",
        optional, changes, unit = Kibibytes,
    )]
    global_free_memory_amd: Vec<usize>,
    /// The SIMD units in a compute unit.
    #[cl(
        CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD: cl_uint, needs = "cl_amd_device_attribute_query",
        optional,
    )]
    simd_per_compute_unit_amd: u32,
    /// The lanes in a SIMD unit.
    #[cl(CL_DEVICE_SIMD_WIDTH_AMD: cl_uint, needs = "cl_amd_device_attribute_query", optional)]
    simd_width_amd: u32,
    /// The operations that one lane issues at once.
    #[cl(
        CL_DEVICE_SIMD_INSTRUCTION_WIDTH_AMD: cl_uint, needs = "cl_amd_device_attribute_query",
        optional,
    )]
    simd_instruction_width_amd: u32,
    /// The work-items in a wavefront.
    #[cl(CL_DEVICE_WAVEFRONT_WIDTH_AMD: cl_uint, needs = "cl_amd_device_attribute_query", optional)]
    wavefront_width_amd: u32,
    /// The channels to global memory.
    #[cl(
        CL_DEVICE_GLOBAL_MEM_CHANNELS_AMD: cl_uint, needs = "cl_amd_device_attribute_query",
        optional,
    )]
    global_mem_channels_amd: u32,
    /// The banks on each channel.
    #[cl(
        CL_DEVICE_GLOBAL_MEM_CHANNEL_BANKS_AMD: cl_uint, needs = "cl_amd_device_attribute_query",
        optional,
    )]
    global_mem_channel_banks_amd: u32,
    /// The width of one such bank.
    #[cl(
        CL_DEVICE_GLOBAL_MEM_CHANNEL_BANK_WIDTH_AMD: cl_uint,
        needs = "cl_amd_device_attribute_query", optional, unit = Bytes,
    )]
    global_mem_channel_bank_width_amd: u32,
    /// The local memory in one compute unit.
    #[cl(
        CL_DEVICE_LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD: cl_uint,
        needs = "cl_amd_device_attribute_query", optional, unit = Bytes,
    )]
    local_mem_size_per_compute_unit_amd: u32,
    /// The banks of local memory.
    #[cl(CL_DEVICE_LOCAL_MEM_BANKS_AMD: cl_uint, needs = "cl_amd_device_attribute_query", optional)]
    local_mem_banks_amd: u32,
    /// Whether profilers can trace threads.
    #[cl(
        CL_DEVICE_THREAD_TRACE_SUPPORTED_AMD: cl_bool, needs = "cl_amd_device_attribute_query",
        optional,
    )]
    thread_trace_supported_amd: bool,
    /// The hardware queues that run side by side.
    #[cl(
        CL_DEVICE_AVAILABLE_ASYNC_QUEUES_AMD: cl_uint, needs = "cl_amd_device_attribute_query",
        optional,
    )]
    available_async_queues_amd: u32,
    /// The most real-time queues.
    #[cl(
        CL_DEVICE_MAX_REAL_TIME_COMPUTE_QUEUES_AMD = 0x404D: cl_uint,
        needs = "cl_amd_device_attribute_query", optional,
    )]
    max_real_time_compute_queues_amd: u32,
    /// The most compute units that real-time queues can reserve.
    #[cl(
        CL_DEVICE_MAX_REAL_TIME_COMPUTE_UNITS_AMD = 0x404E: cl_uint,
        needs = "cl_amd_device_attribute_query", optional,
    )]
    max_real_time_compute_units_amd: u32,
    /// How many devices this one can copy to directly.
    #[cl(CL_DEVICE_NUM_P2P_DEVICES_AMD = 0x4088: cl_uint, needs = "cl_amd_copy_buffer_p2p")]
    num_p2p_devices_amd: u32,
    /// The devices that this one can copy to directly.
    #[cl(
        CL_DEVICE_P2P_DEVICES_AMD = 0x4089: cl_device_id[], needs = "cl_amd_copy_buffer_p2p",
        optional,
    )]
    p2p_devices_amd: Vec<Device>,

    #[group("Intel")]
    /// The model's PCI number.
    #[cl(CL_DEVICE_ID_INTEL: cl_uint, needs = "cl_intel_device_attribute_query", unit = Hex)]
    id_intel: u32,
    /// The hardware's revision, packed as the driver sees fit.
    #[cl(CL_DEVICE_IP_VERSION_INTEL: cl_version, needs = "cl_intel_device_attribute_query")]
    ip_version_intel: Version,
    /// The slices in the GPU.
    #[cl(CL_DEVICE_NUM_SLICES_INTEL: cl_uint, needs = "cl_intel_device_attribute_query")]
    num_slices_intel: u32,
    /// The most sub-slices in a slice.
    #[cl(
        CL_DEVICE_NUM_SUB_SLICES_PER_SLICE_INTEL: cl_uint,
        needs = "cl_intel_device_attribute_query",
    )]
    num_sub_slices_per_slice_intel: u32,
    /// The most execution units in a sub-slice.
    #[cl(CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL: cl_uint, needs = "cl_intel_device_attribute_query")]
    num_eus_per_sub_slice_intel: u32,
    /// The most hardware threads on an execution unit.
    #[cl(CL_DEVICE_NUM_THREADS_PER_EU_INTEL: cl_uint, needs = "cl_intel_device_attribute_query")]
    num_threads_per_eu_intel: u32,
    /// The dot-product instructions present.
    #[cl(
        CL_DEVICE_FEATURE_CAPABILITIES_INTEL: cl_device_feature_capabilities_intel,
        needs = "cl_intel_device_attribute_query",
    )]
    feature_capabilities_intel: FeatureCapabilitiesIntel,
    /// The sub-group sizes that a kernel can demand.
    #[cl(CL_DEVICE_SUB_GROUP_SIZES_INTEL: size_t[], needs = "cl_intel_required_subgroup_size")]
    sub_group_sizes_intel: Vec<usize>,
    /// The hardware's families of queues, in the order of their numbers.
    #[cl(
        CL_DEVICE_QUEUE_FAMILY_PROPERTIES_INTEL: cl_queue_family_properties_intel[],
        needs = "cl_intel_command_queue_families",
    )]
    queue_family_properties_intel: Vec<QueueFamilyIntel>,
    /// What the device can do with unified memory that the host owns.
    #[cl(
        CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL: cl_device_unified_shared_memory_capabilities_intel,
        needs = "cl_intel_unified_shared_memory",
    )]
    host_mem_capabilities_intel: UsmCapabilitiesIntel,
    /// What it can do with unified memory that it owns.
    #[cl(
        CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL: cl_device_unified_shared_memory_capabilities_intel,
        needs = "cl_intel_unified_shared_memory",
    )]
    device_mem_capabilities_intel: UsmCapabilitiesIntel,
    /// What it can do with unified memory shared with the host.
    #[cl(
        CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL: cl_device_unified_shared_memory_capabilities_intel,
        needs = "cl_intel_unified_shared_memory",
    )]
    single_device_shared_mem_capabilities_intel: UsmCapabilitiesIntel,
    /// What it can do with unified memory shared with other devices.
    #[cl(
        CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL: cl_device_unified_shared_memory_capabilities_intel,
        needs = "cl_intel_unified_shared_memory",
    )]
    cross_device_shared_mem_capabilities_intel: UsmCapabilitiesIntel,
    /// What it can do with memory from the system allocator.
    #[cl(
        CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL: cl_device_unified_shared_memory_capabilities_intel,
        needs = "cl_intel_unified_shared_memory",
    )]
    shared_system_mem_capabilities_intel: UsmCapabilitiesIntel,
    /// The widest planar YUV image.
    #[cl(
        CL_DEVICE_PLANAR_YUV_MAX_WIDTH_INTEL: size_t, needs = "cl_intel_planar_yuv",
        unit = Pixels, image_limit,
    )]
    planar_yuv_max_width_intel: usize,
    /// The tallest planar YUV image.
    #[cl(
        CL_DEVICE_PLANAR_YUV_MAX_HEIGHT_INTEL: size_t, needs = "cl_intel_planar_yuv",
        unit = Pixels, image_limit,
    )]
    planar_yuv_max_height_intel: usize,
    /// Sets of context property keys that work together, each set ended by a zero.
    #[cl(CL_DEVICE_SIMULTANEOUS_INTEROPS_INTEL: cl_uint[], needs = "cl_intel_simultaneous_sharing")]
    simultaneous_interops_intel: Vec<u32>,
    /// How many such sets there are.
    #[cl(
        CL_DEVICE_NUM_SIMULTANEOUS_INTEROPS_INTEL: cl_uint,
        needs = "cl_intel_simultaneous_sharing",
    )]
    num_simultaneous_interops_intel: u32,
    /// The revision of the motion estimation API.
    #[cl(CL_DEVICE_ME_VERSION_INTEL: cl_uint, needs = "cl_intel_advanced_motion_estimation")]
    me_version_intel: u32,
    /// The revision of motion estimation inside kernels.
    #[cl(
        CL_DEVICE_AVC_ME_VERSION_INTEL: cl_uint,
        needs = "cl_intel_device_side_avc_motion_estimation",
    )]
    avc_me_version_intel: u32,
    /// Whether a kernel that estimates motion can also sample images.
    #[cl(
        CL_DEVICE_AVC_ME_SUPPORTS_TEXTURE_SAMPLER_USE_INTEL: cl_bool,
        needs = "cl_intel_device_side_avc_motion_estimation",
    )]
    avc_me_supports_texture_sampler_use_intel: bool,
    /// Whether a kernel that estimates motion can be preempted.
    #[cl(
        CL_DEVICE_AVC_ME_SUPPORTS_PREEMPTION_INTEL: cl_bool,
        needs = "cl_intel_device_side_avc_motion_estimation",
    )]
    avc_me_supports_preemption_intel: bool,
    /// A tag by which Intel's GPU driver makes itself known.
    #[cl(CL_DEVICE_DRIVER_VERSION_INTEL = 0x10010: cl_uint, private, unit = Hex)]
    driver_version_intel: u32,
    /// The slices that a queue can ask for.
    #[cl(CL_DEVICE_SLICE_COUNT_INTEL = 0x10020: size_t, private)]
    slice_count_intel: usize,
    /// The FPGA's temperature.
    #[cl(
        CL_DEVICE_CORE_TEMPERATURE_ALTERA = 0x40F3: cl_int,
        needs = "cl_altera_device_temperature", changes, unit = Celsius,
    )]
    core_temperature_altera: i32,

    #[group("Arm")]
    /// One bit for each core present, by core number.
    #[cl(
        CL_DEVICE_COMPUTE_UNITS_BITFIELD_ARM: cl_ulong, needs = "cl_arm_core_id", optional,
        unit = Hex,
    )]
    compute_units_bitfield_arm: u64,
    /// One bit for each job slot that a queue can use.
    #[cl(CL_DEVICE_JOB_SLOTS_ARM: cl_uint, needs = "cl_arm_job_slot_selection", unit = Hex)]
    job_slots_arm: u32,
    /// The scheduling controls on offer.
    #[cl(
        CL_DEVICE_SCHEDULING_CONTROLS_CAPABILITIES_ARM: cl_device_scheduling_controls_capabilities_arm,
        needs = "cl_arm_scheduling_controls",
    )]
    scheduling_controls_capabilities_arm: SchedulingControlsArm,
    /// The most warps on a compute unit.
    #[cl(CL_DEVICE_MAX_WARP_COUNT_ARM: cl_uint, needs = "cl_arm_scheduling_controls", optional)]
    max_warp_count_arm: u32,
    /// The register counts that a program can be compiled for.
    #[cl(
        CL_DEVICE_SUPPORTED_REGISTER_ALLOCATIONS_ARM: cl_int[],
        needs = "cl_arm_scheduling_controls", optional,
    )]
    supported_register_allocations_arm: Vec<i32>,
    /// How a kernel can end its own launch.
    #[cl(
        CL_DEVICE_CONTROLLED_TERMINATION_CAPABILITIES_ARM: cl_device_controlled_termination_capabilities_arm,
        needs = "cl_arm_controlled_kernel_termination",
    )]
    controlled_termination_capabilities_arm: ControlledTerminationArm,
    /// The kinds of shared virtual memory on offer before OpenCL 2.0.
    #[cl(
        CL_DEVICE_SVM_CAPABILITIES_ARM: cl_device_svm_capabilities_arm,
        needs = "cl_arm_shared_virtual_memory",
    )]
    svm_capabilities_arm: SvmCapabilities,

    #[group("Qualcomm")]
    /// The slack needed after imported host memory.
    #[cl(
        CL_DEVICE_EXT_MEM_PADDING_IN_BYTES_QCOM: size_t, needs = "cl_qcom_ext_host_ptr",
        unit = Bytes,
    )]
    ext_mem_padding_in_bytes_qcom: usize,
    /// The alignment needed for imported host memory.
    #[cl(CL_DEVICE_PAGE_SIZE_QCOM: size_t, needs = "cl_qcom_ext_host_ptr", unit = Bytes)]
    page_size_qcom: usize,

    #[group("Imagination")]
    /// The allocation flags that the device honours.
    #[cl(
        CL_DEVICE_MEMORY_CAPABILITIES_IMG: cl_mem_alloc_flags_img,
        needs = "cl_img_mem_properties", optional,
    )]
    memory_capabilities_img: MemAllocFlagsImg,
    /// The orders in which work-groups can be scheduled.
    #[cl(
        CL_DEVICE_SCHEDULING_CONTROLS_CAPABILITIES_IMG = 0x4222: cl_device_scheduling_controls_capabilities_img,
        needs = "cl_img_scheduling_controls",
    )]
    scheduling_controls_capabilities_img: SchedulingControlsImg,
    /// The shared virtual memory left when work-groups run twice for safety.
    #[cl(
        CL_DEVICE_WORKGROUP_PROTECTION_SVM_CAPABILITIES_IMG = 0x40DA: cl_device_svm_capabilities,
        needs = "cl_img_safety_mechanisms",
    )]
    workgroup_protection_svm_capabilities_img: SvmCapabilities,
    /// The device-side enqueueing left when work-groups run twice for safety.
    #[cl(
        CL_DEVICE_WORKGROUP_PROTECTION_DEVICE_ENQUEUE_CAPABILITIES_IMG = 0x40DB: cl_device_device_enqueue_capabilities,
        needs = "cl_img_safety_mechanisms",
    )]
    workgroup_protection_device_enqueue_capabilities_img: DeviceEnqueueCapabilities,
    /// The memory set aside for safety checks.
    #[cl(
        CL_DEVICE_SAFETY_MEM_SIZE_IMG = 0x40DC: cl_ulong, needs = "cl_img_safety_mechanisms",
        unit = Bytes,
    )]
    safety_mem_size_img: u64,
}

/// What a context answers: `clGetContextInfo`.
#[params(prefix = "CL_CONTEXT_", getters)]
struct Context {
    /// How many references the context has.
    #[cl(CL_CONTEXT_REFERENCE_COUNT: cl_uint, changes)]
    reference_count: u32,
    /// The context's devices.
    #[cl(CL_CONTEXT_DEVICES: cl_device_id[])]
    devices: Vec<Device>,
    /// How many devices the context has.
    #[cl(CL_CONTEXT_NUM_DEVICES: cl_uint, since = "1.1")]
    num_devices: u32,
    /// The properties that it was created with.
    #[cl(CL_CONTEXT_PROPERTIES: cl_context_properties[])]
    properties: Pairs<ContextKey>,
    /// Whether Direct3D 10 resources made as shared are the faster ones.
    #[cl(CL_CONTEXT_D3D10_PREFER_SHARED_RESOURCES_KHR: cl_bool, needs = "cl_khr_d3d10_sharing")]
    d3d10_prefer_shared_resources_khr: bool,
    /// Whether Direct3D 11 resources made as shared are the faster ones.
    #[cl(CL_CONTEXT_D3D11_PREFER_SHARED_RESOURCES_KHR: cl_bool, needs = "cl_khr_d3d11_sharing")]
    d3d11_prefer_shared_resources_khr: bool,
}

/// What a command queue answers: `clGetCommandQueueInfo`.
#[params(prefix = "CL_QUEUE_", getters)]
struct Queue {
    /// The queue's context.
    #[cl(CL_QUEUE_CONTEXT: cl_context)]
    context: Context,
    /// The queue's device.
    #[cl(CL_QUEUE_DEVICE: cl_device_id)]
    device: Device,
    /// How many references the queue has.
    #[cl(CL_QUEUE_REFERENCE_COUNT: cl_uint, changes)]
    reference_count: u32,
    /// The queue's flags.
    #[cl(CL_QUEUE_PROPERTIES: cl_command_queue_properties)]
    properties: QueueFlags,
    /// The list that it was created with; empty after the OpenCL 1.x call.
    #[cl(CL_QUEUE_PROPERTIES_ARRAY: cl_queue_properties[], since = "3.0")]
    properties_array: Pairs<QueueKey>,
    /// The size of an on-device queue.
    #[cl(CL_QUEUE_SIZE: cl_uint, since = "2.0", unit = Bytes, optional)]
    size: u32,
    /// The device's default on-device queue.
    #[cl(CL_QUEUE_DEVICE_DEFAULT: cl_command_queue, since = "2.1", changes)]
    device_default: Option<DeviceQueue>,
    /// The family that the queue belongs to.
    #[cl(CL_QUEUE_FAMILY_INTEL: cl_uint, needs = "cl_intel_command_queue_families")]
    family_intel: u32,
    /// The queue's place in its family.
    #[cl(CL_QUEUE_INDEX_INTEL: cl_uint, needs = "cl_intel_command_queue_families")]
    index_intel: u32,
}

/// What a buffer, image or pipe answers: `clGetMemObjectInfo`.
#[params(prefix = "CL_MEM_", getters)]
struct Mem {
    /// Which kind of memory object this is.
    #[cl(CL_MEM_TYPE: cl_mem_object_type)]
    mem_type: MemObjectType,
    /// The flags that it was created with.
    #[cl(CL_MEM_FLAGS: cl_mem_flags)]
    flags: MemFlags,
    /// The size of its storage.
    #[cl(CL_MEM_SIZE: size_t, unit = Bytes)]
    size: usize,
    /// The host memory that it was made over.
    #[cl(CL_MEM_HOST_PTR: void*)]
    host_ptr: Option<Handle>,
    /// How many mappings are open.
    #[cl(CL_MEM_MAP_COUNT: cl_uint, changes)]
    map_count: u32,
    /// How many references it has.
    #[cl(CL_MEM_REFERENCE_COUNT: cl_uint, changes)]
    reference_count: u32,
    /// Its context.
    #[cl(CL_MEM_CONTEXT: cl_context)]
    context: Context,
    /// The object whose storage it shares.
    #[cl(CL_MEM_ASSOCIATED_MEMOBJECT: cl_mem, since = "1.1")]
    associated_memobject: Option<Memory>,
    /// Where a sub-buffer starts in its parent.
    #[cl(CL_MEM_OFFSET: size_t, since = "1.1", unit = Bytes)]
    offset: usize,
    /// Whether it was made over shared virtual memory.
    #[cl(CL_MEM_USES_SVM_POINTER: cl_bool, since = "2.0")]
    uses_svm_pointer: bool,
    /// Whether it was made over Arm's shared virtual memory.
    #[cl(CL_MEM_USES_SVM_POINTER_ARM: cl_bool, needs = "cl_arm_shared_virtual_memory")]
    uses_svm_pointer_arm: bool,
    /// The properties that it was created with.
    #[cl(CL_MEM_PROPERTIES: cl_mem_properties[], since = "3.0")]
    properties: Pairs<MemKey>,
    /// Its address on each device of its context.
    #[cl(
        CL_MEM_DEVICE_ADDRESS_EXT: cl_mem_device_address_ext[],
        needs = "cl_ext_buffer_device_address", unit = Hex,
    )]
    device_address_ext: Vec<u64>,
    /// The kind of adapter behind a media surface.
    #[cl(
        CL_MEM_DX9_MEDIA_ADAPTER_TYPE_KHR: cl_dx9_media_adapter_type_khr,
        needs = "cl_khr_dx9_media_sharing",
    )]
    dx9_media_adapter_type_khr: MediaAdapterType,
    /// The media surface that it was made from.
    #[cl(
        CL_MEM_DX9_MEDIA_SURFACE_INFO_KHR: cl_dx9_surface_info_khr,
        needs = "cl_khr_dx9_media_sharing",
    )]
    dx9_media_surface_info_khr: Dx9SurfaceInfo,
    /// The Direct3D 10 resource that it was made from.
    #[cl(
        CL_MEM_D3D10_RESOURCE_KHR: ID3D10Resource*, alias = CL_MEM_D3D10_RESOURCE_NV,
        needs = "cl_khr_d3d10_sharing", needs = "cl_nv_d3d10_sharing",
    )]
    d3d10_resource_khr: Handle,
    /// The Direct3D 11 resource that it was made from.
    #[cl(
        CL_MEM_D3D11_RESOURCE_KHR: ID3D11Resource*, alias = CL_MEM_D3D11_RESOURCE_NV,
        needs = "cl_khr_d3d11_sharing", needs = "cl_nv_d3d11_sharing",
    )]
    d3d11_resource_khr: Handle,
    /// The Direct3D 9 resource that it was made from.
    #[cl(
        CL_MEM_DX9_RESOURCE_INTEL: IDirect3DResource9*, alias = CL_MEM_D3D9_RESOURCE_NV,
        needs = "cl_intel_dx9_media_sharing", needs = "cl_nv_d3d9_sharing",
    )]
    dx9_resource_intel: Handle,
    /// That resource's sharing handle.
    #[cl(CL_MEM_DX9_SHARED_HANDLE_INTEL: HANDLE, needs = "cl_intel_dx9_media_sharing")]
    dx9_shared_handle_intel: Option<Handle>,
    /// The VA-API surface that it was made from.
    #[cl(CL_MEM_VA_API_MEDIA_SURFACE_INTEL: VASurfaceID*, needs = "cl_intel_va_api_media_sharing")]
    va_api_media_surface_intel: Handle,
}

/// What an image answers: `clGetImageInfo`.
#[params(prefix = "CL_IMAGE_", getters)]
struct Image {
    /// Its channels and their type.
    #[cl(CL_IMAGE_FORMAT: cl_image_format)]
    format: ImageFormat,
    /// The size of one pixel.
    #[cl(CL_IMAGE_ELEMENT_SIZE: size_t, unit = Bytes)]
    element_size: usize,
    /// The distance from one row to the next.
    #[cl(CL_IMAGE_ROW_PITCH: size_t, unit = Bytes)]
    row_pitch: usize,
    /// The distance from one slice or layer to the next; 0 without any.
    #[cl(CL_IMAGE_SLICE_PITCH: size_t, unit = Bytes)]
    slice_pitch: usize,
    /// Its width.
    #[cl(CL_IMAGE_WIDTH: size_t, unit = Pixels)]
    width: usize,
    /// Its height; 0 for a 1D image.
    #[cl(CL_IMAGE_HEIGHT: size_t, unit = Pixels)]
    height: usize,
    /// Its depth; 0 unless it is a 3D image.
    #[cl(CL_IMAGE_DEPTH: size_t, unit = Pixels)]
    depth: usize,
    /// Its layers; 0 unless it is an array.
    #[cl(CL_IMAGE_ARRAY_SIZE: size_t, since = "1.2")]
    array_size: usize,
    /// The buffer that it was made over. Deprecated by OpenCL 2.0.
    #[cl(CL_IMAGE_BUFFER: cl_mem, since = "1.2")]
    buffer: Option<Memory>,
    /// Its mipmap levels.
    #[cl(CL_IMAGE_NUM_MIP_LEVELS: cl_uint, since = "1.2")]
    num_mip_levels: u32,
    /// Its samples for each pixel.
    #[cl(CL_IMAGE_NUM_SAMPLES: cl_uint, since = "1.2")]
    num_samples: u32,
    /// The plane of the media surface that it shows.
    #[cl(CL_IMAGE_DX9_MEDIA_PLANE_KHR: cl_uint, needs = "cl_khr_dx9_media_sharing")]
    dx9_media_plane_khr: u32,
    /// The Direct3D 10 subresource that it shows.
    #[cl(
        CL_IMAGE_D3D10_SUBRESOURCE_KHR: cl_uint, alias = CL_IMAGE_D3D10_SUBRESOURCE_NV,
        needs = "cl_khr_d3d10_sharing", needs = "cl_nv_d3d10_sharing",
    )]
    d3d10_subresource_khr: u32,
    /// The Direct3D 11 subresource that it shows.
    #[cl(
        CL_IMAGE_D3D11_SUBRESOURCE_KHR: cl_uint, alias = CL_IMAGE_D3D11_SUBRESOURCE_NV,
        needs = "cl_khr_d3d11_sharing", needs = "cl_nv_d3d11_sharing",
    )]
    d3d11_subresource_khr: u32,
    /// The face of the Direct3D 9 cube map that it shows.
    #[cl(CL_IMAGE_D3D9_FACE_NV = 0x4028: D3DCUBEMAP_FACES, needs = "cl_nv_d3d9_sharing")]
    d3d9_face_nv: u32,
    /// The Direct3D 9 mipmap level that it shows.
    #[cl(CL_IMAGE_D3D9_LEVEL_NV = 0x4029: UINT, needs = "cl_nv_d3d9_sharing")]
    d3d9_level_nv: u32,
    /// The plane of the Direct3D 9 surface that it shows.
    #[cl(CL_IMAGE_DX9_PLANE_INTEL: UINT, needs = "cl_intel_dx9_media_sharing")]
    dx9_plane_intel: u32,
    /// The plane of the VA-API surface that it shows.
    #[cl(CL_IMAGE_VA_API_PLANE_INTEL: cl_uint, needs = "cl_intel_va_api_media_sharing")]
    va_api_plane_intel: u32,
    /// The plane of the EGL image that it shows.
    #[cl(CL_EGL_YUV_PLANE_INTEL: cl_int, needs = "cl_intel_egl_image_yuv")]
    egl_yuv_plane_intel: i32,
}

/// What a pipe answers: `clGetPipeInfo`.
#[params(prefix = "CL_PIPE_")]
struct Pipe {
    /// The size of one packet.
    #[cl(CL_PIPE_PACKET_SIZE: cl_uint, since = "2.0", unit = Bytes)]
    packet_size: u32,
    /// How many packets the pipe holds.
    #[cl(CL_PIPE_MAX_PACKETS: cl_uint, since = "2.0")]
    max_packets: u32,
    /// The properties that it was created with.
    #[cl(CL_PIPE_PROPERTIES: cl_pipe_properties[], since = "3.0")]
    properties: Pairs<PipeKey>,
}

/// What a sampler answers: `clGetSamplerInfo`.
#[params(prefix = "CL_SAMPLER_", getters)]
struct Sampler {
    /// How many references the sampler has.
    #[cl(CL_SAMPLER_REFERENCE_COUNT: cl_uint, changes)]
    reference_count: u32,
    /// Its context.
    #[cl(CL_SAMPLER_CONTEXT: cl_context)]
    context: Context,
    /// Whether coordinates run from 0 to 1.
    #[cl(CL_SAMPLER_NORMALIZED_COORDS: cl_bool)]
    normalized_coords: bool,
    /// What it reads outside the image.
    #[cl(CL_SAMPLER_ADDRESSING_MODE: cl_addressing_mode)]
    addressing_mode: AddressingMode,
    /// How it reads between pixels.
    #[cl(CL_SAMPLER_FILTER_MODE: cl_filter_mode)]
    filter_mode: FilterMode,
    /// The properties that it was created with.
    #[cl(CL_SAMPLER_PROPERTIES: cl_sampler_properties[], since = "3.0")]
    properties: Pairs<SamplerKey>,
}

/// What a program answers: `clGetProgramInfo`.
#[params(prefix = "CL_PROGRAM_", getters)]
struct Program {
    /// How many references the program has.
    #[cl(CL_PROGRAM_REFERENCE_COUNT: cl_uint, changes)]
    reference_count: u32,
    /// Its context.
    #[cl(CL_PROGRAM_CONTEXT: cl_context)]
    context: Context,
    /// How many devices it is for.
    #[cl(CL_PROGRAM_NUM_DEVICES: cl_uint)]
    num_devices: u32,
    /// The devices that it is for.
    #[cl(CL_PROGRAM_DEVICES: cl_device_id[])]
    devices: Vec<Device>,
    /// Its source; may be empty if it was made from anything else.
    #[cl(CL_PROGRAM_SOURCE: char[], verbatim)]
    source: String,
    /// The intermediate code that it was made from.
    #[cl(
        CL_PROGRAM_IL: char[], alias = CL_PROGRAM_IL_KHR, since = "2.1",
        needs = "cl_khr_il_program",
    )]
    il: Vec<u8>,
    /// The size of its binary for each device.
    #[cl(CL_PROGRAM_BINARY_SIZES: size_t[], changes, unit = Bytes)]
    binary_sizes: Vec<usize>,
    /// Its binary for each device, written through pointers that the caller supplies.
    #[cl(CL_PROGRAM_BINARIES: unsigned char*[], changes, manual)]
    binaries: Vec<Handle>,
    /// How many kernels it has.
    #[cl(CL_PROGRAM_NUM_KERNELS: size_t, since = "1.2", changes)]
    num_kernels: usize,
    /// The names of its kernels.
    #[cl(CL_PROGRAM_KERNEL_NAMES: char[], since = "1.2", changes, split = ';')]
    kernel_names: Vec<String>,
    /// Whether constructors run before its first kernel. Deprecated by OpenCL 3.0.
    #[cl(CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT: cl_bool, since = "2.2", changes)]
    scope_global_ctors_present: bool,
    /// Whether destructors run when it is released. Deprecated by OpenCL 3.0.
    #[cl(CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT: cl_bool, since = "2.2", changes)]
    scope_global_dtors_present: bool,
    /// How many host pipes it declares.
    #[cl(
        CL_PROGRAM_NUM_HOST_PIPES_INTEL: size_t, needs = "cl_intel_program_scope_host_pipe",
        changes,
    )]
    num_host_pipes_intel: usize,
    /// The names of its host pipes.
    #[cl(
        CL_PROGRAM_HOST_PIPE_NAMES_INTEL: char[], needs = "cl_intel_program_scope_host_pipe",
        changes, split = ';',
    )]
    host_pipe_names_intel: Vec<String>,
}

/// What a program answers for one device: `clGetProgramBuildInfo`.
#[params(prefix = "CL_PROGRAM_", getters)]
struct ProgramBuild {
    /// How the last build went.
    #[cl(CL_PROGRAM_BUILD_STATUS: cl_build_status, changes)]
    build_status: BuildStatus,
    /// The options of the last build.
    #[cl(CL_PROGRAM_BUILD_OPTIONS: char[], changes)]
    build_options: String,
    /// What the compiler said in the last build.
    #[cl(CL_PROGRAM_BUILD_LOG: char[], changes, verbatim)]
    build_log: String,
    /// How far its binary is from being runnable.
    #[cl(CL_PROGRAM_BINARY_TYPE: cl_program_binary_type, since = "1.2", changes)]
    binary_type: BinaryType,
    /// The room that its program-scope variables take.
    #[cl(CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE: size_t, since = "2.0", changes, unit = Bytes)]
    build_global_variable_total_size: usize,
}

/// What a kernel answers: `clGetKernelInfo`.
#[params(prefix = "CL_KERNEL_", getters)]
struct Kernel {
    /// The kernel's name.
    #[cl(CL_KERNEL_FUNCTION_NAME: char[])]
    function_name: String,
    /// How many arguments it takes.
    #[cl(CL_KERNEL_NUM_ARGS: cl_uint)]
    num_args: u32,
    /// How many references it has.
    #[cl(CL_KERNEL_REFERENCE_COUNT: cl_uint, changes)]
    reference_count: u32,
    /// Its context.
    #[cl(CL_KERNEL_CONTEXT: cl_context)]
    context: Context,
    /// The program that it comes from.
    #[cl(CL_KERNEL_PROGRAM: cl_program)]
    program: Program,
    /// The attributes on it in the source.
    #[cl(CL_KERNEL_ATTRIBUTES: char[], since = "1.2")]
    attributes: String,
    /// The most warps of it that fit a compute unit.
    #[cl(CL_KERNEL_MAX_WARP_COUNT_ARM: cl_uint, needs = "cl_arm_scheduling_controls", optional)]
    max_warp_count_arm: u32,
}

/// What a kernel answers for one argument: `clGetKernelArgInfo`.
#[params(prefix = "CL_KERNEL_ARG_", getters)]
struct KernelArg {
    /// The argument's address space.
    #[cl(CL_KERNEL_ARG_ADDRESS_QUALIFIER: cl_kernel_arg_address_qualifier, since = "1.2")]
    address_qualifier: AddressSpace,
    /// Whether an image or pipe is read, written or both.
    #[cl(CL_KERNEL_ARG_ACCESS_QUALIFIER: cl_kernel_arg_access_qualifier, since = "1.2")]
    access_qualifier: ArgAccess,
    /// Its type as the source spells it, without qualifiers.
    #[cl(CL_KERNEL_ARG_TYPE_NAME: char[], since = "1.2")]
    type_name: String,
    /// The qualifiers on its type.
    #[cl(CL_KERNEL_ARG_TYPE_QUALIFIER: cl_kernel_arg_type_qualifier, since = "1.2")]
    type_qualifier: ArgTypeQualifier,
    /// Its name.
    #[cl(CL_KERNEL_ARG_NAME: char[], since = "1.2")]
    name: String,
}

/// What a kernel answers for one device: `clGetKernelWorkGroupInfo`.
#[params(prefix = "CL_KERNEL_", getters)]
struct KernelWorkGroup {
    /// The largest work-group for this kernel.
    #[cl(CL_KERNEL_WORK_GROUP_SIZE: size_t)]
    work_group_size: usize,
    /// The work-group size that its source demands, or zeros.
    #[cl(CL_KERNEL_COMPILE_WORK_GROUP_SIZE: size_t[3])]
    compile_work_group_size: Vec<usize>,
    /// The local memory that it uses, with the arguments set so far.
    #[cl(CL_KERNEL_LOCAL_MEM_SIZE: cl_ulong, changes, unit = Bytes)]
    local_mem_size: u64,
    /// It runs best in work-groups that are a multiple of this.
    #[cl(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: size_t)]
    preferred_work_group_size_multiple: usize,
    /// The private memory that each work-item uses at the least.
    #[cl(CL_KERNEL_PRIVATE_MEM_SIZE: cl_ulong, unit = Bytes)]
    private_mem_size: u64,
    /// The largest launch of a built-in kernel, or on a custom device.
    #[cl(CL_KERNEL_GLOBAL_WORK_SIZE: size_t[3], since = "1.2", optional)]
    global_work_size: Vec<usize>,
    /// The memory that spilled registers take.
    #[cl(
        CL_KERNEL_SPILL_MEM_SIZE_INTEL: cl_ulong, needs = "cl_intel_required_subgroup_size",
        unit = Bytes,
    )]
    spill_mem_size_intel: u64,
    /// The allocations that it uses.
    #[cl(
        CL_KERNEL_ALLOCATIONS_INFO_INTEL = 0x425A: cl_kernel_allocation_info_intel[],
        needs = "cl_intel_kernel_allocations_info", changes,
    )]
    allocations_info_intel: Vec<KernelAllocationIntel>,
}

/// What a kernel answers about sub-groups: `clGetKernelSubGroupInfo`.
#[params(prefix = "CL_KERNEL_")]
struct KernelSubGroup {
    /// A work-group size that gives the number of sub-groups asked for.
    #[cl(CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT: size_t[], since = "2.1")]
    local_size_for_sub_group_count: Vec<usize>,
    /// The most sub-groups in one of its work-groups.
    #[cl(CL_KERNEL_MAX_NUM_SUB_GROUPS: size_t, since = "2.1")]
    max_num_sub_groups: usize,
    /// The number of sub-groups that its source demands, or 0.
    #[cl(CL_KERNEL_COMPILE_NUM_SUB_GROUPS: size_t, since = "2.1")]
    compile_num_sub_groups: usize,
    /// The largest sub-group at the work-group size given.
    #[cl(
        CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE: size_t,
        alias = CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE_KHR, since = "2.1",
        needs = "cl_khr_subgroups",
    )]
    max_sub_group_size_for_ndrange: usize,
    /// The number of sub-groups at the work-group size given.
    #[cl(
        CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE: size_t,
        alias = CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE_KHR, since = "2.1",
        needs = "cl_khr_subgroups",
    )]
    sub_group_count_for_ndrange: usize,
    /// The sub-group size that its source demands, or 0.
    #[cl(CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL: size_t, needs = "cl_intel_required_subgroup_size")]
    compile_sub_group_size_intel: usize,
}

/// What an event answers: `clGetEventInfo`.
#[params(prefix = "CL_EVENT_", getters)]
struct Event {
    /// The queue of its command; nothing for a user event.
    #[cl(CL_EVENT_COMMAND_QUEUE: cl_command_queue)]
    command_queue: Option<Queue>,
    /// Its context.
    #[cl(CL_EVENT_CONTEXT: cl_context, since = "1.1")]
    context: Context,
    /// Which kind of command it stands for.
    #[cl(CL_EVENT_COMMAND_TYPE: cl_command_type)]
    command_type: CommandType,
    /// How far the command has come; negative if it failed.
    #[cl(CL_EVENT_COMMAND_EXECUTION_STATUS: cl_int, changes)]
    command_execution_status: ExecutionStatus,
    /// How many references the event has.
    #[cl(CL_EVENT_REFERENCE_COUNT: cl_uint, changes)]
    reference_count: u32,
    /// Why the command ended.
    #[cl(
        CL_EVENT_COMMAND_TERMINATION_REASON_ARM: cl_command_termination_reason_arm,
        needs = "cl_arm_controlled_kernel_termination", changes,
    )]
    command_termination_reason_arm: TerminationReasonArm,
}

/// An event's time stamps: `clGetEventProfilingInfo`.
#[params(prefix = "CL_PROFILING_", getters)]
struct Profiling {
    /// When the host enqueued the command.
    #[cl(CL_PROFILING_COMMAND_QUEUED: cl_ulong, changes, unit = Nanoseconds)]
    command_queued: u64,
    /// When the device was handed it.
    #[cl(CL_PROFILING_COMMAND_SUBMIT: cl_ulong, changes, unit = Nanoseconds)]
    command_submit: u64,
    /// When it began to run.
    #[cl(CL_PROFILING_COMMAND_START: cl_ulong, changes, unit = Nanoseconds)]
    command_start: u64,
    /// When it finished.
    #[cl(CL_PROFILING_COMMAND_END: cl_ulong, changes, unit = Nanoseconds)]
    command_end: u64,
    /// When the kernels that it enqueued had finished too.
    #[cl(CL_PROFILING_COMMAND_COMPLETE: cl_ulong, since = "2.0", changes, unit = Nanoseconds)]
    command_complete: u64,
}

/// What a command buffer answers: `clGetCommandBufferInfoKHR`.
#[params(prefix = "CL_COMMAND_BUFFER_")]
struct CommandBuffer {
    /// The queues that it was recorded for.
    #[cl(
        CL_COMMAND_BUFFER_QUEUES_KHR = 0x1294: cl_command_queue[],
        needs = "cl_khr_command_buffer", beta,
    )]
    queues_khr: Vec<Handle>,
    /// How many queues it was recorded for.
    #[cl(CL_COMMAND_BUFFER_NUM_QUEUES_KHR = 0x1295: cl_uint, needs = "cl_khr_command_buffer", beta)]
    num_queues_khr: u32,
    /// How many references it has.
    #[cl(
        CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR = 0x1296: cl_uint, needs = "cl_khr_command_buffer",
        beta, changes,
    )]
    reference_count_khr: u32,
    /// Whether it is still recording.
    #[cl(
        CL_COMMAND_BUFFER_STATE_KHR = 0x1297: cl_command_buffer_state_khr,
        needs = "cl_khr_command_buffer", beta, changes,
    )]
    state_khr: CommandBufferState,
    /// The properties that it was created with.
    #[cl(
        CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR = 0x1298: cl_command_buffer_properties_khr[],
        needs = "cl_khr_command_buffer", beta,
    )]
    properties_array_khr: Pairs<CommandBufferKey>,
    /// Its context.
    #[cl(CL_COMMAND_BUFFER_CONTEXT_KHR = 0x1299: cl_context, needs = "cl_khr_command_buffer", beta)]
    context_khr: Handle,
}

/// What a recorded command answers: `clGetMutableCommandInfoKHR`.
#[params(prefix = "CL_MUTABLE_")]
struct MutableCommand {
    /// The queue that it was recorded for.
    #[cl(
        CL_MUTABLE_COMMAND_COMMAND_QUEUE_KHR = 0x12A0: cl_command_queue,
        needs = "cl_khr_command_buffer_mutable_dispatch", beta,
    )]
    command_command_queue_khr: Handle,
    /// The command buffer that holds it.
    #[cl(
        CL_MUTABLE_COMMAND_COMMAND_BUFFER_KHR = 0x12A1: cl_command_buffer_khr,
        needs = "cl_khr_command_buffer_mutable_dispatch", beta,
    )]
    command_command_buffer_khr: Handle,
    /// Which kind of command it is.
    #[cl(
        CL_MUTABLE_COMMAND_COMMAND_TYPE_KHR = 0x12AD: cl_command_type,
        needs = "cl_khr_command_buffer_mutable_dispatch", beta,
    )]
    command_command_type_khr: CommandType,
    /// The properties that it was recorded with.
    #[cl(
        CL_MUTABLE_COMMAND_PROPERTIES_ARRAY_KHR = 0x12A2: cl_command_properties_khr[],
        alias = CL_MUTABLE_DISPATCH_PROPERTIES_ARRAY_KHR,
        needs = "cl_khr_command_buffer_mutable_dispatch", beta,
    )]
    command_properties_array_khr: Pairs<CommandKey>,
    /// The kernel that it launches.
    #[cl(
        CL_MUTABLE_DISPATCH_KERNEL_KHR = 0x12A3: cl_kernel,
        needs = "cl_khr_command_buffer_mutable_dispatch", beta,
    )]
    dispatch_kernel_khr: Handle,
    /// How many dimensions its launch has.
    #[cl(
        CL_MUTABLE_DISPATCH_DIMENSIONS_KHR = 0x12A4: cl_uint,
        needs = "cl_khr_command_buffer_mutable_dispatch", beta,
    )]
    dispatch_dimensions_khr: u32,
    /// Where its launch starts.
    #[cl(
        CL_MUTABLE_DISPATCH_GLOBAL_WORK_OFFSET_KHR = 0x12A5: size_t[],
        needs = "cl_khr_command_buffer_mutable_dispatch", beta, changes,
    )]
    dispatch_global_work_offset_khr: Vec<usize>,
    /// The size of its launch.
    #[cl(
        CL_MUTABLE_DISPATCH_GLOBAL_WORK_SIZE_KHR = 0x12A6: size_t[],
        needs = "cl_khr_command_buffer_mutable_dispatch", beta, changes,
    )]
    dispatch_global_work_size_khr: Vec<usize>,
    /// The size of its work-groups.
    #[cl(
        CL_MUTABLE_DISPATCH_LOCAL_WORK_SIZE_KHR = 0x12A7: size_t[],
        needs = "cl_khr_command_buffer_mutable_dispatch", beta, changes,
    )]
    dispatch_local_work_size_khr: Vec<usize>,
}

/// What a semaphore answers: `clGetSemaphoreInfoKHR`.
#[params(prefix = "CL_SEMAPHORE_")]
struct Semaphore {
    /// Its context.
    #[cl(CL_SEMAPHORE_CONTEXT_KHR: cl_context, needs = "cl_khr_semaphore")]
    context_khr: Handle,
    /// How many references it has.
    #[cl(CL_SEMAPHORE_REFERENCE_COUNT_KHR: cl_uint, needs = "cl_khr_semaphore", changes)]
    reference_count_khr: u32,
    /// The list that it was created with, word by word: some keys take a list of values.
    #[cl(CL_SEMAPHORE_PROPERTIES_KHR: cl_semaphore_properties_khr[], needs = "cl_khr_semaphore")]
    properties_khr: Vec<SemaphoreWord>,
    /// Its current value.
    #[cl(CL_SEMAPHORE_PAYLOAD_KHR: cl_semaphore_payload_khr, needs = "cl_khr_semaphore", changes)]
    payload_khr: u64,
    /// Which kind of semaphore it is.
    #[cl(CL_SEMAPHORE_TYPE_KHR: cl_semaphore_type_khr, needs = "cl_khr_semaphore")]
    type_khr: SemaphoreType,
    /// The handles as which it can be shared.
    #[cl(
        CL_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR: cl_external_semaphore_handle_type_khr[],
        needs = "cl_khr_external_semaphore",
    )]
    export_handle_types_khr: Vec<SemaphoreHandleType>,
    /// Whether it can be shared.
    #[cl(CL_SEMAPHORE_EXPORTABLE_KHR: cl_bool, needs = "cl_khr_external_semaphore")]
    exportable_khr: bool,
    /// The devices that can use it.
    #[cl(CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR: cl_device_id[], needs = "cl_khr_semaphore")]
    device_handle_list_khr: Vec<Handle>,
    /// The same under the name and number that early revisions gave it.
    #[cl(CL_DEVICE_HANDLE_LIST_KHR = 0x2051: cl_device_id[], needs = "cl_khr_semaphore", optional)]
    cl_device_handle_list_khr: Vec<Handle>,
}

/// Which devices suit an OpenGL context: `clGetGLContextInfoKHR`.
#[params(prefix = "CL_")]
struct GlContext {
    /// The device that runs the OpenGL context now.
    #[cl(CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR: cl_device_id, needs = "cl_khr_gl_sharing", changes)]
    current_device_for_gl_context_khr: Option<Handle>,
    /// The devices that can share objects with it.
    #[cl(CL_DEVICES_FOR_GL_CONTEXT_KHR: cl_device_id[], needs = "cl_khr_gl_sharing")]
    devices_for_gl_context_khr: Vec<Handle>,
}

/// What an image made from an OpenGL texture answers: `clGetGLTextureInfo`.
#[params(prefix = "CL_GL_")]
struct GlTexture {
    /// The OpenGL target that it was made from.
    #[cl(CL_GL_TEXTURE_TARGET: GLenum, needs = "cl_khr_gl_sharing")]
    texture_target: u32,
    /// The mipmap level that it shows.
    #[cl(CL_GL_MIPMAP_LEVEL: GLint, needs = "cl_khr_gl_sharing")]
    mipmap_level: i32,
    /// Its samples for each pixel.
    #[cl(CL_GL_NUM_SAMPLES: GLsizei, needs = "cl_khr_gl_msaa_sharing")]
    num_samples: i32,
}

/// What an image not yet made would need: `clGetImageRequirementsInfoEXT`.
#[params(prefix = "CL_IMAGE_REQUIREMENTS_")]
struct ImageRequirements {
    /// Its row pitch must be a multiple of this.
    #[cl(
        CL_IMAGE_REQUIREMENTS_ROW_PITCH_ALIGNMENT_EXT: size_t,
        needs = "cl_ext_image_requirements_info", unit = Bytes,
    )]
    row_pitch_alignment_ext: usize,
    /// Its slice pitch must be a multiple of this.
    #[cl(
        CL_IMAGE_REQUIREMENTS_SLICE_PITCH_ALIGNMENT_EXT: size_t,
        needs = "cl_ext_image_from_buffer", unit = Bytes,
    )]
    slice_pitch_alignment_ext: usize,
    /// The alignment of host memory under it.
    #[cl(
        CL_IMAGE_REQUIREMENTS_BASE_ADDRESS_ALIGNMENT_EXT: size_t,
        needs = "cl_ext_image_requirements_info", unit = Bytes,
    )]
    base_address_alignment_ext: usize,
    /// The smallest buffer that can hold it.
    #[cl(
        CL_IMAGE_REQUIREMENTS_SIZE_EXT: size_t, needs = "cl_ext_image_requirements_info",
        unit = Bytes,
    )]
    size_ext: usize,
    /// The widest that it can be.
    #[cl(
        CL_IMAGE_REQUIREMENTS_MAX_WIDTH_EXT: cl_uint, needs = "cl_ext_image_requirements_info",
        unit = Pixels,
    )]
    max_width_ext: u32,
    /// The tallest that it can be.
    #[cl(
        CL_IMAGE_REQUIREMENTS_MAX_HEIGHT_EXT: cl_uint, needs = "cl_ext_image_requirements_info",
        unit = Pixels,
    )]
    max_height_ext: u32,
    /// The deepest that it can be.
    #[cl(
        CL_IMAGE_REQUIREMENTS_MAX_DEPTH_EXT: cl_uint, needs = "cl_ext_image_requirements_info",
        unit = Pixels,
    )]
    max_depth_ext: u32,
    /// The most layers that it can have.
    #[cl(
        CL_IMAGE_REQUIREMENTS_MAX_ARRAY_SIZE_EXT: cl_uint,
        needs = "cl_ext_image_requirements_info",
    )]
    max_array_size_ext: u32,
}

/// What is known of a pointer into Intel's unified memory: `clGetMemAllocInfoINTEL`.
#[params(prefix = "CL_MEM_ALLOC_")]
struct MemAllocIntel {
    /// Who owns the allocation.
    #[cl(
        CL_MEM_ALLOC_TYPE_INTEL: cl_unified_shared_memory_type_intel,
        needs = "cl_intel_unified_shared_memory",
    )]
    type_intel: UsmTypeIntel,
    /// The flags that it was made with.
    #[cl(
        CL_MEM_ALLOC_FLAGS_INTEL: cl_mem_alloc_flags_intel,
        needs = "cl_intel_unified_shared_memory",
    )]
    flags_intel: MemAllocFlagsIntel,
    /// Where it starts.
    #[cl(CL_MEM_ALLOC_BASE_PTR_INTEL: void*, needs = "cl_intel_unified_shared_memory")]
    base_ptr_intel: Option<Handle>,
    /// Its size.
    #[cl(CL_MEM_ALLOC_SIZE_INTEL: size_t, needs = "cl_intel_unified_shared_memory", unit = Bytes)]
    size_intel: usize,
    /// The device that it was made for.
    #[cl(CL_MEM_ALLOC_DEVICE_INTEL: cl_device_id, needs = "cl_intel_unified_shared_memory")]
    device_intel: Option<Handle>,
    /// The global memory that it was placed in.
    #[cl(CL_MEM_ALLOC_BUFFER_LOCATION_INTEL: cl_uint, needs = "cl_intel_mem_alloc_buffer_location")]
    buffer_location_intel: u32,
}

/// What is known of a pointer into shared virtual memory: `clGetSVMPointerInfoKHR`.
#[params(prefix = "CL_SVM_INFO_")]
struct SvmPointer {
    /// Which of the platform's kinds of memory the allocation is.
    #[cl(CL_SVM_INFO_TYPE_INDEX_KHR = 0x2088: cl_uint, needs = "cl_khr_unified_svm", beta)]
    type_index_khr: u32,
    /// What can be done with it.
    #[cl(
        CL_SVM_INFO_CAPABILITIES_KHR = 0x2089: cl_svm_capabilities_khr,
        needs = "cl_khr_unified_svm", beta,
    )]
    capabilities_khr: SvmTypeCapabilities,
    /// The properties that it was made with.
    #[cl(
        CL_SVM_INFO_PROPERTIES_KHR = 0x208A: cl_svm_alloc_properties_khr[],
        needs = "cl_khr_unified_svm", beta,
    )]
    properties_khr: Pairs<SvmAllocKey>,
    /// Who may not read or write it.
    #[cl(
        CL_SVM_INFO_ACCESS_FLAGS_KHR = 0x208B: cl_svm_alloc_access_flags_khr,
        needs = "cl_khr_unified_svm", beta,
    )]
    access_flags_khr: SvmAccessFlags,
    /// Where it starts.
    #[cl(CL_SVM_INFO_BASE_PTR_KHR = 0x419B: void*, needs = "cl_khr_unified_svm", beta)]
    base_ptr_khr: Option<Handle>,
    /// Its size.
    #[cl(CL_SVM_INFO_SIZE_KHR = 0x419C: size_t, needs = "cl_khr_unified_svm", beta, unit = Bytes)]
    size_khr: usize,
    /// The device that it was made for.
    #[cl(
        CL_SVM_INFO_ASSOCIATED_DEVICE_HANDLE_KHR = 0x419D: cl_device_id,
        needs = "cl_khr_unified_svm", beta,
    )]
    associated_device_handle_khr: Option<Handle>,
}

/// What a media accelerator answers: `clGetAcceleratorInfoINTEL`.
#[params(prefix = "CL_ACCELERATOR_")]
struct AcceleratorIntel {
    /// The settings that it was created with. Motion estimation is the only type there is.
    #[cl(
        CL_ACCELERATOR_DESCRIPTOR_INTEL: cl_motion_estimation_desc_intel,
        needs = "cl_intel_accelerator",
    )]
    descriptor_intel: MotionEstimationIntel,
    /// How many references it has.
    #[cl(CL_ACCELERATOR_REFERENCE_COUNT_INTEL: cl_uint, needs = "cl_intel_accelerator", changes)]
    reference_count_intel: u32,
    /// Its context.
    #[cl(CL_ACCELERATOR_CONTEXT_INTEL: cl_context, needs = "cl_intel_accelerator")]
    context_intel: Handle,
    /// What it accelerates.
    #[cl(CL_ACCELERATOR_TYPE_INTEL: cl_uint, needs = "cl_intel_accelerator")]
    type_intel: AcceleratorTypeIntel,
}

/// What an image over host memory would need: `clGetDeviceImageInfoQCOM`.
#[params(prefix = "CL_IMAGE_")]
struct DeviceImageQcom {
    /// The alignment of its rows.
    #[cl(CL_IMAGE_ROW_ALIGNMENT_QCOM: cl_uint, needs = "cl_qcom_ext_host_ptr", unit = Bytes)]
    row_alignment_qcom: u32,
    /// The alignment of its slices.
    #[cl(CL_IMAGE_SLICE_ALIGNMENT_QCOM: cl_uint, needs = "cl_qcom_ext_host_ptr", unit = Bytes)]
    slice_alignment_qcom: u32,
}

/// What the loader says of itself: `clGetICDLoaderInfoOCLICD`.
#[params(prefix = "CL_ICDL_")]
struct IcdLoader {
    /// The newest OpenCL version that it can pass on.
    #[cl(CL_ICDL_OCL_VERSION: char[], needs = "cl_loader_info")]
    ocl_version: VersionText,
    /// Its own version.
    #[cl(CL_ICDL_VERSION: char[], needs = "cl_loader_info")]
    version: String,
    /// Its name.
    #[cl(CL_ICDL_NAME: char[], needs = "cl_loader_info")]
    name: String,
    /// Who made it.
    #[cl(CL_ICDL_VENDOR: char[], needs = "cl_loader_info")]
    vendor: String,
}

/// What a layer says of itself: `clGetLayerInfo`.
#[params(prefix = "CL_LAYER_")]
struct Layer {
    /// The revision of the layer interface that it implements.
    #[cl(CL_LAYER_API_VERSION = 0x4240: cl_layer_api_version, needs = "cl_loader_layers")]
    api_version: u32,
    /// Its name.
    #[cl(CL_LAYER_NAME = 0x4241: char[], needs = "cl_loader_layers")]
    name: String,
}

/// A key in a queue's property list.
#[properties(cl_queue_properties as u64, prefix = "CL_QUEUE_")]
enum QueueKey {
    /// The property list of a host queue.
    QueueProperties {
        /// The queue's flags.
        #[cl(CL_QUEUE_PROPERTIES: cl_command_queue_properties)]
        properties: QueueFlags,
        /// How the queue ranks against others.
        #[cl(CL_QUEUE_PRIORITY_KHR: cl_queue_priority_khr, needs = "cl_khr_priority_hints")]
        priority_khr: Priority,
        /// How much energy its work may use.
        #[cl(CL_QUEUE_THROTTLE_KHR: cl_queue_throttle_khr, needs = "cl_khr_throttle_hints")]
        throttle_khr: Throttle,
        /// The queue's family, always given with its index.
        #[cl(CL_QUEUE_FAMILY_INTEL: cl_uint, needs = "cl_intel_command_queue_families")]
        family_intel: u32,
        /// The queue's place in its family.
        #[cl(CL_QUEUE_INDEX_INTEL: cl_uint, needs = "cl_intel_command_queue_families")]
        index_intel: u32,
        /// The hardware job slot that takes its work.
        #[cl(CL_QUEUE_JOB_SLOT_ARM: cl_uint, needs = "cl_arm_job_slot_selection")]
        job_slot_arm: u32,
        /// Whether kernels are gathered before they go to the device.
        #[cl(CL_QUEUE_KERNEL_BATCHING_ARM: cl_bool, needs = "cl_arm_scheduling_controls")]
        kernel_batching_arm: bool,
        /// Whether flushing is left to a thread of the driver.
        #[cl(CL_QUEUE_DEFERRED_FLUSH_ARM: cl_bool, needs = "cl_arm_scheduling_controls")]
        deferred_flush_arm: bool,
        /// The most compute units that its work may use.
        #[cl(CL_QUEUE_COMPUTE_UNIT_LIMIT_ARM: cl_uint, needs = "cl_arm_scheduling_controls")]
        compute_unit_limit_arm: u32,
        /// How many slices its work may use.
        #[cl(CL_QUEUE_SLICE_COUNT_INTEL = 0x10021: size_t, private)]
        slice_count_intel: usize,
        /// Whether its events carry hardware counters.
        #[cl(CL_QUEUE_MDAPI_PROPERTIES_INTEL = 0x425E: cl_bool, private)]
        mdapi_properties_intel: bool,
        /// Which set of counters; only 0 exists.
        #[cl(CL_QUEUE_MDAPI_CONFIGURATION_INTEL = 0x425F: cl_uint, private)]
        mdapi_configuration_intel: u32,
    },
    /// The property list of an on-device queue, which takes no hints.
    DeviceQueueProperties {
        /// The queue's flags, among them on-device and out-of-order.
        #[cl(CL_QUEUE_PROPERTIES: cl_command_queue_properties, since = "2.0")]
        properties: QueueFlags,
        /// Its size in bytes.
        #[cl(CL_QUEUE_SIZE: cl_uint, since = "2.0")]
        size: u32,
    },
    // Keys whose values' types are not published.
    CL_COMMAND_QUEUE_SCHEDULING_WORK_GROUP_SCHEDULING_ALGORITHM_IMG = 0x4223,
    CL_COMMAND_QUEUE_SCHEDULING_WORK_GROUP_ARBITRATION_ALGORITHM_IMG = 0x4224,
    CL_COMMAND_QUEUE_SCHEDULING_WORK_GROUP_EXECUTE_COUNT_IMG = 0x422B,
}

/// A key in a context's property list.
#[properties(cl_context_properties as isize, prefix = "CL_CONTEXT_")]
enum ContextKey {
    /// The property list of a context.
    ContextProperties {
        /// The platform of the context's devices.
        #[cl(CL_CONTEXT_PLATFORM: cl_platform_id)]
        platform: Handle,
        /// Whether the program orders the use of objects shared with other APIs.
        #[cl(CL_CONTEXT_INTEROP_USER_SYNC: cl_bool, since = "1.2")]
        interop_user_sync: bool,
        /// The memory that is cleared before a kernel runs.
        #[cl(CL_CONTEXT_MEMORY_INITIALIZE_KHR: cl_context_memory_initialize_khr, needs = "cl_khr_initialize_memory")]
        memory_initialize_khr: MemoryInitialize,
        /// Whether the context can be stopped with work in flight.
        #[cl(CL_CONTEXT_TERMINATE_KHR: cl_bool, needs = "cl_khr_terminate_context")]
        terminate_khr: bool,
        /// How fast the GPU should run.
        #[cl(CL_CONTEXT_PERF_HINT_QCOM: cl_perf_hint_qcom, needs = "cl_qcom_perf_hint")]
        perf_hint_qcom: PerfHintQcom,
        /// How the context's work ranks against that of others on the GPU.
        #[cl(CL_CONTEXT_PRIORITY_HINT_QCOM = 0x40C9: cl_uint, needs = "cl_qcom_priority_hint")]
        priority_hint_qcom: PriorityHintQcom,
        /// The bytes of room for what kernels print.
        #[cl(CL_PRINTF_BUFFERSIZE_ARM: size_t, needs = "cl_arm_printf")]
        printf_buffersize_arm: usize,
        /// The OpenGL context to share objects with.
        #[cl(CL_GL_CONTEXT_KHR: void*, needs = "cl_khr_gl_sharing")]
        gl_context_khr: Handle,
        /// That context's EGL display.
        #[cl(CL_EGL_DISPLAY_KHR: void*, needs = "cl_khr_gl_sharing")]
        egl_display_khr: Handle,
        /// That context's X11 display.
        #[cl(CL_GLX_DISPLAY_KHR: void*, needs = "cl_khr_gl_sharing")]
        glx_display_khr: Handle,
        /// That context's Windows device context.
        #[cl(CL_WGL_HDC_KHR: void*, needs = "cl_khr_gl_sharing")]
        wgl_hdc_khr: Handle,
        /// That context's macOS share group.
        #[cl(CL_CGL_SHAREGROUP_KHR: void*, needs = "cl_khr_gl_sharing")]
        cgl_sharegroup_khr: Handle,
        /// The Direct3D 10 device to share objects with.
        #[cl(CL_CONTEXT_D3D10_DEVICE_KHR: void*, needs = "cl_khr_d3d10_sharing")]
        d3d10_device_khr: Handle,
        /// The Direct3D 11 device to share objects with.
        #[cl(CL_CONTEXT_D3D11_DEVICE_KHR: void*, needs = "cl_khr_d3d11_sharing")]
        d3d11_device_khr: Handle,
        /// The Direct3D 9 device to share media surfaces with.
        #[cl(CL_CONTEXT_ADAPTER_D3D9_KHR: void*, needs = "cl_khr_dx9_media_sharing")]
        adapter_d3d9_khr: Handle,
        /// The Direct3D 9Ex device to share media surfaces with.
        #[cl(CL_CONTEXT_ADAPTER_D3D9EX_KHR: void*, needs = "cl_khr_dx9_media_sharing")]
        adapter_d3d9ex_khr: Handle,
        /// The DXVA device to share media surfaces with.
        #[cl(CL_CONTEXT_ADAPTER_DXVA_KHR: void*, needs = "cl_khr_dx9_media_sharing")]
        adapter_dxva_khr: Handle,
        /// The VA-API display to share surfaces with.
        #[cl(CL_CONTEXT_VA_API_DISPLAY_INTEL: void*, needs = "cl_intel_va_api_media_sharing")]
        va_api_display_intel: Handle,
        /// The Direct3D 9 device to share surfaces with, on older Intel drivers.
        #[cl(CL_CONTEXT_D3D9_DEVICE_INTEL: void*, needs = "cl_intel_dx9_media_sharing")]
        d3d9_device_intel: Handle,
        /// The Direct3D 9Ex device to share surfaces with, on older Intel drivers.
        #[cl(CL_CONTEXT_D3D9EX_DEVICE_INTEL: void*, needs = "cl_intel_dx9_media_sharing")]
        d3d9ex_device_intel: Handle,
        /// The DXVA device to share surfaces with, on older Intel drivers.
        #[cl(CL_CONTEXT_DXVA_DEVICE_INTEL: void*, needs = "cl_intel_dx9_media_sharing")]
        dxva_device_intel: Handle,
        /// Which remarks on performance the driver sends to the context's callback.
        #[cl(
            CL_CONTEXT_SHOW_DIAGNOSTICS_INTEL: cl_diagnostic_verbose_level_intel,
            needs = "cl_intel_driver_diagnostics",
        )]
        show_diagnostics_intel: DiagnosticsLevelIntel,
        /// The safety mechanisms that apply to all of the context's commands.
        #[cl(
            CL_CONTEXT_SAFETY_PROPERTIES_IMG = 0x40D9: cl_context_safety_properties_img,
            needs = "cl_img_safety_mechanisms",
        )]
        safety_properties_img: ContextSafetyImg,
    },
    // Keys that only an adopted context can have.
    CL_PRINTF_CALLBACK_ARM,
    CL_CONTEXT_OFFLINE_DEVICES_AMD = 0x403F,
}

/// How a queue ranks against others on its device.
#[choice(cl_queue_priority_khr as u32)]
enum Priority {
    /// Ahead of the others.
    #[cl(CL_QUEUE_PRIORITY_HIGH_KHR)]
    High,
    /// As a queue with no hint.
    #[cl(CL_QUEUE_PRIORITY_MED_KHR)]
    Medium,
    /// Behind the others.
    #[cl(CL_QUEUE_PRIORITY_LOW_KHR)]
    Low,
}

/// How much energy a queue's work may use.
#[choice(cl_queue_throttle_khr as u32)]
enum Throttle {
    /// Full speed, and the most energy.
    #[cl(CL_QUEUE_THROTTLE_HIGH_KHR)]
    High,
    /// As a queue with no hint.
    #[cl(CL_QUEUE_THROTTLE_MED_KHR)]
    Medium,
    /// The least energy.
    #[cl(CL_QUEUE_THROTTLE_LOW_KHR)]
    Low,
}

/// How fast an Adreno GPU runs a context's work.
#[choice(cl_perf_hint_qcom as u32)]
enum PerfHintQcom {
    /// As fast as it can; the driver's default.
    #[cl(CL_PERF_HINT_HIGH_QCOM)]
    High,
    /// At a speed that follows the load.
    #[cl(CL_PERF_HINT_NORMAL_QCOM)]
    Normal,
    /// With the least energy.
    #[cl(CL_PERF_HINT_LOW_QCOM)]
    Low,
}

/// How a context ranks against others on an Adreno GPU.
#[choice(cl_uint as u32)]
enum PriorityHintQcom {
    /// Ahead of the others.
    #[cl(CL_PRIORITY_HINT_HIGH_QCOM = 0x40CA)]
    High,
    /// As a context with no hint.
    #[cl(CL_PRIORITY_HINT_NORMAL_QCOM = 0x40CB)]
    Normal,
    /// Behind the others.
    #[cl(CL_PRIORITY_HINT_LOW_QCOM = 0x40CC)]
    Low,
}

/// A place on the PCI bus.
#[record(cl_device_pci_bus_info_khr)]
struct PciAddress {
    /// The domain, or segment.
    domain: u32,
    /// The bus in that domain.
    bus: u32,
    /// The device on that bus.
    device: u32,
    /// The function of that device.
    function: u32,
}

/// As `lspci` writes it.
impl std::fmt::Display for PciAddress {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:04x}:{:02x}:{:02x}.{:x}", self.domain, self.bus, self.device, self.function)
    }
}

/// A place on the PCI bus, as AMD's drivers give it.
#[record(cl_device_topology_amd)]
struct TopologyAmd {
    /// The kind of bus. The other fields hold only for PCIe.
    kind: TopologyTypeAmd,
    /// The bus.
    #[gap(17)]
    bus: u8,
    /// The device on that bus.
    device: u8,
    /// The function of that device.
    function: u8,
}

/// Queues of one kind on an Intel device.
#[record(cl_queue_family_properties_intel)]
struct QueueFamilyIntel {
    /// The flags that they can have.
    properties: QueueFlags,
    /// The commands that they take.
    capabilities: QueueCapabilitiesIntel,
    /// How many there are.
    count: u32,
    /// The family's name.
    name: String,
}

/// Which integer dot products have hardware behind them.
#[record(cl_device_integer_dot_product_acceleration_properties)]
struct DotProductAcceleration {
    /// Of two signed vectors.
    signed: bool,
    /// Of two unsigned vectors.
    unsigned: bool,
    /// Of one of each.
    mixed: bool,
    /// Of two signed vectors, added to a sum that saturates.
    saturating_signed: bool,
    /// Of two unsigned vectors, added to a sum that saturates.
    saturating_unsigned: bool,
    /// Of one of each, added to a sum that saturates.
    saturating_mixed: bool,
}

/// How an image stores a pixel.
#[record(cl_image_format)]
struct ImageFormat {
    /// Its channels.
    order: ChannelOrder,
    /// The type of each.
    channel_type: ChannelType,
}

/// A Direct3D 9 surface behind an image.
#[record(cl_dx9_surface_info_khr)]
struct Dx9SurfaceInfo {
    /// The `IDirect3DSurface9`.
    resource: Option<Handle>,
    /// Its sharing handle.
    shared_handle: Option<Handle>,
}

/// An allocation that a kernel uses.
#[record(cl_kernel_allocation_info_intel)]
struct KernelAllocationIntel {
    /// Where it starts.
    base: Option<Handle>,
    /// Its size in bytes.
    size: usize,
    /// Who owns it.
    kind: UsmTypeIntel,
    /// The argument that passes it, or -1 if none does.
    arg_index: i32,
}

/// How a media accelerator estimates motion. Each field holds one of the `CL_ME_*` constants.
#[record(cl_motion_estimation_desc_intel)]
struct MotionEstimationIntel {
    /// The size of the blocks that each get a vector.
    mb_block_type: u32,
    /// The precision of the vectors.
    subpixel_mode: u32,
    /// The transform applied before differences are summed.
    sad_adjust_mode: u32,
    /// How far around a block is searched.
    search_path_type: u32,
}

/// What kind of device something is.
#[flags(cl_device_type, prefix = "CL_DEVICE_TYPE_")]
enum DeviceType {
    CL_DEVICE_TYPE_DEFAULT,
    CL_DEVICE_TYPE_CPU,
    CL_DEVICE_TYPE_GPU,
    CL_DEVICE_TYPE_ACCELERATOR,
    CL_DEVICE_TYPE_CUSTOM,
}

/// Floating-point features at one precision.
#[flags(cl_device_fp_config, prefix = "CL_FP_")]
enum FpConfig {
    CL_FP_DENORM,
    CL_FP_INF_NAN,
    CL_FP_ROUND_TO_NEAREST,
    CL_FP_ROUND_TO_ZERO,
    CL_FP_ROUND_TO_INF,
    CL_FP_FMA,
    CL_FP_SOFT_FLOAT,
    CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT,
}

/// What a device can run.
#[flags(cl_device_exec_capabilities, prefix = "CL_EXEC_")]
enum ExecCapabilities {
    CL_EXEC_KERNEL,
    CL_EXEC_NATIVE_KERNEL,
}

/// How a queue behaves.
#[flags(cl_command_queue_properties, prefix = "CL_QUEUE_")]
enum QueueFlags {
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
    CL_QUEUE_PROFILING_ENABLE,
    CL_QUEUE_ON_DEVICE,
    CL_QUEUE_ON_DEVICE_DEFAULT,
    CL_QUEUE_THREAD_LOCAL_EXEC_ENABLE_INTEL,
    CL_QUEUE_NO_SYNC_OPERATIONS_INTEL,
}

/// Caches and memory nodes along which a device can be cut.
#[flags(cl_device_affinity_domain, prefix = "CL_DEVICE_AFFINITY_DOMAIN_")]
enum AffinityDomain {
    CL_DEVICE_AFFINITY_DOMAIN_NUMA,
    CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE,
    CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE,
    CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE,
    CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE,
    CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE,
}

/// Kinds of shared virtual memory.
#[flags(cl_device_svm_capabilities | cl_device_svm_capabilities_arm, prefix = "CL_DEVICE_SVM_")]
enum SvmCapabilities {
    CL_DEVICE_SVM_COARSE_GRAIN_BUFFER,
    CL_DEVICE_SVM_FINE_GRAIN_BUFFER,
    CL_DEVICE_SVM_FINE_GRAIN_SYSTEM,
    CL_DEVICE_SVM_ATOMICS,
}

/// What can be done with one kind of shared virtual memory. Unstable: its extension is in beta.
#[flags(cl_svm_capabilities_khr, prefix = "CL_SVM_CAPABILITY_")]
enum SvmTypeCapabilities {
    CL_SVM_CAPABILITY_SINGLE_ADDRESS_SPACE_KHR = 0x1,
    CL_SVM_CAPABILITY_SYSTEM_ALLOCATED_KHR = 0x2,
    CL_SVM_CAPABILITY_DEVICE_OWNED_KHR = 0x4,
    CL_SVM_CAPABILITY_DEVICE_UNASSOCIATED_KHR = 0x8,
    CL_SVM_CAPABILITY_CONTEXT_ACCESS_KHR = 0x10,
    CL_SVM_CAPABILITY_HOST_OWNED_KHR = 0x20,
    CL_SVM_CAPABILITY_HOST_READ_KHR = 0x40,
    CL_SVM_CAPABILITY_HOST_WRITE_KHR = 0x80,
    CL_SVM_CAPABILITY_HOST_MAP_KHR = 0x100,
    CL_SVM_CAPABILITY_DEVICE_READ_KHR = 0x200,
    CL_SVM_CAPABILITY_DEVICE_WRITE_KHR = 0x400,
    CL_SVM_CAPABILITY_DEVICE_ATOMIC_ACCESS_KHR = 0x800,
    CL_SVM_CAPABILITY_CONCURRENT_ACCESS_KHR = 0x1000,
    CL_SVM_CAPABILITY_CONCURRENT_ATOMIC_ACCESS_KHR = 0x2000,
    CL_SVM_CAPABILITY_INDIRECT_ACCESS_KHR = 0x4000,
}

/// Who may not read or write shared virtual memory. Unstable: its extension is in beta.
#[flags(cl_svm_alloc_access_flags_khr, prefix = "CL_SVM_ALLOC_ACCESS_")]
enum SvmAccessFlags {
    CL_SVM_ALLOC_ACCESS_HOST_NOREAD_KHR = 0x1,
    CL_SVM_ALLOC_ACCESS_HOST_NOWRITE_KHR = 0x2,
    CL_SVM_ALLOC_ACCESS_DEVICE_NOREAD_KHR = 0x100,
    CL_SVM_ALLOC_ACCESS_DEVICE_NOWRITE_KHR = 0x200,
}

/// Memory orders and scopes.
#[flags(cl_device_atomic_capabilities, prefix = "CL_DEVICE_ATOMIC_")]
enum AtomicCapabilities {
    CL_DEVICE_ATOMIC_ORDER_RELAXED,
    CL_DEVICE_ATOMIC_ORDER_ACQ_REL,
    CL_DEVICE_ATOMIC_ORDER_SEQ_CST,
    CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM,
    CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP,
    CL_DEVICE_ATOMIC_SCOPE_DEVICE,
    CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES,
}

/// Atomic operations on one floating-point type.
#[flags(cl_device_fp_atomic_capabilities_ext, prefix = "CL_DEVICE_")]
enum FpAtomicCapabilities {
    CL_DEVICE_GLOBAL_FP_ATOMIC_LOAD_STORE_EXT,
    CL_DEVICE_GLOBAL_FP_ATOMIC_ADD_EXT,
    CL_DEVICE_GLOBAL_FP_ATOMIC_MIN_MAX_EXT,
    CL_DEVICE_LOCAL_FP_ATOMIC_LOAD_STORE_EXT,
    CL_DEVICE_LOCAL_FP_ATOMIC_ADD_EXT,
    CL_DEVICE_LOCAL_FP_ATOMIC_MIN_MAX_EXT,
}

/// Support for kernels that enqueue kernels.
#[flags(cl_device_device_enqueue_capabilities, prefix = "CL_DEVICE_QUEUE_")]
enum DeviceEnqueueCapabilities {
    CL_DEVICE_QUEUE_SUPPORTED,
    CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT,
}

/// Inputs of integer dot products.
#[flags(cl_device_integer_dot_product_capabilities, prefix = "CL_DEVICE_INTEGER_DOT_PRODUCT_")]
enum DotProductCapabilities {
    CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED = 0x1,
    CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT = 0x2,
    CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR,
    CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR,
}

/// Scopes at which a kernel can read a clock.
#[flags(cl_device_kernel_clock_capabilities_khr, prefix = "CL_DEVICE_KERNEL_CLOCK_")]
enum KernelClockCapabilities {
    CL_DEVICE_KERNEL_CLOCK_SCOPE_DEVICE_KHR,
    CL_DEVICE_KERNEL_CLOCK_SCOPE_WORK_GROUP_KHR,
    CL_DEVICE_KERNEL_CLOCK_SCOPE_SUB_GROUP_KHR,
}

/// What can be stopped while work is in flight.
#[flags(cl_device_terminate_capability_khr, prefix = "CL_DEVICE_TERMINATE_CAPABILITY_")]
enum TerminateCapabilities {
    CL_DEVICE_TERMINATE_CAPABILITY_CONTEXT_KHR,
}

/// What recorded commands can do. Unstable: its extension is in beta.
#[flags(cl_device_command_buffer_capabilities_khr, prefix = "CL_COMMAND_BUFFER_CAPABILITY_")]
enum CommandBufferCapabilities {
    CL_COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR = 0x1,
    CL_COMMAND_BUFFER_CAPABILITY_DEVICE_SIDE_ENQUEUE_KHR = 0x2,
    CL_COMMAND_BUFFER_CAPABILITY_SIMULTANEOUS_USE_KHR = 0x4,
    CL_COMMAND_BUFFER_CAPABILITY_MULTIPLE_QUEUE_KHR = 0x10,
    CL_COMMAND_BUFFER_CAPABILITY_OUT_OF_ORDER_KHR = 0x8,
}

/// What command buffers can do across devices. Unstable: its extension is in beta.
#[flags(cl_platform_command_buffer_capabilities_khr, prefix = "CL_COMMAND_BUFFER_PLATFORM_")]
enum PlatformCommandBufferCapabilities {
    CL_COMMAND_BUFFER_PLATFORM_UNIVERSAL_SYNC_KHR = 0x1,
    CL_COMMAND_BUFFER_PLATFORM_REMAP_QUEUES_KHR = 0x2,
    CL_COMMAND_BUFFER_PLATFORM_AUTOMATIC_REMAP_KHR = 0x4,
}

/// Parts of a recorded launch. Unstable: its extension is in beta.
#[flags(cl_mutable_dispatch_fields_khr, prefix = "CL_MUTABLE_DISPATCH_")]
enum MutableDispatchFields {
    CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR = 0x1,
    CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR = 0x2,
    CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR = 0x4,
    CL_MUTABLE_DISPATCH_ARGUMENTS_KHR = 0x8,
    CL_MUTABLE_DISPATCH_EXEC_INFO_KHR = 0x10,
}

/// Where a memory object lives and who may touch it.
#[flags(cl_mem_flags, prefix = "CL_MEM_")]
enum MemFlags {
    CL_MEM_READ_WRITE,
    CL_MEM_WRITE_ONLY,
    CL_MEM_READ_ONLY,
    CL_MEM_USE_HOST_PTR,
    CL_MEM_ALLOC_HOST_PTR,
    CL_MEM_COPY_HOST_PTR,
    CL_MEM_HOST_WRITE_ONLY,
    CL_MEM_HOST_READ_ONLY,
    CL_MEM_HOST_NO_ACCESS,
    CL_MEM_SVM_FINE_GRAIN_BUFFER,
    CL_MEM_SVM_ATOMICS,
    CL_MEM_KERNEL_READ_AND_WRITE,
    CL_MEM_IMMUTABLE_EXT,
    CL_MEM_FORCE_HOST_MEMORY_INTEL,
    CL_MEM_NO_ACCESS_INTEL,
    CL_MEM_ACCESS_FLAGS_UNRESTRICTED_INTEL,
    CL_MEM_USE_UNCACHED_CPU_MEMORY_IMG,
    CL_MEM_USE_CACHED_CPU_MEMORY_IMG,
    CL_MEM_USE_GRALLOC_PTR_IMG,
    CL_MEM_EXT_HOST_PTR_QCOM,
    CL_MEM_PROTECTED_ALLOC_ARM,
}

/// Qualifiers on a kernel argument's type.
#[flags(cl_kernel_arg_type_qualifier, prefix = "CL_KERNEL_ARG_TYPE_")]
enum ArgTypeQualifier {
    CL_KERNEL_ARG_TYPE_CONST,
    CL_KERNEL_ARG_TYPE_RESTRICT,
    CL_KERNEL_ARG_TYPE_VOLATILE,
    CL_KERNEL_ARG_TYPE_PIPE,
}

/// Memory that is cleared before a kernel runs.
#[flags(cl_context_memory_initialize_khr, prefix = "CL_CONTEXT_MEMORY_INITIALIZE_")]
enum MemoryInitialize {
    CL_CONTEXT_MEMORY_INITIALIZE_LOCAL_KHR,
    CL_CONTEXT_MEMORY_INITIALIZE_PRIVATE_KHR,
}

/// Dot-product instructions on Intel's GPUs.
#[flags(cl_device_feature_capabilities_intel, prefix = "CL_DEVICE_FEATURE_FLAG_")]
enum FeatureCapabilitiesIntel {
    CL_DEVICE_FEATURE_FLAG_DP4A_INTEL,
    CL_DEVICE_FEATURE_FLAG_DPAS_INTEL,
}

/// What a device can do with one kind of Intel's unified memory.
#[flags(cl_device_unified_shared_memory_capabilities_intel, prefix = "CL_UNIFIED_SHARED_MEMORY_")]
enum UsmCapabilitiesIntel {
    CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL,
    CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL,
    CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL,
    CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL,
}

/// How Intel's unified memory is placed.
#[flags(cl_mem_alloc_flags_intel, prefix = "CL_MEM_ALLOC_")]
enum MemAllocFlagsIntel {
    CL_MEM_ALLOC_WRITE_COMBINED_INTEL,
    CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL,
    CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL,
}

/// The commands that a queue family takes. Empty means all of them.
#[flags(cl_command_queue_capabilities_intel, prefix = "CL_QUEUE_CAPABILITY_")]
enum QueueCapabilitiesIntel {
    CL_QUEUE_CAPABILITY_CREATE_SINGLE_QUEUE_EVENTS_INTEL,
    CL_QUEUE_CAPABILITY_CREATE_CROSS_QUEUE_EVENTS_INTEL,
    CL_QUEUE_CAPABILITY_SINGLE_QUEUE_EVENT_WAIT_LIST_INTEL,
    CL_QUEUE_CAPABILITY_CROSS_QUEUE_EVENT_WAIT_LIST_INTEL,
    CL_QUEUE_CAPABILITY_TRANSFER_BUFFER_INTEL,
    CL_QUEUE_CAPABILITY_TRANSFER_BUFFER_RECT_INTEL,
    CL_QUEUE_CAPABILITY_MAP_BUFFER_INTEL,
    CL_QUEUE_CAPABILITY_FILL_BUFFER_INTEL,
    CL_QUEUE_CAPABILITY_TRANSFER_IMAGE_INTEL,
    CL_QUEUE_CAPABILITY_MAP_IMAGE_INTEL,
    CL_QUEUE_CAPABILITY_FILL_IMAGE_INTEL,
    CL_QUEUE_CAPABILITY_TRANSFER_BUFFER_IMAGE_INTEL,
    CL_QUEUE_CAPABILITY_TRANSFER_IMAGE_BUFFER_INTEL,
    CL_QUEUE_CAPABILITY_MARKER_INTEL,
    CL_QUEUE_CAPABILITY_BARRIER_INTEL,
    CL_QUEUE_CAPABILITY_KERNEL_INTEL,
}

/// Scheduling controls on Arm's GPUs.
#[flags(cl_device_scheduling_controls_capabilities_arm, prefix = "CL_DEVICE_SCHEDULING_")]
enum SchedulingControlsArm {
    CL_DEVICE_SCHEDULING_KERNEL_BATCHING_ARM,
    CL_DEVICE_SCHEDULING_WORKGROUP_BATCH_SIZE_ARM,
    CL_DEVICE_SCHEDULING_WORKGROUP_BATCH_SIZE_MODIFIER_ARM,
    CL_DEVICE_SCHEDULING_DEFERRED_FLUSH_ARM,
    CL_DEVICE_SCHEDULING_REGISTER_ALLOCATION_ARM,
    CL_DEVICE_SCHEDULING_WARP_THROTTLING_ARM,
    CL_DEVICE_SCHEDULING_COMPUTE_UNIT_BATCH_QUEUE_SIZE_ARM,
    CL_DEVICE_SCHEDULING_COMPUTE_UNIT_LIMIT_ARM,
}

/// How a kernel can end its own launch.
#[flags(
    cl_device_controlled_termination_capabilities_arm,
    prefix = "CL_DEVICE_CONTROLLED_TERMINATION_"
)]
enum ControlledTerminationArm {
    CL_DEVICE_CONTROLLED_TERMINATION_SUCCESS_ARM,
    CL_DEVICE_CONTROLLED_TERMINATION_FAILURE_ARM,
    CL_DEVICE_CONTROLLED_TERMINATION_QUERY_ARM,
}

/// How memory is placed on Imagination's GPUs.
#[flags(cl_mem_alloc_flags_img, prefix = "CL_MEM_ALLOC_")]
enum MemAllocFlagsImg {
    CL_MEM_ALLOC_RELAX_REQUIREMENTS_IMG,
    CL_MEM_ALLOC_GPU_WRITE_COMBINE_IMG,
    CL_MEM_ALLOC_GPU_CACHED_IMG,
    CL_MEM_ALLOC_CPU_LOCAL_IMG,
    CL_MEM_ALLOC_GPU_LOCAL_IMG,
    CL_MEM_ALLOC_GPU_PRIVATE_IMG,
}

/// Scheduling controls on Imagination's GPUs.
#[flags(cl_device_scheduling_controls_capabilities_img, prefix = "CL_DEVICE_")]
enum SchedulingControlsImg {
    CL_DEVICE_WORK_GROUP_SCHEDULING_ALGORITHM_LINEAR_ORDER_IMG = 0x1,
    CL_DEVICE_WORK_GROUP_SCHEDULING_ALGORITHM_MORTON_ORDER_IMG = 0x2,
    CL_DEVICE_WORK_GROUP_SCHEDULING_ALGORITHM_TWOD_MORTON_ORDER_IMG = 0x4,
    CL_DEVICE_WORK_GROUP_SCHEDULING_ALGORITHM_THREED_MORTON_ORDER_IMG = 0x8,
    CL_DEVICE_WORK_GROUP_ARBITRATION_ALGORITHM_TASK_DEMAND_IMG = 0x100,
    CL_DEVICE_WORK_GROUP_ARBITRATION_ALGORITHM_ROUND_ROBIN_IMG = 0x200,
    CL_DEVICE_WORK_GROUP_EXECUTE_COUNT_IMG = 0x400,
}

/// Safety mechanisms of a context on Imagination's GPUs.
#[flags(cl_context_safety_properties_img, prefix = "CL_CONTEXT_")]
enum ContextSafetyImg {
    CL_CONTEXT_WORKGROUP_PROTECTION_IMG = 0x1,
    CL_CONTEXT_ENHANCED_EVENT_EXECUTION_STATUS_IMG = 0x2,
}

/// Kinds of remarks on performance from Intel's drivers.
#[flags(cl_diagnostic_verbose_level_intel, prefix = "CL_CONTEXT_DIAGNOSTICS_LEVEL_")]
enum DiagnosticsLevelIntel {
    CL_CONTEXT_DIAGNOSTICS_LEVEL_GOOD_INTEL,
    CL_CONTEXT_DIAGNOSTICS_LEVEL_BAD_INTEL,
    CL_CONTEXT_DIAGNOSTICS_LEVEL_NEUTRAL_INTEL,
}

/// How a command buffer may be used. Unstable: its extension is in beta.
#[flags(cl_bitfield, prefix = "CL_COMMAND_BUFFER_")]
enum CommandBufferFlags {
    CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR = 0x1,
    CL_COMMAND_BUFFER_MUTABLE_KHR = 0x2,
    CL_COMMAND_BUFFER_DEVICE_SIDE_SYNC_KHR = 0x4,
}

/// The outcome of an OpenCL call.
#[codes(cl_int as i32)]
enum Status {
    CL_SUCCESS,
    CL_DEVICE_NOT_FOUND,
    CL_DEVICE_NOT_AVAILABLE,
    CL_COMPILER_NOT_AVAILABLE,
    CL_MEM_OBJECT_ALLOCATION_FAILURE,
    CL_OUT_OF_RESOURCES,
    CL_OUT_OF_HOST_MEMORY,
    CL_PROFILING_INFO_NOT_AVAILABLE,
    CL_MEM_COPY_OVERLAP,
    CL_IMAGE_FORMAT_MISMATCH,
    CL_IMAGE_FORMAT_NOT_SUPPORTED,
    CL_BUILD_PROGRAM_FAILURE,
    CL_MAP_FAILURE,
    CL_MISALIGNED_SUB_BUFFER_OFFSET,
    CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
    CL_COMPILE_PROGRAM_FAILURE,
    CL_LINKER_NOT_AVAILABLE,
    CL_LINK_PROGRAM_FAILURE,
    CL_DEVICE_PARTITION_FAILED,
    CL_KERNEL_ARG_INFO_NOT_AVAILABLE,
    CL_INVALID_VALUE,
    CL_INVALID_DEVICE_TYPE,
    CL_INVALID_PLATFORM,
    CL_INVALID_DEVICE,
    CL_INVALID_CONTEXT,
    CL_INVALID_QUEUE_PROPERTIES,
    CL_INVALID_COMMAND_QUEUE,
    CL_INVALID_HOST_PTR,
    CL_INVALID_MEM_OBJECT,
    CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
    CL_INVALID_IMAGE_SIZE,
    CL_INVALID_SAMPLER,
    CL_INVALID_BINARY,
    CL_INVALID_BUILD_OPTIONS,
    CL_INVALID_PROGRAM,
    CL_INVALID_PROGRAM_EXECUTABLE,
    CL_INVALID_KERNEL_NAME,
    CL_INVALID_KERNEL_DEFINITION,
    CL_INVALID_KERNEL,
    CL_INVALID_ARG_INDEX,
    CL_INVALID_ARG_VALUE,
    CL_INVALID_ARG_SIZE,
    CL_INVALID_KERNEL_ARGS,
    CL_INVALID_WORK_DIMENSION,
    CL_INVALID_WORK_GROUP_SIZE,
    CL_INVALID_WORK_ITEM_SIZE,
    CL_INVALID_GLOBAL_OFFSET,
    CL_INVALID_EVENT_WAIT_LIST,
    CL_INVALID_EVENT,
    CL_INVALID_OPERATION,
    CL_INVALID_GL_OBJECT,
    CL_INVALID_BUFFER_SIZE,
    CL_INVALID_MIP_LEVEL,
    CL_INVALID_GLOBAL_WORK_SIZE,
    CL_INVALID_PROPERTY,
    CL_INVALID_IMAGE_DESCRIPTOR,
    CL_INVALID_COMPILER_OPTIONS,
    CL_INVALID_LINKER_OPTIONS,
    CL_INVALID_DEVICE_PARTITION_COUNT,
    CL_INVALID_PIPE_SIZE,
    CL_INVALID_DEVICE_QUEUE,
    CL_INVALID_SPEC_ID,
    CL_MAX_SIZE_RESTRICTION_EXCEEDED,
    CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR,
    CL_PLATFORM_NOT_FOUND_KHR,
    CL_INVALID_D3D10_DEVICE_KHR,
    CL_INVALID_D3D10_RESOURCE_KHR,
    CL_D3D10_RESOURCE_ALREADY_ACQUIRED_KHR,
    CL_D3D10_RESOURCE_NOT_ACQUIRED_KHR,
    CL_INVALID_D3D11_DEVICE_KHR,
    CL_INVALID_D3D11_RESOURCE_KHR,
    CL_D3D11_RESOURCE_ALREADY_ACQUIRED_KHR,
    CL_D3D11_RESOURCE_NOT_ACQUIRED_KHR,
    CL_INVALID_DX9_MEDIA_ADAPTER_KHR,
    CL_INVALID_DX9_DEVICE_INTEL,
    CL_INVALID_DX9_MEDIA_SURFACE_KHR,
    CL_INVALID_DX9_RESOURCE_INTEL,
    CL_DX9_MEDIA_SURFACE_ALREADY_ACQUIRED_KHR,
    CL_DX9_RESOURCE_ALREADY_ACQUIRED_INTEL,
    CL_DX9_MEDIA_SURFACE_NOT_ACQUIRED_KHR,
    CL_DX9_RESOURCE_NOT_ACQUIRED_INTEL,
    CL_INVALID_PROPERTY_EXT = -1018,
    CL_INVALID_D3D9_DEVICE_AMD = -1021,
    CL_INVALID_D3D9_RESOURCE_AMD = -1022,
    CL_D3D9_RESOURCE_ALREADY_ACQUIRED_AMD = -1023,
    CL_D3D9_RESOURCE_NOT_ACQUIRED_AMD = -1024,
    CL_DEVICE_PARTITION_FAILED_EXT,
    CL_INVALID_PARTITION_COUNT_EXT,
    CL_INVALID_PARTITION_NAME_EXT,
    CL_EGL_RESOURCE_NOT_ACQUIRED_KHR,
    CL_INVALID_EGL_OBJECT_KHR,
    CL_INVALID_ACCELERATOR_INTEL,
    CL_INVALID_ACCELERATOR_TYPE_INTEL,
    CL_INVALID_ACCELERATOR_DESCRIPTOR_INTEL,
    CL_ACCELERATOR_TYPE_NOT_SUPPORTED_INTEL,
    CL_INVALID_VA_API_MEDIA_ADAPTER_INTEL,
    CL_INVALID_VA_API_MEDIA_SURFACE_INTEL,
    CL_VA_API_MEDIA_SURFACE_ALREADY_ACQUIRED_INTEL,
    CL_VA_API_MEDIA_SURFACE_NOT_ACQUIRED_INTEL,
    CL_PIPE_FULL_INTEL = -1106,
    CL_PIPE_EMPTY_INTEL = -1107,
    CL_COMMAND_TERMINATED_ITSELF_WITH_FAILURE_ARM,
    CL_CONTEXT_TERMINATED_KHR,
    CL_CANCELLED_IMG,
    CL_PAGE_FAULT_IMG = -1127,
    CL_SAFETY_FAULT_IMG = -1128,
    CL_GENERAL_FAULT_IMG = -1129,
    CL_ECC_UNRECOVERED_IMG = -1130,
    CL_INVALID_COMMAND_BUFFER_KHR,
    CL_INVALID_SYNC_POINT_WAIT_LIST_KHR,
    CL_INCOMPATIBLE_COMMAND_QUEUE_KHR,
    CL_INVALID_MUTABLE_COMMAND_KHR,
    CL_INVALID_SEMAPHORE_KHR,
    CL_GRALLOC_RESOURCE_NOT_ACQUIRED_IMG,
    CL_INVALID_GRALLOC_OBJECT_IMG,
    CL_ECC_RECOVERED_IMG = 0x40DD,
}

/// Which accesses a cache serves.
#[codes(cl_device_mem_cache_type as u32)]
enum CacheType {
    CL_NONE,
    CL_READ_ONLY_CACHE,
    CL_READ_WRITE_CACHE,
}

/// What local memory is made of.
#[codes(cl_device_local_mem_type as u32)]
enum LocalMemType {
    CL_NONE,
    CL_LOCAL,
    CL_GLOBAL,
}

/// A way to cut a device into sub-devices.
#[codes(cl_device_partition_property as isize, prefix = "CL_DEVICE_PARTITION_")]
enum PartitionScheme {
    CL_DEVICE_PARTITION_EQUALLY,
    CL_DEVICE_PARTITION_BY_COUNTS,
    CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN,
    CL_DEVICE_PARTITION_BY_NAMES_INTEL,
}

/// A way for device fission to cut a device.
#[codes(cl_device_partition_property_ext as u64, prefix = "CL_DEVICE_PARTITION_")]
enum PartitionSchemeExt {
    CL_DEVICE_PARTITION_EQUALLY_EXT,
    CL_DEVICE_PARTITION_BY_COUNTS_EXT,
    CL_DEVICE_PARTITION_BY_NAMES_EXT,
    CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN_EXT,
}

/// A cache or memory node along which device fission can cut.
#[codes(cl_device_partition_property_ext as u64, prefix = "CL_AFFINITY_DOMAIN_")]
enum AffinityDomainExt {
    CL_AFFINITY_DOMAIN_L1_CACHE_EXT,
    CL_AFFINITY_DOMAIN_L2_CACHE_EXT,
    CL_AFFINITY_DOMAIN_L3_CACHE_EXT,
    CL_AFFINITY_DOMAIN_L4_CACHE_EXT,
    CL_AFFINITY_DOMAIN_NUMA_EXT,
    CL_AFFINITY_DOMAIN_NEXT_FISSIONABLE_EXT,
}

/// A kind of semaphore.
#[codes(cl_semaphore_type_khr as u32, prefix = "CL_SEMAPHORE_TYPE_")]
enum SemaphoreType {
    CL_SEMAPHORE_TYPE_BINARY_KHR,
}

/// A handle by which APIs share a semaphore.
#[codes(cl_external_semaphore_handle_type_khr as u32, prefix = "CL_SEMAPHORE_HANDLE_")]
enum SemaphoreHandleType {
    CL_SEMAPHORE_HANDLE_D3D12_FENCE_KHR,
    CL_SEMAPHORE_HANDLE_OPAQUE_FD_KHR,
    CL_SEMAPHORE_HANDLE_SYNC_FD_KHR,
    CL_SEMAPHORE_HANDLE_OPAQUE_WIN32_KHR,
    CL_SEMAPHORE_HANDLE_OPAQUE_WIN32_KMT_KHR,
    CL_SEMAPHORE_HANDLE_OPAQUE_WIN32_NAME_KHR,
}

/// A handle by which APIs share memory.
#[codes(cl_external_memory_handle_type_khr as u32, prefix = "CL_EXTERNAL_MEMORY_HANDLE_")]
enum MemoryHandleType {
    CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR,
    CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR,
    CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_WIN32_KHR,
    CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_WIN32_KMT_KHR,
    CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_WIN32_NAME_KHR,
    CL_EXTERNAL_MEMORY_HANDLE_ANDROID_HARDWARE_BUFFER_KHR = 0x2070,
    CL_EXTERNAL_MEMORY_HANDLE_D3D11_TEXTURE_KHR = 0x2063,
    CL_EXTERNAL_MEMORY_HANDLE_D3D11_TEXTURE_KMT_KHR = 0x2064,
    CL_EXTERNAL_MEMORY_HANDLE_D3D12_HEAP_KHR = 0x2065,
    CL_EXTERNAL_MEMORY_HANDLE_D3D12_RESOURCE_KHR = 0x2066,
}

/// The bus that an AMD device sits on.
#[codes(cl_uint as u32, prefix = "CL_DEVICE_TOPOLOGY_TYPE_")]
enum TopologyTypeAmd {
    CL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD = 0x1,
}

/// A kind of memory object.
#[codes(cl_mem_object_type as u32, prefix = "CL_MEM_OBJECT_")]
enum MemObjectType {
    CL_MEM_OBJECT_BUFFER,
    CL_MEM_OBJECT_IMAGE2D,
    CL_MEM_OBJECT_IMAGE3D,
    CL_MEM_OBJECT_IMAGE2D_ARRAY,
    CL_MEM_OBJECT_IMAGE1D,
    CL_MEM_OBJECT_IMAGE1D_ARRAY,
    CL_MEM_OBJECT_IMAGE1D_BUFFER,
    CL_MEM_OBJECT_PIPE,
}

/// The channels of a pixel, in memory order.
#[codes(cl_channel_order as u32)]
enum ChannelOrder {
    CL_R,
    CL_A,
    CL_RG,
    CL_RA,
    CL_RGB,
    CL_RGBA,
    CL_BGRA,
    CL_ARGB,
    CL_INTENSITY,
    CL_LUMINANCE,
    CL_Rx,
    CL_RGx,
    CL_RGBx,
    CL_DEPTH,
    CL_DEPTH_STENCIL,
    CL_sRGB,
    CL_sRGBx,
    CL_sRGBA,
    CL_sBGRA,
    CL_ABGR,
    CL_NV21_IMG,
    CL_YV12_IMG,
    CL_YUYV_INTEL,
    CL_UYVY_INTEL,
    CL_YVYU_INTEL,
    CL_VYUY_INTEL,
    CL_NV12_INTEL,
}

/// How a channel is stored.
#[codes(cl_channel_type as u32)]
enum ChannelType {
    CL_SNORM_INT8,
    CL_SNORM_INT16,
    CL_UNORM_INT8,
    CL_UNORM_INT16,
    CL_UNORM_SHORT_565,
    CL_UNORM_SHORT_555,
    CL_UNORM_INT_101010,
    CL_UNORM_INT_101010_2,
    CL_UNORM_INT_2_101010_EXT,
    CL_UNORM_INT10X6_EXT,
    CL_UNORM_INT12X4_EXT,
    CL_UNORM_INT14X2_EXT,
    CL_UNORM_INT24,
    CL_SIGNED_INT8,
    CL_SIGNED_INT16,
    CL_SIGNED_INT32,
    CL_UNSIGNED_INT8,
    CL_UNSIGNED_INT16,
    CL_UNSIGNED_INT32,
    CL_UNSIGNED_INT_RAW10_EXT,
    CL_UNSIGNED_INT_RAW12_EXT,
    CL_UNSIGNED_INT10X6_EXT,
    CL_UNSIGNED_INT12X4_EXT,
    CL_UNSIGNED_INT14X2_EXT,
    CL_HALF_FLOAT,
    CL_FLOAT,
}

/// What a sampler reads outside an image.
#[codes(cl_addressing_mode as u32, prefix = "CL_ADDRESS_")]
enum AddressingMode {
    CL_ADDRESS_NONE,
    CL_ADDRESS_CLAMP_TO_EDGE,
    CL_ADDRESS_CLAMP,
    CL_ADDRESS_REPEAT,
    CL_ADDRESS_MIRRORED_REPEAT,
}

/// How a sampler reads between pixels.
#[codes(cl_filter_mode as u32, prefix = "CL_FILTER_")]
enum FilterMode {
    CL_FILTER_NEAREST,
    CL_FILTER_LINEAR,
}

/// How a build went.
#[codes(cl_build_status as i32, prefix = "CL_BUILD_")]
enum BuildStatus {
    CL_BUILD_SUCCESS,
    CL_BUILD_NONE,
    CL_BUILD_ERROR,
    CL_BUILD_IN_PROGRESS,
}

/// How far a binary is from being runnable.
#[codes(cl_program_binary_type as u32, prefix = "CL_PROGRAM_BINARY_TYPE_")]
enum BinaryType {
    CL_PROGRAM_BINARY_TYPE_NONE,
    CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
    CL_PROGRAM_BINARY_TYPE_LIBRARY,
    CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
    CL_PROGRAM_BINARY_TYPE_INTERMEDIATE,
}

/// Where a kernel argument points.
#[codes(cl_kernel_arg_address_qualifier as u32, prefix = "CL_KERNEL_ARG_ADDRESS_")]
enum AddressSpace {
    CL_KERNEL_ARG_ADDRESS_GLOBAL,
    CL_KERNEL_ARG_ADDRESS_LOCAL,
    CL_KERNEL_ARG_ADDRESS_CONSTANT,
    CL_KERNEL_ARG_ADDRESS_PRIVATE,
}

/// What a kernel does with an image or pipe.
#[codes(cl_kernel_arg_access_qualifier as u32, prefix = "CL_KERNEL_ARG_ACCESS_")]
enum ArgAccess {
    CL_KERNEL_ARG_ACCESS_READ_ONLY,
    CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
    CL_KERNEL_ARG_ACCESS_READ_WRITE,
    CL_KERNEL_ARG_ACCESS_NONE,
}

/// A kind of command.
#[codes(cl_command_type as u32, prefix = "CL_COMMAND_")]
enum CommandType {
    CL_COMMAND_NDRANGE_KERNEL,
    CL_COMMAND_TASK,
    CL_COMMAND_NATIVE_KERNEL,
    CL_COMMAND_READ_BUFFER,
    CL_COMMAND_WRITE_BUFFER,
    CL_COMMAND_COPY_BUFFER,
    CL_COMMAND_READ_IMAGE,
    CL_COMMAND_WRITE_IMAGE,
    CL_COMMAND_COPY_IMAGE,
    CL_COMMAND_COPY_IMAGE_TO_BUFFER,
    CL_COMMAND_COPY_BUFFER_TO_IMAGE,
    CL_COMMAND_MAP_BUFFER,
    CL_COMMAND_MAP_IMAGE,
    CL_COMMAND_UNMAP_MEM_OBJECT,
    CL_COMMAND_MARKER,
    CL_COMMAND_ACQUIRE_GL_OBJECTS,
    CL_COMMAND_RELEASE_GL_OBJECTS,
    CL_COMMAND_READ_BUFFER_RECT,
    CL_COMMAND_WRITE_BUFFER_RECT,
    CL_COMMAND_COPY_BUFFER_RECT,
    CL_COMMAND_USER,
    CL_COMMAND_BARRIER,
    CL_COMMAND_MIGRATE_MEM_OBJECTS,
    CL_COMMAND_FILL_BUFFER,
    CL_COMMAND_FILL_IMAGE,
    CL_COMMAND_SVM_FREE,
    CL_COMMAND_SVM_MEMCPY,
    CL_COMMAND_SVM_MEMFILL,
    CL_COMMAND_SVM_MAP,
    CL_COMMAND_SVM_UNMAP,
    CL_COMMAND_SVM_MIGRATE_MEM,
    CL_COMMAND_COMMAND_BUFFER_KHR,
    CL_COMMAND_MIGRATE_MEM_OBJECT_EXT,
    CL_COMMAND_ACQUIRE_GRALLOC_OBJECTS_IMG,
    CL_COMMAND_RELEASE_GRALLOC_OBJECTS_IMG,
    CL_COMMAND_GENERATE_MIPMAP_IMG,
    CL_COMMAND_ACQUIRE_EXTERNAL_MEM_OBJECTS_KHR,
    CL_COMMAND_RELEASE_EXTERNAL_MEM_OBJECTS_KHR,
    CL_COMMAND_SEMAPHORE_WAIT_KHR,
    CL_COMMAND_SEMAPHORE_SIGNAL_KHR,
    CL_COMMAND_SVM_FREE_ARM,
    CL_COMMAND_SVM_MEMCPY_ARM,
    CL_COMMAND_SVM_MEMFILL_ARM,
    CL_COMMAND_SVM_MAP_ARM,
    CL_COMMAND_SVM_UNMAP_ARM,
    CL_COMMAND_MEMFILL_INTEL,
    CL_COMMAND_MEMCPY_INTEL,
    CL_COMMAND_MIGRATEMEM_INTEL,
    CL_COMMAND_MEMADVISE_INTEL,
    CL_COMMAND_READ_HOST_PIPE_INTEL,
    CL_COMMAND_WRITE_HOST_PIPE_INTEL,
    CL_COMMAND_GL_FENCE_SYNC_OBJECT_KHR,
    CL_COMMAND_EGL_FENCE_SYNC_OBJECT_KHR,
    CL_COMMAND_ACQUIRE_EGL_OBJECTS_KHR,
    CL_COMMAND_RELEASE_EGL_OBJECTS_KHR,
    CL_COMMAND_ACQUIRE_D3D10_OBJECTS_KHR,
    CL_COMMAND_RELEASE_D3D10_OBJECTS_KHR,
    CL_COMMAND_ACQUIRE_D3D11_OBJECTS_KHR,
    CL_COMMAND_RELEASE_D3D11_OBJECTS_KHR,
    CL_COMMAND_ACQUIRE_DX9_MEDIA_SURFACES_KHR,
    CL_COMMAND_RELEASE_DX9_MEDIA_SURFACES_KHR,
    CL_COMMAND_ACQUIRE_DX9_OBJECTS_INTEL,
    CL_COMMAND_RELEASE_DX9_OBJECTS_INTEL,
    CL_COMMAND_ACQUIRE_VA_API_MEDIA_SURFACES_INTEL,
    CL_COMMAND_RELEASE_VA_API_MEDIA_SURFACES_INTEL,
}

/// How far a command has come. A negative number is the [`Status`] that it failed with.
#[codes(cl_int as i32)]
enum ExecutionStatus {
    CL_COMPLETE,
    CL_RUNNING,
    CL_SUBMITTED,
    CL_QUEUED,
    CL_ECC_RECOVERED_IMG = 0x40DD,
}

/// Why a command ended.
#[codes(cl_command_termination_reason_arm as u32, prefix = "CL_COMMAND_TERMINATION_")]
enum TerminationReasonArm {
    CL_COMMAND_TERMINATION_COMPLETION_ARM,
    CL_COMMAND_TERMINATION_CONTROLLED_SUCCESS_ARM,
    CL_COMMAND_TERMINATION_CONTROLLED_FAILURE_ARM,
    CL_COMMAND_TERMINATION_ERROR_ARM,
}

/// Where a command buffer is in its life. Unstable: its extension is in beta.
#[codes(cl_command_buffer_state_khr as u32, prefix = "CL_COMMAND_BUFFER_STATE_")]
enum CommandBufferState {
    CL_COMMAND_BUFFER_STATE_RECORDING_KHR = 0x0,
    CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR = 0x1,
    CL_COMMAND_BUFFER_STATE_FINALIZED_KHR = 0x2,
}

/// A kind of Direct3D 9 adapter.
#[codes(cl_dx9_media_adapter_type_khr as u32, prefix = "CL_ADAPTER_")]
enum MediaAdapterType {
    CL_ADAPTER_D3D9_KHR,
    CL_ADAPTER_D3D9EX_KHR,
    CL_ADAPTER_DXVA_KHR,
}

/// Who owns a piece of Intel's unified memory.
#[codes(cl_unified_shared_memory_type_intel as u32, prefix = "CL_MEM_TYPE_")]
enum UsmTypeIntel {
    CL_MEM_TYPE_UNKNOWN_INTEL,
    CL_MEM_TYPE_HOST_INTEL,
    CL_MEM_TYPE_DEVICE_INTEL,
    CL_MEM_TYPE_SHARED_INTEL,
}

/// What a media accelerator does.
#[codes(cl_uint as u32, prefix = "CL_ACCELERATOR_TYPE_")]
enum AcceleratorTypeIntel {
    CL_ACCELERATOR_TYPE_MOTION_ESTIMATION_INTEL,
}

/// A key in a memory object's property list.
#[codes(cl_mem_properties as u64, prefix = "CL_MEM_")]
enum MemKey {
    CL_MEM_ALLOC_FLAGS_IMG,
    CL_MEM_DEVICE_HANDLE_LIST_KHR,
    CL_MEM_CHANNEL_INTEL,
    CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT,
    CL_MEM_LOCALLY_UNCACHED_RESOURCE_INTEL,
    CL_MEM_DEVICE_ID_INTEL,
}

/// A key or a value in the property list of memory that Arm's GPUs import.
#[codes(cl_import_properties_arm as isize, prefix = "CL_IMPORT_")]
enum ImportWordArm {
    CL_IMPORT_TYPE_ARM,
    CL_IMPORT_TYPE_HOST_ARM,
    CL_IMPORT_TYPE_DMA_BUF_ARM,
    CL_IMPORT_TYPE_PROTECTED_ARM,
    CL_IMPORT_TYPE_ANDROID_HARDWARE_BUFFER_ARM,
    CL_IMPORT_DMA_BUF_DATA_CONSISTENCY_WITH_HOST_ARM,
    CL_IMPORT_ANDROID_HARDWARE_BUFFER_PLANE_INDEX_ARM,
    CL_IMPORT_ANDROID_HARDWARE_BUFFER_LAYER_INDEX_ARM,
}

/// What `clSetKernelExecInfo` can tell the driver about a kernel.
#[codes(cl_kernel_exec_info as u32, prefix = "CL_KERNEL_EXEC_INFO_")]
enum KernelExecKey {
    CL_KERNEL_EXEC_INFO_SVM_PTRS,
    CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM,
    CL_KERNEL_EXEC_INFO_SVM_INDIRECT_ACCESS_KHR = 0x11BB,
    CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT,
    CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL,
    CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL,
    CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL,
    CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL,
    CL_KERNEL_EXEC_INFO_SVM_PTRS_ARM,
    CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM_ARM,
    CL_KERNEL_EXEC_INFO_WORKGROUP_BATCH_SIZE_ARM,
    CL_KERNEL_EXEC_INFO_WORKGROUP_BATCH_SIZE_MODIFIER_ARM,
    CL_KERNEL_EXEC_INFO_WARP_COUNT_LIMIT_ARM,
    CL_KERNEL_EXEC_INFO_COMPUTE_UNIT_MAX_QUEUED_BATCHES_ARM,
}

/// A key in a pipe's property list. OpenCL defines none yet.
#[codes(cl_pipe_properties as isize)]
enum PipeKey {}

/// A key in a sampler's property list.
#[codes(cl_sampler_properties as u64, prefix = "CL_SAMPLER_")]
enum SamplerKey {
    CL_SAMPLER_NORMALIZED_COORDS,
    CL_SAMPLER_ADDRESSING_MODE,
    CL_SAMPLER_FILTER_MODE,
    CL_SAMPLER_MIP_FILTER_MODE,
    CL_SAMPLER_LOD_MIN,
    CL_SAMPLER_LOD_MAX,
    CL_SAMPLER_MIP_FILTER_MODE_KHR,
    CL_SAMPLER_LOD_MIN_KHR,
    CL_SAMPLER_LOD_MAX_KHR,
}

/// A key in a command buffer's property list. Unstable: its extension is in beta.
#[codes(cl_command_buffer_properties_khr as u64, prefix = "CL_COMMAND_BUFFER_")]
enum CommandBufferKey {
    CL_COMMAND_BUFFER_FLAGS_KHR = 0x1293,
    CL_COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR = 0x12B7,
}

/// A key in a recorded command's property list. Unstable: its extension is in beta.
#[codes(cl_command_properties_khr as u64, prefix = "CL_MUTABLE_DISPATCH_")]
enum CommandKey {
    CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR = 0x12B1,
    CL_MUTABLE_DISPATCH_ASSERTS_KHR = 0x12B8,
}

/// A key or a value in a semaphore's property list.
#[codes(cl_semaphore_properties_khr as u64, prefix = "CL_SEMAPHORE_")]
enum SemaphoreWord {
    CL_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR,
    CL_SEMAPHORE_TYPE_KHR,
    CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR,
}

/// A key in the property list of shared virtual memory. Unstable: its extension is in beta.
#[codes(cl_svm_alloc_properties_khr as u64, prefix = "CL_SVM_ALLOC_")]
enum SvmAllocKey {
    CL_SVM_ALLOC_ASSOCIATED_DEVICE_HANDLE_KHR = 0x2078,
    CL_SVM_ALLOC_ACCESS_FLAGS_KHR = 0x2079,
    CL_SVM_ALLOC_ALIGNMENT_KHR = 0x207A,
    CL_SVM_ALLOC_EXTERNAL_MEMORY_DMA_BUF_VIRTUAL_ADDRESS_IMG = 0x4220,
    CL_SVM_ALLOC_EXTERNAL_MEMORY_DMA_BUF_IMG = 0x4221,
}
