//! Dependences, scalar roles and implicit data.

pub mod effects;
pub mod stride;

mod poly;
mod syntax;

use accc_ir::Module;
use accc_source::Report;

pub fn analyse(_module: &mut Module, _report: &mut Report) {}
