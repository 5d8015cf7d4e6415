//! Turns the fields of an event or a span, typed or not, into encoded pairs.

use super::{Encoder, Key, NameParts, Pairs, Piece, Tag};
use crate::format::Workspace;
use crate::logger::Rules;
use crate::model::dispatch::lent::Lent;
use crate::model::rank::Rank;
use crate::model::site::FieldDef;
use crate::model::tape::{Node, Recorded, Tape};
use crate::model::value::Value;
use crate::text::json;

/// The most fields taken from an error, since each is checked against all before it.
const MAX_ATTACHED: usize = 1024;

pub(crate) struct Collector<'a> {
    pub(crate) encoder: &'a Encoder,
    /// The rewrite rules, if any has this target.
    pub(crate) rules: Option<Rules<'a>>,
    /// The most verbose field that is wanted.
    pub(crate) detail: Rank,
    /// Whether the fields are an event's, and not a span's.
    pub(crate) is_own: bool,
    pub(crate) pairs: &'a mut Pairs,
    pub(crate) tape: &'a mut Tape,
    pub(crate) work: &'a mut Workspace,
    pub(crate) is_incomplete: bool,
}

/// How to write one field.
#[derive(Clone, Copy)]
struct Plan<'a> {
    key: Key<'a>,
    name: &'a str,
    keep_empty: bool,
    max_items: usize,
    tag: Tag,
}

impl<'a> Collector<'a> {
    /// Adds the fields of a typed event or context, but for the first `done`, none of which runs
    /// users' code. `logger` fields go to `name`.
    pub(crate) fn typed(&mut self, lent: Lent<'_>, done: usize, name: &mut NameParts) {
        let Lent { occurrence, recorded } = lent;
        let mut ready = recorded.map(Tape::fields);
        let fields = occurrence.site.fields.iter().zip(occurrence.values);
        for (index, (def, value)) in fields.enumerate().skip(done) {
            if let Value::Str(text) = *value
                && def.is_ordinary
                && self.rules.is_none()
                && self.encoder.push_clean(self.pairs, Key::Simple(def), text, self.tag(index))
            {
                continue;
            }
            let value = *value;
            let ready = match (&mut ready, recorded) {
                (Some(fields), Some(tape)) if value.runs_user_code() => {
                    fields.next().filter(|_| def.rank <= tape.detail()).map(|field| (field, tape))
                }
                _ => None,
            };
            // A span keeps its verbose fields, because each later event decides for itself.
            if self.is_own && def.rank > self.detail {
                continue;
            }
            let encoder = self.encoder;
            match ready.filter(|_| self.rules.is_none()) {
                Some((field, _)) if def.is_logger => {
                    append(encoder, name.of_field(index), field.node)
                }
                Some((field, tape)) => {
                    let plan = self.plan(def, index);
                    self.is_incomplete |=
                        add(encoder, self.pairs, self.work, plan, field, tape, None);
                }
                None => self.declared(def, index, value, name),
            }
        }
    }

    /// Adds a value by the options of its field.
    #[inline]
    pub(crate) fn declared(
        &mut self,
        def: &FieldDef,
        index: usize,
        value: Value<'_>,
        name: &mut NameParts,
    ) {
        if !def.is_logger {
            return self.field(self.plan(def, index), value);
        }
        let encoder = self.encoder;
        self.rewritten(def.key, value, |this, value| {
            this.resolve(value, |node| append(encoder, name.of_field(index), node));
        });
    }

    /// Adds a context that was recorded earlier.
    pub(crate) fn recorded(&mut self, defs: &[FieldDef], tape: &Tape, name: &mut NameParts) {
        for (index, (def, field)) in defs.iter().zip(tape.fields()).enumerate() {
            let (plan, rules) = (self.plan(def, index), self.rules);
            with_rewritten(rules, def.key, field.node, |node| match def.is_logger {
                true => append(self.encoder, name.of_field(index), node),
                false => {
                    let field = Recorded { node, ..field };
                    add(self.encoder, self.pairs, self.work, plan, field, tape, rules);
                }
            });
        }
    }

    /// Adds a field of a plain event or span.
    #[inline(always)]
    pub(crate) fn plain(&mut self, name: &str, index: usize, is_error: bool, value: Value<'_>) {
        if let Value::Str(text) = value
            && !is_error
            && self.rules.is_none()
            && self.encoder.push_clean(self.pairs, Key::Text(name), text, self.tag(index))
        {
            return;
        }
        let key = if is_error { Key::Reserved(self.encoder.error_key()) } else { Key::Text(name) };
        let tag = Tag { is_error, ..self.tag(index) };
        self.field(Plan { key, name, keep_empty: is_error, max_items: usize::MAX, tag }, value);
    }

    pub(crate) fn message(&mut self, piece: &mut Piece, value: Value<'_>) {
        let encoder = self.encoder;
        let write = |this: &mut Self, value: Value<'_>| {
            this.resolve(value, |node| match node {
                Node::Text(text) => encoder.message(piece, text),
                Node::Null => encoder.message(piece, ""),
                _ => json::with_unquoted(node, |text| encoder.message(piece, text)),
            });
        };
        self.rewritten("message", value, write);
    }

    #[inline(always)]
    fn tag(&self, index: usize) -> Tag {
        Tag { is_error: false, is_own: self.is_own, rank: Rank::OFF, index: index as u16 }
    }

    #[inline]
    fn plan<'d>(&self, def: &'d FieldDef, index: usize) -> Plan<'d>
    where
        'a: 'd,
    {
        let key = match def {
            FieldDef { is_error: true, .. } => Key::Reserved(self.encoder.error_key()),
            FieldDef { is_simple: true, .. } => Key::Simple(def),
            _ => Key::Text(def.key),
        };
        let &FieldDef { is_error, rank, keep_empty, max_items, .. } = def;
        let tag = Tag { is_error, rank, ..self.tag(index) };
        Plan { key, name: def.key, keep_empty, max_items, tag }
    }

    #[inline(always)]
    fn rewritten(&mut self, key: &str, value: Value<'_>, then: impl FnOnce(&mut Self, Value<'_>)) {
        match self.rules.and_then(|rules| rules.apply(key, value)) {
            None => then(self, value),
            Some(text) => then(self, text.as_deref().map_or(Value::Absent, Value::Str)),
        }
    }

    #[inline(never)]
    fn field(&mut self, plan: Plan<'_>, value: Value<'_>) {
        self.rewritten(plan.name, value, |this, value| match value.node() {
            Some(node) if node.is_left_out(plan.keep_empty) => {}
            Some(node) => this.encoder.push_any(this.pairs, this.work, plan.key, node, plan.tag),
            None => this.lazy_field(plan, value),
        });
    }

    fn lazy_field(&mut self, plan: Plan<'_>, value: Value<'_>) {
        self.tape.reset(self.encoder.limit, self.detail);
        if plan.tag.is_error {
            self.tape.record_error(value);
        } else {
            self.tape.record(value, plan.max_items);
        }
        let field = self.tape.only_field();
        self.is_incomplete |=
            add(self.encoder, self.pairs, self.work, plan, field, self.tape, self.rules);
    }

    #[inline]
    fn resolve(&mut self, value: Value<'_>, read: impl FnOnce(Node<'_>)) {
        read(self.tape.resolve(value, self.encoder.limit, self.detail));
    }
}

fn append(encoder: &Encoder, name: &mut String, part: Node<'_>) {
    if !part.is_left_out(false) {
        json::with_unquoted(part, |part| encoder.append_name(name, part));
    }
}

/// Shows a recorded value to the rules, and lends the result, which is `Null` if they drop it.
fn with_rewritten(
    rules: Option<Rules<'_>>,
    key: &str,
    node: Node<'_>,
    then: impl FnOnce(Node<'_>),
) {
    let ask = |rules: Rules<'_>| json::with_unquoted(node, |it| rules.apply(key, Value::Str(it)));
    match rules.filter(|_| !matches!(node, Node::Null)).and_then(ask) {
        None => then(node),
        Some(Some(text)) if !text.is_empty() => then(Node::Text(&text)),
        Some(_) => then(Node::Null),
    }
}

/// Adds a recorded field, after any that it carried as an error. Says whether some were left.
fn add(
    encoder: &Encoder,
    pairs: &mut Pairs,
    work: &mut Workspace,
    plan: Plan<'_>,
    field: Recorded<'_>,
    tape: &Tape,
    rules: Option<Rules<'_>>,
) -> bool {
    let mut is_incomplete = false;
    if plan.tag.is_error {
        let (mut attached, tag) = (tape.attached(), Tag { is_error: false, ..plan.tag });
        for (key, node) in attached.by_ref().take(MAX_ATTACHED) {
            with_rewritten(rules, key, node, |node| {
                if !matches!(node, Node::Null) {
                    encoder.push_any(pairs, work, Key::Text(key), node, tag);
                }
            });
        }
        is_incomplete = attached.next().is_some();
    }
    if !field.node.is_left_out(plan.keep_empty) {
        encoder.push(pairs, work, field.key.map_or(plan.key, Key::Text), field.node, plan.tag);
    }
    is_incomplete
}
