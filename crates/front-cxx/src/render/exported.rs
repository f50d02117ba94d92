//! The instances of `routine` templates that other files may call without seeing their bodies.

use std::collections::HashSet;

use accc_front_c::token::{Kind, Tokens};
use accc_source::Span;

use super::Renderer;
use crate::clang::Cursor;
use crate::shadow::Shadow;

/// The names in the explicit instantiations from `start` on. libclang has no cursor for a function's.
fn instantiated_names(shadow: &Shadow, start: u32) -> HashSet<String> {
    let text = shadow.source.text();
    let tokens = Tokens::new(shadow.source, Span::new(start as usize..text.len())).list;
    let word = |index: usize| tokens.get(index).map(|it| &text[it.span.range()]);
    let mut names = HashSet::new();
    for index in 1..tokens.len() {
        let starts_declaration = matches!(word(index - 1), Some(b";" | b"{" | b"}"));
        if starts_declaration && word(index) == Some(b"template") && word(index + 1) != Some(b"<") {
            let rest = tokens[index..].iter();
            let declaration = rest.take_while(|it| it.kind != Kind::Fixed(";"));
            names.extend(declaration.map(|it| shadow.source.snippet(it.span).into_owned()));
        }
    }
    names
}

impl<'u> Renderer<'u> {
    /// Explicit specialisations, and the instances of each template that is explicitly instantiated.
    pub(super) fn exported_instances(&self) -> Vec<Cursor<'u>> {
        let is_candidate = |function: &Cursor<'u>| {
            function.template().is_some()
                && function.is_function()
                && !function.scopes().any(Cursor::is_template)
                && function.definition() == Some(*function)
                && function.has_external_linkage()
                && !function.is_inline()
                && self.bound(*function).is_none()
                && !self.routine_sites(*function).is_empty()
        };
        let definitions = self.survey.definitions.iter().copied();
        let mut instances = Vec::from_iter(definitions.filter(is_candidate));
        let Some(first) = instances.iter().map(|&it| self.span(it).start).min() else {
            return instances;
        };
        let names = instantiated_names(self.shadow, first);
        instances.retain(|function| {
            let written = self.shadow.snippet(function.extent());
            let written: String = written.split_whitespace().take(3).collect();
            written.starts_with("template<>")
                || (function.scopes())
                    .filter(|it| it == function || it.is_class())
                    .any(|it| names.contains(first_word(&it.name())))
        });
        instances
    }
}

/// `operator` of `operator+`.
fn first_word(name: &str) -> &str {
    let mut words = name.split(|it: char| !it.is_alphanumeric() && it != '_');
    words.next().unwrap_or_default()
}
