//! Launches: the work-group, and all that the arguments take.

use super::extensions::host_function;
use super::gate::Need;
use super::kernel::{self, Kernel};
use super::local_memory;
use super::next::{self, call};
use super::parameters::Role;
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

impl Range {
    /// # Safety
    /// `sizes` is null or has one for each dimension.
    #[inline]
    unsafe fn read(self, sizes: *const usize) -> Option<Sides> {
        // SAFETY: passed on from the caller.
        let given = unsafe { boundary::items(sizes, self.dimensions) };
        let side = |axis| given.get(axis).copied().unwrap_or(1);
        (!sizes.is_null()).then(|| [side(0), side(1), side(2)])
    }
}

#[inline]
fn product(sides: Sides) -> u64 {
    (sides[0] as u64).saturating_mul(sides[1] as u64).saturating_mul(sides[2] as u64)
}

/// Checks a launch, and runs `pass` with the local size for the host.
///
/// # Safety
/// The sizes are as OpenCL requires of `clEnqueueNDRangeKernel`.
#[inline]
unsafe fn launch(
    call: &'static str,
    kernel: Raw,
    range: Range,
    pass: impl FnOnce(*const usize) -> Outcome,
) -> Outcome {
    let session = session()?;
    let chosen = kernel::with(kernel, |kernel| {
        let site = kernel.site(call);
        session.hold(site, &session.limits.dimensions, range.dimensions.into())?;
        if !(1..=3).contains(&range.dimensions) {
            return Err(Status::INVALID_WORK_DIMENSION);
        }
        if !kernel.arguments_hold.load(Relaxed) {
            check_arguments(session, site, kernel)?;
        }
        // SAFETY: passed on from the caller.
        let (offset, global, local) = unsafe {
            (range.read(range.offset), range.read(range.global), range.read(range.local))
        };
        let Some(global) = global else { return Ok(None) };
        check_extent(session, site, offset, global)?;
        let Some(group) = local.or(kernel.description.required_group) else {
            return Ok(choose_if_needed(session, kernel, global));
        };
        check_group(session, site, global, group)?;
        Ok(local.is_none().then_some(group))
    })?;
    pass(chosen.as_ref().map_or(range.local, |sides| sides.as_ptr()))
}

#[inline]
fn check_extent(
    session: &Session,
    site: Site<'_>,
    offset: Option<Sides>,
    global: Sides,
) -> Outcome {
    let largest = session.limits.largest_size;
    for axis in 0..3 {
        let (first, count) = (offset.map_or(0, |offset| offset[axis]) as u64, global[axis] as u64);
        if first.saturating_add(count) > largest {
            let status = match count > largest {
                true => Status::INVALID_GLOBAL_WORK_SIZE,
                false => Status::INVALID_GLOBAL_OFFSET,
            };
            let asked = format!("{count} work-items from {first}");
            session.lacks(site, device::ADDRESS_BITS, &asked, status)?;
        }
    }
    Ok(())
}

#[inline]
fn check_group(session: &Session, site: Site<'_>, global: Sides, group: Sides) -> Outcome {
    let limits = &session.limits;
    session.hold(site, &limits.group, product(group))?;
    for (limit, side) in limits.sides.iter().zip(group) {
        session.hold(site, limit, side as u64)?;
    }
    let is_uneven = |axis: usize| group[axis] > 1 && !global[axis].is_multiple_of(group[axis]);
    if !limits.takes_uneven_groups && (0..3).any(is_uneven) {
        let asked = format!("work-groups of {group:?} that do not divide {global:?}");
        let key = device::NON_UNIFORM_WORK_GROUP_SUPPORT;
        session.lacks(site, key, &asked, Status::INVALID_WORK_GROUP_SIZE)?;
    }
    Ok(())
}

/// `None` where whatever the host chooses is within the limits.
#[inline]
fn choose_if_needed(session: &Session, kernel: &Kernel, global: Sides) -> Option<Sides> {
    let limits = &session.limits;
    let all_fits = product(global) <= limits.group.allowed
        && (0..3).all(|axis| global[axis] as u64 <= limits.sides[axis].allowed);
    if all_fits || global.contains(&0) {
        return None;
    }
    let mut last = lock(&kernel.last_choice);
    if last.0 != global {
        *last = (global, choose(session, kernel, global));
    }
    Some(last.1)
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
    _queue: Raw,
    kernel: Raw,
    dimensions: u32,
    offset: *const usize,
    global: *const usize,
    local_out: *mut usize,
) -> i32 {
    boundary::status(|| {
        if !(1..=3).contains(&dimensions) {
            return Err(Status::INVALID_WORK_DIMENSION);
        } else if local_out.is_null() {
            return Err(Status::INVALID_VALUE);
        }
        let range = Range { dimensions, offset, global, local: local_out };
        // SAFETY: OpenCL requires a size for each dimension of the caller.
        let global = unsafe { range.read(global) }.filter(|global| !global.contains(&0));
        let (session, global) = (session()?, global.ok_or(Status::INVALID_GLOBAL_WORK_SIZE)?);
        let group = kernel::with(kernel, |kernel| {
            Ok(kernel.description.required_group.unwrap_or_else(|| choose(session, kernel, global)))
        })?;
        // SAFETY: OpenCL requires room for each dimension of the caller.
        unsafe { local_out.copy_from_nonoverlapping(group.as_ptr(), dimensions as usize) };
        Ok(())
    })
}
