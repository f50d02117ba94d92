//! Finds Fortran module files, and writes accc's summaries beside them.
//!
//! Device code holds its own copy of each procedure that it calls from another file's module. So
//! that an outdated copy cannot go unnoticed, the module's object defines a symbol for the version
//! of each procedure, and the caller's object needs that symbol.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use accc_front_fortran::{Export, Kinds, ModuleFiles, Setting, Survey};
use accc_source::SourceMap;

use crate::compile::Job;
use crate::error::{Context, Result};
use crate::files;
use crate::options::Mode;

const SUMMARY_ENDING: &str = "accc";

impl Job<'_> {
    pub fn with_setting<T>(&self, read: impl FnOnce(Setting) -> T) -> T {
        let kind = |flag| if self.session.options.has(flag) { 8 } else { 4 };
        read(Setting {
            is_reentrant: ["-fopenmp", "-frecursive", "-pthread"]
                .iter()
                .any(|flag| self.session.options.has(flag)),
            saves_locals: self.session.options.has("-fno-automatic"),
            form: self.form(),
            kinds: Kinds {
                integer: kind("-fdefault-integer-8"),
                real: kind("-fdefault-real-8"),
            },
            copies_deeply: self.session.options.gpu.copies_deeply,
            implies_routines: self.session.options.implies_routines,
            find: &|name| self.find_module(name),
        })
    }

    /// Where gfortran looks, in its order.
    fn module_folders(&self) -> impl Iterator<Item = &Path> {
        let own = self.session.review.iter().map(|review| &*review.modules);
        own.chain([Path::new("."), self.source.folder()])
            .chain(self.session.folders(&["-I"]))
            .chain(self.session.folders(&["-J"]))
    }

    /// gfortran writes modules to its working folder and looks there first, so under `accc check`
    /// it neither changes nor reads those that another compiler has left beside the sources.
    pub fn isolate_modules(&self, command: &mut Command) {
        if let Some(review) = &self.session.review {
            for folder in self.module_folders().flat_map(std::path::absolute) {
                command.arg("-I").arg(folder);
            }
            command.current_dir(&review.modules);
        }
    }

    fn find_module(&self, name: &str) -> Option<ModuleFiles> {
        let mut folders = self.module_folders();
        folders.find_map(|folder| {
            let path = module_file(folder, name);
            Some(ModuleFiles {
                module_file: fs::read(&path).ok()?,
                summary: fs::read(path.with_extension(SUMMARY_ENDING)).ok(),
            })
        })
    }

    pub fn survey(&self, map: &SourceMap) -> Survey {
        self.with_setting(|setting| accc_front_fortran::survey(map, setting))
    }

    /// Where gfortran writes module files.
    fn output_folder(&self) -> &Path {
        let own = self.session.review.as_ref().map(|review| &*review.modules);
        own.or(self.session.folders(&["-J"]).next())
            .unwrap_or(Path::new("."))
    }

    pub fn may_have_summaries(&self) -> bool {
        let mut entries = fs::read_dir(self.output_folder())
            .into_iter()
            .flatten()
            .flatten();
        entries.any(|it| it.path().extension().is_some_and(|it| it == SUMMARY_ENDING))
    }

    /// For modules whose new object has no stamps. gfortran keeps a module file that is unchanged,
    /// so an earlier summary would still seem to belong to it.
    pub fn remove_summaries(&self, exports: &[Export]) -> Result<()> {
        for export in exports
            .iter()
            .filter(|_| self.session.options.mode >= Mode::Compile)
        {
            let path =
                module_file(self.output_folder(), &export.name).with_extension(SUMMARY_ENDING);
            if path.is_file() {
                fs::remove_file(&path).cannot("remove", &path)?;
            }
        }
        Ok(())
    }

    /// Runs once gfortran has written the module files.
    pub fn write_summaries(&self, exports: &[Export]) -> Result<()> {
        for export in exports {
            let path = module_file(self.output_folder(), &export.name);
            if let Some(summary) = fs::read(&path).ok().and_then(|file| export.summary(&file)) {
                let path = path.with_extension(SUMMARY_ENDING);
                files::write_whole(&path, &summary).cannot("write", &path)?;
            }
        }
        Ok(())
    }

    /// The file of the stamps that an object defines and needs, if it is to have any.
    fn stamps(&self, exports: &[Export], needed: &[String]) -> Result<Option<PathBuf>> {
        let is_empty = needed.is_empty() && exports.iter().all(|it| it.stamps.is_empty());
        if is_empty || self.session.options.mode < Mode::Compile {
            return Ok(None);
        }
        let source = self.session.new_folder()?.join("stamps.s");
        write_stamps(&source, exports, needed).map(|()| Some(source))
    }

    /// Compiles a file with nothing to splice. gfortran's own run of the assembler adds the stamps.
    pub fn compile_with_stamps(&self, exports: &[Export], object: &Path) -> Result<Output> {
        let mut command = self.host_build(&[], object, false);
        if let Some(stamps) = self.stamps(exports, &[])? {
            self.also_assemble(&mut command, &stamps);
        }
        self.session.capture(&mut command)
    }

    /// Runs once gfortran has written the module files and an object that has no stamps yet.
    pub fn publish(&self, map: &SourceMap, needed: &[String], object: &Path) -> Result<()> {
        let exports = self.survey(map).exports;
        self.write_summaries(&exports)?;
        let Some(source) = self.stamps(&exports, needed)?.filter(|_| object.is_file()) else {
            return Ok(());
        };
        let [stamps, joined] = ["stamps.o", "joined.o"].map(|name| source.with_file_name(name));
        self.session.run(
            Command::new("as")
                .args(["--noexecstack", "-o"])
                .args([&stamps, &source]),
        )?;
        self.session.run(
            Command::new("ld")
                .args(["-r", "-o"])
                .args([&joined, object, &stamps]),
        )?;
        fs::copy(&joined, object).cannot("write", object).map(drop)
    }
}

pub(super) fn write_stamps(path: &Path, exports: &[Export], needed: &[String]) -> Result<()> {
    let defined = exports.iter().flat_map(|export| &export.stamps);
    let mut text = include_str!("stamps.s").to_owned();
    text.extend(defined.map(|stamp| format!("define {stamp}\n")));
    text.extend(needed.iter().map(|stamp| format!("need {stamp}\n")));
    fs::write(path, text).cannot("write", path)
}

fn module_file(folder: &Path, name: &str) -> PathBuf {
    let ending = if name.contains('@') { "smod" } else { "mod" };
    folder.join(format!("{name}.{ending}"))
}
