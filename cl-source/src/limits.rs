//! Where reading stops. Each bounds time, memory or the stack, whatever the input is.

/// Bytes of source. A file without an include guard counts each time that it is included.
pub const SOURCE_BYTES: usize = 64 << 20;
/// Tokens that macros may take and give, besides [`TOKENS_PER_BYTE`].
pub const TOKENS: usize = 1 << 23;
/// What each byte of distinct source adds to [`TOKENS`].
pub const TOKENS_PER_BYTE: usize = 8;
/// Files inside one another.
pub const INCLUDE_DEPTH: usize = 200;
/// `#include` directives that are carried out.
pub const INCLUDES: usize = 1 << 16;
/// Macro calls inside the arguments of others.
pub const MACRO_DEPTH: usize = 256;
/// Brackets, operators, structs, pointers or arrays inside one another, outside function bodies.
pub const NESTING: usize = 128;
/// Bytes in the name of a kernel, a parameter, a field, an enumerator or a type.
pub const NAME_BYTES: usize = 1024;
/// Problems that are kept.
pub const PROBLEMS: usize = 100;
