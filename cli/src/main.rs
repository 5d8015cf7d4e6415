//! The `logevent` tool.

mod args;
mod check;
mod diff;
mod export;
mod infer;
mod input;
mod reconciles;
mod report;
mod streams;
mod summary;
mod units;
mod view;

use args::{Args, Command};
use clap::{CommandFactory, Parser};
use std::io;
use std::process::ExitCode;

/// How a command ended, in the order of the exit codes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Pass,
    Findings,
    Trouble,
}

fn main() -> ExitCode {
    let args = Args::parse();
    args.apply_color();
    let status = run(args.command).unwrap_or_else(|error| {
        if error.downcast_ref().is_some_and(|it: &io::Error| report::is_closed_pipe(it)) {
            return Status::Pass;
        }
        report::complain(&error);
        Status::Trouble
    });
    ExitCode::from(status as u8)
}

fn run(command: Command) -> anyhow::Result<Status> {
    match command {
        Command::View(args) => view::run(&args),
        Command::Summary(args) => summary::run(&args),
        Command::Reconciles(args) => reconciles::run(&args),
        Command::Check(args) => check::run(&args),
        Command::Infer(logs) => infer::run(&logs),
        Command::Diff(args) => diff::run(&args),
        Command::Export(args) => export::run(&args),
        Command::Completions { shell } => {
            // Into a buffer, because the generator panics if it cannot write.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Args::command(), "logevent", &mut script);
            report::print(String::from_utf8_lossy(&script))?;
            Ok(Status::Pass)
        }
    }
}
