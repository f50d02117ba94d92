//! The typed intermediate representation, shared by every source language.
//!
//! A front end builds one [`Module`] a file. It holds only what directives reach: the constructs,
//! the functions that device code calls, and their variables and records. Host code stays text.
//!
//! - Every conversion is explicit, so both operands of an operator have one type.
//! - Only a call has side effects inside an expression. Front ends turn `k++` into statements.
//! - Storage is flat. Dimensions exist in subscripts, which carry their own bounds and strides.
//! - `break`, `continue`, `exit` and `cycle` are all [`StmtKind::Goto`].
//! - No pass asks which language it reads; [`Notation`] only words the messages.

mod arena;
pub mod calls;
pub mod captures;
mod construct;
pub mod directory;
mod expr;
mod levels;
pub mod library;
mod loops;
mod module;
pub mod outline;
mod reduced;
pub mod rename;
mod sized;
mod stmt;
mod types;
pub mod visit;

pub use accc_source::Span;
pub use arena::{Arena, Id};
pub use construct::*;
pub use expr::*;
pub use loops::*;
pub use module::*;
pub use reduced::MemoryReduction;
pub use sized::*;
pub use stmt::*;
pub use types::*;
