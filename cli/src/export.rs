//! `logevent export`

use crate::{Status, args, input, report};
use logevent::Format;
use logevent::catalog::Setup;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// The contract file
    contract: PathBuf,
    /// What to write
    #[arg(long, value_name = "KIND")]
    to: Kind,
    /// The JSON format that the schema or the mapping is for [default: the contract's, or else json]
    #[arg(long, value_name = "NAME", value_parser = args::format(), ignore_case = true)]
    format: Option<Format>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    /// A page that lists the events, for operators
    Markdown,
    /// A JSON Schema for one line
    JsonSchema,
    /// The settings and the mapping of an OpenSearch or Elasticsearch index
    Opensearch,
}

pub fn run(args: &Args) -> anyhow::Result<Status> {
    let catalog = input::contract(&args.contract)?;
    let format = args.format.as_ref().or(catalog.setup().map(Setup::format));
    let format = format.cloned().unwrap_or_else(Format::json);
    match args.to {
        Kind::Markdown => report::print(catalog.to_markdown()),
        Kind::JsonSchema => report::print_json(&catalog.to_json_schema(&format)?),
        Kind::Opensearch => report::print_json(&catalog.to_index_mapping(&format)?),
    }?;
    Ok(Status::Pass)
}
