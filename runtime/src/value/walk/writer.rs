//! How a [`LogValue`] describes itself.

use super::state::Mark;
use super::{Container, OpenContainer, Syntax, Walk, WriteState};
use crate::LogValue;
use crate::value::fields::REDACTED;
#[cfg(feature = "serde")]
use crate::value::secrets::Secrecy;
use crate::value::{DynValue, Scalar, Slot, guarded};
use std::fmt::{self, Debug, Display};

/// How far `max` counts the rest of a list of unknown length, which may be endless.
pub(super) const MOST_COUNTED: usize = 1_000_000;
/// How many values may delegate to another in a row.
const MAX_HOPS: usize = 256;
pub(crate) const TOO_DEEP: &str = "[nested too deeply]";

/// Takes one value from [`LogValue::log_value`].
///
/// Each method consumes the writer. Dropping it unused is the same as writing `None`.
///
/// ```
/// use logevent::{LogValue, ValueWriter};
///
/// enum Target {
///     Everything,
///     Zones(Vec<String>),
///     Node { name: String, cordoned: bool },
/// }
///
/// impl LogValue for Target {
///     fn log_value(&self, out: ValueWriter<'_>) {
///         match self {
///             Self::Everything => out.value("*"),
///             Self::Zones(zones) => out.list(zones),
///             Self::Node { name, cordoned } => out.object(|object| {
///                 object.field("name", name).field("cordoned", cordoned);
///             }),
///         }
///     }
/// }
/// ```
pub struct ValueWriter<'a> {
    pub(crate) state: &'a mut WriteState,
    pub(crate) syntax: &'a dyn Syntax,
    pub(crate) slot: &'a Slot<'a>,
}

impl ValueWriter<'_> {
    /// Writes what another value writes: a string, a number, a `Duration` and so on.
    #[inline]
    pub fn value<T: LogValue + ?Sized>(self, value: &T) {
        self.delegate(|out| value.log_value(out));
    }

    /// Writes a string, through `Display`.
    pub fn display<T: Display + ?Sized>(self, value: &T) {
        self.formatted(format_args!("{value}"));
    }

    /// Writes a string, through `Debug`.
    pub fn debug<T: Debug + ?Sized>(self, value: &T) {
        self.formatted(format_args!("{value:?}"));
    }

    /// Writes a value through `Serialize`, in the shape that serde_json gives it.
    #[cfg(feature = "serde")]
    pub fn serde<T: serde::Serialize + ?Sized>(self, value: &T) {
        self.serialized(Secrecy::Unknown, value);
    }

    /// Writes a list. Empty items are kept, and `None` is `null`.
    pub fn list<I>(self, items: I)
    where
        I: IntoIterator<Item: LogValue>,
    {
        self.items(Container::List, usize::MAX, items.into_iter());
    }

    /// Writes an object whose keys are data, in the order given. Empty values are kept.
    pub fn map<I, K, V>(self, entries: I)
    where
        I: IntoIterator<Item = (K, V)>,
        K: LogValue,
        V: LogValue,
    {
        self.nested(Container::Object, |inside| {
            for (key, value) in entries {
                if inside.state.is_full() {
                    break;
                }
                inside.entry(|out| key.log_value(out), |out| value.log_value(out));
            }
        });
    }

    /// Writes an object with the fields that `write` adds.
    pub fn object(self, write: impl FnOnce(&mut ObjectWriter<'_>)) {
        self.nested(Container::Object, |inside| {
            write(&mut ObjectWriter(Walk { state: inside.state, syntax: inside.syntax }));
        });
    }
}

impl<'a> ValueWriter<'a> {
    #[inline]
    pub(crate) fn text(self, text: &str) {
        self.syntax.put_text(self.slot, text, self.state);
    }

    #[inline]
    pub(crate) fn scalar(self, scalar: Scalar<'_>) {
        self.syntax.put_scalar(self.slot, &scalar, self.state);
    }

    pub(crate) fn formatted(self, value: fmt::Arguments<'_>) {
        let Self { state, syntax, slot } = self;
        state.format(value, |state, text| ValueWriter { state, syntax, slot }.text(text));
    }

    /// Has `write` add a value that no line may show, where `mark` is [`Container::Secret`] or
    /// [`Container::Redacted`].
    pub(crate) fn hidden(self, mark: Container, write: impl FnOnce(ValueWriter<'_>)) {
        if self.syntax.keeps_secrets() {
            self.nested(mark, |inside| inside.fill(&Slot::ITEM, write));
        } else if self.state.hides_secrets || mark == Container::Redacted {
            self.text(REDACTED);
        } else {
            write(self);
        }
    }

    /// Writes a placeholder for a value that could not be read.
    #[cold]
    pub(super) fn failed(self, placeholder: &str) {
        self.state.has_failed = true;
        self.text(placeholder);
    }

    /// The same writer, for a shorter time.
    #[inline]
    pub(crate) fn reborrow(&mut self) -> ValueWriter<'_> {
        ValueWriter { state: self.state, syntax: self.syntax, slot: self.slot }
    }

    /// Writes a field. If its code panics, what it wrote is undone, and nothing else is lost.
    #[inline]
    pub(crate) fn guarded(mut self, value: &dyn DynValue) {
        if self.state.is_full() {
            return;
        }
        let mark = self.state.mark();
        let outcome = match self.state.innermost.depth == 0 && self.state.hops == 0 {
            true => guarded::run(|| value.write(self.reborrow())),
            false => guarded::catching(|| value.write(self.reborrow())),
        };
        if let Err(fault) = outcome {
            self.state.undo(&mark);
            self.failed(fault.placeholder());
        }
    }

    /// Writes `value` under `key`: in place of the field's own, or else as a map of one entry.
    pub(crate) fn keyed(self, key: &str, value: &dyn DynValue) {
        let Self { state, syntax, slot } = self;
        match &slot.keyed(key) {
            Some(slot) => ValueWriter { state, syntax, slot }.delegate(|out| out.guarded(value)),
            None => ValueWriter { state, syntax, slot }.nested(Container::Object, |inside| {
                inside.entry(|out| out.text(key), |out| value.write(out));
            }),
        };
    }

    /// Runs `write` on behalf of a value that stands for another.
    #[inline]
    pub(crate) fn delegate<R: Default>(mut self, write: impl FnOnce(ValueWriter<'_>) -> R) -> R {
        if self.state.hops >= MAX_HOPS {
            self.failed(TOO_DEEP);
            return R::default();
        }
        self.state.hops += 1;
        let result = write(self.reborrow());
        self.state.hops -= 1;
        result
    }

    /// Writes a list of no more than `most` items, or fewer if its field says so.
    pub(crate) fn items<T: LogValue>(
        self,
        container: Container,
        most: usize,
        items: impl Iterator<Item = T>,
    ) {
        let (slot, most) = (self.slot, most.min(self.slot.max_items));
        self.nested(container, |inside| {
            let mut items = items.fuse();
            for item in items.by_ref().take(most) {
                if inside.state.is_full() {
                    return;
                }
                inside.fill(&Slot::ITEM, |out| item.log_value(out));
            }
            if most != usize::MAX {
                inside.others(
                    slot,
                    match items.size_hint() {
                        (least, Some(most)) if least == most => least,
                        _ => items.take(MOST_COUNTED).count(),
                    },
                    T::log_shape().is_text(),
                );
            }
        });
    }

    /// Has `write` fill a list or an object.
    #[inline]
    pub(crate) fn nested(self, container: Container, write: impl FnOnce(&mut Walk<'_>)) {
        let mut write = Some(write);
        self.nested_dyn(container, &mut |inside| _ = write.take().map(|write| write(inside)));
    }

    /// Users' crates get no copy of this.
    fn nested_dyn(self, container: Container, write: &mut dyn FnMut(&mut Walk<'_>)) {
        let Self { state, syntax, slot } = self;
        if let Some(opened) = &Opened::new(state, syntax, slot, container) {
            write(&mut Walk { state, syntax: opened.inside });
            opened.close(state);
        }
    }
}

/// A list or an object that is yet to be closed.
pub(super) struct Opened<'a> {
    pub(super) inside: &'a dyn Syntax,
    outside: &'a dyn Syntax,
    pub(super) slot: &'a Slot<'a>,
    before: Mark,
}

impl<'a> Opened<'a> {
    /// Writes a marker instead, where one more would be too deep.
    #[inline(always)]
    pub(super) fn new(
        state: &mut WriteState,
        syntax: &'a dyn Syntax,
        slot: &'a Slot<'a>,
        container: Container,
    ) -> Option<Self> {
        if state.innermost.depth >= state.max_depth {
            ValueWriter { state, syntax, slot }.failed(TOO_DEEP);
            return None;
        }
        let before = state.mark();
        syntax.put_key(slot, state);
        let (start, depth) = (state.out().len(), state.innermost.depth);
        if depth == 0 {
            state.full_at = start.saturating_add(state.limit);
        }
        let inside = syntax.open(state, container);
        let (notes, path) = (state.pairs.len(), state.path.len());
        state.innermost = OpenContainer { container, depth: depth + 1, len: 0, start, notes, path };
        state.is_inner_cut = false;
        Some(Self { inside, outside: syntax, slot, before })
    }

    #[inline]
    pub(super) fn close(&self, state: &mut WriteState) {
        // One that is empty for lack of room stays, or nothing would show that it was cut.
        if self.slot.leaves_out(state.innermost.len == 0) && !state.is_inner_cut {
            return state.undo(&self.before);
        }
        let inner = state.leave(&self.before);
        self.outside.close(state, &inner);
        state.innermost.len += 1;
    }
}

impl Walk<'_> {
    /// Adds an entry to a map.
    #[inline]
    pub(crate) fn entry(
        &mut self,
        key: impl FnOnce(ValueWriter<'_>),
        value: impl FnOnce(ValueWriter<'_>),
    ) {
        self.entry_key(key);
        self.fill(&Slot::VALUE, value);
    }

    /// Ends a list that had `count` more items than its field shows.
    pub(super) fn others(&mut self, list: &Slot<'_>, count: usize, is_text: bool) {
        if list.counts_apart(is_text) {
            self.state.others = count;
        } else if count > 0 {
            self.writer(&Slot::ITEM).formatted(format_args!("and {count} other(s)"));
        }
    }
}

/// Takes the fields of an object, from [`ValueWriter::object`].
pub struct ObjectWriter<'a>(Walk<'a>);

impl ObjectWriter<'_> {
    /// Adds a field, unless its value is `None` or empty.
    pub fn field<T: LogValue + ?Sized>(&mut self, key: &str, value: &T) -> &mut Self {
        self.add(&Slot::named(key), value)
    }

    /// Adds a field even if it is `""`, `[]` or `{}`. `None` is still left out.
    pub fn field_keep_empty<T: LogValue + ?Sized>(&mut self, key: &str, value: &T) -> &mut Self {
        self.add(&Slot::named(key).keep_empty(), value)
    }

    fn add<T: LogValue + ?Sized>(&mut self, slot: &Slot<'_>, value: &T) -> &mut Self {
        if !self.0.state.is_full() {
            value.__write_field(slot, &mut self.0);
        }
        self
    }
}

impl Debug for ValueWriter<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ValueWriter").finish_non_exhaustive()
    }
}

impl Debug for ObjectWriter<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ObjectWriter").finish_non_exhaustive()
    }
}
