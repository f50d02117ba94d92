//! The command line: gcc-style flags by [`table`], accc's own long options by clap.

mod table;
mod targets;

use std::ffi::{OsStr, OsString};
use std::fmt::Display;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use accc_abi::{TARGET_GPU, TARGET_MULTICORE};
use clap::{Arg, Command, value_parser};

use crate::error::{self, Error, Result};
use crate::language::{Language, Source};
pub use table::Group;
use table::{Effect, Shape};
pub use targets::{Cards, GpuOptions};

/// Where the build stops. Of several, the earliest wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mode {
    Preprocess,
    Check,
    Compile,
    #[default]
    Link,
}

/// What the linker is given, in the command line's order.
#[derive(Debug)]
pub enum Input {
    Source(Source),
    /// An object, an archive or a shared library.
    Linkable(PathBuf),
    LinkerFlag(OsString),
}

impl Input {
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Source(source) => Some(&source.path),
            Self::Linkable(path) => Some(path),
            Self::LinkerFlag(_) => None,
        }
    }
}

#[derive(Debug, Default)]
pub struct Options {
    pub mode: Mode,
    pub inputs: Vec<Input>,
    pub output: Option<PathBuf>,
    /// Whether directives are compiled, if a flag says.
    pub openacc: Option<bool>,
    /// The `TARGET_` bits of an `-acc=` list.
    pub named_targets: Option<u32>,
    pub gpu: GpuOptions,
    pub remarks: bool,
    pub fast: bool,
    pub ieee: bool,
    pub cuda_fortran: bool,
    pub verbose: bool,
    pub emit_source: Option<PathBuf>,
    passed: Vec<(Group, OsString)>,
}

pub enum Request {
    /// The help or the version.
    Print(String),
    Build(Box<Options>),
}

pub fn parse(persona: Language, mut words: impl Iterator<Item = OsString>) -> Result<Request> {
    let mut options = Options::default();
    let mut long_options = Vec::new();
    while let Some(word) = words.next() {
        let bytes = word.as_bytes();
        if !bytes.starts_with(b"-") {
            let path = PathBuf::from(word);
            let source = Source::recognise(&path);
            options
                .inputs
                .push(source.map_or(Input::Linkable(path), Input::Source));
        } else if bytes.starts_with(b"--") && table::find(bytes).is_none() {
            long_options.push(word);
        } else {
            options.read_flag(&word, &mut words)?;
        }
    }
    if options.verbose && options.inputs.is_empty() {
        long_options.push("--version".into());
    }
    match long_command(persona).try_get_matches_from(long_options) {
        Ok(mut matches) => options.emit_source = matches.remove_one("emit-source"),
        Err(refusal) if refusal.use_stderr() => {
            let text = refusal.to_string();
            return Err(Error::new(text.trim_start_matches("error: ").trim_end()));
        }
        Err(text) => return Ok(Request::Print(text.to_string())),
    }
    options.apply_fortran_flags();
    Ok(Request::Build(Box::new(options)))
}

fn long_command(persona: Language) -> Command {
    let name = persona.driver_name();
    Command::new(name)
        .no_binary_name(true)
        .args_override_self(true)
        .version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .override_usage(format!("{name} [FLAGS] FILE..."))
        .after_help(table::help())
        .disable_help_flag(true)
        .disable_version_flag(true)
        .args([
            Arg::new("emit-source")
                .long("emit-source")
                .value_name("DIR")
                .require_equals(true)
                .value_parser(value_parser!(PathBuf))
                .help("Keep the generated CUDA and host code in DIR"),
            Arg::new("help")
                .long("help")
                .action(clap::ArgAction::Help)
                .help("Print this help"),
            Arg::new("version")
                .long("version")
                .action(clap::ArgAction::Version)
                .help("Print the version"),
        ])
}

impl Options {
    fn read_flag(&mut self, word: &OsStr, rest: &mut dyn Iterator<Item = OsString>) -> Result<()> {
        let text = word.to_string_lossy();
        let (name, flag) =
            table::find(word.as_bytes()).ok_or_else(|| Error::new(table::unknown(&text)))?;
        let missing_value = || Error::new(format!("{name} needs a value"));
        let mut value = OsStr::from_bytes(&word.as_bytes()[name.len()..]).to_owned();
        if flag.shape == Shape::Value && value.is_empty() {
            value = rest
                .next()
                .filter(|value| !value.is_empty())
                .ok_or_else(missing_value)?;
        }
        let list = text[name.len()..].strip_prefix('=');
        match flag.effect {
            Effect::Pass(group) if name == "-Xlinker" => {
                self.pass(group, name.into());
                self.pass(group, value);
            }
            Effect::Pass(group) => self.pass(group, [name.as_ref(), &*value].join(OsStr::new(""))),
            Effect::Alias(others) => {
                for other in others.split(' ') {
                    self.read_flag(other.as_ref(), rest)?;
                }
            }
            Effect::Fast => {
                self.fast = true;
                self.read_flag("-O3".as_ref(), rest)?;
            }
            Effect::CudaFortran => {
                self.cuda_fortran = true;
                list.map_or(Ok(()), |list| self.read_gpu(name, list))?;
            }
            Effect::ModuleFolder => {
                self.pass(
                    Group::Fortran,
                    ["-J".as_ref(), &*value].join(OsStr::new("")),
                );
            }
            Effect::Ieee => self.ieee = true,
            Effect::Stop(mode) => self.mode = self.mode.min(mode),
            Effect::ListDependencies => {
                self.mode = Mode::Preprocess;
                self.pass(Group::Dependency, word.into());
            }
            Effect::Output => self.output = Some(value.into()),
            Effect::Acc => self.read_acc(list)?,
            Effect::NoAcc => self.openacc = Some(false),
            Effect::Accelerator => self.read_accelerator(list.ok_or_else(missing_value)?)?,
            Effect::Gpu => self.read_gpu(name, list.ok_or_else(missing_value)?)?,
            Effect::Info => self.read_info(list.unwrap_or("all"))?,
            Effect::OpenMp => match list {
                None | Some("multicore") => self.pass(Group::Code, "-fopenmp".into()),
                Some(_) => return Err(Error::new(format!("{text} is not supported"))),
            },
            Effect::Verbose => self.verbose = true,
        }
        Ok(())
    }

    fn pass(&mut self, group: Group, word: OsString) {
        match group {
            Group::Link => self.inputs.push(Input::LinkerFlag(word)),
            _ => self.passed.push((group, word)),
        }
    }

    /// Flags overrule what a Fortran file's extension says.
    fn apply_fortran_flags(&mut self) {
        let preprocessed = self.switch("-cpp", "-nocpp");
        let fixed_form = self.switch("-ffixed-form", "-ffree-form");
        self.passed
            .retain(|(_, word)| word != "-cpp" && word != "-nocpp");
        for input in &mut self.inputs {
            if let Input::Source(source) = input
                && source.language == Language::Fortran
            {
                source.preprocessed = preprocessed.unwrap_or(source.preprocessed);
                source.fixed_form = fixed_form.unwrap_or(source.fixed_form);
            }
        }
    }

    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.inputs.iter().filter_map(|input| match input {
            Input::Source(source) => Some(source),
            _ => None,
        })
    }

    /// The `TARGET_` bits asked for: none without `-acc`.
    pub fn targets(&self) -> u32 {
        match self.openacc {
            Some(true) => self.named_targets.unwrap_or(TARGET_GPU | TARGET_MULTICORE),
            _ => 0,
        }
    }

    /// The user's flags of one group, each joined to its value.
    pub fn flags(&self, group: Group) -> impl Iterator<Item = &OsStr> {
        (self.passed.iter()).filter_map(move |(its, word)| (*its == group).then_some(&**word))
    }

    /// The user's flags that start in one of these ways, in order.
    pub fn starting_with<'a>(&'a self, prefixes: &'a [&str]) -> impl Iterator<Item = &'a OsStr> {
        let words = self.passed.iter().map(|(_, word)| &**word);
        words.filter(|word| {
            (prefixes.iter()).any(|prefix| word.as_bytes().starts_with(prefix.as_bytes()))
        })
    }

    /// Whether the last `-std=` is `f2008` or the like, which rules out extensions.
    pub fn names_fortran_standard(&self) -> bool {
        let standard = self.starting_with(&["-std="]).last();
        standard.is_some_and(|flag| flag.as_bytes().starts_with(b"-std=f"))
    }

    pub fn has(&self, flag: &str) -> bool {
        self.passed.iter().any(|(_, word)| word == flag)
    }

    /// Whether the later of two opposite flags is `on`, if either is given.
    pub fn switch(&self, on: &str, off: &str) -> Option<bool> {
        let last = (self.passed.iter()).rfind(|(_, word)| word == on || word == off);
        last.map(|(_, word)| word == on)
    }

    pub fn warn(&self, text: impl Display) {
        if !self.has("-w") {
            error::say("warning", text);
        }
    }
}

#[cfg(test)]
mod tests {
    use accc_abi::{TARGET_EMULATE, TARGET_HOST};

    use super::*;

    fn read(line: &str) -> std::result::Result<Options, String> {
        match parse(Language::C, line.split(' ').map(OsString::from)) {
            Ok(Request::Build(options)) => Ok(*options),
            Ok(Request::Print(text)) | Err(Error::Message(text)) => Err(text),
            Err(other) => panic!("{other:?}"),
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
            ("-gpu=managed", "not supported"),
            ("-gpu=ccXL", "does not take `ccXL`"),
            ("--emit-sorce=x", "--emit-source"),
            ("a.c -o", "-o needs a value"),
            ("-\u{e9}", "unknown flag"),
        ] {
            let message = read(line).unwrap_err();
            assert!(message.contains(text), "{line}: {message}");
        }
    }
}
