//! Where checking stops. Each bounds time, memory or the stack, whatever the source is.

/// Tokens in a source, once its macros are expanded.
pub const TOKENS: usize = 1 << 21;
/// Statements, brackets, structs and arrays inside one another.
pub const NESTING: usize = 100;
/// Operators inside one another. Each `+` of a long sum counts.
pub const HEIGHT: u32 = 1000;
/// Functions that call one another.
pub const CALL_DEPTH: usize = 64;
/// Bytes in one variable or type.
pub const OBJECT_BYTES: u64 = 1 << 30;
/// The largest alignment of a type. It is that of `long16`, and so of every buffer.
pub const ALIGNMENT: u64 = 128;

/// Elements that a designator in an initialiser may skip.
pub const DESIGNATOR_GAP: usize = 1 << 12;
/// Bytes of one access through a cast, outside private memory. As many are set aside for it to use if it faults.
pub const SINK_BYTES: u64 = 1 << 15;

/// Operations in a source. Initialisers and compound assignments give more than they have tokens.
pub(crate) const NODES: u32 = 1 << 21;
/// Clang refuses more than 256 brackets inside one another, and drivers' macros add a few.
pub(crate) const PRINTED_BRACKETS: usize = 240;
/// Steps of all analyses of one source.
pub(crate) const STEPS: usize = 1 << 25;
/// Steps in the search for one kernel's proofs, and for all kernels'. Past them, the checks stay.
pub(crate) const PROOF_STEPS: [usize; 2] = [1 << 19, 1 << 22];
/// Recursion in an analysis that follows calls.
pub(crate) const RECURSION: usize = 2000;
/// Only address space is taken, until it is touched.
pub(crate) const STACK_BYTES: usize = 64 << 20;
