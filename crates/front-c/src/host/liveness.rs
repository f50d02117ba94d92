//! Finds the host scalars whose value at the end of a compute region is never read.
//!
//! A function becomes a graph of its reads and plain assignments. A variable is live wherever a
//! walk backwards from one of its reads arrives without passing an assignment to it. What a
//! region or a `loop` assigns may be a private copy, so it hides nothing from the code after it.

use std::collections::{HashMap, HashSet};

use accc_directive::Kind;
use accc_source::Span;

use crate::lower::Lowerer;
use crate::syntax::ast::{Directed, Expr, ExprKind, External, Label, Stmt, StmtKind, Target};
use crate::syntax::names::EntityId;
use crate::syntax::token::{Kind as TokenKind, Tokens, starting_within};
use crate::usage::mentions;

#[derive(Default)]
struct Node {
    predecessors: Vec<usize>,
    assigns: Option<EntityId>,
    /// The offset of the directive of the region that ends here.
    ends_region: Option<u32>,
}

#[derive(Default)]
pub struct Liveness {
    nodes: Vec<Node>,
    reads: HashMap<EntityId, Vec<usize>>,
    /// What is read outside the bodies of compute regions, or by a clause.
    pub read_on_host: HashSet<EntityId>,
}

struct Builder<'l, 'a> {
    lowerer: &'l Lowerer<'a>,
    graph: Liveness,
    current: usize,
    is_in_region: bool,
    targets: HashMap<Target, usize>,
    /// For each switch around the current statement: its node, and whether it has a `default`.
    switches: Vec<(usize, bool)>,
}

impl Liveness {
    /// `None` if the function can jump or read in ways that the graph would not show.
    pub fn new(lowerer: &Lowerer, function: &External) -> Option<Self> {
        let syntax = &lowerer.syntax;
        let returns_twice = syntax.tokens.within(function.span).iter().any(|token| {
            let name = syntax.text(token.span);
            name.ends_with(b"setjmp") || name.ends_with(b"context") || name == b"vfork"
        });
        let has_cleanup = syntax
            .tokens
            .attributes_within(function.span)
            .iter()
            .any(|attribute| matches!(attribute.name, b"cleanup" | b"[["));
        if function.has_hidden_flow || returns_twice || has_cleanup {
            return None;
        }
        let mut builder = Builder {
            lowerer,
            graph: Self::default(),
            current: 0,
            is_in_region: false,
            targets: HashMap::new(),
            switches: Vec::new(),
        };
        builder.unreachable();
        builder.statement(function.definition.as_ref()?.body.as_ref()?);
        // Another pragma, such as OpenMP's, may read what it names at any time.
        builder.current = builder.node(
            (0..builder.graph.nodes.len())
                .filter(|&node| builder.graph.nodes[node].ends_region.is_some())
                .collect(),
        );
        for &pragma in starting_within(&syntax.tokens.pragmas, function.span, |pragma| pragma.start)
        {
            builder.read_clauses(pragma);
        }
        Some(builder.graph)
    }

    /// The regions, by their directives' offsets, at whose end the variable is live.
    pub fn regions_where_live(&self, variable: EntityId) -> HashSet<u32> {
        let mut pending = self.reads.get(&variable).cloned().unwrap_or_default();
        let (mut seen, mut regions) = (HashSet::new(), HashSet::new());
        while let Some(index) = pending.pop() {
            let node = &self.nodes[index];
            if node.assigns != Some(variable) && seen.insert(index) {
                regions.extend(node.ends_region);
                pending.extend(&node.predecessors);
            }
        }
        regions
    }
}

impl Builder<'_, '_> {
    fn node(&mut self, predecessors: Vec<usize>) -> usize {
        self.graph.nodes.push(Node {
            predecessors,
            ..Node::default()
        });
        self.graph.nodes.len() - 1
    }

    fn advance(&mut self) -> usize {
        self.current = self.node(vec![self.current]);
        self.current
    }

    fn unreachable(&mut self) {
        self.current = self.node(Vec::new());
    }

    fn edge(&mut self, from: usize, to: usize) {
        self.graph.nodes[to].predecessors.push(from);
    }

    fn jump(&mut self, from: usize, target: Target) -> usize {
        let to = self
            .targets
            .get(&target)
            .copied()
            .unwrap_or_else(|| self.node(Vec::new()));
        self.targets.insert(target, to);
        self.edge(from, to);
        to
    }

    fn land(&mut self, target: Target) {
        self.current = self.jump(self.current, target);
    }

    fn read_all(&mut self, variables: Vec<EntityId>) {
        let node = self.advance();
        if !self.is_in_region {
            self.graph.read_on_host.extend(&variables);
        }
        variables
            .into_iter()
            .for_each(|variable| self.graph.reads.entry(variable).or_default().push(node));
    }

    fn read(&mut self, span: Span) {
        let syntax = &self.lowerer.syntax;
        self.read_all(
            mentions(syntax, syntax.tokens.within(span))
                .map(|(_, variable)| variable)
                .collect(),
        );
    }

    /// A directive reads every name in it, except those that `private` merely lists.
    fn read_clauses(&mut self, text: Span) {
        let syntax = &self.lowerer.syntax;
        let tokens = Tokens::new(syntax.source, text).list;
        let mut listed = HashSet::new();
        for (index, _) in tokens
            .iter()
            .enumerate()
            .filter(|(_, token)| syntax.text(token.span) == b"private")
        {
            let list = tokens[index + 1..]
                .iter()
                .skip(1)
                .take_while(|token| matches!(token.kind, TokenKind::Name | TokenKind::Fixed(",")));
            let end = index + 2 + list.count();
            let is_closed = tokens
                .get(end)
                .is_some_and(|token| token.kind == TokenKind::Fixed(")"));
            listed.extend(index + 2..end - usize::from(!is_closed));
        }
        self.read_all(
            mentions(syntax, &tokens)
                .filter(|(index, _)| !listed.contains(index))
                .map(|(_, variable)| variable)
                .collect(),
        );
    }

    fn assign(&mut self, variable: Option<EntityId>) {
        let node = self.advance();
        self.graph.nodes[node].assigns = variable;
    }

    fn expression(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Comma(operands) => {
                operands.iter().for_each(|operand| self.expression(operand))
            }
            ExprKind::Assign(None, operands) if matches!(operands[0].kind, ExprKind::Name) => {
                self.expression(&operands[1]);
                self.assign(self.lowerer.syntax.resolve(operands[0].span));
            }
            _ => self.read(expr.span),
        }
    }

    fn statement(&mut self, statement: &Stmt) {
        let at = statement.span.start;
        match &statement.kind {
            StmtKind::Declaration(list) => {
                self.read(statement.span);
                for name in list
                    .iter()
                    .filter(|declared| declared.initializer.is_some())
                    .filter_map(|declared| declared.name)
                {
                    self.assign(self.lowerer.syntax.outline.names.declared_by(name));
                }
            }
            StmtKind::Expression(expr) => self.expression(expr),
            StmtKind::Block(statements) => {
                statements.iter().for_each(|inner| self.statement(inner))
            }
            StmtKind::If(condition, then, otherwise) => {
                self.expression(condition);
                let fork = self.current;
                self.statement(then);
                let after_then = std::mem::replace(&mut self.current, fork);
                otherwise
                    .iter()
                    .for_each(|otherwise| self.statement(otherwise));
                self.current = self.node(vec![after_then, self.current]);
            }
            StmtKind::Switch(value, body) => {
                self.expression(value);
                self.switches.push((self.current, false));
                self.unreachable();
                self.statement(body);
                if let Some((switch, false)) = self.switches.pop() {
                    self.jump(switch, Target::Break(at));
                }
                self.land(Target::Break(at));
            }
            StmtKind::Loop(written) => {
                written.start.iter().for_each(|start| self.statement(start));
                let head = self.advance();
                if let Some(condition) = &written.condition {
                    self.expression(condition);
                    self.jump(self.current, Target::Break(at));
                }
                self.statement(&written.body);
                self.land(Target::Continue(at));
                written.step.iter().for_each(|step| self.expression(step));
                self.edge(self.current, head);
                self.unreachable();
                self.land(Target::Break(at));
            }
            StmtKind::DoWhile(body, condition) => {
                let head = self.advance();
                self.statement(body);
                self.land(Target::Continue(at));
                self.expression(condition);
                self.edge(self.current, head);
                self.land(Target::Break(at));
            }
            StmtKind::Jump(target) => {
                self.jump(self.current, *target);
                self.unreachable();
            }
            StmtKind::Return(value) => {
                value.iter().for_each(|value| self.expression(value));
                self.unreachable();
            }
            StmtKind::Labelled(label, body) => {
                if let (Label::Case(..) | Label::Default, Some((switch, has_default))) =
                    (label, self.switches.last_mut())
                {
                    *has_default |= matches!(label, Label::Default);
                    let switch = *switch;
                    self.jump(switch, Target::Label(at));
                }
                self.land(Target::Label(at));
                self.statement(body);
            }
            StmtKind::Directed(directed) => self.directed(directed),
        }
    }

    fn directed(&mut self, directed: &Directed) {
        // Past the `#`, the line is tokens like any others.
        self.read_clauses(Span {
            start: directed.line.start + 1,
            ..directed.line
        });
        let before = self.current;
        let directive = self.lowerer.directives.get(&directed.line.start);
        let (kind, was_in_region) = (directive.map(|it| it.kind), self.is_in_region);
        self.is_in_region |= matches!(kind, Some(Kind::Compute(_) | Kind::Combined(_)));
        directed.body.iter().for_each(|body| self.statement(body));
        self.is_in_region = was_in_region;
        match kind {
            Some(Kind::Compute(_) | Kind::Combined(_)) => {
                self.current = self.node(vec![before]);
                self.graph.nodes[self.current].ends_region = Some(directed.line.start);
            }
            Some(Kind::Loop) => self.current = self.node(vec![before, self.current]),
            _ => {}
        }
    }
}
