//! Prints the C that the user's code calls in place of each directive.

mod ahead;
mod compute;
mod cores;
mod detour;
mod devices;
mod fallback;
mod fused;
mod items;
mod sizes;
mod stores;
mod tuned;
mod unit;

use accc_ir::{
    ComputeKind, Construct, ConstructKind, DataAction, Expr, ExprKind, Obstacle, Origin, Span,
    StubCall, VarId, Wait,
};
use accc_lower::ItemUse;

use crate::Emitter;
use crate::names::quoted;
use crate::printer::{Dialect, Printer};
use crate::types::named;

/// A construct's stub, and how to call it.
pub struct Stub {
    pub call: StubCall,
    pub text: String,
}

/// How the profiling interface names the directive.
fn construct_name(kind: &ConstructKind) -> &'static str {
    match kind {
        ConstructKind::Compute(compute) => match compute.kind {
            ComputeKind::Parallel => "PARALLEL",
            ComputeKind::Kernels => "KERNELS",
            ComputeKind::Serial => "SERIAL",
        },
        ConstructKind::Data { .. } => "DATA",
        ConstructKind::EnterData => "ENTER_DATA",
        ConstructKind::ExitData { .. } => "EXIT_DATA",
        ConstructKind::Update { .. } => "UPDATE",
        ConstructKind::Wait => "WAIT",
        ConstructKind::HostData { .. } => "HOST_DATA",
        _ => "RUNTIME_API",
    }
}

impl Emitter<'_> {
    pub(crate) fn site(&self, function: &str, span: Span) -> String {
        format!("{{{}}}", self.place(function, span))
    }

    fn place(&self, function: &str, span: Span) -> String {
        let location = self.map.locate(span);
        let (file, function) = (quoted(location.file), quoted(function));
        format!("{file}, {function}, {}", location.line)
    }

    pub(crate) fn stub(&self, index: usize) -> Stub {
        let construct = &self.module.constructs[index];
        // Fortran allows a name 63 characters.
        let function: String = crate::names::identifier(&construct.function)
            .to_lowercase()
            .chars()
            .take(20)
            .collect();
        let name = format!(
            "accc_{function}_{}_{index}_{:016x}",
            self.map.locate(construct.span).line,
            self.fingerprint
        );
        let mut arguments = Vec::new();
        let mut out = Printer::new(self, Dialect::C);
        out.line("");
        out.line(self.heading(construct.span));
        // Weak, since one source may be compiled into two objects of a program.
        out.braces(
            format!(
                "__attribute__((weak, visibility(\"hidden\"))) void {name}_(const long *accc_words)"
            ),
            |out| {
                out.line(format!(
                    "static const accc_site accc_here = {{{}, ACCC_CONSTRUCT_{}}};",
                    self.place(&construct.function, construct.span),
                    construct_name(&construct.kind)
                ));
                out.with_prologue(
                    |out| out.construct(index, construct),
                    |out| arguments = out.unpack_words(),
                );
            },
        );
        let end =
            matches!(construct.kind, ConstructKind::Data { .. }).then(|| format!("{name}_end"));
        if let Some(end) = &end {
            out.braces(
                format!("__attribute__((weak, visibility(\"hidden\"))) void {end}_(void)"),
                |out| out.line("accc_rt_data_end();"),
            );
        }
        Stub {
            call: StubCall {
                name,
                arguments,
                end,
            },
            text: out.finish(),
        }
    }
}

impl<'e> Printer<'e> {
    fn construct(&mut self, index: usize, construct: &'e Construct) {
        self.reads_host = true;
        let condition = construct
            .condition
            .as_ref()
            .map_or("1".to_owned(), |condition| self.expr(condition));
        let queue = construct
            .queue
            .as_ref()
            .map_or("ACCC_QUEUE_SYNC".to_owned(), |queue| self.as_long(queue));
        self.line(format!("const int accc_enabled = {condition};"));
        self.line(format!("const long accc_queue = {queue};"));
        let (entry_point, flags) = match &construct.kind {
            ConstructKind::Compute(compute) => {
                for obstacle in &compute.obstacles {
                    self.stop_at(obstacle, &construct.function);
                }
                let region = &self.unit.program.regions[&index];
                (compute.fallback.iter()).for_each(|it| self.fall_back(it, region.device.as_ref()));
                (region.device.iter()).for_each(|plan| self.note_stores(compute, plan));
                if !self.unit.compares {
                    self.take_part_in_fusion(index, &|out| {
                        let plans = region.device.iter();
                        plans.for_each(|plan| out.note_stores_within(construct, compute, plan))
                    });
                }
                return self.compute(construct, compute, region);
            }
            ConstructKind::Wait => {
                return self.braces("if (accc_enabled)", |out| {
                    out.wait(construct.waits.as_deref().unwrap_or_default())
                });
            }
            ConstructKind::HostData { if_present, cells } => {
                return self.braces("if (accc_enabled)", |out| {
                    out.host_data(&construct.data, *if_present, cells)
                });
            }
            ConstructKind::Device(control) => {
                return self.braces("if (accc_enabled)", |out| out.device_control(control));
            }
            ConstructKind::Declare(lasting) => {
                return self.keep_on_devices(&construct.data, lasting);
            }
            ConstructKind::Data { .. } => ("data_begin", None),
            ConstructKind::EnterData => ("enter_data", None),
            ConstructKind::ExitData { finalize } => {
                ("exit_data", finalize.then_some("ACCC_FLAG_FINALIZE"))
            }
            ConstructKind::Update { if_present } => {
                ("update", if_present.then_some("ACCC_FLAG_IF_PRESENT"))
            }
        };
        self.braces("if (accc_enabled)", |out| {
            construct.waits.iter().for_each(|queues| out.wait(queues));
            let moved = construct
                .data
                .iter()
                .filter(|item| item.action != DataAction::DevicePointer);
            let count = out.items(moved.map(|item| (item, ItemUse::Clause)), flags);
            out.line(format!(
                "accc_rt_{entry_point}(&accc_here, accc_items, {count}, accc_queue);"
            ));
        });
        if matches!(construct.kind, ConstructKind::Data { .. }) {
            self.braces("else", |out| {
                out.line("accc_rt_data_begin(&accc_here, 0, 0, accc_queue);")
            });
        }
    }

    fn stop_at(&mut self, obstacle: &Obstacle, function: &str) {
        let (condition, message) = (self.expr(&obstacle.condition), quoted(&obstacle.message));
        let site = self.unit.site(function, obstacle.span);
        self.line(format!(
            "if ({condition}) accc_rt_fail(&(const accc_site){site}, {message});"
        ));
    }

    fn wait(&mut self, waits: &[Wait]) {
        for Wait { device, queues } in waits {
            let Some(device) = device.as_ref().map(|device| self.as_long(device)) else {
                self.wait_on_current_device(queues);
                continue;
            };
            if queues.is_empty() {
                self.line(format!(
                    "accc_acc_wait_all_device_async(accc_queue, {device});"
                ));
            }
            for queue in queues {
                let queue = self.as_long(queue);
                self.line(format!(
                    "accc_acc_wait_device_async({queue}, accc_queue, {device});"
                ));
            }
        }
    }

    fn wait_on_current_device(&mut self, queues: &[Expr]) {
        let list: Vec<String> = queues.iter().map(|queue| self.as_long(queue)).collect();
        let array = if list.is_empty() {
            "0".to_owned()
        } else {
            format!("(const long[]){{{}}}", list.join(", "))
        };
        self.line(format!(
            "accc_rt_wait(&accc_here, {array}, {}, accc_queue);",
            list.len()
        ));
    }

    /// Declares the host variables that were used, and gives those that the caller must pass.
    fn unpack_words(&mut self) -> Vec<VarId> {
        self.reads_host = true;
        let (mut arguments, mut done) = (Vec::new(), std::collections::BTreeSet::new());
        for variable in self.used_on_host.clone() {
            self.unpack(variable, &mut arguments, &mut done);
        }
        arguments
    }

    fn unpack(
        &mut self,
        variable: VarId,
        arguments: &mut Vec<VarId>,
        done: &mut std::collections::BTreeSet<VarId>,
    ) {
        if !done.insert(variable) {
            return;
        }
        let declared = &self.module.variables[variable];
        let (pointer, word) = (
            self.pointer_to(&declared.ty),
            format!("accc_words[{}]", arguments.len()),
        );
        let line = match &declared.origin {
            Origin::Host(_) => {
                arguments.push(variable);
                format!(
                    "{} = ({pointer}){word};",
                    named(&pointer, &self.host_address(variable))
                )
            }
            Origin::HostValue(_) => {
                arguments.push(variable);
                format!("const {} = {word};", self.declaration(variable))
            }
            Origin::Path(place) => {
                let mut parents = Vec::new();
                place.walk(&mut |part| match &part.kind {
                    ExprKind::Variable(operand) => self.unpack(*operand, arguments, done),
                    ExprKind::Element { base, .. }
                        if !matches!(base.kind, ExprKind::AddressOf(_)) =>
                    {
                        parents.push(&**base)
                    }
                    _ => {}
                });
                let guard: String = parents
                    .iter()
                    .rev()
                    .map(|parent| {
                        format!("!{} ? ({pointer})&accc_nothing : ", self.operand(parent))
                    })
                    .collect();
                let address = match place.kind {
                    ExprKind::Binary(..) | ExprKind::AddressOf(_) => {
                        format!("&({}){{{}}}", self.spell(&place.ty), self.expr(place))
                    }
                    _ => self.expr(&place.clone().address()),
                };
                format!(
                    "{} = {guard}{address};",
                    named(&pointer, &self.host_address(variable))
                )
            }
            Origin::Local | Origin::Constant(_) => return,
        };
        self.line(line);
    }
}
