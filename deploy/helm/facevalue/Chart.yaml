apiVersion: v2
name: facevalue
description: Predicts first impressions of faces, over HTTP and gRPC
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
