//! Expressions. C's own conversions are those of C++ between numbers, so most stay implicit.

use accc_source::Span;

use super::library::iterator_comparison;
use super::record::includes;
use super::types::arithmetic;
use super::value::{Value, tight};
use super::{Mode, Renderer};
use crate::Result;
use crate::clang::{Constant, Cursor, Type};

/// The value of a constant expression, as a literal of its type.
pub fn constant(expr: Cursor) -> Option<Value> {
    let ty = expr.ty();
    let name = arithmetic(ty).filter(|_| !ty.is_volatile())?;
    let text = match (expr.evaluate()?, &*name) {
        (Constant::Float(value), "float" | "double") => {
            let suffix = if name == "float" { "f" } else { "" };
            let sign = if value.is_sign_negative() { "-" } else { "" };
            match value.abs() {
                size if size.is_nan() => format!("__builtin_nan{suffix}(\"\")"),
                f64::INFINITY => format!("{sign}__builtin_inf{suffix}()"),
                size if suffix == "f" => format!("{sign}{:?}f", size as f32),
                size => format!("{sign}{size:?}"),
            }
        }
        // libclang gives no more than 64 bits.
        (Constant::Float(_), _) | (_, "__int128" | "unsigned __int128") => return None,
        (Constant::Integer(value), _) if value == i64::MIN.into() => {
            "-9223372036854775807L - 1".to_owned()
        }
        (Constant::Integer(value), "int") if value > i32::MIN.into() => value.to_string(),
        (Constant::Integer(value), "_Bool") => value.to_string(),
        (Constant::Integer(value), "long" | "long long") => format!("{value}L"),
        (Constant::Integer(value), "unsigned") => format!("{value}U"),
        (Constant::Integer(value), "unsigned long" | "unsigned long long") => format!("{value}UL"),
        (Constant::Integer(value), _) => format!("({name}) {value}"),
    };
    Some(Value::new(tight(&text)))
}

/// Whether it is `member` or `this->member`.
pub fn is_own_member(expr: Cursor) -> bool {
    expr.kind() == "MemberRefExpr"
        && (expr.operands().first()).is_none_or(|it| it.bare().kind() == "CXXThisExpr")
}

fn describe(kind: &str) -> &'static str {
    match kind {
        "CXXThrowExpr" => "throwing an exception",
        "CXXDynamicCastExpr" => "`dynamic_cast`",
        "CXXTypeidExpr" => "`typeid`",
        _ => "this kind of expression",
    }
}

impl<'u> Renderer<'u> {
    pub(super) fn expr(&mut self, expr: Cursor<'u>) -> Result<Value> {
        self.deeper(expr, |this| match this.body.mode {
            Mode::Host => this.host_expr(expr),
            _ => this.exact(expr),
        })
    }

    /// The same, but a constant's name stays the name of an object.
    pub(super) fn object(&mut self, expr: Cursor<'u>) -> Result<Value> {
        match (expr.kind(), expr.referenced(), &expr.operands()[..]) {
            ("DeclRefExpr", Some(variable), _) if variable.is_variable() => {
                self.variable(variable, expr)
            }
            ("ParenExpr", _, &[inner]) => self.object(inner),
            _ => self.expr(expr),
        }
    }

    /// Where the value is, or else a temporary copy of it.
    pub(super) fn address(&mut self, value: &Value, ty: Type<'u>, at: Cursor) -> Result<String> {
        match value.address() {
            Some(address) => Ok(address),
            None => Ok(format!(
                "(({}){{{}}})",
                self.declare_writable(ty, "[1]", at)?,
                value.text
            )),
        }
    }

    pub(super) fn exact(&mut self, expr: Cursor<'u>) -> Result<Value> {
        let (kind, ty) = (expr.kind(), expr.ty());
        if ty.kind() == "Dependent" {
            return Err(self.unsupported(expr, "an expression that clang could not type"));
        }
        let refusal = |this: &Self| this.unsupported(expr, describe(kind));
        Ok(match (kind, &expr.operands()[..]) {
            ("FloatingLiteral", _) if ty.kind() == "LongDouble" => {
                // The suffix may be that of a literal operator.
                let text = self.shadow.snippet(expr.extent()).replace('\'', "");
                let digits = text.split('_').next().unwrap_or_default();
                Value::new(digits.trim_end_matches(char::is_alphabetic).to_owned() + "L")
            }
            (
                "IntegerLiteral"
                | "FloatingLiteral"
                | "CharacterLiteral"
                | "CXXBoolLiteralExpr"
                | "UnaryExpr"
                | "SizeOfPackExpr"
                | "ConceptSpecializationExpr"
                | "RequiresExpr",
                _,
            ) => constant(expr).ok_or_else(|| refusal(self))?,
            // C's letters have a sign, and `char8_t` has none.
            ("StringLiteral", _)
                if expr.name().starts_with("u8") && expr.name().contains("\\3") =>
            {
                return Err(refusal(self));
            }
            ("StringLiteral", _) => Value::place(expr.name()),
            ("CXXNullPtrLiteralExpr" | "GNUNullExpr", _) => Value::new("((void *)0)"),
            ("CXXThisExpr", _) => {
                let (object, class) = self.this(expr)?;
                Value::new(tight(&self.address(&object, class, expr)?))
            }
            ("ParenExpr", &[inner]) => self.expr(inner)?.tightened(),
            // A template's parameter, with its argument.
            ("DeclRefExpr", &[argument]) if expr.name().is_empty() => self.expr(argument)?,
            ("DeclRefExpr", _) => self.name(expr)?,
            ("MemberRefExpr", _) => match expr.referenced() {
                Some(field) if field.kind() == "FieldDecl" => {
                    let mut members = self.body.members.iter().rev();
                    if let Some((_, variable)) =
                        members.find(|it| it.0 == field && is_own_member(expr))
                    {
                        return Ok(variable.clone());
                    }
                    let (object, class) = self.owner(expr)?;
                    self.field(object, class, field, expr)?
                }
                _ => self.name(expr)?,
            },
            ("ArraySubscriptExpr", &[array, index]) => {
                let array = tight(&self.expr(array)?.text);
                Value::place(format!("{array}[{}]", self.expr(index)?.text))
            }
            ("UnaryOperator", &[operand]) => self.unary(expr, operand)?,
            ("BinaryOperator" | "CompoundAssignOperator", &[left, right]) => {
                self.binary(expr, left, right)?
            }
            ("ConditionalOperator", &[condition, then, otherwise]) => {
                let condition = self.expr(condition)?.text;
                Value::choice(&condition, &self.expr(then)?, &self.expr(otherwise)?)
            }
            ("UnexposedExpr", &[inner]) if expr.children().len() == 1 => {
                let value = self.expr(inner)?;
                self.converted(value, inner.ty(), ty, expr)?
            }
            // `T()`, `offsetof` and traits.
            ("UnexposedExpr", []) if ty.is_pointer() && expr.extent().start > 0 => {
                Value::new("((void *)0)")
            }
            ("UnexposedExpr", []) => constant(expr).ok_or_else(|| refusal(self))?,
            (
                "CStyleCastExpr"
                | "CXXStaticCastExpr"
                | "CXXFunctionalCastExpr"
                | "CXXConstCastExpr"
                | "CXXReinterpretCastExpr",
                &[.., operand],
            ) => self.explicit_cast(expr, operand)?,
            ("CompoundLiteralExpr", &[.., list]) => self.expr(list)?,
            ("InitListExpr", _) => self.listed(expr)?,
            ("CallExpr", _) => self.call(expr)?,
            ("CXXNewExpr", _) if self.body.mode == Mode::Device => self.allocation(expr)?,
            ("CXXDeleteExpr", &[pointer]) if self.body.mode == Mode::Device => {
                self.deallocation(expr, pointer)?
            }
            ("LambdaExpr", _) if self.body.mode == Mode::Device => self.closure(expr)?,
            ("StmtExpr", _) if self.body.mode == Mode::Device => {
                let block = expr.body().ok_or_else(|| refusal(self))?;
                Value::new(format!("({})", self.statement(block)?))
            }
            _ => return Err(refusal(self)),
        })
    }

    fn name(&mut self, expr: Cursor<'u>) -> Result<Value> {
        let named = expr.referenced().unwrap_or(expr);
        self.check_unevaluated_object(Some(expr), named)?;
        // An instance of a variable template is an `UnexposedDecl`.
        let may_fold = named.kind() == "EnumConstantDecl"
            || matches!(named.kind(), "VarDecl" | "UnexposedDecl") && named.ty().is_const();
        if may_fold && let Some(value) = constant(expr) {
            return Ok(value);
        }
        if may_fold && let Some(value) = self.by_formula(named)? {
            return Ok(value);
        }
        let ty = named.ty();
        if may_fold && ty.is_empty_class() && self.body.mode == Mode::Device {
            return Ok(Value::place(format!(
                "(({}){{0}})",
                self.declare_writable(ty, "", expr)?
            )));
        }
        if named.is_variable() {
            return self.variable(named, expr);
        }
        let what = match named.is_function() {
            true => format!("`{}` as a function pointer", named.name()),
            false => format!("this use of `{}`", named.name()),
        };
        Err(self.unsupported(expr, what))
    }

    /// The object of which an expression names a member, and its class.
    pub(super) fn owner(&mut self, member: Cursor<'u>) -> Result<(Value, Type<'u>)> {
        // An implicit `this` is not among its operands, and template arguments are.
        match member.operands().first() {
            Some(&base) if base.extent().start == member.extent().start => self.whole_object(base),
            _ => self.this(member),
        }
    }

    /// The object, or what the pointer leads to, before any conversion to a base class.
    pub(super) fn whole_object(&mut self, mut expr: Cursor<'u>) -> Result<(Value, Type<'u>)> {
        while expr.kind() == "UnexposedExpr"
            && let [inner] = expr.operands()[..]
            && inner.ty().kind() == expr.ty().kind()
        {
            expr = inner;
        }
        let (value, ty) = (self.expr(expr)?, expr.ty());
        Ok(match ty.kind() {
            "Pointer" => (Value::target(&value.text), ty.target()),
            _ if ty.is_array() => (Value::target(&value.text), ty.element()),
            _ => (value, ty),
        })
    }

    fn unary(&mut self, expr: Cursor<'u>, operand: Cursor<'u>) -> Result<Value> {
        if let Some((operator, left, right)) = iterator_comparison(expr) {
            return self.compared(operator, left, right);
        }
        let operator = expr.unary_operator();
        let (operator, is_postfix) =
            operator.ok_or_else(|| self.unsupported(expr, "this operator"))?;
        if operator == "&" {
            let address = self.object(operand)?.address();
            let address = address.filter(|_| expr.ty().is_pointer());
            return Ok(Value::new(
                address.ok_or_else(|| self.unsupported(expr, "this use of `&`"))?,
            ));
        }
        let mut value = self.expr(operand)?;
        if matches!(operator, "++" | "--") && !is_postfix {
            return self.changing((value, operand.ty()), |it| format!("{operator}{it}"), expr);
        }
        if is_postfix {
            self.check_effect(expr)?;
            value = value.assignable();
        }
        let text = tight(&value.text);
        Ok(match operator {
            "" => value,
            "*" => Value::target(&text),
            "__real__ " | "__imag__ " if value.address().is_some() => {
                Value::place(format!("({operator}{text})"))
            }
            _ if is_postfix => Value::new(format!("{text}{operator}")),
            _ => Value::new(format!("{operator}{text}")),
        })
    }

    fn binary(&mut self, expr: Cursor<'u>, left: Cursor<'u>, right: Cursor<'u>) -> Result<Value> {
        let operator = expr.name();
        let is_of_classes = operator != "," && (left.ty().is_record() || right.ty().is_record());
        if is_of_classes || matches!(&*operator, ".*" | "->*" | "<=>" | "") {
            return Err(self.unsupported(expr, "this operator"));
        }
        // An instance of a fold has lost its parentheses, and repeats one operand's text.
        let (start, end) = (left.extent().end, right.extent().start);
        let is_fold = start > end || self.shadow.snippet(Span { start, end }).contains("...");
        let (first, second) = (self.expr(left)?, self.expr(right)?);
        if operator == "=" || expr.kind() == "CompoundAssignOperator" {
            let value = self.assignment((left, first), &operator, (right, second))?;
            return Ok(if is_fold { value.tightened() } else { value });
        }
        let text = format!("{} {operator} {}", first.text, second.text);
        let text = if is_fold { tight(&text) } else { text };
        Ok(match second.address().filter(|_| operator == ",") {
            Some(address) => Value::reached_by(text, format!("({}, {address})", first.text)),
            None => Value::new(text),
        })
    }

    /// An implicit conversion, or a `static_cast` between classes or pointers to them.
    pub(super) fn converted(
        &mut self,
        value: Value,
        from: Type<'u>,
        to: Type<'u>,
        at: Cursor,
    ) -> Result<Value> {
        if from.is_like(to) || from.is_array() && to.is_array() {
            return Ok(value);
        }
        if from.is_record() && to.is_record() && includes(from, to) {
            return self.upcast(value, from, to, at);
        }
        if from.is_record() && to.is_record() && includes(to, from) {
            if let Some(whole) = self.body.wholes.get(&value.text) {
                return Ok(Value::target(whole));
            }
            let (offset, tag) = (self.base_offset(to, from, at)?, self.tag(to));
            let base = self.address(&value, from, at)?;
            return Ok(Value::at_offset(&tag, &base, -(offset as i64)));
        }
        if let Some(length) = from.length().filter(|_| to.is_std("initializer_list")) {
            let list = self.declare_writable(to, "", at)?;
            return Ok(Value::place(format!(
                "(({list}){{{}, {length}}})",
                value.text
            )));
        }
        if from.is_record() || to.is_record() {
            let what = format!("a conversion to `{}`", to.written_name());
            return Err(self.unsupported(at, what));
        }
        let (old, new) = (
            if from.is_array() {
                from.element()
            } else {
                from.target()
            },
            to.target(),
        );
        if to.is_pointer() && old.is_record() && new.is_record() && !old.is_like(new) {
            let shift = match includes(old, new) {
                true => self.base_offset(old, new, at)? as i64,
                false if includes(new, old) => -(self.base_offset(new, old, at)? as i64),
                false => 0,
            };
            let text = match shift {
                0 => value.text,
                _ => format!(
                    "({{ char *__whole = (char *){}; __whole ? __whole + {shift} : 0; }})",
                    tight(&value.text)
                ),
            };
            return Ok(Value::new(self.cast(to, &text, at)?));
        }
        // C would promote an enumeration as its underlying type, which may be unsigned.
        if from.kind() == "Enum" {
            return Ok(constant(at).unwrap_or(Value::new(self.cast(to, &value.text, at)?)));
        }
        Ok(Value::new(value.text))
    }

    fn explicit_cast(&mut self, expr: Cursor<'u>, operand: Cursor<'u>) -> Result<Value> {
        let (from, to) = (operand.ty(), expr.ty());
        let value = self.expr(operand)?.tightened();
        if from.is_like(to) && arithmetic(to).is_none() {
            return Ok(value);
        }
        if operand.kind() == "InitListExpr" && from.is_like(to) {
            return Ok(Value::new(value.text));
        }
        // An expression's type is never a reference, so the text must tell of a cast to one.
        let head = self
            .shadow
            .tokens(expr.extent().start, operand.extent().start);
        let mut words = head
            .iter()
            .rev()
            .map(|token| self.shadow.source.snippet(token.span));
        let is_reference = words
            .find(|word| !matches!(&**word, "(" | ")" | ">"))
            .is_some_and(|word| word.starts_with('&'));
        let is_reinterpreted = expr.kind() == "CXXReinterpretCastExpr";
        // A typedef may hide it, but a cast to a value first takes the value of its operand.
        let is_unread = match from.is_aggregate() || from.complex_part().is_some() {
            true => to.is_array() || is_reinterpreted && !from.is_array(),
            false => {
                value.address().is_some()
                    && operand.kind() != "UnexposedExpr"
                    && to.kind() != "Void"
            }
        };
        let is_reference = is_reference || is_unread;
        let are_classes =
            from.is_record() && to.is_record() && (includes(from, to) || includes(to, from));
        let are_pointers = from.is_pointer() && to.is_pointer();
        if is_reference && from.is_like(to) {
            return Ok(value);
        }
        if is_reference && (is_reinterpreted || !are_classes) {
            let (pointer, address) = (
                self.declare(to, "*", expr)?,
                self.address(&value, from, expr)?,
            );
            return Ok(Value::target(&format!("(({pointer}){address})")));
        }
        if are_classes {
            return self.converted(value, from, to, expr);
        }
        // It is never null, and so needs no test.
        if operand.bare().kind() == "CXXThisExpr"
            && are_pointers
            && !is_reinterpreted
            && to.target().is_record()
        {
            let (object, class) = self.this(operand)?;
            if includes(to.target(), class) || includes(class, to.target()) {
                let object = self.converted(object, class, to.target(), expr)?;
                return Ok(Value::new(tight(&self.address(
                    &object,
                    to.target(),
                    expr,
                )?)));
            }
        }
        let value = match are_pointers && !is_reinterpreted {
            true => self.converted(value, from, to, expr)?,
            false => value,
        };
        Ok(Value::new(self.cast(to, &value.text, expr)?))
    }
}
