//! Designators such as `m%cells(i)%x(j)`.
//!
//! The host follows one as far as it is the same for the whole construct, here to `m%cells`. Device
//! code follows the rest, through the components and descriptors in the device's copy.

use accc_directive::{Result, unsupported};
use accc_ir::{Expr, ExprKind, Span, UnaryOp};

use super::arrays::Axis;
use super::objects::Object;
use super::records::Component;
use super::values::{Value, wrong_type};
use super::variables::{Naming, declared_bounds, reach};
use super::{Builder, Reader};
use crate::outline::scopes::{Category, Meaning};
use crate::syntax::expression::{self, Argument, Expression, Kind};
use crate::syntax::piece::Piece;
use crate::words::{Guard, INTRINSICS};

/// A name in a designator, with its subscripts.
pub struct Link<'a> {
    pub name: &'a str,
    pub subscripts: Option<Vec<Argument<'a>>>,
    written: Option<Piece<'a>>,
    pub span: Span,
}

pub fn links(designator: Piece<'_>) -> Result<Vec<Link<'_>>> {
    let link = |mut part| match expression::parse(part)? {
        Expression {
            kind: Kind::Reference(name, subscripts),
            span,
        } => {
            part.name();
            Ok(Link {
                name,
                subscripts,
                written: part.group(),
                span,
            })
        }
        _ => Err(unsupported(
            part.span(),
            format!("`{}` in a designator", part.code()),
        )),
    };
    let links: Vec<_> = designator
        .split(b'%')
        .into_iter()
        .map(link)
        .collect::<Result<_>>()?;
    match links.len() {
        0 => Err(wrong_type(designator.span(), "a variable is needed here")),
        _ => Ok(links),
    }
}

/// What a designator reaches, before the subscripts of its last link.
pub struct Reached {
    pub object: Object,
    /// The host's address of the pointer or descriptor that leads to it, where a clause names it.
    pub holder: Option<Expr>,
}

impl<'a> Builder<'a, '_> {
    /// A parent with a section takes its subscripts from `axes`.
    pub(super) fn follow(
        &mut self,
        links: &[Link<'a>],
        axes: &[Axis],
        span: Span,
    ) -> Result<Reached> {
        let entity = self.entity(links[0].name, links[0].span)?;
        let (mut named, mut holder) = (1, None);
        let mut object = if let Some(dummy) = self.index_named(links[0].name) {
            Object::scalar(dummy.expr, dummy.ty)
        } else if entity.symbol.is_parameter && entity.symbol.dimensions.is_none() {
            let value = self.parameter(&entity, span)?;
            Object::scalar(value.expr, value.ty)
        } else if entity.symbol.is_parameter || self.local(&entity, span)?.is_some() {
            self.object(links[0].name, span)?
        } else {
            let mut naming = self.root_naming(links[0].name, entity, links[0].span)?;
            for pair in links.windows(2) {
                let Some(parent) = self.steady_element(&naming, &pair[0])? else {
                    break;
                };
                let component = self.component_named(parent.ty, pair[1].name, pair[1].span)?;
                named += 1;
                if named == links.len() && self.reader == Reader::Clause {
                    holder = self.holder(parent.clone(), &component, span)?;
                }
                naming = self.extended(parent, &component, pair[1].span)?;
            }
            self.host_object(naming, span)?
        };
        for pair in links[named - 1..].windows(2) {
            if self.reader == Reader::Clause {
                return Err(unsupported(
                    span,
                    "a component of an array section in a clause",
                ));
            }
            let parent = self.element(
                object,
                pair[0].name,
                pair[0].subscripts.as_deref(),
                axes,
                span,
            )?;
            let component = self.component_named(parent.ty, pair[1].name, pair[1].span)?;
            object = self.component_in(parent, &component, span)?;
        }
        Ok(Reached { object, holder })
    }

    /// The one record that the link selects from `whole`, if the host can select it beforehand.
    fn steady_element(
        &mut self,
        whole: &Naming<'a>,
        link: &Link<'a>,
    ) -> Result<Option<Naming<'a>>> {
        let is_clause = self.reader == Reader::Clause;
        if !is_clause && self.lessons.opened.contains(&whole.lineage) {
            return Ok(None);
        }
        // A routine is built once, for callers that may use the whole record, or be unable to name its parts.
        let is_resident = whole.first.symbol.lasting_action().is_some() && !whole.is_array();
        if !is_clause
            && is_resident
            && self.in_routine()
            && whole.lineage.components.is_empty()
            && self.is_self_contained(whole.ty, link.span)
        {
            return Ok(None);
        }
        let subscripts = link.subscripts.as_deref().unwrap_or_default();
        let texts = link
            .written
            .map(|list| list.split(b','))
            .unwrap_or_default();
        if subscripts.len() != whole.bounds.len() {
            return Ok(None);
        }
        let mut element = whole.clone();
        for (dimension, (subscript, text)) in (1..).zip(subscripts.iter().zip(&texts)) {
            let Argument::Value(index) = subscript else {
                return Ok(None);
            };
            if is_clause {
                self.integer(index)?;
            }
            if !self.is_spelt_on_host(*text) || !is_clause && !self.is_steady(index) {
                return Ok(None);
            }
            let (path, subscript) = (whole.host.path.clone(), text.code().replace(' ', ""));
            let is_assumed = whole.bounds[dimension - 1]
                .upper
                .is_some_and(|upper| upper.code() == "*");
            element
                .host
                .guards
                .extend((!is_assumed).then_some(Guard::Within {
                    path,
                    dimension,
                    subscript,
                }));
        }
        if let Some(written) = link.written {
            element.host.path += &format!("({})", written.code().replace(' ', ""));
        }
        (
            element.bounds,
            element.host.rank,
            element.host.may_have_strides,
        ) = (Vec::new(), 0, false);
        Ok(Some(element))
    }

    /// Whether the text means the same where the directive stands.
    fn is_spelt_on_host(&mut self, text: Piece<'a>) -> bool {
        matches!(self.reader, Reader::Clause | Reader::Region)
            && text.names().all(|name| match self.meaning(name) {
                _ if self.index_named(name).is_some() => false,
                Meaning::Declared(entity) => {
                    !INTRINSICS.contains(&name) && !self.is_in_frame(entity.scope)
                }
                _ => true,
            })
    }

    /// Takes a subscript that reads only the host's scalars for one that the construct leaves alone.
    fn is_steady(&mut self, index: &Expression<'a>) -> bool {
        let (needed, Ok(index)) = self.with_pending(|this| this.integer(index)) else {
            return false;
        };
        let (mut is_steady, mut read) = (needed.is_empty(), Vec::new());
        index.walk(&mut |part| match part.kind {
            ExprKind::Variable(variable) => {
                is_steady &= self
                    .namings
                    .get(&variable)
                    .is_some_and(|naming| naming.host.guards.is_empty())
                    && !self.module.variables[variable].resident
                    && !self.lessons.changing.contains(&variable);
                read.push(variable);
            }
            ExprKind::Element { .. } | ExprKind::Member { .. } | ExprKind::Call { .. } => {
                is_steady = false
            }
            _ => {}
        });
        if is_steady {
            self.lessons.trusted.extend(read);
        }
        is_steady
    }

    fn extended(
        &mut self,
        mut naming: Naming<'a>,
        component: &Component<'a>,
        span: Span,
    ) -> Result<Naming<'a>> {
        let Component { entity, .. } = component;
        naming.host.path += &format!("%{}", entity.name);
        reach(&mut naming.host, &entity.symbol);
        naming
            .lineage
            .components
            .extend(self.name_in_lineage(entity));
        Ok(Naming {
            ty: self.declared_type(entity, span)?,
            bounds: declared_bounds(&entity.symbol),
            length: entity.symbol.length,
            scope: entity.scope,
            counts_from_one: !entity.symbol.is_deferred(),
            is_packed: entity.symbol.is_packed(),
            is_pointed_to: naming.is_pointed_to || entity.symbol.is_pointer,
            is_unplaced: entity.symbol.is_pointer,
            is_part: true,
            ..naming
        })
    }

    /// Device code can never look into a parent that has no layout, so nothing is attached in one.
    fn holder(
        &mut self,
        parent: Naming<'a>,
        component: &Component<'a>,
        span: Span,
    ) -> Result<Option<Expr>> {
        let symbol = component.entity.symbol;
        if !symbol.is_deferred() || self.check_layout(parent.ty, span).is_err() {
            return Ok(None);
        }
        let parent = self.host_object(parent, span)?;
        let stored = self.stored_component(Value::new(parent.place(), parent.ty), component)?;
        Ok(Some(stored.address()))
    }

    /// The value of a designator, or of the type-bound function that it calls.
    pub(super) fn component(&mut self, designator: Piece<'a>, axes: &[Axis]) -> Result<Value> {
        let (links, span) = (links(designator)?, designator.span());
        if let Some((procedure, given)) = self.bound_procedure(&links, span)? {
            return self.function_value(procedure, given, axes, span);
        }
        if let [parents @ .., last] = &links[..]
            && let ("re" | "im", Category::Complex) =
                (last.name, self.type_along(parents)?.category)
        {
            let whole = self.linked_value(parents, axes, span)?;
            return Ok(whole.part(if last.name == "re" {
                UnaryOp::RealPart
            } else {
                UnaryOp::ImaginaryPart
            }));
        }
        self.linked_value(&links, axes, span)
    }

    pub(super) fn linked_value(
        &mut self,
        links: &[Link<'a>],
        axes: &[Axis],
        span: Span,
    ) -> Result<Value> {
        let (object, last) = (
            self.follow(links, axes, span)?.object,
            &links[links.len() - 1],
        );
        self.element(object, last.name, last.subscripts.as_deref(), axes, span)
    }

    pub(super) fn type_along(&mut self, links: &[Link<'a>]) -> Result<super::values::Scalar> {
        let first = self.entity(links[0].name, links[0].span)?;
        let mut ty = match self.bound.get(&first.key()) {
            Some(local) => local.ty,
            None => self.declared_type(&first, links[0].span)?,
        };
        for link in &links[1..] {
            let component = self.component_named(ty, link.name, link.span)?;
            ty = self.declared_type(&component.entity, link.span)?;
        }
        Ok(ty)
    }

    /// The variable or component that the expression is the whole of, if it is one.
    pub(super) fn named_whole(&mut self, expression: &Expression<'a>) -> Result<Option<Object>> {
        match expression.kind {
            Kind::Reference(name, None) if self.is_variable(name) => {
                self.object(name, expression.span).map(Some)
            }
            Kind::Component(designator) if !designator.code().ends_with(')') => {
                let links = links(designator)?;
                Ok(self
                    .follow(&links, &[], expression.span)
                    .ok()
                    .map(|reached| reached.object))
            }
            _ => Ok(None),
        }
    }

    pub(super) fn is_array(&self, name: &'a str) -> bool {
        self.entity(name, Span::default()).is_ok_and(|entity| {
            entity.symbol.dimensions.is_some() || entity.symbol.selector().is_some()
        })
    }

    /// Whether the name stands for storage, as opposed to a procedure, an index or a scalar constant.
    pub(super) fn is_variable(&self, name: &'a str) -> bool {
        self.index_named(name).is_none()
            && self.entity(name, Span::default()).is_ok_and(|entity| {
                !entity.symbol.is_parameter || entity.symbol.dimensions.is_some()
            })
    }
}
