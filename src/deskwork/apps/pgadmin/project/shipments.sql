create table shipments (
    tracking_no text not null,
    label_no integer not null,
    order_id integer not null references orders,
    carrier text not null,
    shipped_on date not null
);
