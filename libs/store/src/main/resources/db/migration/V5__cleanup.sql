-- Written by the workers.

-- The files that are to go, stored before the first of them does.
create table deletion_batch (
    id            bigint generated always as identity primary key,
    list          uuid        not null,
    table_key     uuid        not null,
    owner         uuid        not null, -- a job, an erasure or a dropped table
    reason        text        not null,
    kind          text        not null,
    trash_seconds bigint      not null,
    due_at        timestamptz,          -- null until the whole list is stored
    files         bytea,                -- sealed; null once none is left
    waiting       int         not null,
    removed       int         not null default 0,
    removed_bytes bigint      not null default 0,
    reachable     int         not null default 0,
    changed_at    timestamptz not null default now()
);
alter table deletion_batch alter column files set storage external;
create index deletion_batch_list on deletion_batch (list);
create index deletion_batch_owner on deletion_batch (owner, table_key);
create index deletion_batch_open on deletion_batch (table_key) where files is not null;

-- When a table's trash next has something to empty. The trash itself is described by its paths.
create table trash_due (
    table_key uuid primary key,
    due_at    timestamptz not null
);
