//! Translates one function into steps. Types are settled here, so that running a step looks at none.

mod addresses;
mod affine;
mod complex;
mod contraction;
mod control;
mod device;
mod elementwise;
mod linalg;
mod masks;
mod matrix;
mod memref;
mod newer;
mod parallel;
mod printing;
mod reinterpret;
mod tensor;
mod vector;
mod views;

use rustc_hash::{FxHashMap, FxHashSet};
use spv_ir::{Attr, AttrKind, Block, Op, OpRef, Result, SymbolTables, Type, TypeKind, Value};
use spv_source::gpu;
use spv_source::mixed::Mixed;

use crate::Options;
use crate::code::{Context, Exchange, Function, Label, Reg, Slots, Step, slots};
use crate::memory::{Descriptor, Element, MAX_UNRANKED};
use crate::rows::Row;
use crate::value::{Fallible, Fault, Format, Lane, require, unsupported};

/// How many lanes one value may have.
const MAX_VALUE_LANES: u64 = 1 << 20;

/// How many lanes the values of one function may have together.
const MAX_FRAME_LANES: usize = 1 << 24;

/// How many lanes a value of type `ty` has.
pub fn lane_count(ty: Type) -> Fallible<usize> {
    let count = match *ty.kind() {
        TypeKind::MemRef { shape, .. } | TypeKind::Tensor { shape, .. } => {
            return Ok(Descriptor::lanes(shape.map_or(MAX_UNRANKED, <[i64]>::len)));
        }
        TypeKind::Function { .. } => return Ok(1),
        _ if ty.is::<gpu::AsyncToken>() => return Ok(0),
        TypeKind::Complex(_) => Some(2),
        TypeKind::Custom(_) => ty
            .get::<gpu::MmaMatrix>()
            .and_then(|matrix| (matrix.rows as u64).checked_mul(matrix.columns as u64)),
        _ => match ty.element() {
            Some(element) => ty
                .element_count()
                .unwrap_or(u64::MAX)
                .checked_mul(lane_count(element)? as u64),
            None => Some(1),
        },
    };
    Format::of(ty, 64)?;
    Ok(count
        .filter(|&count| count <= MAX_VALUE_LANES && !ty.is_scalable())
        .ok_or_else(|| unsupported(ty))? as usize)
}

/// The name of the case that an enum attribute holds.
fn case_name(attr: Attr) -> Option<&'static str> {
    let AttrKind::Enum(def, value) = *attr.kind() else {
        return None;
    };
    (def.name)(value)
}

/// The bits of the scalars in a constant, in order.
fn constant_bits(value: Attr) -> Fallible<Box<dyn Iterator<Item = u64>>> {
    match *value.kind() {
        AttrKind::Int(_, bits) | AttrKind::Float(_, bits) => {
            return Ok(Box::new([bits].into_iter()));
        }
        AttrKind::Array(parts) => {
            return Ok(Box::new(parts.iter().filter_map(|part| part.as_bits())));
        }
        _ => {}
    }
    let stored = value.ty().zip(value.stored_elements());
    let (ty, bytes) =
        stored.ok_or("has a constant whose elements the CPU reference cannot read")?;
    let element = ty.element_or_self();
    let parts = lane_count(element)?;
    let size = element.dense_size() / parts;
    let count = ty.element_count().unwrap_or(0).saturating_mul(parts as u64);
    // A splat holds one element.
    let scalar =
        move |at| crate::memory::from_bytes(&bytes[at as usize * size % bytes.len()..][..size]);
    Ok(Box::new((0..count).map(scalar)))
}

fn cannot_run<T>() -> Fallible<T> {
    Err("cannot be run by the CPU reference".into())
}

/// What translations share.
#[derive(Default)]
pub struct Symbols {
    tables: SymbolTables,
    /// A function value is an index into this list.
    pub callees: Vec<Op>,
}

impl Symbols {
    fn function_value(&mut self, function: OpRef) -> Lane {
        self.callees.push(function.id);
        Lane::from(self.callees.len() as u64 - 1)
    }
}

struct Translator<'a, 't> {
    /// The op that new steps belong to, and that a fault is reported at.
    op: OpRef<'a>,
    options: Options,
    symbols: &'t mut Symbols,
    function: Function,
    regs: FxHashMap<Value, Reg>,
    blocks: FxHashMap<Block, Label>,
    /// The loops around `op`, as in [`Exchange::loops`].
    loops: Vec<(usize, Reg)>,
    /// The ops that compute addresses, and so must not overflow.
    addresses: FxHashSet<Op>,
    /// The register that says how many of the thread's tensors were made before this call.
    earlier_tensors: Option<Reg>,
}

/// Translates the first region of a function, a `gpu.launch` or a `gpu.all_reduce`.
pub fn translate(op: OpRef, options: Options, symbols: &mut Symbols) -> Result<Function> {
    let function = Function {
        steps: Vec::new(),
        labels: Vec::new(),
        image: Vec::new(),
        parameters: Vec::new(),
        first_site: 0,
        has_atomics: false,
    };
    let mut translator = Translator {
        op,
        options,
        symbols,
        function,
        regs: FxHashMap::default(),
        blocks: FxHashMap::default(),
        addresses: addresses::arithmetic(op, options.index_width),
        loops: Vec::new(),
        earlier_tensors: None,
    };
    translator
        .body()
        .map_err(|fault| fault.at(translator.op, ""))?;
    Ok(translator.function)
}

impl<'a> Translator<'a, '_> {
    fn body(&mut self) -> Fallible {
        let op = self.op;
        let arguments = op.ir.args(op.entry(0).ok_or("has no body to run")?);
        let parameters = match op.kind().name() {
            "gpu.func" | "gpu.launch" => self.kernel_prologue(arguments)?,
            _ => arguments.to_vec(),
        };
        self.function.parameters = slots(&self.regs(&parameters)?);
        self.region(op.region(0), &mut |this, operands| {
            this.push(Step::Return(slots(operands)));
            Ok(())
        })
    }

    /// Translates `self.op`, which is not a region's exit.
    fn op(&mut self) -> Fallible {
        let op = self.op;
        let operands = self.regs(op.operands())?;
        let results = self.regs(&Vec::from_iter(op.results()))?;
        let operands = &operands[..];
        let results = &results[..];
        let (dialect, name) = op.kind().name().split_once('.').unwrap_or_default();
        let gives_tensors = op.result_types().any(Type::is_tensor);
        if gives_tensors {
            self.collect_tensors()?;
        }
        match (dialect, name) {
            ("arith", "constant") if gives_tensors => self.tensor_constant(results[0]),
            ("arith" | "math", _) if gives_tensors => {
                self.elementwise_on_tensors(name, operands, results)
            }
            ("vector", "transfer_write") if gives_tensors => {
                let write = spv_source::vector::TransferOp::new(op);
                self.copy_tensor(self.operand(write.base()), results[0], write.base_type())?;
                self.transfer(results[0])
            }
            ("tensor", _) => self.tensor(name, operands, results),
            ("linalg", _) => self.linalg(name, operands, results),
            ("bufferization", _) => self.bufferization(name, operands, results),
            ("func", _) => self.func(name, operands, results),
            ("arith" | "index" | "complex", "constant" | "bool.constant") => {
                let format = self.format(op.result_type(0))?;
                let lanes = results[0].slots();
                let bits = constant_bits(op.required("value"))?;
                for (lane, bits) in self.function.image[lanes].iter_mut().zip(bits) {
                    *lane = format.wrap(bits).into();
                }
                Ok(())
            }
            ("ub", "poison") => {
                self.function.image[results[0].slots()].fill(Lane::poison(op.id));
                Ok(())
            }
            ("ub", "unreachable") => self.act(|_| Err("is reached".into())),
            ("builtin", "unrealized_conversion_cast")
                if op.operand_types().eq(op.result_types()) =>
            {
                self.assign(results, operands)
            }
            ("vector", "print") => self.print_vector(),
            ("complex", _) => self.complex(name, operands, results),
            ("arith" | "index" | "math", _) | ("vector", "fma") => {
                self.elementwise(name, operands, results)
            }
            ("vector", _) => self.vector(name, operands, results),
            ("memref", _) => self.memref(name, operands, results),
            ("affine", _) => self.affine(name, results),
            ("scf" | "cf", _) => self.control(name, operands, results),
            ("gpu", _) if newer::is_newer(op.kind()) => self.newer(name, operands, results),
            ("gpu", _) => self.gpu(name, operands, results),
            _ => cannot_run(),
        }
    }

    fn format(&self, ty: Type) -> Fallible<Format> {
        Format::of(ty, self.options.index_width)
    }

    fn index_format(&self) -> Format {
        Format::int(self.options.index_width)
    }

    fn element(&self, memref: Type) -> Fallible<Element> {
        let ty = memref
            .element()
            .filter(|element| !element.is_memref())
            .ok_or_else(|| unsupported(memref))?;
        Ok(Element {
            format: self.format(ty)?,
            lanes: lane_count(ty)?,
        })
    }

    fn symbol(&mut self, attribute: &str) -> Fallible<OpRef<'a>> {
        self.symbols
            .tables
            .lookup(self.op, self.op.required(attribute))
            .ok_or_else(|| Fault::from("names no known symbol"))
    }

    fn temporary(&mut self, len: usize) -> Reg {
        let start = self.function.image.len();
        self.function.image.resize(start + len, Lane::default());
        Reg { start, len }
    }

    fn constant(&mut self, lane: impl Into<Lane>) -> Reg {
        let reg = self.temporary(1);
        self.function.image[reg.start] = lane.into();
        reg
    }

    fn index_constant(&mut self, number: i64) -> Reg {
        self.constant(self.index_format().wrap(number as u64))
    }

    /// As [`Self::index_constant`], for a number that must not wrap.
    fn exact_constant(&mut self, number: i64) -> Fallible<Reg> {
        let index = self.index_format();
        if !index.holds(number.into(), true) {
            self.act(move |_| Err(crate::scalar::overflow(index.width)))?;
        }
        Ok(self.index_constant(number))
    }

    fn reg(&mut self, value: Value) -> Fallible<Reg> {
        if let Some(&reg) = self.regs.get(&value) {
            return Ok(reg);
        }
        require!(
            self.function.image.len() < MAX_FRAME_LANES,
            "is in a function whose values exceed {MAX_FRAME_LANES} scalars"
        );
        let reg = self.temporary(lane_count(self.op.ir.ty(value))?);
        self.regs.insert(value, reg);
        Ok(reg)
    }

    /// The register of an operand of the op that is being translated.
    fn operand(&self, value: Value) -> Reg {
        self.regs[&value]
    }

    fn operands(&self, values: &[Value]) -> Vec<Reg> {
        values.iter().map(|&value| self.operand(value)).collect()
    }

    /// What the memref or the tensor `array` holds.
    fn element_of(&self, array: Value) -> Fallible<Element> {
        self.element(self.op.ir.ty(array))
    }

    fn regs(&mut self, values: &[Value]) -> Fallible<Vec<Reg>> {
        values.iter().map(|&value| self.reg(value)).collect()
    }

    fn group(&mut self, name: &str) -> Fallible<Vec<Reg>> {
        self.regs(self.op.group(name))
    }

    fn mixed(&mut self, list: &[Mixed]) -> Fallible<Vec<Reg>> {
        let reg = |entry: &Mixed| match *entry {
            Mixed::Static(number) => self.exact_constant(number),
            Mixed::Dynamic(value) => self.reg(value),
        };
        list.iter().map(reg).collect()
    }

    fn push(&mut self, step: Step) {
        self.function.steps.push((self.op.id, step));
    }

    /// Adds a step that runs `action`. It returns a result, as the last act of most translations.
    fn act(&mut self, action: impl Fn(&mut Context) -> Fallible + 'static) -> Fallible {
        self.push(Step::Do(Box::new(move |gang| gang.each(.., &action))));
        Ok(())
    }

    /// The same for an action that needs only registers.
    fn act_in_frame(&mut self, action: impl Fn(&mut [Lane]) + 'static) -> Fallible {
        self.push(Step::Do(Box::new(move |gang| {
            gang.frames().for_each(&action);
            Ok(())
        })));
        Ok(())
    }

    /// The same for an action that gives all threads of a block one `result`.
    fn act_once(
        &mut self,
        result: Reg,
        action: impl Fn(&mut Context) -> Fallible + 'static,
    ) -> Fallible {
        self.push(Step::Do(Box::new(move |gang| {
            gang.each(..1, &action)?;
            let mut results = gang.frames().map(|frame| &mut frame[result.slots()]);
            if let Some(first) = results.next() {
                results.for_each(|other| other.copy_from_slice(first));
            }
            Ok(())
        })));
        Ok(())
    }

    /// The same for a load or a store, which `action` does for the threads whose `row` is not simple.
    fn act_on_row(
        &mut self,
        row: Row,
        action: impl Fn(&mut Context, &Row) -> Fallible + 'static,
    ) -> Fallible {
        self.push(Step::Do(Box::new(move |gang| {
            let done = row.transfer(gang)?;
            gang.each(done.., &|cx| action(cx, &row))
        })));
        Ok(())
    }

    fn exchange(&self, inputs: &[Reg], outputs: &[Reg]) -> Exchange {
        Exchange {
            inputs: slots(inputs),
            outputs: slots(outputs),
            loops: self.loops.clone(),
        }
    }

    /// Copies lanes, one after the other.
    fn copy(
        &mut self,
        targets: impl IntoIterator<Item = usize>,
        sources: impl IntoIterator<Item = usize>,
    ) -> Fallible {
        let moves = Vec::from_iter(
            targets
                .into_iter()
                .zip(sources)
                .filter(|(target, source)| target != source),
        );
        if moves.is_empty() {
            return Ok(());
        }
        self.act_in_frame(move |frame| {
            for &(target, source) in &moves {
                frame[target] = frame[source];
            }
        })
    }

    /// Copies values all at once: a source may be among the targets.
    fn assign(&mut self, targets: &[Reg], sources: &[Reg]) -> Fallible {
        let mut lanes: Slots = slots(sources);
        if sources
            .iter()
            .enumerate()
            .any(|(at, source)| targets.iter().take(at).any(|target| target == source))
        {
            let spare = self.temporary(lanes.len());
            self.copy(spare.slots(), lanes)?;
            lanes = spare.slots().collect();
        }
        self.copy(slots(targets), lanes)
    }
}
