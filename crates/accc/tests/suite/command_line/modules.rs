//! Fortran modules that are built apart from their users.

use crate::sandbox::{Outcome, Sandbox};

super::tests![
    a_changed_routine_stops_the_link_until_its_callers_are_rebuilt,
    a_changed_constant_reaches_callers_through_another_module,
    a_module_that_gfortran_built_gives_data_but_no_routines,
    a_build_without_acc_removes_the_summary,
    a_private_variable_is_not_said_to_be_passed,
    other_default_kinds_keep_a_summary_from_being_used,
    openmp_target_data_links_under_acc_alone,
    a_module_may_pass_on_its_internal_procedure,
    a_preprocessed_module_takes_one_run,
    directives_that_only_preprocessing_shows_are_compiled,
];

const MAIN: &str = "use physics\n!$acc serial copyout(k)\nk = answer()\n!$acc end serial\nprint '(a,i0)', 'got ', k\nend\n";

fn physics(uses: &str, answer: &str, aside: u32) -> String {
    format!(
        "module physics\n{uses}\nprivate\npublic answer, aside\ninteger, public :: scale = 3\ncontains\n\
         integer function answer()\nanswer = {answer}\nend function\n\
         subroutine aside()\nprint *, {aside}\nend subroutine\nend module\n"
    )
}

fn compile(folder: &Sandbox, name: &str, text: &str) -> Outcome {
    folder.write(format!("{name}.f90"), text)?;
    let line = format!("accfc -acc=multicore -c -J modules -I modules {name}.f90");
    folder.write("modules/.keep", "")?;
    folder.run(&line)?.succeeds_quietly().map(drop)
}

fn a_changed_routine_stops_the_link_until_its_callers_are_rebuilt(folder: &Sandbox) -> Outcome {
    let link = "accfc -acc=multicore -Wl,--gc-sections main.o physics.o";
    compile(folder, "physics", &physics("", "1", 0))?;
    compile(folder, "main", MAIN)?;
    compile(folder, "physics", &physics("", "1", 7))?;
    folder.run(link)?.succeeds()?;
    compile(folder, "physics", &physics("", "2", 7))?;
    (folder.run(link)?.fails()?).says("accc_recompile_the_callers_of_answer")?;
    compile(folder, "main", MAIN)?;
    folder.run(link)?.succeeds()?;
    folder.run("./a.out")?.succeeds()?.prints("got 2").map(drop)
}

fn a_changed_constant_reaches_callers_through_another_module(folder: &Sandbox) -> Outcome {
    for value in [1, 2] {
        let text = format!("module constants\ninteger, parameter :: c = {value}\nend module\n");
        compile(folder, "constants", &text)?;
        compile(folder, "physics", &physics("use constants", "c", 0))?;
        if value == 1 {
            compile(folder, "main", MAIN)?;
        }
    }
    let link = folder.run("accfc -acc=multicore main.o physics.o constants.o")?;
    link.fails()?
        .says("accc_recompile_the_callers_of_answer")
        .map(drop)
}

fn a_module_that_gfortran_built_gives_data_but_no_routines(folder: &Sandbox) -> Outcome {
    folder.write("physics.f90", physics("", "1", 0))?;
    folder.write("main.f90", MAIN)?;
    folder.write("data.f90", MAIN.replace("answer()", "scale"))?;
    folder.run("gfortran -c physics.f90")?.succeeds()?;
    let refused = folder.run("accfc -acc=multicore -c main.f90")?.refuses()?;
    refused.says("needs the source of `answer`, which is in the module `physics`")?;
    folder
        .run("accfc -acc=emulate data.f90 physics.o")?
        .succeeds()?;
    folder.run("./a.out")?.succeeds()?.prints("got 3").map(drop)
}

fn a_build_without_acc_removes_the_summary(folder: &Sandbox) -> Outcome {
    compile(folder, "physics", &physics("", "1", 0))?;
    folder
        .run("accfc -c -J modules physics.f90")?
        .succeeds_quietly()?;
    folder.write("main.f90", MAIN)?;
    let refused = folder
        .run("accfc -acc=multicore -c -I modules main.f90")?
        .refuses()?;
    refused
        .says("compile `physics` with accc, with -acc")
        .map(drop)
}

fn a_private_variable_is_not_said_to_be_passed(folder: &Sandbox) -> Outcome {
    let text = physics("", "scale", 0).replace("integer, public", "integer");
    folder.write(
        "physics.f90",
        text.replace("answer()\n", "answer()\n!$acc routine seq\n"),
    )?;
    let built = folder
        .run("accfc -acc=multicore -c physics.f90")?
        .succeeds()?;
    built
        .says("only regions in `physics` can call the routine")
        .map(drop)
}

fn other_default_kinds_keep_a_summary_from_being_used(folder: &Sandbox) -> Outcome {
    compile(folder, "physics", &physics("", "1", 0))?;
    folder.write("main.f90", MAIN)?;
    let build = folder.run("accfc -acc=multicore -r8 -I modules -c main.f90")?;
    build.refuses()?.says("the same default kinds").map(drop)
}

fn openmp_target_data_links_under_acc_alone(folder: &Sandbox) -> Outcome {
    let text = "module state\ninteger :: k = 5\n!$omp declare target(k)\nend module\n\
                use state\nprint '(a,i0)', 'got ', k\nend\n";
    folder.write("state.f90", text)?;
    (folder.run("accfc -acc=multicore -mp -c state.f90")?).succeeds()?;
    folder.run("accfc -acc=multicore state.o")?.succeeds()?;
    folder.run("./a.out")?.succeeds()?.prints("got 5").map(drop)
}

/// gfortran builds a trampoline for it, which needs an executable stack.
fn a_module_may_pass_on_its_internal_procedure(folder: &Sandbox) -> Outcome {
    let text = "module nested\ncontains\nsubroutine apply(f)\ncall f\nend subroutine\n\
                subroutine show(k)\ncall apply(inner)\ncontains\n\
                subroutine inner\nprint '(a,i0)', 'got ', k\nend subroutine\nend subroutine\n\
                end module\nuse nested\ncall show(4)\nend\n";
    for name in ["nested.f90", "nested.F90"] {
        folder.write(name, text)?;
        (folder.run(&format!("accfc -acc=multicore -c {name}"))?).succeeds_quietly()?;
        folder.run("accfc nested.o")?.succeeds()?;
        folder.run("./a.out")?.succeeds()?.prints("got 4")?;
    }
    Ok(())
}

fn a_preprocessed_module_takes_one_run(folder: &Sandbox) -> Outcome {
    folder.write("physics.F90", physics("#define ANSWER 6", "ANSWER", 0))?;
    folder.write("main.f90", MAIN)?;
    let build = folder.run("accfc -acc=emulate -g -v -c physics.F90")?;
    build.succeeds()?.never_says("\"-E\"")?;
    (folder.run("accfc -acc=emulate main.f90 physics.o")?).succeeds_quietly()?;
    folder.run("./a.out")?.succeeds()?.prints("got 6")?;
    folder.write("wrong.F90", "#define TEXT 'a'\nk = TEXT + 1\nend\n")?;
    folder
        .run("accfc -acc -c wrong.F90")?
        .fails()?
        .says("wrong.F90:2")?;
    folder.lacks("wrong.o")
}

fn directives_that_only_preprocessing_shows_are_compiled(folder: &Sandbox) -> Outcome {
    folder.write(
        "main.F90",
        "k = 1\n#include <part.h>\nprint '(a,i0)', 'got ', k\nend\n",
    )?;
    for part in [
        "k = 2\n!$acc serial copyin(k) copyout(j)\nj = k\nk = 3\n!$acc end serial\n",
        "!@acc k = 2\n",
    ] {
        folder.write("part.h", part)?;
        folder.run("accfc -acc=emulate -I. main.F90")?.succeeds()?;
        folder.run("./a.out")?.succeeds()?.prints("got 2")?;
    }
    Ok(())
}
