//! Compiles what accc generated for one source, side by side, and joins it into one object.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;

use accc_abi::{TARGET_EMULATE, TARGET_GPU};
use accc_emit::{DeviceSource, Emitter, Image};

use crate::compile::Job;
use crate::error::{self, Context, Error, Result};
use crate::language::Language;
use crate::nvrtc::{self, Architecture, Nvrtc};
use crate::session::Session;
use crate::threads::{self, Task};
use crate::{files, fortran, tools};

const STUB_FLAGS: &str = "-std=gnu11 -fno-math-errno";
const EMULATED_FLAGS: &str =
    "-std=c++17 -O1 -fno-exceptions -fno-rtti -fno-threadsafe-statics -x c++";
/// The user's flags that also apply to regions that run on the CPU.
const INHERITED_FLAGS: &[&str] = &["-g", "-m", "-ffp-contract=", "-fwrapv"];

/// Alignment must not decide the order of a sum, and gcc may leave a loop scalar if that is faster.
const TUNED_FLAGS: &str = "-std=gnu11 -O3 -fopenmp-simd -fno-math-errno -fsimd-cost-model=dynamic --param=vect-max-peeling-for-alignment=0 -mavx2 -mfma -mbmi2";
/// What tuned nests are compiled for, and the flags that each adds. `accc_stub.h` tests for them.
const INSTRUCTION_SETS: [(&str, &str); 2] = [
    ("avx2", ""),
    (
        "avx512",
        "-mavx512vl -mavx512dq -mavx512bw -mprefer-vector-width=512",
    ),
];

const NOTES: &str = "notes.zlib";
const TUNED: &str = "cores.c";

type Headers = [(&'static str, String)];
/// A piece's number, and what it is compiled for.
type ImageId = (usize, Architecture);

pub enum HostCode {
    Compiled(PathBuf),
    Spliced {
        text: Vec<u8>,
        /// The same with only those clause arguments that the front end left to the host compiler.
        clauses: Option<Vec<u8>>,
    },
}

pub fn build(
    job: &Job,
    emitter: &Emitter,
    host: &HostCode,
    notes: &[u8],
    object: &Path,
) -> Result<()> {
    let workshop = &Workshop::new(job)?;
    let headers = accc_emit::headers();
    for (name, text) in &headers {
        workshop.write(name, text.as_bytes())?;
    }
    workshop.write(&workshop.name(NOTES), notes)?;
    let pieces = &emitter.device_sources();
    for (number, piece) in pieces.iter().enumerate() {
        workshop.write(
            &workshop.piece_name(number, "device.cu"),
            piece.text.as_bytes(),
        )?;
    }
    let emulates = job.session.options.targets() & TARGET_EMULATE != 0;

    let tuned = emitter.tuned_source();
    if let Some(text) = &tuned {
        workshop.write(&workshop.name(TUNED), text.as_bytes())?;
    }

    let parts: Result<Vec<PathBuf>> = thread::scope(|scope| {
        let host = Task::start(scope, || match host {
            HostCode::Spliced { text, clauses } => {
                workshop.compile_splice(text, clauses.as_deref(), None)
            }
            HostCode::Compiled(object) => Ok(object.clone()),
        });
        let emulated =
            emulates.then(|| Task::start(scope, || workshop.compile_emulated(pieces.len())));
        let tuned = tuned.map(|_| Task::start(scope, || workshop.compile_tuned()));
        let stub = workshop.compile_stub_and_images(emitter, pieces, &headers);
        [host.finish(), stub]
            .into_iter()
            .chain(emulated.into_iter().chain(tuned).flat_map(Task::finish))
            .collect()
    });
    join(job.session, &parts?, object)
}

/// Builds Fortran that has no stubs, and that calls the runtime only if the program has it.
pub fn build_host_alone(job: &Job, splice: &[u8], object: &Path) -> Result<()> {
    let workshop = Workshop::new(job)?;
    let assembly = include_bytes!("fortran/optional_runtime.s");
    let assembly = workshop.write("optional_runtime.s", assembly)?;
    let host = workshop.compile_splice(splice, None, Some(&assembly))?;
    join(job.session, &[host], object)
}

/// Applies objcopy's `--redefine-sym` options to the object, if there are any.
pub fn rename_symbols(session: &Session, object: &Path, renamings: &[String]) -> Result<()> {
    if renamings.is_empty() {
        return Ok(());
    }
    session.run(
        Command::new("objcopy")
            .args(renamings)
            .arg("--")
            .arg(object),
    )
}

/// Makes one object of several.
pub fn join(session: &Session, parts: &[PathBuf], object: &Path) -> Result<()> {
    let mut command = Command::new("ld");
    if session
        .options
        .starting_with(&["-mcmodel="])
        .next()
        .is_some()
    {
        let script = session.new_folder()?.join("large_common.ld");
        fs::write(&script, include_bytes!("large_common.ld")).cannot("write", &script)?;
        command.arg("-T").arg(script);
    }
    session.run(command.args(["-r", "-o"]).arg(object).args(parts))
}

/// The folder where one source's generated files are written and compiled.
struct Workshop<'a> {
    job: &'a Job<'a>,
    folder: PathBuf,
    stem: String,
}

impl<'a> Workshop<'a> {
    fn new(job: &'a Job<'a>) -> Result<Self> {
        // These names go into assembler text and onto command lines.
        let plain = |letter: char| {
            if letter.is_ascii_alphanumeric() {
                letter
            } else {
                '_'
            }
        };
        let stem = job
            .source
            .path
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy();
        Ok(Self {
            job,
            folder: job.session.new_folder()?,
            stem: stem.chars().take(200).map(plain).collect(),
        })
    }

    fn name(&self, ending: &str) -> String {
        format!("{}.{ending}", self.stem)
    }

    fn piece_name(&self, piece: usize, ending: &str) -> String {
        match piece {
            0 => self.name(ending),
            _ => self.name(&format!("{}.{ending}", piece + 1)),
        }
    }

    fn describe(&self, part: &str) -> String {
        format!(
            "the {part} generated for {}",
            self.job.source.path.display()
        )
    }

    /// Writes a file, and its copy for `--emit-source`.
    fn write(&self, name: &str, bytes: &[u8]) -> Result<PathBuf> {
        if let Some(folder) = &self.job.session.options.emit_source {
            let copy = folder.join(name);
            files::write_whole(&copy, bytes).cannot("write", &copy)?;
        }
        let path = self.folder.join(name);
        fs::write(&path, bytes).cannot("write", &path)?;
        Ok(path)
    }

    /// Keeps the folder's random name out of debug information.
    fn hide_folder(&self) -> String {
        let kept = self.job.session.options.emit_source.as_deref();
        tools::rename_in_objects(&self.folder, kept.unwrap_or(Path::new(".")))
    }

    fn splice_compiler(&self, name: &str, splice: &[u8]) -> Result<Command> {
        let source = self.job.source;
        let (ending, mut command);
        let mut heading = Vec::new();
        if source.language == Language::Fortran {
            ending = if source.fixed_form { "f" } else { "f90" };
            // INCLUDE and USE look beside the original file.
            command = self
                .job
                .host_compiler(&["-I".as_ref(), source.folder().as_ref()]);
            // The user's standard has been checked; the calls to the stub need a later one.
            command.args(["-std=legacy", "-ffree-line-length-none", "-x", "f95"]);
            // The splice saves the user's variables itself, since threads must not share its own.
            command.arg("-fautomatic");
            // gfortran would give up the frame before a last call that copies a local array back.
            command.arg("-fno-optimize-sibling-calls");
            command.arg(fortran::HEEDS_HEADING);
            heading = fortran::heading(&source.path);
        } else {
            let is_cxx = source.language == Language::Cxx;
            ending = if is_cxx { "ii" } else { "i" };
            command = self.job.host_compiler(&[]);
            command.args([
                "-x",
                if is_cxx {
                    "c++-cpp-output"
                } else {
                    "cpp-output"
                },
            ]);
        }
        let name = self.name(&format!("{name}.{ending}"));
        let text = self.write(&name, &[&heading, splice].concat())?;
        command.arg(text).arg(self.hide_folder()).arg("-w");
        Ok(command)
    }

    fn compile_splice(
        &self,
        splice: &[u8],
        clauses: Option<&[u8]>,
        assembly: Option<&Path>,
    ) -> Result<PathBuf> {
        let object = self.folder.join("host.o");
        let mut command = self.splice_compiler("host", splice)?;
        command.args(["-c", "-fno-lto", "-o"]).arg(&object);
        if let Some(assembly) = assembly {
            self.job.also_assemble(&mut command, assembly);
        }
        let outcome = self
            .job
            .session
            .run_internal(&mut command, &self.describe("host code"));
        if matches!(outcome, Err(Error::Internal { .. })) {
            self.job.blame_original(&self.folder)?;
            if let Some(clauses) = clauses {
                let mut command = self.splice_compiler("clauses", clauses)?;
                self.job.session.run(command.arg("-fsyntax-only"))?;
            }
        }
        outcome.map(|()| object)
    }

    fn compile_emulated(&self, pieces: usize) -> Vec<Result<PathBuf>> {
        let names = Vec::from_iter((0..pieces).map(|piece| self.piece_name(piece, "device.cu")));
        threads::map(&names, |name| {
            self.compile(
                Language::Cxx,
                EMULATED_FLAGS,
                (name, "o"),
                "emulated kernels",
            )
        })
    }

    /// A build for the GPU has the cores only to fall back on, so it spends less time on them.
    fn instruction_sets(&self) -> &[(&str, &str)] {
        match self.job.session.available_targets() {
            Ok(targets) if targets & TARGET_GPU != 0 => &INSTRUCTION_SETS[..1],
            _ => &INSTRUCTION_SETS,
        }
    }

    fn compile_tuned(&self) -> Vec<Result<PathBuf>> {
        let functions = match self.job.session.options.gpu.fast_math {
            true => "-include accc_vector_math.h",
            false => "",
        };
        threads::map(self.instruction_sets(), |(name, flags)| {
            self.compile(
                Language::C,
                &format!("{TUNED_FLAGS} {flags} {functions} -DACCC_SUFFIX={name}"),
                (&self.name(TUNED), &format!("{name}.o")),
                "multicore code",
            )
        })
    }

    /// Only the assembler reads the images, so the stub is compiled while they are.
    fn compile_stub_and_images(
        &self,
        emitter: &Emitter,
        pieces: &[DeviceSource],
        headers: &Headers,
    ) -> Result<PathBuf> {
        let session = self.job.session;
        let Some(compiler) = session.nvrtc()?.filter(|_| !pieces.is_empty()) else {
            return self.compile_stub(emitter, &[], "o");
        };
        let cards = compiler.named_cards(session);
        let mut images = Vec::new();
        for (number, piece) in pieces.iter().enumerate() {
            let architectures = compiler.architectures(&session.options, &cards, piece.tuned_for);
            images.extend(architectures.into_iter().map(|it| (number, it)));
        }
        let (logs, assembly) = thread::scope(|scope| {
            let compile =
                |&image: &ImageId| self.compile_image(compiler, &pieces[image.0], headers, image);
            let images = &images;
            let logs = Task::start(scope, move || threads::map(images, compile));
            let assembly = self.compile_stub(emitter, images, "s");
            (logs.finish(), assembly)
        });
        let log = Result::<String>::from_iter(logs)?;
        if session.options.gpu.reports_resources {
            error::print_to_stderr(log.as_bytes());
        }
        let assembly = assembly?;
        let object = assembly.with_extension("o");
        let mut command = tools::host_compiler(Language::C);
        command
            .current_dir(&self.folder)
            .arg("-c")
            .arg(assembly)
            .arg("-o")
            .arg(&object);
        session.run_internal(&mut command, &self.describe("launch code"))?;
        Ok(object)
    }

    fn image_name(&self, (piece, architecture): ImageId) -> String {
        match architecture {
            Architecture::Ptx => self.piece_name(piece, "device.ptx"),
            Architecture::Cubin(capability) => {
                self.piece_name(piece, &format!("sm_{capability}.cubin"))
            }
        }
    }

    /// Gives NVRTC's log.
    fn compile_image(
        &self,
        compiler: &Nvrtc,
        source: &DeviceSource,
        headers: &Headers,
        (piece, architecture): ImageId,
    ) -> Result<String> {
        let program = nvrtc::Program {
            name: &self.piece_name(piece, "device.cu"),
            text: &source.text,
            headers,
            flags: &compiler.flags(&self.job.session.options, source.relocatable),
        };
        let compiled = (compiler.compile(&program, architecture)).map_err(|log| {
            Error::internal(format!("cannot build {}", self.describe("GPU code")), log)
        })?;
        self.write(&self.image_name((piece, architecture)), &compiled.image)?;
        Ok(compiled.log)
    }

    fn compile_stub(
        &self,
        emitter: &Emitter,
        images: &[ImageId],
        product: &str,
    ) -> Result<PathBuf> {
        let names = Vec::from_iter(images.iter().map(|&it| self.image_name(it)));
        let images: Vec<_> = (images.iter().zip(&names))
            .map(|(&(piece, architecture), name)| Image {
                path: Path::new(name),
                capability: match architecture {
                    Architecture::Ptx => 0,
                    Architecture::Cubin(capability) => capability,
                },
                piece,
            })
            .collect();
        let mut text = emitter.stub_source(&images, &self.name(NOTES));
        let settings = self.job.session.options.settings.iter();
        text.extend(settings.map(|name| format!("ACCC_SETTING({name})\n")));
        self.write(&self.name("stub.c"), text.as_bytes())?;
        // Calls to the runtime gain nothing from more, and the nests that matter are compiled apart.
        let flags = match emitter.has_cpu_code() {
            true if emitter.runs_plain_loops() && self.job.session.options.vectorises() => {
                "-O2 -fopenmp -fvect-cost-model=dynamic"
            }
            true => "-O2 -fopenmp",
            false => "-O1 -DACCC_ONE_CORE",
        };
        let sets = self.instruction_sets().iter();
        let sets: String = sets
            .map(|(name, _)| format!(" -DACCC_BUILT_FOR_{name}"))
            .collect();
        self.compile(
            Language::C,
            &format!("{STUB_FLAGS} {flags}{sets}"),
            (&self.name("stub.c"), product),
            "launch code",
        )
    }

    /// Runs inside the folder, so that its random name reaches neither the text nor the object.
    /// The product ends in `o`, or is `s` for assembly language.
    fn compile(
        &self,
        language: Language,
        flags: &str,
        (name, product): (&str, &str),
        part: &str,
    ) -> Result<PathBuf> {
        let session = self.job.session;
        let object = self.folder.join(format!("{name}.{product}"));
        let mut command = tools::host_compiler(language);
        command
            .current_dir(&self.folder)
            .args(flags.split_whitespace())
            .arg(if product == "s" { "-S" } else { "-c" })
            .args(["-w", "-fPIC", "-fno-strict-aliasing"])
            .args(session.options.starting_with(INHERITED_FLAGS))
            .arg(self.hide_folder())
            .args([name, "-o"])
            .arg(&object);
        session.run_internal(&mut command, &self.describe(part))?;
        Ok(object)
    }
}
