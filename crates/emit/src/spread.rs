//! Prints a nest as calls to the templates that share its iterations among threads.

use accc_ir::{Loop, Type};
use accc_lower::{Contraction, Launch, Node, Packet, Rows, Shape, Staged, Walk, Workers};

use crate::printer::Printer;

pub fn layers_rows_places(loops: &[Loop]) -> [&[Loop]; 3] {
    let last = loops.len() - 1;
    [&loops[..1], &loops[1..last], &loops[last..]]
}

/// The launch's nest, if it is taken in bricks and the stub knows enough to cut them.
pub fn stubs_bricks(launch: &Launch) -> Option<&[Loop]> {
    match (&launch.shape, launch.body.last()?) {
        (
            Shape::Threads {
                iterations: Some(_),
                ..
            },
            Node::Spread {
                loops,
                walk: Walk::Runs,
                ..
            },
        ) if loops.len() > 1 => Some(loops),
        _ => None,
    }
}

fn has_block_for_each_brick(launch: &Launch) -> bool {
    stubs_bricks(launch).is_some()
        && launch.results.is_empty()
        && launch.bins.is_empty()
        && launch.scratch.is_empty()
}

/// The usual size of a team that has a few short loops, of a length that only the data tells.
pub fn lanes_for_short_rows(launch: &Launch) -> Option<&'static str> {
    let is_short = |node: &Node| match node {
        Node::Spread { walk, .. } => *walk == Walk::Runs,
        Node::Plain(stmt) => stmt.blocks().is_empty(),
        node => matches!(node, Node::Leader { .. } | Node::Sync | Node::TeamReduce(_)),
    };
    let Shape::Teams {
        lanes: None, rows, ..
    } = launch.shape
    else {
        return None;
    };
    // With half the lanes, what each does between the loops counts twice.
    let (lanes, most_nodes) = match rows {
        Rows::Gather => ("ACCC_ROW_LANES / 2", 48),
        Rows::Stream | Rows::Update if launch.results.is_empty() => ("ACCC_ROW_LANES", 20),
        _ => return None,
    };
    matches!(launch.body.last(), Some(Node::Spread { body, .. }) if body.len() <= most_nodes && body.iter().all(is_short))
        .then_some(lanes)
}

impl<'e> Printer<'e> {
    pub fn spread(&mut self, over: Workers, loops: &[Loop], walk: Walk, body: &'e [Node]) {
        let whole = vec![(loops, "accc_flat")];
        let run = if self.has_aliased_variant {
            "accc_run".to_owned()
        } else {
            Walk::RUN.to_string()
        };
        let (launch, direction) = (self.launch, self.direction);
        let packets = launch.map_or(&[][..], |it| &it.packets);
        let has_bricks = (over, walk) == (Workers::Threads, Walk::Runs) && loops.len() > 1;
        let (template, groups) = match (over, walk, loops.len()) {
            (Workers::Teams, ..) if let Some(lanes) = launch.and_then(lanes_for_short_rows) => {
                let is_once = launch.is_some_and(|it| it.results.is_empty());
                (
                    format!("rows<({run} > 1), {lanes}, {is_once}>({direction}, "),
                    whole,
                )
            }
            (Workers::Teams, ..) => (format!("teams({direction}, "), whole),
            (Workers::Lanes, Walk::Single, _) => ("lanes<1>(".to_owned(), whole),
            (Workers::Lanes, ..) => (format!("lanes<{run}>("), whole),
            (_, Walk::Single, _) => (format!("threads({direction}, "), whole),
            (_, Walk::Once, _) => (format!("grid({direction}, accc_first_block, "), whole),
            (_, Walk::InWarps, _) => (
                format!("warps({direction}, "),
                vec![(loops, "accc_flat"), (&[], "accc_lanes")],
            ),
            (_, _, ..2) if !packets.is_empty() => (format!("packets<{run}>({direction}, "), whole),
            (_, _, ..2) => (
                format!("runs<{run}>({direction}, {}, ", self.anchor(launch)),
                whole,
            ),
            (_, Walk::Runs, depth) => {
                let (has_rows, is_once) = (depth > 2, launch.is_some_and(has_block_for_each_brick));
                let names = ["accc_layer", "accc_row", "accc_place"];
                let kind = if packets.is_empty() {
                    "layers"
                } else {
                    "piles"
                };
                (
                    format!("{kind}<{run}, {has_rows}, {is_once}>({direction}, accc_cut, "),
                    layers_rows_places(loops).into_iter().zip(names).collect(),
                )
            }
            (_, Walk::Squares, depth) => {
                let (planes, square) = loops.split_at(depth - 2);
                (
                    match packets {
                        [] => format!("squares({direction}, "),
                        _ => format!("turned<{run}>({direction}, "),
                    },
                    vec![
                        (planes, "accc_plane"),
                        (&square[..1], "accc_y"),
                        (&square[1..], "accc_x"),
                    ],
                )
            }
        };
        self.braces("", |out| {
            let counts: Vec<String> = groups
                .iter()
                .filter(|(_, number)| *number != "accc_lanes")
                .map(|(loops, _)| out.count_iterations(loops))
                .collect();
            let numbers: Vec<String> = groups
                .iter()
                .map(|(_, number)| format!("auto {number}"))
                .collect();
            let (counts, numbers) = (counts.join(", "), numbers.join(", "));
            if has_bricks && launch.and_then(stubs_bricks).is_none() {
                let anchor = out.anchor(launch);
                out.line(format!(
                    "const accc_bricks accc_cut = accc_bricks_of({counts}, {run}, (unsigned long)({anchor}), sizeof *({anchor}));"
                ));
            }
            if !packets.is_empty() {
                out.line(format!("accc_over_{template}{counts},"));
                out.indented(|out| match walk {
                    Walk::Squares => out.turned_callback(&groups, packets, body),
                    _ if has_bricks => out.pile_callback(&groups, packets, body),
                    _ => out.packet_callbacks(loops, packets, body),
                });
                out.line(format!("[&]({numbers}) {{"));
            } else {
                out.line(format!("accc_over_{template}{counts}, [&]({numbers}) {{"));
            }
            out.indented(|out| {
                groups
                    .iter()
                    .for_each(|(loops, number)| out.define_indices(loops, number));
                out.device_nodes(body);
            });
            out.line("});");
        });
    }

    /// A pointer with which the launch's warps line up.
    pub fn anchor(&mut self, launch: Option<&Launch>) -> String {
        self.only_aims = true;
        let anchor = (launch.and_then(|it| it.anchor.as_ref())).map(|it| self.expr(it));
        self.only_aims = false;
        anchor.unwrap_or("(char *)0".to_owned())
    }

    fn packet_callbacks(&mut self, loops: &[Loop], packets: &'e [Packet], body: &'e [Node]) {
        let address = |out: &mut Self, it: &Packet| out.expr(&it.place.clone().address());
        self.callback(&[(loops, "accc_flat")], "", "},", |out| {
            let addresses: Vec<String> = packets.iter().map(|it| address(out, it)).collect();
            out.line(format!(
                "return accc_packet_head({});",
                addresses.join(", ")
            ));
        });
        self.callback(&[(loops, "accc_flat")], "", "},", |out| {
            for (number, packet) in packets.iter().enumerate() {
                let load = match packet.is_loaded {
                    true => format!(" = accc_packet_at({})", address(out, packet)),
                    false => String::new(),
                };
                let ty = out.spell(&packet.place.ty);
                out.line(format!("accc_packet<{ty}> accc_packet_{number}{load};"));
            }
            out.each_part(&[(loops, "(accc_flat + accc_part)")], packets, body);
            for (number, packet) in packets.iter().enumerate().filter(|(_, it)| it.is_stored) {
                let address = address(out, packet);
                out.line(format!("accc_packet_at({address}) = accc_packet_{number};"));
            }
        });
    }

    fn turned_callback(
        &mut self,
        groups: &[(&[Loop], &str)],
        packets: &'e [Packet],
        body: &'e [Node],
    ) {
        self.line("[&](unsigned accc_plane, unsigned accc_y, unsigned accc_x) {");
        self.indented(|out| {
            for (number, packet) in packets.iter().enumerate() {
                let ty = out.spell(&packet.place.ty);
                out.line(format!(
                    "auto accc_packet_{number} = accc_turned<{ty}>(accc_plane, accc_y, accc_x,"
                ));
                out.indented(|out| {
                    out.callback(groups, "", "});", |out| out.give_back(&packet.place))
                });
            }
            out.define_indices(groups[0].0, groups[0].1);
            let y = (groups[1].0, "(accc_y + accc_part * accc_square_pitch)");
            out.each_part(&[y, groups[2]], packets, body);
        });
        self.line("},");
    }

    /// Loads the packets of a thread's layers before it stores to any.
    fn pile_callback(
        &mut self,
        groups: &[(&[Loop], &str)],
        packets: &'e [Packet],
        body: &'e [Node],
    ) {
        self.line("[&](unsigned accc_layer, unsigned accc_row, unsigned accc_place) {");
        self.indented(|out| {
            (groups[1..].iter()).for_each(|(loops, number)| out.define_indices(loops, number));
            for (number, packet) in packets.iter().enumerate() {
                let ty = out.spell(&packet.place.ty);
                out.line(format!("accc_packet<{ty}> accc_packet_{number};"));
            }
            let layer = [(groups[0].0, "(accc_layer + accc_part)")];
            let move_all = |out: &mut Self, is_load: bool| {
                for (number, packet) in packets.iter().enumerate() {
                    let held = format!("accc_packet_{number}.values[accc_part]");
                    let mut sides = [out.expr(&packet.home), held];
                    sides.rotate_left(is_load.into());
                    out.line(format!("{};", sides.join(" = ")));
                }
            };
            out.in_each_part(&layer, |out| move_all(out, true));
            out.each_part(&layer, packets, body);
            out.in_each_part(&layer, |out| move_all(out, false));
        });
        self.line("},");
    }

    /// Runs the body for each iteration of a thread's packets.
    fn each_part(&mut self, groups: &[(&[Loop], &str)], packets: &'e [Packet], body: &'e [Node]) {
        self.in_each_part(groups, |out| {
            out.packets = packets;
            out.device_nodes(body);
            out.packets = &[];
        });
    }

    fn in_each_part(&mut self, groups: &[(&[Loop], &str)], print: impl FnOnce(&mut Self)) {
        self.line("ACCC_UNROLL");
        let head = format!(
            "for (unsigned accc_part = 0; accc_part < {}; accc_part++)",
            Walk::RUN
        );
        self.braces(head, |out| {
            for (loops, number) in groups {
                out.define_indices(loops, number);
            }
            print(out);
        });
    }

    pub fn staged(&mut self, staged: &Staged) {
        let header = std::slice::from_ref(&staged.header);
        self.braces("", |out| {
            let locals = staged
                .loads
                .iter()
                .map(|&(local, _)| out.declaration(local) + "; ");
            let fields: String = locals.collect();
            out.line(format!("struct accc_values {{ {fields}}};"));
            let count = out.count_iterations(header);
            out.line(format!("accc_staged<accc_values>(accc_lanes, {count},"));
            out.indented(|out| {
                out.callback(&[(header, "accc_step")], "", "},", |out| {
                    let values: Vec<String> =
                        staged.loads.iter().map(|(_, it)| out.expr(it)).collect();
                    out.line(format!("return accc_values{{{}}};", values.join(", ")));
                });
                out.callback(
                    &[(header, "accc_step")],
                    ", accc_values accc_read",
                    "});",
                    |out| {
                        for &(local, _) in &staged.loads {
                            let line = format!(
                                "{} = accc_read.{};",
                                out.declaration(local),
                                out.name(local)
                            );
                            out.line(line);
                        }
                        out.block(&staged.body);
                    },
                );
            });
        });
    }

    pub fn contract(&mut self, product: &Contraction) {
        let ty = self.spell(&product.sum.ty);
        let batch = (&product.batches[..], "accc_batch");
        let (row, column) = (
            (&product.left.loops[..], "accc_row"),
            (&product.right.loops[..], "accc_column"),
        );
        let depth = (&product.depth[..], "accc_depth");
        let counts = [batch, row, column, depth].map(|(loops, _)| self.count_iterations(loops));
        let divides = [batch, row, column, depth]
            .iter()
            .any(|(loops, _)| loops.len() > 1);
        self.line(format!(
            "accc_contract<{ty}, {}, {}, {divides}, {}>({},",
            product.left.is_along_depth,
            product.right.is_along_depth,
            product.reach.is_some(),
            counts[..3].join(", ")
        ));
        self.indented(|out| {
            match &product.half_plane {
                Some(test) => {
                    out.callback(&[batch, row, column], "", "},", |out| out.give_back(test))
                }
                None => out.line("[](unsigned, unsigned, unsigned) { return true; },"),
            }
            out.callback(&[batch, row, column], "", "},", |out| {
                let [first, end] = match &product.reach {
                    Some(reach) => reach.each_ref().map(|it| out.expr(it)),
                    None => ["0".to_owned(), counts[3].clone()],
                };
                out.line(format!("return accc_reach{{int({first}), int({end})}};"));
            });
            for (side, factor) in [(row, &product.left), (column, &product.right)] {
                out.callback(&[batch, side, depth], "", "},", |out| {
                    match factor.is_consecutive {
                        true => out.give_back(&factor.value.clone().address()),
                        false => out.give_back(&factor.value),
                    }
                });
            }
            out.callback(&[batch, row, column], "", "},", |out| {
                out.block(&product.start);
                out.give_back(&product.sum);
            });
            let total = format!(", {}", out.declaration(product.total));
            out.callback(&[batch, row, column], &total, "});", |out| {
                out.block(&product.finish)
            });
        });
    }

    fn give_back(&mut self, value: &accc_ir::Expr) {
        let line = format!("return {};", self.expr(value));
        self.line(line);
    }

    /// A lambda that takes a flat iteration number for each group of loops.
    fn callback(
        &mut self,
        groups: &[(&[Loop], &str)],
        more: &str,
        end: &str,
        body: impl FnOnce(&mut Self),
    ) {
        self.line(format!(
            "[&]({}{more}) {{",
            Vec::from_iter(
                groups
                    .iter()
                    .map(|(_, number)| format!("unsigned {number}"))
            )
            .join(", ")
        ));
        self.indented(|out| {
            groups
                .iter()
                .for_each(|(loops, number)| out.define_indices(loops, number));
            out.braces("", body);
        });
        self.line(end);
    }

    fn count_of(&mut self, header: &Loop) -> String {
        format!("accc_count_{}", self.name(header.index))
    }

    /// Declares each loop's trip count, and gives their product.
    fn count_iterations(&mut self, loops: &[Loop]) -> String {
        let mut counts = Vec::new();
        for header in loops {
            let (count, value) = (self.count_of(header), self.expr(&header.trip_count()));
            self.line(format!("const long {count} = {value};"));
            counts.push(count);
        }
        if counts.is_empty() {
            "1".to_owned()
        } else {
            counts.join(" * ")
        }
    }

    fn define_indices(&mut self, loops: &[Loop], flat: &str) {
        for (level, header) in loops.iter().enumerate().rev() {
            let iteration = if level == 0 {
                flat.to_owned()
            } else {
                format!("accc_take({flat}, {})", self.count_of(header))
            };
            self.define_index(header, &iteration);
        }
    }

    /// Works in the index's own type where it can, so that the compiler sees there is no wrap.
    fn define_index(&mut self, header: &Loop, iteration: &str) {
        let ty = if matches!(header.start.ty, Type::Int { bytes: 4, .. }) {
            header.start.ty.clone()
        } else {
            Type::I64
        };
        let (start, step) = (header.start.as_int(), header.step.as_int());
        // Otherwise the distance from the start may not fit, though the index does.
        if ty == Type::I32 && !matches!((start, step), (Some(0..), Some(1..))) {
            let [start, step] =
                [&header.start, &header.step].map(|it| self.expr(&it.clone().convert(&ty)));
            let is_unit = matches!(header.step.as_int(), Some(1 | -1));
            let index = self.declaration(header.index);
            return self.line(format!(
                "{index} = accc_int_index<{is_unit}>({start}, {iteration}, {step});"
            ));
        }
        let mut value = format!("({}){iteration}", self.spell(&ty));
        if header.step.as_int() != Some(1) {
            value = format!(
                "{value} * {}",
                self.operand(&header.step.clone().convert(&ty))
            );
        }
        if header.start.as_int() != Some(0) {
            value = format!(
                "{} + {value}",
                self.operand(&header.start.clone().convert(&ty))
            );
        }
        let line = format!("{} = {value};", self.declaration(header.index));
        self.line(line);
    }
}
