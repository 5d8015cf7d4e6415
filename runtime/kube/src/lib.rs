#![doc = include_str!("../README.md")]

mod cause;
mod controller;
mod events;
mod failure;
mod kref;
mod ledger;
mod logger;
mod pace;
mod scrub;
mod signal;
mod tracker;
mod trigger;
pub mod with;

pub use cause::{Cause, Causes, Operation, Via};
pub use controller::Controller;
pub use kref::KRefExt;
pub use logger::{init, logger, without_bodies};
