//! Shared memory. Only launches get a wait list here: the library orders all else.

use crate::world::World;
use cl_info::kernel::Pointer;
use cl_info::svm::Kind;
use cl_info::{Context, Event, Grid, Kernel, Program, Queue, Result, Svm};
use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

const KINDS: [Kind; 6] = [
    Kind::Coarse,
    Kind::Fine,
    Kind::FineWithAtomics,
    Kind::UsmHost,
    Kind::UsmDevice,
    Kind::UsmShared,
];

const SOURCE: &str = "
typedef struct { global uchar* to; } link;
kernel void raise(global uchar* direct, global const link* through, uint n) {
    global uchar* to = direct ? direct : through->to;
    for (uint i = get_global_id(0); i < n; i += get_global_size(0)) to[i] += 3;
}";

/// The kernels that all threads launch.
pub struct Shared {
    pub add: Kernel,
    raise: Kernel,
}

impl Shared {
    pub fn new(context: &Context) -> Self {
        let source = format!("{}{SOURCE}", crate::launches::SOURCE);
        let program = Program::from_source(context, &source, "").unwrap();
        Self { add: program.kernel("add").unwrap(), raise: program.kernel("raise").unwrap() }
    }
}

#[derive(Clone)]
pub struct ModelSvm {
    real: Svm<u8>,
    of: Rc<Allocation>,
    start: usize,
}

struct Allocation {
    bytes: RefCell<Vec<u8>>,
    /// The queue of the latest command, unless that has ended.
    last: RefCell<Option<Queue>>,
}

impl ModelSvm {
    fn get(&self, range: Range<usize>) -> Vec<u8> {
        self.of.bytes.borrow()[self.start..][range].to_vec()
    }

    fn set(&self, at: usize, data: &[u8]) {
        self.of.bytes.borrow_mut()[self.start + at..][..data.len()].copy_from_slice(data);
    }

    fn used_on(&self, queue: &Queue) {
        *self.of.last.borrow_mut() = Some(queue.clone());
    }
}

fn queue(world: &mut World) -> Queue {
    world.random.pick(&world.queues).unwrap().clone()
}

/// For a call that blocks.
fn free_queue(world: &mut World) -> Queue {
    world.gates.clear();
    queue(world)
}

fn gate(world: &mut World) -> Option<Event> {
    world
        .random
        .pick(&world.gates)
        .filter(|_| world.random.one_in(2))
        .map(|gate| Event::clone(gate))
}

/// Some shared memory, old or new. `None` once the device has been seen to refuse a kind.
fn some(world: &mut World) -> Result<Option<ModelSvm>> {
    if world.svms.len() > 5 {
        world.random.take(&mut world.svms);
    }
    if let Some(old) = world.random.pick(&world.svms).filter(|_| !world.random.one_in(6)).cloned() {
        let range = world.random.range(old.real.len());
        if !range.is_empty() && world.random.one_in(4) {
            let start = old.start + range.start;
            world.svms.push(ModelSvm { real: old.real.slice(range)?, start, of: old.of.clone() });
        }
        world.note(format!("  {:?}", old.real));
        return Ok(Some(old));
    }
    // The last two can be one device's alone.
    let kinds = if world.stage.devices.len() > 1 { &KINDS[..4] } else { &KINDS };
    let (kind, len) = (*world.random.pick(kinds).unwrap(), world.random.size(300));
    if !kind.is_supported_by(&world.stage.devices[0]) {
        assert!(Svm::<u8>::zeros(&queue(world), kind, len).unwrap_err().is_unsupported());
        return Ok(None);
    }
    let (queue, bytes) = (free_queue(world), world.random.bytes(len));
    let (real, bytes) = match world.random.one_in(2) {
        true => (Svm::zeros(&queue, kind, len)?, vec![0; len]),
        false => (Svm::from_slice(&queue, kind, &bytes)?, bytes),
    };
    let of = Rc::new(Allocation { bytes: RefCell::new(bytes), last: RefCell::default() });
    world.svms.push(ModelSvm { real, of, start: 0 });
    Ok(world.svms.last().cloned())
}

pub fn from_the_host(world: &mut World) -> Result<bool> {
    let Some(svm) = some(world)? else { return Ok(true) };
    let (queue, range) = (free_queue(world), world.random.range(svm.real.len()));
    let (mut data, whole) = (world.random.bytes(range.len()), svm.get(0..svm.real.len()));
    match world.random.below(if svm.real.kind() == Kind::UsmDevice { 2 } else { 4 }) {
        0 => {
            svm.real.read(&queue, range.start, &mut data)?;
            assert_eq!(data, whole[range.clone()]);
        }
        1 => svm.real.write(&queue, range.start, &data)?,
        2 => {
            let (first, second) = (svm.real.map(&queue)?, svm.real.map(&free_queue(world))?);
            assert_eq!((&*first, &*second), (&*whole, &*whole));
            data = svm.get(range.clone());
        }
        _ => {
            let mut mapped = svm.real.map_mut(&queue)?;
            assert_eq!(*mapped, whole);
            mapped[range.clone()].copy_from_slice(&data);
        }
    }
    svm.set(range.start, &data);
    svm.of.last.take();
    Ok(true)
}

pub fn fill_or_copy(world: &mut World) -> Result<bool> {
    let (Some(source), Some(target)) = (some(world)?, some(world)?) else { return Ok(true) };
    let count = world.random.size(source.real.len().min(target.real.len()));
    let [first, at] = [&source, &target].map(|it| world.random.start(count, it.real.len()));
    let (queue, gate) = (queue(world), gate(world));
    let after = Vec::from_iter(&gate);
    let [from_intel, to_intel] = [&source, &target]
        .map(|it| matches!(it.real.kind(), Kind::UsmHost | Kind::UsmDevice | Kind::UsmShared));
    if from_intel != to_intel || world.random.one_in(3) {
        let value = world.random.below(256) as u8;
        target.real.fill(queue.after(&after), at..at + count, value)?;
        target.set(at, &vec![value; count]);
    } else {
        let outcome =
            source.real.copy_to(queue.after(&after), first..first + count, &target.real, at);
        if Rc::ptr_eq(&source.of, &target.of)
            && (source.start + first).abs_diff(target.start + at) < count
        {
            assert!(outcome.unwrap_err().to_string().contains("overlap"));
            return Ok(true);
        }
        outcome?;
        target.set(at, &source.get(first..first + count));
        source.used_on(&queue);
    }
    target.used_on(&queue);
    Ok(true)
}

/// The memory is an argument, or is reached through a pointer in memory that is then dropped.
pub fn launch(world: &mut World) -> Result<bool> {
    let Some(svm) = some(world)? else { return Ok(true) };
    let count = world.random.size(svm.real.len());
    let mut through = None;
    if world.random.one_in(2) {
        let queue = free_queue(world);
        let link = Svm::<Pointer<u8>>::zeros(&queue, svm.real.kind(), 1)?;
        link.write(&queue, 0, &[link.pointer_to(&svm.real, 0)?])?;
        through = Some(link);
    }
    let (queue, mut events) = (queue(world), Vec::from_iter(gate(world)));
    events.extend(svm.of.last.take().map(|last| last.marker()).transpose()?);
    let (after, grid) = (Vec::from_iter(&events), Grid::new([4]).local([2]));
    let arguments = (through.is_none().then_some(&svm.real), through.as_ref(), count as u32);
    // SAFETY: the memory has that many bytes.
    unsafe {
        match world.random.one_in(2) {
            true => world.stage.shared.raise.launch(queue.after(&after), grid, arguments)?,
            false => drop(world.stage.shared.raise.launch_with_event(
                queue.after(&after),
                grid,
                arguments,
            )?),
        }
    }
    svm.set(0, &Vec::from_iter(svm.get(0..count).iter().map(|byte| byte.wrapping_add(3))));
    svm.used_on(&queue);
    Ok(true)
}
