# From the repository's root: docker build -f deploy/Dockerfile -t paraph .
FROM python:3.13-slim AS build
# For example: --build-arg EXTRAS="--extra gcs --extra azure"
ARG EXTRAS=""
RUN pip install --no-cache-dir uv==0.14.0
WORKDIR /opt/paraph
COPY pyproject.toml uv.lock README.md ./
COPY pipeline pipeline
RUN uv sync --frozen --no-dev --no-editable --compile-bytecode --no-python-downloads $EXTRAS

FROM python:3.13-slim
RUN useradd --uid 10001 --user-group --no-create-home paraph \
    && install -d -o paraph -g paraph -m 700 /run/paraph/tls
WORKDIR /opt/paraph
COPY --from=build /opt/paraph/.venv .venv
COPY deploy/dask.yaml deploy/make-certificates.sh deploy/
COPY workflows workflows
# Only /tmp is written to, so the root file system can be read-only.
ENV PATH=/opt/paraph/.venv/bin:$PATH \
    DASK_CONFIG=/opt/paraph/deploy/dask.yaml \
    HOME=/tmp \
    NUMBA_CACHE_DIR=/tmp/numba
USER 10001:10001
CMD ["paraph", "--help"]
