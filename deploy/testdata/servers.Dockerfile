# Stands in for the official images of both Postgres and NATS. scripts/test-servers.sh builds it.
ARG BASE
FROM ${BASE}
COPY servers /opt/servers
ENV PATH=/opt/servers/bin:/usr/bin:/bin
ENTRYPOINT ["start-postgres"]
