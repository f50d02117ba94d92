//! Messages are made from the C, and are put back into the words of the C++.

use std::collections::HashMap;

/// What the program calls a name of the C.
#[derive(Debug)]
pub enum Words {
    Plain(String),
    /// The C has a pointer to it.
    Reference(String),
    /// The C calls a function for its value.
    Value(String),
}

#[derive(Debug, Default)]
pub struct Wording(pub HashMap<String, Words>);

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn split_word(text: &str) -> (&str, &str) {
    text.split_at(text.find(|it| !is_in_word(it)).unwrap_or(text.len()))
}

/// The `.` or `->` that starts the text, the member's name, and the rest.
fn split_member(text: &str) -> Option<(&'static str, &str, &str)> {
    [".", "->"].into_iter().find_map(|link| {
        let (member, rest) = split_word(text.strip_prefix(link)?);
        (!member.is_empty()).then_some((link, member, rest))
    })
}

/// Copies the members that start the text, less the bases and the library's own. Gives the rest.
fn copy_members<'t>(mut text: &'t str, is_reference: bool, output: &mut String) -> &'t str {
    let mut pending = is_reference.then_some(".");
    while let Some((link, member, rest)) = split_member(text) {
        let link = *pending.get_or_insert(link);
        if !["__base", "__anonymous", "_M_"]
            .iter()
            .any(|it| member.starts_with(it))
        {
            output.extend([link, member]);
            pending = None;
        }
        text = rest;
    }
    if pending == Some("->") {
        output.push_str("->data()");
    }
    text
}

impl accc_source::Wording for Wording {
    fn reword(&self, mut text: &str) -> String {
        let mut output = String::new();
        while let Some(start) = text.find(is_in_word) {
            output += &text[..start];
            let (word, mut rest) = split_word(&text[start..]);
            let known = self.0.get(word);
            let words: &str = match known {
                Some(Words::Reference(words))
                    if output.ends_with("(*") && rest.starts_with(')') =>
                {
                    output.truncate(output.len() - 2);
                    rest = &rest[1..];
                    words
                }
                Some(Words::Reference(words)) => {
                    if output.ends_with('*') && split_member(rest).is_none() {
                        output.pop();
                    } else if split_member(rest).is_none() {
                        let mut whole = ["[:1]", "->"].into_iter();
                        rest = whole.find_map(|it| rest.strip_prefix(it)).unwrap_or(rest);
                    }
                    words
                }
                Some(Words::Value(words)) if rest.starts_with("()") => {
                    rest = &rest[2..];
                    words
                }
                // Any other might be a word of English.
                Some(Words::Plain(words)) if word.contains('_') => words,
                _ => word,
            };
            output += words;
            text = copy_members(
                rest,
                matches!(known, Some(Words::Reference(_))),
                &mut output,
            );
        }
        output + text
    }
}

#[cfg(test)]
mod tests {
    use accc_source::Wording as _;

    use super::*;

    #[test]
    fn names_and_members() {
        let names = [
            ("n_2", Words::Plain("n".into())),
            ("loop", Words::Plain("mesh::loop".into())),
            ("grid", Words::Reference("grid".into())),
            ("v_size", Words::Value("v.size()".into())),
        ];
        let wording = Wording(names.map(|(name, words)| (name.to_owned(), words)).into());
        for (c, cxx) in [
            ("this loop reads `n_2`.", "this loop reads `n`."),
            ("s.n_2,grid[:1],(*grid)[2]", "s.n_2,grid,grid[2]"),
            (
                "`*grid`, `*grid->cells`, of grid-> x",
                "`grid`, `*grid.cells`, of grid x",
            ),
            (
                "grid->__base1.cells->[:v_size()]",
                "grid.cells->[:v.size()]",
            ),
            (
                "this->__base0.v.__base0._M_impl._M_start[:9]",
                "this->v[:9]",
            ),
            ("p->__base0._M_impl._M_start[:9]", "p->data()[:9]"),
        ] {
            assert_eq!(wording.reword(c), cxx);
        }
    }
}
