apiVersion: batch/v1
kind: CronJob
metadata:
  name: nightly-scan
spec:
  schedule: "30 2 * * *"
  timeZone: Etc/UTC
  # Scans may safely overlap, while Forbid would leave a day unscanned.
  concurrencyPolicy: Allow
  jobTemplate:
    spec:
      # A second attempt reuses the work that the first has committed.
      backoffLimit: 3
      template:
        spec:
          restartPolicy: Never
          serviceAccountName: paraph
          enableServiceLinks: false
          securityContext:
            runAsNonRoot: true
            fsGroup: 10001
            seccompProfile: {type: RuntimeDefault}
          volumes:
            - {name: tls, secret: {secretName: paraph-tls, defaultMode: 0440}}
            - {name: tmp, emptyDir: {}}
          containers:
            - name: driver
              image: paraph
              args: [paraph, run, workflows/nightly-scan.toml, --scheduler, "tls://paraph-scheduler:8786", --log-format, json]
              envFrom:
                - configMapRef: {name: paraph}
                - secretRef: {name: paraph-storage, optional: true}
              resources:
                requests: {cpu: 500m, memory: 2Gi}
                limits: {memory: 2Gi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: tls, mountPath: /run/paraph/tls, readOnly: true}
                - {name: tmp, mountPath: /tmp}
