//! The calls of the inline macros.

use super::change::one_line;
use super::entry::Level;
use super::{Entry, Field, WireType, describe};
use crate::event::inline::Call;
use crate::sorting;
use crate::value::{FieldDef, Rank};
use std::fmt::{self, Display};

/// An inline call that no contract can guard, because its message has values in it.
///
/// It displays as `src/drain.rs:12: "drained {node}"`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unguarded {
    /// Its message is the format string.
    pub(super) entry: Entry,
    file: &'static str,
    line: u32,
}

impl Unguarded {
    /// The source file, as `file!()` gives it.
    #[inline]
    pub fn file(&self) -> &str {
        self.file
    }

    /// The line on which the call starts.
    #[inline]
    pub fn line(&self) -> u32 {
        self.line
    }

    /// The format string, or `{message}` or `{msg}` if a field of that name has the text.
    #[inline]
    pub fn message(&self) -> &str {
        self.entry.message().unwrap_or_default()
    }
}

impl Display for Unguarded {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {:?}", one_line(self.file), self.line, self.message())
    }
}

/// The calls that are linked into this program. Those not guarded are in the order of their places.
#[inline]
pub(super) fn linked() -> (Vec<Entry>, Vec<Unguarded>) {
    let (mut events, mut unguarded) = (Vec::new(), Vec::new());
    for call in inventory::iter::<Call> {
        let has_message_field = call.fields.iter().any(|(key, _)| *key == "message");
        let template = call.template.unwrap_or(if has_message_field { "{message}" } else { "" });
        // Its keys are guarded, but the text that a reader takes for its message is a value.
        if template.is_empty() && call.fields.iter().any(|(key, _)| *key == "msg") {
            let entry = entry(call, "{msg}".to_owned());
            unguarded.push(Unguarded { entry, file: call.file, line: call.line });
        }
        match constant_text(template) {
            Some(message) => events.push(entry(call, message)),
            None => {
                let entry = entry(call, template.to_owned());
                unguarded.push(Unguarded { entry, file: call.file, line: call.line });
            }
        }
    }
    sorting::by(&mut unguarded, |a, b| {
        (a.file, a.line, a.message()).cmp(&(b.file, b.line, b.message()))
    });
    (events, unguarded)
}

/// What a format string prints, unless it has a placeholder.
#[inline]
fn constant_text(template: &str) -> Option<String> {
    let has_placeholder = template.replace("{{", "").contains('{');
    (!has_placeholder).then(|| template.replace("{{", "{").replace("}}", "}"))
}

#[inline]
fn entry(call: &Call, message: String) -> Entry {
    // Of a repeated key, a line has the last.
    let is_last = |at: usize, key| call.fields[at + 1..].iter().all(|(later, _)| *later != key);
    let written = call.fields.iter().enumerate().filter(|(at, (key, _))| is_last(*at, *key));
    let field = |(_, &(key, shape))| {
        let def = FieldDef { shape, ..FieldDef::named(key) };
        let field = describe::top_level_field(&if key == "error" { def.error() } else { def });
        match field.wire_type {
            // An error that is not one of tracing's own values is written as its text.
            WireType::Duration | WireType::Reference if field.is_error() => {
                Field { wire_type: WireType::String, ..field }
            }
            _ => field,
        }
    };
    Entry {
        path: format!("{}::{{inline}}", call.module),
        target: Some(call.target.to_owned()),
        message: Some(message),
        level: Some(Level::of(Rank::of(call.level))),
        v: None,
        severity: false,
        inline: true,
        counter: None,
        measures: Vec::new(),
        reason: None,
        doc: String::new(),
        fields: written.map(field).collect(),
    }
}

inventory::collect!(Call);
