//! `logevent reconciles`

mod history;
mod identity;
mod reconcile;
mod summary;
mod summary_text;

use crate::Status;
use crate::input::Logs;
use crate::report::Output;
use history::History;
use summary::Summary;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    logs: Logs,
    /// List each reconcile of this object. A name alone matches in any namespace
    #[arg(long, value_name = "[NAMESPACE/]NAME", value_parser = history::Wanted::parse)]
    object: Option<history::Wanted>,
    /// The form of the report
    #[arg(long, short, value_name = "FORM", default_value = "text")]
    output: Output,
}

pub fn run(args: &Args) -> anyhow::Result<Status> {
    let status;
    if let Some(wanted) = &args.object {
        let mut history = History::new(wanted);
        status = args.logs.feed(&mut history)?;
        args.output.print(&history.report())?;
    } else {
        let mut summary = Summary::new();
        status = args.logs.feed(&mut summary)?;
        args.output.print(&summary.report())?;
    }
    Ok(status)
}
