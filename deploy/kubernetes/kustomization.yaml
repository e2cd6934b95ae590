# mexwave credentials --advertise mexwave-coordinator --dir keys && kubectl apply -k .
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

configMapGenerator:
  - name: mexwave-job
    literals:
      - N=1e8 # the size of the job

patches:
  - target: {kind: Job, name: mexwave-worker}
    patch: |
      - op: replace
        path: /spec/parallelism
        value: 4 # the number of workers
  - target: {kind: Job|Deployment}
    path: restricted.yaml

images:
  - name: mexwave
    newName: mexwave # where your nodes find the image of deploy/docker/Dockerfile

replacements:
  - source: {kind: Job, name: mexwave-worker, fieldPath: spec.parallelism}
    targets:
      - select: {kind: Job, name: mexwave-worker}
        fieldPaths: [spec.completions]

namespace: mexwave
resources: [namespace.yaml, coordinator.yaml, worker.yaml, reader.yaml]
secretGenerator:
  - name: mexwave-keys
    files: [keys/credentials, keys/join]
