//! The top-level fields of a tape: each has its own limit, and catches its own panics.

use super::{Fields, Node, Recorded, Tape, Token};
use crate::model::rank::Rank;
use crate::model::site::FieldDef;
use crate::model::value::Value;
use crate::model::{guarded, with_fields};

impl Tape {
    /// A recording of every field that `detail` admits, to outlive the values.
    pub(crate) fn of(defs: &[FieldDef], values: &[Value<'_>], limit: usize, detail: Rank) -> Self {
        let mut tape = Self::new(limit, detail);
        defs.iter().zip(values).for_each(|(def, value)| tape.record_declared(def, *value));
        tape
    }

    /// The top-level fields, in the order they were recorded.
    pub(crate) fn fields(&self) -> Fields<'_> {
        Fields::new(self)
    }

    /// A value as a node, which takes the whole tape if it runs users' code.
    #[inline(always)]
    pub(crate) fn resolve<'a>(
        &'a mut self,
        value: Value<'a>,
        limit: usize,
        detail: Rank,
    ) -> Node<'a> {
        match value {
            Value::Debug(value) => Node::Text(self.debug_text(value, limit)),
            _ => value.node().unwrap_or_else(|| {
                self.reset(limit, detail);
                self.record(value, usize::MAX);
                self.only_field().node
            }),
        }
    }

    /// The one field of a tape that has no more.
    #[inline(always)]
    pub(crate) fn only_field(&self) -> Recorded<'_> {
        let key = if let Node::Text(key) = self.node(0) { Some(key) } else { None };
        Recorded { key, node: self.node(1) }
    }

    /// The fields that the recorded error carried, outermost first.
    pub(crate) fn attached(&self) -> impl Iterator<Item = (&str, Node<'_>)> {
        self.attached.iter().flat_map(|fields| fields.entries(self.detail))
    }

    /// Adds the values that run users' code, and no others.
    pub(crate) fn record_lazy(&mut self, defs: &[FieldDef], values: &[Value<'_>]) {
        for (def, value) in defs.iter().zip(values).filter(|(_, value)| value.runs_user_code()) {
            self.record_declared(def, *value);
        }
    }

    /// Adds one top-level field, as `Null` if it is too verbose.
    pub(crate) fn record_declared(&mut self, def: &FieldDef, value: Value<'_>) {
        let value = if def.rank <= self.detail { value } else { Value::Absent };
        if def.is_error { self.record_error(value) } else { self.record(value, def.max_items) }
    }

    /// Adds one top-level field, and notes the fields that its errors carry.
    pub(crate) fn record_error(&mut self, value: Value<'_>) {
        let found = std::mem::take(&mut self.attached);
        self.attached = with_fields::collect(found, || self.record(value, usize::MAX));
        self.partial |= self.attached.iter().any(|fields| fields.is_partial());
    }

    /// Adds one top-level field.
    pub(crate) fn record(&mut self, value: Value<'_>, max_items: usize) {
        self.tokens.push(Token::Field);
        self.full_at = self.cost().saturating_add(self.limit);
        let mark = self.mark();
        let write = || self.fill(max_items, true, |out| value.write(out));
        let outcome =
            if value.runs_user_code() { guarded::run(write) } else { guarded::catching(write) };
        if let Err(fault) = outcome {
            self.replace(mark, format_args!("{}", fault.placeholder()));
        }
        self.partial |= self.is_full();
    }
}
