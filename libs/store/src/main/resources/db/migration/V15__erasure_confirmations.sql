-- An answer covers what the request was asking when it was given. Each element is a doubt's rows, a colon and its key.
-- The column "confirmed" is no longer set: it marks the confirmations that were given before doubts had keys.
alter table erasure
    add doubt_keys     text[] not null default '{}', -- of the doubts that the request shows
    add confirmed_keys text[] not null default '{}', -- empty once the request has ended
    add skipped_links  bytea;                        -- sealed: the shared links to leave out; null once it has ended

update erasure set doubt_keys = array(select '0:' || unnest(doubts)), skipped_links = case when skip_shared_links then shared_links end
where finished_at is null;

alter table erasure drop skip_shared_links;
