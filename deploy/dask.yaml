# Dask's settings for the scheduler, the workers and paraph itself. Point DASK_CONFIG at this file.
distributed:
  comm:
    # Without its certificates a process stops. It never falls back to plain TCP.
    require-encryption: true
    default-scheme: tls
    tls:
      min-version: 1.3
      ca-file: /run/paraph/tls/ca.crt
      # Dask gives every holder of a certificate the same rights, so one serves all roles.
      scheduler: &identity
        cert: /run/paraph/tls/tls.crt
        key: /run/paraph/tls/tls.key
      worker: *identity
      client: *identity
  nanny:
    pre-spawn-environ:
      # Dask's default returns each page's pixels to the system, only to fault them in again for the next.
      MALLOC_TRIM_THRESHOLD_: 268435456
      MALLOC_MMAP_THRESHOLD_: 33554432
