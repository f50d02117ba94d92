//! What NVIDIA's compiler reads and gfortran does not. No rewrite here moves a line.

pub(crate) mod attachments;
mod comparisons;
mod concurrent;
mod externals;
mod locality;
mod objects;
mod presence;

use accc_directive::unsupported;
use accc_source::{Diagnostic, Span};

use crate::Form;
use crate::syntax::lines::{self, LineKind, physical_lines, starts_with_sentinel};
use crate::syntax::piece::Piece;
pub use comparisons::{Logicals, compare_as_logicals};
pub use concurrent::host_concurrent_loops;
pub use externals::{called_names, declare_external};
pub use locality::without_locality;
pub use objects::pass_as_bytes;
pub use presence::ask_of_parts_in_place;

/// Lines that are code in some builds, and comments in the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conditional {
    /// `!@acc`
    OpenAcc,
    /// `!$`
    OpenMp,
    /// A `D` in the first column of fixed form.
    Debug,
}

impl Conditional {
    /// Makes code of these lines by blanking their sentinels, and says whether there were any.
    pub fn enable(self, text: &mut [u8], form: Form) -> bool {
        let sentinels: Vec<_> = physical_lines(text)
            .filter_map(|(offset, line)| {
                let start = offset + line.len() - line.trim_ascii_start().len();
                Some(start..start + self.sentinel_length(line, form)?)
            })
            .collect();
        for sentinel in &sentinels {
            text[sentinel.clone()].fill(b' ');
        }
        !sentinels.is_empty()
    }

    fn sentinel_length(self, line: &[u8], form: Form) -> Option<usize> {
        let is_label = |rest: &[u8]| {
            let mut field = rest.iter().take(3).take_while(|&&byte| byte != b'\t');
            field.all(|byte| matches!(byte, b' ' | b'0'..=b'9'))
        };
        match (self, form, line) {
            (Self::OpenAcc, ..) => lines::has_sentinel(line, "@acc", form).then_some("!@acc".len()),
            (Self::OpenMp, Form::Free, _) => matches!(
                line.trim_ascii_start(),
                [b'!', b'$', b' ' | b'\t' | b'&', ..]
            )
            .then_some(2),
            (Self::OpenMp, _, [b'!' | b'c' | b'C' | b'*', b'$', rest @ ..]) => {
                is_label(rest).then_some(2)
            }
            (Self::Debug, Form::Fixed { .. }, [b'd' | b'D', ..]) => Some(1),
            _ => None,
        }
    }
}

/// Moves indented preprocessor directives to the first column, the only place where gfortran sees
/// them. Gives none if there are none.
pub fn unindent_preprocessor(text: &[u8], form: Form) -> Option<Vec<u8>> {
    const NAMES: [&str; 11] = [
        "if", "ifdef", "ifndef", "elif", "else", "endif", "define", "undef", "include", "error",
        "warning",
    ];
    let mut moved: Option<Vec<u8>> = None;
    for (offset, line) in physical_lines(text) {
        let Some(rest) = line.trim_ascii_start().strip_prefix(b"#") else {
            continue;
        };
        let indent = line.len() - rest.len() - 1;
        let is_continuation = form != Form::Free && line.starts_with(b"     #");
        let mut words = rest
            .trim_ascii_start()
            .split(|byte| !byte.is_ascii_alphanumeric());
        let word = words.next().unwrap_or_default();
        if indent > 0 && !is_continuation && NAMES.iter().any(|name| name.as_bytes() == word) {
            moved
                .get_or_insert_with(|| text.to_vec())
                .swap(offset, offset + indent);
        }
    }
    moved
}

/// Refuses the first `!$cuf` directive, which gfortran would take for a comment.
pub fn cuda_directive(text: &[u8], form: Form) -> Option<Diagnostic> {
    let (offset, line) =
        physical_lines(text).find(|(_, line)| starts_with_sentinel(line, "$cuf", form))?;
    let span = Span::new(offset..offset + line.len());
    Some(refuse_cuda(span, "`!$cuf kernel` loop"))
}

/// Refuses the first statement of CUDA Fortran, which gfortran would call a syntax error.
pub fn cuda_statement(text: &[u8], form: Form) -> Option<Diagnostic> {
    let lines = lines::normalise(text, form).ok()?;
    let mut statements = lines.iter().filter(|line| line.kind == LineKind::Code);
    statements.find_map(|line| Some(refuse_cuda(line.span, &cuda_feature(Piece::whole(line))?)))
}

fn cuda_feature(mut statement: Piece) -> Option<String> {
    const ATTRIBUTES: [&str; 6] = [
        "device", "managed", "pinned", "constant", "shared", "texture",
    ];
    let code = statement.code().replace(' ', "");
    if code.contains("<<<") {
        return Some("kernel launch `<<<…>>>`".to_owned());
    }
    if crate::syntax::statement::assignment(statement).is_some() {
        return None;
    }
    if let Some((_, rest)) = code.split_once("attributes(")
        && let Some((list, _)) = rest.split_once(')')
        && let Some(first) = list.split(',').next()
        && (ATTRIBUTES.contains(&first) || matches!(first, "global" | "host" | "grid_global"))
    {
        return Some(format!("`attributes({list})`"));
    }
    let attributes = statement.until(b':').filter(|_| statement.eat(":"))?;
    let mut names = attributes.split(b',').into_iter().map(Piece::code);
    let name = names.find(|name| ATTRIBUTES.contains(name))?;
    Some(format!("`{name}` attribute"))
}

fn refuse_cuda(span: Span, what: &str) -> Diagnostic {
    unsupported(span, format!("CUDA Fortran's {what}")).with_note(
        "write kernels and their data with OpenACC directives; \
         `use cudafor` serves to choose, query and synchronise a device",
    )
}
