//! The code that a region may run.

use std::collections::HashSet;

use accc_directive::Kind;

use super::Renderer;
use crate::clang::Cursor;

/// All the parts of the code, and of the functions that it calls.
pub fn parts<'u>(mut pending: Vec<Cursor<'u>>) -> impl Iterator<Item = Cursor<'u>> {
    let mut seen = HashSet::new();
    let next = move || {
        let parts = Vec::from_iter(pending.pop()?.descendants());
        let calls = parts.iter().filter(|it| it.kind() == "CallExpr");
        let callees = calls.filter_map(|it| it.referenced()?.definition());
        pending.extend(callees.filter(|it| it.is_function() && seen.insert(it.symbol())));
        Some(parts)
    };
    std::iter::from_fn(next).flatten()
}

impl<'u> Renderer<'u> {
    /// The function's compute regions, and the clauses of its other directives.
    pub(super) fn directed_code(&self, function: Cursor<'u>) -> Vec<Cursor<'u>> {
        let directed = |it: Cursor<'u>| {
            let site = self.shadow.site_at(it.extent().start)?;
            match self.shadow.sites[site].directive.kind {
                Kind::Compute(_) | Kind::Combined(_) => Some(it),
                _ => it.children().get(1).copied(),
            }
        };
        function.descendants().filter_map(directed).collect()
    }

    /// The same for the whole file.
    pub(super) fn all_directed_code(&self) -> Vec<Cursor<'u>> {
        let functions = self.survey.functions.iter();
        functions.flat_map(|&it| self.directed_code(it)).collect()
    }
}
