#!/usr/bin/env bash
# Runs the operator against a throwaway cluster, and shows its log. LOG_FORMAT picks the format.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
greeter=(cargo run --quiet --manifest-path "$here/Cargo.toml" --)

if [[ ${1:-} != --in-new-cluster ]]; then
  cargo build --manifest-path "$here/Cargo.toml"
  exec "$here/apiserver.sh" run "$0" --in-new-cluster
fi

cd "$TEST_CLUSTER"
kubectl() { ./kubectl "$@" >/dev/null; }
set_delay() { kubectl patch greeting hello --type merge --patch '{"spec":{"delaySeconds":'"$1"'}}'; }
say() { printf '\n# %s\n' "$*"; }

# Shows the operator's new lines, once one of them matches and no more are coming.
show() {
  local deadline=$((SECONDS + 60)) lines
  until lines=$(tail -n "+$((shown + 1))" log) && [[ $lines =~ $1 ]]; do
    ((SECONDS < deadline)) || { echo "$lines"; echo "no line matched: $1" >&2; exit 1; }
    sleep 0.1
  done
  sleep 1
  lines=$(tail -n "+$((shown + 1))" log)
  echo "$lines"
  shown=$((shown + $(wc -l <<<"$lines")))
}

start() {
  : >log; shown=0
  "${greeter[@]}" --kubeconfig kubeconfig --log-output-paths log "$@" <&3 &
  operator=$!
}

stop() { kill "$operator"; wait "$operator"; operator=; }
trap '[[ -z ${operator:-} ]] || kill "$operator"' EXIT

export LOG_FORMAT=${LOG_FORMAT:-pretty}
mkfifo triggers
exec 3<>triggers
"${greeter[@]}" --print-crd | kubectl apply -f -
kubectl wait --for condition=established crd/greetings.example.com
start --log-level info,logevent_kube=debug,greeter=debug

say "A Greeting whose Secret does not exist yet"
kubectl apply -f - <<YAML
apiVersion: example.com/v1
kind: Greeting
metadata: {name: hello}
spec: {message: Hello, secretName: signature}
YAML
show "Reconciler error"

say "The Secret arrives"
kubectl create secret generic signature --from-literal key=swordfish
show "status changed"

say "Both facts are Kubernetes Events too"
./kubectl events

say "The spec is edited"
kubectl patch greeting hello --type merge --patch '{"spec":{"message":"Good evening"}}'
show "status changed"

say "Someone deletes the ConfigMap"
kubectl delete configmap hello
show "delete"

say "100 external triggers"
printf 'default/hello\n%.0s' {1..100} >&3
show "stdin"
stop

say "Again at info level, with debug lines held: a failure brings its own"
start --log-level info --log-hold greeter=debug,logevent_kube=debug
show "Reconciled"
kubectl patch greeting hello --type merge --patch '{"spec":{"secretName":"missing"}}'
show "Reconciler error"
kubectl patch greeting hello --type merge --patch '{"spec":{"secretName":"signature"}}'
show "Reconciled"

say "An annotation turns up this one object"
kubectl annotate greeting hello example.com/log-level=debug
show "published greeting"
stop
kubectl annotate greeting hello example.com/log-level-

say "A slow backend, and a shutdown that waits for it"
set_delay 8
start --log-level info
show "is slow"
stop
show "stopped"
set_delay null

say "The API server goes away"
start --log-level info
show "Reconciled"
"$here/apiserver.sh" crash .
show "Watch error"

say "It comes back"
"$here/apiserver.sh" revive .
kubectl annotate greeting hello note=back
show "Watch recovered"
stop

say "A schema that allows more than the Rust type does, and a Greeting that makes use of that"
delay=/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/delaySeconds
kubectl patch crd greetings.example.com --type json --patch "[{op: remove, path: $delay/maximum}]"
# The server takes a moment to use the new schema.
for _ in {1..50}; do set_delay 1000 2>/dev/null && break; sleep 0.2; done
start --log-level info
show "Cannot decode"
stop
set_delay null

say "A timestamp in the status"
start --log-level info,greeter::events::StatusChanged=off,logevent_kube::Reconciled=off --timestamp-bug
show "too often"
kubectl delete greeting hello
show "loop ended"
stop
