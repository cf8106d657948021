apiVersion: apps/v1
kind: Deployment
metadata: {name: assay-worker}
spec:
  replicas: 2
  selector:
    matchLabels: {app: assay-worker}
  template:
    metadata:
      labels: {app: assay-worker}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 120
      initContainers:
        # A sidecar, so that it starts before the worker and ends after it. The jobs run, and use memory, in here.
        - name: engine
          image: docker:28-dind
          restartPolicy: Always
          # Containers get the pod's MTU. With Docker's own 1500, restores stall on an overlay network that has less.
          command: [sh, -ec]
          args: ['exec dockerd-entrypoint.sh dockerd --host=unix:///run/engine/docker.sock --mtu="$(cat /sys/class/net/eth0/mtu)"']
          startupProbe:
            exec: {command: [docker, "--host=unix:///run/engine/docker.sock", version]}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 60
          resources:
            requests: {cpu: "4", memory: 16Gi}
          securityContext: {privileged: true}
          volumeMounts:
            - {name: socket, mountPath: /run/engine}
            - {name: home, mountPath: /var/lib/assay} # at the same path as in the worker
            - {name: images, mountPath: /var/lib/docker}
      containers:
        - name: worker
          image: assay
          args: [worker, --sandbox, docker, --slots, "2", --listen, "0.0.0.0:7421", --log-format, json]
          envFrom:
            - configMapRef: {name: assay}
            - secretRef: {name: assay-servers}
            - secretRef: {name: assay-model, optional: true}
          env:
            - {name: DOCKER_HOST, value: "unix:///run/engine/docker.sock"}
            - {name: ASSAY_READ_TOKEN, valueFrom: {secretKeyRef: {name: assay-tokens, key: ASSAY_READ_TOKEN, optional: true}}}
          ports: [{name: http, containerPort: 7421}]
          livenessProbe: {httpGet: {path: /healthz, port: http}, timeoutSeconds: 5}
          readinessProbe: {httpGet: {path: /readyz, port: http}, timeoutSeconds: 5}
          resources:
            requests: {cpu: 500m, memory: 1Gi, ephemeral-storage: 50Gi}
          securityContext:
            runAsUser: 0
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL], add: [CHOWN, DAC_OVERRIDE, FOWNER]}
          volumeMounts:
            - {name: socket, mountPath: /run/engine}
            - {name: home, mountPath: /var/lib/assay}
      volumes:
        - {name: socket, emptyDir: {}}
        - {name: home, emptyDir: {}}
        - {name: images, emptyDir: {}}
