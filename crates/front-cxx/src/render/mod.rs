//! Writes out as C each function that holds directives, and all that their regions reach.
//!
//! Device code is written exactly, or refused. Host code is never compiled from here, so it is only
//! sketched: the C front end needs its declarations, its flow and where variables may be used.

mod assembled;
mod bind;
mod binding;
mod call;
mod construct;
mod copy;
mod derived;
mod directive;
mod effects;
mod exported;
mod expr;
mod function;
mod handed_on;
mod heap;
mod host;
mod host_data;
mod lambda;
mod library;
mod list;
mod loops;
mod loose;
mod names;
mod order;
mod passed;
mod ranges;
mod reached;
mod record;
mod reseated;
mod self_pointing;
mod shared_tail;
mod sized;
mod stmt;
mod types;
mod uploads;
mod value;
mod variable;

use std::collections::{HashMap, VecDeque};
use std::fmt::Display;
use std::rc::Rc;

use accc_front_c::{NESTING_LIMIT, too_deep};
use accc_ir::outline::ANYWHERE;
use accc_source::{Diagnostic, Report, Span};

use crate::clang::{Cursor, Fault, Type};
use crate::shadow::Shadow;
use crate::splice::Plan;
use crate::survey::Survey;
use crate::{Result, error};
pub use library::vector_records;
pub use shared_tail::tell_overlays;
pub use sized::{Sized, tell_sizes};

/// Where the code in hand runs.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Mode {
    #[default]
    Host,
    /// An expression that the stub evaluates, or a constant. It has no calls or side effects.
    Clause,
    Device,
}

/// The function in hand.
#[derive(Default)]
struct Body<'u> {
    function: Option<Cursor<'u>>,
    mode: Mode,
    /// For a function that device code calls: the program's own call that led to it.
    call: Option<(Span, String)>,
    locals: HashMap<Cursor<'u>, value::Value>,
    /// Declarations that go at its start.
    prologue: String,
    /// For a function of the host, what stands for parts of its closures and vectors.
    extra_parameters: Vec<String>,
    /// Where the latest compute region starts, in the shadow.
    region_start: u32,
    /// The statement of the region in hand.
    region: Option<Cursor<'u>>,
    /// The variables that it names, or that its clauses list.
    named_in_region: Vec<Cursor<'u>>,
    /// The variables that its lambdas change, or whose addresses it takes.
    escaping: Option<Vec<Cursor<'u>>>,
    /// How many of the loops that come next a directive has to count.
    counted_loops: usize,
    /// Members of `this` that a clause in force has made into variables.
    members: Vec<(Cursor<'u>, value::Value)>,
    /// What `this` points to, where that is part of a derived object.
    this: Option<value::Value>,
    /// The pointers to such objects, by the text of the base.
    wholes: HashMap<String, String>,
    /// While a clause's object is in hand whose calls the host is to make: when it is to.
    call_condition: Option<String>,
    /// Whether it is a lambda that has its captures as parameters.
    is_loose: bool,
    /// Those parameters, by the name of the capture.
    captures: HashMap<String, value::Value>,
    /// The variables that stand for parts of closures and vectors.
    leaves: HashMap<String, String>,
}

struct Renderer<'u> {
    shadow: &'u Shadow<'u>,
    survey: &'u Survey<'u>,
    /// clang's errors in system headers, which matter only in what device code calls.
    faults: &'u [Fault],
    body: Body<'u>,
    depth: usize,
    names: names::Names,
    records: HashMap<Cursor<'u>, Rc<record::Record<'u>>>,
    /// The classes that have only been pointed to so far.
    pending_records: Vec<Type<'u>>,
    tags: HashMap<Cursor<'u>, String>,
    /// Each with its name, unless it is constant data.
    globals: HashMap<Cursor<'u>, (value::Value, Option<String>)>,
    passed: passed::Passed<'u>,
    functions: HashMap<(Cursor<'u>, function::Apart), String>,
    /// The containers that have stand-ins, and where.
    stand_in_types: Vec<(Type<'u>, Span)>,
    pending_functions: VecDeque<function::Pending<'u>>,
    /// The closure types that device code calls.
    closures: Vec<Type<'u>>,
    /// The calls in the file's device code that are given a span, once they are asked for.
    calls_with_spans: std::cell::OnceCell<Vec<Cursor<'u>>>,
    visits: Vec<directive::Visits<'u>>,
    uploads: Option<uploads::Uploads<'u>>,
    plan: Plan,
    types_text: String,
    declarations_text: String,
    definitions_text: String,
}

pub fn render<'u>(
    shadow: &'u Shadow<'u>,
    survey: &'u Survey<'u>,
    faults: &'u [Fault],
    report: &mut Report,
) -> Option<(String, Plan)> {
    let mut renderer = Renderer {
        shadow,
        survey,
        faults,
        body: Body::default(),
        depth: 0,
        names: names::Names::default(),
        records: HashMap::new(),
        pending_records: Vec::new(),
        tags: HashMap::new(),
        globals: HashMap::new(),
        passed: passed::Passed::default(),
        functions: HashMap::new(),
        stand_in_types: Vec::new(),
        pending_functions: VecDeque::new(),
        closures: Vec::new(),
        calls_with_spans: Default::default(),
        visits: Vec::new(),
        uploads: (shadow.may_upload()).then(|| uploads::Uploads::new(&survey.definitions)),
        plan: Plan::default(),
        types_text: String::new(),
        declarations_text: format!("long {}(), {ANYWHERE}[1];\n", host::UNKNOWN),
        definitions_text: String::new(),
    };
    renderer.start_plan();
    renderer.declare_known_functions();
    let mut outcomes = Vec::new();
    // These go first so that they get their plain names, by which other files know them.
    for (&site, &statement) in &survey.declares {
        outcomes.push(renderer.global_declare(site, statement));
    }
    outcomes.push(renderer.request_routines());
    for &function in &survey.functions {
        outcomes.push(renderer.host_function(function));
    }
    for &function in &survey.uploaders {
        // Unsketched, its uploads read at the call.
        renderer.host_function(function).ok();
    }
    while let Some(pending) = renderer.pending_functions.pop_front() {
        outcomes.push(renderer.device_function(pending));
    }
    while let Some(class) = renderer.pending_records.pop() {
        // It may be incomplete.
        renderer.record(class).ok();
    }
    if outcomes.iter().all(Result::is_ok) {
        outcomes.push(renderer.check_stand_ins());
        renderer.plan_sized_pointers();
        outcomes.push(renderer.finish_plan());
    }
    // Each instance of a template has the same fault.
    let mut faults: Vec<_> = outcomes.into_iter().filter_map(Result::err).collect();
    faults.sort_by_key(|fault| fault.span);
    faults.dedup_by_key(|fault| fault.span);
    faults.into_iter().for_each(|fault| report.push(*fault));
    let text = renderer.types_text + &renderer.declarations_text + &renderer.definitions_text;
    (!report.has_errors()).then_some((text, renderer.plan))
}

impl<'u> Renderer<'u> {
    fn span(&self, cursor: Cursor) -> Span {
        self.shadow.original(cursor.extent())
    }

    /// Within a library's header, the program's own call is to blame.
    fn unsupported(&self, at: Cursor, what: impl Display) -> Box<Diagnostic> {
        let message = format!("{what} is not supported in device code");
        let is_hidden = at.is_in_system_header() || at.extent().start == 0;
        match &self.body.call {
            Some((call, name)) if is_hidden => {
                let message = format!(
                    "`{name}` cannot be called in device code, since {what} is not supported there"
                );
                error("unsupported", *call, message)
            }
            Some((call, name)) => Box::new(
                error("unsupported", self.span(at), message)
                    .with_label(*call, format!("device code calls `{name}` here")),
            ),
            None => error("unsupported", self.span(at), message),
        }
    }

    /// Puts what follows on the user's file and line.
    fn marker(&self, span: Span) -> String {
        let location = self.shadow.source.locate(span);
        let file = location.file.replace('\\', "\\\\").replace('"', "\\\"");
        format!("\n# {} \"{file}\"\n", location.line)
    }

    fn in_mode<T>(&mut self, mode: Mode, inner: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.body.mode, mode);
        let result = inner(self);
        self.body.mode = outer;
        result
    }

    fn deeper<T>(&mut self, at: Cursor, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth > 2 * NESTING_LIMIT {
            return Err(too_deep(self.span(at)));
        }
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        result
    }
}
