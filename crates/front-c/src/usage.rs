//! Which variables a stretch of text may change. It reads tokens alone, so it also covers syntax
//! that the grammar lacks, and it errs towards "may".

use std::collections::HashSet;

use accc_source::Span;

use crate::syntax::Syntax;
use crate::syntax::names::EntityId;
use crate::syntax::token::{Kind, Token, Tokens, closers};

#[derive(Default)]
pub struct Usage {
    pub assigned: HashSet<EntityId>,
    pub addressed: HashSet<EntityId>,
}

/// The entities that the tokens mention, other than to declare them, each with its token's index.
pub fn mentions(syntax: &Syntax, tokens: &[Token]) -> impl Iterator<Item = (usize, EntityId)> {
    tokens.iter().enumerate().filter_map(move |(index, token)| {
        let is_member = index > 0 && matches!(tokens[index - 1].kind, Kind::Fixed("." | "->"));
        let is_use = token.kind == Kind::Name
            && !is_member
            && syntax.outline.names.declared_by(token.span).is_none();
        Some((index, syntax.resolve(token.span).filter(|_| is_use)?))
    })
}

/// The indices of the parentheses that close a type name.
pub fn ends_of_casts(tokens: &[Token]) -> HashSet<usize> {
    let opens_type =
        |pair: &[Token]| pair[0].kind == Kind::Fixed("(") && pair[1].kind.is_specifier();
    tokens
        .windows(2)
        .zip(closers(tokens))
        .filter(|(pair, _)| opens_type(pair))
        .map(|(_, close)| close)
        .collect()
}

impl Usage {
    pub fn new(syntax: &Syntax, span: Span) -> Self {
        let (tokens, mut usage) = (syntax.tokens.within(span), Self::default());
        let casts = ends_of_casts(tokens);
        for (index, entity) in mentions(syntax, tokens) {
            let mut before = (0..index)
                .rev()
                .map(|at| (at, tokens[at].kind))
                .skip_while(|(_, kind)| matches!(kind, Kind::Fixed("(" | "__real" | "__imag")));
            let after = tokens[index + 1..]
                .iter()
                .map(|token| token.kind)
                .find(|kind| *kind != Kind::Fixed(")"));
            let (previous, earlier) = (before.next().map(|(_, kind)| kind), before.next());
            let is_assigned = matches!(after, Some(Kind::Fixed(operator)) if operator.ends_with('=') && !matches!(operator, "==" | "!=" | "<=" | ">="));
            if is_assigned
                || [previous, after]
                    .iter()
                    .any(|kind| matches!(kind, Some(Kind::Fixed("++" | "--"))))
            {
                usage.assigned.insert(entity);
            }
            let is_binary = match earlier {
                Some((close, Kind::Fixed(")"))) => !casts.contains(&close),
                Some((_, kind)) => matches!(
                    kind,
                    Kind::Name | Kind::Number | Kind::Character | Kind::Fixed("]" | "++" | "--")
                ),
                None => false,
            };
            let is_indexed = matches!(
                tokens.get(index + 1).map(|next| next.kind),
                Some(Kind::Fixed("[" | "->"))
            );
            if previous == Some(Kind::Fixed("&")) && !is_binary && !is_indexed {
                usage.addressed.insert(entity);
            }
        }
        // An `asm` statement is one token, and may do anything to its operands.
        for operands in syntax
            .tokens
            .attributes_within(span)
            .iter()
            .filter(|attribute| attribute.name == b"asm")
            .filter_map(|asm| asm.argument)
        {
            let tokens = Tokens::new(syntax.source, operands).list;
            usage
                .addressed
                .extend(mentions(syntax, &tokens).map(|(_, entity)| entity));
        }
        usage
    }

    pub fn may_change(&self, entity: EntityId) -> bool {
        self.assigned.contains(&entity) || self.addressed.contains(&entity)
    }
}
