# Written from the Helm chart by ./dev generate.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: slipway
  namespace: "slipway-system"
  labels:
    app.kubernetes.io/name: slipway
    app.kubernetes.io/instance: "slipway"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: slipway
      app.kubernetes.io/instance: "slipway"
---
apiVersion: v1
kind: Service
metadata:
  name: slipway
  namespace: "slipway-system"
  labels:
    app.kubernetes.io/name: slipway
    app.kubernetes.io/instance: "slipway"
spec:
  selector:
    app.kubernetes.io/name: slipway
    app.kubernetes.io/instance: "slipway"
  ports:
    - {name: metrics, port: 8080, targetPort: http}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: slipway
  namespace: "slipway-system"
  labels:
    app.kubernetes.io/name: slipway
    app.kubernetes.io/instance: "slipway"
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: slipway
      app.kubernetes.io/instance: "slipway"
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: slipway
        app.kubernetes.io/name: slipway
    spec:
      serviceAccountName: slipway
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: slipway
          image: "registry.example/slipway:0.1.0-SNAPSHOT"
          imagePullPolicy: IfNotPresent
          args:
            - run
            - --installation=$(INSTALLATION)
            - --namespaces=$(NAMESPACES)
            - --leader-election-namespace=$(POD_NAMESPACE)
            - --node-name=$(NODE_NAME)
          env:
            - name: INSTALLATION
              value: "CHANGE_ME"
            - name: NAMESPACES
              value: "default"
            - name: POD_NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
            - name: NODE_NAME
              valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
          resources:
            limits:
              memory: 512Mi
            requests:
              cpu: 100m
              memory: 512Mi
          ports:
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
      affinity:
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - preference:
              matchExpressions:
              - key: node-role.kubernetes.io/control-plane
                operator: Exists
            weight: 50
      priorityClassName: system-cluster-critical
      tolerations:
      - effect: NoSchedule
        key: node-role.kubernetes.io/control-plane
        operator: Exists
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: slipway
              app.kubernetes.io/instance: "slipway"
