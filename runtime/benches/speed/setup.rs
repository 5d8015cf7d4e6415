//! How each contender is set up: the same header, a real clock, the caller, and one write a line.

use crate::workload::{Build, COMMIT};
use logevent::{Builder, Format, Guard, Logger, Overflow, Rewrite};
use slog::Drain;
use std::fs::File;
use std::hint::black_box;
use std::io::{self, BufWriter, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use tracing_appender::non_blocking::{NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Setup {
    Nothing,
    /// `init` with this format.
    Logevent(&'static str),
    /// `init` as a controller has it: with a rule for another crate, and holding lines.
    Controller,
    /// A registry with our layer.
    Layer,
    /// The same, beside a layer that takes everything and does nothing.
    BesideLayer,
    /// `init`, at info but for another object's debug lines.
    Scoped,
    /// `init` at info, holding debug lines.
    Holding,
    Buffered,
    /// Our lines, through tracing-appender's thread and a `BufWriter`.
    Appender,
    TracingSubscriber,
    TracingSubscriberBesideLayer,
    Slog,
}

#[derive(Default)]
pub struct Installed {
    pub guard: Option<Guard>,
    pub slog: Option<slog::Logger>,
    pub file: Option<File>,
    _worker: Option<WorkerGuard>,
}

struct Idle;

impl<S: tracing::Subscriber> tracing_subscriber::Layer<S> for Idle {}

pub struct Discard;

impl Write for Discard {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(black_box(bytes).len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The lines that tracing-appender has flushed. It has no other way to wait for them.
pub static APPENDED: AtomicU64 = AtomicU64::new(0);

struct Counted(BufWriter<File>, u64);

impl Write for Counted {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        self.1 += 1;
        self.0.write_all(line).map(|()| line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()?;
        APPENDED.fetch_add(std::mem::take(&mut self.1), Ordering::Release);
        Ok(())
    }
}

fn builder(format: Format) -> Builder {
    let builder = Logger::builder(format).name("controller").filter("debug").caller(true);
    builder.with(&Build { commit: COMMIT }).writer(Discard)
}

/// Two handles to a file that has no name any more.
fn scratch_file() -> (File, File) {
    let path = format!("{}/speed-{}.log", env!("CARGO_TARGET_TMPDIR"), std::process::id());
    let file = File::create(&path).unwrap();
    std::fs::remove_file(path).unwrap();
    (file.try_clone().unwrap(), file)
}

impl Setup {
    pub fn install(self) -> Installed {
        let mut installed = Installed::default();
        let karpenter = || builder(Format::karpenter());
        match self {
            Self::Nothing => {}
            Self::Logevent(format) => {
                installed.guard = builder(format.parse().unwrap()).init().ok()
            }
            Self::Controller => {
                let builder = karpenter().rewrite("aws_smithy_runtime", |_| Rewrite::Drop);
                installed.guard = builder.hold("trace").init().ok();
            }
            Self::Layer => {
                let registry =
                    tracing_subscriber::registry().with(karpenter().build().unwrap().layer());
                tracing::subscriber::set_global_default(registry).unwrap();
            }
            Self::BesideLayer => {
                installed.guard =
                    karpenter().init_with(tracing_subscriber::registry().with(Idle)).ok();
            }
            Self::Scoped => {
                installed.guard = karpenter().filter("info,[{name=another}]=debug").init().ok();
            }
            Self::Holding => installed.guard = karpenter().filter("info").hold("debug").init().ok(),
            Self::Buffered => {
                let (file, handle) = scratch_file();
                installed.guard = karpenter().writer(file).buffered(Overflow::Block).init().ok();
                installed.file = Some(handle);
            }
            Self::Appender => {
                let (file, handle) = scratch_file();
                let writer = Counted(BufWriter::new(file), 0);
                let (writer, worker) = NonBlockingBuilder::default().lossy(false).finish(writer);
                installed.guard = karpenter().writer(writer).init().ok();
                (installed.file, installed._worker) = (Some(handle), Some(worker));
            }
            Self::TracingSubscriber | Self::TracingSubscriberBesideLayer => {
                let json =
                    tracing_subscriber::fmt().json().flatten_event(true).with_span_list(false);
                let json = json.with_file(true).with_line_number(true).with_writer(|| Discard);
                let subscriber = json.with_max_level(tracing::Level::DEBUG).finish();
                match self {
                    Self::TracingSubscriber => subscriber.init(),
                    _ => subscriber.with(Idle).init(),
                }
            }
            Self::Slog => {
                let json = slog_json::Json::new(BufWriter::new(Discard)).set_flush(true);
                let caller = slog::PushFnValue(|record, out| {
                    out.emit(format_args!("{}:{}", record.file(), record.line()))
                });
                let header = slog::o!("logger" => "controller", "caller" => caller);
                let drain = Mutex::new(json.add_default_keys().add_key_value(header).build());
                installed.slog =
                    Some(slog::Logger::root(drain.fuse(), slog::o!("commit" => COMMIT)));
            }
        }
        installed
    }
}
