apiVersion: kubernetes.dask.org/v1
kind: DaskAutoscaler
metadata:
  name: paraph
spec:
  cluster: paraph
  minimum: 1
  maximum: 64
