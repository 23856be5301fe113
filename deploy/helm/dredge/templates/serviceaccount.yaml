apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "dredge.name" . }}
  labels: {{- include "dredge.labels" . | nindent 4 }}
  {{- with .Values.serviceAccount.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
automountServiceAccountToken: false
