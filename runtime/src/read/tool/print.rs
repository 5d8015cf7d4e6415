//! Writes a line that was read in any format, through the logger's own encoder.

use crate::format::parse::{DEEPEST, Name, Role};
use crate::format::{Caller, Draft, Encoder, Finished, Inherited, Surroundings};
use crate::read::{Kind, Line, MAX_RECORD_BYTES, Value};
use crate::value::pairs::Tag;
use crate::value::walk::{Container, Walk};
use crate::value::{Rank, Scalar, Slot};
use crate::{Error, Format};
use std::time::UNIX_EPOCH;

/// Escapes and logfmt's dotted keys make a line longer than the one that was read.
const LONGEST: usize = 2 * MAX_RECORD_BYTES;
/// The encoder compares keys with one another, which is quick only for as many as events have.
const MOST_FIELDS: usize = 1024;

pub struct Printer {
    /// Its name, unless it is `pretty`.
    format: Option<Name>,
    encoder: Encoder,
    draft: Draft,
    no_context: Inherited,
    context: Inherited,
}

impl Printer {
    pub fn new(format: &Format, color: bool) -> Result<Self, Error> {
        // A line that was not klog's has no process id, and a container's program has this one.
        let encoder = format.encoder(Surroundings { caller: true, color, pid: 1 }, LONGEST)?;
        let mut draft = Draft::new();
        draft.state.max_depth = DEEPEST as u32 + 1;
        Ok(Self {
            format: Name::ALL
                .into_iter()
                .find(|&it| it != Name::Pretty && Format::named(it) == *format),
            no_context: encoder.context(),
            context: encoder.context(),
            encoder,
            draft,
        })
    }

    /// The line in this format, with its newline. `None` means that it should stay as it is: it has
    /// this format already, or is too large to be written whole.
    pub fn print(&mut self, line: &Line) -> Option<&[u8]> {
        let Self { format, encoder, draft, no_context, context } = self;
        let (own, rank) = (line.header.format, line.header.rank);
        let could_be_json = own == Name::Karpenter && rank < Rank::TRACE;
        if *format == Some(own) || *format == Some(Name::Json) && could_be_json {
            return None;
        }

        let (mut fields, writer) = (line.fields(), Writer { draws_diffs: format.is_none() });
        context.copy_from(no_context);
        encoder.extend_name(context, line.logger().unwrap_or_default());
        writer.fields(
            &mut encoder.fields(&mut draft.state, Rank::ALL),
            fields.by_ref().take(context_len(line)),
        )?;
        encoder.extend(context, &draft.state.pairs, None);
        encoder.inherit(draft, context, Rank::ALL);
        writer.fields(&mut encoder.more_fields(&mut draft.state), fields)?;
        encoder.message(&mut draft.message, line.message());

        let caller = line.caller().and_then(|caller| {
            let (file, line) = caller.rsplit_once(':')?;
            Some(Caller { file, line: line.parse().ok()? })
        });
        let header = encoder.header(rank, line.time().unwrap_or(UNIX_EPOCH), caller);
        let Finished { line, is_cut } = encoder.finish(draft, &header, "");
        (!is_cut).then_some(line)
    }
}

/// How many fields are context. A line does not say, but controller-runtime's ends with this key.
fn context_len(line: &Line) -> usize {
    let mut fields = line.tree.pairs().filter(|&(at, _)| line.tree.nodes[at].role != Role::Header);
    let end = fields.position(|(_, key)| key == b"reconcileID");
    end.filter(|_| !line.header.format.sorts_keys()).map_or(0, |at| at + 1)
}

#[derive(Clone, Copy)]
struct Writer {
    draws_diffs: bool,
}

impl Writer {
    fn fields<'a>(
        self,
        walk: &mut Walk<'_>,
        fields: impl Iterator<Item = (&'a str, Value<'a>)>,
    ) -> Option<()> {
        for (index, (key, value)) in fields.enumerate() {
            let slot = match Slot::named(key).keep_empty() {
                slot if value.is_error() => slot.error(),
                slot if value.is_added() => slot.at(Tag::ADDED.into()),
                slot => slot,
            };
            self.value(walk, &slot, value);
            if index == MOST_FIELDS || walk.state.out().len() > LONGEST {
                return None;
            }
        }
        Some(())
    }

    #[inline]
    fn value(self, walk: &mut Walk<'_>, slot: &Slot<'_>, value: Value<'_>) {
        let scalar = match value.kind() {
            Kind::Text => None,
            Kind::Null => Some(Scalar::Null),
            Kind::Bool => Some(Scalar::Bool(value.text() == "true")),
            Kind::Number => number(value.text()),
            Kind::List | Kind::Object => match value.as_named_object() {
                Some(reference) => Some(Scalar::Ref(reference)),
                None => return self.container(walk, slot, value),
            },
        };
        match scalar {
            // A walk would leave the field out.
            Some(Scalar::Null) => {
                walk.syntax.lead(walk.state, slot);
                walk.syntax.scalar(walk.state, &Scalar::Null);
                walk.state.nest.len += 1;
            }
            Some(scalar) => walk.writer(slot).scalar(scalar),
            None => walk.writer(slot).text(value.text()),
        }
    }

    fn container(self, walk: &mut Walk<'_>, slot: &Slot<'_>, value: Value<'_>) {
        let container = match value.kind() {
            Kind::Object => Container::Object,
            _ if self.draws_diffs && walk.state.nest.depth == 0 && is_diff(value) => {
                Container::Changes
            }
            _ => Container::List,
        };
        walk.writer(slot).nested(container, |inside| {
            for (key, item) in value.fields() {
                match container {
                    _ if inside.state.is_full() => break,
                    Container::Object => self.value(inside, &Slot::named(key).keep_empty(), item),
                    Container::Changes if item.kind() == Kind::Object => self.change(inside, item),
                    _ => self.value(inside, &Slot::ITEM, item),
                }
            }
        });
    }

    /// In the order that `pretty` expects, which a format that sorts has not kept.
    fn change(self, walk: &mut Walk<'_>, change: Value<'_>) {
        walk.writer(&Slot::ITEM).nested(Container::Object, |inside| {
            for key in CHANGE_KEYS.into_iter().chain(["note"]) {
                if let Some(value) = change.get(key) {
                    self.value(inside, &Slot::named(key).keep_empty(), value);
                }
            }
        });
    }
}

const CHANGE_KEYS: [&str; 3] = ["path", "old", "new"];

/// What a `Diff` writes: changes, and notes about them.
fn is_diff(list: Value<'_>) -> bool {
    let is_change = |item: &Value<'_>| {
        let keys = CHANGE_KEYS.iter().filter(|key| item.get(key).is_some()).count();
        let has_path = item.get("path").is_some_and(|path| path.kind() == Kind::Text);
        has_path && keys > 1 && keys == item.items().count()
    };
    let is_note = |item: &Value<'_>| {
        item.kind() == Kind::Text || (item.get("note").is_some() && item.items().count() == 1)
    };
    let mut changes = list.items().filter(|item| !is_note(item)).peekable();
    changes.peek().is_some() && changes.all(|item| is_change(&item))
}

/// `None` for a number that would lose digits, and so has to be written as text.
fn number(text: &str) -> Option<Scalar<'static>> {
    if !text.contains(['.', 'e', 'E']) {
        let wide = || text.parse().map(Scalar::I128).or_else(|_| text.parse().map(Scalar::U128));
        return text.parse().map(Scalar::I64).or_else(|_| wide()).ok();
    }
    let digits = text.split(['e', 'E']).next()?.trim_matches(['-', '0', '.']);
    let float = text.parse::<f64>().ok().filter(|it| it.is_normal() || digits.is_empty());
    float.filter(|_| digits.bytes().filter(u8::is_ascii_digit).count() <= 17).map(Scalar::Float)
}
