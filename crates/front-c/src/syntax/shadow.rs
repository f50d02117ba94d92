//! Parses a run of tokens with the grammar in `grammars/c`.
//!
//! The parser reads a shadow of the text: the same offsets, with each word or literal replaced by
//! a sign of its class, and spaces wherever there is no token.

use accc_source::Span;
use tree_sitter::{Node, Parser, Tree};
use tree_sitter_language::LanguageFn;

use super::outline::Piece;
use super::token::{Kind, Token};

unsafe extern "C" {
    fn tree_sitter_accc_c() -> *const ();
}

// SAFETY: build.rs links the generated parser, whose entry point this is.
const LANGUAGE: LanguageFn = unsafe { LanguageFn::from_raw(tree_sitter_accc_c) };

/// The grammar's start symbols, by the letter that selects each.
#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Goal {
    External = b'E',
    Statement = b'S',
    Expression = b'X',
}

pub struct Shadow {
    start: u32,
    /// The goal's letter comes first.
    text: Vec<u8>,
}

impl Shadow {
    pub fn new(
        goal: Goal,
        span: Span,
        tokens: &[Token],
        is_standalone: impl Fn(Span) -> bool,
    ) -> Self {
        let mut shadow = Self {
            start: span.start,
            text: vec![b' '; span.range().len() + 1],
        };
        shadow.text[0] = goal as u8;
        for token in tokens {
            let (sign, padding) = match token.kind {
                Kind::Fixed(spelling) => (spelling, b' '),
                Kind::Dropped => (" ", b' '),
                Kind::Name => ("$", b'_'),
                Kind::BasicType | Kind::TypedefName => ("@", b'_'),
                Kind::Modifier => ("`", b'_'),
                Kind::Number => ("0", b'_'),
                Kind::Character => ("'", b'_'),
                Kind::String => ("\"", b'_'),
                Kind::Opaque => ("O", b'_'),
                Kind::Directive if is_standalone(token.span) => ("D", b'_'),
                Kind::Directive => ("L", b'_'),
            };
            shadow.write(token.span, sign, padding);
        }
        shadow
    }

    fn slice(&mut self, span: Span) -> &mut [u8] {
        &mut self.text[(span.start - self.start) as usize + 1..][..span.range().len()]
    }

    fn write(&mut self, span: Span, sign: &str, padding: u8) {
        let slice = self.slice(span);
        slice.fill(padding);
        slice
            .iter_mut()
            .zip(sign.bytes())
            .for_each(|(slot, byte)| *slot = byte);
    }

    pub fn parse(&self) -> Option<Tree> {
        let mut parser = Parser::new();
        parser.set_language(&LANGUAGE.into()).ok()?;
        parser.parse(&self.text, None)
    }

    /// Makes an opaque expression or statement of each piece that does not parse by itself.
    pub fn hide_unknown_syntax(&mut self, pieces: &[Piece]) {
        // Inner pieces start later, and hiding them may be enough.
        for &Piece {
            span,
            is_declaration,
        } in pieces.iter().rev()
        {
            let goal = if is_declaration {
                Goal::Statement
            } else {
                Goal::Expression
            };
            let alone = Self {
                start: span.start,
                text: [&[goal as u8], &*self.slice(span)].concat(),
            };
            if alone
                .parse()
                .is_none_or(|tree| tree.root_node().has_error())
            {
                self.write(span, "O", b'_');
                if is_declaration {
                    self.write(
                        Span {
                            start: span.end - 1,
                            ..span
                        },
                        ";",
                        b' ',
                    );
                }
            }
        }
    }

    pub fn span(&self, node: Node) -> Span {
        let offset = |byte: usize| self.start + byte.saturating_sub(1) as u32;
        Span {
            start: offset(node.start_byte()),
            end: offset(node.end_byte()),
        }
    }

    pub fn first_error(&self, mut node: Node) -> Span {
        while let Some(child) = node.children(&mut node.walk()).find(Node::has_error) {
            node = child;
        }
        self.span(node)
    }
}
