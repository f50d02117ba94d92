//! The macros that accc adds to the host compiler's.

use accc_abi::{TARGET_EMULATE, TARGET_GPU, TARGET_HOST, TARGET_MULTICORE};

use crate::options::{Heap, Options};
use crate::persona::NVIDIA_RELEASE;

const DEVICES: u32 = TARGET_GPU | TARGET_EMULATE;

const BY_TARGET: [(u32, &str); 4] = [
    (u32::MAX, "_OPENACC=202506"),
    (DEVICES, "__NVCOMPILER_OPENACC_GPU"),
    (TARGET_MULTICORE, "__NVCOMPILER_OPENACC_MULTICORE"),
    (TARGET_HOST, "__NVCOMPILER_OPENACC_HOST"),
];

/// As flags for the host compiler.
pub fn predefined(options: &Options) -> Vec<String> {
    let mut macros = vec![
        concat!("__ACCC__=", env!("CARGO_PKG_VERSION_MAJOR")).to_owned(),
        concat!("__ACCC_MINOR__=", env!("CARGO_PKG_VERSION_MINOR")).to_owned(),
    ];
    let chosen = (BY_TARGET.iter()).filter(|(targets, _)| options.targets() & targets != 0);
    macros.extend(chosen.map(|(_, name)| name.to_string()));
    if options.targets() & DEVICES != 0 {
        let modes = [
            ("MANAGED", options.heap() == Heap::Managed),
            ("UNIFIED", options.is_unified()),
            ("SEPARATE", !options.shares_heap()),
        ];
        let modes = modes.into_iter().filter(|(_, is_on)| *is_on);
        macros.extend(modes.map(|(mode, _)| format!("__NVCOMPILER_GPU_{mode}_MEM")));
    }
    // Code takes these as leave to use any of NVIDIA's extensions, so only its own names claim them.
    if options.persona.is_shim() {
        let (year, month) = NVIDIA_RELEASE;
        macros.extend([
            "__NVCOMPILER".to_owned(),
            format!("__NVCOMPILER_MAJOR__={year}"),
            format!("__NVCOMPILER_MINOR__={month}"),
            "__NVCOMPILER_PATCHLEVEL__=0".to_owned(),
            "__PGI".to_owned(),
            format!("__PGIC__={year}"),
            format!("__PGIC_MINOR__={month}"),
            "__PGIC_PATCHLEVEL__=0".to_owned(),
        ]);
    }
    // The preprocessor's -fopenacc defines GCC's own date.
    let undefined = (options.targets() != 0).then(|| "-U_OPENACC".to_owned());
    let defined = macros.iter().map(|definition| format!("-D{definition}"));
    undefined.into_iter().chain(defined).collect()
}
