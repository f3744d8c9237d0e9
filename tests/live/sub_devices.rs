//! Sub-devices, and contexts of several devices. A device that cannot be cut must say so.

use crate::child;
use crate::device::{device, driver_is, place};
use crate::skip::skip;
use cl_info::environment::{CacheSettings, ProgramCache};
use cl_info::memory::ImageDesc;
use cl_info::spec::{
    AffinityDomain, BuildStatus, ChannelOrder, ChannelType, ContextProperties, ImageFormat,
    PartitionScheme,
};
use cl_info::{Buffer, Context, Device, Environment, Image, Program, Queue, Result};

const ADD: &str = "kernel void add(global uint* x, uint step) { x[get_global_id(0)] += step; }";

/// Two sub-devices, or none where that is rightly `Unsupported`.
fn halves() -> Option<Vec<Device>> {
    let device = device();
    let parts = device.partition_by_counts(&[1, 1]);
    let can = device.partition_properties().unwrap().contains(&PartitionScheme::BY_COUNTS);
    assert!(can || !driver_is(&["pocl", "pocl7", "intel"]));
    if can && device.max_compute_units().unwrap() > 1 {
        return Some(parts.unwrap());
    }
    assert!(parts.unwrap_err().is_unsupported());
    skip("the device cannot be cut in two");
    None
}

fn add(program: &Program, queue: &Queue, x: &Buffer<u32>, step: u32) -> Result<()> {
    // SAFETY: there is a work-item for each element.
    unsafe { program.kernel("add")?.launch(queue, x.len(), (x, step)) }
}

#[test]
fn each_way_of_cutting_works_or_is_unsupported() -> Result<()> {
    let device = device();
    let units = device.max_compute_units()?;
    let cuts = [
        (PartitionScheme::EQUALLY, device.partition_equally(1), Some(units)),
        (PartitionScheme::BY_COUNTS, device.partition_by_counts(&[1]), Some(1)),
        (
            PartitionScheme::BY_NAMES_INTEL,
            device.partition_by_names_intel(&[0]).map(|it| vec![it]),
            Some(1),
        ),
        (
            PartitionScheme::BY_AFFINITY_DOMAIN,
            device.partition_by_affinity(AffinityDomain::NEXT_PARTITIONABLE),
            None,
        ),
    ];
    for (scheme, parts, count) in cuts {
        if !device.partition_properties()?.contains(&scheme) {
            assert!(parts.unwrap_err().is_unsupported());
            skip(format!("the device cannot be cut with {scheme}"));
            continue;
        }
        let parts = parts?;
        assert!(count.is_none_or(|count| parts.len() == count as usize), "{scheme}: {parts:?}");
        for part in parts {
            assert!(count.is_none() || part.max_compute_units()? == 1);
            assert_eq!(part.partition_type()?.map(|it| it.scheme), Some(scheme));
            assert_eq!(
                (part.parent_device()?, part.platform()?),
                (Some(device.clone()), device.platform()?)
            );
            // SAFETY: the handle is live.
            assert_eq!(unsafe { Device::from_raw(part.as_raw()) }?, part);
            assert_eq!(part.reference_count()?, 1);
        }
    }
    assert_eq!(device.max_compute_units()?, units);
    Ok(())
}

/// Gives each device a queue, and passes one buffer from each to the next.
fn share_a_buffer(devices: &[Device]) -> Result<()> {
    let context = Context::with_properties(devices, ContextProperties::new())?;
    assert_eq!(
        (&context.devices()?[..], context.num_devices()? as usize),
        (devices, devices.len())
    );
    let program = Program::from_source(&context, ADD, "")?;
    assert_eq!(program.devices()?, devices);
    let (x, mut sum) = (Buffer::<u32>::zeros(&context, 64)?, 0);
    for (step, device) in (1..).zip(devices) {
        let queue = Queue::builder(&context, device).build()?;
        assert_eq!(queue.device()?, *device);
        x.migrate(&queue)?;
        add(&program, &queue, &x, step)?;
        sum += step;
        assert_eq!(x.to_vec(&queue)?, [sum; 64]);
        assert_eq!(program.binary(device)?.len(), program.binary_sizes()?[step as usize - 1]);
        assert_eq!(program.build_info(device)?.build_status()?, BuildStatus::SUCCESS);
    }
    Ok(())
}

#[test]
fn one_program_and_buffer_serve_each_sub_device() -> Result<()> {
    let Some(parts) = halves() else { return share_a_buffer(&[device()]) };
    share_a_buffer(&parts)?;
    share_a_buffer(&parts[1..])?;
    share_a_buffer(&[parts[0].clone(), device()])
}

/// `POCL_*` give PoCL four compute units on any machine.
#[test]
fn a_sub_device_is_cut_again() -> Result<()> {
    if driver_is(&["pocl", "pocl7"]) && !child::is_child() {
        let four = "4".as_ref();
        child::rerun(None, &[("POCL_MAX_PTHREAD_COUNT", four), ("POCL_CPU_MAX_CU_COUNT", four)]);
        return Ok(());
    }
    let pair = device().partition_by_counts(&[2]);
    let parts = match pair.and_then(|pair| pair[0].partition_equally(1)) {
        Err(error) if error.is_unsupported() && !child::is_child() => {
            skip(format!("cutting twice: {error}"));
            return Ok(());
        }
        parts => parts?,
    };
    let parent = parts[1].parent_device()?.unwrap();
    assert_eq!((parent.max_compute_units()?, parent.parent_device()?), (2, Some(device())));
    share_a_buffer(&parts)
}

#[test]
fn an_environment_runs_on_a_sub_device() -> Result<()> {
    let part = halves().map_or_else(device, |mut parts| parts.remove(1));
    let env = Environment::builder().device(&part).cache(CacheSettings::in_memory()).build()?;
    let x = env.buffer(&[1, 2])?;
    add(&env.program(ADD, "")?, env.queue(), &x, 5)?;
    assert_eq!((env.device(), x.to_vec(env.queue())?), (&part, vec![6, 7]));
    Ok(())
}

#[test]
fn image_commands_on_a_sub_device_work_or_are_unsupported() -> Result<()> {
    const SOURCE: &str = "kernel void last(read_only image2d_t image, global uint* out) {
        *out = read_imageui(image, (int2)(1, 0)).x;
    }";
    let (root, part) = (device(), halves().map_or_else(device, |mut parts| parts.remove(0)));
    let context = Context::with_properties(&[part.clone(), root.clone()], Default::default())?;
    let queue = Queue::builder(&context, &part).build()?;
    let format =
        ImageFormat { order: ChannelOrder::RGBA, channel_type: ChannelType::UNSIGNED_INT8 };
    let desc = ImageDesc::new_2d(format, 2, 1);
    let (image, other) =
        (Image::from_slice(&context, desc, &[1_u32, 2])?, Image::zeros(&context, desc)?);
    let (out, all) = (Buffer::<u32>::zeros(&context, 2)?, image.region());
    let last = Program::from_source(&context, SOURCE, "")?.kernel("last")?;
    // SAFETY: the one work-item reads a pixel and writes an element.
    unsafe { last.launch(&queue, 1, (&image, &out)) }?;
    assert_eq!(out.to_vec(&queue)?, [2, 0]);

    let outcomes = [
        image.to_vec::<u32>(&queue).map(drop),
        image.map::<u32>(&queue, all).map(drop),
        other.write(&queue, all, &[3_u32, 4]),
        other.fill(&queue, all, [0_u32; 4]).map(drop),
        image.copy_to(&queue, all, &other, [0, 0]).map(drop),
        image.copy_to_buffer(&queue, all, &out, 0).map(drop),
    ];
    queue.finish()?;
    let would_crash = part != root && root.platform()?.name()? == "Portable Computing Language";
    for outcome in outcomes {
        assert_eq!(outcome.err().map(|error| error.is_unsupported()), would_crash.then_some(true));
    }
    assert_eq!(image.to_vec::<u32>(&Queue::builder(&context, &root).build()?)?, [1, 2]);
    Ok(())
}

#[test]
fn another_device_may_write_beside_a_mapping() -> Result<()> {
    let devices = halves().unwrap_or_else(|| vec![device()]);
    let context = Context::with_properties(&devices, ContextProperties::new())?;
    let [first, last] =
        [0, devices.len() - 1].map(|at| Queue::builder(&context, &devices[at]).build());
    let (first, last, x) = (first?, last?, Buffer::from_slice(&context, &[1_u32, 2, 3, 4])?);
    let mut mapped = x.map_mut(&first, ..2)?;
    mapped.fill(0);
    x.write(&last, 2, &[7, 8])?;
    drop(mapped);
    assert_eq!(x.to_vec(&last)?, [0, 0, 7, 8]);
    Ok(())
}

#[test]
fn work_outlives_the_sub_device_that_it_was_sent_to() -> Result<()> {
    for _ in 0..20 {
        let part = halves().map_or_else(device, |mut parts| parts.remove(1));
        let context = Context::new(&part)?;
        let (program, x) =
            (Program::from_source(&context, ADD, "")?, Buffer::zeros(&context, 1 << 10)?);
        let queue = Queue::builder(&context, &part).build()?;
        drop((part, context));
        (0..8).try_for_each(|_| add(&program, &queue, &x, 1))?;
        assert_eq!(x.to_vec(&queue)?, [8; 1 << 10]);
        (0..8).try_for_each(|_| add(&program, &queue, &x, 1))?;
    }
    Ok(())
}

/// Each device has a cache, and they share a folder. `kinds` is how many differ in their binaries.
fn a_later_run_builds_nothing(devices: &[Device], kinds: u64) -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let run = || {
        let context = Context::with_properties(devices, ContextProperties::new())?;
        let (x, mut built, mut loaded) = (Buffer::<u32>::zeros(&context, 8)?, 0, 0);
        for (done, device) in (1..).zip(devices) {
            let cache = ProgramCache::new(
                &context,
                device,
                CacheSettings::in_dir(folder.path().join("cache")),
            )?;
            let queue = Queue::builder(&context, device).build()?;
            add(&cache.program(ADD, "")?, &queue, &x, 1)?;
            assert_eq!(x.to_vec(&queue)?, [done; 8]);
            cache.flush()?;
            assert!(cache.last_problem().is_none(), "{:?}", cache.last_problem());
            (built, loaded) = (built + cache.stats().built, loaded + cache.stats().loaded);
        }
        Ok::<_, cl_info::Error>((built, loaded))
    };
    let count = devices.len() as u64;
    assert_eq!([run()?, run()?], [(kinds, count - kinds), (0, count)]);
    Ok(())
}

#[test]
fn the_cache_serves_a_context_of_sub_devices() -> Result<()> {
    a_later_run_builds_nothing(&halves().unwrap_or_else(|| vec![device()]), 1)
}

/// PoCL has two kinds of CPU device.
#[test]
fn the_cache_serves_a_context_of_unlike_devices() -> Result<()> {
    if driver_is(&["pocl", "pocl7"]) && !child::is_child() {
        let two_kinds = ("POCL_DEVICES", "basic pthread".as_ref());
        child::rerun(None, &[two_kinds, ("CL_INFO_DEVICE", place().as_ref())]);
        return Ok(());
    }
    let devices = device().platform()?.devices()?;
    let kinds = std::collections::BTreeSet::from_iter(devices.iter().map(|it| it.name().unwrap()));
    assert!(kinds.len() == 2 || !child::is_child(), "{kinds:?}");
    if kinds.len() == 1 {
        skip("the platform has only one kind of device");
    }
    share_a_buffer(&devices)?;
    a_later_run_builds_nothing(&devices, kinds.len() as u64)
}
