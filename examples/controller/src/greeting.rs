//! The custom resource.

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A message to publish.
#[derive(Clone, Debug, CustomResource, Deserialize, Serialize, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "Greeting", namespaced)]
#[kube(status = "GreetingStatus", doc = "A message, published in a ConfigMap of the same name.")]
#[serde(rename_all = "camelCase")]
pub struct GreetingSpec {
    /// The text.
    pub message: String,
    /// A Secret in the same namespace. The ConfigMap records its version.
    pub secret_name: String,
    /// How long each reconcile waits before it publishes, as it would for a slow backend.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub delay_seconds: Option<u8>,
}

/// What was last published.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GreetingStatus {
    /// The generation of the spec.
    pub observed_generation: Option<i64>,
    /// The resource version of the Secret.
    pub secret_version: Option<String>,
    /// When. Only `--timestamp-bug` sets it.
    pub last_sync_timestamp: Option<String>,
}
