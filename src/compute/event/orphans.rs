//! What its owner has dropped, and a command may still use.

use crate::Event;
use std::sync::{Mutex, PoisonError};

/// The thing to keep, and the event after which it can go.
type Orphan = (Event, Box<dyn Send>);

/// Keeps `orphan`, and frees the orphans whose commands are over.
pub(in crate::compute) fn sweep(orphan: Option<Orphan>) {
    static ORPHANS: Mutex<Vec<Orphan>> = Mutex::new(Vec::new());
    let mut orphans = ORPHANS.lock().unwrap_or_else(PoisonError::into_inner);
    orphans.extend(orphan);
    let ended: Vec<Orphan> = orphans.extract_if(.., |(event, _)| event.has_ended()).collect();
    // Freeing one may call the driver, which is not done under the lock.
    drop(orphans);
    drop(ended);
}
