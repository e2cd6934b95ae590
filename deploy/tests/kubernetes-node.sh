# shellcheck shell=bash
# A Kubernetes cluster of one node with 1.4 CPUs to give, in the namespaces of `isolate`. It is sourced after common.sh.
#
# Real: etcd, the API server, the controllers, the scheduler, the kubelet, containerd, runc, kube-proxy and CoreDNS.
# Stand-ins: the images, which are made of this machine's files, and a local volume in place of a storage class.

# The mount point and the type of each cgroup hierarchy, and the options that name it.
hierarchies() { findmnt --types cgroup,cgroup2 --noheadings --raw --output TARGET,FSTYPE,FS-OPTIONS; }

# in_own_cgroups "$@": starts the test again in new cgroups, which it takes for the root ones. They lie inside its present
# ones, whose limits still hold. When it has ended, they go with all that its pods have left in them, and so does its
# scratch directory, which has mounts until then.
in_own_cgroups() {
    [[ -z ${MEXWAVE_TEST_CGROUPS:-} ]] || return 0
    # With cgroup v2 alone, a group that has processes cannot hand on its controllers.
    [[ ! -e /sys/fs/cgroup/cgroup.controllers ]] || fail "the node needs the controllers of cgroup v1"
    export MEXWAVE_TEST_CGROUPS=mexwave-test-$$
    TMPDIR=$(mktemp -d)
    export TMPDIR
    chmod 755 "$TMPDIR"
    cgroups=()
    trap remove_own_cgroups EXIT
    local root members present group
    while read -r root _; do
        members=$(grep --recursive --files-with-matches --line-regexp --no-messages --include=cgroup.procs $$ "$root" || true)
        [[ -n $members ]] || fail "this process is in no cgroup of $root"
        present=$(dirname "$members")
        group=$present/$MEXWAVE_TEST_CGROUPS
        mkdir "$group"
        cgroups+=("$group")
        [[ ! -e $present/cpuset.cpus ]] || cp "$present"/cpuset.{cpus,mems} "$group"
    done < <(hierarchies)
    (
        for group in "${cgroups[@]}"; do
            echo "$BASHPID" >"$group/cgroup.procs"
        done
        exec unshare --cgroup bash "$0" "$@"
    )
    exit
}

remove_own_cgroups() {
    local group
    for group in "${cgroups[@]}"; do
        # Its last processes take a moment to go.
        eventually "no cgroup is left" find "$group" -depth -type d -delete >/dev/null
    done
    rm -rf "$TMPDIR"
}

# Gives the node copies of all that its programs would change for the whole machine.
hide_the_machine() {
    local place root type options setting
    for place in /opt /var/lib /var/log; do
        mount -t tmpfs -o mode=755 tmpfs "$place"
    done
    hierarchies >cgroup-mounts
    while read -r root type options; do
        umount "$root"
        mount -t "$type" -o "$options" cgroup "$root"
    done <cgroup-mounts
    for setting in vm/{overcommit_memory=1,panic_on_oom=0} kernel/{panic=10,panic_on_oops=1} \
        kernel/keys/root_max{keys=1000000,bytes=25000000}; do
        place=$(mktemp -p /run)
        echo "${setting#*=}" >"$place"
        mount --bind "$place" "/proc/sys/${setting%=*}"
    done
}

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
        --service-account-key-file=accounts.key --service-account-signing-key-file=accounts.key \
        --kubelet-preferred-address-types=InternalIP >apiserver.log 2>&1 &
    export KUBECONFIG=$PWD/kubeconfig KUBECACHEDIR=$PWD/cache
    {
        kubectl config set-cluster test --server=https://127.0.0.1:6443 --certificate-authority=certificates/apiserver.crt
        kubectl config set-credentials test --token="$token"
        kubectl config set-context test --cluster=test --user=test --namespace=mexwave
        kubectl config use-context test
    } >/dev/null
    eventually "the API server is ready" kubectl get --raw /readyz
    local controllers=job,deployment,replicaset,serviceaccount,persistentvolume-binder,endpointslice,nodelifecycle
    kube-controller-manager --kubeconfig=kubeconfig --secure-port=0 --leader-elect=false \
        --controllers="$controllers,garbagecollector" >controllers.log 2>&1 &
    kube-scheduler --kubeconfig=kubeconfig --secure-port=0 --leader-elect=false >scheduler.log 2>&1 &
}

start_containerd() {
    local plugins
    plugins=$(dirname "$(command -v cnitool)")/../lib/cni
    mkdir networks
    jq --null-input '{cniVersion: "1.0.0", name: "pods", plugins: [{type: "ptp",
        ipam: {type: "host-local", subnet: "203.0.113.0/24", routes: [{dst: "0.0.0.0/0"}]}}]}' >networks/pods.conflist
    cat >containerd.toml <<END
version = 2
root = "$PWD/containerd"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "docker.io/library/pause:latest"
# No pod may be safer from the OOM killer than the machine's other processes.
restrict_oom_score_adj = true
[plugins."io.containerd.grpc.v1.cri".cni]
bin_dir = "$plugins"
conf_dir = "$PWD/networks"
END
    # Its socket is in this test's own /run.
    containerd --config containerd.toml >containerd.log 2>&1 &
    eventually "containerd answers" ctr version
}

# The product's image is set up as its Dockerfile has it. The same files serve as the image that holds a pod's namespaces.
import_images() {
    local programs=("$(command -v mexwave)" "$(command -v sleep)")
    mkdir -p image/root/usr/local/bin
    install -d -o 7459 -g 7459 image/root/data
    cp "${programs[@]}" image/root/usr/local/bin
    ldd "${programs[@]}" | grep -oP '/\S+(?= \(0x)' | sort -u | xargs cp --dereference --parents -t image/root
    tar --create --file=image/layer.tar --directory=image/root .
    describe_image mexwave >image/mexwave.json
    describe_image sleep infinity >image/pause.json
    jq --null-input '["mexwave", "pause"] | map({Config: "\(.).json", RepoTags: ["\(.):latest"], Layers: ["layer.tar"]})' \
        >image/manifest.json
    tar --create --directory=image layer.tar {mexwave,pause,manifest}.json | ctr --namespace k8s.io images import - >/dev/null
}

# describe_image ENTRYPOINT...
describe_image() {
    jq --null-input --arg layer "sha256:$(sha256sum <image/layer.tar | cut -d ' ' -f 1)" '{
        architecture: "amd64", os: "linux", rootfs: {type: "layers", diff_ids: [$layer]},
        config: {User: "7459:7459", WorkingDir: "/data", Env: ["PATH=/usr/local/bin"], Entrypoint: $ARGS.positional}
    }' --args "$@"
}

start_kubelet() {
    cat >kubelet.yaml <<END
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
address: 192.0.2.254
authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}
clusterDNS: [192.0.2.254]
clusterDomain: cluster.local
resolvConf: ""
systemReserved: {cpu: $(($(nproc --all) * 1000 - 1400))m}
cgroupsPerQOS: false
enforceNodeAllocatable: []
evictionHard: {memory.available: 100Mi}
imageGCHighThresholdPercent: 100
failSwapOn: false
oomScoreAdj: 0
maxOpenFiles: $(ulimit -Hn)
volumePluginDir: $PWD/volume-plugins
END
    kubelet --config kubelet.yaml --kubeconfig kubeconfig --root-dir "$PWD/kubelet" --cert-dir "$PWD/kubelet-keys" \
        --hostname-override node --node-ip 192.0.2.254 >kubelet.log 2>&1 &
    eventually "the node is ready" kubectl wait --for=condition=Ready node/node --timeout=2s
}

start_services() {
    # A packet needs a route before kube-proxy's rules can redirect it.
    ip route add 198.51.100.0/24 dev switch
    # The zeros leave the machine's settings for tracking connections, and for the OOM killer, as they are.
    kube-proxy --kubeconfig kubeconfig --hostname-override node --cluster-cidr 203.0.113.0/24 --oom-score-adj=0 \
        --conntrack-max-per-core=0 --conntrack-tcp-timeout-{established,close-wait}=0 >proxy.log 2>&1 &
    printf '%s\n' '. {' 'bind 192.0.2.254' 'kubernetes cluster.local {' "kubeconfig $KUBECONFIG test" noendpoints '}' '}' >Corefile
    coredns -conf Corefile >dns.log 2>&1 &
}

add_volume() {
    mkdir -p volume/lost+found
    kubectl apply --filename - >/dev/null <<END
apiVersion: v1
kind: PersistentVolume
metadata: {name: disk}
spec:
  capacity: {storage: 20Gi}
  accessModes: [ReadWriteOnce]
  local: {path: $PWD/volume}
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: Exists}]}]}}
END
}

start_cluster() {
    hide_the_machine
    start_control_plane
    start_containerd
    import_images
    start_services
    start_kubelet
    add_volume
}
