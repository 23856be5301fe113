-- Written by the API.
create table attached_catalog (
    key         uuid primary key,
    name        text        not null unique,
    settings    bytea       not null, -- sealed
    revision    bigint      not null default 1, -- rises with each change, and each request to look again
    attached_at timestamptz not null default now()
);

-- Written by the coordinator. A row outlives its catalog until the catalog's tables are forgotten.
create table catalog_discovery (
    catalog_key uuid primary key,
    revision    bigint      not null default 0, -- of the settings that were last tried
    error_code  text,
    report      bytea,                          -- sealed: the error, and what was passed over
    checked_at  timestamptz,
    next_at     timestamptz not null default now(),
    held_until  timestamptz not null default now()
);

-- Written by the coordinator. Each has a row in managed_table, with by_location set so that Dredge's catalog hides it.
create table attached_table (
    table_key         uuid primary key references managed_table on delete cascade,
    catalog_key       uuid        not null,
    identity          text        not null, -- the table's own UUID
    metadata_location text        not null,
    updated_ms        bigint      not null, -- by that file
    seen_at           timestamptz not null,
    moving_to         text,                 -- its name in Dredge's catalog, while a move is under way
    moving_since      timestamptz,
    parked            boolean     not null default false -- no writer can reach it, and metadata_location is final
);
create index attached_table_catalog on attached_table (catalog_key);
