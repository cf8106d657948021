version: "2"
sql:
  - engine: postgresql
    # All but 00005, whose views over JSON sqlc cannot analyze, and 00016, which builds on it. No transition uses what they add.
    schema: ["migrations/0000[^5]_*.sql", "migrations/0001[^6]_*.sql", "migrations/000[2-9]?_*.sql"]
    queries: internal/ledger/jobsql/transitions.sql
    gen:
      go:
        package: jobsql
        out: internal/ledger/jobsql
        sql_package: pgx/v5
        output_db_file_name: db.sql.go
        output_models_file_name: models.sql.go
        # A statement then runs on a pool, in a transaction or as part of a batch.
        emit_methods_with_db_argument: true
        emit_pointers_for_null_types: true
        omit_unused_structs: true
        query_parameter_limit: 0
        rename: {ids: IDs}
        overrides:
          - {db_type: pg_catalog.interval, go_type: time.Duration}
          - {db_type: timestamptz, go_type: time.Time}
