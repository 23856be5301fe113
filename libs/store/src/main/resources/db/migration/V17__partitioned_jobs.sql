-- Spring Batch's partitions say which worker runs a group.
alter table job_group drop column held_until;
-- An erasure commits all its groups at once, and 0.1.0 marked them before it did.
update job_group set status = 'DONE' where status = 'COMMITTED' and job_id in (select id from job where type = 'erase');

-- The number of the job's plan. It also goes up when a job waits between two plans, which is no conflict.
alter table job add column round int not null default 0;
update job set round = replans where replans > 0;

-- Set when a job starts, if its type does not hold the table.
alter table job add column shares_table boolean not null default false;
drop index job_one_per_table;
drop index job_one_beside_compaction;
create unique index job_one_per_table on job (table_key)
    where status = 'RUNNING' and not dry_run and not shares_table and type <> 'rollback';
create unique index job_one_beside_compaction on job (table_key)
    where status = 'RUNNING' and not dry_run and not shares_table and type <> 'compact';

-- A search was queued as a dry run, so that it held no table.
update job set dry_run = false, shares_table = true where type = 'erasure-search' and finished_at is null;

-- The end of the worker's lease.
alter table worker rename column seen_at to alive_until;
