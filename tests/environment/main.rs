//! The compute environment: its choices on recorded devices, and everything else on a live driver.

#[cfg(feature = "profile")]
mod choices;
