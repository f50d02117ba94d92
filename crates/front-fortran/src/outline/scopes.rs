//! Scopes and their symbols, and what a name means in each.
//!
//! Kinds, bounds and initial values stay text until a directive reaches the symbol.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use accc_ir::{Arena, DataAction, Id, RecordId, RoutineLevel};
use accc_source::Span;

use super::libraries::Library;
use crate::syntax::piece::Piece;

pub type ScopeId<'a> = Id<Scope<'a>>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ScopeKind {
    Module,
    Program,
    #[default]
    Procedure,
    /// `block`, `associate` and their kin.
    Construct,
    /// A derived type, whose symbols are its components and bindings.
    Type,
}

#[derive(Clone, Debug, Default)]
pub struct Scope<'a> {
    pub kind: ScopeKind,
    pub name: &'a str,
    pub parent: Option<ScopeId<'a>>,
    /// Its statements, with those of the procedures that it contains.
    pub statements: Range<usize>,
    /// Its `contains` or its `end`.
    pub body_end: usize,
    pub symbols: HashMap<&'a str, Symbol<'a>>,
    /// A procedure's dummy arguments or a type's components, in order.
    pub members: Vec<&'a str>,
    /// The component that holds a type's parent.
    pub extends: Option<&'a str>,
    /// A function's result variable.
    pub result: Option<&'a str>,
    pub is_elemental: bool,
    pub is_pure: bool,
    pub is_recursive: bool,
    pub is_interface: bool,
    /// A type from a module file, whose type-bound procedures only its source describes in full.
    pub has_unlisted_bindings: bool,
    pub has_finaliser: bool,
    /// Its `data` statements, without the keyword.
    pub data: Vec<Piece<'a>>,
    /// A procedure with `bind(c)`, or whose body may stand in a submodule.
    pub has_other_symbol: bool,
    /// It has the prefix `module`, and no `bind`.
    pub is_separate: bool,
    /// The linker's name by `bind(c)`, unless that takes an expression to work out.
    pub binding_label: Option<String>,
    pub routine: Option<RoutineLevel>,
    /// What `routine(name)` says of other procedures.
    pub named_routines: HashMap<&'a str, RoutineLevel>,
    /// What the `bind` clauses that stand in it say of procedures, itself among them.
    pub bound_names: HashMap<&'a str, String>,
    /// The specific procedures of each generic name, `operator(+)` and `assignment(=)`.
    pub generics: HashMap<String, Vec<&'a str>>,
    pub commons: HashMap<&'a str, Vec<&'a str>>,
    /// The names in each of its `equivalence` sets.
    pub equivalences: Vec<Vec<&'a str>>,
    pub last_enumerator: Option<(Option<Piece<'a>>, u32)>,
    pub uses: Vec<Use<'a>>,
    /// Why it may declare names that accc cannot see.
    pub hidden: Option<&'static str>,
    pub implicit_none: bool,
    /// For each letter: its type, and a character type's length.
    pub implicit: HashMap<u8, (TypeSpec<'a>, Option<Piece<'a>>)>,
    pub private_by_default: bool,
    pub is_public: HashMap<&'a str, bool>,
    pub saves_all: bool,
    /// Every name in its own statements.
    pub mentioned: HashSet<&'a str>,
    /// Names that may be read where they are not written out: in a namelist, say.
    pub read_unseen: HashSet<&'a str>,
    /// Control may flow in ways that its statements do not show.
    pub has_unknown_flow: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    Integer,
    Real,
    Complex,
    Logical,
    /// One letter.
    Character,
    Derived {
        record: RecordId,
        bytes: u64,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum TypeSpec<'a> {
    Intrinsic(Category, KindSpec<'a>),
    Character,
    Derived(&'a str),
    /// With the declared type, or `*`.
    Polymorphic(&'a str),
}

/// What stands behind a name that is no variable.
#[derive(Clone, Copy, Debug)]
pub enum Definition<'a> {
    Procedure(ScopeId<'a>),
    Interface(ScopeId<'a>),
    Generic,
    Type(ScopeId<'a>),
    /// A type-bound procedure.
    Binding {
        procedure: &'a str,
        passed: Passed<'a>,
        is_final: bool,
    },
    /// Of an `associate` name.
    Selector(Piece<'a>),
    StatementFunction {
        dummies: Piece<'a>,
        value: Piece<'a>,
    },
    /// So many after the last enumerator with a value, or after zero.
    Enumerator(Option<Piece<'a>>, u32),
}

/// Which dummy argument of a type-bound procedure gets the object.
#[derive(Clone, Copy, Debug)]
pub enum Passed<'a> {
    Nothing,
    First,
    Named(&'a str),
}

/// What `declare` does for a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Residence {
    Create,
    CopyIn,
    /// It is on the device while its procedure runs.
    WhileRunning,
}

#[derive(Clone, Copy, Debug)]
pub enum KindSpec<'a> {
    Default,
    Known(u32),
    Written(Piece<'a>),
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Symbol<'a> {
    pub span: Option<Span>,
    /// With none, it is typed by its first letter.
    pub ty: Option<TypeSpec<'a>>,
    pub dimensions: Option<Piece<'a>>,
    pub value: Option<Piece<'a>>,
    pub is_parameter: bool,
    /// A character variable's, as written.
    pub length: Option<Piece<'a>>,
    pub is_allocatable: bool,
    pub is_pointer: bool,
    pub is_optional: bool,
    pub is_value: bool,
    pub is_contiguous: bool,
    pub is_target: bool,
    pub is_read_only: bool,
    /// `intent(out)`.
    pub is_written_first: bool,
    pub is_intrinsic: bool,
    pub is_saved: bool,
    /// A dummy argument, a result or in a common block: other procedures see its value.
    pub is_shared: bool,
    /// A procedure whose interface is not at hand, and may have an allocatable argument to change.
    pub may_reallocate: bool,
    /// Such a procedure's dummies, with their ranks, types and attributes, as in `v(2, real, shaped)`.
    pub dummies: Option<Piece<'a>>,
    /// The name in `procedure(name)`.
    pub model: Option<&'a str>,
    /// What the attributes of a procedure pointer component say.
    pub passed: Option<Passed<'a>>,
    /// Other names may cover its storage, by `equivalence`.
    pub is_overlaid: bool,
    /// The target of a Cray pointer.
    pub is_pointee: bool,
    /// That pointer, unless the target comes from a module file.
    pub pointed_at_by: Option<&'a str>,
    pub is_cray_pointer: bool,
    pub definition: Option<Definition<'a>>,
    pub residence: Option<Residence>,
    /// The module that declares it and its name there, where a module file only repeats it.
    pub origin: Option<(&'a str, &'a str)>,
    /// What it is, where it cannot serve as a variable: "coarray", "procedure".
    pub unsupported: Option<&'static str>,
}

impl<'a> Symbol<'a> {
    /// How it gets to the device, if it stays there for as long as it exists.
    pub fn lasting_action(&self) -> Option<DataAction> {
        match self.residence? {
            Residence::Create => Some(DataAction::Create),
            Residence::CopyIn => Some(DataAction::CopyIn),
            Residence::WhileRunning => None,
        }
    }

    /// The scope that declares a procedure's dummies, if its source or an interface body is at hand.
    pub fn interface(&self) -> Option<ScopeId<'a>> {
        match self.definition? {
            Definition::Procedure(body) | Definition::Interface(body) => Some(body),
            _ => None,
        }
    }

    pub fn selector(&self) -> Option<Piece<'a>> {
        match self.definition {
            Some(Definition::Selector(selector)) => Some(selector),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Use<'a> {
    pub name: &'a str,
    pub module: Source<'a>,
    pub only: bool,
    /// The module's name for each local name that is listed.
    pub listed: HashMap<&'a str, &'a str>,
    /// The same for operators and `assignment(=)`, by their keys.
    pub operators: Vec<(String, String)>,
}

#[derive(Clone, Copy, Debug)]
pub enum Source<'a> {
    Read(ScopeId<'a>),
    Library(&'static Library),
    Unread,
}

/// A symbol, under the name and in the scope of its declaration.
#[derive(Clone, Copy, Debug)]
pub struct Entity<'a> {
    pub scope: ScopeId<'a>,
    pub name: &'a str,
    pub symbol: Symbol<'a>,
}

/// Tells entities apart. A module's are the same whether seen in its source or in module files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EntityKey<'a> {
    Local(ScopeId<'a>, &'a str),
    Module(&'a str, &'a str),
}

impl<'a> Entity<'a> {
    pub fn key(&self) -> EntityKey<'a> {
        match self.symbol.origin {
            Some((module, name)) => EntityKey::Module(module, name),
            None => EntityKey::Local(self.scope, self.name),
        }
    }
}

#[derive(Clone, Debug)]
pub enum Meaning<'a> {
    Declared(Entity<'a>),
    /// A kind from an intrinsic module.
    Constant(i32),
    /// An intrinsic, an external procedure or an implicitly typed variable of this scope.
    Undeclared(Entity<'a>),
    /// It may come from the place described, which accc cannot see.
    Unseen(String),
}

#[derive(Debug, Default)]
pub struct Scopes<'a> {
    pub all: Arena<Scope<'a>>,
    /// What `use` finds.
    pub modules: HashMap<&'a str, ScopeId<'a>>,
    /// The modules whose source is at hand, and submodules as `ancestor@name`.
    pub sources: HashMap<String, ScopeId<'a>>,
    /// The file's procedures that stand in no other unit.
    pub externals: HashMap<&'a str, ScopeId<'a>>,
    /// What `routine(name)` says between program units.
    pub named_routines: HashMap<&'a str, RoutineLevel>,
    pub bound_names: HashMap<&'a str, String>,
}

impl<'a> Scopes<'a> {
    /// What a `bind` that the scope can see has device code call in place of this procedure.
    pub fn bound_name(&self, scope: ScopeId<'a>, name: &str) -> Option<&str> {
        let lists = self.chain(scope).map(|outer| &self.all[outer].bound_names);
        let bound = lists
            .chain([&self.bound_names])
            .find_map(|list| list.get(name))?;
        Some(bound.as_str()).filter(|&bound| bound != name)
    }

    /// The scope and those around it, innermost first.
    pub fn chain(&self, scope: ScopeId<'a>) -> impl Iterator<Item = ScopeId<'a>> {
        std::iter::successors(Some(scope), |&scope| self.all[scope].parent)
    }

    /// The procedure, program or module that holds the scope.
    pub fn unit(&self, scope: ScopeId<'a>) -> ScopeId<'a> {
        self.chain(scope)
            .find(|&outer| self.all[outer].kind != ScopeKind::Construct)
            .unwrap_or(scope)
    }

    pub fn look_up(&self, scope: ScopeId<'a>, name: &'a str) -> Meaning<'a> {
        let mut visited = HashSet::new();
        if let Some(meaning) = self
            .chain(scope)
            .find_map(|outer| self.find(outer, name, &mut visited))
        {
            return meaning;
        }
        let claims_it = |used: &&Use| {
            !used.only && matches!(used.module, Source::Library(library) if library.claims(name))
        };
        if let Some(used) = visited
            .iter()
            .flat_map(|(searched, _)| &self.all[*searched].uses)
            .find(claims_it)
        {
            return Meaning::Unseen(format!("the module `{}`", used.name));
        }
        // An implicitly typed variable belongs to the outermost procedure that uses it.
        let uses_it = |&outer: &ScopeId<'a>| {
            let outer = &self.all[outer];
            outer.kind != ScopeKind::Module
                && !outer.implicit_none
                && outer.mentioned.contains(name)
        };
        let scope = self
            .chain(scope)
            .filter(uses_it)
            .last()
            .unwrap_or(self.unit(scope));
        Meaning::Undeclared(Entity {
            scope,
            name,
            symbol: Symbol::default(),
        })
    }

    /// The derived type of this name and its definition, which a generic may share the name with.
    pub fn type_named(
        &self,
        scope: ScopeId<'a>,
        name: &'a str,
    ) -> Option<(Entity<'a>, ScopeId<'a>)> {
        // A component may have the name of its type.
        let mut pending = vec![self.look_up(self.outside_type(scope), name)];
        let mut visited = HashSet::new();
        while let Some(meaning) = pending.pop() {
            let Meaning::Declared(entity) = meaning else {
                continue;
            };
            match entity.symbol.definition {
                Some(Definition::Type(definition)) => return Some((entity, definition)),
                Some(Definition::Generic) if visited.insert((entity.scope, entity.name)) => {
                    for outer in self.chain(entity.scope).map(|it| &self.all[it]) {
                        let uses = outer.uses.iter();
                        pending.extend(uses.filter_map(|it| {
                            self.import(outer, it, entity.name, &mut HashSet::new())
                        }));
                    }
                }
                _ => {}
            }
        }
        None
    }

    /// A name that this very scope declares.
    pub fn own(&self, id: ScopeId<'a>, name: &str) -> Option<Entity<'a>> {
        let scope = &self.all[id];
        let (&name, &(mut symbol)) = scope.symbols.get_key_value(name)?;
        if scope.kind == ScopeKind::Module && scope.parent.is_none() {
            symbol.origin.get_or_insert((scope.name, name));
        }
        Some(Entity {
            scope: id,
            name,
            symbol,
        })
    }

    /// Where the names in a type's definition are looked up.
    pub fn outside_type(&self, scope: ScopeId<'a>) -> ScopeId<'a> {
        let outside = self
            .chain(scope)
            .find(|&outer| self.all[outer].kind != ScopeKind::Type);
        outside.unwrap_or(scope)
    }

    /// What a `routine(name)` that the scope can see says.
    pub fn named_level(&self, scope: ScopeId<'a>, name: &str) -> Option<RoutineLevel> {
        let lists = self
            .chain(scope)
            .map(|outer| &self.all[outer].named_routines);
        lists
            .chain([&self.named_routines])
            .find_map(|list| list.get(name).copied())
    }

    pub fn routine_level(&self, procedure: ScopeId<'a>) -> Option<RoutineLevel> {
        let scope =
            Some(&self.all[procedure]).filter(|scope| scope.kind == ScopeKind::Procedure)?;
        scope
            .routine
            .or_else(|| self.named_level(procedure, scope.name))
            .or_else(|| self.all[self.separate_interface(procedure)?.1].routine)
    }

    /// For a procedure that a module declares and a submodule defines: that module, and the interface.
    pub fn separate_interface(&self, procedure: ScopeId<'a>) -> Option<(&'a str, ScopeId<'a>)> {
        let scope = Some(&self.all[procedure]).filter(|it| it.is_separate)?;
        let module = self.chain(procedure).last()?;
        match self.own(module, scope.name)?.symbol.definition? {
            Definition::Interface(interface) if self.all[interface].is_separate => {
                Some((self.all[module].name, interface))
            }
            _ => None,
        }
    }

    pub fn has_unknown_symbol(&self, procedure: ScopeId<'a>) -> bool {
        let scope = &self.all[procedure];
        scope.has_other_symbol
            && scope.binding_label.is_none()
            && self.separate_interface(procedure).is_none()
    }

    /// The body that a submodule gives to an interface of `module`.
    pub fn separate_body(&self, module: ScopeId<'a>, name: &str) -> Option<ScopeId<'a>> {
        let mut inside = self
            .sources
            .values()
            .filter(|&&source| self.chain(source).any(|outer| outer == module));
        inside.find_map(|&source| match self.own(source, name)?.symbol.definition? {
            Definition::Procedure(body) => Some(body),
            _ => None,
        })
    }

    /// Whether some type may have a procedure of this name.
    pub fn has_binding(&self, name: &str) -> bool {
        let is_binding = |it: &Symbol| matches!(it.definition, Some(Definition::Binding { .. }));
        let mut types = self.all.iter().filter(|(_, it)| it.kind == ScopeKind::Type);
        types.any(|(_, it)| {
            it.generics.contains_key(name)
                || it
                    .symbols
                    .get(name)
                    .map_or(it.has_unlisted_bindings, is_binding)
        })
    }

    pub fn is_public(&self, module: ScopeId<'a>, name: &str) -> bool {
        let module = &self.all[module];
        let listed = module.is_public.get(name).copied();
        listed.unwrap_or(!module.private_by_default)
    }

    /// Looks in one scope and the modules that it uses.
    fn find(
        &self,
        id: ScopeId<'a>,
        name: &'a str,
        visited: &mut HashSet<(ScopeId<'a>, &'a str)>,
    ) -> Option<Meaning<'a>> {
        let scope = &self.all[id];
        if let Some(entity) = self.own(id, name) {
            return Some(Meaning::Declared(entity));
        }
        if !visited.insert((id, name)) {
            return None;
        }
        let mut unseen = scope.hidden.map(|place| Meaning::Unseen(place.to_owned()));
        for used in &scope.uses {
            // A valid program gives a name one meaning, so one that is seen settles it.
            match self.import(scope, used, name, visited) {
                Some(doubt @ Meaning::Unseen(_)) => unseen = Some(doubt),
                Some(meaning) => return Some(meaning),
                None => {}
            }
        }
        unseen
    }

    fn import(
        &self,
        scope: &Scope<'a>,
        used: &Use<'a>,
        name: &'a str,
        visited: &mut HashSet<(ScopeId<'a>, &'a str)>,
    ) -> Option<Meaning<'a>> {
        let is_renamed = || {
            let same_module = scope.uses.iter().filter(|other| other.name == used.name);
            same_module
                .flat_map(|other| &other.listed)
                .any(|(local, remote)| *remote == name && *local != name)
        };
        let listed = used.listed.get(name).copied();
        let remote = listed.or_else(|| (!used.only && !is_renamed()).then_some(name))?;
        let unseen = || Meaning::Unseen(format!("the module `{}`", used.name));
        let found = match used.module {
            Source::Read(id) => self
                .is_public(id, remote)
                .then(|| self.find(id, remote, visited))
                .flatten(),
            Source::Library(library) => library.constant(remote).map(Meaning::Constant),
            Source::Unread => Some(unseen()),
        };
        found.or_else(|| listed.map(|_| unseen()))
    }

    /// The type that the entity was declared with, or that its first letter gives it.
    pub fn type_spec(&self, entity: &Entity<'a>) -> Option<TypeSpec<'a>> {
        (entity.symbol.ty).or_else(|| Some(self.implicit_type(entity)?.0))
    }

    /// The same for a character's length.
    pub fn length(&self, entity: &Entity<'a>) -> Option<Piece<'a>> {
        match entity.symbol.ty {
            Some(_) => entity.symbol.length,
            None => self.implicit_type(entity)?.1,
        }
    }

    pub fn result_variable(&self, procedure: ScopeId<'a>) -> Option<Entity<'a>> {
        self.own(procedure, self.all[procedure].result?)
    }

    pub fn has_text_result(&self, procedure: ScopeId<'a>) -> bool {
        let result = self.result_variable(procedure);
        result.is_some_and(|it| matches!(self.type_spec(&it), Some(TypeSpec::Character)))
    }

    fn implicit_type(&self, entity: &Entity<'a>) -> Option<(TypeSpec<'a>, Option<Piece<'a>>)> {
        let letter = entity.name.bytes().next()?;
        for scope in self.chain(entity.scope).map(|scope| &self.all[scope]) {
            if let Some(rule) = scope.implicit.get(&letter) {
                return Some(*rule);
            }
            // Text that accc cannot see may hold an `implicit` statement.
            if scope.implicit_none || scope.hidden.is_some() {
                return None;
            }
            // An interface body takes no rules from its host, nor a submodule from its parent.
            if scope.is_interface || scope.kind == ScopeKind::Module {
                break;
            }
        }
        let category = if (b'i'..=b'n').contains(&letter) {
            Category::Integer
        } else {
            Category::Real
        };
        Some((TypeSpec::Intrinsic(category, KindSpec::Default), None))
    }
}
