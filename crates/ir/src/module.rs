//! One source file's variables, functions and constructs.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    Arena, Block, Construct, ConstructKind, Dimension, Expr, ExprKind, Id, Label, Record, Span,
    Stmt, Type,
};

pub type VarId = Id<Variable>;
pub type FunctionId = Id<Function>;

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub notation: Notation,
    /// `-acc=check`: regions run in order, and are judged as they were written.
    pub is_checked: bool,
    pub records: Arena<Record>,
    pub variables: Arena<Variable>,
    pub functions: Arena<Function>,
    /// In source order, and then any [`crate::Fallback`]s.
    pub constructs: Vec<Construct>,
    /// The host code around the constructs.
    pub outline: Vec<crate::outline::Procedure>,
    /// For each `cache` directive: its procedure, and what it names.
    pub cache_hints: BTreeMap<Span, (String, String)>,
    /// Filled in by analysis: the span and variable of each item whose async upload may read it later.
    pub steady_sources: std::collections::HashSet<(Span, VarId)>,
    /// `-gpu=deepcopy`: every clause takes along what its records lead to.
    pub copies_deep: bool,
    /// The records that lead to other storage: under that flag, or through C++'s containers.
    pub deep_members: BTreeMap<crate::RecordId, Vec<DeepMember>>,
    /// The records in which C++ vectors keep their start, and the ends of their elements and of their room.
    pub vectors: BTreeSet<crate::RecordId>,
    /// The pointers in C++'s containers, and its members that are references.
    pub sized_pointers: BTreeMap<crate::RecordId, Vec<crate::SizedPointer>>,
    /// The host's pointers that stand for one record, as C++'s `this` and references do.
    pub single_objects: BTreeSet<VarId>,
    /// The unions whose members are all in use, each in the padding of the other.
    pub overlays: BTreeSet<crate::RecordId>,
    /// For small `const` arrays of the host, the same values as an [`Origin::Constant`].
    pub tables: BTreeMap<VarId, VarId>,
    /// For a function with `bind`: the host compiler's own version, which CPU code calls instead.
    pub host_symbols: BTreeMap<FunctionId, String>,
    /// The exported functions that other files' CPU code calls in place of the host compiler's.
    pub cpu_symbols: BTreeMap<FunctionId, String>,
    /// The symbols of the exported functions that other files may define too, as instances of templates.
    pub weak_symbols: BTreeSet<String>,
    /// The host's subroutines that list variables in the runtime's directory.
    pub publishers: Vec<String>,
    /// The procedures with `nohost`, and their directives.
    pub device_only: BTreeMap<String, Span>,
    /// The compute constructs that control always reaches straight from the one before, in the
    /// same scope, and whose words that one's call can work out too, with no side effect.
    pub followers: BTreeSet<usize>,
    /// The functions that the source's regions and exports lead to, inlined or not. `-Minfo`
    /// speaks of no others.
    pub reported: BTreeSet<FunctionId>,
    /// Local arrays, and local pointers to their own allocations, whose addresses only directives
    /// get. No other name reaches their copies on the device.
    pub unshared_arrays: BTreeSet<VarId>,
    /// For host values that always equal others, as bounds that are declared alike do: the first such.
    pub equal_values: BTreeMap<VarId, VarId>,
    /// The host scalars that are C++ references, and so may lie in an array or have other names.
    pub references: BTreeSet<VarId>,
    /// The host's variables whose addresses the source hands on, so that a pointer may lead to them.
    pub pointed_to: BTreeSet<VarId>,
    /// The scalars that another file can name, or has been given the address of.
    pub known_elsewhere: BTreeSet<VarId>,
    /// The names of the members of which that holds.
    pub pointed_members: BTreeSet<String>,
    /// The names in the outline that lead into some other object, each with that object's text, or
    /// with [`crate::outline::ANYWHERE`].
    pub stand_ins: std::collections::HashMap<String, String>,
    labels: u32,
}

/// An allocatable or pointer component, or one that holds records with such components.
#[derive(Clone, Debug)]
pub struct DeepMember {
    pub name: String,
    pub offset: u64,
    /// How many records it holds in place; zero if it is a pointer or a descriptor.
    pub inline_count: u64,
    pub element_bytes: u64,
    pub rank: usize,
    pub kind: MemberKind,
    /// Its elements' type.
    pub record: Option<crate::RecordId>,
}

#[derive(Clone, Copy, Debug)]
pub enum MemberKind {
    /// Fortran's. If it `is_packed`, its descriptor's strides count elements.
    Component {
        is_packed: bool,
    },
    /// The rest are C++'s: a pointer to one object, one that a count follows, and a vector's start.
    Single,
    Counted,
    Vector,
}

/// How messages spell directives and array sections.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Notation {
    #[default]
    C,
    Fortran,
}

impl Notation {
    /// The directive with its sentinel.
    pub fn directive(self, text: &str) -> String {
        match self {
            Self::C => format!("#pragma acc {text}"),
            Self::Fortran => format!("!$acc {text}"),
        }
    }
}

/// One declaration has one variable, however many constructs use it.
#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    pub span: Span,
    pub origin: Origin,
    /// The declared dimensions, slowest first, of an array or of a pointer that was declared as
    /// one (`double a[n][m]` as a parameter). Empty for other variables.
    pub shape: Vec<Dimension>,
    /// No other name reaches what this one does: a `restrict` pointer, or an aggregate that cannot
    /// be pointed to. Two different arrays never overlap in any case.
    pub unaliased: bool,
    /// The variable itself is `const` or `intent(in)`, so it is never copied back.
    pub read_only: bool,
    /// A part of a larger object, or on the device by `declare`: it counts as being in a data
    /// clause, so it is never implicitly private.
    pub resident: bool,
    /// An index or a running total that array syntax implies, which the user has not written.
    pub is_implied: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    /// An object of the host program, used by a construct, which this host text names.
    Host(String),
    /// A 64-bit integer that this host text computes at the directive: an array's bound or
    /// stride, or a clause argument that only the host compiler understands.
    HostValue(String),
    /// Stands for a host place that stays the same throughout a region, such as `s->a`.
    /// Only analysis makes these, also for an address and for the distance between two pointers.
    Path(Expr),
    /// A function's parameter, or declared by a statement in device code.
    Local,
    /// Read-only static data that device code uses, with its bytes.
    Constant(Vec<u8>),
}

/// A function that device code calls or that `routine` marks. Arguments pass by value.
#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    /// The host linker's name for it.
    pub symbol: String,
    pub span: Span,
    pub parameters: Vec<VarId>,
    pub result: Type,
    /// `None` where another file defines it.
    pub body: Option<Block>,
    /// `None` where it has no `routine` directive.
    pub level: Option<RoutineLevel>,
    /// Defined here with `routine` and external linkage, so other files' device code may call it.
    pub exported: bool,
}

/// From the coarsest to the finest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RoutineLevel {
    Gang,
    Worker,
    Vector,
    Seq,
}

impl Variable {
    pub fn new(name: impl Into<String>, ty: Type, origin: Origin, span: Span) -> Self {
        Self {
            name: name.into(),
            ty,
            span,
            origin,
            shape: Vec::new(),
            unaliased: false,
            read_only: false,
            resident: false,
            is_implied: false,
        }
    }
}

impl Module {
    /// The vector, and the number of its pointer, if the place is one of those.
    pub fn vector_pointer<'e>(&self, place: &'e Expr) -> Option<(&'e Expr, usize)> {
        let crate::ExprKind::Member { record, field } = &place.kind else {
            return None;
        };
        matches!(record.ty, crate::Type::Record(id) if self.vectors.contains(&id))
            .then_some((record, *field))
    }

    /// Whether it is a union in which a store to one member changes the others.
    pub fn has_alternatives(&self, record: crate::RecordId) -> bool {
        self.records[record].is_union && !self.overlays.contains(&record)
    }

    pub fn new(notation: Notation) -> Self {
        Self {
            notation,
            ..Self::default()
        }
    }

    /// Gives each compute construct with no `default` clause that of the nearest `data` around it.
    pub fn inherit_defaults(&mut self) {
        let of_data = |construct: &Construct| match construct.kind {
            ConstructKind::Data { default } => default,
            _ => None,
        };
        let defaults: Vec<_> = self.constructs.iter().map(of_data).collect();
        for construct in &mut self.constructs {
            if let ConstructKind::Compute(compute) = &mut construct.kind {
                let mut around = compute.enclosing_data.iter().rev();
                compute.default = compute.default.or(around.find_map(|&data| defaults[data]));
            }
        }
    }

    /// The construct, and those that follow straight on from it, as many as one stub may run.
    pub fn with_followers(&self, construct: usize) -> impl Iterator<Item = usize> {
        const MOST: usize = 8;
        (construct..construct + MOST)
            .take_while(move |it| *it == construct || self.followers.contains(it))
    }

    pub fn is_fallback(&self, construct: usize) -> bool {
        self.constructs.iter().any(|it| match &it.kind {
            ConstructKind::Compute(compute) => {
                (compute.fallback.as_ref()).is_some_and(|it| it.construct == construct)
            }
            _ => false,
        })
    }

    /// Takes from the followers those whose directives hold one of these host values, which are the
    /// user's own expressions and may have effects.
    pub fn drop_followers_with(&mut self, is_users: impl Fn(VarId, &str) -> bool) {
        let starts: BTreeSet<u32> = (self.variables.iter())
            .filter(|(id, it)| matches!(&it.origin, Origin::HostValue(text) if is_users(*id, text)))
            .map(|(_, it)| it.span.start)
            .collect();
        self.followers.retain(|&index| {
            let Span { start, end } = self.constructs[index].span;
            starts.range(start..end).next().is_none()
        });
    }

    pub fn new_label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels)
    }

    pub fn new_local(&mut self, name: impl Into<String>, ty: Type, span: Span) -> VarId {
        self.variables
            .add(Variable::new(name, ty, Origin::Local, span))
    }

    /// A new local with the variable's name and type.
    pub fn local_like(&mut self, variable: VarId) -> VarId {
        let Variable { name, ty, span, .. } = self.variables[variable].clone();
        let local = self.new_local(name, ty, span);
        self.variables[local].is_implied = self.variables[variable].is_implied;
        local
    }

    /// Declares, at the end of the block, a local that starts with `value`.
    pub fn define(&mut self, block: &mut Block, name: &str, value: Expr) -> Expr {
        let local = self.new_local(name, value.ty.clone(), value.span);
        let place = self.place(local, value.span);
        block.extend([
            Stmt::declare(local, value.span),
            Stmt::assign(place.clone(), value),
        ]);
        place
    }

    /// The variable as an expression.
    pub fn place(&self, variable: VarId, span: Span) -> Expr {
        Expr::new(
            ExprKind::Variable(variable),
            self.variables[variable].ty.clone(),
            span,
        )
    }
}
