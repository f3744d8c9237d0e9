//! What the timelines of one context share.

use super::failure::is_out_of_memory;
use super::{Lock, Rank, Timeline, Urgency, watch};
use crate::calls::RawQueue;
use crate::error::{Error, Result};
use crate::loader::{Driver, Owned};
use crate::quirks::{Devices, Remedies};
use crate::spec::Handle;
use std::any::Any;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, OnceLock, Weak};

/// All the wrappers of a context share it, and it outlives them until their commands are concluded.
pub(crate) struct Tracker {
    remedies: Remedies,
    context: Arc<Owned>,
    /// One of the context's.
    pub(super) device: Handle,
    pub(super) loss: OnceLock<Error>,
    has_seen_failure: AtomicBool,
    timelines: Lock<Vec<Weak<Timeline>>>,
    reclaims: Lock<Vec<Weak<dyn Reclaim>>>,
    attachment: Lock<Option<Weak<dyn Any + Send + Sync>>>,
}

/// Something that holds memory which it can do without.
pub(crate) trait Reclaim: Send + Sync {
    /// Frees it, and gives whether there was any.
    fn reclaim(&self) -> bool;
}

/// Owns device memory, and frees it at a time that suits the driver.
pub(crate) struct FreedOnDrop {
    owner: Option<Box<dyn Send + Sync>>,
    bytes: usize,
    tracker: Arc<Tracker>,
}

/// Each with its context's handle, which can be adopted again.
static TRACKERS: Lock<Vec<(usize, Weak<Tracker>)>> = Lock::new(Rank::List, Vec::new());

impl Tracker {
    /// The one tracker of `context`, which has these `devices`, and `device` among them.
    pub(crate) fn of(context: &Arc<Owned>, device: Handle, devices: Devices) -> Arc<Self> {
        super::exit::register();
        let key = context.raw().addr();
        let mut all = TRACKERS.lock();
        all.retain(|(_, tracker)| tracker.strong_count() > 0);
        if let Some(known) = all.iter().filter(|it| it.0 == key).find_map(|it| it.1.upgrade()) {
            return known;
        }
        let tracker = Arc::new(Self {
            remedies: Remedies::new(context.driver(), devices),
            context: context.clone(),
            device,
            loss: OnceLock::new(),
            has_seen_failure: AtomicBool::new(false),
            timelines: Lock::with_default(Rank::List),
            reclaims: Lock::with_default(Rank::List),
            attachment: Lock::with_default(Rank::List),
        });
        all.push((key, Arc::downgrade(&tracker)));
        tracker
    }

    pub(super) fn all() -> Vec<Arc<Self>> {
        TRACKERS.lock().iter().filter_map(|(_, tracker)| tracker.upgrade()).collect()
    }

    /// The one `T` that the context's wrappers share. It ends with them, and not with the tracker.
    pub(crate) fn attachment<T: Any + Send + Sync>(
        &self,
        new: impl FnOnce() -> T,
    ) -> Arc<dyn Any + Send + Sync> {
        let mut attached = self.attachment.lock();
        attached.as_ref().and_then(Weak::upgrade).unwrap_or_else(|| {
            let new: Arc<dyn Any + Send + Sync> = Arc::new(new());
            *attached = Some(Arc::downgrade(&new));
            new
        })
    }

    /// The one timeline of `queue`. A trace shows the name of its `device`.
    pub(crate) fn timeline(
        self: &Arc<Self>,
        queue: RawQueue,
        is_private: bool,
        device: &str,
    ) -> Arc<Timeline> {
        self.remedies.queue_created(&queue);
        let mut timelines = self.timelines.lock();
        timelines.retain(|timeline| timeline.strong_count() > 0);
        let all = Vec::from_iter(timelines.iter().filter_map(Weak::upgrade));
        let known = all.iter().find(|timeline| timeline.queue().raw() == queue.raw()).cloned();
        let timeline = known.unwrap_or_else(|| {
            let new = Timeline::new(self, queue, is_private, device);
            timelines.push(Arc::downgrade(&new));
            new
        });
        drop(timelines);
        timeline
    }

    pub(super) fn timelines(&self) -> Vec<Arc<Timeline>> {
        self.timelines.lock().iter().filter_map(Weak::upgrade).collect()
    }

    #[inline]
    pub(crate) fn remedies(&self) -> &Remedies {
        &self.remedies
    }

    #[inline]
    pub(crate) fn context(&self) -> &Arc<Owned> {
        &self.context
    }

    #[inline]
    pub(crate) fn driver(&self) -> &'static Driver {
        self.context.driver()
    }

    /// What to report for any command, once the context is lost.
    #[inline]
    pub(crate) fn loss(&self) -> Option<&Error> {
        self.loss.get()
    }

    #[inline]
    pub(crate) fn require_usable(&self) -> Result<()> {
        self.driver().require_thread()?;
        self.loss().cloned().map_or(Ok(()), Err)
    }

    /// Until this is so, no memory is damaged.
    #[inline]
    pub(super) fn has_seen_failure(&self) -> bool {
        self.has_seen_failure.load(SeqCst)
    }

    pub(crate) fn note_failure(&self) {
        self.has_seen_failure.store(true, SeqCst);
    }

    /// Concludes the commands that have ended. Gives whether that was all.
    pub(crate) fn poll(&self) -> bool {
        self.timelines().iter().filter(|timeline| !timeline.poll()).count() == 0
    }

    /// Drops `kept` once every command so far is concluded.
    pub(crate) fn keep_for_all(&self, kept: impl Send + Sync + 'static) {
        let commands = self.timelines().iter().flat_map(|it| it.unconcluded()).collect();
        super::allocation::keep_for(commands, kept);
    }
}

/// Getting memory back.
impl Tracker {
    pub(crate) fn add_reclaim(&self, holder: Weak<dyn Reclaim>) {
        let mut reclaims = self.reclaims.lock();
        reclaims.retain(|holder| holder.strong_count() > 0);
        reclaims.push(holder);
    }

    /// Calls `allocate`, and once more if it ran out of memory and some could be freed.
    pub(crate) fn with_room<T>(&self, mut allocate: impl FnMut() -> Result<T>) -> Result<T> {
        let outcome = allocate().map_err(|error| self.diagnose(error));
        outcome.or_else(|error| if self.make_room(&error) { allocate() } else { Err(error) })
    }

    /// If `error` says that memory ran out, frees what the program is not using, and gives whether there was
    /// any. It waits for the commands that hold some, unless they are behind a closed user event.
    pub(super) fn make_room(&self, error: &Error) -> bool {
        if !is_out_of_memory(error) || self.loss().is_some() {
            return false;
        }
        let reclaims = Vec::from_iter(self.reclaims.lock().iter().filter_map(Weak::upgrade));
        let mut has_freed = reclaims.iter().filter(|holder| holder.reclaim()).count() > 0;
        has_freed |= self.remedies.has_postponed();
        for timeline in self.timelines() {
            for command in timeline.unconcluded() {
                // A fill of ours keeps its object, which the program may have dropped.
                if (timeline.is_private() || command.keeps_anything()) && !command.may_be_gated() {
                    has_freed |= command.wait_for_end().is_ok();
                }
            }
        }
        self.remedies.free_postponed();
        has_freed
    }

    pub(crate) fn freed_on_drop(
        self: &Arc<Self>,
        bytes: usize,
        owner: impl Send + Sync + 'static,
    ) -> FreedOnDrop {
        FreedOnDrop { owner: Some(Box::new(owner)), bytes, tracker: self.clone() }
    }

    /// Gives whether nothing is left to free.
    pub(super) fn free_postponed_if_idle(&self) -> bool {
        if self.remedies.has_postponed() && self.poll() {
            self.remedies.free_postponed();
        }
        !self.remedies.has_postponed()
    }
}

impl Drop for FreedOnDrop {
    fn drop(&mut self) {
        let Some(owner) = self.owner.take() else { return };
        if self.tracker.remedies.free(owner, self.bytes, &|| self.tracker.poll()) {
            // The program may make no further call.
            let tracker = Arc::downgrade(&self.tracker);
            watch(Urgency::Housekeeping, move || {
                tracker.upgrade().is_none_or(|tracker| {
                    let is_over = tracker.free_postponed_if_idle();
                    if !is_over {
                        tracker.timelines().iter().for_each(|timeline| drop(timeline.send()));
                    }
                    is_over
                })
            });
        }
    }
}
