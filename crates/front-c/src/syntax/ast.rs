//! The syntax tree. Names and literals are spans of the source.

use std::rc::Rc;

use accc_ir::{BinaryOp, UnaryOp};
use accc_source::Span;

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum ExprKind {
    Name,
    Number,
    Character,
    Strings(Vec<Span>),
    /// The operand of `sizeof`, `typeof` or a built-in function.
    Type(Rc<Declared>),
    Plus(Box<Expr>),
    Unary(UnaryOp, Box<Expr>),
    Address(Box<Expr>),
    Dereference(Box<Expr>),
    /// `++` or `--`.
    Step {
        op: BinaryOp,
        place: Box<Expr>,
        is_postfix: bool,
    },
    Binary(BinaryOp, Box<[Expr; 2]>),
    Assign(Option<BinaryOp>, Box<[Expr; 2]>),
    Comma(Box<[Expr; 2]>),
    Index(Box<[Expr; 2]>),
    /// GNU C may leave out the middle operand.
    Conditional(Box<Expr>, Option<Box<Expr>>, Box<Expr>),
    Cast(Rc<Declared>, Box<Expr>),
    Literal(Rc<Declared>, Box<Initializer>),
    Call(Box<Expr>, Vec<Expr>),
    /// `p->m` is `(*p).m`.
    Member(Box<Expr>, Span),
    SizeOf(Box<Expr>),
    AlignOf(Box<Expr>),
    /// An association with no type is the default.
    Generic(Box<Expr>, Vec<(Option<Rc<Declared>>, Expr)>),
    Statements(Vec<Stmt>),
    /// `asm`, or syntax that the grammar lacks.
    Opaque,
}

#[derive(Debug)]
pub enum Initializer {
    Single(Expr),
    Braces(Vec<(Vec<Designator>, Initializer)>, Span),
}

#[derive(Debug)]
pub enum Designator {
    Member(Span),
    Index(Expr, Option<Expr>),
}

#[derive(Debug, Default)]
pub struct Specifiers {
    pub span: Span,
    /// Keywords and typedef names that make up the type.
    pub type_words: Vec<Span>,
    pub modifiers: Vec<Span>,
    pub compound: Option<CompoundType>,
    pub alignments: Vec<Expr>,
}

#[derive(Debug)]
pub enum CompoundType {
    Tagged(Rc<Tagged>),
    TypeOf(Expr),
    Atomic(Expr),
}

/// A `struct`, `union` or `enum` specifier.
#[derive(Debug)]
pub struct Tagged {
    pub span: Span,
    pub keyword: TagKeyword,
    pub tag: Option<Span>,
    /// The braces, if it has any.
    pub body: Option<Span>,
    pub members: Vec<Rc<Declared>>,
    pub enumerators: Vec<(Span, Option<Expr>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TagKeyword {
    Struct,
    Union,
    Enum,
}

/// One declarator with its specifiers: a variable, function, parameter, member or type name.
#[derive(Debug, Default)]
pub struct Declared {
    pub span: Span,
    pub specifiers: Rc<Specifiers>,
    pub name: Option<Span>,
    /// In the order in which they apply to the specifiers' type.
    pub derivations: Vec<Derivation>,
    pub initializer: Option<Initializer>,
    pub width: Option<Expr>,
    pub is_parameter: bool,
    pub body: Option<Stmt>,
}

#[derive(Debug)]
pub enum Derivation {
    Pointer {
        modifiers: Vec<Span>,
    },
    Array {
        length: Option<Expr>,
        modifiers: Vec<Span>,
    },
    Function(Parameters),
}

#[derive(Debug, Default)]
pub struct Parameters {
    pub list: Vec<Rc<Declared>>,
    pub is_prototype: bool,
    pub is_variadic: bool,
}

#[derive(Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum StmtKind {
    Declaration(Vec<Rc<Declared>>),
    Expression(Expr),
    /// An empty statement is an empty block.
    Block(Vec<Stmt>),
    If(Expr, Box<Stmt>, Option<Box<Stmt>>),
    Switch(Expr, Box<Stmt>),
    /// `for` and `while`.
    Loop(Box<Loop>),
    DoWhile(Box<Stmt>, Expr),
    Jump(Target),
    Return(Option<Expr>),
    Labelled(Label, Box<Stmt>),
    Directed(Rc<Directed>),
}

#[derive(Debug)]
pub struct Loop {
    /// `None` for `while`.
    pub start: Option<Stmt>,
    pub condition: Option<Expr>,
    pub step: Option<Expr>,
    pub body: Stmt,
}

#[derive(Debug)]
pub enum Label {
    Named,
    Case(Expr, Option<Expr>),
    Default,
}

/// Where a jump lands, by the offset of the labelled statement, loop or switch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Label(u32),
    Break(u32),
    Continue(u32),
}

impl Target {
    pub fn offset(self) -> u32 {
        let (Self::Label(offset) | Self::Break(offset) | Self::Continue(offset)) = self;
        offset
    }
}

/// A directive in a function, with the statement that it governs.
#[derive(Debug)]
pub struct Directed {
    pub line: Span,
    pub body: Option<Stmt>,
    /// Whether it stands where `if`, a loop or another directive expects its statement.
    pub is_substatement: bool,
}

impl Directed {
    /// The statement that a directive of this name governs.
    pub fn statement(&self, name: &str) -> crate::Result<&Stmt> {
        let body = self
            .body
            .as_ref()
            .filter(|body| !matches!(body.kind, StmtKind::Declaration(_)));
        body.ok_or_else(|| {
            crate::error(
                "misplaced-directive",
                self.line,
                format!("`{name}` must be followed by a statement"),
            )
        })
    }

    pub fn span(&self) -> Span {
        self.body
            .as_ref()
            .map_or(self.line, |body| self.line.to(body.span))
    }
}

/// A transfer of control: a jump statement, or from a `switch` to one of its labels.
#[derive(Clone, Copy, Debug)]
pub struct Jump {
    /// The statement to blame.
    pub span: Span,
    pub word: &'static str,
    pub from: u32,
    pub to: u32,
}

/// A declaration or function definition at file scope.
#[derive(Debug, Default)]
pub struct External {
    pub span: Span,
    pub definition: Option<Rc<Declared>>,
    /// In source order.
    pub directives: Vec<Rc<Directed>>,
    /// In order of where they land.
    pub jumps: Vec<Jump>,
    /// Whether it holds `asm`, unknown syntax, or a jump or directive inside an expression.
    pub has_hidden_flow: bool,
}

/// What a name's declaration looks like.
#[derive(Clone, Debug)]
pub enum Definition {
    Declared(Rc<Declared>),
    /// A tag's definition, or the enumeration that holds an enumerator.
    Tagged(Rc<Tagged>),
}
