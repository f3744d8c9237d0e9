//! The everyday calls, written the obvious way in C and with each library.

use crate::peers::Shared;
use cl_info::memory::Pool;
use cl_info::{Buffer, Context, Kernel, Program, Queue};
use ocl::ffi;
use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::ptr::{null, null_mut};

const SOURCE: &str = "
kernel void brighten(global const uint* from, global uint* to) {
    to[get_global_id(0)] = from[get_global_id(0)] + 0x01010101;
}";

pub fn brighten(context: &Context) -> cl_info::Result<Kernel> {
    Program::from_source(context, SOURCE, "")?.kernel("brighten")
}

pub trait Library {
    type Buffer;
    fn zeros(&self, len: usize) -> Self::Buffer;
    fn copy_of(&self, data: &[u32]) -> Self::Buffer;
    fn temporary(&self, len: usize) -> Self::Buffer;
    fn write(&self, buffer: &mut Self::Buffer, data: &[u32]);
    fn read(&self, buffer: &Self::Buffer, data: &mut [u32]);
    fn launch(&self, from: &Self::Buffer, to: &Self::Buffer, items: usize);
    fn finish(&self);

    /// A blocking write may return before its bytes have arrived.
    fn await_write(&self) {
        self.finish();
    }

    fn to_vec(&self, buffer: &Self::Buffer, len: usize) -> Vec<u32> {
        let mut data = vec![0; len];
        self.read(buffer, &mut data);
        data
    }
}

pub struct Ours {
    pub context: Context,
    pub queue: Queue,
    pub kernel: Kernel,
    pub pool: Pool,
}

impl Ours {
    pub fn new(context: &Context, queue: &Queue) -> cl_info::Result<Self> {
        let (kernel, pool) = (brighten(context)?, Pool::new(context, 2 << 30));
        Ok(Self { context: context.clone(), queue: queue.clone(), kernel, pool })
    }
}

impl Library for Ours {
    type Buffer = Buffer<u32>;

    fn zeros(&self, len: usize) -> Buffer<u32> {
        Buffer::zeros(&self.context, len).unwrap()
    }

    fn copy_of(&self, data: &[u32]) -> Buffer<u32> {
        Buffer::from_slice(&self.context, data).unwrap()
    }

    fn temporary(&self, len: usize) -> Buffer<u32> {
        // SAFETY: the host never reads a temporary.
        unsafe { self.pool.uninit(&self.queue, len) }.unwrap()
    }

    fn write(&self, buffer: &mut Buffer<u32>, data: &[u32]) {
        buffer.write(&self.queue, 0, data).unwrap();
    }

    fn read(&self, buffer: &Buffer<u32>, data: &mut [u32]) {
        buffer.read(&self.queue, 0, data).unwrap();
    }

    fn to_vec(&self, buffer: &Buffer<u32>, _: usize) -> Vec<u32> {
        buffer.to_vec(&self.queue).unwrap()
    }

    fn launch(&self, from: &Buffer<u32>, to: &Buffer<u32>, items: usize) {
        // SAFETY: both buffers have that many elements.
        unsafe { self.kernel.launch(&self.queue, items, (from, to)) }.unwrap();
    }

    fn finish(&self) {
        self.queue.finish().unwrap();
    }

    fn await_write(&self) {}
}

/// Its objects are ours, and are reached only by their handles.
pub struct C(pub Ours);

pub struct Mem(pub *mut c_void);

impl Drop for Mem {
    fn drop(&mut self) {
        // SAFETY: this is the one reference.
        unsafe { ffi::clReleaseMemObject(self.0) };
    }
}

/// Enqueues a command with no wait list and no event. Needs an `unsafe` block.
macro_rules! enqueue {
    ($c:expr, $function:ident($($argument:expr),*)) => {
        assert_eq!(ocl::ffi::$function($c.0.queue.as_raw(), $($argument,)* 0, std::ptr::null(), std::ptr::null_mut()), 0)
    };
}

pub(crate) use enqueue;

impl C {
    pub fn create(&self, flags: u64, len: usize) -> Mem {
        // SAFETY: the context is live, and no host memory is named.
        let raw = unsafe {
            ffi::clCreateBuffer(self.0.context.as_raw(), flags, 4 * len, null_mut(), null_mut())
        };
        assert!(!raw.is_null());
        Mem(raw)
    }

    /// Calls `work` with the mapped elements, and enqueues the end of the mapping.
    pub fn mapped<R>(
        &self,
        buffer: &Mem,
        flags: u64,
        len: usize,
        work: impl FnOnce(&mut [u32]) -> R,
    ) -> R {
        let queue = self.0.queue.as_raw();
        // SAFETY: the buffer has that many elements, and they are mapped while `work` runs.
        unsafe {
            let start = ffi::clEnqueueMapBuffer(
                queue,
                buffer.0,
                1,
                flags,
                0,
                4 * len,
                0,
                null(),
                null_mut(),
                null_mut(),
            );
            assert!(!start.is_null());
            let result = work(std::slice::from_raw_parts_mut(start.cast(), len));
            enqueue!(self, clEnqueueUnmapMemObject(buffer.0, start));
            result
        }
    }
}

impl Library for C {
    type Buffer = Mem;

    fn zeros(&self, len: usize) -> Mem {
        let (buffer, zero) = (self.temporary(len), 0_u32);
        // SAFETY: the range is the buffer's.
        unsafe {
            enqueue!(self, clEnqueueFillBuffer(buffer.0, (&raw const zero).cast(), 4, 0, 4 * len))
        };
        buffer
    }

    fn copy_of(&self, data: &[u32]) -> Mem {
        let mut buffer = self.temporary(data.len());
        self.write(&mut buffer, data);
        buffer
    }

    fn temporary(&self, len: usize) -> Mem {
        self.create(0, len)
    }

    fn write(&self, buffer: &mut Mem, data: &[u32]) {
        // SAFETY: the call blocks, and the buffer is as long as `data`.
        unsafe {
            enqueue!(
                self,
                clEnqueueWriteBuffer(buffer.0, 1, 0, size_of_val(data), data.as_ptr().cast())
            )
        };
    }

    fn read(&self, buffer: &Mem, data: &mut [u32]) {
        // SAFETY: as for `write`.
        unsafe {
            enqueue!(
                self,
                clEnqueueReadBuffer(buffer.0, 1, 0, size_of_val(data), data.as_mut_ptr().cast())
            )
        };
    }

    fn launch(&self, from: &Mem, to: &Mem, items: usize) {
        let kernel = self.0.kernel.as_raw();
        // SAFETY: both buffers have that many elements.
        unsafe {
            for (index, buffer) in [(0, from), (1, to)] {
                assert_eq!(
                    ffi::clSetKernelArg(
                        kernel,
                        index,
                        size_of::<usize>(),
                        (&raw const buffer.0).cast()
                    ),
                    0
                );
            }
            enqueue!(self, clEnqueueNDRangeKernel(kernel, 1, null(), &items, null()));
        }
    }

    fn finish(&self) {
        // SAFETY: the queue is live.
        assert_eq!(unsafe { ffi::clFinish(self.0.queue.as_raw()) }, 0);
    }
}

pub struct Opencl3<'a> {
    shared: &'a Shared,
    kernel: ManuallyDrop<opencl3::kernel::Kernel>,
    _owner: Kernel,
}

impl<'a> Opencl3<'a> {
    pub fn new(shared: &'a Shared) -> cl_info::Result<Self> {
        let _owner = brighten(&shared.context)?;
        Ok(Self {
            shared,
            kernel: ManuallyDrop::new(opencl3::kernel::Kernel::new(_owner.as_raw())),
            _owner,
        })
    }
}

impl Library for Opencl3<'_> {
    type Buffer = opencl3::memory::Buffer<u32>;

    fn zeros(&self, len: usize) -> Self::Buffer {
        let mut buffer = self.temporary(len);
        // SAFETY: the range is the buffer's.
        unsafe {
            self.shared.opencl3_queue.enqueue_fill_buffer(&mut buffer, &[0], 0, 4 * len, &[])
        }
        .unwrap();
        buffer
    }

    fn copy_of(&self, data: &[u32]) -> Self::Buffer {
        let mut buffer = self.temporary(data.len());
        self.write(&mut buffer, data);
        buffer
    }

    fn temporary(&self, len: usize) -> Self::Buffer {
        // SAFETY: no host memory is named.
        unsafe { Self::Buffer::create(&self.shared.opencl3_context, 0, len, null_mut()) }.unwrap()
    }

    fn write(&self, buffer: &mut Self::Buffer, data: &[u32]) {
        // SAFETY: the call blocks, and the buffer is as long as `data`.
        unsafe { self.shared.opencl3_queue.enqueue_write_buffer(buffer, 1, 0, data, &[]) }.unwrap();
    }

    fn read(&self, buffer: &Self::Buffer, data: &mut [u32]) {
        // SAFETY: as for `write`.
        unsafe { self.shared.opencl3_queue.enqueue_read_buffer(buffer, 1, 0, data, &[]) }.unwrap();
    }

    fn launch(&self, from: &Self::Buffer, to: &Self::Buffer, items: usize) {
        let mut launch = opencl3::kernel::ExecuteKernel::new(&self.kernel);
        // SAFETY: both buffers have that many elements.
        unsafe {
            launch
                .set_arg(from)
                .set_arg(to)
                .set_global_work_size(items)
                .enqueue_nd_range(&self.shared.opencl3_queue)
        }
        .unwrap();
    }

    fn finish(&self) {
        self.shared.opencl3_queue.finish().unwrap();
    }
}

pub struct Ocl<'a> {
    shared: &'a Shared,
    kernel: ocl::Kernel,
}

impl<'a> Ocl<'a> {
    pub fn new(shared: &'a Shared) -> crate::Result<Self> {
        let (program, none) = (
            ocl::Program::builder().src(SOURCE).build(&shared.ocl_context)?,
            None::<&ocl::Buffer<u32>>,
        );
        let mut builder = ocl::Kernel::builder();
        builder
            .program(&program)
            .name("brighten")
            .queue(shared.ocl_queue.clone())
            .arg(none)
            .arg(none);
        Ok(Self { shared, kernel: builder.build()? })
    }

    fn builder<'b>(&self, len: usize) -> ocl::builders::BufferBuilder<'b, u32> {
        ocl::Buffer::builder().queue(self.shared.ocl_queue.clone()).len(len)
    }
}

impl Library for Ocl<'_> {
    type Buffer = ocl::Buffer<u32>;

    fn zeros(&self, len: usize) -> Self::Buffer {
        self.builder(len).fill_val(0).build().unwrap()
    }

    fn copy_of(&self, data: &[u32]) -> Self::Buffer {
        self.builder(data.len()).copy_host_slice(data).build().unwrap()
    }

    fn temporary(&self, len: usize) -> Self::Buffer {
        self.builder(len).build().unwrap()
    }

    fn write(&self, buffer: &mut Self::Buffer, data: &[u32]) {
        buffer.write(data).enq().unwrap();
    }

    fn read(&self, buffer: &Self::Buffer, data: &mut [u32]) {
        buffer.read(data).enq().unwrap();
    }

    fn launch(&self, from: &Self::Buffer, to: &Self::Buffer, items: usize) {
        self.kernel.set_arg(0, from).and(self.kernel.set_arg(1, to)).unwrap();
        // SAFETY: both buffers have that many elements.
        unsafe { self.kernel.cmd().global_work_size(items).enq() }.unwrap();
    }

    fn finish(&self) {
        self.shared.ocl_queue.finish().unwrap();
    }
}
