//! Building a `gpu.launch`, and what its threads have: their numbers, arrays and barriers.

use spv_ir::{Attr, Op, Type, Value, Values};
use spv_legalize::Code;
use spv_source::gpu::{self, AddressSpace};
use spv_source::mixed::Mixed;
use spv_source::{memref, scf};

use crate::sizes;

/// The blocks along one axis of a grid that every Vulkan device allows.
const MAX_BLOCKS: i64 = 65_535;

/// The extent of a launch.
#[derive(Clone, Copy)]
pub struct Grid {
    /// The least number of blocks. A few spare ones may come after them.
    pub blocks: Mixed,
    /// The threads of each.
    pub threads: i64,
}

/// The body of a launch, as one of its threads sees it.
pub struct Thread<'a, 'ir> {
    pub c: &'a Code<'ir>,
    launch: Op,
    /// The number of its block in the grid.
    pub block: Value,
    /// Its number in the block.
    pub id: Value,
    /// Whether some blocks may be spare ones.
    pub has_spare_blocks: bool,
}

impl Grid {
    /// Builds the launch of the kernel `name`, unless that has no blocks.
    pub fn launch<'ir>(
        self,
        c: &Code<'ir>,
        name: &str,
        body: impl FnOnce(&Thread<'_, 'ir>),
    ) -> Option<Op> {
        let one = Mixed::Static(1);
        let layers = || sizes::groups(c, self.blocks, Mixed::Static(MAX_BLOCKS));
        let [columns, rows] = match self.blocks {
            Mixed::Static(..=0) => return None,
            Mixed::Static(..=MAX_BLOCKS) => [self.blocks, one],
            Mixed::Static(_) => [sizes::groups(c, self.blocks, layers()), layers()],
            Mixed::Dynamic(count) => [Mixed::Dynamic(c.min(count, MAX_BLOCKS)), layers()],
        };
        let extents = [columns, rows, one, Mixed::Static(self.threads), one, one]
            .map(|extent| [sizes::value(c, extent)]);
        let mut groups: Vec<&[Value]> = vec![&[]; gpu::Launch.operands.len()];
        for (group, extent) in groups[1..].iter_mut().zip(&extents) {
            *group = extent;
        }
        let symbol = |name| Attr::symbol_ref(Attr::string(name));
        let attrs = [
            ("module", symbol("kernels")),
            ("function", symbol(name)),
            (gpu::WORKGROUP_ATTRIBUTIONS, Attr::i64(0)),
        ];
        let launch = c.edit().create_grouped(gpu::Launch, &groups, &[], &attrs);
        c.fill(launch, 0, &[Type::INDEX; 12], gpu::Terminator, |ids| {
            let [column, row, _, id, _, _, width, ..] = *ids else {
                unreachable!("a launch has twelve arguments")
            };
            let has_spare_blocks = rows != one;
            let block = if has_spare_blocks {
                c.add(c.mul(row, width), column)
            } else {
                column
            };
            body(&Thread {
                c,
                launch,
                block,
                id,
                has_spare_blocks,
            });
            Values::new()
        });
        Some(launch)
    }
}

/// Launches `count` threads in blocks of `threads`. `body` gets the number of each.
pub fn launch_threads(
    c: &Code,
    name: &str,
    count: Mixed,
    threads: i64,
    body: impl FnOnce(Value),
) -> Option<Op> {
    let blocks = sizes::groups(c, count, Mixed::Static(threads));
    Grid { blocks, threads }.launch(c, name, |thread| {
        let number = c.add(c.mul(thread.block, threads), thread.id);
        let is_exact = !thread.has_spare_blocks && sizes::is_multiple(count, threads);
        let guard = (!is_exact).then(|| c.below(number, sizes::value(c, count)));
        when(c, guard, || body(number));
    })
}

impl Thread<'_, '_> {
    /// An array that the threads of a block share.
    pub fn shared_array(&self, length: i64, element: Type) -> Value {
        let ir = &mut *self.c.edit();
        let ty = Type::memref(
            &[length],
            element,
            None,
            Some(AddressSpace::Workgroup.attr()),
        );
        let launch = ir.op(self.launch);
        let count = Attr::i64(gpu::attributions(launch)[0].len() as i64 + 1);
        let body = scf::body(launch, 0);
        let loc = launch.loc();
        ir.set_attr(self.launch, gpu::WORKGROUP_ATTRIBUTIONS, count);
        ir.add_arg(body, ty, loc)
    }

    /// An array of this thread's own. A driver keeps it in registers if it unrolls the loops over it.
    pub fn private_array(&self, length: i64, element: Type) -> Value {
        let ir = &mut *self.c.edit();
        let ty = Type::memref(&[length], element, None, None);
        let start = ir.start_of(scf::body(ir.op(self.launch), 0));
        let array = ir.at(start, |ir| {
            ir.create_grouped(memref::Alloca, &[&[], &[]], &[ty], &[])
        });
        ir.op(array).result(0)
    }

    pub fn barrier(&self) {
        self.c.edit().create_op(gpu::Barrier, &[], &[], &[]);
    }
}

/// A condition, unless it is known to hold.
pub type Guard = Option<Value>;

pub fn both(c: &Code, first: Guard, second: Guard) -> Guard {
    first.into_iter().chain(second).reduce(|a, b| c.and(a, b))
}

pub fn when(c: &Code, guard: Guard, then: impl FnOnce()) {
    match guard {
        Some(condition) => c.when(condition, then),
        None => then(),
    }
}

/// What `then` builds where `guard` holds, and elsewhere the values of `otherwise`.
pub fn guarded(
    c: &Code,
    guard: Guard,
    otherwise: &[Value],
    mut then: impl FnMut() -> Values,
) -> Values {
    let Some(condition) = guard else {
        return then();
    };
    let types = Vec::from_iter(c.ir().types(otherwise));
    c.if_else(condition, &types, |holds| {
        if holds { then() } else { otherwise.into() }
    })
}

/// As [`Code::repeat`], but a single round needs no loop.
pub fn repeat(
    c: &Code,
    count: Mixed,
    carried: &[Value],
    body: impl FnOnce(Value, &[Value]) -> Values,
) -> Values {
    match count {
        Mixed::Static(1) => body(c.index(0), carried),
        _ => c.repeat(sizes::value(c, count), carried, body),
    }
}
