//! What must hold for any program of spans, events and faults. The fuzzer uses this file too.
//!
//! A program is bytes, each of which picks a step. It runs under an installed logger, whose writer,
//! rule and clock fail when a step tells them to.

use logevent::{Builder, LogContext, LogEvent, Logger, Rewrite};
use serde_json::Value;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, VecDeque};
use std::fmt::{self, Display};
use std::io::{self, ErrorKind, Write};
use std::panic::catch_unwind;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::UNIX_EPOCH;
use tracing::span::EnteredSpan;
use tracing::{Level, Span, field};

const LIMIT: usize = 512;

static WRITTEN: Mutex<Vec<u8>> = Mutex::new(Vec::new());
static WRITER_FAULTS: Mutex<VecDeque<u8>> = Mutex::new(VecDeque::new());
static CLOCK_FAILS: AtomicBool = AtomicBool::new(false);

struct Writer;

impl Write for Writer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let fault = WRITER_FAULTS.lock().unwrap().pop_front();
        let mut len = bytes.len();
        match fault.map(|fault| fault % 6) {
            Some(0) => return Err(ErrorKind::Interrupted.into()),
            Some(1) => return Err(ErrorKind::StorageFull.into()),
            Some(2) => panic!("writer"),
            Some(3) => tracing::warn!("writer"),
            Some(4) => len = len.min(9),
            _ => {}
        }
        WRITTEN.lock().unwrap().write(&bytes[..len])
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Makes a JSON logger's builder ready for [`check`].
pub fn set_up(builder: Builder) -> Builder {
    let clock = || if CLOCK_FAILS.swap(false, Relaxed) { panic!("clock") } else { UNIX_EPOCH };
    let builder = builder.rewrite("ruled", |field| match field.key() {
        "value" => panic!("rule"),
        _ => Rewrite::Keep,
    });
    builder.writer(Writer).clock(clock).hold("debug").max_line_bytes(LIMIT).buffer_bytes(2 * LIMIT)
}

#[derive(LogContext)]
#[log(hold)]
struct Job<'a> {
    job: u64,
    #[log(display)]
    note: &'a dyn Display,
}

#[derive(LogEvent)]
struct Step<'a> {
    #[log(severity)]
    level: Level,
    n: u64,
    #[log(display)]
    value: &'a dyn Display,
}

struct Expected {
    job: Option<u64>,
    is_admitted: bool,
    /// How its value starts.
    value: &'static str,
}

#[derive(Default)]
struct Program {
    count: Cell<u64>,
    is_debug: Cell<bool>,
    entered: RefCell<Vec<(u64, EnteredSpan)>>,
    handles: RefCell<Vec<(u64, Span)>>,
    events: RefCell<BTreeMap<u64, Expected>>,
}

impl Program {
    fn next(&self) -> u64 {
        self.count.replace(self.count.get() + 1)
    }

    fn value(&self, pick: u8) -> (impl Display, &'static str) {
        let write = move |f: &mut fmt::Formatter<'_>| {
            f.write_str("ok")?;
            match pick % 6 {
                0 => return Err(fmt::Error),
                1 => panic!("value"),
                2 => loop {
                    f.write_str("\"é")?;
                },
                3 => self.log(pick / 6, 5),
                4 => {
                    self.enter(self.open(pick / 6, 5));
                    self.log(pick / 6, 1);
                    self.entered.borrow_mut().pop();
                }
                _ => {}
            }
            Ok(())
        };
        let start = ["[error: formatting failed]", "[error: panicked]"].get(usize::from(pick % 6));
        (fmt::from_fn(write), start.unwrap_or(&"ok"))
    }

    fn log(&self, how: u8, value: u8) {
        let (n, (value, start)) = (self.next(), self.value(value));
        let job = self.entered.borrow().last().map(|it| it.0);
        let is_admitted = how % 7 < 5 || self.is_debug.get();
        let start = if how % 7 == 4 { "[error: panicked]" } else { start };
        self.events.borrow_mut().insert(n, Expected { job, is_admitted, value: start });
        match how % 7 {
            0 => Step { level: Level::INFO, n, value: &value }.emit(),
            1 => Step { level: Level::ERROR, n, value: &value }.emit(),
            2 => tracing::info!(n, %value),
            3 => log::info!(n, value:%; "record"),
            4 => tracing::info!(target: "ruled", n, %value),
            5 => Step { level: Level::DEBUG, n, value: &value }.emit(),
            _ => tracing::debug!(n, %value),
        }
    }

    fn open(&self, how: u8, value: u8) -> (u64, Span) {
        let (job, (note, _)) = (self.next(), self.value(value));
        match how % 2 {
            0 => (job, Job { job, note: &note }.span()),
            _ => (job, tracing::info_span!("plain", job, %note)),
        }
    }

    fn enter(&self, (job, span): (u64, Span)) {
        self.entered.borrow_mut().push((job, span.entered()));
    }

    fn step(&self, logger: &Logger, step: u8, pick: u8) {
        let len = self.handles.borrow().len();
        let at = usize::from(pick).checked_rem(len);
        let handle = || at.map(|at| self.handles.borrow()[at].clone());
        match step % 16 {
            0..5 => self.log(step / 16, pick),
            5 | 6 => {
                let opened = self.open(step / 16, pick);
                self.handles.borrow_mut().push(opened);
            }
            7 | 8 => handle().into_iter().for_each(|it| self.enter(it)),
            9 => drop(self.entered.borrow_mut().pop()),
            10 => drop(at.map(|at| self.handles.borrow_mut().remove(at))),
            11 => handle().iter().for_each(|(_, span)| {
                span.record("note", field::display(self.value(step / 16).0));
            }),
            12 | 13 => WRITER_FAULTS.lock().unwrap().push_back(pick),
            14 => {
                self.is_debug.set(pick < 128);
                logger.set_filter(if pick < 128 { "debug" } else { "info" }).unwrap();
            }
            _ if pick < 100 => CLOCK_FAILS.store(true, Relaxed),
            _ if pick < 200 => drop(catch_unwind(|| panic!("program"))),
            _ => logger.flush().unwrap(),
        }
    }
}

/// Each line is whole and in its own context, and each that is missing is counted.
pub fn check(logger: &Logger, steps: &[u8]) {
    logger.set_filter("info").unwrap();
    let (before, program) = (logger.stats(), Program::default());
    steps.as_chunks().0.iter().for_each(|&[step, pick]| program.step(logger, step, pick));
    while program.entered.borrow_mut().pop().is_some() {}
    logger.flush().unwrap();
    WRITER_FAULTS.lock().unwrap().clear();
    CLOCK_FAILS.store(false, Relaxed);
    // This ends a torn line, and the flushes see out what the writer itself logged.
    tracing::info!("end");
    (0..2).for_each(|_| logger.flush().unwrap());

    let (after, bytes) = (logger.stats(), std::mem::take(&mut *WRITTEN.lock().unwrap()));
    let (mut events, mut whole) = (program.events.take(), 0);
    for line in bytes.split_inclusive(|&byte| byte == b'\n') {
        let text = String::from_utf8_lossy(line);
        assert!(line.len() <= LIMIT, "{text}");
        let Ok(line) = serde_json::from_slice::<Value>(line) else {
            assert!(text.matches("level").count() <= 1, "two lines run together: {text}");
            continue;
        };
        whole += u64::from(line["message"] != "log lines were dropped");
        let Some(n) = line["n"].as_u64() else { continue };
        let expected = events.remove(&n).unwrap_or_else(|| panic!("a second time: {line}"));
        // A plain span does not hide a context's key, and an inner span has the higher number.
        assert_eq!(line["job"].as_u64().max(line["fields.job"].as_u64()), expected.job, "{line}");
        assert_eq!(line["held"] == true, !expected.is_admitted, "{line}");
        assert!(line["value"].as_str().unwrap().starts_with(expected.value), "{line}");
    }
    let (written, failed) =
        (after.written - before.written, after.write_errors - before.write_errors);
    // A line that is torn just before its newline reads as whole.
    assert!((written..=written + failed).contains(&whole), "{whole} lines: {before:?}, {after:?}");
    let missing = events.values().filter(|it| it.is_admitted).count() as u64;
    assert!(missing <= failed, "{missing} missing: {before:?}, {after:?}");
}
