//! The fields of a typed context, straight into their pairs.

use crate::encode::pairs::Entry;
use crate::encode::{Encoder, Pairs, Tag, clean};
use crate::format::Streamed;
use crate::model::dispatch::Occurrence;
use crate::model::rank::Rank;
use crate::model::value::Value;

/// Adds fields to empty `pairs` until one needs more care, and says how many it got through.
#[inline(always)]
pub(super) fn write<L: Streamed>(
    layout: &L,
    encoder: &Encoder,
    pairs: &mut Pairs,
    context: &Occurrence<'_>,
) -> usize {
    let Pairs { bytes, entries, keys, .. } = pairs;
    let mut index = 0;
    for (def, value) in context.site.fields.iter().zip(context.values) {
        if !def.is_ordinary || encoder.reserved_set.may_contain(def.hash) {
            break;
        }
        let start = bytes.len();
        let to = bytes.window();
        let at = clean::simple_key(to, L::SYNTAX, def);
        let written = match *value {
            Value::Str(text) => clean::string(to, L::SYNTAX, at, text),
            _ => None,
        };
        let Some(len) = written.or_else(|| clean::other(to, layout, at, def, value)) else { break };
        if len > 0 {
            bytes.advance(len);
            // The derive saw to it that no ordinary key is used twice.
            keys.insert(def.hash);
            let tag = Tag { is_error: false, is_own: false, rank: Rank::OFF, index: index as u16 };
            let (value, end, margin) = (start + at, start + len, L::SYNTAX.margin());
            entries.push(Entry { start, value, end, hash: def.hash, asides: 0, margin, tag });
        }
        index += 1;
    }
    index
}
