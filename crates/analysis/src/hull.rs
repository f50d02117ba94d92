//! The least and greatest value of a subscript, in terms that the host can compute.
//!
//! The innermost atom of the subscript is replaced by the bound that its guards give, then the
//! next, as in Fourier-Motzkin elimination. Guards that are left over say when the range is empty.

use std::collections::BTreeSet;

use accc_ir::BinaryOp;

use crate::guard::{Case, Doubt};
use crate::poly::{Atom, Poly};
use crate::symbols::{Kind, MAX_CHOICES, Symbols};

/// A range of subscripts. Every polynomial in it is a host value.
#[derive(Clone, Debug)]
pub struct Piece {
    /// Nothing is touched unless all of these are `>= 0`.
    pub when: Case,
    pub low: Poly,
    pub high: Poly,
    pub doubt: Doubt,
    /// Both ends are touched, if there is no doubt.
    pub is_tight: bool,
}

const MAX_STEPS: usize = 200;
const MAX_FACTS: usize = 64;
const MAX_PIECES: usize = 24;

struct Search<'s> {
    symbols: &'s mut Symbols,
    steps: usize,
}

/// The range of `subscript` where `facts` hold.
pub fn piece(
    symbols: &mut Symbols,
    subscript: &Poly,
    facts: &[Poly],
    mut doubt: Doubt,
) -> Option<Piece> {
    let atoms = symbols
        .reachable(facts.iter().chain([subscript]))
        .into_iter()
        .map(|atom| &symbols[atom]);
    let defining = atoms
        .filter(|symbol| symbol.host.is_none())
        .flat_map(|symbol| &symbol.facts);
    let tested = symbols.reachable(facts);
    let mut facts: Case = facts
        .iter()
        .chain(defining)
        .flat_map(|fact| symbols.without_choices(fact, MAX_CHOICES))
        .collect();
    // A guard such as `i * n < m` gives no bound for `i`.
    let is_usable = |fact: &Poly| {
        symbols
            .device_atoms(fact)
            .last()
            .is_none_or(|atom| fact.slope(*atom).is_some())
    };
    if !facts.iter().all(is_usable) {
        doubt = Doubt::Index;
    }
    // The corners of a box are iterations; those of other shapes need not be.
    let is_side = |fact: &Poly| {
        let atoms = symbols.device_atoms(fact);
        let starts_whole = |atom| fact.slope(atom).is_some_and(|(slope, _)| slope <= 1);
        atoms.len() < 2
            && atoms
                .iter()
                .all(|atom| symbols[*atom].kind == Kind::Index && starts_whole(*atom))
    };
    let is_tight = facts.iter().all(is_side);
    let mut search = Search {
        symbols,
        steps: MAX_STEPS,
    };
    for atom in tested {
        let bounds = search.whole_bounds(atom, &facts);
        facts.extend(bounds);
    }
    let high = search.greatest(subscript, &facts)?;
    let negated_low = search.greatest(&-subscript, &facts)?;
    let low = search.symbols.negated(&negated_low);
    let when = search.project(facts, |_| true);

    Some(Piece {
        when: essential(symbols, when),
        low,
        high,
        doubt,
        is_tight,
    })
}

/// Drops each fact that the others imply.
fn essential(symbols: &Symbols, mut facts: Case) -> Case {
    for position in (0..facts.len()).rev() {
        let fact = facts.remove(position);
        if !symbols.proves(&facts, &fact) {
            facts.insert(position, fact);
        }
    }
    facts
}

impl Search<'_> {
    /// A quotient's bounds, rounded to whole numbers. Without them, elimination would forget a
    /// guard such as `i % 2 == 1`, which may be what keeps `a[i - 1]` inside its array.
    fn whole_bounds(&mut self, atom: Atom, facts: &[Poly]) -> Case {
        if self.symbols[atom].kind != Kind::Quotient || self.symbols[atom].host.is_some() {
            return Vec::new();
        }
        let alone = self.project(facts.to_vec(), |other| other != atom);
        alone
            .iter()
            .filter_map(|fact| fact.slope(atom))
            .filter(|(slope, _)| *slope != 0)
            .map(|(slope, room)| {
                let steps = self.symbols.floor_quotient(&room, slope.abs());
                &Poly::from(atom).times(slope.signum()) + &steps
            })
            .collect()
    }

    fn greatest(&mut self, target: &Poly, facts: &[Poly]) -> Option<Poly> {
        self.steps = self.steps.checked_sub(1).filter(|_| target.is_tame())?;
        let unknown = self.symbols.device_atoms(target);
        let Some(&atom) = unknown.last() else {
            return Some(target.clone());
        };
        let (factor, rest) = target.linear_in(atom)?;
        let kind = self.symbols[atom].kind.clone();

        let signs: &[i128] = if self.symbols.proves(facts, &factor) {
            &[1]
        } else if self.symbols.proves(facts, &-&factor) {
            &[-1]
        } else {
            &[1, -1]
        };
        let known = self.project(facts.to_vec(), |_| true);
        let (op, ends) = match kind {
            Kind::Data | Kind::Obscure if self.symbols[atom].alternatives.is_none() => return None,
            Kind::Choice { sign, operands } => {
                let ends = operands
                    .iter()
                    .map(|operand| self.greatest(&(&rest + &(&factor * operand)), facts));
                (
                    if signs == [-sign] {
                        BinaryOp::Min
                    } else {
                        BinaryOp::Max
                    },
                    ends.collect::<Option<Vec<_>>>()?,
                )
            }
            _ => {
                let facts = self.project(facts.to_vec(), |other| {
                    !unknown.contains(&other) && (other > atom || kind != Kind::Index)
                });
                let ends = signs
                    .iter()
                    .map(|sign| self.at_end(atom, *sign, (&factor, &rest), &facts, &known));
                (BinaryOp::Max, ends.collect::<Option<Vec<_>>>()?)
            }
        };
        ends.into_iter()
            .reduce(|a, b| self.symbols.choice(op, &a, &b, &known))
    }

    /// The greatest `factor * atom + rest` with the atom at its upper (1) or lower (-1) bound.
    fn at_end(
        &mut self,
        atom: Atom,
        sign: i128,
        (factor, rest): (&Poly, &Poly),
        facts: &[Poly],
        known: &[Poly],
    ) -> Option<Poly> {
        let outer = self.project(facts.to_vec(), |other| other == atom);
        let factor = factor.times(sign);
        let mut candidates: Vec<Poly> = Vec::new();
        // Each says `steps * sign * atom <= room`.
        for (slope, room) in facts.iter().filter_map(|fact| fact.tightened().slope(atom)) {
            let steps = -slope * sign;
            let term = match steps {
                ..=0 => continue,
                1 => &factor * &room,
                _ if self.symbols.device_atoms(&room).is_empty() => {
                    &factor * &self.symbols.floor_quotient(&room, steps)
                }
                _ => &factor.divide_exactly(&steps.into())? * &room,
            };
            let candidate = rest + &term;
            if !candidates
                .iter()
                .any(|other| self.symbols.proves(&outer, &(&candidate - other)))
            {
                candidates.retain(|other| !self.symbols.proves(&outer, &(other - &candidate)));
                candidates.push(candidate);
            }
        }

        let ends: Vec<Poly> = candidates
            .iter()
            .filter_map(|candidate| self.greatest(candidate, &outer))
            .collect();
        ends.into_iter()
            .reduce(|a, b| self.symbols.choice(BinaryOp::Min, &a, &b, known))
    }

    /// Facts that follow from these and mention no chosen atom that the host does not know.
    fn project(&self, mut facts: Case, is_chosen: impl Fn(Atom) -> bool) -> Case {
        let atoms: BTreeSet<Atom> = facts
            .iter()
            .flat_map(|fact| self.symbols.device_atoms(fact))
            .collect();
        for atom in atoms.into_iter().rev().filter(|atom| is_chosen(*atom)) {
            let (bounds, others): (Case, Case) =
                facts.into_iter().partition(|fact| fact.mentions(atom));
            let slopes: Vec<_> = bounds
                .iter()
                .filter_map(|fact| fact.tightened().slope(atom))
                .collect();

            facts = others;
            for (up, low) in slopes.iter().filter(|(slope, _)| *slope > 0) {
                for (down, high) in slopes.iter().filter(|(slope, _)| *slope < 0) {
                    let fact = (&low.times(-down) + &high.times(*up)).tightened();
                    let is_new =
                        !facts.contains(&fact) && fact.as_constant().is_none_or(|value| value < 0);
                    let fits = fact.is_tame() && facts.len() < MAX_FACTS;

                    facts.extend((is_new && fits).then_some(fact));
                }
            }
        }
        facts
    }
}

/// A union of pieces.
#[derive(Clone, Debug, Default)]
pub struct Hull {
    pub pieces: Vec<Piece>,
}

impl Hull {
    /// Gives `None` when the union has grown too intricate.
    pub fn add(&mut self, symbols: &mut Symbols, mut piece: Piece) -> Option<()> {
        if self
            .pieces
            .iter()
            .any(|other| covers(symbols, other, &piece))
        {
            return Some(());
        }
        self.pieces.retain(|other| !covers(symbols, &piece, other));
        let is_twin = |other: &Piece| {
            other.doubt == piece.doubt
                && arises_with(symbols, other, &piece)
                && arises_with(symbols, &piece, other)
        };
        if let Some(position) = self.pieces.iter().position(is_twin) {
            let twin = self.pieces.remove(position);
            piece.low = symbols.choice(BinaryOp::Min, &twin.low, &piece.low, &piece.when);
            piece.high = symbols.choice(BinaryOp::Max, &twin.high, &piece.high, &piece.when);
            piece.is_tight &= twin.is_tight;
        }
        self.pieces.push(piece);
        (self.pieces.len() <= MAX_PIECES).then_some(())
    }

    pub fn doubt(&self) -> Doubt {
        self.pieces
            .iter()
            .map(|piece| piece.doubt)
            .max()
            .unwrap_or_default()
    }
}

/// Whether `outer` is not empty whenever `inner` is not.
fn arises_with(symbols: &Symbols, outer: &Piece, inner: &Piece) -> bool {
    outer
        .when
        .iter()
        .all(|fact| symbols.proves(&inner.when, fact))
}

pub fn covers(symbols: &Symbols, outer: &Piece, inner: &Piece) -> bool {
    outer.doubt <= inner.doubt
        && symbols.proves(&inner.when, &(&inner.low - &outer.low))
        && symbols.proves(&inner.when, &(&outer.high - &inner.high))
        && arises_with(symbols, outer, inner)
}
