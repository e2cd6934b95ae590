#!/usr/bin/env bash
# The kustomization on a real API server, under the restricted profile. There is no kubelet, so no pod runs: the
# Compose test runs the same commands.
source "$(dirname "$0")/common.sh"
isolate "$@"

kubectl() { command kubectl --kubeconfig="$scratch/kubeconfig" --cache-dir="$scratch/cache" "$@"; }

start_control_plane() {
    local token
    token=$(openssl rand -hex 16)
    echo "$token,test,1,system:masters" >tokens.csv
    openssl genrsa -out accounts.key 2048 2>/dev/null
    etcd --data-dir etcd --listen-client-urls http://127.0.0.1:2379 --advertise-client-urls http://127.0.0.1:2379 \
        --listen-peer-urls http://127.0.0.1:2380 >etcd.log 2>&1 &
    kube-apiserver --etcd-servers=http://127.0.0.1:2379 --bind-address=127.0.0.1 --advertise-address=127.0.0.1 \
        --endpoint-reconciler-type=none --secure-port=6443 --cert-dir=certificates --token-auth-file=tokens.csv \
        --authorization-mode=RBAC --service-cluster-ip-range=198.51.100.0/24 --service-account-issuer=https://test \
        --service-account-key-file=accounts.key --service-account-signing-key-file=accounts.key >apiserver.log 2>&1 &
    {
        kubectl config set-cluster test --server=https://127.0.0.1:6443 --certificate-authority=certificates/apiserver.crt
        kubectl config set-credentials test --token="$token"
        kubectl config set-context test --cluster=test --user=test --namespace=mexwave
        kubectl config use-context test
    } >/dev/null
    eventually "the API server is ready" kubectl get --raw /readyz
    kube-controller-manager --kubeconfig=kubeconfig --secure-port=0 --leader-elect=false \
        --controllers=job,deployment,replicaset,serviceaccount >controllers.log 2>&1 &
}

has_pods() { (($(kubectl get pods --selector="$1" --output=name | wc -l) == $2)); }
pod() { kubectl get pods --selector="app.kubernetes.io/name=mexwave-$1" --output=json | jq -c ".items[0].spec | $2"; }

start_control_plane
cp -r "$repository/deploy/kubernetes" recipe
rm -rf recipe/keys
(cd recipe && mexwave credentials --advertise mexwave-coordinator --dir keys >/dev/null)
kubectl apply --kustomize recipe --validate=strict --warnings-as-errors
kubectl scale deployment/mexwave-reader --replicas=1

# The controllers' pods exist only if the restricted profile admits them.
eventually "four workers are admitted" has_pods app.kubernetes.io/name=mexwave-worker 4
eventually "the reader is admitted" has_pods app.kubernetes.io/name=mexwave-reader 1
selector=$(kubectl get service mexwave-coordinator --output=json | jq -r '.spec.selector | to_entries[] | "\(.key)=\(.value)"')
eventually "the Service selects one pod" has_pods "$selector,job-name=mexwave-coordinator" 1
! kubectl run unhardened --image=mexwave 2>refusal || fail "the namespace admits an unhardened pod"
grep -q restricted refusal || fail "$(<refusal)"

# The API server does not follow references.
for role in coordinator worker reader; do
    pod "$role" '.. | objects | "secret/" + (.secretName // empty), "pvc/" + (.claimName // empty),
        "configmap/" + (.configMapRef.name // empty)' | jq -r . >references
    mapfile -t references <references
    kubectl get "${references[@]}" >/dev/null || fail "the $role refers to something that is missing"
done
expect "what workers see of the Secret" "$(pod worker '[.volumes[].secret.items // empty | .[].key]')" '["join"]'
expect "the join file's address" "$(sed -n 's/^address //p' recipe/keys/join)" \
    "$(kubectl get service mexwave-coordinator --output=jsonpath='{.metadata.name}:{.spec.ports[0].port}')"
say "every reference resolves"

expect "a worker's request for CPUs" "$(pod worker '.containers[0].resources.requests.cpu')" '"500m"'

composed() {
    python3 -c 'import json, sys, yaml; json.dump(yaml.safe_load(sys.stdin), sys.stdout)' \
        <"$repository/deploy/docker/compose.yaml" | jq -c ".services | $1"
}
expect "the coordinator's command" "$(pod coordinator '.containers[0].args - ["--linger=2m"] | del(.[1])')" \
    "$(composed '.coordinator.command | del(.[1])')"
expect "the probe" "$(pod coordinator '.containers[0].readinessProbe.exec.command')" \
    "$(composed '.coordinator.healthcheck.test[1:]')"
expect "the workers' command" "$(pod worker '.containers[0].args')" "$(composed .worker.command)"
say "the commands are those of the Compose file"
