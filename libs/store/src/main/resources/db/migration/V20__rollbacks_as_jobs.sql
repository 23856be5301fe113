-- Workers now run rollbacks. One that an API service was running has no options from which a worker could resume it.
update job set status = 'FAILED', stage = 'failed', finished_at = now() where type = 'rollback' and finished_at is null;
