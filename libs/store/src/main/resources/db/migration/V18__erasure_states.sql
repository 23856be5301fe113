-- The job that erases now also makes the final check. It plans again, from its table's stored state.
update job set type = 'erase', plan = null where type = 'erasure-check' and finished_at is null;
-- A search stores a plan of another kind.
update job set plan = null where type = 'erasure-search' and finished_at is null;

-- An unfinished job, on any table, that names one of the request's people. The request ends after it.
alter table erasure add awaited_job uuid;
