//! The scalars and members whose addresses a file hands on, so that a pointer which a region gets
//! may lead to them. It goes by spelling alone, which serves C++ as well as C.

use std::collections::HashSet;

use accc_ir::{Module, VarId};
use accc_source::SourceMap;

use crate::syntax::token::{Kind, Token, Tokens, closers};

#[derive(Default)]
pub struct Addresses<'a> {
    /// Assigned, returned or listed in braces.
    kept: HashSet<&'a [u8]>,
    /// Given to a function that the file defines.
    passed: HashSet<&'a [u8]>,
    /// Given to any function.
    lent: HashSet<&'a [u8]>,
}

/// Whether an `&` after these tokens takes an address.
fn starts_operand(before: &[Token]) -> bool {
    match before {
        [.., star, close] if close.kind == Kind::Fixed(")") => star.kind == Kind::Fixed("*"),
        [.., last] => matches!(
            last.kind,
            Kind::Fixed("=" | "(" | "," | "{" | "?" | ":" | "return")
        ),
        [] => false,
    }
}

/// The name that ends the designator which starts here, unless a subscript or a call does.
fn last_name(tokens: &[Token], closers: &[usize], mut at: usize) -> Option<Token> {
    let kind = |at: usize| tokens.get(at).map(|it| it.kind);
    while kind(at)? == Kind::Fixed("(") && kind(at + 1)? != Kind::Fixed("*") {
        at += 1;
    }
    let mut last = None;
    loop {
        match kind(at)? {
            Kind::Name => last = Some(tokens[at]),
            Kind::Fixed("[" | "(") => (last, at) = (None, closers[at]),
            Kind::Fixed("." | "->") => {}
            Kind::Fixed(":") if kind(at + 1)? == Kind::Fixed(":") => at += 1,
            _ => return last,
        }
        at += 1;
    }
}

impl<'a> Addresses<'a> {
    pub fn new(source: &'a SourceMap, all: &Tokens) -> Self {
        let (tokens, closers) = (&all.list[..], closers(&all.list));
        let text = |token: Token| &source.text()[token.span.range()];
        let is_users =
            |token: &Token| !(all.system_headers).contains(source.locate(token.span).file);
        let (mut found, mut defined) = (Self::default(), HashSet::new());
        // For each open bracket: where it closes, and what it calls.
        let (mut open, mut arguments) = (Vec::<(usize, Option<Token>)>::new(), Vec::new());
        for (at, token) in tokens.iter().enumerate() {
            open.pop_if(|it| it.0 == at);
            match token.kind {
                Kind::Fixed("(") if at > 0 && tokens[at - 1].kind == Kind::Name => {
                    let mut after = tokens.iter().skip(closers[at] + 1);
                    let next = after.find(|it| !matches!(it.kind, Kind::Modifier | Kind::Name));
                    if next.is_some_and(|it| matches!(it.kind, Kind::Fixed("{" | ":")))
                        && is_users(token)
                    {
                        defined.insert(text(tokens[at - 1]));
                    }
                    open.push((closers[at], Some(tokens[at - 1])));
                }
                Kind::Fixed("{") => open.push((closers[at], None)),
                Kind::Fixed("&") if starts_operand(&tokens[..at]) && is_users(token) => {
                    let name = last_name(tokens, &closers, at + 1).map(text);
                    match open.last().and_then(|it| it.1) {
                        Some(callee) => arguments.extend(name.map(|it| (text(callee), it))),
                        None => found.kept.extend(name),
                    }
                }
                _ => {}
            }
        }
        found.lent.extend(arguments.iter().map(|it| it.1));
        arguments.retain(|(callee, _)| defined.contains(callee));
        found.passed.extend(arguments.into_iter().map(|it| it.1));
        found
    }

    /// Takes the host's variables, each with its name and whether other functions can name it too.
    pub fn tell(&self, module: &mut Module, variables: &[(VarId, String, bool)]) {
        for (variable, name, is_global) in variables {
            let name = name.as_bytes();
            if self.kept.contains(name) || *is_global && self.passed.contains(name) {
                module.pointed_to.insert(*variable);
            }
            if *is_global || self.lent.contains(name) {
                module.known_elsewhere.insert(*variable);
            }
        }
        let names = self.kept.iter().chain(&self.passed);
        (module.pointed_members).extend(names.map(|it| String::from_utf8_lossy(it).into_owned()));
    }
}
