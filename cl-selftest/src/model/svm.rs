//! Shared memory. Only launches get a wait list here: the library orders all else.

use super::bytes::{Allocation, Place};
use super::world::{World, refused};
use cl_info::kernel::Pointer;
use cl_info::svm::Kind;
use cl_info::{Context, Event, Grid, Kernel, Program, Queue, Result, Svm};
use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

pub const KINDS: [Kind; 6] = [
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
    pub fn new(context: &Context) -> Result<Self> {
        let source = format!("{}{SOURCE}", super::launches::SOURCE);
        let program = Program::from_source(context, &source, "")?;
        Ok(Self { add: program.kernel("add")?, raise: program.kernel("raise")? })
    }
}

#[derive(Clone)]
pub struct ModelSvm {
    real: Svm<u8>,
    of: Rc<Allocation>,
    start: usize,
    /// The queues of the commands on its allocation that the latest launch does not follow.
    queues: Rc<RefCell<Vec<Queue>>>,
}

impl ModelSvm {
    fn place(&self, range: Range<usize>) -> Place {
        Place { of: self.of.clone(), addresses: range.map(|at| self.start + at).collect() }
    }

    /// The place that the current operation is about to write.
    fn target(&self, world: &mut World, range: Range<usize>) -> Place {
        let place = self.place(range);
        world.targets.push(place.clone());
        place
    }

    fn used_on(&self, queue: &Queue) {
        self.queues.borrow_mut().push(queue.clone());
    }

    pub fn check(&self, world: &mut World) -> Result<bool> {
        self.place(0..self.real.len()).check(&self.real.to_vec(&free_queue(world))?);
        Ok(true)
    }

    pub fn write_anew(&self, world: &mut World) -> Result<bool> {
        let data = world.random.bytes(self.real.len());
        self.real.write(&free_queue(world), 0, &data)?;
        self.place(0..data.len()).set(&data);
        self.queues.take();
        Ok(true)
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
            world.svms.push(ModelSvm { real: old.real.slice(range)?, start, ..old.clone() });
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
    world.svms.push(ModelSvm {
        real,
        of: Allocation::new(bytes, false),
        start: 0,
        queues: Rc::default(),
    });
    Ok(world.svms.last().cloned())
}

pub fn from_the_host(world: &mut World) -> Result<bool> {
    let Some(svm) = some(world)? else { return Ok(false) };
    let (queue, range) = (free_queue(world), world.random.range(svm.real.len()));
    let mut data = world.random.bytes(range.len());
    let whole = svm.place(0..svm.real.len());
    let way = world.random.below(if svm.real.kind() == Kind::UsmDevice { 2 } else { 4 });
    world.note(format!("  way {way} on {range:?}, on {queue:?}"));
    match way {
        0 => {
            svm.real.read(&queue, range.start, &mut data)?;
            svm.place(range.clone()).check(&data);
        }
        1 => {
            let place = svm.target(world, range.clone());
            svm.real.write(&queue, range.start, &data)?;
            place.set(&data);
        }
        2 => {
            let first = svm.real.map(&queue)?;
            let second = svm.real.map(&free_queue(world))?;
            whole.check(&first);
            whole.check(&second);
        }
        _ => {
            let mut mapped = svm.real.map_mut(&queue)?;
            whole.check(&mapped);
            mapped[range.clone()].copy_from_slice(&data);
            svm.place(range.clone()).set(&data);
        }
    }
    Ok(way >= 2 || !range.is_empty())
}

pub fn fill_or_copy(world: &mut World) -> Result<bool> {
    let (Some(source), Some(target)) = (some(world)?, some(world)?) else { return Ok(false) };
    let count = world.random.size(source.real.len().min(target.real.len()));
    let [first, at] = [&source, &target].map(|it| world.random.start(count, it.real.len()));
    let (queue, gate) = (queue(world), gate(world));
    let after = Vec::from_iter(&gate);
    let [from_intel, to_intel] = [&source, &target]
        .map(|it| matches!(it.real.kind(), Kind::UsmHost | Kind::UsmDevice | Kind::UsmShared));
    let from = source.place(first..first + count);
    let to = target.target(world, at..at + count);
    world.note(format!("  {count} from {first} to {at}, on {queue:?}, after {after:?}"));
    if from_intel != to_intel || world.random.one_in(3) {
        let value = world.random.below(256) as u8;
        target.real.fill(queue.after(&after), at..at + count, value)?;
        to.set(&[value]);
    } else {
        let outcome =
            source.real.copy_to(queue.after(&after), first..first + count, &target.real, at);
        if from.overlaps(&to) {
            return refused(outcome, "overlap");
        }
        outcome?;
        to.copy_from(&from);
        source.used_on(&queue);
    }
    target.used_on(&queue);
    Ok(true)
}

/// The memory is an argument, or is reached through a pointer in memory that is then dropped.
pub fn launch(world: &mut World) -> Result<bool> {
    let Some(svm) = some(world)? else { return Ok(false) };
    let count = world.random.size(svm.real.len());
    let mut through = None;
    if world.random.one_in(2) {
        let queue = free_queue(world);
        let link = Svm::<Pointer<u8>>::zeros(&queue, svm.real.kind(), 1)?;
        link.write(&queue, 0, &[link.pointer_to(&svm.real, 0)?])?;
        through = Some(link);
    }
    let (queue, mut events) = (queue(world), Vec::from_iter(gate(world)));
    for earlier in svm.queues.borrow().iter() {
        events.push(earlier.marker()?);
    }
    let place = svm.target(world, 0..count);
    world.note(format!("  {count} through {through:?}, on {queue:?}, after {events:?}"));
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
    place.add(vec![Some(3); count]);
    svm.queues.take();
    svm.used_on(&queue);
    Ok(true)
}
