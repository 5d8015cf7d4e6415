//! `logevent diff`

use crate::report::{self, GREEN, Output, RED, counted, harmless};
use crate::{Status, input};
use logevent::catalog::{Change, Entry};
use serde::Serialize;
use std::fmt::{self, Display, Write};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// The contract that readers rely on, such as the last release's
    old: PathBuf,
    /// The contract that is to replace it
    new: PathBuf,
    /// The form of the report
    #[arg(long, short, value_name = "FORM", default_value = "text")]
    output: Form,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Form {
    /// For a person
    Text,
    /// For a program
    Json,
    /// For release notes or a pull request
    Markdown,
}

pub fn run(args: &Args) -> anyhow::Result<Status> {
    let (old, new) = (input::contract(&args.old)?, input::contract(&args.new)?);
    // As in the test, a file that was saved with logevent's own events has not lost them.
    let covers_builtin = new.events().iter().chain(new.contexts()).any(Entry::is_builtin);
    let changes = new.changes_since(&old.filter(|entry| covers_builtin || !entry.is_builtin()));

    let breaking = changes.iter().filter(|change| change.is_breaking()).count();
    let report = Report { breaking, compatible: changes.len() - breaking, changes: &changes };
    match args.output {
        Form::Text => Output::Text.print(&report),
        Form::Json => Output::Json.print(&report),
        Form::Markdown => report::print(fmt::from_fn(|f| report.markdown(f))),
    }?;
    Ok(if breaking > 0 { Status::Findings } else { Status::Pass })
}

#[derive(Serialize)]
struct Report<'a> {
    breaking: usize,
    compatible: usize,
    #[serde(serialize_with = "as_objects")]
    changes: &'a [Change],
}

fn as_objects<S: serde::Serializer>(changes: &[Change], out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(changes.iter().map(|change| {
        serde_json::json!({
            "rule": change.rule(),
            "breaking": change.is_breaking(),
            "path": change.path(),
            "key": change.key(),
            "summary": change.summary(),
            "before": change.before(),
            "after": change.after(),
            "fix": change.fix(),
        })
    }))
}

impl Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for change in self.changes {
            let (text, style) =
                (change.to_string(), if change.is_breaking() { RED } else { GREEN });
            let mut lines = text.lines().map(harmless);
            lines.next().map_or(Ok(()), |first| writeln!(f, "{style}{first}{style:#}"))?;
            lines.try_for_each(|line| writeln!(f, "{line}"))?;
            writeln!(f)?;
        }
        let Self { breaking, compatible, changes } = self;
        let changes = counted(changes.len(), "change");
        writeln!(f, "{changes}: {breaking} breaking, {compatible} compatible")
    }
}

impl Report<'_> {
    fn markdown(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "## Changes to log lines")?;
        if self.changes.is_empty() {
            writeln!(f, "\nNone.")?;
        }
        for group in self.changes.chunk_by(|a, b| a.is_breaking() == b.is_breaking()) {
            writeln!(
                f,
                "\n### {}\n",
                if group[0].is_breaking() { "Breaking" } else { "Compatible" }
            )?;
            for change in group {
                let [path, summary] = [change.path(), change.summary()].map(as_markdown_text);
                writeln!(f, "- **{path}**: {summary} (`{}`)", change.rule())?;
            }
        }
        Ok(())
    }
}

/// Keeps the summary's code spans if they hold plain words, and lets nothing else be markup.
fn as_markdown_text(text: &str) -> String {
    let text = harmless(text).to_string();
    let parts: Vec<&str> = text.split('`').collect();
    let mut markdown = String::new();
    for (index, part) in parts.iter().enumerate() {
        if index % 2 == 1 && index + 1 < parts.len() && !part.is_empty() {
            // The space keeps two spans from reading as one with a longer fence.
            _ = write!(markdown, "{}`{part}`", if markdown.ends_with('`') { " " } else { "" });
            continue;
        }
        for c in part.chars() {
            markdown.extend(r"\*_[]<>&~|$@#".contains(c).then_some('\\').into_iter().chain([c]));
        }
    }
    markdown
}
