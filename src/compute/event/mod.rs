//! Ordering commands, and waiting for them. The main type is [`Event`](crate::Event).

mod future;
pub(super) mod object;
mod orphans;
pub(super) mod submit;
mod user;

pub use future::EventFuture;
pub(super) use orphans::sweep;
pub use submit::Submit;
pub use user::UserEvent;
