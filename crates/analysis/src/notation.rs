//! Spells expressions and sections as messages show them.

use accc_ir::{BinaryOp, Callee, Expr, ExprKind, Module, Notation, Origin, Type, UnaryOp};

/// The expression without its conversions, and without spaces.
pub fn expression(module: &Module, expr: &Expr) -> String {
    spell(module, expr, 0)
}

/// How tightly a postfix or unary operator binds.
const TIGHTEST: u8 = 9;

fn spell(module: &Module, expr: &Expr, context: u8) -> String {
    let list = |items: &[&Expr]| {
        items
            .iter()
            .map(|item| spell(module, item, 0))
            .collect::<Vec<_>>()
            .join(",")
    };
    let (text, binding) = match &expr.kind {
        ExprKind::Convert(operand) => return spell(module, operand, context),
        ExprKind::Int(value) => (value.to_string(), if *value < 0 { 5 } else { TIGHTEST }),
        ExprKind::Float(value) => (value.to_string(), TIGHTEST),
        ExprKind::Variable(variable) => match &module.variables[*variable].origin {
            Origin::HostValue(text) => (text.replace(' ', ""), TIGHTEST),
            _ => (module.variables[*variable].name.clone(), TIGHTEST),
        },
        ExprKind::Member { record, field } => (member(module, record, *field), TIGHTEST),
        ExprKind::AddressOf(array) if matches!(array.ty, accc_ir::Type::Array { .. }) => {
            return spell(module, array, context);
        }
        ExprKind::Unary(UnaryOp::Negate, operand) => {
            (format!("-{}", spell(module, operand, TIGHTEST)), 5)
        }
        ExprKind::Binary(op @ (BinaryOp::Min | BinaryOp::Max), a, b) => (
            format!("{}({})", format!("{op:?}").to_lowercase(), list(&[a, b])),
            TIGHTEST,
        ),
        ExprKind::Binary(op @ (BinaryOp::ShiftRight | BinaryOp::Remainder), a, b)
            if module.notation == Notation::Fortran =>
        {
            let name = if *op == BinaryOp::Remainder {
                "mod"
            } else {
                "shifta"
            };
            (format!("{name}({})", list(&[a, b])), TIGHTEST)
        }
        ExprKind::Binary(BinaryOp::Multiply, a, b) if a.as_int() == Some(-1) => {
            (format!("-{}", spell(module, b, TIGHTEST)), 6)
        }
        ExprKind::Binary(op, a, b) => {
            let (symbol, binding) = operator(*op);
            (
                format!(
                    "{}{symbol}{}",
                    spell(module, a, binding),
                    spell(module, b, binding + 1)
                ),
                binding,
            )
        }
        ExprKind::Select {
            condition,
            then,
            otherwise,
        } => (
            format!(
                "{}?{}:{}",
                spell(module, condition, 1),
                spell(module, then, 1),
                spell(module, otherwise, 1)
            ),
            0,
        ),
        ExprKind::Call {
            callee: Callee::Library(name),
            ..
        } => (format!("{name}({})", list(&expr.operands())), TIGHTEST),
        _ => ("...".into(), TIGHTEST),
    };
    if binding < context {
        format!("({text})")
    } else {
        text
    }
}

fn member(module: &Module, record: &Expr, field: usize) -> String {
    let name = match record.ty {
        Type::Record(id) => module.records[id].fields[field].name.as_str(),
        _ => "",
    };
    let (parent, link) = match &record.without_conversions().kind {
        ExprKind::Element { base, .. } => (&**base, "->"),
        _ => (record, "."),
    };
    let link = if module.notation == Notation::Fortran {
        "%"
    } else {
        link
    };
    format!("{}{link}{name}", spell(module, parent, TIGHTEST))
}

fn operator(op: BinaryOp) -> (&'static str, u8) {
    use BinaryOp::*;
    match op {
        Multiply => ("*", 6),
        Divide => ("/", 6),
        Remainder => ("%", 6),
        Add => ("+", 5),
        Subtract => ("-", 5),
        ShiftLeft => ("<<", 4),
        ShiftRight => (">>", 4),
        Less => ("<", 3),
        LessEqual => ("<=", 3),
        Greater => (">", 3),
        GreaterEqual => (">=", 3),
        Equal => ("==", 2),
        NotEqual => ("!=", 2),
        BitAnd => ("&", 1),
        BitOr => ("|", 1),
        BitXor => ("^", 1),
        And => ("&&", 1),
        Or => ("||", 1),
        Min | Max | MakeComplex => (",", 0),
    }
}

/// One dimension of a section, in the user's subscripts.
pub enum Bounds {
    /// The slowest dimension's bounds run through this one too, so they are no subscripts.
    Flattened,
    /// With the extent, where it is worth showing.
    Whole(Option<Expr>),
    Part {
        first: Expr,
        last: Expr,
        count: Expr,
    },
}

/// `a[1:n-2][:m]` or `a(:,2:n-1)`, from bounds listed slowest first.
pub fn section(module: &Module, name: &str, bounds: &[Bounds]) -> String {
    let text = |expr: &Expr| expression(module, expr);
    let is_flat = matches!(bounds.last(), Some(Bounds::Flattened));
    let parts = bounds.iter().map(|bounds| match (module.notation, bounds) {
        _ if is_flat => ":".into(),
        (Notation::C, Bounds::Whole(Some(count))) => format!(":{}", text(count)),
        (_, Bounds::Whole(_) | Bounds::Flattened) => ":".into(),
        (Notation::C, Bounds::Part { first, count, .. }) if first.as_int() == Some(0) => {
            format!(":{}", text(count))
        }
        (Notation::C, Bounds::Part { first, count, .. }) => {
            format!("{}:{}", text(first), text(count))
        }
        (Notation::Fortran, Bounds::Part { first, last, .. }) => {
            format!("{}:{}", text(first), text(last))
        }
    });
    match module.notation {
        Notation::Fortran if !bounds.is_empty() => {
            format!("{name}({})", parts.rev().collect::<Vec<_>>().join(","))
        }
        _ => parts.fold(name.to_owned(), |text, part| format!("{text}[{part}]")),
    }
}
