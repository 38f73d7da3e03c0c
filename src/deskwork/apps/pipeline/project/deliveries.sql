create table depots (
    depot_code text primary key,
    city text not null,
    manager text not null
);

create table deliveries (
    delivery_id integer primary key,
    depot_code text not null references depots,
    parcels integer not null
);
