use accc_abi::{TARGET_EMULATE, TARGET_HOST};

use super::*;

fn read(line: &str) -> std::result::Result<Options, String> {
    match parse(Persona::default(), line.split(' ').map(OsString::from)) {
        Ok(Request::Build(options)) => Ok(*options),
        Err(Error::Message(text)) => Err(text),
        _ => panic!("{line} is no build"),
    }
}

#[test]
fn targets() {
    for (line, targets) in [
        ("a.c", 0),
        ("-acc", TARGET_GPU | TARGET_MULTICORE),
        ("-acc=emulate -acc -fopenacc", TARGET_EMULATE),
        ("-acc -noacc", 0),
        ("-ta=tesla:cc80,fastmath,host", TARGET_GPU | TARGET_HOST),
        ("-ta=multicore", TARGET_MULTICORE),
        ("-ta=nvidia,cc2x,5.0 -acc", TARGET_GPU),
        ("-acc=host -acc=autopar", TARGET_HOST),
        ("-acc host,verystrict a.c", TARGET_HOST),
        ("-ta:tesla:managed:cc80,", TARGET_GPU),
        ("-ta=tesla:nowait", TARGET_GPU),
        ("-target=multicore", 0),
        ("-target=multicore -acc", TARGET_MULTICORE),
    ] {
        assert_eq!(read(line).unwrap().targets(), targets, "{line}");
    }
}

#[test]
fn the_longest_spelling_wins() {
    let options =
        read("-fast -fPIC -gpu=cc90 -g3 -mp -mavx -Wl,-z -Wall -I inc -MF d -MD").unwrap();
    let group = |group| options.flags(group).collect::<Vec<_>>();
    assert_eq!(
        group(Group::Code),
        ["-O3", "-fPIC", "-g3", "-fopenmp", "-mavx"]
    );
    assert_eq!(group(Group::Warning), ["-Wall"]);
    assert_eq!(group(Group::Source), ["-Iinc"]);
    assert_eq!(group(Group::Dependency), ["-MFd", "-MD"]);
    assert_eq!(options.gpu.cards, [Cards::Capability(90)]);
}

#[test]
fn refusals_say_what_was_meant() {
    for (line, text) in [
        ("-ac", "did you mean `-acc`?"),
        ("-Minf=accel", "did you mean `-Minfo`?"),
        ("-gpus=cc90", "did you mean `-gpu`?"),
        ("-acc=multcore", "did you mean `multicore`?"),
        ("-acc=", "it takes gpu, multicore, host, emulate"),
        ("-acc=check -gpu=mem:unified", "use -gpu=mem:managed"),
        ("-tp=zenn2", "did you mean `zen2`?"),
        ("-x cobol", "does not take `cobol`"),
        ("@absent", "cannot read absent"),
        ("-gpu=ccXL", "does not take `ccXL`"),
        ("--emit-sorce=x", "--emit-source"),
        ("a.c -o", "-o needs a value"),
        ("-acc\r", "unknown flag `-acc\\r`"),
        ("-unroll", "unknown flag"),
        ("-\u{e9}", "unknown flag"),
    ] {
        let message = read(line).unwrap_err();
        assert!(message.contains(text), "{line}: {message}");
    }
}

#[test]
fn each_language_sees_only_its_own_flags() {
    let line =
        "-c99 --c++17 -std=f2008 -r8 -i8 -i4 -Ktrap=fp -Mbounds -tp zen2 -Mvect=simd:256 -O4";
    let options = read(line).unwrap();
    let group = |group| options.flags(group).collect::<Vec<_>>().join(" ".as_ref());
    assert_eq!(group(Group::C), "-std=gnu99");
    assert_eq!(group(Group::Cxx), "-std=gnu++17");
    assert_eq!(
        group(Group::Fortran),
        "-std=f2008 -fdefault-real-8 -fdefault-double-8 -ffpe-trap=invalid,zero,overflow -fcheck=bounds"
    );
    assert_eq!(group(Group::Code), "-march=znver2 -O3");
}

#[test]
fn values_reach_the_flags_of_gcc() {
    let line = "CUDA_HOME=/x -Minit-real=snan -module m -tp=x86-64 -Xassembler -W -R lib -z now -noswitcherror -Mnone";
    let options = read(line).unwrap();
    let group = |group| options.flags(group).collect::<Vec<_>>().join(" ".as_ref());
    assert_eq!(group(Group::Fortran), "-finit-real=snan -Jm");
    assert_eq!(group(Group::Code), "-march=x86-64 -Xassembler -W");
    assert_eq!(
        format!("{:?}", options.inputs),
        r#"[LinkerFlag("-Wl,-rpath,lib"), LinkerFlag("-z"), LinkerFlag("now")]"#
    );
}

#[test]
fn a_language_holds_until_the_next() {
    let options = read("a.txt -x f77 b.txt -xc - -x none c.f90").unwrap();
    let kinds = options
        .sources()
        .map(|source| (source.language, source.fixed_form));
    assert_eq!(
        Vec::from_iter(kinds),
        [
            (Language::Fortran, true),
            (Language::C, false),
            (Language::Fortran, false)
        ]
    );
}

#[test]
fn every_spelling_is_its_own_and_every_alias_resolves() {
    for (name, flag) in table::spellings() {
        let (_, found) = table::find(name.as_bytes()).unwrap();
        assert_eq!(found.names, flag.names, "{name}");
        if let Effect::Alias(_) = flag.effect {
            read(name).unwrap();
        }
    }
}
