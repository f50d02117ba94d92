//! Builds that should work.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::thread;

use crate::sandbox::{self, Finish, Outcome, Sandbox, require};

super::tests![
    help_and_version,
    each_target_reports_itself,
    api_calls_without_directives_see_the_target,
    plain_acc_runs_with_or_without_a_gpu,
    plain_acc_without_nvrtc_builds_for_multicore,
    directives_are_ignored_without_acc,
    objects_archives_and_sources_mix,
    shared_library,
    fortran_objects_link_from_c,
    cxx_driver_reads_c_files_as_cxx,
    cxx_links_with_c_and_fortran,
    unused_fortran_in_an_archive_needs_no_gfortran,
    fortran_has_macros_includes_and_the_module,
    fortran_directives_in_included_files,
    preprocessing_defines_openacc,
    directives_from_headers_and_macros,
    strict_warnings_stay_clean,
    dependency_files,
    precompiled_headers_keep_their_directives,
    openmp_beside_openacc,
    link_time_optimisation,
    emit_source,
    written_arrays_bypass_the_read_only_cache,
    arrays_written_across_barriers_escape,
    odd_paths,
    minfo_layout,
    output_to_dev_null,
    parallel_builds_share_a_new_cache,
    works_without_a_usable_home,
    other_host_compiler,
];

fn help_and_version(folder: &Sandbox) -> Outcome {
    folder
        .run("accc --help")?
        .succeeds()?
        .prints("-acc[=LIST]")?
        .prints("--emit-source=DIR")?;
    for name in ["accc", "accfc", "accxx"] {
        let version = format!("{name} {}", env!("CARGO_PKG_VERSION"));
        folder
            .run(&format!("{name} --version"))?
            .succeeds()?
            .prints(&version)?;
    }
    Ok(())
}

fn each_target_reports_itself(folder: &Sandbox) -> Outcome {
    for (flag, place) in [
        ("-acc=emulate", "device"),
        ("-ta=multicore", "host"),
        ("-acc=host", "host"),
    ] {
        folder
            .run(&format!("accc {flag} sum.c"))?
            .succeeds_quietly()?;
        folder
            .run("./a.out")?
            .succeeds_quietly()?
            .prints(&format!("5050 on the {place}"))?;
    }
    Ok(())
}

fn api_calls_without_directives_see_the_target(folder: &Sandbox) -> Outcome {
    let in_c = "#include <openacc.h>\nint main(void) { return acc_get_device_type() == acc_device_host; }\n";
    let in_fortran = "USE OpenACC\nif (acc_get_device_type() == acc_device_host) stop 1\nend\n";
    for (name, text) in [("api.c", in_c), ("api.cpp", in_c), ("api.f90", in_fortran)] {
        folder.write(name, text)?;
        folder
            .run(&format!("accc -acc=emulate {name}"))?
            .succeeds_quietly()?;
        folder.run("./a.out")?.succeeds_quietly()?;
    }
    Ok(())
}

fn plain_acc_runs_with_or_without_a_gpu(folder: &Sandbox) -> Outcome {
    folder
        .run("accc -acc -fast sum.c -o either")?
        .succeeds_quietly()?;
    folder
        .run("accc -acc=gpu sum.c -o only")?
        .succeeds_quietly()?;
    let without_gpu = |line| folder.line(line).env("CUDA_VISIBLE_DEVICES", "").finish();
    without_gpu("./either")?
        .succeeds()?
        .prints("5050 on the host")?
        .says_in_one_line("GPU")?;
    without_gpu("./only")?.fails()?.says("GPU")?;
    if sandbox::can_run("gpu") {
        folder
            .run("./either")?
            .succeeds_quietly()?
            .prints("5050 on the device")?;
    }
    Ok(())
}

fn plain_acc_without_nvrtc_builds_for_multicore(folder: &Sandbox) -> Outcome {
    let without_nvrtc = |line| {
        folder
            .line(line)
            .env("ACCC_NVRTC", folder.path("nowhere"))
            .finish()
    };
    without_nvrtc("accc -acc sum.c fill.c")?
        .succeeds()?
        .says_in_one_line("NVRTC")?;
    folder
        .run("./a.out")?
        .succeeds_quietly()?
        .prints("5050 on the host")?;
    without_nvrtc("accc -acc=gpu sum.c")?
        .refuses()?
        .says("install the CUDA toolkit")?;
    folder.lacks("a.out")
}

fn directives_are_ignored_without_acc(folder: &Sandbox) -> Outcome {
    folder
        .run("accc -Wall -Werror sum.c")?
        .succeeds()?
        .says_in_one_line("ignored without -acc")?;
    folder
        .run("./a.out")?
        .succeeds_quietly()?
        .prints("5050 on the host")?;
    folder.run("accc -noacc -c sum.c")?.succeeds_quietly()?;
    folder.run("accc -c caller.c")?.succeeds_quietly()?;
    Ok(())
}

fn objects_archives_and_sources_mix(folder: &Sandbox) -> Outcome {
    folder
        .run("accc -acc=emulate -g -c fill.c")?
        .succeeds_quietly()?;
    folder.run("ar rcs libfill.a fill.o")?.succeeds()?;
    folder.run("gcc -c caller.c")?.succeeds()?;
    for inputs in [
        "caller.o fill.o",
        "-acc=emulate caller.c libfill.a",
        "caller.o -L . -l fill",
    ] {
        folder.run(&format!("accc {inputs}"))?.succeeds_quietly()?;
        let run = folder.line("./a.out").env("NV_ACC_NOTIFY", "1").finish()?;
        run.succeeds()?.prints("last 9")?.says("launch")?;
    }
    Ok(())
}

fn shared_library(folder: &Sandbox) -> Outcome {
    folder
        .run("accc -acc=emulate -shared -fPIC fill.c -o libfill.so")?
        .succeeds_quietly()?;
    folder
        .run("gcc caller.c -L. -lfill -Wl,-rpath,$ORIGIN")?
        .succeeds()?;
    folder.run("./a.out")?.succeeds()?.prints("last 9")?;
    Ok(())
}

fn fortran_objects_link_from_c(folder: &Sandbox) -> Outcome {
    folder
        .run("accfc -acc=emulate -std=f2003 -c fill.f90")?
        .succeeds_quietly()?;
    folder.run("ar rcs libfill.a fill.o")?.succeeds()?;
    for inputs in ["fill.o", "-L. -lfill"] {
        folder
            .run(&format!("accc -acc=emulate caller.c {inputs}"))?
            .succeeds_quietly()?;
        folder
            .run("./a.out")?
            .succeeds()?
            .prints("filled in Fortran")?
            .prints("last 9")?;
    }
    Ok(())
}

fn cxx_driver_reads_c_files_as_cxx(folder: &Sandbox) -> Outcome {
    folder.write(
        "five.c",
        "#include <iostream>\nint main() { std::cout << 2 + 3; }",
    )?;
    folder
        .run("accxx -acc=multicore five.c")?
        .succeeds_quietly()?;
    folder.run("./a.out")?.succeeds()?.prints("5").map(drop)
}

fn cxx_links_with_c_and_fortran(folder: &Sandbox) -> Outcome {
    folder.write(
        "caller.cpp",
        format!("#include <iostream>\n{}", folder.read("caller.c")?),
    )?;
    for other in ["-x c fill.c", "fill.f90"] {
        folder
            .run(&format!("accxx -acc=multicore caller.cpp {other}"))?
            .succeeds_quietly()?;
        folder.run("./a.out")?.succeeds()?.prints("last 9")?;
    }
    Ok(())
}

fn precompiled_headers_keep_their_directives(folder: &Sandbox) -> Outcome {
    let header = "static inline int kept_on_host(void) {\nint value[1] = {1};\n\
                  #pragma acc serial copyin(value)\nvalue[0] = 2;\nreturn value[0];\n}\n";
    folder.write("all.h", header)?;
    folder.write(
        "forced.c",
        "int main(void) { return kept_on_host() - 1; }\n",
    )?;
    folder.write("named.c", "#include <all.h>\n#include \"forced.c\"\n")?;
    let mut ways = vec![
        ("accc", "all.h"),
        ("accc", "-x c-header -o all.h.gch -c all.h"),
    ];
    if !crate::programs::may_skip_cxx() {
        ways.push(("accxx", "-x c++-header all.h -o all.h.gch"));
    }
    for (driver, precompile) in ways {
        let flags = "-acc=emulate -I. -Wall -Winvalid-pch -Wno-result-discarded";
        folder
            .run(&format!("{driver} {flags} {precompile}"))?
            .succeeds_quietly()?;
        for source in ["-include all.h forced.c", "named.c"] {
            folder
                .run(&format!("{driver} {flags} {source}"))?
                .succeeds_quietly()?;
            folder.run("./a.out")?.succeeds()?;
        }
        folder.run("rm all.h.gch")?.succeeds()?;
    }
    Ok(())
}

fn unused_fortran_in_an_archive_needs_no_gfortran(folder: &Sandbox) -> Outcome {
    folder.write("greet.f90", "subroutine greet\nprint *, 'hello'\nend\n")?;
    folder.run("accfc -c greet.f90")?.succeeds()?;
    folder.run("ar rc libgreet.a greet.o")?.succeeds()?;
    let mut link = folder.line("accc -acc=multicore caller.c fill.c libgreet.a");
    link.env("ACCC_FC", "./absent")
        .finish()?
        .succeeds_quietly()?;
    folder.run("./a.out")?.succeeds()?.prints("last 9")?;
    Ok(())
}

fn fortran_has_macros_includes_and_the_module(folder: &Sandbox) -> Outcome {
    folder.write("src/version.F90", folder.read("version.F90")?)?;
    folder.write("src/size.inc", "integer, parameter :: n = 4\n")?;
    folder
        .run("accfc -acc=emulate src/version.F90")?
        .succeeds_quietly()?;
    folder.run("./a.out")?.succeeds()?.prints("202506 F")?;
    Ok(())
}

fn fortran_directives_in_included_files(folder: &Sandbox) -> Outcome {
    folder.write(
        "main.f90",
        "include 'outer.inc'\nsubroutine last\n!$acc wait\nend\n",
    )?;
    folder.write("inc/outer.inc", "  INCLUDE \"fill.f90\" ! the region")?;
    let build = folder.run("accfc -acc=emulate -Minfo=accel -Iinc main.f90 caller.c")?;
    build.succeeds()?.says("fill:\n      6, Generating")?;
    let run = folder.line("./a.out").env("NV_ACC_NOTIFY", "1").finish()?;
    run.succeeds()?.prints("last 9")?.says("fill.f90")?;
    Ok(())
}

fn preprocessing_defines_openacc(folder: &Sandbox) -> Outcome {
    folder.write("text.c", "_OPENACC _REENTRANT NAME GONE\n")?;
    let flags = "-E -P -D NAME=1 -DGONE -UGONE text.c";
    folder
        .run(&format!("accc -acc {flags}"))?
        .succeeds_quietly()?
        .prints("202506 _REENTRANT 1 GONE")?;
    folder
        .run(&format!("accc {flags}"))?
        .succeeds_quietly()?
        .prints("_OPENACC _REENTRANT 1 GONE")?;
    Ok(())
}

fn directives_from_headers_and_macros(folder: &Sandbox) -> Outcome {
    folder.write("include/wait.h", "#define ACC(text) _Pragma(#text)\n")?;
    let loop_with_macro = folder
        .read("fill.c")?
        .replace("#pragma acc", "ACC(acc")
        .replace("])", "]))");
    folder.write("hidden.c", format!("#include <wait.h>\n{loop_with_macro}"))?;
    folder
        .run("accc -acc=gpu -Minfo=accel -Iinclude -c hidden.c")?
        .succeeds()?
        .says("copyout(a")?;
    Ok(())
}

fn strict_warnings_stay_clean(folder: &Sandbox) -> Outcome {
    let strict = "accc -acc=multicore -Wall -Wextra -pedantic -Werror -c";
    folder
        .run(&format!("{strict} -std=c99 sum.c"))?
        .succeeds_quietly()?;
    folder.write("old.c", "#include <openacc.h>\n")?;
    folder
        .run(&format!("{strict} -std=c89 old.c"))?
        .succeeds_quietly()?;
    folder.write(
        "loose.c",
        folder.read("fill.c")? + "int f(int a, unsigned b) { return a < b; }\n",
    )?;
    folder
        .run(&format!("{strict} loose.c"))?
        .refuses()?
        .says("loose.c:7:")?
        .says("sign-compare")?;
    Ok(())
}

fn dependency_files(folder: &Sandbox) -> Outcome {
    folder.write("out/size.h", "")?;
    for (flags, file, target) in [
        (
            "-c fill.c -o out/x.o -MMD -MP",
            "out/x.d",
            "out/x.o: fill.c",
        ),
        ("-c caller.c -MMD", "caller.d", "caller.o: caller.c"),
        ("-c fill.c -MD -MF rule -MT all", "rule", "all: fill.c"),
        ("fill.c -MM -o listing", "listing", "fill.o: fill.c"),
    ] {
        folder
            .run(&format!("accc -acc=host -include out/size.h {flags}"))?
            .succeeds_quietly()?;
        let rule = folder.read(file)?;
        require(
            rule.starts_with(target) && rule.contains("out/size.h"),
            || format!("{flags}: {rule}"),
        )?;
    }
    Ok(())
}

fn openmp_beside_openacc(folder: &Sandbox) -> Outcome {
    let count = "#define TEAM 3\nint main(void) { double a[2]; int n = 0; fill(2, a);\n\
                 #pragma omp parallel num_threads(TEAM) reduction(+:n)\nn++;\nreturn n + a[1] != 4; }\n";
    folder.write("both.c", folder.read("fill.c")? + count)?;
    folder
        .run("accc -acc=multicore -mp both.c")?
        .succeeds_quietly()?;
    folder.run("./a.out")?.succeeds()?;
    Ok(())
}

fn link_time_optimisation(folder: &Sandbox) -> Outcome {
    folder
        .run("accc -acc=emulate -O2 -g3 -flto caller.c fill.c")?
        .succeeds_quietly()?;
    folder.run("./a.out")?.succeeds()?.prints("last 9")?;
    Ok(())
}

fn emit_source(folder: &Sandbox) -> Outcome {
    let build = folder.run("accc -acc -gpu=cc90,cc35 -c fill.c --emit-source=kept/here")?;
    build
        .succeeds()?
        .says_in_one_line("cannot compile for cc35")?;
    for (file, text) in [
        ("fill.device.cu", "fill_"),
        ("fill.device.ptx", ".target sm_75"),
        ("fill.sm_90.cubin", "ELF"),
        ("fill.stub.c", "accc_rt_launch"),
        ("fill.host.i", "void fill(int n, double *a)"),
        ("accc_device.cuh", "#"),
    ] {
        let kept = folder.read(format!("kept/here/{file}"))?;
        require(kept.contains(text), || format!("{file} lacks `{text}`"))?;
    }
    Ok(())
}

fn written_arrays_bypass_the_read_only_cache(folder: &Sandbox) -> Outcome {
    folder.run("accc -acc -gpu=keep -c choices.c")?.succeeds()?;
    let ptx = folder.read("choices.device.ptx")?;
    for (load, is_wanted) in [("u32", false), ("f32", true), ("u16", true)] {
        let is_there = ptx.contains(&format!("ld.global.nc.{load}"));
        require(is_there == is_wanted, || format!("loads of {load}:\n{ptx}"))?;
    }
    Ok(())
}

fn arrays_written_across_barriers_escape(folder: &Sandbox) -> Outcome {
    folder
        .run("accc -acc -gpu=keep -c barriers.c")?
        .succeeds()?;
    let code = folder.read("barriers.device.cu")?;
    for (array, is_wanted) in [("weights", false), ("rows", true), ("marks", true)] {
        let is_there = code.contains(&format!("accc_heed_barriers({array})"));
        require(is_there == is_wanted, || format!("{array}:\n{code}"))?;
    }
    Ok(())
}

fn odd_paths(folder: &Sandbox) -> Outcome {
    let source = OsStr::from_bytes(b"a \"b\" \\ c/-caf\xe9 $(x), 100%s ??/.c d.c");
    folder.write(source, folder.read("sum.c")?)?;
    folder.write("t m,p=\"/placeholder", "")?;
    let mut build = folder.line("accc -acc=gpu,emulate -g -o program");
    build
        .arg(source)
        .env("TMPDIR", folder.path("t m,p=\""))
        .finish()?
        .succeeds_quietly()?;
    folder
        .program_on("emulate")
        .finish()?
        .succeeds()?
        .prints("5050")?;
    let mut left = fs::read_dir(folder.path("t m,p=\""))?.flatten();
    let ours = left.find(|entry| entry.file_name().as_bytes().starts_with(b"accc"));
    require(ours.is_none(), || format!("{ours:?} was left"))
}

fn minfo_layout(folder: &Sandbox) -> Outcome {
    let run = folder
        .run("accc -acc=gpu -Minfo=accel -c fill.c")?
        .succeeds()?;
    run.says("fill:\n      3, Generating ")?
        .says("\n          4, #pragma acc loop gang")?;
    Ok(())
}

fn output_to_dev_null(folder: &Sandbox) -> Outcome {
    // Through a link, so that a fault here cannot remove the real one.
    std::os::unix::fs::symlink("/dev/null", folder.path("null"))?;
    folder
        .run("accc -acc=host -c fill.c -o null")?
        .succeeds_quietly()?;
    folder.write("bad.c", folder.read("fill.c")? + "int;;(\n")?;
    folder.run("accc -acc=host -c bad.c -o null")?.refuses()?;
    require(folder.path("null").is_symlink(), || {
        "the output was replaced".to_owned()
    })
}

fn parallel_builds_share_a_new_cache(folder: &Sandbox) -> Outcome {
    let build = |index| {
        let mut command = folder.line(&format!("accc -acc=host caller.c fill.f90 -o p{index}"));
        command
            .env("XDG_CACHE_HOME", folder.path("cache"))
            .finish()?
            .succeeds_quietly()?;
        folder
            .run(&format!("./p{index}"))?
            .succeeds()?
            .prints("last 9")
            .map(drop)
    };
    thread::scope(|scope| {
        let builds = [0, 1, 2, 3].map(|index| scope.spawn(move || build(index)));
        builds
            .into_iter()
            .try_for_each(|build| build.join().unwrap())
    })
}

fn works_without_a_usable_home(folder: &Sandbox) -> Outcome {
    fs::create_dir(folder.path("bin"))?;
    // Not `fs::copy`: a child that another test forks meanwhile would hold the file open for writing.
    folder
        .command("cp")
        .arg(sandbox::driver("accc"))
        .arg("bin")
        .finish()?
        .succeeds()?;
    let mut build = folder.line("bin/accc -acc=multicore sum.c");
    build
        .env_remove("XDG_CACHE_HOME")
        .env("HOME", folder.path("sum.c"))
        .env("TMPDIR", folder.path("bin"));
    build.finish()?.succeeds_quietly()?;
    folder.run("./a.out")?.succeeds()?.prints("5050")?;
    Ok(())
}

fn other_host_compiler(folder: &Sandbox) -> Outcome {
    std::os::unix::fs::symlink(which::which("gcc")?, folder.path("my-gcc"))?;
    let build = |compiler| {
        folder
            .line("accc -acc=multicore -v sum.c")
            .env("ACCC_CC", compiler)
            .finish()
    };
    build("./my-gcc")?
        .succeeds()?
        .says("my-gcc")?
        .never_says("/gcc\"")?;
    build("no-such-gcc")?
        .refuses()?
        .says("cannot find no-such-gcc")?;
    Ok(())
}
