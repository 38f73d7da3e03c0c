create role sales_readers;
grant select on customers, orders to sales_readers;

create role sales_editors;
grant select, insert, update, delete on customers, orders to sales_editors;

create role dispatch;
grant select, update on orders to dispatch;

create role marketing;
grant select on customers to marketing;

create role jana_koch login in role sales_editors;
