//! Closures and vectors of the host hold pointers that no clause could name or attach. A region
//! therefore takes them apart: each pointer and number in them becomes a variable of its own, as if
//! the program had copied it into one, and a lambda gets its captures as arguments.

use super::derived::derived_for;
use super::effects::reseats;
use super::function::{Apart, ONE};
use super::library::{Extent, Sequence, access};
use super::uploads::owns_elements;
use super::value::Value;
use super::{Mode, Renderer};
use crate::Result;
use crate::clang::{Cursor, Type};
use crate::splice::Meaning;
use crate::wording::Words;

/// How far a question is followed from call to call.
pub const DEEPEST_CALL: usize = 8;

/// A pointer or a number in a closure or a vector.
pub struct Leaf<'u> {
    /// The names on the way to it, each after a dot.
    pub path: String,
    /// `None` for a vector's size.
    ty: Option<Type<'u>>,
    /// Whether it points to the object of that type, and is not that object.
    is_pointer: bool,
    /// Whether there may be more such objects than one.
    has_many: bool,
    /// The base class that was captured, where `ty` is the derived one around it.
    base: Option<Type<'u>>,
    meaning: Meaning,
    /// The variable that it is, by a capture by reference.
    original: Option<Cursor<'u>>,
}

impl Leaf<'_> {
    /// A capture goes by its own name, and elements by their vector's.
    fn words(&self, whole: Type, written: &str) -> Words {
        let mut names = self.path.rsplit('.');
        let last = names.next().unwrap_or_default();
        let vector = match whole.is_closure() {
            true => names.next().unwrap_or_default(),
            false => written,
        };
        match last {
            "_size" => Words::Plain(format!("{vector}.size()")),
            "_data" => Words::Plain(vector.to_owned()),
            _ if self.is_pointer && last != "this" => Words::Reference(last.to_owned()),
            _ => Words::Plain(last.to_owned()),
        }
    }
}

/// What `std::forward` and its like hand on.
pub fn unforwarded(expr: Cursor<'_>) -> Cursor<'_> {
    let expr = expr.bare();
    match (expr.kind(), &expr.arguments()[..]) {
        ("CallExpr", &[only])
            if matches!(&*expr.name(), "forward" | "move" | "as_const")
                && expr.referenced().is_some_and(Cursor::is_in_std) =>
        {
            unforwarded(only)
        }
        _ => expr,
    }
}

pub fn is_accessor(method: Cursor) -> bool {
    let index = method.arguments().first().map(|_| "");
    method.is_in_std() && access(&method.name(), "", Some(""), index).is_some()
}

/// A `mutable` lambda changes its own captures, and so must stay whole.
pub fn comes_apart(ty: Type) -> bool {
    let is_mutable = |it: Cursor| it.name() == "operator()" && !it.ty().name().contains(") const");
    Sequence::of(ty).is_some()
        || ty.is_closure() && !ty.declaration().children().into_iter().any(is_mutable)
}

/// Whether the lambda takes only the value of the variable that it captures under this name.
fn is_only_read(closure: Type, name: &str) -> bool {
    let is_use = |it: &Cursor| it.kind() == "DeclRefExpr" && it.name() == name;
    let (mut uses, mut reads) = (0, 0);
    for part in closure.declaration().descendants() {
        uses += usize::from(is_use(&part));
        reads += usize::from(part.kind() == "UnexposedExpr" && part.operands().iter().any(is_use));
    }
    uses == reads
}

impl<'u> Renderer<'u> {
    /// `address` is the object's, as a `long` in the host's text.
    pub(super) fn leaves(&mut self, ty: Type<'u>, address: &str) -> Vec<Leaf<'u>> {
        let word = |address: &str| format!("*(__accc::word *)({address})");
        let leaf = |path: &str, ty, is_pointer, meaning| Leaf {
            path: path.to_owned(),
            ty,
            is_pointer,
            has_many: false,
            base: None,
            original: None,
            meaning,
        };
        if let Some(Sequence {
            element, extent, ..
        }) = Sequence::of(ty)
        {
            let (first, second) = (word(address), word(&format!("{address} + 8")));
            let size = match extent {
                Extent::End => Some(format!(
                    "({second} - {first}) / {}",
                    element.bytes().unwrap_or(1)
                )),
                Extent::Count => Some(second),
                Extent::One | Extent::Unknown => None,
            };
            let size = size.map(|it| leaf("._size", None, false, Meaning::Pointer(it)));
            let data = Leaf {
                has_many: extent != Extent::One,
                ..leaf("._data", Some(element), true, Meaning::Pointer(first))
            };
            return size.into_iter().chain([data]).collect();
        }
        // Other device code may change a number, so the lambda must read the device's copy.
        let may_change = |name: &str, object: Type| {
            !(object.is_const() || object.is_pointer() && is_only_read(ty, name))
        };
        let mut leaves = Vec::new();
        for capture in self.captures(ty) {
            let (field, path) = (capture.field.ty(), format!(".{}", capture.name));
            let address = format!("{address} + {}", capture.field.field_offset().unwrap_or(0));
            let is_indirect = field.is_reference() || capture.name == "this" && field.is_pointer();
            let (address, object) = match is_indirect {
                true => (word(&address), field.target()),
                false => (address, field),
            };
            let original = capture.variable.filter(|_| field.is_reference());
            let derived = derived_for(object, || vec![ty.declaration()]).filter(|_| is_indirect);
            let offset = derived.and_then(|it| self.base_offset(it, object, capture.field).ok());
            if let Some(offset) = offset {
                let meaning = Meaning::Pointer(format!("{address} - {offset}"));
                leaves.push(Leaf {
                    base: Some(object),
                    ..leaf(&path, derived, true, meaning)
                });
            } else if comes_apart(object)
                && !original.is_some_and(|it| reseats(ty.declaration(), it))
            {
                let inner = self.leaves(object, &address).into_iter();
                leaves.extend(inner.map(|it| Leaf {
                    original: it.original.or(original.filter(|_| !object.is_closure())),
                    path: format!("{path}{}", it.path),
                    ..it
                }));
            } else if object.is_aggregate() && !capture.is_array_parameter
                || field.is_reference() && may_change(&capture.name, object)
            {
                leaves.push(Leaf {
                    original,
                    ..leaf(&path, Some(object), true, Meaning::Pointer(address))
                });
            } else {
                let meaning = match field.is_reference() {
                    true => Meaning::Referred,
                    false => Meaning::Object,
                }(format!("*(char *)({address})"));
                leaves.push(Leaf {
                    original,
                    ..leaf(&path, Some(object), false, meaning)
                });
            }
        }
        leaves
    }

    fn declare_leaf(&mut self, leaf: &Leaf<'u>, name: &str, at: Cursor) -> Result<String> {
        match leaf.ty {
            Some(ty) if leaf.is_pointer => self.declare(ty, &format!("*{name}"), at),
            Some(ty) => self.declare(ty, name, at),
            None => Ok(format!("unsigned long {name}")),
        }
    }

    /// What the variable of this name, which holds the leaf, stands for.
    pub(super) fn leaf_value(&mut self, leaf: &Leaf<'u>, name: &str, at: Cursor) -> Result<Value> {
        match (leaf.is_pointer, leaf.ty.zip(leaf.base)) {
            (_, Some((derived, base))) => self.upcast(Value::target(name), derived, base, at),
            (true, None) => Ok(Value::target(name)),
            (false, None) => Ok(Value::place(name)),
        }
    }

    /// Declares the parameters that stand for a lambda's own closure, or for the parameter `whole`.
    pub(super) fn leaf_parameters(
        &mut self,
        (whole, ty): (Option<&str>, Type<'u>),
        at: Cursor,
    ) -> Result<Vec<String>> {
        let mut parameters = Vec::new();
        for leaf in self.leaves(ty, "") {
            let name = self.unique_name(
                &format!("{}{}", whole.unwrap_or("captured"), leaf.path),
                None,
            );
            self.show_as(&name, leaf.words(ty, whole.unwrap_or_default()));
            parameters.push(self.declare_leaf(&leaf, &name, at)?);
            let value = self.leaf_value(&leaf, &name, at)?;
            let path = whole.map_or(String::new(), |it| format!(".{it}")) + &leaf.path;
            self.body.captures.insert(path[1..].to_owned(), value);
            self.body.leaves.insert(path, name);
        }
        Ok(parameters)
    }

    /// The variable at the root of an object that the host can name as the region starts.
    pub(super) fn host_root(&self, expr: Cursor<'u>) -> Option<Cursor<'u>> {
        let named = expr.referenced()?;
        match (expr.kind(), expr.operands().first().map(|base| base.bare())) {
            ("DeclRefExpr", _) if named.is_variable() => (!named.is_local_variable()
                || self.body.mode != Mode::Device
                || named.offset() < self.body.region_start)
                .then_some(named),
            ("MemberRefExpr", None) => Some(named),
            ("MemberRefExpr", Some(base)) if base.kind() == "CXXThisExpr" => Some(named),
            ("MemberRefExpr", Some(base)) if base.ty().is_record() => self.host_root(base),
            _ => None,
        }
    }

    /// The variables that hold the leaves of a closure or a vector, if it has been taken apart.
    pub(super) fn taken_apart(&mut self, object: Cursor<'u>) -> Result<Option<Vec<String>>> {
        let (object, ty) = (unforwarded(object), unforwarded(object).ty());
        if self.body.function.is_none() || !comes_apart(ty) {
            return Ok(None);
        }
        if self.body.call.is_some() {
            let variable = object
                .referenced()
                .filter(|it| it.is_variable() && object.kind() == "DeclRefExpr");
            let outer =
                variable.filter(|it| it.is_local_variable() && !self.body.locals.contains_key(it));
            let Some(variable) = outer else {
                return Ok(None);
            };
            let leaves = self.leaves(ty, "");
            let parameter = |leaf: Leaf| {
                self.body
                    .leaves
                    .get(&format!(".{}{}", variable.name(), leaf.path))
                    .cloned()
            };
            return Ok(leaves.into_iter().map(parameter).collect());
        }
        match self.host_root(object) {
            Some(root) => self.host_leaves(root, object),
            None => Ok(None),
        }
    }

    /// `object` is an expression, or the declaration of the root itself.
    pub(super) fn host_leaves(
        &mut self,
        root: Cursor<'u>,
        object: Cursor<'u>,
    ) -> Result<Option<Vec<String>>> {
        let (ty, named) = (object.ty().referred(), object.referenced().unwrap_or(root));
        if !comes_apart(ty) {
            return Ok(None);
        }
        if self.body.region.is_some_and(|it| reseats(it, named)) {
            let what = format!("giving the host's `{}` other elements", named.name());
            return if ty.is_std("span") {
                Ok(None)
            } else {
                Err(self.unsupported(object, what))
            };
        }
        if ty.is_std("span") && self.may_be_reseated(named) {
            return Ok(None);
        }
        let written = match object == root {
            true => root.name(),
            false => self.shadow.snippet(object.extent()),
        };
        let (text, is_in_pack) = (self.host_text(root), self.shadow.is_pack(root));
        if is_in_pack && object.kind() != "DeclRefExpr" {
            return Ok(None);
        }
        let text = if is_in_pack { &text } else { &written };
        let (mut names, mut is_after_size) = (Vec::<String>::new(), false);
        for leaf in self.leaves(ty, &format!("(long)__builtin_addressof({text})")) {
            // The region may have its own copy of a variable that it names, and the lambda must use that.
            let is_named = |it: &Cursor<'u>| {
                self.is_in_region()
                    && self.body.named_in_region.contains(it)
                    && !self.has_copy_of(*it)
            };
            if let Some(variable) = leaf.original.filter(is_named)
                && let Some(name) = self.own_leaf(variable, &leaf, object)?
            {
                names.push(name);
                is_after_size = false;
                continue;
            }
            let key = format!("{} {text}{}", root.offset(), leaf.path);
            if !self.body.leaves.contains_key(&key) {
                let wanted = format!("{}{}", object.name(), leaf.path);
                let name = self.unique_name(&wanted, Some(leaf.meaning.clone()));
                self.show_as(&name, leaf.words(ty, &written));
                self.stand_in(&name, Some(object).filter(|_| owns_elements(ty)));
                let count = match names.last().filter(|_| is_after_size) {
                    Some(size) => size,
                    None if leaf.has_many => "",
                    None => ONE,
                };
                let declaration = match leaf.ty.filter(|it| leaf.is_pointer && it.bytes().is_some())
                {
                    Some(ty) => self.declare(ty, &format!("{name}[{count}]"), object)?,
                    None => self.declare_leaf(&leaf, &name, object)?,
                };
                self.body.extra_parameters.push(declaration);
                self.body.leaves.insert(key.clone(), name);
            }
            names.push(self.body.leaves[&key].clone());
            is_after_size = leaf.ty.is_none();
        }
        Ok(Some(names))
    }

    /// The region's own text for a leaf that is, or is part of, this captured variable.
    fn own_leaf(
        &mut self,
        variable: Cursor<'u>,
        leaf: &Leaf<'u>,
        at: Cursor,
    ) -> Result<Option<String>> {
        if leaf.path.ends_with("._size") || leaf.path.ends_with("._data") {
            let names = self.host_leaves(variable, variable)?.unwrap_or_default();
            return Ok(if leaf.is_pointer {
                names.last()
            } else {
                names.first()
            }
            .cloned());
        }
        let value = self.variable(variable, at)?;
        match leaf.ty.filter(|_| leaf.is_pointer) {
            Some(ty) => self.address(&value, ty, at).map(Some),
            None => Ok(Some(value.text)),
        }
    }

    /// A call to a lambda, or to a vector's accessor, whose object has been taken apart.
    pub(super) fn loose_call(
        &mut self,
        call: Cursor<'u>,
        method: Cursor<'u>,
        object: Cursor<'u>,
        arguments: &[Cursor<'u>],
    ) -> Result<Option<Value>> {
        let name = method.name();
        if method.is_lambda() && self.body.mode == Mode::Device {
            let list = (name == "operator()").then(|| self.taken_apart(object));
            let Some(mut list) = list.transpose()?.flatten() else {
                return Ok(None);
            };
            let (rest, parameters) = self.loose_arguments(arguments, method)?;
            list.extend(rest);
            let name = self.request(
                method,
                call,
                Apart {
                    captures: true,
                    parameters,
                },
            )?;
            return Ok(Some(Value::result(method, &name, &list)));
        }
        if !is_accessor(method) {
            return Ok(None);
        }
        let list = self.taken_apart(object)?.unwrap_or_default();
        let Some((data, size)) = list.split_last() else {
            return Ok(None);
        };
        let index = arguments
            .first()
            .map(|&it| self.expr(it))
            .transpose()?
            .map(|it| it.text);
        Ok(access(
            &name,
            data,
            size.first().map(String::as_str),
            index.as_deref(),
        ))
    }
}
