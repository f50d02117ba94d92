//! The environment variables, read once.

use std::path::PathBuf;
use std::sync::LazyLock;

use crate::device::cuda::MOST_DEVICES;
use crate::message::say;

pub struct Settings {
    pub device_type: Option<String>,
    pub device_number: Option<usize>,
    pub cores: Option<u32>,
    /// Libraries of callbacks, with semicolons between them.
    pub tools: Option<String>,
    pub notify: usize,
    pub prints_times: bool,
    pub profile: Option<PathBuf>,
    pub most_gangs: Option<u32>,
    pub keeps_freed_memory: bool,
    pub stack_bytes: Option<usize>,
    pub heap_bytes: Option<usize>,
    pub printf_bytes: Option<usize>,
    pub buffer_bytes: Option<usize>,
    pub pool: PoolSettings,
    pub starts_early: bool,
    pub is_synchronous: bool,
    pub specialises: bool,
    pub uses_pageable_memory: bool,

    pub is_emulation_eager: bool,
    pub emulated_devices: Option<usize>,
    pub emulated_bytes: Option<usize>,
    pub emulated_seed: Option<usize>,
}

/// For the managed and the pinned heap.
pub struct PoolSettings {
    pub is_on: bool,
    pub growth_bytes: usize,
    pub least_bytes: usize,
    pub most_bytes: usize,
    pub percent_of_device: usize,
}

const VENDOR: &[&str] = &["NVCOMPILER_ACC_", "NV_ACC_", "PGI_ACC_"];
const STANDARD: &[&str] = &["ACC_", "NVCOMPILER_ACC_", "NV_ACC_", "PGI_ACC_"];

pub static SETTINGS: LazyLock<Settings> = LazyLock::new(|| Settings {
    device_type: read(STANDARD, "DEVICE_TYPE", |text| Some(text.to_owned())),
    device_number: read(STANDARD, "DEVICE_NUM", |text| text.parse().ok()),
    cores: read(STANDARD, "NUM_CORES", |text| text.parse().ok()),
    tools: read(STANDARD, "PROFLIB", |text| Some(text.to_owned())),
    most_gangs: read(VENDOR, "GANGLIMIT", |text| {
        text.parse().ok().filter(|&gangs| gangs > 0)
    }),
    keeps_freed_memory: read(VENDOR, "MEM_MANAGE", number) != Some(0),
    notify: read(VENDOR, "NOTIFY", number).unwrap_or(0),
    prints_times: read(VENDOR, "TIME", number).is_some_and(|value| value != 0),
    profile: (std::env::var_os("ACCC_PROFILE").filter(|path| !path.is_empty())).map(PathBuf::from),
    stack_bytes: read(VENDOR, "CUDA_STACKSIZE", size),
    heap_bytes: read(VENDOR, "CUDA_HEAPSIZE", size),
    printf_bytes: read(VENDOR, "CUDA_PRINTFIFOSIZE", size),
    buffer_bytes: read(VENDOR, "BUFFERSIZE", size),
    pool: PoolSettings {
        is_on: read(VENDOR, "POOL_ALLOC", number) != Some(0),
        growth_bytes: read(VENDOR, "POOL_SIZE", size).unwrap_or(1 << 30),
        least_bytes: read(VENDOR, "POOL_ALLOC_MINSIZE", size).unwrap_or(128),
        most_bytes: read(VENDOR, "POOL_ALLOC_MAXSIZE", size).unwrap_or(500 << 20),
        percent_of_device: read(VENDOR, "POOL_THRESHOLD", number).unwrap_or(50),
    },
    starts_early: read(&["ACCC_"], "EARLY_START", number) != Some(0),
    specialises: read(&["ACCC_"], "SPECIALISE", number) != Some(0),
    uses_pageable_memory: read(&["ACCC_"], "PAGEABLE_ACCESS", number) != Some(0),
    is_synchronous: read(VENDOR, "SYNCHRONOUS", number).is_some_and(|value| value != 0),

    is_emulation_eager: read(&["ACCC_"], "EMULATE_EAGER", number).is_some_and(|value| value != 0),
    emulated_devices: read(&["ACCC_"], "EMULATE_DEVICES", |text| {
        number(text).filter(|count| (1..=MOST_DEVICES).contains(count))
    }),
    emulated_bytes: read(&["ACCC_"], "EMULATE_MEMORY", size),
    emulated_seed: read(&["ACCC_"], "EMULATE_SEED", number),
});

/// The value under the first prefix that has one.
fn read<T>(prefixes: &[&str], name: &str, parse: impl Fn(&str) -> Option<T>) -> Option<T> {
    prefixes.iter().find_map(|prefix| {
        let value = std::env::var_os(format!("{prefix}{name}"))?;
        let value = value.to_string_lossy();
        let text = Some(value.trim()).filter(|text| !text.is_empty())?;
        parse(text).or_else(|| {
            say(format_args!(
                "accc: warning: ignoring {prefix}{name}={text}, which is not a valid number"
            ));
            None
        })
    })
}

fn number(text: &str) -> Option<usize> {
    match text.strip_prefix("0x") {
        Some(digits) => usize::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    }
}

/// Reads `4096`, `64k` or `8GB`.
fn size(text: &str) -> Option<usize> {
    let bytes = parse_size::Config::new().with_binary().parse_size(text);
    bytes.ok()?.try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_take_units() {
        assert_eq!(size("4096"), Some(4096));
        assert_eq!(size("64k"), Some(65536));
        assert_eq!(size("8GB"), Some(8 << 30));
        for bad in ["GB", "-1", "3 apples", "99999999999999999G"] {
            assert_eq!(size(bad), None);
        }
    }
}
