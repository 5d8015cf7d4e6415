//! Any event, under any limit, gives one valid line in every format.

#![no_main]

#[path = "../../tests/faults/any_line.rs"]
mod any_line;
#[allow(dead_code)]
#[path = "../../tests/readers.rs"]
mod readers;

use arbitrary::Arbitrary;
use serde_json::Value;

/// Repeats let a short input make a long line.
#[derive(Arbitrary, Debug)]
struct Text<'a>(&'a str, Option<u8>);

impl Text<'_> {
    fn expand(&self) -> String {
        self.0.repeat(self.1.unwrap_or(1).into())
    }
}

#[derive(Arbitrary, Debug)]
enum Tree<'a> {
    Text(Text<'a>),
    Number(Option<f64>),
    List(Vec<Tree<'a>>),
    Object(Vec<(Text<'a>, Tree<'a>)>),
}

impl Tree<'_> {
    fn expand(&self) -> Value {
        match self {
            Self::Text(text) => text.expand().into(),
            Self::Number(number) => (*number).into(),
            Self::List(items) => items.iter().map(Self::expand).collect(),
            Self::Object(entries) => entries.iter().map(|(k, v)| (k.expand(), v.expand())).collect(),
        }
    }
}

#[derive(Arbitrary, Debug)]
struct Input<'a> {
    format: u8,
    limit: u16,
    number: f64,
    texts: [Text<'a>; 5],
    error: Option<Text<'a>>,
    values: [Tree<'a>; 2],
}

libfuzzer_sys::fuzz_target!(|input: Input<'_>| {
    let formats = "json karpenter zap kube-json klog logrus logfmt pretty slog logrus-json";
    let formats = Vec::from_iter(formats.split(' '));
    let [name, key, texts @ ..] = input.texts.map(|text| text.expand());
    let case = any_line::Case {
        limit: 256 + usize::from(input.limit % 2048),
        name,
        key,
        texts,
        values: input.values.map(|tree| tree.expand()),
        number: input.number,
        error: input.error.map(|text| text.expand()),
    };
    case.check(formats[usize::from(input.format) % formats.len()]);
});
