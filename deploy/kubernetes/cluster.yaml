apiVersion: kubernetes.dask.org/v1
kind: DaskCluster
metadata:
  name: paraph
spec:
  scheduler:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: &pod-security
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      volumes: &volumes
        - {name: tls, secret: {secretName: paraph-tls, defaultMode: 0440}}
        - {name: tmp, emptyDir: {}}
      containers:
        - name: scheduler
          image: paraph
          args: [dask, scheduler, --protocol, tls, --host, 0.0.0.0, --port, "8786", --dashboard-address, "0.0.0.0:8787"]
          env:
            # The operator holds no certificate, so it can scale only through the HTTP API.
            - name: DASK_DISTRIBUTED__SCHEDULER__HTTP__ROUTES
              value: >-
                ["distributed.http.scheduler.api", "distributed.http.scheduler.prometheus",
                "distributed.http.scheduler.info", "distributed.http.health", "distributed.http.statics"]
          ports:
            - {name: tcp-comm, containerPort: 8786, protocol: TCP}
            - {name: http-dashboard, containerPort: 8787, protocol: TCP}
          readinessProbe:
            httpGet: {port: http-dashboard, path: /health}
          resources:
            requests: {cpu: 500m, memory: 2Gi}
            limits: {memory: 2Gi}
          securityContext: &container-security
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts: &mounts
            - {name: tls, mountPath: /run/paraph/tls, readOnly: true}
            - {name: tmp, mountPath: /tmp}
    service:
      type: ClusterIP
      selector:
        dask.org/cluster-name: paraph
        dask.org/component: scheduler
      ports:
        - {name: tcp-comm, port: 8786, targetPort: tcp-comm, protocol: TCP}
        - {name: http-dashboard, port: 8787, targetPort: http-dashboard, protocol: TCP}
  worker:
    replicas: 1
    spec:
      serviceAccountName: paraph
      enableServiceLinks: false
      securityContext: *pod-security
      volumes: *volumes
      containers:
        - name: worker
          image: paraph
          # One process a pod: the operator retires a pod by its worker's name.
          args:
            [dask, worker, "tls://paraph-scheduler:8786", --name, $(DASK_WORKER_NAME), --nthreads, "1",
             --memory-limit, 1792MiB, --no-dashboard, --dashboard-address, "127.0.0.1:0"]
          envFrom:
            - secretRef: {name: paraph-storage, optional: true}
          resources:
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 2Gi}
          securityContext: *container-security
          volumeMounts: *mounts
