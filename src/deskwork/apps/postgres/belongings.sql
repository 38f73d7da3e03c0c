-- The indexes and sequences that would be dropped with a relation.
select distinct case relkind when 'S' then 'SEQUENCE' else 'INDEX' end as kind, relname as name
from pg_depend join pg_class on pg_class.oid = objid
where classid = 'pg_class'::regclass and refclassid = 'pg_class'::regclass
    and refobjid = to_regclass(:relation) and relkind in ('i', 'S') and deptype in ('a', 'i')
