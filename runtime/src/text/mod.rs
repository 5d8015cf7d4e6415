//! Values as bytes: the building blocks that every format shares.

mod block;
mod buf;
mod burst;
pub(crate) mod duration;
pub(crate) mod escape;
#[cfg(feature = "logger")]
mod header_part;
pub(crate) mod number;
mod printable;
pub(crate) mod scan;
pub(crate) mod time;

pub(crate) use block::Block;
pub(crate) use buf::Buf;
pub(crate) use burst::{BRIEF, Burst};
#[cfg(feature = "logger")]
pub(crate) use header_part::HeaderPart;
