//! The conditions under which a statement runs.

use std::collections::BTreeSet;
use std::rc::Rc;

use crate::poly::{Atom, Poly};
use crate::symbols::{Kind, Symbols};

/// Why facts may allow more executions than there are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    #[default]
    None,
    /// It depends on data.
    Data,
    /// It depends on the remainder of a loop index, so it holds now and then throughout the loop.
    Periodic,
    /// It depends on a loop index in another way, and so may be what keeps a subscript in bounds.
    Index,
}

impl Doubt {
    /// The kind of a value that is chosen under this doubt.
    pub fn kind(self) -> Kind {
        if self > Self::Data {
            Kind::Obscure
        } else {
            Kind::Data
        }
    }
}

/// Polynomials that are all `>= 0`.
pub type Case = Vec<Poly>;

const MAX_CASES: usize = 32;
const MAX_NESTED_CHOICES: usize = 3;

/// Holds only when one of its cases does.
#[derive(Clone, Debug)]
pub struct Guard {
    pub cases: Vec<Case>,
    pub doubt: Doubt,
    /// It is the range of a counted loop.
    pub is_range: bool,
}

impl Guard {
    pub fn new(cases: Vec<Case>, doubt: Doubt) -> Self {
        if cases.len() > MAX_CASES {
            return Self::unknown(Doubt::Index);
        }
        Self {
            cases,
            doubt,
            is_range: false,
        }
    }

    pub fn unknown(doubt: Doubt) -> Self {
        Self::new(vec![Vec::new()], doubt)
    }

    pub fn and(&self, other: &Self) -> Self {
        Self::new(
            product(&self.cases, &other.cases),
            self.doubt.max(other.doubt),
        )
    }

    pub fn or(&self, other: &Self) -> Self {
        Self::new(
            [self.cases.as_slice(), &other.cases].concat(),
            self.doubt.max(other.doubt),
        )
    }

    /// The doubt left when the guard's facts are forgotten.
    pub fn doubt_without_facts(&self, symbols: &Symbols) -> Doubt {
        let varies = symbols.depth(self.cases.iter().flatten()) > 0;
        if varies && self.doubt == Doubt::None {
            Doubt::Index
        } else {
            self.doubt.max(Doubt::Data)
        }
    }
}

/// What is known of an earlier choice holds only in the cases that use it.
fn alternatives(symbols: &Symbols, atom: Atom, depth: usize) -> Option<Guard> {
    let own = symbols[atom].alternatives.as_ref().filter(|_| depth > 0)?;
    let cases = own.cases.iter().map(|case| {
        let earlier: BTreeSet<Atom> = case
            .iter()
            .flat_map(Poly::atoms)
            .filter(|other| *other < atom)
            .collect();
        let nested = earlier
            .into_iter()
            .filter_map(|other| alternatives(symbols, other, depth - 1));
        nested.fold(Guard::new(vec![case.clone()], own.doubt), |all, nested| {
            all.and(&nested)
        })
    });
    cases.reduce(|a, b| a.or(&b))
}

fn product(left: &[Case], right: &[Case]) -> Vec<Case> {
    left.iter()
        .flat_map(|a| right.iter().map(move |b| [a.as_slice(), b].concat()))
        .collect()
}

/// Guards that all hold, outermost first.
#[derive(Clone, Debug, Default)]
pub struct Guards(pub Vec<Rc<Guard>>);

/// Only this many facts are used at once; forgetting the rest is always safe.
const MAX_FACTS: usize = 96;

impl Guards {
    pub fn push(&mut self, guard: Guard) {
        self.0.push(Rc::new(guard));
    }

    /// How many guards the two have in common at their start.
    pub fn shared(&self, other: &Self) -> usize {
        self.0
            .iter()
            .zip(&other.0)
            .take_while(|(a, b)| Rc::ptr_eq(a, b))
            .count()
    }

    /// Holds when one of the flows' guards after the first `kept` all do, if none is a loop's range.
    pub fn any_of<'g>(flows: impl Iterator<Item = &'g Self>, kept: usize) -> Option<Guard> {
        let mut any = Guard::new(Vec::new(), Doubt::None);
        for flow in flows {
            let mut guards = flow.0[kept..].iter();
            let all = guards.try_fold(Guard::unknown(Doubt::None), |all, guard| {
                (!guard.is_range).then(|| all.and(guard))
            });
            any = any.or(&all?);
        }
        Some(any)
    }

    /// The facts that hold in every case.
    pub fn facts(&self) -> Case {
        let certain = self.0.iter().filter(|guard| guard.cases.len() == 1);
        certain
            .flat_map(|guard| &guard.cases[0])
            .take(MAX_FACTS)
            .cloned()
            .collect()
    }

    /// These guards, and those under which each chosen value in `subject` takes each alternative.
    pub fn with_alternatives(&self, symbols: &Symbols, subject: &Poly) -> Self {
        let mut guards = self.clone();
        for atom in symbols.device_atoms(subject) {
            guards
                .0
                .extend(alternatives(symbols, atom, MAX_NESTED_CHOICES).map(Rc::new));
        }
        guards
    }

    /// All of them as one guard, without the cases that cannot arise.
    pub fn combined(&self, symbols: &Symbols, max_cases: usize) -> Guard {
        let facts = self.facts();
        let mut doubt = if facts.len() == MAX_FACTS {
            Doubt::Index
        } else {
            Doubt::None
        };
        let mut cases = vec![facts];
        for guard in &self.0 {
            doubt = doubt.max(guard.doubt);
            if guard.cases.len() == 1 {
                continue;
            }
            if cases.len() * guard.cases.len() > max_cases {
                doubt = doubt.max(guard.doubt_without_facts(symbols));
            } else {
                cases = product(&cases, &guard.cases);
                cases.retain(|case| symbols.is_possible(case));
            }
        }
        Guard {
            cases,
            doubt,
            is_range: false,
        }
    }
}
