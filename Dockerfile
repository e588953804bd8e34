FROM rust:1.95-bookworm AS build
WORKDIR /src
COPY . .
# On an ARM host this builds an ARM server, and the x86-64 clients that it hands out.
RUN scripts/dist && mv dist/offsetbench-*-linux /release

# Its pg_dump is of PostgreSQL 17, as the database in docker-compose.yml is.
FROM debian:trixie-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl postgresql-client \
    && rm -rf /var/lib/apt/lists/* \
    && install -d -m 0700 -o 65532 -g 65532 /var/lib/offsetbench
# The server finds the client builds beside itself.
COPY --from=build /release /opt/offsetbench
ENV PATH=/opt/offsetbench:$PATH OFFSETBENCH_LISTEN=0.0.0.0:8080
# As a volume, the record of withdrawals can be written even in a read-only container.
ENV OFFSETBENCH_WITHDRAWALS=/var/lib/offsetbench/withdrawals
VOLUME /var/lib/offsetbench
USER 65532:65532
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s CMD ["curl", "-fsS", "http://127.0.0.1:8080/readyz"]
ENTRYPOINT ["offsetbench-server"]
