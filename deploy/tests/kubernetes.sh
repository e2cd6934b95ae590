#!/usr/bin/env bash
# The kustomization in real pods, by the manual's commands, on a node that has room for only two of its four workers. The
# coordinator is evicted and then killed, and a worker is evicted; the report is still right.
source "$(dirname "$0")/common.sh"
source "$(dirname "$0")/kubernetes-node.sh"
in_own_cgroups "$@"
isolate "$@"

clean_up() {
    {
        kubectl get events
        kubectl logs --selector=job-name --prefix
        kubectl get pods
    } >pods.log 2>&1
}

# as_in_the_manual WORD: runs the manual's line that has this word.
as_in_the_manual() {
    local line
    line=$(grep -E "^kubectl (-n mexwave )?$1 " "$repository/docs/cluster.md")
    (cd recipe && timeout 600 bash -c "$line")
}

pods() { kubectl get pods --selector="app.kubernetes.io/name=mexwave-$1" "${@:2}"; }
pod() { pods "$1" --output=json | jq -c ".items[0].spec | $2"; }
names_in_phase() { pods "$1" --field-selector="status.phase=$2" --output=jsonpath='{.items[*].metadata.name}'; }
has_in_phase() { (($(names_in_phase "$1" "$2" | wc -w) == $3)); }
status_has() { mexwave status --join recipe/keys/join --connect "$service" --json | jq --exit-status "$1"; }
read_run() { kubectl exec deployment/mexwave-reader -- mexwave "$@" --dir /data --json; }

evict() {
    jq --null-input --arg name "$1" '{apiVersion: "policy/v1", kind: "Eviction", metadata: {name: $name}}' |
        kubectl create --raw "/api/v1/namespaces/mexwave/pods/$1/eviction" --filename - >/dev/null
}

# Only this test's processes can be seen here.
signal_the_coordinator() {
    local process
    process=$(pgrep --full '^mexwave coordinator ')
    kill "-$1" "$process"
}

start_cluster
cp -r "$repository/deploy/kubernetes" recipe
rm -rf recipe/keys
(cd recipe && mexwave credentials --advertise mexwave-coordinator --dir keys >/dev/null)
sed -i 's/N=1e8/N=1e7/' recipe/kustomization.yaml
# So little CPU that the job cannot finish before its troubles.
sed -i 's/requests: {cpu: 500m/requests: {cpu: 200m/; s/limits: {cpu: 4}/limits: {cpu: 200m}/' recipe/worker.yaml

as_in_the_manual apply 2>warnings
[[ ! -s warnings ]] || fail "$(<warnings)"
as_in_the_manual wait
as_in_the_manual logs >first-coordinator.log 2>&1 &
following=$!
service=$(kubectl get service mexwave-coordinator --output=jsonpath='{.spec.clusterIP}')
eventually "the workers have found the coordinator by its name" status_has '.computed > 0.02'
eventually "two workers wait for room" has_in_phase worker Pending 2

expect "what workers see of the Secret" "$(pod worker '[.volumes[].secret.items // empty | .[].key]')" '["join"]'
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

evict "$(names_in_phase coordinator Running)"
wait "$following" || fail "the manual's kubectl logs exited $?"
saved=$(grep -oP 'stopped with \K[0-9.]+' first-coordinator.log) || fail "the evicted coordinator did not stop in order"
eventually "the evicted coordinator is replaced, and goes on" status_has ".computed > $saved / 100 + 0.02"

signal_the_coordinator KILL
eventually "the killed coordinator has failed" has_in_phase coordinator Failed 1
eventually "it is replaced" status_has '.state == "running" and any(.workers[]; .connected)'
evict "$(names_in_phase worker Running | cut -d ' ' -f 1)"

eventually "every worker is done, those that waited too" kubectl wait job/mexwave-worker --for=condition=Complete --timeout=2s
# That ends its lingering.
signal_the_coordinator TERM
eventually "the coordinator is done" kubectl wait job/mexwave-coordinator --for=condition=Complete --timeout=2s

as_in_the_manual scale
as_in_the_manual rollout
as_in_the_manual exec
grep -q 'cold heaps = <data value="69489"' recipe/report.html ||
    fail "the manual's page has not the published count of cold heaps"
expect "W(10^7)" "$(read_run report | jq -r .flip.winning_move_count)" 7231067726119384
expect "the coordinators' history" "$(read_run history | jq -r '.event | select(startswith("worker") | not)' | xargs)" \
    'started stopped resumed killed resumed finished'
say "the report has the published answers"

! kubectl run unhardened --image=mexwave 2>refusal || fail "the namespace admits an unhardened pod"
grep -q restricted refusal || fail "$(<refusal)"

# This job's tables take 410 MB of memory, and about as much again on a tmpfs.
kubectl --namespace default run on-tmpfs --image=mexwave --restart=Never --overrides='{"spec": {
    "automountServiceAccountToken": false,
    "containers": [{"name": "run", "image": "mexwave", "imagePullPolicy": "Never", "args": ["run", "--board=1e8"],
        "resources": {"limits": {"memory": "600M"}}, "volumeMounts": [{"name": "run", "mountPath": "/data"}]}],
    "volumes": [{"name": "run", "emptyDir": {"medium": "Memory"}}]}}' >/dev/null
eventually "a job whose files would fill its pod's memory ends" \
    kubectl --namespace default wait pod/on-tmpfs --for=jsonpath='{.status.phase}'=Failed --timeout=2s
kubectl --namespace default logs on-tmpfs >on-tmpfs.log
grep -q 'which is a tmpfs.*cgroup limit' on-tmpfs.log || fail "it was not refused for its files"
