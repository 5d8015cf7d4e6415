//! Runs users' code from inside the logger.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// How many events may be open on one thread, each logged by a value of the one before.
const MAX_NESTING: u8 = 4;

thread_local! {
    static NESTING: Cell<u8> = const { Cell::new(0) };
}

/// Why users' code gave no result.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Fault {
    Panicked,
    NestedTooDeeply,
}

impl Fault {
    pub(crate) fn placeholder(self) -> &'static str {
        match self {
            Self::Panicked => "[error: panicked]",
            Self::NestedTooDeeply => "[error: logging nested too deeply]",
        }
    }
}

/// Runs code that may panic, or log and so come back here.
#[inline(always)]
pub(crate) fn run<R>(code: impl FnOnce() -> R) -> Result<R, Fault> {
    let nesting = NESTING.get();
    if nesting >= MAX_NESTING {
        return Err(Fault::NestedTooDeeply);
    }
    NESTING.set(nesting + 1);
    let result = catching(code);
    NESTING.set(nesting);
    result
}

#[inline(always)]
pub(crate) fn catching<R>(code: impl FnOnce() -> R) -> Result<R, Fault> {
    catch_unwind(AssertUnwindSafe(code)).map_err(|_| Fault::Panicked)
}
