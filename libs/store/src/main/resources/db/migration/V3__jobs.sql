-- Options, plans, results and error messages can hold paths and values, so they are sealed (see Secrets).

-- Written by the API. A request is removed once a worker has admitted it as a job.
create table job_request (
    id         uuid primary key,
    table_key  uuid        not null,
    type       text        not null,
    options    bytea       not null,
    dry_run    boolean     not null,
    created_at timestamptz not null default now()
);

create table job_cancellation (
    id         uuid primary key,
    created_at timestamptz not null default now()
);

-- Written by the workers.
create table worker (
    id      uuid primary key,
    seen_at timestamptz not null
);

create table job (
    id           uuid primary key,
    table_key    uuid        not null,
    type         text        not null,
    options      bytea,
    dry_run      boolean     not null,
    origin       text        not null check (origin in ('ERASURE', 'REQUEST', 'SCHEDULER')),
    status       text        not null default 'QUEUED'
        check (status in ('QUEUED', 'RUNNING', 'SUCCEEDED', 'FAILED', 'CANCELLED')),
    attempt      int         not null default 0, -- the fence
    failures     int         not null default 0,
    replans      int         not null default 0,
    worker       uuid,                           -- null while a running job waits for its next attempt
    not_before   timestamptz not null default now(), -- the end of the worker's lease, or of the wait for a retry
    stage        text        not null default 'queued',
    plan         bytea,
    groups_total int         not null default 0,
    groups_done  int         not null default 0,
    bytes_total  bigint      not null default 0,
    bytes_done   bigint      not null default 0,
    result       bytea,
    error_code   text,
    error        bytea,
    created_at   timestamptz not null default now(),
    started_at   timestamptz,
    finished_at  timestamptz
);

create index job_open on job (created_at) where status in ('QUEUED', 'RUNNING');
create index job_by_table on job (table_key, created_at desc);
create index job_by_age on job (created_at desc);
create index job_finished on job (finished_at);
-- Jobs that change a table run one at a time, so none can remove what another is reading.
create unique index job_one_per_table on job (table_key) where status = 'RUNNING' and not dry_run;

create table job_group (
    job_id     uuid   not null references job on delete cascade,
    round      int    not null, -- the job's replans when the group was planned
    number     int    not null,
    bytes      bigint not null,
    work       bytea  not null,
    status     text   not null default 'PENDING' check (status in ('PENDING', 'DONE', 'FAILED', 'COMMITTED')),
    held_until timestamptz,     -- the lease of the worker that is running it
    output     bytea,
    error_code text,
    error      bytea,
    primary key (job_id, round, number)
);

create index job_group_open on job_group (job_id, number) where status = 'PENDING';

create table shedlock (
    name       text primary key,
    lock_until timestamp not null,
    locked_at  timestamp not null,
    locked_by  text      not null
);
