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
    dropped_at        timestamptz,
    kept_until        timestamptz,                    -- a dropped table can be restored until then
    purge_requested   boolean     not null default false,
    -- The rest is the coordinator's own.
    folder            text collate "C",               -- the location in one spelling, with a final slash
    extra_folders     jsonb       not null default '[]', -- where its properties send files, outside its location
    revision          bigint      not null default 0, -- rises with every change, and is what a swap compares
    conflict_count    bigint      not null default 0,
    has_retired_files boolean     not null default false,
    turns             jsonb       not null default '{}',
    claim_ticket      bigint      not null default 0, -- the longest wait on a replica that is being passed over
    claim_until       bigint      not null default 0
) with (fillfactor = 70);

create unique index managed_table_id on managed_table (id) where dropped_at is null;
create index managed_table_name on managed_table (namespace, name);
create index managed_table_folder on managed_table (folder);
