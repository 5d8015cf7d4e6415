//! Tests against a real API server. They are ignored unless asked for:
//!
//! ```sh
//! examples/controller/apiserver.sh run cargo test -p greeter --test e2e -- --ignored
//! ```

mod causes;
mod cluster;
mod context;
mod lifecycle;
mod log;
mod operator;
mod process;
mod scripted;
mod secrets;
