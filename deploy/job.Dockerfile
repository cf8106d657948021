# The image that jobs run in. An empty version leaves that tool out, and BASE may be any Debian 12
# image, also one that has some of the tools already. No step needs BuildKit.
ARG BASE=debian:bookworm-slim
FROM ${BASE}

ARG PACKAGES="ca-certificates curl git libicu72 libssl3 libstdc++6 nodejs npm procps sqlite3"
ARG DOTNET_SDK=10.0.100
ARG DOTNET_RUNTIMES="8.0.22 9.0.11"
ARG CODEGRAPH=1.6.1
ARG AST_GREP=0.51.3
ARG CLAUDE_CODE=2.1.358
ARG FUSE=4.3.0

ENV DOTNET_ROOT=/usr/share/dotnet DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1

RUN set -e; [ -n "$PACKAGES" ] || exit 0; \
    apt-get update -qq; \
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $PACKAGES; \
    rm -rf /var/lib/apt/lists/*

RUN set -e; [ -n "$DOTNET_SDK$DOTNET_RUNTIMES" ] || exit 0; \
    curl -fsSL -o /tmp/install.sh https://dot.net/v1/dotnet-install.sh; \
    for version in $DOTNET_RUNTIMES; do bash /tmp/install.sh --install-dir $DOTNET_ROOT --runtime aspnetcore --version $version; done; \
    for version in $DOTNET_SDK; do bash /tmp/install.sh --install-dir $DOTNET_ROOT --version $version; done; \
    rm /tmp/install.sh

RUN set -e; [ -n "$CODEGRAPH$AST_GREP$CLAUDE_CODE" ] || exit 0; \
    npm install --no-audit --no-fund --prefix /opt/npm ${CODEGRAPH:+@colbymchenry/codegraph@$CODEGRAPH} \
        ${AST_GREP:+@ast-grep/cli@$AST_GREP} ${CLAUDE_CODE:+@anthropic-ai/claude-code@$CLAUDE_CODE}; \
    rm -rf /root/.npm

RUN set -e; [ -n "$FUSE" ] || exit 0; \
    $DOTNET_ROOT/dotnet tool install Fuse --version $FUSE --tool-path /opt/fuse; \
    chmod -R a+rX /opt/fuse; \
    rm -rf /root/.nuget /tmp/.dotnet /tmp/NuGetScratch*

# CodeGraph's own launcher is linked, not its npm shim, so that no tool needs the image's Node.js.
# The user is the one that a worker running as root starts jobs as.
RUN set -e; \
    for tool in $DOTNET_ROOT/dotnet /opt/fuse/fuse /opt/npm/node_modules/.bin/ast-grep /opt/npm/node_modules/.bin/claude \
        /opt/npm/node_modules/@colbymchenry/codegraph-linux-*/bin/codegraph; do \
        if [ -e $tool ]; then ln -sf $tool /usr/local/bin/; fi; \
    done; \
    echo 'subject:x:65532:65532::/home/subject:/bin/bash' >> /etc/passwd; \
    echo 'subject:x:65532:' >> /etc/group
