//! A ready compute environment.

mod choices;
mod formats;
mod gpu;
#[allow(dead_code)]
mod pick;

pub use choices::{Choice, Choices, PerformanceControl};
pub use formats::{Axis, Precision, Storage};
pub use gpu::{Generation, Vendor};
pub use pick::{best_device, device_override};
