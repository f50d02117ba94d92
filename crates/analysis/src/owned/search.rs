//! Finds the pointers within one object that device code may follow.

use accc_ir::{Expr, Length, Module, RecordId, Subscript, Type};

use super::leads_to_containers;
use super::uses::{Uses, record_of};
use crate::make;

/// Each pointer costs a look-up at every launch.
const MOST_POINTERS: usize = 256;
pub const LONGEST_ARRAY: u64 = 32;

pub struct Found {
    pub place: Expr,
    /// `None` where nothing tells.
    pub length: Option<Length>,
}

struct Search<'a> {
    module: &'a Module,
    uses: &'a Uses,
    /// Whether it goes on into the one object that a pointer leads to.
    follows: bool,
    /// The records on the way to the one in hand, so that a ring of references ends.
    open: Vec<RecordId>,
    found: Vec<Found>,
}

pub fn pointers_in(module: &Module, uses: &Uses, object: &Expr, follows: bool) -> Vec<Found> {
    let mut search = Search {
        module,
        uses,
        follows,
        open: Vec::new(),
        found: Vec::new(),
    };
    search.object(object, false);
    search.found
}

impl Search<'_> {
    /// `is_unseen` says that code in another file may use any part of it.
    fn object(&mut self, object: &Expr, is_unseen: bool) {
        let module = self.module;
        let Some(id) = record_of(&object.ty).filter(|_| self.found.len() < MOST_POINTERS) else {
            return;
        };
        if let Type::Array { length, .. } = object.ty {
            for index in 0..length.filter(|&it| it <= LONGEST_ARRAY).unwrap_or(0) {
                let subscript = Subscript::flat(make::integer(index.into(), object.span));
                let element = object.clone().address().element(vec![subscript]);
                self.object(&element, is_unseen);
            }
            return;
        }
        if module.has_alternatives(id) || self.open.contains(&id) {
            return;
        }
        let is_unseen = is_unseen || self.uses.handed_out.contains(&id);
        self.open.push(id);
        for pointer in module.sized_pointers_of(&object.ty) {
            let place = module.member_at(object, &pointer.path);
            if is_unseen || self.uses.names(&place) {
                self.add(place, &pointer.length, is_unseen);
            }
        }
        for field in 0..module.records[id].fields.len() {
            let place = module.member_at(object, &[field]);
            if place.ty.is_aggregate() && (is_unseen || self.uses.may_reach(&place)) {
                self.object(&place, is_unseen);
            } else if place.ty.is_pointer()
                && !is_unseen
                && self.uses.names(&place)
                && module.length_behind(&place).is_none()
                && module.vector_pointer(&place).is_none()
            {
                self.add_plain(place);
            }
        }
        self.open.pop();
    }

    fn add_plain(&mut self, place: Expr) {
        let is_one = self.follows
            && leads_to_containers(self.module, &place.ty)
            && !self.uses.subscripts(&place);
        // It may dangle, so the runtime decides whether to look into that object.
        let length = is_one.then_some(Length::One);
        self.found.push(Found { place, length });
    }

    fn add(&mut self, place: Expr, length: &Length, is_unseen: bool) {
        let target = place.clone().element(Vec::new());
        let follows = self.follows && *length == Length::One && !self.uses.assigns(&place);
        let length = Some(length.clone());
        self.found.push(Found { place, length });
        if follows && target.ty.is_aggregate() {
            self.object(&target, is_unseen);
        }
    }
}
