//! Normalises fixed-form text to the lines that free form would give.
//!
//! Blanks mean nothing there, so all are dropped, and one is put back after each keyword.

use std::ops::Range;

use accc_directive::Result;
use accc_source::Span;

use super::lines::{self, Line, LineKind, Open};
use super::piece::Piece;
use super::statement;

/// The columns before a statement's text: its label, and the mark of a continuation.
pub const MARGIN: usize = 6;

/// Those that a name or a number may follow, and the ones that start like them.
const KEYWORDS: &str = "abstractinterface allocatable allocate assign associate asynchronous \
    automatic backspace block blockdata call case close codimension common contiguous cycle data \
    deallocate dimension do else elseif elsewhere end endassociate endblock endblockdata enddo \
    endenum endfile endforall endfunction endif endinterface endmodule endprocedure endprogram \
    endselect endsubmodule endsubroutine endtype endwhere entry enumerator errorstop exit external \
    flush function goto implicit import interface intrinsic optional pause pointer print private \
    procedure program protected public read return rewind save static stop subroutine target use \
    value volatile";

/// Those that may stand before `function` or `subroutine`.
const PREFIXES: &str = "byte character class complex doublecomplex doubleprecision elemental \
    impure integer logical module non_recursive pure real recursive type";

/// A line of the source that is no comment. Ranges count from its start.
struct Card {
    kind: LineKind,
    /// The label, or the sentinel.
    margin: Range<usize>,
    is_continuation: bool,
    content: Range<usize>,
    /// How many columns the line falls short of the last.
    padding: usize,
}

impl Card {
    fn read(line: &[u8], columns: Option<usize>) -> Option<Self> {
        let line = line.strip_suffix(b"\r").unwrap_or(line);
        let indent = line.len() - line.trim_ascii_start().len();
        let is_sentinel = lines::starts_with_sentinel(line, "$acc", crate::Form::FIXED);
        let is_mark = indent == MARGIN - 1 && !line[..indent].contains(&b'\t');
        let (kind, margin, is_continuation, start) = match line.get(indent)? {
            b'#' if indent == 0 => return None,
            _ if is_sentinel && !is_mark => {
                let end = indent + "!$acc".len();
                let is_marked = !matches!(line.get(end), None | Some(b' ' | b'\t' | b'0'));
                (LineKind::Directive, indent..end, is_marked, end + 1)
            }
            b'c' | b'C' | b'd' | b'D' | b'*' if indent == 0 => return None,
            b'!' if !is_mark => return None,
            _ => match line.iter().take(MARGIN).position(|&byte| byte == b'\t') {
                Some(tab) => {
                    let is_marked = matches!(line.get(tab + 1), Some(b'1'..=b'9'));
                    let start = tab + 1 + usize::from(is_marked);
                    (LineKind::Code, 0..tab, is_marked, start)
                }
                None => {
                    let is_marked = !matches!(line.get(MARGIN - 1), None | Some(b' ' | b'0'));
                    let label = 0..line.len().min(MARGIN - 1);
                    (LineKind::Code, label, is_marked, MARGIN)
                }
            },
        };
        let last = columns.map(|columns| start + columns.saturating_sub(MARGIN));
        let end = last.map_or(line.len(), |last| last.min(line.len()));
        let is_blank = kind == LineKind::Code && indent >= end;
        (!is_blank).then(|| Self {
            kind,
            margin,
            is_continuation,
            content: start.min(end)..end,
            padding: last.map_or(0, |last| last - end),
        })
    }
}

pub fn normalise(source: &[u8], columns: Option<usize>) -> Result<Vec<Line>> {
    let mut lines = Vec::new();
    let mut current: Option<Open> = None;
    for (offset, physical) in lines::physical_lines(source) {
        let Some(card) = Card::read(physical, columns) else {
            continue;
        };
        let margin = offset + card.margin.start..offset + card.margin.end;
        let content = offset + card.content.start..offset + card.content.end;
        let mut open = match current.take() {
            Some(open) if card.is_continuation && open.line.kind == card.kind => open,
            Some(open) if card.is_continuation && card.kind == LineKind::Code => {
                return Err(lines::interrupting(open.line.span));
            }
            // Only a comment can start `c$accuracy`.
            open if card.is_continuation && lines::first_directive(physical).is_none() => {
                current = open;
                continue;
            }
            _ if card.is_continuation && card.kind == LineKind::Directive => {
                return Err(lines::continues_nothing(Span::new(margin)));
            }
            finished => {
                lines.extend(finished.and_then(|open| finish(open.line)));
                let mut line = Line::new(card.kind, margin.start);
                for at in margin.filter(|&at| source[at].is_ascii_digit()) {
                    line.push(source[at], at, false);
                }
                Open { line, quote: None }
            }
        };
        for at in content.clone() {
            let is_code = card.kind == LineKind::Code;
            match (open.quote, source[at]) {
                (None, b'!') => break,
                (None, b' ' | b'\t') if is_code => {}
                (None, b';') if is_code => {
                    let next = Line::new(LineKind::Code, at);
                    lines.extend(finish(std::mem::replace(&mut open.line, next)));
                }
                // Directives that are meant for both forms end with one.
                (None, b'&') if !is_code => {}
                (_, byte) => open.push(byte, at),
            }
        }
        let blanks = match card.kind {
            LineKind::Directive => usize::from(card.padding > 0 || columns.is_none()),
            LineKind::Code => open.quote.map_or(0, |_| card.padding),
        };
        (0..blanks).for_each(|_| open.push(b' ', content.end));
        current = Some(open);
    }
    lines.extend(current.and_then(|open| finish(open.line)));
    Ok(lines)
}

fn finish(line: Line) -> Option<Line> {
    match line.kind {
        LineKind::Directive => Some(line),
        LineKind::Code if line.text.is_empty() => None,
        LineKind::Code => Some(line.with_blanks_at(&word_ends(&line))),
    }
}

/// Where a statement without blanks needs them.
fn word_ends(line: &Line) -> Vec<usize> {
    let mut rest = Piece::whole(line);
    let length = rest.code().len();
    let mut ends = Vec::new();
    let mut end_word = |rest: Piece| ends.push(length - rest.code().len());
    if rest.number().is_some() {
        end_word(rest);
    }
    statement::construct_name(&mut rest);
    let mut action = rest;
    if !is_assignment(rest) && action.keyword("if") && action.group().is_some() {
        rest = action;
    }
    if is_assignment(rest) {
        return ends;
    }
    let mut is_first = true;
    while let Some(keyword) = longest_keyword(rest) {
        let word = rest.slice(0..keyword.len());
        rest.eat(keyword);
        // `real functions(n)` declares an array; only its blanks tell it from a heading.
        let is_joined = word.span().range().end == rest.span().range().start;
        if !is_first && is_joined && !rest.code().starts_with(['(', '*']) {
            break;
        }
        end_word(rest);
        if keyword == "do" && rest.number().is_some() {
            end_word(rest);
        }
        if !PREFIXES.split(' ').any(|prefix| prefix == keyword) {
            break;
        }
        if rest.eat("*") && rest.number().is_some() {
            end_word(rest);
        } else {
            rest.group();
        }
        is_first = false;
    }
    ends
}

/// `do10i=1.5` is one, and `do10i=1,5` is not.
fn is_assignment(text: Piece) -> bool {
    statement::assignment(text).is_some() && { text }.until(b',').is_none()
}

fn longest_keyword(text: Piece) -> Option<&'static str> {
    (KEYWORDS.split(' ').chain(PREFIXES.split(' ')))
        .filter(|keyword| text.code().starts_with(keyword))
        .max_by_key(|keyword| keyword.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn codes(source: &str) -> Vec<String> {
        let lines = normalise(source.as_bytes(), Some(72)).unwrap();
        (lines.iter().map(|line| line.code.trim().to_owned())).collect()
    }

    #[test]
    fn keywords_are_found_without_blanks() {
        for (written, read) in [
            ("DO10E1=1,N", "do 10 e1=1,n"),
            ("DO 10 I = 1.5", "do10i=1.5"),
            ("IF (X . GT . 1 000) CALLF(X)", "if(x.gt.1000)call f(x)"),
            ("IF (X) CALL F = 2", "if(x)callf=2"),
            ("REAL*8 D1, FUNCTIONS(3)", "real *8 d1,functions(3)"),
            ("REAL FUNCTIONS(N)", "real functions(n)"),
            ("PURE REAL(8) FUNCTION S(N)", "pure real (8)function s(n)"),
            ("DOUBLE PRECISION D OG", "doubleprecision dog"),
            ("OUTER: DO WHILE (X)", "outer:do while(x)"),
            ("E N D", "end"),
        ] {
            assert_eq!(codes(&format!("      {written}")), [read]);
        }
    }

    #[test]
    fn columns_tell_what_a_line_is() {
        let numbered = format!("{:72}SEQ00010\n", " 1 0  a = b");
        let source = numbered + "c note\n\n     !+ c ! why\n20\tx = 1;y\n\t1= 2\n     0z = 3\r\n";
        assert_eq!(codes(&source), ["10 a=b+c", "20 x=1", "y=2", "z=3"]);
        assert_eq!(
            codes("c$accuracy\nC$ACC DATA\n*$acc+copy(a) &\n   !$acc& copy(b)\n"),
            ["data copy(a)   copy(b)"]
        );
    }
}
