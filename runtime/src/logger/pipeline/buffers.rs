//! What a thread makes its lines and its spans in.

use crate::event::dispatch::BridgeBuffers;
use crate::format::Draft;
use crate::span::LoadedContext;
use crate::value::pairs::Pairs;
use crate::value::secrets;
use crate::value::walk::WriteState;
use crate::value::with_fields::Found;
use crate::value::{Rank, pool};

pub(super) struct LineBuffers {
    pub(super) draft: Draft,
    pub(super) loaded: LoadedContext,
}

pub(super) struct SpanBuffers {
    pub(super) state: WriteState,
    /// What the span keeps of its fields, besides their pairs.
    pub(super) unencoded: WriteState,
}

pool::pooled!(LineBuffers, new: LineBuffers::warm(), size: |it: &LineBuffers| it.draft.capacity());
pool::pooled!(SpanBuffers, new: SpanBuffers::warm(), size: SpanBuffers::capacity);

impl LineBuffers {
    fn warm() -> Self {
        // A thread's first line makes all of its buffers, whichever of them it needs.
        pool::with(|_: &mut WriteState| ());
        pool::with(|_: &mut BridgeBuffers| ());
        pool::with(|_: &mut SpanBuffers| ());
        pool::with(|_: &mut Found| ());
        secrets::warm();
        Self { draft: Draft::new(), loaded: LoadedContext::new() }
    }
}

impl SpanBuffers {
    fn warm() -> Self {
        let mut unencoded = WriteState::new(0, Rank::ALL);
        unencoded.pairs = Pairs::with_capacity(256, 8);
        Self { state: WriteState::warm(), unencoded }
    }

    #[inline]
    fn capacity(&self) -> usize {
        self.state.capacity() + self.unencoded.pairs.bytes.capacity()
    }
}
