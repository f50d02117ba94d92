//! Declares `external` the procedures that share a name with an intrinsic which `-std=` has hidden.
//!
//! The splice is compiled with all of gfortran's intrinsics, and device code knows many of them.

use std::collections::{BTreeMap, BTreeSet};

use accc_source::SourceMap;

use super::comparisons::apply;
use crate::modules::Imports;
use crate::outline::Outline;
use crate::outline::scopes::{Meaning, ScopeId, TypeSpec};
use crate::syntax::lines::{self, LineKind};
use crate::syntax::piece::Piece;
use crate::syntax::statement;
use crate::{Form, Setting};

/// The names that have a list after them or `call` before them, each with its list.
fn references(text: Piece<'_>) -> impl Iterator<Item = (&str, Option<Piece<'_>>)> {
    let code = text.code();
    text.name_ranges().filter_map(move |name| {
        let (before, list) = (
            code[..name.start].trim_end(),
            text.slice(name.end..code.len()).group(),
        );
        let is_called = list.is_some() || before.ends_with("call");
        (is_called && !before.ends_with('%')).then_some((&code[name], list))
    })
}

/// The names that may be those of procedures.
pub fn called_names(text: &[u8], form: Form) -> BTreeSet<String> {
    let lines = lines::normalise(text, form).unwrap_or_default();
    let code = lines.iter().filter(|it| it.kind == LineKind::Code);
    let all = code.flat_map(|line| references(Piece::whole(line)));
    all.map(|it| it.0.to_owned()).collect()
}

/// The scope that should declare the name, if nothing says what it is but perhaps its type.
fn owner<'a>(
    outline: &Outline<'a>,
    scope: ScopeId<'a>,
    (name, list): (&'a str, Option<Piece>),
) -> Option<ScopeId<'a>> {
    let entity = match outline.scopes.look_up(scope, name) {
        Meaning::Declared(entity) => entity,
        Meaning::Undeclared(_) => return Some(outline.scopes.unit(scope)),
        _ => return None,
    };
    let symbol = entity.symbol;
    let is_substring = matches!(symbol.ty, Some(TypeSpec::Character))
        && list.is_some_and(|mut it| it.until(b':').is_some());
    let is_known = symbol.dimensions.is_some()
        || symbol.definition.is_some()
        || symbol.unsupported.is_some()
        || symbol.origin.is_some()
        || symbol.is_intrinsic
        || symbol.is_shared;
    (!is_known && !is_substring).then_some(entity.scope)
}

/// Gives none if no statement calls one of the `hidden` names. The result's lines may be of any length.
pub fn declare_external(map: &SourceMap, setting: Setting, hidden: &[String]) -> Option<Vec<u8>> {
    let text = map.text();
    let own = lines::normalise(text, setting.form).ok()?;
    let mut imports = Imports::new(map, setting.kinds, setting.find);
    let changes = imports.complete(&own, |_, outline| declarations(outline, text, hidden));
    (!changes.is_empty()).then(|| apply(text, setting.form, &changes))
}

fn declarations(outline: &Outline, text: &[u8], hidden: &[String]) -> BTreeMap<usize, Vec<u8>> {
    let mut wanted = BTreeSet::new();
    for (index, scope) in outline.own_statements() {
        let statement = &outline.statements[index];
        let keyword = match statement.form.action() {
            statement::Form::Specification | statement::Form::Directive(_) => continue,
            statement::Form::Other { keyword, .. } => *keyword,
            _ => "",
        };
        let called = references(statement.text).filter(|it| it.0 != keyword);
        for reference in called.filter(|it| hidden.iter().any(|name| name == it.0)) {
            wanted.extend(owner(outline, scope, reference).map(|it| (it, reference.0)));
        }
    }
    let mut changes = BTreeMap::<usize, Vec<u8>>::new();
    for (scope, name) in wanted {
        let place = |index: usize| outline.statements[index].line.span.range();
        let (at, before, after) = match outline.prologue_end(scope) {
            Some(last) => (
                place(last).end - 1,
                String::new(),
                format!("; external {name}"),
            ),
            None => {
                let first = place(outline.scopes.all[scope].statements.start);
                (first.start, format!("external {name}; "), String::new())
            }
        };
        let bytes = changes.entry(at).or_insert_with(|| vec![text[at]]);
        *bytes = [before.as_bytes(), bytes, after.as_bytes()].concat();
    }
    changes
}
