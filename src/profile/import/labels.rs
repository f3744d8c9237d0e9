//! The labels of every version of clinfo, keyed by the spec file's entries.
//!
//! Case and spaces do not count. A label that ends in a colon is AMD's. `--raw` uses the C names,
//! which come from the spec file.

use super::answer::Style;
use crate::spec::{Family, Param, device, device::*, platform};
use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

/// What a line with some label holds.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Label {
    /// One answer.
    One(&'static Param),
    /// Several answers, such as `16 / 4` or `8192x8192`. Those before the last few are not recorded.
    Several(usize, &'static [&'static Param]),
    /// A mask, as ranges of bits.
    Ranges(&'static Param),
    /// NVIDIA's three parameters, as one PCI address.
    PciNv,
    /// Flags, on the rows that follow.
    Block(&'static Param),
    /// One such row, by its flag's C name.
    Row(&'static str),
    /// One of AMD's lines for the work-item sizes.
    Dimension(usize),
    PlatformCount,
    DeviceCount,
    /// AMD's devices that the compiler knows and the machine lacks.
    OfflineCount,
    /// The start of a part that names platforms and devices again.
    Trailer,
    /// The last part of a report.
    Loader,
    /// A heading, or something that no parameter holds.
    Other,
}

macro_rules! table {
    ($($kind:ident $(($($argument:expr),*))? => $($text:literal)|+,)*) => {
        &[$((label!($kind $(($($argument),*))?), &[$($text),+])),*]
    };
}

macro_rules! label {
    (Several($($key:expr),*)) => { Label::Several(0, &[$($key.param()),*]) };
    (Second($key:expr)) => { Label::Several(1, &[$key.param()]) };
    (Row($name:expr)) => { Label::Row($name) };
    (Dimension($index:expr)) => { Label::Dimension($index) };
    ($kind:ident($key:expr)) => { Label::$kind($key.param()) };
    ($kind:ident) => { Label::$kind };
}

static TABLE: &[(Label, &[&str])] = table! {
    PlatformCount => "Number of platforms" | "Number of platforms:" | "#PLATFORMS",
    DeviceCount => "Number of devices" | "Number of devices:" | "#DEVICES",
    OfflineCount => "Number of offine devices (AMD)" | "Number of offline devices (AMD)" | "#OFFDEVICES",
    Trailer => "NULL platform behavior",
    Loader => "ICD loader properties" | "ICD loader Name" | "ICD loader Vendor" | "ICD loader Version"
        | "ICD loader Profile" | "CL_ICDL_NAME" | "CL_ICDL_VENDOR" | "CL_ICDL_VERSION" | "CL_ICDL_OCL_VERSION",
    Other => "Device Partition" | "Preferred / native vector sizes" | "Preferred alignment for atomics"
        | "Unified Shared Memory (USM)" | "Platform ID:" | "Device enqueue support"
        | "CL_DEVICE_DEVICE_ENQUEUE_SUPPORT",
    // These are answers for a kernel that clinfo builds, not for the device.
    Other => "Preferred work group size multiple" | "Preferred work group size multiple (kernel)"
        | "Kernel Preferred work group size multiple:" | "CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE",

    One(platform::NAME) => "Platform Name" | "Platform Name:",
    One(platform::VENDOR) => "Platform Vendor" | "Platform Vendor:",
    One(platform::VERSION) => "Platform Version" | "Platform Version:",
    One(platform::PROFILE) => "Platform Profile" | "Platform Profile:",
    One(platform::EXTENSIONS) => "Platform Extensions" | "Platform Extensions:",
    One(platform::EXTENSIONS_WITH_VERSION) => "Platform Extensions with Version" | "Platform Extensions' versions",
    One(platform::NUMERIC_VERSION) => "Platform Numeric Version",
    One(platform::ICD_SUFFIX_KHR) => "Platform Extensions function suffix",
    One(platform::MAX_KEYS_AMD) => "Platform Max metadata object keys (AMD)",
    One(platform::HOST_TIMER_RESOLUTION) => "Platform Host timer resolution",
    One(platform::EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR) => "Platform External memory handle types",
    One(platform::SEMAPHORE_TYPES_KHR) => "Platform Semaphore types",
    One(platform::SEMAPHORE_IMPORT_HANDLE_TYPES_KHR) => "Platform External semaphore import types",
    One(platform::SEMAPHORE_EXPORT_HANDLE_TYPES_KHR) => "Platform External semaphore export types",

    One(NAME) => "Device Name" | "Name:",
    One(VENDOR) => "Device Vendor" | "Vendor:",
    One(VENDOR_ID) => "Device Vendor ID" | "Vendor ID:" | "Device ID:",
    One(VERSION) => "Device Version" | "Version:",
    One(NUMERIC_VERSION) => "Device Numeric Version",
    One(DRIVER_VERSION) => "Driver Version" | "Driver version:",
    One(DEVICE_TYPE) => "Device Type" | "Device Type:",
    One(PROFILE) => "Device Profile" | "Profile:",
    One(AVAILABLE) => "Device Available" | "Available:",
    One(UUID) => "Device UUID",
    One(DRIVER_UUID) => "Driver UUID",
    One(LUID_VALID) => "Valid Device LUID",
    One(LUID) => "Device LUID",
    One(NODE_MASK) => "Device Node Mask",
    One(PCI_BUS_INFO_KHR) => "Device PCI bus info (KHR)",
    One(LATEST_CONFORMANCE_VERSION_PASSED) => "Latest conformance test passed" | "Latest comfornace test passed",
    One(EXTENSIONS) => "Device Extensions" | "Extensions:",
    One(EXTENSIONS_WITH_VERSION) => "Device Extensions with Version",

    One(COMPILER_AVAILABLE) => "Compiler Available" | "Compiler available:",
    One(LINKER_AVAILABLE) => "Linker Available",
    One(OPENCL_C_VERSION) => "Device OpenCL C Version" | "Device OpenCL C version:",
    One(OPENCL_C_NUMERIC_VERSION_KHR) => "Device OpenCL C Numeric Version",
    One(OPENCL_C_ALL_VERSIONS) => "Device OpenCL C all versions",
    One(OPENCL_C_FEATURES) => "Device OpenCL C features",
    One(CXX_FOR_OPENCL_NUMERIC_VERSION_EXT) => "Device C++ for OpenCL Numeric Version",
    One(IL_VERSION) => "IL version",
    One(ILS_WITH_VERSION) => "ILs with version",
    One(SPIR_VERSIONS) => "SPIR versions",
    One(BUILT_IN_KERNELS) => "Built-in kernels",
    One(BUILT_IN_KERNELS_WITH_VERSION) => "Built-in kernels with version",

    One(MAX_COMPUTE_UNITS) => "Max compute units" | "Max compute units:",
    One(MAX_CLOCK_FREQUENCY) => "Max clock frequency" | "Max clock frequency:",
    One(MAX_WORK_ITEM_DIMENSIONS) => "Max work item dimensions" | "Max work items dimensions:",
    One(MAX_WORK_ITEM_SIZES) => "Max work item sizes",
    Dimension(0) => "Max work items[0]:" | "Max work item size[0]",
    Dimension(1) => "Max work items[1]:" | "Max work item size[1]",
    Dimension(2) => "Max work items[2]:" | "Max work item size[2]",
    One(MAX_WORK_GROUP_SIZE) => "Max work group size" | "Max work group size:",
    One(PREFERRED_WORK_GROUP_SIZE_MULTIPLE) => "Preferred work group size multiple (device)",
    One(MAX_NUM_SUB_GROUPS) => "Max sub-groups per work group",
    One(MAX_NAMED_BARRIER_COUNT_KHR) => "Max named sub-group barriers",
    One(NON_UNIFORM_WORK_GROUP_SUPPORT) => "Non-uniform work-groups",
    One(WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT) => "Work-group collective functions",
    One(SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS) => "Sub-group independent forward progress",
    One(MAX_PARAMETER_SIZE) => "Max size of kernel argument" | "Max size of kernel argument:",
    One(PRINTF_BUFFER_SIZE) => "printf() buffer size",
    Block(EXECUTION_CAPABILITIES) => "Execution capabilities" | "Execution capabilities:",
    Row("CL_EXEC_KERNEL") => "Run OpenCL kernels" | "Execute OpenCL kernels:",
    Row("CL_EXEC_NATIVE_KERNEL") => "Run native kernels" | "Execute native function:",

    One(PARTITION_MAX_SUB_DEVICES) => "Max number of sub-devices",
    One(PARTITION_PROPERTIES) => "Supported partition types",
    One(PARTITION_AFFINITY_DOMAIN) => "Supported affinity domains",
    One(PARTITION_TYPES_EXT) => "Supported partition types (ext)",
    One(AFFINITY_DOMAINS_EXT) => "Supported affinity domains (ext)",

    Several(PREFERRED_VECTOR_WIDTH_CHAR, NATIVE_VECTOR_WIDTH_CHAR) => "char",
    Several(PREFERRED_VECTOR_WIDTH_SHORT, NATIVE_VECTOR_WIDTH_SHORT) => "short",
    Several(PREFERRED_VECTOR_WIDTH_INT, NATIVE_VECTOR_WIDTH_INT) => "int",
    Several(PREFERRED_VECTOR_WIDTH_LONG, NATIVE_VECTOR_WIDTH_LONG) => "long",
    Several(PREFERRED_VECTOR_WIDTH_HALF, NATIVE_VECTOR_WIDTH_HALF) => "half",
    Several(PREFERRED_VECTOR_WIDTH_FLOAT, NATIVE_VECTOR_WIDTH_FLOAT) => "float",
    Several(PREFERRED_VECTOR_WIDTH_DOUBLE, NATIVE_VECTOR_WIDTH_DOUBLE) => "double",
    One(PREFERRED_VECTOR_WIDTH_CHAR) => "Preferred vector width char:",
    One(PREFERRED_VECTOR_WIDTH_SHORT) => "Preferred vector width short:",
    One(PREFERRED_VECTOR_WIDTH_INT) => "Preferred vector width int:",
    One(PREFERRED_VECTOR_WIDTH_LONG) => "Preferred vector width long:",
    One(PREFERRED_VECTOR_WIDTH_FLOAT) => "Preferred vector width float:",
    One(PREFERRED_VECTOR_WIDTH_DOUBLE) => "Preferred vector width double:",
    One(NATIVE_VECTOR_WIDTH_CHAR) => "Native vector width char:",
    One(NATIVE_VECTOR_WIDTH_SHORT) => "Native vector width short:",
    One(NATIVE_VECTOR_WIDTH_INT) => "Native vector width int:",
    One(NATIVE_VECTOR_WIDTH_LONG) => "Native vector width long:",
    One(NATIVE_VECTOR_WIDTH_FLOAT) => "Native vector width float:",
    One(NATIVE_VECTOR_WIDTH_DOUBLE) => "Native vector width double:",

    Block(HALF_FP_CONFIG) => "Half-precision Floating-point support",
    Block(SINGLE_FP_CONFIG) => "Single-precision Floating-point support" | "Single precision floating point capability",
    Block(DOUBLE_FP_CONFIG) => "Double-precision Floating-point support",
    Row("CL_FP_DENORM") => "Denormals" | "Denorms:",
    Row("CL_FP_INF_NAN") => "Infinity and NANs" | "Quiet NaNs:",
    Row("CL_FP_ROUND_TO_NEAREST") => "Round to nearest" | "Round to nearest even:",
    Row("CL_FP_ROUND_TO_ZERO") => "Round to zero" | "Round to zero:",
    Row("CL_FP_ROUND_TO_INF") => "Round to infinity" | "Round to +ve and infinity:",
    Row("CL_FP_FMA") => "IEEE754-2008 fused multiply-add" | "IEEE754-2008 fused multiply-add:",
    Row("CL_FP_SOFT_FLOAT") => "Support is emulated in software",
    Row("CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT") => "Correctly-rounded divide and sqrt operations",

    Several(ADDRESS_BITS, ENDIAN_LITTLE) => "Address bits",
    One(ADDRESS_BITS) => "Address bits:",
    One(ENDIAN_LITTLE) => "Device endianess:",
    One(GLOBAL_MEM_SIZE) => "Global memory size" | "Global memory size:",
    One(MAX_MEM_ALLOC_SIZE) => "Max memory allocation" | "Max memory allocation:",
    One(ERROR_CORRECTION_SUPPORT) => "Error Correction support" | "Error correction support:",
    One(HOST_UNIFIED_MEMORY) => "Unified memory for Host and Device" | "Unified memory for Host and Device:",
    One(MIN_DATA_TYPE_ALIGN_SIZE) => "Minimum alignment for any data type" | "Minimum alignment (bytes) for any datatype:",
    One(MEM_BASE_ADDR_ALIGN) => "Alignment of base address" | "Alignment (bits) of base address:",
    One(MAX_GLOBAL_VARIABLE_SIZE) => "Max size for global variable" | "Max global variable size:",
    One(GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE) => "Preferred total size of global vars" | "Max global variable preferred total size:",
    One(GLOBAL_MEM_CACHE_TYPE) => "Global Memory cache type" | "Cache type:",
    One(GLOBAL_MEM_CACHE_SIZE) => "Global Memory cache size" | "Cache size:",
    One(GLOBAL_MEM_CACHELINE_SIZE) => "Global Memory cache line size" | "Global Memory cache line" | "Cache line size:",
    One(LOCAL_MEM_TYPE) => "Local memory type" | "Local memory type:",
    One(LOCAL_MEM_SIZE) => "Local memory size" | "Local memory syze" | "Local memory size:",
    One(MAX_CONSTANT_ARGS) => "Max number of constant args" | "Max number of constant args:",
    One(MAX_CONSTANT_BUFFER_SIZE) => "Max constant buffer size" | "Constant buffer size:",
    One(GENERIC_ADDRESS_SPACE_SUPPORT) => "Generic address space support",
    Block(SVM_CAPABILITIES) => "Shared Virtual Memory (SVM) capabilities" | "SVM capabilities:",
    Block(SVM_CAPABILITIES_ARM) => "Shared Virtual Memory (SVM) capabilities (ARM)",
    Row("CL_DEVICE_SVM_COARSE_GRAIN_BUFFER") => "Coarse-grained buffer sharing" | "Coarse grain buffer:",
    Row("CL_DEVICE_SVM_FINE_GRAIN_BUFFER") => "Fine-grained buffer sharing" | "Fine grain buffer:",
    Row("CL_DEVICE_SVM_FINE_GRAIN_SYSTEM") => "Fine-grained system sharing" | "Fine grain system:",
    Row("CL_DEVICE_SVM_ATOMICS") => "Atomics" | "Atomics:",

    One(PREFERRED_PLATFORM_ATOMIC_ALIGNMENT) => "SVM" | "Preferred platform atomic alignment:",
    One(PREFERRED_GLOBAL_ATOMIC_ALIGNMENT) => "Global" | "Preferred global atomic alignment:",
    One(PREFERRED_LOCAL_ATOMIC_ALIGNMENT) => "Local" | "Preferred local atomic alignment:",
    One(ATOMIC_MEMORY_CAPABILITIES) => "Atomic memory capabilities",
    One(ATOMIC_FENCE_CAPABILITIES) => "Atomic fence capabilities",
    One(MAX_ATOMIC_COUNTERS_EXT) => "Max number of atomic counters",
    Block(HALF_FP_ATOMIC_CAPABILITIES_EXT) => "Half-precision Floating-point atomic capabilities",
    Block(SINGLE_FP_ATOMIC_CAPABILITIES_EXT) => "Single-precision Floating-point atomic capabilities",
    Block(DOUBLE_FP_ATOMIC_CAPABILITIES_EXT) => "Double-precision Floating-point atomic capabilities",
    Row("CL_DEVICE_GLOBAL_FP_ATOMIC_LOAD_STORE_EXT") => "Global Load/Store",
    Row("CL_DEVICE_GLOBAL_FP_ATOMIC_ADD_EXT") => "Global Add",
    Row("CL_DEVICE_GLOBAL_FP_ATOMIC_MIN_MAX_EXT") => "Global Min/Max",
    Row("CL_DEVICE_LOCAL_FP_ATOMIC_LOAD_STORE_EXT") => "Local Load/Store",
    Row("CL_DEVICE_LOCAL_FP_ATOMIC_ADD_EXT") => "Local Add",
    Row("CL_DEVICE_LOCAL_FP_ATOMIC_MIN_MAX_EXT") => "Local Min/Max",

    One(IMAGE_SUPPORT) => "Image support" | "Image support:",
    One(MAX_SAMPLERS) => "Max number of samplers per kernel" | "Max samplers within kernel:",
    One(IMAGE_MAX_BUFFER_SIZE) => "Max size for 1D images from buffer" | "Max 1D image size",
    One(IMAGE_MAX_ARRAY_SIZE) => "Max 1D or 2D image array size",
    One(IMAGE_BASE_ADDRESS_ALIGNMENT) => "Base address alignment for 2D image buffers" | "Base address for 2D image buffer",
    One(IMAGE_PITCH_ALIGNMENT) => "Pitch alignment for 2D image buffers" | "Pitch alignment for 2D image buffer",
    Several(IMAGE2D_MAX_WIDTH, IMAGE2D_MAX_HEIGHT) => "Max 2D image size",
    Several(IMAGE3D_MAX_WIDTH, IMAGE3D_MAX_HEIGHT, IMAGE3D_MAX_DEPTH) => "Max 3D image size",
    // The width on this line is that of ordinary images.
    Second(PLANAR_YUV_MAX_HEIGHT_INTEL) => "Max planar YUV image size",
    One(IMAGE2D_MAX_WIDTH) => "Max image 2D width:",
    One(IMAGE2D_MAX_HEIGHT) => "Max image 2D height:",
    One(IMAGE3D_MAX_WIDTH) => "Max image 3D width:",
    One(IMAGE3D_MAX_HEIGHT) => "Max image 3D height:",
    One(IMAGE3D_MAX_DEPTH) => "Max image 3D depth:",
    One(MAX_READ_IMAGE_ARGS) => "Max number of read image args" | "Max number of images read arguments:",
    One(MAX_WRITE_IMAGE_ARGS) => "Max number of write image args" | "Max number of images write arguments:",
    One(MAX_READ_WRITE_IMAGE_ARGS) => "Max number of read/write image args" | "Max read/write image args:",

    One(PIPE_SUPPORT) => "Pipe support",
    One(MAX_PIPE_ARGS) => "Max number of pipe args" | "Max pipe arguments:",
    One(PIPE_MAX_ACTIVE_RESERVATIONS) => "Max active pipe reservations" | "Max pipe active reservations:",
    One(PIPE_MAX_PACKET_SIZE) => "Max pipe packet size" | "Max pipe packet size:",

    Block(QUEUE_ON_HOST_PROPERTIES) => "Queue properties" | "Queue properties (on host)" | "Queue properties:" | "Queue on Host properties:",
    Block(QUEUE_ON_DEVICE_PROPERTIES) => "Queue properties (on device)" | "Queue on Device properties:",
    Block(COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR) => "Required queue properties for command buffer",
    Row("CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE") => "Out-of-order execution" | "Out-of-Order:",
    Row("CL_QUEUE_PROFILING_ENABLE") => "Profiling" | "Profiling:",
    // This row reflects an extension, not the driver's flags.
    Other => "Local thread execution (Intel)",
    One(DEVICE_ENQUEUE_CAPABILITIES) => "Device enqueue capabilities",
    One(QUEUE_ON_DEVICE_PREFERRED_SIZE) => "Preferred size" | "Queue on device preferred size:",
    One(QUEUE_ON_DEVICE_MAX_SIZE) => "Max size" | "Queue on device max size:",
    One(MAX_ON_DEVICE_QUEUES) => "Max queues on device" | "Max on device queues:",
    One(MAX_ON_DEVICE_EVENTS) => "Max events on device" | "Max on device events:",
    One(PROFILING_TIMER_RESOLUTION) => "Profiling timer resolution" | "Profiling timer resolution:",
    One(COMMAND_BUFFER_CAPABILITIES_KHR) => "Command buffer capabilities",
    One(MUTABLE_DISPATCH_CAPABILITIES_KHR) => "Mutable dispatch capabilities",
    One(TERMINATE_CAPABILITY_KHR_1X) => "Terminate capability (1.2 define)",
    One(TERMINATE_CAPABILITY_KHR) => "Terminate capability (2.x and later)" | "Terminate capability (2.x define)"
        | "CL_DEVICE_TERMINATE_CAPABILITY_KHR_2x",

    One(PREFERRED_INTEROP_USER_SYNC) => "Prefer user sync for interop" | "Prefer user sync for interops",
    One(EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR) => "External memory handle types",
    One(EXTERNAL_MEMORY_IMPORT_ASSUME_LINEAR_IMAGES_HANDLE_TYPES_KHR) => "External memory assume linear img handle types",
    One(SEMAPHORE_TYPES_KHR) => "Semaphore types",
    One(SEMAPHORE_IMPORT_HANDLE_TYPES_KHR) => "External semaphore import types",
    One(SEMAPHORE_EXPORT_HANDLE_TYPES_KHR) => "External semaphore export types",

    PciNv => "Device Topology (NV)",
    Several(COMPUTE_CAPABILITY_MAJOR_NV, COMPUTE_CAPABILITY_MINOR_NV) => "Compute Capability (NV)" | "NVIDIA Compute Capability",
    One(WARP_SIZE_NV) => "Warp size (NV)" | "Warp size (NVIDIA)",
    One(INTEGRATED_MEMORY_NV) => "Integrated memory (NV)" | "NVIDIA integrated memory",
    One(REGISTERS_PER_BLOCK_NV) => "Registers per block (NV)" | "NVIDIA registers per CU",
    One(KERNEL_EXEC_TIMEOUT_NV) => "Kernel execution timeout (NV)" | "NVIDIA kernel execution timeout",
    One(GPU_OVERLAP_NV) => "Concurrent copy and kernel execution (NV)" | "NVIDIA concurrent copy and kernel execution",
    One(ATTRIBUTE_ASYNC_ENGINE_COUNT_NV) => "Number of async copy engines" | "Number of async copy engines (NV)" | "Number of copy engines",

    One(BOARD_NAME_AMD) => "Device Board Name (AMD)" | "Device Board Name" | "Board name:",
    One(PCIE_ID_AMD) => "Device PCI-e ID (AMD)",
    One(TOPOLOGY_AMD) => "Device Topology (AMD)" | "Device Topology:",
    Several(GFXIP_MAJOR_AMD, GFXIP_MINOR_AMD) => "Graphics IP (AMD)" | "GFXIP (AMD)",
    One(SIMD_PER_COMPUTE_UNIT_AMD) => "SIMD per compute unit (AMD)" | "SIMD per compute units (AMD)",
    One(SIMD_WIDTH_AMD) => "SIMD width (AMD)",
    One(SIMD_INSTRUCTION_WIDTH_AMD) => "SIMD instruction width (AMD)",
    One(PREFERRED_WORK_GROUP_SIZE_AMD) => "Preferred work group size (AMD)",
    One(MAX_WORK_GROUP_SIZE_AMD) => "Max work group size (AMD)",
    One(WAVEFRONT_WIDTH_AMD) => "Wavefront width (AMD)",
    One(GLOBAL_FREE_MEMORY_AMD) => "Global free memory (AMD)" | "Free global memory (AMD)",
    One(GLOBAL_MEM_CHANNELS_AMD) => "Global memory channels (AMD)",
    One(GLOBAL_MEM_CHANNEL_BANKS_AMD) => "Global memory banks per channel (AMD)",
    One(GLOBAL_MEM_CHANNEL_BANK_WIDTH_AMD) => "Global memory bank width (AMD)",
    One(LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD) => "Local memory size per CU (AMD)" | "Local memory syze per CU (AMD)",
    One(LOCAL_MEM_BANKS_AMD) => "Local memory banks (AMD)",
    One(PREFERRED_CONSTANT_BUFFER_SIZE_AMD) => "Preferred constant buffer size (AMD)",
    One(NUM_P2P_DEVICES_AMD) => "Number of P2P devices (AMD)",
    One(P2P_DEVICES_AMD) => "P2P devices (AMD)",
    One(PROFILING_TIMER_OFFSET_AMD) => "Profiling timer offset since Epoch (AMD)",
    One(THREAD_TRACE_SUPPORTED_AMD) => "Thread trace supported (AMD)",
    One(AVAILABLE_ASYNC_QUEUES_AMD) => "Number of async queues (AMD)",
    One(MAX_REAL_TIME_COMPUTE_QUEUES_AMD) => "Max real-time compute queues (AMD)",
    One(MAX_REAL_TIME_COMPUTE_UNITS_AMD) => "Max real-time compute units (AMD)",

    One(IP_VERSION_INTEL) => "Device IP (Intel)",
    One(ID_INTEL) => "Device ID (Intel)",
    One(NUM_SLICES_INTEL) => "Slices (Intel)",
    One(NUM_SUB_SLICES_PER_SLICE_INTEL) => "Sub-slices per slice (Intel)",
    One(NUM_EUS_PER_SUB_SLICE_INTEL) => "EUs per sub-slice (Intel)",
    One(NUM_THREADS_PER_EU_INTEL) => "Threads per EU (Intel)",
    One(FEATURE_CAPABILITIES_INTEL) => "Feature capabilities (Intel)",
    One(SUB_GROUP_SIZES_INTEL) => "Sub-group sizes (Intel)",
    One(QUEUE_FAMILY_PROPERTIES_INTEL) => "Device queue families",
    One(HOST_MEM_CAPABILITIES_INTEL) => "Host USM capabilities (Intel)",
    One(DEVICE_MEM_CAPABILITIES_INTEL) => "Device USM capabilities (Intel)",
    One(SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL) => "Single-Device USM caps (Intel)",
    One(CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL) => "Cross-Device USM caps (Intel)",
    One(SHARED_SYSTEM_MEM_CAPABILITIES_INTEL) => "Shared System USM caps (Intel)",
    One(NUM_SIMULTANEOUS_INTEROPS_INTEL) => "Number of simultaneous interops (Intel)" | "Number of simulataneous interops (Intel)",
    One(SIMULTANEOUS_INTEROPS_INTEL) => "Simultaneous interops" | "Simulataneous interops",
    One(ME_VERSION_INTEL) => "Motion Estimation accelerator version (Intel)",
    One(AVC_ME_VERSION_INTEL) => "Device-side AVC Motion Estimation version",
    One(AVC_ME_SUPPORTS_TEXTURE_SAMPLER_USE_INTEL) => "Supports texture sampler use",
    One(AVC_ME_SUPPORTS_PREEMPTION_INTEL) => "Supports preemption",
    One(CORE_TEMPERATURE_ALTERA) => "Core Temperature (Altera)",

    Ranges(COMPUTE_UNITS_BITFIELD_ARM) => "Available core IDs (ARM)" | "Available core IDs",
    Ranges(JOB_SLOTS_ARM) => "Available job slots (ARM)",
    One(SCHEDULING_CONTROLS_CAPABILITIES_ARM) => "Scheduling controls (ARM)",
    One(SUPPORTED_REGISTER_ALLOCATIONS_ARM) => "Supported reg allocs (ARM)",
    One(MAX_WARP_COUNT_ARM) => "Max warps/CU (ARM)",
    One(CONTROLLED_TERMINATION_CAPABILITIES_ARM) => "Controlled termination caps. (ARM)",

    One(PAGE_SIZE_QCOM) => "Page size (QCOM)" | "Page size (QUALCOMM)",
    One(EXT_MEM_PADDING_IN_BYTES_QCOM) => "External memory padding (QCOM)" | "Externa memory padding (QCOM)"
        | "Externa memory padding (QUALCOMM)",
};

/// Lines of the trailer whose ends vary: calls with no platform, and notes on an old loader.
const TRAILER_STARTS: [&str; 9] = [
    "clGetPlatformInfo(NULL",
    "clGetDeviceIDs(NULL",
    "clCreateContext(NULL",
    "clCreateContextFromType(NULL",
    "your OpenCL library",
    "but some installed platforms",
    "but it seems to support",
    "Programs using ",
    "or behave unex",
];

/// No label is longer.
const LONGEST: usize = 80;

static BY_TEXT: LazyLock<HashMap<String, Label>> = LazyLock::new(|| {
    let listed = TABLE.iter().flat_map(|(label, texts)| texts.iter().map(|text| (*text, *label)));
    let raw = platform::Family::PARAMS.iter().chain(device::Family::PARAMS).flat_map(|param| {
        param.aliases.iter().chain([&param.name]).map(move |name| (*name, Label::One(param)))
    });
    listed
        .chain(raw)
        .map(|(text, label)| (text.replace(' ', "").to_ascii_lowercase(), label))
        .collect()
});

/// Whether a label starts with `word`, spelt just so. It is much cheaper than [`find`].
pub(super) fn is_first_word(word: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
        let texts = TABLE.iter().flat_map(|row| row.1);
        texts.filter_map(|text| text.split(' ').next()).collect()
    });
    // AMD's program may leave no space after a colon.
    WORDS.contains(word.split_inclusive(':').next().unwrap_or(word))
        || word.starts_with("CL_")
        || word.contains("(NULL")
}

/// A line that starts with a known label.
#[derive(Clone, Copy)]
pub(super) struct Labelled<'a> {
    pub label: Label,
    pub style: Style,
    pub value: &'a str,
    /// How far the value stands from the start of the label.
    pub column: usize,
    /// Whether the label visibly ends here, and is not just the first words of another.
    pub stands_apart: bool,
}

/// The longest label that `line` starts with.
pub(super) fn find(line: &str) -> Option<Labelled<'_>> {
    let note = line.strip_prefix("NOTE:").unwrap_or(line).trim_start();
    if TRAILER_STARTS.iter().any(|start| note.starts_with(start)) {
        let style = Style::Text;
        return Some(Labelled {
            label: Label::Trailer,
            style,
            value: "",
            column: 0,
            stands_apart: true,
        });
    }
    let (mut key, mut found) = (String::new(), None);
    for (at, letter) in line.char_indices().filter(|(_, letter)| !letter.is_whitespace()) {
        key.push(letter.to_ascii_lowercase());
        let rest = &line[at + letter.len_utf8()..];
        if key.len() > LONGEST {
            break;
        }
        if (letter == ':' || rest.chars().next().is_none_or(char::is_whitespace))
            && let Some(&label) = BY_TEXT.get(&key)
        {
            let style = match letter {
                ':' => Style::Amd,
                _ if key.starts_with("cl_") || key.starts_with('#') => Style::Raw,
                _ => Style::Text,
            };
            let value = rest.trim_start();
            let gap = &rest[..rest.len() - value.len()];
            let stands_apart = style != Style::Text || gap != " ";
            found = Some(Labelled {
                label,
                style,
                value,
                column: line.len() - value.len(),
                stands_apart,
            });
            // No longer label goes on past the gap before a value's column.
            if gap.len() > 2 {
                break;
            }
        }
    }
    // Such as vulkaninfo's `deviceName = …` and nvidia-smi's `Driver Version : …`.
    found.filter(|found| found.style == Style::Amd || !found.value.starts_with(['=', ':']))
}
