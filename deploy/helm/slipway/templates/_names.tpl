{{/* What every object's name starts with. */}}
{{- define "slipway.name" -}}
{{- contains "slipway" .Release.Name | ternary .Release.Name (printf "%s-slipway" .Release.Name) -}}
{{- end }}

{{- define "slipway.labels" -}}
app.kubernetes.io/name: slipway
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "slipway.metadata" -}}
name: {{ include "slipway.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "slipway.labels" . | nindent 2 }}
{{- end }}

{{- define "slipway.image" -}}
{{- with .Values.image -}}
{{- .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end -}}
{{- end -}}
{{- end }}
