//! Fortran's INCLUDE, which the preprocessor leaves alone.
//!
//! A file that has directives takes the place of its line, between line markers. Otherwise the
//! front end would never see them, and gfortran would take them for comments.

use std::fs;
use std::path::{Path, PathBuf};

use accc_source::SourceMap;

use crate::language::lines;

/// `folders` are searched in order.
pub fn expand(path: &Path, text: Vec<u8>, folders: &[&Path]) -> Vec<u8> {
    expand_within(&mut vec![path.to_owned()], text, folders)
}

/// `open` lists the files being expanded, the innermost last.
fn expand_within(open: &mut Vec<PathBuf>, text: Vec<u8>, folders: &[&Path]) -> Vec<u8> {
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
            let inner = expand_within(open, text, folders);
            open.pop();
            if accc_front_fortran::has_directives(&inner) {
                let here = map.locate(span);
                expanded.extend(marker(1, &path.to_string_lossy()));
                expanded.extend(inner);
                expanded.push(b'\n');
                expanded.extend(marker(here.line + 1, here.file));
                continue;
            }
        }
        expanded.extend(line);
    }
    expanded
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

fn marker(line: u32, file: &str) -> Vec<u8> {
    let file = file
        .replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('\n', "\\n");
    format!("# {line} \"{file}\"\n").into_bytes()
}
