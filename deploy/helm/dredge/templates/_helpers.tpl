{{/* Short enough to leave room for a service's name. */}}
{{- define "dredge.name" -}}
{{- ternary .Release.Name (printf "%s-dredge" .Release.Name) (contains "dredge" .Release.Name) | trunc 50 | trimSuffix "-" -}}
{{- end -}}

{{- define "dredge.selector" -}}
app.kubernetes.io/name: dredge
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "dredge.labels" -}}
{{ include "dredge.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}

{{- define "dredge.services" -}}
api: {image: api-service, port: 8080}
coordinator: {image: commit-coordinator, port: 8181}
worker: {image: maintenance-worker, port: 8282}
{{- end -}}

{{/* A service's application.yaml. Takes the chart's context as "root", and the service's values as "own". */}}
{{- define "dredge.properties" -}}
{{- $values := .root.Values -}}
{{- $properties := dict
  "spring.config.import" "configtree:/etc/dredge/secrets/"
  "spring.datasource.url" (required "Set database.url to a JDBC URL" $values.database.url)
  "spring.datasource.username" $values.database.username
  "spring.kafka.bootstrap-servers" (required "Set kafka.bootstrapServers" $values.kafka.bootstrapServers)
  "dredge.warehouse" (required "Set warehouse, as in s3://bucket/prefix" $values.warehouse)
  "dredge.catalog-uri" (printf "http://%s-coordinator:8181/catalog" (include "dredge.name" .root))
  "dredge.s3.region" $values.s3.region
-}}
{{- with $values.s3.endpoint }}{{ $_ := set $properties "dredge.s3.endpoint" . }}{{ end -}}
{{- range $name, $value := $values.properties }}{{ $_ := set $properties $name $value }}{{ end -}}
{{- range $name, $value := .own.properties }}{{ $_ := set $properties $name $value }}{{ end -}}
{{- toYaml $properties -}}
{{- end -}}
