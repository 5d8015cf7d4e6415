//! The events of the corpus.

use crate::Values;
use logevent::{KRef, LogEvent, LogValue};
use std::collections::HashMap;
use std::time::Duration;

#[derive(LogEvent)]
#[log(rename_all = "kebab-case")]
pub enum Event<'a> {
    #[log(message = "Starting metrics server")]
    StartingMetrics,
    #[log(message = "Serving metrics server", rename_all = "camelCase")]
    ServingMetrics {
        bind_address: &'a str,
        secure: bool,
    },
    StartingServer {
        name: &'a str,
        addr: &'a str,
    },
    #[log(message = "Starting EventSource")]
    StartingSource {
        source: &'a str,
    },
    #[log(message = "Starting Controller")]
    StartingController,
    #[log(message = "Starting workers")]
    StartingWorkers {
        #[log(rename = "worker count")]
        workers: u64,
    },
    DiscoveredSsmParameter {
        parameter: &'a str,
        value: &'a str,
    },
    #[log(message = "disrupting node(s)", keep_empty)]
    Disrupting {
        command_id: &'a str,
        reason: &'a str,
        decision: &'a str,
        disrupted_node_count: u64,
        replacement_node_count: u64,
        pod_count: u64,
        disrupted_nodes: Vec<Candidate<'a>>,
        replacement_nodes: Vec<Candidate<'a>>,
    },
    AnnotatedNodeclaim {
        #[log(flatten)]
        instance: Instance<'a>,
        #[log(rename = "karpenter.sh/nodeclaim-termination-timestamp")]
        termination: &'a str,
    },
    TaintedNode {
        #[log(rename = "NodeClaim")]
        claim: KRef<'a>,
        #[log(flatten)]
        taint: Taint<'a>,
    },
    #[log(message = "found provisionable pod(s)")]
    FoundPods {
        #[log(rename = "Pods")]
        pods: &'a str,
        duration: Duration,
    },
    #[log(message = "computed new nodeclaim(s) to fit pod(s)")]
    ComputedClaims {
        nodeclaims: u64,
        pods: u64,
    },
    #[log(message = "computed unready node(s) will fit pod(s)")]
    ComputedNodes {
        nodes: u64,
        pods: u64,
    },
    CreatedNodeclaim {
        #[log(rename = "NodePool")]
        pool: KRef<'a>,
        #[log(rename = "NodeClaim")]
        claim: KRef<'a>,
        requests: Resources<'a>,
        instance_types: &'a str,
    },
    LaunchedNodeclaim {
        provider_id: &'a str,
        instance_type: &'a str,
        zone: &'a str,
        capacity_type: &'a str,
        allocatable: Resources<'a>,
    },
    RegisteredNodeclaim {
        #[log(flatten)]
        instance: Instance<'a>,
    },
    InitializedNodeclaim {
        #[log(flatten)]
        instance: Instance<'a>,
        allocatable: Resources<'a>,
    },
    DeletedNodeclaim {
        #[log(flatten)]
        instance: Instance<'a>,
    },
    DeletedNode {
        #[log(rename = "NodeClaim")]
        claim: KRef<'a>,
    },
    #[log(level = "error", rename_all = "camelCase")]
    CouldNotSchedulePod {
        #[log(rename = "Pod")]
        pod: KRef<'a>,
        #[log(error, display)]
        error: &'a str,
        error_causes: Vec<Cause<'a>>,
    },
    #[log(rename_all = "camelCase")]
    InitiatingDeleteFromInterruptionMessage {
        queue: &'a str,
        message_kind: &'a str,
        #[log(rename = "NodeClaim")]
        claim: KRef<'a>,
        action: &'a str,
        #[log(rename = "Node")]
        node: KRef<'a>,
    },
}

/// Hashed, so that the order on the line is the logger's work.
type Resources<'a> = HashMap<&'a str, &'a str>;

#[derive(LogValue)]
#[log(rename_all = "kebab-case")]
pub struct Candidate<'a> {
    #[log(rename = "Node")]
    node: KRef<'a>,
    #[log(rename = "NodeClaim")]
    claim: KRef<'a>,
    capacity_type: &'a str,
    instance_type: &'a str,
}

#[derive(LogValue)]
#[log(rename_all = "kebab-case")]
pub struct Instance<'a> {
    provider_id: &'a str,
    #[log(rename = "Node")]
    node: KRef<'a>,
}

#[derive(LogValue)]
pub struct Taint<'a> {
    #[log(rename = "taint.Key")]
    key: &'a str,
    #[log(rename = "taint.Value", keep_empty)]
    value: &'a str,
    #[log(rename = "taint.Effect")]
    effect: &'a str,
}

#[derive(LogValue)]
pub struct Cause<'a> {
    error: &'a str,
}

impl<'a> Event<'a> {
    /// The event that has the message of `line`, with its values.
    pub(crate) fn of(line: Values<'a>) -> Option<Self> {
        let (text, count) = (|key| line.text(key), |key| line.count(key));
        let (node, claim) = (|| line.reference("Node"), || line.reference("NodeClaim"));
        let instance = || Instance { provider_id: text("provider-id"), node: node() };
        let resources = |key: &str| serde::Deserialize::deserialize(&line.0[key]).unwrap();
        let candidate = |it: Values<'a>| Candidate {
            node: it.reference("Node"),
            claim: it.reference("NodeClaim"),
            capacity_type: it.text("capacity-type"),
            instance_type: it.text("instance-type"),
        };
        Some(match text("message") {
            "Starting metrics server" => Self::StartingMetrics,
            "Serving metrics server" => Self::ServingMetrics {
                bind_address: text("bindAddress"),
                secure: line.0["secure"].as_bool().unwrap(),
            },
            "starting server" => Self::StartingServer { name: text("name"), addr: text("addr") },
            "Starting EventSource" => Self::StartingSource { source: text("source") },
            "Starting Controller" => Self::StartingController,
            "Starting workers" => Self::StartingWorkers { workers: count("worker count") },
            "discovered ssm parameter" => {
                Self::DiscoveredSsmParameter { parameter: text("parameter"), value: text("value") }
            }
            "disrupting node(s)" => Self::Disrupting {
                command_id: text("command-id"),
                reason: text("reason"),
                decision: text("decision"),
                disrupted_node_count: count("disrupted-node-count"),
                replacement_node_count: count("replacement-node-count"),
                pod_count: count("pod-count"),
                disrupted_nodes: line.list("disrupted-nodes", candidate),
                replacement_nodes: line.list("replacement-nodes", candidate),
            },
            "annotated nodeclaim" => Self::AnnotatedNodeclaim {
                instance: instance(),
                termination: text("karpenter.sh/nodeclaim-termination-timestamp"),
            },
            "tainted node" => Self::TaintedNode {
                claim: claim(),
                taint: Taint {
                    key: text("taint.Key"),
                    value: text("taint.Value"),
                    effect: text("taint.Effect"),
                },
            },
            "found provisionable pod(s)" => Self::FoundPods {
                pods: text("Pods"),
                duration: text("duration").parse::<jiff::SignedDuration>().unwrap().unsigned_abs(),
            },
            "computed new nodeclaim(s) to fit pod(s)" => {
                Self::ComputedClaims { nodeclaims: count("nodeclaims"), pods: count("pods") }
            }
            "computed unready node(s) will fit pod(s)" => {
                Self::ComputedNodes { nodes: count("nodes"), pods: count("pods") }
            }
            "created nodeclaim" => Self::CreatedNodeclaim {
                pool: line.reference("NodePool"),
                claim: claim(),
                requests: resources("requests"),
                instance_types: text("instance-types"),
            },
            "launched nodeclaim" => Self::LaunchedNodeclaim {
                provider_id: text("provider-id"),
                instance_type: text("instance-type"),
                zone: text("zone"),
                capacity_type: text("capacity-type"),
                allocatable: resources("allocatable"),
            },
            "registered nodeclaim" => Self::RegisteredNodeclaim { instance: instance() },
            "initialized nodeclaim" => Self::InitializedNodeclaim {
                instance: instance(),
                allocatable: resources("allocatable"),
            },
            "deleted nodeclaim" => Self::DeletedNodeclaim { instance: instance() },
            "deleted node" => Self::DeletedNode { claim: claim() },
            "could not schedule pod" => Self::CouldNotSchedulePod {
                pod: line.reference("Pod"),
                error: text("error"),
                error_causes: line.list("errorCauses", |it| Cause { error: it.text("error") }),
            },
            "initiating delete from interruption message" => {
                Self::InitiatingDeleteFromInterruptionMessage {
                    queue: text("queue"),
                    message_kind: text("messageKind"),
                    claim: claim(),
                    action: text("action"),
                    node: node(),
                }
            }
            _ => return None,
        })
    }
}
