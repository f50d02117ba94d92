//! Parses one expression with tree-sitter-fortran, into a tree that holds only what accc types.

use std::iter::Peekable;

use accc_directive::{Result, unsupported};
use accc_source::{Diagnostic, Span};
use tree_sitter::{Node, Parser};

use super::piece::Piece;

/// The deepest expression that is read, counting each operator of a chain. Passes recurse on it.
pub const MAX_DEPTH: usize = 400;

/// Makes a program of an expression, since the grammar has no other way in.
const BEFORE: &str = "v=";
const AFTER: &str = "\nend\n";

#[derive(Debug)]
pub struct Expression<'a> {
    pub kind: Kind<'a>,
    pub span: Span,
}

#[derive(Debug)]
pub enum Kind<'a> {
    Number(Piece<'a>),
    Logical(Piece<'a>),
    /// A constant in quotes, with any prefix.
    Text(Piece<'a>),
    /// What lies between an array constructor's brackets.
    Constructor(Piece<'a>),
    /// Of an array element or a constant; that of a name is a `Reference`.
    Substring(Box<Expression<'a>>, Vec<Argument<'a>>),
    Complex(Box<[Expression<'a>; 2]>),
    /// A name, with the subscripts or actual arguments that follow it.
    Reference(&'a str, Option<Vec<Argument<'a>>>),
    /// A designator with a `%` in it, whose parts are read apart.
    Component(Piece<'a>),
    /// A designator in parentheses, which is a value and no variable.
    Copy(Box<Expression<'a>>),
    /// A unary operator of the program's own, or `+`.
    Defined(&'a str, Box<Expression<'a>>),
    Negate(Box<Expression<'a>>),
    Not(Box<Expression<'a>>),
    Binary(&'a str, Box<[Expression<'a>; 2]>),
}

#[derive(Debug)]
pub enum Argument<'a> {
    Value(Expression<'a>),
    Keyword(&'a str, Expression<'a>),
    /// Start, end and stride.
    Triplet([Option<Expression<'a>>; 3]),
}

pub fn parse(text: Piece<'_>) -> Result<Expression<'_>> {
    // The grammar takes many names for keywords, so it is shown a harmless one of the same length.
    let mut masked = text.code().as_bytes().to_vec();
    text.name_ranges().for_each(|name| masked[name].fill(b'v'));
    mask_constants(text.code(), &mut masked);
    let program = [BEFORE.as_bytes(), &masked, AFTER.as_bytes()].concat();
    let mut parser = Parser::new();
    let tree = parser
        .set_language(&tree_sitter_fortran::LANGUAGE.into())
        .ok()
        .and_then(|()| parser.parse(program, None));
    let reader = Reader { text };
    let value = tree
        .as_ref()
        .map(|tree| tree.root_node())
        .filter(|root| !root.has_error())
        .and_then(|root| {
            root.named_child(0)?
                .named_child(0)?
                .child_by_field_name("right")
        })
        .filter(|value| value.byte_range().len() == masked.len());
    reader.expression(value.ok_or_else(|| reader.unreadable())?, 0)
}

/// Makes a name of each constructor and each constant in quotes, which are read apart.
fn mask_constants(code: &str, masked: &mut [u8]) {
    let (code, mut depth, mut quote) = (code.as_bytes(), 0_usize, None);
    for (at, &byte) in code.iter().enumerate() {
        let was_inside = depth > 0 || quote.is_some();
        match (byte, &code[..at], &code[at + 1..]) {
            (b'[', ..) | (b'(', _, [b'/', ..]) => depth += 1,
            (b']', ..) | (b')', [.., b'/'], _) => depth = depth.saturating_sub(1),
            (b'\'' | b'"', ..) => quote = quote.xor(Some(byte)),
            _ => {}
        }
        if was_inside || depth > 0 || quote.is_some() {
            masked[at] = b'v';
        }
    }
}

fn name_or_constant(piece: Piece<'_>) -> Kind<'_> {
    let (code, length) = (piece.code(), piece.code().len());
    match code.as_bytes() {
        [b'[', .., b']'] => Kind::Constructor(piece.slice(1..length - 1)),
        [b'(', b'/', .., b'/', b')'] => Kind::Constructor(piece.slice(2..length - 2)),
        [.., b'\'' | b'"'] => Kind::Text(piece),
        _ => Kind::Reference(code, None),
    }
}

pub fn too_deep(span: Span) -> Diagnostic {
    let message =
        format!("nesting in this expression passes the limit of {MAX_DEPTH} operations; split it");
    Diagnostic::error("too-complex", span, message)
}

struct Reader<'a> {
    text: Piece<'a>,
}

/// An operator or an operand, in the order written.
enum Term<'a> {
    Operator(Piece<'a>),
    Operand(Expression<'a>),
}

type Terms<'a> = Peekable<std::vec::IntoIter<Term<'a>>>;

impl<'a> Reader<'a> {
    fn piece(&self, node: Node) -> Piece<'a> {
        let inside = |offset: usize| {
            offset
                .saturating_sub(BEFORE.len())
                .min(self.text.code().len())
        };
        self.text
            .slice(inside(node.start_byte())..inside(node.end_byte()))
    }

    fn unreadable(&self) -> Diagnostic {
        let message = format!("cannot read `{}` as an expression", self.text.code());
        Diagnostic::error("syntax", self.text.span(), message)
    }

    fn child(&self, node: Node, index: u32, depth: usize) -> Result<Expression<'a>> {
        self.expression(
            node.named_child(index).ok_or_else(|| self.unreadable())?,
            depth + 1,
        )
    }

    fn pair(&self, node: Node, depth: usize) -> Result<Box<[Expression<'a>; 2]>> {
        Ok(Box::new([
            self.child(node, 0, depth)?,
            self.child(node, 1, depth)?,
        ]))
    }

    fn expression(&self, node: Node, depth: usize) -> Result<Expression<'a>> {
        let piece = self.piece(node);
        let span = piece.span();
        if depth > MAX_DEPTH {
            return Err(too_deep(self.text.span()));
        }
        let kind = match node.kind() {
            "number_literal" => Kind::Number(piece),
            "boolean_literal" => Kind::Logical(piece),
            "complex_literal" => Kind::Complex(self.pair(node, depth)?),
            "identifier" if !piece.code().ends_with(']') || piece.code().starts_with('[') => {
                name_or_constant(piece)
            }
            "derived_type_member_expression" => Kind::Component(piece),
            "call_expression" if { piece }.until(b'%').is_some() => Kind::Component(piece),
            "call_expression" => self.reference(node, depth)?,
            "parenthesized_expression" => {
                let inner = self.child(node, 0, depth)?;
                match inner.kind {
                    Kind::Reference(..) | Kind::Component(_) | Kind::Substring(..) => {
                        Kind::Copy(inner.into())
                    }
                    _ => return Ok(inner),
                }
            }
            _ if is_operation(node) => return self.operations(node, depth),
            _ => return Err(self.refuse(node)),
        };
        Ok(Expression { kind, span })
    }

    fn refuse(&self, node: Node) -> Diagnostic {
        let piece = self.piece(node);
        unsupported(
            piece.span(),
            format!("the expression `{}`", String::from_utf8_lossy(piece.text())),
        )
    }

    fn reference(&self, node: Node, depth: usize) -> Result<Kind<'a>> {
        match node.named_children(&mut node.walk()).collect::<Vec<_>>()[..] {
            [whole, list] if matches!(whole.kind(), "identifier" | "call_expression") => {
                let mut arguments = Vec::new();
                for argument in list.named_children(&mut list.walk()) {
                    arguments.push(self.argument(argument, depth + 1)?);
                }
                let whole = self.expression(whole, depth + 1)?;
                Ok(match whole.kind {
                    Kind::Reference(name, None) => Kind::Reference(name, Some(arguments)),
                    _ => Kind::Substring(Box::new(whole), arguments),
                })
            }
            [component, _] => Err(self.refuse(component)),
            _ => Err(self.refuse(node)),
        }
    }

    fn argument(&self, node: Node, depth: usize) -> Result<Argument<'a>> {
        Ok(match (node.kind(), node.child_by_field_name("name")) {
            ("keyword_argument", Some(name)) => {
                Argument::Keyword(self.piece(name).code(), self.child(node, 1, depth)?)
            }
            ("extent_specifier", _) => {
                let (mut parts, mut colons) = ([None, None, None], 0);
                for part in node.children(&mut node.walk()) {
                    match parts.get_mut(colons) {
                        Some(slot) if part.is_named() => {
                            *slot = Some(self.expression(part, depth)?)
                        }
                        _ => colons += 1,
                    }
                }
                Argument::Triplet(parts)
            }
            _ => Argument::Value(self.expression(node, depth)?),
        })
    }

    /// Groups a chain of operators afresh: the grammar gets `a**b**c`, `a//b//c` and `.op. a > b` wrong.
    fn operations(&self, chain: Node, depth: usize) -> Result<Expression<'a>> {
        let (mut terms, mut pending) = (Vec::new(), vec![(chain, depth)]);
        while let Some((node, depth)) = pending.pop() {
            if is_operation(node) {
                let children: Vec<_> = node.children(&mut node.walk()).collect();
                pending.extend(children.into_iter().rev().map(|it| (it, depth + 1)));
            } else if node.is_named() && node.kind() != "user_defined_operator" {
                terms.push(Term::Operand(self.expression(node, depth)?));
            } else {
                terms.push(Term::Operator(self.piece(node)));
            }
        }
        operation(&mut terms.into_iter().peekable(), Binding::Defined)
            .ok_or_else(|| self.unreadable())
    }
}

fn is_operation(node: Node) -> bool {
    matches!(
        node.kind(),
        "math_expression"
            | "unary_expression"
            | "concatenation_expression"
            | "relational_expression"
            | "logical_expression"
    )
}

/// How tightly a binary operator binds, loosest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Binding {
    Defined,
    Equivalence,
    Or,
    And,
    Comparison,
    Concatenation,
    Sum,
    Product,
    Power,
}

impl Binding {
    pub fn of(operator: &str) -> Self {
        match operator {
            ".eqv." | ".neqv." | ".xor." => Self::Equivalence,
            ".or." => Self::Or,
            ".and." => Self::And,
            "==" | "/=" | "<" | "<=" | ">" | ">=" => Self::Comparison,
            ".eq." | ".ne." | ".lt." | ".le." | ".gt." | ".ge." => Self::Comparison,
            "//" => Self::Concatenation,
            "+" | "-" => Self::Sum,
            "*" | "/" => Self::Product,
            "**" => Self::Power,
            _ => Self::Defined,
        }
    }

    /// The loosest that the right operand may hold. Only `**` groups from the right.
    fn on_right(self) -> Self {
        match self {
            Self::Defined => Self::Equivalence,
            Self::Equivalence => Self::Or,
            Self::Or => Self::And,
            Self::And => Self::Comparison,
            Self::Comparison => Self::Concatenation,
            Self::Concatenation => Self::Sum,
            Self::Sum => Self::Product,
            Self::Product | Self::Power => Self::Power,
        }
    }
}

fn join<'a>(left: Expression<'a>, operator: Piece<'a>, right: Expression<'a>) -> Expression<'a> {
    Expression {
        span: left.span.to(right.span),
        kind: Kind::Binary(operator.code(), Box::new([left, right])),
    }
}

/// Reads on while the operators bind at least as tightly as `loosest`.
fn operation<'a>(terms: &mut Terms<'a>, loosest: Binding) -> Option<Expression<'a>> {
    let mut left = prefixed(terms, loosest)?;
    let binds = |it: &Term| matches!(it, Term::Operator(it) if Binding::of(it.code()) >= loosest);
    while let Some(Term::Operator(operator)) = terms.next_if(binds) {
        let right = operation(terms, Binding::of(operator.code()).on_right())?;
        left = join(left, operator, right);
    }
    Some(left)
}

/// An operand, or a unary operator with all that it applies to.
fn prefixed<'a>(terms: &mut Terms<'a>, loosest: Binding) -> Option<Expression<'a>> {
    let operator = match terms.next()? {
        Term::Operand(operand) => return Some(operand),
        Term::Operator(operator) => operator,
    };
    let operand = Box::new(match operator.code() {
        ".not." => operation(terms, Binding::Comparison),
        // In `a / -b * c`, which is an extension, the sign stops short of the product.
        "+" | "-" if loosest == Binding::Power => operation(terms, Binding::Power),
        "+" | "-" => operation(terms, Binding::Product),
        _ => prefixed(terms, Binding::Power),
    }?);
    Some(Expression {
        span: operator.span().to(operand.span),
        kind: match operator.code() {
            ".not." => Kind::Not(operand),
            "-" => Kind::Negate(operand),
            other => Kind::Defined(other, operand),
        },
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::lines::normalise;

    fn show(expression: &Expression) -> String {
        match &expression.kind {
            Kind::Number(text)
            | Kind::Logical(text)
            | Kind::Text(text)
            | Kind::Constructor(text) => text.code().to_owned(),
            Kind::Complex(parts) => format!("<{} {}>", show(&parts[0]), show(&parts[1])),
            Kind::Reference(name, None) => (*name).to_owned(),
            Kind::Reference(name, Some(arguments)) => format!("{name}#{}", arguments.len()),
            Kind::Substring(whole, _) => format!("{}#", show(whole)),
            Kind::Component(text) => text.code().to_owned(),
            Kind::Defined(operator, operand) => format!("({operator}{})", show(operand)),
            Kind::Copy(inner) => format!("({})", show(inner)),
            Kind::Negate(operand) => format!("(-{})", show(operand)),
            Kind::Not(operand) => format!("(!{})", show(operand)),
            Kind::Binary(operator, sides) => {
                format!("({} {operator} {})", show(&sides[0]), show(&sides[1]))
            }
        }
    }

    #[test]
    fn operators_group_as_in_gfortran() {
        for (text, grouped) in [
            ("a**b**c", "(a ** (b ** c))"),
            ("-a**2 + b", "((-(a ** 2)) + b)"),
            ("a / -b * c", "((a / (-b)) * c)"),
            ("a ** -b * c", "((a ** (-b)) * c)"),
            ("a + b .x. .y. c * d", "((a + b) .x. ((.y.c) * d))"),
            ("a .x. b > c", "(a .x. (b > c))"),
            ("a > b .x. c", "((a > b) .x. c)"),
            ("-m%c(i)%x(j) * s%t", "(-(m%c(i)%x(j) * s%t))"),
            ("a // b + c // d", "((a // (b + c)) // d)"),
            (
                "a .or. .y. b > c .and. d",
                "(a .or. (((.y.b) > c) .and. d))",
            ),
            ("a - b - c * d", "((a - b) - (c * d))"),
            (
                "1.eq.n.and..not.x<1.d-3",
                "((1 .eq. n) .and. (!(x < 1.d-3)))",
            ),
            (
                ".not. a .or. b .eqv. .TRUE.",
                "(((!a) .or. b) .eqv. .true.)",
            ),
            (
                "rank(1) * if + null(:, end::2) * (1, -2._dp)",
                "((rank#1 * if) + (null#2 * <1 (-2._dp)>))",
            ),
        ] {
            let lines = normalise(text.as_bytes(), crate::Form::Free).unwrap();
            assert_eq!(show(&parse(Piece::whole(&lines[0])).unwrap()), grouped);
        }
    }
}
