//! What opens a scope: program units, procedures, interface blocks and derived types.

use accc_directive::{Directive, Result};

use super::regions::misplaced;
use super::scopes::{Definition, Passed, Scope, ScopeId, ScopeKind, TypeSpec};
use super::{Walk, declarations};
use crate::syntax::piece::Piece;

pub(super) struct OpenInterface {
    generic: Option<String>,
    /// How many units are open around it.
    depth: usize,
}

pub(super) struct OpenType<'a> {
    scope: ScopeId<'a>,
    has_contains: bool,
}

/// Each comparison's old form and its new one.
const OPERATOR_SPELLINGS: [(&str, &str); 6] = [
    (".eq.", "=="),
    (".ne.", "/="),
    (".lt.", "<"),
    (".le.", "<="),
    (".gt.", ">"),
    (".ge.", ">="),
];

/// The name under which a generic's specific procedures are kept. Both spellings of a comparison share one.
pub fn generic_key(written: &str) -> String {
    let key = written.replace(' ', "");
    OPERATOR_SPELLINGS
        .iter()
        .fold(key, |key, (old, new)| key.replace(old, new))
}

impl<'a> Walk<'a> {
    /// Takes the statements that stand directly in an interface block or a type's definition.
    pub(super) fn nested_definition(&mut self, mut text: Piece<'a>) -> bool {
        if self.type_definition.is_some() {
            self.type_statement(text);
            return true;
        }
        let (Some(open), Some(scope)) = (self.interfaces.last(), self.scope()) else {
            return false;
        };
        if open.depth != self.units.len() {
            return false;
        }
        let generic = open.generic.clone();
        let mut specifics = Vec::new();
        if text.keyword("end interface") {
            self.interfaces.pop();
        } else if text
            .any_keyword(&["module procedure", "procedure"])
            .is_some()
        {
            specifics.extend(text.names());
        } else if let Some((name, body)) = declarations::procedure_heading(text) {
            specifics.push(name.code());
            let body = self.open_unit(Scope {
                is_interface: true,
                ..body
            });
            self.outline.scopes.all[scope].define(name, "procedure", Definition::Interface(body));
        }
        if let Some(generic) = generic {
            let generics = &mut self.outline.scopes.all[scope].generics;
            generics.entry(generic).or_default().extend(specifics);
        }
        true
    }

    pub(super) fn open_definition(&mut self, mut text: Piece<'a>, scope: ScopeId<'a>) -> bool {
        match text.any_keyword(&["interface", "abstract interface", "type"]) {
            Some("type") if !text.code().starts_with('(') => self.open_type(text, scope),
            Some("type") | None => return false,
            Some(_) => {
                self.interfaces.push(OpenInterface {
                    generic: (!text.is_empty()).then(|| generic_key(text.code())),
                    depth: self.units.len(),
                });
                // A generic may share its name with a type or with one of its procedures.
                if let Some(name) = text.name().filter(|_| text.is_empty()) {
                    let symbol = self.outline.scopes.all[scope].declare(name);
                    symbol.unsupported.get_or_insert("procedure");
                    symbol.definition.get_or_insert(Definition::Generic);
                }
            }
        }
        true
    }

    fn open_type(&mut self, mut text: Piece<'a>, parent: ScopeId<'a>) {
        let attributes = declarations::attributes(&mut text);
        text.eat("::");
        let Some(name) = text.name() else { return };
        let mut definition = Scope {
            kind: ScopeKind::Type,
            name: name.code(),
            parent: Some(parent),
            hidden: text.group().map(|_| "a parameterised type"),
            ..Scope::default()
        };
        let outer = &mut self.outline.scopes.all[parent];
        for (attribute, argument) in attributes {
            match (attribute, argument) {
                ("public" | "private", _) => {
                    _ = outer.is_public.insert(name.code(), attribute == "public")
                }
                ("origin", Some(names)) => outer.declare(name).origin = declarations::origin(names),
                // The parent type is the first component, under its own name.
                ("extends", Some(base)) => {
                    definition.extends = Some(base.code());
                    definition.members.push(base.code());
                    definition.declare(base).ty = Some(TypeSpec::Derived(base.code()));
                }
                ("bound", _) => definition.has_unlisted_bindings = true,
                ("final", _) => definition.has_finaliser = true,
                ("inherits", Some(component)) => definition.extends = Some(component.code()),
                _ => {}
            }
        }
        let scope = self.outline.scopes.all.add(definition);
        self.outline.scopes.all[parent].define(name, "derived type", Definition::Type(scope));
        self.type_definition = Some(OpenType {
            scope,
            has_contains: false,
        });
    }

    fn type_statement(&mut self, mut text: Piece<'a>) {
        let Some(open) = &mut self.type_definition else {
            return;
        };
        let scopes = &mut self.outline.scopes;
        if text.keyword("end type") {
            self.type_definition = None;
        } else if text.code() == "contains" {
            open.has_contains = true;
        } else if open.has_contains {
            bindings(&mut scopes.all[open.scope], text);
        } else if text.code() != "sequence"
            && !declarations::specification(scopes, open.scope, text)
        {
            scopes.all[open.scope].hidden = Some("a statement that accc cannot read");
        }
    }

    /// Handles the first statement of a program unit or procedure.
    pub(super) fn heading(&mut self, mut text: Piece<'a>) -> bool {
        if let Some((name, scope)) = declarations::procedure_heading(text) {
            self.open_procedure(name, scope);
            return true;
        }
        let keywords: &[_] = match self.units.is_empty() {
            true => &["module", "submodule", "program", "block data"],
            false => &["module procedure"],
        };
        let Some(keyword) = text.any_keyword(keywords) else {
            return false;
        };
        let (ancestors, name) = (text.group(), text.name());
        let mut scope = Scope {
            kind: if keyword == "program" {
                ScopeKind::Program
            } else {
                ScopeKind::Module
            },
            name: name.map_or("", Piece::code),
            ..Scope::default()
        };
        let mut key = scope.name.to_owned();
        if let Some(ancestors) = ancestors {
            let parent = ancestors.code().replace(' ', "").replace(':', "@");
            key = format!("{}@{key}", parent.split('@').next().unwrap_or_default());
            scope.parent = self.outline.scopes.sources.get(&parent).copied();
            if scope.parent.is_none() {
                scope.hidden = Some("the submodule's parent");
                self.outline.missing_sources.push(parent);
            }
        }
        if let ("module procedure", Some(name)) = (keyword, name) {
            self.open_procedure(name, self.separate_procedure(name.code()));
            return true;
        }
        let (name, scope) = (scope.name, self.open_unit(scope));
        if keyword == "module" && self.is_usable {
            self.outline.scopes.modules.insert(name, scope);
        }
        if keyword.ends_with("module") && self.is_source {
            self.outline.scopes.sources.insert(key, scope);
        }
        true
    }

    fn open_procedure(&mut self, name: Piece<'a>, scope: Scope<'a>) {
        let parent = self.scope();
        let body = self.open_unit(scope);
        let scopes = &mut self.outline.scopes;
        match parent {
            Some(parent) => {
                scopes.all[parent].define(name, "procedure", Definition::Procedure(body))
            }
            None => _ = scopes.externals.insert(name.code(), body),
        }
        if scopes.all[body].result != Some(name.code()) {
            scopes.all[body].define(name, "procedure", Definition::Procedure(body));
        }
    }

    /// The scope of a `module procedure`, which repeats nothing that its interface says.
    fn separate_procedure(&self, name: &'a str) -> Scope<'a> {
        let scopes = &self.outline.scopes;
        let mut around = self
            .scope()
            .into_iter()
            .flat_map(|scope| scopes.chain(scope));
        let interface =
            around.find_map(|scope| match scopes.own(scope, name)?.symbol.definition? {
                Definition::Interface(interface) => Some(&scopes.all[interface]),
                _ => None,
            });
        match interface {
            Some(interface) => Scope {
                parent: None,
                is_interface: false,
                ..interface.clone()
            },
            None => Scope {
                name,
                hidden: Some("the procedure's interface"),
                ..Scope::default()
            },
        }
    }

    pub(super) fn routine_directive(
        &mut self,
        directive: &Directive,
        text: Piece<'a>,
    ) -> Result<()> {
        let routine = directive.routine();
        let name = routine.name.map(|name| text.slice(name.range).code());
        let unit = self
            .units
            .last()
            .filter(|unit| !unit.has_contains || name.is_some());
        let scopes = &mut self.outline.scopes;
        if routine.is_device_only
            && let Some(name) = name.or(unit.map(|unit| scopes.all[unit.scope].name))
        {
            self.outline
                .device_only
                .insert(name.to_owned(), directive.span);
        }
        if let Some(bound) = routine.bound {
            let (own, list) = match unit.map(|unit| &mut scopes.all[unit.scope]) {
                Some(scope) => (scope.name, &mut scope.bound_names),
                None => ("", &mut scopes.bound_names),
            };
            // A string is the linker's name, which gfortran ends with an underscore.
            let bound = bound.strip_suffix('_').unwrap_or(&bound);
            list.insert(name.unwrap_or(own), bound.to_ascii_lowercase());
        }
        match (unit.map(|unit| &mut scopes.all[unit.scope]), name) {
            (Some(scope), _)
                if scope.kind == ScopeKind::Procedure
                    && name.is_none_or(|name| name == scope.name) =>
            {
                scope.routine = Some(routine.level)
            }
            (Some(scope), Some(name)) => _ = scope.named_routines.insert(name, routine.level),
            (None, Some(name)) => _ = scopes.named_routines.insert(name, routine.level),
            _ => {
                let message = "`routine` with no name must stand in a subroutine, a function or an interface body";
                return Err(misplaced(directive.span, message));
            }
        }
        Ok(())
    }
}

/// A statement after a type's `contains`.
fn bindings<'a>(scope: &mut Scope<'a>, mut text: Piece<'a>) {
    scope.has_finaliser |= text.keyword("final");
    let keyword = text.any_keyword(&["procedure", "generic"]);
    let deferred_interface = text.group();
    let attributes = declarations::attributes(&mut text);
    text.eat("::");
    if keyword == Some("generic") {
        if let Some(generic) = text.until(b'=') {
            scope
                .generics
                .entry(generic_key(generic.code()))
                .or_default()
                .extend(text.names());
        }
        return;
    }
    let passed = attributes.iter().copied().find_map(declarations::passed);
    for mut item in text.split(b',').into_iter().filter(|_| keyword.is_some()) {
        let Some(name) = item.name() else { continue };
        let binding = Definition::Binding {
            procedure: if item.eat("=>") {
                item.code()
            } else {
                deferred_interface.unwrap_or(name).code()
            },
            passed: passed.unwrap_or(Passed::First),
            is_final: attributes
                .iter()
                .any(|(name, _)| *name == "non_overridable"),
        };
        scope.define(name, "type-bound procedure", binding);
    }
}
