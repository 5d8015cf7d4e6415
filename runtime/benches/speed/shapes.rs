//! One event for each shape of value, which serde_json can write too.

use crate::reconcile::{Chain, FAULT, Fault, INSTANCE_TYPES, OWNER, Owner};
use logevent::{Keyed, LogEvent};
use serde::{Serialize, Serializer};
use std::collections::BTreeMap;
use std::fmt::Display;
use std::net::SocketAddr;

pub trait Shape: LogEvent + Serialize {
    fn sample() -> Self;
}

/// What a line costs apart from its own fields.
#[derive(LogEvent, Serialize)]
#[log(message = "shape")]
pub struct Bare;

impl Shape for Bare {
    fn sample() -> Self {
        Self
    }
}

/// Declares events that have two ordinary fields and one of their own.
macro_rules! shapes {
    ($($name:ident { $(#[$option:meta])* $field:ident: $ty:ty = $value:expr })*) => {$(
        #[derive(LogEvent, Serialize)]
        #[log(message = "shape")]
        pub struct $name {
            zone: &'static str,
            attempt: u32,
            $(#[$option])*
            $field: $ty,
        }

        impl Shape for $name {
            fn sample() -> Self {
                Self { zone: "eu-west-1b", attempt: 3, $field: $value }
            }
        }
    )*};
}

shapes! {
    Flat { reason: &'static str = "InsufficientInstanceCapacity" }
    Error { #[log(error)] #[serde(serialize_with = "chain")] error: &'static Fault = &FAULT }
    Nested { owner: Owner = OWNER }
    Serde { #[log(serde)] owner: Owner = OWNER }
    List { types: Vec<&'static str> = INSTANCE_TYPES.to_vec() }
    Numbers { ports: Vec<u16> = vec![80, 443, 8080, 8443, 9090, 10250, 10259, 30000] }
    Map {
        labels: BTreeMap<&'static str, &'static str> = BTreeMap::from([
            ("app.kubernetes.io/name", "cart"),
            ("karpenter.sh/nodepool", "default"),
            ("pod-template-hash", "5cd8878fd4"),
        ])
    }
    Displayed {
        #[log(display)] #[serde(serialize_with = "display")]
        peer: SocketAddr = SocketAddr::from(([10, 0, 155, 52], 10250))
    }
    WithKey {
        #[serde(rename = "Service", serialize_with = "keyed")]
        object: Keyed<'static, &'static str> = Keyed::new("Service", SERVICE)
    }
    Long { detail: String = "0/3 nodes are available: 3 had an untolerated taint. ".repeat(8) }
    Escaped { detail: &'static str = "0/3 nodes fit \"web\":\n\t1 had taint \"gpu\", see C:\\logs" }
    NonAscii { detail: &'static str = "nœud indisponible — 节点不可用, réessayer plus tard" }
    Hiding { name: &'static str = "cart-5cd8878fd4-kfmxn" }
}

const SERVICE: &str = "checkout/cart";

fn display<S: Serializer>(value: &impl Display, out: S) -> Result<S::Ok, S::Error> {
    out.collect_str(value)
}

fn chain<S: Serializer>(error: &&'static Fault, out: S) -> Result<S::Ok, S::Error> {
    out.collect_str(&Chain(error))
}

/// `Keyed` does not give its value back.
fn keyed<S: Serializer>(_: &Keyed<'_, &str>, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_str(std::hint::black_box(SERVICE))
}
