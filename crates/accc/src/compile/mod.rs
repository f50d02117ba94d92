//! One source file, from its text to its object.
//!
//! The host compiler judges the original source, so its errors, warnings and dependency files are
//! the ones that the user knows. accc's own passes see only text that it has accepted.

mod commands;
mod translate;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Output, Stdio};
use std::thread;

use accc_front_fortran::{Export, Survey, dialect};
use accc_ir::Module;
use accc_source::{Report, SourceMap};

use self::translate::{Host, Parsed};
use crate::error::{Context, Error, Result};
use crate::files::PendingOutput;
use crate::fortran::StandIn;
use crate::installation::FortranModule;
use crate::language::{Language, Source};
use crate::options::{Group, Mode};
use crate::session::Session;
use crate::threads::Task;
use crate::{error, host_only, report, tools};

const MAX_TEXT_MIB: u64 = 256;

/// A source file, with what the host compiler needs in order to read it.
pub struct Job<'a> {
    pub session: &'a Session,
    pub source: &'a Source,
    openacc_module: Option<FortranModule>,
    pub stand_in: Option<StandIn>,
    /// A copy that the preprocessor reads in place of the source.
    pub unindented: Option<PathBuf>,
}

/// What a preprocessed text needs of accc.
pub enum Need {
    Translation,
    /// No directives, but Fortran calls whose arrays may be on the device.
    Splice,
    /// The API's calls act on the targets that objects carry, and this may be the only one.
    Targets,
    /// Only summaries and stamps, for these Fortran modules.
    Nothing(Vec<Export>),
}

pub fn compile(session: &Session, source: &Source, object: &Path) -> Result<()> {
    let mut job = Job::new(session, source)?;
    if source.is_header {
        // Only the host compiler reads the result. Directives come from the header's own text.
        let may_have_directives = session.options.targets() != 0;
        return report::relay(session, &job.compile_on_host(object, may_have_directives)?);
    }
    let original = job.read()?;
    if source.language == Language::Fortran && source.preprocessed {
        job.unindent(&original)?;
    }
    if session.options.offloads_openmp {
        let text = match source.language {
            Language::Fortran => job.fortran_text()?,
            _ => job.preprocess(original.clone())?,
        };
        let map = job.map(text);
        job.refuse(&map, crate::openmp::offloading(&map))?;
    }
    let shows_directives = source.language.has_directives(&original);
    if session.options.targets() == 0 || source.language == Language::Assembly {
        if shows_directives && session.options.openacc.is_none() {
            let path = source.path.display();
            error::note(format!(
                "{path} has OpenACC directives, which are ignored without -acc"
            ));
        }
        let verdict = job.compile_on_host(object, shows_directives)?;
        if source.language != Language::Fortran
            || verdict.status.success() && !job.may_have_summaries()
        {
            return tools::relay(&verdict);
        }
        let mut map = job.map(job.expand_fortran(job.preprocess(original)?)?.text);
        job.pass(&mut map, verdict, |job| {
            job.compile_on_host(object, shows_directives)
        })?;
        return job.remove_summaries(&job.survey(&map).exports);
    }

    let implies_routines = session.options.implies_routines;
    if implies_routines && source.language == Language::Cxx {
        let path = source.path.display();
        let text = format!("the option `routineseq` has no effect on {path}, which is C++");
        error::say("warning", text);
    }
    if session.review.is_none() && !implies_routines && host_only::compile(&job, &original, object)?
    {
        return Ok(());
    }
    thread::scope(|scope| {
        if shows_directives && session.options.mode >= Mode::Compile {
            // It starts while the source is read. A failure is kept for when it matters.
            Task::start(scope, || {
                if let Some(Ok(nvrtc)) = session.load_nvrtc() {
                    nvrtc.warm_up(&session.options);
                }
            });
        }
        preprocess_and_compile(job, original, shows_directives, object)
    })
}

fn preprocess_and_compile(
    mut job: Job,
    original: Vec<u8>,
    shows_directives: bool,
    object: &Path,
) -> Result<()> {
    let (session, source) = (job.session, job.source);
    let is_isolated = session.review.is_some() && source.language == Language::Fortran;
    // Directives may also come from headers and macros, so only the preprocessed text can tell.
    let is_cxx = source.language == Language::Cxx;
    let (text, mut verdict, parsed) = thread::scope(|scope| {
        let mut verdict =
            (shows_directives && !is_isolated).then(|| Task::start(scope, || job.judge()));
        if shows_directives && is_cxx {
            Task::start(scope, accc_front_cxx::clang_version);
        }
        let text = job.preprocess(original);
        // clang takes as long over C++ as g++ does, and is as hard to fool, so it does not wait.
        let wanted = (text.as_ref().ok()).filter(|it| is_cxx && source.language.has_directives(it));
        let parsed = wanted.map(|text| {
            verdict.get_or_insert_with(|| Task::start(scope, || job.judge()));
            job.parse(job.map(text.clone()))
        });
        (text, verdict.map(Task::finish), parsed)
    });
    let mut text = text?;
    if source.language == Language::Fortran {
        let expanded = job.expand_fortran(text)?;
        text = expanded.text;
        if is_isolated {
            job.substitute(&text, false)?;
        } else if expanded.has_hidden_code || job.unindented.is_some() {
            // Only a run on the original can list its dependencies.
            verdict.take().unwrap_or_else(|| job.judge())?;
            job.substitute(&text, false)?;
        }
    }
    let map = job.map(text);
    // One run tells of all faults, so a failure here waits for the rest.
    let proofread = job.proofread(&map);
    compile_text(job, map, verdict, parsed, object).and(proofread)
}

/// `verdict` is the host compiler's, and `parsed` the front end's, if they have been asked.
fn compile_text(
    mut job: Job,
    mut map: SourceMap,
    verdict: Option<Result<Output>>,
    parsed: Option<Parsed>,
    object: &Path,
) -> Result<()> {
    let (session, source) = (job.session, job.source);
    if source.language == Language::Fortran && session.options.cuda_fortran {
        job.refuse(&map, dialect::cuda_directive(map.text(), job.form()))?;
    }
    let mut needed = Vec::new();
    match job.need(&map) {
        need @ (Need::Translation | Need::Splice) => {
            let verdict = verdict.unwrap_or_else(|| job.judge())?;
            // Another compiler's library may have no module file that gfortran can read.
            let lacks_module = String::from_utf8_lossy(&verdict.stderr).contains(" module file");
            if session.review.is_some() && lacks_module && !verdict.status.success() {
                let refusal = report::relay(session, &verdict);
                return job.translate(job.parse(map), object).and(refusal);
            }
            job.pass(&mut map, verdict, Job::judge)?;
            if source.language == Language::Fortran {
                job.keep_own_procedures(&mut map)?;
            }
            let parsed = parsed.unwrap_or_else(|| job.parse(job.map(map.text().to_vec())));
            match need {
                Need::Splice => job.splice_alone(parsed, object)?,
                _ => needed = job.translate(parsed, object)?,
            }
        }
        Need::Targets => {
            let host = session.new_folder()?.join("host.o");
            let compile = |job: &Job| {
                session.capture(
                    job.reporter(&[], false)
                        .args(["-c", "-fno-lto", "-o"])
                        .arg(&host),
                )
            };
            job.pass(&mut map, compile(&job)?, compile)?;
            let (module, host) = (Module::default(), Host::Compiled(host));
            job.generate(&map, module, host, Report::default(), object)?;
        }
        Need::Nothing(exports) => {
            // Stamps cannot join an object that is yet to be compiled at link time.
            let is_deferred = session.options.starting_with(&["-flto"]).next().is_some();
            let compile = |job: &Job| job.compile_on_host(object, false);
            let verdict = if source.language == Language::Fortran && !is_deferred {
                let verdict = job.compile_with_stamps(&exports, object)?;
                if verdict.status.success() {
                    job.write_summaries(&exports)?;
                    return job.pass(&mut map, verdict, compile);
                }
                verdict
            } else {
                compile(&job)?
            };
            job.pass(&mut map, verdict, compile)?;
            if is_deferred {
                return job.remove_summaries(&exports);
            }
        }
    }
    match source.language {
        Language::Fortran => job.publish(&map, &needed, object),
        _ => Ok(()),
    }
}

/// `-E`, `-M` and `-MM`.
pub fn preprocess_only(session: &Session) -> Result<()> {
    let options = &session.options;
    let pending = options.output.as_deref().map(PendingOutput::new);
    error::try_all(options.sources(), |source| {
        let mut source = source.clone();
        source.preprocessed = true;
        let mut command = Job::new(session, &source)?.preprocessor();
        command.args(report::host_flags(options));
        for group in [Group::Dependency, Group::Listing] {
            command.args(options.flags(group));
        }
        if let Some(output) = &options.output {
            command.arg("-o").arg(output);
        }
        command.args(options.verbose.then_some("-v"));
        session.run(command.stdin(Stdio::inherit()))
    })?;
    pending.into_iter().for_each(PendingOutput::keep);
    Ok(())
}

impl<'a> Job<'a> {
    pub fn new(session: &'a Session, source: &'a Source) -> Result<Self> {
        let is_fortran = source.language == Language::Fortran;
        Ok(Self {
            session,
            source,
            openacc_module: is_fortran
                .then(|| FortranModule::get(session))
                .transpose()?,
            stand_in: None,
            unindented: None,
        })
    }

    fn read(&self) -> Result<Vec<u8>> {
        let path = &self.source.path;
        self.check_size(path.metadata().cannot("read", path)?.len())?;
        fs::read(path).cannot("read", path)
    }

    /// A Fortran source as its front end would read it.
    pub fn fortran_text(&mut self) -> Result<Vec<u8>> {
        let original = self.read()?;
        if self.source.preprocessed {
            self.unindent(&original)?;
        }
        Ok(self.expand_fortran(self.preprocess(original)?)?.text)
    }

    pub fn map(&self, text: Vec<u8>) -> SourceMap {
        SourceMap::new(&self.source.path.to_string_lossy(), text)
    }

    pub fn need(&self, map: &SourceMap) -> Need {
        let language = self.source.language;
        if language.has_directives(map.text()) || self.has_unmarked_routines(map) {
            return Need::Translation;
        }
        let survey = match language {
            Language::Fortran => self.survey(map),
            _ => Survey::default(),
        };
        let makes_object = self.session.options.mode >= Mode::Compile;
        let needs_targets = makes_object && language.may_use_api(map.text());
        match (makes_object && survey.has_copied_arguments, needs_targets) {
            _ if survey.needs_translation => Need::Translation,
            (true, true) => Need::Translation,
            (true, false) => Need::Splice,
            (false, true) => Need::Targets,
            (false, false) => Need::Nothing(survey.exports),
        }
    }

    /// Passes on the host compiler's verdict, or its `retry` if the text could be mended.
    fn pass(
        &mut self,
        map: &mut SourceMap,
        verdict: Output,
        retry: impl Fn(&Self) -> Result<Output>,
    ) -> Result<()> {
        let may_repair = !verdict.status.success() && self.source.language == Language::Fortran;
        if may_repair && self.repair(map, &verdict)? {
            return report::relay(self.session, &retry(self)?);
        }
        report::relay(self.session, &verdict)
    }

    pub fn check_size(&self, bytes: u64) -> Result<()> {
        if bytes > MAX_TEXT_MIB << 20 {
            let path = self.source.path.display();
            return Err(Error::new(format!(
                "{path} is over the limit of {MAX_TEXT_MIB} MiB of text"
            )));
        }
        Ok(())
    }
}
