apiVersion: v1
kind: Namespace
metadata:
  name: paraph
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: paraph
spec:
  podSelector: {}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector: {}
    # The dashboard's port has no login. The operator scales through it, and Prometheus reads /metrics.
    - from:
        - namespaceSelector:
            matchExpressions:
              - {key: kubernetes.io/metadata.name, operator: In, values: [dask-operator, monitoring]}
      ports:
        - port: 8787
