//! The device and its sub-devices. All of them run their kernels on PoCL's whole CPU.

use crate::boundary::{Answer, In, Out, Outcome, many, one, require, text};
use crate::context::Context;
use crate::handles::{self, Handle, Identity, Object};
use crate::platform::{self, Platform};
use crate::{faults, pocl};
use opencl_sys::*;
use std::sync::{Arc, LazyLock};

/// PoCL's extensions that have functions or binary formats of their own.
const HIDDEN_EXTENSIONS: [&str; 4] = ["command_buffer", "cl_khr_spir", "cl_pocl", "cl_intel"];

pub struct Device {
    pub identity: Identity,
    parent: Option<Arc<Device>>,
    units: usize,
    /// The list that it was made with.
    partition: Vec<u64>,
}

impl Object for Device {
    const KIND: &'static str = "device";
    const INVALID: i32 = CL_INVALID_DEVICE;

    fn context(self: &Arc<Self>) -> Option<Arc<Context>> {
        None
    }

    fn is_kept_by_others(&self) -> bool {
        true
    }
}

fn root() -> usize {
    static ROOT: LazyLock<usize> = LazyLock::new(|| {
        // Tests of sub-devices need two, on any machine.
        let units = pocl::device_limit(CL_DEVICE_MAX_COMPUTE_UNITS).max(2);
        handles::create(|identity| Device { identity, parent: None, units, partition: Vec::new() })
    });
    *ROOT
}

fn is_gpu() -> bool {
    faults::of_process().settings.is_gpu
}

fn kind() -> cl_device_type {
    if is_gpu() { CL_DEVICE_TYPE_GPU } else { CL_DEVICE_TYPE_CPU }
}

pub fn of_type(wanted: cl_device_type) -> Outcome<Handle<Device>> {
    require(wanted & (kind() | CL_DEVICE_TYPE_DEFAULT) != 0, CL_DEVICE_NOT_FOUND)?;
    Ok(Handle::new(root()))
}

pub fn addresses(devices: &[Arc<Device>]) -> Vec<usize> {
    devices.iter().map(|device| device.identity.address()).collect()
}

pub fn list(
    _: Handle<Platform>,
    wanted: u64,
    room: u32,
    list: Out<usize>,
    count: Out<u32>,
) -> Outcome {
    require(room > 0 || list.is_null(), CL_INVALID_VALUE)?;
    list.set(of_type(wanted)?.address());
    count.set(1);
    Ok(())
}

pub fn retain(device: Handle<Device>) -> Outcome {
    if device.address() == root() { Ok(()) } else { handles::retain(device) }
}

pub fn release(device: Handle<Device>) -> Outcome {
    if device.address() == root() { Ok(()) } else { handles::release(device) }
}

pub fn partition(
    parent: Handle<Device>,
    how: In<u64>,
    room: u32,
    list: Out<usize>,
    count: Out<u32>,
) -> Outcome {
    let parent = parent.get()?;
    let mut partition = how.until_zero(1);
    let sizes = match partition[..] {
        [way, each, 0] if way == CL_DEVICE_PARTITION_EQUALLY as u64 => {
            vec![each as usize; parent.units / each as usize]
        }
        [way, ref counts @ .., 0] if way == CL_DEVICE_PARTITION_BY_COUNTS as u64 => {
            let sizes = Vec::from_iter(counts.iter().map(|count| *count as usize));
            let total = sizes.iter().fold(0_usize, |total, size| total.saturating_add(*size));
            require(total <= parent.units, CL_INVALID_DEVICE_PARTITION_COUNT)?;
            partition.push(0);
            sizes
        }
        _ => return Err(CL_INVALID_VALUE),
    };
    require(!sizes.is_empty(), CL_DEVICE_PARTITION_FAILED)?;
    count.set(sizes.len() as u32);
    if !list.is_null() {
        require(room as usize >= sizes.len(), CL_INVALID_VALUE)?;
        let create = |units| {
            let parent = Some(parent.clone());
            handles::create(|identity| Device {
                identity,
                parent,
                units,
                partition: partition.clone(),
            })
        };
        list.set_all(&Vec::from_iter(sizes.into_iter().map(create)));
    }
    Ok(())
}

fn is_offered(extension: &str) -> bool {
    !HIDDEN_EXTENSIONS.iter().any(|hidden| extension.contains(hidden))
}

pub fn info(device: Handle<Device>, name: u32) -> Answer {
    let device = device.get()?;
    match name {
        CL_DEVICE_PLATFORM => one(platform::handle()),
        CL_DEVICE_TYPE => one(kind()),
        CL_DEVICE_NAME => text(if is_gpu() { "Strict GPU" } else { "Strict CPU" }),
        CL_DEVICE_VENDOR => text(platform::VENDOR),
        CL_DRIVER_VERSION => {
            text(&format!("1.0 over PoCL {}", pocl::string(pocl::device_info(name))?))
        }
        CL_DEVICE_VERSION => text(platform::VERSION),
        CL_DEVICE_HOST_UNIFIED_MEMORY => {
            one(u32::from(!faults::of_process().settings.has_own_memory))
        }
        CL_DEVICE_EXECUTION_CAPABILITIES => one(CL_EXEC_KERNEL),
        CL_DEVICE_BUILT_IN_KERNELS | CL_DEVICE_IL_VERSION => text(""),
        CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION | CL_DEVICE_ILS_WITH_VERSION => Ok(Vec::new()),
        CL_DEVICE_MAX_COMPUTE_UNITS | CL_DEVICE_PARTITION_MAX_SUB_DEVICES => {
            one(device.units as u32)
        }
        CL_DEVICE_PARENT_DEVICE => {
            one(device.parent.as_ref().map_or(0, |it| it.identity.address()))
        }
        CL_DEVICE_PARTITION_PROPERTIES => {
            many(&[CL_DEVICE_PARTITION_EQUALLY, CL_DEVICE_PARTITION_BY_COUNTS])
        }
        CL_DEVICE_PARTITION_TYPE => many(&device.partition),
        CL_DEVICE_REFERENCE_COUNT => one(device.identity.references()),
        CL_DEVICE_EXTENSIONS => {
            let all = pocl::string(pocl::device_info(name))?;
            text(&Vec::from_iter(all.split_whitespace().filter(|it| is_offered(it))).join(" "))
        }
        CL_DEVICE_EXTENSIONS_WITH_VERSION => {
            let all = pocl::device_info(name)?;
            let entries = all.chunks(size_of::<cl_name_version>());
            Ok(entries
                .filter(|it| is_offered(&String::from_utf8_lossy(it)))
                .flatten()
                .copied()
                .collect())
        }
        _ => pocl::device_info(name),
    }
}
