global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - ../grafana/alerts.yml

scrape_configs:
  - job_name: dredge
    metrics_path: /actuator/prometheus
    # By DNS, so that every replica of a scaled service is found.
    dns_sd_configs:
      - {names: [api-service], type: A, port: 8080}
      - {names: [commit-coordinator], type: A, port: 8181}
      - {names: [maintenance-worker], type: A, port: 8282}
    relabel_configs:
      - {source_labels: [__meta_dns_name], target_label: service}
