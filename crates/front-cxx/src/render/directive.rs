//! Directives, with their clauses' expressions in C, and the plan for splicing their calls.

use std::collections::HashMap;

use accc_directive::Kind;
use accc_front_c::is_standalone;
use accc_ir::DataAction;
use accc_source::Span;

use super::copy::Copying;
use super::effects::has_effects;
use super::expr::is_own_member;
use super::host::UNKNOWN;
use super::library::Sequence;
use super::self_pointing::points_into_itself;
use super::uploads::holds_pointer;
use super::value::{Value, tight};
use super::{Body, Mode, Renderer};
use crate::clang::Cursor;
use crate::instances::Choosers;
use crate::shadow::{Piece, Site};
use crate::splice::{Meaning, Place, USE_MARK, Use};
use crate::wording::Words;
use crate::{Result, error};

/// Where a directive has been met.
#[derive(Clone, Default)]
pub struct Visits<'u> {
    /// The instances in whose host code it is a construct.
    functions: Vec<Cursor<'u>>,
    is_in_device_code: bool,
}

/// Whether a semicolon follows its extent.
fn lacks_semicolon(mut statement: Cursor) -> bool {
    loop {
        match (statement.kind(), statement.children().pop()) {
            ("CompoundStmt" | "DeclStmt" | "NullStmt" | "CXXTryStmt", _) => return false,
            (
                "IfStmt" | "ForStmt" | "CXXForRangeStmt" | "WhileStmt" | "SwitchStmt" | "LabelStmt"
                | "CaseStmt" | "DefaultStmt" | "UnexposedStmt",
                Some(last),
            ) => statement = last,
            _ => return true,
        }
    }
}

/// `v` of `v.data()` or `v.get()`.
fn owner_of_data(call: Cursor<'_>) -> Option<Cursor<'_>> {
    let is_data = call.kind() == "CallExpr" && matches!(&*call.name(), "data" | "get");
    let method = call.operands().first().copied().filter(|_| is_data)?;
    method.operands().pop().map(Cursor::bare)
}

/// The directive's line, with new text for some parts of it.
fn rewritten(site: &Site, parts: Vec<(Span, String)>) -> String {
    let (mut text, mut copied) = (String::new(), 0);
    for (span, new) in parts {
        text +=
            &String::from_utf8_lossy(&site.masked[copied..(span.start - site.line.start) as usize]);
        text += &new;
        copied = (span.end - site.line.start) as usize;
    }
    text + &String::from_utf8_lossy(&site.masked[copied..]) + "\n"
}

impl<'u> Renderer<'u> {
    pub(super) fn start_plan(&mut self) {
        let sites = &self.shadow.sites;
        self.visits = vec![Visits::default(); sites.len()];
        self.plan.places.extend(sites.iter().map(|site| {
            Place {
                kind: site.directive.kind,
                line: site.line,
                end: None,
                is_global: false,
                instance: "0".to_owned(),
                condition: (site.directive.condition())
                    .map_or("0".into(), |it| self.shadow.source.snippet(it.span))
                    .into(),
                device_names: Vec::new(),
            }
        }));
    }

    pub(super) fn finish_plan(&mut self) -> Result<()> {
        self.body = Body::default();
        let mut choosers = Choosers::new(self.shadow);
        for (index, site) in self.shadow.sites.iter().enumerate() {
            let (visits, place) = (&self.visits[index], &mut self.plan.places[index]);
            let (name, kind) = (site.directive.name, site.directive.kind);
            let fault = match kind {
                _ if self.survey.in_templates.contains(&index) || kind == Kind::Routine => None,
                Kind::Loop | Kind::Cache if !visits.is_in_device_code => Some(
                    "be inside a compute region, or in a function that has `routine` or that a region calls",
                ),
                _ => place
                    .end
                    .is_none()
                    .then_some("stand among the statements of a function"),
            };
            if let Some(rule) = fault {
                return Err(error(
                    "misplaced-directive",
                    site.line,
                    format!("`{name}` must {rule}"),
                ));
            }
            place.instance = choosers.position(&visits.functions, site.line)?;
        }
        self.spell_out_captures()?;
        self.plan.edits.extend(choosers.number_classes()?);
        self.plan.head = choosers.prototypes;
        self.plan.tail += &choosers.definitions;
        self.plan_passed_globals();
        Ok(())
    }

    /// `routine` as it marks the function of this name.
    pub(super) fn routine_line(&self, site: usize, name: &str) -> String {
        let site = &self.shadow.sites[site];
        let text = match site.directive.routine().name {
            Some(written) => rewritten(site, vec![(written.span, name.to_owned())]),
            None => rewritten(site, Vec::new()).replacen("routine", &format!("routine({name})"), 1),
        };
        self.marker(site.line) + &text
    }

    pub(super) fn global_declare(&mut self, site: usize, statement: Cursor<'u>) -> Result<()> {
        self.body = Body::default();
        let line = self.line(site, statement)?;
        self.declarations_text += &line;
        let place = &mut self.plan.places[site];
        (place.end, place.is_global) = (Some(place.line.end), true);
        Ok(())
    }

    /// `statement` stands for the directive in the shadow.
    pub(super) fn directed(&mut self, index: usize, statement: Cursor<'u>) -> Result<String> {
        let site = &self.shadow.sites[index];
        let (kind, mut children) = (site.directive.kind, statement.children());
        let body = if site.is_standalone {
            None
        } else {
            children.pop()
        };
        let mention = if kind == Kind::Declare {
            statement
        } else {
            children.get(1).copied().unwrap_or(statement)
        };
        self.plan.places[index].end = Some(body.map_or(site.line.end, |body| self.end_of(body)));
        self.visits[index].is_in_device_code |= self.body.mode == Mode::Device;
        let outer_members = self.body.members.len();
        let is_region = matches!(kind, Kind::Compute(_) | Kind::Combined(_));
        if let Some(body) = body.filter(|_| is_region) {
            let listed = self
                .typed_pieces(index, mention)?
                .into_iter()
                .filter(|it| it.0.is_object);
            let parts = listed
                .map(|it| it.1)
                .chain([body])
                .flat_map(Cursor::descendants);
            let uses = parts.filter(|it| it.kind() == "DeclRefExpr");
            self.body.named_in_region = uses.filter_map(Cursor::referenced).collect();
            self.body.region = Some(body);
        }
        if let Some(body) = body.filter(|_| kind == Kind::Loop && self.body.mode == Mode::Device) {
            let listed = self
                .typed_pieces(index, mention)?
                .into_iter()
                .filter(|it| it.0.is_object);
            self.check_captured_privates(&Vec::from_iter(listed.map(|it| it.1)), body)?;
        }
        self.name_members(index, mention)?;
        if let Some(body) = body.filter(|_| kind == Kind::HostData) {
            self.device_names(index, mention, body)?;
        }
        // On the host, these need no stub.
        let is_plain =
            self.body.mode == Mode::Host && matches!(kind, Kind::Loop | Kind::Cache | Kind::Atomic);
        // Whatever a routine can reach is present, and the host's version has a rendering of its own.
        let is_idle = self.body.call.is_some()
            && matches!(kind, Kind::Data | Kind::Declare)
            && site.directive.only_asserts_presence();
        let line = match kind {
            // Other threads may watch what it does.
            Kind::Atomic if is_plain => format!("if ({UNKNOWN}())"),
            _ if is_plain || is_idle => String::new(),
            _ => self.line(index, mention)?,
        };
        if !is_plain {
            self.plan
                .edits
                .extend(site.hints.iter().map(|&hint| (hint, String::new())));
        }
        let is_routine = self
            .body
            .function
            .is_some_and(|it| !self.routine_sites(it).is_empty());
        self.visits[index].is_in_device_code |= is_routine;
        let mode = match kind {
            Kind::Compute(_) | Kind::Combined(_) => {
                self.body.region_start = site.shadow_start;
                Mode::Device
            }
            _ => self.body.mode,
        };
        self.body.counted_loops = site.directive.counted_loops();
        let body = body.map(|body| {
            self.in_mode(mode, |this| {
                if is_region {
                    this.check_reseated_spans(index, body)?;
                }
                this.anchored(body, None)
            })
        });
        self.body.counted_loops = 0;
        self.body.region.take_if(|_| is_region);
        if kind != Kind::Declare {
            self.body.members.truncate(outer_members);
        }
        let text = line + &body.transpose()?.unwrap_or_default();
        Ok(if is_plain {
            format!("{{ {text} }}")
        } else {
            text
        })
    }

    pub(super) fn end_of(&self, statement: Cursor) -> u32 {
        let end = self.span(statement).end;
        if !lacks_semicolon(statement) {
            return end;
        }
        let (mut at, rest) = (end as usize, &self.shadow.source.text()[end as usize..]);
        for line in rest.split_inclusive(|&byte| byte == b'\n') {
            match line.iter().position(|&byte| byte == b';') {
                Some(found) if !line.starts_with(b"#") => return (at + found + 1) as u32,
                _ => at += line.len(),
            }
        }
        end
    }

    /// The expression for each piece of the directive.
    pub(super) fn typed_pieces(
        &self,
        index: usize,
        mention: Cursor<'u>,
    ) -> Result<Vec<(&'u Piece, Cursor<'u>)>> {
        let groups = mention.descendants().filter(|it| it.kind() == "ParenExpr");
        let groups: HashMap<u32, Cursor> = groups.map(|it| (it.extent().start, it)).collect();
        let typed = |piece: &'u Piece| {
            let expr = groups
                .get(&piece.shadow_start)
                .and_then(|it| it.operands().pop());
            let expr = expr.ok_or_else(|| {
                error(
                    "invalid-expression",
                    piece.span,
                    "this is not an expression",
                )
            })?;
            Ok((piece, expr))
        };
        self.shadow.sites[index].pieces.iter().map(typed).collect()
    }

    /// Some clauses take only variables, so each member in them becomes one for the construct.
    fn name_members(&mut self, index: usize, mention: Cursor<'u>) -> Result<()> {
        let arguments = self.shadow.sites[index].directive.variable_arguments();
        let starts = Vec::from_iter(arguments.map(|text| text.span.start));
        if starts.is_empty() || self.body.call.is_some() {
            return Ok(());
        }
        for (piece, expr) in self.typed_pieces(index, mention)? {
            let field = expr
                .referenced()
                .filter(|it| it.kind() == "FieldDecl" && is_own_member(expr));
            let is_new = |field: &Cursor| self.body.members.iter().all(|it| it.0 != *field);
            if let Some(field) = field.filter(|it| is_new(it) && starts.contains(&piece.span.start))
            {
                let written = self.shadow.source.snippet(piece.span).into_owned();
                let name = self.unique_name(&field.name(), Some(Meaning::Object(written.clone())));
                self.show_as(&name, Words::Plain(written));
                let declaration = self.declare(expr.ty(), &name, expr)?;
                self.body.prologue += &format!("static {declaration}; ");
                self.body.members.push((field, Value::place(name)));
            }
        }
        Ok(())
    }

    fn line(&mut self, index: usize, mention: Cursor<'u>) -> Result<String> {
        let (site, on_host) = (&self.shadow.sites[index], self.body.mode == Mode::Host);
        let mode = if on_host { Mode::Clause } else { Mode::Device };
        let mapped: HashMap<u32, DataAction> = site
            .directive
            .data_arguments()
            .map(|(text, action)| (text.span.start, action))
            .collect();
        let (mut parts, pieces) = (Vec::new(), self.typed_pieces(index, mention)?);
        // It is worked out a second time, so it must have no effects.
        let condition = pieces.iter().find(|(piece, expr)| {
            site.directive
                .condition()
                .is_some_and(|it| it.span == piece.span)
                && !has_effects(*expr)
        });
        let condition = condition.map_or("true".into(), |it| self.shadow.source.snippet(it.0.span));
        for (piece, expr) in pieces {
            if site.directive.kind == Kind::HostData
                && piece.is_object
                && expr.kind() != "DeclRefExpr"
            {
                parts.push((piece.span, self.device_cell(piece, expr)?));
                continue;
            }
            let action = mapped.get(&piece.span.start).copied();
            let is_mapped = action.is_some() || site.directive.kind == Kind::Cache;
            if piece.is_object && !is_mapped && site.directive.kind != Kind::HostData {
                self.note_copies(site, (piece, expr))?;
            }
            if let Some(elements) = self.loose_elements(site, (piece, expr), action)? {
                parts.push((piece.span, elements));
                continue;
            }
            // A private copy of a call's result would have no name in the region.
            self.body.call_condition =
                (piece.is_object && is_mapped).then(|| condition.to_string());
            let text = self.in_mode(mode, |this| match piece.is_object {
                true => this.clause_object(piece, expr),
                false => this.clause_value(piece, expr),
            });
            self.body.call_condition = None;
            parts.push((piece.span, text?));
        }
        let mut text = String::new();
        if on_host {
            let functions = &mut self.visits[index].functions;
            text = format!("\n{USE_MARK}{}", self.plan.uses.len());
            self.plan.uses.push(Use {
                place: index,
                position: functions.len(),
                function: self
                    .body
                    .function
                    .map_or("(file scope)".to_owned(), Cursor::display_name),
            });
            functions.extend(self.body.function);
        }
        Ok(text + &self.marker(site.line) + &rewritten(site, parts))
    }

    /// For what `private`, `firstprivate` or `reduction` lists.
    fn note_copies(&mut self, site: &Site, (piece, expr): (&Piece, Cursor<'u>)) -> Result<()> {
        let whole = expr.ty();
        let class = match Sequence::of(whole) {
            _ if !self.shadow.has_section(piece) => whole,
            Some(sequence) => sequence.element,
            None if whole.is_pointer() => whole.target(),
            None => whole,
        }
        .innermost();
        // A copy of the bytes would share what the object owns, or point into the original.
        if !Copying::NEW.is_plain(class) && holds_pointer(class) || points_into_itself(class) {
            return Err(self.unsupported(
                expr,
                format!("a private copy of a `{}`", class.written_name()),
            ));
        }
        let multiplies = |it: Cursor| matches!(&*it.name(), "operator*" | "operator*=");
        if class.is_record()
            && class.fields().len() > 1
            && site.directive.reduces_by_product(piece.span)
            && class.methods().into_iter().any(multiplies)
        {
            let what = format!(
                "a reduction by the `*` of `{}`, and not member by member,",
                class.written_name()
            );
            return Err(self.unsupported(expr, what));
        }
        if class.is_record() && !class.is_plain_old_data() {
            let tag = self.tag(class);
            (self.plan.constructed).extend(tag.split(' ').next_back().map(str::to_owned));
        }
        Ok(())
    }

    /// The pointer that regions use for a vector's elements, if the clause is to name that. It is
    /// not, where the vector itself may be on the device and so need attaching.
    fn loose_elements(
        &mut self,
        site: &Site,
        (piece, expr): (&Piece, Cursor<'u>),
        action: Option<DataAction>,
    ) -> Result<Option<String>> {
        let (kind, has_section) = (site.directive.kind, self.shadow.has_section(piece));
        let object = owner_of_data(expr).unwrap_or(expr.bare());
        if !piece.is_object || Sequence::of(object.ty()).is_none() || kind == Kind::HostData {
            return Ok(None);
        }
        let scope =
            (object.referenced().filter(|it| it.is_local_variable())).and_then(Cursor::parent);
        let scope = scope.map_or(0..usize::MAX, |it| self.shadow.sites_within(it.extent()));
        let is_named = |text: &str| {
            let sites = self.survey.mapped_whole.get(text);
            sites.is_some_and(|sites| sites.iter().any(|it| scope.contains(it)))
        };
        let may_be_mapped = is_named(&self.shadow.snippet(object.extent()))
            || object.kind() != "DeclRefExpr"
                && (!is_own_member(object) || is_named("this") || is_standalone(kind));
        let is_wanted = match action {
            None => has_section,
            // That would fill the vector itself with what the device's memory held.
            Some(DataAction::CopyOut) if !has_section => !is_standalone(kind),
            Some(action) => !may_be_mapped && (has_section || action == DataAction::Present),
        };
        let leaves = is_wanted.then(|| self.taken_apart(object)).transpose()?;
        Ok(leaves.flatten().and_then(|mut it| it.pop()))
    }

    /// What the stub cannot evaluate is left to the host compiler.
    fn clause_value(&mut self, piece: &Piece, expr: Cursor<'u>) -> Result<String> {
        match self.expr(expr) {
            Ok(value) if !expr.ty().is_record() => Ok(value.text),
            Err(fault) if self.body.mode == Mode::Device => Err(fault),
            _ => {
                let written = self.shadow.source.snippet(piece.span).into_owned();
                let name = self.local_name(&written, Meaning::Value(written.clone()));
                self.show_as(&name, Words::Value(written));
                self.declarations_text += &format!("long {name}(void);\n");
                Ok(format!("{name}()"))
            }
        }
    }

    /// The host evaluates a call such as `v.data()` or `mesh.cells()` in what a clause names.
    pub(super) fn call_in_clause(&mut self, call: Cursor<'u>, callee: Cursor<'u>) -> Result<Value> {
        let is_reference = callee.result_type().is_reference();
        let Some(condition) =
            (self.body.call_condition.clone()).filter(|_| is_reference || call.ty().is_pointer())
        else {
            return Err(self.unsupported(call, "a call"));
        };
        let written = self.shadow.snippet(call.extent());
        let written = written.trim_end_matches("->").to_owned();
        let address = match &*callee.name() {
            "operator->" if !written.contains("operator") => format!("({written}).operator->()"),
            _ if is_reference => format!("__builtin_addressof({written})"),
            _ => written.clone(),
        };
        let address = format!("({condition}) ? (long)({address}) : 0L");
        let name = self.unique_name(&written, Some(Meaning::Pointer(address)));
        self.show_variable(&name, written, is_reference);
        self.stand_in(&name, None);
        let declarator = format!("{}{name}", if is_reference { "*" } else { "" });
        let declaration = self.declare(call.ty(), &declarator, call)?;
        self.body.prologue += &format!("static {declaration}; ");
        Ok(if is_reference {
            Value::target(&name)
        } else {
            Value::place(name)
        })
    }

    /// The pointer that a call to a vector's `data` returns, however the vector is reached.
    fn data_of_vector(&mut self, call: Cursor<'u>) -> Result<Option<Value>> {
        let method =
            (call.referenced()).filter(|it| call.kind() == "CallExpr" && it.name() == "data");
        let vector = method.and_then(Cursor::parent).map(Cursor::ty);
        let (Some(vector), Some(member)) = (
            vector.filter(|it| it.is_std("vector")),
            call.operands().first().map(|it| it.bare()),
        ) else {
            return Ok(None);
        };
        // A clause in C takes neither sums nor casts, but the host can still make the whole call.
        let is_computed = |it: &Cursor| {
            it.bare().kind().ends_with("CastExpr")
                || matches!(it.bare().kind(), "BinaryOperator" | "ConditionalOperator")
        };
        let owner = (!member.operands().iter().any(is_computed)).then(|| self.owner(member));
        let Some(Ok((object, class))) = owner else {
            return Ok(None);
        };
        let object = self.upcast(object, class, vector, call)?;
        Ok(self.elements(object, vector, call)?.map(|it| it.0))
    }

    fn clause_object(&mut self, piece: &Piece, expr: Cursor<'u>) -> Result<String> {
        let has_section = self.shadow.has_section(piece);
        // The vector's own pointer can be attached, which the result of a call cannot.
        if has_section && let Some(first) = self.data_of_vector(expr)? {
            return Ok(first.text);
        }
        let ty = expr.ty();
        let object = match self.object(expr) {
            Ok(object) => object,
            Err(_) if expr.descendants().any(|it| it.kind() == "CallExpr") => {
                let message = format!(
                    "`{}` is not a variable, an element or a member",
                    self.shadow.source.snippet(piece.span)
                );
                return Err(error("invalid-expression", piece.span, message));
            }
            Err(fault) => return Err(fault),
        };
        let own = (self.body.this.as_ref()).filter(|_| expr.kind() == "CXXThisExpr");
        if let Some(whole) = self.body.wholes.get(&own.unwrap_or(&object).text) {
            return Ok(whole.clone() + if has_section { "" } else { "[0:1]" });
        }
        if has_section
            && ty.is_record()
            && let Some((first, _)) = self.elements(object.clone(), ty, expr)?
        {
            return Ok(first.text);
        }
        Ok(match object.address() {
            _ if expr.kind() == "CXXThisExpr" && !has_section => format!("{}[0:1]", object.text),
            // What a reference names.
            Some(pointer)
                if ty.is_record() && !has_section && object.text == format!("(*{pointer})") =>
            {
                format!("{pointer}[0:1]")
            }
            _ => tight(&object.text),
        })
    }
}
