apiVersion: v1
kind: Service
metadata:
  name: {{ include "facevalue.name" . }}
  labels: {{- include "facevalue.server" . | nindent 4 }}
spec:
  selector: {{- include "facevalue.server" . | nindent 4 }}
  ports: [{name: http, port: 8000, targetPort: http}]
---
# Headless, so that a gRPC client sees every pod. One cluster address would pin it to one of them.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "facevalue.name" . }}-grpc
  labels: {{- include "facevalue.server" . | nindent 4 }}
spec:
  clusterIP: None
  selector: {{- include "facevalue.server" . | nindent 4 }}
  ports: [{name: grpc, port: 50051, targetPort: grpc, appProtocol: grpc}]
