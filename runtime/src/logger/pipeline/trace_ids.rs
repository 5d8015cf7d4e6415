//! The ids that tie a line to a distributed trace.

use crate::value::FieldDef;
use crate::value::pairs::Tag;
use wide::{CmpGt, i8x16, u8x16};

const TRACE_ID: FieldDef = FieldDef::spelt(Tag::ADDED, "trace_id");
const SPAN_ID: FieldDef = FieldDef::spelt(Tag::ADDED, "span_id");

/// The trace and the span that a line belongs to, for [`Builder::trace_ids`](crate::Builder::trace_ids).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TraceIds {
    pub(super) trace: u128,
    pub(super) span: u64,
}

pub(crate) type TraceSource = Box<dyn Fn() -> Option<TraceIds> + Send + Sync>;

impl TraceIds {
    /// They are written as W3C Trace Context has them: in 32 and 16 lower-case hex digits. An id
    /// of 0 is none, and without a trace there is no span.
    #[must_use]
    pub const fn new(trace: u128, span: u64) -> Self {
        Self { trace, span }
    }

    /// The ids of the span that is active in OpenTelemetry 0.33, if one is.
    ///
    /// Pass the function itself: `.trace_ids(TraceIds::opentelemetry_0_33)`.
    #[cfg(feature = "opentelemetry_0_33")]
    #[must_use]
    pub fn opentelemetry_0_33() -> Option<Self> {
        let (trace, span, _) = super::opentelemetry::active_span()?;
        Some(Self::new(u128::from_be_bytes(trace.to_bytes()), u64::from_be_bytes(span.to_bytes())))
    }

    /// Gives `write` each key with its digits.
    pub(super) fn write(self, mut write: impl FnMut(&FieldDef, &str)) {
        if self.trace == 0 {
            return;
        }
        // The span's digits come first in their block.
        let digits = [hex(self.trace), hex(u128::from(self.span) << 64)];
        let (trace, span) =
            str::from_utf8(&digits.as_flattened()[..48]).unwrap_or_default().split_at(32);
        write(&TRACE_ID, trace);
        if self.span != 0 {
            write(&SPAN_ID, span);
        }
    }
}

/// All the digits at once: each half-byte gets a byte of its own, and is then made a character.
#[inline]
fn hex(n: u128) -> [u8; 32] {
    const LOW_HALVES: u128 = u128::MAX / 0xff * 0x0f;
    let [high, low] = [n >> 4, n].map(|it| u8x16::new((it & LOW_HALVES).to_be_bytes()));
    bytemuck::cast([u8x16::unpack_low(high, low), u8x16::unpack_high(high, low)].map(|digits| {
        let (digits, all): (i8x16, _) =
            (bytemuck::cast(digits), |it: u8| i8x16::splat(it.cast_signed()));
        digits + all(b'0') + (digits.cmp_gt(all(9)) & all(b'a' - b'0' - 10))
    }))
}
