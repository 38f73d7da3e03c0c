-- Tries numbers outside a range, and notes those that a table takes. Besides all the small ones and
-- some far ones, it tries each that the table's constraints name, and its neighbours.
create temporary table taken (number integer);

create temporary table edges as
select n::integer from (
    select unnest(array{far} || array[-1, 0, 1])::numeric
    union select sign * digits[1]::numeric + step
    from pg_constraint, regexp_matches(pg_get_constraintdef(oid), '\d+', 'g') digits,
        unnest(array[-1, 1]) sign, generate_series(-1, 1) step
    where conrelid = '{table}'::regclass
) numbers (n)
where n between -2147483648 and 2147483647;

insert into orders
select n, customer_id, sku, quantity, discount_percent, status, ordered_on
from edges, orders where order_id = 50001
on conflict do nothing;

do $$
declare
    tried record;
begin
    for tried in
        select row_number() over () as id, 50001 + row_number() over () % {orders} as parent, n
        from (select generate_series(-2000, 2000) union table edges) numbers (n)
        where n not between 1 and {most}
        -- The range must hold whatever the other two columns are, so they take those numbers too.
        union all
        select id, parent, outside
        from edges, lateral (values (n, 50001), (1, n), (n, n)) others (id, parent),
            unnest(array{far} || array[0, {most} + 1]) outside
    loop
        begin
            insert into {table} ({columns}) overriding system value
            values (tried.id, tried.parent, tried.n);
            insert into taken values (tried.n);
        -- Arithmetic in a constraint may overflow, which keeps the row out too.
        -- A key is in use only if an earlier row was taken, and that one is noted.
        exception when check_violation or numeric_value_out_of_range or unique_violation then null;
        end;
    end loop;
end $$
