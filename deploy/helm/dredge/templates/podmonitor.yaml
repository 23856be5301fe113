{{- if .Values.podMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ include "dredge.name" . }}
  labels: {{- include "dredge.labels" . | nindent 4 }}
    {{- with .Values.podMonitor.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels: {{- include "dredge.selector" . | nindent 6 }}
  podMetricsEndpoints:
    - {port: http, path: /actuator/prometheus}
{{- end }}
