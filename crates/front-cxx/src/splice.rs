//! Rewrites the C++ text so that it calls the stubs, keeping every line where it was.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use accc_directive::Kind;
use accc_front_c::keep_lines;
use accc_front_c::token::Tokens;
use accc_ir::{ConstructKind, Module, Origin, StubCall, VarId};
use accc_source::{SourceMap, Span};

use crate::quiet::Quiet;
use crate::wording::Wording;

/// In the C, this and an index into [`Plan::uses`] come before each directive.
pub const USE_MARK: &str = "#pragma use ";

/// What a name in the C stands for in the C++.
#[derive(Clone, PartialEq)]
pub enum Meaning {
    Object(String),
    /// A scalar that the C++ reaches through a reference.
    Referred(String),
    /// A pointer that is no variable there, such as `this`.
    Pointer(String),
    /// The C calls a function of this name for the value.
    Value(String),
}

/// An argument of `use_device`.
#[derive(Clone)]
pub struct DeviceName {
    pub text: String,
    /// Whether it is a plain name, which a new variable hides.
    pub is_hidden: bool,
    /// Where the block has it in words that no variable could hide.
    pub uses: Vec<Span>,
    pub is_pointer: bool,
}

/// A directive in the C++ text.
pub struct Place {
    pub kind: Kind,
    pub line: Span,
    /// Where the statement that it governs ends. `None` in a template that has no instance.
    pub end: Option<u32>,
    pub is_global: bool,
    /// An expression for the position of the running instance.
    pub instance: String,
    /// The argument of `if`, for a directive with no stub to evaluate it.
    pub condition: String,
    pub device_names: Vec<DeviceName>,
}

/// A directive in one instance.
pub struct Use {
    pub place: usize,
    pub position: usize,
    pub function: String,
}

/// All that the rendering leaves for the splice.
#[derive(Default)]
pub struct Plan {
    pub places: Vec<Place>,
    pub uses: Vec<Use>,
    pub meanings: HashMap<String, Meaning>,
    pub wording: Wording,
    /// The C++ name of each function that device code calls.
    pub callees: HashMap<String, String>,
    /// The edits to lambdas.
    pub edits: Vec<(Span, String)>,
    pub quiet: Vec<Quiet>,
    /// See [`Module::stand_ins`].
    pub stand_ins: HashMap<String, String>,
    /// The tags of the classes in `private` clauses that have constructors.
    pub constructed: BTreeSet<String>,
    /// See [`Module::weak_symbols`].
    pub exported_instances: BTreeSet<String>,
    pub sized: Vec<crate::render::Sized>,
    pub head: String,
    pub tail: String,
}

/// What the host compiler's text of a file needs in place of its directives.
pub struct Host {
    source: SourceMap,
    plan: Plan,
    /// For each place: its constructs, each with the position of its instance.
    constructs: Vec<Vec<(usize, usize)>>,
    upload_calls: BTreeMap<Span, Vec<u32>>,
}

/// The stem of the variables that a directive's call declares.
fn guard(place: usize) -> String {
    format!("__accc_region{place}")
}

/// The index in the last [`USE_MARK`] before the offset.
fn use_before(rendering: &SourceMap, offset: u32) -> Option<usize> {
    let mut lines = rendering.text()[..offset as usize].rsplit(|&byte| byte == b'\n');
    let index = lines.find_map(|line| line.strip_prefix(USE_MARK.as_bytes()))?;
    String::from_utf8_lossy(index).parse().ok()
}

impl Host {
    /// Also gives functions their C++ names, and tells the module of its references.
    pub(crate) fn new(
        source: SourceMap,
        plan: Plan,
        rendering: &SourceMap,
        module: &mut Module,
    ) -> Self {
        let mut constructs = vec![Vec::new(); plan.places.len()];
        let mut uses = HashMap::new();
        for (index, construct) in module.constructs.iter_mut().enumerate() {
            if let Some(found) = use_before(rendering, construct.span.start) {
                let found = &plan.uses[found];
                constructs[found.place].push((found.position, index));
                construct.function.clone_from(&found.function);
                uses.insert(index, found);
            }
        }
        for id in Vec::from_iter(module.functions.iter().map(|(id, _)| id)) {
            let name = &mut module.functions[id].name;
            if let Some(written) = plan.callees.get(name) {
                name.clone_from(written);
            }
        }
        let mut objects = Vec::new();
        for (id, variable) in module.variables.iter() {
            let Origin::Host(name) = &variable.origin else {
                continue;
            };
            match plan.meanings.get(name) {
                Some(Meaning::Referred(_)) if variable.ty.is_arithmetic() => {
                    module.references.insert(id);
                }
                Some(Meaning::Object(text)) => {
                    let name = text.rsplit("::").next().unwrap_or(text);
                    objects.push((id, name.to_owned(), name != text));
                }
                _ => {}
            }
        }
        let tokens = Tokens::new(&source, Span::new(0..source.text().len()));
        accc_front_c::Addresses::new(&source, &tokens).tell(module, &objects);
        module.stand_ins.clone_from(&plan.stand_ins);
        crate::neighbours::confirm(module, &source, &plan.places, &uses);
        Self {
            source,
            plan,
            constructs,
            upload_calls: crate::steady::calls(rendering),
        }
    }

    /// The C++ for an expression that the C front end left to the host compiler.
    fn host_value(&self, text: &str) -> String {
        let map = SourceMap::new("", text.into());
        let mut words = Vec::new();
        let mut tokens = Tokens::new(&map, Span::new(0..text.len())).list.into_iter();
        while let Some(token) = tokens.next() {
            let word = map.snippet(token.span).into_owned();
            words.push(match self.plan.meanings.get(&word) {
                Some(Meaning::Object(text) | Meaning::Referred(text) | Meaning::Pointer(text)) => {
                    format!("({text})")
                }
                Some(Meaning::Value(text)) => {
                    // Its empty parentheses.
                    tokens.nth(1);
                    format!("({text})")
                }
                // In a namespace it would declare another function, so the file's head declares it.
                None if word == "extern" => {
                    tokens.find(|it| map.snippet(it.span) == ";");
                    continue;
                }
                None => word,
            });
        }
        words.join(" ")
    }

    /// A block that calls the stub, and leaves what ends it in `guard`.
    fn call(&self, module: &Module, index: usize, call: &StubCall, guard: &str) -> String {
        let cells: Vec<Option<VarId>> = match &module.constructs[index].kind {
            ConstructKind::HostData { cells, .. } => {
                cells.iter().map(|cell| cell.as_variable()).collect()
            }
            _ => Vec::new(),
        };
        let (mut pointers, mut words) = (String::new(), String::new());
        for (position, &variable) in call.arguments.iter().enumerate() {
            let cell = cells.iter().position(|&cell| cell == Some(variable));
            let word = match (&module.variables[variable].origin, cell) {
                (_, Some(cell)) => format!("&{guard}_{cell}"),
                (Origin::Host(name), _) => match self.plan.meanings.get(name) {
                    Some(Meaning::Pointer(text)) => {
                        pointers += &format!("long __accc_pointer{position} = (long)({text}); ");
                        format!("&__accc_pointer{position}")
                    }
                    _ => format!("__builtin_addressof({})", self.host_value(name)),
                },
                (Origin::HostValue(text), _) => self.host_value(text),
                (Origin::Path(_) | Origin::Local | Origin::Constant(_), _) => "0".to_owned(),
            };
            words += &format!("(long)({word}), ");
        }
        let end = call
            .end
            .as_ref()
            .map(|end| format!("{guard}.end = {end}_; "));
        format!(
            "{{ {pointers}const long __accc_words[] = {{{words}0}}; {}_(__accc_words); {}}}",
            call.name,
            end.unwrap_or_default()
        )
    }

    /// A statement that calls the stubs of the running instance.
    fn calls(&self, module: &Module, calls: &[StubCall], place: usize, guard: &str) -> String {
        let constructs = &self.constructs[place];
        let positions: BTreeSet<usize> = constructs.iter().map(|&(position, _)| position).collect();
        let mut text = format!("switch ({}) {{ ", self.plan.places[place].instance);
        for position in positions {
            text += &format!("case {position}: ");
            for &(_, index) in constructs.iter().filter(|(its, _)| *its == position) {
                text += &self.call(module, index, &calls[index], guard);
            }
            text += " break; ";
        }
        text + "}"
    }

    /// What takes the place of the directive's line, or of more, and what follows its statement.
    fn edit(&self, module: &Module, calls: &[StubCall], index: usize) -> (Span, String, &str) {
        let place = &self.plan.places[index];
        let (line, guard) = (place.line, guard(index));
        let call = self.calls(module, calls, index, &guard);
        let guarded = format!("__accc::region {guard} = {{0}}; {call}");
        let Some(end) = place.end else {
            // Should g++ find an instance where clang found none, the link fails.
            let text = match place.kind {
                Kind::Routine | Kind::Loop | Kind::Cache | Kind::Declare => "",
                kind if accc_front_c::is_standalone(kind) => "__accc_unknown_instance();",
                _ => "if (__accc_unknown_instance()); else",
            };
            return (line, text.to_owned(), "");
        };
        match place.kind {
            Kind::Routine | Kind::Loop | Kind::Cache => (line, String::new(), ""),
            Kind::Compute(_) | Kind::Combined(_) => (Span { end, ..line }, call, ""),
            Kind::Atomic => (
                line,
                format!(
                    "{{ (void)({}); __accc::atomic __accc_lock;",
                    place.condition
                ),
                " }",
            ),
            Kind::Data => (line, format!("{{ {guarded}"), " }"),
            Kind::Declare if place.is_global => {
                let head = "__attribute__((constructor(101))) static void";
                (line, format!("{head} {guard}() {{ {call} }}"), "")
            }
            Kind::Declare => (line, guarded, ""),
            Kind::HostData => {
                // Each name is hidden by one for the device's copy.
                let (mut cells, mut hiding, mut seen) = (String::new(), String::new(), Vec::new());
                for (cell, named) in place.device_names.iter().enumerate() {
                    let name = &named.text;
                    let [address, reference, target] = if named.is_pointer {
                        [""; 3]
                    } else {
                        ["&", "&", "*"]
                    };
                    cells += &format!("auto {guard}_{cell} = {address}{name}; ");
                    if named.is_hidden && !seen.contains(&name) {
                        hiding += &format!(" auto {reference}{name} = {target}{guard}_{cell};");
                        seen.push(name);
                    }
                }
                (line, format!("{{ {cells}{call}{hiding}"), " }")
            }
            _ => (line, call, ""),
        }
    }

    /// The end of the last code before a statement, if only pragmas and line markers lie between.
    fn before_pragmas(&self, start: u32) -> u32 {
        let mut before = self.source.text()[..start as usize].trim_ascii_end();
        while let Some(line) = before.rsplit(|&byte| byte == b'\n').next()
            && line.trim_ascii_start().starts_with(b"#")
        {
            if accc_front_c::token::directive_text(line).is_some() {
                break;
            }
            before = before[..before.len() - line.len()].trim_ascii_end();
        }
        before.len() as u32
    }

    /// The preprocessed text with each construct replaced by its call; `calls` has one a construct.
    pub fn splice(&self, module: &Module, calls: &[StubCall]) -> Vec<u8> {
        // At one place, what ends goes before what begins, and the innermost goes first.
        let mut edits: Vec<(Span, Reverse<Option<u32>>, String)> = Vec::new();
        for (index, place) in self.plan.places.iter().enumerate() {
            let (span, text, closing) = self.edit(module, calls, index);
            edits.push((span, Reverse(None), text));
            for (cell, named) in place.device_names.iter().enumerate() {
                let target = if named.is_pointer { "" } else { "*" };
                let text = format!("({target}{}_{cell})", guard(index));
                edits.extend(
                    named
                        .uses
                        .iter()
                        .map(|&it| (it, Reverse(None), text.clone())),
                );
            }
            if let Some(end) = place.end.filter(|_| !closing.is_empty()) {
                let order = Reverse(Some(span.start));
                edits.push((Span { start: end, end }, order, closing.to_owned()));
            }
        }
        for quiet in &self.plan.quiet {
            let (open, close) = if quiet.is_lone { ("{", "}") } else { ("", "") };
            let (start, end) = (self.before_pragmas(quiet.span.start), quiet.span.end);
            edits.push((
                Span { start, end: start },
                Reverse(None),
                format!("{open} accc_rt_defer_begin(); "),
            ));
            let order = Reverse(Some(start.saturating_sub(1)));
            edits.push((
                Span { start: end, end },
                order,
                format!(" accc_rt_defer_end(); {close}"),
            ));
        }
        for Span { start, end } in crate::steady::among(&self.upload_calls, module) {
            let (opening, order) = ("(accc_rt_steady_source(), ", Reverse(Some(start)));
            edits.push((
                Span { start, end: start },
                Reverse(None),
                opening.to_owned(),
            ));
            edits.push((Span { start: end, end }, order, ")".to_owned()));
        }
        let lambdas = self.plan.edits.iter().cloned();
        edits.extend(lambdas.map(|(span, text)| (span, Reverse(None), text)));
        edits.sort_by_key(|(span, order, _)| (*span, *order));

        // The first line marker names the file for the debugger.
        let text = self.source.text();
        let first = text.split_inclusive(|&byte| byte == b'\n').next();
        let mut output = first
            .filter(|it| it.starts_with(b"# "))
            .unwrap_or_default()
            .to_vec();
        output.extend(b"# 1 \"<accc>\"\n");
        output.extend(include_bytes!("../support/for_host.h"));
        output.extend(b"int __accc_unknown_instance();\n");
        for call in calls {
            let end = call.end.iter().map(|end| format!(", {end}_()"));
            let end: String = end.collect();
            output
                .extend(format!("extern \"C\" void {}_(const long *){end};\n", call.name).bytes());
        }
        output.extend(self.plan.head.bytes());
        let mut copied = 0;
        for (span, _, replacement) in edits {
            // What lies inside a compute region goes with it.
            let Some(kept) = text.get(copied..span.start as usize) else {
                continue;
            };
            output.extend(kept);
            output.extend(replacement.bytes());
            keep_lines(&text[span.range()], &mut output);
            copied = span.end as usize;
        }
        output.extend(&text[copied..]);
        output.extend(b"\n# 1 \"<accc>\"\n");
        output.extend(self.plan.tail.bytes());
        output
    }
}
