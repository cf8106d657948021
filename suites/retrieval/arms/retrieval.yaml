# The built-in arms that answer with ranked files. A sweep can adjust one under its name, or extend it.

grep: {kind: grep, session: true}

bm25: {kind: bm25, session: true}

ast-grep:
  kind: command
  run:
    - ast-grep
    - scan
    - --json=stream
    - --inline-rules
    - '{"id":"title","language":"{{params.language}}","rule":{"kind":"identifier","regex":"(?i){{words}}"}}'
    - .
  params: {language: auto}
  format: ast-grep
  version: [ast-grep, --version]
  session: true
  install: npm install -g @ast-grep/cli@0.51.3

codegraph:
  kind: command
  index: [codegraph, init, -y]
  run: [codegraph, explore, --max-files, "{{params.max_files}}", --, "{{query}}"]
  params: {max_files: 15}
  format: codegraph
  version: [codegraph, --version]
  # CODEGRAPH_NO_WATCH stays unset: with it, init installs git hooks.
  env:
    DO_NOT_TRACK: "1"
    CODEGRAPH_TELEMETRY: "0"
    CODEGRAPH_NO_UPDATE_CHECK: "1"
    CODEGRAPH_NO_DOWNLOAD: "1"
    CODEGRAPH_NO_DAEMON: "1"
  session: true
  install: npm install -g @colbymchenry/codegraph@1.6.1

fuse:
  kind: command
  index: [fuse, index]
  # Joined by =, or Fuse would read a title that starts with @ as a response file.
  run: [fuse, localize, "--task={{query}}", --max-candidates, "{{limit}}"]
  format: fuse
  version: [fuse, --version]
  env:
    FUSE_DAEMON: "0"
    FUSE_UPDATE_CHECK: "0"
    FUSE_AUTO_UPDATE: "0"
  session: true
  install: dotnet tool install -g Fuse --version 4.3.0

# These two take no sentence, so a model drives them. It has their search tools and nothing else.
serena:
  kind: claude
  tools: []
  # Serena downloads its C# language server on first use, so it indexes a tiny project while there is a network.
  setup:
    - - sh
      - -ec
      - |
        mkdir first-use
        echo 'class C { }' > first-use/C.cs
        echo '<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net10.0</TargetFramework></PropertyGroup></Project>' \
          > first-use/C.csproj
    - [serena, project, index, first-use, --language, csharp]
    - [sh, -c, 'cp -R "${SERENA_HOME:-$HOME/.serena}"/language_servers/static/CSharpLanguageServer/roslyn-language-server.* .']
  mcp_servers:
    serena:
      # It writes settings and logs all over its home, so that cannot be the arm's read-only folder, and only links to it.
      run:
        - sh
        - -c
        - |
          servers=${SERENA_HOME:-$HOME/.serena}/language_servers/static/CSharpLanguageServer
          mkdir -p "$servers" && ln -s "$1"/roslyn-language-server.* "$servers"
          # The claude-code context would remove search_for_pattern.
          exec serena start-mcp-server --transport stdio --project "$2" --context ide \
            --enable-web-dashboard false --open-web-dashboard false --enable-gui-log-window false
        - sh
        - "{{arm}}"
        - "{{workspace}}"
      tools: [find_symbol, find_referencing_symbols, get_symbols_overview, search_for_pattern]
  version: [serena, --version]
  env: {SERENA_USAGE_REPORTING: "false"}
  install: uv tool install -p 3.13 serena-agent

coa:
  kind: claude
  tools: []
  mcp_servers:
    coa:
      run: [COA.CodeSearch.McpServer]
      tools: [index_workspace, text_search, symbol_search, search_files, line_search, find_references]
  install: build github.com/anortham/coa-codesearch-mcp, and put COA.CodeSearch.McpServer on the PATH
