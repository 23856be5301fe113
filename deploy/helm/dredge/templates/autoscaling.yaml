{{- with .Values.autoscaling }}
{{- if .enabled }}
{{- $address := required "Set autoscaling.prometheusAddress" .prometheusAddress }}
{{- $here := printf "{namespace=%q}" $.Release.Namespace }}
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: {{ include "dredge.name" $ }}-worker
  labels: {{- include "dredge.labels" $ | nindent 4 }}
spec:
  scaleTargetRef:
    name: {{ include "dredge.name" $ }}-worker
  # Never none: the workers run the scheduler, and report the backlog.
  minReplicaCount: {{ max 1 .minReplicas }}
  maxReplicaCount: {{ .maxReplicas }}
  # Every worker reports the whole backlog, hence max and not sum.
  triggers:
    - type: prometheus
      metadata:
        serverAddress: {{ $address | quote }}
        query: {{ printf "max(dredge_backlog_groups%s)" $here | quote }}
        threshold: {{ .groupsPerWorker | quote }}
    - type: prometheus
      metadata:
        serverAddress: {{ $address | quote }}
        query: {{ printf "max(dredge_jobs_queued%s) + max(dredge_jobs_running%s)" $here $here | quote }}
        threshold: {{ .jobsPerWorker | quote }}
{{- end }}
{{- end }}
