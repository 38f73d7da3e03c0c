create table visits (
    visit_id integer primary key,
    experiment text not null,
    variant text not null,
    visited_on date not null,
    orders integer not null
);
