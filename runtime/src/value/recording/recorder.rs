//! The syntax of a recording.
//!
//! Each key and value is a letter, then numbers, then any text. Numbers are six bits to a byte, so
//! that the whole is UTF-8 and one check serves all its strings.

use crate::value::slot::Position;
use crate::value::walk::{Container, OpenContainer, Syntax, WriteState};
use crate::value::{Scalar, Slot};

/// Set on each byte of a number but its last.
pub(super) const MORE: u8 = 0x40;
/// The bytes of a container's length, which is filled in when it closes.
pub(super) const LENGTH: usize = 7;

// What the first number after a key's letter says, above the step of its level.
pub(super) const IS_FIELD: u64 = 1 << 4;
pub(super) const KEEPS_EMPTY: u64 = 1 << 5;
pub(super) const IS_KEYED: u64 = 1 << 6;
pub(super) const IS_ERROR: u64 = 1 << 7;

pub(super) struct Recorder {
    pub(super) keeps_secrets: bool,
}

/// The head counts as one byte towards the limit, which is the least that a format takes for
/// anything. So what is cut here would have been too long for its line as well.
#[inline]
fn head<const N: usize>(state: &mut WriteState, letter: u8, numbers: [u64; N]) {
    let to = state.out().window::<32>();
    to[0] = letter;
    let mut len = 1;
    for mut number in numbers {
        while number >= u64::from(MORE) {
            to[len % 32] = number as u8 & (MORE - 1) | MORE;
            (number, len) = (number >> 6, len + 1);
        }
        to[len % 32] = number as u8;
        len += 1;
    }
    state.out().advance(len);
    state.full_at = state.full_at.saturating_add(len - 1);
}

impl Syntax for Recorder {
    fn keeps_secrets(&self) -> bool {
        self.keeps_secrets
    }

    fn key(&self, state: &mut WriteState, slot: &Slot<'_>) {
        if slot.position == Position::Item {
            return;
        }
        let flag = |is_set: bool, flag: u64| if is_set { flag } else { 0 };
        let flags = u64::from(slot.rank.step())
            | flag(slot.position == Position::Field, IS_FIELD)
            | flag(slot.keep_empty, KEEPS_EMPTY)
            | flag(slot.declared.is_some(), IS_KEYED)
            | flag(slot.is_error, IS_ERROR);
        let key = crate::text::escape::clip(slot.key, state.limit);
        head(state, b'k', [flags, key.len() as u64]);
        state.out().push_str(key);
    }

    fn text(&self, state: &mut WriteState, text: &str) {
        head(state, b's', [text.len() as u64]);
        state.out().push_str(text);
    }

    fn scalar(&self, state: &mut WriteState, scalar: &Scalar<'_>) {
        match *scalar {
            Scalar::Null => head(state, b'n', []),
            Scalar::Bool(value) => head(state, b'b', [value.into()]),
            Scalar::I64(n) => head(state, b'i', [n.cast_unsigned()]),
            Scalar::U64(n) => head(state, b'u', [n]),
            Scalar::I128(n) => head(state, b'I', [(n >> 64) as u64, n as u64]),
            Scalar::U128(n) => head(state, b'U', [(n >> 64) as u64, n as u64]),
            Scalar::Float(x) => head(state, b'f', [x.to_bits()]),
            Scalar::Duration(it) => head(state, b'd', [it.as_secs(), it.subsec_nanos().into()]),
            Scalar::MinusDuration(it) => {
                head(state, b'D', [it.as_secs(), it.subsec_nanos().into()])
            }
            Scalar::Time(it) => head(state, b't', [it.seconds.cast_unsigned(), it.nanos.into()]),
            Scalar::Ref(reference) => {
                let [namespace, _, name] = reference.parts();
                head(state, b'r', [namespace.len() as u64, name.len() as u64]);
                state.out().push_str(namespace);
                state.out().push_str(name);
            }
        }
    }

    fn open(&self, state: &mut WriteState, container: Container) -> &dyn Syntax {
        let letter = match container {
            Container::List => b'[',
            Container::Changes => b'<',
            Container::Object => b'{',
            Container::Secret => b'!',
            Container::Redacted => b'#',
        };
        head(state, letter, [0; LENGTH]);
        self
    }

    fn close(&self, state: &mut WriteState, inner: &OpenContainer) {
        let len = (state.out().len() - inner.start - 1 - LENGTH) as u64;
        let digits = (0..LENGTH).fold(0, |all, at| all | (len >> (6 * at) & 0x3f) << (8 * at));
        let more = u64::from_le_bytes([MORE, MORE, MORE, MORE, MORE, MORE, 0, 0]);
        state.out().overwrite(inner.start + 1, &(digits | more).to_le_bytes()[..LENGTH]);
    }
}
