# On a full cluster, waiting workers would take the place of an evicted coordinator, and nothing would go on. With a
# lower priority they make way for it, and the coordinator needs no rank above other people's pods.
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: mexwave-worker
value: -1
preemptionPolicy: Never
description: Workers of mexwave, which lose no finished work when they are preempted
---
# Each index is one worker, which fails on its own.
apiVersion: batch/v1
kind: Job
metadata:
  name: mexwave-worker
spec:
  completionMode: Indexed
  completions: 1
  parallelism: 1
  backoffLimitPerIndex: 10
  podFailurePolicy:
    rules:
      - {action: Ignore, onPodConditions: [{type: DisruptionTarget}]}
      # 2 is a failure that would only happen again, such as a ban or too low a limit on memory.
      - {action: FailIndex, onExitCodes: {operator: In, values: [2]}}
  template:
    metadata:
      labels: {app.kubernetes.io/name: mexwave-worker}
    spec:
      restartPolicy: Never
      priorityClassName: mexwave-worker
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: mexwave-worker}
      containers:
        - name: worker
          image: mexwave
          imagePullPolicy: IfNotPresent
          args: [worker, --join=/join/join, --dir=/data, --give-up-after=30m]
          env:
            # A ban then names the node, and outlives the pod.
            - {name: MEXWAVE_IDENTITY, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
          resources:
            # Without a request for CPUs, the limit would be taken for one, and no smaller node would do.
            requests: {cpu: 500m, memory: 2Gi}
            # A worker starts one thread for each CPU of its limit.
            limits: {cpu: 4}
          volumeMounts:
            - {name: replicas, mountPath: /data}
            - {name: join, mountPath: /join, readOnly: true}
      volumes:
        - name: replicas
          emptyDir: {}
        - name: join
          secret:
            secretName: mexwave-keys
            defaultMode: 0440
            items: [{key: join, path: join}]
