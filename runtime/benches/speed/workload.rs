//! What is logged, for each contender. Every value is opaque to the optimiser.

use logevent::{KRef, LogContext, LogEvent, LogValue};
use serde::Serialize;
use std::time::Duration;
use tracing::Span;

pub const COMMIT: &str = "434f54c";

#[derive(LogContext)]
pub struct Build {
    pub commit: &'static str,
}

/// With the commit, the eight context fields of a Karpenter line.
#[derive(LogContext)]
#[log(rename_all = "camelCase", keep_empty, hold)]
pub struct Reconcile {
    controller: &'static str,
    controller_group: &'static str,
    controller_kind: &'static str,
    #[log(rename = "NodeClaim")]
    claim: KRef<'static>,
    namespace: &'static str,
    name: &'static str,
    #[log(rename = "reconcileID")]
    reconcile_id: &'static str,
}

pub const RECONCILE: Reconcile = Reconcile {
    controller: "nodeclaim.lifecycle",
    controller_group: "karpenter.sh",
    controller_kind: "NodeClaim",
    claim: KRef::new("default-x7k2p"),
    namespace: "",
    name: "default-x7k2p",
    reconcile_id: "1569d46a-22ad-4d50-be67-f2e0392df3dd",
};

impl Reconcile {
    pub fn tracing_span(&self) -> Span {
        tracing::error_span!(
            "reconcile",
            commit = COMMIT,
            controller = self.controller,
            controllerGroup = self.controller_group,
            controllerKind = self.controller_kind,
            NodeClaim = self.claim.name(),
            namespace = self.namespace,
            name = self.name,
            reconcileID = self.reconcile_id,
        )
    }

    /// The strings are static, so slog does not even have to copy them.
    pub fn slog(&self, root: &slog::Logger) -> slog::Logger {
        root.new(slog::o!(
            "controller" => self.controller,
            "controllerGroup" => self.controller_group,
            "controllerKind" => self.controller_kind,
            "NodeClaim" => self.claim.name(),
            "namespace" => self.namespace,
            "name" => self.name,
            "reconcileID" => self.reconcile_id,
        ))
    }
}

#[derive(LogEvent, Clone, Copy)]
#[log(level = "debug", message = "removing offering from offerings", rename_all = "kebab-case")]
pub struct Offering {
    reason: &'static str,
    instance_type: &'static str,
    zone: &'static str,
    capacity_type: &'static str,
    ttl: Duration,
    fleet_id: Option<&'static str>,
}

pub const OFFERING: Offering = Offering {
    reason: "InsufficientInstanceCapacity",
    instance_type: "r6a.32xlarge",
    zone: "eu-west-1b",
    capacity_type: "on-demand",
    ttl: Duration::from_secs(180),
    fleet_id: Some("fleet-XXX"),
};

/// The finished line, for the floor to copy.
pub const LINE: &str = concat!(
    r#"{"level":"DEBUG","time":"2025-08-11T11:22:26.753Z","logger":"controller","#,
    r#""caller":"speed/cases.rs:73","message":"removing offering from offerings","#,
    r#""commit":"434f54c","controller":"nodeclaim.lifecycle","controllerGroup":"karpenter.sh","#,
    r#""controllerKind":"NodeClaim","NodeClaim":{"name":"default-x7k2p"},"namespace":"","#,
    r#""name":"default-x7k2p","reconcileID":"1569d46a-22ad-4d50-be67-f2e0392df3dd","#,
    r#""reason":"InsufficientInstanceCapacity","instance-type":"r6a.32xlarge","#,
    r#""zone":"eu-west-1b","capacity-type":"on-demand","ttl":"3m0s","fleet-id":"fleet-XXX"}"#,
    "\n",
);

#[derive(LogEvent)]
#[log(level = "trace")]
pub struct Unwanted<'a> {
    reason: &'a str,
    zone: &'a str,
}

/// The offering's line, as a call of either crate's macro.
macro_rules! offering_call {
    ($krate:ident, $it:ident) => {
        $krate::debug!(
            reason = $it.reason,
            "instance-type" = $it.instance_type,
            zone = $it.zone,
            "capacity-type" = $it.capacity_type,
            ttl = ?$it.ttl,
            "fleet-id" = $it.fleet_id,
            "removing offering from offerings",
        )
    };
}

impl Offering {
    /// One place in the source, as each of the others is.
    pub fn typed(&self) {
        self.emit();
    }

    pub fn tracing(&self) {
        offering_call!(tracing, self);
    }

    pub fn inline(&self) {
        offering_call!(logevent, self);
    }

    pub fn slog(&self, logger: &slog::Logger) {
        slog::debug!(logger, "removing offering from offerings";
            "reason" => self.reason,
            "instance-type" => self.instance_type,
            "zone" => self.zone,
            "capacity-type" => self.capacity_type,
            "ttl" => ?self.ttl,
            "fleet-id" => self.fleet_id,
        );
    }

    #[inline(always)]
    pub fn unwanted(&self) {
        logevent::emit!(Unwanted { reason: self.reason, zone: self.zone });
    }

    /// At debug, which some scope wants.
    #[inline(always)]
    pub fn if_wanted(&self) {
        logevent::emit!(*self);
    }

    /// Reads the fields before it learns that nobody wants them.
    #[inline(always)]
    pub fn unwanted_built(&self) {
        Unwanted { reason: self.reason, zone: self.zone }.emit();
    }

    #[inline(always)]
    pub fn unwanted_tracing(&self) {
        tracing::trace!(reason = self.reason, zone = self.zone, "unwanted");
    }

    #[inline(always)]
    pub fn unwanted_inline(&self) {
        logevent::trace!(reason = self.reason, zone = self.zone, "unwanted");
    }
}

/// Strings of any length, numbers, a float, text with escapes and a nested value.
#[derive(LogEvent, Serialize)]
#[log(message = "pod scheduled")]
pub struct Varied {
    pod: String,
    node: String,
    attempt: u64,
    delta: i64,
    score: f64,
    detail: String,
    requests: Requests,
}

#[derive(LogValue, Serialize, Clone, Debug)]
struct Requests {
    cpu: f64,
    memory: u64,
    zones: [&'static str; 2],
}

impl Varied {
    /// Too many for the branch predictor to learn.
    pub fn samples() -> Vec<Self> {
        let mut state = 1_u64;
        let mut next = move |below: u64| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 33) % below
        };
        let name = "inflate-karpenter-5cd8878fd4-kfmxn-ip-10-0-155-52.eu-west-1.compute.internal";
        let prose = "0/3 nodes fit \"web\":\n\t1 had taint \"gpu\", 2 were short of memory — see \
                     C:\\logs, and then try again with a smaller request or another node pool";
        let mut sample = || Self {
            pod: name[..1 + next(40) as usize].to_owned(),
            node: name[next(70) as usize..].to_owned(),
            attempt: next(1 << 30) >> next(30),
            delta: next(2000) as i64 - 1000,
            score: next(1_000_000) as f64 / 997.0,
            detail: prose.chars().take(10 + next(130) as usize).collect(),
            requests: Requests {
                cpu: next(64) as f64 / 4.0,
                memory: next(1 << 31) << 4,
                zones: ["eu-west-1a", "eu-west-1b"],
            },
        };
        (0..1024).map(|_| sample()).collect()
    }

    pub fn tracing(&self) {
        let Self { pod, node, attempt, delta, score, detail, requests } = self;
        tracing::info!(pod, node, attempt, delta, score, detail, ?requests, "pod scheduled");
    }

    pub fn slog(&self, logger: &slog::Logger) {
        slog::info!(logger, "pod scheduled";
            "pod" => &self.pod,
            "node" => &self.node,
            "attempt" => self.attempt,
            "delta" => self.delta,
            "score" => self.score,
            "detail" => &self.detail,
            "requests" => slog::Serde(self.requests.clone()),
        );
    }

    /// The same line with no logger at all: no clock, no lock, and the header ready as text.
    pub fn serde_json(&self, context: &Reconcile, out: &mut Vec<u8>) {
        #[derive(Serialize)]
        struct Claim<'a> {
            name: &'a str,
        }

        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Line<'a> {
            level: &'a str,
            time: &'a str,
            logger: &'a str,
            caller: &'a str,
            message: &'a str,
            commit: &'a str,
            controller: &'a str,
            controller_group: &'a str,
            controller_kind: &'a str,
            #[serde(rename = "NodeClaim")]
            claim: Claim<'a>,
            namespace: &'a str,
            name: &'a str,
            #[serde(rename = "reconcileID")]
            reconcile_id: &'a str,
            #[serde(flatten)]
            event: &'a Varied,
        }

        let line = Line {
            level: "INFO",
            time: "2025-08-11T11:22:26.753Z",
            logger: "controller",
            caller: "speed/cases.rs:73",
            message: "pod scheduled",
            commit: COMMIT,
            controller: context.controller,
            controller_group: context.controller_group,
            controller_kind: context.controller_kind,
            claim: Claim { name: context.claim.name() },
            namespace: context.namespace,
            name: context.name,
            reconcile_id: context.reconcile_id,
            event: self,
        };
        serde_json::to_writer(out, std::hint::black_box(&line)).unwrap();
    }
}
