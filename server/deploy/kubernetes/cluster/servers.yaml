# Clients connect to the service cairn, and are sent on to cairn-server-N.cairn-servers:7447.
apiVersion: v1
kind: Service
metadata:
  name: cairn
spec:
  selector: {app.kubernetes.io/name: cairn-server}
  ports:
    - {name: stream, port: 7447}
---
apiVersion: v1
kind: Service
metadata:
  name: cairn-servers
spec:
  clusterIP: None
  publishNotReadyAddresses: true # a server has worlds before it is ready, and while it stops
  selector: {app.kubernetes.io/name: cairn-server}
  ports:
    - {name: stream, port: 7447}
    - {name: http, port: 9447}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: cairn-worlds
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 20Gi}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: cairn-server
spec:
  serviceName: cairn-servers
  replicas: 3
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app.kubernetes.io/name: cairn-server}
  template:
    metadata:
      labels: {app.kubernetes.io/name: cairn-server}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9447"}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60 # to hand its worlds over
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: cairn-server}
      containers:
        - name: server
          image: cairn
          command: [cairn-server]
          env:
            - name: POD
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: CAIRN_CLUSTER_PASSWORD
              valueFrom: {secretKeyRef: {name: cairn-valkey, key: password}}
          args:
            - tower
            - --listen=0.0.0.0:7447
            - --http=0.0.0.0:9447
            - --cluster=redis://cairn-valkey:6379
            # Clients are sent there, so for those outside, give a name that they can reach.
            - --advertise=$(POD).cairn-servers:7447
            - --state-dir=/var/lib/cairn/worlds
            # Another machine sees only what has reached the volume.
            - --sync-journal
            - --max-worlds=200
            - --threads=1
            - --token-key-file=/etc/cairn/key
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
            - {name: key, mountPath: /etc/cairn, readOnly: true}
      volumes:
        - name: key
          secret: {secretName: cairn-key, defaultMode: 0440}
        - name: state
          persistentVolumeClaim: {claimName: cairn-worlds}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: cairn-server
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: cairn-server}
