use cl_info::spec::{QueueProperties, Throttle};

fn main() {
    let _ = QueueProperties::new().with(QueueProperties::PRIORITY_KHR, Throttle::High);
}
