//! Finds the objects that a watch could not decode.
//!
//! kube's error has only a column of a reply that is gone by then. So the objects are listed once
//! more and decoded one by one, which costs nothing for as long as all is well.

use kube::api::ListParams;
use kube::core::Request;
use kube::runtime::watcher;
use kube::{Api, Client, Resource};
use logevent::__private::kube::decode_message;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::time::Duration;
use tokio::time::{Instant, timeout};

/// A search ends when it has found this many.
const MAX_FOUND: usize = 10;
/// The watch waits for its search, but no longer than this.
const PATIENCE: Duration = Duration::from_mins(1);
/// A search is followed by a rest this many times as long, which spares a large cluster.
const REST: u32 = 9;

/// An object that its Rust type does not fit. It holds none of the object's values.
pub(crate) struct Undecodable {
    pub namespace: String,
    pub name: String,
    pub path: String,
    pub error: String,
}

pub(crate) struct Search {
    client: Client,
    request: Request,
    params: ListParams,
    is_metadata_only: bool,
    try_decode: fn(&Value) -> Option<Undecodable>,
    rests_until: Option<Instant>,
}

impl Search {
    /// A search among the objects that a watcher with these arguments sees.
    pub(crate) fn new<K>(api: Api<K>, config: &watcher::Config) -> Self
    where
        K: Resource + DeserializeOwned,
    {
        Self {
            request: Request::new(api.resource_url()),
            client: api.into_client(),
            params: ListParams {
                label_selector: config.label_selector.clone(),
                field_selector: config.field_selector.clone(),
                limit: config.page_size,
                ..ListParams::default()
            },
            is_metadata_only: K::metadata_api(),
            try_decode: try_decode::<K>,
            rests_until: None,
        }
    }

    /// What it finds before it fails or gives up. The watch's own error is logged in any case.
    pub(crate) async fn run(&mut self) -> Vec<Undecodable> {
        let (start, mut found) = (Instant::now(), Vec::new());
        if self.rests_until.is_none_or(|until| until <= start) {
            _ = timeout(PATIENCE, self.read_pages(&mut found)).await;
            self.rests_until = Some(Instant::now() + start.elapsed() * REST);
        }
        found
    }

    async fn read_pages(&self, found: &mut Vec<Undecodable>) -> Option<()> {
        let mut params = self.params.clone();
        while found.len() < MAX_FOUND {
            let list = if self.is_metadata_only { Request::list_metadata } else { Request::list };
            let page: Value = self.client.request(list(&self.request, &params).ok()?).await.ok()?;
            let undecodable = page["items"].as_array()?.iter().filter_map(self.try_decode);
            found.extend(undecodable.take(MAX_FOUND - found.len()));
            let next_page = page["metadata"]["continue"].as_str().filter(|it| !it.is_empty())?;
            params.continue_token = Some(next_page.to_owned());
        }
        Some(())
    }
}

fn try_decode<K: DeserializeOwned>(object: &Value) -> Option<Undecodable> {
    let error = serde_path_to_error::deserialize::<_, K>(object).err()?;
    let metadata = |key| object["metadata"][key].as_str().unwrap_or_default().to_owned();
    Some(Undecodable {
        namespace: metadata("namespace"),
        name: metadata("name"),
        path: error.path().to_string(),
        error: decode_message(&error.inner().to_string()),
    })
}
