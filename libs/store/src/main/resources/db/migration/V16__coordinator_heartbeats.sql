-- Written by the coordinators, each in its own row. A count that has gone back shows that the database was restored.
create table coordinator_heartbeat (
    coordinator uuid primary key,
    beats       bigint      not null default 1,
    beat_at     timestamptz not null default now()
);
