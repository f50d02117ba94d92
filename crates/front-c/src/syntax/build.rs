//! Turns the parser's tree into the syntax tree: declarations and statements.

use std::collections::HashMap;
use std::rc::Rc;

use accc_source::{Diagnostic, Span};
use tree_sitter::Node;

use super::ast::*;
use super::shadow::Shadow;
use super::token::{Kind, Token, starting_within};
use super::{NESTING_LIMIT, too_deep};
use crate::Result;

pub struct Builder<'a> {
    text: &'a [u8],
    shadow: &'a Shadow,
    /// By the offset of the declared name.
    definitions: &'a mut HashMap<u32, Definition>,
    labels: HashMap<&'a [u8], u32>,
    /// The loops and switches around the current statement, each with whether it is a loop.
    enclosing: Vec<(u32, bool)>,
    depth: usize,
    pub(super) expression_depth: usize,
    pub external: External,
}

pub(super) fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).collect()
}

impl<'a> Builder<'a> {
    pub fn new(
        text: &'a [u8],
        shadow: &'a Shadow,
        definitions: &'a mut HashMap<u32, Definition>,
    ) -> Self {
        Self {
            text,
            shadow,
            definitions,
            labels: HashMap::new(),
            enclosing: Vec::new(),
            depth: 0,
            expression_depth: 0,
            external: External::default(),
        }
    }

    pub(super) fn span(&self, node: Node) -> Span {
        self.shadow.span(node)
    }

    pub(super) fn unexpected(&self, node: Node) -> Box<Diagnostic> {
        crate::error("syntax", self.span(node), "accc cannot read this syntax")
    }

    pub(super) fn field<'t>(&self, node: Node<'t>, name: &str) -> Result<Node<'t>> {
        node.child_by_field_name(name)
            .ok_or_else(|| self.unexpected(node))
    }

    pub(super) fn deeper<T>(
        &mut self,
        node: Node,
        inner: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        if self.depth == NESTING_LIMIT {
            return Err(too_deep(self.span(node)));
        }
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        result
    }

    fn spans_of(&self, node: Node, kind: &str) -> Vec<Span> {
        children(node)
            .into_iter()
            .filter(|child| child.kind() == kind)
            .map(|child| self.span(child))
            .collect()
    }

    pub fn external(mut self, node: Node, tokens: &[Token]) -> Result<External> {
        if node.kind() == "definition" {
            self.find_labels(node, tokens);
            self.external.definition = Some(self.definition(node)?);
        } else {
            self.declaration(node, false)?;
        }
        self.external.span = self.span(node);
        self.external
            .directives
            .sort_by_key(|directed| directed.line.start);
        self.external.jumps.sort_by_key(|jump| jump.to);
        Ok(self.external)
    }

    /// A `goto` may come before its label.
    fn find_labels(&mut self, root: Node, tokens: &[Token]) {
        if !starting_within(tokens, self.span(root), |token| token.span.start)
            .iter()
            .any(|token| token.kind == Kind::Fixed("goto"))
        {
            return;
        }
        let mut pending = vec![root];
        while let Some(node) = pending.pop() {
            let inner = children(node);
            if let ("label", Some(&name)) = (node.kind(), inner.first()) {
                let name = self.span(name);
                self.labels.insert(&self.text[name.range()], name.start);
            }
            pending.extend(inner);
        }
    }

    fn register(&mut self, declared: Declared) -> Rc<Declared> {
        let declared = Rc::new(declared);
        self.definitions.extend(
            declared
                .name
                .map(|name| (name.start, Definition::Declared(declared.clone()))),
        );
        declared
    }

    fn definition(&mut self, node: Node) -> Result<Rc<Declared>> {
        let specifiers = self.leading_specifiers(node)?;
        let mut function = self.declared(specifiers, node.child_by_field_name("declarator"))?;
        let mut old_style = HashMap::new();
        for child in children(node) {
            match child.kind() {
                "declaration" => {
                    for parameter in self.declaration(child, true)? {
                        old_style.extend(
                            parameter
                                .name
                                .map(|name| (&self.text[name.range()], parameter)),
                        );
                    }
                }
                "block" => function.body = Some(self.statement(child, false)?),
                _ => {}
            }
        }
        if let Some(Derivation::Function(parameters)) = function.derivations.last_mut() {
            for parameter in &mut parameters.list {
                if let Some(declared) = parameter
                    .name
                    .and_then(|name| old_style.remove(&self.text[name.range()]))
                {
                    let listed = std::mem::replace(parameter, declared.clone());
                    self.definitions.extend(
                        listed
                            .name
                            .map(|name| (name.start, Definition::Declared(declared))),
                    );
                }
            }
        }
        Ok(self.register(function))
    }

    fn leading_specifiers(&mut self, node: Node) -> Result<Rc<Specifiers>> {
        let start = self.span(node).start;
        let Some(node) = node
            .named_child(0)
            .filter(|first| first.kind() == "specifiers")
        else {
            return Ok(Rc::new(Specifiers {
                span: Span { start, end: start },
                ..Specifiers::default()
            }));
        };
        let mut specifiers = Specifiers {
            span: self.span(node),
            ..Specifiers::default()
        };
        for child in children(node) {
            match (child.kind(), child.named_child(0)) {
                ("type_word", _) => specifiers.type_words.push(self.span(child)),
                ("modifier", _) => specifiers.modifiers.push(self.span(child)),
                ("alignas", Some(operand)) => specifiers.alignments.push(self.expression(operand)?),
                ("typeof", Some(operand)) => {
                    let is_atomic = child
                        .child(0)
                        .is_some_and(|keyword| keyword.kind() == "_Atomic");
                    let compound = if is_atomic {
                        CompoundType::Atomic
                    } else {
                        CompoundType::TypeOf
                    };
                    specifiers.compound = Some(compound(self.expression(operand)?));
                }
                _ => {
                    specifiers.compound = Some(CompoundType::Tagged(
                        self.deeper(child, |this| this.tagged(child))?,
                    ))
                }
            }
        }
        Ok(Rc::new(specifiers))
    }

    fn tagged(&mut self, node: Node) -> Result<Rc<Tagged>> {
        let keyword = match node.child(0).map(|keyword| keyword.kind()) {
            Some("struct") => TagKeyword::Struct,
            Some("union") => TagKeyword::Union,
            _ => TagKeyword::Enum,
        };
        let body = node.child_by_field_name("body");
        let (mut members, mut enumerators) = (Vec::new(), Vec::new());
        for item in body.map(children).unwrap_or_default() {
            match (keyword, item.named_child(0)) {
                (TagKeyword::Enum, Some(name)) => {
                    enumerators.push((self.span(name), self.optional(item.named_child(1))?))
                }
                _ => members.extend(self.declaration(item, false)?),
            }
        }
        let tag = node.child_by_field_name("tag").map(|tag| self.span(tag));
        let tagged = Rc::new(Tagged {
            span: self.span(node),
            keyword,
            tag,
            body: body.map(|body| self.span(body)),
            members,
            enumerators,
        });
        let names = tagged.enumerators.iter().map(|(name, _)| *name).chain(tag);
        self.definitions
            .extend(names.map(|name| (name.start, Definition::Tagged(tagged.clone()))));
        Ok(tagged)
    }

    /// A declaration with no declarator gives one nameless item, as an anonymous member needs.
    fn declaration(&mut self, node: Node, is_parameter: bool) -> Result<Vec<Rc<Declared>>> {
        let specifiers = self.leading_specifiers(node)?;
        let mut list = Vec::new();
        for item in children(node)
            .into_iter()
            .filter(|child| child.kind() == "declared")
        {
            let declared = Declared {
                span: self.span(item),
                initializer: item
                    .child_by_field_name("value")
                    .map(|value| self.initializer(value))
                    .transpose()?,
                width: self.optional(item.child_by_field_name("width"))?,
                is_parameter,
                ..self.declared(specifiers.clone(), item.child_by_field_name("declarator"))?
            };
            list.push(self.register(declared));
        }
        if list.is_empty() {
            list.push(Rc::new(self.declared(specifiers, None)?));
        }
        Ok(list)
    }

    pub(super) fn type_name(&mut self, node: Node, is_parameter: bool) -> Result<Rc<Declared>> {
        let specifiers = self.leading_specifiers(node)?;
        let declared = self.deeper(node, |this| this.declared(specifiers, node.named_child(1)))?;
        Ok(self.register(Declared {
            is_parameter,
            ..declared
        }))
    }

    fn declared(
        &mut self,
        specifiers: Rc<Specifiers>,
        mut declarator: Option<Node>,
    ) -> Result<Declared> {
        let span = declarator.map_or(
            Span {
                start: specifiers.span.end,
                ..specifiers.span
            },
            |node| self.span(node),
        );
        let mut declared = Declared {
            span,
            specifiers,
            ..Declared::default()
        };
        while let Some(node) = declarator {
            if declared.derivations.len() == NESTING_LIMIT {
                return Err(too_deep(span));
            }
            let modifiers = self.spans_of(node, "modifier");
            match node.kind() {
                "name" => declared.name = Some(self.span(node)),
                "pointer" => declared.derivations.push(Derivation::Pointer { modifiers }),
                "array" => declared.derivations.push(Derivation::Array {
                    length: self.optional(node.child_by_field_name("length"))?,
                    modifiers,
                }),
                "function" => declared
                    .derivations
                    .push(Derivation::Function(self.parameters(node)?)),
                _ => {}
            }
            declarator = node.child_by_field_name("inner");
        }
        Ok(declared)
    }

    fn parameters(&mut self, function: Node) -> Result<Parameters> {
        let prototype = function.child_by_field_name("parameters");
        let mut parameters = Parameters {
            is_prototype: prototype.is_some(),
            ..Parameters::default()
        };
        for item in prototype
            .or(function.child_by_field_name("names"))
            .map(children)
            .unwrap_or_default()
        {
            match item.kind() {
                "ellipsis" => parameters.is_variadic = true,
                "name" => {
                    let specifiers = self.leading_specifiers(item)?;
                    let implicit_int = self.declared(specifiers, Some(item))?;
                    parameters.list.push(self.register(Declared {
                        is_parameter: true,
                        ..implicit_int
                    }));
                }
                _ => parameters.list.push(self.type_name(item, true)?),
            }
        }
        Ok(parameters)
    }

    pub(super) fn block(&mut self, node: Node) -> Result<Vec<Stmt>> {
        children(node)
            .into_iter()
            .map(|item| self.statement(item, false))
            .collect()
    }

    fn statement(&mut self, node: Node, is_substatement: bool) -> Result<Stmt> {
        let kind = self.deeper(node, |this| this.statement_kind(node, is_substatement))?;
        if matches!(
            kind,
            StmtKind::Jump(_) | StmtKind::Directed(_) | StmtKind::Labelled(Label::Named, _)
        ) {
            self.external.has_hidden_flow |= self.expression_depth > 0;
        }
        Ok(Stmt {
            kind,
            span: self.span(node),
        })
    }

    fn breakable_body(&mut self, owner: Node, body: Node) -> Result<Stmt> {
        self.enclosing
            .push((self.span(owner).start, owner.kind() != "switch"));
        let body = self.statement(body, true);
        self.enclosing.pop();
        body
    }

    fn innermost(&self, node: Node, accepts: fn(bool) -> bool) -> Result<u32> {
        let found = self
            .enclosing
            .iter()
            .rfind(|(_, is_loop)| accepts(*is_loop));
        found
            .map(|(start, _)| *start)
            .ok_or_else(|| self.unexpected(node))
    }

    fn jump(&mut self, span: Span, word: &'static str, target: Target) -> StmtKind {
        self.external.jumps.push(Jump {
            span,
            word,
            from: span.start,
            to: target.offset(),
        });
        StmtKind::Jump(target)
    }

    fn labelled(&mut self, node: Node, label: Label, is_substatement: bool) -> Result<StmtKind> {
        let body = match node.child_by_field_name("body") {
            Some(body) => self.statement(body, is_substatement)?,
            None => Stmt {
                kind: StmtKind::Block(Vec::new()),
                span: self.span(node),
            },
        };
        Ok(StmtKind::Labelled(label, Box::new(body)))
    }

    fn statement_kind(&mut self, node: Node, is_substatement: bool) -> Result<StmtKind> {
        let span = self.span(node);
        let field = |name| node.child_by_field_name(name);
        Ok(match (node.kind(), children(node).as_slice()) {
            ("declaration", _) => StmtKind::Declaration(self.declaration(node, false)?),
            ("block", _) | ("expression_statement", []) => StmtKind::Block(self.block(node)?),
            ("expression_statement", &[value]) => StmtKind::Expression(self.expression(value)?),
            ("if", &[condition, then, ref otherwise @ ..]) => StmtKind::If(
                self.expression(condition)?,
                Box::new(self.statement(then, true)?),
                otherwise
                    .first()
                    .map(|&otherwise| self.statement(otherwise, true).map(Box::new))
                    .transpose()?,
            ),
            ("switch", &[value, body]) => StmtKind::Switch(
                self.expression(value)?,
                Box::new(self.breakable_body(node, body)?),
            ),
            ("while", &[condition, body]) => StmtKind::Loop(Box::new(Loop {
                start: None,
                condition: Some(self.expression(condition)?),
                step: None,
                body: self.breakable_body(node, body)?,
            })),
            ("for", &[start, .., body]) => StmtKind::Loop(Box::new(Loop {
                start: Some(self.statement(start, false)?),
                condition: self.optional(field("condition"))?,
                step: self.optional(field("step"))?,
                body: self.breakable_body(node, body)?,
            })),
            ("do", &[body, condition]) => StmtKind::DoWhile(
                Box::new(self.breakable_body(node, body)?),
                self.expression(condition)?,
            ),
            ("goto", &[name]) => {
                let label = self
                    .labels
                    .get(&self.text[self.span(name).range()])
                    .ok_or_else(|| self.unexpected(name))?;
                self.jump(span, "goto", Target::Label(*label))
            }
            ("break", _) => self.jump(
                span,
                "break",
                Target::Break(self.innermost(node, |_| true)?),
            ),
            ("continue", _) => self.jump(
                span,
                "continue",
                Target::Continue(self.innermost(node, |is_loop| is_loop)?),
            ),
            ("return", value) => {
                self.external.jumps.push(Jump {
                    span,
                    word: "return",
                    from: span.start,
                    to: u32::MAX,
                });
                StmtKind::Return(self.optional(value.first().copied())?)
            }
            ("label", _) => self.labelled(node, Label::Named, is_substatement)?,
            ("case", _) => {
                let from = self.innermost(node, |is_loop| !is_loop)?;
                self.external.jumps.push(Jump {
                    span,
                    word: "switch",
                    from,
                    to: span.start,
                });
                let label = match self.optional(field("low"))? {
                    Some(low) => Label::Case(low, self.optional(field("high"))?),
                    None => Label::Default,
                };
                self.labelled(node, label, is_substatement)?
            }
            ("standalone_directive", _) => self.directed(span, None, is_substatement),
            ("directed", &[line, ref body @ ..]) => {
                let body = body
                    .first()
                    .map(|&body| self.statement(body, true))
                    .transpose()?;
                self.directed(self.span(line), body, is_substatement)
            }
            _ => return Err(self.unexpected(node)),
        })
    }

    fn directed(&mut self, line: Span, body: Option<Stmt>, is_substatement: bool) -> StmtKind {
        let directed = Rc::new(Directed {
            line,
            body,
            is_substatement,
        });
        self.external.directives.push(directed.clone());
        StmtKind::Directed(directed)
    }
}
