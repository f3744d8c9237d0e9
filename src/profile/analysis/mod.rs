//! Comparing profiles, and checking devices against the specification.
