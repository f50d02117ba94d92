//! Expands an initialiser into stores, which become assignments or the bytes of constant data.

use accc_ir::{self as ir, Callee, ExprKind, Span, Stmt};

use super::{Lowerer, Operand, invalid, long, place, unsupported};
use crate::syntax::ast::{self, Designator, Initializer};
use crate::types::{Kind, Length, Type};
use crate::{Result, fold};

/// The most stores that `[first ... last]` may stand for.
const RANGE_LIMIT: u64 = 1 << 16;
/// The largest `const` object that a device function may use.
const CONSTANT_DATA_LIMIT: u64 = 64 << 20;
/// A larger local is cleared by `memset`, not member by member.
const CLEAR_BY_ASSIGNMENT_LIMIT: u64 = 256;

#[derive(Default)]
pub struct Stores {
    /// Each value with the positions of the elements and members that lead to it.
    list: Vec<(Vec<u64>, Operand)>,
    /// How many elements of the outermost array are reached.
    pub length: u64,
    has_designators: bool,
    /// The greatest path so far; nothing beyond it needs overriding.
    furthest: Vec<u64>,
}

impl Stores {
    fn push(&mut self, path: Vec<u64>, value: Operand) {
        self.reach(&path);
        self.list.push((path, value));
    }

    fn reach(&mut self, path: &[u64]) {
        self.length = self.length.max(
            path.first()
                .map_or(0, |position| position.saturating_add(1)),
        );
        if *path > *self.furthest {
            self.furthest = path.to_vec();
        }
    }

    /// A braced list or a string replaces all that was said before of its object.
    fn forget(&mut self, path: &[u64]) {
        if self.has_designators && *path <= *self.furthest {
            self.list.retain(|(earlier, _)| !earlier.starts_with(path));
        }
        self.reach(path);
    }

    fn completed(&self, ty: Type) -> Type {
        match ty.kind {
            Kind::Array(element, Length::Missing) => {
                Type::new(Kind::Array(element, Length::Fixed(self.length)))
            }
            _ => ty,
        }
    }
}

/// The aggregates that are open inside one pair of braces, each with its current position.
type Cursor = Vec<(Type, u64)>;

fn path_of(outer: &[u64], cursor: &Cursor) -> Vec<u64> {
    outer
        .iter()
        .copied()
        .chain(cursor.iter().map(|(_, position)| *position))
        .collect()
}

fn string_for<'e>(ty: &Type, value: &'e ast::Expr) -> Option<&'e [Span]> {
    match (&ty.kind, &value.kind) {
        (Kind::Array(element, _), ast::ExprKind::Strings(parts)) if element.is_integer() => {
            Some(parts)
        }
        _ => None,
    }
}

impl Lowerer<'_> {
    pub(super) fn stores(&mut self, ty: &Type, initializer: &Initializer) -> Result<Stores> {
        let mut stores = Stores::default();
        self.fill(ty, initializer, &[], &mut stores)?;
        Ok(stores)
    }

    /// The type of the element or member at this position, if there is one.
    fn part_type(&mut self, whole: &Type, position: u64, span: Span) -> Result<Option<Type>> {
        Ok(match &whole.kind {
            Kind::Array(_, Length::Fixed(length)) if position >= *length => None,
            Kind::Array(element, _) => Some(Type::clone(element)),
            Kind::Record(record) => self
                .layout(*record, span)?
                .members
                .get(position as usize)
                .map(|member| member.ty.clone()),
            _ => None,
        })
    }

    fn fill(
        &mut self,
        ty: &Type,
        initializer: &Initializer,
        path: &[u64],
        stores: &mut Stores,
    ) -> Result<()> {
        let (entries, span) = match initializer {
            Initializer::Braces(entries, span) => (entries, *span),
            Initializer::Single(value) => {
                match string_for(ty, value) {
                    Some(parts) => self.fill_string(ty, parts, path, stores)?,
                    None => stores.push(path.to_vec(), self.value(value)?),
                }
                return Ok(());
            }
        };
        stores.forget(path);
        if let Some((designators, first)) = entries.first() {
            let is_braced_string = designators.is_empty()
                && matches!(first, Initializer::Single(value) if string_for(ty, value).is_some());
            if ty.is_scalar() || is_braced_string {
                return self.fill(ty, first, path, stores);
            }
        }
        let mut cursor = vec![(ty.clone(), 0)];
        for (designators, entry) in entries {
            stores.has_designators |= !designators.is_empty();
            let ranges = self.designate(designators, &mut cursor, span)?;
            // gcc only warns of entries beyond the end.
            let Some(part) = self.current(&mut cursor, span)? else {
                continue;
            };
            if ranges.is_empty() {
                self.fill_entry(part, entry, path, &mut cursor, stores)?;
            } else {
                let mut once = Stores::default();
                self.fill_entry(part, entry, path, &mut cursor, &mut once)?;
                self.repeat(once, &ranges, path.len(), stores, span)?;
                ranges
                    .iter()
                    .for_each(|&(level, last)| cursor[level].1 = last);
            }
            self.advance(&mut cursor);
        }
        Ok(())
    }

    fn fill_string(
        &mut self,
        ty: &Type,
        parts: &[Span],
        path: &[u64],
        stores: &mut Stores,
    ) -> Result<()> {
        stores.forget(path);
        let room = if let Kind::Array(_, Length::Fixed(length)) = ty.kind {
            length
        } else {
            u64::MAX
        };
        for (position, byte) in (0..room).zip(self.string_bytes(parts)?.into_iter().chain([0])) {
            stores.push(
                [path, &[position]].concat(),
                self.constant(byte.into(), Type::CHAR, parts[0])?,
            );
        }
        Ok(())
    }

    /// Without braces of its own, a value goes to the first part that can take it.
    fn fill_entry(
        &mut self,
        mut part: Type,
        entry: &Initializer,
        path: &[u64],
        cursor: &mut Cursor,
        stores: &mut Stores,
    ) -> Result<()> {
        let Initializer::Single(expr) = entry else {
            return self.fill(&part, entry, &path_of(path, cursor), stores);
        };
        let value = self.value(expr)?;
        while string_for(&part, expr).is_none() {
            let first = if part.kind == value.ty.kind {
                None
            } else {
                self.part_type(&part, 0, expr.span)?
            };
            let Some(first) = first else {
                stores.push(path_of(path, cursor), value);
                return Ok(());
            };
            cursor.push((std::mem::replace(&mut part, first), 0));
        }
        self.fill(&part, entry, &path_of(path, cursor), stores)
    }

    fn advance(&self, cursor: &mut Cursor) {
        if let Some((whole, position)) = cursor.last_mut() {
            let is_union =
                matches!(whole.kind, Kind::Record(record) if self.module.records[record].is_union);
            *position = if is_union {
                u64::MAX
            } else {
                position.saturating_add(1)
            };
        }
    }

    /// Closes the aggregates that are full, and gives the type of the part that comes next.
    fn current(&mut self, cursor: &mut Cursor, span: Span) -> Result<Option<Type>> {
        while let Some((whole, position)) = cursor.last().cloned() {
            let part = self.part_type(&whole, position, span)?;
            if part.is_some() || cursor.len() == 1 {
                return Ok(part);
            }
            cursor.pop();
            self.advance(cursor);
        }
        Ok(None)
    }

    /// Moves the cursor, and returns the level and last position of each `[first ... last]`.
    fn designate(
        &mut self,
        designators: &[Designator],
        cursor: &mut Cursor,
        span: Span,
    ) -> Result<Vec<(usize, u64)>> {
        let mut ranges = Vec::new();
        if designators.is_empty() {
            return Ok(ranges);
        }
        let mut whole = cursor.swap_remove(0).0;
        cursor.clear();
        for designator in designators {
            let positions = match designator {
                Designator::Member(name) => self
                    .member_path(&whole, *name)?
                    .into_iter()
                    .map(|position| position as u64)
                    .collect(),
                Designator::Index(first, last) => {
                    if let Some(last) = last {
                        ranges.push((cursor.len(), self.integer_constant(last)? as u64));
                    }
                    vec![self.integer_constant(first)? as u64]
                }
            };
            for position in positions {
                let part = self
                    .part_type(&whole, position, span)?
                    .ok_or_else(|| invalid(span, "a designator lies outside its object"))?;
                cursor.push((std::mem::replace(&mut whole, part), position));
            }
        }
        Ok(ranges)
    }

    fn repeat(
        &mut self,
        once: Stores,
        ranges: &[(usize, u64)],
        depth: usize,
        stores: &mut Stores,
        span: Span,
    ) -> Result<()> {
        let mut list: Vec<_> = once
            .list
            .into_iter()
            .map(|(path, value)| (path, self.saved_operand(value)))
            .collect();
        let mut end = once.furthest;
        for &(level, last) in ranges {
            let level = depth + level;
            let first = std::mem::replace(&mut end[level], last);
            if last
                .saturating_sub(first)
                .saturating_mul(list.len().max(1) as u64)
                > RANGE_LIMIT
            {
                return Err(unsupported(
                    span,
                    format!("a range designator that sets more than {RANGE_LIMIT} values"),
                ));
            }
            let copies = (first..=last).flat_map(|position| {
                list.iter().cloned().map(move |(mut path, value)| {
                    path[level] = position;
                    (path, value)
                })
            });
            list = copies.collect();
        }
        stores.reach(&end);
        stores.list.extend(list);
        Ok(())
    }

    fn follow(&mut self, whole: Operand, path: &[u64]) -> Result<Operand> {
        path.iter()
            .try_fold(whole, |whole, &position| self.part(whole, position))
    }

    /// A variable with an initialiser, or a compound literal.
    pub(super) fn initialised_local(
        &mut self,
        name: Option<Span>,
        ty: Type,
        initializer: &Initializer,
        span: Span,
    ) -> Result<Operand> {
        let (local, stores) = if matches!(ty.kind, Kind::Array(_, Length::Missing)) {
            let stores = self.stores(&ty, initializer)?;
            (
                self.declare_local(name, stores.completed(ty), span)?,
                stores,
            )
        } else {
            (
                self.declare_local(name, ty.clone(), span)?,
                self.stores(&ty, initializer)?,
            )
        };
        let (mut assignments, mut bytes_set) = (Vec::new(), 0);
        for (path, value) in stores.list {
            let place = self.follow(local.clone(), &path)?;
            if place.bits.is_none() {
                bytes_set += self.size_and_alignment(&place.ty, span)?.0;
            }
            assignments.push((place, value));
        }
        let bytes = self.size_of(&local.ty, span)?;
        if stores.has_designators || bytes.as_int() != Some(bytes_set.into()) {
            self.clear(&local, bytes);
        }
        for (place, value) in assignments {
            self.store(place, value)?;
        }
        Ok(local)
    }

    fn clear(&mut self, local: &Operand, bytes: ir::Expr) {
        let span = local.expr.span;
        if bytes
            .as_int()
            .is_some_and(|bytes| bytes <= CLEAR_BY_ASSIGNMENT_LIMIT.into())
        {
            return self.assign_zero(local.expr.clone());
        }
        let pointer = ir::Type::Void.pointer_to();
        let arguments = vec![
            local.expr.clone().address().convert(&pointer),
            ir::Expr::int(0, ir::Type::I32, span),
            bytes.convert(&ir::Type::U64),
        ];
        let call = ir::Expr::new(
            ExprKind::Call {
                callee: Callee::Library("memset"),
                arguments,
            },
            pointer,
            span,
        );
        self.emit(ir::StmtKind::Evaluate(call), span);
    }

    fn assign_zero(&mut self, place: ir::Expr) {
        let span = place.span;
        match place.ty.clone() {
            ir::Type::Record(record) => {
                for (index, field) in self.module.records[record]
                    .fields
                    .clone()
                    .into_iter()
                    .enumerate()
                {
                    self.assign_zero(place::field(place.clone(), index, field.ty));
                }
            }
            ir::Type::Array { length, .. } => {
                for position in 0..length.unwrap_or(0).min(CLEAR_BY_ASSIGNMENT_LIMIT) {
                    self.assign_zero(
                        place
                            .clone()
                            .address()
                            .element(vec![ir::Subscript::flat(long(position, span))]),
                    );
                }
            }
            scalar => self
                .block
                .push(Stmt::assign(place, fold::convert(long(0, span), &scalar))),
        }
    }

    /// The completed type and the contents of an object with static storage.
    pub(super) fn initial_bytes(
        &mut self,
        ty: Type,
        initializer: &Initializer,
        name: Span,
    ) -> Result<(Type, Vec<u8>)> {
        let stores = self.stores(&ty, initializer)?;
        let ty = stores.completed(ty);
        let (size, _) = self.size_and_alignment(&ty, name)?;
        if size > CONSTANT_DATA_LIMIT {
            return Err(unsupported(
                name,
                format!(
                    "`{}`, a constant of more than {} MiB,",
                    self.spelling(name),
                    CONSTANT_DATA_LIMIT >> 20
                ),
            ));
        }
        let mut bytes = vec![0; size as usize];
        let origin = self.constant(0, ty.clone().pointer_to(), name)?;
        let object = self.dereference(origin)?;
        let refusal = unsupported(
            name,
            format!(
                "`{}`, whose initialiser holds an address or a call,",
                self.spelling(name)
            ),
        );
        for (path, value) in stores.list {
            let place = self.follow(object.clone(), &path)?;
            let value = self.converted(value, &place.ty)?.expr;
            let offset = self
                .constant_offset(&place.expr)
                .and_then(|offset| bytes.get_mut(offset as usize..))
                .ok_or_else(|| refusal.clone())?;
            match place.bits {
                Some(bits) => {
                    for slice in bits.slices() {
                        let set = slice
                            .of(value.clone().convert(&bits.word()))
                            .as_int()
                            .ok_or_else(|| refusal.clone())?;
                        let byte = &mut offset[slice.byte as usize];
                        *byte = *byte & !slice.mask | set as u8;
                    }
                }
                None => {
                    let data = fold::bytes(&value).ok_or_else(|| refusal.clone())?;
                    offset
                        .iter_mut()
                        .zip(data)
                        .for_each(|(slot, byte)| *slot = byte);
                }
            }
        }
        Ok((ty, bytes))
    }

    /// The address of a place that is reached from a constant pointer by constant subscripts.
    pub(super) fn constant_offset(&self, place: &ir::Expr) -> Option<i128> {
        match &place.kind {
            ExprKind::Int(address) => Some(*address),
            ExprKind::AddressOf(inner) => self.constant_offset(inner),
            ExprKind::Member { record, field } => {
                let ir::Type::Record(id) = record.ty else {
                    return None;
                };
                Some(
                    self.constant_offset(record)?
                        + i128::from(self.module.records[id].fields[*field].offset),
                )
            }
            ExprKind::Element { base, subscripts }
                if base.as_int().is_some() || matches!(base.kind, ExprKind::AddressOf(_)) =>
            {
                let bytes = i128::from(place.ty.bytes(&self.module.records)?);
                subscripts
                    .iter()
                    .try_fold(self.constant_offset(base)?, |offset, subscript| {
                        offset.checked_add(
                            subscript
                                .index
                                .as_int()?
                                .checked_mul(subscript.dimension.stride.as_int()?)?
                                .checked_mul(bytes)?,
                        )
                    })
            }
            _ => None,
        }
    }
}
