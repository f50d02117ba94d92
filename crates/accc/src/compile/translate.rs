//! accc's own passes over one source file, from its preprocessed text to its object.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use accc_abi::{TARGET_EMULATE, TARGET_GPU, TARGET_MULTICORE, TARGET_UNIFIED};
use accc_emit::Emitter;
use accc_ir::{ConstructKind, Module};
use accc_source::{Report, SourceMap};

use super::Job;
use crate::error::{Error, Result};
use crate::generated::HostCode;
use crate::language::Language;
use crate::options::{Group, Mode};
use crate::{autopar, generated, report};

/// Flags that give the host types or constants other than those that the front ends assume.
const TYPE_CHANGING_FLAGS: &[&str] = &[
    "-m32",
    "-mx32",
    "-mlong-double-64",
    "-mlong-double-128",
    "-mms-bitfields",
    "-funsigned-char",
    "-fno-signed-char",
    "-funsigned-bitfields",
    "-fshort-enums",
    "-fshort-wchar",
    "-fpack-struct",
    "-fpack-derived",
    "-fsingle-precision-constant",
    "-fdefault-",
    "-freal-",
    "-finteger-",
];

impl Job<'_> {
    /// Whether `-acc=routineseq` finds anything to export from a file with no directive.
    pub(super) fn has_unmarked_routines(&self, map: &SourceMap) -> bool {
        if !self.session.options.implies_routines {
            return false;
        }
        let mut report = Report::default();
        let module = match self.source.language {
            Language::C => accc_front_c::parse_implying_routines(map, &mut report).map(|it| it.0),
            Language::Fortran => self.with_setting(|setting| {
                let mut map = self.map(map.text().to_vec());
                accc_front_fortran::parse(&mut map, setting, &mut report).map(|it| it.0)
            }),
            Language::Cxx | Language::Assembly => None,
        };
        !report.has_errors()
            && module.is_some_and(|it| it.functions.iter().any(|(_, function)| function.exported))
    }

    pub(super) fn parse(&self, mut map: SourceMap) -> Parsed {
        let options = &self.session.options;
        let mut report = Report::default();
        let result = match self.source.language {
            Language::C if options.implies_routines => {
                accc_front_c::parse_implying_routines(&map, &mut report)
                    .map(|(module, host)| (module, Host::C(host)))
            }
            Language::C => {
                accc_front_c::parse(&map, &mut report).map(|(module, host)| (module, Host::C(host)))
            }
            Language::Fortran => self
                .with_setting(|setting| accc_front_fortran::parse(&mut map, setting, &mut report))
                .map(|(module, host)| (module, Host::Fortran(host))),
            Language::Cxx => {
                let flags = options.flags(Group::Cxx).filter_map(OsStr::to_str);
                let standard = flags.filter(|flag| flag.contains("-std=")).last();
                accc_front_cxx::parse(&mut map, standard, &mut report)
                    .map(|(module, host)| (module, Host::Cxx(Box::new(host))))
            }
            Language::Assembly => None,
        };
        Parsed {
            map,
            result,
            report,
        }
    }

    /// A flag that changes types in a way that generated code would not follow.
    fn untranslatable_flag(&self) -> Option<&OsStr> {
        let options = &self.session.options;
        // Without its companion, -fdefault-real-8 would make `double precision` 16 bytes wide.
        let is_followed = |flag: &&OsStr| match flag.to_str() {
            Some("-fdefault-integer-8" | "-fdefault-double-8") => true,
            Some("-fdefault-real-8") => options.has("-fdefault-double-8"),
            _ => false,
        };
        let is_ignored = |flag: &OsStr| {
            self.source.language != Language::Fortran
                && options.flags(Group::Fortran).any(|its| its == flag)
        };
        (options.starting_with(TYPE_CHANGING_FLAGS))
            .find(|flag| !is_followed(flag) && !is_ignored(flag))
    }

    /// Gives the stamps that the object needs.
    pub(super) fn translate(&self, parsed: Parsed, object: &Path) -> Result<Vec<String>> {
        let Parsed {
            map,
            mut result,
            mut report,
        } = parsed;
        let options = &self.session.options;
        let cause = match options.implies_routines {
            true => "directives, or routines by -acc=routineseq",
            false => "directives",
        };
        if options.mode == Mode::Assemble {
            return Err(Error::new(format!(
                "-S is not supported for {}, which has {cause}; --emit-source=DIR keeps its generated code",
                map.path()
            )));
        }
        // What is spliced into Fortran around calls leaves all types to gfortran.
        let is_host_only = matches!(&result, Some((module, Host::Fortran(_)))
            if module.constructs.is_empty() && module.functions.iter().next().is_none());
        if let Some(flag) = self.untranslatable_flag().filter(|_| !is_host_only) {
            return Err(Error::new(format!(
                "{} is not supported for {}, which has {cause}",
                flag.display(),
                map.path()
            )));
        }
        if let Some((module, _)) = result.take_if(|_| report.has_errors()) {
            accc_analysis::check_rest(module, &map, &mut report);
        }
        let Some((module, host)) = result else {
            report::print(self.session, &map, &report)?;
            return Err(Error::internal(
                "the front end failed and gave no reason",
                "",
            ));
        };
        let stamps = match &host {
            Host::Fortran(host) => host.stamps.clone(),
            _ => Vec::new(),
        };
        self.generate(&map, module, host, report, object)?;
        Ok(stamps)
    }

    /// For a Fortran file with no directives, whose object must link without the runtime.
    pub(super) fn splice_alone(&self, parsed: Parsed, object: &Path) -> Result<()> {
        match &parsed.result {
            Some((module, Host::Fortran(host))) if !parsed.report.has_errors() => {
                generated::build_host_alone(self, &host.splice(&parsed.map, module, &[]), object)
            }
            _ => self.translate(parsed, object).map(drop),
        }
    }

    /// The passes after the front end.
    pub(super) fn generate(
        &self,
        map: &SourceMap,
        mut module: Module,
        host: Host,
        mut report: Report,
        object: &Path,
    ) -> Result<()> {
        let options = &self.session.options;
        crate::implicit_sections::apply(&mut module, options.gpu.has_implicit_sections);
        module.is_checked = options.checks();
        accc_analysis::analyse(&mut module, map, &mut report);
        if report.has_errors() {
            return report::print(self.session, map, &report);
        }
        if options.gpu.zeroes_new_memory {
            crate::zeroinit::apply(&mut module);
        }
        if options.gpu.compares {
            keep_arrays(&mut module);
        }
        if options.no_autopar {
            autopar::undo(&mut module);
        }
        let targets = self.session.available_targets()?;
        let lowered_for = accc_lower::Targets {
            device: targets & (TARGET_GPU | TARGET_EMULATE) != 0,
            multicore: targets & TARGET_MULTICORE != 0,
            relaxed: options.fast && !options.ieee,
            own_functions: options.has_own_functions(),
            restructures: !options.gpu.as_is && !options.checks(),
        };
        let program = accc_lower::lower(&mut module, lowered_for, &mut report);
        if lowered_for.device {
            accc_analysis::check_coalescing(&module, &program.lane_loops(), map, &mut report);
        }
        report::print(self.session, map, &report)?;
        if options.mode == Mode::Check {
            return Ok(());
        }

        let (trip_counts, compares) = (options.gpu.trip_counts, options.gpu.compares);
        let targets = targets | (TARGET_UNIFIED * u32::from(options.is_unified()));
        let mut emitter = Emitter::new(&module, &program, map, targets, trip_counts, compares);
        emitter.marks_lines = options.has_line_info() || options.gpu.debug;
        let notes = report::notes::pack(options, map, &module, &report);
        let calls = emitter.calls();
        let code = match host {
            Host::C(host) => HostCode::Spliced {
                text: host.splice(map, &module, &calls),
                clauses: None,
            },
            Host::Cxx(host) => HostCode::Spliced {
                text: host.splice(&module, &calls),
                clauses: None,
            },
            Host::Fortran(host) => HostCode::Spliced {
                text: host.splice(map, &module, &calls),
                clauses: Some(host.splice_clauses(map, &module, &calls)),
            },
            Host::Compiled(object) => HostCode::Compiled(object),
        };
        generated::build(self, &emitter, &code, &notes, object)
    }
}

/// What a front end made of a text.
pub(super) struct Parsed {
    map: SourceMap,
    result: Option<(Module, Host)>,
    report: Report,
}

/// A comparison reads every array that a region writes, so none may live in registers alone.
fn keep_arrays(module: &mut Module) {
    let variables = &module.variables;
    for construct in &mut module.constructs {
        if let ConstructKind::Compute(compute) = &mut construct.kind {
            (compute.dead_after).retain(|&it| !variables[it].ty.is_aggregate());
        }
    }
}

/// What a front end keeps of the host code.
pub(super) enum Host {
    C(accc_front_c::Host),
    Cxx(Box<accc_front_cxx::Host>),
    Fortran(accc_front_fortran::Host),
    /// The object of a source that has nothing to splice.
    Compiled(PathBuf),
}
