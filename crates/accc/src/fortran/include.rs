//! Fortran's INCLUDE, which the preprocessor leaves alone.
//!
//! The file takes the place of its line, between line markers, so that the front end sees its
//! declarations and directives.

use std::fs;
use std::path::{Path, PathBuf};

use accc_source::SourceMap;

use crate::error::{Error, Result};
use crate::language::lines;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Sees, and may change, the text of each file before it is searched.
type Prepare<'a> = dyn FnMut(&mut [u8]) -> Result<()> + 'a;

/// `folders` are searched in order.
pub fn expand(
    path: &Path,
    text: Vec<u8>,
    folders: &[&Path],
    prepare: &mut Prepare,
) -> Result<Vec<u8>> {
    expand_within(&mut vec![path.to_owned()], text, folders, prepare)
}

/// `open` lists the files being expanded, the innermost last.
fn expand_within(
    open: &mut Vec<PathBuf>,
    mut text: Vec<u8>,
    folders: &[&Path],
    prepare: &mut Prepare,
) -> Result<Vec<u8>> {
    if text.starts_with(BYTE_ORDER_MARK) {
        text.drain(..BYTE_ORDER_MARK.len());
    }
    check_readable(&open[open.len() - 1], &text)?;
    prepare(&mut text)?;
    let map = SourceMap::new(&open[open.len() - 1].to_string_lossy(), text);
    let mut expanded = Vec::with_capacity(map.text().len());
    for (line, span) in lines(&map) {
        let found = included_name(&String::from_utf8_lossy(line)).and_then(|name| {
            folders
                .iter()
                .map(|folder| folder.join(name))
                .find(|path| path.is_file())
        });
        // gfortran reports a file that is missing or includes itself.
        if let Some(path) = found.filter(|path| !open.contains(path))
            && let Ok(text) = fs::read(&path)
        {
            open.push(path.clone());
            let here = map.locate(span);
            expanded.extend(marker(1, &path.to_string_lossy()));
            expanded.extend(expand_within(open, text, folders, prepare)?);
            expanded.push(b'\n');
            expanded.extend(marker(here.line + 1, here.file));
            open.pop();
            continue;
        }
        expanded.extend(line);
    }
    Ok(expanded)
}

/// gfortran takes these without a word, but no directive in them would be seen.
fn check_readable(path: &Path, text: &[u8]) -> Result<()> {
    let remedy = if memchr::memchr_iter(0, text).count() > text.len() / 4 {
        "looks like UTF-16: save it as UTF-8"
    } else if text.trim_ascii().contains(&b'\r') && !text.contains(&b'\n') {
        "ends its lines with CR alone: save it with LF or CRLF"
    } else {
        return Ok(());
    };
    Err(Error::new(format!("{} {remedy}", path.display())))
}

fn included_name(line: &str) -> Option<&str> {
    let (keyword, rest) = line.split_at(line.find(['\'', '"'])?);
    // Blanks mean nothing in fixed form.
    if !keyword
        .replace([' ', '\t'], "")
        .eq_ignore_ascii_case("include")
    {
        return None;
    }
    let (quote, rest) = rest.split_at(1);
    Some(rest.split_once(quote)?.0)
}

/// The text of a copy, such that messages about it name the original.
pub fn with_marker(original: &Path, text: &[u8]) -> Vec<u8> {
    let text = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
    [&marker(1, &original.to_string_lossy()), text].concat()
}

/// Makes gfortran take the name of its source from a [`heading`].
pub const HEEDS_HEADING: &str = "-fpreprocessed";

/// Keeps a temporary file's name out of run-time messages, some of which ignore other markers.
pub fn heading(original: &Path) -> Vec<u8> {
    // gfortran takes two lines, and loses them if it has a file to include first.
    marker(1, &original.to_string_lossy()).repeat(2)
}

pub fn marker(line: u32, file: &str) -> Vec<u8> {
    let file = file
        .replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('\n', "\\n");
    format!("# {line} \"{file}\"\n").into_bytes()
}
