//! One stream in any format: formats, plain records, context, filters and set-up.

mod context;
mod data;
mod env_filter;
mod environment;
mod examples;
mod filters;
mod forgery;
mod formats;
mod go_flags;
mod harness;
mod held;
mod json_settings;
mod layers;
mod log_crate;
mod missed_directives;
mod next_line;
mod on_top;
mod one_walk;
mod options;
mod panics;
mod plain;
mod pretty;
mod properties;
mod reloading;
mod rewrite;
mod rust_log;
mod scopes;
mod span_misuse;
mod targets;
#[cfg(target_os = "linux")]
mod terminal;
mod testing;

use logevent_tests::readers;
