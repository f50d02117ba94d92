//! Collects how each loop was mapped, and words it as `-Minfo` does.

use std::collections::BTreeMap;

use accc_ir::{Loop, Module, Notation, Parallelism, Span, Stmt, StmtKind, visit};
use accc_source::{Remark, Report};

use crate::program::Workers;

pub const GPU_CODE: &str = "Generating NVIDIA GPU code";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mapping {
    Sequential,
    /// The stub runs it, and launches the loops inside.
    Launching,
    Spread {
        over: Workers,
        depth: usize,
    },
    Collapsed(Workers),
    Cores,
    Vector,
    CoresAndVector,
}

#[derive(Clone)]
struct Line {
    mapping: Mapping,
    could_be_parallel: bool,
    notes: Vec<String>,
}

/// Loops are known by the span of their first value, which every copy of a loop keeps.
#[derive(Clone, Default)]
pub struct Schedule {
    lines: BTreeMap<Span, Line>,
}

impl Schedule {
    fn line(&mut self, counted: &Loop) -> &mut Line {
        self.lines.entry(counted.start.span).or_insert(Line {
            mapping: Mapping::Sequential,
            could_be_parallel: counted.facts.parallelism != Parallelism::Sequential,
            notes: Vec::new(),
        })
    }

    /// Lists every loop of the block, as sequential until more is said.
    pub fn note_loops(&mut self, block: &[Stmt]) {
        visit::statements(block, &mut |stmt| {
            if let StmtKind::Loop(counted) = &stmt.kind {
                self.line(counted);
            }
        });
    }

    pub fn note_launching(&mut self, counted: &Loop) {
        self.line(counted).mapping = Mapping::Launching;
    }

    pub fn note_cores(&mut self, counted: &Loop) {
        self.line(counted).mapping = Mapping::Cores;
    }

    pub fn note_vector(&mut self, counted: &Loop) {
        let mapping = &mut self.line(counted).mapping;
        *mapping = match mapping {
            Mapping::Cores | Mapping::CoresAndVector => Mapping::CoresAndVector,
            _ => Mapping::Vector,
        };
    }

    pub fn note_spread(&mut self, over: Workers, loops: &[Loop]) {
        loops
            .iter()
            .for_each(|counted| self.line(counted).mapping = Mapping::Collapsed(over));
        let Some(outer) = loops.iter().min_by_key(|counted| counted.start.span) else {
            return;
        };
        self.line(outer).mapping = Mapping::Spread {
            over,
            depth: loops.len(),
        };
        if !loops.is_sorted_by_key(|counted| counted.start.span) {
            self.note(
                outer,
                "Loops reordered so that threads follow memory order".to_owned(),
            );
        }
    }

    pub fn note_reductions(&mut self, counted: &Loop, module: &Module) {
        for reduction in &counted.facts.reductions {
            let implicit = if reduction.implicit { "implicit " } else { "" };
            let variable = &module.variables[reduction.variable];
            let name = variable.name.trim_end_matches("_part");
            let text = match variable.is_implied {
                true => format!("Generating implicit reduction for {name}"),
                false => {
                    let op = operator(reduction.op, module.notation);
                    format!("Generating {implicit}reduction({op}:{name})")
                }
            };
            self.note(counted, text);
        }
    }

    pub fn note(&mut self, counted: &Loop, text: String) {
        let notes = &mut self.line(counted).notes;
        if !notes.contains(&text) {
            notes.push(text);
        }
    }

    /// Forgets these loops. If no other is left, gives the place of one, or else `kernel`.
    pub fn hide(&mut self, is_hidden: impl Fn(&Span) -> bool, kernel: Span) -> Option<Span> {
        let first = self.lines.keys().next().copied();
        self.lines.retain(|span, _| !is_hidden(span));
        self.lines.is_empty().then_some(first.unwrap_or(kernel))
    }

    /// Reports what was collected under a heading.
    pub fn report(
        self,
        report: &mut Report,
        notation: Notation,
        function: &str,
        span: Span,
        heading: &str,
    ) {
        report.remark("kernel", function, span, heading);
        for (line_span, line) in self.lines {
            if line.could_be_parallel && line.mapping == Mapping::Sequential {
                let text = "Parallel loop runs in order within each thread of the loops around it";
                report.remark("missed", function, line_span, text);
            }
            for text in [describe(line.mapping, notation)]
                .into_iter()
                .chain(line.notes)
            {
                report.remarks.push(Remark {
                    code: "schedule",
                    function: function.to_owned(),
                    span: line_span,
                    text,
                    under: Some(span),
                });
            }
        }
    }
}

fn describe(mapping: Mapping, notation: Notation) -> String {
    let (directive, comment): (&str, fn(&str) -> String) = match notation {
        Notation::C => ("#pragma acc loop", |text| format!("/* {text} */")),
        Notation::Fortran => ("!$acc loop", |text| {
            format!("! {}", text.to_lowercase().replace('.', "%"))
        }),
    };
    let levels = |over| match over {
        Workers::Threads => ("gang, vector(256)", "blockIdx.x threadIdx.x"),
        Workers::Teams => ("gang", "blockIdx.x threadIdx.y"),
        Workers::Lanes => ("vector", "threadIdx.x"),
    };
    match mapping {
        Mapping::Sequential => format!("{directive} seq"),
        Mapping::Launching => format!(
            "{directive} seq {}",
            comment("the host launches the loops inside")
        ),
        Mapping::Cores => format!("{directive} gang"),
        Mapping::Vector => format!("{directive} vector"),
        Mapping::CoresAndVector => format!("{directive} gang, vector"),
        Mapping::Spread { over, depth: 1 } => {
            format!("{directive} {} {}", levels(over).0, comment(levels(over).1))
        }
        Mapping::Spread { over, depth } => format!(
            "{directive} {} collapse({depth}) {}",
            levels(over).0,
            comment(levels(over).1)
        ),
        Mapping::Collapsed(over) => {
            format!("  {}", comment(&format!("{} collapsed", levels(over).1)))
        }
    }
}

pub fn operator(op: accc_ir::BinaryOp, notation: Notation) -> &'static str {
    use accc_ir::BinaryOp::{And, BitAnd, BitOr, BitXor, Equal, Max, Min, Multiply, NotEqual, Or};
    let (c, fortran) = match op {
        Multiply => ("*", "*"),
        Min => ("min", "min"),
        Max => ("max", "max"),
        BitAnd => ("&", "iand"),
        BitOr => ("|", "ior"),
        BitXor => ("^", "ieor"),
        And => ("&&", ".and."),
        Or => ("||", ".or."),
        Equal => ("==", ".eqv."),
        NotEqual => ("!=", ".neqv."),
        _ => ("+", "+"),
    };
    if notation == Notation::C { c } else { fortran }
}
