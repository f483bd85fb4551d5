# The relays of world 0. Viewers connect to the service cairn-relay.
apiVersion: v1
kind: Service
metadata:
  name: cairn-relay
spec:
  selector: {app.kubernetes.io/name: cairn-relay}
  ports:
    - {name: stream, port: 7447}
---
# It sets no `replicas`, which the autoscaler owns.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cairn-relay
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: cairn-relay}
  template:
    metadata:
      labels: {app.kubernetes.io/name: cairn-relay}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9447"}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: cairn-relay}
      containers:
        - name: relay
          image: cairn
          command: [cairn-relay]
          args:
            - --server=cairn-world-0.cairn-world:7447
            - --token-file=/etc/cairn/view
            - --listen=0.0.0.0:7447
            - --http=0.0.0.0:9447
            - --view-token-file=/etc/cairn/view
            - --log-format=json
            # Viewers share the load balancer's addresses.
            - --max-clients-per-address=0
            - --max-connect-rate=0
          ports:
            - {name: stream, containerPort: 7447}
            - {name: http, containerPort: 9447}
          resources:
            requests: {cpu: "1", memory: 256Mi}
            limits: {memory: 2Gi}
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
            - {name: tokens, mountPath: /etc/cairn, readOnly: true}
      volumes:
        - name: tokens
          secret:
            secretName: cairn-tokens
            defaultMode: 0440
            items: [{key: view, path: view}] # a relay never holds the control token
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: cairn-relay
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: cairn-relay}
  minReplicas: 2
  maxReplicas: 50
  # Connections stay where they are, so new relays must come well before the old ones are full.
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 50}
  # Removing a relay makes all its viewers reconnect, so go slowly.
  behavior:
    scaleDown:
      stabilizationWindowSeconds: 600
      policies: [{type: Pods, value: 1, periodSeconds: 120}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: cairn-relay
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: cairn-relay}
