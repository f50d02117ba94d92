//! The host compiler's commands for one source file.

use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use super::Job;
use crate::error::Result;
use crate::language::Language;
use crate::options::{Group, Mode};
use crate::{leniency, macros, report, tools};

/// The host compiler does not read directives, so it would find these faults in them, or in names
/// that only they use.
const DIRECTIVE_NOISE: [&str; 5] = [
    "-Wno-unused-variable",
    "-Wno-unused-parameter",
    "-Wno-unknown-pragmas",
    "-Wno-unused-but-set-variable",
    "-Wno-unused-but-set-parameter",
];
const FORTRAN_DIRECTIVE_NOISE: [&str; 3] = [
    "-Wno-unused-variable",
    "-Wno-unused-parameter",
    "-Wno-unused-dummy-argument",
];

impl Job<'_> {
    /// The host compiler with accc's headers, then `first`, then the user's flags, and no file yet.
    pub fn host_compiler(&self, first: &[&OsStr]) -> Command {
        let options = &self.session.options;
        let mut command = tools::host_compiler(self.source.language);
        command
            .arg("-I")
            .arg(self.session.installation.include_folder());
        command.arg(tools::rename_in_objects(
            self.session.installation.root(),
            "accc",
        ));
        command.args(leniency::flags(self.session, self.source.language));
        if let Some(module) = &self.openacc_module {
            let folder = module.folder(options);
            command.arg("-I").arg(&folder);
            command.arg("-fintrinsic-modules-path").arg(&folder);
            // Debug information would otherwise name that folder.
            command.arg("-gno-record-gcc-switches");
            command.args(options.flags(Group::Fortran));
            command.arg(if self.source.fixed_form {
                "-ffixed-form"
            } else {
                "-ffree-form"
            });
        }
        command.args(first);
        match self.source.language {
            Language::C => command.args(options.flags(Group::C)),
            Language::Cxx => command.args(options.flags(Group::Cxx)),
            Language::Fortran | Language::Assembly => &mut command,
        };
        command.args(macros::predefined(options));
        if self.session.review.is_some() {
            command.arg("-w");
        }
        if self.session.collector.is_some() {
            command
                .arg("-fdiagnostics-plain-output")
                .env("LANGUAGE", "en");
        }
        command
            .args(options.flags(Group::Source))
            .args(options.flags(Group::Code));
        command.args(crate::watch::host_flags(options, self.source.language));
        if (self.stand_in.as_ref()).is_some_and(|stand_in| stand_in.has_long_lines) {
            command.args(["-ffree-line-length-none", "-ffixed-line-length-none"]);
        }
        command
    }

    /// The host compiler on the source, or on what stands in for it.
    pub fn on_original(&self, first: &[&OsStr]) -> Command {
        let copy = (self.stand_in.as_ref()).map(|stand_in| (&*stand_in.path, "f95"));
        let mut command = self.on_copy(copy, first);
        if copy.is_some() {
            command.arg(crate::fortran::HEEDS_HEADING);
            self.isolate_modules(&mut command);
        }
        command
    }

    /// `copy` is a file and its language; with none, the source is read.
    pub(super) fn on_copy(&self, copy: Option<(&Path, &str)>, first: &[&OsStr]) -> Command {
        let mut first = first.to_vec();
        if copy.is_some() {
            first.extend(["-I".as_ref(), self.source.folder().as_os_str()]);
        }
        let (path, language) = copy.unwrap_or((&self.source.path, self.source.gcc_language()));
        let mut command = self.host_compiler(&first);
        if let Some(folder) = copy.and(path.parent()) {
            command.arg(tools::rename_in_objects(folder, "."));
        }
        command.args(["-x", language]).arg(path);
        command
    }

    pub(super) fn preprocessor(&self) -> Command {
        let options = &self.session.options;
        let mut flags = vec!["-E"];
        if options.targets() != 0 && matches!(self.source.language, Language::C | Language::Cxx) {
            // It expands macros in directives, but also implies -pthread, whose macro changes
            // what system headers declare.
            flags.push("-fopenacc");
            if !options.has("-pthread") && !options.has("-fopenmp") {
                flags.push("-U_REENTRANT");
            }
        }
        let copy = (self.unindented.as_deref()).map(|path| (path, self.source.gcc_language()));
        self.on_copy(copy, &Vec::from_iter(flags.into_iter().map(OsStr::new)))
    }

    pub(super) fn preprocess(&self, original: Vec<u8>) -> Result<Vec<u8>> {
        if !self.source.preprocessed {
            return Ok(original);
        }
        // -g3 would keep `#define` lines in the output.
        let output = self
            .session
            .capture(self.preprocessor().args(["-w", "-g0"]))?;
        if !output.status.success() {
            report::relay(self.session, &output)?;
        }
        self.check_size(output.stdout.len() as u64)?;
        Ok(output.stdout)
    }

    /// The host compiler as the one that reports on the original source.
    pub(super) fn reporter(&self, first: &[&OsStr], has_directives: bool) -> Command {
        let options = &self.session.options;
        let mut command = self.on_original(first);
        // What it prints may pass through accc on its way to the terminal.
        let choices = ["-fdiagnostics-color", "-fno-diagnostics-color"];
        if tools::has_colours()
            && self.session.collector.is_none()
            && options.starting_with(&choices).next().is_none()
        {
            command.arg("-fdiagnostics-color=always");
        }
        command.args(report::host_flags(options));
        // Build systems learn the compiler's own folders from what this prints.
        command.args(options.verbose.then_some("-v"));
        if has_directives {
            command.args(match self.source.language {
                Language::Fortran => &FORTRAN_DIRECTIVE_NOISE[..],
                _ => &DIRECTIVE_NOISE[..],
            });
        }
        if self.stand_in.is_some() {
            return command;
        }
        command.args(options.flags(Group::Dependency));
        // gcc would name these after its own output, which here is temporary or absent.
        if let Some(rule) = options.dependency_file(self.source) {
            command.arg("-MF").arg(rule);
            if options.starting_with(&["-MT", "-MQ"]).next().is_none() {
                command.arg("-MQ").arg(options.output_for(self.source));
            }
        }
        command
    }

    pub(super) fn judge(&self) -> Result<Output> {
        self.session
            .capture(self.reporter(&[], true).arg("-fsyntax-only"))
    }

    /// The host compiler as the one that takes the original source as far as the build goes.
    pub fn host_build(&self, first: &[&OsStr], object: &Path, has_directives: bool) -> Command {
        let mut command = self.reporter(first, has_directives);
        match self.session.options.mode {
            Mode::Check => command.arg("-fsyntax-only"),
            Mode::Assemble => command.arg("-S").arg("-o").arg(object),
            _ => command.arg("-c").arg("-o").arg(object),
        };
        command.stdout(Stdio::inherit());
        command
    }

    /// Makes the host compiler's own run of the assembler read this file too.
    pub fn also_assemble(&self, command: &mut Command, file: &Path) {
        command.arg("-Xassembler").arg(file);
        // Once it is given a file, the assembler reads its standard input only if told to.
        command.args(self.session.options.has("-pipe").then_some("-Wa,-"));
    }

    pub(super) fn compile_on_host(&self, object: &Path, has_directives: bool) -> Result<Output> {
        let mut command = self.host_build(&[], object, has_directives);
        // Only Fortran's refusals are read.
        if self.source.language != Language::Fortran && self.session.collector.is_none() {
            command.stderr(Stdio::inherit());
        }
        self.session.capture(&mut command)
    }

    /// Some faults in the user's code, such as bad inline assembly, show only in a full compile.
    pub fn blame_original(&self, folder: &Path) -> Result<()> {
        let mut command = self.on_original(&[]);
        self.session.run(
            command
                .args(["-c", "-w", "-o"])
                .arg(folder.join("original.o")),
        )
    }
}
