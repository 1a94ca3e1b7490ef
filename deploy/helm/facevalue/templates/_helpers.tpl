{{- define "facevalue.name" -}}
{{- ternary .Release.Name (printf "%s-facevalue" .Release.Name) (contains "facevalue" .Release.Name) | trunc 56 | trimSuffix "-" -}}
{{- end -}}

{{- define "facevalue.server" -}}
app.kubernetes.io/name: facevalue
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "facevalue.redis" -}}
app.kubernetes.io/name: facevalue-redis
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "facevalue.podDefaults" -}}
# Service links would set FACEVALUE_GRPC_PORT to a URL.
enableServiceLinks: false
automountServiceAccountToken: false
securityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  seccompProfile: {type: RuntimeDefault}
imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
nodeSelector: {{ toJson .Values.nodeSelector }}
tolerations: {{ toJson .Values.tolerations }}
{{- end -}}

{{- define "facevalue.containerSecurity" -}}
securityContext:
  readOnlyRootFilesystem: true
  allowPrivilegeEscalation: false
  capabilities: {drop: [ALL]}
{{- end -}}
