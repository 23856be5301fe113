{{- range $component, $service := omit (include "dredge.services" . | fromYaml) "worker" }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ include "dredge.name" $ }}-{{ $component }}
  labels: {{- include "dredge.labels" $ | nindent 4 }}
spec:
  selector: {{- include "dredge.selector" $ | nindent 4 }}
    app.kubernetes.io/component: {{ $component }}
  ports:
    - name: http
      port: {{ $service.port }}
      targetPort: http
{{- end }}
