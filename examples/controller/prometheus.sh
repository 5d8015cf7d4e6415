#!/usr/bin/env bash
# Prints the path of a Prometheus server for the tests: PROMETHEUS if that is set, or else one that
# micromamba installs from conda-forge on first use.
set -euo pipefail

prefix=${XDG_CACHE_HOME:-$HOME/.cache}/test-prometheus
program=${PROMETHEUS:-$prefix/bin/prometheus}

fail() { echo "prometheus.sh: $*" >&2; exit 1; }

if [[ ! -x $program ]]; then
  [[ -z ${PROMETHEUS:-} ]] || fail "$program is not a program"
  command -v micromamba >/dev/null || fail "install micromamba, or set PROMETHEUS"
  micromamba create -q -y -p "$prefix" -c conda-forge prometheus >&2
fi
echo "$program"
