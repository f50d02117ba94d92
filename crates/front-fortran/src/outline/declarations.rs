//! Enters specification statements and procedure headings into their scopes.

use std::collections::HashMap;

use super::definitions::generic_key;
use super::libraries::Library;
use super::scopes::{
    Category, Definition, KindSpec, Meaning, Passed, Residence, Scope, ScopeId, ScopeKind, Scopes,
    Source, Symbol, TypeSpec, Use,
};
use super::type_specs::{character_length, star_length, type_spec};
use crate::syntax::piece::Piece;

const ATTRIBUTES: &[&str] = &[
    "allocatable",
    "automatic",
    "codimension",
    "contiguous",
    "dimension",
    "external",
    "intent",
    "intrinsic",
    "optional",
    "pointer",
    "protected",
    "save",
    "static",
    "target",
    "value",
];

impl<'a> Scope<'a> {
    pub fn declare(&mut self, name: Piece<'a>) -> &mut Symbol<'a> {
        let symbol = self.symbols.entry(name.code()).or_default();
        symbol.span.get_or_insert(name.span());
        symbol
    }

    pub fn declare_unsupported(&mut self, name: Piece<'a>, what: &'static str) {
        self.declare(name).unsupported = Some(what);
    }

    pub fn define(&mut self, name: Piece<'a>, what: &'static str, definition: Definition<'a>) {
        let symbol = self.declare(name);
        (symbol.unsupported, symbol.definition) = (Some(what), Some(definition));
    }
}

/// From the arguments of a procedure's `bind`.
fn binding_label(name: Piece, arguments: Piece) -> Option<String> {
    let Some(mut given) = arguments.split(b',').into_iter().nth(1) else {
        return Some(name.code().to_owned());
    };
    given.name_and_equals()?;
    let [b'"' | b'\'', label @ .., b'"' | b'\''] = given.text() else {
        return None;
    };
    let label = String::from_utf8_lossy(label.trim_ascii());
    (!label.is_empty() && !label.contains(['"', '\''])).then(|| label.into_owned())
}

/// The name and the scope that a `subroutine` or `function` statement opens.
pub fn procedure_heading(mut text: Piece<'_>) -> Option<(Piece<'_>, Scope<'_>)> {
    const PREFIXES: &[&str] = &[
        "pure",
        "impure",
        "elemental",
        "recursive",
        "non_recursive",
        "module",
    ];
    let (mut result_type, mut length, mut prefixes) = (None, None, Vec::new());
    let keyword = loop {
        if let Some(keyword) = text.any_keyword(&["subroutine", "function"]) {
            break keyword;
        } else if let Some(prefix) = text.any_keyword(PREFIXES) {
            prefixes.push(prefix);
        } else {
            length = character_length(text);
            result_type = Some(type_spec(&mut text)?);
        }
    };
    let name = text.name()?;
    let mut scope = Scope {
        name: name.code(),
        is_pure: ["pure", "elemental"]
            .iter()
            .any(|prefix| prefixes.contains(prefix))
            && !prefixes.contains(&"impure"),
        is_recursive: prefixes.contains(&"recursive"),
        is_elemental: prefixes.contains(&"elemental"),
        has_other_symbol: prefixes.contains(&"module"),
        is_separate: prefixes.contains(&"module"),
        ..Scope::default()
    };
    for mut dummy in text.group().iter().flat_map(|list| list.split(b',')) {
        scope.members.push(dummy.code());
        if let Some(dummy) = dummy.name() {
            scope.declare(dummy).is_shared = true;
        }
    }
    let mut result = (keyword == "function").then_some(name);
    while let (Some(suffix), Some(mut argument)) = (text.name(), text.group()) {
        if suffix.code() == "result" {
            result = argument.name();
        }
        if suffix.code() == "bind" {
            (scope.has_other_symbol, scope.binding_label) = (true, binding_label(name, argument));
            scope.is_separate = false;
        }
    }
    scope.result = result.map(Piece::code);
    if let Some(result) = result {
        let symbol = scope.declare(result);
        (symbol.ty, symbol.length, symbol.is_shared) = (result_type, length, true);
    }
    Some((name, scope))
}

/// Takes in the statement if it is a specification, and says whether it was.
pub fn specification<'a>(scopes: &mut Scopes<'a>, id: ScopeId<'a>, mut text: Piece<'a>) -> bool {
    const OTHERS: &[&str] = &[
        "use",
        "implicit",
        "parameter",
        "public",
        "private",
        "common",
        "equivalence",
        "data",
        "namelist",
        "volatile",
        "asynchronous",
        "bind",
        "procedure",
        "enumerator",
        "include",
        "entry",
        "import",
        "format",
        "enum",
        "end enum",
    ];
    let scope = &mut scopes.all[id];
    let length = character_length(text);
    if let Some(ty) = type_spec(&mut text) {
        let mut attributes = attributes(&mut text);
        attributes.push(("len", length));
        declaration(scope, Some(ty), attributes, text);
        return true;
    }
    if let Some(attribute) = text.any_keyword(ATTRIBUTES) {
        attribute_statement(scope, attribute, text);
        return true;
    }
    let Some(keyword) = text.any_keyword(OTHERS) else {
        return false;
    };
    if keyword == "data" {
        scope.data.push(text);
    }
    match keyword {
        "use" => use_statement(scopes, id, text),
        "implicit" => implicit(scope, text),
        "parameter" => text
            .group()
            .into_iter()
            .for_each(|list| declaration(scope, None, vec![("parameter", None)], list)),
        "public" | "private" => access(scope, keyword == "public", text),
        "common" => common(scope, text),
        "equivalence" => equivalence(scope, text),
        "data" | "namelist" | "volatile" | "asynchronous" | "bind" => read_unseen(scopes, id, text),
        "enum" => scope.last_enumerator = None,
        "enumerator" => enumerators(scope, text),
        "procedure" => {
            let interface = text.group().filter(|name| !name.is_empty());
            let mut attributes = attributes(&mut text);
            attributes.push((keyword, None));
            attributes.extend(interface.map(|_| ("model", interface)));
            declaration(scope, None, attributes, text);
        }
        "include" => include(scope, text),
        "entry" => {
            scope.has_unknown_flow = true;
            scope.read_unseen.extend(text.names());
        }
        _ => {}
    }
    true
}

fn enumerators<'a>(scope: &mut Scope<'a>, mut list: Piece<'a>) {
    list.eat("::");
    for mut item in list.split(b',') {
        let Some(name) = item.name() else { continue };
        let (base, offset) = match scope.last_enumerator {
            _ if item.equals() => (Some(item), 0),
            Some((base, offset)) => (base, offset + 1),
            None => (None, 0),
        };
        scope.last_enumerator = Some((base, offset));
        let symbol = scope.declare(name);
        symbol.ty = Some(TypeSpec::Intrinsic(Category::Integer, KindSpec::Known(4)));
        symbol.is_parameter = true;
        symbol.definition = Some(Definition::Enumerator(base, offset));
    }
}

/// An attribute's keyword and what it has in parentheses.
pub type Attribute<'a> = (&'a str, Option<Piece<'a>>);

pub fn attributes<'a>(text: &mut Piece<'a>) -> Vec<Attribute<'a>> {
    let mut found = Vec::new();
    while text.code().contains("::") && text.eat(",") {
        let Some(name) = text.name() else { break };
        found.push((name.code(), text.group().or_else(|| text.enclosed('['))));
    }
    found
}

fn attribute_statement<'a>(scope: &mut Scope<'a>, attribute: &'a str, mut text: Piece<'a>) {
    if attribute == "pointer" && text.code().starts_with('(') {
        let pairs = text
            .split(b',')
            .into_iter()
            .filter_map(|mut pair| pair.group());
        for mut pair in pairs {
            let pointer = pair.until(b',').and_then(|mut name| name.name());
            if let Some(pointer) = pointer {
                let symbol = scope.declare(pointer);
                symbol.ty = Some(TypeSpec::Intrinsic(Category::Integer, KindSpec::Known(8)));
                symbol.is_cray_pointer = true;
            }
            declaration(scope, None, vec![("pointee", pointer)], pair);
        }
        return;
    }
    scope.saves_all |= attribute == "save" && text.is_empty();
    declaration(scope, None, vec![(attribute, text.group())], text);
}

fn declaration<'a>(
    scope: &mut Scope<'a>,
    ty: Option<TypeSpec<'a>>,
    attributes: Vec<Attribute<'a>>,
    mut list: Piece<'a>,
) {
    list.eat("::");
    while !list.is_empty() {
        if let Some(name) = list.name() {
            if scope.kind == ScopeKind::Type {
                scope.members.push(name.code());
            }
            let symbol = scope.declare(name);
            symbol.ty = ty.or(symbol.ty);
            attributes
                .iter()
                .for_each(|attribute| apply(symbol, *attribute));
            entity(symbol, &mut list);
            for (access, _) in attributes
                .iter()
                .filter(|(name, _)| matches!(*name, "public" | "private"))
            {
                scope.is_public.insert(name.code(), *access == "public");
            }
        }
        if list.until(b',').is_none() {
            break;
        }
    }
}

/// What follows a name in a declaration, short of the next comma.
fn entity<'a>(symbol: &mut Symbol<'a>, list: &mut Piece<'a>) {
    symbol.dimensions = list.group().or(symbol.dimensions);
    if list.enclosed('[').is_some() {
        symbol.unsupported = Some("coarray");
    }
    match (star_length(list), symbol.ty) {
        (None, _) => {}
        (length, Some(TypeSpec::Character)) => symbol.length = length,
        _ => symbol.unsupported = Some("variable with a length of its own"),
    }
    let mut target = *list;
    symbol.is_saved |= list.code().starts_with("=>");
    if list.equals() || target.eat("=>") && !target.keyword("null") && list.eat("=>") {
        symbol.value = Some({ *list }.until(b',').unwrap_or(*list));
        symbol.is_saved = true;
    } else if list.eat("/") {
        list.until(b'/');
        symbol.is_saved = true;
    }
}

fn apply<'a>(symbol: &mut Symbol<'a>, (attribute, argument): Attribute<'a>) {
    match attribute {
        "allocatable" => symbol.is_allocatable = true,
        "contiguous" => symbol.is_contiguous = true,
        "dimension" => symbol.dimensions = argument.or(symbol.dimensions),
        "intent" => {
            let intent = argument.map(Piece::code);
            (symbol.is_read_only, symbol.is_written_first) =
                (intent == Some("in"), intent == Some("out"));
        }
        "intrinsic" => symbol.is_intrinsic = true,
        "parameter" => symbol.is_parameter = true,
        "save" | "static" => symbol.is_saved = true,
        "target" => symbol.is_target = true,
        "common" | "volatile" | "asynchronous" | "bind" => symbol.is_shared = true,
        "codimension" => symbol.unsupported = Some("coarray"),
        "len" => symbol.length = argument,
        "value" => symbol.is_value = true,
        // These come only from the text that stands for a module file.
        "origin" => symbol.origin = argument.and_then(origin),
        "create" => symbol.residence = Some(Residence::Create),
        "copyin" => symbol.residence = Some(Residence::CopyIn),
        "equivalence" => (symbol.is_overlaid, symbol.is_shared) = (true, true),
        "pointee" => {
            (symbol.is_pointee, symbol.is_shared) = (true, true);
            symbol.pointed_at_by = argument.map(Piece::code);
        }
        "reallocates" => symbol.may_reallocate = true,
        "dummies" => symbol.dummies = argument,
        "external" | "procedure" => symbol.unsupported = Some("procedure"),
        "model" => (symbol.model, symbol.may_reallocate) = (argument.map(Piece::code), true),
        "pass" | "nopass" => symbol.passed = passed((attribute, argument)),
        "optional" => symbol.is_optional = true,
        "pointer" => symbol.is_pointer = true,
        _ => {}
    }
}

pub fn passed(attribute: Attribute<'_>) -> Option<Passed<'_>> {
    match attribute {
        ("nopass", _) => Some(Passed::Nothing),
        ("pass", Some(dummy)) => Some(Passed::Named(dummy.code())),
        _ => None,
    }
}

pub fn origin(mut names: Piece<'_>) -> Option<(&str, &str)> {
    Some((names.until(b',')?.code(), names.code()))
}

fn use_statement<'a>(scopes: &mut Scopes<'a>, id: ScopeId<'a>, mut text: Piece<'a>) {
    let is_intrinsic = attributes(&mut text)
        .iter()
        .any(|(nature, _)| *nature == "intrinsic");
    text.eat("::");
    let Some(name) = text.name().map(Piece::code) else {
        return;
    };
    text.eat(",");
    let mut after_only = text;
    let only = after_only.keyword("only") && after_only.eat(":");
    let items = if only { after_only } else { text }.split(b',');
    let operators = items
        .iter()
        .filter(|item| item.code().ends_with(')'))
        .map(|item| {
            let (local, remote) = item
                .code()
                .split_once("=>")
                .unwrap_or((item.code(), item.code()));
            (generic_key(local), generic_key(remote))
        });
    let operators = operators.collect();
    let listed = items.into_iter().filter_map(|mut item| {
        let local = item.name()?;
        let remote = if item.eat("=>") { item.name()? } else { local };
        item.is_empty().then_some((local.code(), remote.code()))
    });
    let module = match (scopes.modules.get(name), Library::named(name)) {
        (Some(&module), _) if !is_intrinsic => Source::Read(module),
        (_, Some(library)) => Source::Library(library),
        _ => Source::Unread,
    };
    scopes.all[id].uses.push(Use {
        name,
        module,
        only,
        listed: listed.collect(),
        operators,
    });
}

fn include(scope: &mut Scope, file: Piece) {
    match file.text() {
        [_, name @ .., _] if let Some(library) = Library::with_header(name) => {
            let module = Source::Library(library);
            scope.uses.push(Use {
                name: library.name,
                module,
                only: false,
                listed: HashMap::new(),
                operators: Vec::new(),
            });
        }
        _ => {
            scope.hidden = Some("an `include` file");
            scope.has_unknown_flow = true;
        }
    }
}

fn implicit<'a>(scope: &mut Scope<'a>, mut text: Piece<'a>) {
    if text.keyword("none") {
        scope.implicit_none |= text.group().is_none_or(|list| list.code() != "external");
        return;
    }
    for rule in text.split(b',') {
        // The letters are in the last parentheses; any before them hold the kind.
        let Some(open) = rule.code().rfind('(') else {
            continue;
        };
        let letters = rule.slice(open..rule.code().len()).group();
        let length = character_length(rule.slice(0..open));
        let Some(ty) = type_spec(&mut rule.slice(0..open)) else {
            continue;
        };
        for range in letters.iter().flat_map(|list| list.split(b',')) {
            let range = range.code().as_bytes();
            if let (Some(&first), Some(&last)) = (range.first(), range.last()) {
                scope
                    .implicit
                    .extend((first..=last).map(|letter| (letter, (ty, length))));
            }
        }
    }
}

fn access<'a>(scope: &mut Scope<'a>, is_public: bool, mut list: Piece<'a>) {
    if list.is_empty() {
        scope.private_by_default = !is_public;
    }
    list.eat("::");
    scope.is_public.extend(
        list.split(b',')
            .into_iter()
            .map(|name| (name.code(), is_public)),
    );
}

fn common<'a>(scope: &mut Scope<'a>, list: Piece<'a>) {
    // Block names and lists of members alternate between the slashes.
    let mut block = "";
    for (position, members) in list.split(b'/').into_iter().enumerate() {
        if position % 2 == 1 {
            block = members.code();
            continue;
        }
        let names = members
            .split(b',')
            .into_iter()
            .filter_map(|mut member| member.name());
        scope
            .commons
            .entry(block)
            .or_default()
            .extend(names.map(Piece::code));
        declaration(scope, None, vec![("common", None)], members);
    }
}

fn equivalence<'a>(scope: &mut Scope<'a>, sets: Piece<'a>) {
    let sets = sets
        .split(b',')
        .into_iter()
        .filter_map(|mut set| set.group());
    for set in sets {
        let names = Vec::from_iter(set.split(b',').into_iter().filter_map(|mut it| it.name()));
        for &name in &names {
            apply(scope.declare(name), ("equivalence", None));
        }
        scope
            .equivalences
            .push(names.into_iter().map(Piece::code).collect());
    }
}

/// For statements that may name variables of outer scopes, and so declare none that exists.
fn read_unseen<'a>(scopes: &mut Scopes<'a>, id: ScopeId<'a>, text: Piece<'a>) {
    let unit = scopes.unit(id);
    for name in text.names() {
        scopes.all[unit].read_unseen.insert(name);
        if scopes.all[id].kind == ScopeKind::Module
            && matches!(scopes.look_up(id, name), Meaning::Undeclared(_))
        {
            scopes.all[id].symbols.insert(name, Symbol::default());
        }
    }
}
