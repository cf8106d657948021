# A fleet on one machine. docs/fleet.md has the variables.
#
#   make .env                                        # random passwords and tokens
#   docker compose up --detach --wait --scale worker=4
name: assay

x-service: &service
  restart: unless-stopped
  logging: {driver: local}

x-assay: &assay
  <<: *service
  image: ${ASSAY_SERVICE_IMAGE:-assay:local}
  init: true
  cap_drop: [ALL]
  security_opt: [no-new-privileges]

# The Postgres password goes beside its URL, so that it needs no escaping.
x-servers: &servers
  ASSAY_DATABASE_URL: postgres://assay@postgres/assay?sslmode=disable
  PGPASSWORD: ${ASSAY_POSTGRES_PASSWORD:?run make .env}
  ASSAY_NATS_URL: nats://assay:${ASSAY_NATS_PASSWORD:?run make .env}@nats:4222

x-health: &health
  interval: 3s
  timeout: 10s
  retries: 10
  start_period: 2m

services:
  postgres:
    <<: *service
    image: ${ASSAY_POSTGRES_IMAGE:-postgres:17}
    command: [postgres, -c, "max_connections=${ASSAY_POSTGRES_CONNECTIONS:-300}", -c, max_wal_size=2GB]
    environment:
      POSTGRES_USER: assay
      POSTGRES_PASSWORD: ${ASSAY_POSTGRES_PASSWORD:?run make .env}
      PGDATA: /var/lib/postgresql/data
    volumes: [postgres:/var/lib/postgresql/data]
    shm_size: 256mb
    stop_grace_period: 1m
    # Over TCP, because the server that sets up a new volume answers on the socket.
    healthcheck: {<<: *health, test: [CMD, pg_isready, --host=127.0.0.1, --username=assay]}

  # It has no volume: its stream is in memory, and is filled again from Postgres.
  nats:
    <<: *service
    image: ${ASSAY_NATS_IMAGE:-nats:2-alpine}
    command: [nats-server, --config, /etc/assay-nats.conf]
    environment:
      PASSWORD: '"${ASSAY_NATS_PASSWORD:?run make .env}"' # quoted, or NATS reads one that starts with a digit as a number
    configs: [{source: nats, target: /etc/assay-nats.conf}]
    healthcheck: {<<: *health, test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8222/healthz"]}

  orchestrator:
    <<: *assay
    build: {context: ., dockerfile: deploy/assay.Dockerfile}
    command: [serve, --listen, "0.0.0.0:7420"]
    environment:
      <<: *servers
      ASSAY_TOKEN: ${ASSAY_TOKEN:?run make .env}
      ASSAY_READ_TOKEN: ${ASSAY_READ_TOKEN:-}
      ASSAY_ALLOW_HOST: ${ASSAY_ALLOW_HOST:-}
      ASSAY_WEBHOOK_URL: ${ASSAY_WEBHOOK_URL:-}
      ASSAY_WEBHOOK_STALL: ${ASSAY_WEBHOOK_STALL:-}
    ports: ["${ASSAY_PUBLISH:-127.0.0.1:7420}:7420"]
    depends_on:
      postgres: {condition: service_healthy}
      nats: {condition: service_healthy}
    healthcheck: {<<: *health, test: [CMD, assay, health, "http://127.0.0.1:7420"]}

  # It only has the job image built, once. Workers that each built it would disagree on its id.
  job-image:
    image: ${ASSAY_IMAGE:-assay-job:local}
    build: {context: deploy, dockerfile: job.Dockerfile}
    entrypoint: ["true"]
    network_mode: none

  worker:
    <<: *assay
    command: [worker, --sandbox, docker, --slots, "${ASSAY_SLOTS:-2}", --listen, "0.0.0.0:7421"]
    # Root opens the engine's socket, hands each job's folders to its subject, and removes them afterwards.
    user: "0:0"
    cap_add: [CHOWN, DAC_OVERRIDE, FOWNER]
    environment:
      <<: *servers
      ASSAY_READ_TOKEN: ${ASSAY_READ_TOKEN:-} # for its metrics
      DOCKER_HOST: unix:///run/engine.sock
      ASSAY_IMAGE: ${ASSAY_IMAGE:-assay-job:local}
      ASSAY_ANTHROPIC_KEY: ${ASSAY_ANTHROPIC_KEY:-}
      ASSAY_ANTHROPIC_URL: ${ASSAY_ANTHROPIC_URL:-}
      ASSAY_OPENAI_KEY: ${ASSAY_OPENAI_KEY:-}
      ASSAY_OPENAI_URL: ${ASSAY_OPENAI_URL:-}
      ASSAY_MEMORY: ${ASSAY_MEMORY:-}
      ASSAY_JOB_MEMORY: ${ASSAY_JOB_MEMORY:-}
      ASSAY_PIDS: ${ASSAY_PIDS:-}
      ASSAY_CACHE_SIZE: ${ASSAY_CACHE_SIZE:-}
      ASSAY_MIN_FREE: ${ASSAY_MIN_FREE:-}
    volumes:
      - {type: bind, source: "${ASSAY_ENGINE_SOCKET:-/var/run/docker.sock}", target: /run/engine.sock}
      - /var/lib/assay # without a name, so that each worker has its own
    stop_grace_period: 2m
    depends_on:
      postgres: {condition: service_healthy}
      nats: {condition: service_healthy}
      job-image: {condition: service_completed_successfully}
    healthcheck: {<<: *health, test: [CMD, assay, health, "http://127.0.0.1:7421"]}

configs:
  nats:
    content: |
      http: 127.0.0.1:8222
      jetstream { store_dir: /tmp, max_memory_store: 256MB }
      authorization { user: assay, password: $$PASSWORD }

volumes:
  postgres:
