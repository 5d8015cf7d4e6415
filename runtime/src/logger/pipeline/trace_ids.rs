//! The ids that tie a line to a distributed trace.

use crate::value::FieldDef;
use crate::value::pairs::Tag;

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
        use opentelemetry::trace::TraceContextExt;

        opentelemetry::Context::map_current(|context| {
            let span = context.span();
            let ids = span.span_context();
            let (trace, span) = (ids.trace_id().to_bytes(), ids.span_id().to_bytes());
            ids.is_valid().then(|| Self::new(u128::from_be_bytes(trace), u64::from_be_bytes(span)))
        })
    }

    /// Gives `write` each key with its digits.
    pub(super) fn write(self, mut write: impl FnMut(&FieldDef, &str)) {
        if self.trace == 0 {
            return;
        }
        let quarters = [self.trace >> 96, self.trace >> 64, self.trace >> 32, self.trace];
        let [a, b, c, d] = quarters.map(|it| hex(it as u32));
        let digits = [a, b, c, d, hex((self.span >> 32) as u32), hex(self.span as u32)];
        let (trace, span) = str::from_utf8(digits.as_flattened()).unwrap_or_default().split_at(32);
        write(&TRACE_ID, trace);
        if self.span != 0 {
            write(&SPAN_ID, span);
        }
    }
}

/// Eight digits at once: each half-byte is spread to a byte of its own, and then made a character.
#[inline]
fn hex(n: u32) -> [u8; 8] {
    const ONES: u64 = 0x0101_0101_0101_0101;
    let n = u64::from(n);
    let n = (n | n << 16) & 0x0000_ffff_0000_ffff;
    let n = (n | n << 8) & 0x00ff_00ff_00ff_00ff;
    let n = (n | n << 4) & (0x0f * ONES);
    let letters = (n + 6 * ONES) >> 4 & ONES;
    (n + u64::from(b'0') * ONES + letters * u64::from(b'a' - b'0' - 10)).to_be_bytes()
}
