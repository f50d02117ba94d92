//! The command line: gcc-style flags by [`table`], accc's own long options by clap.

mod host;
pub mod lists;
mod response;
pub mod table;

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::fmt::Display;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use accc_abi::{TARGET_CHECK, TARGET_EMULATE, TARGET_GPU, TARGET_MULTICORE};
use clap::{Arg, ArgAction, Command, value_parser};

use crate::error::{self, Error, Result};
use crate::language::{Language, Source};
use crate::persona::Persona;
use crate::report::formats::Format;
pub use lists::{Cards, GpuOptions, Heap};
pub use table::Group;
use table::{Effect, Shape};

/// NVIDIA's driver takes these among its flags. accc uses the toolkit that it finds.
const TOOLKIT_SETTINGS: [&str; 3] = ["CUDA_HOME=", "NVHPC_CUDA_HOME=", "CUDAROOT="];

/// Where the build stops. Of several, the earliest wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mode {
    Preprocess,
    Check,
    Assemble,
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
    pub persona: Persona,
    pub mode: Mode,
    pub inputs: Vec<Input>,
    pub output: Option<PathBuf>,
    /// Whether directives are compiled, if a flag says.
    pub openacc: Option<bool>,
    /// The `TARGET_` bits of an `-acc=` list.
    pub named_targets: Option<u32>,
    pub gpu: GpuOptions,
    /// Whether loops without a directive in a `parallel` region stay sequential.
    pub no_autopar: bool,
    /// `-acc=routineseq`.
    pub implies_routines: bool,
    /// Whether objects go without the source and remarks that a profile shows.
    pub omits_source: bool,
    /// Run-time settings, such as `SYNCHRONOUS`, that the program turns on for itself.
    pub settings: BTreeSet<&'static str>,
    pub remarks: bool,
    /// Whether they include what accc did not do, and why.
    pub negative_remarks: bool,
    /// Whether the GPU may trade the last bits for speed, unless `ieee` says no.
    pub fast: bool,
    pub ieee: bool,
    pub cuda_fortran: bool,
    /// `-stdpar`.
    pub offloads_concurrent: bool,
    /// `-mp=gpu`.
    pub offloads_openmp: bool,
    pub cuda_libraries: Vec<String>,
    pub verbose: bool,
    pub format: Format,
    pub emit_source: Option<PathBuf>,
    passed: Vec<(Group, OsString)>,
    /// What the last `-x` said, as a source with no path.
    forced_language: Option<Source>,
    last_libraries: Vec<&'static str>,
    queries: Vec<OsString>,
    wants_version: bool,
    wants_help: bool,
}

pub enum Request {
    Help,
    Version,
    /// Arguments for the host compiler, which answers them.
    Query(Vec<OsString>),
    Build(Box<Options>),
}

pub fn parse(persona: Persona, words: impl Iterator<Item = OsString>) -> Result<Request> {
    let words = response::expand(words)?;
    let is_lenient = words.iter().any(|word| word == table::LENIENT);
    let mut words = words.into_iter().peekable();
    let mut options = Options {
        persona,
        ..Options::default()
    };
    let mut long_options = Vec::new();
    while let Some(word) = words.next() {
        let bytes = word.as_bytes();
        let is_list =
            |next: &OsString| word == "-acc" && next.to_str().is_some_and(lists::is_acc_list);
        if TOOLKIT_SETTINGS
            .iter()
            .any(|it| bytes.starts_with(it.as_bytes()))
        {
            continue;
        } else if let Some(list) = words.next_if(is_list) {
            options.read_acc(list.to_str())?;
        } else if !bytes.starts_with(b"-") || word == Source::STANDARD_INPUT {
            options.read_file(word.into());
        } else if bytes.starts_with(b"--") && table::find(bytes).is_none() {
            long_options.push(word);
        } else if is_lenient && table::find(bytes).is_none() {
            options.warn(table::unknown(&word.to_string_lossy()));
        } else {
            options.read_flag(&word, &mut words)?;
        }
    }
    let mut matches = long_command().try_get_matches_from(long_options)?;
    options.emit_source = matches.remove_one("emit-source").or(options.emit_source);
    options.format = matches.remove_one(Format::OPTION).unwrap_or_default();
    let is_only_verbose = options.verbose && options.inputs.is_empty();
    if matches.get_flag("help") || options.wants_help {
        return Ok(Request::Help);
    } else if !options.queries.is_empty() {
        let code = options.flags(Group::Code).map(OsStr::to_owned);
        return Ok(Request::Query(
            code.chain(options.queries.clone()).collect(),
        ));
    } else if matches.get_flag("version") || options.wants_version || is_only_verbose {
        return Ok(Request::Version);
    }
    options.apply_headers();
    options.apply_fortran_flags();
    options.apply_library_flags()?;
    for library in std::mem::take(&mut options.last_libraries) {
        options.pass(Group::Link, library.into());
    }
    Ok(Request::Build(Box::new(options)))
}

/// The options of a build that are accc's own.
pub fn long_command() -> Command {
    let switch = |name| Arg::new(name).long(name).action(ArgAction::SetTrue);
    Command::new("accc")
        .no_binary_name(true)
        .args_override_self(true)
        .override_usage("accc [FLAGS] FILE...")
        .disable_help_flag(true)
        .args([
            Arg::new("emit-source")
                .long("emit-source")
                .value_name("DIR")
                .require_equals(true)
                .value_parser(value_parser!(PathBuf))
                .help("Keep the generated CUDA and host code in DIR"),
            Format::option().require_equals(true),
            switch("help").help("List the flags"),
            switch("version").help("Print the versions of accc and the host compiler"),
        ])
}

impl Options {
    fn read_file(&mut self, path: PathBuf) {
        let source = match &self.forced_language {
            Some(kind) => Some(kind.at(&path)),
            None if path == Path::new(Source::STANDARD_INPUT) => {
                Some(Source::in_language(self.persona.language).at(&path))
            }
            None if self.persona.language == Language::Cxx
                && path.extension().is_some_and(|it| it == "c" || it == "h") =>
            {
                let language = Language::Cxx;
                Source::recognise(&path).map(|source| Source { language, ..source })
            }
            None => Source::recognise(&path),
        };
        self.inputs
            .push(source.map_or(Input::Linkable(path), Input::Source));
    }

    fn read_flag(&mut self, word: &OsStr, rest: &mut dyn Iterator<Item = OsString>) -> Result<()> {
        let text = word.to_string_lossy();
        let (name, flag) =
            table::find(word.as_bytes()).ok_or_else(|| Error::new(table::unknown(&text)))?;
        let missing_value = || Error::new(format!("{name} needs a value"));
        let mut value = OsStr::from_bytes(&word.as_bytes()[name.len()..]).to_owned();
        if matches!(flag.shape, Shape::Value | Shape::Apart) && value.is_empty() {
            value = rest
                .next()
                .filter(|value| !value.is_empty())
                .ok_or_else(missing_value)?;
        }
        let list = text[name.len()..].strip_prefix(['=', ':']);
        match flag.effect {
            Effect::Pass(group) if flag.shape == Shape::Apart => {
                self.pass(group, name.into());
                self.pass(group, value);
            }
            Effect::Pass(group) => self.pass(group, [name.as_ref(), &*value].join(OsStr::new(""))),
            Effect::Alias(others) => {
                for other in others.split(' ') {
                    self.read_flag(other.as_ref(), rest)?;
                }
            }
            Effect::Renamed(start) => {
                self.read_flag(&OsString::from_iter([start.as_ref(), &*value]), rest)?
            }
            Effect::Targets => self.read_targets(name, list.ok_or_else(missing_value)?)?,
            Effect::Help => self.wants_help = true,
            Effect::Accept => {}
            Effect::Restrict => self.pass(Group::Cxx, "-Drestrict=__restrict".into()),
            Effect::Query => self.queries.push(word.into()),
            Effect::Version => self.wants_version = true,
            Effect::Language => self.read_language(&value.to_string_lossy())?,
            Effect::Standard => self.read_standard(name, &value.to_string_lossy()),
            Effect::Processor => self.read_processor(&value.to_string_lossy())?,
            Effect::Trap => self.read_traps(list.ok_or_else(missing_value)?)?,
            Effect::Library(library) => self.last_libraries.push(library),
            Effect::Relaxed => {
                self.fast = true;
                if !self.ieee {
                    self.pass(Group::Code, "-freciprocal-math".into());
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
            Effect::Ieee => {
                self.ieee = true;
                self.passed.retain(|(_, word)| word != "-freciprocal-math");
            }
            Effect::Stop(mode) => self.mode = self.mode.min(mode),
            Effect::ListDependencies => {
                self.mode = Mode::Preprocess;
                self.pass(Group::Dependency, word.into());
            }
            Effect::Output => self.output = Some(value.into()),
            Effect::Acc => self.read_acc(list)?,
            Effect::Stdpar => self.read_stdpar(list)?,
            Effect::NoStdpar => self.offloads_concurrent = false,
            Effect::CudaLibraries => self.read_cuda_libraries(name, list)?,
            Effect::NoAcc => self.openacc = Some(false),
            Effect::Accelerator => self.read_accelerator(list.ok_or_else(missing_value)?)?,
            Effect::Gpu => self.read_gpu(name, list.ok_or_else(missing_value)?)?,
            Effect::Info => {
                self.negative_remarks |= name == "-Mneginfo";
                self.read_info(name, list.unwrap_or("all"))?;
            }
            Effect::OpenMp => self.read_openmp(list.unwrap_or("multicore"))?,
            Effect::Verbose => self.verbose = true,
        }
        Ok(())
    }

    fn pass(&mut self, group: Group, word: OsString) {
        match group {
            Group::Link => self.inputs.push(Input::LinkerFlag(word)),
            // Later steps ask only whether a flag such as -fdefault-real-8 is there.
            Group::Fortran if let Some(kind) = word.as_bytes().strip_prefix(b"-fno-default-") => {
                let undone = [b"-fdefault-", kind].concat();
                self.passed.retain(|(_, word)| word.as_bytes() != undone);
            }
            _ => self.passed.push((group, word)),
        }
    }

    /// Headers alone are precompiled even without `-c`. A program needs nothing from them.
    fn apply_headers(&mut self) {
        let is_header = |input: &Input| matches!(input, Input::Source(it) if it.is_header);
        if self.mode != Mode::Link || !self.inputs.iter().any(is_header) {
            return;
        }
        match (self.inputs.iter()).all(|it| is_header(it) || it.path().is_none()) {
            true => self.mode = Mode::Compile,
            false => self.inputs.retain(|it| !is_header(it)),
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

    /// The file that `-c` or `-S` makes of a source.
    pub fn output_for(&self, source: &Source) -> PathBuf {
        self.output.clone().unwrap_or_else(|| match self.mode {
            _ if source.is_header => source.path.with_added_extension("gch"),
            Mode::Assemble => source.object_name().with_extension("s"),
            _ => source.object_name(),
        })
    }

    /// Where `-MD` or `-MMD` writes a source's rule for make.
    pub fn dependency_file(&self, source: &Source) -> Option<PathBuf> {
        let named = self.starting_with(&["-MF"]).last();
        (self.has("-MD") || self.has("-MMD")).then(|| match named {
            Some(flag) => OsStr::from_bytes(&flag.as_bytes()["-MF".len()..]).into(),
            None => self.output_for(source).with_extension("d"),
        })
    }

    /// The `TARGET_` bits asked for: none without `-acc`.
    pub fn targets(&self) -> u32 {
        match self.openacc {
            Some(true) if self.checks() => TARGET_EMULATE | TARGET_CHECK,
            Some(true) => self.named_targets.unwrap_or(TARGET_GPU | TARGET_MULTICORE),
            _ => 0,
        }
    }

    /// `-acc=check`.
    pub fn checks(&self) -> bool {
        self.openacc == Some(true) && self.named_targets.is_some_and(|it| it & TARGET_CHECK != 0)
    }

    /// Whether multicore's vector loops may call accc's own `exp` and its kin, which need fused
    /// multiply-add. `-gpu=fastmath` has glibc's.
    pub fn has_own_functions(&self) -> bool {
        !self.ieee && !self.gpu.fast_math && self.contracts() != Some(false)
    }

    /// What the flags for the host say of fusing multiplications with additions.
    pub fn contracts(&self) -> Option<bool> {
        self.switch("-ffp-contract=fast", "-ffp-contract=off")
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
        let is_standard = |flag: &&OsStr| flag.as_bytes().starts_with(b"-std=");
        let standard = self.flags(Group::Fortran).filter(is_standard).last();
        standard.is_some_and(|flag| flag.as_bytes().starts_with(b"-std=f"))
    }

    /// Whether the host compiler vectorises the program's own loops wherever that pays.
    pub fn vectorises(&self) -> bool {
        let level = self.starting_with(&["-O"]).last();
        level.is_some_and(|flag| flag == "-O3" || flag == "-Ofast")
    }

    /// Whether device code keeps its line numbers.
    pub fn has_line_info(&self) -> bool {
        let level = self.starting_with(&["-g"]).last();
        (self.gpu.line_info).unwrap_or(level.is_some_and(|flag| flag != "-g0"))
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
mod tests;
