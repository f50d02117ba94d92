//! The last step: links any mix of objects with the runtime and their languages' libraries.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use object::read::archive::ArchiveFile;
use object::{Object, ObjectSymbol};

use crate::error::{self, Result};
use crate::installation::FortranModule;
use crate::language::Language;
use crate::options::Group;
use crate::session::Session;
use crate::tools;

const RUNTIME_NEEDS: [&str; 4] = ["-lgomp", "-lm", "-lpthread", "-ldl"];
const FORTRAN_PREFIXES: [&str; 4] = ["_gfortran_", "__openacc_", "__accel_lib_", "__cudafor_"];
const ROUTINE_PREFIXES: [&str; 2] = ["accc_device_routine_", "accc_routine_"];

pub fn link(
    session: &Session,
    persona: Language,
    inputs: &[OsString],
    program: &Path,
) -> Result<()> {
    let options = &session.options;
    let uses = |language| {
        persona == language || options.sources().any(|source| source.language == language)
    };
    let has_cxx = uses(Language::Cxx);
    let has_fortran =
        uses(Language::Fortran) || static_inputs(inputs).any(|path| needs_fortran(&path));
    let linker = match (has_cxx, has_fortran) {
        (true, _) => Language::Cxx,
        (false, true) => Language::Fortran,
        (false, false) => Language::C,
    };

    let mut command = tools::host_compiler(linker);
    command
        .args(options.flags(Group::Code))
        .arg("-Wl,--gc-sections")
        .args(inputs);
    if has_fortran {
        command.arg(FortranModule::get(session)?.object());
    }
    // Objects may have been compiled with -acc even if this line lacks it. If none was, the
    // linker takes nothing from these.
    command.arg(session.installation.runtime_library());
    command.arg("-Wl,--push-state,--as-needed");
    if has_cxx && has_fortran {
        command.arg("-lgfortran");
    }
    command
        .args(RUNTIME_NEEDS)
        .args(["-Wl,--pop-state", "-o"])
        .arg(program);

    let output = session.capture(command.stdout(Stdio::inherit()))?;
    tools::relay(&output).inspect_err(|_| {
        for name in missing_routines(&String::from_utf8_lossy(&output.stderr)) {
            error::note(format!(
                "`{name}` is called in a compute region, so it needs `#pragma acc routine` \
                 (`!$acc routine` in Fortran) where it is defined, and that file needs the same -acc targets"
            ));
        }
    })
}

/// The files named, and the archives that `-l` names in the `-L` folders.
fn static_inputs(inputs: &[OsString]) -> impl Iterator<Item = PathBuf> {
    let value = |word: &OsStr, flag: &[u8]| {
        (word.as_bytes().strip_prefix(flag)).map(|value| OsStr::from_bytes(value).to_owned())
    };
    inputs.iter().filter_map(move |word| {
        let Some(library) = value(word, b"-l") else {
            return Some(PathBuf::from(word)).filter(|path| path.is_file());
        };
        let name = ["lib".as_ref(), &*library, ".a".as_ref()].join(OsStr::new(""));
        let folders = inputs.iter().filter_map(|word| value(word, b"-L"));
        folders
            .map(|folder| Path::new(&folder).join(&name))
            .find(|path| path.is_file())
    })
}

/// Whether an object or archive refers to gfortran's library or to accc's modules.
fn needs_fortran(path: &Path) -> bool {
    let object_needs_it = |bytes: &[u8]| {
        object::File::parse(bytes).is_ok_and(|file| {
            let undefined = file.symbols().filter(ObjectSymbol::is_undefined);
            (undefined.filter_map(|symbol| symbol.name().ok())).any(|name| {
                FORTRAN_PREFIXES
                    .iter()
                    .any(|prefix| name.starts_with(prefix))
            })
        })
    };
    // The linker reports files that cannot be read.
    let bytes = fs::read(path).unwrap_or_default();
    match ArchiveFile::parse(&*bytes) {
        Ok(archive) => (archive.members().map_while(|member| member.ok()))
            .any(|member| member.data(&*bytes).is_ok_and(object_needs_it)),
        Err(_) => object_needs_it(&bytes),
    }
}

fn missing_routines(log: &str) -> BTreeSet<&str> {
    let lines = log
        .lines()
        .filter(|line| !line.contains("multiple definition"));
    // A line may start with the symbol that holds the reference; the missing one comes last.
    let last_words = lines.filter_map(|line| {
        (line.split(|letter: char| !letter.is_alphanumeric() && letter != '_'))
            .rfind(|word| !word.is_empty())
            .filter(|_| !line.ends_with(':'))
    });
    last_words
        .filter_map(|word| {
            ROUTINE_PREFIXES
                .iter()
                .find_map(|prefix| word.strip_prefix(prefix))
        })
        .collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_undefined_routines_are_named() {
        let log = "ld: a.o: in function `accc_routine_caller':\n\
                   a.c:(.text+0x1): undefined reference to `accc_routine_scale'\n\
                   a.c:(.data+0x0): undefined reference to `accc_device_routine_scale'\n\
                   a.c:(.text+0x9): undefined reference to `plain'\n\
                   ld.lld: error: undefined symbol: accc_routine_shift\n";
        assert_eq!(
            Vec::from_iter(super::missing_routines(log)),
            ["scale", "shift"]
        );
    }
}
