# A scheduler, workers and S3 on one machine. docs/deployment.md shows how to use it.
name: paraph

x-credentials: &credentials
  AWS_ACCESS_KEY_ID: paraph
  AWS_SECRET_ACCESS_KEY: ${PARAPH_S3_SECRET:?Put a long random PARAPH_S3_SECRET in deploy/.env}

x-paraph: &paraph
  image: paraph
  # The image is built here. One of the same name in a registry is someone else's.
  pull_policy: never
  init: true
  read_only: true
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  tmpfs: [/tmp]
  volumes: [tls:/run/paraph/tls:ro]
  environment:
    <<: *credentials
    AWS_EC2_METADATA_DISABLED: "true"
    FSSPEC_S3_ENDPOINT_URL: http://s3:8333
    PARAPH_WORKSPACE: s3://paraph/workspace
    PARAPH_ARCHIVE: s3://paraph/archive
    PARAPH_REPORTS: s3://paraph/reports

services:
  s3:
    image: chrislusf/seaweedfs:4.18
    # Only the S3 gateway checks credentials, so the other parts listen inside the container alone.
    command: >-
      server -dir=/data -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -master.peers=none
      -master.port=9333 -volume.port=8080 -filer.port=8888 -master.volumeSizeLimitMB=256 -volume.max=0
      -s3 -s3.ip.bind=0.0.0.0 -s3.port=8333 -s3.port.iceberg=0 -s3.iam=false
    environment: *credentials
    volumes: [s3:/data]
    ports: [127.0.0.1:8333:8333]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]
      interval: 5s
      retries: 24
    restart: unless-stopped

  bucket:
    <<: *paraph
    command: [python, -c, "import fsspec; fsspec.filesystem('s3').makedirs('paraph', exist_ok=True)"]
    depends_on:
      s3: {condition: service_healthy}

  certificates:
    <<: *paraph
    build: {context: .., dockerfile: deploy/Dockerfile}
    command: deploy/make-certificates.sh /run/paraph/tls
    volumes: [tls:/run/paraph/tls]

  scheduler:
    <<: *paraph
    command: dask scheduler --protocol tls --host 0.0.0.0 --port 8786 --dashboard-address 0.0.0.0:8787
    ports: [127.0.0.1:8787:8787]
    depends_on:
      certificates: {condition: service_completed_successfully}
    restart: unless-stopped

  worker:
    <<: *paraph
    command: >-
      dask worker tls://scheduler:8786 --nthreads 1 --nworkers ${PARAPH_WORKERS:-2} --memory-limit 2GiB
      --no-dashboard --dashboard-address 127.0.0.1:0
    depends_on: [scheduler]
    restart: unless-stopped

  # Not started by `up`. Give `docker compose run --rm driver` another command to enrol or report.
  driver:
    <<: *paraph
    profiles: [driver]
    command: paraph run workflows/nightly-scan.toml --scheduler tls://scheduler:8786 --log-format json
    depends_on:
      bucket: {condition: service_completed_successfully}
      worker: {condition: service_started}

volumes:
  s3:
  tls:
