//! What reports call flags and constants.

use crate::spec::ContextKey;
use cl_core::Names;

/// A word with the C name, or the number, that it stands for. One word may serve several types.
const WORDS: &[(&str, &str)] = &[
    ("Default", "CL_DEVICE_TYPE_DEFAULT"),
    ("CPU", "CL_DEVICE_TYPE_CPU"),
    ("GPU", "CL_DEVICE_TYPE_GPU"),
    ("Accelerator", "CL_DEVICE_TYPE_ACCELERATOR"),
    ("CL_DEVICE_TYPE_ACCRLERATOR", "CL_DEVICE_TYPE_ACCELERATOR"),
    ("Custom", "CL_DEVICE_TYPE_CUSTOM"),
    ("Local", "CL_LOCAL"),
    ("Scratchpad", "CL_LOCAL"),
    ("Global", "CL_GLOBAL"),
    ("Read-Only", "CL_READ_ONLY_CACHE"),
    ("Read only", "CL_READ_ONLY_CACHE"),
    ("Read/Write", "CL_READ_WRITE_CACHE"),
    ("equally", "CL_DEVICE_PARTITION_EQUALLY"),
    ("equally", "CL_DEVICE_PARTITION_EQUALLY_EXT"),
    ("by counts", "CL_DEVICE_PARTITION_BY_COUNTS"),
    ("by counts", "CL_DEVICE_PARTITION_BY_COUNTS_EXT"),
    ("by affinity domain", "CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN"),
    ("by affinity domain", "CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN_EXT"),
    ("by names (Intel)", "CL_DEVICE_PARTITION_BY_NAMES_INTEL"),
    ("by names (Intel)", "CL_DEVICE_PARTITION_BY_NAMES_EXT"),
    ("CL_DEVICE_PARTITION_BY_NAMES_INTEL_EXT", "CL_DEVICE_PARTITION_BY_NAMES_EXT"),
    ("NUMA", "CL_DEVICE_AFFINITY_DOMAIN_NUMA"),
    ("NUMA", "CL_AFFINITY_DOMAIN_NUMA_EXT"),
    ("L1 cache", "CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE"),
    ("L1 cache", "CL_AFFINITY_DOMAIN_L1_CACHE_EXT"),
    ("L2 cache", "CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE"),
    ("L2 cache", "CL_AFFINITY_DOMAIN_L2_CACHE_EXT"),
    ("L3 cache", "CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE"),
    ("L3 cache", "CL_AFFINITY_DOMAIN_L3_CACHE_EXT"),
    ("L4 cache", "CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE"),
    ("L4 cache", "CL_AFFINITY_DOMAIN_L4_CACHE_EXT"),
    ("next partitionable", "CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE"),
    ("next partitionalbe", "CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE"),
    ("next fissionable", "CL_AFFINITY_DOMAIN_NEXT_FISSIONABLE_EXT"),
    ("relaxed", "CL_DEVICE_ATOMIC_ORDER_RELAXED"),
    ("acquire/release", "CL_DEVICE_ATOMIC_ORDER_ACQ_REL"),
    ("sequentially-consistent", "CL_DEVICE_ATOMIC_ORDER_SEQ_CST"),
    ("work-item scope", "CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM"),
    ("work-group scope", "CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP"),
    ("device scope", "CL_DEVICE_ATOMIC_SCOPE_DEVICE"),
    ("all-devices scope", "CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES"),
    ("supported", "CL_DEVICE_QUEUE_SUPPORTED"),
    ("replaceable default queue", "CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT"),
    ("Out-of-order execution", "CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE"),
    ("Profiling", "CL_QUEUE_PROFILING_ENABLE"),
    ("kernel printf", "CL_COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR"),
    ("device side enqueue", "CL_COMMAND_BUFFER_CAPABILITY_DEVICE_SIDE_ENQUEUE_KHR"),
    ("simultaneous use", "CL_COMMAND_BUFFER_CAPABILITY_SIMULTANEOUS_USE_KHR"),
    ("out of order", "CL_COMMAND_BUFFER_CAPABILITY_OUT_OF_ORDER_KHR"),
    ("Global Offset", "CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR"),
    ("Local Offset", "CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR"),
    ("Local Size", "CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR"),
    ("Arguments", "CL_MUTABLE_DISPATCH_ARGUMENTS_KHR"),
    ("Exec Info", "CL_MUTABLE_DISPATCH_EXEC_INFO_KHR"),
    ("Context", "CL_DEVICE_TERMINATE_CAPABILITY_CONTEXT_KHR"),
    ("Controlled Success", "CL_DEVICE_CONTROLLED_TERMINATION_SUCCESS_ARM"),
    ("Controlled Failure", "CL_DEVICE_CONTROLLED_TERMINATION_FAILURE_ARM"),
    ("Controlled Failurure", "CL_DEVICE_CONTROLLED_TERMINATION_FAILURE_ARM"),
    ("Query", "CL_DEVICE_CONTROLLED_TERMINATION_QUERY_ARM"),
    ("Kernel batching", "CL_DEVICE_SCHEDULING_KERNEL_BATCHING_ARM"),
    ("Work-group batch size", "CL_DEVICE_SCHEDULING_WORKGROUP_BATCH_SIZE_ARM"),
    ("Work-group batch size modifier", "CL_DEVICE_SCHEDULING_WORKGROUP_BATCH_SIZE_MODIFIER_ARM"),
    ("Deferred flush", "CL_DEVICE_SCHEDULING_DEFERRED_FLUSH_ARM"),
    ("Register allocation", "CL_DEVICE_SCHEDULING_REGISTER_ALLOCATION_ARM"),
    ("Warp throttling", "CL_DEVICE_SCHEDULING_WARP_THROTTLING_ARM"),
    ("Compute unit batch queue size", "CL_DEVICE_SCHEDULING_COMPUTE_UNIT_BATCH_QUEUE_SIZE_ARM"),
    ("Compute unit limit", "CL_DEVICE_SCHEDULING_COMPUTE_UNIT_LIMIT_ARM"),
    ("USM access", "CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL"),
    ("USM atomic access", "CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL"),
    ("USM concurrent access", "CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL"),
    ("USM concurrent atomic access", "CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL"),
    ("DP4A", "CL_DEVICE_FEATURE_FLAG_DP4A_INTEL"),
    ("DPAS", "CL_DEVICE_FEATURE_FLAG_DPAS_INTEL"),
    ("Binary", "CL_SEMAPHORE_TYPE_BINARY_KHR"),
    ("Opaque FD", "CL_SEMAPHORE_HANDLE_OPAQUE_FD_KHR"),
    ("Opaque Win32", "CL_SEMAPHORE_HANDLE_OPAQUE_WIN32_KHR"),
    ("Opaque Win32 KMT", "CL_SEMAPHORE_HANDLE_OPAQUE_WIN32_KMT_KHR"),
    ("Sync FD", "CL_SEMAPHORE_HANDLE_SYNC_FD_KHR"),
    ("D3D12 Fence", "CL_SEMAPHORE_HANDLE_D3D12_FENCE_KHR"),
    ("Opaque FD", "CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR"),
    ("Opaque Win32", "CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_WIN32_KHR"),
    ("Opaqe Win32", "CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_WIN32_KHR"),
    ("Opaque Win32 KMT", "CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_WIN32_KMT_KHR"),
    ("DMA buffer", "CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR"),
    // Khronos has withdrawn these four.
    ("D3D11 Texture", "0x2063"),
    ("CL_EXTERNAL_MEMORY_HANDLE_D3D11_TEXTURE_KHR", "0x2063"),
    ("D3D11 Texture KMT", "0x2064"),
    ("CL_EXTERNAL_MEMORY_HANDLE_D3D11_TEXTURE_KMT_KHR", "0x2064"),
    ("D3D12 Heap", "0x2065"),
    ("CL_EXTERNAL_MEMORY_HANDLE_D3D12_HEAP_KHR", "0x2065"),
    ("D3D12 Resource", "0x2066"),
    ("CL_EXTERNAL_MEMORY_HANDLE_D3D12_RESOURCE_KHR", "0x2066"),
    ("GL", "CL_GL_CONTEXT_KHR"),
    ("EGL", "CL_EGL_DISPLAY_KHR"),
    ("CL_EGL_DISPALY_KHR", "CL_EGL_DISPLAY_KHR"),
    ("GLX", "CL_GLX_DISPLAY_KHR"),
    ("WGL", "CL_WGL_HDC_KHR"),
    ("CGL", "CL_CGL_SHAREGROUP_KHR"),
    ("D3D9(KHR)", "CL_CONTEXT_ADAPTER_D3D9_KHR"),
    ("D3D9Ex(KHR)", "CL_CONTEXT_ADAPTER_D3D9EX_KHR"),
    ("DXVA(KHR)", "CL_CONTEXT_ADAPTER_DXVA_KHR"),
    ("D3D10", "CL_CONTEXT_D3D10_DEVICE_KHR"),
    ("D3D11", "CL_CONTEXT_D3D11_DEVICE_KHR"),
    ("VA-API", "CL_CONTEXT_VA_API_DISPLAY_INTEL"),
    ("D3D9(INTEL)", "0x4026"),
    ("CL_CONTEXT_D3D9_DEVICE_INTEL", "0x4026"),
    ("D3D9Ex(INTEL)", "0x4072"),
    ("CL_CONTEXT_D3D9EX_DEVICE_INTEL", "0x4072"),
    ("DXVA(INTEL)", "0x4073"),
    ("CL_CONTEXT_DXVA_DEVICE_INTEL", "0x4073"),
];

/// The number that `word` stands for among `names`.
pub(super) fn number(names: &Names, word: &str) -> Option<i128> {
    let word = word.split_whitespace().collect::<Vec<_>>().join(" ");
    if word == "None" || word == "CL_NONE" {
        return Some(0);
    }
    if let Some((_, unnamed)) = word.split_once("<unknown> (") {
        // A wider one is not the driver's answer, but what clinfo's buffer held before.
        return hex(unnamed.strip_suffix(')')?).filter(|&number| number <= u32::MAX.into());
    }
    let meanings = WORDS.iter().filter(|row| row.0.eq_ignore_ascii_case(&word)).map(|row| row.1);
    [&*word].into_iter().chain(meanings).find_map(|name| names.number_of(name).or(hex(name)))
}

/// The context property that `word` stands for in a list of interops.
pub(super) fn interop(word: &str) -> Option<i128> {
    let cl_core::Shape::Enum(names) = <ContextKey as crate::spec::Codec>::SHAPE else {
        return None;
    };
    number(names, word)
}

/// As C's `%#x` prints it.
pub(super) fn hex(text: &str) -> Option<i128> {
    let digits = if text == "0" { text } else { text.strip_prefix("0x")? };
    digits_in(digits, 16)
}

pub(super) fn digits_in(digits: &str, radix: u32) -> Option<i128> {
    u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+')).map(i128::from)
}
