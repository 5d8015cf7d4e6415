//! Lines that are kept in a context, and written if something fails inside it.

use crate::harness::{Object, Ping, built, logfmt, logged, stderr_of, timeless, under};
use crate::scopes::Step;
use logevent::{Builder, Format, LogContext, LogEvent, Logger, Rewrite};
use logevent_tests::{child, formats, json_lines};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, UNIX_EPOCH};
use tracing::{Instrument, Span, debug, debug_span, trace, warn};
use tracing_subscriber::layer::SubscriberExt;

#[derive(LogContext)]
#[log(hold)]
struct Job<'a> {
    job: &'a str,
}

#[derive(LogEvent)]
#[log(level = "error")]
struct Failed;

fn job(job: &str) -> Span {
    Job { job }.span()
}

fn holding() -> Builder {
    logfmt().hold("debug")
}

#[test]
fn an_error_brings_the_steps_before_it_once_and_a_quiet_job_brings_none() {
    let text = logged(holding, || {
        Step { n: 0 }.emit();
        Object { name: "holds nothing" }.span().in_scope(|| Step { n: 0 }.emit());
        job("quiet").in_scope(|| {
            Step { n: 0 }.emit();
            warn!(target: "app", "slow");
        });
        let _job = job("a").entered();
        Step { n: 1 }.emit();
        trace!("refused by both");
        debug_span!("fetch", url = "/").in_scope(|| {
            log::debug!(target: "lib", "record");
            Ping.emit();
        });
        Failed.emit();
        Step { n: 2 }.emit();
        Failed.emit();
        Failed.emit();
    });
    let expected = [
        "level=warn logger=app msg=slow job=quiet",
        "level=info msg=ping job=a",
        "level=debug msg=step job=a n=1 held=true",
        "level=debug logger=lib msg=record job=a url=/ held=true",
        "level=error msg=failed job=a",
        "level=debug msg=step job=a n=2 held=true",
        "level=error msg=failed job=a",
        "level=error msg=failed job=a",
    ];
    assert_eq!(timeless(&text), expected);
}

#[test]
fn nothing_is_held_unless_asked_for() {
    for builder in [logfmt, || holding().hold("off")] {
        let text =
            logged(builder, || job("a").in_scope(|| _ = (Step { n: 1 }.emit(), Failed.emit())));
        assert_eq!(timeless(&text), ["level=error msg=failed job=a"]);
    }
}

#[test]
fn an_error_is_inside_every_job_around_it_but_not_inside_one_that_has_ended() {
    let text = logged(holding, || {
        let outer = job("outer").entered();
        job("ended").in_scope(|| Step { n: 0 }.emit());
        let inner = job("inner");
        inner.in_scope(|| Step { n: 1 }.emit());
        Step { n: 2 }.emit();
        inner.in_scope(|| _ = (Step { n: 3 }.emit(), Failed.emit()));
        drop(outer);
    });
    let expected = [
        "level=debug msg=step job=inner n=1 held=true",
        "level=debug msg=step job=outer n=2 held=true",
        "level=debug msg=step job=inner n=3 held=true",
        "level=error msg=failed job=inner",
    ];
    assert_eq!(timeless(&text), expected);
}

#[test]
fn tasks_that_interleave_never_mix() {
    let text = logged(holding, || {
        let task = |name: &'static str| async move {
            for n in 0..2 {
                Step { n }.emit();
                tokio::task::yield_now().await;
            }
            (name == "b").then(|| Failed.emit())
        };
        let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
        let tasks = ["a", "b", "c"].map(|name| runtime.spawn(task(name).instrument(job(name))));
        tasks.into_iter().for_each(|task| _ = runtime.block_on(task).unwrap());
    });
    let expected = [
        "level=debug msg=step job=b n=0 held=true",
        "level=debug msg=step job=b n=1 held=true",
        "level=error msg=failed job=b",
    ];
    assert_eq!(timeless(&text), expected);
}

#[test]
fn a_held_line_has_its_own_time_and_is_redacted_and_rewritten_as_any_other() {
    #[derive(LogEvent)]
    #[log(level = "debug")]
    struct Login {
        #[log(redact)]
        password: &'static str,
        token: &'static str,
        held: u8,
    }

    let seconds = AtomicU64::new(0);
    let builder = holding()
        .clock(move || UNIX_EPOCH + Duration::from_secs(seconds.fetch_add(1, Relaxed)))
        .rewrite("", |field| if field.key() == "token" { Rewrite::Drop } else { Rewrite::Keep });
    let text = logevent::testing::capture(builder, || {
        job("a")
            .in_scope(|| _ = (Login { password: "p", token: "t", held: 3 }.emit(), Failed.emit()));
    });
    let expected = "\
        time=1970-01-01T00:00:00.000Z level=debug msg=login job=a password=[redacted] fields.held=3 held=true\n\
        time=1970-01-01T00:00:01.000Z level=error msg=failed job=a\n";
    assert_eq!(text, expected);
}

#[test]
fn held_is_the_last_key_in_every_format_even_of_a_line_that_is_cut() {
    for (name, format) in formats() {
        let builder = || Logger::builder(format.clone()).hold("debug").max_line_bytes(300);
        let text = logged(builder, || {
            job("a").in_scope(|| {
                [1, 1000].into_iter().for_each(|len| debug!(zone = "z".repeat(len), "step"));
                Failed.emit();
            });
        });
        let ends_held =
            |line: &&str| line.ends_with(" held=true") || line.ends_with(r#","held":true}"#);
        assert_eq!(text.lines().filter(ends_held).count(), 2, "{name}: {text}");
        assert_eq!(text.matches("truncated").count(), 1, "{name}: {text}");
    }
}

/// What `body` logs in JSON, with a check that the counts add up.
fn json_of(builder: Builder, body: impl FnOnce()) -> Vec<serde_json::Value> {
    let (logger, out) = built(builder.format(Format::json()));
    under(tracing_subscriber::registry().with(logger.layer()), body);
    let (lines, stats) = (json_lines(&out.text()), logger.stats());
    assert_eq!((stats.written, stats.dropped, stats.truncated), (lines.len() as u64, 0, 0));
    lines
}

#[test]
fn the_oldest_lines_make_room_and_a_line_says_how_many() {
    for (builder, limit) in [(holding(), 64 << 10), (holding().hold_bytes(1000), 1000)] {
        let lines = json_of(builder, || {
            let _job = job("a").entered();
            (0..5000).for_each(|n| Step { n }.emit());
            Failed.emit();
        });
        let [warning, held @ .., _failed] = &lines[..] else { panic!("{lines:?}") };
        assert_eq!(
            (&warning["message"], &warning["job"]),
            (&"held lines were dropped".into(), &"a".into())
        );
        let kept = held.iter().map(|line| line["n"].as_u64().unwrap());
        assert!(kept.eq(warning["dropped"].as_u64().unwrap()..5000));
        let bytes: usize = held.iter().map(|line| line.to_string().len() + 1).sum();
        assert!((limit / 4 * 3..=limit).contains(&bytes), "{bytes} of {limit}");
    }
}

#[test]
fn only_the_bytes_that_are_held_count_towards_the_whole() {
    let (logger, out) = built(holding());
    under(tracing_subscriber::registry().with(logger.layer()), || {
        let jobs = Vec::from_iter((0..10_000).map(|_| job("a")));
        jobs.iter().for_each(|job| job.in_scope(|| Step { n: 1 }.emit()));
        jobs.iter().for_each(|job| job.in_scope(|| Failed.emit()));
    });
    assert_eq!(out.text().matches("held=true").count(), 10_000);
}

#[test]
fn all_jobs_together_hold_a_bounded_amount_and_the_oldest_job_gives_way() {
    let (filler, mut jobs) = ("x".repeat(60_000), Vec::new());
    let lines = json_of(holding(), || {
        for n in 0..400 {
            jobs.push(job(&n.to_string()));
            jobs[n].in_scope(|| debug!(filler, "step"));
        }
        jobs.drain(..).for_each(|job| job.in_scope(|| Failed.emit()));
    });
    let jobs_with = |message| {
        Vec::from_iter(
            lines
                .iter()
                .filter(|it| it["message"] == message)
                .map(|it| it["job"].as_str().unwrap().parse::<usize>().unwrap()),
        )
    };
    let (lost, kept) = (jobs_with("held lines were dropped"), jobs_with("step"));
    assert!((270..=(16 << 20) / filler.len()).contains(&kept.len()), "{}", kept.len());
    assert!(lost.into_iter().chain(kept).eq(0..400));
}

#[test]
fn at_the_cap_the_oldest_lines_go_whichever_job_has_them() {
    let filler = "x".repeat(20_000);
    let lines = json_of(holding(), || {
        let jobs = Vec::from_iter((0..400).map(|_| job("a")));
        (0..1200).for_each(|n: usize| jobs[n % 400].in_scope(|| debug!(n, filler)));
        jobs.iter().for_each(|job| job.in_scope(|| Failed.emit()));
    });
    let numbers = |key| Vec::from_iter(lines.iter().filter_map(|line| line[key].as_u64()));
    let (mut kept, lost) = (numbers("n"), numbers("dropped").iter().sum::<u64>());
    kept.sort_unstable();
    assert!(kept.into_iter().eq(lost..1200) && (360..375).contains(&lost), "{lost}");
}

#[test]
fn a_target_that_is_turned_down_is_held_only_by_name() {
    let held = |filter: &str, hold: &str| {
        let (logger, out) = built(logfmt().hold(hold));
        logger.set_filter(filter).unwrap();
        let program = || {
            let _job = job("a").entered();
            debug!(target: "app", "app");
            debug!(target: "vault::http", "http");
            debug!(target: "vault::api", "api");
            tracing::error!(target: "app", "failed");
        };
        under(tracing_subscriber::registry().with(logger.layer()), program);
        assert_eq!(out.text(), logged(|| logfmt().filter(filter).hold(hold), program));
        crate::filters::messages("logfmt", &out.text()).replace(" failed", "")
    };
    for (filter, hold, expected) in [
        ("info,vault=off", "debug", "app"),
        ("info,vault=warn", "debug", "app"),
        ("warn,vault=warn", "debug", "app"),
        ("info,va*=error", "trace", "app"),
        ("off,app=info", "debug", "app"),
        ("warn,app=info", "debug", "app http api"),
        ("vault=off,vault::api=info", "debug", "app api"),
        ("info,vault=off", "debug,vault::http=debug", "app http"),
        ("info,vault::http=off", "vault=debug", "api"),
    ] {
        assert_eq!(held(filter, hold), expected, "{filter} holding {hold}");
    }
}

#[test]
fn a_panic_brings_the_held_lines_and_a_variable_turns_them_on() {
    let mut command = child(|| {
        let _guard = logfmt().from_env().init().unwrap();
        let outcome = std::panic::catch_unwind(|| {
            let _job = job("a").entered();
            (0..200).for_each(|n| Step { n }.emit());
            panic!("out of tea");
        });
        assert!(outcome.is_err());
    });
    let lines = timeless(&stderr_of(command.env("LOG_HOLD", "debug")));
    let (panic, steps) = lines.split_last().unwrap();
    assert!(
        steps
            .iter()
            .cloned()
            .eq((0..200).map(|n| format!("level=debug msg=step job=a n={n} held=true"))),
        "{steps:?}"
    );
    assert!(panic.ends_with(r#"error="out of tea""#), "{panic}");
}
