//! Values as bytes: the building blocks that every format shares.

mod block;
mod buf;
mod burst;
pub(crate) mod duration;
pub(crate) mod escape;
pub(crate) mod number;
mod printable;
pub(crate) mod scan;
pub(crate) mod time;

pub(crate) use block::Block;
pub(crate) use buf::Buf;
pub(crate) use burst::Burst;
pub(crate) use scan::BRIEF;
