//! Failures that the strict driver is told to make.
//!
//! From the first failure until the world has recovered, any call may give an error. But a read that
//! succeeds must still show the model's bytes, and `finish` may not pass over a failed command.

use super::bytes::{Allocation, ModelBuffer, Place};
use super::launches;
use super::world::{World, id};
use cl_info::{Buffer, Event, Queue, Result};
use std::ops::Range;

/// Each with how many calls may pass before the one that fails.
const TRAPS: [(&str, usize); 19] = [
    ("fail-command=*", 12),
    ("fail-command=*", 3),
    ("fail-command=clEnqueueNDRangeKernel", 2),
    ("fail-command=clEnqueueFill*", 2),
    ("fail-command=clEnqueueCopy*", 3),
    ("fail-command=clEnqueueWrite*", 6),
    ("fail-command=clEnqueueRead*", 6),
    ("fail-command=clEnqueueUnmapMemObject", 1),
    ("fail-command=clEnqueueSVM*", 3),
    ("fail-call=clEnqueue*", 12),
    ("fail-call=clEnqueueUnmapMemObject", 1),
    ("fail-call=clCreate*", 3),
    ("fail-call=clSet*", 6),
    ("fail-call=clFlush", 4),
    ("fail-call=clFinish", 1),
    ("fail-call=clWaitForEvents", 6),
    ("fail-call=clGetEventInfo", 6),
    ("fail-call=clSVMAlloc", 1),
    ("fail-allocation=", 2),
];

/// The ways in which drivers differ over a failure.
const CHOICES: [&[&str]; 4] = [
    &["later=run", "later=fail"],
    &["finish=silent", "finish=reports"],
    &["callbacks=always", "callbacks=success"],
    &["allocate=creation", "allocate=enqueue", "allocate=run"],
];

#[derive(Default)]
pub struct Injection {
    /// The driver's count of injected failures when it was armed. None once the world has recovered.
    armed_at: Option<u64>,
    /// Commands that no `finish` has covered yet.
    unfinished: Vec<(Queue, Event)>,
}

impl World<'_> {
    fn control(&self, words: &str) -> u64 {
        self.stage.control.as_ref().expect("only a failing stage has these operations")(words)
    }

    fn tell_driver(&mut self, words: &str) {
        self.note(format!("  {words}"));
        self.control(words);
    }

    /// From now on, calls may give errors once the driver has failed.
    fn arm_with(&mut self, words: &str) {
        let injected = self.control("injected");
        self.injection.armed_at.get_or_insert(injected);
        let choices = CHOICES.map(|ways| *self.random.pick(ways).unwrap()).join(" ");
        self.tell_driver(&format!("disarm {choices} {words}"));
    }

    fn has_failed(&self) -> bool {
        self.injection.armed_at.is_some_and(|before| self.control("injected") > before)
    }

    /// Runs an operation, and says whether it did anything. It may fail only if the driver has.
    pub fn attempt(
        &mut self,
        name: &str,
        operation: impl FnOnce(&mut Self) -> Result<bool>,
    ) -> bool {
        self.note(name.to_owned());
        self.targets.clear();
        operation(self).unwrap_or_else(|error| {
            assert!(self.has_failed(), "{name} failed: {error:?}");
            self.note(format!("  failed: {error}"));
            if !self.targets.is_empty() {
                self.targets.iter().for_each(Place::forget);
                // The call may have left commands behind, and has given no event to follow.
                self.control("disarm");
                self.finish_all();
            }
            false
        })
    }

    pub fn watch(&mut self, queue: &Queue, event: &Event) {
        if self.injection.armed_at.is_some() {
            self.injection.unfinished.push((queue.clone(), event.clone()));
        }
    }

    /// It must give an error if a command has failed on the queue since the last call.
    pub fn finish(&mut self, queue: &Queue) -> Result<()> {
        self.gates.clear();
        let covered =
            Vec::from_iter(self.injection.unfinished.extract_if(.., |it| id(&it.0) == id(queue)));
        queue.finish()?;
        for (_, event) in covered {
            let status = event.command_execution_status()?;
            assert!(status.raw() == 0, "{queue:?} has finished, but {event:?} is {status:?}");
        }
        Ok(())
    }

    /// Gives the number of queues that reported a failure.
    fn finish_all(&mut self) -> usize {
        let queues = self.all_queues();
        queues.iter().filter(|queue| self.finish(queue).is_err()).count()
    }

    fn all_queues(&self) -> Vec<Queue> {
        let watched = self.injection.unfinished.iter().map(|it| &it.0);
        let mut queues =
            Vec::from_iter(self.queues.iter().chain(&self.stage.queues).chain(watched).cloned());
        queues.sort_by_key(id);
        queues.dedup_by_key(|queue| id(queue));
        queues
    }
}

pub fn arm(world: &mut World) -> Result<bool> {
    let &(trap, most) = world.random.pick(&TRAPS).unwrap();
    let nth = world.random.size(most);
    // No resources, no host memory, and no device memory, after which the library tries again.
    let status = *world.random.pick(&[-5, -6, -4]).unwrap();
    let words = match trap {
        "fail-allocation=" if world.random.one_in(2) => {
            format!("budget={}", world.control("bytes") + world.random.below(4000) as u64)
        }
        "fail-allocation=" => format!("{trap}{nth}"),
        _ => format!("{trap}:{nth}:{status}"),
    };
    world.arm_with(&words);
    Ok(true)
}

/// Ends the failures, and writes all memory anew. After that no call may fail.
pub fn recover(world: &mut World) -> Result<bool> {
    if world.injection.armed_at.is_none() {
        return Ok(false);
    }
    world.tell_driver("disarm budget=none");
    world.check_all();
    while !world.transfers.is_empty() {
        world.attempt("ending a transfer", super::buffers::end_transfer);
    }
    world.finish_all();
    world.tell_driver("later=run finish=silent");
    world.injection.armed_at = None;
    assert_eq!(world.finish_all(), 0, "a failure was reported twice");

    let held = world.holder.buffers.iter().flatten();
    for buffer in Vec::from_iter(world.buffers.iter().chain(held).cloned()) {
        buffer.of.last.take();
        world.write(&buffer.whole(), |on, data| buffer.real.write(on, 0, data))?;
    }
    for image in world.images.clone() {
        image.of.last.take();
        world.write(&image.place(image.whole()), |on, data| {
            image.real.write(on, image.real.region(), data)
        })?;
    }
    for svm in world.svms.clone() {
        svm.write_anew(world)?;
    }
    Ok(true)
}

fn new_buffer(world: &mut World, len: usize) -> Result<ModelBuffer> {
    let bytes = world.random.bytes(len);
    let real = Buffer::from_slice(&world.stage.context, &bytes)?;
    Ok(ModelBuffer::new(real, Allocation::new(bytes, false)))
}

fn read(world: &mut World, buffer: &ModelBuffer, range: Range<usize>) -> Result<bool> {
    let place = buffer.place(range.clone());
    match range.is_empty() || world.random.one_in(2) {
        true => world.read(&place, |on, to| buffer.real.read(on, range.start, to)),
        false => world
            .read(&place, |on, to| buffer.real.map(on, range).map(|it| to.copy_from_slice(&it))),
    }
}

/// Fails one known command, and follows its error to just the places where it must show.
pub fn trace_one(world: &mut World) -> Result<bool> {
    recover(world)?;
    assert_eq!(world.finish_all(), 0);
    let buffer = world.buffer();
    let len = buffer.real.len();
    let spare = new_buffer(world, len)?;
    let start = world.random.below(len);
    let mut range = start..start + world.random.size(len - start);
    let queue = world.random.pick(&world.queues).unwrap().clone();
    // It waits for the commands of queues that the world has dropped.
    world.write(&buffer.whole(), |on, data| buffer.real.write(on, 0, data))?;

    let call =
        *world.random.pick(&["FillBuffer", "CopyBuffer", "WriteBuffer", "NDRangeKernel"]).unwrap();
    world.arm_with(&format!("fail-command=clEnqueue{call}"));
    world.note(format!("  {range:?} on {queue:?}"));
    let event = match call {
        "FillBuffer" => buffer.real.fill(&queue, range.clone(), 7)?,
        "CopyBuffer" => spare.real.copy_to(&queue, 0..range.len(), &buffer.real, start)?,
        "WriteBuffer" => {
            buffer.real.write_async(&queue, start, vec![7; range.len()])?.event().clone()
        }
        _ => {
            range = 0..len;
            let grid = cl_info::Grid::new([4]).local([2]);
            let arguments = (&spare.real, &buffer.real, 0_u32, 0_u32, 1_u32);
            // SAFETY: both buffers have that one byte.
            unsafe { world.stage.shared.add.launch_with_event(&queue, grid, arguments) }?
        }
    };
    let waited = match world.random.below(3) {
        0 => Some(event.wait()),
        1 => Some(pollster::block_on(event.clone().into_future())),
        _ => None,
    };
    let finished = queue.finish();
    let reports = [waited, Some(finished), Some(event.wait())];
    assert!(world.has_failed());
    if call == "WriteBuffer" && reports.iter().flatten().all(Result::is_ok) {
        // A staged write that fails is made again in one piece.
        buffer.place(range).set(&[7]);
        read(world, &buffer, 0..len)?;
        return Ok(false);
    }
    assert!(reports.iter().flatten().all(Result::is_err), "a failure is hidden: {reports:?}");
    // Every error from here on fails the test, except where one is asked for.
    world.injection.armed_at = None;
    world.tell_driver("later=run finish=silent");
    queue.finish()?;

    read(world, &buffer, 0..range.start)?;
    read(world, &buffer, range.end..len)?;
    let lost = range.start + world.random.below(range.len());
    assert!(read(world, &buffer, lost..lost + 1).is_err(), "a read hides the failure");
    spread(world, &buffer, lost, &spare)?;
    write_anew(world, &buffer, range)?;
    read(world, &buffer, 0..len)
}

/// What is made from a lost byte is lost, and a launch that adds to it does not bring it back.
fn spread(world: &mut World, buffer: &ModelBuffer, lost: usize, spare: &ModelBuffer) -> Result<()> {
    let made = match world.random.one_in(2) {
        true => world.copy(&buffer.place(lost..lost + 1), &spare.place(0..1), |on| {
            buffer.real.copy_to(on, lost..lost + 1, &spare.real, 0)
        }),
        false => launches::add(world, buffer, spare),
    };
    // The library may refuse the call, or accept it and report the error later.
    if made.is_ok() {
        assert!(read(world, spare, 0..1).is_err(), "the error has not followed the bytes");
    }
    let ones = new_buffer(world, 1)?;
    if launches::add(world, &ones, buffer).is_ok() {
        assert!(read(world, buffer, lost..lost + 1).is_err(), "a launch has cleared the error");
    }
    buffer.of.last.take();
    world.finish_all();
    Ok(())
}

/// Writes `range` in one of the ways that clear an error, and the rest of the buffer plainly.
fn write_anew(world: &mut World, buffer: &ModelBuffer, range: Range<usize>) -> Result<()> {
    let real = &buffer.real;
    for rest in [0..range.start, range.end..real.len()] {
        world.write(&buffer.place(rest.clone()), |on, data| real.write(on, rest.start, data))?;
    }
    let place = buffer.place(range.clone());
    match world.random.below(4) {
        0 => world.write(&place, |on, data| real.write(on, range.start, data)),
        1 => world.fill(&place, &[9], |on| real.fill(on, range, 9)),
        2 => world.write(&place, |on, data| {
            real.map_discard(on, range).map(|mut it| it.copy_from_slice(data))
        }),
        _ => {
            let source = new_buffer(world, range.len())?;
            world.copy(&source.whole(), &place, |on| source.real.copy_to(on, .., real, range.start))
        }
    }
    .map(drop)
}

/// One of the coming commands fails, and takes the context with it.
pub fn doom_context(world: &mut World) {
    let nth = world.random.size(100);
    world.arm_with(&format!("context=lost fail-command=*:{nth}"));
}

pub fn assert_lost(world: &mut World) {
    world.check_all();
    world.finish_all();
    assert!(world.has_failed());
    assert_eq!(world.finish_all(), world.all_queues().len(), "a queue of a lost context works");
    assert!(world.buffers[0].real.to_vec(&world.queues[0]).is_err());
}
