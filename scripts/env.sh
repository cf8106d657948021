#!/usr/bin/env bash
# Prints new secrets for docker-compose.yml, in the form of its .env file.
set -euo pipefail

for name in ASSAY_POSTGRES_PASSWORD ASSAY_NATS_PASSWORD ASSAY_TOKEN ASSAY_READ_TOKEN; do
	secret=$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')
	echo "$name=$secret"
done
