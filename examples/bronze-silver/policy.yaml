compact:
  cooling: 0s
  every: 5s
expire-snapshots:
  olderThan: 10m
