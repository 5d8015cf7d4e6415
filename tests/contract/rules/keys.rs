//! Changes to which keys there are, and to their order.

rule! {
    key_removed: breaking "key-removed",
    trips:
        { #[derive(LogEvent)] struct Launched { zone: String, cores: u8 } } =>
        { #[derive(LogEvent)] struct Launched { zone: String, #[log(skip)] cores: u8 } },
    near []:
        { #[derive(LogEvent)] struct Launched { zone: String, #[log(skip)] cores: u8 } } =>
        { #[derive(LogEvent)] struct Launched { zone: String } }
}

rule! {
    key_renamed: breaking "key-renamed",
    trips:
        { #[derive(LogEvent)] struct Launched { fleet_id: u8, n: u8 } } =>
        {
            #[derive(LogEvent)]
            #[log(rename_all = "kebab-case")]
            struct Launched { fleet_id: u8, n: u8 }
        },
    near []:
        { #[derive(LogEvent)] struct Launched { #[log(error)] cause: std::io::Error } } =>
        { #[derive(LogEvent)] struct Launched { #[log(error, display)] why: String } }
}

rule! {
    key_renamed_from_the_error: breaking "key-renamed",
    trips:
        { #[derive(LogEvent)] struct Launched { #[log(error, display)] why: u8 } } =>
        { #[derive(LogEvent)] struct Launched { #[log(display, keep_empty)] why: u8 } },
    near ["rust-name-changed"]:
        { #[derive(LogEvent)] struct Launched { object: Keyed<'static, u8> } } =>
        { #[derive(LogEvent)] struct Launched { owner: Keyed<'static, u8> } }
}

rule! {
    key_moved: breaking "key-moved",
    trips:
        { #[derive(LogEvent)] struct Launched { a: u8, b: u8, c: u8, d: u8 } } =>
        { #[derive(LogEvent)] struct Launched { b: u8, c: u8, d: u8, a: u8 } },
    near []:
        { #[derive(LogEvent)] struct Launched { a: u8, b: u8, c: u8 } } =>
        {
            #[derive(LogValue)] struct Spec { b: u8, c: u8 }
            #[derive(LogEvent)] struct Launched { a: u8, #[log(flatten)] spec: Spec }
        }
}

rule! {
    key_inserted: breaking "key-inserted",
    trips:
        {
            #[derive(LogEvent)]
            struct Launched { ttl: u8, #[log(rename = "fleet-id")] fleet: Option<String> }
        } =>
        {
            #[derive(LogEvent)]
            struct Launched {
                ttl: u8,
                group: Option<String>,
                #[log(rename = "fleet-id")] fleet: Option<String>,
            }
        },
    near ["key-appended"]:
        {
            #[derive(LogEvent)]
            struct Launched { ttl: u8, #[log(rename = "fleet-id")] fleet: Option<String> }
        } =>
        {
            #[derive(LogEvent)]
            struct Launched {
                ttl: u8,
                #[log(rename = "fleet-id")] fleet: Option<String>,
                group: Option<String>,
            }
        }
}

rule! {
    key_inserted_in_an_object: breaking "key-inserted",
    trips:
        {
            #[derive(LogValue)] struct Spec { b: u8 }
            #[derive(LogEvent)] struct Launched { specs: Vec<Spec> }
        } =>
        {
            #[derive(LogValue)] struct Spec { a: u8, b: u8 }
            #[derive(LogEvent)] struct Launched { specs: Vec<Spec> }
        },
    near ["key-appended"]:
        {
            #[derive(LogValue)] struct Spec { b: u8 }
            #[derive(LogEvent)] struct Launched { specs: Vec<Spec> }
        } =>
        {
            #[derive(LogValue)] struct Spec { b: u8, a: u8 }
            #[derive(LogEvent)] struct Launched { specs: Vec<Spec> }
        }
}

rule! {
    key_appended: compatible "key-appended",
    trips:
        { #[derive(LogEvent)] struct Launched { zone: String } } =>
        { #[derive(LogEvent)] struct Launched { zone: String, cores: u8 } },
    near []:
        { #[derive(LogEvent)] struct Launched { zone: String } } =>
        { #[derive(LogEvent)] struct Launched { zone: String, #[log(skip)] cores: u8 } }
}

rule! {
    key_made_optional: breaking "key-made-optional",
    trips:
        {
            #[derive(LogEvent)] struct Launched { cores: u8, #[log(keep_empty)] pool: String }
        } =>
        { #[derive(LogEvent)] struct Launched { cores: Option<u8>, pool: String } },
    near ["presence-changed"]:
        { #[derive(LogEvent)] struct Launched { zone: String } } =>
        { #[derive(LogEvent)] struct Launched { zone: Option<String> } }
}

rule! {
    key_made_optional_by_flatten: breaking "key-made-optional",
    trips:
        {
            #[derive(LogValue)] struct Spec { cores: u8 }
            #[derive(LogContext)] struct Reconcile { #[log(flatten)] spec: Spec }
        } =>
        {
            #[derive(LogValue)] struct Spec { cores: u8 }
            #[derive(LogContext)] struct Reconcile { #[log(flatten)] spec: Option<Spec> }
        },
    near []:
        {
            #[derive(LogValue)] struct Spec { cores: u8 }
            #[derive(LogContext)] struct Reconcile { #[log(flatten)] spec: Spec }
        } =>
        {
            #[derive(LogValue)] struct Spec { cores: u8 }
            #[derive(LogContext)] struct Reconcile { #[log(flatten)] spec: Box<Spec> }
        }
}

rule! {
    key_level_restricted: breaking "key-level-restricted",
    trips:
        {
            #[derive(LogEvent)] struct Launched { cores: u8, #[log(level = "debug")] zone: String }
        } =>
        {
            #[derive(LogEvent)]
            struct Launched {
                #[log(level = "debug")] cores: u8,
                #[log(level = "trace")] zone: String,
            }
        },
    near ["presence-changed"]:
        { #[derive(LogEvent)] #[log(level = "debug")] struct Launched { cores: u8 } } =>
        {
            #[derive(LogEvent)]
            #[log(level = "debug")]
            struct Launched { #[log(level = "debug")] cores: u8 }
        }
}

rule! {
    key_level_restricted_in_a_context: breaking "key-level-restricted",
    trips:
        { #[derive(LogContext)] struct Reconcile { n: u8 } } =>
        { #[derive(LogContext)] struct Reconcile { #[log(level = "info")] n: u8 } },
    near ["presence-changed"]:
        { #[derive(LogContext)] struct Reconcile { #[log(level = "info")] n: u8 } } =>
        { #[derive(LogContext)] struct Reconcile { n: u8 } }
}

rule! {
    presence_changed: compatible "presence-changed",
    trips:
        { #[derive(LogEvent)] struct Launched { cores: Option<u8> } } =>
        { #[derive(LogEvent)] struct Launched { cores: u8 } },
    near []:
        { #[derive(LogEvent)] struct Launched { cores: Option<u8> } } =>
        { #[derive(LogEvent)] struct Launched { cores: Option<Option<u8>> } }
}
