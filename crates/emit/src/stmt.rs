//! Prints statements, and the control flow that every kind of node list shares.

use std::collections::BTreeSet;

use accc_ir::{
    Atomic, BinaryOp, Case, Expr, ExprKind, Label, Loop, LoopTest, Stmt, StmtKind, Type, VarId,
};
use accc_lower::{Layout, Node};

use crate::printer::{Dialect, Printer};

/// A fixed array larger than this could overflow the stack of a CPU thread.
const LARGEST_ON_CPU_STACK: u64 = 1 << 20;

impl<'e> Printer<'e> {
    pub fn block(&mut self, block: &[Stmt]) {
        block.iter().for_each(|stmt| self.heap_owner(stmt));
        let mut indices = BTreeSet::new();
        for stmt in block {
            if !self.repeats_index(stmt, &mut indices) {
                self.stmt(stmt);
            }
        }
    }

    /// A loop that lowering rebuilds declares its index, which its block may have done already.
    fn repeats_index(&self, stmt: &Stmt, declared: &mut BTreeSet<VarId>) -> bool {
        matches!(stmt.kind, StmtKind::Declare { variable, .. }
            if !self.module.variables[variable].ty.is_aggregate() && !declared.insert(variable))
    }

    /// Prints nodes, leaving to `special` those that are particular to a kernel or a stub.
    pub fn nodes(&mut self, nodes: &'e [Node], special: &impl Fn(&mut Self, &'e Node)) {
        for node in nodes {
            if let Node::Plain(stmt) = node {
                self.heap_owner(stmt);
            }
        }
        let mut indices = BTreeSet::new();
        for node in nodes {
            match node {
                Node::Plain(stmt) if self.repeats_index(stmt, &mut indices) => {}
                Node::Plain(stmt) => self.stmt(stmt),
                Node::If {
                    condition,
                    then,
                    otherwise,
                } => self.branch(condition, then, otherwise, |out, side| {
                    out.nodes(side, special)
                }),
                Node::While { condition, body } => {
                    self.repeat(condition, |out| out.nodes(body, special))
                }
                Node::For { header, body } => self.counted(header, |out| out.nodes(body, special)),
                _ => special(self, node),
            }
        }
    }

    fn stmt(&mut self, stmt: &Stmt) {
        self.move_to(stmt.span);
        let line = match &stmt.kind {
            StmtKind::Declare { variable, length } => {
                self.declare(*variable, length.as_ref());
                return self.keep_length(*variable, length.as_ref());
            }
            StmtKind::If {
                condition,
                then,
                otherwise,
            } => return self.branch(condition, then, otherwise, Self::block),
            StmtKind::Loop(counted) => {
                return self.counted(counted, |out| out.block(&counted.body));
            }
            StmtKind::While { condition, body } => {
                return self.repeat(condition, |out| out.block(body));
            }
            StmtKind::Switch {
                value,
                cases,
                default,
            } => return self.switch(value, cases, *default),
            StmtKind::Assign { place, value }
                if let Some(line) = self.watched_store(place, value) =>
            {
                line
            }
            StmtKind::Assign { place, value } => {
                format!("{} = {};", self.expr(place), self.expr(value))
            }
            StmtKind::Evaluate(value) => format!("{};", self.expr(value)),
            StmtKind::Goto(label) => self.goto(*label),
            StmtKind::Label(label) => format!("label_{}_{}:;", label.0, self.versions),
            StmtKind::Return(Some(value)) => format!("return {};", self.expr(value)),
            StmtKind::Return(None) => "return;".to_owned(),
            StmtKind::Atomic(atomic) => self.atomic(atomic),
        };
        self.line(line);
    }

    /// How many elements a local takes from the heap, if it lives there.
    fn heap_length(&self, variable: VarId, length: Option<&Expr>) -> Option<Expr> {
        let declared = &self.module.variables[variable];
        match declared.ty {
            _ if self.scratch.contains_key(&variable) => None,
            Type::Array {
                length: Some(length),
                ..
            } if self.dialect == Dialect::C
                && declared.ty.bytes(&self.module.records) > Some(LARGEST_ON_CPU_STACK) =>
            {
                Some(Expr::int(length, Type::I64, declared.span))
            }
            _ => length.cloned(),
        }
    }

    /// What frees an array comes first in the array's block, where no jump can pass over it.
    fn heap_owner(&mut self, stmt: &Stmt) {
        if let StmtKind::Declare { variable, .. } = stmt.kind
            && self.scratch.get(&variable) == Some(&Layout::Lent)
        {
            let name = self.name(variable);
            self.line(format!("accc_team_owner accc_heap_{name}(accc_space);"));
        }
        if let StmtKind::Declare { variable, length } = &stmt.kind
            && self.heap_length(*variable, length.as_ref()).is_some()
        {
            let name = self.name(*variable);
            self.line(format!("ACCC_HEAP_OWNER(accc_heap_{name});"));
        }
    }

    /// No declaration has an initialiser, since C++ cannot jump past one.
    fn declare(&mut self, variable: VarId, length: Option<&Expr>) {
        let ty = &self.module.variables[variable].ty;
        let name = self.name(variable);
        let line = if let Some(layout) = self.scratch.get(&variable) {
            let own = match layout {
                Layout::PerThread => "accc_threads_own",
                Layout::Interleaved => "accc_interleaved",
                Layout::PerTeam => "accc_teams_own",
                &Layout::InBlock(start) => {
                    let (declaration, ty) = (self.indirect_declaration(variable), self.spell(ty));
                    return self.line(format!(
                        "{declaration}; {name} = accc_in_room<{ty}>(accc_rooms, {start});"
                    ));
                }
                Layout::Lent => {
                    let line = self.lent_declaration(variable, length);
                    return self.line(line);
                }
            };
            let declaration = self.indirect_declaration(variable);
            format!(
                "{declaration}; {name} = {own}<{}>(accc_scratch_{name}, accc_bytes_{name});",
                self.spell(ty)
            )
        } else if let Some(length) = self.heap_length(variable, length) {
            let (declaration, length) =
                (self.indirect_declaration(variable), self.as_long(&length));
            format!("{declaration}; ACCC_HEAP_ALLOCATE(accc_heap_{name}, {name}, {length});")
        } else {
            // A vector that straddles two lines of the cache takes twice as long to load.
            let is_aligned = self.dialect == Dialect::C
                && matches!(ty, Type::Array { .. })
                && ty.bytes(&self.module.records) >= Some(64);
            let alignment = if is_aligned { "alignas(64) " } else { "" };
            format!("{alignment}{};", self.declaration(variable))
        };
        self.line(line);
    }

    fn branch<'b, T>(
        &mut self,
        condition: &Expr,
        then: &'b [T],
        otherwise: &'b [T],
        print: impl Fn(&mut Self, &'b [T]),
    ) {
        let head = format!("if ({}) {{", self.expr(condition));
        self.line(head);
        self.indented(|out| print(out, then));
        if !otherwise.is_empty() {
            self.line("} else {");
            self.indented(|out| print(out, otherwise));
        }
        self.line("}");
    }

    fn repeat(&mut self, condition: &Expr, body: impl FnOnce(&mut Self)) {
        let head = format!("while ({})", self.expr(condition));
        self.braces(head, body);
    }

    fn counted(&mut self, header: &Loop, body: impl FnOnce(&mut Self)) {
        self.move_to(header.start.span);
        let is_fixed = |limit: &Expr| header.rereads_bound || limit.as_int().is_some();
        if is_fixed(&header.bound) && is_fixed(&header.step) {
            let limits = [&header.bound, &header.step].map(|limit| self.arithmetic_operand(limit));
            return self.for_loop(header, limits, body);
        }
        self.braces("", |out| {
            let index = out.name(header.index);
            let limits = [("bound", &header.bound), ("step", &header.step)].map(|(role, limit)| {
                let value = out.expr(limit);
                if is_fixed(limit) {
                    return value;
                }
                let name = format!("accc_{role}_{index}");
                out.line(format!("const {} {name} = {value};", out.spell(&limit.ty)));
                name
            });
            out.for_loop(header, limits, body);
        });
    }

    /// The expression, safe beside a comparison.
    fn arithmetic_operand(&mut self, expr: &Expr) -> String {
        use BinaryOp::{Add, Divide, Multiply, Subtract};
        if matches!(
            expr.kind,
            ExprKind::Binary(Add | Subtract | Multiply | Divide, ..)
        ) {
            self.expr(expr)
        } else {
            self.operand(expr)
        }
    }

    fn for_loop(
        &mut self,
        header: &Loop,
        [bound, step]: [String; 2],
        body: impl FnOnce(&mut Self),
    ) {
        let index = self.module.place(header.index, header.start.span);
        let (counter, compared) = (
            self.watched_index(&index),
            self.operand(&index.convert(&header.bound.ty)),
        );
        let test = match (header.test, header.step.as_int()) {
            (LoopTest::Less, _) => format!("{compared} < {bound}"),
            (LoopTest::Greater, _) => format!("{compared} > {bound}"),
            (LoopTest::LessEqual, _) | (LoopTest::Towards, Some(0..)) => {
                format!("{compared} <= {bound}")
            }
            (LoopTest::GreaterEqual, _) | (LoopTest::Towards, Some(_)) => {
                format!("{compared} >= {bound}")
            }
            (LoopTest::Towards, None) => {
                format!("{step} > 0 ? {compared} <= {bound} : {compared} >= {bound}")
            }
        };
        let advance = if header.step.as_int() == Some(1) {
            format!("{counter}++")
        } else {
            format!("{counter} += {step}")
        };
        if header.facts.is_vector {
            self.vector_directive(header);
        }
        let head = format!(
            "for ({counter} = {}; {test}; {advance})",
            self.expr(&header.start)
        );
        self.braces(head, body);
    }

    fn switch(&mut self, value: &Expr, cases: &[Case], default: Label) {
        self.braces("", |out| {
            let line = format!(
                "const {} accc_value = {};",
                out.spell(&value.ty),
                out.expr(value)
            );
            out.line(line);
            for case in cases {
                let [low, high] = [case.values.start(), case.values.end()]
                    .map(|&end| out.expr(&Expr::int(end, value.ty.clone(), value.span)));
                let test = if low == high {
                    format!("accc_value == {low}")
                } else {
                    format!("{low} <= accc_value && accc_value <= {high}")
                };
                out.line(format!("if ({test}) {}", out.goto(case.label)));
            }
            out.line(out.goto(default));
        });
    }

    fn atomic(&mut self, atomic: &Atomic) -> String {
        let ty = &atomic.target.ty;
        let (address, old) = (
            self.expr(&atomic.target.clone().address()),
            self.variable(atomic.old),
        );
        let address = self.watched_target(atomic, address);
        let is_wide = ty.bytes(&self.module.records) > Some(8);
        let operation = atomic
            .new
            .as_ref()
            .and_then(|new| native_operation(new, atomic.old));
        let gathered = self
            .bins
            .iter()
            .find(|&&array| atomic.target.mentions(array));
        match (self.dialect, &atomic.new, operation) {
            (_, _, Some((_, operand))) if let Some(&array) = gathered => {
                let array = self.name(array);
                format!(
                    "accc_bins_{array}.add({array}, {address}, {});",
                    self.expr(&operand)
                )
            }
            (Dialect::Cuda, None, _) => format!("{old} = accc_atomic_load({address});"),
            (Dialect::Cuda, _, Some((name, operand))) => format!(
                "{old} = accc_atomic_{name}({address}, {});",
                self.expr(&operand)
            ),
            (Dialect::Cuda, Some(new), None) => {
                // `old` may live in memory, and so cannot itself be the parameter.
                let (spelling, new) = (self.spell(ty), self.expr(new));
                format!(
                    "{old} = accc_atomic_update({address}, [&]({spelling} accc_seen) -> {spelling} {{ {old} = accc_seen; return {new}; }});"
                )
            }
            (Dialect::C, None, _) if is_wide => {
                format!("ACCC_LOCKED_UPDATE({address}, {old}, {old});")
            }
            (Dialect::C, None, _) => format!("__atomic_load({address}, &{old}, __ATOMIC_SEQ_CST);"),
            (Dialect::C, _, Some((name @ ("add" | "and" | "or" | "xor"), operand)))
                if ty.is_integer() && !is_wide =>
            {
                format!(
                    "{old} = __atomic_fetch_{name}({address}, {}, __ATOMIC_SEQ_CST);",
                    self.expr(&operand)
                )
            }
            (Dialect::C, Some(new), _) => format!(
                "ACCC_{}_UPDATE({address}, {old}, {});",
                if is_wide { "LOCKED" } else { "ATOMIC" },
                self.expr(new)
            ),
        }
    }

    fn goto(&self, label: Label) -> String {
        format!("goto label_{}_{};", label.0, self.versions)
    }
}

/// The hardware's name for an atomic update, and its operand, where it has one.
fn native_operation(new: &Expr, old: VarId) -> Option<(&'static str, Expr)> {
    if !new.mentions(old) {
        return Some(("exchange", new.clone()));
    }
    let ExprKind::Binary(op, left, right) = &new.kind else {
        return None;
    };
    let operand = match (
        left.as_variable() == Some(old),
        right.as_variable() == Some(old),
    ) {
        (true, _) if !right.mentions(old) => right,
        (_, true) if !left.mentions(old) && *op != BinaryOp::Subtract => left,
        _ => return None,
    };
    let name = match (op, &new.ty) {
        (_, Type::Bool | Type::Complex(_) | Type::Pointer(_)) => return None,
        (BinaryOp::Subtract, _) => {
            return Some((
                "add",
                Expr::new(
                    ExprKind::Unary(accc_ir::UnaryOp::Negate, operand.clone()),
                    new.ty.clone(),
                    new.span,
                ),
            ));
        }
        (BinaryOp::Add, _) => "add",
        (BinaryOp::Min, _) => "min",
        (BinaryOp::Max, _) => "max",
        (BinaryOp::BitAnd, _) => "and",
        (BinaryOp::BitOr, _) => "or",
        (BinaryOp::BitXor, _) => "xor",
        _ => return None,
    };
    Some((name, Expr::clone(operand)))
}
