//! Whether linear constraints have an integer solution, after Pugh's Omega test (1991).
//!
//! A product of atoms counts as an unknown of its own. That only adds solutions, so `No` is
//! always a proof; `Yes` is one when the constraints are linear.

use std::collections::BTreeMap;

use crate::poly::{Poly, gcd};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    No,
    Yes,
    /// The work limit was reached.
    Unknown,
}

/// Rows that one question may make.
const MAX_WORK: usize = 4000;
/// Keeps every product of two entries within `i128`.
const MAX_ENTRY: u128 = 1 << 62;

/// The constant, then a coefficient for each unknown.
type Row = Vec<i128>;

/// Whether all of `zero` can be zero while none of `non_negative` is negative.
pub fn is_feasible(zero: &[Poly], non_negative: &[Poly]) -> Answer {
    let mut columns = BTreeMap::from([(&[][..], 0)]);
    for (monomial, _) in zero.iter().chain(non_negative).flat_map(Poly::terms) {
        let next = columns.len();
        columns.entry(monomial.as_slice()).or_insert(next);
    }
    let row = |poly: &Poly| {
        let mut row = vec![0; columns.len()];
        poly.terms()
            .for_each(|(monomial, value)| row[columns[monomial.as_slice()]] = value);
        row
    };
    let system = System {
        equal: zero.iter().map(row).collect(),
        at_least: non_negative.iter().map(row).collect(),
    };
    match system.solve(&mut { MAX_WORK }) {
        Some(true) => Answer::Yes,
        Some(false) => Answer::No,
        None => Answer::Unknown,
    }
}

/// Whether `goal >= 0` follows from each fact being `>= 0`.
pub fn implies(facts: &[Poly], goal: &Poly) -> bool {
    let denied = [facts, &[(-goal).plus(-1)]].concat();
    goal.as_constant().is_some_and(|value| value >= 0) || is_feasible(&[], &denied) == Answer::No
}

#[derive(Clone)]
struct System {
    equal: Vec<Row>,
    at_least: Vec<Row>,
}

fn content(row: &Row) -> i128 {
    row[1..].iter().fold(0, |so_far, value| gcd(so_far, *value))
}

impl System {
    fn solve(mut self, work: &mut usize) -> Option<bool> {
        loop {
            *work = work.checked_sub(1)?;
            let mut entries = self.equal.iter().chain(&self.at_least).flatten();
            if entries.any(|value| value.unsigned_abs() > MAX_ENTRY) {
                return None;
            }
            let progress = match self.equal.pop() {
                Some(equation) => self.reduce(equation),
                None => self.normalise(),
            };
            if !progress.holds {
                return Some(false);
            }
            if progress.is_settled {
                return self.eliminate(work);
            }
        }
    }

    /// One step of Euclid's algorithm on the equation, as a change of unknowns in every row.
    fn reduce(&mut self, mut equation: Row) -> Progress {
        let divisor = content(&equation);
        if divisor == 0 || equation[0] % divisor != 0 {
            return Progress {
                holds: equation[0] == 0,
                is_settled: false,
            };
        }
        equation.iter_mut().for_each(|value| *value /= divisor);
        let used = (1..equation.len()).filter(|column| equation[*column] != 0);
        let pivot = used
            .min_by_key(|column| equation[*column].abs())
            .unwrap_or(0);
        let mut shift: Row = equation
            .iter()
            .map(|value| value / equation[pivot])
            .collect();
        if equation[pivot].abs() != 1 {
            shift[pivot] = 0;
            self.equal.push(equation);
        }
        for row in self.equal.iter_mut().chain(&mut self.at_least) {
            let scale = row[pivot];
            row.iter_mut()
                .zip(&shift)
                .for_each(|(value, shift)| *value -= scale * shift);
        }
        Progress {
            holds: true,
            is_settled: false,
        }
    }

    /// Tightens the inequalities, keeps the strongest of parallel ones and finds equations.
    fn normalise(&mut self) -> Progress {
        let mut strongest = BTreeMap::<Row, i128>::new();
        for row in self.at_least.drain(..) {
            let divisor = content(&row);
            if divisor == 0 && row[0] < 0 {
                return Progress {
                    holds: false,
                    is_settled: true,
                };
            }
            if divisor != 0 {
                let constant = row[0].div_euclid(divisor);
                let direction = row[1..].iter().map(|value| value / divisor).collect();
                let known = strongest.entry(direction).or_insert(constant);
                *known = constant.min(*known);
            }
        }
        for (direction, constant) in &strongest {
            let opposite: Row = direction.iter().map(|value| -value).collect();
            let row = [&[*constant], direction.as_slice()].concat();
            match strongest.get(&opposite).map(|other| constant + other) {
                Some(..0) => {
                    return Progress {
                        holds: false,
                        is_settled: true,
                    };
                }
                Some(0) => self.equal.push(row),
                _ => self.at_least.push(row),
            }
        }
        Progress {
            holds: true,
            is_settled: self.equal.is_empty(),
        }
    }

    fn eliminate(self, work: &mut usize) -> Option<bool> {
        let Some(first) = self.at_least.first() else {
            return Some(true);
        };
        let side = |column: usize, sign: i128| -> Vec<&Row> {
            self.at_least
                .iter()
                .filter(|row| row[column].signum() == sign)
                .collect()
        };
        let is_exact = |column: usize| {
            [1, -1]
                .into_iter()
                .any(|sign| side(column, sign).iter().all(|row| row[column] == sign))
        };
        let column = (1..first.len())
            .filter(|column| self.at_least.iter().any(|row| row[*column] != 0))
            .min_by_key(|column| {
                (
                    !is_exact(*column),
                    side(*column, 1).len() * side(*column, -1).len(),
                )
            })?;
        let (lower, upper) = (side(column, 1), side(column, -1));
        *work = work.checked_sub(lower.len() * upper.len())?;
        let shadow = |is_dark: bool| {
            let mut at_least: Vec<Row> = side(column, 0).into_iter().cloned().collect();
            for (low, high) in lower
                .iter()
                .flat_map(|low| upper.iter().map(move |high| (low, high)))
            {
                let (a, b) = (low[column], -high[column]);
                let mut row: Row = low
                    .iter()
                    .zip(*high)
                    .map(|(low, high)| b * low + a * high)
                    .collect();
                row[0] -= if is_dark { (a - 1) * (b - 1) } else { 0 };
                at_least.push(row);
            }
            System {
                equal: Vec::new(),
                at_least,
            }
        };
        let is_possible = shadow(false).solve(work)?;
        if !is_possible || is_exact(column) || shadow(true).solve(work)? {
            return Some(is_possible);
        }
        // Any solution outside the dark shadow lies close to a lower bound.
        let steepest = upper.iter().map(|row| -row[column]).max()?;
        for low in lower {
            for gap in 0..=(low[column] * steepest - low[column] - steepest).div_euclid(steepest) {
                let mut splinter = self.clone();
                splinter.equal.push([&[low[0] - gap], &low[1..]].concat());
                if splinter.solve(work)? {
                    return Some(true);
                }
            }
        }
        Some(false)
    }
}

struct Progress {
    /// No contradiction has shown.
    holds: bool,
    /// Only inequalities in normal form are left.
    is_settled: bool,
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::poly::Atom;

    #[test]
    fn agrees_with_enumeration() {
        const REACH: i128 = 4;
        let mut random = fastrand::Rng::with_seed(1);
        let poly = |row: &[i128; 4]| {
            (0..3).fold(Poly::from(row[3]), |sum, at| {
                &sum + &Poly::from(Atom(at)).times(row[at])
            })
        };
        let mut solvable = 0;
        for _ in 0..1500 {
            let mut rows = |count: usize| -> Vec<[i128; 4]> {
                (0..count)
                    .map(|_| [5, 5, 5, 9].map(|most| random.i128(-most..=most)))
                    .collect()
            };
            let (equations, inequalities) = (rows(1), rows(4));
            let equations = &equations[..random.usize(0..2)];
            let span = || -REACH..=REACH;
            let mut points =
                span().flat_map(|x| span().flat_map(move |y| span().map(move |z| [x, y, z, 1])));
            let expected = points.any(|point| {
                let value =
                    |row: &[i128; 4]| row.iter().zip(point).map(|(a, b)| a * b).sum::<i128>();
                equations.iter().all(|row| value(row) == 0)
                    && inequalities.iter().all(|row| value(row) >= 0)
            });
            let walls = (0..3)
                .flat_map(|at| [1, -1].map(|sign| Poly::from(Atom(at)).times(sign).plus(REACH)));
            let non_negative: Vec<Poly> = inequalities.iter().map(poly).chain(walls).collect();
            let answer = is_feasible(
                &equations.iter().map(poly).collect::<Vec<_>>(),
                &non_negative,
            );
            assert_eq!(
                answer,
                if expected { Answer::Yes } else { Answer::No },
                "{equations:?} {inequalities:?}"
            );
            solvable += usize::from(expected);
        }
        assert!((300..1200).contains(&solvable), "{solvable}");
    }
}
