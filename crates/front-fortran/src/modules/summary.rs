//! The summary that lies beside a module file, and holds what gfortran's lacks: the source.
//!
//! ```text
//! accc summary 1
//! interface 9f3c…        the module file that it belongs to
//! kinds 4 4              of default integers and reals
//! create field           a variable in `declare`
//! stamp flux accc_…      the symbol that the object defines for this version of a procedure
//!
//! module …               one statement a line, with line markers
//! ```

use std::collections::HashMap;
use std::fmt::Write;
use std::hash::{DefaultHasher, Hash, Hasher};

use accc_source::SourceMap;

use super::interface;
use crate::Kinds;
use crate::outline::scopes::{Definition, Residence, ScopeId};
use crate::outline::{Outline, Statement};
use crate::splice::marker;
use crate::syntax::lines::LineKind;

const HEADING: &str = "accc summary 1";

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// A module or submodule of the file being compiled.
pub struct Export {
    /// As gfortran names its file: `m`, or `ancestor@name`.
    pub name: String,
    /// The symbols that the object must define, one for each procedure.
    pub stamps: Vec<String>,
    rest: Vec<u8>,
}

impl Export {
    /// `surroundings` is a hash of everything outside a procedure that its meaning rests on.
    pub(super) fn new<'a>(
        name: &str,
        id: ScopeId<'a>,
        outline: &Outline<'a>,
        map: &SourceMap,
        kinds: Kinds,
        surroundings: u64,
    ) -> Self {
        let module = &outline.scopes.all[id];
        let mut symbols: Vec<_> = module.symbols.iter().collect();
        symbols.sort_by_key(|(name, _)| *name);
        let (mut header, mut stamps) = (kinds_line(kinds) + "\n", Vec::new());
        for (member, symbol) in symbols {
            match (symbol.residence, symbol.definition) {
                (Some(Residence::Create), _) => _ = writeln!(header, "create {member}"),
                (Some(Residence::CopyIn), _) => _ = writeln!(header, "copyin {member}"),
                (_, Some(Definition::Procedure(body))) => {
                    let text =
                        texts(&outline.statements[outline.scopes.all[body].statements.clone()]);
                    let stamp = format!(
                        "accc_recompile_the_callers_of_{member}_{:016x}",
                        hash((name, surroundings, text))
                    );
                    _ = writeln!(header, "stamp {member} {stamp}");
                    stamps.push(stamp);
                }
                _ => {}
            }
        }
        let mut rest = (header + "\n").into_bytes();
        let mut expected = None;
        for Statement { line, .. } in
            &outline.statements[module.statements.start..=module.statements.end]
        {
            let mut place = map.locate(line.span);
            if expected != Some(place) {
                rest.extend(marker(map, line.span.range().start));
            }
            place.line += 1;
            expected = Some(place);
            let sentinel: &[u8] = match line.kind {
                LineKind::Code => b"",
                LineKind::Directive => b"!$acc ",
            };
            rest.extend([sentinel, &line.text, b"\n"].concat());
        }
        Self {
            name: name.to_owned(),
            stamps,
            rest,
        }
    }

    /// The summary to go with the module file that gfortran has written.
    pub fn summary(&self, module_file: &[u8]) -> Option<Vec<u8>> {
        Some(
            [
                opening(&interface::contents(module_file)?).as_bytes(),
                &self.rest,
            ]
            .concat(),
        )
    }
}

pub(super) fn texts<'a>(statements: &[Statement<'a>]) -> Vec<&'a [u8]> {
    statements
        .iter()
        .map(|statement| statement.line.text.trim_ascii())
        .collect()
}

fn opening(contents: &str) -> String {
    format!("{HEADING}\ninterface {:016x}\n", hash(contents))
}

fn kinds_line(kinds: Kinds) -> String {
    format!("kinds {} {}", kinds.integer, kinds.real)
}

/// Another file's summary.
#[derive(Debug, Default)]
pub struct Summary {
    /// The clause of `declare` that holds each variable.
    pub declared: HashMap<String, String>,
    pub stamps: HashMap<String, String>,
    /// Whether its source means the same under this file's default kinds.
    pub has_same_kinds: bool,
    pub source: Vec<u8>,
}

impl Summary {
    /// Gives none for a summary of another version, or of a module file that has been replaced.
    pub fn read(file: &[u8], contents: &str, kinds: Kinds) -> Option<Self> {
        let file = file.strip_prefix(opening(contents).as_bytes())?;
        let end = file.windows(2).position(|pair| pair == b"\n\n")?;
        let mut summary = Self {
            source: file[end + 2..].to_vec(),
            ..Self::default()
        };
        for line in str::from_utf8(&file[..end]).ok()?.lines() {
            let is_symbol = |name: &str| {
                name.bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || b"_$".contains(&byte))
            };
            match line.split(' ').collect::<Vec<_>>()[..] {
                ["kinds", ..] => summary.has_same_kinds = line == kinds_line(kinds),
                [clause @ ("create" | "copyin"), name] => {
                    _ = summary.declared.insert(name.into(), clause.into())
                }
                ["stamp", name, stamp] if is_symbol(stamp) => {
                    _ = summary.stamps.insert(name.into(), stamp.into())
                }
                _ => return None,
            }
        }
        Some(summary)
    }
}
