//! The `reduction` clause: its operators, and the types that each takes.

use accc_ir::BinaryOp::{self, Add, And, BitAnd, BitOr, BitXor, Max, Min, Multiply, Or};
use accc_ir::{Notation, Reduction, Type};

use crate::check::{Clause, invalid, is_name, keyword};
use crate::{Language, Named, Result, unsupported};

/// Each operator with its spellings in C and in Fortran.
const OPERATORS: &[(BinaryOp, &str, &str)] = &[
    (Add, "+", "+"),
    (Multiply, "*", "*"),
    (Max, "max", "max"),
    (Min, "min", "min"),
    (BitAnd, "&", "iand"),
    (BitOr, "|", "ior"),
    (BitXor, "^", "ieor"),
    (And, "&&", ".and."),
    (Or, "||", ".or."),
];

pub fn reductions(
    clause: &Clause,
    notation: Notation,
    language: &mut dyn Language,
) -> Result<Vec<Reduction>> {
    let (op, spelling) = operator(clause, notation)?;
    let mut reductions = Vec::new();
    for argument in &clause.arguments {
        let (name, span) = (&argument.value.text, argument.value.span);
        if !is_name(&argument.value) {
            let what = format!("a reduction on an element, section or member (`{name}`)");
            return Err(unsupported(span, what));
        }
        let named = language.variable(&argument.value)?;
        match named.ty {
            Type::Array { .. } => {
                return Err(unsupported(
                    span,
                    format!("a reduction on the array `{name}`"),
                ));
            }
            Type::Record(_) => {
                return Err(unsupported(
                    span,
                    format!("a reduction on the structure `{name}`"),
                ));
            }
            _ => {}
        }
        if let Some(needed) = unmet_need(op, &named, notation) {
            let message = format!("`reduction({spelling}:{name})` needs {needed} variable");
            return Err(invalid(span, message));
        }
        reductions.push(Reduction {
            op,
            variable: named.variable,
            implicit: false,
            span,
        });
    }
    Ok(reductions)
}

fn operator(clause: &Clause, notation: Notation) -> Result<(BinaryOp, String)> {
    let first = &clause.arguments[0];
    let label = first.label.as_ref().ok_or_else(|| {
        invalid(
            first.value.span,
            "`reduction` needs an operator, as in `reduction(+:sum)`",
        )
    })?;
    let written = keyword(label, notation);
    let known = OPERATORS.iter().map(|&(op, c, fortran)| match notation {
        Notation::C => (op, c),
        Notation::Fortran => (op, fortran),
    });
    if let Some((op, _)) = known.clone().find(|(_, spelling)| *spelling == written) {
        return Ok((op, written));
    }
    if notation == Notation::Fortran && matches!(written.as_str(), ".eqv." | ".neqv.") {
        return Err(unsupported(
            label.span,
            format!("the reduction operator `{written}`"),
        ));
    }
    let choices = known
        .map(|(_, spelling)| spelling)
        .collect::<Vec<_>>()
        .join(" ");
    let message = format!("unknown reduction operator `{written}`; the operators are {choices}");
    Err(invalid(label.span, message))
}

/// What kind of variable the operator needs, where this one is not of that kind.
fn unmet_need(op: BinaryOp, named: &Named, notation: Notation) -> Option<&'static str> {
    let is_number = named.ty.is_arithmetic() && !named.is_logical;
    let (fits, needed) = match op {
        And | Or if notation == Notation::Fortran => (named.is_logical, "a logical"),
        Min | Max => (
            is_number && !matches!(named.ty, Type::Complex(_)),
            "an integer or real",
        ),
        BitAnd | BitOr | BitXor => (
            is_number && matches!(named.ty, Type::Int { .. } | Type::Bool),
            "an integer",
        ),
        _ => (is_number, "a numeric"),
    };
    (!fits).then_some(needed)
}
