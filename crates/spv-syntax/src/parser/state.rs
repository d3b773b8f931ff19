//! An op while it is being read.

use smallvec::SmallVec;
use spv_ir::{
    Attr, Block, Ir, Loc, NamedAttr, Op, OpKind, Region, SEGMENT_SIZES, Traits, Type, Values,
};

use crate::{Release, Unlocated};

/// What a custom form fills in.
pub struct OpState {
    /// Which op it is.
    pub kind: OpKind,
    /// Where the op's name stands.
    pub loc: Loc,
    /// Whether the text of a custom form gives its results names.
    pub is_named: bool,
    /// Its operands, in the order of their groups.
    pub operands: Values,
    /// The types of its results.
    pub results: SmallVec<[Type; 2]>,
    /// Its regions, which no op holds yet.
    pub regions: SmallVec<[Region; 2]>,
    /// The blocks that it branches to.
    pub successors: SmallVec<[Block; 2]>,
    /// Declared attributes, by index.
    props: SmallVec<[(usize, Attr); 3]>,
    discardable: Vec<NamedAttr<'static>>,
}

impl OpState {
    /// An op with no parts.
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

    /// The attribute `name`, declared or not.
    pub fn attr(&self, name: &str) -> Option<Attr> {
        self.attrs().find(|attr| attr.0 == name).map(|attr| attr.1)
    }

    /// Removes the attribute `name`, and returns it.
    pub fn remove_attr(&mut self, name: &str) -> Option<Attr> {
        let value = self.attr(name);
        let index = self.kind.find_prop(name);
        self.props.retain(|prop| Some(prop.0) != index);
        self.discardable.retain(|attr| attr.0 != name);
        value
    }

    /// Sets an attribute, in place of any value that it has.
    pub fn replace_attr(&mut self, name: &'static str, value: Attr) {
        self.remove_attr(name);
        self.set_attr(name, value);
    }

    /// Makes it another op, with the same attributes.
    pub fn set_kind(&mut self, kind: OpKind) {
        let attrs = Vec::from_iter(self.attrs());
        self.props.clear();
        self.discardable.clear();
        self.kind = kind;
        for (name, value) in attrs {
            self.set_attr(name, value);
        }
    }

    /// Gives an op that `release` wrote in generic form as `name` its properties.
    pub(crate) fn finish_generic(
        &mut self,
        release: Option<&dyn Release>,
        name: &str,
        properties: Option<Attr>,
    ) -> Unlocated {
        let kind = self.kind;
        if kind.has(Traits::UNREGISTERED) {
            self.props.extend(properties.map(|opaque| (0, opaque)));
            return Ok(());
        }
        let Some(properties) = properties else {
            return release.map_or(Ok(()), |release| release.read_generic(self, name, None));
        };
        let invalid =
            |reason: &str| format!("invalid properties {properties} for op {kind}: {reason}");
        let Some(entries) = properties.as_dictionary() else {
            return Err(invalid("expected DictionaryAttr to set properties"));
        };
        if let Some(release) = release {
            return release.read_generic(self, name, Some(entries));
        }
        if kind.props.is_empty() && !entries.is_empty() {
            return Err(invalid("this operation does not support properties"));
        }
        for (index, prop) in kind.props.iter().enumerate() {
            let Some(value) = properties.entry(prop.name) else {
                continue;
            };
            if !(prop.constraint.kind)(value) {
                let name = prop.name;
                return Err(invalid(&format!(
                    "Invalid attribute `{name}` in property conversion: {value}"
                )));
            }
            self.set_prop(index, value);
        }
        Ok(())
    }

    /// Records the size of each group of operands.
    pub fn set_segments(&mut self, sizes: impl IntoIterator<Item = usize>) {
        self.replace_attr(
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
