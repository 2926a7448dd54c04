# Two replicas that share a PostgreSQL database. docs/serve.md shows how to make the secret.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: whelk
spec:
  replicas: 2
  strategy:
    # A third replica would need more connections than PostgreSQL has by default.
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  selector:
    matchLabels: {app: whelk}
  template:
    metadata:
      labels: {app: whelk}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 45 # more than the pause below and --grace
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: whelk
          image: whelk # where you pushed what deploy/Dockerfile builds
          args:
            - serve
            - --listen=0.0.0.0:8420
            - --token-file=/secrets/tokens
            - --max-memory=2GiB
            - --allow-host=whelk
            - --allow-host=whelk.$(NAMESPACE)
            - --allow-host=whelk.$(NAMESPACE).svc
            - --allow-host=whelk.$(NAMESPACE).svc.cluster.local
          env:
            - name: NAMESPACE
              valueFrom:
                fieldRef: {fieldPath: metadata.namespace}
            - name: WHELK_STORE
              valueFrom:
                secretKeyRef: {name: whelk, key: store}
          ports:
            - {name: http, containerPort: 8420}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 6
          lifecycle:
            preStop: # until the service has stopped sending requests here
              sleep: {seconds: 5}
          resources:
            requests: {cpu: "1", memory: 3Gi}
            limits: {memory: 3Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tokens, mountPath: /secrets, readOnly: true}
      volumes:
        - name: tokens
          secret:
            secretName: whelk
            defaultMode: 0440
            items:
              - {key: tokens, path: tokens}
---
apiVersion: v1
kind: Service
metadata:
  name: whelk
spec:
  selector: {app: whelk}
  ports:
    - {name: http, port: 80, targetPort: http}
