fn main() -> std::process::ExitCode {
    accc::main(accc::Language::Fortran)
}
