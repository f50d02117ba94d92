//! Where libstdc++'s classes keep their elements.

use std::collections::BTreeSet;

use accc_ir::{Module, RecordId};

use super::Renderer;
use super::value::{Value, tight};
use crate::Result;
use crate::clang::{Cursor, Type};

const VECTOR_POINTERS: [&str; 3] = ["_M_start", "_M_finish", "_M_end_of_storage"];

/// What follows the pointer that a [`Sequence`] starts with.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    End,
    Count,
    /// Nothing: it leads to one object.
    One,
    Unknown,
}

/// A class of the library that starts with a pointer to its elements.
pub struct Sequence<'u> {
    pub element: Type<'u>,
    pub extent: Extent,
    /// The fields that lead to that pointer, and to what follows it.
    first: Vec<Cursor<'u>>,
    second: Vec<Cursor<'u>>,
}

fn path<'u>(mut class: Type<'u>, names: &[&str]) -> Option<Vec<Cursor<'u>>> {
    let step = |name: &&str| {
        class
            .library_member(name)
            .inspect(|field| class = field.ty())
    };
    names.iter().map(step).collect()
}

/// The field of a `std::tuple` that holds this element.
pub fn tuple_field(class: Type<'_>, index: usize) -> Option<Cursor<'_>> {
    if class
        .name()
        .trim_start_matches("const ")
        .starts_with(&format!("std::_Head_base<{index},"))
    {
        return class.fields().pop();
    }
    class
        .bases()
        .into_iter()
        .find_map(|it| tuple_field(it.ty(), index))
}

impl<'u> Sequence<'u> {
    pub fn of(class: Type<'u>) -> Option<Self> {
        let declaration = class
            .is_record()
            .then(|| class.declaration())
            .filter(|it| it.is_in_std())?;
        let owned = || match class.template_arguments().first() {
            Some(Some(it)) if it.is_array() => Extent::Unknown,
            _ => Extent::One,
        };
        let at = |names: &[&str]| path(class, names);
        let (first, second, extent) = match (&*declaration.name(), class.bytes()?) {
            ("vector", 24) => (
                at(&["_M_impl", VECTOR_POINTERS[0]])?,
                at(&["_M_impl", VECTOR_POINTERS[1]])?,
                Extent::End,
            ),
            ("span", 16) => (
                at(&["_M_ptr"])?,
                at(&["_M_extent", "_M_extent_value"])?,
                Extent::Count,
            ),
            ("span", 8) => (at(&["_M_ptr"])?, Vec::new(), Extent::Unknown),
            ("initializer_list", 16) => (at(&["_M_array"])?, at(&["_M_len"])?, Extent::Count),
            ("basic_string", 32) => (
                at(&["_M_dataplus", "_M_p"])?,
                at(&["_M_string_length"])?,
                Extent::Count,
            ),
            ("shared_ptr", 16) => (at(&["_M_ptr"])?, Vec::new(), owned()),
            ("unique_ptr", 8) => {
                let mut first = at(&["_M_t", "_M_t"])?;
                first.push(tuple_field(first[1].ty(), 0)?);
                (first, Vec::new(), owned())
            }
            _ => return None,
        };
        let pointer = first
            .last()
            .filter(|it| it.ty().is_pointer() && it.field_offset() == Some(0))?;
        Some(Self {
            element: pointer.ty().target(),
            extent,
            first,
            second,
        })
    }
}

/// The records that hold the pointers of vectors.
pub fn vector_records(module: &Module) -> BTreeSet<RecordId> {
    let vectors = module.records.iter().filter(|(_, record)| {
        let pointers = record.fields.iter().filter(|it| it.ty.is_pointer());
        pointers.map(|it| &it.name).eq(VECTOR_POINTERS)
    });
    vectors.map(|(id, _)| id).collect()
}

/// What an accessor of a sequence gives, by its name and the text of its index.
pub fn access(name: &str, data: &str, size: Option<&str>, index: Option<&str>) -> Option<Value> {
    let size = size.map(tight);
    Some(match (name, index) {
        ("operator[]", Some(index)) => Value::place(format!("{data}[{index}]")),
        (_, Some(_)) => return None,
        ("data" | "get" | "begin" | "cbegin" | "operator->", _) => Value::new(data),
        ("front" | "operator*", _) => Value::target(data),
        ("size", _) => Value::new(size?),
        ("empty", _) => Value::new(format!("({} == 0)", size?)),
        ("end" | "cend", _) => Value::new(format!("({data} + {})", size?)),
        ("back", _) => Value::place(format!("{data}[{} - 1]", size?)),
        _ => return None,
    })
}

/// C++20 turns `a != b` into `!(a == b)`, and `a < b` into `(a <=> b) < 0`. A counted loop needs them back.
pub fn iterator_comparison(expr: Cursor<'_>) -> Option<(String, Cursor<'_>, Cursor<'_>)> {
    let (operator, wanted, inner) = match (expr.kind(), expr.name().strip_prefix("operator")) {
        ("UnaryOperator", _) if expr.unary_operator()?.0 == "!" => {
            ("!=".to_owned(), "operator==", expr.operands().pop()?)
        }
        ("CallExpr", Some(it @ ("<" | "<=" | ">" | ">="))) => {
            (it.to_owned(), "operator<=>", *expr.arguments().first()?)
        }
        _ => return None,
    };
    let inner = inner.bare();
    match inner.arguments()[..] {
        [left, right]
            if inner.name() == wanted
                && left.ty().iterated().is_some()
                && inner.referenced()?.is_in_system_header() =>
        {
            Some((operator, left, right))
        }
        _ => None,
    }
}

impl<'u> Renderer<'u> {
    fn follow(
        &mut self,
        mut object: (Value, Type<'u>),
        fields: &[Cursor<'u>],
        at: Cursor,
    ) -> Result<Value> {
        for &field in fields {
            object = (self.field(object.0, object.1, field, at)?, field.ty());
        }
        Ok(object.0)
    }

    /// The items of a list in C that make a sequence show these elements.
    pub(super) fn designated_elements(
        &mut self,
        ty: Type<'u>,
        sequence: &Sequence<'u>,
        (data, size): (&str, Option<&str>),
        at: Cursor,
    ) -> Result<Vec<String>> {
        let second = size.map(|size| match sequence.extent {
            Extent::End => format!("{data} + {size}"),
            _ => size.to_owned(),
        });
        let values = [data.to_owned()].into_iter().chain(second);
        let items = self.designators(ty, sequence, at)?.into_iter().zip(values);
        Ok(items
            .map(|(member, value)| format!("{member} = {value}"))
            .collect())
    }

    /// The members that hold a sequence's pointer and what follows it, as `.a.b`.
    pub(super) fn designators(
        &mut self,
        ty: Type<'u>,
        sequence: &Sequence<'u>,
        at: Cursor,
    ) -> Result<[String; 2]> {
        let [first, second] = [&sequence.first, &sequence.second]
            .map(|fields| self.follow((Value::place(""), ty), fields, at));
        Ok([first?.text, second?.text])
    }

    /// The elements of an array, a `std::array` or a sequence, and how many there are if it tells.
    pub(super) fn elements(
        &mut self,
        range: Value,
        ty: Type<'u>,
        at: Cursor,
    ) -> Result<Option<(Value, Option<String>)>> {
        if let Some(sequence) = Sequence::of(ty) {
            let first = self.follow((range.clone(), ty), &sequence.first, at)?;
            let second = self.follow((range, ty), &sequence.second, at)?.text;
            let count = match sequence.extent {
                Extent::End => Some(format!("(unsigned long)({second} - {})", first.text)),
                Extent::Count => Some(second),
                Extent::One | Extent::Unknown => None,
            };
            return Ok(Some((first, count)));
        }
        let fields = ty
            .is_std("array")
            .then(|| path(ty, &["_M_elems"]))
            .flatten()
            .unwrap_or_default();
        let length = fields.last().map_or(ty, |it| it.ty()).length();
        let array = self.follow((range, ty), &fields, at)?;
        Ok(length.map(|length| (array, Some(length.to_string()))))
    }

    pub(super) fn compared(
        &mut self,
        operator: String,
        left: Cursor<'u>,
        right: Cursor<'u>,
    ) -> Result<Value> {
        let (left, right) = (
            tight(&self.expr(left)?.text),
            tight(&self.expr(right)?.text),
        );
        Ok(Value::new(format!("({left} {operator} {right})")))
    }

    /// An operator of the library's iterators, which C has as pointers.
    pub(super) fn iterator_call(
        &mut self,
        call: Cursor<'u>,
        callee: Cursor<'u>,
        arguments: &[Cursor<'u>],
    ) -> Result<Option<Value>> {
        let name = callee.name();
        if let Some((operator, left, right)) = iterator_comparison(call) {
            return self.compared(operator, left, right).map(Some);
        }
        let is_library = callee.is_in_system_header()
            && callee
                .parent()
                .is_some_and(|it| it.name() == "__gnu_cxx" || it.ty().iterated().is_some());
        let operator = name.strip_prefix("operator").filter(|_| is_library);
        let Some(operator) =
            operator.filter(|_| arguments.iter().any(|it| it.ty().iterated().is_some()))
        else {
            return Ok(None);
        };
        let (left, first) = (arguments[0], self.expr(arguments[0])?.tightened());
        let text = first.text.clone();
        Ok(Some(match (operator, &arguments[1..]) {
            ("*", []) => Value::target(&text),
            ("->", []) => Value::new(text),
            ("++" | "--", []) => {
                self.changing((first, left.ty()), |it| format!("{operator}{it}"), call)?
            }
            ("++" | "--", [_]) => Value::new(format!("{}{operator}", first.assignable().text)),
            ("[]", &[index]) => Value::place(format!("{text}[{}]", self.expr(index)?.text)),
            ("=" | "+=" | "-=", &[right]) => {
                let value = self.expr(right)?;
                self.assignment((left, first), operator, (right, value))?
                    .tightened()
            }
            ("+" | "-" | "==" | "!=" | "<" | "<=" | ">" | ">=", &[right]) => Value::new(format!(
                "({text} {operator} {})",
                tight(&self.expr(right)?.text)
            )),
            _ => return Err(self.unsupported(call, format!("`{name}` on an iterator"))),
        }))
    }
}
