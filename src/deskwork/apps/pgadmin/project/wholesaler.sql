create table customers (
    customer_id integer primary key,
    name text not null,
    city text not null,
    email text,
    credit_limit integer not null
);

create table products (
    sku text primary key,
    name text not null,
    category text not null,
    price numeric(8, 2) not null
);

create table orders (
    order_id integer primary key,
    customer_id integer not null references customers,
    sku text not null references products,
    quantity integer not null,
    discount_percent integer,
    status text not null,
    ordered_on date not null
);
comment on column orders.discount_percent is 'Empty when no discount was given';
