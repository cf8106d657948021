-- +goose Up

-- A model, real or scripted, drives the toolset's jobs.
ALTER TABLE toolsets ADD agent boolean NOT NULL DEFAULT false;
