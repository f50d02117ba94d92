//! What lowering hands to the printer: plain IR, wrapped where threads are involved.

use std::collections::{BTreeMap, BTreeSet};

use accc_ir::{Block, DataItem, Expr, FunctionId, Loop, Span, Stmt, StmtKind, VarId};

/// The plans for a module's compute constructs, by their index.
#[derive(Debug, Default)]
pub struct Program {
    pub regions: BTreeMap<usize, Region>,
    /// By the index of the first region of each.
    pub fused: BTreeMap<usize, Fused>,
    pub twins: Twins,
    /// Under `-acc=check`: the locals on which iterations could race.
    pub watched_locals: BTreeSet<VarId>,
    /// And those that start with a value which shows that nothing has set them.
    pub unset_locals: BTreeSet<VarId>,
    pub team_routines: BTreeMap<FunctionId, TeamRoutine>,
}

/// Neighbouring regions as one, which the first one's stub runs in place of them all, if their
/// overlap tests pass, their data is present and these tests pass too.
#[derive(Debug)]
pub struct Fused {
    pub regions: usize,
    /// On the host's variables.
    pub conditions: Vec<Expr>,
    /// Pairs of items that must lie in two allocations, and pairs that must have one address.
    pub apart: Vec<(usize, usize)>,
    pub same: Vec<(usize, usize)>,
    /// It has one version.
    pub plan: DevicePlan,
}

/// For each `gang` routine, the function that runs one gang's piece of it.
pub type Twins = BTreeMap<FunctionId, FunctionId>;

/// The bytes that a kernel lends each team for the locals of the routines that it calls.
pub const TEAM_SPACE: u64 = 64 << 10;

/// A routine as every lane of a team runs it.
#[derive(Debug)]
pub struct TeamRoutine {
    /// Locals that the whole team shares.
    pub storage: BTreeSet<VarId>,
    pub body: Vec<Node>,
}

#[derive(Debug)]
pub struct TeamCall {
    pub callee: FunctionId,
    pub arguments: Vec<Expr>,
    pub result: Option<VarId>,
    /// In a kernel, an array of [`TEAM_SPACE`] bytes. A routine passes on what is left of its own.
    pub space: Option<VarId>,
}

/// Each plan has one version, or two where there are overlap tests: first for when they pass.
#[derive(Debug)]
pub struct Region {
    pub device: Option<DevicePlan>,
    pub cpu: CpuPlan,
}

#[derive(Debug)]
pub struct CpuPlan {
    /// Holds the number of threads that the region may use.
    pub cores: VarId,
    /// Says which instruction set this processor runs tuned code in, or is 0 for none.
    pub vectors: VarId,
    /// Host scalars that are updated in place. The region reads a copy of any other.
    pub results: BTreeSet<VarId>,
    pub versions: Vec<Vec<Node>>,
}

#[derive(Debug)]
pub struct DevicePlan {
    pub items: Vec<(DataItem, ItemUse)>,
    pub versions: Vec<DeviceVersion>,
}

/// What the runtime does with an item.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemUse {
    /// The item's own action.
    Clause,
    /// The same, for a scalar that only a reduction's last step touches.
    Result,
    Find,
    Private,
    FirstPrivate,
}

/// Code for the stub, which only steers: it holds scalars and launches kernels.
#[derive(Debug)]
pub struct DeviceVersion {
    /// The stub itself holds any variable that is not here.
    pub residence: BTreeMap<VarId, Residence>,
    pub body: Vec<Node>,
}

/// Where a variable is while its region runs. Each names one of the plan's items.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Residence {
    /// A pointer, whose value is the item's device address.
    Translated(usize),
    /// In device memory, at that address.
    Device(usize),
    /// An unwritten scalar: there if the address is not null, else the host's value counts.
    Either(usize),
}

#[derive(Debug)]
pub enum Node {
    Plain(Stmt),
    If {
        condition: Expr,
        then: Vec<Node>,
        otherwise: Vec<Node>,
    },
    While {
        condition: Expr,
        body: Vec<Node>,
    },
    /// A sequential loop; the header's own body is empty.
    For {
        header: Box<Loop>,
        body: Vec<Node>,
    },

    /// In a stub: brings its copy of a scalar up to date with the device's.
    Fetch(VarId),
    /// In a stub: makes a local array's device memory at least this large. Its values may be lost.
    Reserve {
        array: VarId,
        bytes: Expr,
    },
    /// In a stub: sets a flag of its own to whether each pair of items lies in two allocations.
    TestApart {
        flag: VarId,
        pairs: Vec<(usize, usize)>,
    },
    Launch(Box<Launch>),
    /// In a stub: the launch if the condition holds and its arrays lie apart, else the other nodes.
    Specialised {
        condition: Expr,
        launch: Box<Launch>,
        otherwise: Vec<Node>,
    },
    /// In a stub: runs the body once for each value of `gang` below `gangs`, on the CPU's cores.
    Cores {
        gang: VarId,
        gangs: VarId,
        results: Vec<Partial>,
        body: Vec<Node>,
    },
    /// In the body of `Cores`.
    Tuned(Box<Tuned>),

    /// In a kernel: shares out the iterations of loops with empty bodies, slowest first.
    Spread {
        over: Workers,
        loops: Vec<Loop>,
        walk: Walk,
        body: Vec<Node>,
    },
    /// A team's first lane runs this, then hands the named variables to the others.
    Leader {
        body: Block,
        broadcast: Vec<VarId>,
    },
    /// A barrier for a team.
    Sync,
    /// Every lane's partial becomes the combination of the team's.
    TeamReduce(Partial),
    TeamCall(TeamCall),
    Contract(Box<Contraction>),
    Staged(Box<Staged>),
}

/// A function that is compiled for each instruction set.
#[derive(Debug)]
pub struct Tuned {
    /// Holds the number of the piece that it runs. No other function has the same.
    pub piece: VarId,
    pub parameters: Vec<VarId>,
    /// The parameters of which it may keep no copy.
    pub by_address: BTreeSet<VarId>,
    pub arrays_lie_apart: bool,
    pub body: Block,
}

/// A sequential loop, with an empty header, that a warp's threads run together. They share out
/// the `loads`, whose locals the body then reads.
#[derive(Debug)]
pub struct Staged {
    pub header: Loop,
    pub loads: Vec<(VarId, Expr)>,
    pub body: Block,
}

/// How the threads of a grid walk through their iterations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Walk {
    /// One at a time.
    Single,
    /// One each, on a grid that is sure to have a thread for every one. With no loop around the
    /// body, the CUDA compiler keeps nothing in registers for the next.
    Once,
    /// One at a time, and the body knows how many lanes of its warp have one.
    InWarps,
    /// [`Walk::RUN`] at a time: a block apart in one loop, or along the slowest of several.
    Runs,
    /// As many, in squares of the two fastest loops.
    Squares,
}

impl Walk {
    pub const RUN: u32 = 4;

    pub fn per_thread(self) -> u32 {
        match self {
            Walk::Single | Walk::Once | Walk::InWarps => 1,
            Walk::Runs | Walk::Squares => Self::RUN,
        }
    }
}

/// For each iteration of the batches' and both factors' loops: runs `start`, adds the factors'
/// product at each `depth` to `sum`, and runs `finish` with the outcome in `total`.
#[derive(Debug)]
pub struct Contraction {
    pub batches: Vec<Loop>,
    pub left: Factor,
    pub right: Factor,
    pub depth: Vec<Loop>,
    /// A test of the indices, true on one side of a straight line, outside which nothing is stored.
    pub half_plane: Option<Expr>,
    /// The first iteration of `depth` that a sum has, and the one past its last, if these vary.
    pub reach: Option<[Expr; 2]>,
    pub start: Block,
    pub sum: Expr,
    pub total: VarId,
    pub finish: Block,
}

#[derive(Debug)]
pub struct Factor {
    pub value: Expr,
    /// The loops that move this factor and not the other, slowest first.
    pub loops: Vec<Loop>,
    /// Whether it is contiguous in memory along the depth.
    pub is_along_depth: bool,
    /// Whether it is a double in memory, sure to be followed by the next depth's or else the next place's.
    pub is_consecutive: bool,
}

/// Inner loops that would unroll if the parameters in their `bounds` were constants.
#[derive(Debug)]
pub struct ShortLoops {
    pub bounds: BTreeSet<VarId>,
    /// The launch's iterations of those that turn out short, as a double.
    pub work: Expr,
}

/// An element that runs along a loop. A thread holds those of [`Walk::RUN`] neighbouring iterations.
#[derive(Debug)]
pub struct Packet {
    pub place: Expr,
    /// The same element, named without the body's own variables.
    pub home: Expr,
    pub is_loaded: bool,
    pub is_stored: bool,
}

/// A team is a group of lanes: part of a warp, a warp or a block, as chosen at launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Workers {
    /// Every thread of the grid.
    Threads,
    Teams,
    /// The lanes of one team.
    Lanes,
}

/// One worker's share of a reduction.
#[derive(Clone, Debug)]
pub struct Partial {
    pub variable: VarId,
    pub target: VarId,
    pub identity: Expr,
    /// The operator, as an expression in the two `operands`.
    pub combination: Expr,
    pub operands: [VarId; 2],
}

#[derive(Debug)]
pub struct Launch {
    pub span: Span,
    pub shape: Shape,
    pub parameters: Vec<(VarId, Passing)>,
    /// Pointer parameters that may be `restrict`, provided that each pair of items in `apart`
    /// lies in two allocations.
    pub restricted: BTreeSet<VarId>,
    pub apart: Vec<(usize, usize)>,
    /// The `restricted` ones through which lanes may hand each other values across a barrier.
    pub exchanged: Vec<VarId>,
    pub scratch: Vec<Scratch>,
    pub in_block: Option<BlockStorage>,
    /// Arrays that the kernel only adds to, atomically, and may gather in shared memory.
    pub bins: Vec<VarId>,
    /// Whether its body calls functions that a warp's lanes run together.
    pub has_warp_calls: bool,
    /// Whether it gains more from resident warps than it loses by spilling registers.
    pub wants_warps: bool,
    /// An address that the first iteration stores to, with which warps line up.
    pub anchor: Option<Expr>,
    pub packets: Vec<Packet>,
    pub short_loops: Option<ShortLoops>,
    pub body: Vec<Node>,
    /// Combined across the grid when the body is done. In a team, the first lane's counts.
    pub results: Vec<Partial>,
    /// The partials among those of which every lane's counts.
    pub kept_by_lanes: BTreeSet<VarId>,
    /// Whether all that it stores is one result, of a word or less.
    pub only_reduces: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    Value,
    /// The kernel works on the variable where it lies.
    Address,
    /// The kernel starts by reading the device's copy, if there is one.
    Loaded,
}

/// Counts that size a launch. They are hints, `None` where the stub cannot tell: every kernel is
/// right on any grid, except that `Gangs` gives exactly the number asked for, and see [`Walk::Once`].
#[derive(Debug)]
pub enum Shape {
    Serial,
    /// This many blocks, each of which takes a tile of a matrix product.
    Blocks(Expr),
    Threads {
        iterations: Option<Expr>,
        walk: Walk,
    },
    Teams {
        iterations: Option<Expr>,
        lanes: Option<Expr>,
        rows: Rows,
    },
    Gangs {
        gangs: Option<Expr>,
        lanes: Option<Expr>,
    },
}

/// What a team's loops mostly do, which decides how many lanes suit it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rows {
    Stream,
    /// Most loads are at places that the data chooses. Neighbouring rows share those more than
    /// neighbouring lanes do, so a warp should have more rows.
    Gather,
    /// One loop stores to an array that it also loads, so a lane's iterations cannot overlap.
    Update,
}

/// The locals that a team has in shared memory.
#[derive(Debug)]
pub struct BlockStorage {
    /// With the byte at which each starts.
    pub locals: Vec<(VarId, u64)>,
    /// For one team.
    pub bytes: u64,
    /// The most in a block; a power of two.
    pub teams: u64,
}

/// A local that lives in the launch's workspace, one for each thread or for each team.
#[derive(Debug)]
pub struct Scratch {
    pub variable: VarId,
    pub bytes: Expr,
    pub layout: Layout,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    PerThread,
    /// One for each thread, with the same element of a warp's arrays side by side.
    Interleaved,
    PerTeam,
    /// At this byte of the team's [`BlockStorage`].
    InBlock(u64),
    /// One for the team, in a routine: in the space that its caller lends it.
    Lent,
}

impl Shape {
    pub fn has_teams(&self) -> bool {
        matches!(self, Shape::Teams { .. } | Shape::Gangs { .. })
    }
}

/// Drops the declaration of an index that the loop's new form declares for itself.
pub(crate) fn forget_index(nodes: &mut Vec<Node>, counted: &Loop) {
    nodes.pop_if(|last| matches!(last, Node::Plain(Stmt { kind: StmtKind::Declare { variable, .. }, .. }) if *variable == counted.index));
}

/// Takes the variable's declaration off the end of the block, to put it somewhere else.
pub(crate) fn forget_declaration(block: &mut Block, declared: VarId) -> Option<Stmt> {
    block.pop_if(
        |last| matches!(last.kind, StmtKind::Declare { variable, .. } if variable == declared),
    )
}

/// Wraps each statement as it is.
pub(crate) fn plain(block: Block) -> Vec<Node> {
    block.into_iter().map(Node::Plain).collect()
}

/// Rebuilds a statement as a node, with each of its blocks lowered by `lower`.
pub(crate) fn structured(stmt: Stmt, lower: &mut impl FnMut(Block) -> Vec<Node>) -> Node {
    match stmt.kind {
        StmtKind::If {
            condition,
            then,
            otherwise,
        } => Node::If {
            condition,
            then: lower(then),
            otherwise: lower(otherwise),
        },
        StmtKind::While { condition, body } => Node::While {
            condition,
            body: lower(body),
        },
        StmtKind::Loop(mut header) => {
            let body = lower(std::mem::take(&mut header.body));
            Node::For { header, body }
        }
        _ => Node::Plain(stmt),
    }
}

/// The reverse of [`plain`], if all the nodes are plain.
pub(crate) fn statements_of(nodes: &[Node]) -> Option<Block> {
    let statements = nodes.iter().map(|node| match node {
        Node::Plain(stmt) => Some(stmt.clone()),
        _ => None,
    });
    statements.collect()
}

/// Visits a stub's nodes, each before those inside it.
pub fn visit_stub<'n>(nodes: &'n [Node], visit: &mut impl FnMut(&'n Node)) {
    for node in nodes {
        visit(node);
        match node {
            Node::If {
                then, otherwise, ..
            } => {
                visit_stub(then, visit);
                visit_stub(otherwise, visit);
            }
            Node::While { body, .. }
            | Node::For { body, .. }
            | Node::Cores { body, .. }
            | Node::Specialised {
                otherwise: body, ..
            } => visit_stub(body, visit),
            _ => {}
        }
    }
}
