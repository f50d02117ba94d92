//! Prints a compute construct's stub: launches on a device, and the region itself on the CPU.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

use accc_ir::{Compute, Construct, Expr, Origin, VarId};
use accc_lower::{DevicePlan, Launch, Layout, Node, Region, Residence, Shape, Walk, Workers};

use crate::kernel::Parameter;
use crate::layouts::may_lead_to_device;
use crate::printer::Printer;
use crate::spread::{layers_rows_places, stubs_bricks};
use crate::types::named;

pub(super) type Residences = BTreeMap<VarId, Residence>;

fn item_of(residence: Residence) -> usize {
    let (Residence::Translated(item) | Residence::Device(item) | Residence::Either(item)) =
        residence;
    item
}

fn device_address(residence: Residence) -> String {
    format!("accc_items[{}].device", item_of(residence))
}

/// The test of whether each pair of items lies in two allocations.
pub(super) fn lie_apart(pairs: &[(usize, usize)]) -> String {
    let tests: Vec<String> = pairs
        .iter()
        .map(|(first, second)| format!("accc_apart(&accc_items[{first}], &accc_items[{second}])"))
        .collect();
    if tests.is_empty() {
        "1".to_owned()
    } else {
        tests.join(" && ")
    }
}

/// How many times over a launch's blocks may fill the card, where they end by combining; else zero.
fn waves(launch: &Launch) -> &'static str {
    match (launch.bins.is_empty(), launch.results.is_empty()) {
        (false, _) => "1",
        // Short iterations all take alike, so there is nothing for more blocks to even out.
        (true, false) if matches!(launch.body.last(), Some(Node::Spread { over: Workers::Threads, walk: Walk::Runs, loops, .. }) if loops.len() == 1) => {
            "2"
        }
        (true, false) => "ACCC_WAVES",
        (true, true) => "0",
    }
}

impl<'e> Printer<'e> {
    pub(super) fn compute(&mut self, construct: &Construct, compute: &Compute, region: &'e Region) {
        construct.waits.iter().for_each(|queues| self.wait(queues));
        self.fetch_latest(&compute.overlap_tests, region.device.as_ref(), true);
        if !compute.overlap_tests.is_empty() {
            self.overlap_tests(&compute.overlap_tests);
        }
        (region.device.iter()).for_each(|plan| self.note_stores_within(construct, compute, plan));
        self.line("const accc_hostrun *accc_host_run = 0;");
        if let Some(plan) = &region.device {
            self.line("const unsigned accc_where = accc_enabled ? accc_rt_target(&accc_here) : 0;");
            self.braces(
                "if (accc_where & (ACCC_TARGET_GPU | ACCC_TARGET_EMULATE))",
                |out| out.on_device(construct, plan),
            );
        }
        self.braces("if (!accc_host_run)", |out| {
            if out.unit.compares {
                out.line("if (accc_enabled) accc_rt_cannot_compare();");
            }
            out.begin_shared(construct);
            out.line("accc_rt_cpu_begin(&accc_here, accc_queue);");
        });
        self.on_cpu(&region.cpu);
        self.line("if (!accc_host_run && accc_enabled) accc_rt_shared_end(&accc_here);");
        self.line("if (!accc_host_run) return accc_rt_cpu_end();");
        self.line("accc_rt_host_run_end();");
        self.line("accc_rt_compute_end(&accc_here, 0, 0, accc_queue);");
    }

    /// Shows the runtime the items that may act on the CPU, where only `capture` makes a copy.
    fn begin_shared(&mut self, construct: &Construct) {
        self.reads_host = true;
        let acting = construct.data.iter().filter(|item| {
            item.modifiers.capture || item.modifiers.always_in || item.modifiers.always_out
        });
        self.braces("if (accc_enabled)", |out| {
            let count = out.items(acting.map(|item| (item, accc_lower::ItemUse::Clause)), None);
            out.line(format!(
                "accc_rt_shared_begin(&accc_here, accc_items, {count});"
            ));
        });
    }

    /// Prints each version under the test that chooses it.
    pub(super) fn versions<T>(&mut self, versions: &'e [T], print: impl Fn(&mut Self, &'e T)) {
        let heads: &[&str] = if versions.len() > 1 {
            &["if (accc_disjoint)", "else"]
        } else {
            &[""]
        };
        for (head, version) in heads.iter().zip(versions) {
            self.reads_host = false;
            self.versions += 1;
            self.used.clear();
            self.declared.clear();
            self.braces(head, |out| print(out, version));
        }
    }

    /// Declares the region's own name for each variable that it used and did not declare.
    pub(super) fn bind_variables(&mut self, residence: &Residences) {
        for variable in &self.used - &self.declared {
            let declared = &self.module.variables[variable];
            let is_host = declared.origin != Origin::Local;
            let line = match residence.get(&variable) {
                Some(&place) if declared.ty.is_aggregate() => format!(
                    "{} = {};",
                    self.indirect_declaration(variable),
                    device_address(place)
                ),
                Some(&place @ Residence::Translated(_)) => format!(
                    "{} = {};",
                    self.declaration(variable),
                    device_address(place)
                ),
                _ if declared.ty.is_aggregate() || self.indirect.contains(&variable) => {
                    format!(
                        "{} = {};",
                        self.indirect_declaration(variable),
                        self.host_address(variable)
                    )
                }
                _ if is_host => format!(
                    "{} = *{};",
                    self.declaration(variable),
                    self.host_address(variable)
                ),
                _ => format!("{} = 0;", self.declaration(variable)),
            };
            self.line(line);
        }
    }

    /// Returns from the stub, unless the host is to run the region too.
    fn on_device(&mut self, construct: &Construct, plan: &'e DevicePlan) {
        let count = self.items(plan.items.iter().map(|(item, usage)| (item, *usage)), None);
        let items = format!("&accc_here, accc_items, {count}, accc_queue");
        self.line(format!("accc_rt_compute_begin({items});"));
        let loose = OnceCell::new();
        let launches = |out: &mut Self| {
            out.line("int accc_growths = 0;");
            loose.get_or_init(|| out.device_versions(plan));
            out.line("while (accc_growths--) accc_rt_data_end();");
        };
        self.with_prologue(
            |out| out.braces("if (!accc_host_run || !accc_host_run->is_alone)", launches),
            |out| out.prepare_detour(construct, plan, loose.get_or_init(BTreeSet::new)),
        );
        self.line(format!(
            "if (!accc_host_run) return accc_rt_compute_end({items});"
        ));
        self.take_detour(plan, &loose.into_inner().unwrap_or_default());
    }

    /// Gives the variables that reach the kernels as they are, and yet may lead to device memory.
    pub(super) fn device_versions(&mut self, plan: &'e DevicePlan) -> BTreeSet<VarId> {
        let loose = RefCell::new(BTreeSet::new());
        self.versions(&plan.versions, |out, version| {
            let residence = &version.residence;
            out.indirect = out.unit.host_records.clone();
            out.indirect.extend(
                residence
                    .keys()
                    .filter(|variable| out.module.variables[**variable].ty.is_aggregate()),
            );
            out.with_prologue(
                |out| out.steering_nodes(&version.body, residence),
                |out| {
                    out.watch_values(&version.body, residence);
                    out.bind_variables(residence)
                },
            );
            let untranslated = out.used.iter().filter(|it| !residence.contains_key(it));
            let leading = untranslated.filter(|&&it| may_lead_to_device(&out.module.variables[it]));
            loose.borrow_mut().extend(leading);
        });
        loose.into_inner()
    }

    fn steering_nodes(&mut self, nodes: &'e [Node], residence: &Residences) {
        self.nodes(nodes, &|out, node| match node {
            Node::Fetch(variable) => out.fetch(*variable, residence[variable]),
            Node::Reserve { array, bytes } => {
                let (item, bytes) = (item_of(residence[array]), out.as_long(bytes));
                out.line(format!(
                    "accc_grow(&accc_here, &accc_items[{item}], {bytes}, &accc_growths, accc_queue);"
                ));
            }
            Node::TestApart { flag, pairs } => {
                let flag = out.variable(*flag);
                out.line(format!("{flag} = {};", lie_apart(pairs)));
            }
            Node::Launch(launch) => out.braces("", |out| out.launch(launch, residence)),
            Node::Specialised {
                condition,
                launch,
                otherwise,
            } => {
                let head = format!("if ({} && {})", out.operand(condition), lie_apart(&launch.apart));
                out.braces(head, |out| out.launch(launch, residence));
                out.braces("else", |out| out.steering_nodes(otherwise, residence));
            }
            _ => unreachable!("a kernel's node in a stub"),
        });
    }

    fn fetch(&mut self, variable: VarId, residence: Residence) {
        let (name, device) = (self.variable(variable), device_address(residence));
        let label = crate::names::quoted(&self.module.variables[variable].name);
        self.line(format!("if ({device}) accc_rt_fetch(&accc_here, {label}, &{name}, {device}, sizeof {name}, accc_queue);"));
    }

    fn launch(&mut self, launch: &Launch, residence: &Residences) {
        let (number, kernel) = self.unit.kernel_of(launch);
        let geometry = self.geometry(launch);
        self.line(format!("accc_geometry accc_grid = {geometry};"));
        self.cut_bricks(launch);
        let takes_turns = matches!(launch.shape, Shape::Threads { .. } | Shape::Teams { .. });
        let waves = waves(launch);
        if takes_turns && waves != "0" && launch.scratch.is_empty() {
            self.line(format!(
                "accc_drop_partial_wave(&accc_here, &accc_grid, {waves}, accc_kernel_{number});"
            ));
        }
        if !launch.scratch.is_empty() || !launch.results.is_empty() {
            let scratch: Vec<String> = launch
                .scratch
                .iter()
                .map(|scratch| {
                    format!(
                        "{{{}, {}}}",
                        self.expr(&scratch.bytes),
                        u8::from(scratch.layout == Layout::PerTeam)
                    )
                })
                .collect();
            let may_shrink = u8::from(!matches!(launch.shape, Shape::Gangs { gangs: Some(_), .. }));
            self.line(format!(
                "accc_scratch accc_locals[] = {{{}}};",
                scratch.join(", ")
            ));
            self.line(format!(
                "char *accc_workspace = accc_reserve(&accc_here, &accc_grid, {may_shrink}, {}, accc_locals, {}, accc_queue);",
                launch.results.len(),
                scratch.len()
            ));
        }
        let (mut fields, mut values) = (String::new(), Vec::new());
        for parameter in kernel.parameters() {
            let (spelling, name) = self.formal(parameter, launch);
            fields += &format!("{}; ", named(&spelling, &name));
            values.push(match parameter {
                Parameter::Header => "{0}".to_owned(),
                Parameter::Value(variable) => self.variable(variable),
                Parameter::Address(variable) | Parameter::Copy(variable) => {
                    match residence.get(&variable) {
                        Some(&place) => device_address(place),
                        None => self.host_address(variable),
                    }
                }
                Parameter::ScratchBase(index) => format!("accc_locals[{index}].base"),
                Parameter::ScratchBytes(index) => format!("accc_locals[{index}].bytes"),
                Parameter::FirstBlock => "0".to_owned(),
                Parameter::Workspace | Parameter::Bricks => name.clone(),
            });
        }
        self.line(format!(
            "struct accc_layout {{ {fields}char accc_end[0]; }} accc_arguments = {{{}}};",
            values.join(", ")
        ));
        let variant = if kernel.aliased_name.is_some() {
            format!("!({})", lie_apart(&launch.apart))
        } else {
            "0".to_owned()
        };
        let traffic = crate::traffic::of(self.module, launch)
            .map_or("0".to_owned(), |(count, bytes)| {
                format!("{bytes}ul * ({})", self.as_long(count))
            });
        let mut chosen = format!("&accc_kernel_{number}[{variant}]");
        if let Some(loops) = &launch.short_loops {
            chosen = self.specialised(kernel, loops, &chosen, &variant);
        }
        let call = format!(
            "accc_rt_launch({chosen}, accc_grid, &accc_arguments, __builtin_offsetof(struct accc_layout, accc_end), {traffic}, accc_queue)"
        );
        self.line(match kernel.needs_every_block() {
            true => format!(
                "while (accc_blocks_remain(&accc_grid, &accc_arguments.accc_first_block, {call}));"
            ),
            false => call + ";",
        });
    }

    fn cut_bricks(&mut self, launch: &Launch) {
        let Some(loops) = stubs_bricks(launch) else {
            return;
        };
        let counts = layers_rows_places(loops).map(|loops| {
            let mut count = accc_lower::iterations_of(loops, launch.span);
            count.guard_divisions();
            self.as_long(&count)
        });
        let (waves, counts, anchor) = (waves(launch), counts.join(", "), self.anchor(Some(launch)));
        self.line(format!(
            "accc_bricks accc_cut = accc_fit_bricks(&accc_grid, {waves}, {counts}, {}, {anchor}, sizeof *({anchor}));",
            Walk::RUN
        ));
    }

    fn geometry(&mut self, launch: &Launch) -> String {
        let waves = waves(launch);
        let (room, rooms) = (launch.in_block.as_ref()).map_or((0, 0), |it| (it.bytes, it.teams));
        let mut hint = |count: &Option<Expr>| {
            count
                .as_ref()
                .map_or("-1".to_owned(), |count| self.as_long(count))
        };
        match &launch.shape {
            Shape::Serial => "{1, 1, 1}".to_owned(),
            Shape::Blocks(count) => format!(
                "accc_for_gangs(&accc_here, {}, ACCC_TILE_THREADS)",
                self.as_long(count)
            ),
            Shape::Threads { iterations, walk } => format!(
                "accc_for_threads(&accc_here, {}, {}, {waves})",
                hint(iterations),
                walk.per_thread()
            ),
            Shape::Teams {
                iterations,
                lanes,
                rows,
            } => format!(
                "accc_for_teams(&accc_here, {}, {}, {waves}, ACCC_ROWS_{}, {room}, {rooms})",
                hint(iterations),
                hint(lanes),
                format!("{rows:?}").to_uppercase()
            ),
            Shape::Gangs { gangs, lanes } => format!(
                "accc_for_gangs(&accc_here, {}, {})",
                hint(gangs),
                hint(lanes)
            ),
        }
    }
}
