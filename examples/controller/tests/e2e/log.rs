//! A log that a test can read while it is being written.

use crate::cluster::eventually;
use logevent::{Format, Guard};
use serde_json::Value;
use std::io::{self, Write};
use std::sync::{Arc, LazyLock, Mutex};

/// Lines in zap's format.
#[derive(Clone, Default)]
pub struct Log {
    bytes: Arc<Mutex<Vec<u8>>>,
    /// Hides the lines that do not hold this text.
    mentioning: String,
}

impl Log {
    /// The lines of this process that mention `namespace`.
    pub fn of(namespace: &str) -> Self {
        static GLOBAL: LazyLock<(Log, Guard)> = LazyLock::new(|| {
            let log = Log::default();
            let builder =
                logevent::Logger::builder(Format::zap()).filter("info,logevent_kube=debug");
            (log.clone(), builder.panic_hook(false).writer(log).init().unwrap())
        });
        Self { mentioning: namespace.to_owned(), ..GLOBAL.0.clone() }
    }

    /// The whole lines so far.
    pub fn text(&self) -> String {
        let bytes = self.bytes.lock().unwrap();
        let text = String::from_utf8_lossy(&bytes);
        let lines = text.split_inclusive('\n');
        lines.filter(|line| line.ends_with('\n') && line.contains(&self.mentioning)).collect()
    }

    /// Panics at a line in any other format.
    pub fn lines(&self) -> Vec<Value> {
        let parse = |line: &str| match serde_json::from_str::<Value>(line) {
            Ok(value) if line.starts_with(r#"{"level":"#) && value["ts"].is_string() => value,
            _ => panic!("not in zap's format: {line}"),
        };
        self.text().lines().map(parse).collect()
    }

    pub fn all(&self, message: &str) -> Vec<Value> {
        self.lines().into_iter().filter(|line| line["msg"] == message).collect()
    }

    /// Waits for the first line with this message.
    pub async fn first(&self, message: &str) -> Value {
        self.find(|line| line["msg"] == message).await
    }

    /// Waits until there are `count` lines with this message, and gives all of them.
    pub async fn at_least(&self, count: usize, message: &str) -> Vec<Value> {
        eventually(async || match self.all(message) {
            lines if lines.len() >= count => Ok(lines),
            _ => Err(format!("fewer than {count} of {message:?} in:\n{}", self.text())),
        })
        .await
    }

    pub async fn find(&self, wanted: impl Fn(&Value) -> bool) -> Value {
        let missing = || format!("no such line in:\n{}", self.text());
        eventually(async || self.lines().into_iter().find(&wanted).ok_or_else(missing)).await
    }
}

/// The values of these keys on a line, with null for those that it lacks.
pub fn values<const N: usize>(line: &Value, keys: [&str; N]) -> Value {
    keys.iter().map(|key| line[key].clone()).collect()
}

impl Write for Log {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.bytes.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
