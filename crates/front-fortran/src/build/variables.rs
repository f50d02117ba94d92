//! Makes IR variables of the host's variables and of their components.
//!
//! A path such as `grid%u` is one variable, whose address and bounds the host works out at each
//! directive. So it needs no parent on the device, and no descriptor is ever moved for it.

use accc_directive::{Result, unsupported};
use accc_ir::{BinaryOp, Dimension, Expr, Origin, Span, Type, VarId, Variable};
use accc_source::Diagnostic;

use super::Builder;
use super::characters::LETTER;
use super::expressions::needed_by;
use super::objects::{Object, packed};
use super::values::{Scalar, binary, wide_constant};
use crate::outline::scopes::{
    Definition, Entity, EntityKey, KindSpec, Meaning, ScopeId, Symbol, TypeSpec,
};
use crate::splice::Word;
use crate::syntax::expression;
use crate::syntax::piece::Piece;
use crate::words::{Access, Delivery, Guard, HostVariable, Query};

/// One dimension as it is declared. Neither bound is there where the shape is deferred.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bounds<'a> {
    pub lower: Option<Piece<'a>>,
    /// `*` for an assumed size.
    pub upper: Option<Piece<'a>>,
}

pub fn declared_bounds<'a>(symbol: &Symbol<'a>) -> Vec<Bounds<'a>> {
    let dimensions = symbol.dimensions.iter().flat_map(|list| list.split(b','));
    dimensions
        .map(|mut upper| Bounds {
            lower: upper.until(b':').filter(|lower| !lower.is_empty()),
            upper: (!upper.is_empty()).then_some(upper),
        })
        .collect()
}

impl Symbol<'_> {
    /// Whether it is reached through a pointer or a descriptor, which may be null.
    pub fn is_deferred(&self) -> bool {
        self.is_allocatable || self.is_pointer
    }

    /// Whether a dummy argument's address may be null.
    pub fn may_be_null(&self) -> bool {
        self.is_optional || self.is_deferred()
    }

    /// Whether it is an array whose bounds come from a descriptor.
    pub fn has_descriptor(&self) -> bool {
        declared_bounds(self)
            .first()
            .is_some_and(|first| first.upper.is_none())
    }

    fn is_assumed_shape(&self) -> bool {
        self.has_descriptor() && !self.is_deferred()
    }

    /// Whether it is a `class` variable that device code can use only inside `select type`.
    pub fn needs_type_guard(&self) -> bool {
        matches!(self.ty, Some(TypeSpec::Polymorphic(declared))
            if declared == "*" || self.dimensions.is_some() && !self.is_assumed_shape())
    }

    /// The elements of a `class` array may be larger than its declared type.
    pub fn is_packed(&self) -> bool {
        let is_class = matches!(self.ty, Some(TypeSpec::Polymorphic(_)));
        !self.has_descriptor() || (self.is_allocatable || self.is_contiguous) && !is_class
    }
}

/// What the splice needs to know of a variable, in a place where it is called `name`.
pub fn host_variable(name: &str, symbol: &Symbol) -> HostVariable {
    let mut variable = HostVariable {
        name: name.to_owned(),
        is_implicit: symbol.span.is_none() && symbol.ty.is_none(),
        ..HostVariable::default()
    };
    if symbol.is_optional {
        variable.guards.push(Guard::Present);
    }
    reach(&mut variable, symbol);
    variable
}

/// Makes the symbol the last part of the variable.
pub fn reach(variable: &mut HostVariable, symbol: &Symbol) {
    let path = variable.path.clone();
    if symbol.is_deferred() {
        variable.guards.push(if symbol.is_pointer {
            Guard::Associated(path)
        } else {
            Guard::Allocated(path)
        });
    }
    variable.rank = declared_bounds(symbol).len();
    variable.may_have_strides = symbol.has_descriptor() && !symbol.is_allocatable;
}

/// How many elements an array has, unless its size is assumed.
pub fn element_count(shape: &[Dimension], span: Span) -> Option<Expr> {
    let one = wide_constant(1, span);
    shape.iter().rev().try_fold(one, |count, dimension| {
        Some(binary(BinaryOp::Multiply, count, dimension.extent.clone()?))
    })
}

/// Where in the host's data something lies, whatever its subscripts and whatever `associate` calls it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Lineage<'a> {
    pub root: EntityKey<'a>,
    pub components: Vec<&'a str>,
}

/// A host variable or a part of one, as the host can write it.
#[derive(Clone, Debug)]
pub struct Naming<'a> {
    /// What its text starts with.
    pub first: Entity<'a>,
    /// The variable that it lies in, which differs from `first` under an `associate` name.
    pub root: Entity<'a>,
    /// The name by which it was reached.
    pub written: &'a str,
    pub host: HostVariable,
    pub lineage: Lineage<'a>,
    pub ty: Scalar,
    pub bounds: Vec<Bounds<'a>>,
    pub length: Option<Piece<'a>>,
    /// Where the bounds are written.
    pub scope: ScopeId<'a>,
    /// A lower bound that is not written is 1.
    pub counts_from_one: bool,
    pub is_packed: bool,
    /// It is reached through a pointer, so any other name may reach it as well.
    pub is_pointed_to: bool,
    /// It is a pointer's whole target or a selected element, so its name does not tell where it lies.
    pub is_unplaced: bool,
    pub is_target: bool,
    /// It lies in storage that `equivalence` shares.
    pub is_overlaid: bool,
    /// It is not a variable of its own, so it is never implicitly private.
    pub is_part: bool,
    /// How many allocatables and pointers lie on the way that its `associate` name stands for.
    pub selector_hops: usize,
}

impl Naming<'_> {
    pub fn is_array(&self) -> bool {
        !self.bounds.is_empty() || self.ty == LETTER
    }

    /// How many allocatables and pointers lie on the way to it.
    pub fn hops(&self) -> usize {
        let is_hop = |it: &&Guard| matches!(it, Guard::Allocated(_) | Guard::Associated(_));
        self.selector_hops + self.host.guards.iter().filter(is_hop).count()
    }
}

impl<'a> Builder<'a, '_> {
    pub(super) fn declared_type(&mut self, entity: &Entity<'a>, span: Span) -> Result<Scalar> {
        let name = entity.name;
        if let (Some(selector), None) = (entity.symbol.selector(), entity.symbol.ty) {
            return Ok(self.selected(entity, selector, span)?.0);
        }
        match self.outline.scopes.type_spec(entity) {
            Some(TypeSpec::Intrinsic(category, kind)) => {
                let default = self.default_type(category).kind;
                Scalar::new(
                    category,
                    self.kind(kind, default, entity.scope, span)?,
                    span,
                )
            }
            Some(TypeSpec::Character) if entity.symbol.is_parameter => Err(unsupported(
                span,
                format!("this use of the character parameter `{name}`"),
            )),
            Some(TypeSpec::Character) => Ok(LETTER),
            _ if entity.symbol.needs_type_guard() => Err(unsupported(
                span,
                format!("the polymorphic variable `{name}`"),
            )),
            Some(TypeSpec::Derived(declared) | TypeSpec::Polymorphic(declared)) => {
                let record = self.record_named(entity.scope, declared, span)?;
                Ok(self.derived(record))
            }
            None => Err(Diagnostic::error(
                "undeclared",
                span,
                format!("`{name}` is not declared with a type"),
            )),
        }
    }

    pub(super) fn kind(
        &mut self,
        kind: KindSpec<'a>,
        default: u8,
        scope: ScopeId<'a>,
        span: Span,
    ) -> Result<i128> {
        match kind {
            KindSpec::Default => Ok(default.into()),
            KindSpec::Known(kind) => Ok(kind.into()),
            KindSpec::Written(text) => self.declared_constant(text, scope, span),
        }
    }

    /// An integer constant in a declaration, which a use at `span` needs.
    pub(super) fn declared_constant(
        &mut self,
        text: Piece<'a>,
        scope: ScopeId<'a>,
        span: Span,
    ) -> Result<i128> {
        self.in_scope(scope, |this| this.constant(&expression::parse(text)?))
            .map_err(|fault| needed_by(fault, span))
    }

    pub(super) fn root_naming(
        &mut self,
        name: &'a str,
        entity: Entity<'a>,
        span: Span,
    ) -> Result<Naming<'a>> {
        self.root_naming_as(name, entity, None, span)
    }

    /// `guarded` is the type that `select type` has found the variable to have.
    pub(super) fn root_naming_as(
        &mut self,
        name: &'a str,
        entity: Entity<'a>,
        guarded: Option<Scalar>,
        span: Span,
    ) -> Result<Naming<'a>> {
        let symbol = entity.symbol;
        if symbol
            .dimensions
            .is_some_and(|dimensions| dimensions.code() == "..")
        {
            return Err(unsupported(
                span,
                format!("the assumed-rank array `{name}`"),
            ));
        }
        let is_overlaid = self.is_overlaid(&entity);
        let mut naming = Naming {
            first: entity,
            root: entity,
            written: name,
            host: host_variable(name, &symbol),
            lineage: Lineage {
                root: entity.key(),
                components: Vec::new(),
            },
            ty: guarded.map_or_else(|| self.declared_type(&entity, span), Ok)?,
            bounds: declared_bounds(&symbol),
            length: symbol.length,
            scope: entity.scope,
            counts_from_one: !symbol.is_deferred(),
            is_packed: symbol.is_packed(),
            is_pointed_to: symbol.is_pointer || symbol.is_pointee || is_overlaid,
            is_unplaced: symbol.is_pointer || symbol.is_pointee,
            is_overlaid,
            is_target: symbol.is_target,
            is_part: symbol.is_deferred() || symbol.is_pointee,
            selector_hops: 0,
        };
        if let Some(Definition::Selector(selector)) = symbol.definition {
            self.associate(&mut naming, selector, span)?;
        }
        Ok(naming)
    }

    /// A parent type has none, since its components are reached with or without it.
    pub(super) fn name_in_lineage(&self, component: &Entity<'a>) -> Option<&'a str> {
        let parent = self.outline.scopes.all[component.scope].extends;
        Some(component.name).filter(|&name| parent != Some(name))
    }

    /// Two variables never overlap in the IR, so one that may is reached through a pointer.
    pub(super) fn needs_pointer(&self, naming: &Naming<'a>) -> bool {
        match naming.is_array() {
            true => naming.is_pointed_to || self.lessons.aliased.contains(&naming.lineage.root),
            false => {
                naming.first.symbol.is_pointer && naming.host.path.is_empty()
                    || self.lessons.indirect.contains(&naming.lineage)
            }
        }
    }

    pub(super) fn host_object(&mut self, naming: Naming<'a>, span: Span) -> Result<Object> {
        let is_pointer = self.needs_pointer(&naming);
        Ok(self.host_object_as(naming, is_pointer, span))
    }

    pub(super) fn host_object_as(
        &mut self,
        naming: Naming<'a>,
        is_pointer: bool,
        span: Span,
    ) -> Object {
        let key = (naming.first.key(), naming.host.path.clone(), is_pointer);
        let variable = match self.variables.get(&key) {
            Some(&variable) => variable,
            None => self.new_variable(&naming, is_pointer, span),
        };
        self.variables.insert(key, variable);
        if self.reader.names_host() {
            self.named.entry(variable).or_insert((naming.written, span));
        }
        let mut object = self.whole(variable, naming.ty, naming.is_packed, span);
        object.may_be_absent = !naming.host.guards.is_empty();
        object.shape.retain(|_| naming.is_array());
        object
    }

    fn new_variable(&mut self, naming: &Naming<'a>, is_pointer: bool, span: Span) -> VarId {
        let (symbol, element) = (naming.first.symbol, naming.ty.ir());
        let is_array = naming.is_array();
        let name = format!("{}{}", naming.first.name, naming.host.path);
        let variable = self.module.variables.add(Variable {
            unaliased: is_array && !is_pointer && !naming.is_target,
            read_only: symbol.is_read_only && !naming.is_pointed_to,
            resident: naming.is_part && (!is_array || !naming.host.path.is_empty())
                || symbol.residence.is_some(),
            ..Variable::new(
                &name,
                element.clone(),
                Origin::Host(name.clone()),
                symbol
                    .span
                    .filter(|_| self.outline.is_own(naming.first.scope))
                    .unwrap_or(span),
            )
        });
        let mut naming = naming.clone();
        naming.host.delivery = match &element {
            _ if is_pointer => Delivery::Pointer,
            Type::Record(_) => Delivery::Address,
            _ if is_array || naming.host.guards.is_empty() => Delivery::Address,
            _ => Delivery::AddressOrSpare,
        };
        self.words
            .insert(variable, Word::Of(variable, Query::Address));
        let shape = self.in_scope(naming.scope, |this| this.shape(variable, &naming));
        self.namings.insert(variable, naming);
        let length = element_count(&shape, span).and_then(|count| count.as_int()?.try_into().ok());
        let declared = &mut self.module.variables[variable];
        declared.shape = shape;
        if is_pointer && !is_array {
            // This tells implicit clauses how much it points to.
            let one = wide_constant(1, span);
            declared.shape = packed([(wide_constant(0, span), Some(one.clone()))], &one);
        }
        if is_pointer {
            declared.ty = element.pointer_to();
        } else if is_array {
            declared.ty = Type::Array {
                element: element.into(),
                length,
            };
        }
        variable
    }

    /// How the directive in `scope` can write a variable that was `written` so, there or in a routine.
    /// With no scope it stands in a subroutine that declares only the common blocks.
    pub(super) fn spelling(
        &self,
        variable: VarId,
        written: &str,
        scope: Option<ScopeId<'a>>,
        span: Span,
    ) -> Result<HostVariable> {
        let (scopes, naming) = (&self.outline.scopes, &self.namings[&variable]);
        let (first, mut host) = (naming.first, naming.host.clone());
        let means_it = |name: &&str| match scope.map(|scope| scopes.look_up(scope, name)) {
            Some(Meaning::Declared(found) | Meaning::Undeclared(found)) => {
                found.key() == first.key()
            }
            Some(_) => false,
            None => first.symbol.origin.is_none(),
        };
        if let Some(name) = [written, first.name].into_iter().find(means_it) {
            host.name = name.to_owned();
            return Ok(host);
        }
        // The module in which it was found may only pass it on, but is known to be at hand.
        let module = &scopes.all[first.scope];
        let is_inside = scope.is_some_and(|it| scopes.chain(it).any(|outer| outer == first.scope));
        if first.symbol.origin.is_some() && scopes.is_public(first.scope, first.name) && !is_inside
        {
            (host.name, host.access) = (first.name.to_owned(), Access::Use(module.name.to_owned()));
            return Ok(host);
        }
        if let Some(describer) = self
            .outline
            .describer(&first)
            .filter(|_| host.path.is_empty())
        {
            host.access = Access::Describer(describer);
            return Ok(host);
        }
        let what = format!(
            "a routine's use of `{}`, which this procedure cannot see,",
            first.name
        );
        Err(
            unsupported(span, what).with_note(match first.symbol.residence {
                Some(_) => "make it public, or pass it as an argument",
                None => "make it public, put it in `declare create`, or pass it as an argument",
            }),
        )
    }
}
