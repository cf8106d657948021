# The image that jobs run in. An empty version leaves that tool out, and BASE may be any Debian 12
# image, also one that has some of the tools already. No step needs BuildKit.
ARG BASE=debian:bookworm-slim
FROM ${BASE}

ARG PACKAGES="ca-certificates curl git libicu72 libssl3 libstdc++6 procps python3 python3-pip python3-venv ripgrep sqlite3"
ARG DOTNET_SDK=10.0.100
ARG DOTNET_RUNTIMES="8.0.22 9.0.11"
ARG NODE=22.22.3
ARG CODEGRAPH=1.6.1
ARG AST_GREP=0.51.3
ARG CLAUDE_CODE=2.1.358
ARG CODEX=0.177.3
ARG OPENCODE=1.19.5
ARG COPILOT=1.0.102
ARG FUSE=4.3.0

# The measured tools. Each is in /opt/tools/NAME, which an agent sees empty unless its arm declares the tool.
LABEL assay.tools="ast-grep claude codegraph codex copilot fuse opencode"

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

RUN set -e; [ -n "$NODE" ] || exit 0; \
    curl -fsSL -o /tmp/node.tgz https://nodejs.org/dist/v$NODE/node-v$NODE-linux-$(dpkg --print-architecture | sed s/amd64/x64/).tar.gz; \
    mkdir -p /opt/node; \
    tar -xzf /tmp/node.tgz --no-same-owner --strip-components=1 -C /opt/node; \
    rm /tmp/node.tgz

# Only the package with the native program is unpacked, as in scripts/native.sh, so that no tool needs Node.js.
# Copilot unpacks itself once more, which it would otherwise do in every job.
RUN set -e; PATH=/opt/node/bin:$PATH; os=linux-$(dpkg --print-architecture | sed s/amd64/x64/); cd /tmp; \
    for tool in ${CODEGRAPH:+codegraph=@colbymchenry/codegraph-$os@$CODEGRAPH} ${AST_GREP:+ast-grep=@ast-grep/cli-$os-gnu@$AST_GREP} \
        ${CLAUDE_CODE:+claude=@anthropic-ai/claude-code-$os@$CLAUDE_CODE} ${CODEX:+codex=@openai/codex@$CODEX-$os} \
        ${OPENCODE:+opencode=opencode-$os@$OPENCODE} ${COPILOT:+copilot=@github/copilot-$os@$COPILOT}; do \
        dir=/opt/tools/${tool%%=*}; \
        archive=$(npm pack --loglevel=error --cache /tmp/npm ${tool#*=}); \
        mkdir -p $dir; \
        tar -xzf $archive --no-same-owner --strip-components=1 -C $dir; \
        if [ -e $dir/copilot ]; then COPILOT_PKG_CACHE_HOME=$dir $dir/copilot --no-auto-update --version; fi; \
        chmod -R a+rX $dir; \
        rm -rf $archive /tmp/npm; \
    done

RUN set -e; [ -n "$FUSE" ] || exit 0; \
    $DOTNET_ROOT/dotnet tool install Fuse --version $FUSE --tool-path /opt/tools/fuse; \
    chmod -R a+rX /opt/tools/fuse; \
    rm -rf /root/.nuget /tmp/.dotnet /tmp/NuGetScratch*

# The user is the one that a worker running as root starts jobs as.
RUN set -e; \
    link() { for program; do if [ -f $program ]; then ln -sf $program /usr/local/bin/; fi; done; }; \
    link $DOTNET_ROOT/dotnet /opt/node/bin/node /opt/node/bin/npm /opt/node/bin/npx; \
    dir=/opt/tools/copilot; \
    if [ -e $dir/copilot ]; then \
        mkdir -p $dir/bin; \
        printf '#!/bin/sh\nCOPILOT_AUTO_UPDATE=false COPILOT_PKG_CACHE_HOME=%s exec %s/copilot "$@"\n' $dir $dir >$dir/bin/copilot; \
        chmod 755 $dir/bin/copilot; \
    fi; \
    for dir in /opt/tools/*; do name=${dir##*/}; link $dir/$name $dir/bin/$name $dir/vendor/*/bin/$name; done; \
    echo 'subject:x:65532:65532::/home/subject:/bin/bash' >> /etc/passwd; \
    echo 'subject:x:65532:' >> /etc/group
