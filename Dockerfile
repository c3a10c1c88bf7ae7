# Any glibc image whose `python` is 3.11 or newer and has the venv module.
ARG BASE_IMAGE=python:3.13-slim

FROM ${BASE_IMAGE} AS build
RUN python -m venv /opt/uv && /opt/uv/bin/pip install --no-cache-dir uv==0.14.0
ENV UV_PROJECT_ENVIRONMENT=/opt/shapegate \
    UV_COMPILE_BYTECODE=1 \
    UV_NO_CACHE=1 \
    UV_PYTHON_DOWNLOADS=never
WORKDIR /source
# The dependencies come first, so that their layer outlives changes to the code.
COPY pyproject.toml uv.lock ./
RUN /opt/uv/bin/uv sync --frozen --no-dev --no-install-project
COPY README.md LICENSE ./
COPY app app
COPY schemas schemas
RUN /opt/uv/bin/uv sync --frozen --no-dev --no-editable

FROM ${BASE_IMAGE}
COPY --from=build /opt/shapegate /opt/shapegate
ENV PATH=/opt/shapegate/bin:$PATH \
    SHAPEGATE_HOST=0.0.0.0 \
    SHAPEGATE_PORT=8000
USER 65534:65534
EXPOSE 8000
HEALTHCHECK --interval=5s --timeout=5s --start-period=30s \
    CMD ["python", "-c", "import os, urllib.request as web; web.build_opener(web.ProxyHandler({})).open(f'http://127.0.0.1:{os.environ[\"SHAPEGATE_PORT\"]}/healthz', timeout=4)"]
ENTRYPOINT ["shapegate"]
CMD ["serve"]
