-- Written by the API: what a privacy officer has decided about a file that a request names.
create table erasure_file_answer (
    erasure_id uuid    not null references erasure,
    file_id    text    not null, -- a keyed hash of its location, size and time
    destroy    boolean not null,
    primary key (erasure_id, file_id)
);

alter table erasure
    add files             bytea, -- sealed: the files that a dry run lists
    add shared_links      bytea, -- sealed: the linked identities that other people have too; null once it has ended
    add skip_shared_links boolean not null default false;

-- A log that begins after this belongs to a table that was made anew in the same folder.
alter table delta_head add written_at timestamptz not null default 'epoch';
