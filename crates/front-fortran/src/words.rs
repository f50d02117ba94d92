//! The statements that give a stub the addresses and bounds of the host's variables.

use std::collections::BTreeSet;

use crate::modules::summary::hash;
use crate::splice::lines;

pub const INTRINSICS: [&str; 9] = [
    "allocated",
    "associated",
    "lbound",
    "len",
    "loc",
    "present",
    "size",
    "storage_size",
    "ubound",
];

/// What must hold before a variable may be asked about. A path is what follows the variable's name.
#[derive(Clone, Debug)]
pub enum Guard {
    Present,
    Allocated(String),
    Associated(String),
    Within {
        path: String,
        dimension: usize,
        subscript: String,
    },
}

/// What the word for a variable's address holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Delivery {
    /// Zero if it does not exist.
    #[default]
    Address,
    /// For a scalar, which the stub reads even if the construct does not.
    AddressOrSpare,
    /// The address of a pointer to it.
    Pointer,
}

/// How a procedure comes by a variable.
#[derive(Clone, Debug, Default)]
pub enum Access {
    #[default]
    Name,
    /// From this module, which the procedure does not use for it.
    Use(String),
    /// It is private, and this subroutine of its module describes it.
    Describer(String),
}

#[derive(Clone, Debug, Default)]
pub struct HostVariable {
    pub name: String,
    /// Subscripts and components after the name.
    pub path: String,
    pub access: Access,
    pub rank: usize,
    pub may_have_strides: bool,
    /// No statement declares it.
    pub is_implicit: bool,
    /// Outermost first.
    pub guards: Vec<Guard>,
    pub delivery: Delivery,
}

/// Dimensions count from 1, in Fortran's order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Query {
    Address,
    /// Whether all its guards hold.
    Exists,
    /// Whether the first does.
    Present,
    /// Of a character variable.
    Length,
    Bytes,
    Lower(usize),
    Extent(usize),
    Stride {
        dimension: usize,
        element_bytes: u64,
    },
}

/// As many as [`described`] lists for an array of the highest rank.
const MAX_FACTS: usize = 47;

/// What a describer tells of a variable, in order.
fn described(variable: &HostVariable, element_bytes: u64) -> Vec<Query> {
    let bounds = (1..=variable.rank).flat_map(|dimension| {
        let stride = variable.may_have_strides.then_some(Query::Stride {
            dimension,
            element_bytes,
        });
        [Query::Lower(dimension), Query::Extent(dimension)]
            .into_iter()
            .chain(stride)
    });
    [Query::Exists, Query::Address]
        .into_iter()
        .chain(bounds)
        .collect()
}

/// The name of the subroutine that describes a module's private variable.
pub fn describer_name(module: &str, variable: &str) -> String {
    format!("accc_describe_{:016x}", hash((module, variable)))
}

/// That subroutine. Its binding label lets other files call it as an external one.
pub fn describer(name: &str, variable: &HostVariable, element_bytes: u64) -> Vec<Vec<u8>> {
    let mut inquiries = Inquiries::default();
    for (position, query) in (1..).zip(described(variable, element_bytes)) {
        inquiries.add(&format!("accc_facts({position})"), "", variable, query);
    }
    let head = [
        format!("subroutine {name}_body(accc_facts) bind(c, name='{name}_')"),
        format!("integer(8) :: accc_facts({MAX_FACTS})"),
        "accc_facts = 0".to_owned(),
    ];
    [
        head.map(String::into_bytes).into(),
        inquiries.finish(),
        vec![b"end subroutine".to_vec()],
    ]
    .concat()
}

/// What goes around a statement that may reallocate variables.
pub struct Watch {
    pub before: Vec<Vec<u8>>,
    /// Drops the device copies of memory that is gone, and opens a branch if anything has moved.
    pub after: Vec<Vec<u8>>,
    pub end: Vec<Vec<u8>>,
}

pub fn watch(variables: &[HostVariable]) -> Watch {
    let describe = |facts: &str| {
        let mut inquiries = Inquiries::default();
        for (column, variable) in (1..).zip(variables) {
            for (row, query) in [(1, Query::Address), (2, Query::Bytes)] {
                inquiries.add(&format!("{facts}({row}, {column})"), "", variable, query);
            }
        }
        [lines([&format!("{facts} = 0")]), inquiries.finish()].concat()
    };
    let count = variables.len();
    let head = lines([
        "block",
        "interface",
        "function accc_f_reallocated(old, new, count) bind(c)",
        "integer(8) :: old(2, *), new(2, *)",
        "integer(8), value :: count",
        "integer(4) :: accc_f_reallocated",
        "end function",
        "end interface",
        &format!("integer(8) :: accc_old(2, {count}), accc_new(2, {count})"),
    ]);
    let test = format!("if (accc_f_reallocated(accc_old, accc_new, {count}_8) /= 0) then");
    Watch {
        before: [head, describe("accc_old")].concat(),
        after: [describe("accc_new"), lines([&test])].concat(),
        end: lines(["end if", "end block"]),
    }
}

/// Statements that need the intrinsics.
#[derive(Default)]
pub struct Inquiries {
    uses: Vec<String>,
    declarations: BTreeSet<String>,
    statements: Vec<String>,
    /// Variables that are named like an intrinsic, and so go by another name here.
    aliased: BTreeSet<String>,
}

impl Inquiries {
    /// Sets `word` to the answer, unless there is nothing to ask about. `cell` can hold a pointer.
    pub fn add(&mut self, word: &str, cell: &str, variable: &HostVariable, query: Query) {
        let (root, mut guards) = self.root(variable);
        let name = format!("{root}{}", variable.path);
        let mut word = word;
        match (query, variable.delivery) {
            (Query::Address, Delivery::Pointer) => {
                self.statements.push(format!("{word} = loc({cell})"));
                word = cell;
            }
            (Query::Address, Delivery::AddressOrSpare) => {
                self.declarations
                    .insert("integer(8), save :: accc_spare(2)".to_owned());
                self.statements.push(format!("{word} = loc(accc_spare)"));
            }
            _ => {}
        }
        if let Access::Describer(describer) = &variable.access {
            let element_bytes = match query {
                Query::Stride { element_bytes, .. } => element_bytes,
                _ => 0,
            };
            let position = |query| {
                described(variable, element_bytes)
                    .iter()
                    .position(|&known| known == query)
                    .unwrap_or(0)
                    + 1
            };
            self.declarations.extend([
                format!("external {describer}"),
                format!("integer(8) :: accc_facts({MAX_FACTS})"),
            ]);
            return self.statements.extend([
                format!("call {describer}(accc_facts)"),
                format!(
                    "if (accc_facts({}) /= 0) {word} = accc_facts({})",
                    position(Query::Exists),
                    position(query)
                ),
            ]);
        }
        // `loc` of a whole array with strides would give the address of a packed copy.
        let element = |next_along: usize| {
            let subscript = |dimension| {
                format!(
                    "lbound({name}, {dimension}, 8){}",
                    if dimension == next_along { " + 1" } else { "" }
                )
            };
            format!(
                "loc({name}({}))",
                (1..=variable.rank)
                    .map(subscript)
                    .collect::<Vec<_>>()
                    .join(", ")
            )
        };
        let has_elements = format!("size({name}, kind=8) > 0");
        let answers = match query {
            Query::Address if variable.may_have_strides => {
                vec![format!("if ({has_elements}) {word} = {}", element(0))]
            }
            Query::Address => vec![format!("{word} = loc({name})")],
            Query::Exists | Query::Present => vec![format!("{word} = 1")],
            Query::Length => vec![format!("{word} = len({name}, 8)")],
            Query::Bytes => {
                let count = (variable.rank > 0).then(|| format!(" * size({name}, kind=8)"));
                let count = count.unwrap_or_default();
                vec![format!("{word} = storage_size({name}, 8) / 8{count}")]
            }
            Query::Lower(dimension) => vec![format!("{word} = lbound({name}, {dimension}, 8)")],
            Query::Extent(dimension) => vec![format!("{word} = size({name}, {dimension}, 8)")],
            Query::Stride {
                dimension,
                element_bytes,
            } => {
                // Along a dimension of one element any stride will do, so take a packed array's.
                let extents: String = (1..dimension)
                    .map(|inner| format!(" * size({name}, {inner}, 8)"))
                    .collect();
                let distance = format!("({} - {})", element(dimension), element(0));
                let bytes = element_bytes.max(1);
                vec![
                    format!("{word} = 1{extents}"),
                    format!("if ({has_elements} .and. size({name}, {dimension}, 8) > 1) then"),
                    format!("{word} = {distance} / {bytes}"),
                    // A pointer to a component of each element of an array can do this.
                    format!(
                        "if ({word} * {bytes} /= {distance}) error stop 'accc: the stride of {} is not a whole number of elements'",
                        variable.name
                    ),
                    "end if".to_owned(),
                ]
            }
        };
        if matches!(query, Query::Present) {
            guards = &guards[..guards.len().min(1)];
        }
        self.statements.extend(
            guards
                .iter()
                .map(|guard| format!("if ({}) then", guard.test(&root))),
        );
        self.statements.extend(answers);
        self.statements
            .extend(guards.iter().map(|_| "end if".to_owned()));
    }

    /// The name by which these statements know the variable, and the guards that they can test.
    fn root<'v>(&mut self, variable: &'v HostVariable) -> (String, &'v [Guard]) {
        let HostVariable { name, guards, .. } = variable;
        if let Access::Use(module) = &variable.access {
            let alias = format!("accc_used_{}", self.uses.len());
            self.uses
                .push(format!("use {module}, only: {alias} => {name}"));
            return (alias, guards);
        } else if !INTRINSICS.contains(&name.as_str()) {
            return (name.clone(), guards);
        }
        self.aliased.insert(name.clone());
        let is_lost = |guard: &&Guard| match guard {
            Guard::Present => true,
            Guard::Allocated(path) | Guard::Associated(path) => path.is_empty(),
            Guard::Within { .. } => false,
        };
        (
            format!("accc_{name}"),
            &guards[guards.iter().take_while(is_lost).count()..],
        )
    }

    pub fn finish(self) -> Vec<Vec<u8>> {
        let mut all: Vec<_> = self
            .aliased
            .iter()
            .map(|name| format!("associate (accc_{name} => {name})"))
            .collect();
        all.push("block".to_owned());
        all.extend(self.uses);
        all.push(format!("intrinsic :: {}", INTRINSICS.join(", ")));
        all.extend(self.declarations);
        all.extend(self.statements);
        all.push("end block".to_owned());
        all.extend(self.aliased.iter().map(|_| "end associate".to_owned()));
        all.into_iter().map(String::into_bytes).collect()
    }
}

impl Guard {
    fn test(&self, root: &str) -> String {
        match self {
            Self::Present => format!("present({root})"),
            Self::Allocated(path) => format!("allocated({root}{path})"),
            Self::Associated(path) => format!("associated({root}{path})"),
            Self::Within {
                path,
                dimension,
                subscript,
            } => {
                format!(
                    "lbound({root}{path}, {dimension}, 8) <= {subscript} .and. {subscript} <= ubound({root}{path}, {dimension}, 8)"
                )
            }
        }
    }
}
