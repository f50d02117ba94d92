//! Every gcc- and pgcc-style flag, in the one table that also gives `--help`, the manual page, the
//! shells' completions and `docs/flags.md`.

use super::Mode;

/// How a flag takes its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Bare,
    /// Anything may follow in the same word: `-O2`.
    Prefix,
    /// Bare, or followed by `=` or `:` and a list.
    List,
    /// In the same word or the next: `-Idir`, `-I dir`.
    Value,
    /// In the next word, and passed on so: `-z now`.
    Apart,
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
    /// Every step that reads source in that language, and no other.
    C,
    Cxx,
    Fortran,
    Link,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Pass(Group),
    /// Stands for other flags of the table.
    Alias(&'static str),
    /// Stands for this start of another flag, with the same value.
    Renamed(&'static str),
    /// Asks for what is so anyway, or for tuning that changes no result.
    Accept,
    /// A question for the host compiler.
    Query,
    Version,
    Language,
    Standard,
    Restrict,
    Processor,
    Trap,
    /// Links a library after every input.
    Library(&'static str),
    Stop(Mode),
    /// Prints dependencies in place of compiling.
    ListDependencies,
    Output,
    Acc,
    NoAcc,
    Stdpar,
    NoStdpar,
    CudaLibraries,
    Accelerator,
    Gpu,
    Info,
    OpenMp,
    Fast,
    Relaxed,
    Ieee,
    CudaFortran,
    Targets,
    Help,
    Verbose,
}

pub struct Flag {
    /// Spellings, separated by white space.
    pub names: &'static str,
    pub shape: Shape,
    pub effect: Effect,
    /// What `--help` shows after the last spelling.
    pub value: &'static str,
    pub help: &'static str,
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

pub const LENIENT: &str = "-noswitcherror";

pub struct Section {
    pub title: &'static str,
    pub flags: &'static [Flag],
}

#[rustfmt::skip]
pub static SECTIONS: &[Section] = &[
  Section { title: "OpenACC", flags: &[
    flag("-acc", List, "[=LIST]", Acc, "Compile directives, by default for gpu,multicore"),
    flag("-fopenacc", Bare, "", Alias("-acc"), "Same as -acc"),
    flag("-noacc -fno-openacc", Bare, "", NoAcc, "Ignore directives, with no note"),
    flag("-gpu", List, "=LIST", Gpu, "Choose cards, and options for their code"),
    flag("-ta", List, "=LIST", Accelerator, "Older form of -acc and -gpu: tesla[:OPTIONS], nvidia[,OPTIONS], multicore, host"),
    flag("-target", List, "=LIST", Targets, "Name the targets of -acc and -stdpar: gpu, multicore"),
    flag("-Minfo", List, "[=LIST]", Info, "With accel or all, report what was done with each region"),
    flag("-Mneginfo", List, "[=LIST]", Info, "Report that, and why loops stayed sequential"),
    flag("-fopt-info-omp -fopt-info-optimized-omp -fopt-info-omp-optimized -fopt-info-all-omp -fopt-info-omp-all", Bare, "", Alias("-Minfo=accel"), "Same as -Minfo=accel"),
    flag("-foffload -foffload-options -fopenacc-dim", List, "[=LIST]", Accept, "Accepted; they steer GCC's own offloading, which is not used"),
    flag("-mp", List, "[=multicore|gpu]", OpenMp, "Compile OpenMP directives for the host, as -fopenmp does; with gpu, `omp target` is refused"),
    flag("-nomp", Bare, "", Alias("-fno-openmp"), "Ignore OpenMP directives"),
    flag("-cuda -Mcuda", List, "[=LIST]", CudaFortran, "Accepted for `use cudafor`, with the list of -gpu; kernels in CUDA Fortran are refused"),
    flag("-stdpar", List, "[=gpu|multicore]", Stdpar, "Offload `do concurrent` too; implies -acc and -gpu=mem:managed"),
    flag("-nostdpar", Bare, "", NoStdpar, "Leave `do concurrent` on the host"),
    flag("-cudalib -Mcudalib", List, "[=LIST]", CudaLibraries, "Find the CUDA toolkit's headers, and link its libraries, such as cublas,cufft"),
  ]},
  Section { title: "Steps and files", flags: &[
    flag("-c", Bare, "", Stop(Mode::Compile), "Compile, but do not link"),
    flag("-S", Bare, "", Stop(Mode::Assemble), "Stop at assembly language; only for files without device code"),
    flag("-E", Bare, "", Stop(Mode::Preprocess), "Only preprocess"),
    flag("-fsyntax-only", Bare, "", Stop(Mode::Check), "Only check and report"),
    flag("-o", Value, " FILE", Output, "Name the output"),
    flag("-x", Value, " LANGUAGE", Language, "Read the files after it as c, c++, c++-header, f77, f95, f95-cpp-input and so on; none goes by extension"),
    flag("-v -#", Bare, "", Verbose, "Print each command that is run"),
    flag("-help", Bare, "", Help, "Same as --help"),
    flag(LENIENT, Bare, "", Accept, "Warn of an unknown flag, and go on without it"),
    flag("-V", Bare, "", Version, "Same as --version"),
    flag("-dumpversion -dumpfullversion -dumpmachine -dumpspecs", Bare, "", Query, "Ask the host compiler"),
    flag("-print- --print-", Prefix, "NAME", Query, "Ask the host compiler where its files are"),
  ]},
  Section { title: "Preprocessing", flags: &[
    flag("-I -isystem -iquote -idirafter", Value, " DIR", Pass(Source), "Search DIR for headers and modules"),
    flag("-D -U", Value, " NAME", Pass(Source), "Define or undefine a macro"),
    flag("-include -imacros", Value, " FILE", Pass(Source), "Read FILE first"),
    flag("-nostdinc -undef -pipe", Bare, "", Pass(Source), "As with gcc"),
    flag("-H", Bare, "", Pass(Warning), "List the headers that are read"),
    flag("-Wp,", Prefix, "LIST", Pass(Source), "Pass options to the preprocessor"),
    flag("-Xpreprocessor", Apart, " OPTION", Renamed("-Wp,"), "Pass one"),
    flag("-P -C -CC -dM -dD -dN -dI", Bare, "", Pass(Listing), "Shape the output of -E"),
    flag("-M -MM", Bare, "", ListDependencies, "Only print a rule for make"),
    flag("-MD -MMD -MP -MG", Bare, "", Pass(Dependency), "Write a rule for make while compiling"),
    flag("-MF -MT -MQ", Value, " NAME", Pass(Dependency), "Name that rule's file or target"),
  ]},
  Section { title: "C and C++ (other files ignore these)", flags: &[
    flag("-std= --std=", Prefix, "NAME", Standard, "Choose a standard of C, C++ or Fortran, for the files in that language"),
    flag("-c89 -c99 -c11 -c17 -c18 --c89 --c99 --c11 --c17 --c++03 --c++11 --c++14 --c++17 --c++20 --c++23", Bare, "", Standard, "That standard, with GNU's extensions"),
    flag("-c9x", Bare, "", Alias("-c99"), "Same as -c99"),
    flag("-c1x", Bare, "", Alias("-c11"), "Same as -c11"),
    flag("-ansi", Bare, "", Alias("-std=c90 -std=c++98"), "As with gcc"),
    flag("-Mnostdinc", Bare, "", Alias("-nostdinc"), "Same as -nostdinc"),
    flag("-Mschar", Bare, "", Alias("-fsigned-char"), "Same as -fsigned-char"),
    flag("-Muchar", Bare, "", Alias("-funsigned-char"), "Same as -funsigned-char"),
    flag("-Mfcon", Bare, "", Alias("-fsingle-precision-constant"), "Same as -fsingle-precision-constant"),
    flag("--no_exceptions", Bare, "", Alias("-fno-exceptions"), "Same as -fno-exceptions"),
    flag("--restrict", Bare, "", Restrict, "Take C's `restrict` as a keyword in C++"),
    flag("--exceptions --gnu -Masmkeyword -Mm128", Bare, "", Accept, "Accepted; the host compiler has these already"),
    flag("-fgnu89-inline -Wstrict-prototypes -Wmissing-prototypes -Wold-style-definition -Wdeclaration-after-statement -Wnested-externs
          -Wimplicit-function-declaration -Werror=implicit-function-declaration", Bare, "", Pass(C), "As with gcc"),
    flag("-nostdinc++ -fno-rtti -fvisibility-inlines-hidden -Wnon-virtual-dtor -Woverloaded-virtual -Wold-style-cast", Bare, "", Pass(Cxx), "As with g++"),
  ]},
  Section { title: "Fortran (other files ignore these)", flags: &[
    flag("-J", Value, " DIR", Pass(Fortran), "Write modules to DIR"),
    flag("-module", Value, " DIR", Renamed("-J"), "Same as -J"),
    flag("-cpp -nocpp", Bare, "", Pass(Fortran), "Preprocess or not, whatever the extension"),
    flag("-Mpreprocess", Bare, "", Alias("-cpp"), "Same as -cpp"),
    flag("-Mfree -Mfreeform", Bare, "", Alias("-ffree-form"), "Read free form, whatever the extension"),
    flag("-Mfixed -Mnofree -Mnofreeform", Bare, "", Alias("-ffixed-form"), "Read fixed form"),
    flag("-Mextend", Bare, "", Alias("-ffixed-line-length-132"), "Read 132 columns of fixed form"),
    flag("-Mdlines", Bare, "", Alias("-fd-lines-as-code"), "Compile lines that start with D"),
    flag("-Mnobackslash", Bare, "", Alias("-fbackslash"), "Read C's escapes in strings"),
    flag("-r8 -Mr8", Bare, "", Alias("-fdefault-real-8 -fdefault-double-8"), "Make default reals 8 bytes wide"),
    flag("-i8 -Mi8", Bare, "", Alias("-fdefault-integer-8"), "Make default integers and logicals 8 bytes wide"),
    flag("-r4 -Mnor8", Bare, "", Alias("-fno-default-real-8 -fno-default-double-8"), "Undo -r8"),
    flag("-i4 -Mi4", Bare, "", Alias("-fno-default-integer-8"), "Undo -i8"),
    flag("-byteswapio -Mbyteswapio", Bare, "", Alias("-fconvert=swap"), "Swap the bytes of unformatted files"),
    flag("-Mbounds", Bare, "", Alias("-fcheck=bounds"), "Check subscripts in host code"),
    flag("-Mchkptr", Bare, "", Alias("-fcheck=pointer"), "Check pointers in host code"),
    flag("-Mdclchk", Bare, "", Alias("-fimplicit-none"), "Require every name to be declared"),
    flag("-Ktrap", List, "=LIST", Trap, "Stop host code at an exception: fp, inv, divz, ovf, unf, denorm, inexact or none"),
    flag("-Minit-real=", Prefix, "VALUE", Renamed("-finit-real="), "Start the local reals of host code as snan, zero, inf and so on"),
    flag("-Minit-integer=", Prefix, "N", Renamed("-finit-integer="), "Start its local integers as N"),
    flag("-traceback", Bare, "", Alias("-fbacktrace"), "Print the calls that led to a crash"),
    flag("-Mrecursive -Mreentrant", Bare, "", Alias("-frecursive"), "Keep local variables on the stack"),
    flag("-Msave", Bare, "", Alias("-fno-automatic"), "Save every local variable"),
    flag("-Mstack_arrays", Bare, "", Alias("-fstack-arrays"), "Keep automatic arrays on the stack"),
    flag("-Msecond_underscore", Bare, "", Alias("-fsecond-underscore"), "Same as -fsecond-underscore"),
    flag("-ffree-form -ffixed-form -ffree-line- -ffixed-line- -fdefault- -fno-default- -freal- -finteger- -fconvert= -frecord-marker= -fcheck=
          -fbounds-check -ffpe- -finit- -fimplicit-none -fbacktrace -fno-backtrace -frecursive -fno-automatic -fstack-arrays -fmax-stack-var-size=
          -fbackslash -fd-lines- -fdollar-ok -fcray-pointer -fdec -fallow-argument- -fallow-invalid- -fno-range-check -fall-intrinsics -fcoarray=
          -fno-underscoring -fsecond-underscore -fno-second-underscore -fpack-derived -frealloc-lhs -fno-realloc-lhs -fno-protect-parens",
         Prefix, "", Pass(Fortran), "As with gfortran"),
  ]},
  Section { title: "Host code", flags: &[
    flag("-O", Prefix, "LEVEL", Pass(Code), "Optimise host code; regions are always optimised"),
    flag("-O4", Bare, "", Alias("-O3"), "Same as -O3"),
    flag("-fast -fastsse", Bare, "", Fast, "-O3 for any CPU; the GPU may take 1/sqrt(x), and divide floats, within 2 ulp"),
    flag("-Mfprelaxed -Mfpapprox", List, "[=LIST]", Relaxed, "Allow that on the GPU, and reciprocals in place of divisions in host code"),
    flag("-Kieee", Bare, "", Ieee, "Keep IEEE division and square roots under those flags, and the C library's functions on the CPU"),
    flag("-Mfma", Bare, "", Alias("-ffp-contract=fast"), "Fuse multiplications with additions"),
    flag("-Mnofma -nofma", Bare, "", Alias("-ffp-contract=off"), "Do not fuse them, on the host or the GPU"),
    flag("-tp", Value, " CPU", Processor, "Compile for a processor, such as native, px, haswell, skylake or zen3; also -tp=CPU"),
    flag("-Minline -Mautoinline", List, "[=LIST]", Alias("-finline-functions"), "Inline in host code; regions inline what they call anyway"),
    flag("-g", Prefix, "[LEVEL]", Pass(Code), "Add debug information, and line numbers for the GPU"),
    flag("-gopt", Bare, "", Alias("-g"), "Same as -g"),
    flag("-KPIC -Kpic", Bare, "", Alias("-fPIC"), "Same as -fPIC"),
    flag("-Mpie", Bare, "", Alias("-fPIE"), "Same as -fPIE"),
    flag("-Minstrument", List, "", Alias("-finstrument-functions"), "Same as -finstrument-functions"),
    flag("-Minstrument-exclude-func-list=", Prefix, "LIST", Renamed("-finstrument-functions-exclude-function-list="), "Leave these functions out of that"),
    flag("-Minstrument-exclude-file-list=", Prefix, "LIST", Renamed("-finstrument-functions-exclude-file-list="), "Or these files"),
    flag("-Mframe", Bare, "", Alias("-fno-omit-frame-pointer"), "Keep frame pointers"),
    flag("-f -m", Prefix, "NAME", Pass(Code), "Pass a code generation option to the host compiler"),
    flag("-Wa, -specs= --param= --sysroot=", Prefix, "VALUE", Pass(Code), "As with gcc"),
    flag("-Xassembler -isysroot --param --sysroot", Apart, " VALUE", Pass(Code), "The same, in two words"),
    flag("-B", Value, " DIR", Pass(Code), "Search DIR for the host compiler's own programs"),
    flag("-pthread -pg --coverage", Bare, "", Pass(Code), "As with gcc"),
    flag("-Msafeptr -Mnosafeptr -alias", List, "[=LIST]", Accept, "Accepted; regions test their pointers for overlap when they run"),
    flag("-Mipa -Mnoipa -Mvect -Mnovect -Munroll -Mnounroll -Mnoinline -Mnoautoinline -Mprefetch -Mnoprefetch -Mlre -Mnolre -Mpre -Mnopre -Msmart
          -Msmartalloc -Mmovnt -Mnontemporal -Mscalarsse -Mcache_align -Mdalign -Mflushz -Mnoflushz -Mdaz -Mnodaz -Mnoframe -Mnofprelaxed
          -Mnofpapprox -Knoieee -Mconcur -Mprof -Mdwarf2 -Mdwarf3 -Meh_frame -Mchkstk -Mchkfpstk -Mnobounds -notraceback -Mlist -Mnolist -Manno
          -Mbuiltin -Mnobuiltin -Mdepchk -Mnodepchk -Midiom -Mnoidiom -Muniform -Mnouniform -Mfunc32 -Mcontiguous -Mnoinfo -nvmalloc
          -nonvmalloc -Mnoscalarsse -Mnosmart -Mnozerotrip -Mnovintr -Mdse -Mfpmisalign -Mloop32 -Mllvm -Mnollvm -Minit-msg",
         List, "", Accept, "Accepted; they tune or list the host code of NVIDIA's compiler"),
    flag("-Mlarge_arrays -Mbackslash -Mallocatable -Mnosave -Mnorecursive -Mnostack_arrays -Mnodclchk -Mnosecond_underscore -Munixlogical
          -Mstandard -Miomutex -Mnomain -Mnoopenmp -Mnorpath -Bstatic -Bdynamic -static-nvidia -Bstatic_pgi -Mcray -acclibs
          -cudaforlibs -Mlfs -Mnodefaultunit",
         List, "", Accept, "Accepted; the host compiler needs no such flag"),
  ]},
  Section { title: "Warnings", flags: &[
    flag("-W", Prefix, "NAME", Pass(Warning), "Choose gcc's warnings; -Werror and -Wno-CODE apply to accc's too"),
    flag("-pedantic -pedantic-errors", Bare, "", Pass(Warning), "As with gcc"),
    flag("-w", Bare, "", Pass(Warning), "Print no warnings"),
    flag("--pedantic", Bare, "", Alias("-pedantic"), "Same as -pedantic"),
    flag("-silent --no_warnings", Bare, "", Alias("-w"), "Same as -w"),
    flag("-Minform --display_error_number", List, "", Accept, "Accepted; they shape the messages of NVIDIA's compiler"),
    flag("--diag_suppress --diag_error --diag_warning --diag_remark", Value, " LIST", Accept, "Accepted likewise"),
  ]},
  Section { title: "Linking", flags: &[
    flag("-L", Value, " DIR", Pass(Link), "Search DIR for libraries"),
    flag("-l", Value, " NAME", Pass(Link), "Link a library"),
    flag("-Wl,", Prefix, "LIST", Pass(Link), "Pass options to the linker"),
    flag("-Xlinker", Apart, " OPTION", Pass(Link), "Pass one option to the linker"),
    flag("-z -u -T", Apart, " VALUE", Pass(Link), "As with gcc"),
    flag("-R -rpath", Value, " DIR", Renamed("-Wl,-rpath,"), "Search DIR for libraries when the program runs"),
    flag("-soname", Apart, " NAME", Renamed("-Wl,-soname,"), "Give a shared library this name"),
    flag("-shared", Bare, "", Pass(Link), "Make a shared library"),
    flag("-c++libs -pgc++libs -pgcpplibs", Bare, "", Library("-lstdc++"), "Link the library of C++"),
    flag("-fortranlibs -pgf90libs -pgf77libs -g77libs", Bare, "", Library("-lgfortran"), "Link the library of Fortran"),
    flag("-r -rdynamic -pie -no-pie -s -nostdlib -nostartfiles -nodefaultlibs", Bare, "", Pass(Link), "As with gcc"),
    flag("-static -static-pie -static-libgcc -shared-libgcc -static-libgfortran -static-libstdc++", Bare, "", Pass(Link), "As with gcc; a static program cannot load the GPU's driver"),
  ]},
];

impl Flag {
    pub fn spellings(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.names.split_ascii_whitespace()
    }
}

pub fn spellings() -> impl Iterator<Item = (&'static str, &'static Flag)> {
    let flags = SECTIONS.iter().flat_map(|section| section.flags);
    flags.flat_map(|flag| flag.spellings().map(move |name| (name, flag)))
}

/// The longest spelling that fits the word, and its flag.
pub fn find(word: &[u8]) -> Option<(&'static str, &'static Flag)> {
    spellings()
        .filter(|(name, flag)| {
            word.strip_prefix(name.as_bytes())
                .is_some_and(|rest| match flag.shape {
                    Bare | Apart => rest.is_empty(),
                    List => matches!(rest, [] | [b'=' | b':', ..]),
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
    format!("unknown flag `{}`{hint}", visible(word))
}

/// A makefile that was saved on Windows ends its words with a carriage return.
pub fn visible(word: &str) -> String {
    word.replace('\r', "\\r")
}
