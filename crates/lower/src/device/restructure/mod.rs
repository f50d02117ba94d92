//! Rewrites neighbouring and nested loops into fewer, wider nests: [`interchange`], [`fusion`], then
//! [`abreast`].
//!
//! All take different arrays to share no memory. Where that is not known, or where two loops'
//! limits are only expected to be equal, the stub tests it and keeps the loops as written in reserve.

mod abreast;
pub mod accesses;
mod cores;
mod fusion;
mod interchange;
mod neighbours;
pub mod regions;
mod temporaries;

use accc_ir::{Block, Expr, Loop, Span, Stmt, StmtKind, Type};

use super::Planner;
use crate::build::{all_of, around};
use crate::nest::Nest;
use crate::program::Node;
use crate::uses::{as_parallel, has_parallel_loop};

/// Some statements of a block, and what they have become.
#[derive(Default)]
pub(super) struct Piece {
    pub rewritten: Block,
    /// Empty if nothing has changed.
    original: Block,
    /// The rewriting holds only if these do.
    conditions: Vec<Expr>,
    remarks: Vec<(Span, String)>,
}

impl Piece {
    fn of(stmt: Stmt) -> Self {
        Self {
            rewritten: vec![stmt],
            ..Self::default()
        }
    }

    pub fn is_changed(&self) -> bool {
        !self.original.is_empty()
    }

    fn as_written(&self) -> &Block {
        if self.is_changed() {
            &self.original
        } else {
            &self.rewritten
        }
    }
}

impl Planner<'_, '_> {
    /// Cuts a block that the stub runs into pieces, of which the changed ones end in a parallel loop.
    pub(super) fn restructure(&mut self, block: Block) -> Vec<Piece> {
        let pieces = self.fuse_alike(block);
        match self.is_main && self.lowerer.restructures {
            true => self.put_abreast(pieces),
            false => pieces,
        }
    }

    /// The part of that which puts no test in a loop, and so also suits the CPU's vectors.
    fn fuse_alike(&mut self, mut block: Block) -> Vec<Piece> {
        if !self.is_main || !self.lowerer.restructures {
            return block.into_iter().map(Piece::of).collect();
        }
        let moved = match self.fused.is_empty() {
            true => self.bring_together(&mut block),
            false => Vec::new(),
        };
        let mut pieces = self.pieces(block, true);
        for piece in pieces.iter_mut().filter(|piece| piece.is_changed()) {
            let nests = piece.original.iter().filter(|it| as_parallel(it).is_some());
            for span in nests.map(|it| it.span).filter(|it| moved.contains(it)) {
                let text = "Loop moved past independent ones, to be fused with a later one";
                piece.remarks.push((span, text.to_owned()));
            }
            self.drop_temporaries(piece);
        }
        pieces
    }

    fn pieces(&mut self, block: Block, is_in_stub: bool) -> Vec<Piece> {
        let mut pieces = Vec::new();
        for stmt in block {
            let piece = self.rewrite(stmt, is_in_stub);
            self.fuse_or_push(&mut pieces, piece, is_in_stub);
        }
        pieces
    }

    /// Rewrites a loop, from the inside out.
    fn rewrite(&mut self, stmt: Stmt, is_in_stub: bool) -> Piece {
        let counted = match &stmt.kind {
            StmtKind::Loop(counted) if has_parallel_loop(&counted.body) => counted,
            _ => return Piece::of(stmt),
        };
        let mut counted = Loop::clone(counted);
        let mut remarks = Vec::new();
        for inner in self.pieces(std::mem::take(&mut counted.body), false) {
            counted.body.extend(inner.rewritten);
            remarks.extend(inner.remarks);
        }
        let is_parallel = as_parallel(&stmt).is_some();
        let interchanged = (!is_parallel).then(|| self.interchange(&counted));
        let rewritten = match interchanged.flatten() {
            Some(block) => {
                let text = "Loop interchanged with the parallel loops inside it";
                remarks.push((stmt.span, text.to_owned()));
                block
            }
            // The stub comes to the body of its own loop later.
            None if remarks.is_empty() || (is_in_stub && !is_parallel) => return Piece::of(stmt),
            None => vec![Stmt::new(StmtKind::Loop(Box::new(counted)), stmt.span)],
        };
        Piece {
            rewritten,
            original: vec![stmt],
            conditions: Vec::new(),
            remarks,
        }
    }

    pub(super) fn steer_piece(&mut self, piece: Piece) -> Vec<Node> {
        let uses = self.uses(&piece.original);
        let (restricted, apart) = self.restrictable(&piece.original, &uses);
        if restricted.is_empty() {
            return self.steer_statements(piece.original);
        }
        for (span, text) in piece.remarks {
            self.lowerer.remark("schedule", span, text);
        }
        let is_certain = apart.is_empty() && piece.conditions.is_empty();
        let rewritten = self.assuming_apart(&apart, |it| it.steer_statements(piece.rewritten));
        if is_certain {
            return rewritten;
        }
        self.is_main = false;
        let original = self.steer_statements(piece.original);
        self.is_main = true;
        self.choose(piece.conditions, apart, rewritten, original)
    }

    /// Plans code that runs only when each of these pairs of items lies apart.
    pub(super) fn assuming_apart<T>(
        &mut self,
        pairs: &[(usize, usize)],
        plan: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let before = self.known_apart.clone();
        self.known_apart.extend(pairs);
        let planned = plan(self);
        self.known_apart = before;
        planned
    }

    /// Runs `then` if the conditions hold and the pairs of items lie apart.
    pub(super) fn choose(
        &mut self,
        mut conditions: Vec<Expr>,
        pairs: Vec<(usize, usize)>,
        then: Vec<Node>,
        otherwise: Vec<Node>,
    ) -> Vec<Node> {
        let mut nodes = Vec::new();
        if !pairs.is_empty() {
            let flag = self
                .lowerer
                .module
                .new_local("apart", Type::Bool, self.span);
            nodes.push(Node::TestApart { flag, pairs });
            conditions.push(self.lowerer.module.place(flag, self.span));
        }
        let condition = all_of(conditions).unwrap_or(Expr::int(1, Type::Bool, self.span));
        nodes.extend(self.fetches(&condition));
        nodes.push(Node::If {
            condition,
            then,
            otherwise,
        });
        nodes
    }

    /// Whether a loop's limits are plain arithmetic, which may be done at another time.
    pub(super) fn has_pure_limits(&self, header: &Loop) -> bool {
        let effects = &self.lowerer.effects;
        [&header.start, &header.bound, &header.step]
            .into_iter()
            .all(|limit| !effects.expr_reads_memory(limit) && !effects.expr_writes(limit))
    }
}

/// The nest as statements again: the declaration of its first index, then its first loop.
pub(super) fn rebuilt(nest: &Nest) -> Block {
    (nest.loops.iter().rev()).fold(nest.body.clone(), |body, header| {
        let mut header = header.clone();
        header.facts.reductions = nest.reductions.clone();
        if let Some(directive) = &mut header.directive {
            directive.depth = 1;
        }
        around(header, body)
    })
}
