//! Compiles the parser generated from `grammars/openacc`.

fn main() {
    let generated = "../../grammars/openacc/src";
    println!("cargo::rerun-if-changed={generated}");
    cc::Build::new()
        .include(generated)
        .file(format!("{generated}/parser.c"))
        .warnings(false)
        .compile("tree-sitter-openacc");
}
