{{- /* `helm upgrade --reuse-values` from a release that lacked these values leaves them unset. */}}
{{- $self := .Values.selfManaged | default false }}
{{- $host := .Values.host | default dict }}
{{- $port := $host.port | default 10280 }}
{{- $exposed := or (not $self) $host.exposeMetrics .Values.serviceMonitor.enabled }}
{{- $probed := ternary "" ", host: 127.0.0.1" (not $self) -}}
apiVersion: apps/v1
kind: {{ ternary "DaemonSet" "Deployment" $self }}
metadata:
  {{- include "slipway.metadata" . | nindent 2 }}
spec:
  {{- if $self }}
  minReadySeconds: 10
  {{- else }}
  replicas: {{ .Values.replicas }}
  {{- end }}
  selector:
    matchLabels:
      {{- include "slipway.labels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "slipway.labels" . | fromYaml) (.Values.podLabels | default dict) | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "slipway.name" . }}
      enableServiceLinks: false
      {{- if $self }}
      hostNetwork: true
      dnsPolicy: Default
      {{- end }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: slipway
          image: {{ include "slipway.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - run
            - --installation=$(INSTALLATION)
            - --namespaces=$(NAMESPACES)
            - --leader-election-namespace=$(POD_NAMESPACE)
            - --node-name=$(NODE_NAME)
            {{- if $self }}
            - --listen={{ ternary "0.0.0.0" "127.0.0.1" $exposed }}:{{ $port }}
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            - name: INSTALLATION
              value: {{ quote .Values.installation }}
            - name: NAMESPACES
              value: {{ join "," .Values.namespaces | quote }}
            - name: POD_NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
            - name: NODE_NAME
              valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
            {{- if $self }}
            - {name: KUBERNETES_SERVICE_HOST, value: 127.0.0.1}
            - {name: KUBERNETES_SERVICE_PORT, value: "6443"}
            {{- end }}
            {{- with .Values.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          {{- $envFrom := .Values.envFrom | default list }}
          {{- if $self }}
          {{- $envFrom = prepend $envFrom (dict "secretRef" (dict "name" "slipway-env" "optional" true)) }}
          {{- end }}
          {{- range $field, $value := dict "envFrom" $envFrom "resources" .Values.resources }}
          {{- if $value }}
          {{- dict $field $value | toYaml | nindent 10 }}
          {{- end }}
          {{- end }}
          {{- if $self }}
          terminationMessagePolicy: FallbackToLogsOnError
          {{- end }}
          ports:
            - {name: http, containerPort: {{ ternary $port 8080 $self }}}
          startupProbe:
            httpGet: {path: /healthz, port: http{{ $probed }}}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /healthz, port: http{{ $probed }}}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http{{ $probed }}}
            periodSeconds: 5
            timeoutSeconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            {{- with .Values.volumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - {name: tmp, emptyDir: {}}
        {{- with .Values.volumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      {{- $placement := pick .Values "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
      {{- if $self }}
      {{- /* Every control-plane machine needs one, whatever its taints: Slipway retires no machine that has the last. */}}
      {{- $placement = pick .Values "priorityClassName" }}
      nodeSelector: {node-role.kubernetes.io/control-plane: ""}
      tolerations: [{operator: Exists}]
      {{- end }}
      {{- range $field, $value := $placement }}
      {{- if $value }}
      {{- dict $field $value | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      {{- if not $self }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              {{- include "slipway.labels" . | nindent 14 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "slipway.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "slipway.labels" . | nindent 6 }}
{{- end }}
{{- if $exposed }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "slipway.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "slipway.labels" . | nindent 4 }}
  ports:
    - {name: metrics, port: 8080, targetPort: http}
{{- end }}
