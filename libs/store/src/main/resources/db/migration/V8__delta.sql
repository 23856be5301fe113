-- The newest version that the coordinator has committed to each Delta table. Written by the coordinator.
create table delta_head (
    table_key uuid primary key references managed_table on delete cascade,
    version   bigint not null
);

-- Folders outside its own in which a table, such as a shallow clone, reads files. Written by the coordinator.
create table borrowed_folder (
    table_key uuid not null references managed_table on delete cascade deferrable initially deferred,
    folder    text not null,
    primary key (table_key, folder)
);
