//! Ordering commands, and waiting for them. The main type is [`Event`](crate::Event).

mod future;
pub(crate) mod object;
pub(crate) mod submit;
mod user;
mod wakers;

pub use future::EventFuture;
pub use submit::Submit;
pub use user::UserEvent;
pub(crate) use wakers::drop_on_another_thread;
