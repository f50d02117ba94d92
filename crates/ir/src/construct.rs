//! Directives in host code. Their clause expressions are evaluated on the host, by the stub.

use crate::{
    BinaryOp, Block, Expr, LoopMode, MemoryReduction, Parallelism, Private, Reduction, Span,
    StmtKind, Type, VarId, visit,
};

#[derive(Clone, Debug)]
pub struct Construct {
    pub kind: ConstructKind,
    /// The directive.
    pub span: Span,
    /// The enclosing procedure.
    pub function: String,
    /// `if`, and the opposite of `self`, as a `Bool`.
    pub condition: Option<Expr>,
    /// `async`, as an integer; [`DEFAULT_QUEUE`] where it has no argument.
    pub queue: Option<Expr>,
    /// The `wait` clauses or the `wait` directive's list.
    pub waits: Option<Vec<Wait>>,
    pub data: Vec<DataItem>,
}

#[derive(Clone, Debug, Default)]
pub struct Wait {
    /// With none, the current device.
    pub device: Option<Expr>,
    /// With none, every queue.
    pub queues: Vec<Expr>,
}

/// `acc_async_noval`.
pub const DEFAULT_QUEUE: i32 = -1;

#[derive(Clone, Debug)]
pub enum ConstructKind {
    Compute(Box<Compute>),
    Data {
        default: Option<DefaultClause>,
    },
    /// Keeps static variables on every device from now on. There is an entry for each item.
    Declare(Vec<Lasting>),
    EnterData,
    ExitData {
        finalize: bool,
    },
    Update {
        if_present: bool,
    },
    Wait,
    /// For each item, `cells` has the address of a word that holds a host address within it. The
    /// stub turns that word into the device's address.
    HostData {
        if_present: bool,
        cells: Vec<Expr>,
    },
    Device(Box<DeviceControl>),
}

/// How routines of other files find a variable that `declare` keeps on the device.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lasting {
    /// Its key in the runtime's directory, or zero if it is not listed.
    pub key: u64,
    /// The directory gives where it points, and not where it lies.
    pub is_pointer: bool,
}

/// An `init`, `shutdown` or `set` directive.
#[derive(Clone, Debug)]
pub struct DeviceControl {
    pub action: DeviceAction,
    /// With none, the current type is meant.
    pub types: Vec<DeviceType>,
    pub number: Option<Expr>,
    pub default_queue: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeviceAction {
    Init,
    Shutdown,
    Set,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeviceType {
    Default,
    Host,
    Nvidia,
    /// One that accc does not compile for.
    Foreign,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ComputeKind {
    Parallel,
    Kernels,
    Serial,
}

/// A compute region. On a combined directive, `private` and `reduction` belong to the loop.
#[derive(Clone, Debug)]
pub struct Compute {
    pub kind: ComputeKind,
    /// No jump leaves it.
    pub body: Block,
    /// The product of `gang_dimensions`.
    pub num_gangs: Option<Expr>,
    /// The arguments of `num_gangs`.
    pub gang_dimensions: Vec<Expr>,
    /// Those for the CPU, if the directive has `device_type`.
    pub cpu_gang_dimensions: Option<Vec<Expr>>,
    pub num_workers: Option<Expr>,
    pub vector_length: Option<Expr>,
    pub private: Vec<Private>,
    pub reductions: Vec<Reduction>,
    pub memory_reductions: Vec<MemoryReduction>,
    pub default: Option<DefaultClause>,
    /// Indices into the module's constructs of the `data` constructs around this one.
    pub enclosing_data: Vec<usize>,
    /// Host scalars whose value at the end of the region is provably never read, and host arrays
    /// and records whose contents then can be read only by name, in this module's compute regions.
    pub dead_after: Vec<VarId>,
    /// Host scalars that the region may assign and that the host's next use reads.
    pub read_after: Vec<VarId>,
    /// Filled in by analysis: what [`crate::Parallelism::IfDisjoint`] depends on.
    pub overlap_tests: Vec<OverlapTest>,
    /// Filled in by analysis.
    pub fallback: Option<Fallback>,
    pub obstacles: Vec<Obstacle>,
}

/// What runs in a region's place if one of its scalars may have a second name there.
#[derive(Clone, Debug)]
pub struct Fallback {
    /// The index of a construct that no directive stands for, and that keeps them in memory.
    pub construct: usize,
    /// It runs if one of these fails.
    pub tests: Vec<OverlapTest>,
    /// It also runs if one of these is present, since the region uses data of unknown extent.
    pub untestable: Vec<VarId>,
}

/// A state in which a region cannot do what the source says, so that the program stops ahead of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Obstacle {
    /// Reads only values that the host computes for the directive.
    pub condition: Expr,
    pub message: String,
    pub span: Span,
}

impl Compute {
    /// How many gangs there are in all.
    pub fn count_gangs(dimensions: &[Expr]) -> Option<Expr> {
        dimensions.iter().cloned().reduce(|product, next| {
            let [product, next] = [product, next].map(|it| it.convert(&Type::I64));
            Expr::binary(BinaryOp::Multiply, product, next)
        })
    }

    /// The analysed region as the CPU runs it, if `device_type` may set that apart.
    pub fn for_cpu(&self) -> Option<Self> {
        let (mut own, mut differs) = (self.clone(), self.cpu_gang_dimensions.is_some());
        if let Some(dimensions) = own.cpu_gang_dimensions.take() {
            (own.num_gangs, own.gang_dimensions) = (Self::count_gangs(&dimensions), dimensions);
        }
        visit::statements_mut(&mut own.body, &mut |stmt| {
            if let StmtKind::Loop(counted) = &mut stmt.kind
                && let Some(directive) = &mut counted.directive
                && let Some(cpu) = directive.on_cpu.take()
            {
                differs = true;
                (directive.gang, directive.gang_dimension) = (cpu.gang, cpu.gang_dimension);
                (directive.worker, directive.vector) = (cpu.worker, cpu.vector);
                // Analysis took the GPU's word for it, so `auto` has no proof to go by.
                let is_unproven = cpu.mode == Some(LoopMode::Auto) && directive.mode != cpu.mode;
                if is_unproven || cpu.mode == Some(LoopMode::Seq) {
                    directive.mode = cpu.mode;
                    counted.facts.parallelism = Parallelism::Sequential;
                }
            }
        });
        differs.then_some(own)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DefaultClause {
    None,
    Present,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DataAction {
    Copy,
    CopyIn,
    CopyOut,
    Create,
    Present,
    /// The variable already holds a device address.
    DevicePointer,
    Delete,
    UpdateSelf,
    UpdateDevice,
    UseDevice,
    /// As `Present`, but absent data keeps its host address.
    NoCreate,
    /// These two act on the item's `pointer` alone.
    Attach,
    Detach,
    /// Routines may use the variable, once some other clause has put it on the device.
    Link,
}

/// What a data clause has before its colon, apart from `readonly`, which is only a promise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DataModifiers {
    /// It copies in, or out, even if the data is present and stays so.
    pub always_in: bool,
    pub always_out: bool,
    /// What it creates starts as zeros.
    pub zero: bool,
    /// The device needs a copy of its own even if it can reach the host's.
    pub capture: bool,
    /// `enter data` takes no hold on data that is present already.
    pub only_if_absent: bool,
    /// An implicit item attaches its pointer, as a clause would.
    pub attaches: bool,
    /// What the containers in its objects lead to is copied too, unless the program has seen to that.
    pub follows_containers: bool,
    /// What they lead to must be present instead.
    pub has_present_members: bool,
    /// The pointer that it attaches is a plain one, which device code may never follow.
    pub may_dangle: bool,
    /// It is a member of a common block, so another name may span it and its neighbours.
    pub keeps_neighbours: bool,
}

impl DataModifiers {
    /// Whether the item counts and copies as its action alone says.
    pub fn are_neutral(self) -> bool {
        let placement = Self {
            keeps_neighbours: self.keeps_neighbours,
            ..Self::default()
        };
        self == placement
    }
}

/// One name in a data clause.
#[derive(Clone, Debug)]
pub struct DataItem {
    pub action: DataAction,
    pub modifiers: DataModifiers,
    /// As `-Minfo` and run-time messages show it: `a[:n]`, `s->x[1:m]`, `u(:,:)`.
    pub text: String,
    pub span: Span,
    /// The variable at the root of the reference.
    pub variable: VarId,
    /// Whether the section's base is the variable's own: its value if the variable is a pointer,
    /// else its address. False for `s.a[0:n]` and `rows[i][0:m]`.
    pub is_direct: bool,
    pub section: Section,
    /// The address of the pointer through which the section is reached, if that pointer may
    /// itself be on the device and so need attaching. It may be the address of a descriptor that
    /// starts with the pointer; attaching then brings the rest of it up to date too.
    pub pointer: Option<Expr>,
    /// Added by analysis, not written on this directive.
    pub implicit: bool,
}

/// A rectangular part of host memory.
#[derive(Clone, Debug, PartialEq)]
pub struct Section {
    /// A pointer, from which the ranges count.
    pub base: Expr,
    pub element_bytes: u64,
    /// Slowest first; none for one element.
    pub ranges: Vec<Range>,
    pub extent: Extent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Exact,
    /// May cover more than the region touches, so it need not all be present.
    UpperBound,
    /// An upper bound, but the region surely touches both ends of its slowest dimension.
    Rows,
    /// A bare pointer, with no ranges: it stands for the mapping that it points into.
    Unknown,
}

/// As the value of a count: the section is [`Extent::Unknown`] after all. The runtime's `COUNT_UNKNOWN`.
pub const UNKNOWN_COUNT: i64 = -i64::MAX;

/// One dimension of a section, in integers of any type.
#[derive(Clone, Debug, PartialEq)]
pub struct Range {
    /// Counted from zero, whatever the array's lower bound.
    pub start: Expr,
    pub count: Expr,
    pub stride_bytes: Expr,
    /// The elements are pointers, each the base of the ranges that follow (`double **`).
    pub holds_pointers: bool,
    /// For messages: what the user's subscripts count from, if not from zero.
    pub lower: Option<Expr>,
}

/// Passes when two sections share no byte.
#[derive(Clone, Debug, PartialEq)]
pub struct OverlapTest {
    pub first: Section,
    /// With none, the rows that `first` reaches through pointers are tested against each other.
    pub second: Option<Section>,
    /// The test also passes when both have the same base, as in an update in place.
    pub same_base_is_safe: bool,
}

/// The call that a front end splices in for a construct.
///
/// Each stub takes one argument, an array of 64-bit integers with a word for each variable: the
/// address of an [`crate::Origin::Host`], or the value of an [`crate::Origin::HostValue`]. Its
/// symbol is the name and one underscore, which is how gfortran spells an external subroutine.
#[derive(Clone, Debug)]
pub struct StubCall {
    /// Replaces the directive, and a compute construct's body with it.
    pub name: String,
    pub arguments: Vec<VarId>,
    /// For a `data` construct: called with no arguments where it ends.
    pub end: Option<String>,
}
