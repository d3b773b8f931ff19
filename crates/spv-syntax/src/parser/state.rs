//! An op while it is being read.

use smallvec::SmallVec;
use spv_ir::{Attr, Block, Ir, Loc, NamedAttr, Op, OpKind, Region, SEGMENT_SIZES, Type, Values};

/// What a custom form fills in.
pub struct OpState {
    pub kind: OpKind,
    /// Where the op's name stands.
    pub loc: Loc,
    /// Whether the text of a custom form gives its results names.
    pub is_named: bool,
    pub operands: Values,
    pub results: SmallVec<[Type; 2]>,
    pub regions: SmallVec<[Region; 2]>,
    pub successors: SmallVec<[Block; 2]>,
    /// Declared attributes, by index.
    props: SmallVec<[(usize, Attr); 3]>,
    discardable: Vec<NamedAttr<'static>>,
}

impl OpState {
    #[inline]
    pub fn new(kind: OpKind, loc: Loc) -> Self {
        Self {
            kind,
            loc,
            is_named: false,
            operands: SmallVec::new(),
            results: SmallVec::new(),
            regions: SmallVec::new(),
            successors: SmallVec::new(),
            props: SmallVec::new(),
            discardable: Vec::new(),
        }
    }

    /// Sets an attribute, declared or not. Setting one twice is reported once the op is read.
    #[inline(always)]
    pub fn set_attr(&mut self, name: &'static str, value: Attr) {
        match self.kind.find_prop(name) {
            Some(index) => self.set_prop(index, value),
            None => self.discardable.push((name, value)),
        }
    }

    #[inline]
    pub(crate) fn set_prop(&mut self, index: usize, value: Attr) {
        self.props.push((index, value));
    }

    pub fn attr(&self, name: &str) -> Option<Attr> {
        self.attrs().find(|attr| attr.0 == name).map(|attr| attr.1)
    }

    pub fn remove_attr(&mut self, name: &str) -> Option<Attr> {
        let value = self.attr(name);
        let index = self.kind.find_prop(name);
        self.props.retain(|prop| Some(prop.0) != index);
        self.discardable.retain(|attr| attr.0 != name);
        value
    }

    /// Records the size of each group of operands.
    pub fn set_segments(&mut self, sizes: impl IntoIterator<Item = usize>) {
        self.remove_attr(SEGMENT_SIZES);
        self.set_attr(
            SEGMENT_SIZES,
            Attr::dense_array(Type::I32, sizes.into_iter().map(|size| size as i64)),
        );
    }

    fn attrs(&self) -> impl Iterator<Item = NamedAttr<'static>> {
        let declared = self
            .props
            .iter()
            .map(|&(index, value)| (self.kind.def().props[index].name, value));
        declared.chain(self.discardable.iter().copied())
    }

    /// The name of an attribute that was set twice.
    #[inline]
    pub(super) fn duplicate_attr(&self) -> Option<&'static str> {
        if self.props.len() + self.discardable.len() < 2 {
            return None;
        }
        let mut names: SmallVec<[&str; 8]> = self.attrs().map(|attr| attr.0).collect();
        names.sort_unstable();
        names
            .windows(2)
            .find(|pair| pair[0] == pair[1])
            .map(|pair| pair[0])
    }

    /// Creates the op at the insertion point.
    #[inline]
    pub fn create(&self, ir: &mut Ir) -> Op {
        ir.set_current_loc(self.loc);
        let op = ir.create_bare(self.kind, &self.operands, &self.results);
        for &(index, value) in &self.props {
            ir.set_prop(op, index, Some(value));
        }
        if !self.discardable.is_empty() {
            ir.set_discardable_attrs(op, &self.discardable);
        }
        for &region in &self.regions {
            ir.attach_region(op, region);
        }
        if !self.successors.is_empty() {
            ir.set_successors(op, &self.successors);
        }
        op
    }
}
