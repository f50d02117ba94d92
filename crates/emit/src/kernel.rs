//! Prints kernels, and lists the parameters that the stub must pass them.

use accc_ir::{Construct, Expr, ExprKind, StmtKind, VarId};
use accc_lower::{Launch, Layout, Node, Partial, Passing, Rows, Shape, Walk};

use crate::Emitter;
use crate::printer::{Dialect, Printer};
use crate::spread::lanes_for_short_rows;
use crate::types::named;

/// A launch, and the names of its entry points.
pub struct Kernel<'p> {
    pub launch: &'p Launch,
    pub construct: &'p Construct,
    /// With `restrict` pointers, where it has any.
    pub name: String,
    /// Without them, for when its arrays turn out to share an allocation.
    pub aliased_name: Option<String>,
}

/// One formal parameter of a kernel.
#[derive(Clone, Copy)]
pub enum Parameter {
    Header,
    Value(VarId),
    Address(VarId),
    /// The device's copy of a scalar, or null; its `Value` follows.
    Copy(VarId),
    ScratchBase(usize),
    ScratchBytes(usize),
    Workspace,
    Bricks,
    FirstBlock,
}

/// Whether the kernel may take its iterations from the far end. A reduction's order stays fixed.
pub fn may_reverse(launch: &Launch) -> bool {
    launch.results.is_empty()
        && match launch.shape {
            Shape::Threads { .. } => true,
            Shape::Teams { .. } => !is_triangle(&launch.body),
            _ => false,
        }
}

/// A triangle's long rows must not come last, where few others run beside them.
fn is_triangle(nodes: &[Node]) -> bool {
    let [
        Node::Spread {
            loops: outer, body, ..
        },
    ] = nodes
    else {
        return false;
    };
    let is_sloping = |limit: &Expr| {
        outer.iter().any(|it| limit.mentions(it.index))
            && !limit.any(&|part| matches!(part.kind, ExprKind::Element { .. }))
    };
    body.iter().any(|node| {
        matches!(node, Node::Spread { loops, .. } if loops.iter().any(|it| is_sloping(&it.start) || is_sloping(&it.bound)))
    })
}

fn has_inner_loop(nodes: &[Node]) -> bool {
    nodes.iter().any(|node| match node {
        Node::Spread { body, .. } => has_inner_loop(body),
        Node::Plain(stmt) => matches!(stmt.kind, StmtKind::Loop(_)),
        _ => false,
    })
}

impl Kernel<'_> {
    pub fn names(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.name).chain(&self.aliased_name)
    }

    pub fn is_cooperative(&self) -> bool {
        self.launch.shape.has_teams()
            || !self.launch.results.is_empty()
            || !self.launch.bins.is_empty()
            || self.launch.has_warp_calls
            || (matches!(
                self.launch.shape,
                Shape::Threads {
                    walk: Walk::Squares,
                    ..
                }
            ) && !self.launch.packets.is_empty())
            || matches!(
                self.launch.shape,
                Shape::Blocks(_)
                    | Shape::Threads {
                        walk: Walk::InWarps,
                        ..
                    }
            )
    }

    /// A limit on gangs then takes several launches.
    pub fn needs_every_block(&self) -> bool {
        matches!(
            self.launch.body[..],
            [Node::Spread {
                walk: Walk::Once,
                ..
            }]
        )
    }

    pub fn parameters(&self) -> Vec<Parameter> {
        let variables =
            self.launch
                .parameters
                .iter()
                .flat_map(|&(variable, passing)| match passing {
                    Passing::Value => vec![Parameter::Value(variable)],
                    Passing::Address => vec![Parameter::Address(variable)],
                    Passing::Loaded => vec![Parameter::Copy(variable), Parameter::Value(variable)],
                });
        let scratch = (0..self.launch.scratch.len()).flat_map(|index| {
            [
                Parameter::ScratchBase(index),
                Parameter::ScratchBytes(index),
            ]
        });
        std::iter::once(Parameter::Header)
            .chain(variables)
            .chain(scratch)
            .chain((!self.launch.results.is_empty()).then_some(Parameter::Workspace))
            .chain(crate::spread::stubs_bricks(self.launch).map(|_| Parameter::Bricks))
            .chain(self.needs_every_block().then_some(Parameter::FirstBlock))
            .collect()
    }
}

impl Emitter<'_> {
    pub(crate) fn kernel_text(&self, kernel: &Kernel) -> String {
        let launch = kernel.launch;
        let mut out = Printer::new(self, Dialect::Cuda);
        out.scratch = launch
            .scratch
            .iter()
            .map(|scratch| (scratch.variable, scratch.layout))
            .chain(
                (launch.in_block.iter().flat_map(|it| &it.locals))
                    .map(|&(local, start)| (local, Layout::InBlock(start))),
            )
            .collect();
        out.indirect = launch
            .parameters
            .iter()
            .filter(|(_, passing)| *passing == Passing::Address)
            .map(|(variable, _)| *variable)
            .collect();
        let formals: Vec<(String, String)> = kernel
            .parameters()
            .into_iter()
            .map(|parameter| out.formal(parameter, launch))
            .collect();
        let is_restricted = |parameter: &Parameter| match parameter {
            Parameter::Value(it) | Parameter::Address(it) => launch.restricted.contains(it),
            Parameter::ScratchBase(index) => match launch.scratch[*index].layout {
                Layout::Interleaved => true,
                Layout::PerThread => launch.wants_warps,
                Layout::PerTeam | Layout::InBlock(_) | Layout::Lent => false,
            },
            _ => false,
        };
        let list = |with_restrict: bool| {
            let declared =
                formals
                    .iter()
                    .zip(kernel.parameters())
                    .map(|((spelling, name), parameter)| {
                        match with_restrict && is_restricted(&parameter) {
                            true => format!("{spelling}__restrict__ {name}"),
                            false => named(spelling, name),
                        }
                    });
            declared.collect::<Vec<_>>().join(", ")
        };
        let threads = match launch.shape {
            Shape::Serial => "1",
            Shape::Blocks(_) => match &launch.body[..] {
                [Node::Contract(it)] if it.left.is_consecutive && it.right.is_consecutive => {
                    "ACCC_COPIED_TILE_BOUNDS"
                }
                _ => "ACCC_TILE_BOUNDS",
            },
            Shape::Threads {
                walk: Walk::InWarps,
                ..
            } => "ACCC_STAGED_BOUNDS",
            // Fewer blocks leave more cache, beside their bins, for what the inner loops read again.
            _ if !launch.bins.is_empty() && has_inner_loop(&launch.body) => "ACCC_BINS_BOUNDS",
            _ if launch.wants_warps => "ACCC_COLUMN_BOUNDS",
            Shape::Teams {
                rows: Rows::Gather, ..
            } if lanes_for_short_rows(launch).is_some() => "ACCC_GATHER_BOUNDS",
            _ => "256",
        };
        out.line("");
        out.line(self.heading(launch.span));
        out.move_to(launch.span);
        if kernel.aliased_name.is_none() {
            out.braces(
                format!("ACCC_KERNEL({threads}, {})({})", kernel.name, list(true)),
                |out| out.kernel_body(kernel),
            );
        } else {
            let body = format!("accc_body_{}", kernel.name);
            out.has_aliased_variant = true;
            out.line("template <unsigned accc_run>");
            out.braces(
                format!(
                    "static __device__ __forceinline__ void {body}({})",
                    list(false)
                ),
                |out| out.kernel_body(kernel),
            );
            let arguments: Vec<&str> = formals.iter().map(|(_, name)| name.as_str()).collect();
            // Loads that may alias a store cannot be in flight together, so a run gains them nothing.
            for (name, run) in kernel.names().zip([Walk::RUN, 1]) {
                let head = format!(
                    "ACCC_KERNEL({threads}, {name})({})",
                    list(*name == kernel.name)
                );
                out.braces(head, |out| {
                    out.line(format!("{body}<{run}>({});", arguments.join(", ")))
                });
            }
        }
        kernel.names().for_each(|name| {
            out.line(format!(
                "ACCC_ENTRY({name}, {})",
                self.emulated_symbol(name)
            ))
        });
        out.finish()
    }
}

impl<'e> Printer<'e> {
    /// A parameter's type and name.
    pub fn formal(&mut self, parameter: Parameter, launch: &Launch) -> (String, String) {
        let variables = &self.module.variables;
        match parameter {
            Parameter::Header => ("accc_header".to_owned(), "accc_launch".to_owned()),
            Parameter::Value(variable) => {
                (self.spell(&variables[variable].ty), self.name(variable))
            }
            Parameter::Address(variable) => (
                self.pointer_to(&variables[variable].ty),
                self.name(variable),
            ),
            Parameter::Copy(variable) => (
                self.pointer_to(&variables[variable].ty),
                format!("accc_copy_{}", self.name(variable)),
            ),
            Parameter::ScratchBase(index) => (
                "char *".to_owned(),
                format!("accc_scratch_{}", self.name(launch.scratch[index].variable)),
            ),
            Parameter::ScratchBytes(index) => (
                "long".to_owned(),
                format!("accc_bytes_{}", self.name(launch.scratch[index].variable)),
            ),
            Parameter::Workspace => ("char *".to_owned(), "accc_workspace".to_owned()),
            Parameter::FirstBlock => ("unsigned".to_owned(), "accc_first_block".to_owned()),
            Parameter::Bricks => ("accc_bricks".to_owned(), "accc_cut".to_owned()),
        }
    }

    fn kernel_body(&mut self, kernel: &Kernel<'e>) {
        let launch = kernel.launch;
        self.line("if (!accc_begin(accc_launch)) return;");
        self.load_scalars(kernel);
        self.bins = &launch.bins;
        self.launch = Some(launch);
        if may_reverse(launch) {
            self.direction = "accc_launch.is_reversed";
        }
        for &array in &launch.exchanged {
            let name = self.name(array);
            self.line(format!("accc_heed_barriers({name});"));
        }
        if let Some(storage) = &launch.in_block {
            self.line(format!(
                "__shared__ accc_team_room<{}> accc_rooms[{}];",
                storage.bytes, storage.teams
            ));
            self.line("accc_admit_shared(accc_rooms, sizeof accc_rooms);");
        }
        for &array in &launch.bins {
            let (name, element) = (
                self.name(array),
                self.module.variables[array]
                    .ty
                    .element()
                    .map(|element| self.spell(element)),
            );
            self.line(format!(
                "__shared__ accc_bins<{}> accc_bins_{name};",
                element.unwrap_or_default()
            ));
            self.line(format!("accc_bins_{name}.clear();"));
        }
        self.device_nodes(&launch.body);
        for &array in &launch.bins {
            let name = self.name(array);
            self.line(format!("accc_bins_{name}.pass_on({name});"));
        }
        let results: Vec<String> = launch
            .results
            .iter()
            .map(|partial| {
                let is_lanes_own = launch.kept_by_lanes.contains(&partial.variable);
                self.grid_result(partial, launch.shape.has_teams() && !is_lanes_own)
            })
            .collect();
        if !results.is_empty() {
            self.line(format!(
                "accc_grid_reduce(accc_launch, accc_workspace, {});",
                results.join(", ")
            ));
        }
    }

    fn grid_result(&mut self, partial: &Partial, is_held_by_every_lane: bool) -> String {
        let (value, identity) = (
            self.variable(partial.variable),
            self.operand(&partial.identity),
        );
        let value = if is_held_by_every_lane {
            format!("threadIdx.x == 0 ? {value} : {identity}")
        } else {
            value
        };
        format!(
            "accc_reduction({value}, {identity}, {}, {})",
            self.name(partial.target),
            self.operator_of(partial)
        )
    }

    fn operator_of(&mut self, partial: &Partial) -> String {
        let [left, right] = partial.operands.map(|operand| self.declaration(operand));
        format!(
            "[]({left}, {right}) -> {} {{ return {}; }}",
            self.spell(&partial.combination.ty),
            self.expr(&partial.combination)
        )
    }

    pub fn device_nodes(&mut self, nodes: &'e [Node]) {
        self.nodes(nodes, &|out, node| match node {
            Node::Spread {
                over,
                loops,
                walk,
                body,
            } => out.spread(*over, loops, *walk, body),
            Node::Contract(product) => out.contract(product),
            Node::Staged(staged) => out.staged(staged),
            Node::Leader { body, broadcast } => {
                out.braces("if (threadIdx.x == 0)", |out| out.block(body));
                for &variable in broadcast {
                    let name = out.variable(variable);
                    out.line(format!("{name} = accc_team_broadcast({name});"));
                }
            }
            Node::TeamCall(call) => out.team_call(call),
            Node::Sync => out.line("accc_team_sync();"),
            Node::TeamReduce(partial) => {
                let (name, operator) = (out.variable(partial.variable), out.operator_of(partial));
                out.line(format!("{name} = accc_team_reduce({name}, {operator});"));
            }
            _ => unreachable!("a stub's node in a kernel"),
        });
    }
}
