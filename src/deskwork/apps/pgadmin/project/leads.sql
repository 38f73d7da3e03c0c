create table leads (
    lead_no integer primary key,
    shop text not null,
    city text not null,
    contact text,
    employees integer
);
