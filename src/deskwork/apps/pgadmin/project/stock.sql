create table stock (
    sku text primary key references products,
    on_hand integer not null,
    counted_on date not null
);

create table stock_staging (
    sku text not null,
    on_hand integer not null,
    counted_on date not null,
    loaded_at timestamp not null default now()
);
