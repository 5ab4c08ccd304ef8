# Credentials do not belong here. They go in the secret paraph-storage, or come with the service account.
apiVersion: v1
kind: ConfigMap
metadata:
  name: paraph
data:
  PARAPH_WORKSPACE: s3://YOUR_BUCKET/workspace
  PARAPH_ARCHIVE: s3://YOUR_BUCKET/archive
  PARAPH_REPORTS: s3://YOUR_BUCKET/reports
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: paraph
automountServiceAccountToken: false
