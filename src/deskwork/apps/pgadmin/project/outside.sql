-- Tries numbers outside a range, and notes those that a table takes. Besides all the small ones and
-- some far ones, it tries each that the table's constraints name, and its neighbours.
create temporary table taken (number integer);

do $$
declare
    tried integer;
    place integer := 0;
begin
    for tried in
        select n from (
            select generate_series(-2000, 2000)::numeric
            union select unnest(array{far})
            union select sign * digits[1]::numeric + step
            from pg_constraint, regexp_matches(pg_get_constraintdef(oid), '\d+', 'g') digits,
                unnest(array[-1, 1]) sign, generate_series(-1, 1) step
            where conrelid = '{table}'::regclass
        ) numbers (n)
        where n not between 1 and {most} and n between -2147483648 and 2147483647
    loop
        place := place + 1;
        begin
            insert into {table} ({columns}) overriding system value
            values (place, 50001 + place % {orders}, tried);
            insert into taken values (tried);
        -- Arithmetic in a constraint may overflow, which keeps the row out too.
        exception when check_violation or numeric_value_out_of_range then null;
        end;
    end loop;
end $$
