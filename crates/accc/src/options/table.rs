//! Every gcc- and pgcc-style flag, in the one table that also gives `--help`.

use std::fmt::Write;

use super::Mode;

/// How a flag takes its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Bare,
    /// Anything may follow in the same word: `-O2`.
    Prefix,
    /// Bare, or followed by `=` and a list.
    List,
    /// In the same word or the next: `-Idir`, `-I dir`.
    Value,
}

/// The steps of the host compiler that see a flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    /// Every step that reads the user's source.
    Source,
    /// Those and the link.
    Code,
    /// The one step that reports on the user's source.
    Warning,
    Dependency,
    /// `-E` alone.
    Listing,
    Fortran,
    Link,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Pass(Group),
    /// Stands for another flag of the table.
    Alias(&'static str),
    Stop(Mode),
    /// Prints dependencies in place of compiling.
    ListDependencies,
    Output,
    Acc,
    NoAcc,
    Accelerator,
    Gpu,
    Info,
    OpenMp,
    Fast,
    Ieee,
    CudaFortran,
    ModuleFolder,
    Verbose,
}

pub struct Flag {
    /// Spellings, separated by spaces.
    names: &'static str,
    pub shape: Shape,
    pub effect: Effect,
    /// What `--help` shows after the last spelling.
    value: &'static str,
    help: &'static str,
}

use Effect::*;
use Group::*;
use Shape::*;

const fn flag(
    names: &'static str,
    shape: Shape,
    value: &'static str,
    effect: Effect,
    help: &'static str,
) -> Flag {
    Flag {
        names,
        shape,
        effect,
        value,
        help,
    }
}

#[rustfmt::skip]
static FLAGS: &[Flag] = &[
    flag("-acc", List, "[=LIST]", Acc, "Compile directives for gpu, multicore, host or emulate [default: gpu,multicore]"),
    flag("-fopenacc", Bare, "", Alias("-acc"), "Same as -acc"),
    flag("-noacc -fno-openacc", Bare, "", NoAcc, "Ignore directives, with no note"),
    flag("-ta", List, "=LIST", Accelerator, "Older form of -acc and -gpu: tesla[:ccXY], multicore, host"),
    flag("-gpu", List, "=LIST", Gpu, "ccXY, ccall, ccall-major, ccnative, fastmath, [no]fma, [no]flushz, [no]lineinfo, maxregcount:N"),
    flag("-Minfo", List, "[=LIST]", Info, "With accel or all, report what was done with each region"),
    flag("-mp", List, "", OpenMp, "Compile OpenMP directives for the host; same as -fopenmp"),
    flag("-c", Bare, "", Stop(Mode::Compile), "Compile, but do not link"),
    flag("-E", Bare, "", Stop(Mode::Preprocess), "Only preprocess"),
    flag("-fsyntax-only", Bare, "", Stop(Mode::Check), "Only check and report"),
    flag("-o", Value, " FILE", Output, "Name the output"),
    flag("-v", Bare, "", Verbose, "Print each command that is run"),
    flag("-I -isystem -iquote -idirafter", Value, " DIR", Pass(Source), "Search DIR for headers and modules"),
    flag("-D -U", Value, " NAME", Pass(Source), "Define or undefine a macro"),
    flag("-include -imacros", Value, " FILE", Pass(Source), "Read FILE first"),
    flag("-std=", Prefix, "NAME", Pass(Source), "Choose the language standard"),
    flag("-ansi -nostdinc -pipe", Bare, "", Pass(Source), "As with gcc"),
    flag("-Wp,", Prefix, "LIST", Pass(Source), "Pass options to the preprocessor"),
    flag("-P -C -dM -dD", Bare, "", Pass(Listing), "Shape the output of -E"),
    flag("-M -MM", Bare, "", ListDependencies, "Only print a rule for make"),
    flag("-MD -MMD -MP -MG", Bare, "", Pass(Dependency), "Write a rule for make while compiling"),
    flag("-MF -MT -MQ", Value, " NAME", Pass(Dependency), "Name that rule's file or target"),
    flag("-J", Value, " DIR", Pass(Fortran), "Write Fortran modules to DIR"),
    flag("-cpp -nocpp", Bare, "", Pass(Fortran), "Preprocess Fortran or not, whatever its extension"),
    flag("-module", Value, " DIR", ModuleFolder, "Same as -J"),
    flag("-Mpreprocess", Bare, "", Alias("-cpp"), "Same as -cpp"),
    flag("-Mfree -Mfreeform", Bare, "", Alias("-ffree-form"), "Read Fortran in free form, whatever its extension"),
    flag("-Mfixed -Mnofreeform", Bare, "", Alias("-ffixed-form"), "Read Fortran in fixed form"),
    flag("-r8 -Mr8", Bare, "", Alias("-fdefault-real-8 -fdefault-double-8"), "Make Fortran's default reals 8 bytes wide"),
    flag("-i8 -Mi8", Bare, "", Alias("-fdefault-integer-8"), "Make Fortran's default integers and logicals 8 bytes wide"),
    flag("-Mextend", Bare, "", Alias("-ffixed-line-length-132"), "Read 132 columns of fixed form"),
    flag("-cuda -Mcuda", List, "", CudaFortran, "Accepted for `use cudafor`, which needs no flag; kernels in CUDA Fortran are refused"),
    flag("-O", Prefix, "LEVEL", Pass(Code), "Optimise host code; regions are always optimised"),
    flag("-fast -fastsse", Bare, "", Fast, "-O3 for any CPU; the GPU may take 1/sqrt(x) within 2 ulp"),
    flag("-Kieee", Bare, "", Ieee, "Keep IEEE division and square roots under -fast"),
    flag("-g", Prefix, "[LEVEL]", Pass(Code), "Add debug information, and line numbers for the GPU"),
    flag("-gopt", Bare, "", Alias("-g"), "Same as -g"),
    flag("-f -m", Prefix, "NAME", Pass(Code), "Pass a code generation option to the host compiler"),
    flag("-Wa,", Prefix, "LIST", Pass(Code), "Pass options to the assembler"),
    flag("-pthread -pg --coverage", Bare, "", Pass(Code), "As with gcc"),
    flag("-W", Prefix, "NAME", Pass(Warning), "Choose gcc's warnings; -Werror and -Wno-CODE apply to accc's too"),
    flag("-pedantic -pedantic-errors", Bare, "", Pass(Warning), "As with gcc"),
    flag("-w", Bare, "", Pass(Warning), "Print no warnings"),
    flag("-L", Value, " DIR", Pass(Link), "Search DIR for libraries"),
    flag("-l", Value, " NAME", Pass(Link), "Link a library"),
    flag("-Wl,", Prefix, "LIST", Pass(Link), "Pass options to the linker"),
    flag("-Xlinker", Value, " OPTION", Pass(Link), "Pass one option to the linker"),
    flag("-shared", Bare, "", Pass(Link), "Make a shared library"),
    flag("-rdynamic -pie -no-pie -s", Bare, "", Pass(Link), "As with gcc"),
    flag("-static-libgcc -static-libgfortran -static-libstdc++", Bare, "", Pass(Link), "As with gcc"),
];

fn spellings() -> impl Iterator<Item = (&'static str, &'static Flag)> {
    (FLAGS.iter()).flat_map(|flag| flag.names.split(' ').map(move |name| (name, flag)))
}

/// The longest spelling that fits the word, and its flag.
pub fn find(word: &[u8]) -> Option<(&'static str, &'static Flag)> {
    spellings()
        .filter(|(name, flag)| {
            word.strip_prefix(name.as_bytes())
                .is_some_and(|rest| match flag.shape {
                    Bare => rest.is_empty(),
                    List => matches!(rest, [] | [b'=', ..]),
                    // `-gpus=cc90` is a slip, not a debug level.
                    Prefix => *name != "-g" || !rest.starts_with(b"p"),
                    Value => true,
                })
        })
        .max_by_key(|(name, _)| name.len())
}

/// "; did you mean …?" for the candidate nearest to a mistyped word, if one is near.
pub fn suggestion<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let word = word.to_lowercase();
    (candidates.into_iter())
        .map(|name| {
            (
                strsim::damerau_levenshtein(&word, &name.to_lowercase()),
                name,
            )
        })
        .filter(|(distance, name)| *distance <= name.len() / 3)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, name)| format!("; did you mean `{name}`?"))
}

pub fn unknown(word: &str) -> String {
    let name = word.split('=').next().unwrap_or(word);
    let hint = suggestion(name, spellings().map(|(name, _)| name));
    let hint = hint.unwrap_or_else(|| "; --help lists the flags".to_owned());
    format!("unknown flag `{word}`{hint}")
}

pub fn help() -> String {
    const COLUMN: usize = 24;
    let mut text = String::from("Flags:\n");
    for flag in FLAGS {
        let mut usage = flag.names.replace(' ', ", ") + flag.value;
        if usage.len() > COLUMN {
            usage += &format!("\n  {:COLUMN$}", "");
        }
        let _ = writeln!(text, "  {usage:COLUMN$}  {}", flag.help);
    }
    text
}
