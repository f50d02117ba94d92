use accc_ir::{ConstructKind, Origin, StubCall, Type};

use super::*;

fn run(source: &str, form: Form) -> (SourceMap, Option<(Module, Host)>, Report) {
    let mut map = SourceMap::new("t.f90", source.into());
    let setting = Setting {
        is_reentrant: false,
        saves_locals: false,
        copies_deeply: false,
        implies_routines: false,
        form,
        kinds: Kinds {
            integer: 4,
            real: 4,
        },
        find: &|_| None,
    };
    let mut report = Report::default();
    let parsed = parse(&mut map, setting, &mut report);
    assert!(parsed.is_some() || report.has_errors(), "{source}");
    (map, parsed.filter(|_| !report.has_errors()), report)
}

fn module(source: &str) -> Module {
    let (_, parsed, report) = run(source, Form::Free);
    parsed.unwrap_or_else(|| panic!("{source}\n{report:?}")).0
}

/// `@` marks where the first error must start.
fn assert_refused(marked: &str, expected: &str) {
    let (_, _, report) = run(&marked.replace('@', ""), Form::Free);
    let is_error = |it: &&accc_source::Diagnostic| it.code != "non-standard";
    let error = report.diagnostics.iter().find(is_error).expect(marked);
    assert!(
        error.message.contains(expected),
        "{marked}: {}",
        error.message
    );
    assert_eq!(
        Some(error.span.range().start),
        marked.find('@'),
        "{marked}: {}",
        error.message
    );
}

/// Whether `t` is dead after a region that stands between `before` and `after`.
fn is_dead(before: &str, after: &str) -> bool {
    let module = module(&format!(
        "subroutine s(a, d)\nreal a(9)\n{before}\n!$acc kernels\nt = 1\nd = 1\n!$acc end kernels\n{after}\nend\n"
    ));
    let dead = module
        .constructs
        .iter()
        .find_map(|construct| match &construct.kind {
            ConstructKind::Compute(compute) => Some(&compute.dead_after),
            _ => None,
        });
    let names: Vec<_> = dead
        .unwrap()
        .iter()
        .map(|&id| &module.variables[id].name)
        .collect();
    assert!(
        names.iter().all(|name| *name == "t"),
        "a dummy argument is never dead"
    );
    !names.is_empty()
}

#[test]
fn a_scalar_assigned_before_every_read_is_dead() {
    for (before, after) in [
        ("", ""),
        ("t = 0; print *, t", ""),
        ("", "t = 2; print *, t"),
        ("integer t", "do t = 1, 3; a(t) = 0; end do; print *, t"),
        ("integer t", "print *, (a(t), t = 1, 3)"),
        ("", "if (d > 0) then; t = 1; else; t = 2; end if; d = t"),
        ("do k = 1, 2; t = 0; d = t", "end do"),
        ("if (d > 0) then", "else; d = t; end if"),
        ("", "d = x%t; print *, 't'"),
        (
            "",
            "!$acc parallel loop private(t)\ndo i = 1, 9; t = i; a(i) = t; end do",
        ),
        ("", "contains\nsubroutine inner; real t; t = 1; d = t; end"),
    ] {
        assert!(is_dead(before, after), "{before} | {after}");
    }
}

#[test]
fn a_scalar_that_may_be_read_is_live() {
    for (before, after) in [
        ("", "t = t + 1"),
        ("", "if (d > 0) t = 2; d = t"),
        ("", "do k = 1, n; t = 2; end do; d = t"),
        ("", "select case (k); case (1); t = 2; end select; d = t"),
        ("", "b: block; if (d > 0) exit b; t = 2; end block b; d = t"),
        ("", "read (*, *, end=9) d; t = 2\n9 d = t"),
        ("", "call f(*9); t = 2\n9 d = t"),
        ("", "if (k) 8, 8, 9\n8 t = 2\n9 d = t"),
        ("9 d = t", "if (d > 0) goto 9"),
        ("do k = 1, 2; d = t", "if (d > 0) cycle; t = 2; end do"),
        ("do while (t > 0)", "end do"),
        ("do 9 k = 1, 2; d = t", "9 continue"),
        ("", "block; real t; t = 2; end block; d = t"),
        ("", "!$acc parallel\nt = 2\n!$acc end parallel\nd = t"),
        ("!$acc data copy(t)", "t = 2\n!$acc end data"),
        ("", "call f(a, t = 1, u = t)"),
        ("real :: t = 0", ""),
        ("save", ""),
        ("data t /0/", ""),
        ("common /c/ u, t", ""),
        ("target t", ""),
        ("namelist /n/ t", "write (*, n)"),
        ("f(x) = x * t", "d = f(1.0)"),
        ("associate (u => t)", "d = u; end associate"),
        ("real t, d", "include 'more.h'"),
        ("", "call inner\ncontains\nsubroutine inner; d = t; end"),
    ] {
        assert!(!is_dead(before, after), "{before} | {after}");
    }
}

#[test]
fn a_name_that_another_file_may_declare_is_refused() {
    let region = |name: &str| format!("!$acc serial\nx = {name}\n!$acc end serial\nend\n");
    let elsewhere = "which may come from the module `other`";
    assert_refused(&format!("use other\nreal x\n{}", region("@y")), elsewhere);
    assert_refused(
        &format!("use other\nreal x\n{}", region("@sqrt(x)")),
        elsewhere,
    );
    assert_refused(
        &format!("use other, only: y => z\n{}", region("@y")),
        elsewhere,
    );
    assert_refused(
        &format!("use other, only: wp\nreal(wp) y\n{}", region("@y")),
        elsewhere,
    );
    assert_refused(
        &format!("module m\nuse other\nend\nuse m\nreal x\n{}", region("@y")),
        elsewhere,
    );
    assert_refused(
        &format!(
            "real y\ncontains\nsubroutine s\nuse other\nreal x\n{}end",
            region("@y")
        ),
        elsewhere,
    );
    assert_refused(
        &format!("include 'a.h'\nreal x\n{}", region("@y")),
        "an `include` file",
    );
    for accepted in [
        "use other, only: z\nuse omp_lib",
        "module m\nuse other\nprivate\nend\nuse m",
    ] {
        assert_eq!(
            module(&format!("{accepted}\n{}", region("sqrt(y)")))
                .constructs
                .len(),
            1
        );
    }
}

#[test]
fn an_external_routine_has_one_list_of_arguments() {
    assert_refused(
        "real x\n!$acc routine(f)\n!$acc serial\ncall f(x)\ncall @f(1)\n!$acc end serial\nend\n",
        "with arguments of other types than before",
    );
}

#[test]
fn a_cray_pointer_to_itself_is_refused() {
    assert_refused(
        "subroutine s(x)\n!$acc routine seq\npointer (c, c)\nx = @c\nend\n",
        "the Cray-pointed variable `c`",
    );
}

#[test]
fn what_grows_without_bound_is_refused() {
    let lines = |count, line: &dyn Fn(usize, usize) -> String| {
        (1..=count).map(|at| line(at, at - 1)).collect::<String>()
    };
    let region = |text: &str| format!("z = 1\n!$acc serial\n{text}\n!$acc end serial\nend\n");
    let calls = lines(99, &|at, before| {
        format!("function f{at}(x)\nf{at} = f{before}(x)\nend\n")
    });
    let doubling = lines(40, &|at, before| {
        format!("g{at}(x) = g{before}(x) + g{before}(-x)\n")
    });
    let nested = lines(24, &|at, before| {
        format!("type t{at}\ntype(t{before}) a, b\nend type\n")
    });
    for (source, expected) in [
        (calls + &region("y = f99(z)"), "passes the limit of 64"),
        (
            format!("g0(x) = x\n{doubling}{}", region("y = g40(z)")),
            "too large",
        ),
        (
            format!(
                "type t0\nreal :: x = 1\nend type\n{nested}type(t24) v\n{}",
                region("v = t24()")
            ),
            "initial values",
        ),
    ] {
        let thread = std::thread::Builder::new().stack_size(64 << 20);
        let report = thread.spawn(move || run(&source, Form::Free).2);
        let report = report.unwrap().join().unwrap();
        assert!(
            report.diagnostics[0].message.contains(expected),
            "{report:?}"
        );
    }
}

#[test]
fn misplaced_directives_are_refused() {
    for (marked, expected) in [
        (
            "x = 1\n@!$acc loop\ndo i = 1, 2\nend do\nend",
            "must be inside a `parallel`",
        ),
        (
            "x = 1\n@!$acc parallel loop\nx = 1\nend",
            "must be followed by a `do` loop",
        ),
        ("x = 1\n@!$acc data\nend", "has no `end data`"),
        ("x = 1\n@!$acc end kernels\nend", "closes no `kernels`"),
        (
            "x = 1\n@!$acc serial\n!$acc end kernels\nend",
            "has no `end serial`",
        ),
        (
            "program p\n@!$acc wait\nreal x\nend",
            "among the executable statements",
        ),
        (
            "module m\n@!$acc wait\nend",
            "among the executable statements",
        ),
        (
            "program p\ncontains\n@!$acc wait\nend",
            "among the executable statements",
        ),
        (
            "module m\n@!$acc routine seq\nend",
            "`routine` with no name must stand in a subroutine",
        ),
        ("x = 1\n@!$acc wait &\nx = 2\nend", "ends with `&`"),
        (
            "x = 1 + &\n@!$acc wait\n2\nend",
            "between the lines of one statement",
        ),
        (
            "do\n!$acc data\n@exit\n!$acc end data\nend do\nend",
            "jumps out of a `data`",
        ),
        (
            "@goto 9\n!$acc data\n9 x = 1\n!$acc end data\nend",
            "jumps into a `data`",
        ),
        (
            "x = 1\n!$acc update &\n  !$acc self(x, &\n!$acc @x(1))\nend",
            "`x` has rank 0",
        ),
    ] {
        assert_refused(marked, expected);
    }
}

#[test]
fn shapes_run_from_the_slowest_dimension() {
    let module = module(
        "subroutine s(a, b, n)\nparameter (m = 2**3)\nreal*8 a(-1:m, 0:n, *), b(2:, :), c(m, 3)\n!$acc update self(a(:, :, 1), b, c)\nend",
    );
    let show = |expr: &accc_ir::Expr| {
        let mut parts = Vec::new();
        expr.walk(&mut |part| {
            parts.extend(part.as_int().map(|value| value.to_string()));
            parts.extend(
                part.as_variable()
                    .map(|id| module.variables[id].name.clone()),
            );
        });
        parts.join("*")
    };
    let [a, b, c] =
        [0, 1, 2].map(|item| &module.variables[module.constructs[0].data[item].variable]);
    let shape = |array: &accc_ir::Variable| -> Vec<_> {
        array
            .shape
            .iter()
            .map(|d| {
                format!(
                    "{} {} {}",
                    show(&d.lower),
                    d.extent.as_ref().map_or("?".into(), show),
                    show(&d.stride)
                )
            })
            .collect()
    };
    assert_eq!(shape(a), ["1 ? 10*size(a,2)", "0 size(a,2) 10", "-1 10 1"]);
    assert_eq!(
        shape(b),
        ["1 size(b,2) stride(b,2)", "2 size(b,1) stride(b,1)"]
    );
    assert_eq!(
        c.ty,
        Type::Array {
            element: Type::F64.into(),
            length: Some(24)
        }
    );
}

#[test]
fn the_splice_keeps_other_text_on_its_lines() {
    let source = "module m\nreal, allocatable :: a(:)\nend\nuse m, b => a\n!$acc kernels loop\ndo i = 1, 2\nb(i) = 0\nend do; first = 1\n!$acc data copy(b) ! c\nsecond = 2 ! kept\n!$acc end data\nend";
    let (map, parsed, _) = run(source, Form::Free);
    let (module, host) = parsed.unwrap();
    let array = module
        .variables
        .iter()
        .find(|(_, variable)| variable.origin == Origin::Host("a".into()));
    let call = |name: &str, end: Option<&str>| StubCall {
        name: name.into(),
        arguments: vec![array.unwrap().0],
        end: end.map(Into::into),
    };
    let text = host.splice(
        &map,
        &module,
        &[call("run", None), call("open", Some("close"))],
    );
    let spliced = SourceMap::new("other", text.clone());
    let text = String::from_utf8(text).unwrap();
    for (statement, line) in [
        ("= loc(b)", 5),
        ("call run", 5),
        ("first = 1", 8),
        ("call open", 9),
        ("second = 2 ! kept", 10),
        ("call close", 11),
    ] {
        let at = text.find(statement).expect(statement);
        let place = spliced.locate(accc_source::Span::new(at..at));
        assert_eq!((place.file, place.line), ("t.f90", line), "{statement}");
    }
    assert!(!text.contains("b(i)") && !text.contains("$acc"));
}

#[test]
fn input_past_a_limit_is_refused() {
    let deep = 3000;
    for body in [
        format!("x = 1{}", " + x".repeat(deep)),
        format!("x = {}x{}", "(".repeat(deep), ")".repeat(deep)),
        format!("x = {}x{}", "(".repeat(40), "**4)".repeat(40)),
        format!("x = max(x{})", ", x".repeat(deep)),
        format!(
            "{}x = 1\n{}",
            "if (x > 0) then\n".repeat(deep),
            "end if\n".repeat(deep)
        ),
    ] {
        let source = format!("x = 0\n!$acc serial\n{body}\n!$acc end serial\nend");
        let thread = std::thread::Builder::new().stack_size(8 << 20);
        let report = thread
            .spawn(move || run(&source, Form::Free).2)
            .unwrap()
            .join()
            .unwrap();
        assert_eq!(report.diagnostics[0].code, "too-complex");
    }
}

/// gfortran would reject most of these first, but nothing here may count on it.
#[test]
fn a_program_with_a_part_cut_out_gives_a_module_or_an_error() {
    let sources = [
        include_str!("../../../testdata/fortran/control_flow.f90"),
        include_str!("../../../testdata/fortran/names.f90"),
    ];
    for source in sources {
        for start in (0..source.len()).step_by(7) {
            let end = (start + 1 + start % 61).min(source.len());
            run(&[&source[..start], &source[end..]].concat(), Form::Free);
        }
    }
}
