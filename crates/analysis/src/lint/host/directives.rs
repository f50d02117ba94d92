//! What each directive does to the facts about its variables.

use std::collections::{HashMap, HashSet};

use accc_ir::outline::Step;
use accc_ir::{Construct, ConstructKind, DataAction, DataItem, DefaultClause, Module, Span, VarId};

use super::Walk;
use super::missing_wait::queue_of;
use super::names::{self, Key};
use super::state::{Destination, Mapping, Pending, Written};
use crate::footprint;
use crate::lint::digest::Touch;
use crate::region::compute_of;

/// Signs that data is put on the device by code that no walk passes through.
#[derive(Default)]
pub struct Habits<'a> {
    /// The procedures that count on finding something present.
    relying: HashSet<&'a str>,
    /// The first `data` or `enter data` clause that allocates each name, in each procedure.
    pub placed: HashMap<String, Vec<(&'a Construct, &'a DataItem)>>,
    /// Every clause that names each variable.
    pub items: HashMap<VarId, Vec<(&'a Construct, &'a DataItem)>>,
}

impl<'a> Habits<'a> {
    pub fn of(module: &'a Module) -> Self {
        let mut habits = Self::default();
        let mut placing = HashSet::new();
        for construct in &module.constructs {
            let function = construct.function.as_str();
            let default = compute_of(construct).and_then(|it| it.default);
            let mut relies = default == Some(DefaultClause::Present) && !placing.contains(function);
            for item in construct.data.iter().filter(|item| !item.implicit) {
                habits
                    .items
                    .entry(item.variable)
                    .or_default()
                    .push((construct, item));
                let name = names::path(&module.variables[item.variable].name).unwrap_or_default();
                let places = habits.placed.entry(name).or_default();
                let is_placed = places.last().is_some_and(|(it, _)| it.function == function);
                match (item.action, &construct.kind) {
                    (DataAction::Present, _) | (_, ConstructKind::Update { .. }) => {
                        relies |= !is_placed
                    }
                    (_, ConstructKind::Data { .. } | ConstructKind::EnterData) if !is_placed => {
                        placing.insert(function);
                        places.push((construct, item));
                    }
                    _ => {}
                }
            }
            habits.relying.extend(relies.then_some(function));
        }
        habits
    }
}

/// How many subscripts reach one of the variable's elements in C.
pub fn rank(module: &Module, variable: VarId) -> usize {
    let declared = &module.variables[variable];
    match declared.ty.element() {
        Some(_) => declared.shape.len().max(1) + footprint::table_depth(&declared.ty),
        None => 0,
    }
}

/// Whether the section starts at, or next to, the array's first element.
pub fn starts_low(item: &DataItem) -> bool {
    let mut starts = item
        .section
        .ranges
        .iter()
        .map(|range| super::sections::constant(&range.start));
    starts.all(|start| matches!(start, Some(..=1)))
}

impl<'a> Walk<'a, '_> {
    pub fn directive(&mut self, span: Span, body: &'a [Step]) {
        let Some(&index) = self.file.constructs.get(&span.start) else {
            return self.unknown_directive(body);
        };
        let construct = &self.file.module.constructs[index];
        self.is_conditional = construct.condition.is_some();
        let is_wait = matches!(construct.kind, ConstructKind::Wait);
        if construct.waits.is_some() || is_wait {
            for wait in construct.waits.iter().flatten() {
                self.wait(&wait.queues, queue_of(construct).is_some());
            }
        }
        let items = self.named_items(construct);
        match &construct.kind {
            ConstructKind::Compute(_) | ConstructKind::Data { .. } => {
                items
                    .iter()
                    .for_each(|(key, item)| self.enter(construct, key, item, false));
                if let Some(digest) = self.file.digests.get(&index) {
                    self.check_bounds(construct, &digest.bounds);
                    digest
                        .touches
                        .iter()
                        .for_each(|touch| self.touch(construct, touch));
                }
                self.settle(&items);
                self.block(body);
                self.is_conditional = construct.condition.is_some();
                items
                    .iter()
                    .for_each(|(key, item)| self.leave(construct, key, item, false));
            }
            ConstructKind::EnterData => {
                items
                    .iter()
                    .for_each(|(key, item)| self.enter(construct, key, item, true));
            }
            ConstructKind::ExitData { .. } => {
                items
                    .iter()
                    .for_each(|(key, item)| self.leave(construct, key, item, true));
            }
            ConstructKind::Update { .. } => {
                items
                    .iter()
                    .for_each(|(key, item)| self.update(construct, key, item));
            }
            _ if is_wait => {}
            _ => {
                items.iter().for_each(|(key, _)| self.state.doubt(key));
                self.unknown_directive(body);
            }
        }
        self.settle(&items);
    }

    fn unknown_directive(&mut self, body: &'a [Step]) {
        self.is_conditional = false;
        self.state.forget_all(|_| true);
        self.block(body);
    }

    /// Under an `if` clause, the directive may have done nothing.
    fn settle(&mut self, items: &[(Key, &'a DataItem)]) {
        if std::mem::take(&mut self.is_conditional) {
            items.iter().for_each(|(key, _)| self.state.doubt(key));
        }
    }

    /// The items that can be followed. The variables of the others fall into doubt.
    fn named_items(&mut self, construct: &'a Construct) -> Vec<(Key, &'a DataItem)> {
        use DataAction::*;
        let (mut items, mut seen) = (Vec::new(), HashSet::new());
        for item in &construct.data {
            let is_known = item.modifiers.are_neutral()
                && matches!(
                    item.action,
                    Copy | CopyIn | CopyOut | Create | Present | Delete | UpdateSelf | UpdateDevice
                );
            match self.item_key(item) {
                Ok(key) if is_known && seen.insert(key.clone()) => {
                    self.state.forget_members(&key);
                    items.push((key, item));
                }
                // An implicit item only repeats the clause that names a member.
                Ok(_) if item.implicit && is_known => {}
                Ok(key) | Err(key) => {
                    self.state.doubt(&key);
                    self.shared.insert(key);
                }
            }
        }
        items
    }

    /// Whether code that the walk has not seen may have put it on the device.
    fn may_be_present(&self, key: &Key, item: &DataItem) -> bool {
        let (root, habits) = (&self.frames[0], &self.file.habits);
        let mut related = self.state.related(key);
        if self.file.module.variables[item.variable].resident && !key.path.contains('.')
            || self.state.is_full
            || !self.has_one_name(key)
            || related.any(|(_, facts)| facts.is_unsure || !facts.mappings.is_empty())
        {
            return true;
        }
        if !root.is_outside(key) || root.procedure.is_main && !self.has_called_unknown {
            return false;
        }
        let name = root.procedure.name.as_str();
        let mut places = habits.placed.get(key.root()).into_iter().flatten();
        habits.relying.contains(name)
            || habits
                .relying
                .contains(self.frame().procedure.name.as_str())
            || !item.implicit && self.clause_word(item).starts_with('p')
            || root.is_global(key) && (item.implicit || places.any(|(it, _)| it.function != name))
    }

    /// The clause's name as the user spelt it, in lower case.
    pub fn clause_word(&self, item: &DataItem) -> String {
        let before = &self.file.map.text()[..item.span.start as usize];
        let mut depth = 0;
        let open = before.iter().rposition(|&byte| {
            depth += i32::from(byte == b')') - i32::from(byte == b'(');
            depth < 0
        });
        let before = before[..open.unwrap_or(0)].trim_ascii_end();
        let word = before
            .rsplit(|byte| !byte.is_ascii_alphabetic() && *byte != b'_')
            .next();
        String::from_utf8_lossy(word.unwrap_or_default()).to_ascii_lowercase()
    }

    fn enter(&mut self, construct: &'a Construct, key: &Key, item: &'a DataItem, is_dynamic: bool) {
        let is_absent = !self.may_be_present(key, item);
        let mut mapping = Mapping {
            construct,
            item,
            is_dynamic,
            is_fresh: false,
            frame: self.frame().number,
            time: self.time,
            branches: self.branches,
        };
        mapping.is_fresh = is_absent && mapping.allocates();
        if is_absent {
            self.check_extent(construct, item);
        }
        self.note_transfer(key, &mapping);
        self.watch_bounds(item);
        self.state.change(key, |facts| {
            if facts.mappings.is_empty() {
                facts.is_unwritten = mapping.is_fresh && super::values::gives_no_value(item);
                facts.written = facts.written.filter(|it| it.dropped_by.is_none());
                if !mapping.allocates() {
                    // Someone else holds it, and goes on doing so.
                    facts.mappings.push(Mapping {
                        is_dynamic: true,
                        ..mapping
                    });
                }
            } else if mapping.allocates() && !item.implicit {
                // This may be another part of the array.
                let mut all = facts.mappings.iter().chain([&mapping]);
                facts.is_unsure |= !all.all(|it| starts_low(it.item));
                facts.is_unwritten &= !facts.is_unsure;
            }
            facts.mappings.push(mapping);
        });
    }

    fn leave(&mut self, construct: &'a Construct, key: &Key, item: &'a DataItem, is_dynamic: bool) {
        let finalizes = matches!(construct.kind, ConstructKind::ExitData { finalize: true });
        let (mut stays, mut is_sure, mut is_result) = (false, false, false);
        self.state.change(key, |facts| {
            let own = facts
                .mappings
                .iter()
                .rposition(|it| it.is_dynamic == is_dynamic);
            let own = own.map(|position| facts.mappings.remove(position));
            facts.mappings.retain(|it| !(finalizes && it.is_dynamic));
            // A loop may have run `enter data` any number of times.
            stays = !facts.is_unsure
                && facts
                    .mappings
                    .iter()
                    .any(|it| !(is_dynamic && it.is_dynamic));
            is_sure = !facts.is_unsure
                && facts.mappings.is_empty()
                && own.is_some_and(|it| it.is_fresh || is_dynamic);
            is_result = facts.written.is_some() || is_dynamic;
        });
        if stays || item.action == DataAction::Present {
            return;
        }
        let copies = matches!(item.action, DataAction::Copy | DataAction::CopyOut);
        if copies && is_sure {
            self.note_copy_out(key);
            self.check_wait_for_copy(key, construct, item);
        }
        let pending = self
            .host_pending(construct, item)
            .filter(|_| copies && is_sure && is_result);
        self.state.change(key, |facts| {
            facts.is_unwritten = false;
            facts.pending = pending.or(facts
                .pending
                .filter(|it| matches!(it.writes, Destination::Host { .. })));
            facts.written = (facts.written.filter(|_| !copies)).map(|it| Written {
                dropped_by: Some(item),
                ..it
            });
        });
    }

    fn update(&mut self, construct: &'a Construct, key: &Key, item: &'a DataItem) {
        self.note_host_use(key, true);
        let to_host = item.action == DataAction::UpdateSelf;
        if to_host {
            self.check_wait_for_copy(key, construct, item);
        }
        let pending = self.host_pending(construct, item).filter(|_| to_host);
        self.state.change(key, |facts| {
            facts.is_unsure |= facts.mappings.is_empty();
            facts.is_unwritten &= to_host;
            (facts.written, facts.pending) = (None, pending);
        });
    }

    /// The transfer to the host that an asynchronous directive leaves under way.
    fn host_pending(&self, construct: &'a Construct, item: &DataItem) -> Option<Pending<'a>> {
        let rank = match item.is_direct {
            true => rank(self.file.module, item.variable),
            false => item.section.ranges.len(),
        };
        Some(Pending {
            construct,
            queue: queue_of(construct).filter(|_| starts_low(item))?,
            writes: Destination::Host { rank },
            time: self.time,
        })
    }

    fn touch(&mut self, construct: &'a Construct, touch: &'a Touch) {
        let Some(key) = self.variable_key(touch.variable) else {
            return;
        };
        let rank = rank(self.file.module, touch.variable);
        if rank > 0 && !self.has_one_name(&key) || self.is_conditional {
            return self.state.doubt(&key);
        }
        self.check_section(&key, touch);
        self.check_initialised(&key, touch);
        self.check_wait_in_region(&key, construct, touch);
        if !touch.may_write {
            return;
        }
        self.note_device_write(&key);
        let (time, is_resident) = (
            self.time,
            self.file.module.variables[touch.variable].resident,
        );
        let is_outside = self.frames[0].is_outside(&key) && !self.frames[0].procedure.is_main;
        self.state.change(&key, |facts| {
            // A reduction's scalar is copied back, unless it is present.
            let is_mapped = !facts.mappings.is_empty();
            let is_unsure =
                !is_mapped && (facts.is_unsure || is_resident || is_outside && rank > 0);
            let write = touch.write.filter(|_| !is_unsure);
            let written = write.filter(|_| is_mapped);
            facts.is_unwritten = false;
            facts.written = written.map(|span| Written {
                span,
                touch,
                time,
                dropped_by: None,
            });
            facts.pending = write.and(queue_of(construct)).map(|queue| Pending {
                construct,
                queue,
                writes: if is_mapped {
                    Destination::Device(touch)
                } else {
                    Destination::Host { rank }
                },
                time,
            });
        });
    }
}
