//! What a program can log, as data: for a contract test, a reference page, a schema or an
//! index mapping.
//!
//! Start at [`Catalog`], or at [`assert_contract`](crate::assert_contract).

pub use crate::contract::{Catalog, Change, Entry, Error, Field, Setup, Unguarded, WireType};
