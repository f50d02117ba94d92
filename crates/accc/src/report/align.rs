//! Recovers columns. The preprocessor collapses white space, drops comments, joins lines and
//! expands macros, so a line of its output is matched to the original token by token.

use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};

/// After this long on one enormous line, a rough match will do.
const PATIENCE: Duration = Duration::from_millis(200);

/// The first line of `text`, with those that backslashes join to it.
pub fn logical_line(text: &str) -> &str {
    let mut end = 0;
    for line in text.split_inclusive('\n') {
        end += line.len();
        if !line.trim_end().ends_with('\\') {
            break;
        }
    }
    &text[..end]
}

/// The part of `original` that became `range` of `preprocessed`. Text from a macro maps to its use.
pub fn find(original: &str, preprocessed: &str, range: Range<usize>) -> Range<usize> {
    let (old, new) = (tokens(original), tokens(preprocessed));
    if old.is_empty() || new.is_empty() {
        return 0..0;
    }
    let deadline = Some(Instant::now() + PATIENCE);
    let (old_words, new_words) = (words(original, &old), words(preprocessed, &new));
    let edits =
        similar::capture_diff_slices_deadline(Algorithm::Myers, &old_words, &new_words, deadline);
    let origin = |index: usize| {
        let mut edits = edits.iter().map(|edit| edit.as_tag_tuple());
        match edits.find(|(_, _, to)| to.contains(&index)) {
            Some((DiffTag::Equal, from, to)) => old[from.start + (index - to.start)].clone(),
            Some((DiffTag::Replace, from, _)) => old[from.start].start..old[from.end - 1].end,
            Some((_, from, _)) => old[from.start.clamp(1, old.len()) - 1].clone(),
            None => old[0].clone(),
        }
    };
    let first = new
        .partition_point(|token| token.end <= range.start)
        .min(new.len() - 1);
    let last = new
        .partition_point(|token| token.start < range.end)
        .max(first + 1)
        - 1;
    let (first, last) = (origin(first), origin(last));
    first.start..last.end.max(first.end)
}

fn words<'a>(line: &'a str, tokens: &[Range<usize>]) -> Vec<&'a str> {
    tokens.iter().map(|token| &line[token.clone()]).collect()
}

/// Words and single marks, without the comments that close on the line.
fn tokens(line: &str) -> Vec<Range<usize>> {
    let in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let last_comment_end = line.rfind("*/").unwrap_or(0);
    let mut tokens = Vec::new();
    let mut start = 0;
    while let Some(first) = line[start..].chars().next() {
        let rest = &line[start..];
        if rest.starts_with("/*") && start + 2 <= last_comment_end {
            start += rest[2..].find("*/").map_or(rest.len(), |inside| inside + 4);
            continue;
        }
        let word = rest.find(|letter| !in_word(letter)).unwrap_or(rest.len());
        let end = start + word.max(first.len_utf8());
        if !first.is_whitespace() && first != '\\' {
            tokens.push(start..end);
        }
        start = end;
    }
    tokens
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Both texts mark their range with `«` and `»`.
    fn check(original: &str, preprocessed: &str) {
        let unmark = |text: &str| {
            let range = text.find('«').unwrap()..text.find('»').unwrap() - '«'.len_utf8();
            (text.replace(['«', '»'], ""), range)
        };
        let ((original, expected), (preprocessed, range)) =
            (unmark(original), unmark(preprocessed));
        assert_eq!(
            find(logical_line(&original), &preprocessed, range),
            expected,
            "{original}"
        );
    }

    #[test]
    fn white_space_and_comments() {
        check("\t\tx  =   «y» + y;\r\n", "  x = «y» + y;\n");
        check("/* y = é */ «y = 1»;", " «y = 1»;");
        check("a = b; «a» = c; // a = c;", "a = b; «a» = c;");
    }

    #[test]
    fn joined_lines() {
        check(
            "#pragma acc data \\\r\n   copy(«a[0:n]») \\\n if(n)\nnext",
            "#pragma acc data copy(«a[0:n]») if(n)",
        );
    }

    #[test]
    fn macros() {
        check(
            "copy(a[0:N], «b»[0:N])",
            "copy(a[0:(4 * 100)], «b»[0:(4 * 100)])",
        );
        check("x = «LIMIT»;", "x = «other» + 1;");
    }

    #[test]
    fn nothing_to_match() {
        assert_eq!(find("", "x", 0..1), 0..0);
        assert_eq!(find("x /*/", "x", 7..9), 0..1);
    }
}
