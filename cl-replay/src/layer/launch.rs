//! Launches: the work-group, and all that the arguments take.

use super::extensions::host_function;
use super::gate::Need;
use super::kernel::{self, Kernel};
use super::local_memory;
use super::next::{self, call};
use super::parameters::Role;
use super::program::ARM_UNEVEN_EXTENSION;
use super::session::{Session, session};
use super::violation::Site;
use crate::boundary::{self, Outcome, Raw, lock};
use cl_info::Status;
use cl_info::spec::device;
use std::sync::atomic::Ordering::Relaxed;

type Sides = [usize; 3];

/// A launch's sizes, as C gives them.
#[derive(Clone, Copy)]
struct Range {
    dimensions: u32,
    offset: *const usize,
    global: *const usize,
    local: *const usize,
}

/// With a side of 1 along each axis that the launch lacks.
fn padded(sizes: &[usize]) -> Sides {
    [0, 1, 2].map(|axis| sizes.get(axis).copied().unwrap_or(1))
}

/// Checks a launch, and runs `pass` with the local size for the host.
///
/// # Safety
/// The sizes are as OpenCL requires of `clEnqueueNDRangeKernel`.
#[inline(always)]
unsafe fn launch(
    call: &'static str,
    kernel: Raw,
    range: Range,
    pass: impl FnOnce(*const usize) -> Outcome,
) -> Outcome {
    let (session, mut chosen) = (session()?, [1; 3]);
    let has_chosen = kernel::with(kernel, |kernel| {
        let site = kernel.site(call);
        session.hold(site, &session.limits.dimensions, range.dimensions.into())?;
        if !(1..=3).contains(&range.dimensions) {
            return Err(Status::INVALID_WORK_DIMENSION);
        }
        if !kernel.arguments_hold.load(Relaxed) {
            check_arguments(session, site, kernel)?;
        }
        // SAFETY: passed on from the caller.
        let read = |sizes| unsafe { boundary::items(sizes, range.dimensions) };
        let (global, local) = (read(range.global), read(range.local));
        check_extent(session, site, read(range.offset), global)?;
        if !local.is_empty() {
            check_group(session, site, kernel, global, local)?;
            return Ok(false);
        }
        if let Some(required) = kernel.description.required_group {
            check_group(session, site, kernel, global, &required)?;
            chosen = required;
            return Ok(true);
        }
        if host_may_choose(session, global) {
            return Ok(false);
        }
        let mut last = lock(&kernel.last_choice);
        if (0..3).any(|axis| last.0[axis] != global.get(axis).copied().unwrap_or(1)) {
            *last = (padded(global), choose(session, kernel, padded(global)));
        }
        chosen = last.1;
        Ok(true)
    })?;
    pass(if has_chosen { chosen.as_ptr() } else { range.local })
}

#[inline(always)]
fn check_extent(session: &Session, site: Site<'_>, offset: &[usize], global: &[usize]) -> Outcome {
    for (axis, &count) in global.iter().enumerate() {
        let (first, count) = (offset.get(axis).copied().unwrap_or(0) as u64, count as u64);
        if first.saturating_add(count) > session.limits.largest_size {
            too_far(session, site, first, count)?;
        }
    }
    Ok(())
}

#[cold]
fn too_far(session: &Session, site: Site<'_>, first: u64, count: u64) -> Outcome {
    let status = match count > session.limits.largest_size {
        true => Status::INVALID_GLOBAL_WORK_SIZE,
        false => Status::INVALID_GLOBAL_OFFSET,
    };
    session.lacks(site, device::ADDRESS_BITS, &format!("{count} work-items from {first}"), status)
}

#[inline(always)]
fn product(sides: &[usize]) -> u64 {
    sides.iter().fold(1, |all: u64, &side| all.saturating_mul(side as u64))
}

#[inline(always)]
fn check_group(
    session: &Session,
    site: Site<'_>,
    kernel: &Kernel,
    global: &[usize],
    group: &[usize],
) -> Outcome {
    let limits = &session.limits;
    session.hold(site, &limits.group, product(group))?;
    for (limit, &side) in limits.sides.iter().zip(group) {
        session.hold(site, limit, side as u64)?;
    }
    let is_uneven = |(count, &side): (&usize, &usize)| side > 1 && !count.is_multiple_of(side);
    if !limits.takes_uneven_groups && global.iter().zip(group).any(is_uneven) {
        return uneven(session, site, kernel, global, group);
    }
    Ok(())
}

#[cold]
fn uneven(
    session: &Session,
    site: Site<'_>,
    kernel: &Kernel,
    global: &[usize],
    group: &[usize],
) -> Outcome {
    let asked = format!("work-groups of {group:?} that do not divide {global:?}");
    let status = Status::INVALID_WORK_GROUP_SIZE;
    if !kernel.description.asks_for_uneven_groups {
        session.lacks(site, device::NON_UNIFORM_WORK_GROUP_SUPPORT, &asked, status)
    } else if session.device.supports(ARM_UNEVEN_EXTENSION) {
        Ok(())
    } else {
        session.lacks(
            site,
            device::EXTENSIONS,
            &format!("{asked} ({ARM_UNEVEN_EXTENSION})"),
            status,
        )
    }
}

/// Whether whatever the host chooses is within the limits, and cannot differ from a suggestion.
#[inline(always)]
fn host_may_choose(session: &Session, global: &[usize]) -> bool {
    let (limits, count) = (&session.limits, product(global));
    count == 0
        || !limits.suggests_groups
            && count <= limits.group.allowed
            && global.iter().zip(&limits.sides).all(|(&side, limit)| side as u64 <= limit.allowed)
}

/// The largest divisors of the global size that are within the limits, the first axis first.
fn choose(session: &Session, kernel: &Kernel, global: Sides) -> Sides {
    let limits = &session.limits;
    let mut room = limits.group.allowed.min(kernel.description.host_group as u64).min(1 << 16);
    [0, 1, 2].map(|axis| {
        let count = global[axis] as u64;
        let most = room.min(limits.sides[axis].allowed).min(count);
        let side = (1..=most).rev().find(|&side| count.is_multiple_of(side)).unwrap_or(1);
        room /= side;
        side as usize
    })
}

#[cold]
fn check_arguments(session: &Session, site: Site<'_>, kernel: &Kernel) -> Outcome {
    let limits = &session.limits;
    let sizes = |roles: &'static [Role]| {
        let arguments = kernel.arguments.iter().filter(|argument| roles.contains(&argument.role));
        arguments.map(|argument| argument.bytes.load(Relaxed))
    };
    let count = |roles| sizes(roles).count() as u64;
    let total = |roles| sizes(roles).fold(0, u64::saturating_add);

    let (given, mut own) = (total(&[Role::Local, Role::Unknown]), kernel.description.local_bytes);
    if own > 0 && own.saturating_add(given) > limits.local_memory.allowed {
        // SAFETY: a kernel keeps its program alive.
        own = unsafe { local_memory::true_size(kernel.description.program.as_raw(), own) };
    }
    let handles = kernel.arguments.len() as u64 - count(&[Role::Value]);
    let (written, both) =
        (count(&[Role::WrittenImage, Role::WrittenVolume]), count(&[Role::ReadWriteImage]));
    let of_memory = [
        (&limits.local_memory, own.saturating_add(given)),
        (&limits.constant_buffer, sizes(&[Role::Constant]).max().unwrap_or(0)),
        (&limits.constant_arguments, count(&[Role::Constant])),
        (
            &limits.argument_bytes,
            total(&[Role::Value]).saturating_add(handles * limits.pointer_bytes),
        ),
        (&limits.pipes, count(&[Role::Pipe])),
    ];
    let of_images = [
        (&limits.read_images, count(&[Role::ReadImage])),
        (&limits.written_images, written),
        (&limits.read_write_images, if both > 0 { written + both } else { 0 }),
        (&limits.samplers, count(&[Role::Sampler])),
    ];
    // Without images, the build has said all that there is to say.
    let demands = of_memory.iter().chain(of_images.iter().filter(|_| session.has_images()));
    demands.clone().try_for_each(|&(limit, asked)| session.hold(site, limit, asked))?;
    let mut all_hold = demands.into_iter().all(|(limit, asked)| *asked <= limit.allowed);

    const VOLUME_WRITES: &str = "cl_khr_3d_image_writes";
    if count(&[Role::WrittenVolume]) > 0 && !session.is_2_x() {
        session.needs(site, &Need::Extension(VOLUME_WRITES))?;
        all_hold &= session.device.supports(VOLUME_WRITES);
    }
    kernel.arguments_hold.store(all_hold, Relaxed);
    Ok(())
}

pub unsafe extern "C" fn enqueue(
    queue: Raw,
    kernel: Raw,
    dimensions: u32,
    offset: *const usize,
    global: *const usize,
    local: *const usize,
    waits: u32,
    wait_list: *const Raw,
    event_out: *mut Raw,
) -> i32 {
    // SAFETY: the program's own arguments are passed on, with a local size of as many dimensions.
    boundary::status(|| unsafe {
        launch(
            "clEnqueueNDRangeKernel",
            kernel,
            Range { dimensions, offset, global, local },
            |local| {
                call!(clEnqueueNDRangeKernel(
                    queue, kernel, dimensions, offset, global, local, waits, wait_list, event_out
                ))
            },
        )
    })
}

pub unsafe extern "C" fn enqueue_task(
    queue: Raw,
    kernel: Raw,
    waits: u32,
    wait_list: *const Raw,
    event_out: *mut Raw,
) -> i32 {
    let range = Range { dimensions: 1, offset: std::ptr::null(), global: &1, local: &1 };
    // SAFETY: the program's own arguments are passed on.
    boundary::status(|| unsafe {
        launch("clEnqueueTask", kernel, range, |_| {
            call!(clEnqueueTask(queue, kernel, waits, wait_list, event_out))
        })
    })
}

/// Records a launch in a command buffer.
pub unsafe extern "C" fn record(
    buffer: Raw,
    queue: Raw,
    list: Raw,
    kernel: Raw,
    dimensions: u32,
    offset: *const usize,
    global: *const usize,
    local: *const usize,
    waits: u32,
    wait_list: Raw,
    point_out: Raw,
    handle_out: Raw,
) -> i32 {
    type Sizes = *const usize;
    // SAFETY: the extension gives the function this type, and the program's own arguments are passed
    // on, with a local size of as many dimensions.
    boundary::status(|| unsafe {
        let record = host_function!(
            clCommandNDRangeKernelKHR(Raw, Raw, Raw, Raw, u32, Sizes, Sizes, Sizes, u32, Raw, Raw, Raw) -> i32
        );
        launch(
            "clCommandNDRangeKernelKHR",
            kernel,
            Range { dimensions, offset, global, local },
            |local| {
                next::checked(record(
                    buffer, queue, list, kernel, dimensions, offset, global, local, waits,
                    wait_list, point_out, handle_out,
                ))
            },
        )
    })
}

pub unsafe extern "C" fn suggest(
    queue: Raw,
    kernel: Raw,
    dimensions: u32,
    _offset: *const usize,
    global: *const usize,
    local_out: *mut usize,
) -> i32 {
    boundary::status(|| {
        if queue.is_null() {
            return Err(Status::INVALID_COMMAND_QUEUE);
        } else if !(1..=3).contains(&dimensions) {
            return Err(Status::INVALID_WORK_DIMENSION);
        } else if local_out.is_null() {
            return Err(Status::INVALID_VALUE);
        }
        // SAFETY: OpenCL requires a size for each dimension of the caller.
        let global = unsafe { boundary::items(global, dimensions) };
        let global = (!global.is_empty() && !global.contains(&0)).then(|| padded(global));
        let (session, global) = (session()?, global.ok_or(Status::INVALID_GLOBAL_WORK_SIZE)?);
        let group = kernel::with(kernel, |kernel| {
            Ok(kernel.description.required_group.unwrap_or_else(|| choose(session, kernel, global)))
        })?;
        // SAFETY: OpenCL requires room for each dimension of the caller.
        unsafe { local_out.copy_from_nonoverlapping(group.as_ptr(), dimensions as usize) };
        Ok(())
    })
}
