-- The first order also creates the topic.
insert into topic values (0, 'customer0@example.com', 499);

-- The shop: 2,000 orders from 50 customers, some of whom type their address in capitals.
create table counter (n bigint) with (
  'connector' = 'datagen',
  'rows-per-second' = '100',
  'fields.n.kind' = 'sequence',
  'fields.n.start' = '1',
  'fields.n.end' = '1999');

execute statement set begin
  insert into topic
    select n, if(mod(n, 3) = 0, 'CUSTOMER', 'customer') || cast(mod(n, 50) as string) || '@example.com',
      cast(499 + mod(n * 7919, 20000) as int)
    from counter;
  insert into lake.shop.bronze select * from topic;
  insert into lake.shop.silver
    select lower(email), count(*), sum(cast(cents as bigint))
    from lake.shop.bronze /*+ options('streaming' = 'true', 'monitor-interval' = '1s') */
    group by lower(email);
end;
