//! Tells each compute region what the rest of its function does with the variables that it uses.

use std::collections::{BTreeSet, HashMap, HashSet};

use accc_ir::{ConstructKind, Type, VarId};
use accc_source::Span;

use super::liveness::Liveness;
use crate::lower::Lowerer;
use crate::syntax::ast::External;
use crate::syntax::names::EntityId;
use crate::syntax::token::Kind;
use crate::usage::{Usage, mentions};

/// `first` is the function's first construct, and `regions` are its compute constructs, in order.
pub fn describe(
    lowerer: &mut Lowerer,
    function: &External,
    first: usize,
    regions: &[(usize, Span)],
) {
    let Some(liveness) = Liveness::new(lowerer, function) else {
        return;
    };
    let usage = lowerer.usage_of_function(function.span);
    // A device copy keeps its value across the host's assignments. A section copies no pointer.
    let mapped: HashSet<VarId> = lowerer.module.constructs[first..]
        .iter()
        .flat_map(|construct| &construct.data)
        .filter(|item| !item.is_direct || !lowerer.module.variables[item.variable].ty.is_pointer())
        .map(|item| item.variable)
        .collect();
    let uses = Uses::new(lowerer, function, regions);
    let starts = [function.span.start]
        .into_iter()
        .chain(regions.iter().map(|(_, span)| span.end));
    let ends = regions
        .iter()
        .map(|(_, span)| span.start)
        .chain([function.span.end]);
    let addressed_on_host: HashSet<EntityId> = starts
        .zip(ends)
        .flat_map(|(start, end)| Usage::new(&lowerer.syntax, Span { start, end }).addressed)
        .collect();
    let mut live: HashMap<EntityId, HashSet<u32>> = HashMap::new();
    for &(index, span) in regions {
        let (mut dead, mut read) = (BTreeSet::new(), BTreeSet::new());
        let assigned = Usage::new(&lowerer.syntax, span).assigned;
        let named = mentions(&lowerer.syntax, lowerer.syntax.tokens.within(span));
        for entity in named.map(|(_, entity)| entity).collect::<HashSet<_>>() {
            let Some(variable) = lowerer.automatic_variable(entity) else {
                continue;
            };
            let is_hidden = !mapped.contains(&variable) && !usage.addressed.contains(&entity);
            let declared = &mut lowerer.module.variables[variable];
            if declared.ty.is_aggregate() {
                // What host code only mentions may have become a pointer. Analysis follows the
                // addresses that regions take.
                let is_seen = mapped.contains(&variable)
                    || liveness.read_on_host.contains(&entity)
                    || addressed_on_host.contains(&entity);
                dead.extend((!is_seen).then_some(variable));
                if let Type::Record(record) = declared.ty {
                    let mut fields = lowerer.module.records[record].fields.iter();
                    declared.unaliased = is_hidden && !fields.any(|field| field.ty.is_aggregate());
                }
            } else if assigned.contains(&entity) {
                let regions = live
                    .entry(entity)
                    .or_insert_with(|| liveness.regions_where_live(entity));
                if !regions.contains(&span.start) {
                    dead.extend(is_hidden.then_some(variable));
                } else if uses.next_is_host_read(entity, span.end) {
                    read.insert(variable);
                }
            }
        }
        if let ConstructKind::Compute(compute) = &mut lowerer.module.constructs[index].kind {
            compute.dead_after = dead.into_iter().collect();
            compute.read_after = read.into_iter().collect();
        }
    }
}

/// The offset of each mention of each name in a function, and whether the host reads it there.
struct Uses(HashMap<EntityId, Vec<(u32, bool)>>);

impl Uses {
    fn new(lowerer: &Lowerer, function: &External, regions: &[(usize, Span)]) -> Self {
        let tokens = lowerer.syntax.tokens.within(function.span);
        let mut uses: HashMap<_, Vec<_>> = HashMap::new();
        for (index, entity) in mentions(&lowerer.syntax, tokens) {
            let at = tokens[index].span.start;
            let region = regions.get(regions.partition_point(|(_, span)| span.end <= at));
            let is_beside = |index: usize, operator| {
                tokens
                    .get(index)
                    .is_some_and(|token| token.kind == Kind::Fixed(operator))
            };
            let is_read = region.is_none_or(|(_, span)| at < span.start)
                && !is_beside(index + 1, "=")
                && !is_beside(index.wrapping_sub(1), "&");
            uses.entry(entity).or_default().push((at, is_read));
        }
        Self(uses)
    }

    fn next_is_host_read(&self, entity: EntityId, offset: u32) -> bool {
        let uses = self.0.get(&entity).map_or(&[][..], Vec::as_slice);
        let next = uses.get(uses.partition_point(|(at, _)| *at < offset));
        next.is_some_and(|(_, is_read)| *is_read)
    }
}
