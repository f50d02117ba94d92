//! `host_data`: within its block, each variable in `use_device` stands for the device's copy.
//!
//! The splice writes gfortran's descriptor of the variable into an array of words, whose address
//! the stub changes, and reads those words as a component. The block's statements name that.
//!
//! ```text
//! block
//! type accc_holder_0_0
//! real(8), pointer, contiguous :: accc_data(:)
//! end type
//! type(accc_holder_0_0), pointer :: accc_view_0_0
//! …
//! call scale(n, accc_view_0_0%accc_data)
//! end block
//! ```

use std::collections::{BTreeMap, HashMap};

use accc_ir::VarId;
use accc_source::SourceMap;

use crate::edits::resume;
use crate::outline::Outline;
use crate::outline::regions::Region;
use crate::outline::scopes::{Meaning, ScopeId};
use crate::splice::{Edit, Insertion};
use crate::syntax::piece::Piece;
use crate::syntax::statement::Form;
use crate::words::{HostVariable, Inquiries, Query};

/// The attributes of the component.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
    Allocatable,
    Packed,
    Strided,
}

/// One variable in `use_device`.
#[derive(Debug)]
pub struct View {
    pub variable: VarId,
    /// As the directive writes it: a name, and the subscripts and components after it.
    pub root: String,
    pub path: String,
    pub rank: usize,
    pub is_assumed_size: bool,
    /// Ends the names that are made for it.
    pub suffix: String,
    pub ty: String,
    /// The `use` statement that `ty` needs.
    pub import: Option<String>,
    /// libgfortran's `BT_` number.
    pub type_code: u64,
    pub element_bytes: u64,
    pub holder: Holder,
}

impl View {
    /// The descriptor: address, offset, element size, rank and type, span, and then the stride and
    /// both bounds of each dimension.
    pub fn words(&self) -> String {
        format!("accc_descriptor_{}", self.suffix)
    }

    fn declarations(&self) -> [String; 5] {
        let (suffix, ty) = (&self.suffix, &self.ty);
        let attributes = match self.holder {
            Holder::Allocatable => "allocatable",
            Holder::Packed if self.rank > 0 => "pointer, contiguous",
            Holder::Packed | Holder::Strided => "pointer",
        };
        let shape = match self.rank {
            0 => String::new(),
            rank => format!("({})", vec![":"; rank].join(",")),
        };
        [
            format!("type accc_holder_{suffix}"),
            format!("{ty}, {attributes} :: accc_data{shape}"),
            "end type".to_owned(),
            format!("type(accc_holder_{suffix}), pointer :: accc_view_{suffix}"),
            format!(
                "integer(8), target :: {}({})",
                self.words(),
                5 + 3 * self.rank
            ),
        ]
    }

    fn describe(&self, variable: &HostVariable) -> Vec<Vec<u8>> {
        let (words, element_bytes) = (self.words(), self.element_bytes);
        let word = |position: usize| format!("{words}({position})");
        let mut inquiries = Inquiries::default();
        let mut ask = |position, query| inquiries.add(&word(position), "", variable, query);
        // An empty array that has no first element keeps this as its address, and so still exists.
        ask(1, Query::Exists);
        ask(1, Query::Address);
        let mut rest = vec![
            format!("{} = {element_bytes}_8", word(3)),
            format!(
                "{} = {}_8",
                word(4),
                (self.rank as u64) << 32 | self.type_code << 40
            ),
            format!("{} = {element_bytes}_8", word(5)),
        ];
        let mut packed_stride = "1".to_owned();
        for dimension in 1..=self.rank {
            let at = 3 + 3 * dimension;
            let [stride, lower, upper] = [at, at + 1, at + 2].map(word);
            ask(at + 1, Query::Lower(dimension));
            match self.holder {
                Holder::Strided => ask(
                    at,
                    Query::Stride {
                        dimension,
                        element_bytes,
                    },
                ),
                _ => rest.push(format!("{stride} = {packed_stride}")),
            }
            if self.is_assumed_size && dimension == self.rank {
                rest.push(format!("{upper} = {}", i32::MAX));
            } else {
                ask(at + 2, Query::Extent(dimension));
                rest.push(format!("{upper} = {upper} + {lower} - 1"));
            }
            rest.push(format!("{0} = {0} - {lower} * {stride}", word(2)));
            packed_stride = format!("{stride} * ({upper} - {lower} + 1)");
        }
        let clear = format!("{words} = 0").into_bytes();
        let rest = rest.into_iter().map(String::into_bytes);
        [clear]
            .into_iter()
            .chain(inquiries.finish())
            .chain(rest)
            .collect()
    }

    /// Where the reference ends, if the code after its root goes on with its path.
    fn end_of_path(&self, code: &str, root_end: usize) -> Option<usize> {
        let mut end = root_end;
        for letter in self.path.chars() {
            end = code.len() - code[end..].trim_start().strip_prefix(letter)?.len();
        }
        let goes_on = |next: char| next.is_ascii_alphanumeric() || next == '_';
        (!code[end..].starts_with(goes_on)).then_some(end)
    }
}

/// The statements that open the block. `call` is that of the stub.
pub fn opening(
    views: &[View],
    named: impl Fn(VarId) -> HostVariable,
    call: Vec<Vec<u8>>,
) -> Vec<Vec<u8>> {
    let mut head = vec![
        "block".to_owned(),
        "use, intrinsic :: iso_c_binding, only: accc_address => c_loc, accc_point => c_f_pointer"
            .to_owned(),
    ];
    head.extend(views.iter().filter_map(|view| view.import.clone()));
    head.extend(views.iter().flat_map(View::declarations));
    let mut statements: Vec<_> = head.into_iter().map(String::into_bytes).collect();
    for view in views {
        let variable = HostVariable {
            delivery: Default::default(),
            ..named(view.variable)
        };
        statements.extend(view.describe(&variable));
    }
    statements.extend(call);
    statements.extend(views.iter().map(|view| {
        let (words, suffix) = (view.words(), &view.suffix);
        format!("call accc_point(accc_address({words}), accc_view_{suffix})").into_bytes()
    }));
    statements
}

/// Gives a piece of a statement as the splice must write it.
pub type Spell<'s, 'a> = &'s dyn Fn(Piece<'a>) -> Vec<u8>;

/// Puts the views in place of the variables in `use_device`.
pub struct Renaming<'r, 'a> {
    pub outline: &'r Outline<'a>,
    /// For each of the host's statements in `host_data`: the constructs around it, outermost first.
    open: BTreeMap<usize, Vec<(&'r Region<'a>, &'r [View])>>,
}

impl<'r, 'a> Renaming<'r, 'a> {
    pub fn new(
        outline: &'r Outline<'a>,
        regions: &'r [Region<'a>],
        views: &'r HashMap<usize, Vec<View>>,
    ) -> Self {
        let mut open = BTreeMap::<_, Vec<_>>::new();
        for (construct, region) in regions.iter().enumerate() {
            if let Some(views) = views.get(&construct) {
                for index in region.first + 1..region.last {
                    open.entry(index).or_default().push((region, &views[..]));
                }
            } else if region.is_compute() {
                region
                    .statements()
                    .for_each(|index| _ = open.remove(&index));
            }
        }
        Self { outline, open }
    }

    /// A piece of the statement at `index`.
    pub fn spell(&self, index: usize, piece: Piece<'a>) -> Vec<u8> {
        (self.with_views(index, piece)).unwrap_or_else(|| piece.text().to_vec())
    }

    /// Adds to the sorted edits those of the statements that name a view's variable.
    pub fn add_edits(&self, map: &SourceMap, edits: &mut Vec<Edit>) {
        let mut renamed = Vec::new();
        for &index in self.open.keys() {
            let statement = &self.outline.statements[index];
            if matches!(statement.form, Form::Specification | Form::Directive(_)) {
                continue;
            }
            let Some(text) = self.with_views(index, statement.text) else {
                continue;
            };
            let name = statement.name.map(|name| format!("{name}: "));
            let text = [name.unwrap_or_default().into_bytes(), text].concat();
            let (start, end) = (
                statement.line.span.range().start,
                resume(self.outline, index, map),
            );
            // Other edits may have moved its label, or written all of it anew.
            let earlier = &edits[..edits.partition_point(|edit| edit.replaces.start < end)];
            let rest = earlier
                .last()
                .map_or(start, |it| it.replaces.end.max(start));
            let insertion = match statement.label {
                _ if rest >= end => continue,
                Some(label) if rest == start => Insertion::Labelled(label, text),
                _ => Insertion::Statement(text),
            };
            renamed.push(Edit {
                replaces: rest..end,
                insertion,
            });
        }
        edits.extend(renamed);
        edits.sort_by_key(|edit| (edit.replaces.start, edit.replaces.end));
    }

    /// The piece, if it names any of the views.
    fn with_views(&self, index: usize, piece: Piece<'a>) -> Option<Vec<u8>> {
        let (open, scope) = (
            self.open.get(&index)?,
            self.outline.statements[index].scope?,
        );
        let (code, written) = (piece.code(), piece.text());
        let key = |scope: ScopeId<'a>, name| match self.outline.scopes.look_up(scope, name) {
            Meaning::Declared(entity) | Meaning::Undeclared(entity) => Some(entity.key()),
            _ => None,
        };
        let (mut text, mut copied) = (Vec::new(), 0);
        for range in piece.name_ranges() {
            let (before, after) = (
                code[..range.start].trim_end(),
                code[range.end..].trim_start(),
            );
            let is_keyword =
                before.ends_with(['(', ',']) && after.starts_with('=') && !after.starts_with("==");
            let is_asked_about = (before.strip_suffix('(')).is_some_and(|callee| {
                callee.trim_end().ends_with("present") && !callee.ends_with("_present")
            });
            if range.start < copied || before.ends_with('%') || is_keyword || is_asked_about {
                continue;
            }
            let name = &code[range.clone()];
            let views = open.iter().flat_map(|(region, views)| {
                let is_meant = move |view: &&View| {
                    view.root == name && key(region.scope, name) == key(scope, name)
                };
                views.iter().filter(is_meant)
            });
            // The longest path, and of those the innermost.
            let ends = views.filter_map(|view| Some((view.end_of_path(code, range.end)?, view)));
            if let Some((end, view)) = ends.max_by_key(|&(end, _)| end) {
                text.extend(&written[copied..range.start]);
                text.extend(format!("accc_view_{}%accc_data", view.suffix).bytes());
                copied = end;
            }
        }
        (copied > 0).then(|| [&text, &written[copied..]].concat())
    }
}
