//! A ready place to compute.
