//! The command line.

use crate::input::Logs;
use crate::{check, diff, export, reconciles, summary, view};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ColorChoice, Parser, Subcommand};
use logevent::__private::tool;
use logevent::Format;

/// Reads the logs of Kubernetes controllers, whether Rust or Go wrote them.
///
/// It knows JSON, logfmt, klog, and the console formats of zap, zerolog, tracing and others. What
/// kubectl, stern, Compose, journalctl or a container runtime put around a line is taken off.
#[derive(Parser)]
#[command(
    name = "logevent",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  kubectl logs -f deploy/operator | logevent view
  logevent view --merge replicas/ --since 10:01 --until 10:03
  logevent summary today.log --against last-week.log.gz
  logevent reconciles operator.log --object shop/web
  logevent infer last-release.log > contract.json
  logevent check contract.json candidate.log

Exit status: 0 for a pass, 1 for findings, 2 for a wrong call or unreadable input."
)]
pub struct Args {
    #[command(subcommand)]
    pub command: Command,

    /// When to use colour. `auto` means on a terminal, unless NO_COLOR is set
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", display_order = 100)]
    color: ColorChoice,
}

#[derive(Subcommand)]
pub enum Command {
    /// Show a log for a person to read, or convert it to another format
    ///
    /// Each line is written as soon as it is read, so this can follow `kubectl logs -f`. Text that
    /// is no log line, such as a stack trace, is shown and hidden with the line before it.
    View(Box<view::Args>),

    /// Show which messages fill a log, or which are new
    ///
    /// Lines are grouped by level and message, with the values in a message masked. The groups with
    /// the most bytes come first.
    Summary(summary::Args),

    /// Sum up each controller's reconciles, or list those of one object
    ///
    /// Lines are grouped by the keys of controller-runtime or Knative. Causes come from the lines
    /// of logevent-kube.
    Reconciles(reconciles::Args),

    /// Hold a log to a contract
    ///
    /// A line with an event's message must have that event's level and required keys, in order and
    /// with their types. A key that is inserted among them fails, and one that is appended is noted.
    /// A log in which no line has the message of an event fails too.
    Check(check::Args),

    /// Write a contract that describes a log
    ///
    /// The contract goes to standard output. The log passes it, even with `check --strict`.
    Infer(Logs),

    /// Compare two contracts, and fail if a change is breaking
    Diff(diff::Args),

    /// Turn a contract into a reference page, a JSON Schema or an index mapping
    Export(export::Args),

    /// Print a script that completes this tool's arguments
    #[command(after_help = "Example:\n  source <(logevent completions bash)")]
    Completions {
        /// The shell that is to run it
        shell: clap_complete::Shell,
    },
}

/// Takes the name of a format, and tells help and completions which there are.
pub fn format() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(tool::format_names()).try_map(|name| name.parse::<Format>())
}

impl Args {
    pub fn apply_color(&self) {
        match self.color {
            ColorChoice::Auto => {}
            ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
            ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
        }
    }
}
