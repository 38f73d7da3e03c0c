create table payments (
    payment_id integer primary key,
    provider text not null,
    paid_on date not null,
    status text not null,
    amount numeric(10, 2) not null
);
