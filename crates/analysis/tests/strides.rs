//! Strides and call summaries, as lowering asks for them.

use accc_analysis::effects::Effects;
use accc_analysis::stride::{Stride, element_stride};
use accc_ir::{ConstructKind, Expr, Loop, Module, StmtKind, visit};
use accc_source::{Report, SourceMap};

/// Gives `check` the loop over `i` and the two sides of the last assignment in it.
fn with_loop<T>(body: &str, check: impl Fn(&Module, &Loop, &Expr, &Expr) -> T) -> T {
    let text = format!(
        "int printf(const char *, ...);\n\
         #pragma acc routine seq\nint elsewhere(int);\n\
         static int square(int x) {{ int both[2] = {{x, x}}; return both[0] * both[1]; }}\n\
         static int first(const int *p) {{ return *p; }}\n\
         static int clear(int *p, int n) {{ return n ? clear(p + 1, n - 1) : (*p = 0); }}\n\
         static int noisy(void) {{ return printf(\"!\"); }}\n\
         void f(int n, int m, int j, int *a, int **rows) {{\n\
         #pragma acc kernels\nfor (int i = 0; i < n; i++) {{ {body} }} }}"
    );
    let mut report = Report::default();
    let (module, _) = accc_front_c::parse(&SourceMap::new("loop.c", text.into()), &mut report)
        .unwrap_or_else(|| panic!("{report:?}"));
    let ConstructKind::Compute(compute) = &module.constructs[0].kind else {
        panic!("no region")
    };
    let (mut counted, mut sides) = (None, None);
    visit::statements(&compute.body, &mut |stmt| match &stmt.kind {
        StmtKind::Loop(found) => counted = Some(found),
        StmtKind::Assign { place, value } => sides = Some((place, value)),
        _ => {}
    });
    let (place, value) = sides.unwrap();
    check(&module, counted.unwrap(), place, value)
}

#[test]
fn strides_follow_the_index() {
    for (body, expected) in [
        ("a[j] = 0;", Stride::Invariant),
        ("a[n - 2 * i] = 0;", Stride::Constant(-2)),
        ("int c = j * n + i; a[c + 1] = 0;", Stride::Constant(1)),
        (
            "int *row = a + i * m; row[j] = 0;",
            Stride::Symbolic { degree: 1 },
        ),
        ("a[(i * n + j) * m] = 0;", Stride::Symbolic { degree: 2 }),
        ("rows[j][i] = 0;", Stride::Constant(1)),
        ("rows[i][j] = 0;", Stride::Irregular),
        ("int c = a[i]; a[c] = 0;", Stride::Irregular),
        ("a[i * i] = 0;", Stride::Irregular),
    ] {
        assert_eq!(
            with_loop(body, |_, counted, place, _| element_stride(
                place,
                counted.index,
                &counted.body
            )),
            expected,
            "{body}"
        );
    }
}

#[test]
fn summaries_see_through_calls() {
    for (value, writes, reads) in [
        ("square(i) + n", false, false),
        ("a[i]", false, true),
        ("first(a)", false, true),
        ("clear(a, 2)", true, false),
        ("noisy()", true, false),
        ("elsewhere(i)", true, true),
    ] {
        let found = with_loop(&format!("j = {value};"), |module, _, _, value| {
            let effects = Effects::of(module);
            (effects.expr_writes(value), effects.expr_reads_memory(value))
        });
        assert_eq!(found, (writes, reads), "{value}");
    }
}
