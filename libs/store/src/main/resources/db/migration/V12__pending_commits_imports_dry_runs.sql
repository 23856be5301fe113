-- A table cannot be forgotten while it is under a legal hold.
alter table legal_hold
    drop constraint legal_hold_table_key_fkey,
    add foreign key (table_key) references managed_table;

-- Written by the coordinator: the metadata files whose commits have not landed. A commit removes its row as it lands.
-- The table is unlogged so that no physical backup or standby can bring back the row of a commit that landed later.
create unlogged table pending_commit (
    metadata_location text primary key,
    began_at          timestamptz not null default now(),
    server_started_at timestamptz not null default pg_postmaster_start_time(),
    written_by        xid         not null default pg_current_xact_id()::xid, -- differs from xmin if a dump restored it
    abandoned         boolean     not null default false
);

-- Written by the workers: how far each table has been searched for files that it reads in other tables' folders.
create table import_scan (
    table_key uuid primary key references managed_table on delete cascade,
    commits   bigint      not null, -- its commit_count at the last look
    looked_at timestamptz not null,
    failures  int         not null, -- in a row
    state     text,                 -- as the next, from the last look that succeeded
    version   text
);

-- Keyed hashes of every folder above such a file, because a partition's folder can name a person.
create table imported_folder (
    hash      uuid not null,
    table_key uuid not null references managed_table on delete cascade,
    primary key (hash, table_key)
);
create index imported_folder_table on imported_folder (table_key);

-- What a dry run showed, so that the job which follows from it does no more.
create table dry_run (
    job_id     uuid primary key,
    run_id     uuid        not null unique default gen_random_uuid(), -- the id that this job will have
    settings   bytea       not null, -- a keyed hash of the table's name, the options and the policy
    plan       bytea,                -- sealed; written by the worker
    created_at timestamptz not null default now()
);
