# The service:      docker compose up --wait shapegate
# Check a folder:   MODELS=./build/models docker compose up --exit-code-from check

x-shapegate: &shapegate
  build:
    context: .
    args:
      BASE_IMAGE:
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # Uploads of up to 2 GiB wait here. A tmpfs would hold them in memory.
  volumes: [/tmp]

services:
  shapegate:
    <<: *shapegate
    ports: ["127.0.0.1:${SHAPEGATE_PORT:-8000}:8000"]
    environment:
      SHAPEGATE_TOKEN:
      SHAPEGATE_WORKERS:
    init: true
    # Longer than the deadline of a check, so that those in flight finish.
    stop_grace_period: 75s

  check:
    <<: *shapegate
    depends_on:
      shapegate:
        condition: service_healthy
    command: [check, ., --server, "http://shapegate:8000"]
    working_dir: /models
    volumes:
      - /tmp
      - ${MODELS:-./examples}:/models:ro
    environment:
      SHAPEGATE_TOKEN:
      # Docker hands a host's proxy settings to every container.
      no_proxy: shapegate
    healthcheck:
      disable: true
