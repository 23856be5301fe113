alter table erasure add column read_all boolean not null default false;

-- A batch uses only the filters that are older than it, so its final check reads every file that has come since.
alter table erasure_batch add column started_at timestamptz not null default now();

-- How far each table's identity filters have been built.
create table identity_filter_build (
    table_key   uuid primary key references managed_table on delete cascade,
    generation  bigint      not null default 0,  -- only the build that last raised it may add filters
    commits     bigint      not null default -1, -- what the last finished build has seen: the table's count of commits,
    declared_at timestamptz,                     -- its declaration
    state       bytea,                           -- and a keyed hash of its state
    finished_at timestamptz not null default 'epoch',
    not_before  timestamptz not null             -- the end of a running build's lease, or of the pause after one
);

create table identity_filter (
    table_key uuid        not null references identity_filter_build on delete cascade,
    id        bigint      not null, -- a keyed hash of the file, and of how it is read and matched
    built_at  timestamptz not null default now(),
    content   bytea       not null, -- Bloom filters of keyed hashes; empty for a file that no filter can answer for
    primary key (table_key, id)
);
-- Without compression, PostgreSQL can read a part of a filter.
alter table identity_filter alter column content set storage external;
