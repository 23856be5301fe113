-- Every table that Dredge manages. Written by the coordinator.
create table managed_table (
    key               uuid primary key,
    id                text        not null, -- catalog.namespace.table
    catalog           text        not null,
    namespace         text[]      not null,
    name              text        not null,
    format            text        not null check (format in ('ICEBERG', 'DELTA', 'HUDI')),
    location          text        not null,
    writers           text        not null check (writers in ('COORDINATED', 'UNKNOWN')),
    by_location       boolean     not null,
    metadata_location text,                           -- null for a table connected by location
    commit_count      bigint      not null default 0, -- rises with every commit
    created_at        timestamptz not null default now(),
    committed_at      timestamptz not null default now(),
    dropped_at        timestamptz
);

create unique index managed_table_id on managed_table (id) where dropped_at is null;
