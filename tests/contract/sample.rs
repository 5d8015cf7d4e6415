//! A program with every option and every wire type, as `fixtures/version-1.json` records it.

use crate::prelude::*;

pub fn catalog() -> logevent::Catalog {
    crate::catalog_of(module_path!())
}

/// A node was launched.
///
/// # Alerts
/// More than ten a minute is a fault.
#[derive(LogEvent)]
#[log(message = "launched node", rename_all = "kebab-case")]
pub struct Launched<'a> {
    /// The node | its claim.
    ///
    /// It has no
    /// namespace.
    pub node: KRef<'a>,
    pub zone: &'a str,
    #[log(keep_empty)]
    pub pool: String,
    pub capacity_type: Capacity,
    pub cores: u16,
    pub price: f64,
    pub spot: bool,
    pub took: Duration,
    pub at: SystemTime,
    pub spec: Spec,
    #[log(max = 2)]
    pub ports: Vec<u16>,
    pub waits: Vec<Option<Duration>>,
    pub deadlines: BTreeMap<&'a str, SystemTime>,
    pub offers: BTreeMap<Capacity, u8>,
    #[log(redact)]
    pub token: &'a str,
    #[log(serde, level = "debug")]
    pub request: serde_json::Value,
    #[log(skip)]
    pub internal: u8,
    #[log(flatten)]
    pub fleet: Option<Fleet>,
}

#[derive(LogValue, PartialEq, Eq, PartialOrd, Ord)]
#[log(rename_all = "kebab-case")]
pub enum Capacity {
    Spot,
    OnDemand,
}

#[derive(LogValue)]
pub struct Spec {
    /// How long it may drain.
    pub grace: Duration,
    #[log(level = "trace")]
    pub revision: u32,
    #[log(max = 1)]
    pub fallbacks: Vec<Spec>,
}

#[derive(LogValue)]
pub struct Fleet {
    #[log(rename = "fleet-id")]
    pub id: u64,
}

#[derive(LogEvent)]
pub enum Sync<'a, T> {
    #[log(v = 2, message = "synced", target = "sync")]
    Done { result: T, owners: Vec<Keyed<'a, u8>> },
    #[log(level = "error", message = "sync failed")]
    Failed {
        #[log(rename = "msg")]
        detail: u8,
        #[log(error)]
        cause: &'a dyn std::error::Error,
    },
}

/// One pass of a controller.
#[derive(LogContext)]
pub struct Reconcile<'a> {
    #[log(logger)]
    pub controller: &'a str,
    pub object: Keyed<'a, KRef<'a>>,
    pub attempt: u32,
}
