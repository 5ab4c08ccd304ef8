apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: paraph
resources: [namespace.yaml, settings.yaml, cluster.yaml, autoscaler.yaml, nightly-scan.yaml]
images:
  - name: paraph
    newName: registry.example.com/paraph
    newTag: 0.1.0
