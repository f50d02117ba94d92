//! Turns the parser's tree into the syntax tree: expressions and initialisers.

use accc_ir::{BinaryOp, UnaryOp};
use tree_sitter::Node;

use super::ast::*;
use super::build::{Builder, children};
use crate::Result;

pub const OPERATORS: &[(&str, BinaryOp)] = &[
    ("+", BinaryOp::Add),
    ("-", BinaryOp::Subtract),
    ("*", BinaryOp::Multiply),
    ("/", BinaryOp::Divide),
    ("%", BinaryOp::Remainder),
    ("&", BinaryOp::BitAnd),
    ("|", BinaryOp::BitOr),
    ("^", BinaryOp::BitXor),
    ("<<", BinaryOp::ShiftLeft),
    (">>", BinaryOp::ShiftRight),
    ("==", BinaryOp::Equal),
    ("!=", BinaryOp::NotEqual),
    ("<", BinaryOp::Less),
    ("<=", BinaryOp::LessEqual),
    (">", BinaryOp::Greater),
    (">=", BinaryOp::GreaterEqual),
    ("&&", BinaryOp::And),
    ("||", BinaryOp::Or),
];

fn binary_operator(spelling: &str) -> Option<BinaryOp> {
    OPERATORS
        .iter()
        .find(|(known, _)| *known == spelling)
        .map(|(_, op)| *op)
}

fn step(operator: &str, place: Box<Expr>, is_postfix: bool) -> ExprKind {
    let op = if operator == "++" {
        BinaryOp::Add
    } else {
        BinaryOp::Subtract
    };
    ExprKind::Step {
        op,
        place,
        is_postfix,
    }
}

fn unary(operator: &str, operand: Box<Expr>) -> ExprKind {
    match operator {
        "&" => ExprKind::Address(operand),
        "*" => ExprKind::Dereference(operand),
        "+" => ExprKind::Plus(operand),
        "-" => ExprKind::Unary(UnaryOp::Negate, operand),
        "~" => ExprKind::Unary(UnaryOp::BitNot, operand),
        "!" => ExprKind::Unary(UnaryOp::Not, operand),
        "__real" => ExprKind::Unary(UnaryOp::RealPart, operand),
        "__imag" => ExprKind::Unary(UnaryOp::ImaginaryPart, operand),
        "sizeof" => ExprKind::SizeOf(operand),
        "_Alignof" => ExprKind::AlignOf(operand),
        _ => step(operator, operand, false),
    }
}

impl Builder<'_> {
    pub fn expression(&mut self, node: Node) -> Result<Expr> {
        self.deeper(node, |this| match (node.kind(), node.named_child(0)) {
            ("parenthesized", Some(inner)) => this.expression(inner),
            _ => Ok(Expr {
                kind: this.expression_kind(node)?,
                span: this.span(node),
            }),
        })
    }

    pub(super) fn optional(&mut self, node: Option<Node>) -> Result<Option<Expr>> {
        node.map(|node| self.expression(node)).transpose()
    }

    fn boxed(&mut self, node: Node) -> Result<Box<Expr>> {
        self.expression(node).map(Box::new)
    }

    fn pair(&mut self, left: Node, right: Node) -> Result<Box<[Expr; 2]>> {
        Ok(Box::new([self.expression(left)?, self.expression(right)?]))
    }

    fn expression_kind(&mut self, node: Node) -> Result<ExprKind> {
        let operator = node
            .child_by_field_name("operator")
            .map_or("", |operator| operator.kind());
        Ok(match (node.kind(), children(node).as_slice()) {
            ("name", _) => ExprKind::Name,
            ("number", _) => ExprKind::Number,
            ("character", _) => ExprKind::Character,
            ("strings", parts) => {
                ExprKind::Strings(parts.iter().map(|&part| self.span(part)).collect())
            }
            ("opaque" | "label_address", _) => {
                self.external.has_hidden_flow = true;
                ExprKind::Opaque
            }
            ("type_name", _) => ExprKind::Type(self.type_name(node, false)?),
            ("unary", &[operand]) => unary(operator, self.boxed(operand)?),
            ("postfix", &[place]) => step(operator, self.boxed(place)?, true),
            ("binary", &[left, right]) => ExprKind::Binary(
                binary_operator(operator).ok_or_else(|| self.unexpected(node))?,
                self.pair(left, right)?,
            ),
            ("assignment", &[left, right]) => ExprKind::Assign(
                binary_operator(operator.trim_end_matches('=')),
                self.pair(left, right)?,
            ),
            ("comma", &[left, right]) => ExprKind::Comma(self.pair(left, right)?),
            ("index", &[left, right]) => ExprKind::Index(self.pair(left, right)?),
            ("conditional", &[condition, ref then @ .., otherwise]) => ExprKind::Conditional(
                self.boxed(condition)?,
                self.optional(then.first().copied())?.map(Box::new),
                self.boxed(otherwise)?,
            ),
            ("cast", &[ty, operand]) => {
                ExprKind::Cast(self.type_name(ty, false)?, self.boxed(operand)?)
            }
            ("literal", &[ty, braces]) => ExprKind::Literal(
                self.type_name(ty, false)?,
                Box::new(self.initializer(braces)?),
            ),
            ("call", &[callee, ref arguments @ ..]) => ExprKind::Call(
                self.boxed(callee)?,
                arguments
                    .iter()
                    .map(|&argument| self.expression(argument))
                    .collect::<Result<_>>()?,
            ),
            ("member", &[record, name]) => {
                let mut record = self.boxed(record)?;
                if operator == "->" {
                    record = Box::new(Expr {
                        span: record.span,
                        kind: ExprKind::Dereference(record),
                    });
                }
                ExprKind::Member(record, self.span(name))
            }
            ("generic", &[selector, ref associations @ ..]) => {
                let mut list = Vec::new();
                for &association in associations {
                    list.push(match *children(association) {
                        [ty, value] => (Some(self.type_name(ty, false)?), self.expression(value)?),
                        [value] => (None, self.expression(value)?),
                        _ => return Err(self.unexpected(association)),
                    });
                }
                ExprKind::Generic(self.boxed(selector)?, list)
            }
            ("statements", &[block]) => {
                self.expression_depth += 1;
                let statements = self.block(block)?;
                self.expression_depth -= 1;
                ExprKind::Statements(statements)
            }
            _ => return Err(self.unexpected(node)),
        })
    }

    pub(super) fn initializer(&mut self, node: Node) -> Result<Initializer> {
        if node.kind() != "braces" {
            return self.expression(node).map(Initializer::Single);
        }
        let mut entries = Vec::new();
        for entry in children(node) {
            let mut designators = Vec::new();
            for part in children(entry) {
                match (part.kind(), part.named_child(0)) {
                    ("member_designator", Some(name)) => {
                        designators.push(Designator::Member(self.span(name)))
                    }
                    ("index_designator", Some(first)) => designators.push(Designator::Index(
                        self.expression(first)?,
                        self.optional(part.named_child(1))?,
                    )),
                    _ => {}
                }
            }
            let value = self.field(entry, "value")?;
            entries.push((
                designators,
                self.deeper(value, |this| this.initializer(value))?,
            ));
        }
        Ok(Initializer::Braces(entries, self.span(node)))
    }
}
