//! The warnings `section-too-small` and `unknown-extent`, and other questions about sections.

use accc_ir::{
    BinaryOp, Construct, DataAction, DataItem, DefaultClause, Expr, ExprKind, Extent, Module,
    Notation, Origin, Span, UnaryOp, visit,
};
use accc_source::Diagnostic;

use super::Walk;
use super::names::Key;
use crate::lint::digest::{Reach, Touch};
use crate::poly::{Atom, Poly};
use crate::region::compute_of;
use crate::{make, notation, solver};

/// Whether the span is that of an expression in a function that device code calls.
fn is_in_function(module: &Module, span: Span) -> bool {
    let mut is_found = false;
    for body in module.functions.iter().filter_map(|it| it.1.body.as_ref()) {
        visit::expressions(body, &mut |expr| is_found |= expr.span == span);
    }
    is_found
}

/// Reads host expressions as polynomials, in which what is not a sum or product is an atom.
#[derive(Default)]
struct Algebra<'e>(Vec<&'e Expr>);

impl<'e> Algebra<'e> {
    fn poly(&mut self, expr: &'e Expr) -> Poly {
        let expr = expr.without_conversions();
        let poly = match &expr.kind {
            ExprKind::Int(value) => (*value).into(),
            ExprKind::Unary(UnaryOp::Negate, operand) => -&self.poly(operand),
            ExprKind::Binary(BinaryOp::Add, a, b) => &self.poly(a) + &self.poly(b),
            ExprKind::Binary(BinaryOp::Subtract, a, b) => &self.poly(a) - &self.poly(b),
            ExprKind::Binary(BinaryOp::Multiply, a, b) => &self.poly(a) * &self.poly(b),
            // An empty section is not what these questions are about.
            ExprKind::Binary(BinaryOp::Max, count, zero) if zero.as_int() == Some(0) => {
                self.poly(count)
            }
            _ => return self.atom(expr),
        };
        if poly.is_tame() {
            poly
        } else {
            self.atom(expr)
        }
    }

    fn atom(&mut self, expr: &'e Expr) -> Poly {
        let known = self.0.iter().position(|other| *other == expr);
        self.0.extend(known.is_none().then_some(expr));
        Atom(known.unwrap_or(self.0.len() - 1)).into()
    }

    fn expr(&self, poly: &Poly, span: Span) -> Expr {
        make::polynomial(poly, span, |atom| Some(make::wide(self.0[atom.0])))
            .unwrap_or(make::integer(0, span))
    }
}

pub fn constant(expr: &Expr) -> Option<i128> {
    Algebra::default().poly(expr).as_constant()
}

/// False if the region is seen to write only from a place that is known at run time, or one element.
pub fn may_write_start(touch: &Touch) -> bool {
    let mut writes = touch.reaches.iter().filter(|reach| reach.writes).peekable();
    // A Fortran array's lower bound may be known only at run time.
    let is_low = |reach: &Reach| {
        let first = Expr::binary(BinaryOp::Add, reach.low.clone(), reach.lower.clone());
        constant(&reach.low).or(constant(&first)).is_some()
    };
    writes.peek().is_none() || writes.any(is_low)
}

/// A read that starts or ends within an element or two of where the earlier region's writes do.
pub fn read_of_written(earlier: &Touch, later: &Touch) -> Option<Span> {
    let meets = |write: &Reach, read: &Reach| {
        let mut algebra = Algebra::default();
        let mut gap = |a, b| (&algebra.poly(a) - &algebra.poly(b)).as_constant();
        let is_near = |gap: Option<i128>| gap.is_some_and(|gap| gap.abs() <= 2);
        let is_long = gap(&write.high, &write.low).is_none_or(|length| length > 4);
        is_long && is_near(gap(&write.low, &read.low)) && is_near(gap(&write.high, &read.high))
    };
    let writes = || earlier.reaches.iter().filter(|reach| reach.writes);
    let mut reads = later.reaches.iter().filter(|reach| !reach.writes);
    reads
        .find(|read| writes().any(|write| meets(write, read)))
        .map(|read| read.span)
}

impl<'a> Walk<'a, '_> {
    /// The scalars in a section's bounds, by their names in the outline.
    pub fn section_scalars(&self, item: &DataItem) -> Vec<String> {
        let parts = item
            .section
            .ranges
            .iter()
            .flat_map(|range| [&range.start, &range.count]);
        let declared = parts
            .flat_map(Expr::variables)
            .map(|it| &self.file.module.variables[it]);
        let named = declared.filter(|it| !matches!(it.origin, Origin::HostValue(_)));
        named
            .filter_map(|it| super::names::path(&it.name))
            .collect()
    }

    /// From now on, the state tells when the host changes the section's bounds.
    pub fn watch_bounds(&mut self, item: &DataItem) {
        for name in self
            .section_scalars(item)
            .into_iter()
            .filter(|_| !item.implicit)
        {
            let key = self.key(&name);
            if self.state.get(&key).is_none() {
                self.state.change(&key, |_| {});
            }
        }
    }

    pub fn check_section(&mut self, key: &Key, touch: &'a Touch) {
        let Some(facts) = self.state.get(key).filter(|facts| !facts.is_unsure) else {
            return;
        };
        // The outermost mapping decides what is there; `a[0:1]` may only be a way to name one.
        let mapping = facts.mappings.first().filter(|it| {
            it.is_fresh
                && !it.item.implicit
                && it.item.variable == touch.variable
                && it.frame == self.frame().number
        });
        let is_one = facts.mappings.iter().filter(|it| it.is_dynamic).count() < 2;
        let Some(mapping) = mapping.filter(|it| is_one && it.item.is_direct) else {
            return;
        };
        let is_steady = |name: &String| {
            (self.state.get(&self.key(name))).is_some_and(|it| it.changed_at < mapping.time)
        };
        if self.section_scalars(mapping.item).iter().all(is_steady)
            && let Some(warning) =
                (touch.reaches.iter()).find_map(|it| self.overreach(mapping.item, it, touch))
        {
            self.warn(warning);
        }
    }

    fn overreach(
        &self,
        item: &'a DataItem,
        reach: &'a Reach,
        touch: &'a Touch,
    ) -> Option<Diagnostic> {
        let (module, ranges) = (self.file.module, &item.section.ranges);
        let range = ranges
            .first()
            .filter(|it| it.holds_pointers || ranges.len() == reach.rank)?;
        let mut algebra = Algebra::default();
        let [start, count, low, high, lower] = [
            &range.start,
            &range.count,
            &reach.low,
            &reach.high,
            &reach.lower,
        ]
        .map(|it| algebra.poly(it));
        let when: Vec<Poly> = reach.when.iter().map(|fact| algebra.poly(fact)).collect();
        let (end, reached) = (&start + &count, high.plus(1));
        let is_positive = |poly: Poly| solver::implies(&when, &poly.plus(-1));
        // A section of `n` for `n * m` elements is right only for one row.
        let is_one_row = start.is_zero()
            && count.as_constant().is_none()
            && reached
                .divide_exactly(&count)
                .is_some_and(|rows| rows.as_atom().is_some());
        let (is_under, is_over) = (
            is_positive(&start - &low),
            is_one_row || is_positive(&reached - &end),
        );
        let is_possible = solver::is_feasible(&[], &when) != solver::Answer::No;
        if !is_possible || !is_under && !is_over {
            return None;
        }
        // The slip that gives this section: the last subscript for the count, or the reverse.
        let is_misread = match module.notation {
            Notation::C => is_over && count == high,
            Notation::Fortran => is_over && (&end + &lower).plus(-1) == &reached - &start,
        };
        let mut first = if is_under { low.clone() } else { start };
        let mut last = if is_over { reached } else { end };
        for other in &touch.reaches {
            let (low, reached) = (algebra.poly(&other.low), algebra.poly(&other.high).plus(1));
            if is_positive(&first - &low) {
                first = low;
            }
            if is_positive(&reached - &last) {
                last = reached;
            }
        }
        let spell = |poly: &Poly| notation::expression(module, &algebra.expr(poly, reach.span));
        let (name, access) = (self.item_name(item), self.file.map.quote(reach.span));
        let (needed, rule) = match module.notation {
            Notation::C => (
                format!("[{}:{}]", spell(&first), spell(&(&last - &first))),
                "a section is `[first:count]`, not `[first:last]`",
            ),
            Notation::Fortran => (
                format!(
                    "({}:{})",
                    spell(&(&first + &lower)),
                    spell(&(&last + &lower).plus(-1))
                ),
                "a section is `(first:last)`, not `(first:count)`",
            ),
        };
        let rule = if is_misread {
            format!(": {rule}")
        } else {
            String::new()
        };
        let subscript = spell(&(if is_over { &high } else { &low } + &lower));
        // In a function that was inlined, the access may be to a dummy argument.
        let access = if access.contains(['[', '(']) {
            &access
        } else {
            name
        };
        let message = format!(
            "the subscript of `{access}` reaches {subscript}, outside the part of `{name}` that is on the device, `{}`",
            item.text
        );
        let note = match ranges.len() {
            1 => format!("write `{name}{needed}`{rule}"),
            _ => format!("give the slowest dimension of `{name}` as `{needed}`{rule}"),
        };
        let warning = Diagnostic::warning("section-too-small", item.span, message)
            .with_label(reach.span, "this access leaves the section")
            .with_note(note);
        Some(match item.text.contains(':') {
            true => warning,
            false => warning.with_note("without a `:` it is one element; `-gpu=implicitsections` reads it as PGI's compilers did"),
        })
    }

    /// For an item of which nothing suggests that it is present.
    pub fn check_extent(&mut self, construct: &Construct, item: &DataItem) {
        let compute = compute_of(construct);
        let is_trusted = compute.is_some_and(|it| it.default == Some(DefaultClause::Present))
            || item.action == DataAction::Present && !item.implicit;
        let declared = &self.file.module.variables[item.variable];
        if item.section.extent != Extent::Unknown || is_trusted || declared.ty.element().is_none() {
            return;
        }
        let name = self.item_name(item);
        let section = match self.file.module.notation {
            Notation::C => format!("{name}[0:n]"),
            Notation::Fortran => format!("{name}(1:n)"),
        };
        let message = format!(
            "the size of `{name}` cannot be told, so the program stops here unless `{name}` is on the device already"
        );
        // Many regions may have inlined one function, and the clause is missing from this one.
        let is_inlined = item.implicit && is_in_function(self.file.module, item.span);
        let span = if is_inlined {
            construct.span
        } else {
            item.span
        };
        let mut warning = Diagnostic::warning("unknown-extent", span, message);
        let caption = format!("no clause names `{name}`, and its subscripts have no known bounds");
        if is_inlined {
            warning = (warning.with_label(item.span, "the region uses it through this function"))
                .with_note(caption);
        } else if item.implicit {
            warning = warning.with_label(construct.span, caption);
        }
        self.warn(warning.with_note(format!(
            "give its size, as in `copy({section})`, or write `present({name})` if it is there"
        )));
    }
}
