//! What stays of a value whose Secret is hidden, and what is no Secret at all.

use crate::line;
use crate::outputs::published_under;
use crate::sources::{self, CANARY, ENCODED, Login, refusal, secret};
use k8s_openapi::api::core::v1::{ConfigMap, Pod};
use kube::core::Status;
use logevent::{Diff, Format, LogContext, LogEvent, Logger, Rewrite, testing};
use metrics_exporter_prometheus::PrometheusBuilder;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde::Serialize;
use serde_json::{Value, json};
use tracing::level_filters::LevelFilter;
use tracing_subscriber::prelude::*;

#[derive(LogEvent)]
struct Applied<'a, T: Serialize> {
    #[log(serde)]
    object: &'a T,
}

fn serialized(object: &impl Serialize) -> Value {
    line(|| Applied { object }.emit())["object"].take()
}

fn logged(text: &str) -> String {
    line(|| logevent::info!("{text}"))["message"].as_str().unwrap().to_owned()
}

#[test]
fn a_secret_keeps_its_name_and_its_keys() {
    let mut secret = secret();
    secret.metadata.annotations.as_mut().unwrap().pop_last();
    let metadata = json!({"name": "db-login", "namespace": "shop", "annotations": {"a-tool/backup": "[redacted]"}});
    let expected = json!({
        "apiVersion": "v1", "kind": "Secret", "metadata": metadata,
        "data": {"password": "[redacted]"}, "stringData": {"token": "[redacted]"},
    });
    assert_eq!(serialized(&secret), expected);
    assert_eq!(
        logged(&serde_json::to_string(&secret).unwrap()).parse::<Value>().unwrap(),
        expected
    );

    let debug = logged(&format!("{secret:?}"));
    assert!(
        debug.starts_with(r#"Secret { data: Some({"password": ByteString([redacted])}), "#),
        "{debug}"
    );
    assert!(debug.contains(r#"name: Some("db-login")"#), "{debug}");
    assert!(debug.ends_with(r#"Some({"token": "[redacted]"}), type_: None }"#), "{debug}");
}

#[test]
fn text_keeps_all_but_the_value() {
    let cases = [
        (
            "spec.pin: Invalid value: 1234: too short",
            "spec.pin: Invalid value: [redacted]: too short",
        ),
        (
            r#"[a.b: Duplicate value: "x", a.c: Not found: "y"]"#,
            "[a.b: Duplicate value: [redacted], a.c: Not found: [redacted]]",
        ),
        (
            "spec: Forbidden: no\n@@ -1 +1 @@\n-x\n+y\n: Invalid",
            "spec: Forbidden: no\n[redacted]\n: Invalid",
        ),
        (
            "0: spec: Forbidden: no\n   @@ -1 +1 @@\n   -x\n   +y\n1: refused",
            "0: spec: Forbidden: no\n[redacted]\n1: refused",
        ),
        (
            "├─▶ spec: Forbidden: no\n│     core.PodSpec{\n│   - x\n╰─▶ refused",
            "├─▶ spec: Forbidden: no\n[redacted]\n╰─▶ refused",
        ),
        (
            "kind: Secret # db\ndata:\n# old: x\n  p: y\n",
            "kind: Secret # db\ndata:\n#[redacted]\n  p: [redacted]\n",
        ),
        ("applying kind: Secret\ndata:\n  p: x", "applying kind: Secret\ndata:\n  p: [redacted]"),
        ("applying data:\n  p: x\nkind: Secret", "applying data:\n  p: [redacted]\nkind: Secret"),
        (
            " kind: Secret\n data:\n-  p: x\n+  p: y\n",
            " kind: Secret\n data:\n-  p: [redacted]\n+  p: [redacted]\n",
        ),
        (
            "{kind: Secret, data: {p: eA+/==, q: 1}}",
            "{kind: Secret, data: {p: [redacted], q: [redacted]}}",
        ),
        (
            r#"ConfigMap "k3y-k3y!" is invalid: data[k3y-k3y!]: Invalid value: "k3y-k3y!": bad"#,
            r#"ConfigMap "[redacted]" is invalid: data[[redacted]]: Invalid value: [redacted]: bad"#,
        ),
        (
            r#"spec.schedule: Invalid value: "k3y-k3y! *": no int in k3y-k3y!: parsing "k3y-k3y!""#,
            r#"spec.schedule: Invalid value: [redacted]: no int in [redacted]: parsing "[redacted]""#,
        ),
        (
            r#"InvalidObject { error: "Invalid type string \"x\". Expected a map" }"#,
            r#"InvalidObject { error: "Invalid type [redacted]. Expected a map" }"#,
        ),
        ("map: map[value:x] does not contain a key", "map: [redacted] does not contain a key"),
        ("(amqp://u:p@a:1/v, redis://:p@b)", "(amqp://u:[redacted]@a:1/v, redis://:[redacted]@b)"),
        (
            "mysql://u@server:p@h/db?Pwd=p&x=1",
            "mysql://u@server:[redacted]@h/db?Pwd=[redacted]&x=1",
        ),
        (
            "- data:\n    a: x\n  kind: Secret\n- data:\n    b: y\n  kind: ConfigMap\n",
            "- data:\n    a: [redacted]\n  kind: Secret\n- data:\n    b: y\n  kind: ConfigMap\n",
        ),
    ];
    for (text, expected) in cases {
        assert_eq!(logged(text), expected);
    }
    let error = refusal(r#"Db "d" is invalid: spec.password: Invalid value: "x": too short"#);
    let text = logged(&error.to_string());
    assert_eq!(
        text.matches("spec.password: Invalid value: [redacted]: too short").count(),
        2,
        "{text}"
    );
}

#[test]
fn what_is_no_secret_comes_out_whole() {
    let config: ConfigMap = serde_json::from_value(json!({
        "metadata": {"name": "secret", "annotations": {"a": "b"}},
        "data": {"kind": "x", "password": "none"}, "binaryData": {"logo": ENCODED},
    }))
    .unwrap();
    let pod: Pod = serde_json::from_value(json!({
        "metadata": {"annotations": {"a": "b"}, "ownerReferences": [{"kind": "Secret", "name": "db"}]},
        "spec": {"containers": [{"name": "a", "envFrom": [{"secretRef": {"name": "db"}}]}]},
    }))
    .unwrap();
    let [config_json, pod_json] = [json!(config), json!(pod)];
    assert_eq!([serialized(&config), serialized(&pod)], [config_json.clone(), pod_json.clone()]);
    assert_eq!(serialized(&config_json), config_json);

    let made =
        [format!("{config:?}"), format!("{pod:#?}"), config_json.to_string(), pod_json.to_string()];
    let written = [
        "the Secret db has no secret: try again (data: 1)",
        r#"secrets "db" not found"#,
        r#"reading config: Not found: "/etc/app""#,
        "parsing the port: Invalid value: 70000",
        r#"config error: Invalid value: "fast" for --mode"#,
        r#"{"data":{"x":1},"type":"click"}"#,
        r#"invalid type: string "x", expected u8 at line 1 column 3"#,
        "https://example.com:8443/a?to=ops@example.com ssh://git@host:org/repo@v1",
        "docker://nginx:1.27@sha256:ab http://[::1]:80/a@b s3://bucket/a:b@c",
        "Forbidden: quota exceeded\n  used: 3",
        "data:\n  a: b\nkind: ConfigMap\n",
    ];
    for text in made.iter().map(String::as_str).chain(written) {
        assert_eq!(logged(text), text);
    }
}

#[test]
fn what_is_past_the_limit_still_tells_whether_it_is_a_secret() {
    let cut = |kind: &str| {
        let long = "k3y".repeat(10_000);
        let json = format!(r#"{{"metadata":{{"annotations":{{"a":"{long}"}}}},"kind":"{kind}"}}"#);
        let yaml = format!("data:\n  a: {long}\nkind: {kind}\n");
        testing::capture(Logger::builder(Format::json()).max_line_bytes(1024), || {
            tracing::info!("{json}");
            tracing::info!(%yaml);
            tracing::info!(error = %yaml);
        })
    };
    assert!(!cut("Secret").contains("k3y"));
    assert_eq!(cut("ConfigMap").lines().filter(|it| it.contains("k3y")).count(), 3);
}

#[test]
fn kubes_lines_keep_their_sense() {
    let message = |target, text: String| {
        let line = line(|| match target {
            "client" => tracing::warn!(target: "kube_client::client", "{text}"),
            _ => tracing::warn!(target: "kube_runtime::watcher", "{text}"),
        });
        line["message"].as_str().unwrap().to_owned()
    };
    let error = serde_json::from_str::<u8>(r#""a, expected k3y""#).unwrap_err();
    assert_eq!(
        message("client", format!("{}, {error:?}", "k3y".repeat(1 << 20))),
        "cannot decode the reply: invalid type: string [redacted], expected u8 at line 1 column 17"
    );
    let status = Status::failure("k3y\", reason: \"k3y", "Invalid").with_code(422);
    assert_eq!(message("client", format!("Unsuccessful: {status:?}")), "Unsuccessful: 422 Invalid");
    let old = r#"ErrorResponse { status: "Failure", message: "k3y", reason: "Gone", code: 410 }"#;
    assert_eq!(message("watcher", format!("watcher error: Api({old})")), "watcher error: 410 Gone");

    let denial = r#"secrets is forbidden: User "op" cannot list resource "secrets""#;
    let error = kube::Error::Api(Status::failure(denial, "Forbidden").with_code(403).boxed());
    let expected = format!("watch list error with 403: 403 Forbidden: {denial}");
    assert_eq!(message("watcher", format!("watch list error with 403: {error:?}")), expected);
    for (target, whole) in [
        ("client", "timeout in poll: late"),
        ("watcher", "watch list error: Service(ConnectError)"),
    ] {
        assert_eq!(message(target, whole.to_owned()), whole);
    }
}

#[test]
fn a_diff_says_that_a_redacted_field_changed() {
    let login = |password| Login { user: "ada", old_password: "a", password };
    let (old, new) = (login("a"), login("b"));
    let line = line(|| logevent::info!(diff = Diff::new(&old, &new)));
    assert_eq!(line["diff"], json!([{"path": "pw", "old": "[redacted]", "new": "[redacted]"}]));
}

#[test]
fn a_developer_can_see_secrets_and_still_no_redacted_field() {
    let shown =
        |source| testing::capture(Logger::builder(Format::json()).hide_secrets(false), source);
    let sources =
        [sources::as_a_value, sources::in_an_error, sources::in_a_url, sources::in_kubes_lines];
    for source in sources {
        let text = shown(source);
        assert!(text.contains(CANARY), "{text}");
        assert_eq!(text.lines().find(|line| line.contains("[redacted]")), None);
    }
    assert!(!shown(sources::as_a_redacted_field).contains(CANARY));
}

#[test]
fn a_rule_hides_a_value_in_a_label_and_in_a_note() {
    #[derive(LogEvent)]
    #[log(counter = "calls_total", reason = "Called")]
    struct Called {
        #[log(label)]
        token: &'static str,
        #[log(label)]
        pin: u32,
    }

    let emit = || Called { token: CANARY, pin: 4321 }.emit();
    let builder = || {
        Logger::builder(Format::json()).rewrite("secrets::forms", |_| Rewrite::Replace("x".into()))
    };
    let (recorder, logger) = (
        PrometheusBuilder::new().build_recorder(),
        builder().writer(std::io::sink()).build().unwrap(),
    );
    metrics::with_local_recorder(&recorder, || {
        testing::capture(builder(), emit);
        tracing::subscriber::with_default(
            tracing_subscriber::registry().with(logger.layer()),
            emit,
        );
    });
    let page = recorder.handle().render();
    assert!(page.contains(r#"calls_total{token="x",pin="x"} 2"#), "{page}");
    let events = published_under(builder(), emit);
    assert!(events.contains(r#""note":"x: token=x pin=x""#), "{events}");
}

#[test]
fn holding_gives_a_layer_no_field_that_it_did_not_ask_for() {
    #[derive(LogContext)]
    #[log(hold)]
    struct Job;

    #[derive(LogEvent)]
    struct Sent {
        #[log(level = "debug")]
        body: &'static str,
    }

    let (reader, writer) = std::io::pipe().unwrap();
    let logger =
        Logger::builder(Format::json()).hold("trace").writer(std::io::sink()).build().unwrap();
    let exporter = tracing_subscriber::fmt::layer().with_writer(std::sync::Mutex::new(writer));
    let layers = tracing_subscriber::registry()
        .with(exporter.with_filter(LevelFilter::INFO))
        .with(logger.layer());
    tracing::subscriber::with_default(layers, || {
        Job.span().in_scope(|| Sent { body: CANARY }.emit())
    });
    let exported = std::io::read_to_string(reader).unwrap();
    assert!(exported.contains("sent") && !exported.contains(CANARY), "{exported}");
}

const PIECES: [&str; 30] = [
    "Secret { ",
    "ByteString(",
    "[1, ",
    "]",
    "{",
    "}",
    "\"",
    "\\",
    "\\\"",
    "\n",
    "\\n",
    "data: ",
    "data:\n",
    "kind: Secret",
    "\"kind\":\"Secret\"",
    "  ",
    "- ",
    "a.b: Invalid value: ",
    "Forbidden: ",
    "@@ ",
    "://",
    ":",
    "@",
    "é",
    "Error deserializing response: ",
    "SerdeError(Error(",
    "invalid type: ",
    ", expected ",
    ": map[",
    "?pwd=",
];

proptest! {
    #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_text_panics_the_search(pieces in prop::collection::vec(prop::sample::select(&PIECES[..]), 0..14)) {
        let text = pieces.concat();
        let clean = logevent::__private::kube::without_secrets(&text);
        prop_assert!(clean == text || clean.contains("[redacted]"));
    }

    #[test]
    fn no_value_gets_out_however_often_it_is_quoted(value in ".{0,12}", quotings in 0..4) {
        let mut secret = secret();
        secret.string_data = Some([(value.clone(), format!("{value}{CANARY}{value}"))].into());
        for mut text in [format!("{secret:?}"), json!(secret).to_string()] {
            (0..quotings).for_each(|_| text = format!("Failed {{ why: {text:?} }}"));
            let clean = logevent::__private::kube::without_secrets(&text);
            prop_assert!(!clean.contains(CANARY) && clean.contains("db-login"), "{clean}");
        }
    }
}
