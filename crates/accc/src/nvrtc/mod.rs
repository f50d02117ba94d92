//! Compiling CUDA text with NVRTC, which is loaded when a build first needs it.

mod library;
mod read_only;
mod search;

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::cards::Driver;
use crate::options::{Cards, Options};
use crate::session::Session;
pub use library::Nvrtc;
pub use search::toolkits;

/// The oldest card that CUDA 13 supports. The driver compiles its PTX for any later one.
pub const PTX_CAPABILITY: u32 = 75;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Architecture {
    Ptx,
    Cubin(u32),
}

impl Architecture {
    fn flag(self) -> String {
        match self {
            Self::Ptx => format!("--gpu-architecture=compute_{PTX_CAPABILITY}"),
            Self::Cubin(capability) => format!("--gpu-architecture=sm_{capability}"),
        }
    }
}

pub struct Program<'a> {
    pub name: &'a str,
    pub text: &'a str,
    /// Names and texts.
    pub headers: &'a [(&'static str, String)],
    pub flags: &'a [String],
}

pub struct Compiled {
    /// A cubin, or PTX that ends with a zero byte.
    pub image: Vec<u8>,
    ptx: Vec<u8>,
    pub log: String,
}

impl Nvrtc {
    /// A failure gives the compiler's log.
    pub fn compile(
        &self,
        program: &Program,
        architecture: Architecture,
    ) -> Result<Compiled, String> {
        let compiled = self.compile_once(program, architecture)?;
        match read_only::mended(program.text, &String::from_utf8_lossy(&compiled.ptx)) {
            Some(text) => self.compile(
                &Program {
                    text: &text,
                    ..*program
                },
                architecture,
            ),
            None => Ok(compiled),
        }
    }

    pub fn flags(&self, options: &Options, relocatable: bool) -> Vec<String> {
        let gpu = &options.gpu;
        let fused = gpu.fused_multiply_add.or(options.contracts());
        [
            Some("--std=c++17".to_owned()),
            Some("--device-int128".to_owned()),
            Some("--disable-warnings".to_owned()),
            // Lambdas in kernels carry no `__device__`, since g++ compiles the same text.
            Some("--device-as-default-execution-space".to_owned()),
            // Leaves out textures and launches from the device, whose declarations take time to read.
            (self.version >= (12, 4)).then(|| "--minimal".to_owned()),
            // The cache starts the GPU's driver, which takes longer than most files do.
            (self.version >= (12, 9)).then(|| "--no-cache".to_owned()),
            gpu.reports_resources
                .then(|| "--ptxas-options=--verbose".to_owned()),
            relocatable.then(|| "--relocatable-device-code=true".to_owned()),
            (options.has_line_info() && !gpu.debug).then(|| "--generate-line-info".to_owned()),
            gpu.debug.then(|| "--device-debug".to_owned()),
            gpu.fast_math.then(|| "--use_fast_math".to_owned()),
            (options.fast && !options.ieee).then(|| "--prec-div=false".to_owned()),
            fused.map(|on| format!("--fmad={on}")),
            gpu.flush_to_zero.map(|on| format!("--ftz={on}")),
            gpu.max_registers
                .map(|count| format!("--maxrregcount={count}")),
        ]
        .into_iter()
        .flatten()
        .collect()
    }

    /// Does what only a process's first compilation has to, if there is a core to spare.
    pub fn warm_up(&self, options: &Options) {
        const BUSY_CORES: usize = 2;
        static IS_WARM: AtomicBool = AtomicBool::new(false);
        if !IS_WARM.swap(true, Ordering::Relaxed)
            && std::thread::available_parallelism().is_ok_and(|cores| cores.get() > BUSY_CORES)
        {
            let program = Program {
                name: "empty.cu",
                text: "",
                headers: &[],
                flags: &self.flags(options, false),
            };
            // A fault shows again when it matters.
            let _ = self.compile(&program, Architecture::Ptx);
        }
    }

    /// The first library that loads, or why there is none.
    pub fn find() -> Result<Self, String> {
        let mut reason = None;
        for path in search::candidates() {
            match Self::open(&path, &search::builtins_beside(&path)) {
                Ok(nvrtc) => return Ok(nvrtc),
                Err(error) if path.is_file() => {
                    reason.get_or_insert(format!("{} does not load ({error})", path.display()));
                }
                Err(_) => {}
            }
        }
        Err(reason.unwrap_or_else(|| match search::chosen_folder() {
            Some(folder) => format!(
                "it was not found in {} ({})",
                folder.display(),
                search::OVERRIDE
            ),
            None => "it was not found".to_owned(),
        }))
    }

    /// The cards that `-gpu` names and this NVRTC knows.
    pub fn named_cards(&self, session: &Session) -> BTreeSet<u32> {
        let known = self.capabilities.iter().copied();
        let mut wanted = BTreeSet::new();
        for cards in &session.options.gpu.cards {
            match *cards {
                Cards::Capability(capability) => wanted.extend([capability]),
                Cards::All => wanted.extend(known.clone()),
                Cards::AllMajor => {
                    wanted.extend(known.clone().filter(|capability| capability % 10 == 0))
                }
                // With no card, the PTX serves alone.
                Cards::Native => {
                    let cards = Driver::find().into_iter().flat_map(|driver| driver.cards);
                    wanted.extend(cards.map(|card| card.capability));
                }
            }
        }
        wanted.retain(|capability| {
            let is_known = self.capabilities.contains(capability);
            if !is_known {
                session.options.warn(format!(
                    "this NVRTC cannot compile for cc{capability}; the program runs on cc{PTX_CAPABILITY} and later"
                ));
            }
            is_known
        });
        wanted
    }

    /// PTX, and a cubin for each named card, or else for the one that the code is tuned for.
    pub fn architectures(
        &self,
        options: &Options,
        named: &BTreeSet<u32>,
        tuned_for: Option<u32>,
    ) -> Vec<Architecture> {
        let mut wanted = named.clone();
        if wanted.is_empty() {
            wanted.extend(tuned_for.filter(|capability| self.capabilities.contains(capability)));
        }
        // Registers are counted only for machine code.
        if wanted.is_empty() && options.gpu.reports_resources {
            wanted.insert(PTX_CAPABILITY);
        }
        let cubins = wanted.into_iter().map(Architecture::Cubin);
        [Architecture::Ptx].into_iter().chain(cubins).collect()
    }
}
