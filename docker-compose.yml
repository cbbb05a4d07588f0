# Langfuse v4 for one machine: cp .env.example .env && docker compose up -d
# Its settings are in .env.example. `docker compose down` keeps the data, and `down -v` deletes it.
#
# Limits:
# - This file passes `docker compose config`, and its variables match Langfuse 4.16.0's. It has never been started.
# - Only the web service is published, and only on loopback. There is no TLS and no backup.
# - Images and audio in traces are not stored, because their upload needs a published MinIO port.
# - Telemetry is off, but the UI still asks langfuse.com for its latest release.
# - A server before 4.59 loses the scores that your own code queues with SDK 5. Those of redteam are not affected.
#
# The versions are those of docker-compose.dev.yml in Langfuse 4.16.0. Change them together: ClickHouse 26.11, for
# one, rejects the timestamps that 4.16.0 sends.
name: langfuse-redteam

x-langfuse-environment: &langfuse-environment
  HOSTNAME: 0.0.0.0 # the address to listen on; Docker's value would keep the health checks out
  NEXTAUTH_URL: http://localhost:${LANGFUSE_PORT:-3000}
  SALT: ${LANGFUSE_SALT:-redteam-local-salt}
  ENCRYPTION_KEY: ${LANGFUSE_ENCRYPTION_KEY:-0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef}
  # Private addresses are refused unless listed. The web service checks on save, the worker on delivery.
  LANGFUSE_WEBHOOK_WHITELISTED_HOST: redteam-watch

  DATABASE_URL: postgresql://langfuse:${LANGFUSE_STORE_PASSWORD:-redteam-local-store}@postgres/langfuse

  CLICKHOUSE_CLUSTER_ENABLED: "false"
  CLICKHOUSE_URL: http://clickhouse:8123
  CLICKHOUSE_USER: langfuse
  CLICKHOUSE_PASSWORD: &store-password ${LANGFUSE_STORE_PASSWORD:-redteam-local-store}

  REDIS_HOST: redis
  REDIS_AUTH: *store-password

  LANGFUSE_S3_EVENT_UPLOAD_ENDPOINT: http://minio:9000
  LANGFUSE_S3_EVENT_UPLOAD_FORCE_PATH_STYLE: "true"
  LANGFUSE_S3_EVENT_UPLOAD_REGION: us-east-1
  LANGFUSE_S3_EVENT_UPLOAD_BUCKET: events
  LANGFUSE_S3_EVENT_UPLOAD_ACCESS_KEY_ID: langfuse
  LANGFUSE_S3_EVENT_UPLOAD_SECRET_ACCESS_KEY: *store-password

x-probe: &probe
  interval: 10s
  timeout: 8s
  retries: 6
  start_period: 5m # the first start runs every migration

services:
  langfuse-web:
    image: langfuse/langfuse:${LANGFUSE_IMAGE_TAG:-4.16.0}
    restart: unless-stopped
    ports: ["127.0.0.1:${LANGFUSE_PORT:-3000}:3000"]
    environment:
      <<: *langfuse-environment
      TELEMETRY_ENABLED: "false"
      CLICKHOUSE_MIGRATION_URL: clickhouse://clickhouse:9000
      NEXTAUTH_SECRET: ${LANGFUSE_SESSION_SECRET:-redteam-local-session}
      LANGFUSE_INIT_ORG_ID: redteam
      LANGFUSE_INIT_ORG_NAME: Local
      LANGFUSE_INIT_PROJECT_ID: redteam
      LANGFUSE_INIT_PROJECT_NAME: redteam
      LANGFUSE_INIT_PROJECT_PUBLIC_KEY: ${LANGFUSE_PUBLIC_KEY:?copy .env.example to .env}
      LANGFUSE_INIT_PROJECT_SECRET_KEY: ${LANGFUSE_SECRET_KEY:?copy .env.example to .env}
      LANGFUSE_INIT_USER_NAME: Admin
      LANGFUSE_INIT_USER_EMAIL: ${LANGFUSE_USER_EMAIL:-admin@example.com}
      LANGFUSE_INIT_USER_PASSWORD: ${LANGFUSE_USER_PASSWORD:-redteam-local-password}
    healthcheck:
      <<: *probe
      test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:3000/api/public/health"]
    depends_on:
      clickhouse: &healthy {condition: service_healthy}
      minio: *healthy
      postgres: *healthy
      redis: *healthy

  langfuse-worker:
    image: langfuse/langfuse-worker:${LANGFUSE_IMAGE_TAG:-4.16.0}
    restart: unless-stopped
    environment: *langfuse-environment
    healthcheck:
      <<: *probe
      test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:3030/api/health"]
    depends_on:
      langfuse-web: *healthy # which creates the tables

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: langfuse # also names the database
      POSTGRES_PASSWORD: *store-password
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      <<: *probe
      # Over TCP, because the temporary server of the first start answers on the socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=langfuse]

  clickhouse:
    image: clickhouse/clickhouse-server:25.12
    restart: unless-stopped
    environment:
      CLICKHOUSE_USER: langfuse
      CLICKHOUSE_PASSWORD: *store-password
    volumes: ["clickhouse:/var/lib/clickhouse"]
    healthcheck:
      <<: *probe
      test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:8123/ping"]

  redis:
    image: redis:${REDIS_IMAGE_TAG:-7.2.4}
    restart: unless-stopped
    command: [redis-server, --appendonly, "yes", --requirepass, *store-password]
    environment:
      REDISCLI_AUTH: *store-password
    volumes: ["redis:/data"]
    healthcheck:
      <<: *probe
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]

  minio:
    image: cgr.dev/chainguard/minio
    restart: unless-stopped
    # Langfuse does not create its bucket, and MinIO takes a top-level folder for one.
    entrypoint: [sh, -ec, "mkdir -p /data/events; exec minio server /data"]
    environment:
      MINIO_ROOT_USER: langfuse
      MINIO_ROOT_PASSWORD: *store-password
      MINIO_BROWSER: "off"
      MINIO_UPDATE: "off"
    volumes: ["minio:/data"]
    healthcheck:
      <<: *probe
      test: [CMD, mc, ready, local]

  # Lets `production` follow `staging` when the gate passes. A version must hold `production` already.
  # 1. In Langfuse, create one or both webhooks, and put the signing secret that it shows in .env:
  #    - Prompts, Automations: http://redteam-watch/prompt, with REDTEAM_WEBHOOK_SECRET.
  #    - The dataset's experiments, via Webhook, with "Sign requests" on: http://redteam-watch/experiment, with
  #      REDTEAM_TRIGGER_SECRET.
  # 2. Add your target's dependencies to the `pip install` below.
  # 3. Run `docker compose --profile watch up -d`, and `docker compose logs -f redteam-watch`.
  # If the watcher was down, Langfuse may have switched the automation off. A model on the host is at
  # host.docker.internal. In a printed link, replace langfuse-web with localhost. Root owns what it writes in shot/.
  redteam-watch:
    profiles: [watch]
    image: python:3.12-slim
    restart: unless-stopped
    init: true
    working_dir: /project
    volumes: [".:/project"] # redteam reads the rest of .env from here
    # Port 80, because Langfuse delivers to ports 80 and 443 only, even for a listed host.
    command:
      - sh
      - -ec
      - |
        pip install --quiet --root-user-action=ignore '.[server]'
        exec redteam watch --label staging --promote-to production --listen 0.0.0.0:80
    environment:
      LANGFUSE_BASE_URL: http://langfuse-web:3000
      LANGFUSE_PUBLIC_KEY: ${LANGFUSE_PUBLIC_KEY}
      LANGFUSE_SECRET_KEY: ${LANGFUSE_SECRET_KEY}
      REDTEAM_WEBHOOK_SECRET: ${REDTEAM_WEBHOOK_SECRET:-}
      REDTEAM_TRIGGER_SECRET: ${REDTEAM_TRIGGER_SECRET:-}
      PYTHONUNBUFFERED: "1"
      PYTHONDONTWRITEBYTECODE: "1"
    extra_hosts: ["host.docker.internal:host-gateway"]
    healthcheck:
      <<: *probe
      test: [CMD, python, -c, "from urllib.request import urlopen; urlopen('http://127.0.0.1/health', timeout=5)"]
    depends_on:
      langfuse-web: *healthy
      langfuse-worker: *healthy

volumes:
  clickhouse:
  minio:
  postgres:
  redis:
