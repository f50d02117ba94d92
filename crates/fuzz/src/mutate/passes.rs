//! accc's own passes, with no host compiler to turn bad sources away first.

use std::path::Path;

use accc_abi::{TARGET_GPU, TARGET_MULTICORE};
use accc_emit::Emitter;
use accc_front_fortran::{Form, Kinds, Setting};
use accc_lower::Targets;
use accc_source::{Report, SourceMap};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    C,
    Free,
    Fixed,
}

impl Kind {
    pub fn of(path: &Path) -> Option<Self> {
        let mut kinds = [Self::C, Self::Free, Self::Fixed].into_iter();
        kinds.find(|kind| path.extension().is_some_and(|it| it == kind.extension()))
    }

    pub fn extension(self) -> &'static str {
        ["c", "f90", "f"][self as usize]
    }
}

enum Host {
    C(accc_front_c::Host),
    Fortran(accc_front_fortran::Host),
}

/// Whether code was generated.
pub fn compile(kind: Kind, text: Vec<u8>) -> bool {
    let (mut map, report) = (SourceMap::new("mutant", text), &mut Report::default());
    let parsed = if kind == Kind::C {
        accc_front_c::parse(&map, report).map(|(module, host)| (module, Host::C(host)))
    } else {
        let setting = Setting {
            form: if kind == Kind::Fixed {
                Form::FIXED
            } else {
                Form::Free
            },
            kinds: Kinds {
                integer: 4,
                real: 4,
            },
            find: &|_| None,
            copies_deeply: false,
            implies_routines: false,
            is_reentrant: false,
            saves_locals: false,
        };
        accc_front_fortran::parse(&mut map, setting, report)
            .map(|(module, host)| (module, Host::Fortran(host)))
    };
    let Some((mut module, host)) = parsed else {
        assert!(
            report.has_errors(),
            "the front end failed and gave no reason"
        );
        return false;
    };
    if report.has_errors() {
        accc_analysis::check_rest(module, &map, report);
        return false;
    }
    accc_analysis::analyse(&mut module, &map, report);
    if report.has_errors() {
        return false;
    }
    let targets = Targets {
        device: true,
        multicore: true,
        relaxed: false,
        own_functions: true,
        restructures: true,
    };
    let program = accc_lower::lower(&mut module, targets, report);
    accc_analysis::check_coalescing(&module, &program.lane_loops(), &map, report);
    if report.has_errors() {
        return false;
    }
    let emitter = Emitter::new(
        &module,
        &program,
        &map,
        TARGET_GPU | TARGET_MULTICORE,
        Default::default(),
        false,
    );
    match host {
        Host::C(host) => host.splice(&map, &module, &emitter.calls()),
        Host::Fortran(host) => host.splice(&map, &module, &emitter.calls()),
    };
    emitter.device_sources();
    emitter.stub_source(&[], "notes");
    true
}
