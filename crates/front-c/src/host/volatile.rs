//! Which names may stand for something `volatile` or `_Atomic`. It reads tokens alone, and errs
//! towards "may": whatever a declaration names after such a qualifier, or such a name, counts.

use std::collections::HashSet;

use crate::syntax::Syntax;
use crate::syntax::names::EntityId;
use crate::syntax::token::{Kind, Token, without_underscores};

#[derive(Default)]
pub struct Volatiles<'a> {
    entities: HashSet<EntityId>,
    /// Members go by their spelling.
    members: HashSet<&'a [u8]>,
}

impl<'a> Volatiles<'a> {
    pub fn new(syntax: &Syntax<'a>) -> Self {
        let mut found = Self::default();
        for &external in &syntax.outline.externals {
            let (mut is_qualified, mut is_member, mut outer) = (false, false, Vec::new());
            for &token in syntax.tokens.within(external) {
                match token.kind {
                    Kind::Fixed("{") => outer.push(std::mem::take(&mut is_qualified)),
                    Kind::Fixed("}") => is_qualified = outer.pop().unwrap_or_default(),
                    Kind::Fixed(";") => is_qualified = false,
                    Kind::Name | Kind::TypedefName if is_qualified => {
                        match syntax.outline.names.declared_by(token.span) {
                            Some(entity) => found.entities.insert(entity),
                            None => found.members.insert(syntax.text(token.span)),
                        };
                    }
                    _ => is_qualified |= found.holds(syntax, token, is_member),
                }
                is_member = matches!(token.kind, Kind::Fixed("." | "->"));
            }
        }
        found
    }

    /// Whether the token is such a qualifier or such a name. A member follows `.` or `->`.
    pub fn holds(&self, syntax: &Syntax, token: Token, is_member: bool) -> bool {
        let text = syntax.text(token.span);
        match token.kind {
            Kind::Name | Kind::TypedefName if is_member => self.members.contains(text),
            Kind::Name | Kind::TypedefName => {
                (syntax.resolve(token.span)).is_some_and(|it| self.entities.contains(&it))
            }
            _ => matches!(without_underscores(text), b"volatile" | b"_Atomic"),
        }
    }
}
