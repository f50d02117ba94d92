//! The lists that `-acc=`, `-gpu=`, `-ta=` and `-Minfo=` take.

use accc_abi::{TARGET_EMULATE, TARGET_GPU, TARGET_HOST, TARGET_MULTICORE};

use super::{Options, table};
use crate::error::{Error, Result};

const TARGETS: [(&str, u32); 4] = [
    ("gpu", TARGET_GPU),
    ("multicore", TARGET_MULTICORE),
    ("host", TARGET_HOST),
    ("emulate", TARGET_EMULATE),
];

/// The cards that get machine code beside the PTX.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cards {
    /// 90 for `cc90`.
    Capability(u32),
    All,
    AllMajor,
    Native,
}

#[derive(Debug, Default)]
pub struct GpuOptions {
    pub cards: Vec<Cards>,
    pub fast_math: bool,
    pub fused_multiply_add: Option<bool>,
    pub flush_to_zero: Option<bool>,
    pub line_info: Option<bool>,
    pub max_registers: Option<u32>,
}

fn unknown_item(flag: &str, item: &str, known: &[&str]) -> Error {
    let hint = table::suggestion(item, known.iter().copied());
    let hint = hint.unwrap_or_else(|| format!("; it takes {}", known.join(", ")));
    Error::new(format!("{flag} does not take `{item}`{hint}"))
}

fn target(name: &str) -> Option<u32> {
    (TARGETS.iter()).find_map(|&(known, bit)| (known == name).then_some(bit))
}

impl Options {
    pub(super) fn read_acc(&mut self, list: Option<&str>) -> Result<()> {
        self.openacc = Some(true);
        let Some(list) = list else { return Ok(()) };
        let mut targets = 0;
        for item in list.split(',') {
            let known = TARGETS.map(|(name, _)| name);
            targets |= target(item).ok_or_else(|| unknown_item("-acc", item, &known))?;
        }
        self.named_targets = Some(targets);
        Ok(())
    }

    /// `-ta=tesla:cc80,fastmath,host`: what is no target is an option for the GPU.
    pub(super) fn read_accelerator(&mut self, list: &str) -> Result<()> {
        let mut targets = 0;
        for item in list.split(',') {
            let (head, option) = item.split_once(':').unwrap_or((item, ""));
            if matches!(head, "tesla" | "nvidia") {
                targets |= TARGET_GPU;
                if !option.is_empty() {
                    self.read_gpu("-ta", option)?;
                }
            } else if let Some(bit) = target(item) {
                targets |= bit;
            } else if targets & TARGET_GPU != 0 {
                self.read_gpu("-ta", item)?;
            } else {
                return Err(unknown_item(
                    "-ta",
                    item,
                    &["tesla", "nvidia", "multicore", "host"],
                ));
            }
        }
        self.openacc = Some(true);
        self.named_targets = Some(targets);
        Ok(())
    }

    pub(super) fn read_gpu(&mut self, flag: &str, list: &str) -> Result<()> {
        let gpu = &mut self.gpu;
        for item in list.split(',') {
            let number = |prefix| item.strip_prefix(prefix)?.parse::<u32>().ok();
            let on = Some(!item.starts_with("no"));
            match item {
                _ if let Some(capability) = number("cc").or(number("sm_")) => {
                    gpu.cards.push(Cards::Capability(capability));
                }
                _ if let Some(count) =
                    number("maxregcount:").filter(|count| (16..256).contains(count)) =>
                {
                    gpu.max_registers = Some(count);
                }
                "ccall" => gpu.cards.push(Cards::All),
                "ccall-major" => gpu.cards.push(Cards::AllMajor),
                "ccnative" => gpu.cards.push(Cards::Native),
                "fastmath" => gpu.fast_math = true,
                "fma" | "nofma" => gpu.fused_multiply_add = on,
                "flushz" | "noflushz" => gpu.flush_to_zero = on,
                "lineinfo" | "nolineinfo" => gpu.line_info = on,
                // What accc does anyway.
                "mem:separate" | "nomanaged" | "nounified" | "rdc" => {}
                "managed" | "unified" | "pinned" | "deepcopy" | "mem:managed" | "mem:unified" => {
                    return Err(Error::new(format!("{flag}={item} is not supported")));
                }
                _ => {
                    let known = [
                        "ccXY",
                        "ccall",
                        "ccall-major",
                        "ccnative",
                        "fastmath",
                        "fma",
                        "nofma",
                        "flushz",
                        "noflushz",
                        "lineinfo",
                        "nolineinfo",
                        "maxregcount:N (16 to 255)",
                    ];
                    return Err(unknown_item(flag, item, &known));
                }
            }
        }
        Ok(())
    }

    pub(super) fn read_info(&mut self, list: &str) -> Result<()> {
        const OURS: &[&str] = &["accel", "acc", "all"];
        /// Reports on host code, which is gcc's.
        const SILENT: &[&str] = &[
            "inline",
            "loop",
            "vect",
            "opt",
            "mp",
            "par",
            "stdpar",
            "intensity",
            "ccff",
        ];
        for item in list.split(',') {
            if OURS.contains(&item) {
                self.remarks = true;
            } else if !SILENT.contains(&item) {
                return Err(unknown_item("-Minfo", item, &[OURS, SILENT].concat()));
            }
        }
        Ok(())
    }
}
