//! The arena that holds ops, values, blocks and regions.
//!
//! An op is a fixed record, and its operands, results and properties are runs in shared tables, so creating one
//! allocates nothing of its own. Erased records stay, marked, so ids in worklists and side tables never dangle.

mod build;
mod clone;
mod edit;
mod op_ref;
mod partition;
mod query;
mod record;
mod signature;
mod structure;
mod verified;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use smallvec::SmallVec;

pub use build::Position;
pub use clone::CloneMap;
pub use edit::{Change, Checkpoint};
pub use op_ref::{OpRef, Results};
pub use query::{Owner, Use, Walk};
pub use signature::{Signature, SignatureCache};

pub(crate) use record::SHARED_PROPS;
use record::{ExtraData, NO_PROPS, OpData};

use crate::attr::blob::{Blobs, ConstantScope};
use crate::id::Operand;
use crate::{Attr, Block, Dialect, Id, Loc, Op, Region, Source, Type, Value};

/// A short list of values.
pub type Values = SmallVec<[Value; 4]>;

/// A tree of ops, with an insertion point for building more.
pub struct Ir {
    /// What the file holds for other tools. It is only printed again.
    pub external_resources: Vec<crate::ResourceGroup>,
    ops: Vec<OpData>,
    values: Vec<ValueData>,
    /// The value of each operand, apart from `links` so that an op's operands are a plain slice.
    operands: Vec<Value>,
    links: Vec<UseLink>,
    props: Vec<Option<Attr>>,
    /// For the number of each signature, what [`Self::props_for`] has answered, or else zero.
    shared_props: Vec<u32>,
    extras: Vec<ExtraData>,
    blocks: Vec<BlockData>,
    regions: Vec<RegionData>,
    position: Position,
    loc: Loc,
    changes: Option<Vec<Change>>,
    /// Ops below this index are older than the latest checkpoint.
    checkpoint: usize,
    edited_since_checkpoint: bool,
    /// Ops below this index are [partitions](Self::partition).
    partitions: usize,
    /// Whether any region was ever verified, so that changes have to be noted. Without the box, the compiler could not
    /// count on the other fields to stay as they are behind a shared reference.
    has_verified: Box<AtomicBool>,
    environment: Environment,
}

/// What an IR shares with its scratch copies.
#[derive(Clone)]
struct Environment {
    dialects: &'static [&'static Dialect],
    source: Arc<Source>,
    identity: u32,
    signatures: Arc<signature::Signatures>,
    blobs: Arc<Blobs>,
}

#[derive(Clone, Copy)]
struct Run {
    start: u32,
    len: u32,
}

impl Run {
    #[inline]
    fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

struct ValueData {
    ty: Type,
    owner: PackedOwner,
    first_use: Option<Operand>,
}

/// An [`Owner`] in one word: an op's index, or a block's with the top bit set.
#[derive(Clone, Copy)]
struct PackedOwner(u32);

impl PackedOwner {
    const BLOCK: u32 = 1 << 31;

    fn op(op: Op) -> Self {
        Self(op.index() as u32)
    }

    fn block(block: Block) -> Self {
        Self(block.index() as u32 | Self::BLOCK)
    }

    #[inline]
    fn unpack(self) -> Owner {
        match self.0.checked_sub(Self::BLOCK) {
            Some(index) => Owner::Block(Block::new(index as usize)),
            None => Owner::Op(Op::new(self.0 as usize)),
        }
    }
}

/// An operand's place in the list of its value's uses.
#[derive(Clone, Copy)]
struct UseLink {
    user: Op,
    prev: Option<Operand>,
    next: Option<Operand>,
}

#[derive(Default)]
struct BlockData {
    parent: Option<Region>,
    prev: Option<Block>,
    next: Option<Block>,
    first: Option<Op>,
    last: Option<Op>,
    args: Values,
    arg_locs: SmallVec<[Loc; 4]>,
    incoming: Incoming,
}

/// The edges into a block. The exclusive or of all their parts is, when there is one edge, that edge.
#[derive(Clone, Copy, Default)]
struct Incoming {
    count: u32,
    branches: u32,
    successor_indices: u32,
}

#[derive(Default)]
struct RegionData {
    /// Whether the verifier has seen all that is within since it last changed. If not, that holds for the regions
    /// around it too.
    is_verified: AtomicBool,
    /// While it is verified: whether the ops directly in it are all of the dialect of its own op.
    is_of_one_dialect: AtomicBool,
    /// Whether it was imported as verified, and nothing within has changed since.
    is_as_imported: bool,
    parent: Option<Op>,
    first: Option<Block>,
    last: Option<Block>,
}

impl Ir {
    /// An empty IR, whose locations point into `source`.
    pub fn new(dialects: &'static [&'static Dialect], source: Arc<Source>) -> Self {
        static NEXT_IDENTITY: AtomicU32 = AtomicU32::new(0);
        let identity = NEXT_IDENTITY.fetch_add(1, Ordering::Relaxed);
        Self::within(Environment {
            dialects,
            source,
            identity,
            signatures: Arc::new(signature::Signatures::new()),
            blobs: Arc::default(),
        })
    }

    /// An empty IR with the same dialects, source and identity, for ops to be copied to and from.
    pub fn scratch(&self) -> Self {
        let mut scratch = Self::within(self.environment.clone());
        scratch.reserve(2048);
        scratch
    }

    fn within(environment: Environment) -> Self {
        Self {
            external_resources: Vec::new(),
            ops: Vec::new(),
            values: Vec::new(),
            operands: Vec::new(),
            links: Vec::new(),
            props: vec![None; SHARED_PROPS],
            shared_props: Vec::new(),
            extras: Vec::new(),
            blocks: Vec::new(),
            regions: Vec::new(),
            position: Position::Detached,
            loc: Loc::UNKNOWN,
            changes: None,
            checkpoint: 0,
            edited_since_checkpoint: false,
            partitions: 0,
            has_verified: Box::default(),
            environment,
        }
    }

    /// Makes this a new scratch IR, which keeps its memory.
    pub(crate) fn recycle(&mut self) {
        let old = std::mem::replace(self, Self::within(self.environment.clone()));
        fn cleared<T>(mut table: Vec<T>, kept: usize) -> Vec<T> {
            table.truncate(kept);
            table
        }
        self.ops = cleared(old.ops, 0);
        self.values = cleared(old.values, 0);
        self.props = cleared(old.props, SHARED_PROPS);
        self.shared_props = cleared(old.shared_props, 0);
        self.operands = cleared(old.operands, 0);
        self.links = cleared(old.links, 0);
        self.extras = cleared(old.extras, 0);
        self.blocks = cleared(old.blocks, 0);
        self.regions = cleared(old.regions, 0);
    }

    /// While the result lives, the large constants that this thread makes are freed with this IR, and not kept for
    /// the life of the process. Readers and the pass runner call it.
    pub fn own_constants(&self) -> ConstantScope {
        ConstantScope::enter(&self.environment.blobs)
    }

    /// The dialects that its ops may be of.
    pub fn dialects(&self) -> &'static [&'static Dialect] {
        self.environment.dialects
    }

    /// The dialect called `name`.
    pub fn dialect(&self, name: &str) -> Option<&'static Dialect> {
        self.dialects()
            .iter()
            .copied()
            .find(|dialect| dialect.name == name)
    }

    /// The dialect that a name such as `spirv.target_env` starts with.
    pub fn dialect_of(&self, name: &str) -> Option<&'static Dialect> {
        self.dialect(name.split_once('.')?.0)
    }

    /// The text that its locations point into.
    pub fn source(&self) -> &Arc<Source> {
        &self.environment.source
    }

    /// A number that no unrelated IR has. Named types include it, since two files may give one name two bodies.
    pub fn identity(&self) -> u32 {
        self.environment.identity
    }

    /// Makes room for about `ops` more ops, so that the tables need not grow step by step.
    pub fn reserve(&mut self, ops: usize) {
        // The number is often a guess from the size of a file, which may hold little but one huge constant.
        let ops = ops.min(1 << 20);
        self.ops.reserve(ops);
        self.values.reserve(ops);
        self.operands.reserve(2 * ops);
        self.links.reserve(2 * ops);
        self.extras.reserve(ops / 8);
        self.blocks.reserve(ops / 8);
    }

    /// How many ops were ever created here, erased ones included.
    pub fn op_count(&self) -> usize {
        self.ops.len()
    }

    /// The same for values.
    pub(crate) fn value_count(&self) -> usize {
        self.values.len()
    }
}
