//! Lists the support headers, so that adding one takes no change to the code.

use std::fmt::Write;
use std::path::Path;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut paths = Vec::new();
    for folder in ["support", "support/device"] {
        println!("cargo::rerun-if-changed={folder}");
        for entry in Path::new(folder).canonicalize()?.read_dir()? {
            paths.push(entry?.path());
        }
    }
    paths.sort();
    let mut table = String::from("&[\n");
    for path in paths.iter().filter(|path| path.is_file()) {
        writeln!(
            table,
            "({:?}, include_str!({path:?})),",
            path.file_name().unwrap_or_default()
        )?;
    }
    table.push(']');
    Ok(std::fs::write(
        Path::new(&std::env::var("OUT_DIR")?).join("headers.rs"),
        table,
    )?)
}
