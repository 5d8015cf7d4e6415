//! What is timed.

use crate::reconcile;
use crate::setup::Setup::{
    self, Appender, BesideLayer, Buffered, Controller, Holding, Layer, Logevent, Nothing, Scoped,
    Slog, TracingSubscriber, TracingSubscriberBesideLayer,
};
use crate::setup::{APPENDED, Installed};
use crate::shapes::{self, Shape};
use crate::workload::{LINE, OFFERING, Offering, RECONCILE, Reconcile, Varied};
use logevent::{LogContext, LogEvent};
use std::hint::black_box;
use std::io::Seek;
use std::sync::atomic::Ordering;
use std::sync::{Barrier, LazyLock};
use std::thread;
use std::time::{Instant, SystemTime};
use tracing::Span;

pub struct Case {
    pub name: &'static str,
    pub setup: Setup,
    /// Does the work so many times, and gives the nanoseconds of one.
    pub run: fn(&Installed, u32) -> f64,
    pub round: u32,
    /// A long case runs only in every so many rounds.
    pub every: usize,
}

const fn case(name: &'static str, setup: Setup, run: fn(&Installed, u32) -> f64) -> Case {
    Case { name, setup, run, round: 1024, every: 1 }
}

const fn long(name: &'static str, setup: Setup, run: fn(&Installed, u32) -> f64) -> Case {
    Case { name, setup, run, round: 50_000, every: 10 }
}

const JSON: Setup = Logevent("karpenter");

pub fn all() -> impl Iterator<Item = &'static Case> {
    CASES.iter().chain(SHAPES)
}

const CASES: &[Case] = &[
    case("reconcile/logevent", Controller, |_, n| time(n, reconcile::logevent)),
    case("reconcile/logevent-beside-layer", BesideLayer, |_, n| time(n, reconcile::logevent)),
    case("reconcile/logevent-plain", JSON, |_, n| time(n, reconcile::tracing)),
    case("reconcile/slog-json", Slog, |it, n| {
        time(n, || reconcile::slog(it.slog.as_ref().unwrap()))
    }),
    case("reconcile/tracing-subscriber", TracingSubscriber, |_, n| time(n, reconcile::tracing)),
    case("reconcile/tracing-beside-layer", TracingSubscriberBesideLayer, |_, n| {
        time(n, reconcile::tracing)
    }),
    case("context/floor", Nothing, floor),
    case("context/logevent", JSON, typed),
    case("context/logevent-second-place", JSON, |_, n| {
        offering().typed();
        context().span().in_scope(|| time(n, || offering().emit()))
    }),
    case("context/logevent-klog", Logevent("klog"), typed),
    case("context/logevent-logfmt", Logevent("logfmt"), typed),
    case("context/logevent-kube-json", Logevent("kube-json"), typed),
    case("context/logevent-logrus", Logevent("logrus"), typed),
    case("context/logevent-layer", Layer, typed),
    case("context/logevent-plain", JSON, plain),
    case("context/logevent-inline", JSON, |_, n| {
        context().span().in_scope(|| time(n, || offering().inline()))
    }),
    case("context/logevent-layer-plain", Layer, plain),
    case("context/slog-json", Slog, |it, n| with_slog(it, |log| time(n, || offering().slog(log)))),
    case("context/tracing-subscriber", TracingSubscriber, |_, n| {
        context().tracing_span().in_scope(|| time(n, || offering().tracing()))
    }),
    case("new-context/logevent", JSON, new_context),
    case("new-context/logevent-layer", Layer, new_context),
    case("new-context/slog-json", Slog, |it, n| {
        time(n, || with_slog(it, |log| offering().slog(log)))
    }),
    case("new-context/tracing-subscriber", TracingSubscriber, |_, n| {
        time(n, || context().tracing_span().in_scope(|| offering().tracing()))
    }),
    case("varied/logevent", JSON, |_, n| context().span().in_scope(|| varied(n, Varied::emit))),
    case("varied/serde_json", Nothing, serde_json),
    case("varied/slog-json", Slog, |it, n| with_slog(it, |log| varied(n, |event| event.slog(log)))),
    case("varied/tracing-subscriber", TracingSubscriber, |_, n| {
        context().tracing_span().in_scope(|| varied(n, Varied::tracing))
    }),
    case("filtered/logevent", JSON, |_, n| filtered(n, Offering::unwanted)),
    case("filtered/logevent-built", JSON, |_, n| filtered(n, Offering::unwanted_built)),
    case("filtered/logevent-inline", JSON, |_, n| filtered(n, Offering::unwanted_inline)),
    case("filtered/tracing", JSON, |_, n| filtered(n, Offering::unwanted_tracing)),
    case("scopes/outside", Scoped, |_, n| {
        context().span().in_scope(|| filtered(n, Offering::if_wanted))
    }),
    case("scopes/outside-plain", Scoped, |_, n| {
        context().span().in_scope(|| filtered(n, Offering::tracing))
    }),
    case("scopes/written", JSON, |_, n| eight_to_a_context(n)),
    case("scopes/buffered", Buffered, |it, n| {
        into_file(it, n, || (eight_to_a_context(n), flush(it)).0)
    }),
    case("scopes/held", Holding, |_, n| eight_to_a_context(n)),
    case("enter-exit/logevent", JSON, |_, n| enter_exit(n, &context().span())),
    case("enter-exit/logevent-layer", Layer, |_, n| enter_exit(n, &context().span())),
    case("enter-exit/tracing-subscriber", TracingSubscriber, |_, n| {
        enter_exit(n, &context().tracing_span())
    }),
    long("p99/timer", Nothing, |_, n| p99(n, || ())),
    long("p99/logevent", JSON, |_, n| context().span().in_scope(|| p99(n, || offering().typed()))),
    long("p99/slog-json", Slog, |it, n| with_slog(it, |log| p99(n, || offering().slog(log)))),
    long("p99/tracing-subscriber", TracingSubscriber, |_, n| {
        context().tracing_span().in_scope(|| p99(n, || offering().tracing()))
    }),
    long("two-threads/logevent", JSON, |it, n| threads(2, n, |n| typed(it, n), || ())),
    long("two-threads/slog-json", Slog, |it, n| {
        threads(2, n, |n| with_slog(it, |log| time(n, || offering().slog(log))), || ())
    }),
    long("two-threads/tracing-subscriber", TracingSubscriber, |_, n| {
        let work = |n| context().tracing_span().in_scope(|| time(n, || offering().tracing()));
        threads(2, n, work, || ())
    }),
    long("file/logevent", Buffered, |it, n| buffered(it, 1, n)),
    long("file/tracing-appender", Appender, |it, n| appender(it, 1, n)),
    long("file-two-threads/logevent", Buffered, |it, n| buffered(it, 2, n)),
    long("file-two-threads/tracing-appender", Appender, |it, n| appender(it, 2, n)),
];

macro_rules! beside_serde_json {
    ($($name:literal $shape:ident,)*) => {&[
        case("shape/bare", JSON, shape::<shapes::Bare>),
        $(
            case(concat!("shape/", $name), JSON, shape::<shapes::$shape>),
            case(concat!("shape/", $name, "/serde_json"), Nothing, serialized::<shapes::$shape>),
        )*
    ]};
}

const SHAPES: &[Case] = beside_serde_json! {
    "flat" Flat,
    "error" Error,
    "nested" Nested,
    "serde" Serde,
    "list" List,
    "numbers" Numbers,
    "map" Map,
    "display" Displayed,
    "keyed" WithKey,
    "long" Long,
    "escaped" Escaped,
    "non-ascii" NonAscii,
    "hiding" Hiding,
};

#[inline(always)]
fn offering() -> &'static Offering {
    black_box(&OFFERING)
}

#[inline(always)]
fn context() -> &'static Reconcile {
    black_box(&RECONCILE)
}

#[inline(always)]
fn time(count: u32, mut work: impl FnMut()) -> f64 {
    let start = Instant::now();
    (0..count).for_each(|_| work());
    start.elapsed().as_nanos() as f64 / f64::from(count)
}

/// What no logger can avoid: read the clock, and copy the finished line.
fn floor(_: &Installed, count: u32) -> f64 {
    let mut out = Vec::with_capacity(4096);
    time(count, || {
        black_box(SystemTime::now());
        out.clear();
        out.extend_from_slice(black_box(LINE).as_bytes());
        black_box(&out);
    })
}

fn typed(_: &Installed, count: u32) -> f64 {
    context().span().in_scope(|| time(count, || offering().typed()))
}

fn plain(_: &Installed, count: u32) -> f64 {
    context().span().in_scope(|| time(count, || offering().tracing()))
}

fn new_context(_: &Installed, count: u32) -> f64 {
    time(count, || context().span().in_scope(|| offering().typed()))
}

fn eight_to_a_context(count: u32) -> f64 {
    time(count / 8, || context().span().in_scope(|| (0..8).for_each(|_| offering().typed()))) / 8.0
}

fn shape<S: Shape>(_: &Installed, count: u32) -> f64 {
    let event = S::sample();
    context().span().in_scope(|| time(count, || black_box(&event).emit()))
}

fn serialized<S: Shape>(_: &Installed, count: u32) -> f64 {
    let (event, mut out) = (S::sample(), Vec::with_capacity(4096));
    time(count, || {
        out.clear();
        serde_json::to_writer(&mut out, black_box(&event)).unwrap();
        black_box(&out);
    })
}

fn with_slog<R>(installed: &Installed, work: impl FnOnce(&slog::Logger) -> R) -> R {
    work(&context().slog(installed.slog.as_ref().unwrap()))
}

fn varied(count: u32, mut log: impl FnMut(&Varied)) -> f64 {
    static SAMPLES: LazyLock<Vec<Varied>> = LazyLock::new(Varied::samples);
    let mut samples = SAMPLES.iter().cycle();
    time(count, || log(samples.next().unwrap()))
}

fn serde_json(_: &Installed, count: u32) -> f64 {
    let mut out = Vec::with_capacity(4096);
    varied(count, |event| {
        out.clear();
        event.serde_json(context(), &mut out);
        black_box(&out);
    })
}

/// Eight to a turn of the loop, which would otherwise cost as much as the check.
fn filtered(count: u32, log: impl Fn(&Offering)) -> f64 {
    time(count * 8, || (0..8).for_each(|_| log(offering()))) / 8.0
}

fn enter_exit(count: u32, span: &Span) -> f64 {
    time(count, || drop(black_box(span).enter()))
}

fn p99(count: u32, mut work: impl FnMut()) -> f64 {
    let mut each: Vec<f64> = (0..count).map(|_| time(1, &mut work)).collect();
    *each.select_nth_unstable_by(count as usize * 99 / 100, f64::total_cmp).1
}

/// Shares `count` events among threads, and gives the wall time of one, `drain` included.
fn threads(
    threads: u32,
    count: u32,
    work: impl Fn(u32) -> f64 + Sync,
    drain: impl FnOnce(),
) -> f64 {
    let ready = Barrier::new(threads as usize);
    let start = thread::scope(|scope| {
        for _ in 1..threads {
            scope.spawn(|| (ready.wait(), work(count / threads)));
        }
        ready.wait();
        let start = Instant::now();
        work(count / threads);
        start
    });
    drain();
    start.elapsed().as_nanos() as f64 / f64::from(count)
}

/// Gives the figure of `work`, which must get `count` lines into the file.
fn into_file(installed: &Installed, count: u32, work: impl FnOnce() -> f64) -> f64 {
    let (mut file, nanos) = (installed.file.as_ref().unwrap(), work());
    assert!(file.stream_position().unwrap() > u64::from(count) * 500, "lines are missing");
    file.set_len(0).and_then(|()| file.rewind()).unwrap();
    nanos
}

fn to_file(installed: &Installed, thread_count: u32, count: u32, drain: impl FnOnce()) -> f64 {
    into_file(installed, count, || {
        threads(thread_count, count, |count| typed(installed, count), drain)
    })
}

fn flush(installed: &Installed) {
    installed.guard.as_ref().unwrap().flush().unwrap();
}

fn buffered(installed: &Installed, threads: u32, count: u32) -> f64 {
    to_file(installed, threads, count, || flush(installed))
}

fn appender(installed: &Installed, threads: u32, count: u32) -> f64 {
    APPENDED.store(0, Ordering::Release);
    to_file(installed, threads, count, || {
        while APPENDED.load(Ordering::Acquire) < u64::from(count) {
            thread::yield_now();
        }
    })
}
