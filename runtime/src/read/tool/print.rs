//! Writes a line that was read in any format, through the logger's own encoder.

use super::survey::{MOST_FIELDS, Survey};
use super::{edit, header};
use crate::Format;
use crate::format::parse::{DEEPEST, Name, Severity};
use crate::format::{Caller, Draft, Encoder, Header, Inherited, Origin, Surroundings};
use crate::read::{Kind, Line, MAX_RECORD_BYTES, Record, Value};
use crate::value::pairs::Tag;
use crate::value::walk::{Container, Walk};
use crate::value::{Rank, Scalar, Slot};
use std::borrow::Cow;
use std::time::UNIX_EPOCH;

/// Escapes and logfmt's dotted keys make a line longer than the one that was read.
const LONGEST: usize = 2 * MAX_RECORD_BYTES;
/// The key under which a format other than `pretty` says where a line came from.
const SOURCE_KEY: &str = "logSource";

pub struct Printer {
    name: Name,
    color: bool,
    /// The keys that are left out.
    hidden: Vec<String>,
    /// One for each kind of header that has come: whether it has a time, and its severity.
    encoders: Vec<((bool, Severity), Encoder, Inherited)>,
    draft: Draft,
    context: Inherited,
    corrected: Vec<u8>,
}

impl Printer {
    /// A format's settings are not kept, so it should be one of those that have a name.
    pub fn new(format: &Format, color: bool, hidden: Vec<String>) -> Self {
        let name = Name::ALL.into_iter().find(|&it| Format::named(it) == *format);
        let mut draft = Draft::new();
        draft.state.max_depth = DEEPEST as u32 + 1;
        let (name, context) = (name.unwrap_or_default(), Inherited::new(false));
        Self { name, color, hidden, encoders: Vec::new(), draft, context, corrected: Vec::new() }
    }

    /// The record in this format, with its newline, and with a field for `source` if there is one.
    ///
    /// `None` means that it should stay as it is: it has this format already, or the format is one
    /// of text and cannot hold it. A JSON format can hold anything, if only as a message.
    pub fn print(&mut self, record: &Record, source: Option<&str>) -> Option<&[u8]> {
        let is_valid = self.name != Name::Json || record.not_utf8.is_none();
        let is_whole = self.hidden.is_empty() && source.is_none();
        let stays = match record.line() {
            None => !self.name.is_json(),
            Some(line) if self.name == Name::Klog && line.time().is_none() => true,
            Some(line) => is_whole && is_valid && header::is_written_as(line, self.name),
        };
        if stays {
            return None;
        }

        let mut line = Cow::Borrowed(&record.line);
        self.hidden.iter().for_each(|key| edit::hide(line.to_mut(), key));
        source.into_iter().for_each(|it| edit::add(line.to_mut(), SOURCE_KEY, it));
        let mut survey = Survey::of(&line);
        if survey.fields > MOST_FIELDS {
            self.name.is_json().then(|| edit::make_all_message(line.to_mut()))?;
            survey = Survey::default();
        }
        if survey.has_repeat && line.header.format == Name::Logfmt {
            edit::restore_dotted_keys(&mut line.to_mut().tree);
            survey = Survey::of(&line);
        }
        // A person can read a key twice.
        if survey.has_repeat && self.name != Name::Pretty {
            edit::number_repeats(&mut line.to_mut().tree);
        }
        self.encode(&line, &survey)
    }

    fn encode(&mut self, line: &Line, survey: &Survey) -> Option<&[u8]> {
        let at = self.encoder_for(line);
        let Self { name, encoders, draft, context, corrected, .. } = self;
        let (_, encoder, no_context) = &encoders[at];
        let &Survey { context_len, is_err_the_error, has_repeat, .. } = survey;

        let mut fields = line.fields();
        let writer = Writer { draws_diffs: *name == Name::Pretty, is_err_the_error };
        context.copy_from(no_context);
        encoder.extend_name(context, line.logger().unwrap_or_default());
        let inherited = fields.by_ref().take(context_len);
        writer.fields(&mut encoder.fields(&mut draft.state, Rank::ALL), inherited);
        encoder.extend(context, &draft.state.pairs, None);
        encoder.inherit(draft, context, Rank::ALL);
        writer.fields(&mut encoder.more_fields(&mut draft.state), fields);
        if has_repeat && *name == Name::Pretty {
            // The encoder would keep only the last value.
            draft.state.pairs.may_repeat = false;
        }

        let caller = line.caller().and_then(|caller| {
            let (file, line) = caller.rsplit_once(':')?;
            Some(Caller { file, line: line.parse().ok()? })
        });
        let stated = &line.header;
        let (rank, time) = (stated.rank, stated.time.unwrap_or(UNIX_EPOCH));
        let origin = Origin::Other { caller, message: line.message() };
        let header = Header { rank, time, origin, target: None };
        let (is_cut, written) = (encoder.finish(draft, &header), draft.line());
        if name.is_json() || stated.time.is_some() && stated.severity == Severity::Usual {
            return (!is_cut || name.is_json()).then_some(written);
        }
        written.clone_into(corrected);
        header::correct(corrected, *name, stated);
        (!is_cut).then_some(corrected)
    }

    fn encoder_for(&mut self, line: &Line) -> usize {
        let is_json = self.name.is_json();
        let kind = (line.time().is_some(), line.header.severity);
        self.encoders.iter().position(|it| it.0 == kind || !is_json).unwrap_or_else(|| {
            let format = match is_json {
                true => header::json_format(self.name, &line.header),
                false => Format::named(self.name),
            };
            // A line that was not klog's has no process id, and a container's program has this one.
            let around = Surroundings { caller: true, color: self.color, pid: 1 };
            let mut encoder = format.encoder(around, LONGEST).expect("a named format is valid");
            // The tool shows what is in a log.
            encoder.hides_secrets = false;
            let no_context = encoder.context();
            self.encoders.push((kind, encoder, no_context));
            self.encoders.len() - 1
        })
    }
}

#[derive(Clone, Copy)]
struct Writer {
    draws_diffs: bool,
    is_err_the_error: bool,
}

impl Writer {
    fn fields<'a>(self, walk: &mut Walk<'_>, fields: impl Iterator<Item = (&'a str, Value<'a>)>) {
        for (key, value) in fields {
            let slot = match Slot::named(key).keep_empty() {
                slot if value.is_error() || self.is_err_the_error && key == "err" => slot.error(),
                slot if value.is_added() => slot.at(Tag::ADDED.into()),
                slot => slot,
            };
            self.value(walk, &slot, value);
            if walk.state.out().len() > LONGEST {
                return;
            }
        }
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
                walk.syntax.put_key(slot, walk.state);
                walk.syntax.scalar(walk.state, &Scalar::Null);
                walk.state.innermost.len += 1;
            }
            Some(scalar) => walk.writer(slot).scalar(scalar),
            None => walk.writer(slot).text(value.text()),
        }
    }

    fn container(self, walk: &mut Walk<'_>, slot: &Slot<'_>, value: Value<'_>) {
        let container = match value.kind() {
            Kind::Object => Container::Object,
            _ if self.draws_diffs && walk.state.innermost.depth == 0 && is_diff(value) => {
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
