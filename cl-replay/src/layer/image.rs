//! Images: their sizes, their alignment and the memory that they take.

use super::gate::Need;
use super::memory::{self, Charge};
use super::next::{self, call, create, query};
use super::session::{Session, session};
use super::violation::Site;
use crate::boundary::{self, Outcome, Raw};
use cl_info::Status;
use cl_info::spec::device;
use opencl_sys::{self as sys, cl_image_desc, cl_image_format};

pub unsafe extern "C" fn create(
    context: Raw,
    flags: u64,
    format: *const cl_image_format,
    desc: *const cl_image_desc,
    host: Raw,
    status_out: *mut i32,
) -> Raw {
    // SAFETY: the program's own arguments are passed on.
    unsafe {
        new("clCreateImage", flags, desc.as_ref(), status_out, || {
            create!(clCreateImage(context, flags, format, desc, host))
        })
    }
}

pub unsafe extern "C" fn create_with_properties(
    context: Raw,
    list: *const u64,
    flags: u64,
    format: *const cl_image_format,
    desc: *const cl_image_desc,
    host: Raw,
    status_out: *mut i32,
) -> Raw {
    // SAFETY: the program's own arguments are passed on.
    unsafe {
        new("clCreateImageWithProperties", flags, desc.as_ref(), status_out, || {
            create!(clCreateImageWithProperties(context, list, flags, format, desc, host))
        })
    }
}

pub unsafe extern "C" fn create_2d(
    context: Raw,
    flags: u64,
    format: *const cl_image_format,
    width: usize,
    height: usize,
    pitch: usize,
    host: Raw,
    status_out: *mut i32,
) -> Raw {
    let desc = plain(sys::CL_MEM_OBJECT_IMAGE2D, [width, height, 1]);
    // SAFETY: the program's own arguments are passed on.
    unsafe {
        new("clCreateImage2D", flags, Some(&desc), status_out, || {
            create!(clCreateImage2D(context, flags, format, width, height, pitch, host))
        })
    }
}

pub unsafe extern "C" fn create_3d(
    context: Raw,
    flags: u64,
    format: *const cl_image_format,
    width: usize,
    height: usize,
    depth: usize,
    row: usize,
    slice: usize,
    host: Raw,
    status_out: *mut i32,
) -> Raw {
    let desc = plain(sys::CL_MEM_OBJECT_IMAGE3D, [width, height, depth]);
    // SAFETY: the program's own arguments are passed on.
    unsafe {
        new("clCreateImage3D", flags, Some(&desc), status_out, || {
            create!(clCreateImage3D(context, flags, format, width, height, depth, row, slice, host))
        })
    }
}

fn plain(image_type: u32, [image_width, image_height, image_depth]: [usize; 3]) -> cl_image_desc {
    // SAFETY: it holds only numbers and a pointer.
    let zeros = unsafe { std::mem::zeroed() };
    cl_image_desc { image_type, image_width, image_height, image_depth, ..zeros }
}

/// Runs the body of a function that makes an image.
///
/// # Safety
/// `make` makes the image that `desc` describes, and `status_out` is null or writable.
unsafe fn new(
    call: &'static str,
    flags: u64,
    desc: Option<&cl_image_desc>,
    status_out: *mut i32,
    make: impl FnOnce() -> Outcome<Raw>,
) -> Raw {
    let body = || {
        let (session, site) = (session()?, Site::of(call));
        let desc = desc.ok_or(Status::INVALID_IMAGE_DESCRIPTOR)?;
        let pixels = check_shape(session, site, desc)?;
        let image = make()?;
        // SAFETY: the image has just been made.
        let pixel = unsafe { query!(clGetImageInfo(image, sys::CL_IMAGE_ELEMENT_SIZE)) };
        let pixel = next::number::<usize>(pixel).unwrap_or(1);
        let size = pixels.saturating_mul(pixel as u64);
        let tracked = match desc.buffer.is_null() {
            true => Charge::take(session, site, size, flags)
                .map(|charge| memory::track(image, size, charge))
                .map_err(|_| Status::MEM_OBJECT_ALLOCATION_FAILURE),
            false => check_view(session, site, desc, pixel)
                .map(|()| memory::track_view(image, size, desc.buffer)),
        };
        if tracked.is_err() {
            // SAFETY: the program has not seen it.
            unsafe { call!(clReleaseMemObject(image)) }?;
        }
        tracked
    };
    // SAFETY: passed on from the caller.
    unsafe { boundary::object(status_out, body) }
}

/// Returns the number of pixels.
fn check_shape(session: &Session, site: Site<'_>, desc: &cl_image_desc) -> Outcome<u64> {
    let limits = &session.limits;
    let (width, height) =
        ((&limits.width_2d, desc.image_width), (&limits.height_2d, desc.image_height));
    let layers = (&limits.layers, desc.image_array_size);
    let sides: &[_] = match desc.image_type {
        sys::CL_MEM_OBJECT_IMAGE1D => &[width],
        sys::CL_MEM_OBJECT_IMAGE1D_BUFFER => &[(&limits.buffer_pixels, desc.image_width)],
        sys::CL_MEM_OBJECT_IMAGE1D_ARRAY => &[width, layers],
        sys::CL_MEM_OBJECT_IMAGE2D => &[width, height],
        sys::CL_MEM_OBJECT_IMAGE2D_ARRAY => &[width, height, layers],
        sys::CL_MEM_OBJECT_IMAGE3D => &[
            (&limits.width_3d, desc.image_width),
            (&limits.height_3d, desc.image_height),
            (&limits.depth_3d, desc.image_depth),
        ],
        _ => return Err(Status::INVALID_IMAGE_DESCRIPTOR),
    };
    // Without images, the gate has said all that there is to say.
    if session.has_images() {
        sides.iter().try_for_each(|&(limit, side)| session.hold(site, limit, side as u64))?;
        if desc.num_mip_levels > 1 {
            let mipmaps = session.needs(site, &Need::Extension("cl_khr_mipmap_image"));
            mipmaps.map_err(|_| Status::INVALID_IMAGE_DESCRIPTOR)?;
        }
        if is_2d_view(desc) && !session.is_2_x() {
            session.needs(site, &Need::Extension("cl_khr_image2d_from_buffer"))?;
        }
    }
    Ok(sides.iter().fold(1_u64, |pixels, side| pixels.saturating_mul(side.1 as u64)))
}

fn is_2d_view(desc: &cl_image_desc) -> bool {
    desc.image_type == sys::CL_MEM_OBJECT_IMAGE2D && !desc.buffer.is_null()
}

/// The alignment of a 2D image over a buffer, whose pixels have `pixel` bytes.
fn check_view(session: &Session, site: Site<'_>, desc: &cl_image_desc, pixel: usize) -> Outcome {
    if !is_2d_view(desc) {
        return Ok(());
    }
    // SAFETY: the driver has just made an image over this object.
    let (kind, start) = unsafe {
        let kind = next::number::<u32>(query!(clGetMemObjectInfo(desc.buffer, sys::CL_MEM_TYPE)));
        (kind, next::number(query!(clGetMemObjectInfo(desc.buffer, sys::CL_MEM_HOST_PTR))))
    };
    if kind != Ok(sys::CL_MEM_OBJECT_BUFFER) {
        return Ok(());
    }
    let pitch = Some(desc.image_row_pitch).filter(|&pitch| pitch > 0);
    for (key, what, bytes) in [
        (device::IMAGE_PITCH_ALIGNMENT, "row pitch", pitch.unwrap_or(desc.image_width * pixel)),
        (device::IMAGE_BASE_ADDRESS_ALIGNMENT, "host address", start.unwrap_or(0)),
    ] {
        let step = session.device.get(key).unwrap_or(0) as usize * pixel;
        if bytes % step.max(1) != 0 {
            let asked = format!("a {what} of {bytes} bytes, which is no multiple of {step} bytes");
            session.lacks(site, key, &asked, Status::INVALID_IMAGE_FORMAT_DESCRIPTOR)?;
        }
    }
    Ok(())
}

pub unsafe extern "C" fn formats(
    context: Raw,
    flags: u64,
    kind: u32,
    room: u32,
    out: *mut cl_image_format,
    count_out: *mut u32,
) -> i32 {
    // SAFETY: OpenCL requires valid pointers of the caller.
    boundary::status(|| unsafe {
        if session()?.has_images() {
            return call!(clGetSupportedImageFormats(context, flags, kind, room, out, count_out));
        }
        boundary::write(count_out, 0);
        Ok(())
    })
}
