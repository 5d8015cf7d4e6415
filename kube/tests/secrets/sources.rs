//! Every way in which a careless program could log a Secret.

use k8s_openapi::api::core::v1::Secret;
use kube::api::{DynamicObject, ObjectList, Patch};
use kube::core::{PartialObjectMetaExt, Status};
use kube::runtime::watcher;
use logevent::{Diff, LogContext, LogEvent, LogValue, WithFields};
use serde::Serialize;
use serde_json::json;
use std::fmt::{Debug, Display};
use std::sync::Arc;
use std::{io, panic};
use tracing::warn;

pub const CANARY: &str = "CANARY-hunter2";
pub const ENCODED: &str = "Q0FOQVJZLWh1bnRlcjI=";

pub fn secret() -> Secret {
    let data = json!({"password": ENCODED});
    let copy = json!({"apiVersion": "v1", "data": data, "kind": "Secret", "metadata": {}});
    let annotations = json!({
        "a-tool/backup": CANARY,
        "kubectl.kubernetes.io/last-applied-configuration": format!("{copy}\n"),
    });
    let metadata = json!({"name": "db-login", "namespace": "shop", "annotations": annotations});
    let secret = json!({"metadata": metadata, "data": data, "stringData": {"token": CANARY}});
    serde_json::from_value(secret).unwrap()
}

/// With its keys in order, so that `data` comes before `kind`.
fn untyped() -> serde_json::Value {
    let mut value = serde_json::to_value(secret()).unwrap();
    value.as_object_mut().unwrap().remove("stringData");
    value.sort_all_objects();
    value
}

#[derive(LogEvent)]
#[log(level = "warn", reason = "Seen", counter = "seen_total")]
struct Text<'a> {
    #[log(label)]
    text: &'a str,
    #[log(display, label)]
    shown: &'a dyn Display,
    nested: &'a [&'a str],
    #[log(error)]
    error: &'a anyhow::Error,
}

#[derive(LogEvent)]
#[log(level = "warn", reason = "Serialized")]
struct Serialized<'a, T: Serialize> {
    #[log(serde)]
    value: &'a T,
    diff: Diff<'a, Option<&'a T>>,
}

#[derive(LogContext)]
struct Around<'a> {
    around: &'a str,
}

#[derive(LogValue, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Login {
    pub user: &'static str,
    #[log(redact)]
    pub old_password: &'static str,
    #[log(redact)]
    #[serde(rename = "pw")]
    pub password: &'static str,
}

#[derive(LogValue, Serialize)]
#[serde(transparent)]
struct Token(#[log(redact)] &'static str);

/// Logs `text` as each kind of field, message and error.
fn text(text: &str) {
    let error = anyhow::anyhow!("{text}").context("failed");
    Text { text, shown: &text, nested: &[text], error: &error }.emit();
    logevent::warn!(text, shown = %text, quoted = ?text, error, "inline {text}");
    warn!(text, shown = %text, quoted = ?text, error = &*error as &dyn std::error::Error, "{text}");
    log::warn!("{text}");
    Around { around: text }.span().in_scope(|| warn!("in a context"));
    let attached = Err::<(), _>(io::Error::other("failed")).with_fields(text).unwrap_err();
    logevent::warn!(error = attached);
}

fn debug(value: &dyn Debug) {
    text(&format!("{value:?}"));
    text(&format!("before 5\" {{ {value:#?} after"));
}

fn value<T: Serialize + Debug>(value: &T) {
    serialized(value);
    debug(value);
}

fn serialized<T: Serialize>(value: &T) {
    Serialized { value, diff: Diff::new(&None, &Some(value)) }.emit();
}

pub fn as_a_value() {
    #[derive(Debug, Serialize)]
    struct Own {
        #[serde(flatten)]
        login: Secret,
    }

    let (secret, untyped) = (secret(), untyped());
    value(&secret);
    value(&(Some(Box::new(&secret)), [&secret]));
    value(&ObjectList {
        types: Default::default(),
        metadata: Default::default(),
        items: vec![secret.clone()],
    });
    value(&Own { login: secret.clone() });
    value(&secret.data);
    value(&secret.data.as_ref().unwrap()["password"]);
    value(&secret.metadata);
    value(&secret.metadata.annotations);
    let mut bare = secret.metadata.clone();
    bare.annotations.as_mut().unwrap().retain(|key, _| key.starts_with("a-tool"));
    value(&bare.into_response_partial::<Secret>());
    debug(&watcher::Event::Apply(Arc::new(secret.clone())));
    debug(&Patch::Apply(&untyped));

    value(&untyped);
    value(&serde_json::from_value::<DynamicObject>(untyped.clone()).unwrap());
    value(&json!({"items": [{"data": {"password": ENCODED}}], "kind": "SecretList"}));
    // An item of a list has no `kind`.
    let item = json!({"metadata": {"annotations": {"a": CANARY}}, "data": {"password": ENCODED}, "type": "Opaque"});
    value(&serde_json::from_value::<DynamicObject>(item).unwrap());
    value(&json!({"stringData": {"password": CANARY}}));
    text(&untyped.to_string());
    text(&format!("{untyped:#}"));
    text(&json!({"body": untyped.to_string()}).to_string());
    text(&format!(r#"{{"apiVersion":"v1","data":{{"password":"{ENCODED}"#));
    text(&format!(
        "applying apiVersion: v1\ndata:\n  password: {ENCODED}\nkind: Secret\nmetadata:\n  \
         annotations:\n    backup: |\n      {CANARY}\n  name: db\nstringData:\n  a: {CANARY}\n"
    ));
}

pub fn as_a_redacted_field() {
    #[derive(Serialize)]
    struct Settings {
        nested: Option<Box<Login>>,
        #[serde(flatten)]
        flat: Login,
        tokens: [Token; 1],
    }

    let login = || Login { user: "ada", old_password: CANARY, password: CANARY };
    serialized(&Settings { nested: Some(login().into()), flat: login(), tokens: [Token(CANARY)] });
}

pub fn refusal(message: &str) -> kube::Error {
    let cause = json!({"message": message.split_once(": Invalid").map(|it| format!("Invalid{}", it.1)).unwrap_or_default()});
    let status = json!({"status": "Failure", "code": 422, "reason": "Invalid", "message": message, "details": {"causes": [cause]}});
    kube::Error::Api(serde_json::from_value(status).unwrap())
}

fn decode_error() -> serde_json::Error {
    serde_json::from_value::<u8>(CANARY.into()).unwrap_err()
}

fn not_utf8() -> kube::Error {
    kube::Error::FromUtf8(String::from_utf8([CANARY.as_bytes(), b"\xff"].concat()).unwrap_err())
}

pub fn in_an_error() {
    let patch = untyped().to_string();
    let refusals = [
        format!(r#" "" is invalid: patch: Invalid value: {patch:?}: illegal base64 data"#),
        format!(
            r#"Db "d" is invalid: spec.password: Invalid value: "{CANARY}": must be a date: "{CANARY}""#
        ),
        format!(
            r#"Job "j" is invalid: [spec.template: Invalid value: {{"Env":["]{CANARY}"]}}: field is immutable, spec.mode: Unsupported value: "{CANARY}": supported values: "a"]"#
        ),
        format!(
            r#"Job "j" is invalid: spec.template: Invalid value: core.PodTemplateSpec{{Env:[]string{{"{CANARY}"}}}}: field is immutable"#
        ),
        format!(
            "Pod \"p\" is invalid: spec: Forbidden: pod updates may not change fields\n@@ -1,2 +1,2 @@\n-  \"Value\": \"a\\nb\",\n+  \"Value\": \"{CANARY}\",\n"
        ),
        format!(
            "Pod \"p\" is invalid: spec: Forbidden: pod updates may not change fields\n\u{a0} core.PodSpec{{\n- \tValue: \"{CANARY}\",\n  }}\n"
        ),
        format!(
            "failed to create typed patch object: .stringData.a: expected string, got &value.valueUnstructured{{Value:}}{CANARY}}}"
        ),
        format!("map: map[value:{CANARY}] does not contain declared merge key: name"),
    ];
    let others = [kube::Error::SerdeError(decode_error()), not_utf8()];
    for error in refusals.iter().map(|it| refusal(it)).chain(others) {
        debug(&error);
        text(&format!("cannot apply: {error}"));
        text(&logevent_kube::ShortError::new(&error).to_string());
        let report = anyhow::Error::from(error).context("cannot apply");
        text(&format!("{report:#}"));
        text(&format!("{report:?}"));
    }
}

pub fn in_a_url() {
    for password in [CANARY.to_owned(), format!("a/{CANARY}#"), format!("a@{CANARY}")] {
        text(&format!("cannot reach postgres://shop:{password}@db:5432/orders, giving up"));
    }
    text(&format!("jdbc:postgresql://db/orders?user=shop&password={CANARY}"));
    text(&format!(r#"Url {{ scheme: "redis", username: "", password: Some("{CANARY}") }}"#));
    logevent::warn!("postgres://shop:CANARY-hunter2@db");

    #[derive(LogContext)]
    struct Database {
        #[log(logger)]
        url: String,
    }

    Database { url: format!("postgres://shop:{CANARY}@db") }.span().in_scope(|| warn!("slow"));
}

/// As kube 1 to 5 write them. Before version 3 a status is an `ErrorResponse`.
pub fn in_kubes_lines() {
    const CLIENT: &str = "kube_client::client";
    const WATCHER: &str = "kube_runtime::watcher";

    let (body, error) = (format!(r#"{{"data":{{"password":"{ENCODED}"}}}}"#), decode_error());
    let status = Status::failure(CANARY, "Failed to parse error data").with_code(502);
    let response = format!(
        r#"ErrorResponse {{ status: "502", message: "{CANARY}", reason: "x", code: 502 }}"#
    );
    warn!(target: CLIENT, "{body}, {error:?}");
    warn!(target: CLIENT, "Status from {body}");
    warn!(target: CLIENT, "Unsuccessful data error parse: {CANARY}");
    warn!(target: CLIENT, "Unsuccessful: {status:?} (reconstruct)");
    warn!(target: CLIENT, "Unsuccessful: {response}");
    warn!(target: CLIENT, body, "a form of tomorrow {CANARY}");
    warn!(target: WATCHER, "watcher watchevent error 403: {response}");
    for error in [kube::Error::SerdeError(error), kube::Error::Api(status.boxed()), not_utf8()] {
        warn!(target: WATCHER, "watch list error: {error:?}");
    }
}

/// tracing gives a plain span's fields to each layer itself, so this is not for other layers.
pub fn in_a_plain_span() {
    #[tracing::instrument]
    fn rotate(secret: &Secret) {
        warn!("rotated");
    }

    rotate(&secret());
}

pub fn in_a_panic() {
    _ = panic::catch_unwind(|| std::hint::black_box(Err::<(), _>(secret())).unwrap());
    _ = panic::catch_unwind(|| panic!("cannot reach postgres://shop:{CANARY}@db"));
}

pub const ALL: [fn(); 5] = [as_a_value, as_a_redacted_field, in_an_error, in_a_url, in_kubes_lines];
