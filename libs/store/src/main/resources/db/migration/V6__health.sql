-- Written by the API.
create table policy (
    scope      text primary key,
    settings   text        not null, -- JSON, by dotted key
    table_key  uuid,                 -- the table that had this name, which keeps the policy through a rename
    changed_at timestamptz not null
);

-- One row. It changes with every policy, and its lock puts changes in order.
create table policy_revision (
    revision uuid not null
);
insert into policy_revision values (gen_random_uuid());

-- The rest is written by the workers. None of it holds a path, a partition name or a value.

-- Narrow, because sweeps and lists read all of it.
create table table_health (
    table_key         uuid primary key references managed_table on delete cascade,
    table_id          text        not null, -- its name when it was measured, which chose its policies
    changes           bigint      not null, -- its commits and conflicts until then
    policy_revision   uuid        not null,
    measured_at       timestamptz not null, -- when the last look at the table began
    stale_at          timestamptz,          -- when a job ended or a policy changed
    next_at           timestamptz,          -- the next look, if nothing calls for one sooner
    error_code        text,                 -- why the last look failed
    failures          int         not null default 0,
    -- From here on null until a look succeeds.
    score             int,
    data_files        bigint,
    data_bytes        bigint,
    small_files       bigint,
    delete_files      bigint,
    snapshots         bigint,
    manifests         bigint,
    reclaimable_bytes bigint,
    findings          text[]
) with (fillfactor = 70);
create index table_health_worst on table_health ((error_code is null), score, table_id collate "C");
create index managed_table_dropped_key on managed_table (key) where dropped_at is not null;

create table health_detail (
    table_key   uuid primary key references managed_table on delete cascade,
    state       text not null,
    measured_by text not null,
    outdated_at timestamptz,
    own         text not null, -- JSON, as the next three
    identities  text not null,
    needs       text not null,
    report      text not null
);

-- The last measurement with each score in each quarter of an hour.
create table health_sample (
    table_key         uuid        not null references managed_table on delete cascade,
    period            timestamptz not null,
    score             int         not null,
    at                timestamptz not null,
    data_files        bigint      not null,
    data_bytes        bigint      not null,
    small_files       bigint      not null,
    delete_files      bigint      not null,
    snapshots         bigint      not null,
    manifests         bigint      not null,
    reclaimable_bytes bigint      not null,
    commits           bigint      not null, -- since the table was created, as the next
    conflicts         bigint      not null,
    primary key (table_key, period, score)
);

-- The last job of each type that the scheduler started on a table.
create table scheduled_run (
    table_key    uuid        not null references managed_table on delete cascade,
    type         text        not null,
    job_id       uuid        not null,
    submitted_at timestamptz not null,
    attempted    text        not null,
    finished_at  timestamptz,
    cancelled    boolean     not null default false,
    failures     int         not null default 0,
    error_code   text,
    primary key (table_key, type)
);
create index scheduled_run_open on scheduled_run (job_id) where finished_at is null;

alter table job add deadline timestamptz; -- of the erasure that it serves

create table budget_charge (
    scope text        not null,
    at    timestamptz not null,
    bytes bigint      not null,
    primary key (scope, at)
);

-- One row. A pass starts jobs only if the number is still the one that it read.
create table scheduler_pass (
    number               bigint not null,
    at                   timestamptz,
    states               text   not null, -- JSON
    longest_wait_seconds bigint not null
);
insert into scheduler_pass values (0, null, '{}', 0);
