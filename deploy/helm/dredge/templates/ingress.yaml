{{- with .Values.ingress }}
{{- if .enabled }}
{{- $host := required "Set ingress.host" .host }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ include "dredge.name" $ }}
  labels: {{- include "dredge.labels" $ | nindent 4 }}
  {{- with .annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with .className }}
  ingressClassName: {{ . }}
  {{- end }}
  tls:
    - hosts: [{{ $host | quote }}]
      secretName: {{ required "Set ingress.tlsSecret: tokens must not travel in the clear" .tlsSecret }}
  rules:
    - host: {{ $host | quote }}
      http:
        # /actuator is left out: metrics need no token, and name tables.
        paths:
          {{- range $path, $component := dict "/api" "api" "/console" "api" "/opendsr" "api" "/catalog" "coordinator" }}
          - path: {{ $path }}
            pathType: Prefix
            backend:
              service:
                name: {{ include "dredge.name" $ }}-{{ $component }}
                port: {name: http}
          {{- end }}
{{- end }}
{{- end }}
