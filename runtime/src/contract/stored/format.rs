//! A format in the contract file: the name of one, and the settings that make it this one.

use crate::sorting;
use crate::{DurationStyle, Format, LevelCase, TimeLayout};
use serde::{Deserialize, Serialize};

/// Every setting of a JSON format, under the name of its method.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "the settings of a JSON format")]
pub(super) struct JsonSettings {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    level_key: Option<String>,
    time_key: String,
    logger_key: String,
    caller_key: String,
    message_key: String,
    error_key: String,
    #[serde(with = "StoredLevelCase")]
    level_case: LevelCase,
    #[serde(with = "StoredTimeLayout")]
    time_layout: TimeLayout,
    #[serde(with = "StoredDurationStyle")]
    duration_style: DurationStyle,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    level_names: Option<[String; 5]>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    without_time: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "LevelCase", rename_all = "kebab-case")]
enum StoredLevelCase {
    Upper,
    Lower,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "TimeLayout", rename_all = "kebab-case")]
enum StoredTimeLayout {
    Rfc3339,
    Rfc3339Millis,
    Rfc3339Nanos,
    Rfc3339Trimmed,
    EpochSeconds,
    EpochMillis,
    EpochNanos,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "DurationStyle", rename_all = "kebab-case")]
enum StoredDurationStyle {
    Text,
    Seconds,
    Millis,
    Nanos,
}

impl JsonSettings {
    #[inline]
    pub(super) fn of(format: &Format) -> Option<Self> {
        format.json_settings().map(|json| Self {
            level_key: json.level_key.clone(),
            time_key: json.time_key.clone(),
            logger_key: json.logger_key.clone(),
            caller_key: json.caller_key.clone(),
            message_key: json.message_key.clone(),
            error_key: json.error_key.clone(),
            level_case: json.level_case,
            time_layout: json.time_layout,
            duration_style: json.duration_style,
            level_names: json.own_level_names.clone(),
            without_time: !json.has_time,
        })
    }

    #[inline]
    pub(super) fn applied_to(self, format: Format) -> Format {
        let format = if self.without_time { format.without_time() } else { format };
        let format = self.level_names.into_iter().fold(format, Format::level_names);
        (self.level_key.into_iter().fold(format, Format::level_key))
            .time_key(self.time_key)
            .logger_key(self.logger_key)
            .caller_key(self.caller_key)
            .message_key(self.message_key)
            .error_key(self.error_key)
            .level_case(self.level_case)
            .time_layout(self.time_layout)
            .duration_style(self.duration_style)
    }
}

/// The named format that takes the fewest settings to become `format`, and those settings as text.
///
/// There is none for a text format that was given a JSON setting.
#[inline]
pub(in crate::contract) fn nearest_named(format: &Format) -> Option<(&'static str, Vec<String>)> {
    let settings = JsonSettings::of(format);
    let candidate = |name: &'static str| {
        let named: Format = name.parse().ok()?;
        let [own, wanted] = [&JsonSettings::of(&named), &settings].map(|it| serde_json::json!(it));
        let changed = wanted.as_object().into_iter().flatten().filter(|(key, it)| own[key] != **it);
        let mut changed: Vec<_> = changed.map(|(key, value)| format!("{key} {value}")).collect();
        sorting::by(&mut changed, Ord::cmp);
        let made = settings.clone().into_iter().fold(named, |named, it| it.applied_to(named));
        (made == *format).then_some((name, changed))
    };
    crate::format::Name::ALL
        .iter()
        .map(|it| it.as_str())
        .filter_map(candidate)
        .min_by_key(|(_, changed)| changed.len())
}
