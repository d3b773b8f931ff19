//! Moving the body of each `gpu.launch` into a kernel of its own.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use spv_ir::{
    Attr, AttrKind, CloneMap, Ir, Op, OpRef, Position, Result, Source, SymbolTables, Type, Value,
    Values, builtin,
};
use spv_pass::{OptionDef, PassContext, PassDef};
use spv_source::dlti;
use spv_source::gpu::{self, Dimension};

const LAYOUT: OptionDef = OptionDef::text(
    "data-layout-str",
    "",
    "A #dlti.dl_spec to give each gpu.module that gets a kernel",
);

pub static OUTLINE: PassDef = PassDef::new(
    "gpu-kernel-outlining",
    "Turn each gpu.launch into a kernel and a gpu.launch_func",
    outline,
)
.on(builtin::Module)
.options(&[LAYOUT]);

/// The launches in `op`, the innermost first.
pub fn launches(op: OpRef) -> Vec<Op> {
    let mut found = Vec::new();
    op.for_each_post_order(&mut |op| found.extend(op.is(gpu::Launch).then_some(op.id)));
    found
}

/// Has the body of `launch` use other values in place of some from outside.
pub fn substitute(ir: &mut Ir, launch: Op, map: &CloneMap) {
    for op in ir.op(launch).find_all(|op| op.id != launch) {
        for index in 0..ir.op(op).operands().len() {
            ir.set_operand(op, index, map.get(ir.op(op).operand(index)));
        }
    }
}

fn parse_layout(root: OpRef, text: &str) -> Result<Option<Attr>> {
    if text.is_empty() {
        return Ok(None);
    }
    let source = Arc::new(Source::new(
        LAYOUT.name,
        format!("module attributes {{{} = {text}}} {{}}", dlti::DATA_LAYOUT),
    ));
    let mut ir = Ir::new(root.ir.dialects(), source.clone());
    let module = spv_syntax::parse(&mut ir, 0..source.text.len(), &Default::default());
    let layout = module
        .ok()
        .and_then(|module| ir.op(module).attr(dlti::DATA_LAYOUT))
        .filter(|layout| layout.is::<dlti::DataLayout>());
    layout.map(Some).ok_or_else(|| {
        root.plain_error(format!(
            "{} must be a #dlti.dl_spec, but got '{text}'",
            LAYOUT.name
        ))
    })
}

fn outline(pass: &mut PassContext, root: Op) -> Result {
    let layout = parse_layout(pass.ir.op(root), pass.options.text(LAYOUT.name))?;
    let mut outliner = Outliner {
        ir: pass.ir,
        root,
        layout,
        tables: SymbolTables::default(),
        suffixes: FxHashMap::default(),
    };
    let hosts = Vec::from_iter(
        outliner
            .ir
            .op(root)
            .children()
            .filter_map(|op| Some((op.id, op.symbol_name()?))),
    );
    for (host, name) in hosts {
        let position = outliner.ir.after(host);
        for launch in launches(outliner.ir.op(host)) {
            outliner.outline(
                launch,
                Attr::string(&format!("{}_kernel", name.as_str().unwrap_or_default())),
                position,
            );
            outliner
                .ir
                .set_attr(root, gpu::CONTAINER_MODULE, Attr::unit());
        }
    }
    Ok(())
}

struct Outliner<'a> {
    ir: &'a mut Ir,
    root: Op,
    layout: Option<Attr>,
    tables: SymbolTables,
    /// For each symbol table and name, the next suffix to try.
    suffixes: FxHashMap<(Op, Attr), u32>,
}

impl Outliner<'_> {
    fn outline(&mut self, launch: Op, default_name: Attr, position: Position) {
        let named = |attr| self.ir.op(launch).attr(attr).and_then(Attr::as_symbol);
        let name = named("function").unwrap_or(default_name);
        let module_name = named("module");
        let existing =
            module_name.and_then(|name| self.tables.lookup_in(self.ir.op(self.root), name));
        let existing = existing
            .filter(|module| module.is(gpu::Module))
            .map(|module| module.id);
        self.ir.build_at(launch);
        let module = existing.unwrap_or_else(|| {
            let module = self
                .ir
                .at(position, |ir| ir.create_op(gpu::Module, &[], &[], &[]));
            self.ir.add_block_to(module, 0, &[]);
            self.declare(self.root, module, module_name.unwrap_or(name));
            module
        });
        if let Some(layout) = self.layout {
            self.ir.set_attr(module, dlti::DATA_LAYOUT, layout);
        }
        let end = self
            .ir
            .op(module)
            .entry(0)
            .map_or(Position::Detached, Position::End);
        let args = gpu::captured_values(self.ir.op(launch));
        let kernel = self.ir.at(end, |ir| create_kernel(ir, launch, &args));
        self.declare(module, kernel, name);
        self.copy_used_symbols(module, kernel, end);
        let path = [module, kernel].map(|op| self.ir.op(op).required("sym_name"));
        replace_launch(
            self.ir,
            launch,
            Attr::new(AttrKind::SymbolRef(&path)),
            &args,
        );
    }

    /// Names `op` in `table`: `wanted`, with a number after it if that is taken.
    fn declare(&mut self, table: Op, op: Op, wanted: Attr) {
        let symbols = self.tables.of(self.ir.op(table));
        let mut name = wanted;
        while symbols.get(name).is_some() {
            let suffix = self.suffixes.entry((table, wanted)).or_default();
            name = Attr::string(&format!("{}_{suffix}", wanted.as_str().unwrap_or_default()));
            *suffix += 1;
        }
        symbols.insert(name, op);
        self.ir.set_attr(op, "sym_name", name);
    }

    /// Copies the functions and the globals of the host that `kernel` needs to `position` in its module.
    fn copy_used_symbols(&mut self, module: Op, kernel: Op, position: Position) {
        let mut users = vec![kernel];
        while let Some(user) = users.pop() {
            let mut names = Vec::new();
            self.ir
                .op(user)
                .symbol_uses(|_, reference| names.extend(reference.as_symbol()));
            for name in names {
                let is_missing = self.tables.of(self.ir.op(module)).get(name).is_none();
                if let Some(original) = self
                    .tables
                    .of(self.ir.op(self.root))
                    .get(name)
                    .filter(|&op| is_missing && op != module)
                {
                    let copy = self.ir.at(position, |ir| {
                        ir.clone_op(original, &mut CloneMap::default())
                    });
                    self.declare(module, copy, name);
                    users.push(copy);
                }
            }
        }
    }
}

/// Creates a nameless kernel that takes `args`, and moves the body of `launch` into it.
fn create_kernel(ir: &mut Ir, launch: Op, args: &[Value]) -> Op {
    let old = ir.op(launch);
    let inputs = Vec::from_iter(ir.types(args));
    let mut attrs = vec![
        (
            "function_type",
            Attr::from_type(Type::function(&inputs, &[])),
        ),
        (gpu::KERNEL, Attr::unit()),
        (
            gpu::WORKGROUP_ATTRIBUTIONS,
            Attr::i64(gpu::attributions(old)[0].len() as i64),
        ),
    ];
    for (name, sizes) in ["known_grid_size", "known_block_size"]
        .into_iter()
        .zip(gpu::launch_sizes(old))
    {
        let known = |&size| {
            ir.constant_int(size)
                .filter(|&size| i32::try_from(size).is_ok_and(|size| size >= 0))
        };
        attrs.extend(
            sizes
                .iter()
                .map(known)
                .collect::<Option<Vec<_>>>()
                .map(|sizes| (name, Attr::dense_array(Type::I32, sizes))),
        );
    }
    let count = gpu::launch_argument_count(old);
    let body = old.region(0);
    let attributions = gpu::attributions(old).concat();
    let kernel = ir.create_op(gpu::Func, &[], &[], &attrs);
    let entry = ir.add_block_to(kernel, 0, &inputs);
    let mut map = CloneMap::default();
    for (&outer, &arg) in args.iter().zip(ir.args(entry)) {
        map.set(outer, arg);
    }
    substitute(ir, launch, &map);
    ir.set_position(Position::End(entry));
    let queries = [
        gpu::BlockId,
        gpu::ThreadId,
        gpu::GridDim,
        gpu::BlockDim,
        gpu::ClusterId,
        gpu::ClusterDim,
    ];
    let queries = queries
        .into_iter()
        .flat_map(|kind| [Dimension::X, Dimension::Y, Dimension::Z].map(|axis| (kind, axis)));
    let mut values = Values::from_iter(
        queries
            .take(count)
            .map(|(kind, axis)| gpu::coordinate(ir, kind, axis)),
    );
    values.extend(
        attributions
            .into_iter()
            .map(|memory| ir.add_arg(entry, ir.ty(memory), ir.value_loc(memory))),
    );
    if let Some(first) = ir.first_block(body) {
        ir.inline_block(first, Position::End(entry), &values);
    }
    ir.move_blocks(body, ir.op(kernel).region(0), None);
    for end in Vec::from_iter(
        ir.op(kernel)
            .children()
            .filter(|op| op.is(gpu::Terminator))
            .map(|op| op.id),
    ) {
        ir.build_at(end);
        ir.create_op(gpu::Return, &[], &[], &[]);
        ir.erase(end);
    }
    kernel
}

fn replace_launch(ir: &mut Ir, launch: Op, kernel: Attr, args: &[Value]) {
    let old = ir.op(launch);
    // Both ops start with the same groups of operands.
    let configuration = Vec::from_iter(
        gpu::Launch
            .operands
            .iter()
            .map(|slot| Values::from(old.group(slot.name))),
    );
    let groups = Vec::from_iter(
        configuration
            .iter()
            .map(|group| &group[..])
            .chain([args, &[]]),
    );
    let token = Vec::from_iter(old.result_types());
    ir.build_at(launch);
    let new = ir.create_grouped(gpu::LaunchFunc, &groups, &token, &[("kernel", kernel)]);
    ir.replace_op(launch, ir.op(new).results().next().as_slice());
}
