# The image of the orchestrator and the workers. Build it from the project's folder; no step needs BuildKit.
ARG BUILDER=golang:1.26-bookworm
ARG BASE=debian:bookworm-slim

# A context that holds a built program, ./assay, needs no Go.
FROM ${BUILDER} AS build
ARG VERSION=
WORKDIR /src
COPY . .
RUN [ -x assay ] || CGO_ENABLED=0 GOTOOLCHAIN=auto go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o assay ./cmd/assay

FROM ${BASE}
ARG PACKAGES="ca-certificates git openssh-client patch tzdata"
RUN set -e; \
    if [ -n "$PACKAGES" ]; then \
        apt-get update -qq; \
        DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $PACKAGES; \
        rm -rf /var/lib/apt/lists/*; \
    fi; \
    echo 'assay:x:65531:65531::/var/lib/assay:/bin/sh' >> /etc/passwd; \
    echo 'assay:x:65531:' >> /etc/group; \
    install -d -o 65531 -g 65531 /var/lib/assay
COPY --from=build /src/assay /usr/local/bin/assay
ENV ASSAY_HOME=/var/lib/assay
USER 65531:65531
ENTRYPOINT ["assay"]
