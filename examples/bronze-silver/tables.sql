create catalog lake with (
  'type' = 'iceberg',
  'catalog-type' = 'rest',
  'uri' = '@catalog@',
  'token' = '@token@',
  'client.region' = '@region@',
  's3.endpoint' = '@endpoint@',
  's3.path-style-access' = 'true',
  's3.access-key-id' = '@accessKeyId@',
  's3.secret-access-key' = '@secretAccessKey@');

create database if not exists lake.shop;

-- Bronze keeps every event as it came.
create table if not exists lake.shop.bronze (order_id bigint, email string, cents int);

-- Silver has one row for each customer.
create table if not exists lake.shop.silver (email string, orders bigint, cents bigint, primary key (email) not enforced)
with ('write.upsert.enabled' = 'true');

create table topic (order_id bigint, email string, cents int) with (
  'connector' = 'kafka',
  'topic' = 'shop.orders',
  'properties.bootstrap.servers' = '@kafka@',
  'properties.group.id' = 'bronze',
  'properties.auto.offset.reset' = 'earliest',
  'format' = 'json');
