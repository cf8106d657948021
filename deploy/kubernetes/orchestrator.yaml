apiVersion: apps/v1
kind: Deployment
metadata: {name: assay-orchestrator}
spec:
  replicas: 2 # both serve, and one dispatches
  selector:
    matchLabels: {app: assay-orchestrator}
  template:
    metadata:
      labels: {app: assay-orchestrator}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: orchestrator
          image: assay
          args: [serve, --listen, "0.0.0.0:7420", --log-format, json]
          envFrom:
            - secretRef: {name: assay-servers}
            - secretRef: {name: assay-tokens}
          ports: [{name: http, containerPort: 7420}]
          livenessProbe: {httpGet: {path: /healthz, port: http}, timeoutSeconds: 5}
          readinessProbe: {httpGet: {path: /readyz, port: http}, timeoutSeconds: 5}
          resources:
            requests: {cpu: 500m, memory: 512Mi}
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
---
apiVersion: v1
kind: Service
metadata: {name: assay}
spec:
  selector: {app: assay-orchestrator}
  ports: [{name: http, port: 7420, targetPort: http}]
