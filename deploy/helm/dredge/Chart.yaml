apiVersion: v2
name: dredge
description: Keeps Iceberg, Delta Lake and Hudi tables fast, small and lawful without a Spark cluster.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
