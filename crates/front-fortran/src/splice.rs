//! Rewrites the user's text: each directive becomes a call of its stub, and the rest stays.
//!
//! ```text
//! block
//! external accc_f_12
//! integer(8) :: accc_words(2)
//! accc_words = 0
//! block
//! intrinsic :: allocated, lbound, loc, size
//! accc_words(1) = loc(a)
//! accc_words(2) = size(a, 1, 8)
//! end block
//! call accc_f_12(accc_words)
//! end block
//! ```
//!
//! The inner block recovers the intrinsics from a program that uses their names for its own ends.

use std::collections::HashMap;
use std::ops::Range;

use accc_ir::{Module, StubCall, VarId};
use accc_source::{SourceMap, Span};

use crate::Form;
use crate::host_data::{self, View};
use crate::syntax::lines::BYTE_ORDER_MARK;
use crate::words::{HostVariable, Inquiries, Query};

/// What fits between the margin and the last column of fixed form.
const LINE_BYTES: usize = 66;

/// How the host computes one word of a stub's argument.
#[derive(Clone, Debug)]
pub enum Word {
    Of(VarId, Query),
    /// The user's own text.
    Integer(Vec<u8>),
    Condition(Vec<u8>),
    /// The address of a variable that the splice declares.
    Own(String),
    /// The address of the runtime's directory of `declare` variables.
    Directory,
}

#[derive(Clone, Debug)]
pub enum Insertion {
    /// The stub of the construct with this index.
    Call(usize),
    EndData(usize),
    /// Opens the block of the `host_data` construct with this index.
    HostData(usize),
    /// A call of an entry point that has no arguments.
    Runtime(&'static str),
    /// Stands before this call of the API, whose upload may prove free to read its source later.
    Upload(Span),
    /// Lets these variables' addresses escape. gfortran assumes that a procedure keeps no hold of
    /// its arguments, and would otherwise load them before a wait for the transfer that fills them.
    Escape(Vec<HostVariable>),
    Statement(Vec<u8>),
    Labelled(u32, Vec<u8>),
    /// A whole line, valid in both source forms.
    Line(String),
}

#[derive(Debug)]
pub struct Edit {
    /// Starts and ends between statements, or after a label.
    pub replaces: Range<usize>,
    pub insertion: Insertion,
}

/// The names by which a construct knows the host's variables, which `use` may have changed.
#[derive(Debug)]
pub struct Names {
    pub own: HashMap<VarId, HostVariable>,
    pub enclosing_data: Vec<usize>,
}

/// What it takes to splice the host code of a parsed file.
#[derive(Debug, Default)]
pub struct Host {
    /// The symbols that stand for the versions of other files' procedures that device code holds.
    pub stamps: Vec<String>,
    pub(crate) form: Form,
    /// Of the file's own text, which that of other modules follows.
    pub(crate) length: usize,
    /// In source order.
    pub(crate) edits: Vec<Edit>,
    /// For each construct.
    pub(crate) names: Vec<Names>,
    pub(crate) words: HashMap<VarId, Word>,
    /// For each `host_data` construct.
    pub(crate) views: HashMap<usize, Vec<View>>,
}

impl Host {
    /// The text for gfortran, in the form of the source. `calls` has one entry for each construct.
    pub fn splice(&self, map: &SourceMap, module: &Module, calls: &[StubCall]) -> Vec<u8> {
        let source = &map.text()[..self.length];
        let mut copied = if source.starts_with(BYTE_ORDER_MARK) {
            BYTE_ORDER_MARK.len()
        } else {
            0
        };
        let mut out = marker(map, 0);
        let (margin, line_end, continuation): (&[u8], &[u8], &[u8]) = match self.form {
            Form::Free => (b"", b"&\n", b"&"),
            Form::Fixed { .. } => (b"      ", b"\n", b"     &"),
        };
        let steady_calls = accc_ir::outline::steady_calls(&module.outline);
        for edit in &self.edits {
            out.extend(&source[copied..edit.replaces.start]);
            let mut statements = match &edit.insertion {
                Insertion::Call(construct) => self.call(*construct, &calls[*construct], module),
                Insertion::EndData(construct) => calls[*construct]
                    .end
                    .iter()
                    .flat_map(|name| end_call(name))
                    .collect(),
                Insertion::Runtime(name) => runtime_call(name, &[]),
                Insertion::Upload(call) => match steady_calls.contains(call) {
                    true => runtime_call("accc_rt_steady_source", &[]),
                    false => Vec::new(),
                },
                Insertion::HostData(construct) => {
                    let named = |variable| self.named(*construct, variable, module);
                    let call = self.call(*construct, &calls[*construct], module);
                    host_data::opening(&self.views[construct], named, call)
                }
                Insertion::Statement(text) | Insertion::Labelled(_, text) => vec![text.clone()],
                Insertion::Escape(variables) => escape(variables),
                Insertion::Line(line) => {
                    out.extend([b"\n", line.as_bytes()].concat());
                    Vec::new()
                }
            };
            // gfortran would take the block for all of an OpenMP construct that it starts.
            if statements.first().is_some_and(|it| it == b"block") {
                statements.insert(0, b"continue".to_vec());
            }
            // Every new line counts as the directive's, for gfortran's errors and for debuggers.
            let here = marker(map, edit.replaces.start);
            for statement in statements {
                out.push(b'\n');
                out.extend(&here);
                match edit.insertion {
                    Insertion::Labelled(label, _) => out.extend(format!("{label:<5} ").bytes()),
                    _ => out.extend(margin),
                }
                out.extend(
                    statement
                        .chunks(LINE_BYTES)
                        .collect::<Vec<_>>()
                        .join(&[line_end, &here[..], continuation].concat()[..]),
                );
            }
            copied = edit.replaces.end;
            out.push(b'\n');
            out.extend(marker(map, copied));
            // What is left of the line keeps its columns.
            let skipped = source[..copied].rsplit(|&byte| byte == b'\n').next();
            let blank = |&byte| if byte == b'\t' { byte } else { b' ' };
            out.extend(skipped.unwrap_or_default().iter().map(blank));
        }
        out.extend(&source[copied..]);
        out
    }

    /// The splice with nothing to compute but what the user wrote in clauses, so that gfortran can
    /// tell a fault there from one of accc's.
    pub fn splice_clauses(&self, map: &SourceMap, module: &Module, calls: &[StubCall]) -> Vec<u8> {
        let mut calls = calls.to_vec();
        for call in &mut calls {
            (call.arguments).retain(|argument| {
                matches!(self.words[argument], Word::Integer(_) | Word::Condition(_))
            });
        }
        self.splice(map, module, &calls)
    }

    fn call(&self, construct: usize, call: &StubCall, module: &Module) -> Vec<Vec<u8>> {
        // After the words comes a cell for each, in case it stands for a pointer.
        let count = call.arguments.len();
        let declaration = format!("integer(8) :: accc_words({})", (2 * count).max(1));
        let mut statements = lines([
            "block",
            &format!("external {}", call.name),
            &declaration,
            "accc_words = 0",
        ]);
        let mut inquiries = Inquiries::default();
        for (position, argument) in call.arguments.iter().enumerate() {
            let word = format!("accc_words({})", position + 1);
            match &self.words[argument] {
                Word::Of(variable, query) => {
                    let cell = format!("accc_words({})", count + position + 1);
                    let named = self.named(construct, *variable, module);
                    if named.is_implicit {
                        statements.insert(0, mention(&named.name));
                    }
                    inquiries.add(&word, &cell, &named, *query)
                }
                Word::Own(name) => {
                    let own = HostVariable {
                        name: name.clone(),
                        ..HostVariable::default()
                    };
                    inquiries.add(&word, "", &own, Query::Address)
                }
                Word::Directory => statements.extend(lines([
                    "block",
                    "interface",
                    "integer(8) function accc_rt_directory() bind(c)",
                    "end function",
                    "end interface",
                    &format!("{word} = accc_rt_directory()"),
                    "end block",
                ])),
                // gfortran converts a logical to 0 or 1, so a condition may be of either type.
                Word::Integer(text) | Word::Condition(text) => {
                    statements.push([word.as_bytes(), b" = ", text].concat())
                }
            }
        }
        statements.extend(inquiries.finish());
        statements.extend(lines([
            &format!("call {}(accc_words)", call.name),
            "end block",
        ]));
        statements
    }

    fn named(&self, construct: usize, variable: VarId, module: &Module) -> HostVariable {
        let enclosing = self.names[construct].enclosing_data.iter().rev().copied();
        let mut around =
            (module.with_followers(construct).chain(enclosing)).map(|it| &self.names[it]);
        let found = around.find_map(|names| names.own.get(&variable)).cloned();
        found.unwrap_or_else(|| {
            unreachable!(
                "a stub needs `{}`, which its construct does not name",
                module.variables[variable].name
            )
        })
    }
}

pub fn lines<const COUNT: usize>(statements: [&str; COUNT]) -> Vec<Vec<u8>> {
    statements
        .map(|statement| statement.as_bytes().to_vec())
        .into()
}

/// gfortran would give a block an implicitly typed variable that only blocks name.
pub fn mention(name: &str) -> Vec<u8> {
    format!("if (.false.) print *, {name}").into_bytes()
}

fn end_call(name: &str) -> Vec<Vec<u8>> {
    lines([
        "block",
        &format!("external {name}"),
        &format!("call {name}()"),
        "end block",
    ])
}

/// A call of an entry point, with the declarations of its dummies.
pub fn runtime_call(name: &str, arguments: &[(&str, &str)]) -> Vec<Vec<u8>> {
    let dummies = Vec::from_iter((0..arguments.len()).map(|it| format!("p{it}")));
    let declarations = (arguments.iter().zip(&dummies))
        .map(|((_, ty), dummy)| format!("{ty} :: {dummy}").into_bytes());
    let actuals = Vec::from_iter(arguments.iter().map(|it| it.0)).join(", ");
    let heading = format!("subroutine {name}({}) bind(c)", dummies.join(", "));
    [
        lines(["block", "interface", &heading]),
        declarations.collect(),
        lines([
            "end subroutine",
            "end interface",
            &format!("call {name}({actuals})"),
            "end block",
        ]),
    ]
    .concat()
}

fn escape(variables: &[HostVariable]) -> Vec<Vec<u8>> {
    let mut inquiries = Inquiries::default();
    variables
        .iter()
        .for_each(|variable| inquiries.add("accc_escaped", "", variable, Query::Address));
    [
        lines(["block", "integer(8), volatile, save :: accc_escaped"]),
        inquiries.finish(),
        lines(["end block"]),
    ]
    .concat()
}

/// Says that the next line is the one that holds `offset`.
pub fn marker(map: &SourceMap, offset: usize) -> Vec<u8> {
    let place = map.locate(Span::new(offset..offset));
    let file = place
        .file
        .replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace(['\n', '\r'], "?");
    format!("# {} \"{file}\"\n", place.line).into_bytes()
}
