//! `atomic` in host code, which several threads may run.

use crate::atomic::{Access, Change};
use crate::syntax::ast::Expr;
use crate::syntax::{OPERATORS, Syntax};

/// What is too wide to swap takes the lock of libgomp, as in multicore code.
/// 5 is `__ATOMIC_SEQ_CST`: spliced text is not preprocessed again.
const TEMPLATE: &str = include_str!("atomic.c");
const SWAP: &str = "__atomic_compare_exchange(__accc_target, &__accc_old, &__accc_new, 0, 5, 5)";

/// One line of C that makes the access.
pub fn text(syntax: &Syntax, access: &Access) -> Vec<u8> {
    let written = |expr: &Expr| -> Vec<u8> {
        let lines = syntax
            .text(expr.span)
            .split(|&byte| byte == b'\n')
            .filter(|line| !line.starts_with(b"#"));
        [b"(", &*lines.collect::<Vec<_>>().join(&b' '), b")"].concat()
    };
    let mut operands = Vec::new();
    let mut evaluate = |expr: &Expr| {
        let name = format!("__accc_operand{}", expr.span.start);
        // The comma makes a value of a bit-field, which `__auto_type` would refuse.
        operands.extend(
            [
                format!("__auto_type {name} = ((void)0, ").as_bytes(),
                &written(expr),
                b"); ",
            ]
            .concat(),
        );
        name
    };
    let new = match &access.change {
        Change::None => String::new(),
        Change::Write(value) => evaluate(value),
        Change::Update(operations) => {
            operations
                .iter()
                .fold("__accc_old".to_owned(), |value, operation| {
                    let operand = operation.operand.map_or("1".to_owned(), &mut evaluate);
                    let operator = OPERATORS
                        .iter()
                        .find(|(_, op)| *op == operation.op)
                        .map_or("", |(spelling, _)| spelling);
                    if operation.is_operand_first {
                        format!("({operand} {operator} {value})")
                    } else {
                        format!("({value} {operator} {operand})")
                    }
                })
        }
    };
    let capture = access.capture.as_ref().map(|capture| {
        [
            &*written(capture.place),
            if capture.takes_old {
                b" = __accc_old"
            } else {
                b" = __accc_new"
            },
        ]
        .concat()
    });
    let parts = TEMPLATE.split('@').map(|part| match part {
        "TARGET" => written(access.target),
        "OPERANDS" => operands.clone(),
        "COMPARE_AND_SWAP" | "STORE" if matches!(access.change, Change::None) => Vec::new(),
        "COMPARE_AND_SWAP" => format!("do __accc_new = {new}; while (!{SWAP});").into(),
        "STORE" => format!("*__accc_target = __accc_new = {new};").into(),
        "CAPTURE" => capture.clone().unwrap_or_default(),
        code => code.replace('\n', " ").into(),
    });
    parts.flatten().collect()
}
