# Written from the Helm chart by ./dev generate.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: slipway
  namespace: slipway-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: slipway-own-kinds
rules:
- apiGroups:
  - slipway.dev
  resources:
  - '*'
  verbs:
  - get
  - list
  - watch
  - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: slipway-watched-namespace
rules:
- apiGroups:
  - slipway.dev
  resources:
  - nodeclasses
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - slipway.dev
  resources:
  - machines
  - etcdclusters
  - etcdmembers
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - slipway.dev
  resources:
  - machinesets
  verbs:
  - get
  - list
  - watch
  - patch
  - delete
- apiGroups:
  - slipway.dev
  resources:
  - clusters
  - hosts
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - slipway.dev
  resources:
  - etcdrestores
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - slipway.dev
  resources:
  - nodeclasses/status
  - machines/status
  - machinesets/status
  - etcdclusters/status
  - etcdmembers/status
  - etcdrestores/status
  - clusters/status
  - hosts/status
  verbs:
  - patch
- apiGroups:
  - ""
  resources:
  - configmaps
  verbs:
  - get
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - get
  - create
  - patch
  - delete
- apiGroups:
  - ""
  resources:
  - services
  verbs:
  - get
  - create
  - delete
- apiGroups:
  - discovery.k8s.io
  resources:
  - endpointslices
  verbs:
  - get
  - create
  - patch
  - delete
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - rbac.authorization.k8s.io
  resources:
  - roles
  - rolebindings
  verbs:
  - create
  - delete
- apiGroups:
  - ""
  resources:
  - events
  verbs:
  - create
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: slipway-nodes
rules:
- apiGroups:
  - ""
  resources:
  - nodes
  verbs:
  - get
  - list
  - watch
  - patch
  - delete
- apiGroups:
  - ""
  resources:
  - nodes/status
  verbs:
  - patch
- apiGroups:
  - ""
  resources:
  - services
  verbs:
  - list
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - list
- apiGroups:
  - ""
  resources:
  - pods/eviction
  verbs:
  - create
- apiGroups:
  - ""
  resources:
  - persistentvolumeclaims
  verbs:
  - get
- apiGroups:
  - policy
  resources:
  - poddisruptionbudgets
  verbs:
  - list
- apiGroups:
  - storage.k8s.io
  resources:
  - volumeattachments
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - certificates.k8s.io
  resources:
  - certificatesigningrequests
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - certificates.k8s.io
  resources:
  - certificatesigningrequests/approval
  verbs:
  - update
- apiGroups:
  - certificates.k8s.io
  resourceNames:
  - kubernetes.io/kube-apiserver-client-kubelet
  - kubernetes.io/kubelet-serving
  resources:
  - signers
  verbs:
  - approve
- apiGroups:
  - authorization.k8s.io
  resources:
  - subjectaccessreviews
  verbs:
  - create
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    rbac.authorization.k8s.io/aggregate-to-view: "true"
  name: slipway-view
rules:
- apiGroups:
  - slipway.dev
  resources:
  - '*'
  verbs:
  - get
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: slipway-edit
rules:
- apiGroups:
  - slipway.dev
  resources:
  - '*'
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - slipway.dev
  resources:
  - nodeclasses
  - machines
  - machinesets
  - clusters
  - etcdclusters
  - etcdmembers
  - etcdrestores
  - hosts
  verbs:
  - create
  - update
  - patch
  - delete
  - deletecollection
- apiGroups:
  - slipway.dev
  resources:
  - machinesets/scale
  - clusters/scale
  - etcdclusters/scale
  verbs:
  - update
  - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: slipway-own-kinds
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: slipway-own-kinds
subjects:
- kind: ServiceAccount
  name: slipway
  namespace: slipway-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: slipway-nodes
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: slipway-nodes
subjects:
- kind: ServiceAccount
  name: slipway
  namespace: slipway-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: slipway-bootstrappers
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: system:node-bootstrapper
subjects:
- apiGroup: rbac.authorization.k8s.io
  kind: Group
  name: system:bootstrappers:slipway
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: slipway-leader-election
  namespace: slipway-system
rules:
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - get
  - create
  - update
  - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: slipway
  namespace: kube-system
rules:
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - create
  - update
  - delete
- apiGroups:
  - ""
  resourceNames:
  - kubelet-config
  resources:
  - configmaps
  verbs:
  - get
- apiGroups:
  - ""
  resourceNames:
  - kube-dns
  resources:
  - services
  verbs:
  - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: slipway
  namespace: kube-public
rules:
- apiGroups:
  - ""
  resourceNames:
  - cluster-info
  - kube-root-ca.crt
  resources:
  - configmaps
  verbs:
  - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: slipway-leader-election
  namespace: slipway-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: slipway-leader-election
subjects:
- kind: ServiceAccount
  name: slipway
  namespace: slipway-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: slipway
  namespace: default
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: slipway-watched-namespace
subjects:
- kind: ServiceAccount
  name: slipway
  namespace: slipway-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: slipway
  namespace: kube-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: slipway
subjects:
- kind: ServiceAccount
  name: slipway
  namespace: slipway-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: slipway
  namespace: kube-public
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: slipway
subjects:
- kind: ServiceAccount
  name: slipway
  namespace: slipway-system
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: slipway
  namespace: "slipway-system"
  labels:
    app.kubernetes.io/name: slipway
    app.kubernetes.io/instance: "slipway"
spec:
  minReadySeconds: 10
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
      hostNetwork: true
      dnsPolicy: Default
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
            - --listen=127.0.0.1:10280
          env:
            - name: INSTALLATION
              value: "CHANGE_ME"
            - name: NAMESPACES
              value: "default"
            - name: POD_NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
            - name: NODE_NAME
              valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
            - {name: KUBERNETES_SERVICE_HOST, value: 127.0.0.1}
            - {name: KUBERNETES_SERVICE_PORT, value: "6443"}
          envFrom:
          - secretRef:
              name: slipway-env
              optional: true
          resources:
            limits:
              memory: 512Mi
            requests:
              cpu: 100m
              memory: 512Mi
          terminationMessagePolicy: FallbackToLogsOnError
          ports:
            - {name: http, containerPort: 10280}
          startupProbe:
            httpGet: {path: /healthz, port: http, host: 127.0.0.1}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /healthz, port: http, host: 127.0.0.1}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http, host: 127.0.0.1}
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
      nodeSelector: {node-role.kubernetes.io/control-plane: ""}
      tolerations: [{operator: Exists}]
      priorityClassName: system-cluster-critical
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: slipway-cascade-orphan
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - slipway.dev
      apiVersions:
      - '*'
      operations:
      - UPDATE
      resources:
      - machines
  validations:
  - expression: '!has(oldObject.metadata.deletionTimestamp) || !(''orphan'' in oldObject.metadata.?finalizers.orValue([]))
      || ''orphan'' in object.metadata.?finalizers.orValue([]) || !(''slipway.dev/machine''
      in object.metadata.?finalizers.orValue([])) || object.metadata.?annotations[?''slipway.dev/orphan''].orValue(''false'').lowerAscii()
      != ''false'''
    message: the Machine was deleted with --cascade=orphan, so its finalizer "orphan"
      stays until it has the annotation slipway.dev/orphan
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: slipway-deletion-protection
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - slipway.dev
      apiVersions:
      - '*'
      operations:
      - DELETE
      resources:
      - machinesets
  validations:
  - expression: '!oldObject.spec.?deletionProtection.orValue(false) || oldObject.metadata.?annotations[?''slipway.dev/orphan''].orValue(''false'')
      != ''false'' || has(namespaceObject.metadata.deletionTimestamp)'
    message: 'spec.deletionProtection is on: set it to false to delete the machines,
      or annotate the MachineSet with slipway.dev/orphan to leave them running'
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: slipway-home-cluster
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - slipway.dev
      apiVersions:
      - '*'
      operations:
      - DELETE
      resources:
      - clusters
  validations:
  - expression: '!oldObject.?status.?home.orValue(false) || !(''slipway.dev/cluster''
      in oldObject.metadata.?finalizers.orValue([])) || oldObject.metadata.?annotations[?''slipway.dev/orphan''].orValue(''false'').lowerAscii()
      != ''false'' || request.?options.?propagationPolicy.orValue('''') == ''Orphan''
      || has(namespaceObject.metadata.deletionTimestamp)'
    message: 'this is the cluster that you are talking to, and it manages itself:
      run slipway destroy to take it down, or slipway move to hand it to another cluster'
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: slipway-home-parts
spec:
  matchConstraints:
    objectSelector:
      matchLabels:
        slipway.dev/home: "true"
    resourceRules:
    - apiGroups:
      - ""
      apiVersions:
      - '*'
      operations:
      - DELETE
      resources:
      - namespaces
      - secrets
    - apiGroups:
      - apiextensions.k8s.io
      apiVersions:
      - '*'
      operations:
      - DELETE
      resources:
      - customresourcedefinitions
  validations:
  - expression: request.kind.kind == 'Secret' && has(namespaceObject.metadata.deletionTimestamp)
    message: 'this cluster needs it to manage itself: run slipway destroy to take
      the cluster down, or remove the label slipway.dev/home if you are sure'
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: slipway-cascade-orphan
spec:
  policyName: slipway-cascade-orphan
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: slipway-deletion-protection
spec:
  policyName: slipway-deletion-protection
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: slipway-home-cluster
spec:
  policyName: slipway-home-cluster
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: slipway-home-parts
spec:
  policyName: slipway-home-parts
  validationActions:
  - Deny
