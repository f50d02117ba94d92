//! The lists that `-acc=`, `-gpu=`, `-ta=`, `-mp=` and `-Minfo=` take.

use accc_abi::{TARGET_CHECK, TARGET_EMULATE, TARGET_GPU, TARGET_HOST, TARGET_MULTICORE};

use accc_emit::TripCounts;

use super::{Group, Options, table};
use crate::error::{Error, Result};

/// The cards that get machine code beside the PTX.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cards {
    /// 90 for `cc90`.
    Capability(u32),
    All,
    AllMajor,
    Native,
}

/// Where `malloc` and `allocate` get their memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Heap {
    Ordinary,
    Managed,
    Pinned,
}

#[derive(Debug, Default)]
pub struct GpuOptions {
    pub heap: Option<Heap>,
    is_unified: bool,
    pub copies_deeply: bool,
    pub zeroes_new_memory: bool,
    pub has_implicit_sections: bool,
    pub trip_counts: TripCounts,
    pub cards: Vec<Cards>,
    pub as_is: bool,
    pub compares: bool,
    pub fast_math: bool,
    pub fused_multiply_add: Option<bool>,
    pub flush_to_zero: Option<bool>,
    pub line_info: Option<bool>,
    pub debug: bool,
    pub reports_resources: bool,
    pub max_registers: Option<u32>,
}

impl GpuOptions {
    /// A `mem:` word names the whole mode, and an older one only the heap.
    fn choose_heap(&mut self, heap: Heap, word: &str) {
        self.heap = Some(heap);
        self.is_unified &= !word.starts_with("mem:");
    }
}

/// Acts on the word that the user wrote, or says why it cannot.
type Apply = fn(&mut Options, &str) -> std::result::Result<(), &'static str>;

pub struct Item {
    /// Spellings, separated by white space. In each, `N` stands for a number.
    pub names: &'static str,
    apply: Apply,
    pub help: &'static str,
}

/// A row whose action cannot fail.
macro_rules! item {
    ($names:literal, |$options:pat_param, $word:pat_param| $action:expr, $help:literal) => {
        Item {
            names: $names,
            apply: |$options, $word| {
                $action;
                Ok(())
            },
            help: $help,
        }
    };
}

const fn checked(names: &'static str, apply: Apply, help: &'static str) -> Item {
    Item { names, apply, help }
}

const ACCEPT: Apply = |_, _| Ok(());

#[rustfmt::skip]
pub static ACC_ITEMS: &[Item] = &[
    item!("gpu", |options, _| options.name_target(TARGET_GPU), "Run on an NVIDIA GPU"),
    item!("multicore", |options, _| options.name_target(TARGET_MULTICORE), "Run on the CPU's cores"),
    item!("host", |options, _| options.name_target(TARGET_HOST), "Run on one thread"),
    item!("emulate", |options, _| options.name_target(TARGET_EMULATE), "Run on a device emulated on the CPU, with memory of its own"),
    item!("check", |options, _| options.name_target(TARGET_CHECK), "Run on the emulated device alone, and report stale copies, races and missing waits"),
    item!("autopar noautopar", |options, word| options.no_autopar = !is_on(word), "Run a parallel region's unmarked loops in parallel where that is safe, as by default, or not"),
    item!("nosource", |options, _| options.omits_source = true, "Keep the source and remarks of regions, which a profile shows, out of objects"),
    item!("sync wait", |options, _| options.settings.insert("SYNCHRONOUS"), "Finish each directive's work before going on, as NV_ACC_SYNCHRONOUS=1 does"),
    item!("strict", |options, _| options.pass(Group::Warning, "-Wnon-standard".into()), "Warn of directives that OpenACC does not define"),
    item!("verystrict", |options, _| options.pass(Group::Warning, "-Werror=non-standard".into()), "Refuse them"),
    item!("legacy", |options, _| options.pass(Group::Warning, "-Wno-non-standard".into()), "Take them quietly, as by default"),
    checked("nowait required norequired", ACCEPT, "What accc does anyway"),
    item!("routineseq noroutineseq", |options, word| options.implies_routines = is_on(word), "In C and Fortran, let other files' device code call each procedure that the device can run, with no `routine`; off by default"),
];

#[rustfmt::skip]
pub static GPU_ITEMS: &[Item] = &[
    item!("ccN sm_N ccNa sm_Na", |options, word| options.add_card(number_in(word)), "Add machine code for a compute capability, such as cc90; one that NVRTC has dropped gives a warning"),
    item!("ccNx ccN+", |options, word| options.add_card(number_in(word).saturating_mul(10)), "The same for a generation: cc8x is cc80"),
    item!("tesla+ fermi fermi+ kepler kepler+ maxwell maxwell+ pascal volta turing ampere hopper blackwell", |options, word| options.add_card(generation(word)), "The same by its name"),
    item!("ccall", |options, _| options.gpu.cards.push(Cards::All), "Add it for every card that NVRTC knows"),
    item!("ccall-major", |options, _| options.gpu.cards.push(Cards::AllMajor), "Add it for the first card of each generation"),
    item!("ccnative", |options, _| options.gpu.cards.push(Cards::Native), "Add it for this machine's cards"),
    item!("asis", |options, _| options.gpu.as_is = true, "Do not reorder, fuse, split or tile loops"),
    item!("fastmath nofastmath", |options, word| options.gpu.fast_math = is_on(word), "Use the faster, less exact mathematical functions, or not"),
    item!("math_uniform", |options, _| options.warn("math_uniform has no effect: the GPU's mathematical functions may differ from the host's in their last digits"), "Has no effect, and draws a warning"),
    item!("fma nofma", |options, word| options.gpu.fused_multiply_add = Some(is_on(word)), "Fuse multiplications with additions, as by default, or not"),
    item!("flushz noflushz", |options, word| options.gpu.flush_to_zero = Some(is_on(word)), "Flush subnormal floats to zero, or not"),
    item!("lineinfo nolineinfo", |options, word| options.gpu.line_info = Some(is_on(word)), "Add line numbers, as -g does, or not"),
    item!("debug nodebug", |options, word| options.gpu.debug = is_on(word), "Compile for cuda-gdb, without optimisation, or not"),
    checked("maxregcount:N", limit_registers, "Give each thread at most N registers, from 16 to 255"),
    item!("keep keepgpu keepptx keepbin", |options, _| options.emit_source = Some(".".into()), "Same as --emit-source=."),
    item!("ptxinfo", |options, _| options.gpu.reports_resources = true, "Print the registers and memory that each kernel uses"),
    checked("rdc safecache interceptdeallocations", ACCEPT, "What accc does anyway"),
    checked("cudaN cudaN.N cudaN.N.N N.N nordc unroll nounroll loadcache:L1 loadcache:L2 L1 noL1 llvm nollvm lto nolto ON gvmode nogvmode stacklimit:N nostacklimit charstring madconst", ACCEPT, "Accepted; accc uses the NVRTC that it finds, and makes these choices itself"),
    item!("mem:managed managed", |options, word| options.gpu.choose_heap(Heap::Managed, word), "Share what malloc and allocate give with the device"),
    item!("mem:separate:pinnedalloc pinned pin", |options, word| options.gpu.choose_heap(Heap::Pinned, word), "Pin what malloc and allocate give, so that it is copied directly"),
    item!("mem:separate mem:separate:nopinnedalloc nomanaged", |options, word| options.gpu.choose_heap(Heap::Ordinary, word), "Do neither, as by default"),
    item!("nopinned", |options, _| options.gpu.heap.take_if(|heap| *heap == Heap::Pinned), "Undo pinned"),
    item!("mem:unified mem:unified:managedalloc", |options, _| (options.gpu.heap, options.gpu.is_unified) = (Some(Heap::Managed), true), "Share the stack and static data too"),
    item!("mem:unified:nomanagedalloc", |options, _| (options.gpu.heap, options.gpu.is_unified) = (Some(Heap::Ordinary), true), "The same with the ordinary heap, which needs HMM or ATS"),
    item!("unified nounified", |options, word| options.gpu.is_unified = is_on(word), "Same as mem:unified, unless nomanaged is given; or not"),
    item!("deepcopy nodeepcopy", |options, word| options.gpu.copies_deeply = is_on(word), "In Fortran, take allocatable and pointer components along with their parent, or not"),
    item!("time", |options, _| options.settings.insert("TIME"), "Print the time of each kernel and transfer at exit, as NV_ACC_TIME=1 does"),
    item!("zeroinit", |options, _| options.gpu.zeroes_new_memory = true, "Start what create and copyout allocate as zeros"),
    item!("implicitsections noimplicitsections", |options, word| options.gpu.has_implicit_sections = is_on(word), "Read a[n] in a data clause as a[0:n], and a(n) as a(:n); or as one element, as by default"),
    item!("tripcount:device", |options, _| options.gpu.trip_counts = TripCounts::Device, "Take a scalar in a parallel loop's bounds from the device if it is present, as by default"),
    item!("tripcount:host", |options, _| options.gpu.trip_counts = TripCounts::Host, "Give the loop's kernel the host's value of such a scalar"),
    item!("tripcount:warn", |options, _| options.gpu.trip_counts = TripCounts::Warn, "The same, and print a line where the two values differ"),
    item!("tripcount:check", |options, _| options.gpu.trip_counts = TripCounts::Check, "Stop the program where they differ"),
    item!("autocompare redundant", |options, _| options.gpu.compares = true, "Run each region on the host too, and report results that differ"),
];

#[rustfmt::skip]
static INFO_ITEMS: &[Item] = &[
    item!("accel acc all", |options, _| options.remarks = true, "Report on regions"),
    checked("noinline noloop novect noopt nomp nopar nointensity autoinline inline loop vect opt mp par stdpar intensity ccff ftn ipa lre time unified concur hpf pfo", ACCEPT, "Reports on host code, which is gcc's"),
];

#[rustfmt::skip]
static OPENMP_ITEMS: &[Item] = &[
    item!("multicore align noalign allcores bind numa nonuma autopar noautopar ompt", |options, _| options.pass(Group::Code, "-fopenmp".into()), "OpenMP on the host"),
    item!("gpu", |options, _| { options.offloads_openmp = true; options.pass(Group::Code, "-fopenmp".into()) }, "The same, but `target` is refused"),
];

#[rustfmt::skip]
static TARGET_ITEMS: &[Item] = &[
    item!("gpu gpu:acc", |options, _| options.name_target(TARGET_GPU), "On the GPU"),
    item!("multicore", |options, _| options.name_target(TARGET_MULTICORE), "On the CPU's cores"),
];

#[rustfmt::skip]
static LIBRARY_ITEMS: &[Item] = &[
    item!("cublas cublasLt cufft cufftw curand cusolver cusparse cutensor nccl", |options, word| options.cuda_libraries.push(word.to_owned()), "Link it"),
    checked("nvtx nvtx3", ACCEPT, "It is all in its headers"),
];

fn is_on(word: &str) -> bool {
    !word.starts_with("no")
}

fn number_in(word: &str) -> u32 {
    let digits = word.trim_matches(|letter: char| !letter.is_ascii_digit());
    digits.parse().unwrap_or(u32::MAX)
}

fn generation(name: &str) -> u32 {
    match name.trim_end_matches('+') {
        "tesla" => 10,
        "fermi" => 20,
        "kepler" => 30,
        "maxwell" => 50,
        "pascal" => 60,
        "volta" => 70,
        "turing" => 75,
        "ampere" => 80,
        "hopper" => 90,
        _ => 100,
    }
}

fn limit_registers(options: &mut Options, word: &str) -> std::result::Result<(), &'static str> {
    options.gpu.max_registers = Some(number_in(word));
    match number_in(word) {
        16..=255 => Ok(()),
        _ => Err("needs a count from 16 to 255"),
    }
}

impl Item {
    pub fn spellings(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.names.split_ascii_whitespace()
    }
}

fn fits(spelling: &str, word: &str) -> bool {
    let Some((before, after)) = spelling.split_once('N') else {
        return spelling == word;
    };
    word.strip_prefix(before).is_some_and(|rest| {
        let beyond = rest.trim_start_matches(|letter: char| letter.is_ascii_digit());
        beyond.len() < rest.len() && fits(after, beyond)
    })
}

fn find(items: &'static [Item], word: &str) -> Option<&'static Item> {
    (items.iter()).find(|item| item.spellings().any(|spelling| fits(spelling, word)))
}

/// The words of a list. Makefiles leave empty ones, and PGI's driver let `:` part them too.
fn words_of(list: &str, is_known: impl Fn(&str) -> bool) -> Vec<&str> {
    let words = list
        .split(',')
        .filter(|word| !word.is_empty() || list.is_empty());
    let parts = |word| match !is_known(word) && str::split(word, ':').all(&is_known) {
        true => Vec::from_iter(word.split(':')),
        false => vec![word],
    };
    words.flat_map(parts).collect()
}

/// Whether the word after a bare `-acc` is its list.
pub(super) fn is_acc_list(word: &str) -> bool {
    word.split(',').all(|word| find(ACC_ITEMS, word).is_some())
}

pub(super) fn unknown_item(flag: &str, word: &str, known: &[&str]) -> Error {
    const MOST_LISTED: usize = 24;
    let hint = table::suggestion(word, known.iter().copied()).unwrap_or_else(|| {
        match known.len() <= MOST_LISTED {
            true => format!("; it takes {}", known.join(", ")),
            false => "; --help lists what it takes".to_owned(),
        }
    });
    Error::new(format!(
        "{flag} does not take `{}`{hint}",
        table::visible(word)
    ))
}

impl Options {
    fn read_items(&mut self, flag: &str, items: &'static [Item], list: &str) -> Result<()> {
        for word in words_of(list, |word| find(items, word).is_some()) {
            let item = find(items, word).ok_or_else(|| {
                let known = Vec::from_iter(items.iter().flat_map(Item::spellings));
                unknown_item(flag, word, &known)
            })?;
            (item.apply)(self, word).map_err(|why| Error::new(format!("{flag}={word} {why}")))?;
        }
        Ok(())
    }

    fn name_target(&mut self, target: u32) {
        *self.named_targets.get_or_insert(0) |= target;
    }

    fn add_card(&mut self, capability: u32) {
        self.gpu.cards.push(Cards::Capability(capability));
    }

    /// The targets of a list replace earlier ones; a list with none leaves them alone.
    pub(super) fn read_acc(&mut self, list: Option<&str>) -> Result<()> {
        self.openacc = Some(true);
        let earlier = self.named_targets.take();
        list.map_or(Ok(()), |list| self.read_items("-acc", ACC_ITEMS, list))?;
        self.named_targets = self.named_targets.or(earlier);
        Ok(())
    }

    /// `-ta=tesla:cc80,fastmath,host`: what is no target is an option for the GPU.
    pub(super) fn read_accelerator(&mut self, list: &str) -> Result<()> {
        self.openacc = Some(true);
        self.named_targets = Some(0);
        for mut word in words_of(list, |_| true) {
            let (head, option) = word.split_once(':').unwrap_or((word, ""));
            if matches!(head, "tesla" | "nvidia") {
                self.name_target(TARGET_GPU);
                if option.is_empty() {
                    continue;
                }
                word = option;
            }
            if find(ACC_ITEMS, word).is_some() {
                self.read_items("-ta", ACC_ITEMS, word)?;
            } else if self.targets() & TARGET_GPU != 0 {
                self.read_gpu("-ta", word)?;
            } else {
                let known = ["tesla", "nvidia", "multicore", "host"];
                return Err(unknown_item("-ta", word, &known));
            }
        }
        self.named_targets = self.named_targets.filter(|&targets| targets != 0);
        Ok(())
    }

    pub(super) fn read_gpu(&mut self, flag: &str, list: &str) -> Result<()> {
        self.read_items(flag, GPU_ITEMS, list)
    }

    pub(super) fn read_stdpar(&mut self, list: Option<&str>) -> Result<()> {
        (self.openacc, self.offloads_concurrent) = (Some(true), true);
        list.map_or(Ok(()), |list| self.read_targets("-stdpar", list))
    }

    /// The list names the targets only if no `-acc=` does.
    pub(super) fn read_targets(&mut self, flag: &str, list: &str) -> Result<()> {
        let earlier = self.named_targets.take();
        self.read_items(flag, TARGET_ITEMS, list)?;
        self.named_targets = earlier.or(self.named_targets);
        Ok(())
    }

    pub(super) fn read_cuda_libraries(&mut self, flag: &str, list: Option<&str>) -> Result<()> {
        const USUAL: &str = "cublas,cufft,curand,cusolver,cusparse";
        self.read_items(flag, LIBRARY_ITEMS, list.unwrap_or(USUAL))
    }

    pub fn heap(&self) -> Heap {
        match self.gpu.heap {
            _ if self.targets() & (TARGET_GPU | TARGET_EMULATE) == 0 => Heap::Ordinary,
            None if self.offloads_concurrent || self.gpu.is_unified => Heap::Managed,
            named => named.unwrap_or(Heap::Ordinary),
        }
    }

    /// `-gpu=mem:unified`, on a target that has memory of its own.
    pub fn is_unified(&self) -> bool {
        self.gpu.is_unified && self.targets() & (TARGET_GPU | TARGET_EMULATE) != 0
    }

    /// Whether kernels use what `malloc` gives in place.
    pub fn shares_heap(&self) -> bool {
        self.heap() == Heap::Managed || self.is_unified()
    }

    /// Adds the flags that the memory mode and CUDA's libraries need, once all are read.
    pub(super) fn apply_library_flags(&mut self) -> Result<()> {
        if self.is_unified() && (self.checks() || self.gpu.compares) {
            return Err(Error::new(
                "-acc=check and -gpu=autocompare need two copies of the data, which \
                 -gpu=mem:unified does not keep; use -gpu=mem:managed with them",
            ));
        }
        if self.heap() != Heap::Ordinary {
            // Only finished code has calls to redirect.
            self.pass(Group::Code, "-fno-lto".into());
            self.pass(Group::Fortran, "-fno-stack-arrays".into());
        }
        let uses_toolkit = self.cuda_fortran || !self.cuda_libraries.is_empty();
        if let Some(folder) = uses_toolkit
            .then(crate::link::cuda::include_folder)
            .flatten()
        {
            self.pass(
                Group::Source,
                ["-I".as_ref(), folder.as_os_str()].join(std::ffi::OsStr::new("")),
            );
        }
        Ok(())
    }

    pub(super) fn read_info(&mut self, flag: &str, list: &str) -> Result<()> {
        self.read_items(flag, INFO_ITEMS, list)
    }

    pub(super) fn read_openmp(&mut self, list: &str) -> Result<()> {
        self.read_items("-mp", OPENMP_ITEMS, list)
    }
}
