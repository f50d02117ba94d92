//! The faulty programs in this folder, each built with `-acc=check` and held to its comments.
//!
//! `fault: KIND TEXT` asks for one report of that kind at its line, with the text in it, and
//! `clash` that some report name its line. Nothing else may be reported. If there are `fix` comments,
//! each is then replaced by the next report's directive, and the program must be right and silent.

use std::fs;
use std::path::Path;

use libtest_mimic::Trial;

use crate::programs::TWO_RANKS;
use crate::sandbox::{self, Finish, Outcome, Sandbox};

pub fn trials() -> Vec<Trial> {
    [
        ("faults.c", "accc"),
        ("faults.f90", "accfc"),
        ("faults.cpp", "accxx"),
        ("libraries.f90", "accfc"),
        ("strings.c", "accc"),
        ("streams.cpp", "accxx"),
        ("bytes.c", "accc"),
        ("bounds.c", "accc"),
        ("own.c", "accc"),
        ("own.f90", "accfc"),
        ("pointers.c", "accc"),
        ("arguments.c", "accc"),
        ("updates.c", "accc"),
        ("updates.f90", "accfc"),
        ("messages.c", "mpicc"),
    ]
    .into_iter()
    .map(|(name, compiler)| {
        let folder = sandbox::root().join("crates/accc/tests/suite/checker");
        Trial::test(format!("checker/{name}"), move || {
            test(&folder, name, compiler)
        })
        .with_ignored_flag(compiler == "accxx" && crate::programs::may_skip_cxx())
    })
    .collect()
}

fn test(folder: &Path, name: &str, compiler: &str) -> Outcome {
    let (sandbox, source) = (Sandbox::new()?, fs::read_to_string(folder.join(name))?);
    let build = |source: &str| {
        sandbox.write(name, source)?;
        sandbox
            .line(&format!("{compiler} -O2 -w -acc=check {name} -o program"))
            .args(["-x", "c"])
            .arg(folder.join("elsewhere.c"))
            .env("OMPI_CC", sandbox::driver("accc"))
            .finish()?
            .succeeds()
    };
    build(&source)?;
    let command = if compiler == "mpicc" {
        TWO_RANKS
    } else {
        "./program"
    };
    let mut run = sandbox.run(command)?.fails()?.prints("finished")?;
    let reports = Vec::from_iter(run.stderr.split("accc: ").map(str::to_owned));
    let mut faults = 0;
    for (index, line) in source.lines().enumerate() {
        let place = format!("{name}:{}: ", index + 1);
        if line.ends_with(" clash") {
            run = run.says(&format!("\n    {place}"))?;
        }
        if let Some((kind, text)) = line
            .split_once(" fault: ")
            .and_then(|it| it.1.split_once(' '))
        {
            let opening = format!("{kind}: {place}");
            let is_it = |report: &String| report.starts_with(&opening) && report.contains(text);
            run = run.expect(|_| reports.iter().any(is_it), &format!("{opening}{text}"))?;
            faults += 1;
        }
    }
    run.says(&format!("-acc=check found {faults} fault"))?;
    if let Some(fixed) = with_fixes(&source, &reports) {
        build(&fixed)?;
        let run = sandbox.run(command)?.succeeds()?;
        run.expect(|it| it.stdout.trim() == "finished", "right results")?;
    }
    Ok(())
}

/// `None` if the source has no place for them.
fn with_fixes(source: &str, reports: &[String]) -> Option<String> {
    let is_place = |line: &str| matches!(line.trim(), "// fix" | "! fix");
    let mut fixes =
        (reports.iter()).filter_map(|it| it.split_once("fix: put `")?.1.split('`').next());
    let lines = source.lines().map(|line| match is_place(line) {
        true => fixes.next().unwrap_or_default(),
        false => line,
    });
    (source.lines().any(is_place)).then(|| Vec::from_iter(lines).join("\n"))
}
