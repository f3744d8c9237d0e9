//! Launches. Each keeps its arguments as they were when it was enqueued.

use crate::boundary::{In, Outcome, Raw, lock, require};
use crate::handles::Handle;
use crate::kernel::{Argument, Kernel, Parameter};
use crate::memory::Memory;
use crate::pocl;
use crate::queue::Submit;
use crate::rows::bytes;
use crate::sampler::Sampler;
use crate::svm::{self, Svm};
use crate::work::{Action, Work};
use opencl_sys::*;
use std::ops::Range;
use std::ptr::{null, null_mut};
use std::sync::Arc;

enum Bound {
    Value(Vec<u8>),
    /// Local memory of this size, or a null pointer.
    Absent(usize),
    Memory(Arc<Memory>),
    Sampler(Arc<Sampler>),
    Svm(usize),
}

/// Each list has an entry for each dimension, or none.
struct Grid {
    offset: Vec<usize>,
    global: Vec<usize>,
    local: Vec<usize>,
}

pub struct Launch {
    kernel: Arc<Kernel>,
    arguments: Vec<Bound>,
    grid: Grid,
    /// The shared virtual memory that it was told of.
    pub shared: Vec<Arc<Svm>>,
}

impl Grid {
    fn check(&mut self, kernel: &Kernel) -> Outcome {
        let dimensions = self.global.len();
        let overflows = self
            .offset
            .iter()
            .zip(&self.global)
            .any(|(offset, size)| offset.checked_add(*size).is_none());
        require(!overflows, CL_INVALID_GLOBAL_OFFSET)?;
        if kernel.required_size != [0; 3] {
            let (required, rest) = kernel.required_size.split_at(dimensions);
            let agrees = self.local.is_empty() || self.local == required;
            require(agrees && rest.iter().all(|size| *size == 1), CL_INVALID_WORK_GROUP_SIZE)?;
            self.local = required.to_vec();
        }
        let items = self.local.iter().fold(1_usize, |items, size| items.saturating_mul(*size));
        require((1..=kernel.largest_group).contains(&items), CL_INVALID_WORK_GROUP_SIZE)?;
        let is_even =
            self.global.iter().zip(&self.local).all(|(global, local)| global % local == 0);
        require(is_even, CL_INVALID_WORK_GROUP_SIZE)
    }
}

fn submit_launch(submit: Submit, kind: u32, kernel: Handle<Kernel>, mut grid: Grid) -> Outcome {
    let kernel = kernel.get()?;
    submit.queue.context.require_same(&kernel.program.context)?;
    require(kernel.program.is_built_for(&submit.queue.device), CL_INVALID_PROGRAM_EXECUTABLE)?;
    grid.check(&kernel)?;
    require(
        kernel.local_memory() <= pocl::device_limit(CL_DEVICE_LOCAL_MEM_SIZE),
        CL_OUT_OF_RESOURCES,
    )?;
    let bindings = lock(&kernel.bindings).clone();
    let mut accesses = Vec::new();
    let mut shared = Vec::new();
    let mut arguments = Vec::new();
    for (argument, parameter) in bindings.arguments.into_iter().zip(&kernel.parameters) {
        let writes = matches!(
            parameter,
            Parameter::Pointer { writes: true } | Parameter::Image { writes: true }
        );
        arguments.push(match argument.ok_or(CL_INVALID_KERNEL_ARGS)? {
            Argument::Value(bytes) => Bound::Value(bytes),
            Argument::Local(size) => Bound::Absent(size),
            Argument::Null => Bound::Absent(size_of::<usize>()),
            Argument::Sampler(sampler) => Bound::Sampler(sampler.get()?),
            Argument::Memory(memory) => {
                let memory = memory.get()?;
                accesses.push(
                    memory.access(memory.whole(), writes && memory.flags & CL_MEM_READ_ONLY == 0),
                );
                Bound::Memory(memory)
            }
            Argument::Svm(pointer) => {
                let svm = svm::allocation(pointer)?;
                accesses.push(svm.whole(writes && svm.flags & CL_MEM_READ_ONLY == 0));
                shared.push(svm);
                Bound::Svm(pointer)
            }
        });
    }
    for pointer in bindings.reachable.into_iter().filter(|pointer| *pointer != 0) {
        let svm = svm::allocation(pointer)?;
        // Nothing says whether the kernel writes it.
        accesses.push(svm.whole(false));
        shared.push(svm);
    }
    shared.sort_by_key(|svm| svm.storage.id);
    shared.dedup_by_key(|svm| svm.storage.id);
    let action = match grid.global.contains(&0) {
        true => Action::Nothing,
        false => Action::Launch(Launch { kernel, arguments, grid, shared }),
    };
    submit.enqueue(Work::new(kind, accesses, action))
}

pub fn enqueue(
    submit: Submit,
    kernel: Handle<Kernel>,
    dimensions: u32,
    offset: In<usize>,
    global: In<usize>,
    local: In<usize>,
) -> Outcome {
    require((1..=3).contains(&dimensions), CL_INVALID_WORK_DIMENSION)?;
    let [offset, mut global, local] =
        [offset, global, local].map(|it| it.list(dimensions as usize));
    global.resize(dimensions as usize, 0);
    submit_launch(submit, CL_COMMAND_NDRANGE_KERNEL, kernel, Grid { offset, global, local })
}

pub fn enqueue_task(submit: Submit, kernel: Handle<Kernel>) -> Outcome {
    submit_launch(
        submit,
        CL_COMMAND_TASK,
        kernel,
        Grid { offset: Vec::new(), global: vec![1], local: vec![1] },
    )
}

impl Launch {
    /// Gives the bytes of fine-grained memory that it changed. `mapped` is the storage that has open mappings.
    pub fn run(self, mapped: &[u64]) -> Outcome<Vec<Range<usize>>> {
        let coarse = || self.shared.iter().filter(|svm| !svm.is_fine());
        // With atomics, the host may watch a running kernel.
        let fine =
            self.shared.iter().filter(|svm| svm.is_fine() && svm.flags & CL_MEM_SVM_ATOMICS == 0);
        // SAFETY: the launch keeps all this memory, and each view is as large as its storage.
        unsafe {
            let before = Vec::from_iter(
                fine.map(|svm| svm.view.rows().span()).map(|at| (at.start, bytes(&at).to_vec())),
            );
            coarse().for_each(|svm| svm.storage.block.rows().copy_to(svm.view.rows()));
            let outcome = self.run_on_pocl();
            for svm in coarse() {
                svm.view.rows().copy_to(svm.storage.block.rows());
                if !mapped.contains(&svm.storage.id) {
                    svm.view.spoil();
                }
            }
            let changed = |(start, old): &(usize, Vec<u8>)| {
                changes(*start, old, bytes(&(*start..start + old.len())))
            };
            outcome.map(|()| before.iter().flat_map(changed).collect())
        }
    }

    fn run_on_pocl(&self) -> Outcome {
        let _inside = pocl::Inside::enter();
        let queue = pocl::get().queue;
        let real = lock(&self.kernel.real);
        for (index, argument) in (0..).zip(&self.arguments) {
            // SAFETY: `value` is null or has `size` bytes.
            let set = |size, value: *const u8| unsafe {
                pocl::call!(clSetKernelArg(real.raw(), index, size, value.cast()))
            };
            let set_object = |handle: Raw| set(size_of::<Raw>(), (&raw const handle).cast());
            match argument {
                Bound::Value(bytes) => set(bytes.len(), bytes.as_ptr()),
                Bound::Absent(size) => set(*size, null()),
                Bound::Memory(memory) => set_object(memory.real.raw()),
                Bound::Sampler(sampler) => set_object(sampler.real.raw()),
                // SAFETY: PoCL's CPU device takes any of the host's addresses.
                Bound::Svm(pointer) => unsafe {
                    pocl::call!(clSetKernelArgSVMPointer(real.raw(), index, *pointer as Raw))
                },
            }?;
        }
        let Grid { offset, global, local } = &self.grid;
        let [offset, local] =
            [offset, local].map(|list| if list.is_empty() { null() } else { list.as_ptr() });
        // SAFETY: the launch keeps its arguments until it has finished. The program answers for the kernel.
        let outcome = unsafe {
            pocl::call!(clEnqueueNDRangeKernel(
                queue,
                real.raw(),
                global.len() as u32,
                offset,
                global.as_ptr(),
                local,
                0,
                null(),
                null_mut()
            ))?;
            drop(real);
            pocl::call!(clFinish(queue))
        };
        pocl::watch_exit();
        outcome
    }
}

/// The addresses at which the memory at `start` differs from what it held.
fn changes(start: usize, old: &[u8], new: &[u8]) -> Vec<Range<usize>> {
    const PAGE: usize = 4096;
    // Any garbage is enough to show a missing wait, and each run has its cost.
    const MOST_RUNS: usize = 64;
    let mut runs: Vec<Range<usize>> = Vec::new();
    let pages =
        old.chunks(PAGE).zip(new.chunks(PAGE)).enumerate().filter(|(_, (old, new))| old != new);
    let offsets =
        pages.take(MOST_RUNS).flat_map(|(page, (old, _))| page * PAGE..page * PAGE + old.len());
    for address in offsets.filter(|at| old[*at] != new[*at]).map(|at| start + at) {
        match runs.last_mut() {
            Some(run) if run.end == address => run.end += 1,
            _ => runs.push(address..address + 1),
        }
    }
    runs.truncate(MOST_RUNS);
    runs
}
