//! Reading lines back.

mod collectors;
mod dialects;
mod lines;
mod properties;
mod typed;
mod values;
mod vectors;

use logevent::read::Line;
use logevent::{Format, Logger, testing};

/// Every format that can be read, with its name.
fn formats() -> impl Iterator<Item = (&'static str, Format)> {
    logevent_tests::formats().filter(|(name, _)| *name != "pretty")
}

/// The one line that `body` logs.
#[track_caller]
fn logged(format: Format, body: impl FnOnce()) -> Line {
    let text = testing::capture(Logger::builder(format).filter("trace"), body);
    Line::parse(&text).unwrap_or_else(|error| panic!("{error}: {text}"))
}

#[track_caller]
fn parsed(text: &str) -> Line {
    Line::parse(text).unwrap_or_else(|error| panic!("{error}: {text}"))
}

fn keys(line: &Line) -> Vec<&str> {
    line.fields().map(|(key, _)| key).collect()
}

fn time(text: &str) -> std::time::SystemTime {
    text.parse::<jiff::Timestamp>().unwrap().try_into().unwrap()
}
