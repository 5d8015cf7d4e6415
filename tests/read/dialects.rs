//! The lines of other programs' loggers, and the prefixes of other collectors.

use crate::*;
use logevent::read::{Reader, Record};
use logevent_tests::seeded;
use proptest::prelude::*;

/// `level|time|logger|caller|message|key=value,…`, with `T` for the time that most lines here have.
fn reading(line: &Line) -> String {
    let time = line.time().map(|it| jiff::Timestamp::try_from(it).unwrap().to_string());
    let time = time.unwrap_or_default().replace("2025-06-07T08:09:10", "T");
    let fields = Vec::from_iter(line.fields().map(|(key, value)| format!("{key}={value}")));
    let [level, logger, caller] =
        [line.level_name(), line.logger(), line.caller()].map(Option::unwrap_or_default);
    [level, &time, logger, caller, line.message(), &fields.join(",")].join("|")
}

/// `@` stands for that time in RFC 3339.
fn dated(text: &str) -> String {
    text.replace('@', "2025-06-07T08:09:10Z")
}

#[rustfmt::skip]
const LINES: &[(&str, &str)] = &[
    // zap's console and Istio
    ("@\tINFO\tStarting", "info|TZ|||Starting|"),
    ("@\tERROR\tsetup\tcmd/main.go:7\tNo config\t{\"error\": \"gone\", \"n\": 2}", "error|TZ|setup|cmd/main.go:7|No config|error=gone,n=2"),
    ("@\tDEBUG\tgot {\"a\": 1} back\t{\"b\": 2}", "debug|TZ|||got {\"a\": 1} back|b=2"),
    ("@\tLEVEL(-3)\tpool\tidle", "trace|TZ|pool||idle|"),
    ("@\tDPANIC\tbad\t{\"a\": [1]}", "fatal|TZ|||bad|a=[1]"),
    ("1.7492837505e+09\tINFO\tup", "info|T.5Z|||up|"),
    ("1.7492837505e+12\tINFO\tup", "info|T.5Z|||up|"),
    ("2025-06-07T10:09:10.000+0200    WARN    cache   Cache is cold   {\"size\": 0}", "warn|TZ|cache||Cache is cold|size=0"),
    ("@ INFO Cache is warm {\"size\": 9}", "info|TZ|||Cache is warm|size=9"),
    ("@\twarn\tads\tpush was slow\tpeer=web 1 took=2s", "warn|TZ|ads||push was slow|peer=web 1,took=2s"),
    ("@\tinfo\tFLAG: --port=\"80\"", "info|TZ|||FLAG: --port=\"80\"|"),
    ("@\tinfo\tads\tpushed\tlevel=2", "info|TZ|ads||pushed|level=2"),
    // zerolog and logrus
    ("@ WRN pkg/a.go:3 > use a=b here error=\"no way\" tags=[\"x y\"] z=", "warn|TZ||pkg/a.go:3|use a=b here|error=no way,tags=[x y],z="),
    ("8:09AM FTL gave up n=3", "fatal||||gave up|clock=8:09AM,n=3"),
    ("<nil> ??? hello", "||||hello|"),
    ("ERRO[0012] Lost the lease            holder=b", "error||||Lost the lease|uptime=0012,holder=b"),
    ("WARN[@] Slow", "warn|TZ|||Slow|"),
    // tracing
    ("@  INFO app::db: open path=\"a b=c\" kind=Disk { a: 1 } ok=true", "info|TZ|app::db||open|path=a b=c,kind=Disk { a: 1 },ok=true"),
    ("@ ERROR job{id=7 why=too old}:step: app: failed: timeout", "error|TZ|app||failed: timeout|id=7,why=too old,span=job:step"),
    ("@ DEBUG one job:step: app: src/a.rs:9: n=1", "debug|TZ|app|src/a.rs:9||n=1,span=one job:step"),
    ("@  WARN app: error: no disk", "warn|TZ|app||error: no disk|"),
    ("@  INFO main ThreadId(01) run: app::a: hi", "info|TZ|app::a||hi|threadName=main,threadId=ThreadId(01),span=run"),
    ("[   12.5s] TRACE proxy: tick", "trace||proxy||tick|uptime=12.5s"),
    (" INFO app: no clock", "info||app||no clock|"),
    ("\x1b[2m@\x1b[0m \x1b[33m WARN\x1b[0m \x1b[2mapp:\x1b[0m low \x1b[3mn\x1b[0m=1", "warn|TZ|app||low|n=1"),
    // Other text
    ("2025-06-07 08:09:10.250000 C | mon: no quorum: 1 of 3", "fatal|T.25Z|mon||no quorum: 1 of 3|"),
    ("[WARNING] plugin/health: slow a=b", "warn||||plugin/health: slow a=b|"),
    ("2025/06/07 08:09:10 [error] 7#7: refused", "error|TZ|||7#7: refused|"),
    ("[@ WARN  app::net] retrying", "warn|TZ|app::net||retrying|"),
    ("[2025-06-07 08:09:10.000][15][warning][config] stale", "warn|TZ|||[15][warning][config] stale|"),
    ("2025-06-07 08:09:10,500 - kopf - ERROR - no", "error|T.5Z|||- kopf - ERROR - no|"),
    ("2025/06/07 08:09:10 error reading is a message", "|TZ|||error reading is a message|"),
    // JSON
    (r#"{"level":50,"time":1749283750000,"pid":1,"msg":"m"}"#, "error|TZ|||m|pid=1"),
    (r#"{"level":"warn","time":"@"}"#, "warn|TZ||||"),
    (r#"{"log":{"level":"error"},"timestamp":"@","message":"m"}"#, "error|TZ|||m|log={}"),
    (r#"{"timestamp":"@","level":"WARN","fields":{"message":"m","n":1},"target":"app"}"#, "warn|TZ|app||m|n=1"),
    (r#"{"ts":1749283750000,"lvl":"dbug","msg":"m"}"#, "debug|TZ|||m|"),
    (r#"{"ts":1749283750000,"msg":"m","level":"warn"}"#, "warn|TZ|||m|"),
    (r#"{"ts":1749283750,"msg":"m"}"#, "|TZ|||m|"),
    (r#"{"level":"audit","msg":"m"}"#, "||||m|level=audit"),
    (r#"{"level":"info","msg":"m","time":12}"#, "info||||m|time=12"),
    (r#"{"levelname":"INFO","message":"m","ratio":NaN},"#, "info||||m|ratio=NaN"),
    // key=value
    ("t=2025-06-07T09:09:10+0100 lvl=eror msg=m", "error|TZ|||m|"),
    ("ts=@ caller=a.go:1 level=info event=joined", "info|TZ||a.go:1|joined|"),
    ("level=info msg=m alone a=1", "info||||m|alone=,a=1"),
];

#[test]
fn each_dialect_gives_its_header_and_its_fields() {
    for (text, expected) in LINES {
        assert_eq!(reading(&parsed(&dated(text))), *expected, "{text}");
    }
}

#[test]
fn klogr_quotes_its_keys() {
    let line = parsed(r#"E0607 08:09:10.000000 1 a.go:1] app/sync "msg"="m" "error"="no" "n"=1"#);
    assert_eq!((line.logger(), line.message()), (Some("app/sync"), "m"));
    assert_eq!((line.error().unwrap().text(), keys(&line)), ("no", vec!["error", "n"]));
}

#[test]
fn a_time_is_read_in_any_common_form() {
    for form in [
        "2025-06-07 08:09:10",
        "2025-06-07T08:09:10",
        "2025-06-07 08:09:10,000",
        "2025-06-07 03:09:10 -05:00",
        "2025-06-07 10:09:10 +0200 CEST m=+0.1",
        "2025/06/07 08:09:10 UTC",
        "07/Jun/2025:09:09:10 +0100",
        "Sat, 07 Jun 2025 08:09:10 GMT",
        "Sat Jun  7 08:09:10 2025",
        "1749283750",
        "1749283750000000",
    ] {
        for text in [
            format!(r#"{{"level":"info","time":"{form}","msg":"m"}}"#),
            format!(r#"level=info ts="{form}" msg=m"#),
        ] {
            assert_eq!(reading(&parsed(&text)), "info|TZ|||m|", "{text}");
        }
    }
}

fn records(input: &str) -> Vec<Record> {
    Reader::new(input.as_bytes()).map(Result::unwrap).collect()
}

#[test]
fn a_prefix_is_a_source_and_changes_nothing_else() {
    for (prefix, source) in [
        ("[pod/web-0/app] ", "pod/web-0/app"),
        ("web-0 app ", "web-0 app"),
        ("shop web-0 app ", "shop web-0 app"),
        ("\x1b[32mweb-0\x1b[0m \x1b[36mapp\x1b[0m ", "web-0 app"),
        ("web-0 app 06-07 08:09:10 ", "web-0 app"),
        ("web-1    | ", "web-1"),
        ("db | ", "db"),
    ] {
        for (text, expected) in LINES {
            let found = records(&format!("{prefix}{}\n{prefix}\tat main.go:1\n", dated(text)));
            assert_eq!(found[0].line().map(reading).as_deref(), Some(*expected), "{prefix}{text}");
            assert_eq!((found[1].text(), found[1].source()), ("\tat main.go:1", Some(source)));
        }
    }
}

#[test]
fn a_pod_that_writes_only_text_has_a_prefix_like_the_pod_before_it() {
    for log in ["a-0 app level=info msg=m\nb-0 app ready", "a | level=info msg=m\nb | ready"] {
        assert_eq!(records(log)[1].text(), "ready");
    }
}

#[test]
fn words_before_other_text_are_no_prefix() {
    for text in ["created by main.run in goroutine 1", "unable to parse {\"a\":1}", "NAME | AGE"] {
        let found = records(text);
        assert_eq!((found[0].text(), found[0].source()), (text, None));
    }
}

#[test]
fn the_journal_dates_a_line_and_makes_a_line_of_a_bare_message() {
    for stamp in ["Jun 07 08:09:10", "2025-06-07T08:09:10+0000", "Sat 2025-06-07 08:09:10 UTC"] {
        let log = format!("{stamp} n1 agent[7]: level=warn msg=m\n{stamp} n1 systemd[1]: Up.");
        let found = records(&log);
        let [first, second] = [0, 1].map(|at| found[at].line().unwrap());
        assert_eq!((first.level_name(), found[0].source()), (Some("warn"), Some("n1 agent[7]")));
        assert_eq!((second.level_name(), second.message()), (None, "Up."));
        let time = jiff::Timestamp::try_from(first.time().unwrap()).unwrap();
        assert!(time.to_string().ends_with("-06-07T08:09:10Z"), "{time}");
    }
}

#[test]
fn fluent_bit_and_stern_wrap_a_line_in_json() {
    let log = r#"{"date":1749283750.0,"log":"level=info msg=a","kubernetes":{"pod_name":"web-0"}}
{"message":"\u001b[1mlevel\u001b[0m=info msg=b","podName":"web-0","containerName":"app"}"#;
    let found = records(log);
    let read = |at: usize| (found[at].source().unwrap(), reading(found[at].line().unwrap()));
    assert_eq!(read(0), ("web-0", "info|TZ|||a|".into()));
    assert_eq!(read(1), ("web-0 app", "info||||b|".into()));
}

#[test]
fn a_local_time_takes_its_zone_from_the_collector() {
    for local in ["0607 13:54:10", "0606 22:09:10", "0607 08:09:10"] {
        let found = records(&format!("2025-06-07T08:09:11.000000001Z I{local}.000000 1 a.go:1] m"));
        assert_eq!(reading(found[0].line().unwrap()), "info|TZ||a.go:1|m|");
    }
}

#[test]
fn zero_bytes_and_lone_carriage_returns_end_a_line() {
    let texts = |log: &str| Vec::from_iter(records(log).iter().map(|it| it.text().to_owned()));
    assert_eq!(texts("a\rb\r"), ["a", "b"]);
    assert_eq!(texts("a\nb\rc\n"), ["a", "b\rc"]);
    let found = records(&format!("a\ncut sho{}b\n", "\0".repeat(9 << 20)));
    assert_eq!((found[1].text(), found[2].text(), found[2].line_number()), ("cut sho", "b", 2));
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn a_damaged_line_of_any_dialect_is_kept_whole(
        line: prop::sample::Index,
        cuts: [prop::sample::Index; 2],
        junk in "[é\"\\\\{}\\[\\]:= \t|ux1]{0,4}",
    ) {
        let text = dated(line.get(LINES).0).replace('\x1b', "");
        let [start, end] = cuts.map(|it| it.index(text.len() + 1));
        let damaged = format!("{}{junk}{}", &text[..start], &text[end..]);
        if let Ok(line) = Line::parse(&damaged) {
            prop_assert_eq!(line.text(), &damaged);
            reading(&line);
        }
        prop_assert!(records(&damaged).iter().all(|it| damaged.ends_with(it.text())));
    }
}
