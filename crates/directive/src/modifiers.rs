//! The modifiers of data clauses, as in `copyin(always, readonly: a)`.

use accc_ir::DataAction::{Copy, CopyIn, CopyOut, Create};
use accc_ir::{DataAction, DataModifiers};

use crate::check::{Clause, invalid, keyword};
use crate::tables::ClauseKind;
use crate::{Directive, Kind, Result};

const MODIFIERS: &[(&str, &[DataAction])] = &[
    ("always", &[Copy, CopyIn, CopyOut]),
    ("alwaysin", &[Copy, CopyIn]),
    ("alwaysout", &[Copy, CopyOut]),
    ("capture", &[Copy, CopyIn, CopyOut, Create]),
    ("readonly", &[CopyIn]),
    ("zero", &[CopyOut, Create]),
];

/// Moves what stands before the colon from the clause's arguments to its modifiers.
pub fn take(clause: &mut Clause, name: &str, directive: &Directive) -> Result<()> {
    let labelled = clause.arguments.iter().position(|it| it.label.is_some());
    let (ClauseKind::Data(action), Some(first)) = (clause.kind, labelled) else {
        return Ok(());
    };
    let mut words: Vec<_> = clause.arguments.drain(..first).map(|it| it.value).collect();
    words.extend(clause.arguments[0].label.take());
    let mut seen = Vec::new();
    for word in words {
        let modifier = keyword(&word, directive.notation);
        let is_structured = matches!(
            directive.kind,
            Kind::Compute(_) | Kind::Combined(_) | Kind::Data
        );
        let fault = match MODIFIERS.iter().find(|(known, _)| *known == modifier) {
            None => format!("unexpected `{}` before the colon in `{name}`", word.text),
            Some((_, actions)) if !actions.contains(&action) || name == "device_resident" => {
                format!("the `{modifier}` modifier is not allowed in `{name}`")
            }
            Some(("capture", _)) if !is_structured && action != Copy => {
                format!(
                    "the `capture` modifier is not allowed on `{}`",
                    directive.name
                )
            }
            Some(_) if seen.contains(&modifier) => {
                format!("the `{modifier}` modifier may appear only once in a clause")
            }
            Some(_) => {
                seen.push(modifier);
                continue;
            }
        };
        return Err(invalid(word.span, fault));
    }
    let has = |wanted: &str| seen.iter().any(|modifier| modifier == wanted);
    clause.modifiers = DataModifiers {
        always_in: has("alwaysin") || has("always") && action != CopyOut,
        always_out: has("alwaysout") || has("always") && action != CopyIn,
        zero: has("zero"),
        capture: has("capture"),
        ..DataModifiers::default()
    };
    Ok(())
}

/// For data that two clauses name.
pub fn union(first: DataModifiers, second: DataModifiers) -> DataModifiers {
    DataModifiers {
        always_in: first.always_in || second.always_in,
        always_out: first.always_out || second.always_out,
        zero: first.zero || second.zero,
        capture: first.capture || second.capture,
        keeps_neighbours: first.keeps_neighbours || second.keeps_neighbours,
        ..DataModifiers::default()
    }
}
