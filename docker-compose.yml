# docker compose up                                                      http://127.0.0.1:8080
# OFFSETBENCH_PUBLIC_URL=https://HOST docker compose --profile tls up    with Caddy in front
name: offsetbench

services:
  # It has no network at all, and so no password: the server reaches it by its Unix socket.
  database:
    image: postgres:17-bookworm
    network_mode: none
    restart: unless-stopped
    environment:
      POSTGRES_USER: offsetbench
      POSTGRES_HOST_AUTH_METHOD: trust
    volumes:
      - data:/var/lib/postgresql/data
      - socket:/var/run/postgresql
    healthcheck:
      # Over TCP, which the temporary server of the first start does not listen on.
      test: ["CMD", "pg_isready", "--host=127.0.0.1", "--username=offsetbench"]
      interval: 5s
      retries: 12

  server:
    build: .
    restart: unless-stopped
    depends_on:
      database:
        condition: service_healthy
    environment:
      OFFSETBENCH_DATABASE_URL: postgres://offsetbench@localhost/offsetbench?host=/var/run/postgresql
      OFFSETBENCH_PUBLIC_URL: ${OFFSETBENCH_PUBLIC_URL:-http://127.0.0.1:8080}
      # The port below is open to this host alone, whose connections arrive from the gateway.
      # So this trusts Caddy, or a proxy of your own on the host.
      OFFSETBENCH_TRUSTED_PROXY: ${OFFSETBENCH_TRUSTED_PROXY:-172.29.250.1}
      OFFSETBENCH_UPLOADS_PER_HOUR: ${OFFSETBENCH_UPLOADS_PER_HOUR:-60}
      OFFSETBENCH_REFERENCE_RUNS: ${OFFSETBENCH_REFERENCE_RUNS:-true}
      OFFSETBENCH_OPERATOR:
      OFFSETBENCH_CONTACT:
      OFFSETBENCH_SOURCE_URL:
    volumes:
      - socket:/var/run/postgresql
      # Apart from the database, so that restoring that volume leaves this one as it is.
      - withdrawals:/var/lib/offsetbench
    ports:
      - 127.0.0.1:8080:8080
    read_only: true
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    stop_grace_period: 45s

  caddy:
    profiles: [tls]
    image: caddy:2
    restart: unless-stopped
    depends_on: [server]
    # On a bridge, Docker would relay IPv6 visitors from one address, and they would share one vote.
    network_mode: host
    environment:
      OFFSETBENCH_PUBLIC_URL: ${OFFSETBENCH_PUBLIC_URL:-https://localhost}
    command:
      - sh
      - -c
      # Caddy takes a trailing slash for a path.
      - OFFSETBENCH_SITE=$${OFFSETBENCH_PUBLIC_URL%/} exec caddy run --config Caddyfile
    working_dir: /etc/caddy
    volumes:
      - ./deploy/Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    cap_drop: [ALL]
    cap_add: [NET_BIND_SERVICE]
    security_opt: [no-new-privileges:true]

networks:
  default:
    ipam:
      config:
        - subnet: 172.29.250.0/24
          gateway: 172.29.250.1

volumes:
  data:
  withdrawals:
  socket:
  certificates:
