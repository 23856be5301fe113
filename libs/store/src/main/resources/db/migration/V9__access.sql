-- Both are written by the API.
create table api_token (
    name       text primary key,
    hash       bytea       not null unique,
    created_by text        not null,
    created_at timestamptz not null default now(),
    expires_at timestamptz
);

create table access_grant (
    subject text not null, -- token:<name>, user:<sub> or group:<name>
    role    text not null,
    scope   text not null,
    primary key (subject, role, scope)
);
