-- The Iceberg REST catalog. Written by the coordinator.
create table catalog_namespace (
    levels     text[] primary key,
    parent     text[] not null,
    name       text   not null,
    properties jsonb  not null default '{}'
);
create index catalog_namespace_parent on catalog_namespace (parent, name);

create table catalog_view (
    namespace         text[]           not null references catalog_namespace,
    name              text             not null,
    folder            text collate "C" not null,
    metadata_location text             not null,
    primary key (namespace, name)
);
create index catalog_view_folder on catalog_view (folder);

-- Where a table that is staged, but not yet created, may have its S3 requests signed.
create table staged_table (
    id         text        not null,
    folder     text        not null,
    expires_at timestamptz not null
);
create index staged_table_id on staged_table (id);

-- What became of a request, by a hash of its idempotency key or of a snapshot that it added.
create table request_receipt (
    id         uuid primary key,
    status     int         not null,
    reply      bytea, -- sealed
    expires_at timestamptz not null
);
create index request_receipt_expiry on request_receipt (expires_at);

-- Who made each change to a table: its event, kept for dredge.coordinator.keep-changes.
create table table_change (
    table_key uuid        not null,
    sequence  bigint      not null,
    kind      text        not null,
    added     text[]      not null, -- the versions that it added
    job       uuid,
    author    text        not null,
    at        timestamptz not null default now(),
    primary key (table_key, sequence)
);
create index table_change_age on table_change using brin (at);

create table commit_outbox (
    id        bigint generated always as identity primary key,
    table_key uuid not null,
    event     text not null
);

-- Keyed hashes of the files that an erasure destroys. No commit may name one.
create table retired_file (
    table_key uuid not null references managed_table on delete cascade,
    hash      uuid not null,
    primary key (table_key, hash)
);

-- How many of the scans that engines reported had a filter on each column.
create table table_filter (
    table_key   uuid   not null references managed_table on delete cascade,
    column_name text   not null,
    scans       bigint not null,
    primary key (table_key, column_name)
);

create view table_activity as
select key            as table_key,
       commit_count   as commits,
       conflict_count as conflicts,
       coalesce((turns ->> 'blockedUntil')::bigint, 0) > extract(epoch from now()) * 1000 as waiting_for_writers
from managed_table;
