#!/usr/bin/env bash
# A real kube-apiserver and etcd, on 127.0.0.1 only.
#
#   apiserver.sh run COMMAND...   runs COMMAND with TEST_CLUSTER set to a new cluster's folder,
#                                 then stops the cluster and removes the folder
#   apiserver.sh up DIR           starts a cluster, and writes DIR/kubeconfig and DIR/kubectl
#   apiserver.sh down DIR         stops it
#   apiserver.sh crash DIR        kills its API server, and leaves etcd running
#   apiserver.sh revive DIR       starts the API server again, on the same port
#
# The programs come from the folder KUBEBUILDER_ASSETS if that is set. If not, micromamba installs
# them from conda-forge on first use. It also needs openssl, curl and ps. APISERVER_FLAGS adds flags
# to the API server's.
set -euo pipefail

prefix=${XDG_CACHE_HOME:-$HOME/.cache}/kube-test-apiserver
bin=${KUBEBUILDER_ASSETS:-$prefix/bin}

fail() { echo "apiserver.sh: $*" >&2; exit 1; }

install() {
  [[ -x $bin/kube-apiserver && -x $bin/etcd && -x $bin/kubectl ]] && return
  [[ -z ${KUBEBUILDER_ASSETS:-} ]] || fail "$bin lacks one of kube-apiserver, etcd and kubectl"
  command -v micromamba >/dev/null || fail "install micromamba, or set KUBEBUILDER_ASSETS"
  micromamba create -q -y -p "$prefix" -c conda-forge kubernetes-server kubernetes-client etcd >&2
}

# A pid counts only while its command line names the folder, so a reused pid is never signalled.
alive() {
  [[ -f $dir/$1.pid && $(ps -ww -o args= -p "$(<"$dir/$1.pid")") == *"$dir/"* ]]
}

# The data is thrown away, and an API server that stops politely waits a minute for its watchers.
stop() {
  if alive "$1"; then kill -KILL "$(<"$dir/$1.pid")"; fi
  while alive "$1"; do sleep 0.1; done
  rm -f "$dir/$1.pid"
}

down() { stop apiserver; stop etcd; }

start() {
  local name=$1; shift
  env -i "$@" </dev/null >>"$dir/$name.log" 2>&1 &
  echo $! >"$dir/$name.pid"
  disown
}

# Reads the socket table, where there is one, and stays below the ephemeral range.
free_port() {
  local port
  while port=$((20000 + RANDOM % 12000)); do
    [[ " $* " == *" $port "* ]] && continue
    grep -qs ":$(printf %04X $port) " /proc/net/tcp /proc/net/tcp6 || { echo $port; return; }
  done
}

write_credentials() {
  local token key=(-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 7)
  token=$(openssl rand -hex 16)
  echo "$token,admin,admin,system:masters" >"$dir/tokens.csv"
  # rustls refuses a CA's certificate as the server's own, so the CA signs another.
  {
    openssl req -x509 "${key[@]}" -subj /CN=test-ca -keyout "$dir/ca.key" -out "$dir/ca.crt" &&
      openssl req -x509 "${key[@]}" -subj /CN=apiserver -CA "$dir/ca.crt" -CAkey "$dir/ca.key" \
        -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE \
        -keyout "$dir/tls.key" -out "$dir/tls.crt" &&
      openssl ecparam -name prime256v1 -genkey -noout -out "$dir/sa.key"
  } 2>"$dir/openssl.log" || fail "cannot make certificates (it takes OpenSSL 3): $(<"$dir/openssl.log")"
  cat >"$dir/kubeconfig" <<YAML
apiVersion: v1
kind: Config
clusters: [{name: test, cluster: {server: "https://127.0.0.1:$port", certificate-authority: "$dir/ca.crt"}}]
users: [{name: admin, user: {token: "$token"}}]
contexts: [{name: test, context: {cluster: test, user: admin, namespace: default}}]
current-context: test
YAML
  printf '#!/usr/bin/env bash\nexec %q --kubeconfig %q --cache-dir %q "$@"\n' \
    "$bin/kubectl" "$dir/kubeconfig" "$dir/kubectl-cache" >"$dir/kubectl"
  chmod +x "$dir/kubectl"
}

answers() {
  curl -fs -m 5 -o /dev/null --noproxy '*' --cacert "$dir/ca.crt" \
    -H "Authorization: Bearer $(cut -d, -f1 "$dir/tokens.csv")" "https://127.0.0.1:$port$1"
}

start_apiserver() {
  start apiserver "$bin/kube-apiserver" --etcd-servers "http://127.0.0.1:$etcd_port" \
    --bind-address 127.0.0.1 --advertise-address 127.0.0.1 --secure-port "$port" \
    --endpoint-reconciler-type none --service-cluster-ip-range 10.0.0.0/24 \
    --tls-cert-file "$dir/tls.crt" --tls-private-key-file "$dir/tls.key" \
    --token-auth-file "$dir/tokens.csv" --authorization-mode RBAC \
    --service-account-issuer "https://127.0.0.1:$port" --service-account-key-file "$dir/sa.key" \
    --service-account-signing-key-file "$dir/sa.key" --disable-admission-plugins ServiceAccount \
    ${APISERVER_FLAGS:-}
  local deadline=$((SECONDS + 300))
  until answers /readyz && answers /api/v1/namespaces/default; do
    sleep 0.2
    if ! alive apiserver || ! alive etcd || ((SECONDS > deadline)); then
      fail "the cluster did not start:"$'\n'"$(tail -n 5 "$dir/etcd.log" "$dir/apiserver.log")"
    fi
  done
}

up() {
  install
  etcd_port=$(free_port)
  peer_port=$(free_port "$etcd_port")
  port=$(free_port "$etcd_port" "$peer_port")
  echo "$port $etcd_port" >"$dir/ports"
  (umask 077; write_credentials)
  local clients=http://127.0.0.1:$etcd_port peers=http://127.0.0.1:$peer_port
  start etcd "$bin/etcd" --data-dir "$dir/etcd" --unsafe-no-fsync --log-level warn \
    --listen-client-urls "$clients" --advertise-client-urls "$clients" \
    --listen-peer-urls "$peers" --initial-advertise-peer-urls "$peers" \
    --initial-cluster "default=$peers"
  start_apiserver
}

[[ $# -ge 2 ]] || fail "usage: apiserver.sh run COMMAND... | up DIR | down DIR | crash DIR | revive DIR"
action=$1; shift
case $action in
  run) dir=$(mktemp -d) ;;
  up) mkdir -p "$1"; dir=$1 ;;
  down | crash | revive) dir=$1; [[ -f $dir/ports ]] || fail "no cluster was started in $dir" ;;
  *) fail "unknown action: $action" ;;
esac
dir=$(cd "$dir" && pwd -P)

case $action in
  run)
    trap 'down; rm -rf "$dir"' EXIT
    up
    TEST_CLUSTER=$dir "$@"
    ;;
  up)
    if alive apiserver || alive etcd; then fail "a cluster is already up in $dir"; fi
    trap down EXIT
    up
    trap - EXIT
    echo "$dir/kubeconfig"
    ;;
  down) down ;;
  crash) stop apiserver ;;
  revive)
    read -r port etcd_port <"$dir/ports"
    alive apiserver || start_apiserver
    ;;
esac
