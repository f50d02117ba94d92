//! Writes the test for the runtime. An object from a file with no directives may be linked without it.

use crate::splice::{lines, runtime_call};

pub const IS_LINKED: &str = "accc_f_is_linked() /= 0";

/// What [`IS_LINKED`] needs.
pub fn declaration() -> Vec<Vec<u8>> {
    lines([
        "interface",
        "integer(8) function accc_f_is_linked() bind(c)",
        "end function",
        "end interface",
    ])
}

pub fn call_if_linked(name: &str, arguments: &[(&str, &str)]) -> Vec<Vec<u8>> {
    [
        lines(["block"]),
        declaration(),
        lines([&format!("if ({IS_LINKED}) then")]),
        runtime_call(name, arguments),
        lines(["end if", "end block"]),
    ]
    .concat()
}
