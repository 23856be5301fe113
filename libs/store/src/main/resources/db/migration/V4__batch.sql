-- The tables that Spring Batch's JDBC repository expects, with indexes for its look-ups and cascades for the purge.
create sequence batch_job_instance_seq;
create sequence batch_job_execution_seq;
create sequence batch_step_execution_seq;

create table batch_job_instance (
    job_instance_id bigint primary key,
    version         bigint,
    job_name        text not null,
    job_key         text not null,
    unique (job_name, job_key)
);

create table batch_job_execution (
    job_execution_id bigint primary key,
    job_instance_id  bigint    not null references batch_job_instance on delete cascade,
    version          bigint,
    status           text,
    create_time      timestamp not null,
    start_time       timestamp,
    end_time         timestamp,
    last_updated     timestamp,
    exit_code        text,
    exit_message     text
);
create index on batch_job_execution (job_instance_id);

create table batch_job_execution_params (
    job_execution_id bigint  not null references batch_job_execution on delete cascade,
    parameter_name   text    not null,
    parameter_type   text    not null,
    parameter_value  text,
    identifying      char(1) not null
);
create index on batch_job_execution_params (job_execution_id);
create index on batch_job_execution_params (parameter_value) where parameter_name = 'job';

create table batch_job_execution_context (
    job_execution_id   bigint primary key references batch_job_execution on delete cascade,
    short_context      text not null,
    serialized_context text
);

create table batch_step_execution (
    step_execution_id  bigint primary key,
    job_execution_id   bigint    not null references batch_job_execution on delete cascade,
    version            bigint    not null,
    step_name          text      not null,
    status             text,
    create_time        timestamp not null,
    start_time         timestamp,
    end_time           timestamp,
    last_updated       timestamp,
    exit_code          text,
    exit_message       text,
    read_count         bigint,
    write_count        bigint,
    filter_count       bigint,
    commit_count       bigint,
    rollback_count     bigint,
    read_skip_count    bigint,
    process_skip_count bigint,
    write_skip_count   bigint
);
create index on batch_step_execution (job_execution_id);

create table batch_step_execution_context (
    step_execution_id  bigint primary key references batch_step_execution on delete cascade,
    short_context      text not null,
    serialized_context text
);
