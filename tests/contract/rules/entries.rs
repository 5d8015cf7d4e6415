//! Changes to an event or a context as a whole.

rule! {
    event_removed: breaking "event-removed",
    trips:
        { #[derive(LogEvent)] struct Launched { zone: String } } =>
        {},
    near ["rust-name-changed"]:
        { #[derive(LogEvent)] struct Launched { zone: String } } =>
        { #[derive(LogEvent)] #[log(message = "launched")] struct NodeUp { zone: String } }
}

rule! {
    context_removed: breaking "context-removed",
    trips:
        { #[derive(LogContext)] struct Reconcile { zone: String } } =>
        {},
    near ["rust-name-changed"]:
        { #[derive(LogContext)] struct Reconcile { zone: String } } =>
        { #[derive(LogContext)] struct Pass { zone: String } }
}

rule! {
    message_changed: breaking "message-changed",
    trips:
        { #[derive(LogEvent)] #[log(message = "launched {{100%%}}")] struct Launched {} } =>
        { #[derive(LogEvent)] #[log(message = "Launched")] struct Launched {} },
    near []:
        { #[derive(LogEvent)] struct Launched {} } =>
        { #[derive(LogEvent)] #[log(message = "launched")] struct Launched {} }
}

rule! {
    level_changed: breaking "level-changed",
    trips:
        { #[derive(LogEvent)] struct Launched {} } =>
        { #[derive(LogEvent)] #[log(level = "debug")] struct Launched {} },
    near []:
        { #[derive(LogEvent)] #[log(level = "debug")] struct Launched {} } =>
        { #[derive(LogEvent)] #[log(v = 4)] struct Launched {} }
}

rule! {
    level_changed_in_verbosity: breaking "level-changed",
    trips:
        { #[derive(LogEvent)] #[log(v = 2)] struct Launched {} } =>
        { #[derive(LogEvent)] #[log(v = 3)] struct Launched {} },
    near []:
        { #[derive(LogEvent)] struct Launched {} } =>
        { #[derive(LogEvent)] #[log(v = 0)] struct Launched {} }
}

rule! {
    logger_name_changed: breaking "logger-name-changed",
    trips:
        { #[derive(LogContext)] struct Reconcile { zone: String } } =>
        {
            #[derive(LogContext)] struct Reconcile { zone: String, #[log(logger)] part: String }
        },
    near ["rust-name-changed"]:
        { #[derive(LogContext)] struct Reconcile { #[log(logger)] part: String, n: u8 } } =>
        { #[derive(LogContext)] struct Reconcile { n: u8, #[log(logger)] name: String } }
}

rule! {
    event_added: compatible "event-added",
    trips:
        {} =>
        { #[derive(LogEvent)] struct Launched { zone: String } },
    near []:
        {} =>
        { #[derive(LogValue)] struct Spec { zone: String } }
}

rule! {
    context_added: compatible "context-added",
    trips:
        {} =>
        { #[derive(LogContext)] struct Reconcile { zone: String } },
    near ["rust-name-changed"]:
        { #[derive(LogContext)] struct Reconcile { zone: String } } =>
        { #[derive(LogContext)] struct Pass { zone: String } }
}

rule! {
    doc_changed: compatible "doc-changed",
    trips:
        { #[derive(LogEvent)] struct Launched { zone: String } } =>
        {
            #[doc = "Up."] #[derive(LogEvent)] struct Launched { #[doc = "Where."] zone: String }
        },
    near []:
        { #[doc = "Up."] #[derive(LogEvent)] struct Launched {} } =>
        { #[doc = " Up. \r\n"] #[derive(LogEvent)] struct Launched {} }
}

rule! {
    target_changed: compatible "target-changed",
    trips:
        { #[derive(LogEvent)] struct Launched {} } =>
        { #[derive(LogEvent)] #[log(target = "nodes")] struct Launched {} },
    near ["rust-name-changed"]:
        { #[derive(LogEvent)] #[log(target = "nodes")] struct Launched {} } =>
        { #[derive(LogEvent)] #[log(target = "nodes", message = "launched")] struct Up {} }
}

rule! {
    rust_name_changed: compatible "rust-name-changed",
    trips:
        { #[derive(LogEvent)] struct Launched { zone: String } } =>
        { mod nodes { #[derive(logevent::LogEvent)] struct Launched { zone: String } } },
    near []:
        { #[derive(LogEvent)] struct Launched { zone: String } } =>
        { #[derive(LogEvent)] struct Launched { #[log(rename = "zone")] place: String } }
}
