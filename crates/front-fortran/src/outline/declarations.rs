//! Enters specification statements and procedure headings into their scopes.

use std::collections::HashMap;

use super::libraries::Library;
use super::scopes::{
    Category, KindSpec, Meaning, Scope, ScopeId, ScopeKind, Scopes, Source, Symbol, TypeSpec, Use,
};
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
}

fn type_spec<'a>(text: &mut Piece<'a>) -> Option<TypeSpec<'a>> {
    const TYPES: &[&str] = &[
        "integer",
        "real",
        "complex",
        "logical",
        "double precision",
        "double complex",
        "byte",
        "character",
        "type",
        "class",
    ];
    let mut rest = *text;
    let keyword = rest.any_keyword(TYPES)?;
    let bytes = rest.eat("*").then(|| rest.number()).flatten();
    let selector = if bytes.is_none() { rest.group() } else { None };
    let kind = match (bytes, selector) {
        (Some(bytes), _) if keyword == "complex" => KindSpec::Known(bytes / 2),
        (Some(bytes), _) => KindSpec::Known(bytes),
        (None, Some(mut selector)) => {
            selector.name_and_equals();
            KindSpec::Written(selector)
        }
        (None, None) => KindSpec::Default,
    };
    let spec = match keyword {
        "integer" => TypeSpec::Intrinsic(Category::Integer, kind),
        "real" => TypeSpec::Intrinsic(Category::Real, kind),
        "complex" => TypeSpec::Intrinsic(Category::Complex, kind),
        "logical" => TypeSpec::Intrinsic(Category::Logical, kind),
        "double precision" => TypeSpec::Intrinsic(Category::Real, KindSpec::Known(8)),
        "double complex" => TypeSpec::Intrinsic(Category::Complex, KindSpec::Known(8)),
        "byte" => TypeSpec::Intrinsic(Category::Integer, KindSpec::Known(1)),
        "character" => TypeSpec::Character,
        "type" if selector?.code() != "*" => TypeSpec::Derived,
        _ => selector.map(|_| TypeSpec::Polymorphic)?,
    };
    *text = rest;
    Some(spec)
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
    let mut result_type = None;
    let keyword = loop {
        if let Some(keyword) = text.any_keyword(&["subroutine", "function"]) {
            break keyword;
        } else if text.any_keyword(PREFIXES).is_none() {
            result_type = Some(type_spec(&mut text)?);
        }
    };
    let name = text.name()?;
    let mut scope = Scope {
        name: name.code(),
        ..Scope::default()
    };
    for mut dummy in text.group().iter().flat_map(|list| list.split(b',')) {
        if let Some(dummy) = dummy.name() {
            scope.declare(dummy).is_shared = true;
        }
    }
    let mut result = (keyword == "function").then_some(name);
    while let (Some(suffix), Some(mut argument)) = (text.name(), text.group()) {
        if suffix.code() == "result" {
            result = argument.name();
        }
    }
    if result.is_none_or(|result| result.code() != name.code()) {
        scope.declare_unsupported(name, "procedure");
    }
    if let Some(result) = result {
        let symbol = scope.declare(result);
        (symbol.ty, symbol.is_shared) = (result_type, true);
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
    if let Some(ty) = type_spec(&mut text) {
        declaration(scope, Some(ty), attributes(&mut text), text);
        return true;
    }
    if let Some(attribute) = text.any_keyword(ATTRIBUTES) {
        attribute_statement(scope, attribute, text);
        return true;
    }
    let Some(keyword) = text.any_keyword(OTHERS) else {
        return false;
    };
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
        "procedure" | "enumerator" => {
            text.group();
            let mut attributes = attributes(&mut text);
            attributes.push((keyword, None));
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

/// An attribute's keyword and what it has in parentheses.
type Attribute<'a> = (&'a str, Option<Piece<'a>>);

fn attributes<'a>(text: &mut Piece<'a>) -> Vec<Attribute<'a>> {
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
        for name in pairs
            .flat_map(|pair| pair.split(b','))
            .filter_map(|mut item| item.name())
        {
            scope.declare_unsupported(name, "Cray pointer");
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
    if list.eat("*") && list.number().is_some() && !matches!(symbol.ty, Some(TypeSpec::Character)) {
        symbol.unsupported = Some("variable with a length of its own");
    }
    if list.equals() {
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
        "intent" => symbol.is_read_only = argument.is_some_and(|intent| intent.code() == "in"),
        "intrinsic" => symbol.is_intrinsic = true,
        "parameter" => symbol.is_parameter = true,
        "save" | "static" => symbol.is_saved = true,
        "target" => symbol.is_target = true,
        "common" | "volatile" | "asynchronous" | "bind" => symbol.is_shared = true,
        "codimension" => symbol.unsupported = Some("coarray"),
        "enumerator" => symbol.unsupported = Some("enumerator"),
        "external" | "procedure" => symbol.unsupported = Some("procedure"),
        "optional" => symbol.unsupported = Some("optional argument"),
        "pointer" => symbol.unsupported = Some("pointer"),
        _ => {}
    }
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
    let listed = if only { after_only } else { text }
        .split(b',')
        .into_iter()
        .filter_map(|mut item| {
            let local = item.name()?;
            let remote = if item.eat("=>") { item.name()? } else { local };
            item.is_empty().then_some((local.code(), remote.code()))
        });
    let module = match (scopes.modules.get(name), Library::named(name)) {
        (Some(&module), _) if !is_intrinsic => Source::ThisFile(module),
        (_, Some(library)) => Source::Library(library),
        _ => Source::OtherFile,
    };
    scopes.all[id].uses.push(Use {
        name,
        module,
        only,
        listed: listed.collect(),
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
        let Some(ty) = type_spec(&mut rule.slice(0..open)) else {
            continue;
        };
        for range in letters.iter().flat_map(|list| list.split(b',')) {
            let range = range.code().as_bytes();
            if let (Some(&first), Some(&last)) = (range.first(), range.last()) {
                scope
                    .implicit
                    .extend((first..=last).map(|letter| (letter, ty)));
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
    for members in list.split(b'/').into_iter().step_by(2) {
        declaration(scope, None, vec![("common", None)], members);
    }
}

fn equivalence<'a>(scope: &mut Scope<'a>, sets: Piece<'a>) {
    let sets = sets
        .split(b',')
        .into_iter()
        .filter_map(|mut set| set.group());
    for name in sets
        .flat_map(|set| set.split(b','))
        .filter_map(|mut member| member.name())
    {
        scope.declare_unsupported(name, "equivalenced variable");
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
