create table customers (
    customer_id integer primary key,
    name text,
    email text,
    phone text,
    country text not null
);

create table orders (
    order_id integer primary key,
    customer_id integer not null references customers on delete cascade,
    total numeric(10, 2) not null
);
