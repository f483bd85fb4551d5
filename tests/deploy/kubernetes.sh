#!/usr/bin/env bash
# Applies the manifests to a real API server on loopback, under the "restricted" pod security
# standard, and waits for the controllers to make their pods and volume claims. Nothing runs the
# pods. It needs these on PATH, as conda-forge's etcd, kubernetes-server and kubernetes-client give
# them: etcd, kube-apiserver, kube-controller-manager and kubectl.
set -euo pipefail
manifests=$(cd "$(dirname "$0")/../../server/deploy/kubernetes" && pwd)
for tool in etcd kube-apiserver kube-controller-manager kubectl openssl python3; do
    command -v $tool >/dev/null || { echo "$tool is not on PATH" >&2 && exit 1; }
done
# shellcheck source=tests/support/shell.sh
source "$(dirname "$0")/../support/shell.sh"

start_control_plane() {
    local store peer port token
    store=http://127.0.0.1:$(free_port) peer=http://127.0.0.1:$(free_port) port=$(free_port)
    token=$(openssl rand -hex 16)
    echo "$token,admin,admin,system:masters" >tokens.csv
    openssl genrsa -out accounts.key 2048 2>/dev/null
    background etcd.log etcd --data-dir etcd --listen-client-urls "$store" \
        --advertise-client-urls "$store" --listen-peer-urls "$peer" \
        --initial-advertise-peer-urls "$peer" --initial-cluster "default=$peer"
    background apiserver.log kube-apiserver --etcd-servers "$store" --cert-dir certificates \
        --bind-address 127.0.0.1 --advertise-address 127.0.0.1 --secure-port "$port" \
        --endpoint-reconciler-type none --token-auth-file tokens.csv --authorization-mode RBAC \
        --service-account-key-file accounts.key --service-account-signing-key-file accounts.key \
        --service-account-issuer "https://127.0.0.1:$port" --service-cluster-ip-range 10.0.0.0/24
    export KUBECONFIG=$PWD/kubeconfig KUBECACHEDIR=$PWD/cache
    await test -s certificates/apiserver.crt
    kubectl config set-cluster test --server "https://127.0.0.1:$port" \
        --certificate-authority certificates/apiserver.crt
    kubectl config set-credentials admin --token "$token"
    kubectl config set-context test --cluster test --user admin --namespace cairn
    kubectl config use-context test
    await kubectl get --raw /readyz
    background controllers.log kube-controller-manager --kubeconfig kubeconfig --secure-port 0 \
        --leader-elect=false \
        --controllers serviceaccount,deployment,replicaset,statefulset,horizontalpodautoscaling
}

has_pods() {
    (($(kubectl get pods -o name -l "app.kubernetes.io/name=$1" | wc -l) == $2))
}

start_control_plane >/dev/null
kubectl version
kubectl create namespace cairn
kubectl label namespace cairn pod-security.kubernetes.io/{enforce,warn}=restricted
kubectl create secret generic cairn-tokens --from-literal control=a --from-literal view=b
kubectl create secret generic cairn-key --from-literal key=c
kubectl create secret generic cairn-valkey --from-literal password=d
kubectl apply --validate=strict --warnings-as-errors -k "$manifests"
kubectl apply --validate=strict --warnings-as-errors -k "$manifests/cluster"

kubectl kustomize "$manifests" | sed s/readinessProbe/readyProbe/ >misspelt.yaml
! kubectl apply --validate=strict --dry-run=server -f misspelt.yaml &>/dev/null ||
    fail "the API server accepted a misspelt manifest"

await has_pods cairn-world 1
await has_pods cairn-relay 2 # the autoscaler's minimum
await has_pods cairn-server 3
await has_pods cairn-valkey 1
kubectl get persistentvolumeclaim/{state-cairn-world-0,cairn-worlds}
kubectl get pods
echo "the manifests are valid"
