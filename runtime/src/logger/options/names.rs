//! Every setting that [`Options`](super::Options) takes, for command lines and files alike.

use Takes::{Bool, Text, Verbosity};
use std::sync::LazyLock;

pub(super) struct Setting {
    /// The flag, without its dashes.
    pub(super) name: &'static str,
    pub(super) takes: Takes,
    /// `None` keeps it out of `--help`.
    pub(super) help: Option<&'static str>,
    /// Whether a program may have a flag of this name itself, which it then keeps.
    pub(super) gives_way: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Takes {
    /// With the word that stands for it in `--help`.
    Text(&'static str),
    Verbosity,
    /// As in Go, `--name` alone or `--name=false`.
    Bool,
}

/// A name that logevent has always had, so that no program uses it for something else.
const fn reserved(name: &'static str, takes: Takes, help: &'static str) -> Setting {
    Setting { name, takes, help: Some(help), gives_way: false }
}

const fn listed(name: &'static str, value: &'static str, help: &'static str) -> Setting {
    Setting { name, takes: Text(value), help: Some(help), gives_way: true }
}

/// A flag that is only there for manifests written for a Go program.
const fn hidden(name: &'static str, takes: Takes) -> Setting {
    Setting { name, takes, help: None, gives_way: true }
}

const ANY: Takes = Text("VALUE");

#[rustfmt::skip]
pub(super) const SETTINGS: &[Setting] = &[
    reserved("log-level", Text("FILTER"), "A level, a verbosity, or target=level directives, separated by commas"),
    reserved("log-format", Text("FORMAT"), "One of json, karpenter, zap, kube-json, klog, logrus, logfmt, pretty, slog, logrus-json"),
    reserved("log-output-paths", Text("PATHS"), "stdout, stderr or files to append to, separated by commas"),
    reserved("v", Verbosity, "The Kubernetes verbosity, for targets without a level of their own"),
    reserved("logging-format", Text("FORMAT"), "Kubernetes' flag: text (klog) or json (kube-json)"),
    reserved("zap-log-level", Text("LEVEL"), "controller-runtime's flag: a level or a verbosity"),
    reserved("zap-encoder", Text("ENCODER"), "controller-runtime's flag: json (zap) or console (pretty)"),
    reserved("zap-time-encoding", Text("ENCODING"), "controller-runtime's flag, for JSON: epoch, millis, nano, iso8601, rfc3339 or rfc3339nano"),
    reserved("zap-devel", Bool, "controller-runtime's flag: default to the pretty format at debug level"),
    reserved("zap-stacktrace-level", Text("LEVEL"), "controller-runtime's flag, which has no effect: only panics have a backtrace"),
    listed("log-hold", "FILTER", "Keep the lines that only this filter admits, and write them before an error"),
    listed("log-max-line-bytes", "SIZE", "The longest line, such as 8192 or 16Ki. A longer one is cut"),
    listed("log-buffered", "MODE", "Write from a background thread, and block or drop when the buffer is full; or off"),
    listed("log-buffer-bytes", "SIZE", "The size of that buffer, such as 4Mi"),
    Setting { takes: Bool, ..listed("log-show-targets", "", "End each line's logger name with the target that a filter knows it by") },
    // Karpenter
    hidden("log-error-output-paths", ANY),
    // klog
    hidden("add-dir-header", Bool),
    hidden("alsologtostderr", Bool),
    hidden("alsologtostderrthreshold", ANY),
    hidden("legacy-stderr-threshold-behavior", Bool),
    hidden("log-backtrace-at", ANY),
    hidden("log-dir", ANY),
    hidden("log-file", ANY),
    hidden("log-file-max-size", ANY),
    hidden("logtostderr", Bool),
    hidden("one-output", Bool),
    hidden("skip-headers", Bool),
    hidden("skip-log-headers", Bool),
    hidden("stderrthreshold", ANY),
    hidden("vmodule", ANY),
    // component-base
    hidden("log-flush-frequency", ANY),
    hidden("log-json-info-buffer-size", ANY),
    hidden("log-json-split-stream", Bool),
    hidden("log-text-info-buffer-size", ANY),
    hidden("log-text-split-stream", Bool),
];

/// A setting's name in each case. Both clap and serde want these to be `'static`.
pub(super) struct Spellings {
    pub(super) setting: &'static Setting,
    pub(super) snake: String,
    pub(super) camel: String,
    /// A name that no field of a program can have.
    pub(super) private: String,
}

pub(super) fn spellings() -> &'static [Spellings] {
    static ALL: LazyLock<Vec<Spellings>> =
        LazyLock::new(|| SETTINGS.iter().map(Spellings::of).collect());
    &ALL
}

impl Spellings {
    fn of(setting: &'static Setting) -> Self {
        let mut words = setting.name.split('-');
        let mut camel = words.next().unwrap_or_default().to_owned();
        camel.extend(words.map(|word| word[..1].to_ascii_uppercase() + &word[1..]));
        let (snake, private) =
            (setting.name.replace('-', "_"), format!("logevent:{}", setting.name));
        Self { setting, snake, camel, private }
    }

    pub(super) fn all(&self) -> [&str; 3] {
        [self.setting.name, &self.snake, &self.camel]
    }
}
