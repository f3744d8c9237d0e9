//! Shared virtual memory.
//!
//! A coarse-grained allocation's addresses hold garbage, except while they are mapped or a kernel
//! that was told of them runs. A fine-grained one is used in place.

use crate::boundary::{self, In, Outcome, breach, require};
use crate::context::Context;
use crate::handles::Handle;
use crate::queue::Submit;
use crate::rows::Rows;
use crate::storage::{Block, Storage};
use crate::work::{Access, Action, Blocking, Work};
use crate::{callbacks, mappings, pocl, schedule, transfer};
use opencl_sys::*;
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

const RULE: &str = "Shared Virtual Memory";
/// The newest freed allocations keep their addresses, up to this many bytes, so that a use is noticed.
const QUARANTINE: usize = 1 << 20;

pub struct Svm {
    pub storage: Arc<Storage>,
    /// What the program's pointers point to.
    pub view: Arc<Block>,
    pub flags: u64,
}

impl Svm {
    pub fn is_fine(&self) -> bool {
        self.flags & CL_MEM_SVM_FINE_GRAIN_BUFFER != 0
    }

    pub fn whole(&self, writes: bool) -> Access {
        Access {
            storage: self.storage.clone(),
            object: None,
            rows: self.storage.block.rows(),
            writes,
        }
    }

    /// `pointer` is within the allocation.
    pub fn access(&self, pointer: usize, size: usize, writes: bool) -> Outcome<Access> {
        let view = self.view.rows().span();
        require(size > 0, CL_INVALID_VALUE)?;
        if size > view.end - pointer {
            breach(
                RULE,
                &format!("{size} bytes at {pointer:#x} reach past the end of their allocation"),
            );
        }
        let rows = Rows::line(self.storage.block.rows().start + (pointer - view.start), size);
        Ok(Access { rows, ..self.whole(writes) })
    }
}

#[derive(Default)]
pub struct Allocations {
    live: BTreeMap<usize, Arc<Svm>>,
    freed: VecDeque<Arc<Block>>,
    freed_bytes: usize,
}

impl Allocations {
    /// None for the host's ordinary memory.
    pub fn find(&self, pointer: usize) -> Option<Arc<Svm>> {
        let nearest = self.live.range(..=pointer).next_back().map(|it| it.1);
        let found = nearest.filter(|svm| svm.view.rows().span().contains(&pointer));
        if found.is_none()
            && pointer != 0
            && self.freed.iter().any(|it| it.rows().span().contains(&pointer))
        {
            breach(RULE, &format!("the memory at {pointer:#x} has been freed"));
        }
        found.cloned()
    }

    fn quarantine(&mut self, block: Arc<Block>) {
        // Small ones count for more, which keeps the list short.
        let weight = |block: &Block| block.rows().size[0].max(QUARANTINE / 64);
        self.freed_bytes += weight(&block);
        self.freed.push_back(block);
        while self.freed_bytes > QUARANTINE {
            self.freed_bytes -=
                weight(&self.freed.pop_front().expect("the bytes are some block's"));
        }
    }
}

/// The allocation that `pointer` must be in, since the device has no system SVM.
pub fn allocation(pointer: usize) -> Outcome<Arc<Svm>> {
    require(pointer != 0, CL_INVALID_VALUE)?;
    let found = schedule::get().svm.find(pointer);
    Ok(found.unwrap_or_else(|| breach(RULE, &format!("{pointer:#x} is in no live allocation"))))
}

pub extern "C" fn allocate(
    context: Handle<Context>,
    flags: u64,
    size: usize,
    alignment: u32,
) -> usize {
    let allocate = || {
        let is_valid = (1..=pocl::device_limit(CL_DEVICE_MAX_MEM_ALLOC_SIZE)).contains(&size)
            && (alignment == 0 || alignment.is_power_of_two())
            && (flags & CL_MEM_SVM_ATOMICS == 0 || flags & CL_MEM_SVM_FINE_GRAIN_BUFFER != 0);
        require(is_valid, CL_INVALID_VALUE)?;
        let storage = Storage::new(&context.get()?, size, alignment as usize)?;
        storage.charge()?;
        let mut svm = Svm { view: storage.block.clone(), storage, flags };
        if !svm.is_fine() {
            svm.view = Arc::new(Block::new(size, alignment as usize)?);
        }
        let start = svm.view.rows().start;
        schedule::get().svm.live.insert(start, Arc::new(svm));
        Ok(start)
    };
    boundary::enter("clSVMAlloc", context.address(), allocate).unwrap_or(0)
}

fn free_now(call: &str, pointer: usize) {
    if pointer == 0 {
        return;
    }
    let mut schedule = schedule::get();
    let Some(svm) = schedule.svm.live.remove(&pointer) else {
        boundary::breach_by(
            call,
            RULE,
            &format!("{pointer:#x} is not from clSVMAlloc, or is freed already"),
        );
    };
    for record in schedule.pending.keys().map(|id| &schedule.unsynchronized[id]) {
        if record.touches.iter().any(|touch| touch.storage == svm.storage.id) {
            boundary::breach_by(
                call,
                RULE,
                &format!("a {} that uses the memory has not ended", record.call),
            );
        }
    }
    schedule.hidden.forget_bytes(&svm.view.rows().span());
    svm.view.spoil();
    schedule.svm.quarantine(svm.view.clone());
}

pub extern "C" fn free(context: Handle<Context>, pointer: usize) {
    // It has no way to report a failure.
    let _ = boundary::enter("clSVMFree", context.address(), || {
        context.get().map(|_| free_now("clSVMFree", pointer))
    });
}

type Free = extern "C" fn(usize, u32, *const usize, usize);

pub fn enqueue_free(
    submit: Submit,
    count: u32,
    pointers: In<usize>,
    function: Option<Free>,
    data: usize,
) -> Outcome {
    require((count == 0) == pointers.is_null(), CL_INVALID_VALUE)?;
    let pointers = pointers.list(count as usize);
    let queue = submit.queue.clone();
    let free = move || match function {
        Some(function) => callbacks::post(move || {
            function(queue.identity.address(), count, pointers.as_ptr(), data)
        }),
        None => pointers.into_iter().for_each(|pointer| free_now("clEnqueueSVMFree", pointer)),
    };
    submit.enqueue(Work::new(CL_COMMAND_SVM_FREE, Vec::new(), Action::Free(Box::new(free))))
}

pub fn copy(submit: Submit, blocks: u32, target: usize, source: usize, size: usize) -> Outcome {
    require(target != 0 && source != 0 && size > 0, CL_INVALID_VALUE)?;
    require(target.abs_diff(source) >= size, CL_MEM_COPY_OVERLAP)?;
    let mut accesses = Vec::new();
    let mut locate = |pointer, writes| -> Outcome<Rows> {
        let Some(svm) = schedule::get().svm.find(pointer) else {
            return Ok(Rows::line(pointer, size));
        };
        let access = svm.access(pointer, size, writes)?;
        accesses.push(access.clone());
        Ok(access.rows)
    };
    let from = locate(source, false)?;
    let to = locate(target, true)?;
    let action = Action::Copy { from, to, host_sees_it: to.start == target };
    let blocking = Blocking::when(blocks, Blocking::Yes);
    submit.enqueue(Work { kind: CL_COMMAND_SVM_MEMCPY, accesses, action, blocking })
}

pub fn fill(submit: Submit, pointer: usize, pattern: In<u8>, len: usize, size: usize) -> Outcome {
    let pattern = transfer::pattern(pattern, len, pointer, size)?;
    let svm = allocation(pointer)?;
    let access = svm.access(pointer, size, true)?;
    let action = Action::Fill { to: access.rows, pattern, host_sees_it: svm.is_fine() };
    submit.enqueue(Work::new(CL_COMMAND_SVM_MEMFILL, vec![access], action))
}

pub fn map(submit: Submit, blocks: u32, flags: u64, pointer: usize, size: usize) -> Outcome {
    let svm = allocation(pointer)?;
    let access = svm.access(pointer, size, mappings::flags_write(flags)?)?;
    if svm.is_fine() {
        let blocking = Blocking::when(blocks, Blocking::Yes);
        return submit.enqueue(Work {
            kind: CL_COMMAND_SVM_MAP,
            accesses: vec![access],
            action: Action::Nothing,
            blocking,
        });
    }
    mappings::enqueue_map(
        submit,
        CL_COMMAND_SVM_MAP,
        blocks,
        flags,
        access,
        Rows::line(pointer, size),
        None,
    )
    .map(drop)
}

pub fn unmap(submit: Submit, pointer: usize) -> Outcome {
    let svm = allocation(pointer)?;
    if svm.is_fine() {
        return submit.enqueue(Work::new(CL_COMMAND_SVM_UNMAP, Vec::new(), Action::Nothing));
    }
    mappings::enqueue_unmap(submit, CL_COMMAND_SVM_UNMAP, svm.whole(false), pointer)
}

pub fn migrate(
    submit: Submit,
    count: u32,
    pointers: In<usize>,
    _sizes: In<usize>,
    _flags: u64,
) -> Outcome {
    let access = |pointer| allocation(pointer)?.access(pointer, 1, false);
    let accesses =
        pointers.list(count as usize).into_iter().map(access).collect::<Outcome<Vec<_>>>()?;
    require(!accesses.is_empty(), CL_INVALID_VALUE)?;
    submit.enqueue(Work::new(CL_COMMAND_SVM_MIGRATE_MEM, accesses, Action::Nothing))
}
