//! Finds the arguments and operands in a statement that gfortran would copy.

use std::collections::HashSet;

use super::designators::{Designated, all_subscripts, designator_before, is_range};
use super::dummies::Dummy;
use super::layout::INQUIRIES;
use super::operands::Operators;
use super::references::Reference;
use crate::outline::Outline;
use crate::outline::scopes::{EntityKey, ScopeId, TypeSpec};
use crate::syntax::piece::Piece;
use crate::syntax::statement::Form;

/// An actual argument that gfortran would copy.
#[derive(Clone)]
pub struct Array<'a> {
    pub text: Piece<'a>,
    pub designated: Designated<'a>,
    pub ty: TypeSpec<'a>,
    /// Whether its dummy is `contiguous`.
    pub must_be_packed: bool,
    pub is_operand: bool,
    /// Whether a pointer to it would certainly mean the same. If not, it is only watched.
    pub is_replaceable: bool,
    /// The expressions in its subscripts that may be worked out only once.
    pub calls: Vec<Piece<'a>>,
}

impl Array<'_> {
    pub fn is_implicitly_typed(&self) -> bool {
        self.designated.entity.symbol.ty.is_none()
    }
}

pub struct Finder<'o, 'a> {
    outline: &'o Outline<'a>,
    /// The variables that hold a pointer to a scattered array. gfortran marks the whole variable, and
    /// copies each of its arrays.
    scattered_roots: HashSet<EntityKey<'a>>,
    /// Whether the program has operators or assignments of its own.
    has_operators: bool,
}

/// What follows a statement's keyword and its list of controls, either of which looks like an operand.
fn without_keyword<'a>(mut text: Piece<'a>) -> [Option<Piece<'a>>; 2] {
    text.name();
    [text.group(), Some(text)]
}

impl<'o, 'a> Finder<'o, 'a> {
    pub fn new(outline: &'o Outline<'a>) -> Self {
        let mut scattered_roots = HashSet::new();
        for (index, scope) in outline.own_statements() {
            let statement = &outline.statements[index];
            if let Form::Other { keyword: "=>", .. } = statement.form.action()
                && let mut target = statement.action_text()
                && let Some(mut pointer) = target.until(b'>')
                && let Some(target) = outline.designated(target, scope)
                && (target.is_scattered && target.rank > 0
                    || scattered_roots.contains(&target.root))
            {
                let pointer = pointer.name().and_then(|it| outline.designated(it, scope));
                scattered_roots.extend(pointer.map(|it| it.root));
            }
        }
        let mut generics = (outline.scopes.all.iter()).flat_map(|(_, it)| it.generics.keys());
        Self {
            outline,
            scattered_roots,
            has_operators: generics.any(|key| key.ends_with(')')),
        }
    }

    /// `form` is that of the statement, unless the text is only its condition.
    pub fn arrays(
        &self,
        text: Piece<'a>,
        form: Option<&Form<'a>>,
        scope: ScopeId<'a>,
    ) -> Vec<Array<'a>> {
        let (outline, mut references) = (self.outline, Vec::new());
        let expressions = match form {
            None => [Some(text), None],
            Some(&Form::Assignment { target, value }) => {
                references.extend(self.assignment(target, value, scope));
                [Some(target), Some(value)]
            }
            Some(_) => without_keyword(text),
        };
        for text in expressions.into_iter().flatten() {
            references.extend(self.calls(text, scope));
            if self.has_operators {
                references.extend(Operators::of(text).operations(outline, scope));
            }
        }
        let positions =
            (references.iter()).flat_map(|it| (0..it.actuals.len()).map(move |at| (it, at)));
        (positions.filter_map(|(it, at)| self.copied(it, at, scope))).collect()
    }

    fn calls(&self, text: Piece<'a>, scope: ScopeId<'a>) -> impl Iterator<Item = Reference<'a>> {
        let code = text.code();
        text.name_ranges().filter_map(move |name| {
            let arguments = text.slice(name.end..code.len()).group()?;
            let object = match code[..name.start].trim_end().strip_suffix('%') {
                Some(before) => Some(designator_before(text, before.len())?),
                None => None,
            };
            self.outline.call(object, &code[name], arguments, scope)
        })
    }

    fn assignment(
        &self,
        target: Piece<'a>,
        value: Piece<'a>,
        scope: ScopeId<'a>,
    ) -> Option<Reference<'a>> {
        self.has_operators.then_some(())?;
        let [target, value] = [target, value].map(|it| self.outline.actual(it, scope));
        let may_be_built_in = !target.cannot_hold(&value);
        (self.outline).operation("assignment(=)", vec![target, value], may_be_built_in, scope)
    }

    fn copied(
        &self,
        reference: &Reference<'a>,
        position: usize,
        scope: ScopeId<'a>,
    ) -> Option<Array<'a>> {
        let (outline, actual) = (self.outline, &reference.actuals[position]);
        let text = actual.text?;
        let designated = outline.designated(text, scope)?;
        (designated.rank > 0 && designated.entity.symbol.unsupported.is_none()).then_some(())?;
        // gfortran has no type for such a name while it parses, and might guess one from its letter.
        (!designated.is_alias || designated.entity.symbol.ty.is_some()).then_some(())?;
        // An assumed rank shows the bounds of a whole array, which its stand-in would not have.
        let has_own_bounds = designated.subscripts.is_none() && designated.rest.is_empty();
        let is_copied = |dummy: &Dummy| {
            // A `target` dummy could tell a copy from the array, and not every gfortran makes this one.
            let is_marked = self.scattered_roots.contains(&designated.root) && !dummy.is_target;
            let may_have_gaps = dummy.is_contiguous && !designated.is_packed;
            dummy.is_shaped
                && (dummy.rank).map_or(!has_own_bounds, |it| it == designated.rank)
                && match designated.is_class() {
                    true => !dummy.is_class(),
                    false => designated.is_scattered || is_marked || may_have_gaps,
                }
        };
        let dummies = Vec::from_iter(reference.receivers.iter().map(|it| it[position]));
        let first = dummies.iter().find(|it| is_copied(it))?;
        let agrees = |it: &Dummy| is_copied(it) && it.is_contiguous == first.is_contiguous;
        // A module file does not tell of the operators that are bound to a type.
        let may_lose_type = designated.is_class() && reference.is_operation;

        let is_hidden = |name| INQUIRIES.contains(&name) && outline.is_taken(name, scope);
        let has_rank = |it: &Dummy| it.rank == Some(designated.rank);
        let mut calls = Vec::new();
        for subscript in all_subscripts(text) {
            for value in subscript.split(b':') {
                if !outline.gives_scalars(value, scope) || value.names().any(is_hidden) {
                    // It may be a vector, unless that would fit no dummy.
                    let is_scalar = !reference.may_be_built_in && dummies.iter().all(has_rank);
                    (is_range(&subscript) || is_scalar).then_some(())?;
                    calls.push(value);
                }
            }
        }
        (!is_hidden(text.names().next()?)).then_some(Array {
            text,
            designated,
            ty: outline.scopes.type_spec(&designated.entity)?,
            must_be_packed: first.is_contiguous,
            is_operand: reference.is_operation,
            is_replaceable: !reference.may_be_built_in
                && !may_lose_type
                && dummies.iter().all(agrees),
            calls,
        })
    }
}
