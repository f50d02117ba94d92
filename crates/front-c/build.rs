fn main() {
    let grammar = "../../grammars/c/src";
    println!("cargo::rerun-if-changed={grammar}/parser.c");
    cc::Build::new()
        .include(grammar)
        .file(format!("{grammar}/parser.c"))
        .warnings(false)
        .compile("accc_c_grammar");
}
