//! What each name means at each offset of the text, so that no later pass has to follow scopes.

use std::collections::HashMap;
use std::ops::Index;

use accc_ir::{Arena, Id};
use accc_source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    Ordinary,
    Tag,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// A function or an object with linkage: all its declarations, in any scope, are one entity.
    Linked,
    /// A parameter or a variable of a block.
    Local,
    Typedef,
    Enumerator,
    Tag,
}

pub type EntityId = Id<Entity>;

#[derive(Debug)]
pub struct Entity {
    pub class: Class,
    /// The name in each of its declarations, or in a tag's definition.
    pub declarations: Vec<Span>,
}

struct Binding {
    entity: EntityId,
    visible: Span,
    depth: usize,
    /// The binding of the same name that this one hides.
    hides: Option<usize>,
}

/// A name that a scope declared.
#[derive(Clone, Copy)]
pub struct Scoped<'a> {
    key: (Space, &'a [u8]),
    binding: usize,
}

#[derive(Default)]
pub struct Names<'a> {
    entities: Arena<Entity>,
    /// In order of where they become visible.
    bindings: HashMap<(Space, &'a [u8]), Vec<Binding>>,
    linked: HashMap<&'a [u8], EntityId>,
    declared_at: HashMap<u32, EntityId>,
    open_scopes: Vec<Vec<Scoped<'a>>>,
}

fn visible_at(bindings: &[Binding], at: u32) -> Option<usize> {
    let mut index = bindings
        .partition_point(|binding| binding.visible.start <= at)
        .checked_sub(1)?;
    while bindings[index].visible.end <= at {
        index = bindings[index].hides?;
    }
    Some(index)
}

impl<'a> Names<'a> {
    pub fn find(&self, space: Space, name: &'a [u8], at: u32) -> Option<EntityId> {
        let bindings = self.bindings.get(&(space, name))?;
        Some(bindings[visible_at(bindings, at)?].entity)
    }

    pub fn is_typedef(&self, name: &'a [u8], at: u32) -> bool {
        self.find(Space::Ordinary, name, at)
            .is_some_and(|entity| self[entity].class == Class::Typedef)
    }

    /// A function that may be declared only further down.
    pub fn find_linked(&self, name: &[u8]) -> Option<EntityId> {
        self.linked.get(name).copied()
    }

    /// The entity that this name in a declarator declares.
    pub fn declared_by(&self, name: Span) -> Option<EntityId> {
        self.declared_at.get(&name.start).copied()
    }

    /// Whether the name means one thing throughout the span.
    pub fn is_constant_over(&self, name: &'a [u8], span: Span) -> bool {
        self.bindings
            .get(&(Space::Ordinary, name))
            .is_some_and(|bindings| {
                let entity = visible_at(bindings, span.start).map(|index| bindings[index].entity);
                let inner =
                    super::token::starting_within(bindings, span, |binding| binding.visible.start);
                inner.iter().all(|binding| Some(binding.entity) == entity)
            })
    }

    pub fn open_scope(&mut self) {
        self.open_scopes.push(Vec::new());
    }

    pub fn close_scope(&mut self, at: u32) -> Vec<Scoped<'a>> {
        let names = self.open_scopes.pop().unwrap_or_default();
        for name in &names {
            self.bindings.entry(name.key).or_default()[name.binding]
                .visible
                .end = at;
        }
        names
    }

    /// Opens a function's body with the names of its parameter list.
    pub fn reopen_scope(&mut self, names: &[Scoped<'a>], at: u32) {
        self.open_scope();
        for name in names {
            self.bind(name.key, self.bindings[&name.key][name.binding].entity, at);
        }
    }

    /// Makes the name visible from `at`. `declaration` is where it is spelt, if that declares more
    /// than that a tag exists.
    pub fn declare(&mut self, class: Class, name: &'a [u8], declaration: Option<Span>, at: u32) {
        let key = (
            if class == Class::Tag {
                Space::Tag
            } else {
                Space::Ordinary
            },
            name,
        );
        let in_this_scope = self.bindings.get(&key).and_then(|bindings| {
            let binding = &bindings[visible_at(bindings, at)?];
            (binding.depth == self.open_scopes.len()).then_some(binding.entity)
        });
        let entity = in_this_scope.unwrap_or_else(|| {
            let mut new_entity = || {
                self.entities.add(Entity {
                    class,
                    declarations: Vec::new(),
                })
            };
            let entity = match class {
                Class::Linked => *self.linked.entry(name).or_insert_with(new_entity),
                _ => new_entity(),
            };
            self.bind(key, entity, at);
            entity
        });
        if let Some(declaration) = declaration {
            self.entities[entity].declarations.push(declaration);
            self.declared_at.insert(declaration.start, entity);
        }
    }

    fn bind(&mut self, key: (Space, &'a [u8]), entity: EntityId, at: u32) {
        let bindings = self.bindings.entry(key).or_default();
        let (hides, depth) = (visible_at(bindings, at), self.open_scopes.len());
        if let Some(scope) = self.open_scopes.last_mut() {
            scope.push(Scoped {
                key,
                binding: bindings.len(),
            });
        }
        bindings.push(Binding {
            entity,
            visible: Span {
                start: at,
                end: u32::MAX,
            },
            depth,
            hides,
        });
    }
}

impl Index<EntityId> for Names<'_> {
    type Output = Entity;

    fn index(&self, entity: EntityId) -> &Entity {
        &self.entities[entity]
    }
}
