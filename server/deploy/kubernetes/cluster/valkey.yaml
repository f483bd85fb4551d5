# One Valkey, with no volume: the servers fill it again when it restarts.
apiVersion: v1
kind: Service
metadata:
  name: cairn-valkey
spec:
  selector: {app.kubernetes.io/name: cairn-valkey}
  ports:
    - {name: valkey, port: 6379}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cairn-valkey
spec:
  replicas: 1
  strategy: {type: Recreate} # two at once would each take the other's servers for dead
  selector:
    matchLabels: {app.kubernetes.io/name: cairn-valkey}
  template:
    metadata:
      labels: {app.kubernetes.io/name: cairn-valkey}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: valkey
          image: valkey/valkey:8
          env:
            - name: PASSWORD
              valueFrom: {secretKeyRef: {name: cairn-valkey, key: password}}
          # The password goes in as configuration, so that no command line shows it.
          command: [bash, -c, 'exec valkey-server --save "" - <<<"requirepass $PASSWORD"']
          ports:
            - {name: valkey, containerPort: 6379}
          resources:
            requests: {cpu: 250m, memory: 128Mi}
            limits: {memory: 512Mi}
          readinessProbe:
            tcpSocket: {port: valkey}
            periodSeconds: 1
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: cairn-valkey
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: cairn-valkey}
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: cairn-server}
