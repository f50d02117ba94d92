//! Identifiers and literals for generated code. Everything that accc makes up starts with `accc_`.

use std::collections::HashSet;
use std::fmt::Write;

/// Words of C, C++ and CUDA that are ordinary names in one of the languages that accc reads.
const RESERVED: &str = "alignas alignof and and_eq asm auto bitand bitor blockDim blockIdx bool break case catch char char16_t \
    char32_t char8_t class co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue \
    decltype default defined delete dim3 do double dynamic_cast else enum explicit export extern false float for friend goto gridDim \
    i386 if inline int linux long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected \
    public register reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast struct \
    switch template this thread_local threadIdx throw true try typedef typeid typename typeof union unix unsigned using \
    virtual void volatile warpSize wchar_t while xor xor_eq NULL assert offsetof va_arg va_copy va_end va_start";

/// Letters, digits and single underscores, whatever the text holds.
pub fn identifier(text: &str) -> String {
    let words: Vec<&str> = text
        .split(|character: char| !character.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    let name = words.join("_");
    if name.starts_with(|first: char| first.is_ascii_alphabetic()) {
        name
    } else {
        format!("v{name}")
    }
}

/// Hands out distinct names for one scope, as close to the user's as they can be.
#[derive(Default)]
pub struct Namer {
    taken: HashSet<String>,
    repeats: std::collections::HashMap<String, usize>,
}

impl Namer {
    pub fn fresh(&mut self, wanted: &str) -> String {
        let mut stem = identifier(wanted);
        let lower = stem.to_ascii_lowercase();
        if ["accc", "cuda", "gomp", "omp_"]
            .iter()
            .any(|prefix| lower.starts_with(prefix))
        {
            stem.insert(0, 'v');
        } else if RESERVED.split(' ').any(|word| word == stem) {
            stem.push('_');
        }
        let count = self.repeats.entry(stem.clone()).or_default();
        loop {
            *count += 1;
            let name = if *count == 1 {
                stem.clone()
            } else {
                format!("{stem}_{count}")
            };
            if self.taken.insert(name.clone()) {
                return name;
            }
        }
    }
}

/// A string literal that C, C++ and the assembler all read as these bytes.
pub fn quoted(bytes: impl AsRef<[u8]>) -> String {
    let mut literal = String::from('"');
    for &byte in bytes.as_ref() {
        match byte {
            b'\n' => literal.push_str("\\n"),
            b' '..=b'~' if !matches!(byte, b'"' | b'\\' | b'?') => literal.push(byte.into()),
            _ => _ = write!(literal, "\\{byte:03o}"),
        }
    }
    literal + "\""
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_distinct_and_legal() {
        let mut namer = Namer::default();
        let names = [
            "i",
            "i",
            "i_2",
            "class",
            "accc_words",
            "s->a",
            "_x",
            "größe",
            "$",
        ]
        .map(|wanted| namer.fresh(wanted));
        assert_eq!(
            names,
            [
                "i",
                "i_2",
                "i_2_2",
                "class_",
                "vaccc_words",
                "s_a",
                "x",
                "gr_e",
                "v"
            ]
        );
    }

    #[test]
    fn text_stays_text() {
        assert_eq!(
            quoted(b"a\"b\\??/\n\xe91"),
            r#""a\042b\134\077\077/\n\3511""#
        );
    }
}
