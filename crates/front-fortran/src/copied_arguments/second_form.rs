//! Writes the form of a statement that passes pointers, and the test that chooses it.
//!
//! It is chosen if any of the arrays has no gaps, or is on the device and may keep its strides. The
//! runtime then aims the other pointers, at a copy of its own where strides will not do.

use std::ops::Range;

use super::Site;
use super::actuals::Type;
use super::arrays::Array;
use super::designators::designator_at;
use super::layout::{DUMMY, Fact, Layout, text_of, with_inquiries};
use super::linked::{self, IS_LINKED, call_if_linked};
use crate::build::lifetimes::HOLDS;
use crate::host_data::Spell;
use crate::outline::Outline;
use crate::outline::allocations::Part;
use crate::outline::scopes::{Category, ScopeId, TypeSpec};
use crate::splice::lines;
use crate::syntax::piece::Piece;
use crate::syntax::statement::Form;

pub struct SecondForm<'s, 'a> {
    site: &'s Site<'a>,
    pointers: Vec<Pointer<'s, 'a>>,
    /// The value of an assignment to one of the arrays. Seeing only the pointer, gfortran would
    /// let a function write its result straight into its own argument.
    dependent_value: Option<Piece<'a>>,
    /// Nothing after the statement is sure to run, so the runtime can make no copy.
    may_jump: bool,
}

struct Pointer<'s, 'a> {
    number: usize,
    layout: Layout<'s, 'a>,
    ty: ElementType<'a>,
}

enum ElementType<'a> {
    Intrinsic(&'static str),
    Character,
    Derived(&'a str),
    /// One that the scope has no name for, and its module.
    Imported(&'a str, &'a str),
}

type Changes = Vec<(Range<usize>, String)>;

fn holds(outer: &Range<usize>, inner: &Range<usize>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

impl<'a> Outline<'a> {
    fn element_type(&self, array: &Array<'a>, site: &Site<'a>) -> Option<ElementType<'a>> {
        Some(match array.ty {
            _ if array.designated.is_complex_part => ElementType::Intrinsic("real"),
            TypeSpec::Intrinsic(Category::Integer, _) => ElementType::Intrinsic("integer"),
            TypeSpec::Intrinsic(Category::Real, _) => ElementType::Intrinsic("real"),
            TypeSpec::Intrinsic(Category::Complex, _) => ElementType::Intrinsic("complex"),
            TypeSpec::Intrinsic(Category::Logical, _) => ElementType::Intrinsic("logical"),
            TypeSpec::Intrinsic(..) => return None,
            TypeSpec::Character => ElementType::Character,
            TypeSpec::Derived(name) | TypeSpec::Polymorphic(name) => {
                let ty = self
                    .scopes
                    .type_named(array.designated.entity.scope, name)?
                    .0;
                let means_it = |scope: ScopeId<'a>, name| {
                    (self.scopes.type_named(scope, name)).is_some_and(|it| it.0.key() == ty.key())
                };
                let own = ty.symbol.origin.map_or(name, |it| it.1);
                if let Some(name) = [own, name]
                    .into_iter()
                    .find(|it| !it.contains('$') && means_it(site.scope, it))
                {
                    return Some(ElementType::Derived(name));
                }
                let module = ty.symbol.origin?.0;
                let id = *self.scopes.modules.get(module)?;
                let is_inside =
                    (self.scopes.chain(site.scope)).any(|it| self.scopes.all[it].name == module);
                (!is_inside && self.scopes.is_public(id, own) && means_it(id, own))
                    .then_some(ElementType::Imported(own, module))?
            }
        })
    }

    /// Whether parentheses around an assignment's value certainly leave its meaning alone.
    /// They lose a pointer that a defined assignment takes, and gfortran mishandles a `class` in them.
    fn may_enclose(&self, target: Piece<'a>, value: Piece<'a>, scope: ScopeId<'a>) -> bool {
        if let Some(result) = self.function_result(value, scope) {
            let is_class = matches!(result.symbol.ty, Some(TypeSpec::Polymorphic(_)));
            if !is_class && !result.symbol.is_pointer {
                return true;
            }
        }
        matches!(self.actual(target, scope).ty, Some(Type::Intrinsic(_)))
            && !(self.scopes.all.iter()).any(|(_, it)| it.generics.contains_key("assignment(=)"))
    }

    /// Whether an assignment may store some elements of its target before it has read the other.
    fn may_overlap(&self, target: Piece<'a>, other: Piece<'a>, scope: ScopeId<'a>) -> bool {
        if self.actual(target, scope).rank == Some(0) {
            return false;
        }
        match [target, other].map(|it| self.designated(it, scope)) {
            [Some(one), Some(other)] => {
                one.root == other.root
                    || one.is_alias
                    || other.is_alias
                    || one.is_exposed && other.is_exposed
            }
            _ => other.names().next() == target.names().next(),
        }
    }
}

impl<'s, 'a> SecondForm<'s, 'a> {
    /// Also gives the arrays that gfortran copies even so.
    pub fn of(outline: &Outline<'a>, site: &'s Site<'a>) -> (Option<Self>, Vec<&'s Array<'a>>) {
        let form = outline.statements[site.statement].form.action();
        let assignment = match (site.part, form) {
            (Part::Action, &Form::Assignment { target, value }) => Some((target, value)),
            _ => None,
        };
        let overlaps = |array: &Array<'a>| {
            assignment
                .is_some_and(|(target, _)| outline.may_overlap(target, array.text, site.scope))
        };
        // gfortran must see what an elementwise assignment reads of its target.
        let hides_dependence = |array: &Array<'a>| match assignment {
            Some((target, value)) if target.span() == array.text.span() => {
                let mut read =
                    (value.name_ranges()).filter_map(|it| designator_at(value, it.start));
                read.any(|it| outline.may_overlap(target, it, site.scope))
            }
            Some(_) => overlaps(array),
            None => matches!(
                form,
                Form::Other {
                    keyword: "where",
                    ..
                }
            ),
        };
        let may_enclose_value = || {
            assignment.is_some_and(|(target, value)| outline.may_enclose(target, value, site.scope))
        };
        let (mut pointers, mut copied) = (Vec::new(), Vec::new());
        for (number, array) in site.arrays.iter().enumerate() {
            let range = site.text.range_of(array.text);
            let mut others = site.arrays.iter().map(|it| site.text.range_of(it.text));
            let loops = site.implied_loops(array);
            let is_known_ahead = array.is_replaceable
                && !matches!(site.part, Part::Elsewhere)
                && !others.any(|it| it != range && holds(&it, &range))
                && (loops.is_empty() || outline.can_always_describe(array, site.scope))
                && !(array.is_implicitly_typed() && site.text.names().any(|it| it == "kind"))
                && (array.is_operand || !overlaps(array) || may_enclose_value())
                && !site.may_set_first(outline, array)
                && !(array.is_operand && hides_dependence(array));
            match outline.element_type(array, site).filter(|_| is_known_ahead) {
                Some(ty) => {
                    let name = format!("accc_layout{number}");
                    let layout = Layout { name, array };
                    pointers.push(Pointer { number, layout, ty })
                }
                None => copied.push(array),
            }
        }
        let mut arguments = pointers.iter().map(|it| it.layout.array);
        let is_dependent = arguments.any(|it| !it.is_operand && overlaps(it));
        let second_form = (!pointers.is_empty()).then_some(Self {
            site,
            pointers,
            dependent_value: assignment.filter(|_| is_dependent).map(|it| it.1),
            may_jump: site.may_jump(outline),
        });
        (second_form, copied)
    }

    /// A piece of the site's text, with the outermost of the changes that lie in it.
    fn changed(&self, piece: Piece<'a>, changes: &Changes, spell: Spell<'_, 'a>) -> Vec<u8> {
        let (text, mut changed) = (self.site.text, Vec::new());
        let whole = text.range_of(piece);
        let mut changes = Vec::from_iter(changes.iter().filter(|it| holds(&whole, &it.0)));
        changes.sort_by_key(|it| (it.0.start, it.0.end));
        let mut copied = whole.start;
        for (range, new) in changes {
            if range.start >= copied {
                changed.extend(spell(text.slice(copied..range.start)));
                changed.extend(format!(" {new}").bytes());
                copied = range.end;
            }
        }
        changed.extend(spell(text.slice(copied..whole.end)));
        changed
    }

    fn statement(&self, changes: &Changes, spell: Spell<'_, 'a>) -> Vec<u8> {
        let text = self.changed(self.site.text, changes, spell);
        match self.site.part {
            Part::Condition => [HOLDS.as_bytes(), b" = ", &text].concat(),
            _ => text,
        }
    }

    fn with_pointers(&self) -> Changes {
        let text = self.site.text;
        let pointers = self.pointers.iter();
        let mut changes: Changes = pointers
            .map(|it| (text.range_of(it.layout.array.text), it.name()))
            .collect();
        if let Some(value) = self.dependent_value.map(|it| text.range_of(it)) {
            changes.push((value.start..value.start, "(".to_owned()));
            changes.push((value.end..value.end, ")".to_owned()));
        }
        changes
    }

    /// What goes before the text as it was written, and what after it.
    pub fn alternative(&self, spell: Spell<'_, 'a>) -> [Vec<Vec<u8>>; 2] {
        let calls = self.pointers.iter().flat_map(|it| &it.layout.array.calls);
        let variable = |number: usize| format!("accc_subscript{number}");
        let hoisted: Changes = (calls.clone().enumerate())
            .map(|(number, call)| (self.site.text.range_of(*call), variable(number)))
            .collect();
        let once: Spell = &|piece| self.changed(piece, &hoisted, spell);
        let each = |write: &dyn Fn(&Pointer<'s, 'a>) -> Vec<String>| {
            Vec::from_iter(self.pointers.iter().flat_map(write))
        };
        let each_call = |write: &dyn Fn(&Pointer<'s, 'a>) -> Vec<Vec<u8>>| {
            Vec::from_iter(self.pointers.iter().flat_map(write))
        };
        let bytes = |statements: Vec<String>| -> Vec<Vec<u8>> {
            statements.into_iter().map(String::into_bytes).collect()
        };

        let asks_kind = (self.pointers.iter()).any(|it| it.layout.array.is_implicitly_typed());
        let description = [
            Vec::from_iter(asks_kind.then(|| "intrinsic :: kind".to_owned())),
            Vec::from_iter(hoisted.iter().map(|it| format!("integer(8) :: {}", it.1))),
            each(&|it| it.declarations(once)),
            (calls.zip(&hoisted))
                .map(|(call, it)| format!("{} = {}", it.1, text_of(*call, spell)))
                .collect(),
            with_inquiries(each(&|it| it.describe(once))),
        ];
        let (tests, joint) = match self.may_jump {
            true => (Vec::new(), " .and. "),
            false => (each_call(&Pointer::look_for), " .or. "),
        };
        let is_wanted = each(&|it| {
            let [has_gaps, reply] = [Fact::HasGaps, Fact::Reply].map(|at| it.layout.word(at));
            vec![format!("({has_gaps} == 0 .or. {reply} /= 0)")]
        });
        let before = [
            // gfortran would give the block a variable that only blocks name.
            vec![[b"if (.false.) ", &self.statement(&Vec::new(), spell)[..]].concat()],
            lines(["block"]),
            bytes(each(&|it| Vec::from_iter(it.import()))),
            linked::declaration(),
            bytes(description.concat()),
            tests,
            lines([
                &format!("if ({IS_LINKED} .and. ({})) then", is_wanted.join(joint)),
                "block",
            ]),
            bytes(each(&|it| vec![it.declaration()])),
            each_call(&Pointer::aim),
            vec![self.statement(&self.with_pointers(), spell)],
            each_call(&Pointer::take_back),
            lines(["end block"]),
        ];
        // The text as it was written would call the subscripts' functions again.
        let otherwise = match hoisted.is_empty() {
            true => lines(["else"]),
            false => [
                lines(["else if (.true.) then"]),
                vec![self.statement(&hoisted, spell)],
                lines(["else"]),
            ]
            .concat(),
        };
        [
            [before.concat(), otherwise].concat(),
            lines(["end if", "end block"]),
        ]
    }
}

impl<'a> Pointer<'_, 'a> {
    fn name(&self) -> String {
        format!("accc_array{}", self.number)
    }

    fn import(&self) -> Option<String> {
        let ElementType::Imported(name, module) = self.ty else {
            return None;
        };
        Some(format!(
            "use {module}, only: accc_type{} => {name}",
            self.number
        ))
    }

    /// `length` is that of a character.
    fn spelt_type(&self, length: &str) -> String {
        let number = self.number;
        match self.ty {
            ElementType::Intrinsic(name) => format!("{name}(accc_kind{number})"),
            ElementType::Character => format!("character({length}, accc_kind{number})"),
            ElementType::Derived(name) => format!("type({name})"),
            ElementType::Imported(..) => format!("type(accc_type{number})"),
        }
    }

    fn declarations(&self, spell: Spell<'_, 'a>) -> Vec<String> {
        let (number, named) = (self.number, self.layout.array.designated.named);
        let own = match self.ty {
            ElementType::Intrinsic(_) | ElementType::Character => {
                // The program may have its own use for the name of the intrinsic, but gfortran
                // parses `%kind` only after a name with a declared type.
                let kind = match self.layout.array.is_implicitly_typed() {
                    true => format!("kind({})", text_of(named, spell)),
                    false => format!("{}%kind", text_of(named, spell)),
                };
                format!("integer, parameter :: accc_kind{number} = {kind}")
            }
            _ => format!("{}, pointer :: accc_element{number}", self.spelt_type("")),
        };
        vec![own, self.layout.declaration()]
    }

    fn describe(&self, spell: Spell<'_, 'a>) -> Vec<String> {
        let element_bytes = match self.ty {
            ElementType::Intrinsic(_) | ElementType::Character => self.layout.element_bytes(spell),
            // The elements of a `class` array may be larger than the part that is passed.
            _ => format!("storage_size(accc_element{}, 8) / 8", self.number),
        };
        self.layout.describe(&element_bytes, spell)
    }

    /// Asks whether an array that may keep its gaps is on the device.
    fn look_for(&self) -> Vec<Vec<u8>> {
        match self.layout.array.must_be_packed {
            true => Vec::new(),
            false => self.call_if_gaps("accc_f_look_for"),
        }
    }

    fn take_back(&self) -> Vec<Vec<u8>> {
        self.call_if_gaps("accc_f_take_back")
    }

    fn call_if_gaps(&self, entry: &str) -> Vec<Vec<u8>> {
        [
            lines([&format!(
                "if ({} /= 0) then",
                self.layout.word(Fact::HasGaps)
            )]),
            call_if_linked(entry, &[(&self.layout.name, DUMMY)]),
            lines(["end if"]),
        ]
        .concat()
    }

    fn declare_as(&self, name: &str, length: &str) -> String {
        let array = self.layout.array;
        let shape = vec![":"; array.designated.rank].join(",");
        let packed = if array.must_be_packed {
            ", contiguous"
        } else {
            ""
        };
        format!(
            "{}, pointer{packed} :: {name}({shape})",
            self.spelt_type(length)
        )
    }

    fn declaration(&self) -> String {
        let bytes = self.layout.word(Fact::ElementBytes);
        self.declare_as(&self.name(), &format!("{bytes} / accc_kind{}", self.number))
    }

    fn aim(&self) -> Vec<Vec<u8>> {
        let (pointer, layout) = (self.name(), &self.layout);
        let [first, has_gaps] = [Fact::First, Fact::HasGaps].map(|it| layout.word(it));
        let shape = Vec::from_iter(layout.dimensions().map(|[extent, _]| extent)).join(", ");
        lines([
            "block",
            "use, intrinsic :: iso_c_binding, only: accc_aim => c_f_pointer, accc_null => c_null_ptr",
            "intrinsic :: transfer",
            // With `bind(c)` it would get a copy of the pointer's descriptor.
            "interface",
            "subroutine accc_f_lend(accc_pointer, accc_words)",
            "import",
            &self.declare_as("accc_pointer", "*"),
            "integer(8) :: accc_words(*)",
            "end subroutine",
            "end interface",
            &format!("call accc_aim(transfer({first}, accc_null), {pointer}, [{shape}])"),
            &format!(
                "if ({has_gaps} /= 0) call accc_f_lend({pointer}, {})",
                layout.name
            ),
            "end block",
        ])
    }
}
