//! What the process's exit is told of unfinished commands.

use super::{ClosedGate, InFlight, queues};
use crate::loader::Driver;
use crate::quirks::exit::{self, IsUnfinished, Tracker};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// While any user event is closed, a command that takes longer is taken to be behind it.
const WAIT_WITH_CLOSED_GATE: Duration = Duration::from_secs(1);

pub(super) fn settle_at_exit() {
    exit::set_tracker(Tracker { flush, has_closed_user_event: ClosedGate::exists });
}

fn flush(is_wanted: &dyn Fn(&Driver) -> bool) -> IsUnfinished {
    let mut records = queues::all();
    records.retain(|record| is_wanted(record.driver()));
    let marker = |record: &Arc<InFlight>| record.marker().ok().filter(|_| record.flush().is_ok());
    let markers = Vec::from_iter(records.iter().filter_map(marker));
    // Releasing a queue can wait for its commands without a limit.
    std::mem::forget(records);
    let began = Instant::now();
    Box::new(move || {
        let seems_gated = ClosedGate::exists() && began.elapsed() > WAIT_WITH_CLOSED_GATE;
        !seems_gated && markers.iter().any(|marker| !marker.has_ended())
    })
}
