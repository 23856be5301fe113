-- Every service appends to it, and nothing changes a row.
create table audit_entry (
    sequence bigint primary key,
    at       timestamptz not null,
    actor    text        not null,
    action   text        not null,
    subject  text        not null,
    detail   text        not null,
    previous text        not null,
    hash     text        not null,
    seal     text        not null -- a keyed hash, which someone with the database alone cannot make
);
create index audit_entry_subject on audit_entry (subject, sequence);

create table signing_key (
    purpose     text primary key,
    public_key  bytea not null,
    private_key bytea not null -- sealed
);

-- Written by the API.
create table table_identity (
    table_key   uuid primary key references managed_table on delete cascade,
    declaration text        not null,
    types       text[]      not null,
    changed_at  timestamptz not null default now()
);

create table legal_hold (
    id        uuid primary key,
    table_key uuid        not null references managed_table on delete cascade,
    reason    bytea       not null, -- sealed
    placed_by text        not null,
    placed_at timestamptz not null default now()
);
create index legal_hold_table on legal_hold (table_key);

-- The API adds, cancels and confirms a request, and the workers advance it. They share the row so that a
-- cancellation and a start cannot both succeed.
create table erasure (
    id           uuid primary key,
    source       text        not null,
    requested_by text        not null,
    immediate    boolean     not null,
    dry_run      boolean     not null,
    counts       text        not null, -- how many identities of each type
    size         int         not null,
    types        text[]      not null, -- those named, and those that links led to
    identities   bytea,                -- sealed; null once the request has ended
    linked       bytea,                -- likewise
    linked_count int         not null default 0,
    status       text        not null default 'PENDING'
        check (status in ('PENDING', 'IN_PROGRESS', 'BLOCKED', 'COMPLETED', 'CANCELLED')),
    doubts       text[]      not null default '{}',
    confirmed    boolean     not null default false,
    batch_id     uuid,                 -- while it is null, nothing has been erased
    report       text,
    receipt      text,
    hashes       bytea,                -- the keyed hashes that outlive the identities
    created_at   timestamptz not null,
    not_before   timestamptz not null, -- the end of the window for cancelling
    start_by     timestamptz not null,
    deadline     timestamptz not null,
    finished_at  timestamptz,
    watch_until  timestamptz
);
alter table erasure alter column identities set storage external, alter column hashes set storage external;
create index erasure_by_age on erasure (created_at desc);
create index erasure_open on erasure (status) where finished_at is null;
create index erasure_by_batch on erasure (batch_id) where batch_id is not null;
create index erasure_watched on erasure (watch_until) where hashes is not null;

-- Written by the workers.
create table erasure_batch (
    id        uuid primary key,
    immediate boolean not null,
    dry_run   boolean not null,
    stage     text    not null default 'LINKING',
    revision  int     not null default 0 -- rises when its identities change
);

create table erasure_table (
    batch_id  uuid  not null references erasure_batch on delete cascade,
    table_key uuid  not null,
    job_id    uuid,           -- the job that alone may change the row
    progress  bytea not null, -- sealed
    holders   bytea,          -- sealed: what the last search found
    primary key (batch_id, table_key)
);
create index erasure_table_job on erasure_table (job_id);

-- How far each table has been checked for people who came back.
create table erasure_watch (
    table_key   uuid primary key references managed_table on delete cascade,
    declared_at timestamptz not null,
    mark        bigint      not null,
    marked_at   timestamptz not null,
    commits     bigint      not null default -1,
    looked_at   timestamptz not null default 'epoch'
);

create table erasure_return (
    erasure_id uuid        not null references erasure,
    table_key  uuid        not null references managed_table on delete cascade,
    rows       bigint      not null,
    found_at   timestamptz not null default now(),
    primary key (erasure_id, table_key)
);

-- Written by the API: the request that deals with a person's return.
create table erasure_repeat (
    id       uuid primary key references erasure,
    original uuid not null references erasure
);
create index erasure_repeat_original on erasure_repeat (original);

create table opendsr_request (
    subject_request_id uuid primary key,
    erasure_id         uuid not null references erasure,
    fingerprint        text not null -- a keyed hash, by which a repeated request is known
);

create table opendsr_callback (
    id                 bigint generated always as identity primary key,
    subject_request_id uuid        not null references opendsr_request,
    url                bytea       not null, -- sealed
    told               text,                 -- the last status that it accepted
    failures           int         not null default 0,
    not_before         timestamptz not null default now()
);
