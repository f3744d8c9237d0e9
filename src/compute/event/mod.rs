//! Ordering commands, and waiting for them. The main type is [`Event`](crate::Event).

mod future;
pub(super) mod object;
pub(super) mod submit;
mod user;
mod wakers;

pub use future::EventFuture;
pub use submit::Submit;
pub use user::UserEvent;
pub(super) use wakers::drop_on_another_thread;
