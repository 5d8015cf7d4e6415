//! The `logevent` binary, run as its users run it.

mod check;
mod contracts;
mod infer;
mod inline;
mod on_call;
mod picture;
mod real;
mod reconciles;
mod streams;
#[cfg(target_os = "linux")]
mod terminal;
mod unions;
mod usage;
mod view;

use logevent::__private::tool::format_names;
use logevent::{Builder, Catalog, Format, Logger, testing};
use serde_json::Value as Json;
use std::fs::File;
use std::process::Command;
use tempfile::TempPath;

/// What the example operator wrote against a real API server.
const SAMPLE: &str = include_str!("../../sample.log");

fn logevent(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_logevent"));
    command.args(args).env_clear();
    command
}

#[derive(Debug, PartialEq)]
struct Run {
    code: i32,
    out: String,
    err: String,
}

impl Run {
    #[track_caller]
    fn passed(self) -> String {
        assert_eq!(self.code, 0, "{}{}", self.out, self.err);
        self.out
    }

    #[track_caller]
    fn json(&self) -> Json {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("{self:?}"))
    }
}

/// Runs the tool with `input` as its standard input.
fn run(args: &[&str], input: impl AsRef<[u8]>) -> Run {
    let input = Saved::new(input);
    let output = logevent(args).stdin(File::open(input.path()).unwrap()).output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    Run { code: output.status.code().unwrap(), out, err }
}

/// A temporary file.
struct Saved(TempPath);

impl Saved {
    fn new(content: impl AsRef<[u8]>) -> Self {
        let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
        std::fs::write(&path, content).unwrap();
        Self(path)
    }

    fn path(&self) -> &str {
        self.0.to_str().unwrap()
    }
}

/// Every format that can be read, with its name.
fn formats() -> impl Iterator<Item = (&'static str, Format)> {
    format_names().filter(|&name| name != "pretty").map(|name| (name, name.parse().unwrap()))
}

fn logger(format: Format) -> Builder {
    Logger::builder(format).filter("trace")
}

fn logged(format: Format, body: impl FnOnce()) -> String {
    testing::capture(logger(format), body)
}

/// The events and contexts that are declared in one module.
fn catalog_of(module: &str) -> Catalog {
    Catalog::current().filter(|it| it.path().rsplit_once("::").unwrap().0 == module)
}

fn inferred(log: &str) -> Saved {
    Saved::new(run(&["infer"], log).passed())
}
