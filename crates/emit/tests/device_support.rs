//! Checks the device headers against the host's own arithmetic and library.

use std::path::Path;
use std::process::Command;

fn run(command: &mut Command) {
    let output = command.output().unwrap();
    let text = [output.stdout, output.stderr].concat();
    assert!(
        output.status.success(),
        "{command:?}\n{}",
        String::from_utf8_lossy(&text)
    );
}

fn compiler() -> Command {
    let mut command = Command::new("g++");
    command.current_dir(env!("CARGO_MANIFEST_DIR")).args([
        "-std=c++17",
        "-fno-strict-aliasing",
        "-Isupport/device",
    ]);
    command
}

fn check_program(name: &str) {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("device-support-{name}"));
    run(compiler()
        .args(["-O1", &format!("tests/device_support/{name}.cpp"), "-o"])
        .arg(&program));
    run(&mut Command::new(program));
}

#[test]
fn software_long_double_matches_x87() {
    check_program("extended");
}

#[test]
fn complex_functions_match_the_c_library() {
    check_program("complex");
}
