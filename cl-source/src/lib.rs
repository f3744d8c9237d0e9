//! Reads what an OpenCL C source declares: its kernels, their parameters, and its types' layouts.
//! An implementation detail of `cl-info`.
//!
//! The stages are options, text, lexer, preprocessor, declarations and layout. Function bodies are
//! searched only for uses of images and for local variables. It follows Clang, but never decides whether a source is valid: what it cannot follow
//! becomes a [`Problem`], and what a device's own macros could change is marked as not sure.
//!
//! ```
//! use cl_source::{Disk, Options, Reader};
//!
//! let text = "typedef struct { char tag; REAL x; } cell; kernel void clear(global cell* all) {}";
//! let options = Options::parse("-DREAL=double")?;
//! let source = Reader::new(&options).read(None, text.as_bytes(), &mut Disk);
//! assert_eq!(source.spell(&source.kernels[0].parameters[0].ty), "global cell*");
//! let cell = source.lookup("cell").filter(|cell| cell.is_sure).unwrap();
//! assert_eq!(source.layout(&cell.ty).unwrap().size, 16);
//! # Ok::<(), String>(())
//! ```

#![forbid(unsafe_code)]

mod comments;
mod declarations;
mod expression;
mod files;
mod flatten;
mod layout;
mod lexer;
pub mod limits;
mod literal;
mod options;
mod outline;
mod predefined;
mod preprocessor;
mod reader;
mod source;
mod spelling;
mod text;
mod token;
mod types;
mod vocabulary;
mod words;

pub use declarations::builtin::IMAGE_TYPES;
pub use expression::precedence;
pub use files::{Disk, File, Files};
pub use flatten::{Flat, Gap, Stretch};
pub use layout::{Layout, Placer, vectors_larger_than};
pub use options::{Definition, Options};
pub use reader::Reader;
pub use source::{
    Assumption, Kernel, Named, Parameter, Pixels, Position, Problem, Severity, Source,
};
pub use token::Place;
pub use types::{Access, Enum, Enumerator, Field, Kind, Record, Scalar, Space, Type};
pub use vocabulary::Vocabulary;
pub use words::{Line, Literal, Word, Words};
