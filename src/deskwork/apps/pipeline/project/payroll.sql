create schema payroll;
create table payroll.commission (category text, percent integer, commission_cents bigint);
create role payroll_app;
grant usage on schema payroll to payroll_app;
grant select on payroll.commission to payroll_app;
