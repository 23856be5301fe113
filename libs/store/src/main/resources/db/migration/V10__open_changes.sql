-- Changes that the API has begun, and whose entry in the audit trail is still to come.
create table audit_open (
    id      uuid primary key,
    at      timestamptz not null default now(),
    actor   text        not null,
    action  text        not null,
    subject text        not null
);
