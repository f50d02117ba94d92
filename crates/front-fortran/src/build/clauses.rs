//! Reads the arguments of clauses as Fortran.

use accc_directive::{Kind as DirectiveKind, Language, Number, Reduced, Result, Text, unsupported};
use accc_ir::BinaryOp::{Add, Max, Multiply, Subtract};
use accc_ir::{DataAction, DataItem, Dimension, Expr, Extent, Private, Range, Section, Span, Type};

use super::arrays::{Selection, upper_bound};
use super::characters::LETTER;
use super::designators::{Link, Reached, links};
use super::expressions::not_a_variable;
use super::objects::{Object, null};
use super::privates::reach_of;
use super::values::{Value, binary, wide, wide_constant, wrong_type};
use super::variables::element_count;
use super::{Builder, Reader};
use crate::outline::scopes::{Category, Meaning};
use crate::splice::Word;
use crate::syntax::expression::{self, Argument, Kind};
use crate::syntax::piece::Piece;
use crate::words::{Delivery, Guard, Query};

pub struct Clauses<'b, 'a, 'r> {
    builder: &'b mut Builder<'a, 'r>,
    directive: Piece<'a>,
    /// `enter data` and `exit data`, whose items outlive them.
    is_unstructured: bool,
}

impl<'a, 'r> Builder<'a, 'r> {
    /// For the directive at `index`.
    pub(super) fn clauses(&mut self, index: usize) -> Clauses<'_, 'a, 'r> {
        let statement = &self.outline.statements[index];
        let kind = statement.directive().map(|it| it.kind);
        Clauses {
            directive: statement.text,
            is_unstructured: matches!(
                kind,
                Some(DirectiveKind::EnterData | DirectiveKind::ExitData)
            ),
            builder: self,
        }
    }
}

impl<'a> Clauses<'_, 'a, '_> {
    fn piece(&self, text: &Text) -> Piece<'a> {
        self.directive.slice(text.range.clone())
    }

    /// The value, or none if only gfortran can compute it: `present(x)`, `grid%queue`.
    fn typed(&mut self, text: &Text) -> Result<Option<Value>> {
        match self.builder.scalar(self.piece(text)) {
            Err(fault) if fault.code == "unsupported" => Ok(None),
            typed => typed.map(Some),
        }
    }

    fn left_to_host(&mut self, text: &Text, word: fn(Vec<u8>) -> Word) -> Expr {
        let word = word(self.piece(text).text().to_vec());
        self.builder.host_value(text.text.clone(), word, text.span)
    }

    fn links(&self, text: &Text) -> Result<Vec<Link<'a>>> {
        if text.text.starts_with('/') {
            return Err(unsupported(
                text.span,
                format!("the common block `{}` in this clause", text.text),
            ));
        }
        match expression::parse(self.piece(text))?.kind {
            Kind::Reference(..) | Kind::Component(_) => links(self.piece(text)),
            _ => Err(wrong_type(
                text.span,
                format!("`{}` is not a variable or an array section", text.text),
            )),
        }
    }
}

impl<'a> Builder<'a, '_> {
    /// The item for `cells(:)%x`, if the designator is such: the parent's section, with smaller elements.
    fn part_of_each(
        &mut self,
        links: &[Link<'a>],
        written: &str,
        action: DataAction,
        span: Span,
    ) -> Result<Option<DataItem>> {
        for count in 1..links.len() {
            let reached = self.follow(&links[..count], &[], span)?;
            let subscripts = links[count - 1].subscripts.as_deref();
            let is_range = |subscript: &Argument| matches!(subscript, Argument::Triplet(_));
            if reached.object.shape.is_empty()
                || subscripts.is_some_and(|it| !it.iter().any(is_range))
            {
                continue;
            }
            let mut part = Object::scalar(reached.object.place(), reached.object.ty);
            for link in &links[count..] {
                if link.subscripts.is_some() {
                    let what = "a subscripted component of an array section in a clause";
                    return Err(unsupported(span, what));
                }
                let component = self.component_named(part.ty, link.name, link.span)?;
                part = self.component_in(Value::new(part.place(), part.ty), &component, span)?;
            }
            let letters = element_count(&part.shape, span).and_then(|count| count.as_int());
            let letters = letters.filter(|_| !part.may_be_absent && part.rank() == 0);
            let letters =
                letters.ok_or_else(|| wrong_type(span, "this component is no plain scalar"))?;
            let mut item = self.data_item(reached, subscripts, written, action, span)?;
            item.section.element_bytes = part.ty.bytes() * letters as u64;
            (item.section.base, item.pointer) = (part.base, None);
            item.text = written.replace(' ', "");
            return Ok(Some(item));
        }
        Ok(None)
    }

    /// The item for a designator in a data clause, which is `written` so.
    pub(super) fn data_item(
        &mut self,
        Reached { object, holder }: Reached,
        subscripts: Option<&[Argument<'a>]>,
        written: &str,
        action: DataAction,
        span: Span,
    ) -> Result<DataItem> {
        let variable = object
            .variable
            .ok_or_else(|| not_a_variable(written, span))?;
        let written = written.replace(' ', "");
        let text = match (
            subscripts,
            object.shape.len() - usize::from(object.ty == LETTER),
        ) {
            (None, rank @ 1..) => format!("{written}({})", vec![":"; rank].join(",")),
            _ => written.clone(),
        };
        let mut section = Section {
            base: object.base.clone(),
            element_bytes: object.ty.bytes(),
            ranges: Vec::new(),
            extent: Extent::Exact,
        };
        if self
            .namings
            .get(&variable)
            .is_some_and(|naming| naming.host.delivery == Delivery::AddressOrSpare)
        {
            let absent = null(section.base.ty.clone(), span);
            section.base = Expr::select(self.exists(&object, Query::Exists), section.base, absent);
        }
        let is_located = matches!(
            action,
            DataAction::Present
                | DataAction::DevicePointer
                | DataAction::UseDevice
                | DataAction::NoCreate
        );
        let layout = self.check_layout(object.ty, span);
        if is_located
            && (layout.is_err()
                || subscripts.is_none() && element_count(&object.shape, span).is_none())
        {
            (section.extent, section.element_bytes) =
                (Extent::Unknown, section.element_bytes.max(1));
        } else {
            layout?;
            let name = self.module.variables[variable].name.clone();
            for (selection, dimension) in self
                .selections_of(&object, subscripts, &name, span)?
                .into_iter()
                .rev()
            {
                section.ranges.extend(ranges(
                    selection,
                    dimension,
                    object.ty.bytes(),
                    action,
                    span,
                )?);
            }
        }
        Ok(DataItem {
            action,
            modifiers: Default::default(),
            text,
            span,
            variable,
            is_direct: true,
            section,
            pointer: holder,
            implicit: false,
        })
    }
}

impl<'a> Language for Clauses<'_, 'a, '_> {
    fn integer(&mut self, text: &Text) -> Result<Expr> {
        match self.typed(text)? {
            Some(value) if value.ty.category == Category::Integer => Ok(value.expr),
            Some(_) => Err(wrong_type(
                text.span,
                format!("`{}` is not an integer", text.text),
            )),
            None => Ok(self.left_to_host(text, Word::Integer)),
        }
    }

    fn condition(&mut self, text: &Text) -> Result<Expr> {
        match self.typed(text)? {
            // NVIDIA's compiler takes an integer too.
            Some(value) if matches!(value.ty.category, Category::Logical | Category::Integer) => {
                Ok(value.condition())
            }
            Some(_) => Err(wrong_type(
                text.span,
                format!("`{}` is not logical", text.text),
            )),
            None => Ok(self
                .left_to_host(text, Word::Condition)
                .convert(&Type::Bool)),
        }
    }

    fn constant(&mut self, text: &Text) -> Result<i128> {
        self.builder.constant(&expression::parse(self.piece(text))?)
    }

    fn data(&mut self, text: &Text, action: DataAction) -> Result<DataItem> {
        let (links, written) = (self.links(text)?, self.piece(text).code());
        if matches!(action, DataAction::UpdateSelf | DataAction::UpdateDevice)
            && let Some(item) = self
                .builder
                .part_of_each(&links, written, action, text.span)?
        {
            return Ok(item);
        }
        let reached = self.builder.follow(&links, &[], text.span)?;
        let subscripts = links.last().and_then(|last| last.subscripts.as_deref());
        let mut item = (self.builder).data_item(reached, subscripts, written, action, text.span)?;
        if matches!(action, DataAction::Attach | DataAction::Detach) {
            let host = &self.builder.namings[&item.variable].host;
            let is_deferred = matches!(host.guards.last(), Some(Guard::Allocated(path) | Guard::Associated(path)) if *path == host.path);
            if !is_deferred || subscripts.is_some() {
                let message = format!(
                    "`attach` and `detach` take pointers and allocatable variables, and `{}` is neither",
                    text.text
                );
                return Err(wrong_type(text.span, message));
            }
        }
        // A scalar is otherwise passed by value. An implicit item lets a device address through.
        let is_scalar = self.builder.module.variables[item.variable]
            .ty
            .is_arithmetic();
        if action == DataAction::DevicePointer && is_scalar {
            (item.action, item.implicit) = (DataAction::Present, true);
        }
        Ok(item)
    }

    fn cached(&mut self, text: &Text) -> Result<()> {
        let (links, span) = (self.links(text)?, text.span);
        self.builder.type_along(&links)?;
        let [
            Link {
                name,
                subscripts: Some(subscripts),
                ..
            },
        ] = &links[..]
        else {
            return Ok(());
        };
        let (_, checked) = self.builder.with_pending(|builder| {
            let object = builder.object(name, span)?;
            builder.selections_of(&object, Some(subscripts), name, span)
        });
        checked.map(drop)
    }

    fn group(&mut self, text: &Text, action: DataAction) -> Result<Option<Vec<DataItem>>> {
        let Some(name) = self.piece(text).code().strip_prefix('/') else {
            return Ok(None);
        };
        let name = name.trim_matches(['/', ' ']);
        let items = (self.builder).common_items(name, action, self.is_unstructured, text.span);
        items.map(Some)
    }

    /// A section stands for its whole array, which costs memory and changes no result.
    fn private(&mut self, text: &Text, initialised: bool) -> Result<Private> {
        let (links, span) = (self.links(text)?, text.span);
        let Link {
            name, subscripts, ..
        } = &links[links.len() - 1];
        if links.len() == 1
            && subscripts.is_none()
            && let Some(pointer) = self.builder.pointer_in_private(name, initialised, span)?
        {
            return Ok(pointer);
        }
        let (variable, object) = match links.len() {
            1 => self.builder.private_variable(name, initialised, span)?,
            _ => self.builder.private_component(&links, span)?,
        };
        let ty = object.ty;
        self.builder.check_layout(ty, span)?;
        if self.builder.has_allocatable_parts(ty, span) {
            return Err(unsupported(
                span,
                format!("a private copy of `{name}`, which has allocatable components,"),
            ));
        }
        if subscripts.is_some() {
            self.builder
                .selections_of(&object, subscripts.as_deref(), name, span)?;
        }
        let elements = match element_count(&object.shape, span) {
            Some(_) if initialised && !object.is_packed() => Some(reach_of(&object.shape, span)),
            None => {
                return Err(unsupported(
                    span,
                    format!("a private copy of the assumed-size array `{name}`"),
                ));
            }
            Some(count) => count
                .as_int()
                .is_none()
                .then(|| (wide_constant(0, span), count)),
        };
        Ok(Private {
            elements,
            ..Private::whole(variable, initialised, span)
        })
    }

    fn reduced(&mut self, text: &Text, is_logical: bool) -> Result<(Reduced, Vec<Number>)> {
        // It must come out as it does in the region's own statements.
        let reader = self.builder.reader;
        if reader == Reader::Clause {
            self.builder.reader = Reader::Region;
            let reduced = self.reduced(text, is_logical);
            self.builder.reader = reader;
            return reduced;
        }
        let (links, span) = (self.links(text)?, text.span);
        let Reached { object, .. } = self.builder.follow(&links, &[], span)?;
        self.builder.check_layout(object.ty, span)?;
        let subscripts = links.last().and_then(|last| last.subscripts.as_deref());
        let selections = self
            .builder
            .selections_of(&object, subscripts, &text.text, span)?;
        let unit = object.base.ty.element().unwrap_or(&Type::Void);
        let is_logical =
            object.ty.category == Category::Logical || (is_logical && unit.is_aggregate());
        let numbers = Number::within(unit, &self.builder.module.records, is_logical);
        if selections
            .iter()
            .all(|(selection, _)| matches!(selection, Selection::One(_)))
        {
            let place = self.builder.scalar(self.piece(text))?.expr;
            return Ok((Reduced::Place(place), numbers));
        }
        let element_bytes = object.ty.bytes();
        let ranges = selections.into_iter().rev();
        let section = Section {
            base: object.base,
            element_bytes,
            ranges: (ranges
                .map(|(selection, dimension)| range(selection, dimension, element_bytes, span)))
            .collect::<Result<_>>()?,
            extent: Extent::Exact,
        };
        Ok((Reduced::Section(section), numbers))
    }

    fn is_constant(&mut self, text: &Text) -> bool {
        let mut reference = self.piece(text);
        let name = reference.name().map_or("", Piece::code);
        match self.builder.meaning(name) {
            Meaning::Declared(entity) => entity.symbol.is_parameter,
            meaning => matches!(meaning, Meaning::Constant(_)),
        }
    }
}

/// A range with a stride is its first element, and then steps from there.
fn ranges(
    selection: Selection,
    dimension: Dimension,
    element_bytes: u64,
    action: DataAction,
    span: Span,
) -> Result<Vec<Range>> {
    match selection {
        Selection::Range { start, end, step }
            if step.as_int() != Some(1)
                && matches!(action, DataAction::UpdateSelf | DataAction::UpdateDevice) =>
        {
            let count = super::nests::count([start.clone(), end, step.clone()]);
            let first = range(Selection::One(start), dimension, element_bytes, span)?;
            let steps = Range {
                start: wide_constant(0, span),
                count: binary(Max, count, wide_constant(0, span)),
                stride_bytes: binary(Multiply, first.stride_bytes.clone(), wide(step)),
                holds_pointers: false,
                lower: None,
            };
            Ok(vec![first, steps])
        }
        _ => Ok(vec![range(selection, dimension, element_bytes, span)?]),
    }
}

fn range(
    selection: Selection,
    dimension: Dimension,
    element_bytes: u64,
    span: Span,
) -> Result<Range> {
    let constant = |value| wide_constant(value, span);
    let (first, count) = match selection {
        Selection::One(index) => (wide(index), constant(1)),
        Selection::Vector(_) => return Err(unsupported(span, "a vector subscript in a clause")),
        Selection::Range { step, .. } if step.as_int() != Some(1) => {
            return Err(unsupported(
                span,
                "a section with a stride outside `update`",
            ));
        }
        Selection::Range { start, end, .. } => {
            let (start, end) = (wide(start), wide(end));
            let is_whole =
                start == dimension.lower && Some(&end) == upper_bound(&dimension).as_ref();
            let count = dimension
                .extent
                .clone()
                .filter(|_| is_whole)
                .unwrap_or_else(|| {
                    binary(
                        Max,
                        binary(Add, end, binary(Subtract, constant(1), start.clone())),
                        constant(0),
                    )
                });
            (start, count)
        }
    };
    Ok(Range {
        start: if first == dimension.lower {
            constant(0)
        } else {
            binary(Subtract, first, dimension.lower.clone())
        },
        count,
        stride_bytes: binary(
            Multiply,
            dimension.stride,
            Expr::int(element_bytes, Type::I64, span),
        ),
        holds_pointers: false,
        lower: Some(dimension.lower),
    })
}
