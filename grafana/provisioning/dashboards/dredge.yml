apiVersion: 1

providers:
  - name: dredge
    folder: Dredge
    type: file
    options:
      path: /var/lib/grafana/dashboards
