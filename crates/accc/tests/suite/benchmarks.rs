//! Each program in `bench/` and its folders, at its small size, against the same program without its directives.

use std::fs;
use std::path::Path;

use libtest_mimic::Trial;

use crate::programs::DEFAULT_TARGETS;
use crate::sandbox::{self, Finish, Finished, Outcome, Sandbox};

pub fn trials() -> Vec<Trial> {
    let mut paths: Vec<_> = (["bench", "bench/more", "bench/apps"].iter())
        .flat_map(|folder| fs::read_dir(sandbox::root().join(folder)).unwrap())
        .map(|entry| entry.unwrap().path())
        .filter(|path| {
            path.extension()
                .is_some_and(|extension| extension == "c" || extension == "f90")
        })
        .collect();
    paths.sort();
    (paths.into_iter())
        .map(|path| {
            Trial::test(
                format!("bench/{}", path.file_name().unwrap().display()),
                move || test(&path),
            )
        })
        .collect()
}

fn test(source: &Path) -> Outcome {
    let is_float = fs::read_to_string(source.with_extension("cu"))?.contains("bench_check_float");
    let tolerance = if is_float { 1e-4 } else { 1e-9 };
    let sandbox = Sandbox::new()?;
    sandbox
        .line("accc -noacc -O1 -o serial")
        .arg(source)
        .finish()?
        .succeeds()?;
    let serial =
        checksum(&sandbox.run("./serial small")?.succeeds()?).ok_or("no serial checksum")?;

    let build = format!("accc -acc={} -fast -o program", DEFAULT_TARGETS.join(","));
    sandbox.line(&build).arg(source).finish()?.succeeds()?;
    let agrees = |run: &Finished| {
        checksum(run).is_some_and(|sum| (sum - serial).abs() <= tolerance * serial.abs())
    };
    for target in DEFAULT_TARGETS
        .into_iter()
        .filter(|target| sandbox::can_run(target))
    {
        let run = sandbox.program_on(target).arg("small").finish()?;
        run.succeeds()?
            .expect(agrees, &format!("check={serial:e}"))?;
    }

    let build = "accc -acc=check -O1 -o checked";
    sandbox.line(build).arg(source).finish()?.succeeds()?;
    let run = sandbox.run("./checked small")?.succeeds_quietly()?;
    run.expect(agrees, &format!("check={serial:e}")).map(drop)
}

fn checksum(run: &Finished) -> Option<f64> {
    run.stdout.split_once("check=")?.1.trim().parse().ok()
}
