//! One thread's objects, each beside the bytes that it should hold.

use crate::random::Random;
use crate::{SHARE, launches};
use cl_info::event::{Submit, UserEvent};
use cl_info::memory::{Pool, Region, Transfer};
use cl_info::spec::{MemObjectType, QueueFlags};
use cl_info::{Buffer, Context, Device, Event, Image, Program, Queue, Result};
use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

/// What threads share.
pub struct Stage {
    /// One, or parts of one.
    pub devices: Vec<Device>,
    pub context: Context,
    pub queues: [Queue; 2],
    pub program: Program,
    pub shared: crate::svm::Shared,
    pub common: Buffer<u8>,
    pub pool: Pool,
    /// Words in the names of the calls that are not made.
    pub left_out: &'static str,
}

/// The model of one allocation.
pub struct Allocation {
    pub bytes: RefCell<Vec<u8>>,
    /// Then its handle may not be adopted.
    pub is_pooled: bool,
    /// The latest command, which follows all earlier ones.
    last: RefCell<Option<Pending>>,
}

#[derive(Clone)]
struct Pending {
    queue: usize,
    /// A launch without an event leaves its queue, to put a marker on.
    end: Result<Event, Queue>,
    /// It is or follows a launch on an in-order queue, which the library does not record.
    is_unrecorded: bool,
}

/// Some bytes of an allocation, in the order in which a command takes them.
pub struct Place {
    pub of: Rc<Allocation>,
    pub addresses: Vec<usize>,
}

#[derive(Clone)]
pub struct ModelBuffer {
    pub real: Buffer<u8>,
    pub of: Rc<Allocation>,
    pub start: usize,
}

#[derive(Clone)]
pub struct ModelImage {
    pub real: Image,
    pub of: Rc<Allocation>,
    pub start: usize,
    pub kind: MemObjectType,
    pub extent: [usize; 3],
    pub pixel: usize,
    /// In pixels.
    pub pitch: usize,
}

/// A box of elements.
#[derive(Clone, Copy, Debug)]
pub struct Block {
    pub origin: [usize; 3],
    pub size: [usize; 3],
}

/// How a call is ordered by the library, beyond what its queue does.
#[derive(Clone, Copy, PartialEq)]
pub enum Call {
    Command,
    Launch,
    Blocking,
    Mapping,
}

pub struct World<'a> {
    pub stage: &'a Stage,
    pub random: Random,
    pub queues: Vec<Queue>,
    pub buffers: Vec<ModelBuffer>,
    pub images: Vec<ModelImage>,
    pub kernels: launches::Kernels,
    pub holder: crate::held::Holder,
    pub svms: Vec<crate::svm::ModelSvm>,
    /// Each with what its memory should hold in the end.
    pub transfers: Vec<(Transfer<Vec<u8>>, Vec<u8>)>,
    pub gates: Vec<UserEvent>,
    history: Vec<String>,
}

impl Stage {
    pub fn platform_is(&self, name: &str) -> bool {
        self.devices[0].platform().unwrap().name().unwrap().starts_with(name)
    }
}

impl Allocation {
    pub fn new(bytes: Vec<u8>, is_pooled: bool) -> Rc<Self> {
        Rc::new(Self { bytes: RefCell::new(bytes), is_pooled, last: RefCell::new(None) })
    }
}

impl Place {
    pub fn get(&self) -> Vec<u8> {
        let bytes = self.of.bytes.borrow();
        self.addresses.iter().map(|at| bytes[*at]).collect()
    }

    /// Repeats `pattern` over it.
    pub fn set(&self, pattern: &[u8]) {
        let mut bytes = self.of.bytes.borrow_mut();
        self.addresses.iter().zip(pattern.iter().cycle()).for_each(|(at, byte)| bytes[*at] = *byte);
    }

    fn faults(&self, seen: &[u8]) -> Option<String> {
        let expected = self.get();
        let wrong = Vec::from_iter((0..expected.len()).filter(|at| seen[*at] != expected[*at]));
        let (count, first, last) = (wrong.len(), wrong.first()?, wrong.last()?);
        let some = Vec::from_iter(wrong.iter().take(8).map(|at| (seen[*at], expected[*at])));
        Some(format!("{count} wrong bytes from {first} to {last}, such as {some:?}"))
    }

    #[track_caller]
    pub fn check(&self, seen: &[u8]) {
        assert_eq!(seen.len(), self.addresses.len());
        assert_eq!(self.faults(seen), None);
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.of, &other.of)
            && self.addresses.iter().any(|at| other.addresses.binary_search(at).is_ok())
    }
}

impl Block {
    pub fn random(random: &mut Random, size: [usize; 3], extent: [usize; 3]) -> Self {
        Self { origin: [0, 1, 2].map(|axis| random.start(size[axis], extent[axis])), size }
    }

    pub fn region(self) -> Region {
        Region::new(self.origin, self.size)
    }

    pub fn addresses(
        self,
        start: usize,
        element: usize,
        [width, height]: [usize; 2],
    ) -> Vec<usize> {
        let Self { origin: [x, y, z], size } = self;
        let rows = (z..z + size[2]).flat_map(|z| (y..y + size[1]).map(move |y| z * height + y));
        let firsts = rows.map(|row| start + (row * width + x) * element);
        firsts.flat_map(|first| first..first + size[0] * element).collect()
    }
}

impl ModelBuffer {
    pub fn place(&self, range: Range<usize>) -> Place {
        Place { of: self.of.clone(), addresses: range.map(|at| self.start + at).collect() }
    }

    pub fn block(&self, block: Block, [width, height, _]: [usize; 3]) -> Place {
        Place { of: self.of.clone(), addresses: block.addresses(self.start, 1, [width, height]) }
    }

    pub fn describe(&self) -> String {
        format!("buffer {:p}+{} of {}", self.of, self.start, self.real.len())
    }
}

impl ModelImage {
    pub fn place(&self, block: Block) -> Place {
        let addresses = block.addresses(self.start, self.pixel, [self.pitch, self.extent[1]]);
        Place { of: self.of.clone(), addresses }
    }

    pub fn whole(&self) -> Block {
        Block { origin: [0; 3], size: self.extent }
    }

    pub fn describe(&self) -> String {
        let Self { kind, of, start, extent, pixel, pitch, .. } = self;
        format!("{kind} {:p}+{start} of {extent:?} × {pixel}, pitch {pitch}", *of)
    }
}

impl<'a> World<'a> {
    pub fn new(stage: &'a Stage, thread: usize, seed: u64) -> Self {
        let real = stage.common.sub_buffer(thread * SHARE..(thread + 1) * SHARE).unwrap();
        real.write(&stage.queues[0], 0, &[1; SHARE]).unwrap();
        Self {
            stage,
            random: Random::new(seed),
            queues: stage.queues.to_vec(),
            buffers: vec![ModelBuffer {
                real,
                of: Allocation::new(vec![1; SHARE], false),
                start: 0,
            }],
            images: Vec::new(),
            kernels: launches::Kernels::new(&stage.program),
            holder: crate::held::Holder::new(&stage.program),
            svms: Vec::new(),
            transfers: Vec::new(),
            gates: Vec::new(),
            history: vec![format!("seed {seed}")],
        }
    }

    /// With `CL_INFO_MODEL_TRACE` set it is also written at once, since a crash loses the history.
    pub fn note(&mut self, line: String) {
        if std::env::var_os("CL_INFO_MODEL_TRACE").is_some() {
            eprintln!("{line}");
        }
        self.history.push(line);
    }

    pub fn buffer(&mut self) -> ModelBuffer {
        let buffer = self.random.pick(&self.buffers).unwrap().clone();
        self.note(format!("  {}", buffer.describe()));
        buffer
    }

    /// As often as not, one that shares the allocation `of`.
    pub fn buffer_near(&mut self, of: &Rc<Allocation>) -> ModelBuffer {
        let near = Vec::from_iter(self.buffers.iter().filter(|it| Rc::ptr_eq(&it.of, of)).cloned());
        match self.random.pick(&near).filter(|_| self.random.one_in(2)).cloned() {
            Some(buffer) => {
                self.note(format!("  {}", buffer.describe()));
                buffer
            }
            None => self.buffer(),
        }
    }

    pub fn image(&mut self, suits: impl Fn(&ModelImage) -> bool) -> Option<ModelImage> {
        let suited = Vec::from_iter(self.images.iter().filter(|image| suits(image)).cloned());
        let image = self.random.pick(&suited)?.clone();
        self.note(format!("  {}", image.describe()));
        Some(image)
    }

    /// Makes a call on some queue, with no more of a wait list than the manual asks for. `make`
    /// gives the command's event, if it has one.
    pub fn submit(
        &mut self,
        call: Call,
        places: &[&Place],
        make: impl FnOnce(&Self, Submit<'_>) -> Result<Option<Event>>,
    ) -> Result<()> {
        let lasts =
            Vec::from_iter(places.iter().filter_map(|place| place.of.last.borrow().clone()));
        let same =
            lasts.first().and_then(|last| self.queues.iter().find(|it| id(it) == last.queue));
        let queue = same.filter(|_| self.random.one_in(2)).or(self.random.pick(&self.queues));
        let (queue, blocks) =
            (queue.unwrap().clone(), matches!(call, Call::Blocking | Call::Mapping));
        let (mut events, mut follows_all) = (Vec::new(), true);
        let is_unrecorded = lasts.iter().any(|last| last.is_unrecorded)
            || call == Call::Launch && !is_out_of_order(&queue);
        let waits_unasked = call == Call::Mapping || blocks && is_out_of_order(&queue);
        for last in lasts {
            if last.queue == id(&queue) && !is_out_of_order(&queue) {
                continue;
            }
            if waits_unasked && !is_unrecorded {
                follows_all = false;
                continue;
            }
            events.push(last.end.or_else(|queue| queue.marker())?);
        }
        if blocks {
            self.gates.clear();
        }
        let gate = self.random.pick(&self.gates).filter(|_| self.random.one_in(2));
        events.extend(gate.map(|gate| Event::clone(gate)));
        self.note(format!(
            "  on {queue:?}, out of order: {}, after {events:?}",
            is_out_of_order(&queue)
        ));
        let event = make(self, queue.after(&Vec::from_iter(&events)))?;
        let pending = Pending { queue: id(&queue), end: event.ok_or(queue), is_unrecorded };
        for place in places.iter().filter(|_| follows_all) {
            *place.of.last.borrow_mut() = Some(pending.clone()).filter(|_| !blocks);
        }
        Ok(())
    }

    /// A copy, which must be refused if the two share a byte, and for no other reason.
    pub fn copy(
        &mut self,
        from: &Place,
        to: &Place,
        make: impl FnOnce(Submit<'_>) -> Result<Event>,
    ) -> Result<bool> {
        let outcome = self.submit(Call::Command, &[from, to], |_, on| make(on).map(Some));
        if from.overlaps(to) {
            assert_eq!(
                outcome.unwrap_err().to_string(),
                "the source and the target of the copy overlap"
            );
        } else {
            outcome?;
            to.set(&from.get());
        }
        Ok(true)
    }

    /// A blocking call that gives what it read.
    pub fn read(
        &mut self,
        place: &Place,
        make: impl FnOnce(Submit<'_>, &mut [u8]) -> Result<()>,
    ) -> Result<bool> {
        let mut seen = vec![0xAA; place.addresses.len()];
        self.submit(Call::Blocking, &[place], |_, on| make(on, &mut seen).map(|()| None))?;
        place.check(&seen);
        Ok(true)
    }

    /// A blocking call that is given what to write.
    pub fn write(
        &mut self,
        place: &Place,
        make: impl FnOnce(Submit<'_>, &[u8]) -> Result<()>,
    ) -> Result<bool> {
        let data = self.random.bytes(place.addresses.len());
        self.submit(Call::Blocking, &[place], |_, on| make(on, &data).map(|()| None))?;
        place.set(&data);
        Ok(true)
    }

    pub fn check_all(&mut self) -> Result<()> {
        for buffer in self.buffers.clone() {
            self.note(format!("checking {}", buffer.describe()));
            self.read(&buffer.place(0..buffer.real.len()), |on, to| buffer.real.read(on, 0, to))?;
        }
        for image in self.images.clone() {
            self.note(format!("checking {}", image.describe()));
            self.read(&image.place(image.whole()), |on, to| {
                image.real.read(on, image.real.region(), to)
            })?;
        }
        Ok(())
    }
}

impl World<'_> {
    /// Tells a bad read from lasting damage, and shows how far that reaches.
    fn report_wrong_buffers(&mut self) -> Result<()> {
        self.gates.clear();
        self.queues.iter().try_for_each(Queue::finish)?;
        for buffer in &self.buffers {
            let seen = buffer.real.to_vec(&self.queues[0])?;
            if let Some(faults) = buffer.place(0..seen.len()).faults(&seen) {
                eprintln!("in the end, {} has {faults}", buffer.describe());
            }
        }
        Ok(())
    }
}

impl Drop for World<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.history.join("\n"));
            if let Err(error) = self.report_wrong_buffers() {
                eprintln!("in the end, the buffers cannot be read: {error}");
            }
        }
    }
}

fn id(queue: &Queue) -> usize {
    queue.as_raw().addr()
}

fn is_out_of_order(queue: &Queue) -> bool {
    queue.properties().unwrap().contains(QueueFlags::OUT_OF_ORDER_EXEC_MODE_ENABLE)
}
