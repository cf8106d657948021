-- +goose Up

-- Each provider pushes back by itself. Anthropic's row alone keeps "one", by which earlier workers find it.
ALTER TABLE throttle DROP CONSTRAINT throttle_pkey;
ALTER TABLE throttle ALTER one DROP NOT NULL, ALTER one DROP DEFAULT, ADD provider text PRIMARY KEY DEFAULT 'anthropic';
