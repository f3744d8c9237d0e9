//! Images. On the device their pixels lie packed, and a 1D array's layers are its slices.

use crate::boundary::{Answer, In, Out, Outcome, Raw, lock, one, require};
use crate::context::Context;
use crate::handles::Handle;
use crate::memory::{self, Memory, Parts};
use crate::pocl::{self, Real};
use crate::rows::Rows;
use crate::storage::{ALIGNMENT, Storage};
use opencl_sys::*;
use std::ptr::{null, null_mut};
use std::sync::Mutex;

/// The channel order and the channel type.
type Format = [u32; 2];

pub struct Image {
    pub kind: u32,
    pub format: Format,
    /// The bytes in a pixel.
    pub pixel: usize,
    extent: [usize; 3],
    /// Those of the program's own memory.
    pub host_pitches: [usize; 2],
}

impl Image {
    pub fn of(memory: &Memory) -> Outcome<&Self> {
        memory.image.as_ref().ok_or(CL_INVALID_MEM_OBJECT)
    }

    pub fn has_slices(&self) -> bool {
        [CL_MEM_OBJECT_IMAGE1D_ARRAY, CL_MEM_OBJECT_IMAGE2D_ARRAY, CL_MEM_OBJECT_IMAGE3D]
            .contains(&self.kind)
    }

    fn pitches(&self) -> [usize; 2] {
        [self.extent[0] * self.pixel, self.extent[0] * self.pixel * self.extent[1]]
    }

    /// The pixels that a call names, in an image at `base` with these pitches.
    pub fn rows_at(
        &self,
        base: usize,
        pitches: [usize; 2],
        origin: In<[usize; 3]>,
        region: In<[usize; 3]>,
    ) -> Outcome<Rows> {
        let mut origin = origin.get().ok_or(CL_INVALID_VALUE)?;
        let mut size = region.get().ok_or(CL_INVALID_VALUE)?;
        if self.kind == CL_MEM_OBJECT_IMAGE1D_ARRAY {
            origin.swap(1, 2);
            size.swap(1, 2);
        }
        let fits = |axis: usize| origin[axis].saturating_add(size[axis]) <= self.extent[axis];
        require((0..3).all(fits), CL_INVALID_VALUE)?;
        origin[0] *= self.pixel;
        size[0] *= self.pixel;
        Rows::new(base, origin, size, pitches)
    }

    /// The bytes of a pixel of this colour. PoCL converts it.
    pub fn pixel_of(&self, color: In<u8>) -> Outcome<Vec<u8>> {
        static TURN: Mutex<()> = Mutex::new(());
        require(!color.is_null(), CL_INVALID_VALUE)?;
        let _turn = lock(&TURN);
        let mut pixel = vec![0_u8; self.pixel];
        let image =
            real_image(self.format, &description(CL_MEM_OBJECT_IMAGE2D, [1; 3], [0; 2]), 0)?;
        let pocl = pocl::get();
        let origin = [0; 3];
        let region = [1; 3];
        // SAFETY: the image has that one pixel, and the read blocks.
        unsafe {
            let queue = pocl::create!(
                clCreateCommandQueue(pocl.context, pocl.device, 0),
                clReleaseCommandQueue
            )?;
            pocl::call!(clEnqueueFillImage(
                queue.raw(),
                image.raw(),
                color.pointer().cast(),
                origin.as_ptr(),
                region.as_ptr(),
                0,
                null(),
                null_mut()
            ))?;
            pocl::call!(clEnqueueReadImage(
                queue.raw(),
                image.raw(),
                CL_TRUE,
                origin.as_ptr(),
                region.as_ptr(),
                0,
                0,
                pixel.as_mut_ptr().cast(),
                0,
                null(),
                null_mut()
            ))?;
        }
        Ok(pixel)
    }
}

/// The pixels that a call names, on the device.
pub fn rows(memory: &Memory, origin: In<[usize; 3]>, region: In<[usize; 3]>) -> Outcome<Rows> {
    let image = Image::of(memory)?;
    image.rows_at(memory.start, image.pitches(), origin, region)
}

fn description(
    kind: u32,
    [width, height, depth]: [usize; 3],
    pitches: [usize; 2],
) -> cl_image_desc {
    cl_image_desc {
        image_type: kind,
        image_width: width,
        image_height: height,
        image_depth: depth,
        image_array_size: depth,
        image_row_pitch: pitches[0],
        image_slice_pitch: pitches[1],
        num_mip_levels: 0,
        num_samples: 0,
        buffer: null_mut(),
    }
}

/// PoCL's image over the pixels at `start`, or with its own if that is zero.
fn real_image(format: Format, description: &cl_image_desc, start: usize) -> Outcome<Real> {
    let flags =
        if start == 0 { CL_MEM_READ_WRITE } else { CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR };
    // SAFETY: PoCL touches the memory only in a launch, which keeps its storage.
    unsafe {
        pocl::create!(
            clCreateImage(
                pocl::get().context,
                flags,
                format.as_ptr().cast(),
                description,
                start as Raw
            ),
            clReleaseMemObject
        )
    }
}

fn real_twin(image: &Image, start: usize) -> Outcome<Real> {
    let mut description = description(image.kind, image.extent, [0; 2]);
    if image.kind != CL_MEM_OBJECT_IMAGE1D_BUFFER {
        return real_image(image.format, &description, start);
    }
    // PoCL can crash on a launch with an image over a buffer, and its kernels read a 1D image alike.
    if image.extent[0] <= pocl::device_limit(CL_DEVICE_IMAGE2D_MAX_WIDTH) {
        description.image_type = CL_MEM_OBJECT_IMAGE1D;
        return real_image(image.format, &description, start);
    }
    let buffer = memory::real_buffer(start, image.pitches()[0])?;
    description.buffer = buffer.raw();
    real_image(image.format, &description, 0)
}

fn describe(format: In<Format>, given: &cl_image_desc) -> Outcome<Image> {
    let format = format.get().ok_or(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)?;
    let kind = given.image_type;
    let [height, depth] = match kind {
        CL_MEM_OBJECT_IMAGE1D | CL_MEM_OBJECT_IMAGE1D_BUFFER => [1, 1],
        CL_MEM_OBJECT_IMAGE1D_ARRAY => [1, given.image_array_size],
        CL_MEM_OBJECT_IMAGE2D => [given.image_height, 1],
        CL_MEM_OBJECT_IMAGE2D_ARRAY => [given.image_height, given.image_array_size],
        CL_MEM_OBJECT_IMAGE3D => [given.image_height, given.image_depth],
        _ => return Err(CL_INVALID_IMAGE_DESCRIPTOR),
    };
    let extent = [given.image_width, height, depth];
    let has_right_buffer = given.buffer.is_null() != (kind == CL_MEM_OBJECT_IMAGE1D_BUFFER);
    require(has_right_buffer && !extent.contains(&0), CL_INVALID_IMAGE_DESCRIPTOR)?;
    require(supported(kind)?.contains(&format), CL_IMAGE_FORMAT_NOT_SUPPORTED)?;
    let sample = real_image(format, &description(CL_MEM_OBJECT_IMAGE2D, [1; 3], [0; 2]), 0)?;
    // SAFETY: the image is live.
    let pixel =
        pocl::number(unsafe { pocl::ask!(clGetImageInfo(sample.raw(), CL_IMAGE_ELEMENT_SIZE)) })?;
    let size = extent.iter().fold(pixel, |size, side| size.saturating_mul(*side));
    require(size <= pocl::device_limit(CL_DEVICE_MAX_MEM_ALLOC_SIZE), CL_INVALID_IMAGE_SIZE)?;
    Ok(Image { kind, format, pixel, extent, host_pitches: [0; 2] })
}

fn new_image(
    context: Handle<Context>,
    properties: Vec<u64>,
    flags: u64,
    format: In<Format>,
    description: Option<cl_image_desc>,
    given: usize,
) -> Outcome<usize> {
    let context = context.get()?;
    let description = description.ok_or(CL_INVALID_IMAGE_DESCRIPTOR)?;
    let mut image = describe(format, &description)?;
    let shape = [image.pitches()[0], image.extent[1], image.extent[2]];
    let size = shape.iter().product();
    memory::check_flags(flags, given)?;
    if !description.buffer.is_null() {
        let buffer = Handle::<Memory>::new(description.buffer as usize).get()?;
        context.require_same(&buffer.storage.context)?;
        let start = buffer.range(0, size).map_err(|_| CL_INVALID_IMAGE_SIZE)?.start;
        return Ok(Memory::create(Parts {
            real: real_twin(&image, start)?,
            storage: buffer.storage.clone(),
            start,
            size,
            flags: buffer.flags_for_child(flags)?,
            host: buffer.host,
            properties,
            image: Some(Image { host_pitches: image.pitches(), ..image }),
            parent: Some(buffer),
        }));
    }
    let storage = Storage::new(&context, size, ALIGNMENT)?;
    let start = storage.block.rows().start;
    let pitches = [
        description.image_row_pitch,
        if image.has_slices() { description.image_slice_pitch } else { 0 },
    ];
    if given == 0 {
        require(pitches == [0, 0], CL_INVALID_IMAGE_DESCRIPTOR)?;
    } else {
        let source =
            Rows::new(given, [0; 3], shape, pitches).map_err(|_| CL_INVALID_IMAGE_DESCRIPTOR)?;
        image.host_pitches = [source.row_pitch, source.slice_pitch];
        // SAFETY: the program gives that many pixels, and the storage has as many.
        unsafe { source.copy_to(Rows::packed(start, shape)) };
    }
    let real = real_twin(&image, start)?;
    let host = if flags & CL_MEM_USE_HOST_PTR == 0 { 0 } else { given };
    Ok(Memory::create(Parts {
        real,
        storage,
        start,
        size,
        flags,
        host,
        properties,
        image: Some(image),
        parent: None,
    }))
}

pub fn create(
    context: Handle<Context>,
    flags: u64,
    format: In<Format>,
    description: In<cl_image_desc>,
    host: usize,
) -> Outcome<usize> {
    new_image(context, Vec::new(), flags, format, description.get(), host)
}

pub fn create_with_properties(
    context: Handle<Context>,
    properties: In<u64>,
    flags: u64,
    format: In<Format>,
    description: In<cl_image_desc>,
    host: usize,
) -> Outcome<usize> {
    new_image(
        context,
        memory::empty_properties(properties)?,
        flags,
        format,
        description.get(),
        host,
    )
}

pub fn create_2d(
    context: Handle<Context>,
    flags: u64,
    format: In<Format>,
    width: usize,
    height: usize,
    row_pitch: usize,
    host: usize,
) -> Outcome<usize> {
    let description = description(CL_MEM_OBJECT_IMAGE2D, [width, height, 1], [row_pitch, 0]);
    new_image(context, Vec::new(), flags, format, Some(description), host)
}

pub fn create_3d(
    context: Handle<Context>,
    flags: u64,
    format: In<Format>,
    width: usize,
    height: usize,
    depth: usize,
    row_pitch: usize,
    slice_pitch: usize,
    host: usize,
) -> Outcome<usize> {
    let description =
        description(CL_MEM_OBJECT_IMAGE3D, [width, height, depth], [row_pitch, slice_pitch]);
    new_image(context, Vec::new(), flags, format, Some(description), host)
}

fn supported(kind: u32) -> Outcome<Vec<Format>> {
    let mut all = vec![[0; 2]; 256];
    let mut count = 0;
    // SAFETY: the list has that much room.
    unsafe {
        pocl::call!(clGetSupportedImageFormats(
            pocl::get().context,
            CL_MEM_READ_WRITE,
            kind,
            256,
            all.as_mut_ptr().cast(),
            &mut count
        ))?;
    }
    all.truncate(count as usize);
    Ok(all)
}

pub fn formats(
    context: Handle<Context>,
    _flags: u64,
    kind: u32,
    room: u32,
    list: Out<Format>,
    count: Out<u32>,
) -> Outcome {
    context.get()?;
    let all = supported(kind)?;
    list.set_all(&all[..all.len().min(room as usize)]);
    count.set(all.len() as u32);
    Ok(())
}

pub fn info(memory: Handle<Memory>, name: u32) -> Answer {
    let memory = memory.get()?;
    let image = Image::of(&memory)?;
    let only_for =
        |kinds: &[u32], value: usize| one(if kinds.contains(&image.kind) { value } else { 0 });
    let [row_pitch, slice_pitch] =
        if memory.host == 0 { image.pitches() } else { image.host_pitches };
    match name {
        CL_IMAGE_FORMAT => one(image.format),
        CL_IMAGE_ELEMENT_SIZE => one(image.pixel),
        CL_IMAGE_ROW_PITCH => one(row_pitch),
        CL_IMAGE_SLICE_PITCH => one(if image.has_slices() { slice_pitch } else { 0 }),
        CL_IMAGE_WIDTH => one(image.extent[0]),
        CL_IMAGE_HEIGHT => only_for(
            &[CL_MEM_OBJECT_IMAGE2D, CL_MEM_OBJECT_IMAGE2D_ARRAY, CL_MEM_OBJECT_IMAGE3D],
            image.extent[1],
        ),
        CL_IMAGE_DEPTH => only_for(&[CL_MEM_OBJECT_IMAGE3D], image.extent[2]),
        CL_IMAGE_ARRAY_SIZE => {
            only_for(&[CL_MEM_OBJECT_IMAGE1D_ARRAY, CL_MEM_OBJECT_IMAGE2D_ARRAY], image.extent[2])
        }
        CL_IMAGE_BUFFER => one(memory.parent.as_ref().map_or(0, |it| it.identity.address())),
        CL_IMAGE_NUM_MIP_LEVELS | CL_IMAGE_NUM_SAMPLES => one(0_u32),
        _ => Err(CL_INVALID_VALUE),
    }
}
