#!/usr/bin/env bash
# opensearch.sh COMMAND...
#
# Starts a real OpenSearch on 127.0.0.1, runs COMMAND with its address in TEST_OPENSEARCH, and then
# stops it. The server comes from the conda environment OPENSEARCH_PREFIX if that is set. If not,
# micromamba installs it from conda-forge.
set -euo pipefail

fail() { echo "opensearch.sh: $*" >&2; exit 1; }

[[ $# -gt 0 ]] || fail "name a command to run"
dir=$(mktemp -d)
server=
trap '[[ -z $server ]] || { kill -KILL "$server"; wait "$server"; } 2>/dev/null || true; rm -rf "$dir"' EXIT

prefix=${OPENSEARCH_PREFIX:-$dir/env}
if [[ -z ${OPENSEARCH_PREFIX:-} ]]; then
  command -v micromamba >/dev/null || fail "install micromamba, or set OPENSEARCH_PREFIX"
  # OpenSearch 2 does not start on the newest Java.
  micromamba create -q -y -p "$prefix" -c conda-forge opensearch=2.19 openjdk=21 >&2
fi

# The server writes into its own folder, so it gets a copy.
home=$dir/opensearch
cp -R "$prefix/libexec/opensearch" "$home"
mkdir -p "$home/plugins" "$home/logs"
cat >"$home/config/opensearch.yml" <<YAML
network.host: 127.0.0.1
http.port: 0
transport.port: 0
node.portsfile: true
discovery.type: single-node
cluster.routing.allocation.disk.threshold_enabled: false
YAML

# OpenSearch does not run as root.
as_user=()
if [[ $EUID -eq 0 ]]; then
  chmod 755 "$dir"
  chown -R nobody "$home"
  as_user=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)
fi
(cd "$home" && exec "${as_user[@]}" env -i PATH="$PATH" OPENSEARCH_JAVA_HOME="$prefix/lib/jvm" \
  OPENSEARCH_TMPDIR="$home/logs" OPENSEARCH_JAVA_OPTS="-Xms512m -Xmx512m -XX:TieredStopAtLevel=1" \
  bin/opensearch) </dev/null >"$dir/log" 2>&1 &
server=$!

until grep -qs '\] started$' "$dir/log"; do
  kill -0 "$server" 2>/dev/null && ((SECONDS < 600)) || fail "it did not start: $(tail -n 20 "$dir/log")"
  sleep 0.5
done
TEST_OPENSEARCH=http://$(head -n 1 "$home/logs/http.ports") "$@"
