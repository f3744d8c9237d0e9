//! Keeping samplers alive for PoCL, which reads one when a launch runs and does not retain it.

use crate::compute::event::sweep;
use crate::{Queue, Sampler};
use std::cell::RefCell;

/// A parameter that changes among this many pairs of sampler and queue costs nothing more.
const MOST: usize = 8;

/// The samplers that one parameter was given, each with the queue that it went to.
#[derive(Default)]
pub(super) struct KeptSamplers(RefCell<Vec<(Sampler, Queue)>>);

impl KeptSamplers {
    /// To be called at most once for a launch, before it is enqueued.
    pub(super) fn keep(&self, sampler: &Sampler, queue: &Queue) {
        let mut kept = self.0.borrow_mut();
        if !queue.driver().has(crate::loader::Quirk::LaunchDoesNotRetainSamplers)
            || kept.iter().any(|pair| pair.0 == *sampler && pair.1 == *queue)
        {
            return;
        }
        if kept.len() == MOST {
            kept.drain(..).for_each(release_later);
        }
        kept.push((sampler.clone(), queue.clone()));
    }
}

impl Drop for KeptSamplers {
    fn drop(&mut self) {
        self.0.get_mut().drain(..).for_each(release_later);
    }
}

fn release_later((sampler, queue): (Sampler, Queue)) {
    match queue.marker() {
        Ok(launches_done) => sweep(Some((launches_done, Box::new(sampler)))),
        // The end of its launches can never be known.
        Err(_) => std::mem::forget(sampler),
    }
}
