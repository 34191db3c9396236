{{- /*
The objects of deploy/rbac/ and deploy/policy/, which source/ links to, with this release's name and namespace.
The RoleBinding that they have in the namespace "default" is repeated for each watched namespace.
*/}}
{{- $name := include "slipway.name" . }}
{{- $files := .Files.Glob "source/*/*.yaml" }}
{{- if not $files }}
  {{- fail "source/ must link to deploy/rbac and deploy/policy: use a checkout with symbolic links, or the result of helm package" }}
{{- end }}
{{- range .Values.namespaces }}
  {{- if has . (list "kube-system" "kube-public") }}
    {{- fail (printf "namespaces: %s belongs to Kubernetes, and the operator reads the Secrets of what it watches. Give the machines a namespace of their own" .) }}
  {{- end }}
{{- end }}

{{- range $path, $unused := $files }}
  {{- range $.Files.Get $path | splitList "\n---\n" }}
    {{- $object := fromYaml . }}
    {{- $metadata := $object.metadata }}
    {{- $_ := set $metadata "name" (regexReplaceAll "^slipway" $metadata.name $name) }}
    {{- with $object.roleRef }}
      {{- $_ := set . "name" (regexReplaceAll "^slipway" .name $name) }}
    {{- end }}
    {{- range $object.subjects }}
      {{- if eq .kind "ServiceAccount" }}
        {{- $_ := set . "name" $name }}
        {{- $_ := set . "namespace" $.Release.Namespace }}
      {{- end }}
    {{- end }}
    {{- if eq $object.kind "ValidatingAdmissionPolicyBinding" }}
      {{- $_ := set $object.spec "policyName" (regexReplaceAll "^slipway" $object.spec.policyName $name) }}
    {{- end }}
    {{- if and (eq $object.kind "ServiceAccount") $.Values.serviceAccount.annotations }}
      {{- $_ := set $metadata "annotations" $.Values.serviceAccount.annotations }}
    {{- end }}

    {{- $homes := list (get $metadata "namespace") }}
    {{- if eq $object.kind "Namespace" }}
      {{- $homes = list }}
    {{- else if has "slipway-system" $homes }}
      {{- $homes = list $.Release.Namespace }}
    {{- else if has "default" $homes }}
      {{- $homes = $.Values.namespaces }}
    {{- end }}
    {{- range $homes }}
      {{- if . }}
        {{- $_ := set $metadata "namespace" . }}
      {{- end }}
---
{{ toYaml $object }}
    {{- end }}
  {{- end }}
{{- end }}
