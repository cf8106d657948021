# Missing tools are installed into the user's cache. Assay downloads Postgres itself if there is none.
export ASSAY_TOOLS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/assay/tools
# Recipes set PATH themselves, because make looks a simple command up on the PATH that it started with.
TOOLS := PATH="$(ASSAY_TOOLS)/bin:$$PATH"
# The docker command knows where Docker Desktop and the like listen; Assay reads only DOCKER_HOST.
ENGINE := DOCKER_HOST="$${DOCKER_HOST:-$$(docker context inspect --format '{{.Endpoints.docker.Host}}' 2>/dev/null)}"

.PHONY: build install image test-images tools demo test agree shapes agents author chaos chaos-free chaos-paid bench fuzz lint generate check-generated

build:
	go build -o bin/assay ./cmd/assay

# Into GOBIN, or else ~/go/bin.
install:
	go install ./cmd/assay

image:
	scripts/image.sh

test-images: image
	scripts/test-servers.sh

# The secrets of docker-compose.yml. Once there, the file is left alone.
.env:
	umask 077 && scripts/env.sh >$@

tools:
	scripts/tools.sh codegraph ast-grep dotnet claude codex opencode copilot rg docker-compose

# A part that cannot be had is no reason to stop: its arm or its tests are skipped, and say so.
demo: build
	-scripts/image.sh || scripts/tools.sh codegraph ast-grep dotnet claude
	$(TOOLS) $(ENGINE) bin/assay demo
	$(TOOLS) $(ENGINE) bin/assay run examples/skill/sweep.yaml --rehearse

# `make lint` runs go vet. The simulations share nothing between goroutines, and take several times as long with the race detector.
SIMULATIONS := assay/results/stats assay/results/stopping
test:
	-$(MAKE) --no-print-directory --keep-going tools test-images
	go test -vet=off -count=1 $(SIMULATIONS)
	$(TOOLS) $(ENGINE) go test -race -vet=off -count=1 -timeout 60m $(filter-out $(SIMULATIONS),$(shell go list ./...))

# The tasks of `agree` and of the RealSuite benchmark: the quickest to verify of each repository. An empty REPOS takes all.
CORPUS ?= builtin:verified
REPOS ?= $(if $(filter builtin:verified,$(CORPUS)),$(SIX_REPOS))
SIX_REPOS := Ardalis.GuardClauses,CsvHelper,FluentValidation,NSubstitute,Scrutor,YamlDotNet
TASKS = -corpus '$(if $(wildcard $(CORPUS)),$(abspath $(CORPUS)),$(CORPUS))' -repos '$(REPOS)'

# Incremental and clean builds must give real tasks' edits the same verdicts.
agree: tools test-images
	$(TOOLS) $(ENGINE) go test ./e2e -count=1 -v -timeout 0 -run IncrementalAndClean $(TASKS) -per-repo $(or $(PER_REPO),1)

# Every shape of .NET project, of which `make test` tries one.
shapes: tools test-images
	$(TOOLS) $(ENGINE) go test ./e2e -count=1 -v -timeout 0 -run EveryShape -all-shapes

# Every treatment, limit and fault under every agent, and the examples. `make test` has one rollout of each agent.
agents: tools test-images
	$(TOOLS) $(ENGINE) go test ./e2e -count=1 -v -timeout 0 -run 'EveryAgent|AgentExamples' -all-agents

# A new author's whole way, from init to an audit, with a planted effect.
author: tools test-images
	$(TOOLS) $(ENGINE) go test ./e2e -count=1 -v -timeout 0 -run NewAuthor -whole-way

# The long forms of the chaos test. SEED=0 picks a seed.
chaos: chaos-free chaos-paid

chaos-free:
	go test ./e2e/chaos -count=1 -v -timeout 0 -run AFleet -seed $(or $(SEED),0) -rounds $(or $(ROUNDS),12)

# Rollouts of the real Claude Code against the scripted API, so nothing is really paid. Its small disks need root.
chaos-paid: tools
	$(TOOLS) go test ./e2e/chaos -count=1 -v -timeout 0 -run Paid -seed $(or $(SEED),0) -rounds $(or $(ROUNDS),6) -tasks 12

# BENCH picks benchmarks by name. Run them on a machine that does nothing else.
bench: tools image
	cd bench && $(TOOLS) $(ENGINE) go test -run '^$$' -bench '$(or $(BENCH),.)' -benchtime 1x -timeout 0 \
		$(TASKS) -per-repo $(or $(PER_REPO),2)

# Each fuzz test for FUZZTIME. A find is written to its package's testdata, and is a test from then on.
fuzz:
	for dir in $$(git grep -l '^func Fuzz' -- '*_test.go' | xargs -n1 dirname); do \
		go test ./$$dir -run '^$$' -fuzz . -fuzzminimizetime 20x -fuzztime $(or $(FUZZTIME),1m) || exit; done

lint:
	scripts/tools.sh golangci-lint
	for module in . bench; do (cd $$module && go vet ./... && $(TOOLS) golangci-lint run) || exit; done

# Building sqlc takes minutes, so it runs only when a file that it reads or writes differs from its last run.
SQLC_SUM := git hash-object sqlc.yaml migrations/*.sql internal/ledger/jobsql/*.sql internal/ledger/jobsql/*.go | git hash-object --stdin

generate:
	scripts/tools.sh buf
	$(TOOLS) buf generate
	$(SQLC_SUM) | cmp -s - sqlc.sum || { scripts/tools.sh sqlc && $(TOOLS) sqlc generate && $(SQLC_SUM) >sqlc.sum; }
	go mod tidy && go -C bench mod tidy
	go generate ./orchestrator/api

check-generated: generate
	@test -z "$$(git status --porcelain -- '*.pb.go' '*.sql.go' sqlc.sum docs/openapi.json '*go.mod' '*go.sum')" || \
		{ git status --short; echo "generated code is not current: run make generate and commit"; exit 1; }
