# docs/fleet.md says what to set, and how far these were checked.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [orchestrator.yaml, worker.yaml]
images:
  - {name: assay, newName: registry.example/assay, newTag: latest}
configMapGenerator:
  - name: assay
    # By digest: the workers of a run must have the very same job image.
    literals: ["ASSAY_IMAGE=registry.example/assay-job@sha256:DIGEST"]
