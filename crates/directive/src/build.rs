//! Turns a checked directive into IR.

use std::collections::HashMap;

use accc_ir::{
    BinaryOp, Compute, ComputeKind, Construct, ConstructKind, DEFAULT_QUEUE, DataAction, DataItem,
    DefaultClause, Expr, ExprKind, LoopDirective, LoopMode, Private, Reduction, RoutineLevel, Type,
    UnaryOp, VarId, Wait,
};
use accc_source::Diagnostic;

use crate::check::{Clause, bound_name, invalid, keyword};
use crate::reduction::{Reductions, reductions};
use crate::syntax::Argument;
use crate::tables::ClauseKind;
use crate::{AtomicKind, Directive, Kind, Language, Result, Text};

#[derive(Clone, Debug)]
pub struct Routine {
    /// With none, the directive applies to the procedure that follows or encloses it.
    pub name: Option<Text>,
    pub level: RoutineLevel,
    /// The procedure that device code calls in its place.
    pub bound: Option<String>,
    /// `nohost`.
    pub is_device_only: bool,
}

impl Directive {
    /// For every kind but `Loop`, `Atomic`, `Routine` and `Cache`. The front end fills in a compute
    /// construct's `body`, `enclosing_data` and `dead_after`, and the `cells` of `host_data`.
    pub fn construct(&self, function: &str, language: &mut dyn Language) -> Result<Construct> {
        let data = self.data(language)?;
        let kind = match self.kind {
            Kind::Compute(kind) | Kind::Combined(kind) => {
                ConstructKind::Compute(Box::new(self.compute(kind, language)?))
            }
            Kind::Data | Kind::Declare => ConstructKind::Data {
                default: self.default_clause()?,
            },
            Kind::EnterData => ConstructKind::EnterData,
            Kind::ExitData => ConstructKind::ExitData {
                finalize: self.has(ClauseKind::Finalize),
            },
            Kind::Update => ConstructKind::Update {
                if_present: self.has(ClauseKind::IfPresent),
            },
            Kind::Wait => ConstructKind::Wait,
            Kind::HostData => ConstructKind::HostData {
                if_present: self.has(ClauseKind::IfPresent),
                cells: Vec::new(),
            },
            Kind::Device(action) => {
                ConstructKind::Device(Box::new(self.device_control(action, language)?))
            }
            Kind::Loop | Kind::Atomic | Kind::Routine | Kind::Cache => {
                let message = format!("`{}` is not allowed here", self.name);
                return Err(Diagnostic::error("misplaced-directive", self.span, message));
            }
        };
        let default_queue = || Expr::int(DEFAULT_QUEUE, Type::I32, self.span);
        Ok(Construct {
            kind,
            span: self.span,
            function: function.to_owned(),
            condition: self.is_enabled(language)?,
            queue: self
                .integer(ClauseKind::Async, language)?
                .or_else(|| self.has(ClauseKind::Async).then(default_queue)),
            waits: self.waits(language)?,
            data,
        })
    }

    /// The argument of `if`.
    pub fn condition(&self) -> Option<&Text> {
        self.argument(ClauseKind::If)
    }

    pub fn is_async(&self) -> bool {
        self.has(ClauseKind::Async)
    }

    fn is_enabled(&self, language: &mut dyn Language) -> Result<Option<Expr>> {
        let condition = self.condition().map(|text| language.condition(text));
        let condition = condition.transpose()?;
        let on_device = match self.argument(ClauseKind::OnHost) {
            Some(text) => {
                let on_host = language.condition(text)?.into();
                Expr::new(
                    ExprKind::Unary(UnaryOp::Not, on_host),
                    Type::Bool,
                    text.span,
                )
            }
            None if self.has(ClauseKind::OnHost) => Expr::int(false, Type::Bool, self.span),
            None => return Ok(condition),
        };
        Ok(Some(match condition {
            Some(condition) => Expr::binary(BinaryOp::And, condition, on_device),
            None => on_device,
        }))
    }

    /// For `Cache`: checks its arguments, and lists them for a remark.
    pub fn cached(&self, language: &mut dyn Language) -> Result<String> {
        let mut texts = Vec::new();
        for Argument { value, .. } in &self.arguments {
            language.cached(value)?;
            texts.push(value.text.replace(' ', ""));
        }
        Ok(texts.join(","))
    }

    /// Whether it has `deviceptr`, which may name managed memory that the host reads directly.
    pub fn may_share_memory_with_host(&self) -> bool {
        self.has(ClauseKind::Data(DataAction::DevicePointer))
    }

    /// For `Loop` and `Combined`. Give the result to [`attach_to_loop`].
    pub fn loop_directive(&self, language: &mut dyn Language) -> Result<LoopDirective> {
        for level in [ClauseKind::Worker, ClauseKind::Vector] {
            // A size is a hint, and lowering picks its own, but it must make sense.
            self.size(level, language)?;
        }
        let (private, reductions) = self.copies(true, language)?;
        Ok(LoopDirective {
            span: self.span,
            gang: self.has(ClauseKind::Gang),
            gang_dimension: self.gang_dimension(language)?,
            gang_chunk: self.gang_chunk(language)?,
            worker: self.has(ClauseKind::Worker),
            vector: self.has(ClauseKind::Vector),
            is_implied: false,
            mode: [LoopMode::Seq, LoopMode::Auto, LoopMode::Independent]
                .into_iter()
                .find(|mode| self.has(ClauseKind::Mode(*mode))),
            depth: self.depth(language)?,
            is_forced: self
                .all(ClauseKind::Collapse)
                .any(|clause| clause.arguments[0].label.is_some()),
            private,
            reductions: reductions.scalars,
            memory_reductions: reductions.memory,
            on_cpu: match self.for_cpu() {
                Some(directive) => Some(Box::new(directive.loop_directive(language)?)),
                None => None,
            },
        })
    }

    /// For `Routine`. With no level it is `seq`, as in NVIDIA's compiler.
    pub fn routine(&self) -> Routine {
        let mut kinds = self.clauses.iter().map(|clause| clause.kind);
        let level = match kinds.find(|kind| !matches!(kind, ClauseKind::Bind | ClauseKind::NoHost))
        {
            Some(ClauseKind::Gang) => RoutineLevel::Gang,
            Some(ClauseKind::Worker) => RoutineLevel::Worker,
            Some(ClauseKind::Vector) => RoutineLevel::Vector,
            _ => RoutineLevel::Seq,
        };
        let name = self.arguments.first().map(|name| name.value.clone());
        Routine {
            bound: self.argument(ClauseKind::Bind).and_then(bound_name),
            is_device_only: self.has(ClauseKind::NoHost),
            name,
            level,
        }
    }

    /// Each argument of a data clause, with the clause's action.
    pub fn data_arguments(&self) -> impl Iterator<Item = (&Text, DataAction)> {
        self.clauses.iter().flat_map(|clause| {
            clause
                .arguments
                .iter()
                .filter_map(|argument| match clause.kind {
                    ClauseKind::Data(action) => Some((&argument.value, action)),
                    _ => None,
                })
        })
    }

    /// The arguments of `private`, `firstprivate` and `deviceptr`, which must be variables.
    pub fn variable_arguments(&self) -> impl Iterator<Item = &Text> {
        use ClauseKind::{Data, FirstPrivate, Private};
        (self.clauses.iter())
            .filter(|it| {
                matches!(
                    it.kind,
                    Private | FirstPrivate | Data(DataAction::DevicePointer)
                )
            })
            .flat_map(|clause| clause.arguments.iter().map(|argument| &argument.value))
    }

    /// Whether the argument that starts here is in a `reduction(*:…)`.
    pub fn reduces_by_product(&self, argument: accc_ir::Span) -> bool {
        self.all(ClauseKind::Reduction).any(|clause| {
            let operator = clause.arguments.first().and_then(|it| it.label.as_ref());
            operator.is_some_and(|it| it.text == "*")
                && (clause.arguments.iter()).any(|it| it.value.span.start == argument.start)
        })
    }

    /// The most tightly nested loops whose iterations it may have to count.
    pub fn counted_loops(&self) -> usize {
        let has = |kind| self.clauses.iter().any(|clause| clause.kind == kind);
        match self.kind {
            Kind::Loop | Kind::Combined(_)
                if has(ClauseKind::Collapse) || has(ClauseKind::Tile) =>
            {
                usize::MAX
            }
            Kind::Loop | Kind::Combined(_) => {
                usize::from(!has(ClauseKind::Mode(accc_ir::LoopMode::Seq)))
            }
            _ => 0,
        }
    }

    /// Whether it has no clause but `present`.
    pub fn only_asserts_presence(&self) -> bool {
        let is_present = |clause: &Clause| clause.kind == ClauseKind::Data(DataAction::Present);
        self.clauses.iter().all(is_present)
    }

    /// For `Atomic`.
    pub fn atomic(&self) -> AtomicKind {
        let stated = self.clauses.iter().find_map(|clause| match clause.kind {
            ClauseKind::Atomic(kind) => Some(kind),
            _ => None,
        });
        stated.unwrap_or(AtomicKind::Update)
    }

    pub(crate) fn all(&self, kind: ClauseKind) -> impl Iterator<Item = &Clause> {
        self.clauses
            .iter()
            .filter(move |clause| clause.kind == kind)
    }

    pub(crate) fn has(&self, kind: ClauseKind) -> bool {
        self.all(kind).next().is_some()
    }

    fn argument(&self, kind: ClauseKind) -> Option<&Text> {
        Some(&self.all(kind).next()?.arguments.first()?.value)
    }

    pub(crate) fn integer(
        &self,
        kind: ClauseKind,
        language: &mut dyn Language,
    ) -> Result<Option<Expr>> {
        self.argument(kind)
            .map(|text| language.integer(text))
            .transpose()
    }

    fn size(&self, kind: ClauseKind, language: &mut dyn Language) -> Result<Option<Expr>> {
        let size = self.integer(kind, language)?;
        if let (Some(value), Some(text)) =
            (size.as_ref().and_then(Expr::as_int), self.argument(kind))
        {
            self.positive(value, kind, text)?;
        }
        Ok(size)
    }

    pub(crate) fn positive(&self, value: i128, kind: ClauseKind, text: &Text) -> Result<usize> {
        match self.all(kind).next() {
            Some(clause) if value < 1 => {
                let name = keyword(&clause.name, self.notation);
                Err(invalid(
                    text.span,
                    format!("the argument of `{name}` must be positive"),
                ))
            }
            _ => Ok(usize::try_from(value).unwrap_or(usize::MAX)),
        }
    }

    fn depth(&self, language: &mut dyn Language) -> Result<usize> {
        if let Some(count) = self.argument(ClauseKind::Collapse) {
            return self.positive(language.constant(count)?, ClauseKind::Collapse, count);
        }
        let Some(tile) = self.all(ClauseKind::Tile).next() else {
            return Ok(1);
        };
        for Argument { value, .. } in &tile.arguments {
            // A size is a hint, so one that varies does no harm.
            if value.text != "*"
                && let Some(size) = language.integer(value)?.as_int()
            {
                self.positive(size, ClauseKind::Tile, value)?;
            }
        }
        Ok(tile.arguments.len())
    }

    fn waits(&self, language: &mut dyn Language) -> Result<Option<Vec<Wait>>> {
        let lists: Vec<&Vec<Argument>> = match self.kind {
            Kind::Wait => vec![&self.arguments],
            _ => self
                .all(ClauseKind::Wait)
                .map(|clause| &clause.arguments)
                .collect(),
        };
        let (mut waits, mut own) = (Vec::new(), None::<Wait>);
        for list in &lists {
            let values = list
                .iter()
                .map(|argument| language.integer(&argument.value));
            let mut queues = values.collect::<Result<Vec<_>>>()?;
            if list.first().is_some_and(Argument::is_device_number) {
                let device = Some(queues.remove(0));
                waits.push(Wait { device, queues });
            } else {
                own.get_or_insert_default().queues.extend(queues);
            }
        }
        if lists.iter().any(|list| list.is_empty()) {
            own = Some(Wait::default());
        }
        waits.extend(own);
        Ok((!lists.is_empty()).then_some(waits))
    }

    fn data(&self, language: &mut dyn Language) -> Result<Vec<DataItem>> {
        let mut items: Vec<DataItem> = Vec::new();
        let mut by_variable: HashMap<VarId, Vec<usize>> = HashMap::new();
        let data_clauses = self
            .clauses
            .iter()
            .filter(|it| matches!(it.kind, ClauseKind::Data(_)));
        let modifiers = data_clauses.flat_map(|it| it.arguments.iter().map(|_| it.modifiers));
        for ((text, action), modifiers) in self.data_arguments().zip(modifiers) {
            let named = match language.group(text, action)? {
                Some(members) => members,
                None if language.is_constant(text) => continue,
                None => vec![language.data(text, action)?],
            };
            for mut item in named {
                item.modifiers = crate::modifiers::union(item.modifiers, modifiers);
                // Kernels load a scalar even if they do not go on to use it.
                let is_scalar = matches!(&item.section.base.kind, ExprKind::AddressOf(place) if place.as_variable().is_some() && place.ty.is_arithmetic());
                if action == DataAction::NoCreate && is_scalar && self.kind != Kind::Data {
                    (item.action, item.implicit) = (DataAction::Copy, true);
                }
                let earlier = by_variable.entry(item.variable).or_default();
                let is_device_pointer = |action| action == DataAction::DevicePointer;
                if item.is_direct
                    && let Some(other) = earlier.iter().map(|&index| &items[index]).find(|other| {
                        other.is_direct
                            && is_device_pointer(other.action) != is_device_pointer(action)
                            && ![other.action, action].contains(&DataAction::Present)
                    })
                {
                    let message = "a variable in `deviceptr` cannot be in another data clause";
                    return Err(
                        invalid(text.span, message).with_label(other.span, "the other clause")
                    );
                }
                let merged = earlier.iter().find_map(|&index| {
                    let action = merge(items[index].action, action)?;
                    (items[index].section == item.section).then_some((index, action))
                });
                if let Some((index, action)) = merged {
                    items[index].action = action;
                    items[index].modifiers =
                        crate::modifiers::union(items[index].modifiers, modifiers);
                } else {
                    earlier.push(items.len());
                    items.push(item);
                }
            }
        }
        Ok(items)
    }

    fn compute(&self, kind: ComputeKind, language: &mut dyn Language) -> Result<Compute> {
        let (private, reductions) = self.copies(false, language)?;
        let gang_dimensions = self.gang_dimensions(language)?;
        Ok(Compute {
            kind,
            body: Vec::new(),
            num_gangs: Compute::count_gangs(&gang_dimensions),
            gang_dimensions,
            cpu_gang_dimensions: (self.for_cpu())
                .map(|directive| directive.gang_dimensions(language))
                .transpose()?,
            num_workers: self.size(ClauseKind::NumWorkers, language)?,
            vector_length: self.size(ClauseKind::VectorLength, language)?,
            private,
            reductions: reductions.scalars,
            memory_reductions: reductions.memory,
            default: self.default_clause()?,
            enclosing_data: Vec::new(),
            dead_after: Vec::new(),
            read_after: Vec::new(),
            overlap_tests: Vec::new(),
            fallback: None,
            obstacles: Vec::new(),
        })
    }

    fn default_clause(&self) -> Result<Option<DefaultClause>> {
        let Some(text) = self.argument(ClauseKind::Default) else {
            return Ok(None);
        };
        match keyword(text, self.notation).as_str() {
            "none" => Ok(Some(DefaultClause::None)),
            "present" => Ok(Some(DefaultClause::Present)),
            other => Err(invalid(
                text.span,
                format!("`default` takes `none` or `present`, not `{other}`"),
            )),
        }
    }

    /// Whether a `private`, `firstprivate` or `reduction` clause is the loop's or the construct's.
    fn belongs_to_loop(&self, clause: ClauseKind) -> bool {
        match self.kind {
            Kind::Loop | Kind::Combined(ComputeKind::Kernels) => true,
            Kind::Combined(_) => clause != ClauseKind::FirstPrivate,
            _ => false,
        }
    }

    /// The variables that get copies of their own in the loop, or else in the construct.
    fn copies(
        &self,
        of_loop: bool,
        language: &mut dyn Language,
    ) -> Result<(Vec<Private>, Reductions)> {
        let (mut all_private, mut all_reductions) = (Vec::new(), Reductions::default());
        let mut roles = HashMap::new();
        let mut is_new = |variable, role, text: &Text| match roles.insert(variable, role) {
            Some(earlier) if earlier != role => {
                let message = format!(
                    "`{}` is already in another `private`, `firstprivate` or `reduction` clause",
                    text.text
                );
                Err(invalid(text.span, message))
            }
            earlier => Ok(earlier.is_none()),
        };
        for clause in &self.clauses {
            let texts = clause.arguments.iter().map(|argument| &argument.value);
            match clause.kind {
                kind if self.belongs_to_loop(kind) != of_loop => {}
                kind @ (ClauseKind::Private | ClauseKind::FirstPrivate) => {
                    for text in texts {
                        let private = language.private(text, kind == ClauseKind::FirstPrivate)?;
                        if is_new(private.variable, (kind, None), text)? {
                            all_private.push(private);
                        }
                    }
                }
                kind @ ClauseKind::Reduction => {
                    for (text, reduction) in texts.zip(reductions(clause, self.notation, language)?)
                    {
                        let (op, span, place) = (reduction.op, reduction.span, &reduction.place);
                        let mut known = all_reductions.memory.iter();
                        if let Some(variable) =
                            place.as_variable().filter(|_| place.ty.is_arithmetic())
                        {
                            let scalar = Reduction {
                                op,
                                variable,
                                implicit: false,
                                span,
                            };
                            let is_first = is_new(variable, (kind, Some(op)), text)?;
                            all_reductions.scalars.extend(is_first.then_some(scalar));
                        } else if let Some(earlier) =
                            known.find(|it| it.place == *place && it.has_bounds_of(&reduction))
                        {
                            if earlier.op != op {
                                let message =
                                    format!("`{}` is reduced by two operators", text.text);
                                return Err(crate::check::invalid(span, message));
                            }
                        } else {
                            all_reductions.memory.push(reduction);
                        }
                    }
                }
                _ => {}
            }
        }
        Ok((all_private, all_reductions))
    }
}

/// The one action that does both, for data that a directive names twice. Left apart, the second
/// would find the data present and skip its transfer.
fn merge(first: DataAction, second: DataAction) -> Option<DataAction> {
    use DataAction::{Copy, CopyIn, CopyOut, Create};
    match (first, second) {
        (Create, other @ (Copy | CopyIn | CopyOut))
        | (other @ (Copy | CopyIn | CopyOut), Create) => Some(other),
        (Copy | CopyIn | CopyOut, Copy | CopyIn | CopyOut) if first != second => Some(Copy),
        _ => None,
    }
}
