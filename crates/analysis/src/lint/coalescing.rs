//! The warning `uncoalesced-access`.

use std::collections::BTreeSet;

use accc_ir::{
    ComputeKind, Expr, ExprKind, Loop, Module, Notation, Origin, Parallelism, Span, Stmt, Type,
    visit,
};
use accc_source::{Diagnostic, Report, Severity, SourceMap};

use crate::region::compute_of;
use crate::stride::{Stride, Strides};
use crate::syntax;

/// Lanes that are closer than this many elements still share much of what they fetch.
const FAR: i64 = 16;
/// How many of a loop's accesses are looked at.
const SAMPLE: usize = 32;

struct Lint<'a> {
    module: &'a Module,
    lanes: &'a BTreeSet<Span>,
    map: &'a SourceMap,
    report: &'a mut Report,
    /// The loops around, outermost first.
    open: Vec<&'a Stmt>,
}

/// `lanes` are the loops, by the span of their first value, along which neighbouring threads lie.
pub fn check(module: &Module, lanes: &BTreeSet<Span>, map: &SourceMap, report: &mut Report) {
    let mut lint = Lint {
        module,
        lanes,
        map,
        report,
        open: Vec::new(),
    };
    for compute in module.constructs.iter().filter_map(compute_of) {
        if compute.kind != ComputeKind::Serial {
            lint.block(&compute.body);
        }
    }
}

fn is_parallel(counted: &Loop) -> bool {
    counted.facts.parallelism != Parallelism::Sequential
}

fn is_marked(counted: &Loop) -> bool {
    is_parallel(counted)
        && counted
            .directive
            .as_ref()
            .is_some_and(|it| it.vector && it.depth < 2)
}

impl<'a> Lint<'a> {
    fn block(&mut self, block: &'a [Stmt]) {
        for stmt in block {
            let counted = syntax::as_loop(stmt);
            self.open.extend(counted.map(|_| stmt));
            let holds_parallel = |counted: &Loop| {
                let is_one = |inner: &Stmt| syntax::as_loop(inner).is_some_and(is_parallel);
                syntax::find_statement(&counted.body, is_one).is_some()
            };
            // As it is written, the lanes take the loop marked `vector`, or else the innermost.
            match counted.filter(|it| is_marked(it) || is_parallel(it) && !holds_parallel(it)) {
                Some(counted) => self.judge(stmt, counted),
                None => stmt
                    .blocks()
                    .into_iter()
                    .for_each(|inner| self.block(inner)),
            }
            self.open
                .truncate(self.open.len() - usize::from(counted.is_some()));
        }
    }

    fn judge(&mut self, stmt: &'a Stmt, counted: &'a Loop) {
        let strides = Strides::within(self.open[0].blocks()[0]);
        let stride = |element: &Expr, along: &Loop| strides.of(element, along.index);
        let mut elements: Vec<&Expr> = Vec::new();
        visit::expressions(&counted.body, &mut |expr| {
            if elements.len() < SAMPLE && self.is_shared_element(expr) && !elements.contains(&expr)
            {
                elements.push(expr);
            }
        });
        let (mut scattered, mut near) = (Vec::new(), 0);
        for element in elements {
            match stride(element, counted) {
                Stride::Constant(step) if step.abs() < FAR => near += 1,
                Stride::Constant(_) | Stride::Symbolic { .. } => scattered.push(element),
                Stride::Invariant | Stride::Irregular => {}
            }
        }
        if scattered.len() <= near {
            return;
        }
        let mut others = self.open.clone();
        visit::statements(&counted.body, &mut |inner| others.push(inner));
        let loops = others
            .into_iter()
            .filter_map(|it| Some((it, syntax::as_loop(it)?)));
        let candidates = loops.take(SAMPLE).filter_map(|(other, along)| {
            // The letters of a character are no dimension that the user could move or map.
            let is_implied = self.module.variables[along.index].is_implied;
            let is_near = |it: &&&Expr| {
                !(is_implied && matches!(it.ty, Type::Int { bytes: 1, .. }))
                    && matches!(stride(it, along), Stride::Constant(1 | -1))
            };
            let helped: Vec<_> = scattered.iter().filter(is_near).collect();
            (helped.len() > near).then(|| (other, along, *helped[0]))
        });
        // With no loop that follows memory, as on a grid's face, nothing could be done better.
        let best = candidates.max_by_key(|(_, along, _)| {
            (self.lanes.contains(&along.start.span), is_parallel(along))
        });
        if let Some((other, along, element)) = best {
            let warning = self.warning((stmt, counted), (other, along), element);
            self.report.push(warning);
        }
    }

    fn is_shared_element(&self, expr: &Expr) -> bool {
        let private = |variable| {
            let loops = self.open.iter().filter_map(|it| syntax::as_loop(it));
            loops
                .flat_map(|it| &it.facts.private)
                .any(|it| it.variable == variable)
        };
        matches!(expr.kind, ExprKind::Element { .. })
            && !expr.ty.is_pointer()
            && syntax::root_variable(expr).is_some_and(|root| {
                matches!(
                    self.module.variables[root].origin,
                    Origin::Host(_) | Origin::Path(_)
                ) && !private(root)
            })
    }

    fn warning(&self, lanes: (&Stmt, &Loop), better: (&Stmt, &Loop), element: &Expr) -> Diagnostic {
        let name = |variable| &self.module.variables[variable].name;
        let array = syntax::root_variable(element).map_or("", |root| name(root));
        let fastest = match self.module.notation {
            Notation::C => "last",
            Notation::Fortran => "first",
        };
        let message = format!(
            "neighbouring vector lanes stride through `{array}`, since `{}` does not move the {fastest} subscript of `{}` by one",
            name(lanes.1.index),
            self.map.quote(element.span)
        );
        let mut warning = Diagnostic::warning("uncoalesced-access", element.span, message)
            .with_label(lanes.0.span, "the lanes take this loop")
            .with_label(
                better.0.span,
                format!("this one follows `{array}` in memory"),
            );
        if self.lanes.contains(&better.1.start.span) {
            warning.severity = Severity::Remark;
            warning = warning.with_note("accc has given the lanes the loop that follows memory");
        }
        warning.with_note(if is_parallel(better.1) {
            "make the loop that follows memory the innermost, and put `vector` on it".to_owned()
        } else {
            format!(
                "the loop that follows memory runs in order, so swap the dimensions of `{array}`"
            )
        })
    }
}
