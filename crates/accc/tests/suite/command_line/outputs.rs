//! What a build leaves on disk, and what it runs to make it.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::sandbox::{Finish, Outcome, Sandbox, require};

super::tests![
    objects_are_reproducible,
    fortran_messages_name_the_source,
    host_fortran_links_without_the_runtime,
    an_interrupt_leaves_nothing,
    host_code_is_read_once,
    old_style_host_code_builds,
    doctor_reports_and_advises,
];

fn objects_are_reproducible(folder: &Sandbox) -> Outcome {
    let sums = crate::sandbox::root().join("examples/build-systems/src/sums.f90");
    folder.write("sums.f90", fs::read(sums)?)?;
    folder.write(
        "plain.f90",
        "module plain\ncontains\nsubroutine s\n!@acc print *, 1\nend\nend\n",
    )?;
    let products = ["sum.o", "sums.o", "sums.accc", "plain.o", "plain.accc"];
    let build = |place: &str| -> Outcome<Vec<Vec<u8>>> {
        fs::create_dir(folder.path(place))?;
        let mut command =
            folder.line("accc -acc=gpu,emulate,multicore -gpu=cc90 -g -c sum.c sums.f90 plain.f90");
        command
            .env("XDG_CACHE_HOME", folder.path(place))
            .env("TMPDIR", folder.path(place))
            .finish()?
            .succeeds()?;
        Ok(Result::from_iter(
            products.map(|name| fs::read(folder.path(name))),
        )?)
    };
    let (first, second) = (build("one")?, build("another")?);
    let changed = (0..products.len()).find(|&index| first[index] != second[index]);
    require(changed.is_none(), || {
        format!("{:?} differs", changed.map(|index| products[index]))
    })
}

fn fortran_messages_name_the_source(folder: &Sandbox) -> Outcome {
    for line in ["!$acc wait", "!@acc continue"] {
        let text = format!(
            "real, allocatable :: a(:)\nn = 2**30\n{line}\nallocate (a(n * 2_8**30))\nend\n"
        );
        folder.write("greedy.f90", text)?;
        let build = || -> Outcome<Vec<u8>> {
            folder
                .run("accfc -acc=emulate -g -c greedy.f90")?
                .succeeds()?;
            Ok(fs::read(folder.path("greedy.o"))?)
        };
        require(build()? == build()?, || {
            format!("the objects with {line} differ")
        })?;
        folder.run("accfc greedy.o -o greedy")?.succeeds()?;
        let run = folder.run("./greedy")?;
        run.fails()?.says("file 'greedy.f90'")?;
    }
    Ok(())
}

/// The same object still finds the device's data in a program that has the runtime.
fn host_fortran_links_without_the_runtime(folder: &Sandbox) -> Outcome {
    let library = "subroutine apply(z, add)
  complex :: z(2)
  real :: steps(2)
  interface
    subroutine add(line, more)
      real :: line(:)
      real, contiguous :: more(:)
    end
  end interface
  steps = 1
  call add(z%im, steps(1:2:1))
end
";
    let program = "subroutine add(line, more)
  real :: line(:)
  real, contiguous :: more(:)
  !$acc kernels present(line)
  line = line + more
  !$acc end kernels
end
complex :: z(2) = 0
external add
!$acc data copy(z)
call apply(z, add)
!$acc end data
if (any(z /= (0, 1))) stop 1
end
";
    folder.write("library.f90", library)?;
    folder.write("program.f90", program)?;
    folder
        .run("accfc -acc=emulate -S library.f90")?
        .succeeds()?;
    folder
        .run("accfc -acc=emulate -c library.f90")?
        .succeeds()?;
    for compiler in ["gfortran", "accfc -acc=emulate"] {
        folder
            .run(&format!("{compiler} program.f90 library.o -o program"))?
            .succeeds()?;
        folder.run("./program")?.succeeds()?;
    }
    Ok(())
}

fn an_interrupt_leaves_nothing(folder: &Sandbox) -> Outcome {
    // A compiler that has written half its output when accc, its parent, is told to stop.
    let script = "#!/bin/sh\n[ \"$1\" = -dumpversion ] && exit\necho half > caller.o\nkill -TERM $PPID\nexec sleep 60\n";
    folder.write("slow", script)?;
    fs::set_permissions(folder.path("slow"), fs::Permissions::from_mode(0o755))?;
    fs::create_dir(folder.path("scratch"))?;
    let mut build = folder.line("accc -acc=host -c caller.c");
    build
        .env("ACCC_CC", "./slow")
        .env("TMPDIR", folder.path("scratch"));
    build
        .finish()?
        .fails()?
        .expect(|run| run.stderr.is_empty(), "no message")?;
    folder.lacks("caller.o")?;
    let left = fs::read_dir(folder.path("scratch"))?.next();
    require(left.is_none(), || format!("{left:?} was left"))
}

fn host_code_is_read_once(folder: &Sandbox) -> Outcome {
    let build = folder.run("accc -acc -v -MD -MP -c caller.c")?.succeeds()?;
    build.never_says("\"-E\"")?;
    let rule = folder.read("caller.d")?;
    require(rule.contains("stdio.h:") && !rule.contains("accc"), || {
        rule.clone()
    })?;

    // Neither a system header nor silenced warnings can hide a directive.
    let silence = "#pragma GCC diagnostic ignored \"-Wunknown-pragmas\"\n";
    folder.write(
        "system/fill.h",
        silence.to_owned() + &folder.read("fill.c")?,
    )?;
    folder.write("hidden.c", "#include <fill.h>\n")?;
    let build = folder.run("accc -acc=host -w -Minfo=accel -isystem system -c hidden.c")?;
    build.succeeds()?.says("Generating")?.never_says("poison")?;
    Ok(())
}

fn old_style_host_code_builds(folder: &Sandbox) -> Outcome {
    folder.write("twin.c", "int shared;\n")?;
    folder
        .run("accc -acc=emulate -w old_style.c twin.c")?
        .succeeds_quietly()?;
    folder.run("./a.out")?.succeeds()?;
    let fortran = "integer, static :: a$b\nreal x(4)\na$b = 3\n!$acc kernels\nx = 2\n!$acc end kernels\n\
                   print '(i, f,)', a$b, x(4)\nend\n";
    folder.write("old.f90", fortran)?;
    folder
        .run("accfc -acc=emulate old.f90")?
        .succeeds_quietly()?;
    folder.run("./a.out")?.succeeds()?.prints("3      2.0")?;
    Ok(())
}

fn doctor_reports_and_advises(folder: &Sandbox) -> Outcome {
    let mut doctor = folder.line("accc doctor");
    doctor
        .env("ACCC_FC", "absent")
        .env("ACCC_NVRTC", folder.path("nowhere"));
    let run = doctor
        .finish()?
        .succeeds_quietly()?
        .prints("runs with -acc=emulate")?;
    run.prints("apt install gfortran")?.prints("pip install")?;
    doctor
        .env("ACCC_CXX", "true")
        .finish()?
        .refuses()?
        .prints("FAILED")?;
    Ok(())
}
