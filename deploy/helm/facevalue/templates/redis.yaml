{{- if and .Values.redis.enabled (not .Values.redis.existingSecret) }}
{{- $name := include "facevalue.name" . }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}-redis
  labels: {{- include "facevalue.redis" . | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "facevalue.redis" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "facevalue.redis" . | nindent 8 }}
    spec:
      {{- include "facevalue.podDefaults" . | nindent 6 }}
      containers:
        - name: redis
          image: {{ .Values.redis.image }}
          {{- include "facevalue.containerSecurity" . | nindent 10 }}
          # Nothing goes to disk: the entries are biometric data.
          command: [redis-server, --save, "", --requirepass, $(REDISCLI_AUTH)]
          args: [--maxmemory, {{ .Values.redis.memoryMb }}mb, --maxmemory-policy, allkeys-lru]
          env:
            - name: REDISCLI_AUTH
              valueFrom:
                secretKeyRef: {name: {{ $name }}, key: redis-password}
          ports: [{name: redis, containerPort: 6379}]
          readinessProbe:
            tcpSocket: {port: redis}
          resources:
            requests: {cpu: 100m, memory: {{ .Values.redis.memoryMb }}Mi}
            limits: {memory: {{ mul .Values.redis.memoryMb 2 }}Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-redis
  labels: {{- include "facevalue.redis" . | nindent 4 }}
spec:
  selector: {{- include "facevalue.redis" . | nindent 4 }}
  ports: [{name: redis, port: 6379}]
{{- if .Values.networkPolicy.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ $name }}-redis
  labels: {{- include "facevalue.redis" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "facevalue.redis" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {{- include "facevalue.server" . | nindent 14 }}
{{- end }}
{{- end }}
