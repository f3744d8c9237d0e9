//! Host memory that shows when it is dropped.

use cl_info::memory::Aligned;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

/// It is overwritten as it is dropped, and its clone of the token goes with it.
pub struct Tracked {
    memory: Aligned<u8>,
    _token: Arc<()>,
}

impl Tracked {
    pub fn new(bytes: &[u8], token: &Arc<()>) -> Self {
        let mut memory = Aligned::zeros(bytes.len()).unwrap();
        memory.copy_from_slice(bytes);
        Self { memory, _token: token.clone() }
    }
}

impl Deref for Tracked {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.memory
    }
}

impl DerefMut for Tracked {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.memory
    }
}

impl Drop for Tracked {
    fn drop(&mut self) {
        self.memory.fill(0xDD);
        std::hint::black_box(&self.memory);
    }
}
