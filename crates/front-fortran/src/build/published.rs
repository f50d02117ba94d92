//! The module and common variables of an external routine, which a caller in another file cannot pass.
//!
//! The routine's file gains subroutines that list their addresses and bounds in the runtime's
//! directory. The runtime calls them before each construct that calls a routine of another file.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use accc_directive::{Result, unsupported};
use accc_ir::{
    Block, ConstructKind, Expr, FunctionId, Span, Type, UnaryOp, VarId, directory, visit,
};

use super::Builder;
use super::lifetimes::{Lifetimes, Moment};
use super::statements::branch;
use crate::modules::summary::hash;
use crate::outline::scopes::{Category, ScopeId};
use crate::splice::{Insertion, Word, lines};
use crate::words::{Delivery, HostVariable, Inquiries, Query};

/// What one subroutine lists.
#[derive(Default)]
struct Publisher {
    /// Those of its common blocks.
    declarations: BTreeSet<Vec<String>>,
    keys: BTreeMap<VarId, i64>,
}

#[derive(Default)]
pub struct Published<'a> {
    /// One for the modules' variables, and one for each procedure's common blocks.
    publishers: BTreeMap<Option<ScopeId<'a>>, Publisher>,
    /// The last procedure that needs any, after which they go.
    last: Option<ScopeId<'a>>,
}

impl<'a> Builder<'a, '_> {
    /// Lets the routines of other files that regions call find the variables of `declare`.
    pub fn publish_directory(&mut self) {
        let leaving = directory::functions_leaving_file(&self.module);
        for index in (0..self.module.constructs.len()).filter(|_| !leaving.is_empty()) {
            let span = self.module.constructs[index].span;
            let mut arguments =
                vec![self.host_value("directory".to_owned(), Word::Directory, span)];
            let ConstructKind::Compute(compute) = &self.module.constructs[index].kind else {
                continue;
            };
            let mut used = BTreeSet::new();
            visit::expressions(&compute.body, &mut |expr| used.extend(expr.as_variable()));
            used.retain(|it| {
                let naming = self.namings.get(it);
                naming.is_some_and(|naming| naming.first.symbol.residence.is_some())
            });
            arguments.extend(directory::shared(&self.module, compute, &leaving, used));
            if let ConstructKind::Compute(compute) = &mut self.module.constructs[index].kind {
                directory::publish(&mut compute.body, &leaving, &arguments);
            }
        }
    }

    /// The further arguments of the procedure's function, which `block` looks up.
    pub(super) fn look_up_captures(
        &mut self,
        (procedure, function): (ScopeId<'a>, FunctionId),
        block: &mut Block,
        span: Span,
    ) -> Result<Vec<Expr>> {
        let (captured, mut views) = (self.captures.of(function).to_vec(), HashMap::new());
        let mut arguments = Vec::new();
        for capture @ (variable, _) in captured {
            let name = self.module.variables[variable].name.clone();
            let refusal = || unsupported(span, format!("an external routine's use of `{name}`"));
            let Some(&Word::Of(subject, query)) = self.words.get(&variable) else {
                return Err(refusal());
            };
            let naming = self.namings[&subject].clone();
            let first = naming.first;
            if first.symbol.residence.is_none() {
                let what = format!(
                    "an external routine's use of `{}`, which is in no `declare`,",
                    first.name
                );
                return Err(unsupported(span, what));
            }
            let (mut owner, mut declarations) = (None, None);
            if first.symbol.origin.is_some() {
                self.spelling(subject, naming.written, None, span)?;
            } else {
                // Two procedures' names for one block would be taken for different variables.
                let (common, _) = self.common_place(&first).ok_or_else(refusal)?;
                let is_alone = *views.entry(common).or_insert(first.scope) == first.scope;
                let replica = self.replica(first.scope, common, span);
                let replica = replica.filter(|_| is_alone && !naming.is_overlaid);
                (owner, declarations) = (Some(first.scope), Some(replica.ok_or_else(refusal)?));
            }
            let place = owner.map(|scope| (self.map.path(), self.outline.scopes.all[scope].name));
            let number = hash((
                place,
                first.symbol.origin,
                first.name,
                &naming.host.path,
                query,
            ));
            let key = (number >> 1 | 1) as i64 * if query == Query::Address { -1 } else { 1 };
            let publisher = self.published.publishers.entry(owner).or_default();
            publisher.declarations.extend(declarations);
            publisher.keys.insert(variable, key);
            self.published.last = Some(procedure);

            let found = self
                .module
                .define(block, &name, directory::look_up(key, span));
            let wanted = accc_ir::captures::argument(&self.module, capture, span).ty;
            let exists = found.clone().convert(&Type::Bool);
            if query == Query::Address && naming.host.guards.is_empty() {
                let is_absent = accc_ir::ExprKind::Unary(UnaryOp::Not, exists.clone().into());
                let stop = self.failure(
                    format!("`{name}` is present on the device"),
                    procedure,
                    span,
                );
                block.extend(branch(
                    Expr::new(is_absent, Type::Bool, span),
                    stop,
                    Vec::new(),
                    span,
                ));
            }
            arguments.push(match query == Query::Address && !wanted.is_pointer() {
                true => {
                    let value = found
                        .convert(&wanted.clone().pointer_to())
                        .element(Vec::new());
                    Expr::select(
                        exists,
                        value,
                        Expr::int(0, Type::I32, span).convert(&wanted),
                    )
                }
                false => found.convert(&wanted),
            });
        }
        Ok(arguments)
    }

    /// Declares a common block as the procedure does, if its members are numbers and logicals.
    fn replica(&mut self, scope: ScopeId<'a>, block: &str, span: Span) -> Option<Vec<String>> {
        let members = self.outline.scopes.all[scope].commons.get(block)?;
        let layout = self.common_layout(scope, block, members.len().checked_sub(1)?, span)?;
        let declare = |(name, (ty, count)): (&&str, (super::values::Scalar, i128))| {
            let keyword = match ty.category {
                Category::Integer => "integer",
                Category::Real => "real",
                Category::Complex => "complex",
                Category::Logical => "logical",
                _ => return None,
            };
            Some(format!("{keyword}({}) :: {name}({count}_8)", ty.kind))
        };
        let common = format!("common /{block}/ {}", members.join(", "));
        let declarations = members.iter().zip(layout).map(declare);
        declarations.chain([Some(common)]).collect()
    }

    /// The statements that list the variables' words under their keys.
    fn listing(
        &self,
        keys: &BTreeMap<VarId, i64>,
        names: &HashMap<VarId, HostVariable>,
    ) -> Vec<Vec<u8>> {
        let count = keys.len();
        let mut statements = lines([
            "block",
            "interface",
            "subroutine accc_f_publish(keys, words, count) bind(c)",
            "integer(8) :: keys(*), words(*)",
            "integer(8), value :: count",
            "end subroutine",
            "end interface",
            &format!("integer(8) :: accc_keys({count}), accc_words({count})"),
            "accc_words = 0",
        ]);
        let mut inquiries = Inquiries::default();
        for (position, (variable, key)) in (1..).zip(keys) {
            statements.push(format!("accc_keys({position}) = {key}_8").into_bytes());
            if let Word::Of(subject, query) = &self.words[variable] {
                inquiries.add(
                    &format!("accc_words({position})"),
                    "",
                    &names[subject],
                    *query,
                );
            }
        }
        let call = format!("call accc_f_publish(accc_keys, accc_words, {count}_8)");
        [statements, inquiries.finish(), lines([&call, "end block"])].concat()
    }

    /// Runs after the routines have been exported.
    pub fn add_publishers(&mut self, lifetimes: &mut Lifetimes) {
        let Published { publishers, last } = std::mem::take(&mut self.published);
        let Some(last) = last.map(|scope| &self.outline.scopes.all[scope]) else {
            return;
        };
        let unit = last
            .parent
            .map_or(last, |submodule| &self.outline.scopes.all[submodule]);
        let span = self.outline.statements[last.statements.start].text.span();
        for (number, Publisher { declarations, keys }) in publishers.into_values().enumerate() {
            let name = format!("accc_publish_{:016x}", hash((unit.name, last.name, number)));
            let mut text = vec![format!("subroutine {name}() bind(c)")];
            text.extend(declarations.into_iter().flatten());
            let mut added: Vec<_> = text
                .into_iter()
                .map(|it| Insertion::Statement(it.into()))
                .collect();
            let subjects = keys
                .keys()
                .filter_map(|variable| match self.words[variable] {
                    Word::Of(subject, _) => Some((subject, (self.namings[&subject].written, span))),
                    _ => None,
                });
            self.named = subjects.collect();
            let lasting = self.lasting_mentions();
            let mut names = self.spellings(None);
            (names.values_mut()).for_each(|it| it.delivery = Delivery::Address);
            added.extend(self.add_transition(&lasting, false, None, lifetimes));
            let rest = [self.listing(&keys, &names), lines(["end subroutine"])].concat();
            added.extend(rest.into_iter().map(Insertion::Statement));
            let calls = lifetimes.calls.entry((unit.statements.end, Moment::After));
            calls.or_default().extend(added);
            self.module.publishers.push(name);
        }
    }
}
