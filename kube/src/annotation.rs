//! The annotation that turns up one object's log.

use crate::events::BadLevelAnnotation;
use crate::ledger;
use kube::api::ObjectMeta;
use logevent::LogEvent;
use std::num::NonZeroU32;
use tracing::{Level, Span};

/// Whoever may edit an object can set it, and at trace libraries log whole requests and replies.
const LEVELS: [(&str, Level); 5] = [
    ("error", Level::ERROR),
    ("warn", Level::WARN),
    ("info", Level::INFO),
    ("debug", Level::DEBUG),
    ("trace", Level::DEBUG),
];

/// The level that an object asks for under `key`.
///
/// `refused` remembers the bad value that has had its warning, which is written inside `context`.
pub(crate) fn level(
    key: &str,
    object: &ObjectMeta,
    refused: &mut Option<NonZeroU32>,
    context: &Span,
) -> Option<Level> {
    let earlier = refused.take();
    let value = object.annotations.as_ref()?.get(key)?.trim();
    let found = LEVELS.iter().find(|(name, _)| name.eq_ignore_ascii_case(value));
    if found.is_none() {
        *refused = NonZeroU32::new(ledger::digest((&object.uid, value)) as u32 | 1);
        if *refused != earlier {
            let expected = "debug, info, warn or error";
            context.in_scope(|| BadLevelAnnotation { annotation: key, expected }.emit());
        }
    }
    found.map(|&(_, level)| level)
}
