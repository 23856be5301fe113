-- What a job's result must count, kept across its attempts and plans. It is sealed.
alter table job add column journal bytea;

-- A rollback holds its table as a job does, so that nothing deletes the files that it brings back. Only a compaction
-- may run beside it: that deletes no file of any version, and its commit is refused if the rollback took its inputs.
drop index job_one_per_table;
create unique index job_one_per_table on job (table_key) where status = 'RUNNING' and not dry_run and type <> 'rollback';
create unique index job_one_beside_compaction on job (table_key)
    where status = 'RUNNING' and not dry_run and type <> 'compact';
