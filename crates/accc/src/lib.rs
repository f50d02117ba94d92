//! The driver: the only crate that reads files or starts programs.
//!
//! [`options`] reads the command line, [`compile`] takes one source to one object, and [`link`]
//! makes the program. [`commands`] holds accc's own, such as `accc doctor`.

mod autopar;
mod cards;
mod commands;
mod compile;
mod error;
mod files;
mod fortran;
mod generated;
mod heap;
mod host_only;
mod implicit_sections;
mod installation;
mod interrupt;
mod language;
mod leniency;
mod link;
mod macros;
mod manual;
mod nvrtc;
mod openmp;
mod options;
mod persona;
mod report;
mod session;
mod threads;
mod tools;
mod watch;
mod zeroinit;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use error::{Error, Result};
use files::PendingOutput;
pub use language::Language;
use options::{Input, Mode, Options, Request};
use persona::Persona;
use session::Session;

/// Runs the driver. Its persona, which chooses the linker, goes by the name that it was started
/// under, so that a link to it works; `built_as` serves for any other name.
pub fn main(built_as: Language) -> ExitCode {
    let started_as = PathBuf::from(std::env::args_os().next().unwrap_or_default());
    let persona = Persona::of(&started_as, built_as);
    std::panic::set_hook(Box::new(|panic| {
        Error::internal("the compiler stopped unexpectedly", panic.to_string()).print();
    }));
    let outcome = std::panic::catch_unwind(|| threads::with_large_stack(|| run(persona)));
    match outcome {
        Ok(Ok(())) => return ExitCode::SUCCESS,
        Ok(Err(error)) => error.print(),
        Err(_) => {}
    }
    ExitCode::FAILURE
}

fn run(persona: Persona) -> Result<()> {
    let words: Vec<_> = std::env::args_os().skip(1).collect();
    if let Some(outcome) = commands::run(&words) {
        return outcome;
    }
    match options::parse(persona, words.into_iter())? {
        Request::Help => files::print(manual::help(persona).as_bytes()),
        Request::Version => files::print(persona.version().as_bytes()),
        Request::Query(words) => tools::ask(persona.language, &words),
        Request::Build(options) => build(*options),
    }
}

fn build(options: Options) -> Result<()> {
    check_files(&options)?;
    interrupt::watch();
    let mut session = Session::new(options)?;
    if session.options.mode != Mode::Preprocess {
        session.save_standard_input()?;
    }
    let outcome = match session.options.mode {
        Mode::Link => build_program(&session),
        Mode::Preprocess => compile::preprocess_only(&session),
        Mode::Check | Mode::Assemble | Mode::Compile => build_objects(&session),
    };
    if session.options.mode != Mode::Preprocess {
        session.options.format.print(&session.findings())?;
    }
    outcome
}

fn check_files(options: &Options) -> Result<()> {
    if options.inputs.is_empty() {
        return Err(Error::new("no input files"));
    }
    if options.mode != Mode::Link && options.output.is_some() && options.sources().count() > 1 {
        return Err(Error::new("-o with -c or -E takes one source file"));
    }
    for input in &options.inputs {
        let is_piped = matches!(input, Input::Source(source) if source.is_standard_input());
        let Some(path) = input.path().filter(|_| !is_piped) else {
            continue;
        };
        files::check_input(path, options.output.as_deref())?;
        if options.mode != Mode::Link && matches!(input, Input::Linkable(_)) {
            options.warn(format!(
                "{} is unused, since nothing is linked",
                path.display()
            ));
        }
    }
    Ok(())
}

fn build_objects(session: &Session) -> Result<()> {
    let options = &session.options;
    error::try_all(options.sources(), |source| {
        let object = options.output_for(source);
        if options.mode == Mode::Check {
            return compile::compile(session, source, &object);
        }
        let pending = PendingOutput::new(&object);
        compile::compile(session, source, &object)?;
        if !source.is_header {
            heap::redirect(session, &object)?;
            watch::redirect(session, &object)?;
        }
        pending.keep();
        Ok(())
    })?;
    Ok(())
}

fn build_program(session: &Session) -> Result<()> {
    let options = &session.options;
    let program = options.output.as_deref().unwrap_or(Path::new("a.out"));
    // `-Wl,--version` alone makes no program, and must remove none.
    let has_files = options.inputs.iter().any(|input| input.path().is_some());
    let pending = has_files.then(|| PendingOutput::new(program));
    // In order, because a Fortran file may use the modules of those before it.
    let mut inputs = error::try_all(&options.inputs, |input| match input {
        Input::Source(source) => {
            let object: PathBuf = session.new_folder()?.join(source.object_name());
            compile::compile(session, source, &object)?;
            heap::redirect(session, &object)?;
            watch::redirect(session, &object)?;
            Ok(object.into_os_string())
        }
        Input::Linkable(path) => Ok(path.into()),
        Input::LinkerFlag(flag) => Ok(flag.clone()),
    })?;
    // Build systems learn the compiler's own libraries from what this prints.
    inputs.extend(options.verbose.then(|| "-v".into()));
    link::link(session, options.persona.language, &inputs, program)?;
    pending.into_iter().for_each(PendingOutput::keep);
    Ok(())
}

/// A quarter of the analysis's time is allocation with the C library's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
