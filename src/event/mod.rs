//! Ordering commands, and waiting for them. The main type is [`Event`](crate::Event).

mod future;
pub(crate) mod object;
mod submit;
mod user;
mod workers;

pub use future::EventFuture;
pub use submit::Submit;
pub(crate) use submit::Target;
pub use user::UserEvent;
pub(crate) use workers::DropElsewhere;
