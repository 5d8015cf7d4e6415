//! One stream in any format: formats, plain records, context, filters and set-up.

mod context;
mod environment;
mod examples;
mod filters;
mod forgery;
mod formats;
mod go_flags;
mod harness;
mod json_settings;
mod layers;
mod missed_directives;
mod options;
mod panics;
mod plain;
mod pretty;
mod properties;
mod rewrite;
mod rust_log;
#[cfg(target_os = "linux")]
mod terminal;

use logevent_tests::readers;
