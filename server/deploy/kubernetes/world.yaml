# Each replica is a world of its own, at cairn-world-N.cairn-world:7447, with its own volume.
apiVersion: v1
kind: Service
metadata:
  name: cairn-world
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: cairn-world}
  ports:
    - {name: stream, port: 7447}
    - {name: http, port: 9447}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: cairn-world
spec:
  serviceName: cairn-world
  replicas: 1
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app.kubernetes.io/name: cairn-world}
  template:
    metadata:
      labels: {app.kubernetes.io/name: cairn-world}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9447"}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60 # for the last checkpoint
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: world
          image: cairn
          command: [cairn-server]
          args:
            - tower
            - --listen=0.0.0.0:7447
            - --http=0.0.0.0:9447
            - --threads=2
            - --state=/var/lib/cairn/world.state
            - --control-token-file=/etc/cairn/control
            - --view-token-file=/etc/cairn/view
            - --log-format=json
          ports:
            - {name: stream, containerPort: 7447}
            - {name: http, containerPort: 9447}
          # No limit on CPU: throttling would show as stalls.
          resources:
            requests: {cpu: "2", memory: 1Gi}
            limits: {memory: 4Gi}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 1
            failureThreshold: 120
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: state, mountPath: /var/lib/cairn}
            - {name: tokens, mountPath: /etc/cairn, readOnly: true}
      volumes:
        - name: tokens
          secret: {secretName: cairn-tokens, defaultMode: 0440}
  volumeClaimTemplates:
    - metadata:
        name: state
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 4Gi} # a checkpoint and its successor
