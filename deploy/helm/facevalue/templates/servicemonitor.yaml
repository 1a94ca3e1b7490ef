{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "facevalue.name" . }}
  labels: {{ merge (dict) .Values.serviceMonitor.labels (include "facevalue.server" . | fromYaml) | toJson }}
spec:
  selector:
    matchLabels: {{- include "facevalue.server" . | nindent 6 }}
  endpoints:
    - port: http
      path: /metrics
      {{- if .Values.tls.secretName }}
      scheme: https
      tlsConfig: {{ toJson .Values.serviceMonitor.tlsConfig }}
      {{- end }}
{{- end }}
