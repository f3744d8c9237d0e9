use cl_info::spec::{DeviceQueueProperties, Priority, QueueProperties};
use cl_info::{Context, Device, DeviceQueue};

fn build(context: &Context, device: &Device) {
    let _ = DeviceQueue::builder(context, device).priority(Priority::High);
}

fn main() {
    let _ = DeviceQueueProperties::new().with(QueueProperties::PRIORITY_KHR, Priority::High);
}
