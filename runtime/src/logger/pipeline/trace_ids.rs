//! The ids that tie a line to a distributed trace.

/// The trace and the span that a line belongs to, for [`Builder::trace_ids`](crate::Builder::trace_ids).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TraceIds {
    trace: u128,
    span: u64,
}

pub(crate) type TraceSource = Box<dyn Fn() -> Option<TraceIds> + Send + Sync>;

impl TraceIds {
    /// They are written as W3C Trace Context has them: in 32 and 16 lower-case hex digits.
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
    pub(super) fn write(self, mut write: impl FnMut(&'static str, &str)) {
        for (key, id, len) in [("trace_id", self.trace, 32), ("span_id", self.span.into(), 16)] {
            let bytes = id.to_be_bytes();
            let digit = |at: usize| bytes[at / 2] >> (4 - at % 2 * 4) & 0xf;
            let digits: [u8; 32] =
                std::array::from_fn(|at| b"0123456789abcdef"[digit(at) as usize]);
            write(key, str::from_utf8(&digits[32 - len..]).unwrap_or_default());
        }
    }
}
