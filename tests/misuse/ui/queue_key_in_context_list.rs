use cl_info::spec::{ContextProperties, Priority, QueueProperties};

fn main() {
    let _ = ContextProperties::new().with(QueueProperties::PRIORITY_KHR, Priority::High);
}
