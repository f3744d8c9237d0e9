//! Memory, programs, kernels and events.
