//! Staged transfers that do not block.
//!
//! Two markers take the transfer's place in its queue. A thread waits for the first, moves the
//! bytes, and opens the user event that holds the second.

use super::Plan;
use crate::event::{Submit, UserEvent};
use crate::in_flight::hold_exit;
use crate::memory::passage::Passage;
use crate::memory::storage::Claim;
use crate::quirks::Quirk;
use crate::spec::QueueFlags;
use crate::sync::lock;
use crate::{Device, Error, Event, Memory, Result};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// Below this, the thread and the markers cost as much as staging gains.
const SMALLEST: usize = 8 << 20;
const MOST_AT_ONCE: usize = 4;
/// Waiting in the driver would spin for as long as the kernels ahead run.
const POLL: Duration = Duration::from_micros(100);

/// The right of a thread to use a transfer's host memory. Dropping it waits until the thread has
/// stopped, and keeps it from starting.
pub(in super::super) struct Background(Arc<Mutex<Progress>>);

enum Progress {
    Waiting(Passage),
    Over(Result<()>),
}

/// What the thread is given. The gate opens when it is dropped.
struct Errand {
    ahead: Event,
    _gate: UserEvent,
    device: Device,
    progress: Arc<Mutex<Progress>>,
}

/// One of the context's threads for errands.
struct Runner(Memory);

impl Background {
    pub(in super::super) fn outcome(&self) -> Result<()> {
        match &*lock(&self.0) {
            Progress::Over(outcome) => outcome.clone(),
            Progress::Waiting(_) => {
                Err(Error::unsupported("the driver ended the transfer before it began"))
            }
        }
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        *lock(&self.0) = Progress::Over(Ok(()));
    }
}

impl Memory {
    /// Starts `passage`, which has this `claim`, if staging gains and can be had.
    ///
    /// # Safety
    /// As for [`Passage::enqueue`], until the [`Background`] is dropped.
    pub(in super::super) unsafe fn stage_in_background(
        &self,
        on: Submit<'_>,
        passage: &Passage,
        claim: &Claim,
    ) -> Option<(Event, Background)> {
        let (context, device) = (self.own_context(), on.queue.own_device());
        let stager = &context.resources().stager;
        // Another driver may make the pieces wait for later commands on the same object.
        let gains =
            context.driver().has(Quirk::OrdinaryMemoryMovesSlowly) && passage.bytes() >= SMALLEST;
        let is_timed =
            || on.queue.properties().is_ok_and(|it| it.contains(QueueFlags::PROFILING_ENABLE));
        if !(gains || stager.is_forced()) || !stager.may_gain(device, passage) || is_timed() {
            return None;
        }
        match stager.plan(passage.bytes(), passage.host.weight()) {
            Plan::Plain => return None,
            Plan::PlainThenHire => {
                return stager.crew(&*context.private_queue(device).ok()?).and(None);
            }
            Plan::Staged => {}
        }
        let (runner, letterbox) = (Runner::new(self)?, Arc::new(Mutex::new(None)));
        // The thread starts first, since it may not, and waits for this lock.
        let (theirs, mut letter) = (letterbox.clone(), lock(&letterbox));
        let builder = std::thread::Builder::new().name("cl-info transfer".to_owned());
        builder.spawn(move || lock(&theirs).take().map(|errand| runner.run(errand))).ok()?;
        // No other command on these bytes may come between the markers.
        let markers = claim.begin_staging().then(|| {
            let (gate, ahead) = (UserEvent::that_opens_itself(context)?, on.turn_marker()?);
            let behind = on.queue.after(&[&ahead, &gate]).marker()?;
            on.queue.flush().map(|()| (gate, ahead, behind))
        });
        let Some(Ok((gate, ahead, behind))) = markers else {
            claim.end_staging();
            return None;
        };
        let progress = Arc::new(Mutex::new(Progress::Waiting(*passage)));
        *letter =
            Some(Errand { ahead, _gate: gate, device: device.clone(), progress: progress.clone() });
        Some((behind, Background(progress)))
    }
}

impl Runner {
    fn new(memory: &Memory) -> Option<Self> {
        let others = memory.own_context().resources().stager.in_background.fetch_add(1, Relaxed);
        Some(Self(memory.clone())).filter(|_| others < MOST_AT_ONCE)
    }

    fn run(self, errand: Errand) {
        let began = Instant::now();
        let running = loop {
            match hold_exit() {
                Some(running) if errand.ahead.command().has_ended() => break running,
                Some(_) => {}
                // The driver is being taken apart.
                None => return std::mem::forget((self, errand)),
            }
            if began.elapsed() < POLL { std::thread::yield_now() } else { std::thread::sleep(POLL) }
        };
        let mut progress = lock(&errand.progress);
        if let Progress::Waiting(passage) = *progress {
            // SAFETY: the host memory is ours while `progress` is locked, and `self` keeps the object.
            *progress = Progress::Over(
                errand
                    .ahead
                    .wait()
                    .and_then(|()| unsafe { self.transfer(&errand.device, &passage) }),
            );
        }
        drop(progress);
        drop((errand, self, running));
    }

    /// # Safety
    /// As for [`Passage::enqueue`].
    unsafe fn transfer(&self, device: &Device, passage: &Passage) -> Result<()> {
        let context = self.0.own_context();
        let private = context.private_queue(device)?;
        let crew = context.resources().stager.crew(&private);
        // SAFETY: passed on from the caller.
        unsafe {
            if crew.is_some_and(|crew| crew.transfer(&private, passage).is_ok()) {
                return Ok(());
            }
            Submit::from(&*private).completed(passage.writes(), &mut |call| passage.enqueue(call))
        }
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        self.0.own_context().resources().stager.in_background.fetch_sub(1, Relaxed);
    }
}
