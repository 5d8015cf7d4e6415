//! Tests against a real API server. They are ignored unless asked for:
//!
//! ```sh
//! examples/controller/apiserver.sh run cargo test -p greeter --test e2e -- --ignored
//! ```
//!
//! One also needs Prometheus, which `prometheus.sh` finds or installs.

#![recursion_limit = "256"]

mod applying;
mod causes;
mod cluster;
mod context;
mod decoding;
mod ends;
mod generation;
mod hot_loops;
mod lifecycle;
mod log;
mod meters;
mod one_object;
mod operator;
mod process;
mod prometheus;
mod publishing;
mod scripted;
mod secrets;
mod streams;
mod traces;
