//! What a thread makes its lines and its spans in.

use crate::event::dispatch::BridgeBuffers;
use crate::format::Draft;
use crate::span::LoadedContext;
use crate::value::pairs::Pairs;
use crate::value::pool;
use crate::value::secrets;
use crate::value::walk::WriteState;

pub(super) struct ThreadBuffers {
    pub(super) draft: Draft,
    pub(super) loaded: LoadedContext,
    pub(super) span: SpanBuffers,
}

pub(super) struct SpanBuffers {
    pub(super) state: WriteState,
    /// What the span's fields add to the logger's name.
    pub(super) names: Pairs,
}

pool::pooled!(ThreadBuffers, new: ThreadBuffers::warm(), size: ThreadBuffers::capacity);

impl ThreadBuffers {
    fn warm() -> Self {
        // A thread's first line makes all of its buffers, whichever of them it needs.
        pool::with(|_: &mut WriteState| ());
        pool::with(|_: &mut BridgeBuffers| ());
        secrets::warm();
        let span = SpanBuffers { state: WriteState::warm(), names: Pairs::with_capacity(256, 8) };
        Self { draft: Draft::new(), loaded: LoadedContext::new(), span }
    }

    #[inline]
    fn capacity(&self) -> usize {
        self.draft.capacity() + self.span.state.capacity() + self.span.names.bytes.capacity()
    }
}
