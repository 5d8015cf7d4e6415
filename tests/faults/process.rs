//! Runs a fault in processes of its own, under each way in which a program installs a logger.

use crate::*;
use logevent::Guard;
use logevent_tests::child;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, thread};

/// Longer than any machine takes, so that a test that hangs fails.
const HUNG: Duration = Duration::from_secs(90);

#[derive(Clone, Copy, Debug)]
pub struct Way {
    pub is_layered: bool,
    pub is_buffered: bool,
}

const WAYS: [Way; 4] = [
    Way { is_layered: false, is_buffered: false },
    Way { is_layered: false, is_buffered: true },
    Way { is_layered: true, is_buffered: false },
    Way { is_layered: true, is_buffered: true },
];

impl Way {
    pub fn builder(self) -> Builder {
        self.sink_of(json())
    }

    pub fn sink_of(self, builder: Builder) -> Builder {
        if self.is_buffered { builder.buffered(Overflow::Block) } else { builder }
    }

    /// Ends `builder` with `init`, or with `init_with` beside a layer that formats everything.
    pub fn init(self, builder: Builder) -> Guard {
        let other = tracing_subscriber::fmt::layer().with_writer(io::sink);
        self.init_beside(builder, other)
    }

    pub fn init_beside(
        self,
        builder: Builder,
        other: impl tracing_subscriber::Layer<tracing_subscriber::Registry> + Send + Sync,
    ) -> Guard {
        let others = tracing_subscriber::registry().with(other);
        if self.is_layered { builder.init_with(others) } else { builder.init() }.unwrap()
    }

    /// Ends `builder` beside a layer that reads no value, and so survives a bad one.
    pub fn init_alone(self, builder: Builder) -> Guard {
        self.init_beside(builder, tracing_subscriber::layer::Identity::new())
    }

    /// Installs a logger, runs `body`, and flushes.
    pub fn run(self, builder: Builder, body: impl FnOnce(&Logger)) -> Logger {
        let guard = self.init(builder);
        body(&guard);
        guard.clone()
    }
}

/// What `body` logs as JSON under `capture`. In each way, it must log the same and its panics.
#[track_caller]
pub fn captured(set_up: impl Fn(Builder) -> Builder, body: impl Fn()) -> String {
    thread_local! {
        static CALLS: Cell<u32> = const { Cell::new(0) };
    }
    let set_up = |builder: Builder| set_up(builder.clock(|| std::time::UNIX_EPOCH));
    // A child runs its test from the start, up to the call that it is for.
    let call = CALLS.replace(CALLS.get() + 1).to_string();
    let finished = match env::var("CALL") {
        Ok(wanted) if wanted != call => Vec::new(),
        _ => each_way_with(
            |command| _ = command.env("CALL", &call),
            |way| {
                let _guard = way.init_alone(set_up(way.builder()));
                body();
            },
        ),
    };
    let text = testing::capture(set_up(json()), body);
    for done in finished {
        let lines = done.stderr.lines().filter(|line| !line.contains(r#""message":"panicked""#));
        assert!(lines.eq(text.lines()), "{:?}:\n{}\n{text}", done.way, done.stderr);
    }
    text
}

pub struct Finished {
    pub way: Way,
    /// Without what the test harness printed.
    pub stdout: String,
    pub stderr: String,
}

/// Runs `body` in each way at once. Each process must end well.
#[track_caller]
pub fn each_way(body: impl FnOnce(Way)) -> Vec<Finished> {
    each_way_with(|_| (), body)
}

#[track_caller]
pub fn each_way_with(prepare: impl Fn(&mut Command), body: impl FnOnce(Way)) -> Vec<Finished> {
    let mut command =
        child(|| watched(|| body(WAYS[env::var("WAY").unwrap().parse::<usize>().unwrap()])));
    let start = |index: usize| {
        command.env("WAY", index.to_string()).stdout(Stdio::piped()).stderr(Stdio::piped());
        prepare(&mut command);
        let process = command.spawn().unwrap();
        (WAYS[index], thread::spawn(|| process.wait_with_output().unwrap()))
    };
    let running: Vec<_> = (0..WAYS.len()).map(start).collect();
    let finish = |(way, waiting): (Way, thread::JoinHandle<std::process::Output>)| {
        let output = waiting.join().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        assert!(output.status.success(), "{way:?}: {}: {stderr}", output.status);
        Finished { way, stdout: from_first_line(&stdout).to_owned(), stderr }
    };
    running.into_iter().map(finish).collect()
}

pub fn from_first_line(stdout: &str) -> &str {
    stdout.find('{').map_or("", |start| &stdout[start..])
}

/// Ends the process with 124 if `body` hangs. A failed assertion is printed, whatever the hook does.
fn watched(body: impl FnOnce()) {
    thread::spawn(|| {
        thread::sleep(HUNG);
        std::process::exit(124);
    });
    if let Err(payload) = catch_unwind(AssertUnwindSafe(body)) {
        eprintln!("{:?} {:?}", payload.downcast_ref::<String>(), payload.downcast_ref::<&str>());
        std::process::exit(1);
    }
}
