//! One thread's objects, each beside the bytes that it should hold.

use super::bytes::{Allocation, Byte, ModelBuffer, ModelImage, Place, faults};
use super::failures::Injection;
use super::random::Random;
use super::{SHARE, Stage, launches};
use cl_info::event::{Submit, UserEvent};
use cl_info::memory::Transfer;
use cl_info::spec::QueueFlags;
use cl_info::{Event, Queue, Result};
use std::rc::Rc;

#[derive(Clone)]
pub struct Pending {
    queue: usize,
    /// A launch without an event leaves its queue, to put a marker on.
    end: Result<Event, Queue>,
}

/// How a call is ordered by the library, beyond what its queue does.
#[derive(Clone, Copy, PartialEq)]
pub enum Call {
    /// Only by its wait list.
    Command,
    /// A read, a write or a mapping, which also waits for every earlier command that conflicts.
    Blocking,
}

pub struct World<'a> {
    pub stage: &'a Stage,
    pub random: Random,
    pub queues: Vec<Queue>,
    pub buffers: Vec<ModelBuffer>,
    pub images: Vec<ModelImage>,
    pub kernels: launches::Kernels,
    pub holder: super::held::Holder,
    pub svms: Vec<super::svm::ModelSvm>,
    /// Each with what its memory should hold in the end.
    pub transfers: Vec<(Transfer<Vec<u8>>, Vec<Byte>)>,
    pub gates: Vec<UserEvent>,
    /// What the current operation has set out to write.
    pub targets: Vec<Place>,
    pub injection: Injection,
    history: Vec<String>,
}

impl<'a> World<'a> {
    pub fn new(stage: &'a Stage, thread: usize, seed: u64) -> Self {
        let real = stage.common.sub_buffer(thread * SHARE..(thread + 1) * SHARE).unwrap();
        real.write(&stage.queues[0], 0, &[1; SHARE]).unwrap();
        Self {
            stage,
            random: Random::new(seed),
            queues: stage.queues.to_vec(),
            buffers: vec![ModelBuffer::new(real, Allocation::new(vec![1; SHARE], false))],
            images: Vec::new(),
            kernels: launches::Kernels::new(stage),
            holder: super::held::Holder::new(&stage.program),
            svms: Vec::new(),
            transfers: Vec::new(),
            gates: Vec::new(),
            targets: Vec::new(),
            injection: Injection::default(),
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

    /// Makes a call on some queue, often with no more of a wait list than the manual asks for. `make`
    /// gives the command's event, if it has one.
    pub fn submit(
        &mut self,
        call: Call,
        source: Option<&Place>,
        target: Option<&Place>,
        make: impl FnOnce(&Self, Submit<'_>) -> Result<Option<Event>>,
    ) -> Result<()> {
        let places = Vec::from_iter(source.into_iter().chain(target));
        let lasts =
            Vec::from_iter(places.iter().filter_map(|place| place.of.last.borrow().clone()));
        let same =
            lasts.first().and_then(|last| self.queues.iter().find(|it| id(it) == last.queue));
        let queue = same.filter(|_| self.random.one_in(2)).or(self.random.pick(&self.queues));
        let queue = queue.unwrap().clone();
        let blocks = call == Call::Blocking;
        let follows_all = !blocks || self.random.one_in(4);
        let mut events = Vec::new();
        for last in lasts {
            if follows_all && (last.queue != id(&queue) || is_out_of_order(&queue)) {
                events.push(last.end.or_else(|queue| queue.marker())?);
            }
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
        self.targets.extend(target.cloned());
        let event = make(self, queue.after(&Vec::from_iter(&events)))?;
        if let Some(event) = &event {
            self.watch(&queue, event);
        }
        let pending = Pending { queue: id(&queue), end: event.ok_or(queue) };
        // A call on no bytes need not wait for its list.
        for place in places.iter().filter(|place| follows_all && !(blocks && place.is_empty())) {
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
        let outcome = self.submit(Call::Command, Some(from), Some(to), |_, on| make(on).map(Some));
        if from.overlaps(to) {
            return refused(outcome, "the source and the target of the copy overlap");
        }
        outcome?;
        to.copy_from(from);
        Ok(!to.is_empty())
    }

    /// A command that repeats `pattern` over `place`.
    pub fn fill(
        &mut self,
        place: &Place,
        pattern: &[u8],
        make: impl FnOnce(Submit<'_>) -> Result<Event>,
    ) -> Result<bool> {
        self.submit(Call::Command, None, Some(place), |_, on| make(on).map(Some))?;
        place.set(pattern);
        Ok(!place.is_empty())
    }

    /// A blocking call that gives what it read.
    pub fn read(
        &mut self,
        place: &Place,
        make: impl FnOnce(Submit<'_>, &mut [u8]) -> Result<()>,
    ) -> Result<bool> {
        let mut seen = vec![0xAA; place.addresses.len()];
        self.submit(Call::Blocking, Some(place), None, |_, on| make(on, &mut seen).map(|()| None))?;
        place.check(&seen);
        Ok(!place.is_empty())
    }

    /// A blocking call that is given what to write.
    pub fn write(
        &mut self,
        place: &Place,
        make: impl FnOnce(Submit<'_>, &[u8]) -> Result<()>,
    ) -> Result<bool> {
        let data = self.random.bytes(place.addresses.len());
        self.submit(Call::Blocking, None, Some(place), |_, on| make(on, &data).map(|()| None))?;
        place.set(&data);
        Ok(!place.is_empty())
    }

    pub fn check_all(&mut self) {
        for buffer in self.buffers.clone() {
            self.attempt(&format!("checking {}", buffer.describe()), |world| {
                world.read(&buffer.whole(), |on, to| buffer.real.read(on, 0, to))
            });
        }
        for image in self.images.clone() {
            self.attempt(&format!("checking {}", image.describe()), |world| {
                world.read(&image.place(image.whole()), |on, to| {
                    image.real.read(on, image.real.region(), to)
                })
            });
        }
        for svm in self.svms.clone() {
            self.attempt("checking shared memory", |world| svm.check(world));
        }
    }

    /// Tells a bad read from lasting damage, and shows how far that reaches.
    fn report_wrong_buffers(&mut self) -> Result<()> {
        self.gates.clear();
        self.queues.iter().try_for_each(Queue::finish)?;
        for buffer in &self.buffers {
            let seen = buffer.real.to_vec(&self.queues[0])?;
            if let Some(faults) = faults(&seen, &buffer.whole().get()) {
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

/// For a call that the library must turn down with these words. That does not count as an operation.
#[track_caller]
pub fn refused<T>(outcome: Result<T>, words: &str) -> Result<bool> {
    match outcome {
        Ok(_) => panic!("the call was not refused with `{words}`"),
        Err(error) if error.to_string().contains(words) => Ok(false),
        Err(error) => Err(error),
    }
}

pub fn id(queue: &Queue) -> usize {
    queue.as_raw().addr()
}

fn is_out_of_order(queue: &Queue) -> bool {
    queue.properties().unwrap().contains(QueueFlags::OUT_OF_ORDER_EXEC_MODE_ENABLE)
}
