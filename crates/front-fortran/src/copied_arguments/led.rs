//! Finds the statements that nothing may part from another compiler's directive before them.

use std::collections::HashSet;
use std::ops::Range;

use accc_source::SourceMap;

use crate::edits::resume;
use crate::outline::Outline;
use crate::syntax::lines::physical_lines;
use crate::syntax::openmp::{self, OpenMp};
use crate::syntax::statement::Form;

pub enum Lead {
    Free,
    /// The text from the directive to its end, if others can be put around that.
    Led(Option<Range<usize>>),
}

pub struct Comments<'c, 'a> {
    pub outline: &'c Outline<'a>,
    pub map: &'c SourceMap,
    pub form: crate::Form,
}

impl Comments<'_, '_> {
    /// Where the comments before a statement lie.
    fn before(&self, index: usize) -> Range<usize> {
        let range = |index: usize| Some(self.outline.statements.get(index)?.line.span.range());
        let previous = (index.checked_sub(1)).filter(|&it| it >= self.outline.own_start);
        match (previous.and_then(range), range(index)) {
            (Some(previous), Some(own)) => previous.end.min(own.start)..own.start,
            _ => 0..0,
        }
    }

    fn openmp(&self, index: usize) -> Vec<OpenMp> {
        openmp::directives(self.map.text(), self.before(index), self.form)
    }

    /// The start of the first line before the statement that has this word.
    fn line_with(&self, index: usize, word: &str) -> Option<usize> {
        let range = self.before(index);
        let mut lines = physical_lines(&self.map.text()[range.clone()]);
        let has_word = |line: &[u8]| {
            (line.windows(word.len())).any(|it| it.eq_ignore_ascii_case(word.as_bytes()))
        };
        lines.find(|it| has_word(it.1)).map(|it| range.start + it.0)
    }

    /// From the directive to the statement `last`, and on to the directive's `end` if it has one.
    fn covered(&self, directive: &OpenMp, last: usize) -> Range<usize> {
        let closing = self.openmp(last + 1).into_iter().next().filter(|it| {
            it.is_end && (it.is_parallel, it.sharing) == (directive.is_parallel, directive.sharing)
        });
        let end = closing.map_or(resume(self.outline, last, self.map), |it| it.lines.end);
        directive.lines.start..end
    }

    /// The statements in `workshare` constructs, which allow no others among them.
    pub fn workshared(&self) -> HashSet<usize> {
        let mut depth = 0_usize;
        let is_inside = |&index: &usize| {
            for directive in self.openmp(index) {
                if directive.sharing == Some("workshare") {
                    depth = depth.saturating_add_signed(if directive.is_end { -1 } else { 1 });
                }
            }
            depth > 0
        };
        let own = self.outline.own_start..self.outline.statements.len();
        own.filter(is_inside).collect()
    }

    pub fn lead_of(&self, index: usize) -> Lead {
        let (outline, statement) = (self.outline, &self.outline.statements[index]);
        for first in index.saturating_sub(1)..=index {
            if let Some(atomic) = self.openmp(first).pop()
                && index < first + atomic.atomic_statements
            {
                let last = first + atomic.atomic_statements - 1;
                return Lead::Led(Some(self.covered(&atomic, last)));
            }
        }
        let is_loop = |it: &usize| matches!(outline.statements[*it].form, Form::Do { .. });
        if !is_loop(&index) || outline.separable_condition(index).is_some() {
            return Lead::Free;
        }
        let is_nest = |it| {
            let mut clauses = ["collapse", "ordered"].into_iter();
            !self.openmp(it).is_empty() && clauses.any(|word| self.line_with(it, word).is_some())
        };
        if (0..index).rev().take_while(is_loop).any(is_nest) {
            return Lead::Led(None);
        }
        let sharing = self.openmp(index).pop();
        let whole = match sharing.filter(|it| !it.is_end && it.sharing.is_some()) {
            Some(directive) => self.covered(&directive, statement.end),
            None => match self.line_with(index, "gcc$") {
                Some(start) => start..resume(outline, statement.end, self.map),
                None => return Lead::Free,
            },
        };
        let is_alone = outline
            .loops_ending_with(index, statement.end)
            .next()
            .is_none();
        Lead::Led(is_alone.then_some(whole))
    }
}
