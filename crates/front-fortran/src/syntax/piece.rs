//! A stretch of one normalised line, which also serves as a cursor over it.

use std::ops::Range;

use accc_source::Span;

use super::lines::Line;

/// Never starts or ends with a blank. Methods that take `&mut self` consume what they match.
#[derive(Clone, Copy, Debug)]
pub struct Piece<'a> {
    line: &'a Line,
    start: usize,
    end: usize,
}

fn is_name_part(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

fn count_while(text: &str, test: impl Fn(u8) -> bool) -> usize {
    text.bytes().take_while(|&byte| test(byte)).count()
}

impl<'a> Piece<'a> {
    pub fn whole(line: &'a Line) -> Self {
        Self {
            line,
            start: 0,
            end: line.code.len(),
        }
        .slice(0..line.code.len())
    }

    pub fn slice(self, range: Range<usize>) -> Self {
        let text = &self.code()[range.clone()];
        let start = self.start + range.end - text.trim_start().len();
        Self {
            line: self.line,
            start,
            end: start + text.trim().len(),
        }
    }

    /// Where a part of it lies in its code.
    pub fn range_of(self, part: Self) -> Range<usize> {
        part.start - self.start..part.end - self.start
    }

    pub fn code(self) -> &'a str {
        &self.line.code[self.start..self.end]
    }

    /// As the user wrote it, strings included.
    pub fn text(self) -> &'a [u8] {
        &self.line.text[self.start..self.end]
    }

    pub fn span(self) -> Span {
        self.line.locate(self.start..self.end)
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    fn take(&mut self, length: usize) -> Self {
        let taken = self.slice(0..length);
        *self = self.slice(length..self.code().len());
        taken
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.code().starts_with(text);
        if found {
            self.take(text.len());
        }
        found
    }

    /// Whole words, between which blanks are optional.
    pub fn keyword(&mut self, words: &str) -> bool {
        // Each statement is tried against many keywords, and nearly all fail here.
        if self.code().bytes().next() != words.bytes().next() {
            return false;
        }
        let mut rest = *self;
        let found = words.split(' ').all(|word| rest.eat(word));
        let consumed = &self.code()[..rest.start - self.start];
        let ends_word = consumed.ends_with(' ') || count_while(rest.code(), is_name_part) == 0;
        if found && ends_word {
            *self = rest;
        }
        found && ends_word
    }

    /// The first of these keywords that is here.
    pub fn any_keyword(&mut self, keywords: &[&'static str]) -> Option<&'static str> {
        keywords.iter().copied().find(|words| self.keyword(words))
    }

    pub fn name(&mut self) -> Option<Self> {
        let starts_name = self
            .code()
            .starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
        starts_name.then(|| self.take(count_while(self.code(), is_name_part)))
    }

    pub fn number(&mut self) -> Option<u32> {
        let digits = count_while(self.code(), |byte| byte.is_ascii_digit());
        let number = self.code()[..digits].parse().ok()?;
        self.take(digits);
        Some(number)
    }

    /// What lies between parentheses.
    pub fn group(&mut self) -> Option<Self> {
        self.enclosed('(')
    }

    pub fn enclosed(&mut self, open: char) -> Option<Self> {
        self.code().starts_with(open).then_some(())?;
        let (close, _) = self.outer_bytes().next()?;
        let inside = self.slice(1..close.max(1));
        self.take(close + 1);
        Some(inside)
    }

    /// The bytes that leave no bracket open, with their offsets.
    fn outer_bytes(self) -> impl Iterator<Item = (usize, u8)> {
        let mut depth = 0_usize;
        self.code().bytes().enumerate().filter(move |(_, byte)| {
            match byte {
                b'(' | b'[' => depth += 1,
                b')' | b']' => depth = depth.saturating_sub(1),
                _ => {}
            }
            depth == 0
        })
    }

    /// Everything before the next separator outside brackets, which is consumed too.
    pub fn until(&mut self, separator: u8) -> Option<Self> {
        let (at, _) = self.outer_bytes().find(|(_, byte)| *byte == separator)?;
        let before = self.slice(0..at);
        self.take(at + 1);
        Some(before)
    }

    /// The parts between separators outside brackets. An empty piece has none.
    pub fn split(mut self, separator: u8) -> Vec<Self> {
        if self.is_empty() {
            return Vec::new();
        }
        let mut parts: Vec<_> = std::iter::from_fn(|| self.until(separator)).collect();
        parts.push(self);
        parts
    }

    /// `name =`, as in a keyword argument or the control of a loop.
    pub fn name_and_equals(&mut self) -> Option<Self> {
        let mut rest = *self;
        let name = rest.name()?;
        rest.equals().then(|| {
            *self = rest;
            name
        })
    }

    /// An `=` that is not part of an operator.
    pub fn equals(&mut self) -> bool {
        !self.code().starts_with("==") && !self.code().starts_with("=>") && self.eat("=")
    }

    /// Where the names and keywords lie, as opposed to the letters of `1d0` and `.and.`.
    pub fn name_ranges(self) -> impl Iterator<Item = Range<usize>> {
        let (code, mut at) = (self.code(), 0);
        std::iter::from_fn(move || {
            loop {
                let (start, rest) = (at, &code[at..]);
                let first = rest.bytes().next()?;
                if first.is_ascii_alphabetic() || (first == b'_' && !ends_in_constant(&code[..at]))
                {
                    at += count_while(rest, is_name_part);
                    return Some(start..at);
                }
                at += match first {
                    b'0'..=b'9' => count_while(rest, |byte| byte.is_ascii_alphanumeric()),
                    b'.' => {
                        let letters = count_while(&rest[1..], |byte| byte.is_ascii_alphabetic());
                        1 + letters + usize::from(rest[1 + letters..].starts_with('.'))
                    }
                    _ => 1,
                };
            }
        })
    }

    /// The names that could be variables: all but those of components.
    pub fn names(self) -> impl Iterator<Item = &'a str> {
        let code = self.code();
        self.name_ranges()
            .filter(move |range| !code[..range.start].trim_end().ends_with('%'))
            .map(move |range| &code[range])
    }
}

/// Whether an underscore after this text brings a kind, as in `1._dp`, and does not start a name.
fn ends_in_constant(code: &str) -> bool {
    let stem = code.strip_suffix('.').unwrap_or(code);
    stem.ends_with(|last: char| last.is_ascii_digit())
        || [".true", ".false"].iter().any(|it| stem.ends_with(it))
}
